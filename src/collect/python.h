/* A Python environment, read from its files. python.c finds it; the other two describe it. */
#pragma once

#include "util/json.h"

struct python {
    char *executable;
    char *prefix;
    char *version; /* NULL when no file gives it */
    const char *kind;
    cJSON *search_path; /* the directories of sys.path that can hold packages, in order */
    char *site_packages;
    char *torch; /* the package's directory, or NULL */
};

void python_packages_collect(cJSON *report, const struct python *python);
void python_libraries_collect(cJSON *report, const struct python *python);
