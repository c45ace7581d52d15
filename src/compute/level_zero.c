/* The Level Zero back end: a device, its memory, its modules and its kernels. */
#include "compute/level_zero.h"

#define ALIGNMENT 64

/* What queued work may still use is only marked when it is released, and freed by finish. */
struct level_zero_buffer {
    struct compute_buffer base;
    bool released;
    struct level_zero_buffer *next;
};

struct compute_kernel {
    ze_kernel_handle_t handle;
    struct compute_kernel *next;
};

struct compute_module {
    ze_module_handle_t handle;
    struct compute_kernel *kernels;
    bool released;
    struct compute_module *next;
};

bool level_zero_device_check(struct level_zero_device *device, ze_result_t result, const char *call)
{
    if (level_zero_check(result, call, &device->base.error))
        return true;
    device->base.refused =
        result == ZE_RESULT_ERROR_UNSUPPORTED_FEATURE || result == ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
    device->base.lost |=
        result == ZE_RESULT_ERROR_DEVICE_LOST || result == ZE_RESULT_ERROR_DEVICE_REQUIRES_RESET;
    return false;
}

static bool refuse(struct compute_device *base, const char *reason)
{
    base->refused = true;
    return error_set(&base->error, "%s", reason);
}

/* Without `in_driver`, only this program's own records are freed. */
static bool free_released_buffers(struct level_zero_device *device, bool in_driver)
{
    bool freed = true;
    for (struct level_zero_buffer **link = &device->buffers; *link;) {
        if (!(*link)->released) {
            link = &(*link)->next;
            continue;
        }
        autofree struct level_zero_buffer *buffer = *link;
        *link = buffer->next;
        if (in_driver)
            freed &= ZE_ON(device, zeMemFree, device->context, buffer->base.address);
    }
    return freed;
}

static void free_released_modules(struct level_zero_device *device, bool in_driver)
{
    for (struct compute_module **link = &device->modules; *link;) {
        if (!(*link)->released) {
            link = &(*link)->next;
            continue;
        }
        autofree struct compute_module *module = *link;
        *link = module->next;
        while (module->kernels) {
            autofree struct compute_kernel *kernel = module->kernels;
            module->kernels = kernel->next;
            if (in_driver)
                (void)ZE(zeKernelDestroy, kernel->handle);
        }
        if (in_driver)
            (void)ZE(zeModuleDestroy, module->handle);
    }
}

static void device_close(struct compute_device *base)
{
    autofree struct level_zero_device *device = level_zero_device(base);
    /* Nothing may be destroyed under running work; the end of the process frees it instead. */
    bool quiet = level_zero_queue_close(device);

    for (struct compute_module *module = device->modules; module; module = module->next)
        module->released = true;
    for (struct level_zero_buffer *buffer = device->buffers; buffer; buffer = buffer->next)
        buffer->released = true;
    free_released_modules(device, quiet);
    free_released_buffers(device, quiet);
    if (quiet && device->context)
        (void)ZE(zeContextDestroy, device->context);
}

static struct compute_device *device_open(size_t index, struct error *error)
{
    struct level_zero_gpu gpu;
    journal_stage(STAGE_INIT);
    if (!level_zero_find(index, &gpu, error))
        return NULL;

    struct level_zero_device *device = xcalloc(1, sizeof(*device));
    device->base = (struct compute_device){.backend = &level_zero_backend, .info = gpu.info};
    device->gpu = gpu;
    ze_context_desc_t context = {.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC};
    if (ZE_ON(device, zeContextCreate, gpu.driver.handle, &context, &device->context) &&
        level_zero_queue_open(device))
        return &device->base;

    error_format(error, "%s", device->base.error.text);
    /* Tidying up in the driver would replace the journal's record of the call that failed. */
    free(device->queue);
    free(device);
    return NULL;
}

