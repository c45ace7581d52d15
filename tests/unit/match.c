#include "issues/match.h"

#include <string.h>

#include "issues/examples.h"
#include "issues/validate.h"
#include "report/report.h"
#include "tests/lib/unit.h"
#include "util/embedded.h"
#include "util/text.h"

/* The built-in tables with these issues, each completed with the fields that no test varies. */
static struct database *database_of(const char *issues)
{
    const struct embedded *file = embedded_find("known-issues.json");
    autojson *bundle = cJSON_Parse((const char *)file->data);
    autojson *defaults = unit_json(
        "{'id':'a','title':'t','layer':'runtime','severity':'error','cause':'c','scope':'device',"
        "'remedy':{'summary':'s'},'established':'observed','references':[],'examples':{}}");
    json_each(issue, json_set(bundle, "issues", unit_json(issues)))
        json_each(member, defaults)
            if (!json_get(issue, member->string))
                json_copy(issue, defaults, member->string);
    autofree char *text = cJSON_PrintUnformatted(bundle);
    struct error error;
    struct database *database = database_parse(text, strlen(text), "test", &error);
    ck_assert_msg(database && database_usable(database, &error), "%s", error.text);
    return database;
}

static cJSON *matched(const char *issues, const char *machine)
{
    autodatabase *database = database_of(issues);
    autojson *example = unit_json(machine);
    cJSON *report = example_report(database, example);
    report_match(database, report);
    return report;
}

/* "a confirmed error, b<a possible error" */
static char *summary_of(const cJSON *report)
{
    autobuffer out = {0};
    json_each(finding, json_get(report, "findings")) {
        buffer_join(&out, ", ", json_text(finding, "id"));
        buffer_printf(&out, "%s%s %s %s", json_text(finding, "symptom_of") ? "<" : "",
                      json_text_or(finding, "symptom_of", ""), json_text(finding, "certainty"),
                      json_text(finding, "severity"));
    }
    return buffer_steal(&out);
}

#define RULE(certainty, when) "'rules':[{'certainty':'" certainty "','when':" when "}]"
#define LIKELY(when) "[{" RULE("likely", when) "}]"
#define LOST "{'message':'device lost'}"
#define ON_LNL "{'fact':'device.platform','is':'lnl'}"
#define SAYS_LOST "'messages':[{'text':'Error: DEVICE LOST!'}]"
#define LNL "'devices':[{'device.pci_id':'8086:64a0'}]"
#define DG2 "'devices':[{'device.pci_id':'8086:56a0'}]"
#define OLD_KERNEL "{'fact':'kernel.version','version':{'below':'6.2'}}"
#define BACKPORTED                                                                            \
    "{'fact':'runtime.version','version':[{'below':'23.43.27642.55'},{'from':'23.48.27912','" \
    "below':'24.09.28717.14'}]}"
#define RUNTIME(version) "{'facts':{'runtime.version':'" version "'}}"
#define JIT(status) "'probes':[{'id':'jit','status':'" status "'}]"

