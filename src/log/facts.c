#include "log/facts.h"

#include <string.h>

#include "log/rules.h"
#include "report/report.h"
#include "util/text.h"

enum {
    /* A hint such as a path is on every other line of some logs, and soon adds nothing. */
    MOST_HINT_LINES = 2000,
    BARREN_SLOTS = 1024,
};

struct active_rule {
    const struct rule *rule;
    struct regex *regex; /* compiled when first needed */
    size_t due_on;       /* the passage that last held a cue */
    size_t lines_tried;
    bool retired;
};

struct cue {
    size_t literal_id, rule_index;
    size_t next; /* with the same literal, counted from 1 */
};

struct fact_finder {
    struct rule_context context;
    struct literal_set *literals;
    struct prefix_rules *prefixes;
    struct active_rule *rules;
    struct cue *cues;
    size_t *first_cues; /* by literal id, counted from 1 */
    size_t rule_count, cue_count, literal_count, offered;
    struct passage unlabelled;     /* the one at hand */
    uint64_t barren[BARREN_SLOTS]; /* hashes of lines that gave nothing, to pass over a flood */
};

const struct rule *const rule_tables[] = {system_rules, software_rules,  device_rules,
                                          pci_rules,    inventory_rules, listing_rules,
                                          stack_rules,  summary_rules,   NULL};

static const struct rule mention_rule = {"", "^", WEIGHT_LISTED, .apply = rule_read_mentions};

/* Belongs to the rule added last. */
static void cue_add(const char *literal, void *context)
{
    struct fact_finder *finder = context;
    size_t id = literal_set_add(finder->literals, literal);
    if (id >= finder->literal_count)
        finder->first_cues = xreallocarray(finder->first_cues, id + 1, sizeof(size_t));
    while (finder->literal_count <= id)
        finder->first_cues[finder->literal_count++] = 0;
    finder->cues = xreallocarray(finder->cues, finder->cue_count + 1, sizeof *finder->cues);
    finder->cues[finder->cue_count++] =
        (struct cue){id, finder->rule_count - 1, finder->first_cues[id]};
    finder->first_cues[id] = finder->cue_count;
}

static void rule_add(struct fact_finder *finder, const struct rule *rule)
{
    finder->rules = xreallocarray(finder->rules, finder->rule_count + 1, sizeof *finder->rules);
    finder->rules[finder->rule_count++] = (struct active_rule){.rule = rule};
    autofree char *cues = xstrdup(rule->cues ? rule->cues : "");
    for (char *rest = cues, *cue; (cue = strtok_r(NULL, "|", &rest));)
        cue_add(cue, finder);
}

struct fact_finder *fact_finder_new(const struct database *database, struct literal_set *literals,
                                    struct prefix_rules *prefixes)
{
    struct fact_finder *finder = xcalloc(1, sizeof *finder);
    finder->literals = literals;
    finder->prefixes = prefixes;
    finder->context = (struct rule_context){
        .database = database,
        .claims = cJSON_CreateObject(),
        .hearsay = hearsay_regex_new(),
        .names = name_table_new(database),
        .sightings = sightings_new(database),
        .where = &finder->unlabelled,
    };
    for (size_t table = 0; rule_tables[table]; table++)
        for (const struct rule *rule = rule_tables[table]; rule->pattern; rule++)
            rule_add(finder, rule);
    rule_add(finder, &mention_rule);
    name_table_each_cue(finder->context.names, cue_add, finder);
    return finder;
}

void fact_finder_free(struct fact_finder *finder)
{
    for (size_t index = 0; index < finder->rule_count; index++)
        regex_free(finder->rules[index].regex);
    regex_free(finder->context.hearsay);
    cJSON_Delete(finder->context.claims);
    name_table_free(finder->context.names);
    sightings_free(finder->context.sightings);
    free(finder->rules);
    free(finder->cues);
    free(finder->first_cues);
    free(finder);
}

void rule_claim(struct rule_context *context, const char *fact, const char *text)
{
    claim_text(context->claims, fact, text, context->rule->weight, context->where);
}

bool rule_follows(const struct rule_context *context, size_t position, size_t lines)
{
    return position && context->where->position - position <= lines;
}

static void rule_apply(struct rule_context *context)
{
    const struct rule *rule = context->rule;
    if (rule->apply) {
        rule->apply(context);
    } else if (text_among(rule->value, "true", "false")) {
        claim_value(context->claims, rule->fact, cJSON_CreateBool(text_is(rule->value, "true")),
                    rule->weight, context->where);
    } else {
        autofree char *group = regex_group(context->match, 1);
        rule_claim(context, rule->fact, rule->value ? rule->value : group);
    }
}

/* Takes its cues out of the search, so that they cost nothing from here on. */
static void rule_retire(struct fact_finder *finder, struct active_rule *active)
{
    active->retired = true;
    for (const struct cue *cue = finder->cues; cue < finder->cues + finder->cue_count; cue++)
        if (&finder->rules[cue->rule_index] == active)
            literal_set_release(finder->literals, cue->literal_id);
}

/* Whether its pattern matched. */
static bool rule_try(struct fact_finder *finder, struct active_rule *active)
{
    const struct passage *passage = &finder->unlabelled;
    const struct rule *rule = active->rule;
    finder->context.rule = rule;
    finder->context.match = regex_builtin_once(&active->regex, rule->pattern);
    bool matched = false;
    for (size_t start, end = 0; regex_search(active->regex, passage->text, passage->length, end) &&
                                regex_span(active->regex, 0, &start, &end);) {
        if (rule->weight >= WEIGHT_LISTED ||
            !sentence_is_hearsay(finder->context.hearsay, sentence_at(passage->text, end - 1))) {
            rule_apply(&finder->context);
            matched = true;
        }
        if (end == start)
            break;
    }
    if ((matched && rule->value && !rule->apply) ||
        (rule->weight == WEIGHT_HINT && ++active->lines_tried == MOST_HINT_LINES))
        rule_retire(finder, active);
    return matched;
}

