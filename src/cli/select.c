#include "cli/select.h"

#include <string.h>

#include "report/report.h"
#include "util/regex.h"
#include "util/text.h"

#define SOURCE "device selection"

bool selection_well_formed(const char *which, struct error *error)
{
    if (!which)
        return true;
    autoregex *form = regex_builtin("^(?:intel|any|cpu|(?:(?:level-zero|opencl):)?\\d{1,6}|"
                                    "(?i:(?:[0-9a-f]{4,8}:)?[0-9a-f]{2}:[0-9a-f]{2}\\.[0-7]))$");
    return regex_matches(form, which) ||
           error_set(error, "--device takes intel, any, cpu, a PCI address or an index, not \"%s\"",
                     which);
}

static bool device_chosen(const cJSON *device, const char *which, bool intel_present)
{
    if (text_is(which, "intel") || (text_is(which, "any") && intel_present))
        return fact_true(device, "device.intel");
    if (text_is(which, "any"))
        return fact_true(device, "device.opencl") || fact_true(device, "device.level_zero");
    if (text_is(which, "cpu"))
        return text_is(fact_text(device, "device.type"), "cpu");
    if (!strchr(which, ':'))
        return json_number(device, "index", -1) == strtod(which, NULL);
    /* lspci leaves out domain 0. */
    const char *id = json_text_or(device, "id", "");
    return strcasecmp(id, which) == 0 ||
           (text_starts(id, "0000:") && strcasecmp(id + 5, which) == 0);
}

static const char *backend_for(const cJSON *device, const char *backend)
{
    if (backend)
        return backend;
    bool meant_for_level_zero =
        fact_true(device, "device.intel") && !fact_false(device, "device.has_level_zero");
    return meant_for_level_zero || fact_true(device, "device.level_zero") ? "level-zero" : "opencl";
}

static void move_devices(cJSON *from, cJSON *to, bool intel)
{
    for (cJSON *device = json_first(from), *next; device; device = next) {
        next = device->next;
        if (fact_true(device, "device.intel") == intel) {
            json_set_number(device, "index", cJSON_GetArraySize(to));
            cJSON_AddItemToArray(to, cJSON_DetachItemViaPointer(from, device));
        }
    }
}

bool devices_select(cJSON *report, const char *which, const char *backend, struct error *error)
{
    which = which ? which : "intel";
    cJSON *chosen = json_array(report, "devices"), *others = json_array(report, "other_devices");
    autojson *found = cJSON_CreateArray();
    move_devices(chosen, found, true);
    int intel_count = cJSON_GetArraySize(found), assigned_count = 0;
    move_devices(chosen, found, false);

    bool intel_chosen = false;
    while (found->child) {
        cJSON *device = cJSON_DetachItemFromArray(found, 0);
        bool intel = fact_true(device, "device.intel"),
             wanted = device_chosen(device, which, intel_count > 0);
        assigned_count += intel && !fact_false(device, "device.assigned");
        intel_chosen |= intel && wanted;
        cJSON_AddItemToArray(wanted ? chosen : others, device);
        if (wanted)
            fact_set_text(device, "device.backend", backend_for(device, backend), SOURCE);
        else
            cJSON_DeleteItemFromObjectCaseSensitive(device, "verdict");
    }
    bool other = text_is(which, "cpu") || (chosen->child && !intel_chosen);
    fact_set_text(report, "run.selection", other ? "other" : "intel", SOURCE);
    fact_set_number(report, "run.selected_count", cJSON_GetArraySize(chosen), SOURCE);
    fact_set_number(report, "gpu.intel_count", intel_count, SOURCE);
    fact_set_number(report, "gpu.assigned_count", assigned_count, SOURCE);
    return chosen->child || text_among(which, "intel", "any", "cpu") ||
           error_set(error, "there is no device %s; xpu-doctor list shows those that there are",
                     which);
}
