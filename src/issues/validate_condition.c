#include <string.h>

#include "issues/checker.h"
#include "issues/version.h"
#include "util/text.h"

enum {
    DEPTH_LIMIT = 32,
    /* Named conditions that use each other could otherwise expand without bound. */
    CONDITIONS_PER_ISSUE_LIMIT = 2000,
    SHORTEST_MESSAGE = 6,
};

static const char *check_fact_name(struct checker *checker, const cJSON *name)
{
    const char *type = database_fact_type(checker->database, name->valuestring);
    if (!type)
        checker_problem(checker, name, "unknown fact \"%s\"", name->valuestring);
    return type;
}

/* Whether the operand is {"fact": NAME}, which is then checked. */
static bool check_if_fact_operand(struct checker *checker, const cJSON *operand)
{
    static const struct field fields[] = {{"fact", SHAPE_TEXT, true, NULL}, {0}};
    if (cJSON_IsObject(operand) && check_fields(checker, operand, fields, false))
        check_fact_name(checker, json_get(operand, "fact"));
    return cJSON_IsObject(operand);
}

static void check_regex(struct checker *checker, const cJSON *pattern)
{
    struct error error;
    if (pattern && !database_regex(checker->database, pattern->valuestring, &error))
        checker_problem(checker, pattern, "bad regex: %s", error.text);
}

static void check_bound(struct checker *checker, const cJSON *bound, enum version_scheme scheme)
{
    if (!check_if_fact_operand(checker, bound) &&
        !version_readable(scheme, cJSON_GetStringValue(bound)))
        checker_problem(checker, bound, "this is not a version of that fact, in quotes");
}

static void check_range(struct checker *checker, const cJSON *range, enum version_scheme scheme)
{
    static const struct field fields[] = {{"from", SHAPE_ANY, false, NULL},
                                          {"through", SHAPE_ANY, false, NULL},
                                          {"below", SHAPE_ANY, false, NULL},
                                          {0}};
    if (!cJSON_IsObject(range)) {
        check_bound(checker, range, scheme);
        return;
    }
    if (!check_fields(checker, range, fields, false))
        return;
    json_each(bound, range)
        check_bound(checker, bound, scheme);
    const char *from = json_text(range, "from");
    if (!range->child ||
        version_compare(scheme, from, json_text(range, "through")) == VERSION_NEWER ||
        version_compare(scheme, from, json_text(range, "below")) == VERSION_NEWER)
        checker_problem(checker, range, "this range is empty");
}

static void check_fact(struct checker *checker, const cJSON *condition, int depth)
{
    (void)depth;
    const char *type = check_fact_name(checker, json_get(condition, "fact"));
    if (!type)
        return;
    if (cJSON_GetArraySize(condition) != 2)
        checker_problem(checker, condition, "a fact condition has exactly one test");
    check_regex(checker, json_get(condition, "regex"));

    enum version_scheme scheme;
    version_scheme_of_type(type, &scheme);
    json_each_value(range, json_get(condition, "version")) check_range(checker, range, scheme);

    json_each(test, condition)
        if (text_among(test->string, "below", "at_least") &&
            (!text_is(type, "number") ||
             !(check_if_fact_operand(checker, test) || cJSON_IsNumber(test))))
            checker_problem(checker, test, "\"%s\" compares numbers", test->string);

    json_each_value(
        value, json_get(condition, "is")) if (!(text_is(type, "bool")     ? cJSON_IsBool(value)
                                                : text_is(type, "number") ? cJSON_IsNumber(value)
                                                                          : cJSON_IsString(value)))
        checker_problem(checker, value, "this value can never equal a fact of type %s", type);
}

static void check_message(struct checker *checker, const cJSON *condition, int depth)
{
    (void)depth;
    check_regex(checker, json_get(condition, "regex"));
    json_each_value(literal,
                    json_get(condition, "message")) if (strlen(literal->valuestring) <
                                                            SHORTEST_MESSAGE ||
                                                        strpbrk(literal->valuestring, "\r\n"))
        checker_problem(checker, literal, "a message is one line of at least %d characters",
                        SHORTEST_MESSAGE);
}

