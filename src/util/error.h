/* A failure's cause in words, and the program's exit statuses. */
#pragma once

#include <stdbool.h>

#include "util/mem.h"

enum exit_status {
    EXIT_WORKS = 0,
    EXIT_BROKEN = 1,
    EXIT_USAGE = 2,
    EXIT_INCONCLUSIVE = 3,
};

struct error {
    char text[1024];
};

/* `error` may be NULL, and its present text may be one of the arguments. */
void error_format(struct error *error, const char *format, ...) PRINTF_LIKE(2);

/* Yields false, so that a function can `return error_set(...)`. */
#define error_set(error, ...) (error_format(error, __VA_ARGS__), false)

/* Prints "xpu-doctor: MESSAGE" on stderr, with control characters made visible. */
void complain(const char *format, ...) PRINTF_LIKE(1);
