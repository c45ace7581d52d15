#include "report/diff.h"
#include "report/markup.h"
#include "report/page.h"
#include "util/text.h"

enum {
    NAME_COLUMN = 11,
    CELL_LIMIT = 300,
    MARKDOWN_LIMIT = 50000,
};

static char *summary_of(const cJSON *diff)
{
    return xasprintf("%s -> %s. %s", json_text_or(json_get(diff, "good"), "verdict", "?"),
                     json_text_or(json_get(diff, "bad"), "verdict", "?"),
                     json_first(json_get(diff, "changes"))
                         ? "What changed, likeliest culprit first:"
                         : "Nothing changed that both reports record.");
}

void render_diff_text(const cJSON *diff, const struct text_style *style, struct buffer *out)
{
    struct page page = {.out = out, .style = style};
    autofree char *summary = summary_of(diff);
    page_put(&page, PAINT_BOLD, "%s", summary);
    page_end_line(&page);
    json_each(change, json_get(diff, "changes")) {
        const char *device = json_text(change, "device");
        autofree char *text = xasprintf("%s%s%s: %s -> %s", device ? device : "", device ? " " : "",
                                        json_text(change, "name"), json_text(change, "good"),
                                        json_text(change, "bad"));
        page_field(&page, 0, json_text(change, "kind"), NAME_COLUMN, text);
    }
}

void render_diff_markdown(const cJSON *diff, struct buffer *out)
{
    autofree char *summary = summary_of(diff);
    markdown_add_text(out, summary, CELL_LIMIT);
    buffer_add(out, "\n");
    if (json_first(json_get(diff, "changes")))
        buffer_add(out, "\n| Kind | Device | What | Good | Bad |\n|---|---|---|---|---|\n");
    json_each(change, json_get(diff, "changes")) {
        if (out->length > MARKDOWN_LIMIT) {
            buffer_add(out, "\nMore changes did not fit in one comment; --json has them all.\n");
            return;
        }
        for (const char *const *key = TEXT_LIST("kind", "device", "name", "good", "bad"); *key;
             key++) {
            buffer_add(out, "| ");
            markdown_add_text(out, json_text_or(change, *key, ""), CELL_LIMIT);
            buffer_add(out, " ");
        }
        buffer_add(out, "|\n");
    }
}
