#include "issues/template.h"

#include <ctype.h>
#include <string.h>

#include "report/report.h"
#include "util/text.h"

#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

enum {
    VALUE_LIMIT = 400
};

const char *template_next_name(const char *text, size_t *length)
{
    for (const char *brace = text; (brace = strchr(brace, '{')); brace++) {
        const char *name = brace + 1;
        *length = strspn(name, LETTERS_AND_DIGITS "._-+");
        /* The dot tells a fact from the shell's ${NAME}. */
        if (name[*length] == '}' && islower((unsigned char)*name) && memchr(name, '.', *length))
            return name;
    }
    return NULL;
}

static bool plain_for_a_shell(const char *value)
{
    /* A tilde comes from redaction, and stands for the same directory. */
    const char *rest = value + text_starts(value, "~/");
    return *value && *value != '-' && !rest[strspn(rest, LETTERS_AND_DIGITS "._-+/:=,@")];
}

/* False if a placeholder had to stand in for the value. */
static bool add_value(struct buffer *out, const char *name, const cJSON *value,
                      enum template_use use)
{
    autofree char *whole = value && !cJSON_IsNull(value) ? json_display(value) : NULL;
    if (!whole ||
        (use == TEMPLATE_COMMAND && (!plain_for_a_shell(whole) || strlen(whole) > VALUE_LIMIT))) {
        buffer_printf(out, "<%s>", strrchr(name, '.') + 1);
        return false;
    }
    autofree char *shown = text_shorten(whole, VALUE_LIMIT);
    buffer_add(out, shown);
    return true;
}

struct filling {
    enum template_use use;
    const cJSON *report, *device;
};

static bool add_filled(struct buffer *out, const char *start, size_t size,
                       const struct filling *filling)
{
    autofree char *part = xstrndup(start, size);
    const char *text = part;
    bool complete = true;
    size_t length;
    for (const char *at; (at = template_next_name(text, &length)); text = at + length + 1) {
        autofree char *name = xstrndup(at, length);
        buffer_append(out, text, (size_t)(at - 1 - text));
        const cJSON *owner = text_starts(name, "device.") ? filling->device : filling->report;
        complete &= add_value(out, name, fact_value(owner, name), filling->use);
    }
    buffer_add(out, text);
    return complete;
}

char *template_fill(const char *text, enum template_use use, const cJSON *report,
                    const cJSON *device)
{
    const struct filling filling = {use, report, device};
    autobuffer out = {0};
    for (const char *open, *close;
         use == TEMPLATE_PROSE && (open = strstr(text, "[[")) && (close = strstr(open, "]]"));
         text = close + 2) {
        add_filled(&out, text, (size_t)(open - text), &filling);
        size_t before = out.length;
        if (!add_filled(&out, open + 2, (size_t)(close - open - 2), &filling))
            buffer_truncate(&out, before);
    }
    add_filled(&out, text, strlen(text), &filling);
    return buffer_steal(&out);
}
