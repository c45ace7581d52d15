#include <string.h>

#include "probes/run.h"
#include "report/report.h"
#include "util/text.h"

enum {
    ITEMS = 1024,
    BYTES = ITEMS * sizeof(double),
};

/* Results are below 2, where a double's step is 2e-16 and a float's 1e-7. */
#define TOLERANCE 1e-13

static double random_double(uint32_t seed)
{
    return probe_random_float(seed) + probe_random_word(~seed) * 0x1p-55;
}

/* The override variables make emulation look native, so the hardware table has the last word. */
static bool is_emulated(const struct probe_run *run)
{
    const char *hardware = fact_text(run->facts, "device.fp64");
    if (run->device->info.fp64 == FP64_SOFT_FLOAT)
        return true;
    if (hardware)
        return !text_is(hardware, "native");
    return fact_true(run->facts, "device.intel") && text_is(getenv("IGC_EnableDPEmulation"), "1");
}

static bool check_kernel(struct probe_run *run, struct compute_kernel *kernel)
{
    double *left = probe_host(run, BYTES), *right = probe_host(run, BYTES);
    double *wanted = probe_host(run, BYTES);
    for (uint32_t item = 0; item < ITEMS; item++) {
        left[item] = random_double(item);
        right[item] = random_double(ITEMS + item);
        wanted[item] = left[item] * right[item] + left[item] / (right[item] + 2);
    }
    const struct compute_buffer *a = probe_input(run, left, BYTES);
    const struct compute_buffer *b = a ? probe_input(run, right, BYTES) : NULL;
    const struct compute_buffer *out = b ? probe_output(run, BYTES) : NULL;
    if (!out)
        return false;
    if (probe_launch(run, kernel, ITEMS, probe_group_size(run, 64), ARG_BUFFER(a), ARG_BUFFER(b),
                     ARG_BUFFER(out)))
        return probe_expect_doubles(run, "FP64 results", probe_fetch(run, out), wanted, ITEMS,
                                    TOLERANCE);
    /* How Intel's driver refuses a kernel that its compiler emptied for using doubles. */
    const char *error = run->device->error.text;
    if (text_has(error, "AppendLaunchKernel") && text_has(error, "INVALID_ARGUMENT"))
        probe_set_outcome(run, "poisoned");
    return false;
}

bool probe_fp64(struct probe_run *run)
{
    if (run->device->info.fp64 == FP64_ABSENT) {
        probe_set_outcome(run, "absent");
        return probe_unsupported(run, "the driver offers no FP64 on this device");
    }
    struct compute_kernel *kernel = probe_kernel(run, "fp64", "fp64_mix");
    if (!kernel) {
        /* Only when the compiler says so: one that is missing builds no kernel at all. */
        const char *log = buffer_text(&run->log);
        if (strcasestr(log, "double") || strcasestr(log, "fp64"))
            probe_set_outcome(run, "unbuildable");
        return false;
    }
    if (!check_kernel(run, kernel))
        return false;
    const char *outcome = is_emulated(run) ? "emulated" : "native";
    probe_set_outcome(run, outcome);
    return probe_pass(run, "%s FP64", outcome);
}
