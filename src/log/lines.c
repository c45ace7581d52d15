/*
 * Undoes what terminals, browsers and editors do to a log: control sequences, HTML,
 * Markdown and string escapes, typographic spaces and quotes, and stray bytes.
 */
#include "log/lines.h"

#include <endian.h>
#include <stdint.h>
#include <string.h>

#include "log/escapes.h"
#include "log/html.h"
#include "log/terminal.h"
#include "util/text.h"

#define BOX_SIDE "\u2502"

enum {
    LINE_CAPACITY = LINE_PIECE + 2 * LINE_CONTEXT,
};

struct line_splitter {
    void (*visit)(const struct line *line, void *context);
    void *context;
    size_t line_feeds, returns, position;
    bool has_line_feeds; /* without any, carriage returns number the lines */
    bool has_backslash;  /* in this line, such as a Windows path's */
    bool in_pre;
    bool after_string;   /* the line is what follows a string of lines */
    char quote;          /* of the string with escapes that is open, or 0 */
    size_t string_start; /* 0 once what precedes the string has been delivered */
    size_t from, length;
    char text[LINE_CAPACITY + 2 * LINE_PADDING];
};

static const struct {
    uint32_t first, last;
    const char *plain;
} typography[] = {
    {0x00a0, 0x00a0, " "}, {0x2000, 0x200a, " "},   {0x200b, 0x200b, ""},
    {0x2010, 0x2011, "-"}, {0x2018, 0x2019, "'"},   {0x201c, 0x201d, "\""},
    {0x202f, 0x202f, " "}, {0x3000, 0x3000, " "},   {0xfeff, 0xfeff, ""},
    {0xfffd, 0xfffd, ""},  {0x00ae, 0x00ae, "(R)"}, {0x2122, 0x2122, "(TM)"},
};

struct line_splitter *line_splitter_new(void (*visit)(const struct line *line, void *context),
                                        void *context)
{
    struct line_splitter *splitter = xcalloc(1, sizeof *splitter);
    splitter->visit = visit;
    splitter->context = context;
    return splitter;
}

void line_splitter_free(struct line_splitter *splitter)
{
    free(splitter);
}

static void line_deliver(struct line_splitter *splitter, size_t to, enum line_kind kind)
{
    splitter->text[splitter->length] = '\0';
    size_t before = splitter->has_line_feeds ? splitter->line_feeds : splitter->returns;
    struct line line = {splitter->text,
                        splitter->length,
                        splitter->from,
                        to,
                        before + 1,
                        splitter->position + 1,
                        kind};
    splitter->visit(&line, splitter->context);
}

static void line_end(struct line_splitter *splitter, enum line_kind kind)
{
    /* A line's ending, as an editor shows it. */
    if (bytes_end_with(splitter->text, splitter->length, "^M"))
        splitter->length -= strlen("^M");
    /* The right side of a box, as k9s and rich draw one; the left is a prefix. */
    if (bytes_end_with(splitter->text, splitter->length, BOX_SIDE) &&
        bytes_start_with(splitter->text, splitter->length, BOX_SIDE " "))
        splitter->length =
            bytes_length_less_spaces(splitter->text, splitter->length - strlen(BOX_SIDE));
    line_deliver(splitter, splitter->length, kind);
    splitter->position +=
        kind == LINE_PLAIN || (kind == LINE_OVERWRITTEN && !splitter->has_line_feeds);
    splitter->from = splitter->length = splitter->string_start = 0;
    splitter->has_backslash = splitter->after_string = false;
}

static void line_end_in_file(struct line_splitter *splitter, enum line_kind kind)
{
    line_end(splitter, splitter->after_string ? LINE_WRAPPER : kind);
    splitter->quote = '\0';
}

/* The string's first line goes on without what precedes the string, as its others will. */
static void line_end_in_string(struct line_splitter *splitter, enum line_kind kind)
{
    size_t start = splitter->string_start, length = splitter->length - start;
    if (start) {
        char *text = splitter->text;
        splitter->length = start - 1;
        line_end(splitter, LINE_WRAPPER);
        memmove(text, text + start, length);
        splitter->length = length;
    }
    line_end(splitter, kind);
}

