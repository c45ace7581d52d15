#include "issues/validate.h"

#include <stdarg.h>
#include <string.h>

#include "issues/checker.h"
#include "issues/template.h"
#include "issues/vocabulary.h"
#include "probes/probe.h"
#include "util/text.h"
#include "worker/trial.h"

/* Locating a problem reads its file again, so a hopeless one is cut short. */
enum {
    PROBLEM_LIMIT = 200
};

void problem_add(cJSON *problems, const struct database *database, const cJSON *node,
                 const char *format, ...)
{
    if (cJSON_GetArraySize(problems) >= PROBLEM_LIMIT)
        return;
    char what[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    autofree char *place = database_locate(database, node);
    autofree char *problem = xasprintf("%s: %s", place, what);
    if (!json_holds(problems, problem))
        json_append_text(problems, problem);
}

static bool is_text(const cJSON *value)
{
    return cJSON_IsString(value) && value->valuestring[0];
}

static bool is_texts(const cJSON *value)
{
    json_each(element, value)
        if (!is_text(element))
            return false;
    return cJSON_IsArray(value);
}

static bool has_shape(const cJSON *value, enum field_shape shape)
{
    const bool fits[] = {
        [SHAPE_TEXT] = is_text(value),
        [SHAPE_TEXTS] = is_texts(value),
        [SHAPE_SOME_TEXTS] = is_text(value) || (is_texts(value) && value->child),
        [SHAPE_NUMBER] = cJSON_IsNumber(value),
        [SHAPE_BOOL] = cJSON_IsBool(value),
        [SHAPE_OBJECT] = cJSON_IsObject(value),
        [SHAPE_ARRAY] = cJSON_IsArray(value) && value->child,
        [SHAPE_ANY] = true,
    };
    return fits[shape];
}

static bool check_value(struct checker *checker, const cJSON *value, const struct field *field)
{
    static const char *const shape_names[] = {
        [SHAPE_TEXT] = "a string that is not empty",
        [SHAPE_TEXTS] = "an array of strings",
        [SHAPE_SOME_TEXTS] = "a string or an array of strings",
        [SHAPE_NUMBER] = "a number",
        [SHAPE_BOOL] = "true or false",
        [SHAPE_OBJECT] = "an object",
        [SHAPE_ARRAY] = "an array that is not empty",
        [SHAPE_ANY] = "anything",
    };
    if (!has_shape(value, field->shape)) {
        checker_problem(checker, value, "\"%s\" must be %s", field->name,
                        shape_names[field->shape]);
        return false;
    }
    json_each_value(word, field->choices ? value : NULL)
    {
        if (text_index(word->valuestring, field->choices) >= 0)
            continue;
        autofree char *choices = text_join(field->choices, ", ");
        checker_problem(checker, word, "\"%s\" is \"%s\", not one of %s", field->name,
                        word->valuestring, choices);
        return false;
    }
    return true;
}

bool check_fields(struct checker *checker, const cJSON *object, const struct field *fields,
                  bool allow_unknown)
{
    if (!cJSON_IsObject(object)) {
        checker_problem(checker, object, "an object is expected here");
        return false;
    }
    bool valid = true;
    json_each(member, object) {
        const struct field *field = fields;
        while (field->name && !text_is(field->name, member->string))
            field++;
        bool repeated = json_get(object, member->string) != member;
        if (repeated || (!field->name && !allow_unknown)) {
            checker_problem(checker, member, "%s field \"%s\"", repeated ? "repeated" : "unknown",
                            member->string);
            valid = false;
        } else if (field->name) {
            valid &= check_value(checker, member, field);
        }
    }
    for (const struct field *field = fields; field->name; field++)
        if (field->required && !json_get(object, field->name)) {
            checker_problem(checker, object, "\"%s\" is missing", field->name);
            valid = false;
        }
    return valid;
}

void check_probe_ids(struct checker *checker, const cJSON *ids)
{
    /* A database may name the probes of a newer program. */
    json_each_value(
        id, checker->pedantic ? ids : NULL) if (!probe_named(id->valuestring) &&
                                                !text_among(id->valuestring, "train", "unload"))
        checker_problem(checker, id, "unknown probe \"%s\"", id->valuestring);
}

static const struct field issue_fields[] = {
    {"id", SHAPE_TEXT, true, NULL},
    {"title", SHAPE_TEXT, true, NULL},
    {"layer", SHAPE_TEXT, true, layer_names},
    {"severity", SHAPE_TEXT, true, severity_names},
    {"scope", SHAPE_TEXT, false, TEXT_LIST("machine", "device")},
    {"cause", SHAPE_TEXT, true, NULL},
    {"rules", SHAPE_ARRAY, true, NULL},
    {"unless", SHAPE_OBJECT, false, NULL},
    {"refuted_by", SHAPE_TEXTS, false, NULL},
    {"symptom_of", SHAPE_TEXTS, false, NULL},
    {"priority", SHAPE_NUMBER, false, NULL},
    {"remedy", SHAPE_OBJECT, true, NULL},
    {"distinguish", SHAPE_TEXT, false, NULL},
    {"action", SHAPE_TEXT, false, action_names},
    {"established", SHAPE_TEXT, true,
     TEXT_LIST("maintainer-confirmed", "reporter-confirmed", "reported", "reproduced", "observed")},
    {"references", SHAPE_TEXTS, true, NULL},
    {"fixed_in", SHAPE_TEXT, false, NULL},
    {"notes", SHAPE_TEXT, false, NULL},
    {"format", SHAPE_NUMBER, false, NULL},
    {"examples", SHAPE_OBJECT, true, NULL},
    {0},
};

static const struct field rule_fields[] = {
    {"when", SHAPE_OBJECT, true, NULL},
    {"certainty", SHAPE_TEXT, true, certainty_names},
    {"severity", SHAPE_TEXT, false, severity_names},
    {"priority", SHAPE_NUMBER, false, NULL},
    {0},
};

static const struct field remedy_fields[] = {
    {"summary", SHAPE_TEXT, true, NULL},
    {"commands", SHAPE_OBJECT, false, NULL},
    {"environment", SHAPE_OBJECT, false, NULL},
    {"probe", SHAPE_TEXT, false, NULL},
    {0},
};

static void check_template(struct checker *checker, const cJSON *text)
{
    size_t length;
    for (const char *at = cJSON_GetStringValue(text);
         checker->pedantic && at && (at = template_next_name(at, &length)); at += length) {
        autofree char *name = xstrndup(at, length);
        if (!database_fact_type(checker->database, name))
            checker_problem(checker, text, "unknown fact {%s}", name);
    }
}

static void check_remedy(struct checker *checker, const cJSON *remedy)
{
    if (!check_fields(checker, remedy, remedy_fields, !checker->pedantic))
        return;
    check_template(checker, json_get(remedy, "summary"));
    check_probe_ids(checker, json_get(remedy, "probe"));
    json_each(lines, json_get(remedy, "commands"))
        if (check_value(checker, lines, &(struct field){lines->string, SHAPE_TEXTS, true, NULL}))
            json_each(line, lines)
                check_template(checker, line);
    json_each(variable, json_get(remedy, "environment"))
        if (check_value(checker, variable,
                        &(struct field){variable->string, SHAPE_TEXT, true, NULL}) &&
            checker->pedantic && json_get(remedy, "probe") &&
            !trial_allows(variable->string, variable->valuestring))
            checker_problem(checker, variable, "a trial may not set %s to this", variable->string);
}

static void check_for_author(struct checker *checker, const cJSON *issue)
{
    const char *file = database_issue_file(checker->database, issue);
    autofree char *expected = xasprintf("/%s.json", json_text(issue, "id"));
    if (file && !text_ends(file, expected))
        checker_problem(checker, json_get(issue, "id"), "the file must be named %s", expected + 1);
    json_each(cause, json_get(issue, "symptom_of"))
        if (!json_find(database_issues(checker->database), "id", cause->valuestring))
            checker_problem(checker, cause, "no issue has the id \"%s\"", cause->valuestring);
    double priority = json_number(issue, "priority", 0);
    if (priority < -100 || priority > 100)
        checker_problem(checker, json_get(issue, "priority"), "a priority is from -100 to 100");
}

static void check_issue(struct checker *checker, const cJSON *issue)
{
    if (!check_fields(checker, issue, issue_fields, !checker->pedantic))
        return;
    const cJSON *id = json_get(issue, "id");
    if (id->valuestring[strspn(id->valuestring, "abcdefghijklmnopqrstuvwxyz0123456789.-")])
        checker_problem(checker, id, "an id has only lower-case letters, digits, dots and hyphens");
    if (!text_set_add(&checker->ids, id->valuestring))
        checker_problem(checker, id, "another issue has the id \"%s\"", id->valuestring);

    checker->conditions_seen = 0;
    json_each(rule, json_get(issue, "rules"))
        if (check_fields(checker, rule, rule_fields, false))
            check_condition(checker, json_get(rule, "when"), 0);
    if (json_get(issue, "unless"))
        check_condition(checker, json_get(issue, "unless"), 0);

    check_template(checker, json_get(issue, "title"));
    check_template(checker, json_get(issue, "cause"));
    check_template(checker, json_get(issue, "distinguish"));
    check_probe_ids(checker, json_get(issue, "refuted_by"));
    check_remedy(checker, json_get(issue, "remedy"));
    json_each(reference, json_get(issue, "references"))
        if (!text_starts(reference->valuestring, "https://") &&
            !text_starts(reference->valuestring, "http://"))
            checker_problem(checker, reference, "a reference is an http or https address");
    if (checker->pedantic)
        check_for_author(checker, issue);
}

void database_validate(const struct database *database, bool pedantic, cJSON *problems)
{
    struct checker checker = {.database = database, .problems = problems, .pedantic = pedantic};
    json_each(issue, database_issues(database))
        check_issue(&checker, issue);
    text_set_release(&checker.ids);
}

bool database_usable(const struct database *database, struct error *error)
{
    autojson *problems = cJSON_CreateArray();
    database_validate(database, false, problems);
    return !problems->child || error_set(error, "%s", problems->child->valuestring);
}
