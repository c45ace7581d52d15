/* An image's bytes in order, unpacked piece by piece if they are a zstd frame. */
#pragma once

#include <zstd.h>

#include "image/span.h"
#include "util/error.h"

#define ZSTD_MAGIC_TEXT "\x28\xb5\x2f\xfd"

/* With zstd's window, which is at most 128 MiB, this keeps the heap under 256 MiB. */
#define STREAM_PIECE_LIMIT (112 * MIB)

/* Serves all the images of one file in turn. Start from stream_for_file(). */
struct stream {
    struct span input;
    bool compressed, frame_ended;
    ZSTD_DCtx *decoder;
    uint8_t *piece;
    size_t capacity, held, taken; /* of `piece`; the first `taken` bytes were handed out */
    size_t piece_limit;
    int window_log;     /* of the largest window to accept; 0 for zstd's own limit */
    uint64_t allowance; /* how much more may be unpacked */
};

struct stream stream_for_file(size_t file_size);
/* Frees the buffers. The limits stay, and the stream may be started again. */
void stream_release(struct stream *stream);
#define autostream cleanup(stream_release) struct stream

bool stream_start(struct stream *stream, struct span image, struct error *error);
/* The next `size` bytes, or fewer at the end. They are valid until the next call. */
bool stream_peek(struct stream *stream, size_t size, struct span *bytes, struct error *error);
/* The same, and moves past them. SIZE_MAX takes all that is left. */
bool stream_take(struct stream *stream, size_t size, struct span *bytes, struct error *error);
