/* Repeats the findings of an xpu-doctor report in a paste: that run saw the machine itself. */
#pragma once

#include "issues/database.h"
#include "issues/findings.h"

/* After the known issues were matched. A finding that the text gives as firmly is left alone. */
void quoted_findings_add(struct candidates *candidates, const struct database *database,
                         const cJSON *report);
