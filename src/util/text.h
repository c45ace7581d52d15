/* String helpers. The predicates take NULL as "no". */
#pragma once

#include <stdbool.h>
#include <string.h>

#include "util/mem.h"

bool text_is(const char *text, const char *other);
bool text_starts(const char *text, const char *prefix);
bool text_ends(const char *text, const char *suffix);
bool text_has(const char *text, const char *part);
/* For bytes that need not end with a NUL. Inline, so that a literal's length is a constant. */
static inline bool bytes_start_with(const char *bytes, size_t length, const char *prefix)
{
    return length >= strlen(prefix) && memcmp(bytes, prefix, strlen(prefix)) == 0;
}

static inline bool bytes_end_with(const char *bytes, size_t length, const char *suffix)
{
    return length >= strlen(suffix) &&
           memcmp(bytes + length - strlen(suffix), suffix, strlen(suffix)) == 0;
}

static inline size_t bytes_length_less_spaces(const char *bytes, size_t length)
{
    while (length && bytes[length - 1] == ' ')
        length--;
    return length;
}

/* Position in a NULL-terminated list, or -1. */
int text_index(const char *text, const char *const *list);
#define TEXT_LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define text_among(text, ...) (text_index(text, TEXT_LIST(__VA_ARGS__)) >= 0)

NEVER_NULL char *text_join(const char *const *list, const char *separator);

/* Strips white space in place and returns the first character kept. */
char *text_trim(char *text);

/* A copy that is valid UTF-8: each stray byte and NUL becomes U+FFFD. */
NEVER_NULL char *text_valid_utf8(const char *bytes, size_t length);
/* A one-line copy safe for a terminal: controls and direction overrides become \xNN or \uNNNN. */
NEVER_NULL char *text_printable(const char *text);
/* A copy of at most `limit` bytes, cut between characters and ended with "..." if it was cut. */
NEVER_NULL char *text_shorten(const char *text, size_t limit);

/* The iconv name that a UTF-16 byte-order mark at the start of `bytes` gives, else NULL. */
const char *text_marked_encoding(const void *bytes, size_t length);

/* Start from {0}. */
struct text_set {
    void *tree;
};

/* Keeps a copy; false if the text was there already. */
bool text_set_add(struct text_set *set, const char *text);
void text_set_release(struct text_set *set);
