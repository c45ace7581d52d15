#include "log/terminal.h"

#include <ctype.h>
#include <string.h>

#include "log/lines.h"
#include "util/text.h"

enum {
    LONGEST_SEQUENCE = 40
};

/* The escape character after a trip through less, syslog, JSON, XML or a browser. */
static const char *const escape_spellings[] = {"^[",      "#033",   "\\033",  "\\x1b", "\\e",
                                               "\\u001b", "\u241b", "\u2190", "ESC",   "#x1B"};

size_t control_sequence_length(const char *bytes, size_t available)
{
    for (size_t at = 1; at < available && at < LONGEST_SEQUENCE; at++)
        if (bytes[at] < '0' || bytes[at] > '?')
            return bytes[at] >= '@' && bytes[at] <= '~' ? at + 1 : 0;
    return 0;
}

size_t terminal_sequence_length(const char *bytes, size_t available)
{
    if (available < 3)
        return 1;
    if (bytes[1] == '[')
        return 1 + control_sequence_length(bytes + 1, available - 1);
    if (bytes[1] == '(' && isalnum((unsigned char)bytes[2])) /* from "tput sgr0" */
        return 3;
    /* Titles, links and Buildkite's timestamps end with a bell, or with escape and backslash. */
    bool opens_string = bytes[1] == ']' || bytes[1] == '_';
    for (size_t at = 2; opens_string && at + 1 < available && at + 1 < LINE_CONTEXT; at++) {
        if (bytes[at] == '\a')
            return at + 1;
        if (bytes[at] == ESCAPE && bytes[at + 1] == '\\')
            return at + 2;
        if (bytes[at] == '\n')
            break;
    }
    return 1;
}

size_t stray_colour_length(const char *line, size_t line_length, const char *bytes,
                           size_t available, size_t *spelled)
{
    *spelled = 0;
    size_t length = control_sequence_length(bytes, available);
    if (!length || bytes[length - 1] != 'm' || memchr(bytes, ':', length) ||
        (length < available && bytes[length] == ']'))
        return 0;
    for (size_t index = 0; index < ARRAY_LENGTH(escape_spellings); index++)
        if (bytes_end_with(line, line_length, escape_spellings[index])) {
            *spelled = strlen(escape_spellings[index]);
            return length;
        }
    /* Not "[10ms]" or "[5m 3s]": such codes set one attribute or colour, or several at once. */
    bool sets_style = memchr(bytes, ';', length) || (length == 3 && bytes[1] <= '4') ||
                      (length == 4 && strchr("02349", bytes[1]));
    return sets_style && !bytes_start_with(bytes + length, available - length, "s]") ? length : 0;
}
