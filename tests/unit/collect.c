#include <signal.h>
#include <string.h>

#include "collect/bounded.h"
#include "collect/holders.h"
#include "collect/kernel_log.h"
#include "collect/linker_cache.h"
#include "collect/packages.h"
#include "collect/requirement.h"
#include "collect/selector.h"
#include "collect/sources.h"
#include "tests/lib/unit.h"
#include "util/file.h"

#define CARD "0000:03:00.0"

static const struct {
    const char *specifier, *version;
    enum answer answer;
} pins[] = {
    {"", "1", ANSWER_YES},
    {"==2025.0.4", "2025.0.4", ANSWER_YES},
    {"==2025.0.2", "2025.0.4", ANSWER_NO},
    {"==2025.1", "2025.1.0", ANSWER_YES},
    {"==2025.1", "2025.1.1", ANSWER_NO},
    {"==2025.*", "2025.3.2", ANSWER_YES},
    {"==1.1.*", "1.10", ANSWER_NO},
    {"!=2025.1.*", "2025.1.1", ANSWER_NO},
    {"==3.3.1", "3.3.1+gitb0e26b73", ANSWER_YES},
    {"==3.3.1+gitb0e26b73", "3.3.1+git0bcc8265", ANSWER_NO},
    {"==3.3.1+git_b0", "3.3.1+GIT.b0", ANSWER_YES},
    {"==3.3.0", "3.3.0.post1", ANSWER_NO},
    {" >= 1.9 , < 2", "1.10", ANSWER_YES},
    {">=1.9,<2", "2.0", ANSWER_NO},
    {">=2.0", "2.0rc1", ANSWER_NO},
    {">=2.0a1", "2.0.dev5", ANSWER_NO},
    {">2.0b2", "2.0rc1", ANSWER_YES},
    {"<=3", "1!1.0", ANSWER_NO},
    {"~=3.4.0", "3.4.7", ANSWER_YES},
    {"~=3.4.0", "3.5.0", ANSWER_NO},
    {"~=3.4", "3.5.0", ANSWER_YES},
    {"===1.0", "1.0.0", ANSWER_NO},
    {"==1.0", "unknown", ANSWER_UNSURE},
    {"@ file:///wheel", "1.0", ANSWER_UNSURE},
};

START_TEST(specifiers_follow_pep_440)
{
    ck_assert_int_eq(requirement_allows(pins[_i].specifier, pins[_i].version), pins[_i].answer);
}

static const struct {
    const char *marker;
    enum answer answer;
} markers[] = {
    {"", ANSWER_YES},
    {"platform_system == \"Linux\"", ANSWER_YES},
    {"platform_system=='Windows'", ANSWER_NO},
    {"platform_system == 'Linux' and python_version < '3.13'", ANSWER_YES},
    {"python_version < '3.9'", ANSWER_NO},
    {"'3.9' < python_version", ANSWER_YES},
    {"platform_system == 'Linux' or extra == 'a' and extra == 'b'", ANSWER_YES},
    {"(platform_system == 'Linux' or extra == 'a') and extra == 'b'", ANSWER_NO},
    {"platform_system not in 'Darwin Windows'", ANSWER_YES},
    {"'inu' in platform_system", ANSWER_YES},
    {"platform_release == '5'", ANSWER_UNSURE},
    {"platform_release == '5' and extra == 'a'", ANSWER_NO},
    {"platform_system == 'Linux", ANSWER_UNSURE},
    {"((((((((((((((((((((((((((((((((((((((((", ANSWER_UNSURE},
};

START_TEST(markers_have_three_answers)
{
    autojson *variables =
        unit_json("{'platform_system': 'Linux', 'python_version': '3.11', 'extra': ''}");
    ck_assert_int_eq(requirement_applies(markers[_i].marker, variables), markers[_i].answer);
}

START_TEST(requirements_parse_in_old_and_new_spellings)
{
    static const char *const lines[] = {" Intel_SYCL.rt==2025.1; os_name == 'posix' ",
                                        "intel-sycl-rt[gpu] (==2025.1) ;os_name == 'posix'"};
    cleanup(requirement_release) struct requirement pin = {0};
    ck_assert(requirement_parse(lines[_i], &pin));
    ck_assert_str_eq(pin.name, "intel-sycl-rt");
    ck_assert_str_eq(pin.specifier, "==2025.1");
    ck_assert_str_eq(pin.marker, "os_name == 'posix'");
}

