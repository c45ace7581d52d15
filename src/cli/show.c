#include "cli/commands.h"
#include "cli/output.h"
#include "cli/run.h"
#include "report/load.h"

int command_show(const struct options *options)
{
    autorun run;
    if (!run_start(&run, options))
        return EXIT_USAGE;
    struct error error;
    cJSON_Delete(run.report);
    run.report = report_load(options->operands[0], &error);
    return run.report ? run_finish(&run) : fail_with(&error);
}
