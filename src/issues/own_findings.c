#include "issues/own_findings.h"

#include <stdarg.h>
#include <string.h>

#include "issues/evidence.h"
#include "issues/verdict.h"
#include "issues/vocabulary.h"
#include "report/report.h"
#include "util/text.h"

#define GPU_COUNT "gate-gpu-count"
#define REQUIRED_PROBE "gate-required-probe"
#define BASELINE_DROP "benchmark-below-baseline"
#define BASELINE_MISSING "benchmark-baseline-missing"

bool own_finding_exists(const char *id)
{
    return text_among(id, UNEXPLAINED_FAILURE, GPU_COUNT, REQUIRED_PROBE, BASELINE_DROP,
                      BASELINE_MISSING);
}

struct wording {
    const char *id, *layer, *action, *cause, *remedy;
};

/* They say less than a known cause does, so they follow those of equal weight. */
enum {
    OWN_PRIORITY = -101
};

PRINTF_LIKE(5)
static cJSON *finding_add(struct candidates *candidates, const struct wording *wording,
                          const cJSON *device, const char *severity, const char *title_format, ...)
{
    char title[512];
    va_list arguments;
    va_start(arguments, title_format);
    vsnprintf(title, sizeof title, title_format, arguments);
    va_end(arguments);

    cJSON *finding = cJSON_CreateObject();
    json_set_text(finding, "id", wording->id);
    json_set_text(finding, "device", json_text(device, "id"));
    json_set_text(finding, "severity", severity);
    json_set_text(finding, "certainty", "confirmed");
    json_set_text(finding, "layer", wording->layer);
    json_set_text(finding, "title", title);
    json_set_text(finding, "cause", wording->cause);
    json_array(finding, "evidence");
    json_set_text(json_object(finding, "remedy"), "summary", wording->remedy);
    json_array(json_object(finding, "remedy"), "commands");
    json_set_text(finding, "action", wording->action);
    json_set_text(finding, "established", "observed");
    json_array(finding, "references");
    candidates_add(candidates, (struct candidate){.finding = finding, .priority = OWN_PRIORITY});
    return finding;
}

#define RUNTIME_TRACKER "https://github.com/intel/compute-runtime/issues"
#define THEN_REPORT " If it stays, report it with the output of xpu-doctor --format markdown."

/* The first row whose probe and stage fit says where to look. */
static const struct suspect {
    const char *probe, *stage, *tracker;
    struct wording wording;
} suspects[] = {
    {"torch",
     NULL,
     "https://github.com/intel/torch-xpu-ops/issues",
     {UNEXPLAINED_FAILURE, "pytorch", "fix-image",
      "The step failed in your own PyTorch, or in the libraries that it loads.",
      "Try the current XPU build of PyTorch in a fresh environment." THEN_REPORT}},
    {NULL,
     "build",
     "https://github.com/intel/intel-graphics-compiler/issues",
     {UNEXPLAINED_FAILURE, "compiler", "fix-image",
      "The driver failed while building a kernel, which points at its compiler.",
      "Install the compute runtime and the graphics compiler of one current release." THEN_REPORT}},
    {"init",
     NULL,
     RUNTIME_TRACKER,
     {UNEXPLAINED_FAILURE, "runtime", "fix-image",
      "The user-space driver did not bring the device up.",
      "Install a current compute runtime and Level Zero loader, from one source." THEN_REPORT}},
    {NULL,
     NULL,
     RUNTIME_TRACKER,
     {UNEXPLAINED_FAILURE, "runtime", "reset-gpu",
      "The driver accepted the device but failed at work on it. The fault is in the compute "
      "runtime, or in the kernel driver or hardware below it.",
      "Read the kernel log (sudo dmesg), restart the machine, then update the compute runtime and "
      "the kernel." THEN_REPORT}},
};

static const struct wording other_vendor = {
    UNEXPLAINED_FAILURE, "runtime", "fix-image",
    "This is not an Intel GPU, so the fault is in that device or its own OpenCL driver.",
    "Update that OpenCL driver. If the failure stays, report it to the driver's maintainers."};

