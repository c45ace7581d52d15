/* The record by which a program registers one image with the SYCL runtime. */
#pragma once

#include "image/library.h"
#include "image/memory.h"

struct descriptor_reader {
    const struct memory *memory;
    uint64_t allowance; /* bytes of tables and names, which a file could share without end */
};

/* `head` is the word at `address`. */
bool descriptor_at(const struct memory *memory, uint64_t address, uint64_t head);
bool descriptor_read(struct descriptor_reader *reader, uint64_t address, struct image *image,
                     struct error *error);
/* From a triple's first part, such as spir64_gen. */
enum image_target image_target_named(const char *name);
