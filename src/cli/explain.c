#include "cli/commands.h"
#include "cli/run.h"
#include "util/regex.h"

static bool text_is_report(const char *text)
{
    autoregex *start = regex_builtin("^\\s*\\{\\s*\"schema_version\":\\s*\\d+,\\s*\"verdict\":");
    return text && regex_matches(start, text);
}

int command_explain(const struct options *options)
{
    autorun run;
    if (!run_start(&run, options) ||
        !run_read_logs(&run, (const char *const *)options->operands, options->operand_count))
        return EXIT_USAGE;
    if (text_is_report(run.log_opening))
        complain("this is a saved report, whose findings are only repeated here; "
                 "\"xpu-doctor show\" matches its facts and probe results again");
    return run_finish(&run);
}
