/* The system's packages of the GPU stack. */
#pragma once

#include "util/json.h"

/* Sets package.NAME for each installed package of the stack in the text of dpkg's status file. */
void packages_read_dpkg_status(cJSON *report, const char *status);

/* The name of the package, among the report's, that installed this file; or NULL. */
char *packages_owner(const cJSON *report, const char *path);
