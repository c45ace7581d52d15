/* "db update": the only use of the network. */
#pragma once

#include "util/json.h"

/*
 * Downloads a bundle within `seconds`, checks it, and only then replaces the stored one. Sets
 * "previous", "version", "updated" and, if it was stored, "path" on `outcome`.
 */
bool database_update(const char *url, double seconds, cJSON *outcome, struct error *error);
