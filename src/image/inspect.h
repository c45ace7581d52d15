/* Which GPUs the user's binaries have code for. Results go into the report's "binaries". */
#pragma once

#include "image/target.h"
#include "worker/session.h"

struct inspection {
    cJSON *report;
    const struct targets *targets;
    const struct session_config *config; /* for the deadline and the progress line */
    struct session *session; /* loads images on the targets that are devices; NULL for none */
    bool all_images;
};

/*
 * A file, or a folder and all below it. One that cannot be read gets an entry with an "error", and
 * the one that the deadline cuts short an entry with "stopped".
 */
void inspect_path(const struct inspection *inspection, const char *path);

/* Inspects the folder that the fact torch.lib_dir names, and sets the facts device.torch_*. */
void inspect_torch_libraries(cJSON *report, const struct database *database,
                             const struct session_config *config);
