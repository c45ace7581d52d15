#include "image/inspect.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/run.h"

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

struct summary {
    bool unreadable, broken, unfinished, all_native;
};

static struct summary summarise(const cJSON *report)
{
    struct summary summary = {.all_native = true};
    json_each(binary, json_get(report, "binaries")) {
        if (json_text(binary, "error")) {
            complain("%s: %s", json_text(binary, "path"), json_text(binary, "error"));
            summary.unreadable = true;
        }
        summary.unfinished |= json_get(binary, "stopped") != NULL;
        json_each(target, json_get(binary, "targets")) {
            const cJSON *load = json_get(target, "load");
            summary.broken |=
                json_is(target, "outcome", "unusable") || json_number(load, "failed", 0);
            summary.unfinished |= json_get(load, "stopped") != NULL;
            summary.all_native &= json_is(target, "outcome", "native") &&
                                  !json_number(load, "rebuilt", 0) &&
                                  !json_number(target, "poisoned_count", 0);
        }
    }
    return summary;
}

/* The verdict is about the binaries, not the machine. */
static int conclude(cJSON *report, bool load_impossible)
{
    progress_show(NULL);
    struct summary summary = summarise(report);
    bool inconclusive = summary.unreadable || summary.unfinished || load_impossible;
    if (load_impossible)
        complain("--load needs an Intel GPU, and none was found; \"xpu-doctor check\" says why");
    json_set_text(report, "verdict",
                  summary.broken       ? "broken"
                  : inconclusive       ? "inconclusive"
                  : summary.all_native ? "healthy"
                                       : "degraded");
    return summary.unreadable ? EXIT_USAGE
           : summary.broken   ? EXIT_BROKEN
           : inconclusive     ? EXIT_INCONCLUSIVE
                              : EXIT_WORKS;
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
    bool has_device = targets.count && targets.items[0].device;
    return run_emit(&run, conclude(run.report, options->load && !has_device));
}
