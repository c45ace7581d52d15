/* The files through which the OpenCL loader finds its drivers. */
#pragma once

#include "collect/linker.h"

/* Sets the opencl.* facts, and returns the names of the libraries that `loader` would open. */
NEVER_NULL cJSON *icd_collect(cJSON *report, const struct linker *linker,
                              const struct library *loader);
