/* A growing byte string, always NUL-terminated. Start from {0}. */
#pragma once

#include "util/mem.h"

struct buffer {
    char *data;
    size_t length;
    size_t capacity;
};

void buffer_append(struct buffer *buffer, const void *bytes, size_t length);
void buffer_add(struct buffer *buffer, const char *text);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
/* Adds `separator` first unless the buffer is empty. */
void buffer_join(struct buffer *buffer, const char *separator, const char *text);
void buffer_truncate(struct buffer *buffer, size_t length);
/* "" while empty. */
const char *buffer_text(const struct buffer *buffer);
/* Hands the text to the caller and leaves the buffer empty. */
NEVER_NULL char *buffer_steal(struct buffer *buffer);
void buffer_release(struct buffer *buffer);

#define autobuffer cleanup(buffer_release) struct buffer
