#pragma once

#include "cli/options.h"

/* Whether each id in the array names a probe that these options can run; says so if not. */
bool probe_ids_usable(const struct options *options, const cJSON *ids);
