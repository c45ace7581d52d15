#include "issues/version.h"
#include "tests/lib/unit.h"

static const struct {
    const char *version, *bound;
    enum version_scheme scheme;
    enum version_order order;
} cases[] = {
    /* One release in every spelling. */
    {"25.18.33578.15", "25.18.33578.15", VERSION_RUNTIME, VERSION_WITHIN},
    {"1.6.33578+15", "25.18.33578.15", VERSION_RUNTIME, VERSION_WITHIN},
    {"1.6.33578.15-1146~24.04", "25.18.33578.15", VERSION_RUNTIME, VERSION_WITHIN},
    {"23.43.027642", "1.3.27642", VERSION_RUNTIME, VERSION_WITHIN},
    {"1:22.43.24595.41-1", "24595", VERSION_RUNTIME, VERSION_WITHIN},
    {"16998419", "22.43.24595", VERSION_RUNTIME, VERSION_WITHIN},
    {"0x01036013", "22.43.24595", VERSION_RUNTIME, VERSION_WITHIN},
    /* The build decides, not the API's minor version; then the hotfix, as a number. */
    {"1.3.33578", "1.6.31294", VERSION_RUNTIME, VERSION_NEWER},
    {"1.6.33578+5", "25.18.33578.15", VERSION_RUNTIME, VERSION_OLDER},
    {"1.3.27642", "23.43.27642.55", VERSION_RUNTIME, VERSION_UNKNOWN},
    {"1.3.27191", "23.43.27642.55", VERSION_RUNTIME, VERSION_OLDER},
    /* Build 0 is unknown, not ancient, though its branch may still tell. */
    {"1.3.0", "24.31.30508.5", VERSION_RUNTIME, VERSION_UNKNOWN},
    {"25.09.0", "24.31.30508.5", VERSION_RUNTIME, VERSION_NEWER},
    {"24.31.0", "24.31.30508.5", VERSION_RUNTIME, VERSION_UNKNOWN},
    {"26.05.37020.3", "26.05", VERSION_RUNTIME, VERSION_WITHIN},
    {"31.0.101.4885", "24.31.30508.5", VERSION_RUNTIME, VERSION_UNKNOWN},
    {"6.8.0-41-generic", "6.8.0-38", VERSION_KERNEL, VERSION_NEWER},
    {"6.10.2-arch1-1", "6.9.3", VERSION_KERNEL, VERSION_NEWER},
    {"6.8.0-rc1", "6.8", VERSION_KERNEL, VERSION_WITHIN},
    {"6.8", "6.8.5", VERSION_KERNEL, VERSION_UNKNOWN},
    {"2.6.0+xpu", "2.10", VERSION_DOTTED, VERSION_OLDER},
    {"2.6", "2.6.0", VERSION_DOTTED, VERSION_WITHIN},
    {"v1.26.0", "1.8", VERSION_DOTTED, VERSION_NEWER},
    {"unknown", "1.8", VERSION_DOTTED, VERSION_UNKNOWN},
    {"99999999999999999999999", "1.8", VERSION_DOTTED, VERSION_UNKNOWN},
    {"31.0.101.4887", "4885", VERSION_WINDOWS, VERSION_NEWER},
    {"101.4885", "4885", VERSION_WINDOWS, VERSION_WITHIN},
};

START_TEST(versions_compare_in_every_spelling)
{
    ck_assert_msg(version_compare(cases[_i].scheme, cases[_i].version, cases[_i].bound) ==
                      cases[_i].order,
                  "%s against %s", cases[_i].version, cases[_i].bound);
}
END_TEST

START_TEST(runtime_order_is_that_of_build_then_hotfix)
{
    unsigned seed = 1;
    for (int round = 0; round < 2000; round++) {
        int left = rand_r(&seed) % 60, right = rand_r(&seed) % 60;
        autofree char *version =
            xasprintf("1.%d.%d+%d", rand_r(&seed) % 17, 30000 + left / 12, left % 12);
        autofree char *bound = xasprintf("24.31.%06d.%d", 30000 + right / 12, right % 12);
        ck_assert_int_eq(version_compare(VERSION_RUNTIME, version, bound),
                         left < right   ? VERSION_OLDER
                         : left > right ? VERSION_NEWER
                                        : VERSION_WITHIN);
    }
}
END_TEST

void unit_tests(TCase *tests)
{
    tcase_add_loop_test(tests, versions_compare_in_every_spelling, 0, ARRAY_LENGTH(cases));
    tcase_add_test(tests, runtime_order_is_that_of_build_then_hotfix);
}
