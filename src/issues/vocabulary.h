/* The fixed words of issues and findings. Each list is NULL-terminated and in rank order. */
#pragma once

#include "util/json.h"

extern const char *const layer_names[];
extern const char *const severity_names[];
extern const char *const certainty_names[];
extern const char *const action_names[];

/* Confirmed or likely. */
bool finding_firm(const cJSON *finding);
/* Firm, not waived, and of that severity. */
bool finding_counts_as(const cJSON *finding, const char *severity);
/* Whether the finding is about this device or the whole machine. A NULL id matches any. */
bool finding_concerns(const cJSON *finding, const char *device_id);
/* What a CI owner does about a fault in this layer, unless the issue says otherwise. */
const char *layer_default_action(const char *layer);
