/* OpenCL has three kinds of allocation; each memory_kind gets the best that the device offers. */
#include "compute/opencl.h"

/* Intel's driver takes this flag for a buffer beyond CL_DEVICE_MAX_MEM_ALLOC_SIZE. */
#ifndef CL_MEM_ALLOW_UNRESTRICTED_SIZE_INTEL
#define CL_MEM_ALLOW_UNRESTRICTED_SIZE_INTEL (1 << 23)
#endif

enum storage {
    STORAGE_OBJECT, /* a cl_mem, in `handle` */
    STORAGE_SVM,
    STORAGE_USM,
};

struct opencl_buffer {
    struct compute_buffer base;
    enum storage storage;
    bool needs_mapping; /* the host may use `address` only while it is mapped */
    bool mapped;
    bool bound; /* some kernel has been given it */
    LIST_ENTRY(opencl_buffer) link;
};

static struct opencl_buffer *opencl_buffer(const struct compute_buffer *buffer)
{
    return (struct opencl_buffer *)buffer;
}

static bool buffer_map(struct opencl_device *device, struct opencl_buffer *buffer)
{
    const cl_map_flags access = CL_MAP_READ | CL_MAP_WRITE;
    struct compute_buffer *base = &buffer->base;
    if (!buffer->needs_mapping || buffer->mapped)
        return true;
    if (buffer->storage == STORAGE_SVM)
        buffer->mapped = CL_TRY(device, clEnqueueSVMMap, device->queue, CL_TRUE, access,
                                base->address, base->size, 0, NULL, NULL);
    else
        buffer->mapped = CL_MAKE(device, base->address, clEnqueueMapBuffer, device->queue,
                                 base->handle, CL_TRUE, access, 0, base->size, 0, NULL, NULL);
    return buffer->mapped;
}

static bool buffer_unmap(struct opencl_device *device, struct opencl_buffer *buffer)
{
    if (!buffer->mapped)
        return true;
    buffer->mapped = false;
    if (buffer->storage == STORAGE_SVM)
        return CL_TRY(device, clEnqueueSVMUnmap, device->queue, buffer->base.address, 0, NULL,
                      NULL);
    return CL_TRY(device, clEnqueueUnmapMemObject, device->queue, buffer->base.handle,
                  buffer->base.address, 0, NULL, NULL);
}

static bool allocate_object(struct opencl_device *device, struct opencl_buffer *buffer)
{
    const struct device_info *info = &device->base.info;
    cl_mem_flags flags = CL_MEM_READ_WRITE;
    if (buffer->base.kind == MEMORY_DEVICE_RELAXED && info->gpu && info->vendor_id == 0x8086)
        flags |= CL_MEM_ALLOW_UNRESTRICTED_SIZE_INTEL;
    buffer->storage = STORAGE_OBJECT;
    buffer->needs_mapping = buffer->base.kind == MEMORY_HOST;
    if (buffer->needs_mapping)
        flags |= CL_MEM_ALLOC_HOST_PTR;
    return CL_MAKE(device, buffer->base.handle, clCreateBuffer, device->context, flags,
                   buffer->base.size, NULL);
}

static bool allocate_svm(struct opencl_device *device, struct opencl_buffer *buffer)
{
    bool for_host = buffer->base.kind != MEMORY_DEVICE_ADDRESSABLE;
    cl_svm_mem_flags flags = CL_MEM_READ_WRITE;
    if (for_host && device->fine_svm)
        flags |= CL_MEM_SVM_FINE_GRAIN_BUFFER;
    buffer->storage = STORAGE_SVM;
    buffer->needs_mapping = for_host && !device->fine_svm;
    buffer->base.address =
        CL_CALL(device, clSVMAlloc, device->context, flags, buffer->base.size, 0);
    /* clSVMAlloc gives no reason. */
    bool too_large = buffer->base.size > device->base.info.max_allocation_bytes;
    return buffer->base.address ||
           opencl_check(device, "clSVMAlloc",
                        too_large ? CL_INVALID_BUFFER_SIZE : CL_MEM_OBJECT_ALLOCATION_FAILURE);
}

static bool allocate_usm(struct opencl_device *device, struct opencl_buffer *buffer)
{
    struct compute_buffer *base = &buffer->base;
    buffer->storage = STORAGE_USM;
    if (base->kind == MEMORY_HOST)
        return CL_MAKE(device, base->address, clHostMemAllocINTEL, device->context, NULL,
                       base->size, 0);
    if (base->kind == MEMORY_SHARED)
        return CL_MAKE(device, base->address, clSharedMemAllocINTEL, device->context, device->id,
                       NULL, base->size, 0);
    return CL_MAKE(device, base->address, clDeviceMemAllocINTEL, device->context, device->id, NULL,
                   base->size, 0);
}

static bool allocate_storage(struct opencl_device *device, struct opencl_buffer *buffer)
{
    enum memory_kind kind = buffer->base.kind;
    if (kind == MEMORY_DEVICE_ADDRESSABLE && !device->base.info.pointers)
        return opencl_refuse(device, "the device has neither USM nor SVM");
    if (kind == MEMORY_SHARED && !device->base.info.shared_memory)
        return opencl_refuse(device, "the device has no shared memory");
    if (kind == MEMORY_DEVICE || kind == MEMORY_DEVICE_RELAXED)
        return allocate_object(device, buffer);
    if (device->usm)
        return allocate_usm(device, buffer);
    if (kind == MEMORY_HOST && !device->fine_svm)
        return allocate_object(device, buffer);
    return allocate_svm(device, buffer);
}

