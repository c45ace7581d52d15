/* Walks every Level Zero driver, and describes the GPUs among their devices. */
#include <string.h>

#include "compute/level_zero.h"
#include "report/report.h"
#include "util/text.h"

#define INTEL_VENDOR_ID 0x8086

static const char *const extension_names[EXTENSION_COUNT + 1] = {
    [EXTENSION_PCI] = ZE_PCI_PROPERTIES_EXT_NAME,
    [EXTENSION_IP_VERSION] = COMPAT_IP_VERSION_EXTENSION,
    [EXTENSION_EU_COUNT] = ZE_EU_COUNT_EXT_NAME,
    [EXTENSION_RELAXED_LIMITS] = ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME,
    [EXTENSION_COPY_OFFLOAD] = COMPAT_COPY_OFFLOAD_EXTENSION,
};

/* Made once for each process, as the drivers' own lists are, so that an index keeps its meaning. */
struct survey {
    const char *state; /* the fact level_zero.state; NULL until the survey is made */
    struct error error;
    struct level_zero_gpu *gpus;
    size_t count;
};

static bool driver_read_extensions(struct level_zero_driver *driver, struct error *error)
{
    uint32_t count = 0;
    if (!ZE_CHECK(error, zeDriverGetExtensionProperties, driver->handle, &count, NULL))
        return false;
    autofree ze_driver_extension_properties_t *extensions = xcalloc(count + 1, sizeof(*extensions));
    if (count &&
        !ZE_CHECK(error, zeDriverGetExtensionProperties, driver->handle, &count, extensions))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        int known = text_index(extensions[i].name, extension_names);
        if (known >= 0)
            driver->offers[known] = true;
    }
    return true;
}

/* Only this string has the hotfix number. */
static void driver_read_version_string(struct level_zero_driver *driver)
{
    void *address = NULL;
    if (ZE(zeDriverGetExtensionFunctionAddress, driver->handle, COMPAT_VERSION_STRING_FUNCTION,
           &address) != ZE_RESULT_SUCCESS ||
        !address)
        return;

    /* An extension function bypasses the loader, which may have wrapped the driver's handle. */
    void *native = NULL;
    if (ZE(zelLoaderTranslateHandle, ZEL_HANDLE_DRIVER, driver->handle, &native) !=
        ZE_RESULT_SUCCESS)
        return;

    compat_version_string_function get_string = (compat_version_string_function)address;
    char text[sizeof(driver->version)] = {0};
    size_t length = 0;
    journal_call(COMPAT_VERSION_STRING_FUNCTION);
    if (get_string(native, text, &length) == ZE_RESULT_SUCCESS && length < sizeof(text) &&
        get_string(native, text, &length) == ZE_RESULT_SUCCESS && text[0])
        memcpy(driver->version, text, sizeof(text));
}

static bool driver_describe(struct level_zero_driver *driver, struct error *error)
{
    ze_driver_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
    if (!ZE_CHECK(error, zeDriverGetApiVersion, driver->handle, &driver->api_version) ||
        !ZE_CHECK(error, zeDriverGetProperties, driver->handle, &properties) ||
        !driver_read_extensions(driver, error))
        return false;

    uint32_t version = properties.driverVersion;
    driver->build = version & 0xffff;
    snprintf(driver->version, sizeof(driver->version), "%u.%u.%u", version >> 24,
             (version >> 16) & 0xff, driver->build);
    driver_read_version_string(driver);
    return true;
}

/* One extension to a call: older drivers look at the first link of a chain only. */
static void gpu_query_extension(const struct level_zero_gpu *gpu,
                                enum level_zero_extension extension, void *answer)
{
    ze_device_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES,
                                         .pNext = answer};
    if (gpu->driver.offers[extension])
        (void)ZE(zeDeviceGetProperties, gpu->handle, &properties);
}

/* A driver may advertise an extension and then fail, or leave its answer unfilled. */
static void gpu_read_extensions(struct level_zero_gpu *gpu)
{
    struct device_info *info = &gpu->info;

    struct compat_ip_version ip = {.stype = COMPAT_STRUCTURE_IP_VERSION};
    gpu_query_extension(gpu, EXTENSION_IP_VERSION, &ip);
    info->ip_version = ip.ip_version;

    /* The product of slices, sub-slices and EUs also counts those that are fused off. */
    ze_eu_count_ext_t units = {.stype = ZE_STRUCTURE_TYPE_EU_COUNT_EXT};
    gpu_query_extension(gpu, EXTENSION_EU_COUNT, &units);
    if (units.numTotalEUs)
        info->compute_units = units.numTotalEUs;

    ze_pci_ext_properties_t pci = {.stype = ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES};
    if (!gpu->driver.offers[EXTENSION_PCI] ||
        ZE(zeDevicePciGetPropertiesExt, gpu->handle, &pci) != ZE_RESULT_SUCCESS)
        return;
    /* All zeros is the host bridge's address, so it too means unfilled. */
    const ze_pci_address_ext_t *at = &pci.address;
    if ((at->domain || at->bus || at->device) && at->domain <= 0xfffff && at->bus <= 0xff &&
        at->device <= 0x1f && at->function <= 7)
        snprintf(info->pci_address, sizeof(info->pci_address), "%04x:%02x:%02x.%x", at->domain,
                 at->bus, at->device, at->function);
}