void fact_finder_offer(struct fact_finder *finder, const struct passage *passage)
{
    uint64_t *barren = &finder->barren[passage->hash % BARREN_SLOTS];
    if (*barren == passage->hash)
        return;
    size_t first_due = finder->rule_count, last_due = 0;
    finder->offered++;
    for (size_t index = 0; index < passage->hit_count; index++) {
        size_t id = passage->hits[index].id;
        for (size_t link = id < finder->literal_count ? finder->first_cues[id] : 0; link;
             link = finder->cues[link - 1].next) {
            size_t due = finder->cues[link - 1].rule_index;
            if (finder->rules[due].retired)
                continue;
            finder->rules[due].due_on = finder->offered;
            first_due = due < first_due ? due : first_due;
            last_due = due > last_due ? due : last_due;
        }
    }
    if (finder->unlabelled.file != passage->file)
        finder->context.memory = (struct rule_memory){0};
    size_t label =
        first_due <= last_due ? label_length(finder->prefixes, passage->text, passage->length) : 0;
    finder->unlabelled =
        (struct passage){passage->text + label, passage->length - label, .file = passage->file,
                         .line = passage->line, .position = passage->position};
    bool matched = false;
    for (size_t index = first_due; index <= last_due; index++)
        if (finder->rules[index].due_on == finder->offered)
            matched |= rule_try(finder, &finder->rules[index]);
    if (!matched)
        *barren = passage->hash;
}

void fact_finder_offer_summary(struct fact_finder *finder, const struct passage *passage)
{
    fact_finder_offer(finder, passage);
    finder->unlabelled = *passage;
    for (size_t index = 0; index < finder->rule_count; index++)
        if (finder->rules[index].rule->cues == IN_SUMMARY)
            rule_try(finder, &finder->rules[index]);
}

/* Many programs name every back end, so where another GPU is in use, Intel's must be there too. */
static bool other_gpu_alone(const cJSON *claims)
{
    if (claim_source(claims, "sign.intel_card"))
        return false;
    if (text_is(claimed_text(claims, "os.kind"), "macos"))
        return true;
    return claim_source(claims, "sign.other_machine") &&
           text_among(claimed_text(claims, "torch.build"), "cuda", "rocm") &&
           !claim_source(claims, "sign.intel_failure") &&
           !(claim_source(claims, "sign.intel") && claim_source(claims, "sign.intel_present"));
}

/* Where the text shows Intel's GPU stack, or NULL. */
static const char *intel_sign_source(const cJSON *claims)
{
    if (other_gpu_alone(claims))
        return NULL;
    for (const char *const *sign = TEXT_LIST("sign.intel", "sign.intel_card", "sign.intel_present");
         *sign; sign++)
        if (claim_source(claims, *sign))
            return claim_source(claims, *sign);
    return claim_source(claims, "sign.cpu_job") ? NULL : claim_source(claims, "sign.intel_library");
}

/* The claim that shows the failure to be another vendor's, or NULL. */
static const char *other_stack_sign(const cJSON *claims)
{
    bool intel_at_work = claim_source(claims, "sign.intel_failure") ||
                         text_is(claimed_text(claims, "torch.build"), "xpu");
    if (claimed_text(claims, "sign.other_adapter"))
        return "sign.other_adapter";
    if (!intel_at_work && claim_source(claims, "sign.other_failure"))
        return "sign.other_failure";
    if (!intel_sign_source(claims) && claim_source(claims, "sign.other_machine"))
        return "sign.other_machine";
    return NULL;
}

static void stacks_report(const cJSON *claims, cJSON *report)
{
    const char *intel = intel_sign_source(claims);
    fact_set_bool(report, "log.intel_gpu", intel, intel ? intel : "the whole text");
    /* Where the text shows two other stacks, either will do: it is not Intel's. */
    const char *sign = other_stack_sign(claims);
    const cJSON *claim = sign ? json_get(claims, sign) : NULL;
    fact_set_text(report, "log.other_stack", json_text(claim, "value"),
                  json_text_or(claim, "source", "the whole text"));
}

/* The two must agree in their first two numbers. */
static void ipex_pairing_report(const cJSON *claims, cJSON *report)
{
    const char *name = "python.package.intel-extension-for-pytorch";
    const char *ipex = claimed_text(claims, name);
    const char *torch = claimed_text(claims, "python.package.torch");
    if (!ipex || !torch || !strchr(ipex, '.') || fact_value(report, "python.ipex_matches_torch"))
        return;
    size_t length = strcspn(ipex, ".") + 1;
    length += strspn(ipex + length, "0123456789");
    bool same = strncmp(ipex, torch, length) == 0 && !strspn(torch + length, "0123456789");
    fact_set_bool(report, "python.ipex_matches_torch", same, claim_source(claims, name));
}

void fact_finder_report(struct fact_finder *finder, cJSON *report)
{
    const cJSON *claims = finder->context.claims;
    claims_report(claims, report);
    stacks_report(claims, report);
    ipex_pairing_report(claims, report);
    fact_set_bool(report, "log.listing_without_gpu", finder->context.listings_without_gpu > 0,
                  "the whole text");
    if (!fact_true(report, "run.live") && !json_first(json_get(report, "devices")))
        sightings_report(finder->context.sightings, intel_sign_source(claims), report);
}
