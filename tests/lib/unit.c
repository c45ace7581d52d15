#include "tests/lib/unit.h"

#include <string.h>

cJSON *unit_json(const char *text)
{
    autofree char *quoted = xstrdup(text);
    for (char *quote = quoted; (quote = strchr(quote, '\''));)
        *quote = '"';
    struct error error;
    cJSON *value = json_parse(quoted, strlen(quoted), "test", &error);
    ck_assert_msg(value, "%s", error.text);
    return value;
}

int main(void)
{
    json_init();
    TCase *tests = tcase_create("unit");
    tcase_set_timeout(tests, 300);
    unit_tests(tests);
    Suite *suite = suite_create("xpu-doctor");
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_set_tap(runner, "-");
    srunner_run_all(runner, CK_SILENT);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