static const char *const malformed_selectors[] = {
    " ",
    "level_zero",
    "level_zero:",
    ":gpu",
    "level_zero:gpu:0",
    "ext_oneapi_level_zero:gpu",
    "\"level_zero:0\"",
    "level_zero:0; opencl:0",
    "level_zero:gpu.0",
    "level_zero:*.0",
    "level_zero:0.*.1",
    "level_zero:0.0.0.0",
    "level_zero:arc",
    "!opencl:*;level_zero:*",
};

START_TEST(malformed_selectors_are_refused)
{
    struct error error = {""};
    ck_assert(!selector_check(malformed_selectors[_i], &error));
    ck_assert_str_ne(error.text, "");
}

static const struct {
    const char *selector;
    bool first, second, opencl;
} selectors[] = {
    {"", false, false, false},
    {";", true, true, true},
    {"*:*", true, true, true},
    {"*:cpu", false, false, false},
    {"cuda:*", false, false, false},
    {"LEVEL_ZERO:GPU;", true, true, false},
    {"level_zero:1", false, true, false},
    {"level_zero:0 ,1,", true, true, false},
    {"level_zero:0.1;opencl:gpu", true, false, true},
    {"level_zero:*.*", true, true, false},
    {"level_zero:*;!level_zero:0", false, true, false},
    {"!opencl:*", true, true, false},
    {"!*:gpu", false, false, false},
};

START_TEST(selectors_show_the_right_gpus)
{
    const char *selector = selectors[_i].selector;
    ck_assert(selector_check(selector, NULL));
    ck_assert(selector_shows_gpu(selector, "level_zero", 0) == selectors[_i].first);
    ck_assert(selector_shows_gpu(selector, "level_zero", 1) == selectors[_i].second);
    ck_assert(selector_shows_gpu(selector, "opencl", 0) == selectors[_i].opencl);
}

static cJSON *report_with_card(void)
{
    cJSON *report = report_new("list");
    device_set_pci_id(report_device(report, CARD), 0x8086, 0xe20b, "test");
    return report;
}

START_TEST(kernel_lines_are_filtered_and_attributed)
{
    autojson *report = report_with_card();
    kernel_log_read_history(
        report,
        "6,1,100,-;xe " CARD ": [drm] Using GuC firmware from xe/bmg_guc_70.bin version 70.44.1\n"
        " DEVICE=+pci:" CARD " failed\n"
        "6,2,101,-,caller=T1;xe " CARD ": [drm] Using HuC firmware from xe/h.bin version 8.2.10\n"
        "6,3,102,-;pci " CARD ": supports D1 D2\n"
        "6,4,103,-;pci " CARD ": BAR 2: failed\\x0ato assign\n"
        "3,5,104,-;nvme 0000:05:00.0: failed, and fixe d\n"
        "3,6,105,-;amdgpu 0000:06:00.0: [drm] GPU HANG\n"
        "[  106.000000] Fence expiration time out i915-" CARD ":python[7]:2!\n"
        "xe: module verification failed");
    const cJSON *messages = json_get(report, "messages");
    ck_assert_int_eq(cJSON_GetArraySize(messages), 5);
    json_each(message, messages) {
        ck_assert(json_is(message, "source", "kernel-log"));
        ck_assert_pstr_eq(json_text(message, "device"), message->next ? CARD : NULL);
    }
    ck_assert(json_find(messages, "text", "pci " CARD ": BAR 2: failed to assign"));
    const cJSON *device = report_find_device(report, CARD);
    ck_assert_pstr_eq(fact_text(device, "device.guc_version"), "70.44.1");
    ck_assert_pstr_eq(fact_text(device, "device.huc_version"), "8.2.10");
}

START_TEST(a_rebound_gpu_is_no_longer_wedged)
{
    autojson *report = report_with_card();
    const cJSON *device = report_find_device(report, CARD);
    kernel_log_read_history(report,
                            "xe " CARD ": CRITICAL: Xe has declared device " CARD " as wedged.");
    ck_assert(fact_true(device, "device.wedged"));
    kernel_log_read_history(report, "xe " CARD ": Using GuC firmware from xe/g.bin version 70.1.2");
    ck_assert(fact_false(device, "device.wedged"));
}