struct compute_buffer *opencl_allocate(struct compute_device *base, enum memory_kind kind,
                                       size_t size)
{
    struct opencl_device *device = opencl_device(base);
    autofree struct opencl_buffer *made = xcalloc(1, sizeof *made);
    made->base = (struct compute_buffer){.kind = kind, .size = size};
    if (!allocate_storage(device, made))
        return NULL;
    struct opencl_buffer *buffer = steal(made);
    LIST_INSERT_HEAD(&device->buffers, buffer, link);
    return buffer_map(device, buffer) ? &buffer->base : NULL;
}

bool opencl_release(struct compute_device *base, struct compute_buffer *released)
{
    struct opencl_device *device = opencl_device(base);
    autofree struct opencl_buffer *buffer = opencl_buffer(released);
    LIST_REMOVE(buffer, link);
    /* Queued work may still use it, and clSVMFree does not wait. */
    if (!buffer_unmap(device, buffer) || !CL_TRY(device, clFinish, device->queue))
        return false;
    if (buffer->storage == STORAGE_OBJECT)
        return CL_TRY(device, clReleaseMemObject, released->handle);
    if (buffer->storage == STORAGE_USM)
        return CL_TRY(device, clMemBlockingFreeINTEL, device->context, released->address);
    CL_CALL(device, clSVMFree, device->context, released->address);
    return true;
}

void opencl_release_all(struct opencl_device *device)
{
    while (!LIST_EMPTY(&device->buffers))
        opencl_release(&device->base, &LIST_FIRST(&device->buffers)->base);
}

static bool copy_addressed(struct opencl_device *device, enum storage storage, void *to,
                           const void *from, size_t size)
{
    if (storage == STORAGE_USM)
        return CL_TRY(device, clEnqueueMemcpyINTEL, device->queue, CL_FALSE, to, from, size, 0,
                      NULL, NULL);
    return CL_TRY(device, clEnqueueSVMMemcpy, device->queue, CL_FALSE, to, from, size, 0, NULL,
                  NULL);
}

bool opencl_write(struct compute_device *base, const struct compute_buffer *buffer, size_t offset,
                  const void *host, size_t size)
{
    struct opencl_device *device = opencl_device(base);
    enum storage storage = opencl_buffer(buffer)->storage;
    if (!buffer_unmap(device, opencl_buffer(buffer)))
        return false;
    if (storage != STORAGE_OBJECT)
        return copy_addressed(device, storage, (char *)buffer->address + offset, host, size);
    return CL_TRY(device, clEnqueueWriteBuffer, device->queue, buffer->handle, CL_FALSE, offset,
                  size, host, 0, NULL, NULL);
}

bool opencl_read(struct compute_device *base, const struct compute_buffer *buffer, size_t offset,
                 void *host, size_t size)
{
    struct opencl_device *device = opencl_device(base);
    enum storage storage = opencl_buffer(buffer)->storage;
    if (!buffer_unmap(device, opencl_buffer(buffer)))
        return false;
    if (storage != STORAGE_OBJECT)
        return copy_addressed(device, storage, host, (char *)buffer->address + offset, size);
    return CL_TRY(device, clEnqueueReadBuffer, device->queue, buffer->handle, CL_FALSE, offset,
                  size, host, 0, NULL, NULL);
}

bool opencl_bind(struct opencl_device *device, cl_kernel kernel, cl_uint index,
                 const struct compute_buffer *buffer)
{
    enum storage storage = opencl_buffer(buffer)->storage;
    opencl_buffer(buffer)->bound = true;
    if (storage == STORAGE_USM)
        return CL_TRY(device, clSetKernelArgMemPointerINTEL, kernel, index, buffer->address);
    if (storage == STORAGE_SVM)
        return CL_TRY(device, clSetKernelArgSVMPointer, kernel, index, buffer->address);
    return CL_TRY(device, clSetKernelArg, kernel, index, sizeof(cl_mem), &buffer->handle);
}

bool opencl_bind_indirect(struct opencl_device *device, cl_kernel kernel)
{
    if (device->usm) {
        const cl_bool yes = CL_TRUE;
        return CL_TRY(device, clSetKernelExecInfo, kernel,
                      CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL, sizeof yes, &yes) &&
               CL_TRY(device, clSetKernelExecInfo, kernel,
                      CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, sizeof yes, &yes) &&
               CL_TRY(device, clSetKernelExecInfo, kernel,
                      CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL, sizeof yes, &yes);
    }
    autobuffer addresses = {0};
    struct opencl_buffer *buffer;
    LIST_FOREACH(buffer, &device->buffers, link)
    if (buffer->storage == STORAGE_SVM) {
        buffer->bound = true;
        buffer_append(&addresses, &buffer->base.address, sizeof(void *));
    }
    return !addresses.length ||
           CL_TRY(device, clSetKernelExecInfo, kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS,
                  addresses.length, addresses.data);
}

bool opencl_lend(struct opencl_device *device)
{
    struct opencl_buffer *buffer;
    LIST_FOREACH(buffer, &device->buffers, link)
    if (buffer->bound && !buffer_unmap(device, buffer))
        return false;
    return true;
}

bool opencl_finish(struct compute_device *base)
{
    struct opencl_device *device = opencl_device(base);
    if (!CL_TRY(device, clFinish, device->queue))
        return false;
    struct opencl_buffer *buffer;
    LIST_FOREACH(buffer, &device->buffers, link)
    if (!buffer_map(device, buffer))
        return false;
    return true;
}
