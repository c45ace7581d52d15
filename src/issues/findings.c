#include "issues/findings.h"

#include <string.h>

#include "issues/vocabulary.h"
#include "report/report.h"
#include "util/text.h"

void candidates_add(struct candidates *candidates, struct candidate candidate)
{
    candidates->items =
        xreallocarray(candidates->items, candidates->count + 1, sizeof *candidates->items);
    candidates->items[candidates->count++] = candidate;
}

/* Firm faults, then possible ones, then notes and waived findings. */
static int urgency_of(const cJSON *finding)
{
    int severity = text_index(json_text(finding, "severity"), severity_names);
    if (json_is(finding, "severity", "note") || json_true(finding, "waived"))
        return 4;
    return finding_firm(finding) ? severity : 2 + severity;
}

enum {
    RANK_KEYS = 5
};

static void rank_keys(const struct candidate *candidate, double keys[static RANK_KEYS])
{
    const cJSON *finding = candidate->finding;
    keys[0] = urgency_of(finding);
    keys[1] = text_index(json_text(finding, "certainty"), certainty_names);
    keys[2] = -candidate->priority;
    keys[3] = finding_firm(finding) ? 0 : -candidate->support;
    keys[4] = text_index(json_text(finding, "layer"), layer_names);
}

int candidate_compare(const struct candidate *left, const struct candidate *right)
{
    double left_keys[RANK_KEYS], right_keys[RANK_KEYS];
    rank_keys(left, left_keys);
    rank_keys(right, right_keys);
    for (size_t index = 0; index < RANK_KEYS; index++)
        if (left_keys[index] != right_keys[index])
            return left_keys[index] < right_keys[index] ? -1 : 1;
    int by_id = strcmp(json_text(left->finding, "id"), json_text(right->finding, "id"));
    return by_id ? by_id
                 : strcmp(json_text_or(left->finding, "device", ""),
                          json_text_or(right->finding, "device", ""));
}

static int compare_for_qsort(const void *left, const void *right)
{
    return candidate_compare(left, right);
}

static bool evidence_is_symptom(const cJSON *item)
{
    return json_is(item, "kind", "message") || probe_failed(item);
}

/* Whether the firm finding already accounts for every symptom behind the guess. */
static bool symptoms_covered(const cJSON *guess, const cJSON *firm)
{
    const cJSON *known = json_get(firm, "evidence");
    bool any = false;
    json_each(item, json_get(guess, "evidence")) {
        if (!evidence_is_symptom(item))
            continue;
        if (!json_find(known, "text", json_text(item, "text")) &&
            !evidence_cites_failure(known, json_text(item, "probe")))
            return false;
        any = true;
    }
    return any;
}

bool evidence_cites_failure(const cJSON *evidence, const char *probe)
{
    json_each(item, evidence)
        if (json_is(item, "probe", probe) && evidence_is_symptom(item))
            return true;
    return false;
}

/* A guess, a note or a waived finding must not hide a firm fault, nor a better guess. */
static bool explains(const struct candidate *cause, const struct candidate *symptom)
{
    bool declared =
        json_holds(json_get(symptom->issue, "symptom_of"), json_text(cause->finding, "id"));
    bool outweighs =
        cause->issue && finding_firm(cause->finding) && !finding_firm(symptom->finding);
    return (declared || (outweighs && symptoms_covered(symptom->finding, cause->finding))) &&
           finding_concerns(cause->finding, json_text(symptom->finding, "device")) &&
           urgency_of(cause->finding) / 2 <= urgency_of(symptom->finding) / 2 &&
           (finding_firm(cause->finding) ||
            (!finding_firm(symptom->finding) && candidate_compare(cause, symptom) < 0));
}

static size_t root_of(const size_t *cause_of, size_t index)
{
    while (cause_of[index] != index)
        index = cause_of[index];
    return index;
}

cJSON *candidates_rank(struct candidates *candidates)
{
    autofree struct candidate *items = steal(candidates->items);
    size_t count = candidates->count;
    candidates->count = 0;
    if (count)
        qsort(items, count, sizeof *items, compare_for_qsort);

    autofree size_t *cause_of = xcalloc(count, sizeof *cause_of);
    for (size_t index = 0; index < count; index++)
        cause_of[index] = index;
    /* From the weakest up, so that of two issues that name each other the stronger leads. */
    for (size_t symptom = count; symptom-- > 0;)
        for (size_t cause = 0; cause < count && cause_of[symptom] == symptom; cause++)
            if (explains(&items[cause], &items[symptom]) && root_of(cause_of, cause) != symptom)
                cause_of[symptom] = cause;

    /* A family takes the place of its most urgent member. */
    cJSON *ranked = cJSON_CreateArray();
    for (size_t index = 0; index < count; index++) {
        size_t root = root_of(cause_of, index);
        cJSON *cause = steal(items[root].finding);
        if (!cause)
            continue;
        cJSON_AddItemToArray(ranked, cause);
        for (size_t member = index; member < count; member++)
            if (member != root && root_of(cause_of, member) == root) {
                json_set_text(items[member].finding, "symptom_of", json_text(cause, "id"));
                cJSON_AddItemToArray(ranked, steal(items[member].finding));
            }
    }
    return ranked;
}
