/* Reads a library's images in order, unpacking compressed ones ahead on several cores. */
#pragma once

#include <stdatomic.h>

#include "image/library.h"

enum {
    READER_BATCH = 64
};

struct read_ahead {
    struct program program;
    uint64_t unpacked;
    bool ready;
};

/* Start from {library, stream_for_file(...)}. */
struct reader {
    const struct library *library;
    struct stream stream;
    size_t first, end; /* the images of the batch */
    atomic_size_t next;
    struct read_ahead batch[READER_BATCH];
};

/* Indexes must not go down. Kernels are listed only where the descriptor leaves them open. */
bool reader_take(struct reader *reader, size_t index, struct program *program, struct error *error);
void reader_release(struct reader *reader);
