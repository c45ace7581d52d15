/* Findings that hold with any database: an unexplained failure, and the demands of a CI job. */
#pragma once

#include "issues/findings.h"

#define UNEXPLAINED_FAILURE "unexplained-failure"

/* Call it after the database's findings have been added. */
void own_findings_add(struct candidates *candidates, const cJSON *report);

bool own_finding_exists(const char *id);
