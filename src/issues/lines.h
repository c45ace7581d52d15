/* Every line of a report that a "message" condition may match. */
#pragma once

#include "issues/database.h"

struct line {
    char *text;
    char *decoded;  /* its error codes in words, or NULL */
    char *expanded; /* the text, then the decoded words; NULL without those */
    const char *source;
    const char *device;  /* or NULL */
    const cJSON *origin; /* the message or probe result */
};

struct lines {
    struct line *items;
    size_t count;
    struct buffer folded; /* all of them in lower case, to rule a literal out in one search */
};

void lines_gather(struct lines *lines, const struct database *database, const cJSON *report);
void lines_release(struct lines *lines);
bool lines_may_hold(const struct lines *lines, const char *literal);
