#include "cli/commands.h"
#include "cli/run.h"

int command_explain(const struct options *options)
{
    autorun run;
    if (!run_start(&run, options) ||
        !run_read_logs(&run, (const char *const *)options->operands, options->operand_count))
        return EXIT_USAGE;
    return run_finish(&run);
}
