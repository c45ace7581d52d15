#include "worker/trial.h"

#include "collect/kernel_log.h"
#include "report/report.h"
#include "util/regex.h"
#include "util/text.h"
#include "worker/probing.h"

#define SWITCH "[01]"
#define NUMBER "-?[0-9]{1,4}"

/*
 * The database comes from the network, so this list is the limit of what it can make a child do.
 * No variable here loads code or names a path, and each value must match its pattern as a whole.
 */
static const struct {
    const char *name;
    const char *values;
} allowed[] = {
    {"OverrideDefaultFP64Settings", SWITCH},
    {"IGC_EnableDPEmulation", SWITCH},
    {"NEO_FP64_EMULATION", SWITCH},
    {"NEOReadDebugKeys", SWITCH},
    {"OverrideGpuAddressSpace", NUMBER},
    {"UseBindlessMode", SWITCH},
    {"NodeOrdinal", NUMBER},
    {"ForceZeDeviceCanAccessPerReturnValue", SWITCH},
    {"DetectIndirectAccessInKernel", SWITCH},
    {"MakeIndirectAllocationsResidentAsPack", SWITCH},
    {"NEO_CACHE_PERSISTENT", SWITCH},
    {"ZES_ENABLE_SYSMAN", SWITCH},
    {"ZE_FLAT_DEVICE_HIERARCHY", "FLAT|COMPOSITE|COMBINED"},
    {"ONEAPI_DEVICE_SELECTOR", "(level_zero|opencl|\\*):(gpu|\\*|[0-9]{1,2})"},
    {"SYCL_CACHE_PERSISTENT", SWITCH},
    {"SYCL_UR_USE_LEVEL_ZERO_V2", SWITCH},
    {"SYCL_PI_LEVEL_ZERO_USE_IMMEDIATE_COMMANDLISTS", "[012]"},
    {"UR_L0_USE_IMMEDIATE_COMMANDLISTS", "[012]"},
    {"UR_L0_V2_FORCE_DISABLE_COPY_OFFLOAD", SWITCH},
    {"UR_L0_ENABLE_RELAXED_ALLOCATION_LIMITS", SWITCH},
    {"PYTORCH_ENABLE_XPU_FALLBACK", SWITCH},
};

bool trial_allows(const char *name, const char *value)
{
    for (size_t index = 0; value && index < ARRAY_LENGTH(allowed); index++)
        if (text_is(allowed[index].name, name)) {
            autofree char *pattern = xasprintf("\\A(?:%s)\\z", allowed[index].values);
            autoregex *regex = regex_builtin(pattern);
            return regex_matches(regex, value);
        }
    return false;
}

/* Whether the result is one that a remedy for that probe on that device should cure. */
static bool needs_cure(const struct session *session, const cJSON *result,
                       const struct probe *probe, const char *device_id)
{
    const cJSON *device = report_find_device(session->report, json_text(result, "device"));
    return json_is(result, "id", probe->id) &&
           (!device_id || json_is(result, "device", device_id)) &&
           (probe_failed(result) || json_is(result, "status", "unsupported")) &&
           (probe->conduct || json_is(result, "backend", api_names[device_api(device)].backend));
}

/* What is known of a device that its API did not list: the remedy may make it appear. */
static cJSON *listing_expected(const cJSON *report, const cJSON *device)
{
    cJSON *listing = cJSON_CreateObject();
    char *product = NULL;
    unsigned long vendor = strtoul(json_text_or(device, "pci_id", "8086"), &product, 16);
    json_set_number(listing, "vendor", (double)vendor);
    if (*product)
        json_set_number(listing, "product", (double)strtoul(product + 1, NULL, 16));
    /* Only where another card could be taken for it, since not every driver gives an address. */
    json_each(other, json_get(report, "devices"))
        if (other != device && json_is(other, "pci_id", json_text(device, "pci_id")))
            json_set_text(listing, "address", json_text(device, "id"));
    return listing;
}

static void rerun(struct session *session, const struct probe *probe, const cJSON *result)
{
    const cJSON *device = report_find_device(session->report, json_text(result, "device"));
    if (probe->conduct) {
        if (!session->results->child)
            probe->conduct(session, device);
        return;
    }
    autojson *expected = listing_expected(session->report, device);
    const cJSON *listing = session_listing(session, device_api(device), device);
    struct task task = {
        .job.device = device,
        .api = device_api(device),
        .listing = listing ? listing : expected,
    };
    const char *variant = probe->variants ? json_text(result, "variant") : NULL;
    probe_task_start(session, &task, probe, variant);
    tasks_wait(session, &task, 1);
    json_set_text(task.ending, "variant", variant);
    session_add_result(session, probe->id, steal(task.ending));
    task_clear(&task);
}

static const cJSON *result_of_variant(const cJSON *results, const char *variant)
{
    const cJSON *result = json_find(results, "variant", variant);
    return result ? result : json_first(results);
}

static void trial_record(cJSON *remedy, const cJSON *result)
{
    cJSON *trial = json_set(remedy, "trial", cJSON_CreateObject());
    for (const char *const *key = TEXT_LIST("status", "stage", "outcome", "detail"); *key; key++)
        json_set_text(trial, *key, json_text(result, *key));
    json_set_bool(trial, "worked", json_is(result, "status", "pass"));
}

static const cJSON *forbidden_variable(const cJSON *environment)
{
    json_each(variable, environment)
        if (!trial_allows(variable->string, cJSON_GetStringValue(variable)))
            return variable;
    return NULL;
}

/* The first result that the variables did not cure, else the last that they did. */
static const cJSON *trial_run(struct session *session, const struct probe *probe,
                              const cJSON *first, cJSON *reruns)
{
    cJSON *results = session->results;
    session->results = reruns;
    const cJSON *again = NULL;
    for (const cJSON *result = first; result; result = result->next) {
        if (!needs_cure(session, result, probe, json_text(first, "device")))
            continue;
        rerun(session, probe, result);
        again = result_of_variant(reruns, json_text(result, "variant"));
        if (!json_is(again, "status", "pass"))
            break;
    }
    session->results = results;
    return again;
}

void session_run_trial(struct session *session, cJSON *finding)
{
    cJSON *remedy = json_get(finding, "remedy");
    const cJSON *environment = json_get(remedy, "environment");
    const struct probe *probe = probe_named(json_text(remedy, "probe"));
    const cJSON *first = probe && json_first(environment) ? json_first(session->results) : NULL;
    while (first && !needs_cure(session, first, probe, json_text(finding, "device")))
        first = first->next;
    if (!first)
        return;

    const cJSON *forbidden = forbidden_variable(environment);
    if (forbidden) {
        autojson *refusal = cJSON_CreateObject();
        json_set_text(refusal, "status", "skipped");
        json_set_format(refusal, "detail", "xpu-doctor does not itself set %s to that value",
                        forbidden->string ? forbidden->string : "a variable");
        trial_record(remedy, refusal);
        return;
    }
    autojson *reruns = cJSON_CreateArray();
    session->trial = environment;
    const cJSON *result = trial_run(session, probe, first, reruns);
    session->trial = NULL;
    /* A hang that our own variables provoked is no evidence against the GPU. */
    kernel_log_closep(&session->kernel_log);
    session->kernel_log = NULL;
    if (result)
        trial_record(remedy, result);
}
