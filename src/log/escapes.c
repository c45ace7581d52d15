#include "log/escapes.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "log/html.h"
#include "log/lines.h"
#include "util/json.h"
#include "util/text.h"

static const char letters[] = "nrtbf\\/\"'", meanings[] = "\n\r\t\b\f\\/\"'";

/* What stands before a value. Calls are left out, since those are code that names a message. */
static const char *const leads[] = {
    "\":", "\": ", "': ",  "[",      "\",",  "=b",      "(b",
    " b",  "err=", "out=", "error=", "msg=", "output=", "message=",
};

static bool value_follows(const char *line, size_t length)
{
    /* Most quotes close a string or stand in a word. */
    if (!length || !strchr(":,[= \tb", line[length - 1]))
        return false;
    for (size_t index = 0; index < ARRAY_LENGTH(leads); index++)
        if (bytes_end_with(line, length, leads[index]))
            return true;
    /* The next string of a list, or bytes that were printed undecoded. */
    length -= line[length - 1] == 'b';
    while (length && (isblank((unsigned char)line[length - 1]) || line[length - 1] == ','))
        length--;
    return !length;
}

size_t escape_length(const char *bytes, size_t available)
{
    if (available < 2 || !bytes[1])
        return 0;
    if (strchr(letters, bytes[1]))
        return 2;
    size_t length = bytes[1] == 'u' ? 6 : bytes[1] == 'x' ? 4 : 0;
    for (size_t at = 2; at < length; at++)
        if (at == available || !isxdigit((unsigned char)bytes[at]))
            return 0;
    return length;
}

/* A Windows path has backslashes too, but after a drive or before letters that escape nothing. */
static bool string_has_escapes(const char *bytes, size_t available)
{
    bool has_escape = false;
    for (size_t at = 1; at < available && at < LINE_CONTEXT / 2; at++) {
        if (bytes[at] == bytes[0] || bytes[at] == '\n')
            return has_escape;
        char entity = 0;
        if (bytes[at] == '&' && html_entity_read(bytes + at, available - at, &entity))
            has_escape |= entity == '\n';
        if (bytes[at] != '\\')
            continue;
        size_t length = escape_length(bytes + at, available - at);
        if (!length || (at == strlen("'C:") && bytes[at - 1] == ':' && bytes[at + 1] != '\\'))
            return false;
        has_escape = true;
        at += length - 1;
    }
    return true;
}

bool escaped_string_opens(const char *line, size_t length, const char *bytes, size_t available)
{
    return value_follows(line, length) && string_has_escapes(bytes, available);
}

void escape_decode(const char *bytes, size_t length, char text[ESCAPE_TEXT_SIZE])
{
    if (length == 2) {
        text[0] = meanings[strchr(letters, bytes[1]) - letters];
        text[1] = '\0';
        return;
    }
    /* Above ASCII, \xNN is a character in Python's strings but a piece of one in its bytes. */
    if (bytes[1] == 'x' && bytes[2] > '7') {
        snprintf(text, ESCAPE_TEXT_SIZE, "%.4s", bytes);
        return;
    }
    char quoted[] = "\"\\u0000\"";
    memcpy(quoted + strlen(quoted) - 1 - (length - 2), bytes + 2, length - 2);
    autojson *string = cJSON_Parse(quoted);
    snprintf(text, ESCAPE_TEXT_SIZE, "%s", string ? string->valuestring : "");
}
