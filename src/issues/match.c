#include "issues/match.h"

#include "issues/advice.h"
#include "issues/derive.h"
#include "issues/evidence.h"
#include "issues/own_findings.h"
#include "issues/quoted_findings.h"
#include "issues/verdict.h"
#include "issues/vocabulary.h"
#include "report/report.h"
#include "util/text.h"

/* The rule that applies, and whether it is true or merely not ruled out. */
struct ruling {
    const cJSON *rule;
    bool holds;
    struct evidence evidence;
};

static struct ruling ruling_new(const struct scope *scope, const cJSON *rule, bool holds)
{
    struct ruling ruling = {rule, holds, {.items = cJSON_CreateArray()}};
    evidence_gather(scope, json_get(rule, "when"), &ruling.evidence);
    return ruling;
}

static struct ruling rules_apply(const struct scope *scope, const cJSON *issue)
{
    bool open = false;
    json_each(rule, json_get(issue, "rules")) {
        enum truth truth = condition_evaluate(scope, json_get(rule, "when"));
        if (truth == TRUTH_TRUE)
            return ruling_new(scope, rule, true);
        open |= truth == TRUTH_UNKNOWN;
    }
    /* Without a symptom, every issue about a fact that is missing would be "possible". */
    json_each(rule, open ? json_get(issue, "rules") : NULL) {
        struct ruling ruling = ruling_new(scope, rule, false);
        if (ruling.evidence.symptom)
            return ruling;
        cJSON_Delete(ruling.evidence.items);
    }
    return (struct ruling){0};
}

static bool probe_passed_in_scope(const struct scope *scope, const char *probe)
{
    if (scope->device)
        return device_probe_passed(scope->report, scope->device, probe);
    /* A CPU that works says nothing about Intel's stack, but does about PyTorch's libraries. */
    json_each(device, json_get(scope->report, "devices"))
        if ((device_is_assigned_intel_gpu(device) || text_is(probe, "torch")) &&
            device_probe_passed(scope->report, device, probe))
            return true;
    return false;
}

/* A pasted report may be from before the fault, so it does not outweigh a specific message. */
static bool probe_outweighs(const struct scope *scope, const char *probe,
                            const struct ruling *ruling)
{
    bool firm_on_symptom = ruling->holds && ruling->evidence.symptom && finding_firm(ruling->rule);
    return probe_passed_in_scope(scope, probe) ||
           (!firm_on_symptom && text_among(probe, "init", "jit") &&
            fact_true(scope->report, "log.kernel_verified") &&
            !fact_true(scope->report, "run.live"));
}

static const char *refuting_probe(const struct scope *scope, const cJSON *issue,
                                  const struct ruling *ruling)
{
    json_each(probe, json_get(issue, "refuted_by"))
        if (probe_outweighs(scope, probe->valuestring, ruling))
            return probe->valuestring;
    return NULL;
}

static const char *severity_of(const struct scope *scope, const cJSON *issue,
                               const struct ruling *ruling)
{
    const char *severity = json_text_or(ruling->rule, "severity", json_text(issue, "severity"));
    /* Distributions backport fixes, so a verified kernel outweighs version numbers. */
    bool on_versions_alone =
        !ruling->evidence.symptom && !json_is(ruling->rule, "certainty", "confirmed");
    return text_is(severity, "error") && on_versions_alone && probe_outweighs(scope, "jit", ruling)
               ? "warning"
               : severity;
}

struct matching {
    struct scope scope;
    struct candidates candidates;
    cJSON *refuted;
};

/* Keeps the stronger of two findings of one issue, when they are the same fault. */
static bool merge_with_last(struct candidates *candidates, struct candidate *candidate,
                            const struct scope *scope, bool about_device)
{
    struct candidate *last = candidates->count ? &candidates->items[candidates->count - 1] : NULL;
    if (!last || last->issue != candidate->issue ||
        (about_device && fact_true(scope->report, "run.live")))
        return false;
    if (candidate_compare(candidate, last) < 0) {
        struct candidate weaker = *last;
        *last = *candidate;
        *candidate = weaker;
    }
    if (!about_device)
        cJSON_DeleteItemFromObjectCaseSensitive(last->finding, "device");
    cJSON_Delete(candidate->finding);
    return true;
}

