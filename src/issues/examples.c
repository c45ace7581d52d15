#include "issues/examples.h"

#include "issues/checker.h"
#include "issues/match.h"
#include "issues/vocabulary.h"
#include "log/log.h"
#include "report/report.h"
#include "util/text.h"

static void add_facts(cJSON *owner, const cJSON *facts)
{
    json_each(fact, cJSON_IsObject(facts) ? facts : NULL)
        fact_set(owner, fact->string, cJSON_Duplicate(fact, true), "example");
}

static void add_log(const struct database *database, cJSON *report, const cJSON *lines)
{
    autobuffer text = {0};
    json_each_value(line, lines) buffer_printf(&text, "%s\n", line->valuestring);
    cleanup(log_reader_freep) struct log_reader *reader = log_reader_new(database, report);
    log_read_text(reader, text.data, text.length, "example");
    log_finish(reader);
}

cJSON *example_report(const struct database *database, const cJSON *example)
{
    cJSON *report = report_new("check");
    fact_set_bool(report, "run.live", json_get(example, "probes") || !json_get(example, "log"),
                  "example");
    add_facts(report, json_get(example, "facts"));
    size_t index = 0;
    json_each(facts, json_get(example, "devices")) {
        autofree char *id = xasprintf("%zu", index++);
        add_facts(report_device(report, id), facts);
    }
    json_each(given, json_get(example, "probes")) {
        cJSON *result = json_append_object(json_get(report, "probes"));
        json_set_text(result, "device", "0");
        json_set_text(result, "backend", json_is(given, "id", "torch") ? "pytorch" : "level-zero");
        json_each(member, cJSON_IsObject(given) ? given : NULL)
            json_copy(result, given, member->string);
        report_device(report, json_text_or(result, "device", "0"));
    }
    json_each(message, json_get(example, "messages"))
        report_add_message(report, json_text_or(message, "source", "log"),
                           json_text(message, "device"), json_text_or(message, "text", ""));
    if (json_get(example, "log"))
        add_log(database, report, json_get(example, "log"));
    return report;
}

static void check_fact_names(struct checker *checker, const cJSON *facts, bool of_device)
{
    json_each(fact, cJSON_IsObject(facts) ? facts : NULL)
        if (!database_fact_type(checker->database, fact->string) ||
            text_starts(fact->string, "device.") != of_device)
            checker_problem(checker, fact, "\"%s\" is not a fact of %s", fact->string,
                            of_device ? "a device" : "the machine");
}

static bool check_example(struct checker *checker, const cJSON *example)
{
    static const struct field fields[] = {
        {"facts", SHAPE_OBJECT, false, NULL},
        {"devices", SHAPE_ARRAY, false, NULL},
        {"probes", SHAPE_ARRAY, false, NULL},
        {"log", SHAPE_SOME_TEXTS, false, NULL},
        {"messages", SHAPE_ARRAY, false, NULL},
        {"certainty", SHAPE_TEXT, false, certainty_names},
        {"severity", SHAPE_TEXT, false, severity_names},
        {0},
    };
    check_fact_names(checker, json_get(example, "facts"), false);
    json_each(facts, json_get(example, "devices"))
        check_fact_names(checker, facts, true);
    return check_fields(checker, example, fields, false);
}

static bool has_firm_rule(const cJSON *issue)
{
    json_each(rule, json_get(issue, "rules"))
        if (finding_firm(rule))
            return true;
    return false;
}

static bool match_came_out_right(const cJSON *issue, const cJSON *example, const cJSON *finding)
{
    const char *certainty = json_text(example, "certainty");
    const char *severity = json_text(example, "severity");
    return finding && (!severity || json_is(finding, "severity", severity)) &&
           (certainty ? json_is(finding, "certainty", certainty)
                      : finding_firm(finding) || !has_firm_rule(issue));
}

static bool as_weak_as_stated(const cJSON *example, const cJSON *finding, const char *key,
                              const char *const *ranking)
{
    return json_text(example, key) && text_index(json_text(finding, key), ranking) >=
                                          text_index(json_text(example, key), ranking);
}

static void example_run(struct checker *checker, const cJSON *issue, const cJSON *example,
                        bool must_match)
{
    autojson *report = example_report(checker->database, example);
    report_match(checker->database, report);
    const cJSON *finding = json_find(json_get(report, "findings"), "id", json_text(issue, "id"));
    if (must_match
            ? match_came_out_right(issue, example, finding)
            : !finding || as_weak_as_stated(example, finding, "certainty", certainty_names) ||
                  as_weak_as_stated(example, finding, "severity", severity_names))
        return;
    const char *kind = must_match ? "match" : "near miss";
    if (finding)
        checker_problem(checker, example, "this %s gives a %s %s", kind,
                        json_text(finding, "certainty"), json_text(finding, "severity"));
    else
        checker_problem(checker, example, "this %s gives no finding", kind);
}

size_t examples_run(const struct database *database, cJSON *problems)
{
    static const struct field fields[] = {
        {"match", SHAPE_ANY, true, NULL}, {"near_miss", SHAPE_ANY, true, NULL}, {0}};
    struct checker checker = {.database = database, .problems = problems, .pedantic = true};
    size_t count = 0;
    json_each(issue, database_issues(database)) {
        if (!check_fields(&checker, json_get(issue, "examples"), fields, false))
            continue;
        json_each(group, json_get(issue, "examples")) {
            if (cJSON_IsArray(group) && !group->child)
                checker_problem(&checker, group, "\"%s\" needs an example", group->string);
            json_each_value(example, group) if (check_example(&checker, example))
            {
                example_run(&checker, issue, example, text_is(group->string, "match"));
                count++;
            }
        }
    }
    return count;
}
