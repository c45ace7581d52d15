#include <string.h>

#include "tests/driver/driver.h"
#include "util/text.h"

struct line *lines_read(const char *variable)
{
    const char *value = getenv(variable);
    autofree char *copy = xstrdup(value ? value : "");
    struct line *lines = xcalloc(strlen(copy) + 1, sizeof(*lines));
    struct line *line = lines;
    char *rest = NULL;
    for (char *words = strtok_r(copy, "\n", &rest); words; words = strtok_r(NULL, "\n", &rest)) {
        char *text = strstr(words, " text=");
        if (text) {
            line->text = xstrdup(text + strlen(" text="));
            *text = '\0';
        }
        line++->words = xasprintf("%s ", words);
    }
    return lines;
}

bool line_starts(const struct line *line, const char *word)
{
    return text_starts(line->words, word) && line->words[strlen(word)] == ' ';
}

char *line_value(const struct line *line, const char *key, const char *fallback)
{
    autofree char *prefix = xasprintf(" %s=", key);
    const char *value = strstr(line->words, prefix);
    if (!value)
        return fallback ? xstrdup(fallback) : NULL;
    value += strlen(prefix);
    return xstrndup(value, strcspn(value, " "));
}

uint64_t line_number(const struct line *line, const char *key, uint64_t fallback)
{
    autofree char *value = line_value(line, key, NULL);
    return value ? strtoull(value, NULL, 0) : fallback;
}

bool line_has(const struct line *line, const char *key, const char *value)
{
    autofree char *given = line_value(line, key, NULL);
    return text_is(given, value);
}
