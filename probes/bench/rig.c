#include "probes/bench/rig.h"

#include <math.h>
#include <string.h>

#include "probes/run.h"
#include "util/clock.h"
#include "worker/journal.h"

static const struct device_class cpu_class = {"train_cpu", 16, 1, 1, 1};
static const struct device_class gpu_class = {"train_gpu", 4, 256, 8, 8};

static const char *const kernel_names[KERNEL_COUNT] = {
    [KERNEL_LOAD_BATCH] = "load_batch",         [KERNEL_NORM_FORWARD] = "norm_forward",
    [KERNEL_NORM_BACKWARD] = "norm_backward",   [KERNEL_NORM_GRADIENTS] = "norm_gradients",
    [KERNEL_BIAS_GRADIENT] = "bias_gradient",   [KERNEL_CROSS_ENTROPY] = "cross_entropy",
    [KERNEL_CLOSE_STEP] = "close_step",         [KERNEL_JOIN_SLICES] = "join_slices",
    [KERNEL_UPDATE_FOREACH] = "update_foreach", [KERNEL_UPDATE_TENSOR] = "update_tensor",
    [KERNEL_MEASURE_PEAK] = "measure_peak",     [KERNEL_MEASURE_COPY] = "measure_copy",
};

bool rig_open(struct rig *rig, struct compute_device *device)
{
    /* A GPU with groups too small for its own kernels still runs the CPU's, slowly. */
    bool serial = device->info.cpu || device->info.max_group_size < gpu_class.group_size;
    *rig = (struct rig){.device = device, .class = serial ? &cpu_class : &gpu_class};
    return rig_build(rig, rig->class->file, NULL, kernel_names, rig->kernels, KERNEL_COUNT);
}

bool rig_build(struct rig *rig, const char *file, const char *options, const char *const *names,
               struct compute_kernel **kernels, size_t count)
{
    struct compute_device *device = rig->device;
    autobuffer log = {0};
    struct compute_module *module = compute_build_embedded(device, file, options, &log);
    if (!module)
        return error_set(&device->error, "%s%s%s", device->error.text, log.length ? "\n" : "",
                         buffer_text(&log));
    for (size_t i = 0; i < count; i++) {
        kernels[i] = device->backend->kernel(device, module, names[i]);
        if (!kernels[i])
            return false;
    }
    return true;
}

bool rig_finish(struct rig *rig)
{
    return rig->device->backend->finish(rig->device);
}

bool rig_write(struct rig *rig, const struct compute_buffer *buffer, const void *host, size_t size)
{
    return rig->device->backend->write(rig->device, buffer, 0, host, size) && rig_finish(rig);
}

static void *poison_new(size_t size)
{
    return memset(xmalloc(size), POISON_BYTE, size);
}

bool rig_poison(struct rig *rig, const struct compute_buffer *buffer)
{
    autofree void *poison = poison_new(buffer->size);
    return rig_write(rig, buffer, poison, buffer->size);
}

float *rig_fetch(struct rig *rig, const struct compute_buffer *buffer)
{
    autofree float *copy = poison_new(buffer->size);
    if (!rig->device->backend->read(rig->device, buffer, 0, copy, buffer->size) || !rig_finish(rig))
        return NULL;
    journal_stage(STAGE_VERIFY);
    return steal(copy);
}

bool rig_reject(struct rig *rig, const char *what, size_t index, float got, double wanted)
{
    autofree float *poison = poison_new(sizeof got);
    journal_stage(STAGE_VERIFY);
    rig->outcome = got == *poison ? "no-effect" : "wrong-values";
    if (got == *poison)
        return error_set(&rig->device->error, "%s: element %zu was never written", what, index);
    return error_set(&rig->device->error, "%s: element %zu is %.9g, not %.9g", what, index, got,
                     wanted);
}

static bool time_calls(struct rig *rig, rig_work *work, const void *context, unsigned calls,
                       double *seconds_each)
{
    double start = clock_now();
    for (unsigned call = 0; call < calls; call++)
        if (!work(rig, context))
            return false;
    if (!rig_finish(rig))
        return false;
    *seconds_each = (clock_now() - start) / calls;
    return true;
}

bool rig_time(struct rig *rig, rig_work *work, const void *context, unsigned rounds,
              double round_seconds, double *seconds)
{
    const double most_calls = 256;
    if (!rig_finish(rig) || !time_calls(rig, work, context, 1, seconds))
        return false;
    for (unsigned round = 0; round < rounds; round++) {
        double each, calls = fmin(floor(round_seconds / *seconds) + 1, most_calls);
        if (!time_calls(rig, work, context, (unsigned)calls, &each))
            return false;
        *seconds = fmin(*seconds, each);
    }
    return true;
}

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double quantile(double *values, size_t count, double fraction)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return values[lround(fraction * (double)(count - 1))];
}
