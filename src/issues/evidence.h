/* Why a condition is true, or what is known and unknown of one that might be. */
#pragma once

#include "issues/condition.h"

struct evidence {
    cJSON *items;
    bool symptom;      /* a message was seen, or a probe failed */
    bool about_device; /* it would read differently for another device */
    int support;       /* the parts that hold, less those that are unknown */
};

/* Appends to evidence->items. */
void evidence_gather(const struct scope *scope, const cJSON *condition, struct evidence *evidence);

/* The evidence item for one probe result. */
NEVER_NULL cJSON *evidence_of_result(const cJSON *result);
