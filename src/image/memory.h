/* A linked ELF file's data as the loader would present it: by address, and relocated. */
#pragma once

#include "image/sections.h"

struct relocation {
    uint64_t address, value;
};

struct memory {
    struct section *regions; /* by address */
    size_t region_count;
    struct relocation *relocations; /* by address */
    size_t relocation_count;
};

/* The result borrows from `sections`. */
bool memory_map(const struct sections *sections, size_t file_size, struct memory *memory,
                struct error *error);
void memory_release(struct memory *memory);

/* NULL for an address that no section's bytes cover. */
const struct section *memory_section(const struct memory *memory, uint64_t address);
/* From the address to the end of its section; empty if it has none. */
struct span memory_from(const struct memory *memory, uint64_t address);
uint64_t memory_pointer(const struct memory *memory, uint64_t address);
