/*
 * An open device with the benchmark's kernels, in the worker child. As in compute.h, a false or
 * NULL result leaves its cause in device->error, and the device owns everything made from it.
 */
#pragma once

#include "compute/compute.h"

/* The kernels of kernels/train.clh. */
enum rig_kernel {
    KERNEL_LOAD_BATCH,
    KERNEL_NORM_FORWARD,
    KERNEL_NORM_BACKWARD,
    KERNEL_NORM_GRADIENTS,
    KERNEL_BIAS_GRADIENT,
    KERNEL_CROSS_ENTROPY,
    KERNEL_CLOSE_STEP,
    KERNEL_JOIN_SLICES,
    KERNEL_UPDATE_FOREACH,
    KERNEL_UPDATE_TENSOR,
    KERNEL_MEASURE_PEAK,
    KERNEL_MEASURE_COPY,
    KERNEL_COUNT,
};

/* The geometry that one build of kernels/train.clh has. */
struct device_class {
    const char *file;
    uint32_t vector;        /* floats in a `vec` */
    uint32_t group_size;    /* work-items in every group */
    uint32_t group_rows;    /* rows that a group of a row kernel takes */
    uint32_t group_columns; /* vectors that a group of a column kernel takes */
};

struct rig {
    struct compute_device *device;
    const struct device_class *class;
    struct compute_kernel *kernels[KERNEL_COUNT];
    const char *outcome; /* of a failed comparison: "no-effect" or "wrong-values" */
};

bool rig_open(struct rig *rig, struct compute_device *device);
/* Builds kernels/FILE.cl and finds `count` kernels in it. */
bool rig_build(struct rig *rig, const char *file, const char *options, const char *const *names,
               struct compute_kernel **kernels, size_t count);

#define ARG_UINT(number) ARG_VALUE(uint32_t, number)
#define ARGUMENTS(...)                                           \
    .arguments = (const struct compute_argument[]){__VA_ARGS__}, \
    .argument_count = ARRAY_LENGTH(((const struct compute_argument[]){__VA_ARGS__}))

/* Queues `count` groups of one of the rig's kernels. */
#define rig_launch(rig, kernel, count, ...)                                     \
    (rig)->device->backend->launch(                                             \
        (rig)->device, (rig)->kernels[kernel],                                  \
        &(struct compute_launch){.groups = {count},                             \
                                 .group_size = {(rig)->class->group_size},      \
                                 .indirect = (kernel) == KERNEL_UPDATE_FOREACH, \
                                 ARGUMENTS(__VA_ARGS__)})

bool rig_finish(struct rig *rig);
/* Fills the start of a buffer, and waits. */
bool rig_write(struct rig *rig, const struct compute_buffer *buffer, const void *host, size_t size);
/* Fills a buffer with a value that no kernel computes, so that one which wrote nothing shows. */
bool rig_poison(struct rig *rig, const struct compute_buffer *buffer);
/* Waits for all work, enters the verify stage, and returns a copy for the caller to free. */
float *rig_fetch(struct rig *rig, const struct compute_buffer *buffer);
/* Fails the check, with an outcome that depends on whether `got` is still the poison. */
bool rig_reject(struct rig *rig, const char *what, size_t index, float got, double wanted);

typedef bool rig_work(struct rig *rig, const void *context);
/*
 * The seconds that one call of `work` keeps the device busy: the best of `rounds` rounds, after
 * one call to warm up. A round queues enough calls to last `round_seconds`, and waits once.
 */
bool rig_time(struct rig *rig, rig_work *work, const void *context, unsigned rounds,
              double round_seconds, double *seconds);

/* Sorts the values, and returns the one that lies `fraction` of the way up. */
double quantile(double *values, size_t count, double fraction);
