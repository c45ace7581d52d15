/* What changed between a report in which things worked and one in which they do not. */
#pragma once

#include "issues/database.h"
#include "report/render.h"

/* Both must have been matched. Gives {good, bad, changes: [{kind, name, device, good, bad}]}. */
NEVER_NULL cJSON *reports_diff(const struct database *database, const cJSON *good,
                               const cJSON *bad);

void render_diff_text(const cJSON *diff, const struct text_style *style, struct buffer *out);
void render_diff_markdown(const cJSON *diff, struct buffer *out);
