#include "log/wrap.h"

#include <string.h>

enum line_break {
    BREAK_NONE,
    BREAK_AT_MARGIN, /* the console was full, perhaps in the middle of a word */
    BREAK_AT_SPACE,  /* PowerShell wraps an error between words, and keeps the space */
    BREAK_IN_ABORT,  /* the runtime names the source file on the next line */
    BREAK_IN_KERNEL, /* dmesg indents the rest of a message */
};

enum {
    MOST_LINES = 6,
    LONGEST_LINE = 300,
    SHORTEST_WRAPPED = 40,
};

static bool line_ends(const struct line *line, const char *end)
{
    return line->length >= strlen(end) &&
           memcmp(line->text + line->length - strlen(end), end, strlen(end)) == 0;
}

static enum line_break line_break_after(const struct line *line)
{
    if (line->length > LONGEST_LINE || line->from)
        return BREAK_NONE;
    if (line_ends(line, "line in file:"))
        return BREAK_IN_ABORT;
    if (line->length < SHORTEST_WRAPPED)
        return BREAK_NONE;
    if (line_ends(line, " "))
        return BREAK_AT_SPACE;
    /* Of the drivers' messages only the force_probe ones are broken, at these words. */
    if (line_ends(line, " in this") || line_ends(line, " supported"))
        return BREAK_IN_KERNEL;
    /* PowerShell leaves the last column of the usual 80 or 120 free. */
    size_t width = line->length + line->length % 2;
    return width == 80 || width == 120 ? BREAK_AT_MARGIN : BREAK_NONE;
}

static void wrapped_append(struct wrapped *wrapped, const char *text, size_t length)
{
    buffer_append(&wrapped->text, text, length);
    buffer_append(&wrapped->text, (char[LINE_PADDING]){0}, LINE_PADDING);
    buffer_truncate(&wrapped->text, wrapped->text.length - LINE_PADDING);
    wrapped->line_count++;
}

static bool wrapped_join(struct wrapped *wrapped, struct prefix_rules *prefixes,
                         const struct line *line)
{
    if (!wrapped->open_break || !line->length || line->length > LONGEST_LINE ||
        wrapped->line_count == MOST_LINES)
        return false;
    size_t skipped = 0;
    if (wrapped->open_break == BREAK_IN_ABORT || wrapped->open_break == BREAK_IN_KERNEL) {
        skipped = prefix_length(prefixes, line->text, line->length);
        if (wrapped->open_break == BREAK_IN_ABORT && !strpbrk(line->text + skipped, "/\\"))
            return false;
        buffer_add(&wrapped->text, " ");
    } else if (line->length >= 8 && memcmp(line->text, wrapped->text.data, 8) == 0) {
        /* A line that starts as the last one did is another record of the same logger. */
        return false;
    }
    wrapped_append(wrapped, line->text + skipped, line->length - skipped);
    return true;
}

bool wrapped_extend(struct wrapped *wrapped, struct prefix_rules *prefixes, const struct line *line)
{
    bool joined = wrapped_join(wrapped, prefixes, line);
    wrapped->open_break = line_break_after(line);
    if (wrapped->open_break && !joined) {
        buffer_truncate(&wrapped->text, 0);
        wrapped->first_line = line->number;
        wrapped->line_count = 0;
        wrapped_append(wrapped, line->text, line->length);
    }
    return joined;
}

void wrapped_close(struct wrapped *wrapped)
{
    wrapped->open_break = BREAK_NONE;
}