static bool gpu_read_compute(struct level_zero_gpu *gpu, struct error *error)
{
    struct device_info *info = &gpu->info;
    ze_device_compute_properties_t compute = {.stype = ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES};
    ze_device_module_properties_t module = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES};
    if (!ZE_CHECK(error, zeDeviceGetComputeProperties, gpu->handle, &compute) ||
        !ZE_CHECK(error, zeDeviceGetModuleProperties, gpu->handle, &module))
        return false;

    info->max_group_size = compute.maxTotalGroupSize;
    info->local_memory_bytes = compute.maxSharedLocalMemory;
    for (size_t i = 0; i < compute.numSubGroupSizes && i < ARRAY_LENGTH(info->subgroup_sizes); i++)
        info->subgroup_sizes[i] = compute.subGroupSizes[i];
    info->fp16 = module.flags & ZE_DEVICE_MODULE_FLAG_FP16;
    if (module.flags & ZE_DEVICE_MODULE_FLAG_FP64)
        info->fp64 =
            module.fp64flags & ZE_DEVICE_FP_FLAG_SOFT_FLOAT ? FP64_SOFT_FLOAT : FP64_ADVERTISED;
    return true;
}

static bool gpu_read_memory(struct level_zero_gpu *gpu, struct error *error)
{
    ze_device_memory_access_properties_t access = {
        .stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES};
    uint32_t count = 0;
    if (!ZE_CHECK(error, zeDeviceGetMemoryAccessProperties, gpu->handle, &access) ||
        !ZE_CHECK(error, zeDeviceGetMemoryProperties, gpu->handle, &count, NULL))
        return false;
    autofree ze_device_memory_properties_t *memories = xcalloc(count + 1, sizeof(*memories));
    for (size_t i = 0; i < count; i++)
        memories[i].stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES;
    if (count && !ZE_CHECK(error, zeDeviceGetMemoryProperties, gpu->handle, &count, memories))
        return false;

    for (size_t i = 0; i < count; i++)
        gpu->info.memory_bytes += memories[i].totalSize;
    gpu->info.shared_memory =
        access.sharedSingleDeviceAllocCapabilities & ZE_MEMORY_ACCESS_CAP_FLAG_RW;
    return true;
}

static bool survey_device(struct survey *survey, const struct level_zero_driver *driver,
                          ze_device_handle_t handle)
{
    ze_device_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    if (!ZE_CHECK(&survey->error, zeDeviceGetProperties, handle, &properties))
        return false;
    /* Some loaders pass on an NPU although only GPUs were asked for. */
    if (properties.type != ZE_DEVICE_TYPE_GPU)
        return true;

    struct level_zero_gpu gpu = {.driver = *driver, .handle = handle};
    gpu.info = (struct device_info){
        .vendor_id = properties.vendorId,
        .device_id = properties.deviceId,
        .gpu = true,
        .integrated = properties.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED,
        .subdevice = properties.flags & ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE,
        .compute_units =
            properties.numSlices * properties.numSubslicesPerSlice * properties.numEUsPerSubslice,
        .clock_mhz = properties.coreClockRate,
        .max_allocation_bytes = properties.maxMemAllocSize,
        .pointers = true,
        .takes_spirv = true,
    };
    memcpy(gpu.info.name, properties.name, sizeof(gpu.info.name) - 1);
    memcpy(gpu.info.uuid, properties.uuid.id, sizeof(gpu.info.uuid));
    memcpy(gpu.info.driver_version, driver->version, sizeof(gpu.info.driver_version));
    if (!gpu_read_compute(&gpu, &survey->error) || !gpu_read_memory(&gpu, &survey->error))
        return false;
    gpu_read_extensions(&gpu);

    survey->gpus = xreallocarray(survey->gpus, survey->count + 1, sizeof(gpu));
    survey->gpus[survey->count++] = gpu;
    return true;
}

static bool survey_driver(struct survey *survey, ze_driver_handle_t handle)
{
    struct level_zero_driver driver = {.handle = handle};
    uint32_t count = 0;
    if (!driver_describe(&driver, &survey->error) ||
        !ZE_CHECK(&survey->error, zeDeviceGet, handle, &count, NULL))
        return false;
    autofree ze_device_handle_t *devices = xcalloc(count + 1, sizeof(ze_device_handle_t));
    if (count && !ZE_CHECK(&survey->error, zeDeviceGet, handle, &count, devices))
        return false;

    bool complete = true;
    for (size_t i = 0; i < count; i++)
        complete &= survey_device(survey, &driver, devices[i]);
    return complete;
}

