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

static void add_value(struct buffer *out, const char *name, const cJSON *value,
                      enum template_use use)
{
    autofree char *whole = value && !cJSON_IsNull(value) ? json_display(value) : NULL;
    if (whole &&
        (use == TEMPLATE_PROSE || (plain_for_a_shell(whole) && strlen(whole) < VALUE_LIMIT))) {
        autofree char *shown = text_shorten(whole, VALUE_LIMIT);
        buffer_add(out, shown);
    } else {
        buffer_printf(out, "<%s>", strrchr(name, '.') + 1);
    }
}

char *template_fill(const char *text, enum template_use use, const cJSON *report,
                    const cJSON *device)
{
    autobuffer out = {0};
    size_t length;
    for (const char *at; (at = template_next_name(text, &length)); text = at + length + 1) {
        autofree char *name = xstrndup(at, length);
        buffer_append(&out, text, (size_t)(at - 1 - text));
        add_value(&out, name, fact_value(text_starts(name, "device.") ? device : report, name),
                  use);
    }
    buffer_add(&out, text);
    return buffer_steal(&out);
}