static const struct suspect *suspect_for(const cJSON *result)
{
    const struct suspect *suspect = suspects;
    while ((suspect->probe && !json_is(result, "id", suspect->probe)) ||
           (suspect->stage && !json_is(result, "stage", suspect->stage)))
        suspect++;
    return suspect;
}

static bool candidate_explains(const struct candidate *candidate, const cJSON *result)
{
    const cJSON *finding = candidate->finding;
    const char *probe = json_text(result, "id");
    if (!candidate->issue || !finding_firm(finding) || json_is(finding, "severity", "note") ||
        !finding_concerns(finding, json_text(result, "device")))
        return false;
    /* A driver with no GPU to drive should say so, not die. */
    if (text_is(probe, "init") && !json_text(result, "device") &&
        json_is(finding, "layer", "hardware"))
        return false;
    /* An error in one layer accounts for failures in it and above it. */
    bool below = text_is(probe, "torch") || text_index(json_text(finding, "layer"), layer_names) <
                                                text_index("sycl", layer_names);
    return (below && json_is(finding, "severity", "error")) ||
           evidence_cites_failure(json_get(finding, "evidence"), probe) ||
           json_holds(json_get(candidate->issue, "refuted_by"), probe);
}

static bool failure_unexplained(const struct candidates *candidates, const cJSON *result)
{
    for (size_t index = 0; index < candidates->count; index++)
        if (candidate_explains(&candidates->items[index], result))
            return false;
    return true;
}

/* What a driver prints last is often all that it says of why it stopped. */
static void add_last_words(cJSON *evidence, const cJSON *result)
{
    autofree char *output = xstrdup(json_text_or(result, "stderr", ""));
    const char *trimmed = text_trim(output), *newline = strrchr(trimmed, '\n');
    if (!*trimmed)
        return;
    cJSON *item = json_append_object(evidence);
    json_set_text(item, "kind", "message");
    json_set_text(item, "text", newline ? newline + 1 : trimmed);
    json_set_text(item, "source", "probe");
    json_set_text(item, "probe", json_text(result, "id"));
}

/* One finding for a device, or with NULL for results that have none. */
static void add_unexplained(struct candidates *candidates, const cJSON *report, const cJSON *device)
{
    const cJSON *leading = NULL;
    bool decisive = false;
    autojson *evidence = cJSON_CreateArray();
    json_each(result, json_get(report, "probes")) {
        if (!probe_failed(result) ||
            !text_is(json_text_or(result, "device", ""), json_text_or(device, "id", "")) ||
            !failure_unexplained(candidates, result))
            continue;
        bool leads = !decisive && result_decisive(report, device, result);
        cJSON_InsertItemInArray(evidence, leads ? 0 : cJSON_GetArraySize(evidence),
                                evidence_of_result(result));
        leading = leads || !leading ? result : leading;
        decisive |= leads;
    }
    if (!leading)
        return;
    const struct suspect *suspect = suspect_for(leading);
    bool foreign = fact_false(device, "device.intel") && !json_is(leading, "id", "torch");
    cJSON *finding = finding_add(candidates, foreign ? &other_vendor : &suspect->wording, device,
                                 decisive ? "error" : "warning",
                                 "The %s probe %s, and no known issue is shown to be the cause",
                                 json_text_or(leading, "id", "unnamed"),
                                 json_is(leading, "status", "timeout") ? "hung"
                                 : json_is(leading, "status", "crash") ? "crashed"
                                                                       : "failed");
    add_last_words(evidence, leading);
    json_set(finding, "evidence", steal(evidence));
    if (json_is(leading, "status", "timeout") && !json_is(leading, "stage", "build"))
        json_set_text(finding, "action", json_is(leading, "id", "torch") ? "retry" : "reset-gpu");
    if (!foreign)
        json_append_text(json_get(finding, "references"), suspect->tracker);
}

static void add_evidence_text(cJSON *finding, const char *text)
{
    cJSON *item = json_append_object(json_get(finding, "evidence"));
    json_set_text(item, "kind", "fact");
    json_set_text(item, "text", text);
}

