/* Each command returns its exit status. */
#pragma once

#include "cli/options.h"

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
