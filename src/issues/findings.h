/* Findings on their way into the report, with what ranking needs to know about each. */
#pragma once

#include "util/json.h"

struct candidate {
    cJSON *finding;
    const cJSON *issue; /* NULL for a finding that the program makes itself */
    double priority;
    int support;
};

struct candidates {
    struct candidate *items;
    size_t count;
};

/* Takes ownership of the finding. */
void candidates_add(struct candidates *candidates, struct candidate candidate);

/* Whether a finding's evidence has a failure of this probe, or a line that it printed. */
bool evidence_cites_failure(const cJSON *evidence, const char *probe);

/* Negative when `left` is the more useful. */
int candidate_compare(const struct candidate *left, const struct candidate *right);

/* Empties the list into an array: most useful first, and each cause before its symptoms. */
NEVER_NULL cJSON *candidates_rank(struct candidates *candidates);
