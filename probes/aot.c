/* The jit probe's kernel again, from native binaries of three origins. */
#include <errno.h>
#include <string.h>
#include <sys/wait.h>

#include "probes/run.h"
#include "util/embedded.h"
#include "util/file.h"
#include "util/text.h"
#include "worker/job.h"

#define INTEL_VENDOR_ID 0x8086
#define LARGEST_BINARY (64 * MIB)
#define REBUILD_WARNING "-Wrecompiled-from-ir"
#define OCLOC_INPUT "aot.spv"
#define OCLOC_OUTPUT "aot.out"            /* newer releases add ".bin" to most other names */
#define OCLOC_INVALID_DEVICE (-33 & 0xff) /* as an exit status */

static bool is_intel_gpu(const struct probe_run *run)
{
    return run->device->info.gpu && run->device->info.vendor_id == INTEL_VENDOR_ID;
}

static struct compute_module *load(struct probe_run *run, const void *binary, size_t size)
{
    struct compute_code code = {.format = CODE_NATIVE, .data = binary, .size = size};
    return run->device->backend->build(run->device, &code, &run->log);
}

/*
 * Intel's driver compiles the IR inside a binary that it cannot use, and its warning about that can
 * be switched off. But it gives back the binary, or the archive member, that it really runs.
 */
static bool check_native(struct probe_run *run, struct compute_module *module, const void *binary,
                         size_t size)
{
    if (!module)
        return false;
    autobuffer in_use = {0};
    if (is_intel_gpu(run) && !run->device->backend->native_binary(run->device, module, &in_use))
        return false;
    if (text_has(buffer_text(&run->log), REBUILD_WARNING) ||
        !memmem(binary, size, buffer_text(&in_use), in_use.length)) {
        probe_set_outcome(run, "rebuilt");
        return probe_unsupported(run, "the driver found no native code that it can use here, "
                                      "and compiled the binary's IR instead");
    }
    return probe_check_jit_module(run, module);
}

static bool check_shipped(struct probe_run *run)
{
    const struct embedded *shipped = embedded_find("aot.bin");
    if (!shipped || !shipped->size)
        return probe_unsupported(run, "this build of xpu-doctor was made without ocloc");

    struct compute_module *module = load(run, shipped->data, shipped->size);
    /* A driver may drop an old format, which is no fault of the machine. */
    if (!module && !run->device->lost)
        return probe_unsupported(run, "this driver does not take xpu-doctor's own binary: %s",
                                 run->device->error.text);
    return check_native(run, module, shipped->data, shipped->size);
}

static int run_ocloc(const char *target, struct buffer *output)
{
    buffer_truncate(output, 0);
    return job_run_tool(TEXT_LIST("ocloc", "compile", "-spirv_input", "-file", OCLOC_INPUT,
                                  "-device", target, "--format", "zebin", "-output", OCLOC_OUTPUT,
                                  "-output_no_suffix"),
                        output);
}

/* The IP version names the very stepping; older drivers and compilers know only the PCI id. */
static int run_ocloc_for(const struct device_info *info, struct buffer *output)
{
    uint32_t ip = info->ip_version;
    autofree char *by_ip = xasprintf("%u.%u.%u", ip >> 22, (ip >> 14) & 0xff, ip & 0x3f);
    autofree char *by_id = xasprintf("0x%04x", info->device_id);
    return ip && run_ocloc(by_ip, output) == 0 ? 0 : run_ocloc(by_id, output);
}

static bool compile_with_ocloc(struct probe_run *run, struct buffer *binary)
{
    struct compute_device *device = run->device;
    const struct embedded *spirv = embedded_find("jit.spv");
    if (!file_replace(OCLOC_INPUT, spirv->data, spirv->size, &device->error))
        return probe_unsupported(run, "ocloc cannot be given its input: %s", device->error.text);
    unlink(OCLOC_OUTPUT);

    autobuffer output = {0};
    int status = run_ocloc_for(&device->info, &output);
    if (status < 0 && errno == ENOENT)
        return probe_unsupported(run, "ocloc is not installed");
    if (status < 0)
        return probe_fail(run, "ocloc cannot be started: %s", strerror(errno));
    if (WIFSIGNALED(status))
        return probe_fail(run, "ocloc was killed by signal %d (%s)\n%s", WTERMSIG(status),
                          strsignal(WTERMSIG(status)), buffer_text(&output));
    if (WEXITSTATUS(status) == OCLOC_INVALID_DEVICE)
        return probe_unsupported(run, "this machine's ocloc does not know device 0x%04x",
                                 device->info.device_id);
    if (WEXITSTATUS(status))
        return probe_fail(run, "ocloc exited with status %d\n%s", WEXITSTATUS(status),
                          buffer_text(&output));
    return file_read(OCLOC_OUTPUT, LARGEST_BINARY, binary, &device->error);
}

static bool compile_with_driver(struct probe_run *run, struct buffer *binary)
{
    struct compute_module *module = compute_build_embedded(run->device, "jit", NULL, &run->log);
    if (!module || !run->device->backend->native_binary(run->device, module, binary))
        return false;
    return binary->length || probe_unsupported(run, "the driver gives out no native binaries");
}

bool probe_aot(struct probe_run *run)
{
    bool reloaded = text_is(run->variant, "reloaded");
    if (!reloaded && !is_intel_gpu(run))
        return probe_unsupported(run, "ocloc's binaries are for Intel GPUs");
    if (text_is(run->variant, "shipped"))
        return check_shipped(run);

    autobuffer binary = {0};
    if (!(reloaded ? compile_with_driver(run, &binary) : compile_with_ocloc(run, &binary)))
        return false;
    const char *bytes = buffer_text(&binary);
    return check_native(run, load(run, bytes, binary.length), bytes, binary.length);
}
