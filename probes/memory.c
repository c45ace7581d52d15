/* Copies only, so that a broken compiler and broken memory are told apart. */
#include <string.h>

#include "probes/run.h"
#include "worker/journal.h"

enum {
    WORDS = 64 * 1024 + 37, /* many pages, and not a whole number of them */
    BYTES = WORDS * sizeof(uint32_t),
    PATCH_OFFSET = 4099,
    PATCH_BYTES = 1021,
};

static uint32_t *pattern_new(struct probe_run *run, uint32_t seed)
{
    uint32_t *words = probe_host(run, BYTES);
    for (uint32_t index = 0; index < WORDS; index++)
        words[index] = probe_random_word(seed * WORDS + index);
    return words;
}

/* From ordinary memory to the device and back, with an unaligned copy on top of the first. */
static bool check_device_memory(struct probe_run *run)
{
    const uint32_t *first = pattern_new(run, 0), *patch = pattern_new(run, 1);
    uint32_t *wanted = pattern_new(run, 0);
    memcpy((char *)wanted + PATCH_OFFSET, patch, PATCH_BYTES);
    const struct compute_buffer *buffer = probe_input(run, first, BYTES);
    return probe_write(run, buffer, PATCH_OFFSET, patch, PATCH_BYTES) &&
           probe_expect_words(run, "device memory", probe_fetch(run, buffer), wanted, WORDS);
}

/* The host fills one allocation of that kind, and the device's memory carries it to another. */
static bool check_mapped_memory(struct probe_run *run, enum memory_kind kind, const char *what)
{
    struct compute_device *device = run->device;
    const uint32_t *wanted = pattern_new(run, kind);
    const struct compute_buffer *from = probe_allocate(run, kind, BYTES);
    const struct compute_buffer *to = from ? probe_allocate(run, kind, BYTES) : NULL;
    if (!to)
        return false;
    memcpy(from->address, wanted, BYTES);
    memset(to->address, POISON_BYTE, BYTES);

    const struct compute_buffer *between = probe_output(run, BYTES);
    if (!probe_write(run, between, 0, from->address, BYTES) ||
        !device->backend->read(device, between, 0, to->address, BYTES) ||
        !device->backend->finish(device))
        return false;
    journal_stage(STAGE_VERIFY);
    return probe_expect_words(run, what, to->address, wanted, WORDS);
}

bool probe_memory(struct probe_run *run)
{
    bool shared = run->device->info.shared_memory;
    return check_device_memory(run) && check_mapped_memory(run, MEMORY_HOST, "host memory") &&
           (!shared || check_mapped_memory(run, MEMORY_SHARED, "shared memory")) &&
           probe_pass(run, shared ? "device, host and shared memory"
                                  : "device and host memory; the device has no shared memory");
}
