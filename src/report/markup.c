#include "report/markup.h"

#include <ctype.h>
#include <string.h>

#include "util/text.h"

/* GitHub makes links and mentions even of escaped text, but not across this word joiner. */
#define JOINER "&#8288;"

static const char *entity_for(char character)
{
    static const char *const entities[] = {
        ['<'] = "&lt;", ['>'] = "&gt;", ['&'] = "&amp;", ['"'] = "&quot;"};
    return (size_t)character < ARRAY_LENGTH(entities) ? entities[(size_t)character] : NULL;
}

static bool starts_automatic_link(const char *at)
{
    return (*at == '@' && isalnum((unsigned char)at[1])) ||
           (*at == '#' && isdigit((unsigned char)at[1])) || text_starts(at, "://") ||
           strncasecmp(at, "www.", 4) == 0;
}

void markdown_add_text(struct buffer *out, const char *text, size_t limit)
{
    autofree char *shortened = text_shorten(text, limit);
    autofree char *printable = text_printable(shortened);
    for (const char *at = printable; *at; at++) {
        bool inside_word =
            at > printable && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);
        if (strchr("\\`*[]|~$#", *at) || (*at == '_' && !inside_word) ||
            (at == printable && strchr("-+=", *at)))
            buffer_add(out, "\\");
        if (entity_for(*at) && *at != '"')
            buffer_add(out, entity_for(*at));
        else
            buffer_append(out, at, 1);
        if (starts_automatic_link(at))
            buffer_add(out, JOINER);
    }
}

static char *printable_lines(const char *lines, size_t limit)
{
    autofree char *shortened = text_shorten(lines, limit);
    autobuffer out = {0};
    char *rest = NULL;
    for (char *line = strtok_r(shortened, "\r\n", &rest); line;
         line = strtok_r(NULL, "\r\n", &rest)) {
        autofree char *printable = text_printable(line);
        buffer_join(&out, "\n", printable);
    }
    return buffer_steal(&out);
}

void markdown_add_block(struct buffer *out, const char *lines, size_t limit)
{
    autofree char *text = printable_lines(lines, limit);
    size_t longest = 2, run = 0;
    for (const char *at = text; *at; at++) {
        run = *at == '`' ? run + 1 : 0;
        longest = run > longest ? run : longest;
    }
    autofree char *fence = memset(xcalloc(longest + 2, 1), '`', longest + 1);
    if (*text)
        buffer_printf(out, "%stext\n%s\n%s\n\n", fence, text, fence);
}

void xml_add_text(struct buffer *out, const char *text, size_t limit)
{
    autofree char *printable = printable_lines(text, limit);
    for (const char *at = printable; *at; at++) {
        /* As references, a line break or "#" cannot start a command in a CI log. */
        if (*at == '\n' || *at == '#')
            buffer_printf(out, "&#%d;", *at);
        else if (entity_for(*at))
            buffer_add(out, entity_for(*at));
        else
            buffer_append(out, at, 1);
    }
}
