/* Which of the GPUs that the machine shows were given to this job. */
#include <ctype.h>
#include <string.h>

#include "collect/sources.h"

#define MASK "ZE_AFFINITY_MASK"

static void withhold(cJSON *device, const char *by, const char *source)
{
    fact_set_bool(device, "device.assigned", false, source);
    fact_set_text(device, "device.withheld_by", by, source);
}

static bool is_listed(const cJSON *device)
{
    return fact_true(device, "device.level_zero") || fact_true(device, "device.opencl");
}

static bool node_was_left_out(const cJSON *device)
{
    return fact_text(device, "device.render_node") && fact_false(device, "device.node_present");
}

static void judge_access(const cJSON *report, cJSON *device)
{
    bool some_present = false, some_left_out = false;
    each_intel_gpu(other, report) {
        some_present |= fact_true(other, "device.node_present");
        some_left_out |= node_was_left_out(other);
    }
    bool enclosed = fact_text(report, "os.container") || fact_text(report, "os.sandbox");
    const char *driver = fact_text(device, "device.driver");
    if (text_has(driver, "vfio") || text_among(driver, "pci-stub", "pciback"))
        withhold(device, "vfio", "it is set aside for a virtual machine");
    else if (!driver && fact_true(device, "device.virtual_function"))
        withhold(device, "vfio", "it is a spare virtual function");
    else if (fact_true(device, "device.node_withheld"))
        withhold(device, "cgroup", "the job's device cgroup denies its node");
    else if (node_was_left_out(device) && (enclosed || some_present))
        withhold(device, "container", "its node was not passed in");
    else if (!driver && some_present && some_left_out)
        withhold(device, "container", "it has no node, and only some GPUs were passed in");
}

/* The mask counts the GPUs that the runtime can open. */
static bool is_countable(const cJSON *device)
{
    return fact_true(device, "device.assigned") &&
           (is_listed(device) || fact_true(device, "device.node_access"));
}

/* The runtime puts cards before integrated GPUs, unless told to go by address. */
static int expected_index(const cJSON *report, const cJSON *device)
{
    bool by_address = text_is(fact_text(report, "env.ZE_ENABLE_PCI_ID_DEVICE_ORDER"), "1");
    bool card = fact_true(device, "device.discrete"), passed = false;
    int index = 0;
    each_intel_gpu(other, report) {
        passed |= other == device;
        bool same_kind = by_address || fact_true(other, "device.discrete") == card;
        index += is_countable(other) && (same_kind ? !passed : !card);
    }
    return index;
}

static bool mask_names(const char *mask, int index)
{
    autojson *entries = list_split(mask, ",");
    json_each(entry, entries)
        if (strtol(entry->valuestring, NULL, 10) == index)
            return true;
    return false;
}

static bool mask_is_valid(const char *mask)
{
    autojson *entries = list_split(mask, ",");
    json_each(entry, entries)
        if (!isdigit((unsigned char)entry->valuestring[strspn(entry->valuestring, " +-")]))
            return false;
    return true;
}

/* A Data Center GPU Max shows each of its tiles as a device, so its indexes cannot be foreseen. */
static bool counts_tiles(const cJSON *report)
{
    each_intel_gpu(device, report)
        if (text_is(fact_text(device, "device.platform"), "pvc"))
            return !text_is(fact_text(report, "env.ZE_FLAT_DEVICE_HIERARCHY"), "COMPOSITE");
    return false;
}

/*
 * The drivers have applied the mask already. When they list as many GPUs as it names, it explains
 * the rest. When they list fewer, one that it names is broken, and must not be excused.
 */
static void judge_mask(cJSON *report, const char *mask)
{
    const char *api =
        fact_number(report, "level_zero.gpus", 0) > 0 ? "device.level_zero" : "device.opencl";
    int countable = 0, named = 0, listed = 0;
    each_intel_gpu(device, report) {
        listed += fact_true(device, api);
        if (is_countable(device))
            named += mask_names(mask, countable++);
    }
    bool explained = listed >= named || (listed && counts_tiles(report));
    autojson *hidden = cJSON_CreateArray();
    each_intel_gpu(device, report)
        if (is_countable(device) && !fact_true(device, api) &&
            (explained || !mask_names(mask, expected_index(report, device))))
            json_append_text(hidden, json_text(device, "id"));
    json_each(id, hidden)
        withhold(report_find_device(report, id->valuestring), "mask", MASK " hides it");

    if (countable || mask_names(mask, 0))
        fact_set_bool(report, "mask.hides_gpus", countable && !listed && !named, MASK);
    else
        fact_set_missing(report, "mask.hides_gpus", "the GPUs that it counts are not known");
}

void assignment_collect(cJSON *report)
{
    json_each(device, json_get(report, "devices")) {
        fact_set_bool(device, "device.assigned", true, "nothing withholds it");
        fact_set_none(device, "device.withheld_by", "nothing withholds it");
        if (fact_true(device, "device.intel") && !is_listed(device))
            judge_access(report, device);
    }
    const char *mask = fact_text(report, "env." MASK);
    bool applies = mask && *mask && !text_is(mask, "default");
    fact_set_bool(report, "mask.valid", !applies || mask_is_valid(mask), MASK);
    if (applies)
        judge_mask(report, mask);
    else
        fact_set_bool(report, "mask.hides_gpus", false, MASK);
}
