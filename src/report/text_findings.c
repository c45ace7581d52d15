#include "issues/own_findings.h"
#include "issues/vocabulary.h"
#include "report/describe.h"
#include "report/text_parts.h"
#include "util/text.h"

/* Without --verbose, so that the first finding stays on the screen. */
enum {
    FINDINGS_WITH_FIX = 3,
    CANDIDATES_LISTED = 5,
    EVIDENCE_SHOWN = 3,
    EVIDENCE_LENGTH = 400,
    INDENT = 2,
};

static void add_heading(struct page *page, const cJSON *finding, bool name_device)
{
    const char *severity = json_text_or(finding, "severity", "note");
    bool firm = finding_firm(finding), waived = json_true(finding, "waived");
    page_put(page, firm && !waived ? paint_for(severity) : PAINT_DIM, "%s",
             waived ? "waived"
             : firm ? severity
                    : "possible");
    page_tab(page, TEXT_COLUMN);
    page_wrap(page, firm ? PAINT_BOLD : PAINT_PLAIN, TEXT_COLUMN,
              json_text_or(finding, "title", ""));

    autobuffer tag = {0};
    buffer_printf(&tag, " [%s", json_text_or(finding, "id", "?"));
    if (json_is(finding, "certainty", "likely"))
        buffer_add(&tag, ", likely");
    if (name_device && json_text(finding, "device"))
        buffer_join(&tag, ", ", json_text(finding, "device"));
    buffer_add(&tag, "]");
    page_wrap(page, PAINT_DIM, TEXT_COLUMN, tag.data);
    page_end_line(page);
}

/* Quoted lines and probe results say more to a reader than the facts around them. */
static void add_evidence(struct page *page, const cJSON *finding, const char *label,
                         const char *const *kinds, size_t limit)
{
    size_t shown = 0;
    for (; *kinds; kinds++)
        json_each(item, json_get(finding, "evidence")) {
            bool minor = shown >= limit || text_starts(json_text(item, "fact"), "log.");
            if (!json_is(item, "kind", *kinds) || (minor && !page->style->verbose))
                continue;
            autofree char *whole = describe_evidence(item);
            autofree char *text = text_shorten(whole, EVIDENCE_LENGTH);
            page_field(page, INDENT, shown++ ? "" : label, TEXT_COLUMN,
                       page->style->verbose ? whole : text);
        }
}

static void add_fix(struct page *page, const cJSON *finding)
{
    const cJSON *remedy = json_get(finding, "remedy");
    autofree char *commands = describe_commands(remedy);
    autofree char *trial = describe_trial(remedy);
    page_field(page, INDENT, "Fix", TEXT_COLUMN, json_text(remedy, "summary"));
    page_verbatim(page, PAINT_BOLD, TEXT_COLUMN + INDENT, commands);
    page_field(page, INDENT, "Trial", TEXT_COLUMN, trial);
}

static void add_details(struct page *page, const cJSON *finding)
{
    page_field(page, INDENT, "Cause", TEXT_COLUMN, json_text(finding, "cause"));
    add_evidence(page, finding, "Seen", TEXT_LIST("message", "probe", "fact"), EVIDENCE_SHOWN);
    add_evidence(page, finding, "Unknown", TEXT_LIST("unknown"), 1);
    add_fix(page, finding);
    json_each(reference, json_get(finding, "references")) {
        page_field(page, INDENT, "Link", TEXT_COLUMN, cJSON_GetStringValue(reference));
        if (!page->style->verbose)
            break;
    }
    if (page->style->verbose)
        page_field(page, INDENT, "Standing", TEXT_COLUMN, json_text(finding, "established"));
}

/* One command for the whole list of candidates: that of the likeliest which has one. */
static void add_distinguishing_command(struct page *page, const cJSON *findings)
{
    json_each(finding, findings) {
        if (finding_counts_as(finding, "error") && !json_is(finding, "id", UNEXPLAINED_FAILURE))
            return;
        if (finding_firm(finding) || !json_text(finding, "distinguish"))
            continue;
        page_put(page, PAINT_PLAIN, "To confirm it, or tell the candidates apart, run:");
        page_end_line(page);
        page_verbatim(page, PAINT_BOLD, INDENT, json_text(finding, "distinguish"));
        return;
    }
}

enum depth {
    DEPTH_HEADING,
    DEPTH_FIX,
    DEPTH_FULL,
};

static enum depth depth_for(const cJSON *finding, const cJSON *report, size_t position)
{
    const cJSON *findings = json_get(report, "findings");
    bool fault = finding_counts_as(finding, "error") || finding_counts_as(finding, "warning");
    /* Whoever asks about a text wants the best answer, even if it is "harmless" or "perhaps". */
    if (position == 0 && (fault || json_is(json_get(report, "run"), "command", "explain")))
        return DEPTH_FULL;
    if (json_find(findings, "id", json_text(finding, "id")) != finding)
        return DEPTH_HEADING;
    return (fault && position < FINDINGS_WITH_FIX) || json_get(json_get(finding, "remedy"), "trial")
               ? DEPTH_FIX
               : DEPTH_HEADING;
}

void text_add_findings(struct page *page, const cJSON *report)
{
    const cJSON *findings = json_get(report, "findings");
    bool verbose = page->style->verbose, gap = true;
    bool name_device = cJSON_GetArraySize(json_get(report, "devices")) > 1;
    size_t position = 0, candidates = 0, hidden = 0;
    json_each(finding, findings) {
        bool folded = json_get(finding, "symptom_of");
        if (!verbose && !finding_firm(finding) && (folded || candidates++ >= CANDIDATES_LISTED)) {
            hidden++;
        } else if (!verbose && folded) {
            page_field(page, INDENT, "Explains", TEXT_COLUMN, json_text(finding, "title"));
        } else {
            enum depth depth = verbose ? DEPTH_FULL : depth_for(finding, report, position++);
            if (gap || verbose)
                page_end_line(page);
            add_heading(page, finding, name_device);
            page_field(page, INDENT, "Due to", TEXT_COLUMN, json_text(finding, "symptom_of"));
            if (depth != DEPTH_HEADING)
                (depth == DEPTH_FULL ? add_details : add_fix)(page, finding);
            gap = depth == DEPTH_FULL;
        }
    }
    if (hidden) {
        page_put(page, PAINT_DIM, "%zu less likely %s left out; --verbose shows everything.",
                 hidden, hidden == 1 ? "cause is" : "causes are");
        page_end_line(page);
    }
    add_distinguishing_command(page, findings);
}
