#include "cli/training.h"

#include "cli/output.h"
#include "issues/vocabulary.h"
#include "probes/bench/bench.h"
#include "report/load.h"
#include "report/report.h"
#include "util/text.h"

static bool benchmark_comparable(const cJSON *benchmark)
{
    return json_true(benchmark, "verified") && json_number(benchmark, "steps_per_second", 0) > 0;
}

static bool baseline_read(struct run *run, struct error *error)
{
    const char *path = run->options->baseline;
    run->baseline = report_load(path, error);
    if (!run->baseline)
        return false;
    json_set_number(json_object(run->report, "run"), "tolerance_percent", run->options->tolerance);
    json_each(benchmark, json_get(run->baseline, "benchmarks"))
        if (benchmark_comparable(benchmark))
            return true;
    return error_set(error, "%s has no verified benchmark; make one with xpu-doctor bench -o FILE",
                     path);
}

bool training_prepare(struct run *run)
{
    const struct options *options = run->options;
    struct error error;
    if (options->preset && !bench_preset_exists(options->preset))
        error_format(&error, "unknown preset \"%s\"; xpu-doctor(1) lists them", options->preset);
    else if (options->baseline && options->no_bench)
        error_format(&error, "--baseline needs the benchmark, which --no-bench leaves out");
    else if (!options->baseline || baseline_read(run, &error))
        return true;
    fail_with(&error);
    return false;
}

/* The same model on the same back end; in the same slot, if there is a choice. */
static const cJSON *baseline_for(const struct run *run, const cJSON *device)
{
    const cJSON *found = NULL;
    json_each(benchmark, json_get(run->baseline, "benchmarks")) {
        const cJSON *earlier = report_find_device(run->baseline, json_text(benchmark, "device"));
        const char *model = fact_true(device, "device.intel") ? "pci_id" : "name";
        const char *preset = json_text_or(benchmark, "preset", "");
        if (benchmark_comparable(benchmark) && json_is(earlier, model, json_text(device, model)) &&
            json_is(benchmark, "backend", fact_text(device, "device.backend")) &&
            (run->options->preset ? text_is(run->options->preset, preset)
                                  : bench_preset_exists(preset)) &&
            (!found || json_is(earlier, "id", json_text(device, "id"))))
            found = benchmark;
    }
    return found;
}

static void skip_broken(cJSON *report, const cJSON *device)
{
    const char *cause = "a decisive probe failed";
    json_each(finding, json_get(report, "findings"))
        if (finding_counts_as(finding, "error") &&
            finding_concerns(finding, json_text(device, "id"))) {
            cause = json_text_or(finding, "id", cause);
            break;
        }
    cJSON *benchmark = json_append_object(json_array(report, "benchmarks"));
    json_set_text(benchmark, "device", json_text(device, "id"));
    json_set_bool(benchmark, "verified", false);
    json_set_format(benchmark, "skipped", "the device is broken (%s)", cause);
}

void training_run(struct run *run)
{
    json_each(device, json_get(run->report, "devices")) {
        if (json_is(device, "verdict", "unassigned"))
            continue;
        if (json_is(device, "verdict", "broken")) {
            skip_broken(run->report, device);
            continue;
        }
        const cJSON *baseline = baseline_for(run, device);
        session_run_benchmark(run->session, device,
                              json_text_or(baseline, "preset", run->options->preset));
        cJSON *benchmark =
            json_find(json_get(run->report, "benchmarks"), "device", json_text(device, "id"));
        if (baseline && json_is(benchmark, "optimizer", json_text(baseline, "optimizer")))
            json_set_number(benchmark, "baseline_steps_per_second",
                            json_number(baseline, "steps_per_second", 0));
    }
}
