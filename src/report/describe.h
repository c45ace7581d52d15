/* Parts of a report in words, shared by every format. The text is not yet escaped. */
#pragma once

#include "util/json.h"

/* "aot (shipped)" */
NEVER_NULL char *describe_probe_name(const cJSON *result);
/* One line: the probe, how it ended, where, and the start of its detail. */
NEVER_NULL char *describe_result(const cJSON *result);
/* One line; a quoted message comes with its place and repeats. */
NEVER_NULL char *describe_evidence(const cJSON *item);
/* "Intel(R) Arc(TM) A770 Graphics [8086:56a0, dg2]" */
NEVER_NULL char *describe_device(const cJSON *device);
/* "known issues 2026.12.25 (120 entries, 3 days old)" */
NEVER_NULL char *describe_database(const cJSON *description);
/* NULL when the remedy was not tried. */
char *describe_trial(const cJSON *remedy);
/* The remedy's shell lines; where the system is unknown, each system's under a comment. */
NEVER_NULL char *describe_commands(const cJSON *remedy);
/* The benchmark's main figures, or why there are none. */
NEVER_NULL char *describe_benchmark(const cJSON *benchmark);
/* One sentence on what the verdict means for this report. */
const char *describe_verdict(const cJSON *report);
/* What a CI owner should do; NULL when the report names no action. */
const char *describe_action(const cJSON *report);
