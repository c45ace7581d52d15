#include "probes/run.h"

/* By now the loader and driver are up, and the device has a context and a queue. */
bool probe_init(struct probe_run *run)
{
    const struct device_info *info = &run->device->info;
    return probe_pass(run, "%s, driver %s", info->name,
                      info->driver_version[0] ? info->driver_version : "unknown");
}
