/* The sources of facts, one file each. collect.c calls them in order. */
#pragma once

#include "collect/path.h"
#include "issues/database.h"
#include "report/report.h"
#include "util/text.h"

#define PCI_DEVICES "/sys/bus/pci/devices"

struct collection {
    cJSON *report;
    const struct database *database;
    const char *python; /* what --python named, or NULL */
};

void environment_collect(const struct collection *collection);
void os_collect(const struct collection *collection);
void kernel_collect(const struct collection *collection);
/* A fault inside libpci ends the process, with the reason on stdout. */
void pci_collect(const struct collection *collection);
void drm_collect(const struct collection *collection);
void kernel_log_collect(const struct collection *collection);
void holders_collect(const struct collection *collection);
void packages_collect(const struct collection *collection);
void libraries_collect(const struct collection *collection);
void oneapi_collect(const struct collection *collection);
void python_collect(const struct collection *collection);

/* These need the drivers' lists of devices. */
void pci_review_bars(cJSON *report);
void assignment_collect(cJSON *report);
void selector_collect(cJSON *report);

/* Visits the Intel GPUs among the report's "devices". */
#define each_intel_gpu(device, report)             \
    json_each(device, json_get(report, "devices")) \
        if (fact_true(device, "device.intel"))

static inline char *device_directory(const cJSON *device)
{
    return path_join(PCI_DEVICES, json_text(device, "id"));
}

/* Gives each of a NULL-terminated list of facts the same reason for being unknown. */
static inline void facts_set_missing(cJSON *owner, const char *const *names, const char *reason)
{
    for (; *names; names++)
        fact_set_missing(owner, *names, "%s", reason);
}

/* Makes a list null, "looked for and not there", until fact_append adds to it. */
static inline void fact_set_none(cJSON *owner, const char *name, const char *source)
{
    fact_set_text(owner, name, NULL, source);
}

static inline void fact_set_exists(cJSON *owner, const char *name, const char *path)
{
    fact_set_bool(owner, name, path_exists(path), path);
}
