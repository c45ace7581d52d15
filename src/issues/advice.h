/* Words a known issue for one machine: its facts filled in, and the commands of its system. */
#pragma once

#include "issues/condition.h"

/* Takes ownership of `evidence`. */
NEVER_NULL cJSON *finding_new(const struct scope *scope, const cJSON *issue, const char *severity,
                              const char *certainty, cJSON *evidence);
