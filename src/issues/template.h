/* {fact.name} in an issue's text. */
#pragma once

#include "util/json.h"

/* The next fact name between braces, and its length; NULL when there is none. */
const char *template_next_name(const char *text, size_t *length);

enum template_use {
    TEMPLATE_PROSE,
    TEMPLATE_COMMAND, /* a value that a shell would interpret is left out */
};

/* `device` may be NULL. */
NEVER_NULL char *template_fill(const char *text, enum template_use use, const cJSON *report,
                               const cJSON *device);
