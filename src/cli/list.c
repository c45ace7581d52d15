#include "cli/commands.h"
#include "cli/run.h"

int command_list(const struct options *options)
{
    autorun run;
    if (!run_start(&run, options) || !run_examine(&run))
        return EXIT_USAGE;
    run_match(&run);
    return run_emit(&run, session_timed_out(run.session) ? EXIT_INCONCLUSIVE : EXIT_WORKS);
}
