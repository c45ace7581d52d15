/* Repeats another probe while a second context keeps the device busy. */
#include "probes/run.h"
#include "util/clock.h"
#include "worker/listing.h"

#define MULTIPLIER 1664525u
#define SECONDS 2.0
#define BURST_SECONDS 0.02 /* far below any kernel driver's limit for one job */

enum {
    ITEMS = 65536,
    FEWEST_TURNS = 64, /* always even, which brings the kernel's float back to its start */
    MOST_TURNS = 1 << 22,
    FEWEST_ROUNDS = 3,
    MOST_ROUNDS = 100,
};

struct load {
    struct probe_run run;
    struct compute_kernel *kernel;
    const struct compute_buffer *out;
    uint32_t turns;
};

static bool burst_start(struct load *load)
{
    load->out = probe_output(&load->run, ITEMS * sizeof(uint32_t));
    return load->out &&
           probe_launch(&load->run, load->kernel, ITEMS, probe_group_size(&load->run, 64),
                        ARG_BUFFER(load->out), ARG_VALUE(uint32_t, load->turns),
                        ARG_VALUE(uint32_t, MULTIPLIER), ARG_VALUE(float, -1));
}

static bool burst_verify(struct load *load)
{
    /* Doubling the turns composes word * factor + term with itself. */
    uint32_t factor = MULTIPLIER, term = 1;
    for (uint32_t turns = 1; turns < load->turns; turns *= 2) {
        term = term * factor + term;
        factor *= factor;
    }
    uint32_t *wanted = probe_host(&load->run, ITEMS * sizeof *wanted);
    for (uint32_t item = 0; item < ITEMS; item++)
        wanted[item] = item * factor + term + item % 256;
    return probe_expect_words(&load->run, "the load's own results",
                              probe_fetch(&load->run, load->out), wanted, ITEMS) &&
           probe_release_memory(&load->run);
}

static bool load_prepare(struct load *load)
{
    struct compute_device *device = load->run.device;
    /* A regular list would start only when it is waited for. */
    if (!device->backend->set_queue_mode(device, QUEUE_IMMEDIATE) && !device->refused)
        return false;
    load->kernel = probe_kernel(&load->run, "stress", "stress_spin");
    if (!load->kernel)
        return false;
    for (load->turns = FEWEST_TURNS;; load->turns *= 2) {
        double started = clock_now();
        if (!burst_start(load) || !burst_verify(load))
            return false;
        /* The first launch also pays for the driver's preparations. */
        if (load->turns == MOST_TURNS ||
            (load->turns > FEWEST_TURNS && clock_now() - started >= BURST_SECONDS))
            return true;
    }
}

/* The report is made from the first context, so it takes over the second's failure. */
static bool load_failed(struct probe_run *run, const struct load *load)
{
    run->device->error = load->run.device->error;
    run->device->lost |= load->run.device->lost;
    buffer_add(&run->log, buffer_text(&load->run.log));
    return false;
}

bool probe_stress(struct probe_run *run)
{
    const struct probe *repeated = probe_named(run->variant);
    run->variant = run->device->info.pointers ? "regular" : "single-tensor"; /* for foreach */
    const struct compute_backend *backend = run->device->backend;
    struct load load = {.run = {.device = listing_open(backend, run->listing, &run->device->error),
                                .result = run->result}};
    if (!load.run.device)
        return false;
    if (!load_prepare(&load))
        return load_failed(run, &load);

    int rounds = 0;
    for (double end = clock_now() + SECONDS;
         rounds < FEWEST_ROUNDS || (rounds < MOST_ROUNDS && clock_now() < end); rounds++) {
        if (!burst_start(&load))
            return load_failed(run, &load);
        if (!repeated->run(run) || !probe_release_memory(run))
            return false;
        if (!burst_verify(&load))
            return load_failed(run, &load);
    }
    if (!probe_run_end(&load.run))
        return load_failed(run, &load);
    backend->close(load.run.device);
    return probe_pass(run, "%d rounds under load", rounds);
}
