/* A model of glibc's dynamic linker: which files a process would load, and what would stop it. */
#pragma once

#include "collect/shared_object.h"

/* A library in the modelled process. */
struct library {
    char *name;                   /* as it was first asked for */
    char *path;                   /* NULL when no file was found */
    struct shared_object *object; /* NULL when there is no usable file */
    const struct library *parent; /* the first to ask for it */
    /* In the dynamic linker's words, or NULL: */
    char *problem;   /* what it lacks, itself */
    char *shortfall; /* what another library needs from it and does not get */

    struct library **needs;
    size_t need_count;
    bool global, checked;
    struct library *next;
};

enum binding {
    BIND_LAZY,
    BIND_NOW,
    BIND_UNCHECKED, /* files and symbol versions are checked, symbols are not */
};

struct linker;

/* A process that has loaded `program`, LD_PRELOAD and what they need. */
NEVER_NULL struct linker *linker_new(const char *program);
void linker_free(struct linker *linker);
DEFINE_CLEANUP(struct linker, linker_free);
#define autolinker cleanup(linker_freep) struct linker

/* Like dlopen from `parent`, or from the program if that is NULL. The linker owns the result. */
const struct library *linker_open(struct linker *linker, const char *name,
                                  const struct library *parent, enum binding binding);
/* The first thing that would stop a library that was found from loading, or NULL. */
const char *linker_problem(const struct library *library);
/* The first library asked for under a name that starts with `prefix`, or NULL. */
const struct library *linker_find(const struct linker *linker, const char *prefix);
/* Every distinct file that a search from `parent` could give, in the order of the search. */
NEVER_NULL cJSON *linker_candidates(const struct linker *linker, const char *name,
                                    const struct library *parent);
