/* The benchmark from start to end, in the worker child. */
#include <math.h>

#include "probes/bench/bench.h"
#include "probes/bench/ceilings.h"
#include "probes/bench/throttle.h"
#include "probes/bench/trainer.h"
#include "probes/host_memory.h"
#include "util/clock.h"

enum {
    MAX_ROUNDS = 64,
    FEWEST_ROUNDS = 5,
    FEWEST_STEPS = 20,
    WANTED_STEPS = 50,
    REPORTED_LOSSES = 100,
};

static const double round_seconds = 0.1;
static const double wanted_seconds = 1;  /* of timed steps */
static const double patient_seconds = 2; /* after which FEWEST_STEPS will do */
static const double longest_step_at_peak = 0.08;

/* Four digits, which is more than any of these figures can claim. */
static void figure_set(cJSON *figures, const char *name, double value)
{
    autofree char *rounded = xasprintf("%.4g", value);
    json_set_number(figures, name, strtod(rounded, NULL));
}

/* With half of either memory to spare. The host holds the reference, and two measured buffers. */
static bool preset_fits(const struct preset *preset, const struct device_info *info)
{
    size_t measured = MIB * preset->measured_mib;
    size_t device = model_device_bytes(preset) + 2 * measured;
    size_t host = 4 * sizeof(double) * model_parameters(preset) + 2 * measured +
                  (info->gpu && !info->integrated ? 0 : device);
    return device <= info->memory_bytes / 2 && measured <= info->max_allocation_bytes &&
           (double)host <= host_memory_available("") / 2;
}

/* By the kind of device, so that like machines compare; smaller only where that is too much. */
static const struct preset *preset_choose(const struct device_info *info, double peak)
{
    const struct preset *preset = &presets[!info->gpu         ? PRESET_SMALL
                                           : info->integrated ? PRESET_MEDIUM
                                                              : PRESET_LARGE];
    while (preset > presets && (!preset_fits(preset, info) ||
                                model_step_operations(preset) / peak > longest_step_at_peak))
        preset--;
    return preset;
}

struct timing {
    double rates[MAX_ROUNDS]; /* steps a second */
    size_t rounds;
    double seconds;
    struct throttle_watch throttle;
};

static bool timing_done(const struct timing *timing, uint32_t steps)
{
    if (timing->rounds == MAX_ROUNDS || steps == MAX_STEPS)
        return true;
    if (timing->rounds < FEWEST_ROUNDS || timing->seconds < wanted_seconds)
        return false;
    return steps >= (timing->seconds < patient_seconds ? WANTED_STEPS : FEWEST_STEPS);
}

/* A round queues its steps back to back and waits once. */
static bool steps_time(struct trainer *trainer, const char *sysfs, struct timing *timing)
{
    for (uint32_t count = 1; !timing_done(timing, trainer->steps);) {
        double start = clock_now();
        for (uint32_t step = 0; step < count; step++)
            if (!trainer_step(trainer))
                return false;
        if (sysfs)
            throttle_sample(&timing->throttle, sysfs);
        if (!rig_finish(trainer->rig))
            return false;
        double seconds = clock_now() - start, rate = count / seconds;
        timing->rates[timing->rounds++] = rate;
        timing->seconds += seconds;
        uint32_t room = MAX_STEPS - trainer->steps;
        count = (uint32_t)fmin(ceil(rate * round_seconds), fmin(room, MAX_STEPS / 16.0));
    }
    return true;
}

static void timing_report(struct timing *timing, const struct preset *preset, double peak,
                          cJSON *figures)
{
    /* The first round was one step, taken to size the others. */
    double *rates = timing->rates + 1;
    size_t count = timing->rounds - 1, third = count / 3;
    double early = quantile(rates, third, 0.5), late = quantile(rates + count - third, third, 0.5);
    double rate = quantile(rates, count, 0.5), operations = rate * model_step_operations(preset);
    figure_set(figures, "steps_per_second", rate);
    figure_set(figures, "spread_percent",
               100 * (quantile(rates, count, 0.9) - quantile(rates, count, 0.1)) / (2 * rate));
    figure_set(figures, "slowdown_percent", 100 * (1 - late / early));
    figure_set(figures, "gflops", operations / 1e9);
    figure_set(figures, "peak_gflops", peak / 1e9);
    /* On a busy machine training can beat the moment at which the peak was taken. */
    figure_set(figures, "share_of_peak", fmin(operations / peak, 1));
    cJSON *reasons = throttle_reasons(&timing->throttle);
    if (reasons)
        json_set(figures, "throttle_reasons", reasons);
}

/* The steps that the host did not repeat must at least have learnt. */
static bool losses_report(struct trainer *trainer, cJSON *figures)
{
    autofree float *losses = rig_fetch(trainer->rig, trainer->losses);
    if (!losses)
        return false;
    uint32_t last = trainer->steps - 1;
    for (uint32_t step = 0; step <= last; step++)
        if (!(losses[step] >= 0 && losses[step] < (step < last ? INFINITY : losses[0]))) {
            rig_reject(trainer->rig, "the losses", step, losses[step], losses[0]);
            return error_set(&trainer->rig->device->error,
                             "training did not converge: the loss went from %g to %g at step %u",
                             losses[0], losses[step], step + 1);
        }
    int count = trainer->steps < REPORTED_LOSSES ? (int)trainer->steps : REPORTED_LOSSES;
    json_set(figures, "losses", cJSON_CreateFloatArray(losses, count));
    json_set_number(figures, "first_loss", losses[0]);
    json_set_number(figures, "last_loss", losses[count - 1]);
    json_set_number(figures, "steps", trainer->steps);
    return true;
}

