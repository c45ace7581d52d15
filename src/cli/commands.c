#include "cli/commands.h"

#include <stdint.h>

#include "util/text.h"

const struct command commands[] = {
    {"check", "", 0, 0, "list, probe, match known issues and train (the default)", command_check},
    {"list", "", 0, 0, "GPUs, versions and findings; runs no kernel", command_list},
    {"probe", "[ID...]", 0, SIZE_MAX, "run the named probes", command_probe},
    {"bench", "", 0, 0, "run the training benchmark", command_bench},
    {"gate", "", 0, 0, "decide whether a CI job may start here", command_gate},
    {"explain", "FILE...", 1, SIZE_MAX, "diagnose a log or paste; - is standard input",
     command_explain},
    {"show", "REPORT", 1, 1, "match a saved report against today's database", command_show},
    {"diff", "GOOD BAD", 2, 2, "what changed between two reports", command_diff},
    {"inspect", "PATH...", 1, SIZE_MAX, "which GPUs a SYCL binary or folder has code for",
     command_inspect},
    {"db", "ACTION", 1, 2, "the known issues: list, show ID, lint [DIR] or update", command_db},
    {0},
};

const struct command *command_named(const char *name)
{
    for (const struct command *command = commands; command->name; command++)
        if (text_is(command->name, name))
            return command;
    return NULL;
}
