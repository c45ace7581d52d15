/* Modules and kernels. A native binary runs from the SPIR-V that it carries. */
#include <string.h>

#include "tests/driver/driver.h"
#include "util/file.h"
#include "util/text.h"

struct _ze_module_build_log_handle_t {
    struct buffer text;
};

static void keep_copy(const struct buffer *spirv)
{
    static unsigned count;
    const char *directory = getenv("TEST_DRIVER_KEEP");
    if (!directory)
        return;
    autofree char *path = xasprintf("%s/%d-%u.spv", directory, getpid(), count++);
    require(file_replace(path, spirv->data, spirv->length, NULL), "TEST_DRIVER_KEEP is unwritable");
}

/* Fills in the module's binary, and `spirv` with what is to run. */
static ze_result_t module_read(ze_module_handle_t module, const ze_module_desc_t *description,
                               struct buffer *spirv, struct buffer *log)
{
    const struct line *settings = module->context->device->line;
    if (description->format == ZE_MODULE_FORMAT_IL_SPIRV) {
        buffer_append(spirv, description->pInputModule, description->inputSize);
        spirv_to_native(spirv, &module->binary);
        keep_copy(spirv);
        return ZE_RESULT_SUCCESS;
    }

    buffer_append(&module->binary, description->pInputModule, description->inputSize);
    if (!spirv_from_native(&module->binary, spirv))
        return ZE_RESULT_ERROR_INVALID_NATIVE_BINARY;
    autobuffer own = {0};
    spirv_to_native(spirv, &own);
    bool foreign = own.length != module->binary.length;
    if (foreign && line_has(settings, "foreign", "refuse"))
        return ZE_RESULT_ERROR_INVALID_NATIVE_BINARY;
    if (foreign && line_has(settings, "foreign", "rebuild"))
        buffer_add(log, "warning: the module is being rebuilt [-Wrecompiled-from-ir]\n");
    module->native = !foreign || !(line_has(settings, "foreign", "rebuild") ||
                                   line_has(settings, "foreign", "rebuild-quietly"));
    if (!module->native) {
        buffer_truncate(&module->binary, 0);
        buffer_append(&module->binary, own.data, own.length);
    }
    return ZE_RESULT_SUCCESS;
}

static ze_result_t module_build(ze_module_handle_t module, const ze_module_desc_t *description,
                                struct buffer *log)
{
    ze_device_handle_t device = module->context->device;
    autobuffer spirv = {0};
    ze_result_t result = module_read(module, description, &spirv, log);
    if (result == ZE_RESULT_SUCCESS)
        result = faults_visit(module->native ? "native-build" : "spirv-build", device, NULL);
    if (result == ZE_RESULT_SUCCESS && spirv_load_builtins_whole(&spirv))
        result = faults_visit("builtin-pointer-build", device, NULL);
    if (result != ZE_RESULT_SUCCESS)
        return result;

    if (spirv_uses_fp64(&spirv)) {
        bool buildable = device_builds_fp64(device);
        module->poisoned =
            line_has(device->line, "fp64", "poisoned") ||
            (!buildable && text_has(description->pBuildFlags, "poison-unsupported-fp64-kernels"));
        if (!buildable && !module->poisoned) {
            buffer_add(log, "error: Double type is not supported on this platform.\n");
            return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
        }
    }
    module->program = pocl_build(&spirv, log);
    return module->program ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
}

ze_result_t zeModuleCreate(ze_context_handle_t context, ze_device_handle_t device,
                           const ze_module_desc_t *description, ze_module_handle_t *out,
                           ze_module_build_log_handle_t *log)
{
    ENTER(device);
    require(log, "a build log must be asked for here");
    *log = xcalloc(1, sizeof(**log));
    autofree ze_module_handle_t module = xcalloc(1, sizeof(*module));
    module->context = context;
    context->device = device;
    ze_result_t result = module_build(module, description, &(*log)->text);
    if (result == ZE_RESULT_SUCCESS)
        *out = steal(module);
    else
        buffer_release(&module->binary);
    return result;
}

/* PoCL's programs and kernels stay until the process ends. */
ze_result_t zeModuleDestroy(ze_module_handle_t module)
{
    ENTER(module->context->device);
    require(!module->context->running, "a module was destroyed under running work");
    buffer_release(&module->binary);
    free(module);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeModuleGetNativeBinary(ze_module_handle_t module, size_t *size, uint8_t *bytes)
{
    ENTER(module->context->device);
    if (bytes)
        memcpy(bytes, module->binary.data, module->binary.length);
    *size = module->binary.length;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeModuleBuildLogGetString(ze_module_build_log_handle_t log, size_t *size, char *text)
{
    ENTER(NULL);
    if (text)
        memcpy(text, buffer_text(&log->text), log->text.length + 1);
    *size = log->text.length + 1;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeModuleBuildLogDestroy(ze_module_build_log_handle_t log)
{
    ENTER(NULL);
    buffer_release(&log->text);
    free(log);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelCreate(ze_module_handle_t module, const ze_kernel_desc_t *description,
                           ze_kernel_handle_t *out)
{
    ENTER(module->context->device);
    cl_kernel found = pocl_kernel(module->program, description->pKernelName);
    if (!found)
        return ZE_RESULT_ERROR_INVALID_KERNEL_NAME;
    ze_kernel_handle_t kernel = *out = xcalloc(1, sizeof(*kernel));
    kernel->module = module;
    kernel->kernel = found;
    snprintf(kernel->name, sizeof(kernel->name), "%s", description->pKernelName);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelDestroy(ze_kernel_handle_t kernel)
{
    ENTER(kernel->module->context->device);
    free(kernel);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelSetGroupSize(ze_kernel_handle_t kernel, uint32_t x, uint32_t y, uint32_t z)
{
    ENTER(kernel->module->context->device);
    if (!x || !y || !z || (uint64_t)x * y * z > MAX_GROUP_SIZE)
        return ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION;
    memcpy(kernel->group_size, (size_t[]){x, y, z}, sizeof(kernel->group_size));
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelSetArgumentValue(ze_kernel_handle_t kernel, uint32_t index, size_t size,
                                     const void *value)
{
    ENTER(kernel->module->context->device);
    if (index >= MAX_ARGUMENTS)
        return ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX;
    struct argument *argument = &kernel->arguments[index];
    if (!size || (value && size > sizeof(argument->bytes)))
        return ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE;
    *argument = (struct argument){.size = size, .local = !value};
    if (value)
        memcpy(argument->bytes, value, size);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelSetIndirectAccess(ze_kernel_handle_t kernel,
                                      ze_kernel_indirect_access_flags_t flags)
{
    ENTER(kernel->module->context->device);
    kernel->indirect = flags != 0;
    return ZE_RESULT_SUCCESS;
}
