/* Where a parsed value stood in its text, which cJSON does not record. */
#pragma once

#include "util/json.h"

struct json_position {
    size_t line, column;
};

/* `root` is `text` as parsed. False when `node` is not part of it. */
bool json_position_find(const char *text, const cJSON *root, const cJSON *node,
                        struct json_position *position);
