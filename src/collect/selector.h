/* ONEAPI_DEVICE_SELECTOR, read as the SYCL runtime reads it. */
#pragma once

#include "util/error.h"

/* Whether the runtime would accept the text; if not, says which part is wrong. */
bool selector_check(const char *selector, struct error *error);

/* Whether a well-formed selector lets through a GPU that has this index on its back end. */
bool selector_shows_gpu(const char *selector, const char *backend, long index);
