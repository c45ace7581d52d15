/* The sections of an ELF file in memory, read by libelf and checked against the file's size. */
#pragma once

#include <gelf.h>

#include "image/span.h"
#include "util/error.h"

struct section {
    const char *name;
    GElf_Shdr header;
    struct span bytes; /* empty for a section that takes no room in the file */
};

struct sections {
    GElf_Ehdr header;
    struct section *items;
    size_t count;
};

/* The result borrows from `file`. */
bool sections_read(struct span file, struct sections *sections, struct error *error);
void sections_release(struct sections *sections);
#define autosections cleanup(sections_release) struct sections

/* The bytes of the first section of that type; empty if there is none. */
struct span sections_of_type(const struct sections *sections, uint32_t type);
const struct section *sections_named(const struct sections *sections, const char *name);
