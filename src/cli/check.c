#include "cli/commands.h"
#include "cli/training.h"
#include "image/inspect.h"

static bool read_logs(struct run *run)
{
    size_t count = 0;
    autofree const char **paths =
        xcalloc((size_t)cJSON_GetArraySize(run->options->logs), sizeof *paths);
    json_each(path, run->options->logs)
        paths[count++] = path->valuestring;
    return !count || run_read_logs(run, paths, count);
}

int command_check(const struct options *options)
{
    autorun run;
    if (!run_start(&run, options) || !training_prepare(&run) || !run_examine(&run) ||
        !read_logs(&run))
        return EXIT_USAGE;
    inspect_torch_libraries(run.report, run.database, &run.config);
    run_probes(&run, true, NULL);
    if (!options->no_bench)
        training_run(&run);
    return run_finish(&run);
}
