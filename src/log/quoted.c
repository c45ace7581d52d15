#include "log/quoted.h"

#include <ctype.h>
#include <string.h>

#include "issues/own_findings.h"
#include "log/cues.h"
#include "log/quoted_forms.h"
#include "report/report.h"
#include "util/regex.h"
#include "util/text.h"

#define DEEP_INDENT "          "

enum {
    NEAR_LINES = 20,
    LEAST_INDENT = 2,
    LONGEST_HEADING = 1000,
    LONGEST_BLOCK = 8000, /* more than a report has in one: its fence was cut off */
    MOST_FINDINGS = 100,
};

/* The report that is being read. */
struct quotation {
    enum quoted_format format;
    bool sure, is_answer;
    bool unbroken;           /* by a line that is not its own */
    size_t position, number; /* of its last line; 0 outside a report */
    size_t margin;           /* the blanks before a line that is not indented */
    size_t block_length;     /* so far; 0 outside a code block */
    size_t fence_length, heading_number;
    cJSON *last_finding;
};

struct quoted_reader {
    const struct database *database;
    struct prefix_rules *prefixes;
    struct cue_set cues;
    struct regex **forms, *finding_patterns[QUOTED_FORMATS]; /* compiled when first needed */
    const char *file;
    struct quotation quotation;
    struct buffer heading;
    cJSON *findings;
};

/* A line without its prefix. */
struct body {
    const char *text;
    size_t length, blanks_before, number;
    bool is_wrapper;
};

struct quoted_reader *quoted_reader_new(const struct database *database,
                                        struct literal_set *literals, struct prefix_rules *prefixes)
{
    struct quoted_reader *reader = xcalloc(1, sizeof *reader);
    reader->database = database;
    reader->prefixes = prefixes;
    reader->forms = xcalloc(quoted_form_count, sizeof(struct regex *));
    reader->findings = cJSON_CreateArray();
    for (size_t index = 0; index < quoted_form_count; index++)
        if (quoted_forms[index].cues)
            cue_set_add(&reader->cues, literals, quoted_forms[index].cues);
    return reader;
}

void quoted_reader_free(struct quoted_reader *reader)
{
    for (size_t index = 0; index < quoted_form_count; index++)
        regex_free(reader->forms[index]);
    for (size_t format = 0; format < QUOTED_FORMATS; format++)
        regex_free(reader->finding_patterns[format]);
    free(reader->forms);
    cue_set_release(&reader->cues);
    buffer_release(&reader->heading);
    cJSON_Delete(reader->findings);
    free(reader);
}

static void quotation_close(struct quoted_reader *reader)
{
    reader->quotation = (struct quotation){0};
    buffer_truncate(&reader->heading, 0);
}

void quoted_reader_start_file(struct quoted_reader *reader, const char *file)
{
    quotation_close(reader);
    reader->file = file;
}

static void finding_note(struct quoted_reader *reader, const struct regex *match)
{
    struct quotation *quotation = &reader->quotation;
    /* Linters also end a line with a rule's name in brackets. */
    autofree char *id = regex_named_group(match, "id");
    quotation->sure |=
        own_finding_exists(id) || json_find(database_issues(reader->database), "id", id);
    if (!quotation->sure || cJSON_GetArraySize(reader->findings) == MOST_FINDINGS)
        return;
    cJSON *finding = quotation->last_finding = json_append_object(reader->findings);
    autofree char *guess = regex_named_group(match, "guess");
    json_set_text(finding, "certainty", guess ? guess : "confirmed");
    for (const char *const *name = TEXT_LIST("id", "severity", "certainty", "title"); *name;
         name++) {
        autofree char *value = regex_named_group(match, *name);
        autofree char *shortened = value ? text_shorten(value, LONGEST_HEADING) : NULL;
        json_set_text(finding, *name, shortened);
    }
    json_set_text(finding, "file", reader->file);
    json_set_number(finding, "line", (double)quotation->heading_number);
    json_set_bool(finding, "from_text", quotation->is_answer);
}

/* A heading may wrap, and a line of minified JSON holds many. */
static void heading_extend(struct quoted_reader *reader, const struct body *body)
{
    struct buffer *heading = &reader->heading;
    enum quoted_format format = reader->quotation.format;
    struct regex *pattern =
        regex_builtin_once(&reader->finding_patterns[format], quoted_finding_patterns[format]);
    buffer_printf(heading, "%s%.*s", heading->length ? " " : "", (int)body->length, body->text);
    size_t start, end = 0;
    while (regex_search(pattern, heading->data, heading->length, end) &&
           regex_span(pattern, 0, &start, &end))
        finding_note(reader, pattern);
    if (end || heading->length > LONGEST_HEADING)
        buffer_truncate(heading, 0);
}

static bool quotation_is_in(const struct quotation *quotation, enum quoted_format format)
{
    return quotation->position && quotation->format == format;
}

static bool form_in_reach(const struct quoted_form *form, const struct quotation *quotation,
                          const struct body *body)
{
    if (form->cues)
        return true;
    if (!quotation_is_in(quotation, form->format))
        return false;
    if (form->reach == REACH_NEAR)
        return quotation->sure;
    return quotation->unbroken &&
           (form->reach != REACH_SAME_LINE || body->number == quotation->number) &&
           (form->reach != REACH_OUTDENTED || body->blanks_before < quotation->margin) &&
           (form->reach != REACH_INDENTED ||
            body->blanks_before >= quotation->margin + LEAST_INDENT);
}

