/* Rewrites the answers of a bug report as "Name: value", which the rules for facts know. */
#pragma once

#include <stdbool.h>

#include "log/lines.h"
#include "log/prefix.h"

enum {
    FIELD_PART = 80, /* the longest name, and the longest value */
    FIELD_SIZE = 2 * FIELD_PART + LINE_PADDING,
};

/* Start from {0}. */
struct question {
    char name[FIELD_PART]; /* of the field whose answer is still to come, or "" */
};

/* The literals of the lines that ask; NULL-terminated. */
extern const char *const question_cues[];

/* Notes a form's heading, or a command that prints one value. */
void question_note(struct question *question, const char *text);

/* Whether the line answers the open question, or is a table's row of two cells. */
bool field_read(struct question *question, struct prefix_rules *prefixes, const struct line *line,
                char field[static FIELD_SIZE]);