static bool allocate_in_driver(struct level_zero_device *device, struct compute_buffer *buffer)
{
    ze_relaxed_allocation_limits_exp_desc_t relaxed = {
        .stype = ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC,
        .flags = ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE};
    ze_device_mem_alloc_desc_t on_device = {
        .stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC,
        .pNext = buffer->kind == MEMORY_DEVICE_RELAXED ? &relaxed : NULL};
    ze_host_mem_alloc_desc_t on_host = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    ze_result_t result;
    const char *call;

    if (buffer->kind == MEMORY_HOST) {
        call = "zeMemAllocHost";
        result = ZE(zeMemAllocHost, device->context, &on_host, buffer->size, ALIGNMENT,
                    &buffer->address);
    } else if (buffer->kind == MEMORY_SHARED) {
        call = "zeMemAllocShared";
        result = ZE(zeMemAllocShared, device->context, &on_device, &on_host, buffer->size,
                    ALIGNMENT, device->gpu.handle, &buffer->address);
    } else {
        call = "zeMemAllocDevice";
        result = ZE(zeMemAllocDevice, device->context, &on_device, buffer->size, ALIGNMENT,
                    device->gpu.handle, &buffer->address);
    }
    if (level_zero_device_check(device, result, call))
        return true;
    /* From any other call these two are how a broken stack commonly fails. */
    device->base.refused |= result == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY ||
                            result == ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
    return false;
}

/*
 * As SYCL does, since the indirect-access flags count only where the compiler detects such access.
 * A driver that keeps no record of residency calls itself uninitialised, and the flags must do.
 */
static bool make_resident(struct level_zero_device *device, const struct compute_buffer *buffer)
{
    ze_result_t result = ZE(zeContextMakeMemoryResident, device->context, device->gpu.handle,
                            buffer->address, buffer->size);
    return result == ZE_RESULT_ERROR_UNINITIALIZED ||
           result == ZE_RESULT_ERROR_UNSUPPORTED_FEATURE ||
           level_zero_device_check(device, result, "zeContextMakeMemoryResident");
}

static struct compute_buffer *buffer_allocate(struct compute_device *base, enum memory_kind kind,
                                              size_t size)
{
    struct level_zero_device *device = level_zero_device(base);
    if (kind == MEMORY_DEVICE_RELAXED && !device->gpu.driver.offers[EXTENSION_RELAXED_LIMITS]) {
        refuse(base, "the driver has no relaxed allocation limits");
        return NULL;
    }
    struct compute_buffer allocation = {.kind = kind, .size = size};
    if (!allocate_in_driver(device, &allocation))
        return NULL;

    struct level_zero_buffer *buffer = xmalloc(sizeof(*buffer));
    *buffer = (struct level_zero_buffer){.base = allocation, .next = device->buffers};
    device->buffers = buffer;
    if (kind == MEMORY_DEVICE_ADDRESSABLE && !make_resident(device, &allocation))
        return NULL;
    return &buffer->base;
}

static bool buffer_free(struct compute_device *base, struct compute_buffer *buffer)
{
    struct level_zero_device *device = level_zero_device(base);
    ((struct level_zero_buffer *)buffer)->released = true;
    return !level_zero_queue_idle(device) || free_released_buffers(device, true);
}

static bool buffer_write(struct compute_device *base, const struct compute_buffer *buffer,
                         size_t offset, const void *host, size_t size)
{
    journal_stage(STAGE_LAUNCH);
    return level_zero_queue_copy(level_zero_device(base), (char *)buffer->address + offset, host,
                                 size);
}

static bool buffer_read(struct compute_device *base, const struct compute_buffer *buffer,
                        size_t offset, void *host, size_t size)
{
    journal_stage(STAGE_LAUNCH);
    return level_zero_queue_copy(level_zero_device(base), host, (char *)buffer->address + offset,
                                 size);
}

static void build_log_take(ze_module_build_log_handle_t handle, struct buffer *log)
{
    size_t size = 0;
    if (log && ZE(zeModuleBuildLogGetString, handle, &size, NULL) == ZE_RESULT_SUCCESS) {
        autofree char *text = xcalloc(size + 1, 1);
        if (ZE(zeModuleBuildLogGetString, handle, &size, text) == ZE_RESULT_SUCCESS)
            buffer_add(log, text);
    }
    (void)ZE(zeModuleBuildLogDestroy, handle);
}

