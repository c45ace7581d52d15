#include "cli/commands.h"
#include "cli/training.h"

int command_bench(const struct options *options)
{
    autorun run;
    if (!run_start(&run, options) || !training_prepare(&run))
        return EXIT_USAGE;
    /* The quick probes say why a device cannot train, and outweigh its version numbers. */
    run.config.level = LEVEL_QUICK;
    if (!run_examine(&run))
        return EXIT_USAGE;
    run_probes(&run, true, NULL);
    training_run(&run);
    return run_finish(&run);
}
