#include "util/json_position.h"

#include <string.h>

/* Values appear in the text in the order of a depth-first walk. */
static bool count_values_before(const cJSON *value, const cJSON *node, size_t *count)
{
    if (value == node)
        return true;
    ++*count;
    json_each(child, value)
        if (count_values_before(child, node, count))
            return true;
    return false;
}

static const char *token_end(const char *token)
{
    if (*token == '{' || *token == '[')
        return token + 1;
    if (*token != '"')
        return token + strcspn(token, ",]} \t\r\n");
    const char *at = token + 1;
    while (*at && *at != '"')
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return at + (*at == '"');
}

bool json_position_find(const char *text, const cJSON *root, const cJSON *node,
                        struct json_position *position)
{
    size_t before = 0;
    if (!root || !count_values_before(root, node, &before))
        return false;
    const char *at = text;
    while (*(at += strcspn(at, "{[\"-0123456789tfn"))) {
        const char *end = token_end(at);
        bool is_key = *at == '"' && end[strspn(end, " \t\r\n")] == ':';
        if (!is_key && before-- == 0)
            break;
        at = end;
    }
    *position = (struct json_position){1, 1};
    for (; text < at; text++)
        *position = *text == '\n' ? (struct json_position){position->line + 1, 1}
                                  : (struct json_position){position->line, position->column + 1};
    return true;
}
