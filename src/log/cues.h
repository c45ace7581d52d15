/* The literals that one reader waits for, so that it can pass over every other line. */
#pragma once

#include <stdbool.h>

#include "log/literals.h"

/* Start from {0}. */
struct cue_set {
    bool *holds; /* by literal id */
    size_t count;
};

/* Adds literals, joined by '|', to both sets. */
void cue_set_add(struct cue_set *set, struct literal_set *literals, const char *joined);
void cue_set_release(struct cue_set *set);
bool cue_set_is_hit(const struct cue_set *set, const struct literal_hit *hits, size_t hit_count);