static void form_apply(struct quoted_reader *reader, const struct quoted_form *form,
                       const struct body *body)
{
    struct quotation *quotation = &reader->quotation;
    if (!quotation_is_in(quotation, form->format)) {
        quotation_close(reader);
        quotation->format = form->format;
        quotation->position = 1;
    }
    if (form->cues)
        quotation->margin = body->blanks_before;
    quotation->unbroken = true;
    quotation->sure |= form->reach == REACH_ANYWHERE || form->meanings & MEANS_SURE;
    if (form->meanings & (MEANS_ANSWER | MEANS_MACHINE))
        quotation->is_answer = form->meanings & MEANS_ANSWER;
    if (form->meanings & MEANS_SET_ASIDE)
        cJSON_Delete(cJSON_DetachItemViaPointer(reader->findings, steal(quotation->last_finding)));
    if (form->meanings & MEANS_HEADING) {
        buffer_truncate(&reader->heading, 0);
        quotation->heading_number = body->number;
        quotation->last_finding = NULL;
    }
}

/*
 * Whether the line opens, closes or lies in one of a Markdown report's code blocks. A browser
 * copies no fences, but a finding's evidence still lies between its cause and its fix.
 */
static bool code_block_follow(struct quotation *quotation, const struct line *line, size_t prefix)
{
    const char *fence = memmem(line->text, prefix, "```", strlen("```"));
    size_t fence_length = fence ? strspn(fence, "`") : 0;
    if (quotation->block_length) {
        bool closes = quotation->fence_length ? fence_length >= quotation->fence_length
                                              : text_starts(line->text + prefix, "Fix: ");
        quotation->block_length += line->length;
        if (closes || quotation->block_length > LONGEST_BLOCK)
            quotation->block_length = 0;
        return true;
    }
    if (quotation->format == QUOTED_MARKDOWN && quotation->unbroken && quotation->sure &&
        (fence ? text_is(fence + fence_length, "text")
               : text_starts(line->text + prefix, "Cause: "))) {
        quotation->fence_length = fence_length;
        quotation->block_length = line->length;
    }
    return quotation->block_length;
}

static struct body body_after(const struct line *line, size_t prefix)
{
    struct body body = {.text = line->text + prefix,
                        .length =
                            bytes_length_less_spaces(line->text + prefix, line->length - prefix),
                        .number = line->number,
                        .is_wrapper = line->kind == LINE_WRAPPER};
    while (body.blanks_before < prefix &&
           isblank((unsigned char)line->text[prefix - body.blanks_before - 1]))
        body.blanks_before++;
    /* A quoted line starts with FILE:NUMBER:, which is taken for a prefix, indent and all. */
    if (memmem(line->text, prefix, DEEP_INDENT, strlen(DEEP_INDENT)))
        body.blanks_before += strlen(DEEP_INDENT);
    return body;
}

static enum quoted_line body_classify(struct quoted_reader *reader, const struct body *body)
{
    struct quotation *quotation = &reader->quotation;
    unsigned meanings = 0;
    bool matched = false;
    for (size_t index = 0; index < quoted_form_count; index++) {
        const struct quoted_form *form = &quoted_forms[index];
        if (form_in_reach(form, quotation, body) &&
            regex_search(regex_builtin_once(&reader->forms[index], form->pattern), body->text,
                         body->length, 0)) {
            form_apply(reader, form, body);
            meanings |= form->meanings;
            matched = true;
        }
    }
    quotation->unbroken &= matched || body->is_wrapper;
    if (meanings & MEANS_HEADING || (matched && reader->heading.length && !body->is_wrapper))
        heading_extend(reader, body);
    if (!matched || !quotation->sure)
        return NOT_QUOTED;
    /* What "explain" took for a fact, it took from a text. */
    bool has_facts = meanings & MEANS_FACTS && !quotation->is_answer;
    if (meanings & MEANS_END)
        quotation_close(reader);
    return has_facts ? QUOTED_FACTS : QUOTED_WORDS;
}

enum quoted_line quoted_reader_offer(struct quoted_reader *reader, const struct line *line,
                                     const struct literal_hit *hits, size_t hit_count)
{
    struct quotation *quotation = &reader->quotation;
    if (quotation->position && line->position > quotation->position + NEAR_LINES)
        quotation_close(reader);
    if (!quotation->position && !cue_set_is_hit(&reader->cues, hits, hit_count))
        return NOT_QUOTED;

    size_t prefix = prefix_length(reader->prefixes, line->text, line->length);
    struct body body = body_after(line, prefix);
    enum quoted_line kind = NOT_QUOTED;
    if (code_block_follow(quotation, line, prefix))
        kind = QUOTED_WORDS;
    else if (body.length)
        kind = body_classify(reader, &body);
    if (quotation->unbroken && (body.length || kind)) {
        quotation->position = line->position;
        quotation->number = line->number;
    }
    return kind;
}

void quoted_reader_report(const struct quoted_reader *reader, cJSON *report)
{
    if (json_first(reader->findings) && !fact_true(report, "run.live"))
        json_set(report, "quoted_findings", cJSON_Duplicate(reader->findings, true));
}
