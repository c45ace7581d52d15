#include "image/stream.h"

#include <sys/param.h>

/* Code for many GPUs packs well, but nowhere near as well as a bomb, which reaches 30,000 to 1. */
enum {
    UNPACK_RATIO_LIMIT = 500
};
#define UNPACK_BASE_LIMIT (256 * MIB)

struct stream stream_for_file(size_t file_size)
{
    return (struct stream){
        .piece_limit = STREAM_PIECE_LIMIT,
        .allowance = UNPACK_BASE_LIMIT + (uint64_t)file_size * UNPACK_RATIO_LIMIT,
    };
}

void stream_release(struct stream *stream)
{
    ZSTD_freeDCtx(steal(stream->decoder));
    free(steal(stream->piece));
    stream->capacity = 0;
}

static bool refuse_bomb(struct error *error)
{
    return error_set(error,
                     "a decompression bomb: it unpacks past the limit of %zu MiB plus %d times "
                     "the file's size",
                     UNPACK_BASE_LIMIT / MIB, UNPACK_RATIO_LIMIT);
}

bool stream_start(struct stream *stream, struct span image, struct error *error)
{
    stream->input = image;
    stream->compressed = span_starts(image, ZSTD_MAGIC_TEXT);
    stream->frame_ended = false;
    stream->held = stream->taken = 0;
    if (!stream->compressed)
        return true;
    if (!stream->decoder)
        stream->decoder = ZSTD_createDCtx();
    if (!stream->decoder)
        out_of_memory();
    ZSTD_DCtx_reset(stream->decoder, ZSTD_reset_session_only);
    ZSTD_DCtx_setParameter(stream->decoder, ZSTD_d_windowLogMax, stream->window_log);
    unsigned long long claimed = ZSTD_getFrameContentSize(image.data, image.size);
    return claimed >= ZSTD_CONTENTSIZE_ERROR || claimed <= stream->allowance || refuse_bomb(error);
}

/* Grows with what really arrives, since the sizes that were asked for come from the file. */
static bool make_room(struct stream *stream, struct error *error)
{
    if (stream->held < stream->capacity)
        return true;
    if (stream->capacity >= stream->piece_limit)
        return error_set(error,
                         "too large, or a decompression bomb: one part unpacks past the limit of "
                         "%zu MiB",
                         stream->piece_limit / MIB);
    stream->capacity = MIN(MAX(2 * stream->capacity, 64 * KIB), stream->piece_limit);
    stream->piece = xreallocarray(stream->piece, stream->capacity, 1);
    return true;
}

static bool unpack_more(struct stream *stream, size_t wanted, struct error *error)
{
    if (!make_room(stream, error))
        return false;
    ZSTD_inBuffer in = {stream->input.data, stream->input.size, 0};
    ZSTD_outBuffer out = {stream->piece, MIN(wanted, stream->capacity), stream->held};
    size_t status = ZSTD_decompressStream(stream->decoder, &out, &in);
    if (ZSTD_isError(status))
        return error_set(error, "its zstd frame cannot be unpacked: %s", ZSTD_getErrorName(status));
    size_t gained = out.pos - stream->held;
    if (status && !gained && !in.pos)
        return error_set(error, "truncated: its zstd frame ends early");
    if (gained > stream->allowance)
        return refuse_bomb(error);
    stream->allowance -= gained;
    stream->input = span_from(stream->input, in.pos);
    stream->held = out.pos;
    stream->frame_ended = !status;
    return true;
}

bool stream_peek(struct stream *stream, size_t size, struct span *bytes, struct error *error)
{
    if (!stream->compressed) {
        *bytes = (struct span){stream->input.data, MIN(size, stream->input.size)};
        return true;
    }
    if (stream->taken) {
        stream->held -= stream->taken;
        memmove(stream->piece, stream->piece + stream->taken, stream->held);
        stream->taken = 0;
    }
    while (stream->held < size && !stream->frame_ended)
        if (!unpack_more(stream, size, error))
            return false;
    *bytes = (struct span){stream->piece, MIN(size, stream->held)};
    return true;
}

bool stream_take(struct stream *stream, size_t size, struct span *bytes, struct error *error)
{
    if (!stream_peek(stream, size, bytes, error))
        return false;
    if (stream->compressed)
        stream->taken = bytes->size;
    else
        stream->input = span_from(stream->input, bytes->size);
    return true;
}
