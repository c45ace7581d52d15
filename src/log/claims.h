/*
 * What a text says about facts, weighed. A claims set is a JSON object. The strongest claim about
 * a fact wins, and two equally strong ones that disagree leave it unknown.
 */
#pragma once

#include "log/passage.h"
#include "util/json.h"

enum weight {
    WEIGHT_HINT,   /* a path, or a remark */
    WEIGHT_STATED, /* a field that a person filled in */
    WEIGHT_LISTED, /* a tool's output */
    WEIGHT_FINAL,  /* a tool's last word, after attempts that failed */
};

/* Takes ownership of `value`. */
void claim_value(cJSON *claims, const char *name, cJSON *value, enum weight weight,
                 const struct passage *where);
/* NULL text claims that the thing is absent. */
void claim_text(cJSON *claims, const char *name, const char *text, enum weight weight,
                const struct passage *where);
void claims_merge(cJSON *claims, const cJSON *others);

/* NULL when nothing was claimed, or claims conflict. */
const cJSON *claimed_value(const cJSON *claims, const char *name);
const char *claimed_text(const cJSON *claims, const char *name);
/* As FILE:LINE; NULL when nothing was claimed. */
const char *claim_source(const cJSON *claims, const char *name);

/* Sets the facts that `owner` lacks. Names that start with "sign." are not facts. */
void claims_report(const cJSON *claims, cJSON *owner);
