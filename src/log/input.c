#include "log/input.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

#include "util/text.h"

enum {
    BLOCK_SIZE = 128 * 1024
};

struct block {
    size_t length;
    char bytes[BLOCK_SIZE];
};

static void block_fill(struct block *block, FILE *stream)
{
    block->length += fread(block->bytes + block->length, 1, BLOCK_SIZE - block->length, stream);
}

static void block_drop(struct block *block, size_t count)
{
    block->length -= count;
    memmove(block->bytes, block->bytes + count, block->length);
}

static bool stream_ended(FILE *stream)
{
    return feof(stream) || ferror(stream);
}

static void stream_plain(FILE *stream, struct block *text, struct line_splitter *splitter)
{
    while (!stream_ended(stream)) {
        block_drop(text, line_splitter_feed(splitter, text->bytes, text->length, false));
        block_fill(text, stream);
    }
    line_splitter_feed(splitter, text->bytes, text->length, true);
}

static void stream_converted(FILE *stream, struct block *raw, iconv_t converter,
                             struct line_splitter *splitter)
{
    autofree struct block *text = xcalloc(1, sizeof *text);
    for (bool last = false; !last;) {
        char *in = raw->bytes, *out = text->bytes + text->length;
        size_t in_left = raw->length, out_left = BLOCK_SIZE - text->length;
        int cause = 0;
        do {
            /* Half of a surrogate pair is a stray unit like any other. */
            size_t stray = cause == EILSEQ ? 2 : 0;
            in += stray;
            in_left -= stray;
            cause = iconv(converter, &in, &in_left, &out, &out_left) == (size_t)-1 ? errno : 0;
        } while (cause == EILSEQ);
        block_drop(raw, raw->length - in_left);
        text->length = BLOCK_SIZE - out_left;
        last = cause != E2BIG && stream_ended(stream);
        block_drop(text, line_splitter_feed(splitter, text->bytes, text->length, last));
        if (!stream_ended(stream))
            block_fill(raw, stream);
    }
}

/* What people attach to a thread in place of text. */
static const char *block_unreadable_as(const struct block *block)
{
    static const char *const formats[][2] = {
        {"\x1f\x8b\x08", "is compressed with gzip; unpack it first"},
        {"\x28\xb5\x2f\xfd", "is compressed with zstd; unpack it first"},
        {"\3757zXZ", "is compressed with xz; unpack it first"},
        {"PK\3\4", "is a zip archive; unpack it first"},
        {"\x89PNG", "is a picture, not text"},
        {"\xff\xd8\xff", "is a picture, not text"},
    };
    for (size_t index = 0; index < ARRAY_LENGTH(formats); index++)
        if (text_starts(block->bytes, formats[index][0]))
            return formats[index][1];
    return NULL;
}

bool input_stream(FILE *stream, const char *name, struct line_splitter *splitter,
                  struct error *error)
{
    autofree struct block *block = xcalloc(1, sizeof *block);
    block_fill(block, stream);
    if (ferror(stream))
        return error_set(error, "cannot read %s: %s", name, strerror(errno));
    if (block_unreadable_as(block))
        return error_set(error, "%s %s", name, block_unreadable_as(block));

    const char *encoding = text_marked_encoding(block->bytes, block->length);
    if (encoding) {
        iconv_t converter = iconv_open("UTF-8", encoding);
        if (converter == (iconv_t)-1)
            return error_set(error, "cannot read %s: this system cannot convert from %s", name,
                             encoding);
        stream_converted(stream, block, converter, splitter);
        iconv_close(converter);
    } else {
        stream_plain(stream, block, splitter);
    }
    return !ferror(stream) || error_set(error, "cannot read %s to its end", name);
}
