#include "log/fields.h"

#include <stdio.h>

#include "util/text.h"

#define FORM_HEADING "### "
#define TORCH_QUESTION "torch.__version__"
#define KERNEL_QUESTION "uname -r"

const char *const question_cues[] = {FORM_HEADING, TORCH_QUESTION, KERNEL_QUESTION, NULL};

/* Whether the line prints torch's version, and no other before it. */
static bool asks_torch_version(const char *text)
{
    const char *name = strstr(text, TORCH_QUESTION);
    if (!name || name == text || !strchr(" (", name[-1]) || strstr(text, "__version__") < name)
        return false;
    const char *rest = name + strlen(TORCH_QUESTION);
    return !rest[strspn(rest, ")\"'")];
}

void question_note(struct question *question, const char *text)
{
    if (text_starts(text, FORM_HEADING)) {
        const char *heading = text + strlen(FORM_HEADING);
        snprintf(question->name, FIELD_PART, "%.*s", (int)strcspn(heading, "[(&"), heading);
    } else if (text_ends(text, KERNEL_QUESTION)) {
        snprintf(question->name, FIELD_PART, "Kernel");
    } else if (asks_torch_version(text)) {
        snprintf(question->name, FIELD_PART, "torch");
    }
}

static void field_write(char field[static FIELD_SIZE], const char *name, const char *value)
{
    memset(field, 0, FIELD_SIZE);
    snprintf(field, 2 * FIELD_PART, "%.*s: %.*s", FIELD_PART - 1, name, FIELD_PART - 3, value);
}

/* With more cells, a row compares machines or versions. */
static bool row_read(const char *text, char field[static FIELD_SIZE])
{
    autofree char *plain = xstrdup(text);
    char *end = plain;
    for (const char *at = text; *at; at++)
        if (!strchr("*`", *at))
            *end++ = *at;
    *end = '\0';
    char *rest = text_trim(plain);
    char *name = strtok_r(NULL, "|", &rest), *value = strtok_r(NULL, "|", &rest);
    if (!value || *rest)
        return false;
    field_write(field, text_trim(name), text_trim(value));
    return true;
}

bool field_read(struct question *question, struct prefix_rules *prefixes, const struct line *line,
                char field[static FIELD_SIZE])
{
    size_t length = bytes_length_less_spaces(line->text, line->length);
    bool is_row = length < FIELD_SIZE && bytes_end_with(line->text, length, "|");
    if (!is_row && !*question->name)
        return false;
    const char *text = line->text + prefix_length(prefixes, line->text, line->length);
    if (!*text)
        return false;
    if (!is_row)
        field_write(field, question->name, text);
    *question->name = '\0';
    return !is_row || row_read(text, field);
}
