#include <string.h>

#include "issues/vocabulary.h"
#include "report/describe.h"
#include "report/render.h"
#include "util/text.h"

enum {
    ANNOTATION_LIMIT = 9, /* with the verdict's, the ten that GitHub shows for a step */
    TEXT_LIMIT = 1000,
};

static void add_escaped(struct buffer *out, const char *text, const char *special)
{
    autofree char *shortened = text_shorten(text, TEXT_LIMIT);
    autofree char *printable = text_printable(shortened);
    for (const char *at = printable; *at; at++)
        if (strchr(special, *at))
            buffer_printf(out, "%%%02X", *at);
        else
            buffer_append(out, at, 1);
}

static void add_annotation(struct buffer *out, const char *level, const char *title,
                           const char *const *lines)
{
    buffer_printf(out, "::%s title=", level);
    add_escaped(out, title, "%:,");
    buffer_add(out, "::");
    for (; *lines; lines++) {
        add_escaped(out, *lines, "%");
        buffer_add(out, lines[1] ? "%0A" : "\n");
    }
}

void render_annotations(const cJSON *report, struct buffer *out)
{
    size_t count = 0;
    json_each(finding, json_get(report, "findings")) {
        bool error = finding_counts_as(finding, "error");
        if ((!error && !finding_counts_as(finding, "warning")) || json_get(finding, "symptom_of") ||
            count++ >= ANNOTATION_LIMIT)
            continue;
        autofree char *title = xasprintf("xpu-doctor: %s", json_text_or(finding, "id", "?"));
        autofree char *seen = describe_evidence(json_first(json_get(finding, "evidence")));
        add_annotation(out, error ? "error" : "warning", title,
                       TEXT_LIST(json_text_or(finding, "title", ""), seen,
                                 json_text_or(json_get(finding, "remedy"), "summary", "")));
    }
    if (describe_action(report)) {
        autofree char *title = xasprintf("xpu-doctor: %s", json_text_or(report, "verdict", "?"));
        autofree char *action = xasprintf("Action: %s.", describe_action(report));
        add_annotation(out, "error", title, TEXT_LIST(describe_verdict(report), action));
    }
}

void defuse_workflow_commands(struct buffer *text)
{
    autofree char *given = buffer_steal(text);
    bool line_start = true;
    for (const char *at = given; *at; at++) {
        if ((line_start && text_starts(at, "::")) ||
            (at - given >= 2 && text_starts(at - 2, "##[")))
            buffer_add(text, "\\");
        /* The runner skips any white space, Unicode's too, before it looks for "::". */
        line_start = *at == '\n' || (line_start && (*at == ' ' || (*at & 0x80)));
        buffer_append(text, at, 1);
    }
}
