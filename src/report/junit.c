#include "issues/verdict.h"
#include "issues/vocabulary.h"
#include "report/describe.h"
#include "report/markup.h"
#include "report/render.h"
#include "report/report.h"
#include "util/text.h"

enum {
    NAME_LIMIT = 200,
    MESSAGE_LIMIT = 500,
    BODY_LIMIT = 4000,
    SIZE_LIMIT = 900 * 1024,
};

enum outcome {
    PASSED,
    FAILED,
    ERRORED,
    SKIPPED,
    OUTCOMES
};

struct test_case {
    const char *group, *name, *message, *body;
    enum outcome outcome;
    double seconds;
};

struct suite {
    struct buffer cases;
    size_t counts[OUTCOMES], total;
};

static void add_attribute(struct buffer *out, const char *name, const char *value, size_t limit)
{
    buffer_printf(out, " %s=\"", name);
    xml_add_text(out, value, limit);
    buffer_add(out, "\"");
}

static void suite_add(struct suite *suite, const struct test_case *test)
{
    static const char *const elements[] = {
        [PASSED] = "system-out", [FAILED] = "failure", [ERRORED] = "error", [SKIPPED] = "skipped"};
    struct buffer *out = &suite->cases;
    if (out->length > SIZE_LIMIT)
        return;
    suite->counts[test->outcome]++;
    suite->total++;
    buffer_add(out, "    <testcase");
    add_attribute(out, "classname", test->group, NAME_LIMIT);
    add_attribute(out, "name", test->name, NAME_LIMIT);
    buffer_printf(out, " time=\"%.3f\"><%s", test->seconds > 0 ? test->seconds : 0,
                  elements[test->outcome]);
    if (test->outcome != PASSED)
        add_attribute(out, "message", test->message, MESSAGE_LIMIT);
    buffer_add(out, ">");
    xml_add_text(out, test->body ? test->body : test->message, BODY_LIMIT);
    buffer_printf(out, "</%s></testcase>\n", elements[test->outcome]);
}

/* A case for the verdict, so that a run in which nothing was tried cannot look green. */
static void add_verdict(struct suite *suite, const cJSON *report)
{
    static const enum outcome outcomes[] = {
        [EXIT_WORKS] = PASSED, [EXIT_BROKEN] = FAILED, [EXIT_INCONCLUSIVE] = ERRORED};
    const char *action = describe_action(report);
    autofree char *database = describe_database(json_get(report, "database"));
    autofree char *message =
        xasprintf("%s. %s%s%s", json_text_or(report, "verdict", "?"), describe_verdict(report),
                  action ? " Action: " : "", action ? action : "");
    autofree char *body = xasprintf("%s\n%s", message, database);
    suite_add(suite, &(struct test_case){"xpu-doctor", "verdict", message, body,
                                         outcomes[verdict_exit_status(report)], 0});
}

static void add_finding(struct suite *suite, const cJSON *finding)
{
    autofree char *commands = describe_commands(json_get(finding, "remedy"));
    autobuffer body = {0};
    buffer_printf(&body, "%s %s: %s\n%s\n", json_text_or(finding, "certainty", ""),
                  json_text_or(finding, "severity", ""), json_text_or(finding, "title", ""),
                  json_text_or(finding, "cause", ""));
    json_each(item, json_get(finding, "evidence")) {
        autofree char *text = describe_evidence(item);
        buffer_printf(&body, "%s\n", text);
    }
    buffer_printf(&body, "Fix: %s\n%s", json_text_or(json_get(finding, "remedy"), "summary", ""),
                  commands);
    autofree char *group = xasprintf("findings.%s", json_text_or(finding, "device", "machine"));
    suite_add(suite, &(struct test_case){group, json_text_or(finding, "id", "?"),
                                         json_text_or(finding, "title", ""), body.data,
                                         finding_counts_as(finding, "error") ? FAILED
                                         : json_true(finding, "waived")      ? SKIPPED
                                                                             : PASSED,
                                         0});
}

static void add_result(struct suite *suite, const cJSON *result)
{
    autofree char *name = describe_probe_name(result);
    autofree char *message = describe_result(result);
    autofree char *body = xasprintf("%s\n%s", message, json_text_or(result, "stderr", ""));
    autofree char *group = xasprintf("probes.%s.%s", json_text_or(result, "device", "machine"),
                                     json_text_or(result, "backend", "none"));
    suite_add(suite, &(struct test_case){group, name, message, body,
                                         json_is(result, "status", "pass")   ? PASSED
                                         : json_is(result, "status", "fail") ? FAILED
                                         : probe_failed(result)              ? ERRORED
                                                                             : SKIPPED,
                                         json_number(result, "seconds", 0)});
}

static void add_binary(struct suite *suite, const cJSON *binary)
{
    const char *path = json_text_or(binary, "path", "?");
    if (json_text(binary, "error"))
        suite_add(suite,
                  &(struct test_case){path, "read", json_text(binary, "error"), NULL, ERRORED, 0});
    json_each(target, json_get(binary, "targets")) {
        bool refused = json_number(json_get(target, "load"), "failed", 0) > 0;
        suite_add(suite,
                  &(struct test_case){
                      path, json_text_or(target, "target", "?"),
                      refused ? "fails to load" : json_text_or(target, "outcome", "?"), NULL,
                      refused || json_is(target, "outcome", "unusable") ? FAILED : PASSED, 0});
    }
}

void render_junit(const cJSON *report, struct buffer *out)
{
    struct suite suite = {0};
    add_verdict(&suite, report);
    json_each(finding, json_get(report, "findings"))
        add_finding(&suite, finding);
    json_each(result, json_get(report, "probes"))
        add_result(&suite, result);
    json_each(binary, json_get(report, "binaries"))
        add_binary(&suite, binary);

    autofree char *counts =
        xasprintf("name=\"xpu-doctor\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"", suite.total,
                  suite.counts[FAILED], suite.counts[ERRORED]);
    buffer_printf(out,
                  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n"
                  "  <testsuite %s skipped=\"%zu\">\n%s  </testsuite>\n</testsuites>\n",
                  counts, counts, suite.counts[SKIPPED], buffer_text(&suite.cases));
    buffer_release(&suite.cases);
}