static void add_gpu_count(struct candidates *candidates, const cJSON *report)
{
    static const struct wording wording = {
        GPU_COUNT, "access", "drain-runner",
        "The job did not get the number of GPUs that --expect-gpus names.",
        "Check ZE_AFFINITY_MASK, the devices passed into the container, and whether a card has "
        "dropped off the bus."};
    double expected = json_number(json_get(report, "run"), "expected_gpus", 0), given = 0;
    autobuffer ids = {0};
    json_each(device, json_get(report, "devices"))
        if (!fact_false(device, "device.assigned")) {
            buffer_join(&ids, ", ", json_text_or(device, "id", "?"));
            given++;
        }
    if (expected < 1 || given == expected || report_cut_short(report))
        return;
    cJSON *finding = finding_add(candidates, &wording, NULL, given < expected ? "error" : "warning",
                                 "Expected %g GPU%s, but this job has %g", expected,
                                 expected == 1 ? "" : "s", given);
    autofree char *text = xasprintf("assigned: %s", ids.length ? ids.data : "none");
    add_evidence_text(finding, text);
}

static void add_required(struct candidates *candidates, const cJSON *report, const cJSON *device)
{
    static const struct wording wording = {
        REQUIRED_PROBE, "runtime", "drain-runner",
        "A probe named to --require must pass; one that is unsupported or skipped has not.",
        "Send the job to a runner whose GPU and driver support it."};
    const cJSON *run = json_get(report, "run");
    /* A probe that failed, or that a failure ruled out, has its own finding. */
    if (report_cut_short(report) || device_failed_decisively(report, device))
        return;
    json_each(probe, json_get(run, "required")) {
        if (!cJSON_IsString(probe) || device_probe_passed(report, device, probe->valuestring))
            continue;
        cJSON *finding = finding_add(candidates, &wording, device, "error",
                                     "The required probe %s did not pass", probe->valuestring);
        json_each(result, json_get(report, "probes"))
            if (json_is(result, "id", probe->valuestring) &&
                json_is(result, "device", json_text(device, "id")))
                cJSON_AddItemToArray(json_get(finding, "evidence"), evidence_of_result(result));
    }
}

static void add_baseline(struct candidates *candidates, const cJSON *report, const cJSON *device)
{
    static const struct wording slower = {
        BASELINE_DROP, "hardware", "retry",
        "The same benchmark ran faster in the baseline report. Other load, heat, a power limit or "
        "a changed driver can each do that.",
        "Run it again on an idle machine. If it stays slow, compare the two reports with "
        "xpu-doctor diff."};
    static const struct wording missing = {
        BASELINE_MISSING, "hardware", "fix-image",
        "Speeds compare only for the same kind of device, back end, preset and optimizer.",
        "Record a baseline on this kind of device with xpu-doctor bench -o FILE."};
    const cJSON *run = json_get(report, "run");
    const cJSON *benchmark =
        json_find(json_get(report, "benchmarks"), "device", json_text(device, "id"));
    if (!json_get(run, "tolerance_percent") || !json_true(benchmark, "verified"))
        return;
    const char *severity = json_is(run, "command", "gate") ? "error" : "warning";
    double tolerance = json_number(run, "tolerance_percent", 0);
    double before = json_number(benchmark, "baseline_steps_per_second", 0);
    double now = json_number(benchmark, "steps_per_second", 0);
    if (before <= 0) {
        finding_add(candidates, &missing, device, severity,
                    "The baseline has no figure to compare this device with");
    } else if (now < before * (1 - tolerance / 100)) {
        cJSON *finding =
            finding_add(candidates, &slower, device, severity,
                        "Training is %.0f%% slower than the baseline", 100 * (1 - now / before));
        autofree char *text =
            xasprintf("%.4g steps/s against %.4g; the tolerance is %g%%", now, before, tolerance);
        add_evidence_text(finding, text);
    }
}

void own_findings_add(struct candidates *candidates, const cJSON *report)
{
    add_unexplained(candidates, report, NULL);
    add_gpu_count(candidates, report);
    json_each(device, json_get(report, "devices")) {
        if (fact_false(device, "device.assigned") || !json_text(device, "id"))
            continue;
        add_unexplained(candidates, report, device);
        add_required(candidates, report, device);
        add_baseline(candidates, report, device);
    }
}
