#include "probes/bench/ceilings.h"

#include <math.h>
#include <string.h>

#include "kernels/train_shared.clh"
#include "probes/run.h"
#include "util/clock.h"

enum {
    MOST_PEAK_ITEMS = 1 << 21,
    TRANSFER_ROUNDS = 5,
    LAUNCH_ROUNDS = 51,
};

struct peak_run {
    struct compute_buffer *counts;
    uint32_t groups;
};

static bool peak_queue(struct rig *rig, const void *context)
{
    const struct peak_run *run = context;
    return rig_launch(rig, KERNEL_MEASURE_PEAK, run->groups, ARG_BUFFER(run->counts),
                      ARG_VALUE(float, 1));
}

bool ceiling_measure_peak(struct rig *rig, double *operations_per_second)
{
    struct compute_device *device = rig->device;
    uint32_t group_size = rig->class->group_size;
    struct peak_run run = {
        device->backend->allocate(device, MEMORY_DEVICE, MOST_PEAK_ITEMS * sizeof(float)), 1};
    if (!run.counts || !rig_poison(rig, run.counts))
        return false;
    /* Grows until a launch is long enough to fill the device and to hide its own start. */
    double seconds = 0;
    while (seconds < 0.005 && 2 * run.groups * group_size <= MOST_PEAK_ITEMS) {
        run.groups *= 2;
        if (!rig_time(rig, peak_queue, &run, 1, 0, &seconds))
            return false;
    }
    if (!rig_time(rig, peak_queue, &run, (unsigned)fmin(8, 1 + 0.2 / seconds), 0.02, &seconds))
        return false;
    autofree float *counts = rig_fetch(rig, run.counts);
    if (!counts)
        return false;
    size_t items = (size_t)run.groups * group_size;
    for (size_t i = 0; i < items; i++)
        if (counts[i] != PEAK_OPERATIONS)
            return rig_reject(rig, "the count of multiply-adds", i, counts[i], PEAK_OPERATIONS);
    *operations_per_second = 2.0 * PEAK_OPERATIONS * (double)items / seconds;
    return device->backend->release(device, run.counts);
}

struct copy_run {
    struct compute_buffer *host, *from, *to;
    size_t size;
};

static bool copy_queue(struct rig *rig, const void *context)
{
    const struct copy_run *run = context;
    return rig_launch(rig, KERNEL_MEASURE_COPY, (uint32_t)(run->size / COPY_CHUNK_BYTES),
                      ARG_BUFFER(run->from), ARG_BUFFER(run->to));
}

/* The same in both halves of the buffer, which the host copies over each other. */
static float pattern(size_t index, size_t half)
{
    return (float)(uint32_t)(index < half ? index : index - half);
}

/* The best transfer against the worst memcpy: load then cannot make the link look slow. */
static bool transfer_measure(struct rig *rig, const struct copy_run *run,
                             struct memory_ceilings *ceilings)
{
    double transfers[TRANSFER_ROUNDS], copies[TRANSFER_ROUNDS];
    size_t half = run->size / 2;
    float *host = run->host->address;
    for (size_t i = 0; i < run->size / sizeof *host; i++)
        host[i] = pattern(i, half / sizeof *host);
    for (size_t round = 0; round < TRANSFER_ROUNDS; round++) {
        double start = clock_now();
        memcpy((char *)host + half, host, half);
        memcpy(host, (char *)host + half, half);
        double copied = clock_now();
        if (!rig_write(rig, run->from, host, run->size))
            return false;
        copies[round] = (double)run->size / (copied - start);
        transfers[round] = (double)run->size / (clock_now() - copied);
    }
    ceilings->transfer_bytes_per_second = quantile(transfers, TRANSFER_ROUNDS, 1);
    ceilings->host_bytes_per_second = quantile(copies, TRANSFER_ROUNDS, 0);
    return true;
}

/* Poisons and reads through the pinned buffer: fresh pages would cost more than the copies. */
static bool bandwidth_measure(struct rig *rig, const struct copy_run *run, double *bytes_per_second)
{
    float *host = memset(run->host->address, POISON_BYTE, run->size);
    double seconds;
    if (!rig_write(rig, run->to, host, run->size) ||
        !rig_time(rig, copy_queue, run, 4, 0.01, &seconds) ||
        !rig->device->backend->read(rig->device, run->to, 0, host, run->size) || !rig_finish(rig))
        return false;
    *bytes_per_second = 2 * (double)run->size / seconds;
    size_t half = run->size / 2 / sizeof *host;
    for (size_t i = 0; i < 2 * half; i++)
        if (host[i] != pattern(i, half))
            return rig_reject(rig, "a copy in device memory", i, host[i], pattern(i, half));
    return true;
}

static bool launch_measure(struct rig *rig, struct copy_run run, double *seconds)
{
    double trips[LAUNCH_ROUNDS];
    run.size = COPY_CHUNK_BYTES;
    for (size_t round = 0; round < LAUNCH_ROUNDS; round++) {
        double start = clock_now();
        if (!copy_queue(rig, &run) || !rig_finish(rig))
            return false;
        trips[round] = clock_now() - start;
    }
    *seconds = quantile(trips, LAUNCH_ROUNDS, 0.5);
    return true;
}

bool ceiling_measure_memory(struct rig *rig, size_t size, struct memory_ceilings *ceilings)
{
    struct compute_device *device = rig->device;
    const struct compute_backend *backend = device->backend;
    struct copy_run run = {.size = size, .host = backend->allocate(device, MEMORY_HOST, size)};
    run.from = run.host ? backend->allocate(device, MEMORY_DEVICE, size) : NULL;
    run.to = run.from ? backend->allocate(device, MEMORY_DEVICE, size) : NULL;
    return run.to && transfer_measure(rig, &run, ceilings) &&
           bandwidth_measure(rig, &run, &ceilings->device_bytes_per_second) &&
           launch_measure(rig, run, &ceilings->launch_seconds) &&
           backend->release(device, run.to) && backend->release(device, run.from) &&
           backend->release(device, run.host);
}
