#include "probes/host_memory.h"
#include "probes/run.h"
#include "report/report.h"
#include "util/text.h"

#define SIZE (4 * GIB + 64 * MIB)
#define HEADROOM GIB /* left for the desktop and the driver */
#define WINDOW_BYTES (64 * KIB)
#define WINDOW_WORDS (WINDOW_BYTES / sizeof(uint32_t))

/* The start, which a wrapped address would hit, both 32-bit boundaries, and the end. */
static const size_t windows[] = {0, 2 * GIB - WINDOW_BYTES / 2, 4 * GIB - WINDOW_BYTES / 2,
                                 SIZE - WINDOW_BYTES};

static bool window_verify(struct probe_run *run, const struct compute_buffer *buffer, size_t offset)
{
    uint32_t *wanted = probe_host(run, WINDOW_BYTES);
    for (size_t word = 0; word < WINDOW_WORDS; word++) {
        uint64_t at = offset / sizeof *wanted + word;
        wanted[word] = (uint32_t)at * 2654435761u + (uint32_t)(at >> 16);
    }
    autofree char *what = xasprintf("the words at %zu KiB", offset / KIB);
    return probe_expect_words(run, what, probe_fetch_part(run, buffer, offset, WINDOW_BYTES),
                              wanted, WINDOW_WORDS);
}

static bool check_allocation(struct probe_run *run, const struct compute_buffer *buffer)
{
    /* Without this Intel's compiler addresses a buffer with 32 bits. */
    if (fact_true(run->facts, "device.intel"))
        run->build_options = run->device->backend == &level_zero_backend
                                 ? "-ze-opt-greater-than-4GB-buffer-required"
                                 : "-cl-intel-greater-than-4GB-buffer-required";
    struct compute_kernel *kernel = probe_kernel(run, "large_alloc", "large_fill");
    const void *poison = probe_host(run, WINDOW_BYTES);
    bool passed = kernel;
    for (size_t index = 0; passed && index < ARRAY_LENGTH(windows); index++)
        passed = probe_write(run, buffer, windows[index], poison, WINDOW_BYTES);
    for (size_t index = 0; passed && index < ARRAY_LENGTH(windows); index++)
        passed =
            probe_launch(run, kernel, WINDOW_WORDS, probe_group_size(run, 64), ARG_BUFFER(buffer),
                         ARG_VALUE(uint64_t, windows[index] / sizeof(uint32_t)));
    for (size_t index = 0; passed && index < ARRAY_LENGTH(windows); index++)
        passed = window_verify(run, buffer, windows[index]);
    return passed;
}

bool probe_large_alloc(struct probe_run *run)
{
    uint64_t device_bytes = run->device->info.memory_bytes;
    if (device_bytes < SIZE + HEADROOM)
        return probe_unsupported(run, "the device has only %zu MiB", (size_t)device_bytes / MIB);
    /* A card's allocations count too: the kernel may move them to the host's memory. */
    double host_bytes = host_memory_available("");
    if (host_bytes < SIZE + HEADROOM) {
        json_set_text(run->result, "status", "skipped");
        json_set_format(run->result, "detail", "only %.0f MiB of the host's memory are free",
                        host_bytes / MIB);
        return false;
    }
    const struct compute_buffer *buffer = probe_allocate(
        run, text_is(run->variant, "relaxed") ? MEMORY_DEVICE_RELAXED : MEMORY_DEVICE, SIZE);
    if (!buffer)
        return probe_refused(run);
    return check_allocation(run, buffer) &&
           probe_pass(run, "one allocation of %zu MiB", SIZE / MIB);
}
