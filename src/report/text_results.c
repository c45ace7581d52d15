#include <math.h>

#include "report/describe.h"
#include "report/report.h"
#include "report/text_parts.h"
#include "util/text.h"

enum {
    INDENT = 2,
    COLUMN = 15,
    CURVE_WIDTH = 24,
};

static bool result_is_for(const cJSON *result, const cJSON *device)
{
    return text_is(json_text_or(result, "device", ""), json_text_or(device, "id", ""));
}

static void add_result_in_full(struct page *page, const cJSON *result)
{
    const char *status = json_text_or(result, "status", "?");
    autofree char *text = describe_result(result);
    page_put(page, paint_for(status), "%*s%s", INDENT, "", status);
    page_tab(page, COLUMN);
    page_wrap(page, PAINT_PLAIN, COLUMN, text);
    page_end_line(page);
    if (page->style->verbose && probe_failed(result))
        page_verbatim(page, PAINT_DIM, COLUMN + INDENT, json_text_or(result, "stderr", ""));
}

/* The probe's id alone if all its variants on this back end ended alike. */
static char *shortest_name(const cJSON *report, const cJSON *device, const cJSON *result)
{
    bool alike = true;
    json_each(other, json_get(report, "probes"))
        if (result_is_for(other, device) && json_is(other, "id", json_text(result, "id")) &&
            json_is(other, "backend", json_text(result, "backend")))
            alike &= json_is(other, "status", json_text(result, "status"));
    const char *variant = alike ? NULL : json_text(result, "variant");
    bool other_api = json_is(result, "backend", "opencl") &&
                     text_is(fact_text(device, "device.backend"), "level-zero");
    return xasprintf("%s%s%s%s", json_text_or(result, "id", "?"), variant ? "/" : "",
                     variant ? variant : "", other_api ? "/OpenCL" : "");
}

static void add_status_line(struct page *page, const cJSON *report, const cJSON *device,
                            const char *status)
{
    autojson *names = cJSON_CreateArray();
    json_each(result, json_get(report, "probes")) {
        if (!result_is_for(result, device) || !json_is(result, "status", status))
            continue;
        autofree char *name = shortest_name(report, device, result);
        if (!json_holds(names, name))
            json_append_text(names, name);
    }
    if (!names->child)
        return;
    autofree char *list = json_display(names);
    page_put(page, paint_for(status), "%*s%s", INDENT, "", status);
    page_tab(page, COLUMN);
    page_wrap(page, PAINT_PLAIN, COLUMN, list);
    page_end_line(page);
}

void text_add_probes(struct page *page, const cJSON *report, const cJSON *device)
{
    if (page->style->verbose || json_is(json_get(report, "run"), "command", "probe")) {
        json_each(result, json_get(report, "probes"))
            if (result_is_for(result, device))
                add_result_in_full(page, result);
        return;
    }
    for (const char *const *status =
             TEXT_LIST("pass", "fail", "crash", "timeout", "unsupported", "skipped");
         *status; status++)
        add_status_line(page, report, device, *status);
}

static void add_loss_curve(struct buffer *out, const cJSON *losses)
{
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    double low = INFINITY, high = -INFINITY;
    json_each(loss, losses) {
        low = fmin(low, loss->valuedouble);
        high = fmax(high, loss->valuedouble);
    }
    int count = cJSON_GetArraySize(losses), width = count < CURVE_WIDTH ? count : CURVE_WIDTH;
    for (int bar = 0; width > 1 && isfinite(high - low) && high > low && bar < width; bar++) {
        double loss = cJSON_GetArrayItem(losses, bar * (count - 1) / (width - 1))->valuedouble;
        buffer_add(out, bars[lround((loss - low) / (high - low) * 7)]);
    }
}

void text_add_benchmark(struct page *page, const cJSON *benchmark)
{
    static const struct {
        const char *field, *label, *unit;
    } measures[] = {
        {"peak_gflops", "FP32 peak", " GFLOP/s"},
        {"memory_gb_per_second", "memory", " GB/s"},
        {"transfer_gb_per_second", "host transfer", " GB/s"},
        {"launch_microseconds", "launch", " us"},
        {"foreach_speedup", "foreach", "x single-tensor"},
        {"first_step_seconds", "first step", " s"},
        {"baseline_steps_per_second", "baseline", " steps/s"},
    };
    if (!benchmark)
        return;
    autofree char *summary = describe_benchmark(benchmark);
    page_field(page, INDENT, "training", COLUMN, summary);
    if (!json_true(benchmark, "verified"))
        return;

    autobuffer loss = {0}, context = {0};
    buffer_printf(&loss, "%.3f ", json_number(benchmark, "first_loss", 0));
    add_loss_curve(&loss, json_get(benchmark, "losses"));
    buffer_printf(&loss, " %.3f", json_number(benchmark, "last_loss", 0));
    page_field(page, INDENT, "loss", COLUMN, loss.data);

    for (size_t index = 0; index < ARRAY_LENGTH(measures); index++) {
        double value = json_number(benchmark, measures[index].field, -1);
        if (value < 0)
            continue;
        buffer_join(&context, ", ", measures[index].label);
        buffer_printf(&context, value < 100 ? " %.3g%s" : " %.0f%s", value, measures[index].unit);
    }
    page_field(page, INDENT, "measured", COLUMN, context.data);
}
