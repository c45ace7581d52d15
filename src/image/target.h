/* A GPU together with the rules by which one driver release picks code for it. */
#pragma once

#include <stdint.h>

#include "issues/database.h"

struct config_text {
    char text[16];
};
/* Such as 12.55.8. */
struct config_text product_config_text(uint32_t config);

/* Strings belong to the database or the report. Numbers are zero where the tables do not say. */
struct target {
    char name[64];
    const char *variant, *platform; /* NULL for a GPU that is newer than the tables */
    const cJSON *device;            /* the report's device, or NULL */
    bool sibling; /* another chip of the family before it, shown only where it fares otherwise */
    char driver[64];
    const char *assumption; /* why `driver` is not the installed one; NULL if it is, or was named */
    bool lacks_fp64;

    uint32_t product_config, product_family, core_family;
    uint32_t compatible_configs[8];
    /* The names by which it finds its member of a fat binary: 20.4.4, 20.4, lnl, bmg. */
    struct config_text exact_name, release_name;
    const char *prefixes[2];
    bool reads_product_config;
    const char *patch_token_version; /* NULL when the driver has dropped the format */
    const cJSON *cache_policy;       /* the table's rule, if it applies */
};

/* Start from {.database, .report}. */
struct targets {
    const struct database *database;
    const cJSON *report;
    struct target *items;
    size_t count;
};

/* The Intel GPUs among the report's "devices". */
void targets_add_devices(struct targets *targets);
/* NAME or NAME@DRIVER; NAME is a platform, a chip, ocloc's name for one, or a PCI id. */
bool targets_add_named(struct targets *targets, const char *text, struct error *error);
void targets_add_all(struct targets *targets);
void targets_release(struct targets *targets);
#define autotargets cleanup(targets_release) struct targets
