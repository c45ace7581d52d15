#include "worker/merge.h"

#include "report/report.h"
#include "tests/lib/unit.h"
#include "worker/trial.h"

#define ARC "'type': 'gpu', 'vendor': 32902, 'product': 22176, 'name': 'Arc'"
#define BUS_ARC(bus) "{'id': '" bus "', 'pci_id': '8086:56a0'}"
#define UUID(end) "'uuid': '8680a0560000000000000000000000" end "'"

/* Each side reads as its listings' devices in order, with "/N" for a tile and "-" for none. */
static const struct {
    const char *bus, *level_zero, *opencl;
    const char *wanted_level_zero, *wanted_opencl;
    int devices;
} cases[] = {
    /* Addresses decide, in any order. */
    {BUS_ARC("a") "," BUS_ARC("b"), "{" ARC ", 'address': 'b'}, {" ARC ", 'address': 'a'}",
     "{" ARC ", 'address': 'a'}, {" ARC ", 'address': 'b'}", "b a", "a b", 2},
    /* The UUID carries one API's address to the other. */
    {BUS_ARC("a") "," BUS_ARC("b"), "{" ARC "," UUID("02") "}",
     "{" ARC ", 'address': 'b'," UUID("02") "}", "b", "b", 2},
    {"", "{" ARC "," UUID("01") "}, {" ARC "," UUID("02") "}",
     "{" ARC "," UUID("02") "}, {" ARC "," UUID("01") "}", "level-zero:0 level-zero:1",
     "level-zero:1 level-zero:0", 2},
    /* A unique model, also when an old OpenCL driver does not give the product. */
    {BUS_ARC("a") ", {'id': 'n', 'pci_id': '10de:2684'}", "{" ARC "}",
     "{'type': 'gpu', 'vendor': 4318}, {'type': 'gpu', 'vendor': 32902}", "a", "n a", 2},
    /* Identical cards with no address are not counted twice. */
    {BUS_ARC("a") "," BUS_ARC("b"), "{" ARC "}, {" ARC "}", "{" ARC "}, {" ARC "}", "a b", "a b",
     2},
    /* A container that was given the second. */
    {"{'id': 'a', 'pci_id': '8086:56a0', 'facts': {'device.node_present': {'value': "
     "false}}}," BUS_ARC("b"),
     "{" ARC "}", "", "b", "", 2},
    /* Different addresses are different cards. */
    {"", "{" ARC ", 'address': 'a'}", "{" ARC ", 'address': 'b'}", "a", "b", 2},
    /* Tiles, by address and by UUID. */
    {BUS_ARC("a"),
     "{" ARC ", 'address': 'a'," UUID("01") "}, {" ARC ", 'address': 'a'," UUID("02") "}", "",
     "a a/1", "", 1},
    {"", "{" ARC ", 'subdevice': true," UUID("01") "}, {" ARC ", 'subdevice': true," UUID("02") "}",
     "", "level-zero:0 level-zero:0/1", "", 1},
    /* Mesa's view of the card, one driver named twice, and Intel's CPU runtime. */
    {BUS_ARC("a"), "{" ARC ", 'address': 'a'}",
     "{'type': 'gpu', 'vendor': 32902, 'address': 'a', 'name': 'Mesa Intel(R) Arc'},"
     "{" ARC ", 'address': 'a'," UUID("01") "}, {" ARC ", 'address': 'a'," UUID(
         "01") "},"
               "{'type': 'cpu', 'vendor': 32902}",
     "a", "- a - opencl:3", 2},
    {BUS_ARC("a"), "", "{'type': 'gpu', 'vendor': 32902, 'name': 'Mesa Intel(R) Arc'}", "", "-", 1},
    {BUS_ARC("a"), "", "{'type': 'cpu', 'vendor': 32902}", "", "opencl:0", 2},
};

static cJSON *list_parse(const char *elements)
{
    autofree char *text = xasprintf("[%s]", elements);
    cJSON *list = unit_json(text);
    int index = 0;
    json_each(element, list)
        json_set_number(element, "index", index++);
    return list;
}

static void assert_devices(const cJSON *listings, const char *wanted)
{
    autobuffer got = {0};
    json_each(listing, listings) {
        buffer_join(&got, " ", json_text_or(listing, "device", "-"));
        if (json_get(listing, "tile"))
            buffer_printf(&got, "/%.0f", json_number(listing, "tile", 0));
    }
    ck_assert_str_eq(buffer_text(&got), wanted);
}

START_TEST(listings_find_their_devices)
{
    autojson *report = report_new("list");
    json_set(report, "devices", list_parse(cases[_i].bus));
    autojson *level_zero = list_parse(cases[_i].level_zero);
    autojson *opencl = list_parse(cases[_i].opencl);
    listings_merge(report, (cJSON *[]){level_zero, opencl});

    assert_devices(level_zero, cases[_i].wanted_level_zero);
    assert_devices(opencl, cases[_i].wanted_opencl);
    ck_assert_int_eq(cJSON_GetArraySize(json_get(report, "devices")), cases[_i].devices);
    json_each(listing, opencl)
        if (json_is(listing, "type", "cpu"))
            ck_assert(fact_false(report_find_device(report, json_text(listing, "device")),
                                 "device.intel"));
}
END_TEST

START_TEST(a_trial_checks_names_and_values)
{
    ck_assert(trial_allows("IGC_EnableDPEmulation", "1"));
    ck_assert(trial_allows("ONEAPI_DEVICE_SELECTOR", "level_zero:0"));
    ck_assert(!trial_allows("IGC_EnableDPEmulation", "1\n"));
    ck_assert(!trial_allows("IGC_EnableDPEmulation", "1,ShaderOverride=1"));
    ck_assert(!trial_allows("IGC_EnableDPEmulation", NULL));
    ck_assert(!trial_allows("ZE_FLAT_DEVICE_HIERARCHY", "FLAT/x"));
    ck_assert(!trial_allows("LD_PRELOAD", "1"));
    ck_assert(!trial_allows("ZE_ENABLE_ALT_DRIVERS", "0"));
}
END_TEST

void unit_tests(TCase *tests)
{
    tcase_add_loop_test(tests, listings_find_their_devices, 0, ARRAY_LENGTH(cases));
    tcase_add_test(tests, a_trial_checks_names_and_values);
}
