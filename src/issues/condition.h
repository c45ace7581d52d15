/* Evaluates an issue's conditions against a report. They must have been validated. */
#pragma once

#include "issues/database.h"
#include "issues/lines.h"

/* In this order "all" is the minimum of its parts and "any" the maximum. */
enum truth {
    TRUTH_FALSE,
    TRUTH_UNKNOWN,
    TRUTH_TRUE,
};

struct scope {
    const struct database *database;
    const cJSON *report;
    struct lines *lines;
    const cJSON *device; /* NULL for the whole machine */
};

enum truth condition_evaluate(const struct scope *scope, const cJSON *condition);

/* The pieces of a condition, for evidence.c. */
enum truth truth_not(enum truth truth);
/* The object that has a fact of this name; may be NULL. */
const cJSON *scope_fact_owner(const struct scope *scope, const char *name);
/* Whether a line or result of this device, or with NULL of none, bears on the scope. */
bool scope_covers(const struct scope *scope, const char *device_id);
bool condition_accepts_result(const struct scope *scope, const cJSON *condition,
                              const cJSON *result);
/* Whether "devices" conditions count this device. */
bool device_is_assigned_intel_gpu(const cJSON *device);
