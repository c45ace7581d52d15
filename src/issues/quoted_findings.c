#include "issues/quoted_findings.h"

#include "issues/advice.h"
#include "issues/vocabulary.h"
#include "util/text.h"

/* Above any issue's, and one less for each that follows, so that they keep their order. */
enum {
    FIRST_PRIORITY = 1000
};

/* For the program's own ids, and those of a newer database. A stranger's advice is not repeated. */
static cJSON *stand_in_issue(const cJSON *quoted)
{
    cJSON *issue = cJSON_CreateObject();
    json_copy(issue, quoted, "id");
    json_set_format(issue, "title", "The pasted report has the finding %s",
                    json_text(quoted, "id"));
    json_set_text(issue, "cause", "This database has no entry of that name.");
    json_set_text(json_object(issue, "remedy"), "summary",
                  "Read that finding in the report itself, or give its JSON to xpu-doctor show.");
    json_array(issue, "references");
    return issue;
}

static cJSON *evidence_of(const cJSON *quoted)
{
    cJSON *evidence = cJSON_CreateArray(), *item = json_append_object(evidence);
    json_set_text(item, "kind", "message");
    json_set_format(item, "text", "xpu-doctor reported: %s", json_text_or(quoted, "title", ""));
    json_set_text(item, "source", "log");
    json_set_text(item, "file", json_text(quoted, "file"));
    if (json_number(quoted, "line", 0) > 0)
        json_copy(item, quoted, "line");
    return evidence;
}

static const char *name_or(const char *given, const char *const *names, const char *fallback)
{
    return text_index(given, names) < 0 ? fallback : given;
}

static struct candidate candidate_from(const cJSON *quoted, const struct scope *scope)
{
    const cJSON *known = json_find(database_issues(scope->database), "id", json_text(quoted, "id"));
    autojson *stand_in = known ? NULL : stand_in_issue(quoted);
    const cJSON *issue = known ? known : stand_in;
    const char *severity = name_or(json_text(quoted, "severity"), severity_names,
                                   json_text_or(issue, "severity", "error"));
    const char *certainty = name_or(json_text(quoted, "certainty"), certainty_names, "possible");
    cJSON *finding = finding_new(scope, issue, severity, certainty, evidence_of(quoted));
    if (!json_is(issue, "scope", "device"))
        cJSON_DeleteItemFromObjectCaseSensitive(finding, "device");
    return (struct candidate){.finding = finding, .issue = known};
}

static void add_unless_known(struct candidates *candidates, struct candidate candidate)
{
    for (struct candidate *held = candidates->items; held < candidates->items + candidates->count;
         held++) {
        if (!json_is(held->finding, "id", json_text(candidate.finding, "id")))
            continue;
        struct candidate matched = *held;
        matched.priority = candidate.priority;
        bool firmer = candidate_compare(&candidate, &matched) < 0;
        cJSON_Delete(firmer ? matched.finding : candidate.finding);
        *held = firmer ? candidate : matched;
        return;
    }
    candidates_add(candidates, candidate);
}

static bool text_has_own_evidence(const struct candidates *candidates, const cJSON *report)
{
    json_each(message, json_get(report, "messages"))
        if (json_true(message, "reports_error"))
            return true;
    return candidates->count;
}

void quoted_findings_add(struct candidates *candidates, const struct database *database,
                         const cJSON *report)
{
    /* An earlier "explain" knew no more than the thread, and must not confirm itself. */
    bool answers_count = !text_has_own_evidence(candidates, report);
    const cJSON *devices = json_get(report, "devices");
    const struct scope scope = {.database = database,
                                .report = report,
                                .device = cJSON_GetArraySize(devices) == 1 ? devices->child : NULL};
    double priority = FIRST_PRIORITY;
    json_each(quoted, json_get(report, "quoted_findings")) {
        if (json_true(quoted, "from_text") && !answers_count)
            continue;
        struct candidate candidate = candidate_from(quoted, &scope);
        candidate.priority = priority--;
        add_unless_known(candidates, candidate);
    }
}
