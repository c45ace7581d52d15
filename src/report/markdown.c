#include <string.h>

#include "issues/vocabulary.h"
#include "report/describe.h"
#include "report/layers.h"
#include "report/markup.h"
#include "report/render.h"
#include "report/report.h"
#include "util/text.h"

enum {
    COMMENT_LIMIT = 65536,
    CLOSING_ROOM = 2048, /* for the ends of sections, and the note that something was left out */
    CELL_LIMIT = 300,
    PROSE_LIMIT = 1500,
    BLOCK_LIMIT = 3000,
    FINDINGS_UNFOLDED = 3,
    FINDINGS_BUDGET = 24000,
};

/* Text is added in whole pieces, so that what fits is still well formed. */
struct document {
    struct buffer *out;
    size_t limit;
    size_t left_out;
};

static void document_add(struct document *document, struct buffer *piece)
{
    if (document->out->length + piece->length <= document->limit)
        buffer_add(document->out, buffer_text(piece));
    else
        document->left_out++;
    buffer_truncate(piece, 0);
}

static void add_row(struct document *document, const char *const *cells)
{
    autobuffer row = {0};
    for (; *cells; cells++) {
        buffer_add(&row, "| ");
        markdown_add_text(&row, *cells, CELL_LIMIT);
        buffer_add(&row, " ");
    }
    buffer_add(&row, "|\n");
    document_add(document, &row);
}

static void add_paragraph(struct buffer *out, const char *lead, const char *text)
{
    if (!text)
        return;
    buffer_add(out, lead);
    markdown_add_text(out, text, PROSE_LIMIT);
    buffer_add(out, "\n\n");
}

static void add_references(struct buffer *out, const cJSON *finding)
{
    json_each(reference, json_get(finding, "references")) {
        const char *url = cJSON_GetStringValue(reference);
        autofree char *printable = url ? text_printable(url) : NULL;
        /* In a code span it sends no notice to every thread that it names. */
        if (url && !strchr(printable, '`'))
            buffer_printf(out, "- `%s`\n", printable);
    }
    buffer_add(out, "\n");
}

static void add_finding(struct document *document, const cJSON *finding)
{
    autobuffer piece = {0}, evidence = {0};
    autofree char *label = xasprintf("%s %s%s: %s", json_text_or(finding, "certainty", ""),
                                     json_text_or(finding, "severity", ""),
                                     json_true(finding, "waived") ? " (waived)" : "",
                                     json_text_or(finding, "title", ""));
    autofree char *place = xasprintf("%s, layer %s, %s", json_text_or(finding, "id", "?"),
                                     json_text_or(finding, "layer", "?"),
                                     json_text_or(finding, "device", "whole machine"));
    add_paragraph(&piece, "#### ", label);
    add_paragraph(&piece, "Finding ", place);
    add_paragraph(&piece, "A symptom of ", json_text(finding, "symptom_of"));
    add_paragraph(&piece, "**Cause:** ", json_text(finding, "cause"));
    json_each(item, json_get(finding, "evidence")) {
        autofree char *text = describe_evidence(item);
        buffer_printf(&evidence, "%s%s\n", json_is(item, "kind", "unknown") ? "unknown: " : "",
                      text);
    }
    markdown_add_block(&piece, buffer_text(&evidence), BLOCK_LIMIT);

    const cJSON *remedy = json_get(finding, "remedy");
    autofree char *commands = describe_commands(remedy);
    autofree char *trial = describe_trial(remedy);
    add_paragraph(&piece, "**Fix:** ", json_text(remedy, "summary"));
    markdown_add_block(&piece, commands, BLOCK_LIMIT);
    add_paragraph(&piece, "**Trial:** ", trial);
    if (!finding_firm(finding) && json_text(finding, "distinguish")) {
        buffer_add(&piece, "**To confirm:**\n\n");
        markdown_add_block(&piece, json_text(finding, "distinguish"), BLOCK_LIMIT);
    }
    add_references(&piece, finding);
    document_add(document, &piece);
}

static void fold_open(struct document *document, const char *summary, const char *table_head)
{
    buffer_printf(document->out, "\n<details><summary>%s</summary>\n\n%s", summary, table_head);
}

static void fold_close(struct document *document)
{
    buffer_add(document->out, "\n</details>\n");
}

static void add_findings(struct document *document, const cJSON *findings)
{
    /* The machine's facts must find room too. */
    struct document part = {document->out, document->out->length + FINDINGS_BUDGET, 0};
    part.limit = part.limit < document->limit ? part.limit : document->limit;
    size_t shown = 0;
    bool folded = false;
    json_each(finding, findings) {
        bool minor = json_is(finding, "severity", "note") || !finding_firm(finding) ||
                     json_get(finding, "symptom_of");
        if (!folded && shown && (minor || shown == FINDINGS_UNFOLDED)) {
            fold_open(&part, "More findings", "");
            folded = true;
        }
        add_finding(&part, finding);
        shown++;
    }
    if (folded)
        fold_close(&part);
    document->left_out += part.left_out;
}

static void add_layer(const struct layer_line *line, void *document)
{
    add_row(document, TEXT_LIST(line->label, line->state_name, line->detail));
}

