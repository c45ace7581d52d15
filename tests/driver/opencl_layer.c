/*
 * A real GPU has both APIs. As a layer of the OpenCL loader, this lists the same devices before
 * PoCL's own, and passes their work on to it. Its only fault point is "opencl-devices".
 */
#include <CL/cl_layer.h>
#include <string.h>

#include "tests/driver/driver.h"

static const cl_icd_dispatch *below;
static cl_icd_dispatch layer;
static cl_device_id processor;

static ze_device_handle_t as_gpu(cl_device_id id)
{
    for (ze_device_handle_t *device = devices_visible(); *device; device++) {
        if ((void *)*device == (void *)id)
            return *device;
    }
    return NULL;
}

static cl_device_id unwrap(cl_device_id id)
{
    return as_gpu(id) ? processor : id;
}

static cl_int answer(const void *value, size_t size, size_t room, void *out, size_t *out_size)
{
    if (out && room < size)
        return CL_INVALID_VALUE;
    if (out)
        memcpy(out, value, size);
    if (out_size)
        *out_size = size;
    return CL_SUCCESS;
}
#define ANSWER(type, ...) answer(&(type){__VA_ARGS__}, sizeof(type), room, out, out_size)
#define ANSWER_TEXT(text) answer(text, strlen(text) + 1, room, out, out_size)

static cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint room,
                             cl_device_id *ids, cl_uint *out_count)
{
    if (faults_visit("opencl-devices", NULL, NULL) != ZE_RESULT_SUCCESS)
        return CL_OUT_OF_HOST_MEMORY;
    cl_int status = below->clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &processor, NULL);
    if (status != CL_SUCCESS)
        return status;

    autobuffer found = {0};
    for (ze_device_handle_t *device = devices_visible(); *device; device++) {
        if (type & CL_DEVICE_TYPE_GPU && !(*device)->npu &&
            !line_has((*device)->line, "opencl", "no"))
            buffer_append(&found, device, sizeof(cl_device_id));
    }
    if (type & CL_DEVICE_TYPE_CPU)
        buffer_append(&found, &processor, sizeof(cl_device_id));
    cl_uint count = (cl_uint)(found.length / sizeof(cl_device_id));
    if (ids && count)
        memcpy(ids, found.data, (count < room ? count : room) * sizeof(cl_device_id));
    if (out_count)
        *out_count = count;
    return count ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static cl_int get_device_info(cl_device_id id, cl_device_info name, size_t room, void *out,
                              size_t *out_size)
{
    ze_device_handle_t gpu = as_gpu(id);
    const ze_pci_address_ext_t *at = gpu ? &gpu->address : NULL;
    switch (gpu ? name : 0) {
    case CL_DEVICE_TYPE:
        return ANSWER(cl_device_type, CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_NAME:
        return ANSWER_TEXT(gpu->name);
    case CL_DRIVER_VERSION:
        return ANSWER_TEXT(gpu->driver->version);
    case CL_DEVICE_EXTENSIONS:
        return ANSWER_TEXT("cl_khr_fp64 cl_khr_device_uuid cl_khr_pci_bus_info "
                           "cl_intel_device_attribute_query");
    case CL_DEVICE_VENDOR_ID:
        return ANSWER(cl_uint, gpu->vendor_id);
    case CL_DEVICE_ID_INTEL:
        return ANSWER(cl_uint, gpu->driver->device_id);
    case CL_DEVICE_IP_VERSION_INTEL:
        return ANSWER(cl_uint, gpu->ip_version);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        return ANSWER(cl_bool, line_has(gpu->line, "type", "integrated"));
    case CL_DEVICE_GLOBAL_MEM_SIZE:
        return ANSWER(cl_ulong, gpu->memory);
    case CL_DEVICE_UUID_KHR:
        return answer(gpu->uuid, sizeof(gpu->uuid), room, out, out_size);
    case CL_DEVICE_PCI_BUS_INFO_KHR:
        return gpu->has_address ? ANSWER(cl_device_pci_bus_info_khr, at->domain, at->bus,
                                         at->device, at->function)
                                : CL_INVALID_VALUE;
    default:
        return below->clGetDeviceInfo(unwrap(id), name, room, out, out_size);
    }
}

/* The program makes everything for one device at a time. */

static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *ids,
                                 void (*notify)(const char *, const void *, size_t, void *),
                                 void *data, cl_int *status)
{
    return below->clCreateContext(properties, 1, &processor, notify, data, status);
}

static cl_command_queue create_queue(cl_context context, cl_device_id id,
                                     cl_command_queue_properties properties, cl_int *status)
{
    return below->clCreateCommandQueue(context, processor, properties, status);
}

static cl_program create_program(cl_context context, cl_uint count, const cl_device_id *ids,
                                 const size_t *sizes, const unsigned char **binaries,
                                 cl_int *binary_status, cl_int *status)
{
    return below->clCreateProgramWithBinary(context, 1, &processor, sizes, binaries, binary_status,
                                            status);
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *ids,
                            const char *options, void (*notify)(cl_program, void *), void *data)
{
    return below->clBuildProgram(program, 1, &processor, options, notify, data);
}

static cl_int get_build_info(cl_program program, cl_device_id id, cl_program_build_info name,
                             size_t room, void *out, size_t *out_size)
{
    return below->clGetProgramBuildInfo(program, processor, name, room, out, out_size);
}

static cl_int get_group_info(cl_kernel kernel, cl_device_id id, cl_kernel_work_group_info name,
                             size_t room, void *out, size_t *out_size)
{
    return below->clGetKernelWorkGroupInfo(kernel, processor, name, room, out, out_size);
}

EXPORTED cl_int clGetLayerInfo(cl_layer_info name, size_t room, void *out, size_t *out_size)
{
    return name == CL_LAYER_API_VERSION ? ANSWER(cl_layer_api_version, CL_LAYER_API_VERSION_100)
                                        : CL_INVALID_VALUE;
}

/* The loader fills the entries that are left empty from the table below. */
EXPORTED cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *out_count,
                            const cl_icd_dispatch **out)
{
    pocl_share_cache();
    below = target;
    layer.clGetDeviceIDs = get_device_ids;
    layer.clGetDeviceInfo = get_device_info;
    layer.clCreateContext = create_context;
    layer.clCreateCommandQueue = create_queue;
    layer.clCreateProgramWithBinary = create_program;
    layer.clBuildProgram = build_program;
    layer.clGetProgramBuildInfo = get_build_info;
    layer.clGetKernelWorkGroupInfo = get_group_info;
    *out_count = sizeof(layer) / sizeof(void *);
    *out = &layer;
    return CL_SUCCESS;
}
