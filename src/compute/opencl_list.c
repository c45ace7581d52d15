/* The devices of every OpenCL platform, and what each claims. */
#include <string.h>

#include "compute/opencl.h"
#include "report/report.h"
#include "util/text.h"

enum {
    MAX_PLATFORMS = 64,
    MAX_PLATFORM_DEVICES = 256,
};

struct listing {
    struct opencl_device *devices;
    size_t count;
    const char *state;
    struct error error; /* may be set beside devices, when another platform failed */
};

static void listing_release(struct listing *listing)
{
    free(listing->devices);
}

/* A query that the driver does not answer reads as zero. */
#define QUERY(device, type, name)                                                          \
    __extension__({                                                                        \
        type answer = 0;                                                                   \
        CL_CALL(device, clGetDeviceInfo, (device)->id, name, sizeof answer, &answer, NULL) \
        ? 0 : answer;                                                                      \
    })

static char *query_text(struct opencl_device *device, cl_device_info name)
{
    size_t size = 0;
    if (CL_CALL(device, clGetDeviceInfo, device->id, name, 0, NULL, &size))
        return xstrdup("");
    char *text = xcalloc(size + 1, 1);
    CL_CALL(device, clGetDeviceInfo, device->id, name, size, text, NULL);
    return text;
}

static void query_into(struct opencl_device *device, cl_device_info name, char *field, size_t size)
{
    autofree char *text = query_text(device, name);
    snprintf(field, size, "%s", text_trim(text));
}

static bool lists(const char *extensions, const char *name)
{
    autofree char *padded = xasprintf(" %s ", extensions);
    autofree char *word = xasprintf(" %s ", name);
    return text_has(padded, word);
}

static void describe_identity(struct opencl_device *device, const char *extensions)
{
    struct device_info *info = &device->base.info;
    query_into(device, CL_DEVICE_NAME, info->name, sizeof info->name);
    query_into(device, CL_DRIVER_VERSION, info->driver_version, sizeof info->driver_version);
    cl_device_type type = QUERY(device, cl_device_type, CL_DEVICE_TYPE);
    info->gpu = type & CL_DEVICE_TYPE_GPU;
    info->cpu = type & CL_DEVICE_TYPE_CPU;
    info->integrated = info->gpu && QUERY(device, cl_bool, CL_DEVICE_HOST_UNIFIED_MEMORY);
    info->vendor_id = QUERY(device, cl_uint, CL_DEVICE_VENDOR_ID);
    /* Intel's CPU runtime has the extension too, and answers with the processor's signature. */
    if (info->gpu && lists(extensions, "cl_intel_device_attribute_query")) {
        info->device_id = QUERY(device, cl_uint, CL_DEVICE_ID_INTEL);
        /* Old drivers use another encoding, in which the architecture's bits are zero. */
        cl_uint ip_version = QUERY(device, cl_uint, CL_DEVICE_IP_VERSION_INTEL);
        info->ip_version = ip_version >> 22 ? ip_version : 0;
    }
    if (lists(extensions, "cl_khr_device_uuid"))
        CL_CALL(device, clGetDeviceInfo, device->id, CL_DEVICE_UUID_KHR, sizeof info->uuid,
                info->uuid, NULL);
    cl_device_pci_bus_info_khr pci;
    if (lists(extensions, "cl_khr_pci_bus_info") &&
        !CL_CALL(device, clGetDeviceInfo, device->id, CL_DEVICE_PCI_BUS_INFO_KHR, sizeof pci, &pci,
                 NULL) &&
        pci.pci_domain <= 0xfffff && pci.pci_bus <= 0xff && pci.pci_device <= 0x1f &&
        pci.pci_function <= 7)
        snprintf(info->pci_address, sizeof info->pci_address, "%04x:%02x:%02x.%x", pci.pci_domain,
                 pci.pci_bus, pci.pci_device, pci.pci_function);
}