static void add_summary(struct document *document, const cJSON *report)
{
    autofree char *database = describe_database(json_get(report, "database"));
    autofree char *made = xasprintf("%s (xpu-doctor %s %s, %s)", describe_verdict(report),
                                    json_text_or(json_get(report, "tool"), "version", "?"),
                                    json_text_or(json_get(report, "run"), "command", ""), database);
    add_paragraph(document->out, "### xpu-doctor: ", json_text_or(report, "verdict", "?"));
    add_paragraph(document->out, "", made);
    add_paragraph(document->out, "**Action:** ", describe_action(report));
    if (!json_first(json_get(report, "devices")) && !fact_true(report, "run.live"))
        return;

    buffer_add(document->out, "| Part | State | Details |\n|---|---|---|\n");
    struct document part = {document->out, document->out->length + FINDINGS_BUDGET / 2, 0};
    json_each(device, json_get(report, "devices")) {
        autofree char *description = describe_device(device);
        add_row(&part, TEXT_LIST(json_text_or(device, "id", "?"),
                                 json_text_or(device, "verdict", "?"), description));
    }
    layers_visit(report, add_layer, &part);
    const char *system = fact_text(report, "os.name");
    if (system)
        add_row(&part, TEXT_LIST("System", "", system));
    buffer_add(document->out, "\n");
    document->left_out += part.left_out;
}

static void add_facts(struct document *document, const cJSON *owner)
{
    json_each(fact, json_get(owner, "facts")) {
        const cJSON *value = json_get(fact, "value");
        if (cJSON_IsNull(value) || !fact->string)
            continue;
        autofree char *shown = value ? json_display(value)
                                     : xasprintf("unknown: %s", json_text_or(fact, "missing", "?"));
        add_row(document, TEXT_LIST(json_text_or(owner, "id", ""), fact->string, shown));
    }
}

static void add_machine(struct document *document, const cJSON *report)
{
    fold_open(document, "Machine, packages and libraries",
              "| Device | Fact | Value |\n|---|---|---|\n");
    add_facts(document, report);
    json_each(device, json_get(report, "devices"))
        add_facts(document, device);
    json_each(device, json_get(report, "other_devices")) {
        autofree char *description = describe_device(device);
        add_row(document, TEXT_LIST(json_text_or(device, "id", "?"), "not selected", description));
    }
    fold_close(document);
}

static void add_results(struct document *document, const cJSON *report, bool failed)
{
    json_each(result, json_get(report, "probes")) {
        autofree char *text = describe_result(result);
        if (probe_failed(result) == failed)
            add_row(document, TEXT_LIST(json_text_or(result, "device", ""), text));
    }
}

static void add_probes(struct document *document, const cJSON *report)
{
    if (!json_first(json_get(report, "probes")))
        return;
    struct document part = {document->out, document->out->length + FINDINGS_BUDGET / 2, 0};
    part.limit = part.limit < document->limit ? part.limit : document->limit;
    fold_open(&part, "Probes and benchmark", "| Device | Result |\n|---|---|\n");
    add_results(&part, report, true);
    json_each(benchmark, json_get(report, "benchmarks")) {
        autofree char *figures = describe_benchmark(benchmark);
        autofree char *text = xasprintf("training: %s", figures);
        add_row(&part, TEXT_LIST(json_text_or(benchmark, "device", ""), text));
    }
    add_results(&part, report, false);
    fold_close(&part);
    document->left_out += part.left_out;
}

static void add_output(struct document *document, const cJSON *report)
{
    autobuffer lines = {0}, piece = {0};
    json_each(message, json_get(report, "messages"))
        buffer_printf(&lines, "%s: %s\n", json_text_or(message, "source", "log"),
                      json_text_or(message, "text", ""));
    bool any = lines.length;
    json_each(result, json_get(report, "probes"))
        any |= probe_failed(result) && json_text(result, "stderr");
    if (!any)
        return;
    fold_open(document, "Driver output and log lines", "");
    json_each(result, json_get(report, "probes"))
        if (probe_failed(result) && json_text(result, "stderr")) {
            autofree char *name = describe_probe_name(result);
            add_paragraph(&piece, "stderr of ", name);
            markdown_add_block(&piece, json_text(result, "stderr"), BLOCK_LIMIT);
            document_add(document, &piece);
        }
    markdown_add_block(&piece, buffer_text(&lines), 2 * BLOCK_LIMIT);
    document_add(document, &piece);
    fold_close(document);
}

static void add_binaries(struct document *document, const cJSON *binaries)
{
    if (!json_first(binaries))
        return;
    fold_open(document, "Device code", "| File | Target | Outcome |\n|---|---|---|\n");
    json_each(binary, binaries)
        json_each(target, json_get(binary, "targets"))
            add_row(document, TEXT_LIST(json_text_or(binary, "path", "?"),
                                        json_text_or(target, "target", "?"),
                                        json_text_or(target, "outcome", "?")));
    fold_close(document);
}

void render_markdown(const cJSON *report, struct buffer *out)
{
    struct document document = {out, out->length + COMMENT_LIMIT - CLOSING_ROOM, 0};
    add_summary(&document, report);
    add_findings(&document, json_get(report, "findings"));
    add_probes(&document, report);
    add_machine(&document, report);
    add_output(&document, report);
    add_binaries(&document, json_get(report, "binaries"));
    if (document.left_out)
        buffer_printf(
            out,
            "\n%zu items did not fit in one comment; the JSON report (-o FILE) has them all.\n",
            document.left_out);
}
