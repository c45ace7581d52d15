#include "cli/commands.h"
#include "cli/output.h"
#include "cli/probe_ids.h"
#include "cli/training.h"
#include "issues/own_findings.h"
#include "util/clock.h"

/* A gate always has a deadline. These leave a hung step the time to be found hung. */
enum {
    QUICK_SECONDS = 120,
    LONGER_SECONDS = 600, /* with PyTorch, required probes or the benchmark */
};

static bool waivers_known(const struct run *run)
{
    json_each(id, run->options->waived)
        if (!json_find(database_issues(run->database), "id", id->valuestring) &&
            !own_finding_exists(id->valuestring)) {
            complain("unknown issue \"%s\"; xpu-doctor db list names them", id->valuestring);
            return false;
        }
    return true;
}

/* In the report, so that "show" judges it by the same rules. */
static void record_demands(cJSON *demands, const struct options *options)
{
    if (options->expected_gpus > 0)
        json_set_number(demands, "expected_gpus", options->expected_gpus);
    if (options->required)
        json_set(demands, "required", cJSON_Duplicate(options->required, true));
    if (options->waived)
        json_set(demands, "waived", cJSON_Duplicate(options->waived, true));
}

int command_gate(const struct options *options)
{
    autorun run;
    if (!run_start(&run, options) || !probe_ids_usable(options, options->required) ||
        !waivers_known(&run) || !training_prepare(&run))
        return EXIT_USAGE;
    record_demands(json_object(run.report, "run"), options);
    run.config.level = LEVEL_QUICK;
    run.config.keep_driver_cache = true;
    if (options->timeout <= 0)
        run.config.deadline =
            clock_now() + (options->python || options->required || options->baseline
                               ? LONGER_SECONDS
                               : QUICK_SECONDS);
    if (!run_examine(&run))
        return EXIT_USAGE;
    run_probes(&run, true, options->required);
    if (options->baseline)
        training_run(&run);
    int status = run_finish(&run);
    output_for_github(options, run.report);
    return status;
}