static void check_probe(struct checker *checker, const cJSON *condition, int depth)
{
    (void)depth;
    check_probe_ids(checker, json_get(condition, "probe"));
}

static void check_use(struct checker *checker, const cJSON *condition, int depth)
{
    const cJSON *named = database_condition(checker->database, json_text(condition, "use"));
    if (named)
        check_condition(checker, named, depth + 1);
    else
        checker_problem(checker, condition, "no condition is named \"%s\"",
                        json_text(condition, "use"));
}

static void check_parts(struct checker *checker, const cJSON *condition, int depth)
{
    json_each(member, condition)
        if (!cJSON_IsNumber(member))
            json_each_value(part, member) check_condition(checker, part, depth + 1);
}

#define FIELDS(...) ((const struct field[]){__VA_ARGS__, {0}})

/* The first field names the kind. */
static const struct {
    const struct field *fields;
    void (*check)(struct checker *checker, const cJSON *condition, int depth);
} kinds[] = {
    {FIELDS({"all", SHAPE_ARRAY, true, NULL}), check_parts},
    {FIELDS({"any", SHAPE_ARRAY, true, NULL}), check_parts},
    {FIELDS({"not", SHAPE_OBJECT, true, NULL}), check_parts},
    {FIELDS({"devices", SHAPE_OBJECT, true, NULL}, {"at_least", SHAPE_NUMBER, false, NULL}),
     check_parts},
    {FIELDS({"use", SHAPE_TEXT, true, NULL}), check_use},
    {FIELDS({"fact", SHAPE_TEXT, true, NULL}, {"is", SHAPE_ANY, false, NULL},
            {"present", SHAPE_BOOL, false, NULL}, {"regex", SHAPE_TEXT, false, NULL},
            {"below", SHAPE_ANY, false, NULL}, {"at_least", SHAPE_ANY, false, NULL},
            {"version", SHAPE_ANY, false, NULL}),
     check_fact},
    {FIELDS({"message", SHAPE_SOME_TEXTS, true, NULL}, {"regex", SHAPE_TEXT, false, NULL},
            {"from", SHAPE_SOME_TEXTS, false,
             TEXT_LIST("log", "probe", "driver", "probe-kernel-log", "kernel-log")}),
     check_message},
    {FIELDS({"probe", SHAPE_SOME_TEXTS, true, NULL},
            {"status", SHAPE_SOME_TEXTS, false,
             TEXT_LIST("pass", "fail", "crash", "timeout", "unsupported", "failed")},
            {"stage", SHAPE_SOME_TEXTS, false, TEXT_LIST("init", "build", "launch", "verify")},
            {"backend", SHAPE_SOME_TEXTS, false, TEXT_LIST("level-zero", "opencl", "pytorch")},
            {"variant", SHAPE_SOME_TEXTS, false, NULL}, {"outcome", SHAPE_SOME_TEXTS, false, NULL},
            {"last_call", SHAPE_SOME_TEXTS, false, NULL}),
     check_probe},
};

void check_condition(struct checker *checker, const cJSON *condition, int depth)
{
    if (checker->conditions_seen > CONDITIONS_PER_ISSUE_LIMIT)
        return;
    if (depth > DEPTH_LIMIT || ++checker->conditions_seen > CONDITIONS_PER_ISSUE_LIMIT) {
        checker_problem(checker, condition, "the condition is too large, or uses itself");
        checker->conditions_seen = CONDITIONS_PER_ISSUE_LIMIT + 1;
        return;
    }
    for (size_t index = 0; index < ARRAY_LENGTH(kinds); index++)
        if (json_get(condition, kinds[index].fields->name)) {
            if (check_fields(checker, condition, kinds[index].fields, false))
                kinds[index].check(checker, condition, depth);
            return;
        }
    checker_problem(checker, condition,
                    "a condition has one of all, any, not, devices, use, fact, message or probe");
}
