#include "log/wrap.h"

#include <string.h>

#include "util/text.h"

#define ABORT_LEAD "line in file:"

enum {
    MOST_LINES = 6,
    LONGEST_LINE = 300,
    SHORTEST_WRAPPED = 40,
    RECORD_MARK = 8,
    HANGING_INDENT = 9, /* more than two levels of code */
    NARROW_CONSOLE = 80,
    WIDE_CONSOLE = 120,
};

/* A call typed at Python's prompt or given to "python -c": its value is on the next line. */
static bool line_calls_python(const char *text, size_t length)
{
    return (bytes_end_with(text, length, ")") && memmem(text, length, ">>> ", strlen(">>> "))) ||
           ((bytes_end_with(text, length, ")\"") || bytes_end_with(text, length, ")'")) &&
            memmem(text, length, " -c ", strlen(" -c ")));
}

/* A shell command whose output, or the lack of it, is on the next line. */
static bool line_runs_query(const char *text, size_t length)
{
    static const char *const queries[] = {" sycl-ls", " clinfo -l", " groups"};
    for (size_t index = 0; index < ARRAY_LENGTH(queries); index++)
        if (bytes_end_with(text, length, queries[index]))
            return memchr(text, '$', length) || memchr(text, '#', length);
    return false;
}

/* Notebooks and Ansible keep each line in a JSON string. Returns where its text ends. */
static size_t quoted_abort_length(const struct line *line)
{
    bool is_json = line->length && strchr(",}\"", line->text[line->length - 1]);
    const char *lead = is_json ? strstr(line->text, ABORT_LEAD) : NULL;
    const char *end = lead ? lead + strlen(ABORT_LEAD) : NULL;
    return end && strchr("\\\"", *end) ? (size_t)(end - line->text) : 0;
}

static enum line_break line_break_after(const struct line *line)
{
    if (line->length > LONGEST_LINE || line->from)
        return BREAK_NONE;
    size_t visible = bytes_length_less_spaces(line->text, line->length);
    if (bytes_end_with(line->text, visible, ABORT_LEAD) || quoted_abort_length(line))
        return BREAK_IN_ABORT;
    if (bytes_end_with(line->text, visible, ":") &&
        memmem(line->text, visible, ".so", strlen(".so")))
        return BREAK_IN_PHRASE;
    if (line_calls_python(line->text, visible) || line_runs_query(line->text, visible))
        return BREAK_IN_PHRASE;
    if (visible < SHORTEST_WRAPPED)
        return BREAK_NONE;
    /* Of the drivers' messages only the force_probe ones are broken, at these words. */
    if (bytes_end_with(line->text, visible, "in this") ||
        bytes_end_with(line->text, visible, "officially supported"))
        return BREAK_IN_PHRASE;
    /* PowerShell leaves the last column of the usual 80 or 120 free. */
    size_t width = line->length + line->length % 2;
    if (width == NARROW_CONSOLE || width == WIDE_CONSOLE)
        return BREAK_AT_MARGIN;
    return visible + 1 == line->length ? BREAK_AT_SPACE : BREAK_BEFORE_INDENT;
}

/* A word that would have fitted on the line before was not wrapped. */
static bool word_overflows(size_t last_length, const char *word)
{
    size_t width = last_length < NARROW_CONSOLE ? NARROW_CONSOLE : WIDE_CONSOLE;
    return *word != ' ' && last_length + strcspn(word, " ") + 2 >= width;
}

static void wrapped_append(struct wrapped *wrapped, const char *text, size_t length)
{
    buffer_append(&wrapped->text, text, length);
    buffer_append(&wrapped->text, (char[LINE_PADDING]){0}, LINE_PADDING);
    buffer_truncate(&wrapped->text, wrapped->text.length - LINE_PADDING);
    wrapped->line_count++;
}

/* A line that starts as the last one did is another record of the same logger. */
static bool line_starts_record(const struct wrapped *wrapped, const struct line *line)
{
    return strncmp(line->text, wrapped->text.data, RECORD_MARK) == 0;
}

/* The length of the indent if the line holds more of a message, unlike a traceback's carets. */
static size_t hanging_indent(const struct line *line)
{
    size_t indent = *line->text == ' ' ? strspn(line->text, " ") : 0;
    return indent >= HANGING_INDENT && !strchr("^~", line->text[indent]) ? indent : 0;
}

static void wrapped_end_word(struct wrapped *wrapped)
{
    size_t length = bytes_length_less_spaces(wrapped->text.data, wrapped->text.length);
    buffer_truncate(&wrapped->text, length);
    buffer_add(&wrapped->text, " ");
}

/* Whether a path follows `start`, which moves past the quote that opens the path's string. */
static bool path_find(const struct line *line, size_t *start)
{
    const char *text = line->text + *start, *separator = strpbrk(text, "/\\");
    const char *quote = separator ? memrchr(text, '"', (size_t)(separator - text)) : NULL;
    if (quote)
        *start = (size_t)(quote + 1 - line->text);
    return separator;
}

static bool wrapped_join(struct wrapped *wrapped, struct prefix_rules *prefixes,
                         const struct line *line)
{
    if (!wrapped->open_break || !line->length || line->length > LONGEST_LINE ||
        wrapped->line_count == MOST_LINES)
        return false;
    size_t skipped = hanging_indent(line);
    if (wrapped->open_break == BREAK_IN_ABORT || wrapped->open_break == BREAK_IN_PHRASE) {
        skipped = prefix_length(prefixes, line->text, line->length);
        if (wrapped->open_break == BREAK_IN_ABORT && !path_find(line, &skipped))
            return false;
        wrapped_end_word(wrapped);
    } else if (skipped) {
        wrapped_end_word(wrapped);
    } else if (wrapped->open_break == BREAK_BEFORE_INDENT || line_starts_record(wrapped, line) ||
               (wrapped->open_break == BREAK_AT_SPACE &&
                !word_overflows(wrapped->last_length, line->text))) {
        return false;
    }
    wrapped_append(wrapped, line->text + skipped, line->length - skipped);
    return true;
}

bool wrapped_extend(struct wrapped *wrapped, struct prefix_rules *prefixes, const struct line *line)
{
    bool joined = wrapped_join(wrapped, prefixes, line);
    wrapped->open_break = line_break_after(line);
    wrapped->last_length = line->length;
    if (wrapped->open_break && !joined) {
        buffer_truncate(&wrapped->text, 0);
        wrapped->first_line = line->number;
        wrapped->line_count = 0;
        size_t quoted = wrapped->open_break == BREAK_IN_ABORT ? quoted_abort_length(line) : 0;
        wrapped_append(wrapped, line->text, quoted ? quoted : line->length);
    }
    return joined;
}

void wrapped_close(struct wrapped *wrapped)
{
    wrapped->open_break = BREAK_NONE;
}