static const struct {
    const char *issues, *machine, *findings;
} cases[] = {
    /* True, false and unknown. */
    {LIKELY("{'all':[" LOST "," ON_LNL "]}"), "{" SAYS_LOST "," LNL "}", "a likely error"},
    {LIKELY("{'all':[" LOST "," ON_LNL "]}"), "{" SAYS_LOST "," DG2 "}", ""},
    {LIKELY("{'all':[" LOST "," ON_LNL "]}"), "{" SAYS_LOST "}", "a possible error"},
    {LIKELY("{'all':[" LOST "," ON_LNL "]}"), "{" SAYS_LOST ",'devices':[{'device.intel':false}]}",
     ""},
    {LIKELY("{'any':[" LOST "," ON_LNL "]}"), "{" SAYS_LOST "}", "a likely error"},
    {LIKELY(OLD_KERNEL), "{}", ""},
    {LIKELY("{'not':" OLD_KERNEL "}"), "{}", ""},
    {LIKELY("{'not':" OLD_KERNEL "}"), "{'facts':{'kernel.version':'6.2.0'}}", "a likely error"},
    {LIKELY("{'all':[{'not':" LOST "}," OLD_KERNEL "]}"), "{}", ""},
    {LIKELY("{'fact':'env.CC','present':false}"), "{'facts':{'env.CC':null}}", "a likely error"},
    {LIKELY("{'fact':'env.CC','present':false}"), "{}", ""},
    /* A backport is a gap between ranges; without the hotfix nobody knows. */
    {LIKELY(BACKPORTED), RUNTIME("23.43.27642.40"), "a likely error"},
    {LIKELY(BACKPORTED), RUNTIME("23.43.27642.55"), ""},
    {LIKELY(BACKPORTED), RUNTIME("1.3.28454"), "a likely error"},
    {LIKELY(BACKPORTED), RUNTIME("1.3.27642"), ""},
    {LIKELY(BACKPORTED), RUNTIME("1.3.0"), ""},
    {LIKELY("{'fact':'runtime.version','version':'22.43'}"), RUNTIME("1.3.24595"),
     "a likely error"},
    {LIKELY("{'fact':'runtime.version','version':{'below':{'fact':'device.first_runtime'}}}"),
     "{'facts':{'runtime.version':'1.3.24595'}," LNL "}", "a likely error"},
    /* An exception counts only when it is known to hold. */
    {"[{" RULE("confirmed", LOST) ",'unless':" ON_LNL "}]", "{" SAYS_LOST "," LNL "}", ""},
    {"[{" RULE("confirmed", LOST) ",'unless':" ON_LNL "}]", "{" SAYS_LOST "}", "a confirmed error"},
    /* Evidence beats versions. */
    {LIKELY(OLD_KERNEL), "{'facts':{'kernel.version':'6.1.0'}," JIT("pass") "}",
     "a likely warning"},
    {"[{" RULE("likely", OLD_KERNEL) ",'refuted_by':['jit']}]",
     "{'facts':{'kernel.version':'6.1.0'}," JIT("pass") "}", ""},
    {"[{" RULE("likely", OLD_KERNEL) ",'refuted_by':['jit']}]",
     "{'facts':{'kernel.version':'6.1.0'}," JIT("crash") "}", "a likely error"},
    /* Where a line came from. */
    {LIKELY(LOST), "{'messages':[{'source':'kernel-log','text':'device lost'}]}", ""},
    {LIKELY(LOST), "{'probes':[{'id':'fp64','status':'unsupported','detail':'device lost'}]}", ""},
    {LIKELY(LOST), "{'probes':[{'id':'jit','status':'crash','stderr':'x\\ndevice lost\\n'}]}",
     "a likely error"},
    {LIKELY("{'message':'RESULT_ERROR_DEVICE_LOST'}"),
     "{'messages':[{'text':'zeInit returned 0x70000001'}]}", "a likely error"},
    /* Counting devices. */
    {LIKELY("{'devices':" ON_LNL ",'at_least':2}"), "{" LNL "}", ""},
    {LIKELY("{'devices':{'fact':'device.discrete','is':true},'at_least':2}"),
     "{'facts':{'run.live':false},'devices':[{'device.pci_id':'8086:56a0'},{'device.pci_id':'8086:"
     "e20b'}]}",
     "a likely error"},
    /* A failure that nothing explains. */
    {LIKELY(OLD_KERNEL), "{" JIT("timeout") "}", "unexplained-failure confirmed error"},
    {LIKELY(OLD_KERNEL), "{'probes':[{'id':'fp16','status':'fail'}]}",
     "unexplained-failure confirmed warning"},
    /* Lower layers first, causes before symptoms, and no guess above a certainty. */
    {"[{'id':'a','layer':'pytorch'," RULE("confirmed", LOST) "},{'id':'b','layer':'kernel'," RULE(
         "confirmed", LOST) "}]",
     "{" SAYS_LOST "}", "b confirmed error, a confirmed error"},
    {"[{'id':'a','symptom_of':['b']," RULE(
         "confirmed",
         LOST) "},{'id':'b','symptom_of':['c']," RULE("confirmed",
                                                      LOST) "},{'id':'c'," RULE("likely",
                                                                                LOST) "}]",
     "{" SAYS_LOST "}", "c likely error, a<c confirmed error, b<c confirmed error"},
    {"[{'id':'a','symptom_of':['b']," RULE("confirmed", LOST) "},{'id':'b'," RULE("possible",
                                                                                  LOST) "}]",
     "{" SAYS_LOST "}", "a confirmed error, b<a possible error"},
    {"[{'id':'a','symptom_of':['b']," RULE(
         "confirmed", LOST) "},{'id':'b','symptom_of':['a']," RULE("confirmed", LOST) "}]",
     "{" SAYS_LOST "}", "a confirmed error, b<a confirmed error"},
    {"[{'id':'a','priority':5,'symptom_of':['b']," RULE("possible", LOST) "},{'id':'b'," RULE(
         "possible", LOST) "}]",
     "{" SAYS_LOST "}", "a possible error, b possible error"},
};

