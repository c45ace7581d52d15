/* The command line, parsed and checked. */
#pragma once

#include "issues/database.h"
#include "report/render.h"
#include "worker/session.h"

enum format {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_MARKDOWN,
    FORMAT_JUNIT,
};

/* NULL, zero or false for an option that was not given. Lists are arrays of strings. */
struct options {
    const char *command;
    char *const *operands;
    size_t operand_count;

    enum format format;
    struct text_style style;
    const char *output;
    const char *database;
    bool no_redact;

    const char *device;
    const char *backend;
    char *python; /* the interpreter's path */
    double timeout;
    double step_timeout;
    enum level level;
    cJSON *logs;
    bool list_probes;

    bool no_bench;
    const char *preset;
    const char *baseline;
    double tolerance; /* percent below the baseline that still passes; has a default */

    double expected_gpus;
    cJSON *required;
    cJSON *waived;

    cJSON *targets;
    bool load;
    bool all_images;

    const char *url;

    bool help, version;
};

/* A mistake is named in `error`. Release the options even then. */
bool options_parse(struct options *options, int argc, char **argv, struct error *error);
void options_release(struct options *options);
void options_print_help(struct buffer *out);
