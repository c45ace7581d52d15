#include "util/text.h"

#include <ctype.h>
#include <search.h>
#include <stdint.h>
#include <string.h>

#include "util/buffer.h"

bool text_is(const char *text, const char *other)
{
    return text && other && strcmp(text, other) == 0;
}

bool text_starts(const char *text, const char *prefix)
{
    return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends(const char *text, const char *suffix)
{
    return text && strlen(text) >= strlen(suffix) &&
           text_is(text + strlen(text) - strlen(suffix), suffix);
}

bool text_has(const char *text, const char *part)
{
    return text && strstr(text, part);
}

int text_index(const char *text, const char *const *list)
{
    for (int index = 0; list[index]; index++)
        if (text_is(text, list[index]))
            return index;
    return -1;
}

char *text_join(const char *const *list, const char *separator)
{
    autobuffer joined = {0};
    for (; *list; list++)
        buffer_join(&joined, separator, *list);
    return buffer_steal(&joined);
}

char *text_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text;
}

/* The length of the well-formed character at `bytes`, or 0. Independent of the locale. */
static size_t utf8_decode(const char *bytes, size_t available, uint32_t *character)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    uint8_t lead = (uint8_t)bytes[0];
    *character = lead;
    if (lead < 0x80)
        return 1;
    size_t length = lead >= 0xf8 ? 0 : lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : lead >= 0xc0 ? 2 : 0;
    if (!length || length > available)
        return 0;
    uint32_t value = lead & (0x7fU >> length);
    for (size_t index = 1; index < length; index++) {
        if (((uint8_t)bytes[index] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | ((uint8_t)bytes[index] & 0x3fU);
    }
    if (value < smallest[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
        return 0;
    *character = value;
    return length;
}

static bool character_steers_display(uint32_t character)
{
    return character < 0x20 || (character >= 0x7f && character <= 0x9f) ||
           (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069) || character == 0xfffe ||
           character == 0xffff;
}

static char *text_copy_checked(const char *bytes, size_t length, bool escape_controls)
{
    autobuffer copy = {0};
    for (size_t at = 0; at < length;) {
        uint32_t character;
        size_t size = utf8_decode(bytes + at, length - at, &character);
        if (!size || !character)
            buffer_add(&copy, "\xef\xbf\xbd");
        else if (!escape_controls || !character_steers_display(character))
            buffer_append(&copy, bytes + at, size);
        else if (character == '\t')
            buffer_add(&copy, " ");
        else
            buffer_printf(&copy, character > 0xff ? "\\u%04x" : "\\x%02x", character);
        at += size ? size : 1;
    }
    return buffer_steal(&copy);
}

char *text_valid_utf8(const char *bytes, size_t length)
{
    return text_copy_checked(bytes, length, false);
}

char *text_printable(const char *text)
{
    return text_copy_checked(text, strlen(text), true);
}

char *text_shorten(const char *text, size_t limit)
{
    if (strnlen(text, limit + 1) <= limit)
        return xstrdup(text);
    size_t kept = limit > 3 ? limit - 3 : 0;
    while (kept && ((uint8_t)text[kept] & 0xc0) == 0x80)
        kept--;
    return xasprintf("%.*s...", (int)kept, text);
}

const char *text_marked_encoding(const void *bytes, size_t length)
{
    if (length >= 2 && memcmp(bytes, "\xff\xfe", 2) == 0)
        return "UTF-16LE";
    if (length >= 2 && memcmp(bytes, "\xfe\xff", 2) == 0)
        return "UTF-16BE";
    return NULL;
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(left, right);
}

bool text_set_add(struct text_set *set, const char *text)
{
    if (tfind(text, &set->tree, compare_texts))
        return false;
    if (!tsearch(xstrdup(text), &set->tree, compare_texts))
        out_of_memory();
    return true;
}

void text_set_release(struct text_set *set)
{
    tdestroy(steal(set->tree), free);
}
