#include "issues/lines.h"

#include <ctype.h>
#include <string.h>

#include "log/log.h"
#include "report/report.h"

static void fold_case(char *text)
{
    for (; *text; text++)
        *text = (char)tolower((unsigned char)*text);
}

static void lines_add(struct lines *lines, const struct database *database, const cJSON *origin,
                      const char *source, const char *text)
{
    for (size_t length; text && *(text += strspn(text, "\r\n")); text += length) {
        length = strcspn(text, "\r\n");
        if (lines->count % 256 == 0)
            lines->items = xreallocarray(lines->items, lines->count + 256, sizeof *lines->items);
        struct line *line = &lines->items[lines->count++];
        *line = (struct line){
            .text = xstrndup(text, length),
            .source = source,
            .device = json_text(origin, "device"),
            .origin = origin,
        };
        line->decoded = log_decode_codes(database, line->text);
        line->expanded = line->decoded ? xasprintf("%s %s", line->text, line->decoded) : NULL;
        buffer_join(&lines->folded, "\n", line->expanded ? line->expanded : line->text);
    }
}

void lines_gather(struct lines *lines, const struct database *database, const cJSON *report)
{
    *lines = (struct lines){0};
    json_each(message, json_get(report, "messages"))
        lines_add(lines, database, message, json_text_or(message, "source", "log"),
                  json_text(message, "text"));
    /* What a passing or unsupported probe printed is no symptom. */
    json_each(result, json_get(report, "probes"))
        if (probe_failed(result)) {
            lines_add(lines, database, result, "probe", json_text(result, "detail"));
            lines_add(lines, database, result, "probe", json_text(result, "stderr"));
        }
    if (lines->folded.data)
        fold_case(lines->folded.data);
}

void lines_release(struct lines *lines)
{
    for (size_t index = 0; index < lines->count; index++) {
        free(lines->items[index].text);
        free(lines->items[index].decoded);
        free(lines->items[index].expanded);
    }
    free(lines->items);
    buffer_release(&lines->folded);
}

bool lines_may_hold(const struct lines *lines, const char *literal)
{
    if (!lines->count)
        return false;
    autofree char *folded = xstrdup(literal);
    fold_case(folded);
    return strstr(lines->folded.data, folded);
}
