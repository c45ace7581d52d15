/* A child's private directory, and the variables that keep drivers' caches inside it. */
#pragma once

#include "util/json.h"

/* A new private directory, or NULL when no place for one is writable. */
char *sandbox_create(void);
void sandbox_remove(const char *directory);

/* The cache that outlives a run, created if need be; NULL when it cannot be used. */
char *sandbox_kept_cache(void);

/*
 * Moves this process into the sandbox and sets `environment`, an object of strings or NULL.
 * Relative paths in the user's variables go on naming the same files. Both paths may be NULL.
 */
void sandbox_enter(const char *directory, const char *kept_cache, const cJSON *environment);
