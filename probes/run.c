#include "probes/run.h"

#include <stdarg.h>
#include <string.h>

#include "util/text.h"
#include "worker/journal.h"

#define LOG_LIMIT (4 * KIB)

/* One thing that the probe has made: host memory, a buffer, or a module with its file's name. */
struct holding {
    void *host;
    struct compute_buffer *buffer;
    struct compute_module *module;
    const char *file;
    struct holding *next;
};

static void hold(struct probe_run *run, struct holding holding)
{
    holding.next = run->holdings;
    run->holdings = xmalloc(sizeof holding);
    *run->holdings = holding;
}

__attribute__((format(printf, 3, 0))) static void
conclude(struct probe_run *run, const char *status, const char *format, va_list arguments)
{
    char detail[2048];
    vsnprintf(detail, sizeof detail, format, arguments);
    json_set_text(run->result, "status", status);
    json_set_text(run->result, "detail", detail);
}

bool probe_fail(struct probe_run *run, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    conclude(run, "fail", format, arguments);
    va_end(arguments);
    return false;
}

bool probe_unsupported(struct probe_run *run, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    conclude(run, "unsupported", format, arguments);
    va_end(arguments);
    return false;
}

bool probe_refused(struct probe_run *run)
{
    return run->device->refused && probe_unsupported(run, "%s", run->device->error.text);
}

bool probe_pass(struct probe_run *run, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    conclude(run, NULL, format, arguments);
    va_end(arguments);
    return true;
}

void probe_set_outcome(struct probe_run *run, const char *outcome)
{
    json_set_text(run->result, "outcome", outcome);
}

struct compute_kernel *probe_kernel(struct probe_run *run, const char *file, const char *name)
{
    const struct holding *held = run->holdings;
    while (held && !text_is(held->file, file))
        held = held->next;
    struct compute_module *module =
        held ? held->module
             : compute_build_embedded(run->device, file, run->build_options, &run->log);
    if (!module)
        return NULL;
    if (!held)
        hold(run, (struct holding){.module = module, .file = file});
    return run->device->backend->kernel(run->device, module, name);
}

void *probe_host(struct probe_run *run, size_t size)
{
    void *host = memset(xmalloc(size), POISON_BYTE, size);
    hold(run, (struct holding){.host = host});
    return host;
}

struct compute_buffer *probe_allocate(struct probe_run *run, enum memory_kind kind, size_t size)
{
    journal_stage(STAGE_LAUNCH);
    struct compute_buffer *buffer = run->device->backend->allocate(run->device, kind, size);
    if (buffer)
        hold(run, (struct holding){.buffer = buffer});
    return buffer;
}

bool probe_write(struct probe_run *run, const struct compute_buffer *buffer, size_t offset,
                 const void *host, size_t size)
{
    return buffer && run->device->backend->write(run->device, buffer, offset, host, size);
}

struct compute_buffer *probe_input(struct probe_run *run, const void *host, size_t size)
{
    struct compute_buffer *buffer = probe_allocate(run, MEMORY_DEVICE, size);
    return probe_write(run, buffer, 0, host, size) ? buffer : NULL;
}

struct compute_buffer *probe_output(struct probe_run *run, size_t size)
{
    return probe_input(run, probe_host(run, size), size);
}

void *probe_fetch_part(struct probe_run *run, const struct compute_buffer *buffer, size_t offset,
                       size_t size)
{
    struct compute_device *device = run->device;
    void *host = probe_host(run, size);
    journal_stage(STAGE_LAUNCH);
    if (!device->backend->read(device, buffer, offset, host, size) ||
        !device->backend->finish(device))
        return NULL;
    journal_stage(STAGE_VERIFY);
    return host;
}

void *probe_fetch(struct probe_run *run, const struct compute_buffer *buffer)
{
    return probe_fetch_part(run, buffer, 0, buffer->size);
}

bool probe_release_memory(struct probe_run *run)
{
    struct compute_device *device = run->device;
    if (!device->backend->finish(device))
        return false;
    for (struct holding **link = &run->holdings; *link;) {
        struct holding *held = *link;
        if (held->module) {
            link = &held->next;
            continue;
        }
        if (held->buffer && !device->backend->release(device, held->buffer))
            return false;
        *link = held->next;
        free(held->host);
        free(held);
    }
    return true;
}

uint32_t probe_group_size(const struct probe_run *run, uint32_t wanted)
{
    uint32_t size = 1;
    while (2 * size <= wanted && 2 * size <= run->device->info.max_group_size)
        size *= 2;
    return size;
}

bool probe_launch_list(struct probe_run *run, struct compute_kernel *kernel, uint32_t items,
                       uint32_t group_size, const struct compute_argument *arguments, size_t count)
{
    struct compute_launch launch = {
        .groups = {items / group_size},
        .group_size = {group_size},
        .arguments = arguments,
        .argument_count = count,
    };
    return run->device->backend->launch(run->device, kernel, &launch);
}

uint32_t probe_random_word(uint32_t seed)
{
    uint64_t bits = (seed + 1ULL) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15;
    return (uint32_t)(bits >> 32);
}

float probe_random_float(uint32_t seed)
{
    return (float)(probe_random_word(seed) >> 8) * 0x1p-23f - 1;
}

bool probe_run_end(struct probe_run *run)
{
    if (run->holdings && !probe_release_memory(run))
        return false;
    while (run->holdings) {
        autofree struct holding *held = run->holdings;
        run->holdings = held->next;
    }
    buffer_release(&run->log);
    return true;
}

/* The driver's error, then what its compiler said. */
static void describe_failure(struct probe_run *run)
{
    autofree char *log = text_shorten(buffer_text(&run->log), LOG_LIMIT);
    const char *said = text_trim(log);
    json_set_text(run->result, "status", "fail");
    json_set_format(run->result, "detail", "%s%s%s", run->device->error.text, *said ? ": " : "",
                    said);
}

bool probe_job(struct compute_device *device, const cJSON *request, cJSON *result)
{
    struct probe_run run = {
        .device = device,
        .variant = json_text(request, "variant"),
        .facts = json_get(request, "device"),
        .listing = json_get(request, "listing"),
        .result = result,
    };
    bool passed = probe_named(json_text(request, "probe"))->run(&run);
    if (!passed && !json_get(result, "status"))
        describe_failure(&run);
    /* After a failure nothing is freed: a copy may still be using it, and this child is killed. */
    if (!json_is(result, "status", "fail") && !probe_run_end(&run))
        describe_failure(&run);
    return passed;
}
