#include "issues/vocabulary.h"
#include "report/describe.h"
#include "report/text_parts.h"
#include "util/text.h"

/* Without --verbose, so that the first finding stays on the screen. */
enum {
    FINDINGS_IN_FULL = 2,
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
            if (!json_is(item, "kind", *kinds) || (shown >= limit && !page->style->verbose))
                continue;
            autofree char *whole = describe_evidence(item);
            autofree char *text = text_shorten(whole, EVIDENCE_LENGTH);
            page_field(page, INDENT, shown++ ? "" : label, TEXT_COLUMN,
                       page->style->verbose ? whole : text);
        }
}

static void add_details(struct page *page, const cJSON *finding)
{
    page_field(page, INDENT, "Cause", TEXT_COLUMN, json_text(finding, "cause"));
    add_evidence(page, finding, "Seen", TEXT_LIST("message", "probe", "fact"), EVIDENCE_SHOWN);
    add_evidence(page, finding, "Unknown", TEXT_LIST("unknown"), 1);

    const cJSON *remedy = json_get(finding, "remedy");
    autofree char *commands = describe_commands(remedy);
    autofree char *trial = describe_trial(remedy);
    page_field(page, INDENT, "Fix", TEXT_COLUMN, json_text(remedy, "summary"));
    page_verbatim(page, PAINT_BOLD, TEXT_COLUMN + INDENT, commands);
    page_field(page, INDENT, "Trial", TEXT_COLUMN, trial);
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
        if (finding_counts_as(finding, "error") &&
            !text_has(json_text(finding, "id"), "unexplained"))
            return;
        if (finding_firm(finding) || !json_text(finding, "distinguish"))
            continue;
        page_put(page, PAINT_PLAIN, "To confirm it, or tell the candidates apart, run:");
        page_end_line(page);
        page_verbatim(page, PAINT_BOLD, INDENT, json_text(finding, "distinguish"));
        return;
    }
}

struct tally {
    size_t in_full, candidates, hidden;
};

static bool deserves_details(const cJSON *finding, const cJSON *findings, const cJSON *report,
                             const struct tally *tally)
{
    if (json_find(findings, "id", json_text(finding, "id")) != finding)
        return false;
    if (json_get(json_get(finding, "remedy"), "trial"))
        return true;
    if (finding_counts_as(finding, "error") || finding_counts_as(finding, "warning"))
        return tally->in_full < FINDINGS_IN_FULL;
    /* Whoever asks about a text wants the best answer, even if it is "harmless" or "perhaps". */
    return finding == findings->child && json_is(json_get(report, "run"), "command", "explain");
}

void text_add_findings(struct page *page, const cJSON *report)
{
    const cJSON *findings = json_get(report, "findings");
    bool verbose = page->style->verbose, gap = true;
    bool name_device = cJSON_GetArraySize(json_get(report, "devices")) > 1;
    struct tally tally = {0};
    json_each(finding, findings) {
        bool folded = json_get(finding, "symptom_of");
        if (!verbose && !finding_firm(finding) &&
            (folded || tally.candidates++ >= CANDIDATES_LISTED)) {
            tally.hidden++;
        } else if (!verbose && folded) {
            page_field(page, INDENT, "Explains", TEXT_COLUMN, json_text(finding, "title"));
        } else {
            bool in_full = verbose || deserves_details(finding, findings, report, &tally);
            if (gap || in_full)
                page_end_line(page);
            add_heading(page, finding, name_device);
            page_field(page, INDENT, "Due to", TEXT_COLUMN, json_text(finding, "symptom_of"));
            if (in_full)
                add_details(page, finding);
            tally.in_full += in_full;
            gap = in_full;
        }
    }
    if (tally.hidden) {
        page_put(page, PAINT_DIM, "%zu less likely %s left out; --verbose shows everything.",
                 tally.hidden, tally.hidden == 1 ? "cause is" : "causes are");
        page_end_line(page);
    }
    add_distinguishing_command(page, findings);
}