START_TEST(an_old_small_bar_line_yields_to_a_full_bar)
{
    autojson *report = report_with_card();
    cJSON *device = report_find_device(report, CARD);
    fact_set_number(device, "device.bar_max_bytes", 16e9, "test");
    fact_set_number(device, "device.bar_bytes", _i ? 16e9 : 8e9, "test");
    kernel_log_read_history(report, "xe " CARD ": [drm] Small BAR device");
    ck_assert(fact_true(device, "device.small_bar") == !_i);
}

START_TEST(a_flooded_log_keeps_both_ends_and_every_fact)
{
    autojson *report = report_with_card();
    autobuffer log = {0};
    for (int line = 0; line < 5000; line++)
        buffer_printf(&log, "xe " CARD ": %d%s\n", line, line == 2500 ? " as wedged." : "");
    kernel_log_read_history(report, log.data);
    const cJSON *messages = json_get(report, "messages");
    ck_assert_int_le(cJSON_GetArraySize(messages), 120);
    ck_assert(json_find(messages, "text", "xe " CARD ": 0"));
    ck_assert(json_find(messages, "text", "xe " CARD ": 4999"));
    ck_assert(fact_true(report_find_device(report, CARD), "device.wedged"));
}

START_TEST(fdinfo_counts_resident_memory_once)
{
    const char *xe = "drm-total-vram0:\t4 GiB\ndrm-resident-vram0:\t3 MiB\n"
                     "drm-resident-vram1:\t8 KiB\ndrm-resident-gtt:\t512\n"
                     "drm-total-cycles-ccs:\t99\n";
    ck_assert_double_eq(fdinfo_memory_bytes(xe, true), 3 * MIB + 8 * KIB);
    ck_assert_double_eq(fdinfo_memory_bytes(xe, false), 512);
    ck_assert_double_eq(fdinfo_memory_bytes("drm-total-local0: 2 MiB", true), 2 * MIB);
    ck_assert_double_lt(fdinfo_memory_bytes("drm-client-id: 7\ndrm-engine-copy: 5 ns", true), 0);
}

START_TEST(dpkg_gives_installed_packages_of_the_stack)
{
    autojson *report = report_new("list");
    packages_read_dpkg_status(
        report, "Package: libze1\nStatus: hold ok installed\nConfig-Version: 0\n"
                "Description: x\n Version: 9\nVersion: 1:1.8.12-1\n\n"
                "Package: libze1\nStatus: install ok installed\nArchitecture: i386\nVersion: 2\n\n"
                "Package: libigc1\nStatus: deinstall ok config-files\nVersion: 1\n\n"
                "Package: libigc2\nStatus: install ok half-installed\nVersion: 1\n\n"
                "Package: libzephyr4\nStatus: install ok installed\nVersion: 5");
    ck_assert_int_eq(cJSON_GetArraySize(json_get(report, "facts")), 1);
    ck_assert_pstr_eq(fact_text(report, "package.libze1"), "1:1.8.12-1");
}

START_TEST(the_linker_cache_is_read_whole_or_cut_anywhere)
{
    autobuffer cache = {0};
    ck_assert(file_read("/etc/ld.so.cache", GIB, &cache, NULL));
    autojson *paths = cJSON_CreateArray();
    linker_cache_lookup(&cache, "libc.so.6", paths);
    ck_assert(paths->child && path_exists(paths->child->valuestring));
    for (size_t length = cache.length; length; length /= 2) {
        buffer_truncate(&cache, length);
        autojson *none = cJSON_CreateArray();
        linker_cache_lookup(&cache, "libabsent.so.1", none);
        ck_assert_ptr_null(none->child);
    }
}

static void crash(const void *context)
{
    (void)context;
    raise(SIGKILL);
}

START_TEST(bounded_work_ends_with_its_reason)
{
    autobuffer output = {0};
    struct error error;
    ck_assert_int_eq(bounded_run(TEXT_LIST("sh", "-c", "echo hi; exit 3"), 100, &output, &error),
                     3);
    ck_assert_str_eq(output.data, "hi\n");
    ck_assert_int_eq(bounded_run(TEXT_LIST("sleep", "1000"), 0.05, &output, &error), -1);
    ck_assert_str_eq(error.text, "sleep did not finish within 0.05 s");
    ck_assert_int_eq(bounded_run(TEXT_LIST("/absent"), 100, &output, &error), -1);
    ck_assert_str_eq(error.text, "/absent could not be run");
    ck_assert_int_eq(bounded_call(crash, NULL, "it", 100, &output, &error), -1);
    ck_assert(text_starts(error.text, "it was ended by a signal"));
    ck_assert_int_eq(bounded_run(TEXT_LIST("yes"), 100, &output, &error), -1);
    ck_assert_str_eq(error.text, "yes wrote more than 32 MiB");
}

