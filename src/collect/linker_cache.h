/* /etc/ld.so.cache, as ldconfig writes it. */
#pragma once

#include "util/json.h"

/* Appends the paths that the cache gives for a library's name, best first. */
void linker_cache_lookup(const struct buffer *cache, const char *name, cJSON *paths);