static struct compute_module *module_build(struct compute_device *base,
                                           const struct compute_code *code, struct buffer *log)
{
    struct level_zero_device *device = level_zero_device(base);
    journal_stage(STAGE_BUILD);
    if (code->format == CODE_SOURCE) {
        refuse(base, "Level Zero does not compile source code");
        return NULL;
    }

    ze_module_desc_t description = {.stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
                                    .format = code->format == CODE_SPIRV ? ZE_MODULE_FORMAT_IL_SPIRV
                                                                         : ZE_MODULE_FORMAT_NATIVE,
                                    .inputSize = code->size,
                                    .pInputModule = code->data,
                                    .pBuildFlags = code->options ? code->options : ""};
    ze_module_handle_t handle = NULL;
    ze_module_build_log_handle_t build_log = NULL;
    bool built = ZE_ON(device, zeModuleCreate, device->context, device->gpu.handle, &description,
                       &handle, &build_log);
    if (build_log)
        build_log_take(build_log, log);
    if (!built) {
        journal_call("zeModuleCreate"); /* the call to blame, not those that fetched its log */
        return NULL;
    }

    struct compute_module *module = xmalloc(sizeof(*module));
    *module = (struct compute_module){.handle = handle, .next = device->modules};
    return device->modules = module;
}

static void module_unload(struct compute_device *base, struct compute_module *module)
{
    struct level_zero_device *device = level_zero_device(base);
    module->released = true;
    if (level_zero_queue_idle(device))
        free_released_modules(device, true);
}

static bool module_native_binary(struct compute_device *base, struct compute_module *module,
                                 struct buffer *binary)
{
    struct level_zero_device *device = level_zero_device(base);
    size_t size = 0;
    if (!ZE_ON(device, zeModuleGetNativeBinary, module->handle, &size, NULL))
        return false;
    autofree uint8_t *bytes = xmalloc(size + 1);
    if (!ZE_ON(device, zeModuleGetNativeBinary, module->handle, &size, bytes))
        return false;
    buffer_append(binary, bytes, size);
    return true;
}

static struct compute_kernel *kernel_create(struct compute_device *base,
                                            struct compute_module *module, const char *name)
{
    ze_kernel_desc_t description = {.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = name};
    ze_kernel_handle_t handle = NULL;
    journal_stage(STAGE_BUILD);
    if (!ZE_ON(level_zero_device(base), zeKernelCreate, module->handle, &description, &handle))
        return NULL;

    struct compute_kernel *kernel = xmalloc(sizeof(*kernel));
    *kernel = (struct compute_kernel){.handle = handle, .next = module->kernels};
    return module->kernels = kernel;
}

static uint32_t at_least_one(uint32_t number)
{
    return number ? number : 1;
}

static bool kernel_launch(struct compute_device *base, struct compute_kernel *kernel,
                          const struct compute_launch *launch)
{
    struct level_zero_device *device = level_zero_device(base);
    journal_stage(STAGE_LAUNCH);
    if (!ZE_ON(device, zeKernelSetGroupSize, kernel->handle, at_least_one(launch->group_size[0]),
               at_least_one(launch->group_size[1]), at_least_one(launch->group_size[2])))
        return false;

    for (uint32_t i = 0; i < launch->argument_count; i++) {
        const struct compute_argument *argument = &launch->arguments[i];
        const void *value = argument->buffer ? &argument->buffer->address : argument->value;
        size_t size = argument->buffer ? sizeof(void *) : argument->size;
        if (!ZE_ON(device, zeKernelSetArgumentValue, kernel->handle, i, size, value))
            return false;
    }
    /* All three kinds together, as SYCL asks for them. */
    if (launch->indirect &&
        !ZE_ON(device, zeKernelSetIndirectAccess, kernel->handle,
               ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST | ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE |
                   ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED))
        return false;

    ze_group_count_t groups = {at_least_one(launch->groups[0]), at_least_one(launch->groups[1]),
                               at_least_one(launch->groups[2])};
    return level_zero_queue_launch(device, kernel->handle, &groups);
}

static bool device_finish(struct compute_device *base)
{
    struct level_zero_device *device = level_zero_device(base);
    journal_stage(STAGE_LAUNCH);
    if (!level_zero_queue_finish(device))
        return false;
    free_released_modules(device, true);
    return free_released_buffers(device, true);
}

const struct compute_backend level_zero_backend = {
    .name = "level-zero",
    .enumerate = level_zero_enumerate,
    .open = device_open,
    .close = device_close,
    .set_queue_mode = level_zero_queue_set_mode,
    .allocate = buffer_allocate,
    .release = buffer_free,
    .write = buffer_write,
    .read = buffer_read,
    .build = module_build,
    .unload = module_unload,
    .native_binary = module_native_binary,
    .kernel = kernel_create,
    .launch = kernel_launch,
    .finish = device_finish,
    .record_begin = level_zero_record_begin,
    .record_end = level_zero_record_end,
    .replay = level_zero_replay,
};
