/* The functions that a worker child can be asked to run. */
#pragma once

#include "worker/job.h"

/* NULL for an unknown name. */
job_function *job_named(const char *name);
