/* The one matcher, for the live machine, a saved report and a pasted log. */
#pragma once

#include "issues/database.h"

/*
 * Sets the report's derived facts, findings, verdicts and database from its other facts, probe
 * results and messages. Remedy trials that earlier findings recorded are kept.
 */
void report_match(const struct database *database, cJSON *report);