static void match_in_scope(struct matching *matching, const cJSON *issue)
{
    const struct scope *scope = &matching->scope;
    struct ruling ruling = rules_apply(scope, issue);
    if (!ruling.rule)
        return;
    const cJSON *exception = json_get(issue, "unless");
    bool excepted = exception && condition_evaluate(scope, exception) == TRUTH_TRUE;
    const char *refuter = excepted ? NULL : refuting_probe(scope, issue, &ruling);
    if (refuter && ruling.holds) {
        cJSON *record = json_append_object(matching->refuted);
        json_copy(record, issue, "id");
        json_set_text(record, "device", json_text(scope->device, "id"));
        json_set_text(record, "by", refuter);
    }
    if (excepted || refuter) {
        cJSON_Delete(ruling.evidence.items);
        return;
    }
    struct candidate candidate = {
        .finding = finding_new(scope, issue, severity_of(scope, issue, &ruling),
                               ruling.holds ? json_text(ruling.rule, "certainty") : "possible",
                               ruling.evidence.items),
        .issue = issue,
        .priority = json_number(ruling.holds ? ruling.rule : NULL, "priority",
                                json_number(issue, "priority", 0)),
        .support = ruling.evidence.support,
    };
    if (!merge_with_last(&matching->candidates, &candidate, scope, ruling.evidence.about_device))
        candidates_add(&matching->candidates, candidate);
}

static void match_issue(struct matching *matching, const cJSON *issue)
{
    struct scope *scope = &matching->scope;
    scope->device = NULL;
    json_each(device,
              json_is(issue, "scope", "device") ? json_get(scope->report, "devices") : NULL) {
        bool bystander =
            fact_false(device, "device.intel") && !fact_true(scope->report, "run.live");
        if (bystander || fact_false(device, "device.assigned"))
            continue;
        scope->device = device;
        match_in_scope(matching, issue);
    }
    if (!scope->device)
        match_in_scope(matching, issue);
}

static void keep_trial(cJSON *finding, const cJSON *earlier_findings)
{
    cJSON *remedy = json_get(finding, "remedy");
    json_each(earlier, earlier_findings)
        if (json_is(earlier, "id", json_text(finding, "id")) &&
            finding_concerns(earlier, json_text(finding, "device")) &&
            cJSON_Compare(json_get(json_get(earlier, "remedy"), "environment"),
                          json_get(remedy, "environment"), true))
            json_copy(remedy, json_get(earlier, "remedy"), "trial");
}

static void apply_waivers(const struct candidates *candidates, const cJSON *report)
{
    for (size_t index = 0; index < candidates->count; index++) {
        cJSON *finding = candidates->items[index].finding;
        if (json_holds(json_get(json_get(report, "run"), "waived"), json_text(finding, "id")))
            json_set_bool(finding, "waived", true);
    }
}

void report_match(const struct database *database, cJSON *report)
{
    facts_derive(database, report);
    cleanup(lines_freep) struct lines *lines = lines_gather(database, report);
    struct matching matching = {
        .scope = {.database = database, .report = report, .lines = lines},
        .refuted = json_set(report, "refuted", cJSON_CreateArray()),
    };
    /* The report of "inspect" is about files, whatever machine they were read on. */
    bool about_files = json_is(json_get(report, "run"), "command", "inspect");
    json_each(issue, about_files ? NULL : database_issues(database))
        match_issue(&matching, issue);
    quoted_findings_add(&matching.candidates, database, report);
    own_findings_add(&matching.candidates, report);
    apply_waivers(&matching.candidates, report);

    cJSON *findings = candidates_rank(&matching.candidates);
    json_each(finding, findings)
        keep_trial(finding, json_get(report, "findings"));
    json_set(report, "findings", findings);
    database_describe(database, json_set(report, "database", cJSON_CreateObject()));
    verdicts_decide(report);
}
