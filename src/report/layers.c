#include "report/layers.h"

#include "issues/verdict.h"
#include "issues/vocabulary.h"
#include "report/report.h"
#include "util/text.h"

/* A fact's value after `prefix`, if there is one; `absent` if it is null or "no-loader". */
struct phrase {
    const char *fact, *prefix, *absent;
};

#define PHRASES(...) ((const struct phrase[]){__VA_ARGS__, {0}})

static const struct layer_row {
    const char *layer, *label;
    const char *proof;   /* the probe whose passing shows that the layer works */
    const char *backend; /* the only one on which it shows that, or NULL */
    bool optional;       /* left out when there is nothing to say */
    const struct phrase *phrases;
} rows[] = {
    {"hardware", "Hardware", "jit", NULL, true,
     PHRASES({"device.link_width", "PCIe x", NULL}, {"device.link_speed", "GT/s ", NULL})},
    {"firmware", "Firmware", "jit", NULL, false,
     PHRASES({"device.guc_version", "GuC ", NULL}, {"device.huc_version", "HuC ", NULL})},
    {"kernel", "Kernel driver", "init", NULL, false,
     PHRASES({"device.driver", "", "no driver bound"}, {"kernel.version", "Linux ", NULL})},
    {"access", "Device access", "init", NULL, true,
     PHRASES({"device.render_node", "", NULL}, {"os.container", "container: ", NULL},
             {"os.sandbox", "sandbox: ", NULL})},
    {"runtime", "Compute runtime", "memory", NULL, false,
     PHRASES({"runtime.version", "", NULL},
             {"library.ze_intel_gpu.path", NULL, "no libze_intel_gpu"},
             {"gmmlib.version", "gmmlib ", NULL})},
    {"compiler", "Compiler", "jit", NULL, false,
     PHRASES({"igc.version", "IGC ", "IGC not installed"})},
    {"loader", "Level Zero loader", "init", "level-zero", false,
     PHRASES({"loader.version", "", NULL}, {"level_zero.state", NULL, "not installed"},
             {"opencl.state", NULL, "libOpenCL not installed"})},
    {"sycl", "SYCL", "torch", NULL, false,
     PHRASES({"python.package.intel-sycl-rt", "intel-sycl-rt ", NULL},
             {"oneapi.version", "oneAPI ", NULL})},
    {"pytorch", "PyTorch", "torch", NULL, false,
     PHRASES({"python.package.torch", "torch ", "torch not installed"},
             {"python.package.intel-extension-for-pytorch", "IPEX ", NULL},
             {"python.version", "Python ", NULL})},
};

static void add_phrase(struct buffer *detail, const struct phrase *phrase, const cJSON *owner)
{
    const cJSON *value = fact_value(owner, phrase->fact);
    bool absent = cJSON_IsNull(value) || json_holds(value, "no-loader");
    if (!value || !(absent ? phrase->absent : phrase->prefix))
        return;
    autofree char *shown = json_display(value);
    autofree char *text =
        absent ? xstrdup(phrase->absent) : xasprintf("%s%s", phrase->prefix, shown);
    if (!text_has(detail->data, text))
        buffer_join(detail, ", ", text);
}

static enum layer_state layer_state(const struct layer_row *row, const cJSON *report)
{
    enum layer_state state = LAYER_UNTESTED;
    json_each(device, json_get(report, "devices"))
        if ((fact_true(device, "device.intel") || text_is(row->layer, "pytorch")) &&
            (!row->backend || text_is(fact_text(device, "device.backend"), row->backend)) &&
            device_probe_passed(report, device, row->proof))
            state = LAYER_WORKS;
    json_each(finding, json_get(report, "findings")) {
        if (!json_is(finding, "layer", row->layer) || json_get(finding, "symptom_of"))
            continue;
        if (finding_counts_as(finding, "error"))
            return LAYER_FAILS;
        if (finding_counts_as(finding, "warning"))
            state = LAYER_WARNS;
    }
    return state;
}

void layers_visit(const cJSON *report, void (*visit)(const struct layer_line *line, void *context),
                  void *context)
{
    static const char *const state_names[] = {[LAYER_UNTESTED] = "untested",
                                              [LAYER_WORKS] = "ok",
                                              [LAYER_WARNS] = "warning",
                                              [LAYER_FAILS] = "BROKEN"};
    for (const struct layer_row *row = rows; row < rows + ARRAY_LENGTH(rows); row++) {
        autobuffer detail = {0};
        for (const struct phrase *phrase = row->phrases; phrase->fact; phrase++) {
            add_phrase(&detail, phrase, report);
            json_each(device, json_get(report, "devices"))
                if (fact_true(device, "device.intel"))
                    add_phrase(&detail, phrase, device);
        }
        enum layer_state state = layer_state(row, report);
        if (!row->optional || state >= LAYER_WARNS)
            visit(&(struct layer_line){row->label, state, state_names[state], buffer_text(&detail)},
                  context);
    }
}
