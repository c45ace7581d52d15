#include <string.h>

#include "tests/lib/unit.h"
#include "util/regex.h"
#include "util/text.h"

static const char *const printable[][2] = {
    {"caf\xc3\xa9", "caf\xc3\xa9"}, {"\x1b[2Jred\n", "\\x1b[2Jred\\x0a"},
    {"\xc2\x9b", "\\x9b"},          {"a\xe2\x80\xa8z", "a\\u2028z"},
    {"a\xffz", "a\xef\xbf\xbdz"},   {"\xc0\xaf", "\xef\xbf\xbd\xef\xbf\xbd"},
};

START_TEST(controls_and_stray_bytes_become_visible)
{
    autofree char *text = text_printable(printable[_i][0]);
    ck_assert_str_eq(text, printable[_i][1]);
}
END_TEST

START_TEST(shortening_keeps_characters_whole)
{
    autofree char *text = text_shorten("ab\xc3\xa9xyzw", 6);
    ck_assert_str_eq(text, "ab...");
}
END_TEST

static const char *const bad_json[][2] = {
    {"", "f:1:1: the file is empty"},
    {"{\n  \"a\": x}", "f:2:8: not valid JSON"},
    {"{\"a\": [1,", "cut short"},
    {"{} more", "f:1:4: not valid JSON"},
};

START_TEST(json_errors_give_position_and_cause)
{
    struct error error;
    ck_assert_ptr_null(json_parse(bad_json[_i][0], strlen(bad_json[_i][0]), "f", &error));
    ck_assert_msg(text_has(error.text, bad_json[_i][1]), "%s", error.text);
}
END_TEST

START_TEST(json_is_read_after_a_byte_order_mark)
{
    autojson *utf16 = json_parse("\xff\xfe[\0\x37\0]\0", 8, "f", NULL);
    autojson *utf8 = json_parse("\xef\xbb\xbf[7]\r\n", 8, "f", NULL);
    autojson *plain = unit_json("[7]");
    ck_assert(cJSON_Compare(utf16, plain, true));
    ck_assert(cJSON_Compare(utf8, plain, true));
}
END_TEST

START_TEST(a_runaway_pattern_gives_up)
{
    autoregex *regex = regex_builtin("^(a+)+$");
    ck_assert(!regex_matches(regex, "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab"));
}
END_TEST

void unit_tests(TCase *tests)
{
    tcase_add_loop_test(tests, controls_and_stray_bytes_become_visible, 0, ARRAY_LENGTH(printable));
    tcase_add_test(tests, shortening_keeps_characters_whole);
    tcase_add_loop_test(tests, json_errors_give_position_and_cause, 0, ARRAY_LENGTH(bad_json));
    tcase_add_test(tests, json_is_read_after_a_byte_order_mark);
    tcase_add_test(tests, a_runaway_pattern_gives_up);
}
