#include "log/html.h"

#include <string.h>

#include "util/text.h"

enum {
    LONGEST_TAG = 300
};

static const struct {
    const char *name;
    char plain;
} entities[] = {
    {"&lt;", '<'},
    {"&gt;", '>'},
    {"&amp;", '&'},
    {"&quot;", '"'},
    {"&#34;", '"'},
    {"&apos;", '\''},
    {"&#39;", '\''},
    {"&#039;", '\''},
    {"&#x27;", '\''},
    {"&#96;", '`'},
    {"&#x60;", '`'},
    {"&#x2F;", '/'},
    {"&nbsp;", ' '},
    {"&#160;", ' '},
    {"&#xa0;", ' '},
    /* XML writes these in an attribute, such as a JUnit failure's message. */
    {"&#10;", '\n'},
    {"&#xA;", '\n'},
    {"&#13;", '\r'},
    {"&#xD;", '\r'},
    {"&#9;", '\t'},
    {"&#09;", '\t'},
    {"&#x9;", '\t'},
};

static const char *const styles[] = {"code", "font", "span", "strong", "b", "i", "u"};
static const char *const breaks[] = {"<br>", "<br/>", "<br />", "<p>", "</p>", "<li>", "</li>"};

size_t html_entity_read(const char *bytes, size_t available, char *plain)
{
    for (size_t index = 0; available > 1 && index < ARRAY_LENGTH(entities); index++)
        if (bytes[1] == entities[index].name[1] &&
            bytes_start_with(bytes, available, entities[index].name)) {
            *plain = entities[index].plain;
            return strlen(entities[index].name);
        }
    return 0;
}

size_t html_break_read(const char *bytes, size_t available)
{
    for (size_t index = 0; index < ARRAY_LENGTH(breaks); index++)
        if (bytes_start_with(bytes, available, breaks[index]))
            return strlen(breaks[index]);
    return 0;
}

static size_t tag_length(const char *bytes, size_t available, const char *name)
{
    size_t start = bytes_start_with(bytes, available, "</") ? 2 : 1, at = start + strlen(name);
    if (at >= available || memcmp(bytes + start, name, strlen(name)) != 0 ||
        (bytes[at] != '>' && bytes[at] != ' '))
        return 0;
    for (; at < available && at < LONGEST_TAG && bytes[at] != '\n' && bytes[at] != '<'; at++)
        if (bytes[at] == '>')
            return at + 1;
    return 0;
}

size_t html_style_read(const char *bytes, size_t available, bool starts_line, bool *in_pre)
{
    if (!*in_pre && !(starts_line && bytes_start_with(bytes, available, "<pre")))
        return 0;
    size_t length = tag_length(bytes, available, "pre");
    if (length)
        *in_pre = bytes[1] != '/';
    for (size_t index = 0; *in_pre && !length && index < ARRAY_LENGTH(styles); index++)
        length = tag_length(bytes, available, styles[index]);
    return length;
}
