/*
 * Runs SPIR-V on PoCL. It is loaded at the first build, and without the ICD loader, so that a test
 * can take OpenCL away from the program and still have kernels run.
 */
#include <dlfcn.h>
#include <inttypes.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>

#include "tests/driver/driver.h"
#include "util/file.h"
#include "util/text.h"

/* The script and its first arguments; the build gives those that configure found. */
#ifndef TRANSLATE
#define TRANSLATE "tests/driver/translate", "llvm-spirv", "clang"
#endif

static struct {
    const cl_icd_dispatch *api;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    bool takes_spirv;
} pocl;

static const char *cache_path(void)
{
    const char *path = getenv("TEST_DRIVER_CACHE");
    require(path, "TEST_DRIVER_CACHE is not set");
    return path;
}

void pocl_share_cache(void)
{
    setenv("POCL_CACHE_DIR", cache_path(), 1);
    setenv("POCL_KERNEL_CACHE", "1", 1);
}

static void pocl_start(void)
{
    if (pocl.api)
        return;
    pocl_share_cache();
    void *library = dlopen("libpocl.so.2", RTLD_NOW | RTLD_LOCAL);
    require(library, "PoCL cannot be loaded");
    void *(*look_up)(const char *) = dlsym(library, "clGetExtensionFunctionAddress");
    clIcdGetPlatformIDsKHR_fn get_platforms = look_up("clIcdGetPlatformIDsKHR");
    cl_platform_id platform = NULL;
    require(get_platforms(1, &platform, NULL) == CL_SUCCESS, "PoCL has no platform");

    /* Every object of an installable client driver starts with its table of functions. */
    const cl_icd_dispatch *api = pocl.api = *(const cl_icd_dispatch **)platform;
    require(api->clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &pocl.device, NULL) == CL_SUCCESS,
            "PoCL has no CPU device");
    pocl.context = api->clCreateContext(NULL, 1, &pocl.device, NULL, NULL, NULL);
    pocl.queue = api->clCreateCommandQueue(pocl.context, pocl.device, 0, NULL);
    char languages[256] = "";
    api->clGetDeviceInfo(pocl.device, CL_DEVICE_IL_VERSION, sizeof(languages), languages, NULL);
    pocl.takes_spirv = text_has(languages, "SPIR-V");
}

static uint64_t fnv_hash(const struct buffer *bytes)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < bytes->length; i++)
        hash = (hash ^ (uint8_t)bytes->data[i]) * 0x100000001b3;
    return hash;
}

static bool run_tool(char *const *arguments)
{
    pid_t child;
    int status;
    return posix_spawnp(&child, arguments[0], NULL, NULL, arguments, environ) == 0 &&
           waitpid(child, &status, 0) == child && status == 0;
}

/* Tests share the cache and run side by side, so a file takes its name only when it is whole. */
static bool translate_to_bitcode(const struct buffer *spirv, struct buffer *bitcode)
{
    autofree char *stem = xasprintf("%s/%016" PRIx64, cache_path(), fnv_hash(spirv));
    autofree char *input = xasprintf("%s.spv", stem);
    autofree char *output = xasprintf("%s.bc", stem);
    autofree char *partial = xasprintf("%s.%d.bc", stem, getpid());
    if (file_read(output, GIB, bitcode, NULL))
        return true;
    return file_replace(input, spirv->data, spirv->length, NULL) &&
           run_tool((char *[]){TRANSLATE, input, partial, NULL}) && rename(partial, output) == 0 &&
           file_read(output, GIB, bitcode, NULL);
}

cl_program pocl_build(const struct buffer *spirv, struct buffer *log)
{
    pocl_start();
    cl_program program = NULL;
    autobuffer bitcode = {0};
    if (pocl.takes_spirv)
        program = pocl.api->clCreateProgramWithIL(pocl.context, spirv->data, spirv->length, NULL);
    else if (translate_to_bitcode(spirv, &bitcode))
        program = pocl.api->clCreateProgramWithBinary(
            pocl.context, 1, &pocl.device, &bitcode.length,
            (const unsigned char *[]){(const unsigned char *)bitcode.data}, NULL, NULL);
    if (!program) {
        buffer_add(log, "test driver: the SPIR-V cannot be translated\n");
        return NULL;
    }

    const char *options = pocl.takes_spirv ? "" : "-x spir -spir-std=1.2";
    if (pocl.api->clBuildProgram(program, 1, &pocl.device, options, NULL, NULL) == CL_SUCCESS)
        return program;
    char text[16 * KIB] = "";
    pocl.api->clGetProgramBuildInfo(program, pocl.device, CL_PROGRAM_BUILD_LOG, sizeof(text), text,
                                    NULL);
    buffer_printf(log, "test driver: PoCL cannot build this\n%s", text);
    return NULL;
}

cl_kernel pocl_kernel(cl_program program, const char *name)
{
    return pocl.api->clCreateKernel(program, name, NULL);
}

static cl_int set_argument(const struct _ze_kernel_handle_t *launch, cl_uint index)
{
    const struct argument *argument = &launch->arguments[index];
    if (argument->size == sizeof(void *) &&
        memory_holds(launch->module->context, argument->address))
        return pocl.api->clSetKernelArgSVMPointer(launch->kernel, index, argument->address);
    return pocl.api->clSetKernelArg(launch->kernel, index, argument->size,
                                    argument->local ? NULL : argument->bytes);
}

bool pocl_run(const struct _ze_kernel_handle_t *launch, const ze_group_count_t *groups)
{
    cl_int status = CL_SUCCESS;
    for (cl_uint i = 0; status == CL_SUCCESS && i < MAX_ARGUMENTS && launch->arguments[i].size; i++)
        status = set_argument(launch, i);

    const size_t *group = launch->group_size;
    size_t items[] = {groups->groupCountX * group[0], groups->groupCountY * group[1],
                      groups->groupCountZ * group[2]};
    if (status == CL_SUCCESS)
        status = pocl.api->clEnqueueNDRangeKernel(pocl.queue, launch->kernel, 3, NULL, items, group,
                                                  0, NULL, NULL);
    if (status == CL_SUCCESS)
        status = pocl.api->clFinish(pocl.queue);
    if (status != CL_SUCCESS)
        fprintf(stderr, "test driver: PoCL gave %d for %s\n", status, launch->name);
    return status == CL_SUCCESS;
}