/* A letter for each GPU: c a card, i integrated, p a two-tile card; a capital if it was listed. */
static const struct {
    const char *gpus, *mask, *assigned;
    bool hides;
} masks[] = {
    {"Cc", "0", "10", false},   {"cC", "0", "01", false}, /* the driver's order wins */
    {"cc", "1", "01", false},                             /* the one it names is broken */
    {"ic", "0", "01", false},   {"Ccc", "0,2", "101", false}, {"Cc", "0.0,0.1", "10", false},
    {"Cc", "0,7", "10", false}, {"cc", "2", "00", true},      {"cc", "", "11", false},
    {"Pp", "0,1", "10", false},
};

START_TEST(a_mask_excuses_only_the_gpus_that_it_hides)
{
    autojson *report = report_new("list");
    fact_set_text(report, "env.ZE_AFFINITY_MASK", masks[_i].mask, "test");
    for (const char *kind = masks[_i].gpus; *kind; kind++) {
        autofree char *id = xasprintf("%td", kind - masks[_i].gpus);
        cJSON *device = report_device(report, id);
        bool listed = strchr("CIP", *kind);
        fact_set_bool(device, "device.intel", true, "test");
        fact_set_bool(device, "device.node_access", true, "test");
        fact_set_bool(device, "device.discrete", !strchr("iI", *kind), "test");
        fact_set_text(device, "device.platform", strchr("pP", *kind) ? "pvc" : "dg2", "test");
        fact_set_bool(device, "device.level_zero", listed, "test");
        fact_set_number(report, "level_zero.gpus",
                        fact_number(report, "level_zero.gpus", 0) + listed, "test");
    }
    assignment_collect(report);
    autobuffer assigned = {0};
    json_each(device, json_get(report, "devices"))
        buffer_printf(&assigned, "%d", fact_true(device, "device.assigned"));
    ck_assert_str_eq(assigned.data, masks[_i].assigned);
    ck_assert(fact_true(report, "mask.hides_gpus") == masks[_i].hides);
}

START_TEST(a_device_cgroup_withholds_a_gpu_unless_a_driver_lists_it)
{
    autojson *report = report_with_card();
    cJSON *device = report_find_device(report, CARD);
    fact_set_bool(device, "device.node_withheld", true, "test");
    fact_set_bool(device, "device.level_zero", _i, "test");
    assignment_collect(report);
    ck_assert_pstr_eq(fact_text(device, "device.withheld_by"), _i ? NULL : "cgroup");
}

void unit_tests(TCase *tests)
{
    tcase_add_loop_test(tests, specifiers_follow_pep_440, 0, ARRAY_LENGTH(pins));
    tcase_add_loop_test(tests, markers_have_three_answers, 0, ARRAY_LENGTH(markers));
    tcase_add_loop_test(tests, requirements_parse_in_old_and_new_spellings, 0, 2);
    tcase_add_loop_test(tests, malformed_selectors_are_refused, 0,
                        ARRAY_LENGTH(malformed_selectors));
    tcase_add_loop_test(tests, selectors_show_the_right_gpus, 0, ARRAY_LENGTH(selectors));
    tcase_add_test(tests, kernel_lines_are_filtered_and_attributed);
    tcase_add_test(tests, a_rebound_gpu_is_no_longer_wedged);
    tcase_add_loop_test(tests, an_old_small_bar_line_yields_to_a_full_bar, 0, 2);
    tcase_add_test(tests, a_flooded_log_keeps_both_ends_and_every_fact);
    tcase_add_test(tests, fdinfo_counts_resident_memory_once);
    tcase_add_test(tests, dpkg_gives_installed_packages_of_the_stack);
    tcase_add_test(tests, the_linker_cache_is_read_whole_or_cut_anywhere);
    tcase_add_test(tests, bounded_work_ends_with_its_reason);
    tcase_add_loop_test(tests, a_device_cgroup_withholds_a_gpu_unless_a_driver_lists_it, 0, 2);
    tcase_add_loop_test(tests, a_mask_excuses_only_the_gpus_that_it_hides, 0, ARRAY_LENGTH(masks));
}