static void line_deliver_piece(struct line_splitter *splitter)
{
    line_deliver(splitter, splitter->length - LINE_CONTEXT, LINE_PLAIN);
    memmove(splitter->text, splitter->text + splitter->length - 2 * LINE_CONTEXT, 2 * LINE_CONTEXT);
    size_t dropped = splitter->length - 2 * LINE_CONTEXT;
    splitter->string_start =
        splitter->string_start > dropped + LINE_CONTEXT ? splitter->string_start - dropped : 0;
    splitter->length = 2 * LINE_CONTEXT;
    splitter->from = LINE_CONTEXT;
}

static void line_add(struct line_splitter *splitter, const char *bytes, size_t length)
{
    for (size_t index = 0; index < length; index++)
        splitter->text[splitter->length++] = bytes[index];
}

static size_t take_bracket(struct line_splitter *splitter, const char *bytes, size_t available)
{
    size_t spelled;
    size_t length =
        stray_colour_length(splitter->text + splitter->from, splitter->length - splitter->from,
                            bytes, available, &spelled);
    splitter->length -= spelled;
    if (!length)
        line_add(splitter, bytes, 1);
    return length ? length : 1;
}

static size_t take_entity(struct line_splitter *splitter, const char *bytes, size_t available)
{
    char plain = '&';
    size_t length = html_entity_read(bytes, available, &plain);
    if (plain == '\n')
        line_end_in_string(splitter, LINE_PLAIN);
    else if (plain != '\r')
        line_add(splitter, &plain, 1);
    return length ? length : 1;
}

static size_t take_tag(struct line_splitter *splitter, const char *bytes, size_t available)
{
    size_t length = html_break_read(bytes, available);
    if (length) {
        if (splitter->length && length < available && !strchr("\r\n", bytes[length]))
            line_end_in_string(splitter, LINE_PLAIN);
        return length;
    }
    length = html_style_read(bytes, available, !splitter->length, &splitter->in_pre);
    if (!length)
        line_add(splitter, bytes, 1);
    return length ? length : 1;
}

static size_t take_backslash(struct line_splitter *splitter, const char *bytes, size_t available)
{
    if (!splitter->has_backslash && available > 1 && bytes[1] && strchr("_*[]<>`'\"", bytes[1]))
        return 1;
    splitter->has_backslash = true;
    line_add(splitter, bytes, 1);
    return 1;
}

/* A byte that is no part of a UTF-8 character is dropped, so that it cannot split a message. */
static size_t take_character(struct line_splitter *splitter, const char *bytes, size_t available)
{
    uint8_t lead = (uint8_t)bytes[0];
    size_t length = lead > 0xf4 ? 0 : lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : lead >= 0xc2 ? 2 : 0;
    if (!length || length > available)
        return 1;
    uint32_t character = lead & (0x7fU >> length);
    for (size_t index = 1; index < length; index++) {
        if (((uint8_t)bytes[index] & 0xc0) != 0x80)
            return 1;
        character = character << 6 | ((uint8_t)bytes[index] & 0x3fU);
    }
    bool drawing = character >= 0x2500 && character <= 0x25ff; /* progress bars are full of them */
    for (size_t index = 0; !drawing && index < ARRAY_LENGTH(typography); index++)
        if (character >= typography[index].first && character <= typography[index].last) {
            line_add(splitter, typography[index].plain, strlen(typography[index].plain));
            return length;
        }
    line_add(splitter, bytes, length);
    return length;
}

static size_t take_quote(struct line_splitter *splitter, const char *bytes, size_t available)
{
    if (bytes[0] == splitter->quote) {
        splitter->quote = '\0';
        if (!splitter->string_start) {
            if (splitter->length)
                line_end(splitter, LINE_PLAIN);
            splitter->after_string = true;
            return 1;
        }
    } else if (!splitter->quote &&
               escaped_string_opens(splitter->text, splitter->length, bytes, available)) {
        splitter->quote = bytes[0];
        splitter->string_start = splitter->length + 1;
    }
    line_add(splitter, bytes, 1);
    return 1;
}

static size_t take_escape(struct line_splitter *splitter, const char *bytes, size_t available)
{
    size_t length = splitter->quote ? escape_length(bytes, available) : 0;
    if (!length)
        return take_backslash(splitter, bytes, available);
    if (bytes[1] == '\\')
        return 1 + take_backslash(splitter, bytes + 1, available - 1);
    char text[ESCAPE_TEXT_SIZE];
    escape_decode(bytes, length, text);
    const char *rest = bytes + length;
    size_t left = available - length;
    if (*text == '\n')
        line_end_in_string(splitter, LINE_PLAIN);
    else if (*text == '\r' && !bytes_start_with(rest, left, "\\n"))
        line_end_in_string(splitter, LINE_OVERWRITTEN);
    else if (*text == ESCAPE && bytes_start_with(rest, left, "["))
        length += control_sequence_length(rest, left);
    else if (*text & 0x80)
        take_character(splitter, text, strlen(text));
    else if (*text >= ' ' || *text == '\t')
        line_add(splitter, text, strlen(text));
    return length;
}

