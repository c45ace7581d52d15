/* The OpenCL back end: devices, programs, launches and recordings. */
#include "compute/opencl.h"

struct compute_kernel {
    cl_kernel handle;
    cl_program program;
    char *name;
    uint64_t addressed; /* the arguments that last had an address rather than a cl_mem */
    LIST_ENTRY(compute_kernel) link;
};

struct compute_module {
    cl_program program;
    LIST_HEAD(, compute_kernel) kernels;
    LIST_ENTRY(compute_module) link;
};

/* A kernel object whose arguments are set, and its range. */
struct dispatch {
    cl_kernel kernel;
    size_t items[3], group_size[3];
};

/* Each recorded launch has a kernel object of its own, so that a replay sets no arguments. */
struct compute_recording {
    struct dispatch *dispatches;
    size_t count;
    LIST_ENTRY(compute_recording) link;
};

static void opencl_unload(struct compute_device *base, struct compute_module *module)
{
    struct opencl_device *device = opencl_device(base);
    while (!LIST_EMPTY(&module->kernels)) {
        struct compute_kernel *kernel = LIST_FIRST(&module->kernels);
        LIST_REMOVE(kernel, link);
        CL_CALL(device, clReleaseKernel, kernel->handle);
        free(kernel->name);
        free(kernel);
    }
    CL_CALL(device, clReleaseProgram, module->program);
    LIST_REMOVE(module, link);
    free(module);
}

static void opencl_close(struct compute_device *base)
{
    struct opencl_device *device = opencl_device(base);
    if (device->queue)
        CL_CALL(device, clFinish, device->queue);
    while (!LIST_EMPTY(&device->recordings)) {
        struct compute_recording *recording = LIST_FIRST(&device->recordings);
        LIST_REMOVE(recording, link);
        for (size_t i = 0; i < recording->count; i++)
            CL_CALL(device, clReleaseKernel, recording->dispatches[i].kernel);
        free(recording->dispatches);
        free(recording);
    }
    while (!LIST_EMPTY(&device->modules))
        opencl_unload(base, LIST_FIRST(&device->modules));
    opencl_release_all(device);
    if (device->queue)
        CL_CALL(device, clReleaseCommandQueue, device->queue);
    if (device->context)
        CL_CALL(device, clReleaseContext, device->context);
    free(device);
}

static struct compute_device *opencl_open(size_t index, struct error *error)
{
    autofree struct opencl_device *device = xcalloc(1, sizeof *device);
    if (!opencl_find(index, device, error))
        return NULL;
    device->base.backend = &opencl_backend;
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)device->platform, 0};
    if (CL_MAKE(device, device->context, clCreateContext, properties, 1, &device->id, NULL, NULL) &&
        CL_MAKE(device, device->queue, clCreateCommandQueue, device->context, device->id, 0))
        return &steal(device)->base;
    error_format(error, "%s", device->base.error.text);
    opencl_close(&steal(device)->base);
    return NULL;
}

static bool opencl_set_queue_mode(struct compute_device *base, enum queue_mode mode)
{
    return mode == QUEUE_REGULAR ||
           opencl_refuse(opencl_device(base), "OpenCL has no immediate command lists");
}

static bool program_create(struct opencl_device *device, const struct compute_code *code,
                           cl_program *program)
{
    if (code->format == CODE_SOURCE)
        return CL_MAKE(device, *program, clCreateProgramWithSource, device->context, 1,
                       (const char *[]){code->data}, &code->size);
    if (code->format == CODE_NATIVE)
        return CL_MAKE(device, *program, clCreateProgramWithBinary, device->context, 1, &device->id,
                       &code->size, (const unsigned char *[]){code->data}, NULL);
    if (!device->base.info.takes_spirv)
        return opencl_refuse(device, "this OpenCL driver does not take SPIR-V");
    return CL_MAKE(device, *program, clCreateProgramWithIL, device->context, code->data,
                   code->size);
}

static void program_log(struct opencl_device *device, cl_program program, struct buffer *log)
{
    size_t size = 0;
    if (CL_CALL(device, clGetProgramBuildInfo, program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL,
                &size))
        return;
    autofree char *text = xcalloc(size + 1, 1);
    CL_CALL(device, clGetProgramBuildInfo, program, device->id, CL_PROGRAM_BUILD_LOG, size, text,
            NULL);
    buffer_add(log, text);
}

static struct compute_module *opencl_build(struct compute_device *base,
                                           const struct compute_code *code, struct buffer *log)
{
    struct opencl_device *device = opencl_device(base);
    journal_stage(STAGE_BUILD);
    cl_program program = NULL;
    if (!program_create(device, code, &program))
        return NULL;
    struct compute_module *module = xcalloc(1, sizeof *module);
    module->program = program;
    LIST_INSERT_HEAD(&device->modules, module, link);
    bool built = CL_TRY(device, clBuildProgram, program, 1, &device->id, code->options, NULL, NULL);
    if (log)
        program_log(device, program, log);
    if (built)
        return module;
    opencl_unload(base, module);
    return NULL;
}