START_TEST(issues_match_as_documented)
{
    autojson *report = matched(cases[_i].issues, cases[_i].machine);
    autofree char *summary = summary_of(report);
    ck_assert_msg(text_is(summary, cases[_i].findings), "case %d gave: %s", _i, summary);
}
END_TEST

#define TWO "'devices':[{},{}],"
#define ON(device, id, status) "{'device':'" device "','id':'" id "','status':'" status "'}"

static const struct {
    const char *machine, *check, *gate;
} verdicts[] = {
    {"{}", "inconclusive", "inconclusive"},
    {"{'probes':[" ON("0", "jit", "pass") "]}", "healthy", "healthy"},
    {"{'probes':[" ON("0", "init", "pass") "," ON("0", "jit", "skipped") "]}", "inconclusive",
     "inconclusive"},
    {"{'probes':[" ON("0", "jit", "pass") "," ON("0", "aot", "crash") "]}", "degraded", "degraded"},
    {"{'probes':[" ON("0", "jit", "pass") "," ON("0", "fp64", "unsupported") "]}", "healthy",
     "healthy"},
    {"{'probes':[" ON("0", "jit", "pass") "," ON("0", "train", "fail") "]}", "broken", "broken"},
    {"{'probes':[" ON("0", "jit", "pass") ",{'id':'jit','backend':'opencl','status':'fail'}]}",
     "degraded", "degraded"},
    {"{'probes':[{'id':'jit','backend':'opencl','status':'pass'}]}", "inconclusive",
     "inconclusive"},
    {"{" TWO "'probes':[" ON("0", "jit", "pass") "," ON("1", "jit", "fail") "]}", "degraded",
     "broken"},
    {"{" TWO "'probes':[" ON("0", "jit", "pass") "]}", "degraded", "inconclusive"},
    {"{'devices':[{},{'device.assigned':false}],'probes':[" ON("0", "jit", "pass") "]}", "healthy",
     "healthy"},
    {"{'devices':[{'device.assigned':false}]}", "broken", "broken"},
};

START_TEST(verdicts_follow_the_probes)
{
    autodatabase *database = database_of(LIKELY(OLD_KERNEL));
    autojson *report = matched(LIKELY(OLD_KERNEL), verdicts[_i].machine);
    ck_assert_str_eq(json_text(report, "verdict"), verdicts[_i].check);
    json_set_text(json_get(report, "run"), "command", "gate");
    report_match(database, report);
    ck_assert_str_eq(json_text(report, "verdict"), verdicts[_i].gate);
    ck_assert_int_eq(json_text(report, "action") != NULL,
                     text_among(verdicts[_i].gate, "broken", "inconclusive"));
}
END_TEST

static const char *const commands[][2] = {
    {"'os.id':'ubuntu','os.like':['debian'],'env.CC':'gcc'", "apt gcc"},
    {"'os.id':'arch','env.CC':'gcc'", "other gcc"},
    {"'os.id':'debian','env.CC':'x; rm -rf ~'", "apt <CC>"},
    {"'os.id':'debian','env.CC':'$(reboot)'", "apt <CC>"},
    {"'os.id':'debian','env.CC':'--force'", "apt <CC>"},
};

START_TEST(commands_fit_the_system_and_are_safe_to_paste)
{
    autofree char *machine = xasprintf("{" SAYS_LOST ",'facts':{%s}}", commands[_i][0]);
    autojson *report =
        matched("[{" RULE("likely", LOST) ",'remedy':{'summary':'s','commands':"
                                          "{'debian':['apt {env.CC}'],'any':['other {env.CC}']}}}]",
                machine);
    autofree char *lines = json_display(
        json_get(json_get(json_first(json_get(report, "findings")), "remedy"), "commands"));
    ck_assert_str_eq(lines, commands[_i][1]);
}
END_TEST

START_TEST(optional_words_go_with_their_fact)
{
    autojson *report =
        matched("[{" RULE("likely", LOST) ",'title':'a[[ {env.CC}]] b[[ {env.CXX}]] {env.CXX}'}]",
                "{" SAYS_LOST ",'facts':{'env.CC':'gcc'}}");
    ck_assert_str_eq(json_text(json_first(json_get(report, "findings")), "title"), "a gcc b <CXX>");
}
END_TEST

void unit_tests(TCase *tests)
{
    tcase_add_loop_test(tests, issues_match_as_documented, 0, ARRAY_LENGTH(cases));
    tcase_add_test(tests, optional_words_go_with_their_fact);
    tcase_add_loop_test(tests, verdicts_follow_the_probes, 0, ARRAY_LENGTH(verdicts));
    tcase_add_loop_test(tests, commands_fit_the_system_and_are_safe_to_paste, 0,
                        ARRAY_LENGTH(commands));
}