static void describe_arithmetic(struct opencl_device *device, const char *extensions)
{
    struct device_info *info = &device->base.info;
    info->compute_units = QUERY(device, cl_uint, CL_DEVICE_MAX_COMPUTE_UNITS);
    info->clock_mhz = QUERY(device, cl_uint, CL_DEVICE_MAX_CLOCK_FREQUENCY);
    info->max_group_size = (uint32_t)QUERY(device, size_t, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    size_t sizes[ARRAY_LENGTH(info->subgroup_sizes)] = {0};
    if (lists(extensions, "cl_intel_required_subgroup_size"))
        CL_CALL(device, clGetDeviceInfo, device->id, CL_DEVICE_SUB_GROUP_SIZES_INTEL, sizeof sizes,
                sizes, NULL);
    for (size_t i = 0; i + 1 < ARRAY_LENGTH(sizes); i++)
        info->subgroup_sizes[i] = (uint32_t)sizes[i];

    if (lists(extensions, "cl_khr_fp64"))
        info->fp64 = QUERY(device, cl_bitfield, CL_DEVICE_DOUBLE_FP_CONFIG) & CL_FP_SOFT_FLOAT
                         ? FP64_SOFT_FLOAT
                         : FP64_ADVERTISED;
    info->fp16 = lists(extensions, "cl_khr_fp16");

    autofree char *languages = query_text(device, CL_DEVICE_IL_VERSION);
    info->takes_spirv = device->api.clCreateProgramWithIL && text_has(languages, "SPIR-V");
    info->takes_source = QUERY(device, cl_bool, CL_DEVICE_COMPILER_AVAILABLE);
}

static void describe_memory(struct opencl_device *device, const char *extensions)
{
    struct device_info *info = &device->base.info;
    info->memory_bytes = QUERY(device, cl_ulong, CL_DEVICE_GLOBAL_MEM_SIZE);
    info->max_allocation_bytes = QUERY(device, cl_ulong, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    info->local_memory_bytes = QUERY(device, cl_ulong, CL_DEVICE_LOCAL_MEM_SIZE);

    cl_bitfield svm =
        device->api.clSVMAlloc ? QUERY(device, cl_bitfield, CL_DEVICE_SVM_CAPABILITIES) : 0;
    device->svm = svm & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER;
    device->fine_svm = svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER;
    device->usm = lists(extensions, "cl_intel_unified_shared_memory") &&
                  device->api.clSetKernelExecInfo && opencl_load_usm(device);
    info->pointers = device->usm || device->svm;
    info->shared_memory =
        device->usm
            ? QUERY(device, cl_bitfield, CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL) != 0
            : device->svm;
}

static void record_platform(struct opencl_device *platform, cJSON *facts_owner)
{
    char name[256] = "", version[256] = "";
    CL_CALL(platform, clGetPlatformInfo, platform->platform, CL_PLATFORM_NAME, sizeof name - 1,
            name, NULL);
    CL_CALL(platform, clGetPlatformInfo, platform->platform, CL_PLATFORM_VERSION,
            sizeof version - 1, version, NULL);
    autofree char *text = xasprintf("%s (%s)", text_trim(name), text_trim(version));
    fact_append(facts_owner, "opencl.platforms", text, "clGetPlatformInfo");
}

/* `platform` is a device with no id yet. One broken platform does not hide the others. */
static void list_platform(struct opencl_device *platform, struct listing *listing)
{
    cl_device_id ids[MAX_PLATFORM_DEVICES];
    cl_uint count = 0;
    cl_int status = CL_CALL(platform, clGetDeviceIDs, platform->platform, CL_DEVICE_TYPE_ALL,
                            MAX_PLATFORM_DEVICES, ids, &count);
    if (status == CL_DEVICE_NOT_FOUND)
        return;
    if (!opencl_check(platform, "clGetDeviceIDs", status)) {
        listing->error = platform->base.error;
        return;
    }
    for (cl_uint i = 0; i < count && i < MAX_PLATFORM_DEVICES; i++) {
        listing->devices =
            xreallocarray(listing->devices, listing->count + 1, sizeof *listing->devices);
        struct opencl_device *device = &listing->devices[listing->count++];
        *device = (struct opencl_device){
            .api = platform->api, .platform = platform->platform, .id = ids[i]};
        autofree char *extensions = query_text(device, CL_DEVICE_EXTENSIONS);
        describe_identity(device, extensions);
        describe_arithmetic(device, extensions);
        describe_memory(device, extensions);
    }
}

static struct listing list_devices(cJSON *facts_owner)
{
    journal_stage(STAGE_INIT);
    struct listing listing = {.state = "no-loader"};
    struct opencl_device platform = {0};
    if (!opencl_load(&platform.api, &listing.error))
        return listing;

    cl_platform_id ids[MAX_PLATFORMS];
    cl_uint count = 0;
    cl_int status = CL_CALL(&platform, clGetPlatformIDs, MAX_PLATFORMS, ids, &count);
    if (!opencl_check(&platform, "clGetPlatformIDs", status)) {
        listing.error = platform.base.error;
        count = 0;
    }
    if (facts_owner)
        fact_set(facts_owner, "opencl.platforms", cJSON_CreateArray(), "clGetPlatformIDs");
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++) {
        platform.platform = ids[i];
        if (facts_owner)
            record_platform(&platform, facts_owner);
        list_platform(&platform, &listing);
    }

    bool failed = listing.error.text[0] && status != CL_PLATFORM_NOT_FOUND_KHR;
    listing.state = listing.count ? "ok" : failed ? "failed" : "no-driver";
    if (!listing.count && !listing.error.text[0])
        error_format(&listing.error, "no OpenCL platform has a device");
    return listing;
}

bool opencl_enumerate(cJSON *facts_owner, struct device_info **devices, size_t *count,
                      struct error *error)
{
    cleanup(listing_release) struct listing listing = list_devices(facts_owner);
    if (facts_owner) {
        fact_set_text(facts_owner, "opencl.state", listing.state, "libOpenCL.so.1");
        fact_set_text(facts_owner, "opencl.error",
                      listing.error.text[0] ? listing.error.text : NULL, "libOpenCL.so.1");
    }
    *count = listing.count;
    *devices = listing.count ? xcalloc(listing.count, sizeof **devices) : NULL;
    for (size_t i = 0; i < listing.count; i++)
        (*devices)[i] = listing.devices[i].base.info;
    return listing.count || error_set(error, "%s", listing.error.text);
}

bool opencl_find(size_t index, struct opencl_device *device, struct error *error)
{
    cleanup(listing_release) struct listing listing = list_devices(NULL);
    if (!listing.count)
        return error_set(error, "%s", listing.error.text);
    if (index >= listing.count)
        return error_set(error, "OpenCL no longer lists device %zu", index);
    *device = listing.devices[index];
    return true;
}
