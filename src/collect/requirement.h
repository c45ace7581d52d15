/* Python's dependency lines (PEP 508) and versions (PEP 440). */
#pragma once

#include "util/json.h"

/* In this order, "and" is the lesser of two answers and "or" the greater. */
enum answer {
    ANSWER_NO,
    ANSWER_UNSURE,
    ANSWER_YES,
};

struct requirement {
    char *name;      /* normalised */
    char *specifier; /* such as ">=1.2,<2"; empty for any version */
    char *marker;    /* empty for always */
};

bool requirement_parse(const char *line, struct requirement *requirement);
void requirement_release(struct requirement *requirement);

/* In lower case, with one hyphen for each run of hyphens, underscores and dots. */
NEVER_NULL char *requirement_normal_name(const char *name);

enum answer requirement_allows(const char *specifier, const char *version);
/* `variables` maps names such as "platform_system" to their values. */
enum answer requirement_applies(const char *marker, const cJSON *variables);