/* Deals with whatever starts at `bytes`, and returns its length. */
static size_t take_any(struct line_splitter *splitter, const char *bytes, size_t available)
{
    switch (bytes[0]) {
    case '\n':
        line_end_in_file(splitter, LINE_PLAIN);
        splitter->line_feeds++;
        return 1;
    case '\r':
        if (available == 1 || (bytes[1] != '\n' && (bytes[1] != '\r' || !splitter->has_line_feeds)))
            line_end_in_file(splitter, LINE_OVERWRITTEN);
        splitter->returns++;
        return 1;
    case '\0':
    case '\a':
    case '\b':
        return 1;
    case ESCAPE:
        return terminal_sequence_length(bytes, available);
    case '[':
        return take_bracket(splitter, bytes, available);
    case '&':
        return take_entity(splitter, bytes, available);
    case '<':
        return take_tag(splitter, bytes, available);
    case '"':
    case '\'':
        return take_quote(splitter, bytes, available);
    case '\\':
        return take_escape(splitter, bytes, available);
    default:
        if (bytes[0] & 0x80)
            return take_character(splitter, bytes, available);
        line_add(splitter, bytes, 1);
        return 1;
    }
}

typedef int8_t byte_vector __attribute__((vector_size(16)));

static byte_vector vector_load(const char *bytes)
{
    byte_vector vector;
    memcpy(&vector, bytes, sizeof vector);
    return vector;
}

/* How many of the next 16 bytes need no attention. Reads 19. */
static size_t plain_length(const char *bytes)
{
    byte_vector here = vector_load(bytes), second = vector_load(bytes + 1);
    byte_vector third = vector_load(bytes + 2), fourth = vector_load(bytes + 3);
    byte_vector colour = (here == '[') & ((second == 'm') | (third == 'm') | (third == ';') |
                                          (fourth == 'm') | (fourth == ';'));
    /* The lanes are signed, so the first test takes in the bytes above ASCII too. */
    byte_vector special = (here < ' ') | (here == '&') | (here == '<') | (here == '"') |
                          (here == '\'') | (here == '\\') | colour;
    uint64_t halves[2];
    memcpy(halves, &special, sizeof halves);
    if (!(halves[0] | halves[1]))
        return sizeof here;
    return halves[0] ? (size_t)__builtin_ctzll(le64toh(halves[0])) / 8
                     : (size_t)__builtin_ctzll(le64toh(halves[1])) / 8 + 8;
}

/* Copies up to the first byte that needs attention, or up to 15 bytes past `limit`. */
static size_t plain_copy(char *copy, const char *bytes, size_t limit)
{
    size_t at = 0;
    for (; at < limit; at += sizeof(byte_vector)) {
        memcpy(copy + at, bytes + at, sizeof(byte_vector));
        size_t plain = plain_length(bytes + at);
        if (plain < sizeof(byte_vector))
            return at + plain;
    }
    return at;
}

size_t line_splitter_feed(struct line_splitter *splitter, const char *bytes, size_t length,
                          bool last)
{
    if (!splitter->has_line_feeds)
        splitter->has_line_feeds = memchr(bytes, '\n', length);
    size_t stop = last ? length : length > LINE_CONTEXT ? length - LINE_CONTEXT : 0;
    size_t at = 0;
    while (at < stop) {
        if (splitter->length >= LINE_CAPACITY)
            line_deliver_piece(splitter);
        size_t room = LINE_CAPACITY - splitter->length;
        size_t readable = length - at > LINE_PADDING ? length - at - LINE_PADDING : 0;
        size_t plain = plain_copy(splitter->text + splitter->length, bytes + at,
                                  room < readable ? room : readable);
        splitter->length += plain;
        at += plain;
        if (at < stop)
            at += take_any(splitter, bytes + at, length - at);
    }
    if (last)
        line_end_in_file(splitter, LINE_PLAIN);
    return at;
}
