/* Opens a saved report, which a stranger may have written. */
#pragma once

#include "util/json.h"

#define REPORT_SIZE_LIMIT (16 * MIB)

/* "-" is standard input. Unknown fields are kept. */
cJSON *report_load(const char *path, struct error *error);
cJSON *report_parse(const char *bytes, size_t length, const char *name, struct error *error);
