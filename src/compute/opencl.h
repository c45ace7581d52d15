/* What the files of the OpenCL back end share. Everyone else uses compute.h. */
#pragma once

#define CL_USE_DEPRECATED_OPENCL_1_2_APIS /* clCreateCommandQueue is in every driver */
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <sys/queue.h>

#include "compute/compute.h"
#include "worker/journal.h"

/* clang-format off */
#define OPENCL_1_2_CALLS(X) \
    X(clGetPlatformIDs) X(clGetPlatformInfo) X(clGetDeviceIDs) X(clGetDeviceInfo) \
    X(clGetExtensionFunctionAddressForPlatform) X(clCreateContext) X(clReleaseContext) \
    X(clCreateCommandQueue) X(clReleaseCommandQueue) X(clFlush) X(clFinish) \
    X(clCreateBuffer) X(clReleaseMemObject) X(clEnqueueWriteBuffer) X(clEnqueueReadBuffer) \
    X(clEnqueueMapBuffer) X(clEnqueueUnmapMemObject) X(clCreateProgramWithSource) \
    X(clCreateProgramWithBinary) X(clBuildProgram) X(clGetProgramBuildInfo) X(clGetProgramInfo) \
    X(clReleaseProgram) X(clCreateKernel) X(clReleaseKernel) X(clSetKernelArg) \
    X(clEnqueueNDRangeKernel)
/* NULL with an older loader. */
#define OPENCL_2_CALLS(X) \
    X(clCreateProgramWithIL) X(clSVMAlloc) X(clSVMFree) X(clEnqueueSVMMemcpy) X(clEnqueueSVMMap) \
    X(clEnqueueSVMUnmap) X(clSetKernelArgSVMPointer) X(clSetKernelExecInfo)
/* From the platform, and only for a device with cl_intel_unified_shared_memory. */
#define OPENCL_USM_CALLS(X) \
    X(clHostMemAllocINTEL) X(clDeviceMemAllocINTEL) X(clSharedMemAllocINTEL) \
    X(clMemBlockingFreeINTEL) X(clEnqueueMemcpyINTEL) X(clSetKernelArgMemPointerINTEL)
/* clang-format on */

struct opencl_api {
#define OPENCL_MEMBER(name) __typeof__(name) *(name);
    OPENCL_1_2_CALLS(OPENCL_MEMBER)
    OPENCL_2_CALLS(OPENCL_MEMBER)
    OPENCL_USM_CALLS(OPENCL_MEMBER)
#undef OPENCL_MEMBER
};

struct opencl_device {
    struct compute_device base;
    struct opencl_api api;
    cl_platform_id platform;
    cl_device_id id;
    bool usm, svm, fine_svm;
    cl_context context;
    cl_command_queue queue;
    LIST_HEAD(, opencl_buffer) buffers;
    LIST_HEAD(, compute_module) modules;
    LIST_HEAD(, compute_recording) recordings;
    struct compute_recording *recording; /* the one being made */
};

static inline struct opencl_device *opencl_device(struct compute_device *device)
{
    return (struct opencl_device *)device;
}

/* Journals a call and makes it. */
#define CL_CALL(device, name, ...) (journal_call(#name), (device)->api.name(__VA_ARGS__))
/* The same for a call that returns a status; yields whether it succeeded. */
#define CL_TRY(device, name, ...) opencl_check(device, #name, CL_CALL(device, name, __VA_ARGS__))
/* The same for a call that returns an object, which is stored in `result`. */
#define CL_MAKE(device, result, name, ...)                           \
    __extension__({                                                  \
        cl_int made_status = CL_SUCCESS;                             \
        (result) = CL_CALL(device, name, __VA_ARGS__, &made_status); \
        opencl_check(device, #name, made_status);                    \
    })

/* opencl_api.c */
bool opencl_load(struct opencl_api *api, struct error *error);
bool opencl_load_usm(struct opencl_device *device);
/* Puts a failure into device->base. */
bool opencl_check(struct opencl_device *device, const char *call, cl_int status);
bool opencl_refuse(struct opencl_device *device, const char *reason);

/* opencl_list.c */
bool opencl_enumerate(cJSON *facts_owner, struct device_info **devices, size_t *count,
                      struct error *error);
/* Fills in the API, the ids, the info and the kinds of memory. */
bool opencl_find(size_t index, struct opencl_device *device, struct error *error);

/* opencl_memory.c */
struct compute_buffer *opencl_allocate(struct compute_device *base, enum memory_kind kind,
                                       size_t size);
bool opencl_release(struct compute_device *base, struct compute_buffer *buffer);
void opencl_release_all(struct opencl_device *device);
bool opencl_write(struct compute_device *base, const struct compute_buffer *buffer, size_t offset,
                  const void *host, size_t size);
bool opencl_read(struct compute_device *base, const struct compute_buffer *buffer, size_t offset,
                 void *host, size_t size);
bool opencl_bind(struct opencl_device *device, cl_kernel kernel, cl_uint index,
                 const struct compute_buffer *buffer);
/* Lets the kernel reach every buffer that has an address. */
bool opencl_bind_indirect(struct opencl_device *device, cl_kernel kernel);
/* Unmaps what the coming kernels may touch; opencl_finish maps it again. */
bool opencl_lend(struct opencl_device *device);
bool opencl_finish(struct compute_device *base);
