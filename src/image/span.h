/* Borrowed bytes from a file that may lie: every access is checked against the size. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct span {
    const uint8_t *data;
    size_t size;
};

/* False, with `part` untouched, unless the whole part lies inside `whole`. */
static inline bool span_part(struct span whole, uint64_t offset, uint64_t size, struct span *part)
{
    if (!whole.data || offset > whole.size || size > whole.size - offset)
        return false;
    *part = (struct span){whole.data + offset, (size_t)size};
    return true;
}

/* Empty past the end. */
static inline struct span span_from(struct span whole, uint64_t offset)
{
    struct span rest = {0};
    span_part(whole, offset, whole.size - offset, &rest);
    return rest;
}

static inline bool span_starts(struct span span, const char *magic)
{
    return span.data && span.size >= strlen(magic) && !memcmp(span.data, magic, strlen(magic));
}

static inline const uint8_t *span_find(struct span span, const char *text)
{
    return span.data ? memmem(span.data, span.size, text, strlen(text)) : NULL;
}

/* The string at the start; NULL unless it ends inside the span. */
static inline const char *span_text(struct span span)
{
    return span.data && memchr(span.data, 0, span.size) ? (const char *)span.data : NULL;
}

/* Little-endian numbers, as is every host with an Intel GPU. Zero past the end. */
static inline uint64_t span_number(struct span span, uint64_t offset, size_t width)
{
    uint64_t number = 0;
    if (span_part(span, offset, width, &span))
        memcpy(&number, span.data, width);
    return number;
}

static inline uint32_t span_u32(struct span span, uint64_t offset)
{
    return (uint32_t)span_number(span, offset, sizeof(uint32_t));
}

static inline uint64_t span_u64(struct span span, uint64_t offset)
{
    return span_number(span, offset, sizeof(uint64_t));
}
