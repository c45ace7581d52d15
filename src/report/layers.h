/* The stack as one line for each layer: its state, and what is installed there. */
#pragma once

#include "util/json.h"

enum layer_state {
    LAYER_UNTESTED,
    LAYER_WORKS,
    LAYER_WARNS,
    LAYER_FAILS,
};

struct layer_line {
    const char *label;
    enum layer_state state;
    const char *state_name;
    const char *detail; /* not yet escaped */
};

void layers_visit(const cJSON *report, void (*visit)(const struct layer_line *line, void *context),
                  void *context);
