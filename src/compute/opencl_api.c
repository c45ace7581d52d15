/* Finding OpenCL's entry points at run time, and its statuses in words. */
#include <dlfcn.h>

#include "compute/opencl.h"

#define STATUS(name) \
    {                \
        name, #name  \
    }
static const struct {
    cl_int status;
    const char *name;
} status_names[] = {
    STATUS(CL_DEVICE_NOT_FOUND),
    STATUS(CL_DEVICE_NOT_AVAILABLE),
    STATUS(CL_COMPILER_NOT_AVAILABLE),
    STATUS(CL_MEM_OBJECT_ALLOCATION_FAILURE),
    STATUS(CL_OUT_OF_RESOURCES),
    STATUS(CL_OUT_OF_HOST_MEMORY),
    STATUS(CL_MEM_COPY_OVERLAP),
    STATUS(CL_BUILD_PROGRAM_FAILURE),
    STATUS(CL_MAP_FAILURE),
    STATUS(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
    STATUS(CL_LINKER_NOT_AVAILABLE),
    STATUS(CL_INVALID_VALUE),
    STATUS(CL_INVALID_DEVICE_TYPE),
    STATUS(CL_INVALID_PLATFORM),
    STATUS(CL_INVALID_DEVICE),
    STATUS(CL_INVALID_CONTEXT),
    STATUS(CL_INVALID_QUEUE_PROPERTIES),
    STATUS(CL_INVALID_COMMAND_QUEUE),
    STATUS(CL_INVALID_HOST_PTR),
    STATUS(CL_INVALID_MEM_OBJECT),
    STATUS(CL_INVALID_BINARY),
    STATUS(CL_INVALID_BUILD_OPTIONS),
    STATUS(CL_INVALID_PROGRAM),
    STATUS(CL_INVALID_PROGRAM_EXECUTABLE),
    STATUS(CL_INVALID_KERNEL_NAME),
    STATUS(CL_INVALID_KERNEL_DEFINITION),
    STATUS(CL_INVALID_KERNEL),
    STATUS(CL_INVALID_ARG_INDEX),
    STATUS(CL_INVALID_ARG_VALUE),
    STATUS(CL_INVALID_ARG_SIZE),
    STATUS(CL_INVALID_KERNEL_ARGS),
    STATUS(CL_INVALID_WORK_DIMENSION),
    STATUS(CL_INVALID_WORK_GROUP_SIZE),
    STATUS(CL_INVALID_WORK_ITEM_SIZE),
    STATUS(CL_INVALID_OPERATION),
    STATUS(CL_INVALID_BUFFER_SIZE),
    STATUS(CL_INVALID_GLOBAL_WORK_SIZE),
    STATUS(CL_INVALID_PROPERTY),
    STATUS(CL_PLATFORM_NOT_FOUND_KHR),
};

static const char *status_name(cl_int status)
{
    for (size_t i = 0; i < ARRAY_LENGTH(status_names); i++)
        if (status_names[i].status == status)
            return status_names[i].name;
    return "an unknown OpenCL error";
}

bool opencl_check(struct opencl_device *device, const char *call, cl_int status)
{
    if (status == CL_SUCCESS)
        return true;
    device->base.refused = status == CL_INVALID_BUFFER_SIZE;
    return error_set(&device->base.error, "%s: %s (%d)", call, status_name(status), status);
}

bool opencl_refuse(struct opencl_device *device, const char *reason)
{
    device->base.refused = true;
    return error_set(&device->base.error, "%s", reason);
}

bool opencl_load(struct opencl_api *api, struct error *error)
{
    journal_call("dlopen(libOpenCL.so.1)");
    /* Never closed: drivers leave threads and exit handlers behind. */
    void *loader = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!loader)
        return error_set(error, "%s", dlerror());
    const char *missing = NULL;
#define OPTIONAL(name) api->name = dlsym(loader, #name);
#define REQUIRED(name) OPTIONAL(name) missing = api->name ? missing : #name;
    OPENCL_1_2_CALLS(REQUIRED)
    OPENCL_2_CALLS(OPTIONAL)
    return !missing || error_set(error, "libOpenCL.so.1 is older than 1.2: it lacks %s", missing);
}

bool opencl_load_usm(struct opencl_device *device)
{
    bool complete = true;
#define FROM_PLATFORM(name)                                                                 \
    device->api.name =                                                                      \
        CL_CALL(device, clGetExtensionFunctionAddressForPlatform, device->platform, #name); \
    complete = complete && device->api.name;
    OPENCL_USM_CALLS(FROM_PLATFORM)
    return complete;
}
