/* The text for the report's "binaries". */
#pragma once

#include "report/render.h"

void render_binaries(const cJSON *report, const struct text_style *style, struct buffer *out);
