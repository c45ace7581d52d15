/* The system's packages of the GPU stack. */
#pragma once

#include "util/json.h"

/* Sets package.NAME for each installed package of the stack in the text of dpkg's status file. */
void packages_read_dpkg_status(cJSON *report, const char *status);

/* Maps the path of each library that the report's packages installed to its package's name. */
NEVER_NULL cJSON *packages_owners(const cJSON *report);
