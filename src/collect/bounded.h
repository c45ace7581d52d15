/* Work that might never return, done in a child process that can be abandoned. */
#pragma once

#include "util/buffer.h"
#include "util/error.h"

/*
 * Calls `work` in a forked child and appends what it writes to descriptors 1 and 2 to `output`.
 * Returns the exit status, which is 0 if `work` returns; or -1 with the reason, which starts with
 * `name`.
 */
int bounded_call(void (*work)(const void *context), const void *context, const char *name,
                 double seconds, struct buffer *output, struct error *error);

/* The same for a program on PATH, run in the C locale with its stderr dropped. */
int bounded_run(const char *const *arguments, double seconds, struct buffer *output,
                struct error *error);
