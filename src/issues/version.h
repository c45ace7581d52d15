/* Version numbers in the spellings that packages, drivers and logs use. */
#pragma once

#include <stdbool.h>

enum version_scheme {
    VERSION_DOTTED,  /* 2.6.0+xpu, 2025.1, 1:1.8.12-1 */
    VERSION_KERNEL,  /* 6.8.0-41-generic: the distribution's ABI number is a fourth part */
    VERSION_RUNTIME, /* 25.18.33578.15, 1.6.33578+15, 23.43.027642: build, then hotfix */
    VERSION_WINDOWS, /* 31.0.101.4885, 101.4885, 4885 */
};

enum version_order {
    VERSION_OLDER,
    VERSION_WITHIN, /* equal in every part that the bound gives: 6.8.5 is within 6.8 */
    VERSION_NEWER,
    VERSION_UNKNOWN, /* unreadable, build 0, or too few parts to tell */
};

enum version_order version_compare(enum version_scheme scheme, const char *version,
                                   const char *bound);
bool version_readable(enum version_scheme scheme, const char *version);
/* The compute runtime's build number, or 0 when the text does not give one. */
unsigned long version_runtime_build(const char *version);
/* Whether a fact's type is a version. Any other type compares as dotted. */
bool version_scheme_of_type(const char *type, enum version_scheme *scheme);