static bool foreach_queue(struct rig *rig, const void *trainer)
{
    (void)rig;
    return trainer_update(trainer, OPTIMISER_FOREACH);
}

static bool single_tensor_queue(struct rig *rig, const void *trainer)
{
    (void)rig;
    return trainer_update(trainer, OPTIMISER_SINGLE_TENSOR);
}

static bool optimisers_compare(struct trainer *trainer, cJSON *figures)
{
    double together, apart;
    if (!rig_time(trainer->rig, foreach_queue, trainer, 4, 0.01, &together) ||
        !rig_time(trainer->rig, single_tensor_queue, trainer, 4, 0.01, &apart))
        return false;
    figure_set(figures, "foreach_speedup", apart / together);
    return true;
}

static bool memory_report(struct rig *rig, const struct preset *preset, cJSON *figures)
{
    struct memory_ceilings ceilings;
    if (!ceiling_measure_memory(rig, MIB * preset->measured_mib, &ceilings))
        return false;
    figure_set(figures, "memory_gb_per_second", ceilings.device_bytes_per_second / 1e9);
    figure_set(figures, "transfer_gb_per_second", ceilings.transfer_bytes_per_second / 1e9);
    figure_set(figures, "host_copy_gb_per_second", ceilings.host_bytes_per_second / 1e9);
    figure_set(figures, "launch_microseconds", ceilings.launch_seconds * 1e6);
    return true;
}

static void model_report(const struct preset *preset, cJSON *model)
{
    json_set_number(model, "batch", preset->batch);
    json_set_number(model, "width", preset->width);
    json_set_number(model, "classes", preset->classes);
    json_set_number(model, "blocks", preset->blocks);
    json_set_number(model, "checked_samples", preset->distinct);
    json_set_number(model, "parameters", (double)model_parameters(preset));
}

/* `start` is when building began, moved on by any time that sizing the model took. */
static bool train(struct rig *rig, const struct preset *preset, const cJSON *request, double start,
                  double peak, cJSON *figures)
{
    bool foreach = rig->device->info.pointers && !json_true(request, "single_tensor");
    model_report(preset, json_object(figures, "model"));
    json_set_text(figures, "optimizer", foreach ? "foreach" : "single-tensor");
    job_progress("checking the first training steps (%s)", preset->name);
    struct trainer trainer;
    double first_done = 0, peak_after;
    if (!trainer_open(&trainer, rig, preset,
                      foreach ? OPTIMISER_FOREACH : OPTIMISER_SINGLE_TENSOR) ||
        !trainer_check_first_steps(&trainer, &first_done))
        return false;
    figure_set(figures, "first_step_seconds", first_done - start);
    json_set(figures, "kernels", matmul_describe(&trainer.matmul));

    job_progress("timing training (%s)", preset->name);
    struct timing timing = {0};
    if (!steps_time(&trainer, json_text(request, "sysfs"), &timing) ||
        !losses_report(&trainer, figures))
        return false;
    job_progress("measuring the device's limits");
    if (!ceiling_measure_peak(rig, &peak_after))
        return false;
    timing_report(&timing, preset, fmax(peak, peak_after), figures);
    return (!foreach || optimisers_compare(&trainer, figures)) &&
           trainer_check_repeatable(&trainer) && memory_report(rig, preset, figures);
}

static bool benchmark(struct rig *rig, struct compute_device *device, const cJSON *request,
                      cJSON *result)
{
    double start = clock_now(), peak = 0;
    job_progress("building the training kernels");
    if (!rig_open(rig, device))
        return false;
    const struct preset *preset = preset_named(json_text(request, "preset"));
    if (!preset) {
        double sizing = clock_now();
        if (!ceiling_measure_peak(rig, &peak))
            return false;
        preset = preset_choose(&device->info, peak);
        start += clock_now() - sizing;
    }
    json_set_text(result, "variant", preset->name);
    if (!preset_fits(preset, &device->info)) {
        json_set_text(result, "status", "unsupported");
        json_set_format(result, "detail", "there is too little memory for the %s preset",
                        preset->name);
        return false;
    }
    /* Figures leave the child only when every check has passed. */
    autojson *figures = cJSON_CreateObject();
    if (!train(rig, preset, request, start, peak, figures))
        return false;
    json_set_format(result, "detail", "the first %d steps agree with the host, and the loss falls",
                    CHECKED_STEPS);
    json_set(result, "figures", steal(figures));
    return true;
}

bool bench_job(struct compute_device *device, const cJSON *request, cJSON *result)
{
    struct rig rig;
    bool passed = benchmark(&rig, device, request, result);
    json_set_text(result, "outcome", rig.outcome);
    return passed;
}