static bool opencl_native_binary(struct compute_device *base, struct compute_module *module,
                                 struct buffer *binary)
{
    struct opencl_device *device = opencl_device(base);
    size_t size = 0;
    if (!CL_TRY(device, clGetProgramInfo, module->program, CL_PROGRAM_BINARY_SIZES, sizeof size,
                &size, NULL))
        return false;
    if (!size)
        return opencl_refuse(device, "this OpenCL driver gives out no binaries");
    autofree unsigned char *bytes = xmalloc(size);
    if (!CL_TRY(device, clGetProgramInfo, module->program, CL_PROGRAM_BINARIES, sizeof bytes,
                &bytes, NULL))
        return false;
    buffer_append(binary, bytes, size);
    return true;
}

static struct compute_kernel *opencl_kernel(struct compute_device *base,
                                            struct compute_module *module, const char *name)
{
    cl_kernel handle;
    if (!CL_MAKE(opencl_device(base), handle, clCreateKernel, module->program, name))
        return NULL;
    struct compute_kernel *kernel = xmalloc(sizeof *kernel);
    *kernel = (struct compute_kernel){
        .handle = handle, .program = module->program, .name = xstrdup(name)};
    LIST_INSERT_HEAD(&module->kernels, kernel, link);
    return kernel;
}

static bool dispatch_prepare(struct opencl_device *device, struct dispatch *dispatch,
                             const struct compute_launch *launch)
{
    for (size_t axis = 0; axis < 3; axis++) {
        dispatch->group_size[axis] = launch->group_size[axis] ?: 1;
        dispatch->items[axis] = dispatch->group_size[axis] * (launch->groups[axis] ?: 1);
    }
    for (cl_uint i = 0; i < launch->argument_count; i++) {
        const struct compute_argument *argument = &launch->arguments[i];
        if (!(argument->buffer ? opencl_bind(device, dispatch->kernel, i, argument->buffer)
                               : CL_TRY(device, clSetKernelArg, dispatch->kernel, i, argument->size,
                                        argument->value)))
            return false;
    }
    return !launch->indirect || opencl_bind_indirect(device, dispatch->kernel);
}

static bool dispatch_queue(struct opencl_device *device, const struct dispatch *dispatches,
                           size_t count)
{
    if (!opencl_lend(device))
        return false;
    for (const struct dispatch *dispatch = dispatches; count--; dispatch++)
        if (!CL_TRY(device, clEnqueueNDRangeKernel, device->queue, dispatch->kernel, 3, NULL,
                    dispatch->items, dispatch->group_size, 0, NULL, NULL))
            return false;
    return true;
}

/* NVIDIA's driver rejects a launch in which a cl_mem has taken the place of an address. */
static bool kernel_renew(struct opencl_device *device, struct compute_kernel *kernel,
                         const struct compute_launch *launch)
{
    uint64_t addressed = 0;
    for (size_t i = 0; i < launch->argument_count && i < 64; i++)
        if (launch->arguments[i].buffer && !launch->arguments[i].buffer->handle)
            addressed |= UINT64_C(1) << i;
    if (addressed == kernel->addressed)
        return true;
    cl_kernel handle;
    if (!CL_MAKE(device, handle, clCreateKernel, kernel->program, kernel->name))
        return false;
    CL_CALL(device, clReleaseKernel, kernel->handle);
    kernel->handle = handle;
    kernel->addressed = addressed;
    return true;
}

static bool opencl_launch(struct compute_device *base, struct compute_kernel *kernel,
                          const struct compute_launch *launch)
{
    struct opencl_device *device = opencl_device(base);
    journal_stage(STAGE_LAUNCH);
    struct compute_recording *recording = device->recording;
    if (!recording && !kernel_renew(device, kernel, launch))
        return false;
    struct dispatch dispatch = {.kernel = kernel->handle};
    if (!recording)
        return dispatch_prepare(device, &dispatch, launch) && dispatch_queue(device, &dispatch, 1);

    if (!CL_MAKE(device, dispatch.kernel, clCreateKernel, kernel->program, kernel->name))
        return false;
    recording->dispatches =
        xreallocarray(recording->dispatches, recording->count + 1, sizeof dispatch);
    recording->dispatches[recording->count] = dispatch;
    return dispatch_prepare(device, &recording->dispatches[recording->count++], launch);
}

static bool opencl_record_begin(struct compute_device *base)
{
    struct opencl_device *device = opencl_device(base);
    device->recording = xcalloc(1, sizeof *device->recording);
    LIST_INSERT_HEAD(&device->recordings, device->recording, link);
    return true;
}

static struct compute_recording *opencl_record_end(struct compute_device *base)
{
    return steal(opencl_device(base)->recording);
}

static bool opencl_replay(struct compute_device *base, struct compute_recording *recording)
{
    struct opencl_device *device = opencl_device(base);
    journal_stage(STAGE_LAUNCH);
    return dispatch_queue(device, recording->dispatches, recording->count) &&
           CL_TRY(device, clFlush, device->queue);
}

const struct compute_backend opencl_backend = {
    .name = "opencl",
    .enumerate = opencl_enumerate,
    .open = opencl_open,
    .close = opencl_close,
    .set_queue_mode = opencl_set_queue_mode,
    .allocate = opencl_allocate,
    .release = opencl_release,
    .write = opencl_write,
    .read = opencl_read,
    .build = opencl_build,
    .unload = opencl_unload,
    .native_binary = opencl_native_binary,
    .kernel = opencl_kernel,
    .launch = opencl_launch,
    .finish = opencl_finish,
    .record_begin = opencl_record_begin,
    .record_end = opencl_record_end,
    .replay = opencl_replay,
};
