/* The parent's part of the benchmark: what to ask the child for, and what its figures show. */
#include "probes/bench/bench.h"

#include <math.h>

#include "probes/bench/model.h"
#include "report/report.h"

bool bench_preset_exists(const char *name)
{
    return preset_named(name);
}

/* Address tables that have just lost this device would only lose it again. */
static bool foreach_failed(const cJSON *report, const char *device)
{
    json_each(result, json_get(report, "probes"))
        if (json_is(result, "id", "foreach") && json_is(result, "device", device) &&
            probe_failed(result))
            return true;
    return false;
}

static void record_transfers(cJSON *device, const cJSON *figures)
{
    double transfer = json_number(figures, "transfer_gb_per_second", 0);
    fact_set_number(device, "device.transfer_gb_per_second", transfer, "benchmark");

    double speed = fact_number(device, "device.link_speed", 0);
    double lanes = fact_number(device, "device.link_width", 0);
    if (!fact_true(device, "device.discrete") || speed * lanes <= 0) {
        fact_set_missing(device, "device.transfer_share", "no PCIe link of a card is known");
        return;
    }
    double link = speed * lanes / 8 * (speed < 8 ? 8.0 / 10 : 128.0 / 130);
    /* A slow or busy host limits transfers too. Its memcpy both reads and writes each byte. */
    double possible = fmin(link, 2 * json_number(figures, "host_copy_gb_per_second", link));
    fact_set_number(device, "device.link_gb_per_second", round(link * 100) / 100, "benchmark");
    fact_set_number(device, "device.transfer_share", round(transfer / possible * 100) / 100,
                    "benchmark");
}

static void record_throttling(cJSON *device, const cJSON *figures)
{
    const cJSON *reasons = json_get(figures, "throttle_reasons");
    if (reasons)
        fact_set(device, "device.throttle_reasons", cJSON_Duplicate(reasons, true), "sysfs");
    else
        fact_set_missing(device, "device.throttle_reasons", "the kernel does not say");
    fact_set_number(device, "device.slowdown_percent",
                    round(json_number(figures, "slowdown_percent", 0)), "benchmark");
}

void session_run_benchmark(struct session *session, cJSON *device, const char *preset)
{
    cJSON *report = session_report(session);
    const char *id = json_text(device, "id");
    autojson *request = cJSON_CreateObject();
    json_set_text(request, "preset", preset);
    json_set_bool(request, "single_tensor", foreach_failed(report, id));
    if (fact_true(device, "device.intel"))
        json_set_format(request, "sysfs", "/sys/bus/pci/devices/%s", id);
    struct job job = {
        .name = "bench", .request = request, .device = device, .activity = "training benchmark"};
    cJSON *result = session_run_job(session, &job);

    autojson *figures = cJSON_DetachItemFromObject(result, "figures");
    bool verified = figures && json_is(result, "status", "pass");
    cJSON *benchmark = json_append_object(json_array(report, "benchmarks"));
    json_set_text(benchmark, "device", id);
    json_set_text(benchmark, "backend", json_text(result, "backend"));
    json_set_text(benchmark, "preset", json_text_or(result, "variant", preset));
    json_set_bool(benchmark, "verified", verified);
    if (verified) {
        json_each(figure, figures)
            json_set(benchmark, figure->string, cJSON_Duplicate(figure, true));
        record_transfers(device, figures);
        record_throttling(device, figures);
    } else if (!probe_failed(result)) {
        json_set_text(benchmark, "skipped", json_text(result, "detail"));
    }
    session_add_result(session, "train", result);
}
