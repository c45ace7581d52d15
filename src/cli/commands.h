/* The commands. Each returns its exit status. */
#pragma once

#include "cli/options.h"

struct command {
    const char *name;
    const char *operands; /* as the help shows them */
    size_t least_operands, most_operands;
    const char *summary;
    int (*run)(const struct options *options);
};

/* Ends with a NULL name. */
extern const struct command commands[];

const struct command *command_named(const char *name);

int command_check(const struct options *options);
int command_list(const struct options *options);
int command_probe(const struct options *options);
int command_bench(const struct options *options);
int command_gate(const struct options *options);
int command_explain(const struct options *options);
int command_show(const struct options *options);
int command_diff(const struct options *options);
int command_inspect(const struct options *options);
int command_db(const struct options *options);
