#include "image/inspect.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/run.h"
#include "issues/verdict.h"

static bool choose_targets(const struct options *options, struct targets *targets,
                           struct error *error)
{
    if (options->load || !json_first(options->targets))
        targets_add_devices(targets);
    json_each(name, options->targets)
        if (!targets_add_named(targets, name->valuestring, error))
            return false;
    if (!targets->count)
        targets_add_all(targets);
    return true;
}

static int conclude(cJSON *report)
{
    progress_show(NULL);
    const char *not_loaded = json_text(json_get(report, "run"), "load_skipped");
    if (not_loaded)
        complain("%s", not_loaded);
    json_set_text(report, "verdict", binaries_verdict(report));
    int status = (int)verdict_exit_status(report);
    json_each(binary, json_get(report, "binaries"))
        if (json_text(binary, "error")) {
            complain("%s: %s", json_text(binary, "path"), json_text(binary, "error"));
            status = EXIT_USAGE;
        }
    return status;
}

int command_inspect(const struct options *options)
{
    autorun run;
    if (!run_start(&run, options) || !run_examine(&run))
        return EXIT_USAGE;
    struct error error;
    autotargets targets = {.database = run.database, .report = run.report};
    if (!choose_targets(options, &targets, &error))
        return fail_with(&error);

    const struct inspection inspection = {
        .report = run.report,
        .targets = &targets,
        .config = &run.config,
        .session = options->load ? run.session : NULL,
        .all_images = options->all_images,
    };
    for (size_t index = 0; index < options->operand_count; index++)
        inspect_path(&inspection, options->operands[index]);
    if (options->load && !(targets.count && targets.items[0].device))
        json_set_text(json_object(run.report, "run"), "load_skipped",
                      "--load needs an Intel GPU, and none was found; xpu-doctor check says why");
    return run_emit(&run, conclude(run.report));
}
