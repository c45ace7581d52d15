/* What validate.c and validate_condition.c share. */
#pragma once

#include "issues/validate.h"
#include "util/text.h"

struct checker {
    const struct database *database;
    cJSON *problems;
    bool pedantic;
    struct text_set ids;    /* of the issues so far */
    size_t conditions_seen; /* in this issue, with named ones expanded */
};

#define checker_problem(checker, node, ...) \
    problem_add((checker)->problems, (checker)->database, node, __VA_ARGS__)

enum field_shape {
    SHAPE_TEXT,
    SHAPE_TEXTS,      /* an array of strings */
    SHAPE_SOME_TEXTS, /* a string, or a non-empty array of them */
    SHAPE_NUMBER,
    SHAPE_BOOL,
    SHAPE_OBJECT,
    SHAPE_ARRAY,
    SHAPE_ANY,
};

struct field {
    const char *name;
    enum field_shape shape;
    bool required;
    const char *const *choices;
};

/* Checks an object against a table that ends with a NULL name. False if it found a problem. */
bool check_fields(struct checker *checker, const cJSON *object, const struct field *fields,
                  bool allow_unknown);
void check_probe_ids(struct checker *checker, const cJSON *ids);
void check_condition(struct checker *checker, const cJSON *condition, int depth);
