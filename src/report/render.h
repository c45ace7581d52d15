/* One renderer for each format. Each reads the report alone and appends to `out`. */
#pragma once

#include "util/buffer.h"
#include "util/json.h"

struct text_style {
    bool color;
    bool verbose;
    size_t width;
};

void render_text(const cJSON *report, const struct text_style *style, struct buffer *out);
/* At most 65,536 characters, the size of a GitHub comment. */
void render_markdown(const cJSON *report, struct buffer *out);
void render_junit(const cJSON *report, struct buffer *out);
/* Workflow commands for GitHub Actions: one annotation for each finding that matters. */
void render_annotations(const cJSON *report, struct buffer *out);
/* Puts a backslash into whatever a GitHub Actions runner would take for a command. */
void defuse_workflow_commands(struct buffer *text);
/* Indented JSON in which nothing can steer a terminal or a CI runner. */
void render_json(const cJSON *value, struct buffer *out);
