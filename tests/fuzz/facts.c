/* The collectors' text formats. The first byte chooses the parser. */
#include <stdint.h>
#include <string.h>

#include "collect/holders.h"
#include "collect/kernel_log.h"
#include "collect/linker_cache.h"
#include "collect/packages.h"
#include "collect/requirement.h"
#include "collect/selector.h"
#include "collect/sources.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_requirement(const char *text, cJSON *report)
{
    cleanup(requirement_release) struct requirement pin = {0};
    if (!requirement_parse(text, &pin))
        return;
    requirement_allows(pin.specifier, "2025.1.1+xpu");
    requirement_allows("~=1.2", pin.name);
    json_set_text(report, "python_version", "3.11");
    requirement_applies(pin.marker, report);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    autobuffer input = {0};
    buffer_append(&input, data + 1, size - 1);
    const char *text = buffer_text(&input);
    autojson *report = report_new("list");
    cJSON *device = report_device(report, "0000:03:00.0");
    device_set_pci_id(device, 0x8086, 0x56a0, "fuzz");
    switch (data[0]) {
    case 'c':
        linker_cache_lookup(&input, "libc.so.6", json_array(report, "paths"));
        break;
    case 'd':
        packages_read_dpkg_status(report, text);
        break;
    case 'f':
        fdinfo_memory_bytes(text, size % 2);
        break;
    case 'k':
        kernel_log_read_history(report, text);
        break;
    case 'm':
        fact_set_bool(device, "device.node_access", true, "fuzz");
        fact_set_text(report, "env.ZE_AFFINITY_MASK", text, "fuzz");
        assignment_collect(report);
        break;
    case 's':
        if (selector_check(text, NULL))
            selector_shows_gpu(text, "level_zero", 0);
        break;
    default:
        read_requirement(text, report);
    }
    return 0;
}
