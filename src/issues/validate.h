/* Checks issues against the format of xpu-doctor-issue(5). */
#pragma once

#include "issues/database.h"

/* Appends "FILE:LINE:COLUMN: what is wrong" to the array `problems`. */
void problem_add(cJSON *problems, const struct database *database, const cJSON *node,
                 const char *format, ...) PRINTF_LIKE(4);

/*
 * Adds whatever would mislead the matcher. `pedantic` adds what only an author must mend:
 * unknown fields and probes, file names, dangling ids, missing examples.
 */
void database_validate(const struct database *database, bool pedantic, cJSON *problems);

/* Validates, and gives the first problem. */
bool database_usable(const struct database *database, struct error *error);
