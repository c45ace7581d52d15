/* Runs the examples that each issue carries. */
#pragma once

#include "issues/database.h"

/* The report that an example describes, before matching. */
NEVER_NULL cJSON *example_report(const struct database *database, const cJSON *example);

/* Adds a problem for each example that is malformed or comes out wrong; returns how many ran. */
size_t examples_run(const struct database *database, cJSON *problems);
