#include "collect/collect.h"

#include <math.h>
#include <string.h>

#include "collect/bounded.h"
#include "collect/sources.h"
#include "util/clock.h"
#include "util/file.h"

/* Ample for a source that works, so that a short deadline does not pass for a missing GPU. */
#define LEAST_SECONDS 1.0

/*
 * A source that reads a sick GPU's sysfs files or a dead mount can hang or crash. Those with a
 * limit run in a child, so that they cost only their own facts.
 */
static const struct source {
    const char *name;
    void (*collect)(const struct collection *collection);
    double seconds;   /* 0: runs in this process */
    const char *fact; /* the one that carries the reason when the source fails */
} sources[] = {
    {"the environment", environment_collect, 0, NULL},
    {"the system", os_collect, 0, NULL},
    {"the kernel", kernel_collect, 0, NULL},
    {"reading the PCI bus", pci_collect, 5, "npu.present"},
    {"reading the DRM devices", drm_collect, 5, "dri.present"},
    {"reading the kernel log", kernel_log_collect, 5, "kernel.log_readable"},
    {"looking for the GPU's users", holders_collect, 3, "device.holders"},
    {"listing the packages", packages_collect, 5, "package_manager"},
    {"reading the libraries", libraries_collect, 10, "library.ze_loader.path"},
    {"looking for oneAPI", oneapi_collect, 5, "oneapi.installs"},
    {"reading the Python environment", python_collect, 10, "python.prefix"},
};

struct task {
    const struct source *source;
    const struct collection *collection;
};

static void collect_and_send(const void *context)
{
    const struct task *task = context;
    task->source->collect(task->collection);
    autofree char *text = cJSON_PrintUnformatted(task->collection->report);
    /* A NUL parts the report from whatever a library has printed. */
    file_write_all(STDOUT_FILENO, "", 1);
    file_write_all(STDOUT_FILENO, text, strlen(text));
}

static bool collect_in_child(const struct task *task, double deadline, struct error *error)
{
    const char *name = task->source->name;
    double left = deadline - clock_now();
    if (left <= 0 && json_first(fact_value(task->collection->report, "collect.failures")))
        return error_set(error, "no time was left for %s", name);
    double seconds = fmin(task->source->seconds, fmax(left, LEAST_SECONDS));
    autobuffer output = {0};
    int status = bounded_call(collect_and_send, task, name, seconds, &output, error);
    if (status > 0)
        return error_set(error, "%s failed: %s", name, buffer_text(&output));
    const char *mark = memrchr(buffer_text(&output), '\0', output.length);
    const char *text = mark ? mark + 1 : "";
    autojson *grown = status ? NULL : json_parse(text, strlen(text), name, error);
    if (!grown)
        return false;
    for (const char *const *key = TEXT_LIST("facts", "devices", "messages"); *key; key++)
        json_set(task->collection->report, *key,
                 cJSON_DetachItemFromObjectCaseSensitive(grown, *key));
    return true;
}

static void record_failure(cJSON *report, const struct source *source, const char *reason)
{
    fact_append(report, "collect.failures", reason, "xpu-doctor");
    if (!text_starts(source->fact, "device."))
        fact_set_missing(report, source->fact, "%s", reason);
    else
        each_intel_gpu(device, report)
            fact_set_missing(device, source->fact, "%s", reason);
}

void collect_machine(cJSON *report, const struct database *database, const char *python,
                     double deadline)
{
    const struct collection collection = {report, database, python};
    fact_set_none(report, "collect.failures", "xpu-doctor");
    /* Stands unless pci_collect gets to the end of the bus. */
    fact_set_bool(report, "pci.readable", false, PCI_DEVICES);
    for (const struct source *source = sources; source < sources + ARRAY_LENGTH(sources);
         source++) {
        struct error error;
        if (source->seconds <= 0)
            source->collect(&collection);
        else if (!collect_in_child(&(struct task){source, &collection}, deadline, &error))
            record_failure(report, source, error.text);
    }
}

void collect_after_enumeration(cJSON *report)
{
    pci_review_bars(report);
    assignment_collect(report);
    selector_collect(report);
}
