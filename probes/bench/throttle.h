/* Whether the kernel says that heat holds an Intel GPU's clock down. */
#pragma once

#include "util/json.h"

enum {
    THROTTLE_REASONS = 4
};

/* Start from {0}. */
struct throttle_watch {
    unsigned samples; /* in which the kernel answered */
    unsigned seen[THROTTLE_REASONS];
};

/* Call while the GPU is busy. `directory` is its place in sysfs. */
void throttle_sample(struct throttle_watch *watch, const char *directory);
/* An array of the reasons seen in at least half of the samples; NULL if there was no answer. */
cJSON *throttle_reasons(const struct throttle_watch *watch);
