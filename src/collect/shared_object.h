/* What the dynamic linker reads from an ELF file. Nothing here runs the file's code. */
#pragma once

#include <gelf.h>

#include "util/json.h"

struct symbol_version {
    const char *name;
    const char *file; /* that must define it; NULL for one of the object's own */
    unsigned index;
    bool weak;
};

struct shared_object {
    const char *soname, *rpath, *runpath; /* NULL when absent */
    cJSON *needed;
    bool bind_now;
    struct symbol_version *versions;
    size_t version_count;

    Elf *elf;
    Elf_Data *symbols, *symbol_versions, *hash;
    size_t symbol_names; /* a section's index */
};

/*
 * NULL for a file that cannot be used. `*fault` is then why the dynamic linker would stop at it,
 * or NULL if it would search on: the file is absent, unreadable, or for another architecture.
 */
struct shared_object *shared_object_open(const char *path, const char **fault);
/* The same for a handle, which it takes over. */
struct shared_object *shared_object_read(Elf *elf, const char **fault);
void shared_object_free(struct shared_object *object);
DEFINE_CLEANUP(struct shared_object, shared_object_free);

/* An object that has no versions at all satisfies any. */
bool shared_object_has_version(const struct shared_object *object, const char *version);
/* `version` may be NULL. True also when the file has no symbol table to ask. */
bool shared_object_exports(const struct shared_object *object, const char *symbol,
                           const char *version);
bool shared_object_has_symbol_with(const struct shared_object *object, const char *part);

struct import {
    const char *name;
    const struct symbol_version *version; /* or NULL */
    size_t index;
};

/* Steps through the symbols that the object cannot do without. Start from {0}. */
bool shared_object_next_import(const struct shared_object *object, struct import *import);
/* Whether only a call would look the symbol up, unless the object is opened with RTLD_NOW. */
bool shared_object_binds_lazily(const struct shared_object *object, const struct import *import);

/* The first of the file's C strings that holds `part`, or NULL. */
const char *shared_object_string_with(const struct shared_object *object, const char *part);
