/* From probe results and findings to a verdict for each device, for the run, and an exit status. */
#pragma once

#include "util/json.h"

/* Whether the probe passed on the device's own back end, with no variant failing. */
bool device_probe_passed(const cJSON *report, const cJSON *device, const char *probe);
/* Whether a failure of this result makes its device broken. `device` may be NULL. */
bool result_decisive(const cJSON *report, const cJSON *device, const cJSON *result);
bool device_failed_decisively(const cJSON *report, const cJSON *device);

/* Sets every "verdict", and for a gate that does not pass, the one "action" to take. */
void verdicts_decide(cJSON *report);

enum exit_status verdict_exit_status(const cJSON *report);
/* The verdict of "inspect", which is about the binaries and not the machine. */
const char *binaries_verdict(const cJSON *report);