/* Yields the state. One driver's failure is recorded, but does not hide another driver's GPUs. */
static const char *survey_make(struct survey *survey)
{
    journal_stage(STAGE_INIT);
    if (!level_zero_load(&survey->error))
        return "no-loader";

    ze_result_t result = ZE(zeInit, ZE_INIT_FLAG_GPU_ONLY);
    if (!level_zero_check(result, "zeInit", &survey->error))
        return result == ZE_RESULT_ERROR_UNINITIALIZED ? "no-driver" : "failed";

    uint32_t count = 0;
    if (!ZE_CHECK(&survey->error, zeDriverGet, &count, NULL))
        return "failed";
    autofree ze_driver_handle_t *drivers = xcalloc(count + 1, sizeof(ze_driver_handle_t));
    if (count && !ZE_CHECK(&survey->error, zeDriverGet, &count, drivers))
        return "failed";

    bool complete = true;
    for (size_t i = 0; i < count; i++)
        complete &= survey_driver(survey, drivers[i]);
    if (survey->count)
        return "ok";
    if (!complete)
        return "failed";
    error_format(&survey->error, "no Level Zero driver lists a GPU");
    return "no-driver";
}

static const struct survey *survey_get(void)
{
    static struct survey survey;
    if (!survey.state)
        survey.state = survey_make(&survey);
    return &survey;
}

static void record_loader_version(cJSON *owner)
{
    size_t count = 0;
    if (ZE(zelLoaderGetVersions, &count, NULL) != ZE_RESULT_SUCCESS || !count)
        return;
    autofree zel_component_version_t *components = xcalloc(count, sizeof(*components));
    if (ZE(zelLoaderGetVersions, &count, components) != ZE_RESULT_SUCCESS)
        return;

    for (size_t i = 0; i < count; i++) {
        if (!text_is(components[i].component_name, "loader"))
            continue;
        /* The patch number comes from git, so a loader built from a tarball says 0. */
        zel_version_t version = components[i].component_lib_version;
        autofree char *text =
            version.patch ? xasprintf("%d.%d.%d", version.major, version.minor, version.patch)
                          : xasprintf("%d.%d", version.major, version.minor);
        fact_set_text(owner, "loader.version", text, "zelLoaderGetVersions");
    }
}

/* With a legacy driver beside the current one, the machine's runtime is the newer. */
static void record_driver_versions(cJSON *owner, const struct survey *survey)
{
    const struct level_zero_driver *newest = NULL;
    for (size_t i = 0; i < survey->count; i++) {
        const struct level_zero_gpu *gpu = &survey->gpus[i];
        if (gpu->info.vendor_id == INTEL_VENDOR_ID &&
            (!newest || gpu->driver.build > newest->build))
            newest = &gpu->driver;
    }
    if (!newest)
        return;

    autofree char *api = xasprintf("%u.%u", (unsigned)ZE_MAJOR_VERSION(newest->api_version),
                                   (unsigned)ZE_MINOR_VERSION(newest->api_version));
    fact_set_text(owner, "level_zero.api_version", api, "zeDriverGetApiVersion");
    fact_set_text(owner, "runtime.version", newest->version, "the Level Zero driver");
}

bool level_zero_enumerate(cJSON *facts_owner, struct device_info **devices, size_t *count,
                          struct error *error)
{
    const struct survey *survey = survey_get();
    if (facts_owner) {
        fact_set_text(facts_owner, "level_zero.state", survey->state, LEVEL_ZERO_LOADER);
        fact_set_text(facts_owner, "level_zero.error",
                      survey->error.text[0] ? survey->error.text : NULL, LEVEL_ZERO_LOADER);
        record_loader_version(facts_owner);
        record_driver_versions(facts_owner, survey);
    }

    *devices = NULL;
    *count = survey->count;
    if (!survey->count)
        return error_set(error, "%s", survey->error.text);
    *devices = xcalloc(survey->count, sizeof(**devices));
    for (size_t i = 0; i < survey->count; i++)
        (*devices)[i] = survey->gpus[i].info;
    return true;
}

bool level_zero_find(size_t index, struct level_zero_gpu *gpu, struct error *error)
{
    const struct survey *survey = survey_get();
    if (index >= survey->count && survey->error.text[0])
        return error_set(error, "%s", survey->error.text);
    if (index >= survey->count)
        return error_set(error, "Level Zero now lists only %zu GPUs", survey->count);
    *gpu = survey->gpus[index];
    return true;
}
