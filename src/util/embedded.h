/* Files compiled into the program: kernels, the database, the PyTorch script. */
#pragma once

#include <stddef.h>

struct embedded {
    const char *name;
    const unsigned char *data; /* 16-byte aligned, with a NUL after the last byte */
    size_t size;
};

/* Written by build-aux/embed; ends with a NULL name. */
extern const struct embedded embedded_files[];

/* By base name, such as "jit.spv". NULL when this build has no such file. */
const struct embedded *embedded_find(const char *name);
