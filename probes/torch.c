/* The user's own PyTorch, through torch.py in the user's own interpreter. */
#include <string.h>

#include "probes/probe.h"
#include "report/report.h"
#include "util/embedded.h"
#include "util/text.h"
#include "worker/job.h"

static const struct variant {
    const char *name;
    const char *stage; /* of a failure that is not a wrong result */
    bool needed;       /* by all that follow */
    enum level level;
} variants[] = {
    {"import", "init", true, LEVEL_QUICK},      {"device", "init", true, LEVEL_QUICK},
    {"matmul", "launch", true, LEVEL_QUICK},    {"single-tensor", "launch", false, LEVEL_QUICK},
    {"foreach", "launch", false, LEVEL_QUICK},  {"fused", "launch", false, LEVEL_QUICK},
    {"autocast", "launch", false, LEVEL_QUICK}, {"compile", "build", false, LEVEL_FULL},
};

struct torch_run {
    struct session *session;
    const cJSON *device;
    size_t next, count; /* of the variants */
    cJSON *failure;     /* as the script told it; the process's ending has the rest */
    char *skip_reason;  /* once the remaining variants are pointless */
};

/* Takes `result`, which is about the next variant. */
static void add_result(struct torch_run *run, cJSON *result)
{
    const struct variant *variant = &variants[run->next++];
    bool verified = text_among(json_text(result, "outcome"), "wrong-values", "no-effect");
    json_set_text(result, "device", json_text(run->device, "id"));
    json_set_text(result, "backend", "pytorch");
    json_set_text(result, "variant", variant->name);
    cJSON_DeleteItemFromObjectCaseSensitive(result, "stage");
    if (probe_failed(result))
        json_set_text(result, "stage", verified ? "verify" : variant->stage);
    if (!run->skip_reason && json_is(result, "status", "skipped"))
        run->skip_reason = xstrdup(json_text_or(result, "detail", "skipped"));
    if (!run->skip_reason && (json_is(result, "status", "timeout") ||
                              (variant->needed && !json_is(result, "status", "pass"))))
        run->skip_reason = xasprintf("ruled out by its %s step", variant->name);
    session_add_result(run->session, "torch", result);
}

static void copy_account(const cJSON *message, cJSON *result)
{
    json_set_text(result, "status", json_text(message, "status"));
    json_set_text(result, "outcome", json_text(message, "outcome"));
    json_set_text(result, "detail", json_text(message, "detail"));
    json_set_number(result, "seconds", json_number(message, "seconds", 0));
}

static void take_message(const cJSON *message, void *context)
{
    struct torch_run *run = context;
    if (run->next == run->count || run->failure)
        return;
    if (json_is(message, "status", "fail")) {
        run->failure = cJSON_Duplicate(message, true);
    } else if (json_is(message, "variant", variants[run->next].name) &&
               text_among(json_text(message, "status"), "pass", "unsupported")) {
        cJSON *result = cJSON_CreateObject();
        copy_account(message, result);
        add_result(run, result);
    }
}

/* What the script needs to tell this GPU from the others that PyTorch lists. */
static void describe_gpu(const cJSON *report, const cJSON *device, cJSON *request)
{
    const char *id = json_text_or(device, "id", ""), *pci_id = json_text(device, "pci_id");
    const char *fp64 = fact_text(device, "device.fp64");
    const cJSON *const lists[] = {json_get(report, "devices"), json_get(report, "other_devices")};
    double gpus = 0, twins_before = 0;
    for (size_t list = 0; device && list < ARRAY_LENGTH(lists); list++)
        json_each(other, lists[list]) {
            if (!fact_true(other, "device.intel") || fact_false(other, "device.assigned"))
                continue;
            gpus++;
            twins_before += json_is(other, "pci_id", pci_id) &&
                            strverscmp(json_text_or(other, "id", ""), id) < 0;
        }
    json_set_text(request, "id", id);
    json_set_text(request, "name", json_text(device, "name"));
    json_set_text(request, "pci_id", pci_id);
    json_set_number(request, "gpu_count", gpus);
    json_set_number(request, "twins_before", twins_before);
    json_set_bool(request, "fp64", !fp64 || text_is(fp64, "native"));
}

static bool is_cpu(const cJSON *device)
{
    return text_is(fact_text(device, "device.type"), "cpu");
}

static cJSON *run_script(struct torch_run *run)
{
    autojson *request = cJSON_CreateObject();
    json_set_text(request, "kind", is_cpu(run->device) ? "cpu" : "xpu");
    describe_gpu(session_report(run->session), run->device, request);
    for (size_t index = run->next; index < run->count; index++)
        json_append_text(json_array(request, "variants"), variants[index].name);
    autofree char *request_text = cJSON_PrintUnformatted(request);
    autojson *environment = cJSON_CreateObject();
    json_set_text(environment, "PYTHONDONTWRITEBYTECODE", "1");
    const char *script = (const char *)embedded_find("torch.py")->data;
    const struct job job = {
        .program = TEXT_LIST(session_config(run->session)->python, "-c", script, request_text),
        .device = run->device,
        .environment = environment,
        .activity = "Running PyTorch",
        .on_result = take_message,
        .context = run,
    };
    return session_run_job(run->session, &job);
}

/* Settles at least one variant. */
static void run_until_failure(struct torch_run *run)
{
    autojson *ending = run_script(run);
    autojson *failure = steal(run->failure);
    if (run->next == run->count || run->skip_reason)
        return;
    if (failure) {
        copy_account(failure, ending);
        cJSON_DeleteItemFromObjectCaseSensitive(ending, "exit_code");
    } else if (json_is(ending, "status", "pass")) {
        json_set_text(ending, "status", "fail");
        json_set_text(ending, "detail", "the interpreter exited before this step was done");
    }
    add_result(run, steal(ending));
}

void probe_torch(struct session *session, const cJSON *device)
{
    const struct session_config *config = session_config(session);
    struct torch_run run = {.session = session, .device = device};
    while (run.count < ARRAY_LENGTH(variants) && variants[run.count].level <= config->level)
        run.count++;
    if (!config->python)
        run.skip_reason = xstrdup("name an interpreter with --python");
    else if (device && !is_cpu(device) && !fact_true(device, "device.intel"))
        run.skip_reason = xstrdup("it is neither an Intel GPU nor the CPU");
    while (run.next < run.count && !run.skip_reason)
        run_until_failure(&run);
    while (run.next < run.count) {
        cJSON *result = cJSON_CreateObject();
        json_set_text(result, "status", "skipped");
        json_set_text(result, "detail", run.skip_reason);
        add_result(&run, result);
    }
    free(run.skip_reason);
}
