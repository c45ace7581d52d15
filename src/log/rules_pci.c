/* Intel GPUs as lspci and the kernel show them. */
#include "log/device_lines.h"
#include "util/text.h"

enum {
    REGION_LINES = 12
};

/* Groups: the address, lspci's description, the id. */
static void pci_device_read(struct rule_context *context)
{
    struct sighting seen = {0};
    group_copy(context, 2, seen.name, sizeof seen.name);
    seen.variants = name_table_variants(context->names, seen.name);
    if (text_is(seen.name, "Device"))
        *seen.name = '\0';
    address_read(context, 1, &seen);
    product_read(context, 3, &seen);
    device_note(context, &seen);
}

/* Intel makes much besides GPUs, so an id without a class must be in the table. */
static void pci_id_read(struct rule_context *context)
{
    const struct sighting *named = device_recent(context, 0);
    struct sighting seen = named ? *named : (struct sighting){.variants = variants_any()};
    if (*seen.product || *seen.address)
        return;
    address_read(context, 1, &seen);
    if (product_read(context, 2, &seen) &&
        !(named && variants_empty(variants_both(named->variants, seen.variants))))
        device_note(context, &seen);
}

/* Groups: the address, the id, the firmware's name. */
static void kernel_device_read(struct rule_context *context)
{
    char firmware[16] = "";
    struct sighting seen = {.variants = variants_any()};
    group_copy(context, 3, firmware, sizeof firmware);
    if (*firmware)
        seen.variants = variants_narrowed(
            seen.variants, variants_with(context->database, "guc_firmware", firmware));
    address_read(context, 1, &seen);
    product_read(context, 2, &seen);
    device_note(context, &seen);
}

/* Groups: the address, and the graphics version, with which i915 opens a hang's code. */
static void hung_device_read(struct rule_context *context)
{
    autofree char *version = regex_group(context->match, 2);
    autofree char *generation = xasprintf("Gen%s", version);
    struct sighting seen = {.variants = variants_with(context->database, "generation", generation)};
    address_read(context, 1, &seen);
    device_note(context, &seen);
}

/* The rule's fact about the device on this line: group 1, or absent without one. */
static void text_detail_read(struct rule_context *context)
{
    autofree char *text = regex_group(context->match, 1);
    device_claim(context, 0, context->rule->fact, text ? json_new_text(text) : cJSON_CreateNull());
}

/* lspci -k prints "Kernel modules" after "Kernel driver in use", or alone when none is bound. */
static void bound_driver_read(struct rule_context *context)
{
    autofree char *driver = regex_group(context->match, 1);
    device_claim(context, DETAIL_LINES, "device.driver",
                 driver ? json_new_text(driver) : cJSON_CreateNull());
    device_forget(context);
}

static void bar_read(struct rule_context *context)
{
    autofree char *size = regex_group(context->match, 1);
    double bytes = strtod(size, NULL) * (double)(text_ends(size, "G") ? GIB : MIB);
    if (!context->memory.in_virtual_bars)
        device_claim(context, DETAIL_LINES, "device.bar_bytes", cJSON_CreateNumber(bytes));
}

/* A card with SR-IOV lists its virtual functions' BARs in the same words as its own. */
static void bar_heading_read(struct rule_context *context)
{
    autofree char *virtual = regex_group(context->match, 1);
    context->memory.in_virtual_bars = virtual;
}

/* "lspci -v" lists a device's regions right under its name, and every device has some. */
static void region_read(struct rule_context *context)
{
    const struct sighting *device = device_recent(context, REGION_LINES);
    if (device && *device->address)
        bar_read(context);
}

/* In order: a row may add to the device that an earlier row found on the same line. */
/* clang-format off */
const struct rule pci_rules[] = {
    {"compatible controller|Display controller|3D controller",
     "(?:" ADDRESS " )?(?:VGA compatible|Display"
     "|3D) controller(?: \\[03\\w\\w\\])?: Intel Corporation (.+?)(?:(?:(?<=Device) | \\[8086:)"
     HEX4 "\\]?)?(?: \\((?:rev|prog-if) .*)?$",
     WEIGHT_LISTED, .apply = pci_device_read},
    {"Kernel driver in use|Kernel modules:",
     "^Kernel (?:driver in use: (i915|xe|vfio-pci)$|modules: (?:i915|xe)\\b)",
     WEIGHT_FINAL, .apply = bound_driver_read},
    {"Resizable BAR",
     "^Capabilities: \\[.*\\] (Virtual )?(?:Physical )?Resizable BAR",
     WEIGHT_LISTED, .apply = bar_heading_read},
    {"BAR 2: current size",
     "^BAR 2: current size: (\\d{1,4}[MG])B",
     WEIGHT_LISTED, .apply = bar_read},
    /* A GPU's other regions are smaller than 256 MiB. */
    {"prefetchable) [size=",
     "^(?:Region 2: )?Memory at \\w+ \\(64-bit, prefetchable\\) \\[size=((?:256|512)M|\\d{1,3}G)\\]",
     WEIGHT_LISTED, .apply = region_read},

    {"i915 0000:|xe 0000:|i915-0000:|Initialized i915|Initialized xe",
     "(?:\\b(?:i915|xe)[ -]|Initialized (?:i915|xe) [\\d. ]+ for )" ADDRESS
     "(?:.*?(?:\\(device ID|graphics device) " HEX4 "|.*?/((?:dg2|pvc|mtl|bmg|lnl|ptl)_guc))?",
     WEIGHT_LISTED, .apply = kernel_device_read},
    {"GPU HANG: ecode",
     "\\bi915 " ADDRESS ".*GPU HANG: ecode (9|11):",
     WEIGHT_LISTED, .apply = hung_device_read},
    {"i915 0000:|xe 0000:",
     "\\b(i915|xe) \\S+: \\[drm\\]",
     WEIGHT_LISTED, "device.driver", NULL, text_detail_read},
    {"probe with driver|probe of 0000:",
     "(?:i915|xe)\\b.*probe (?:with driver|of) \\S+ failed",
     WEIGHT_LISTED, "device.driver", NULL, text_detail_read},
    {"Initialized i915|Initialized xe",
     "Initialized (i915|xe) ",
     WEIGHT_FINAL, "device.driver", NULL, text_detail_read},
    {"GuC firmware",
     "GuC firmware (?:from )?\\S+ version " VERSION,
     WEIGHT_LISTED, "device.guc_version", NULL, text_detail_read},
    {"HuC firmware",
     "HuC firmware (?:from )?\\S+ version " VERSION,
     WEIGHT_LISTED, "device.huc_version", NULL, text_detail_read},
    {"8086:|8086&DEV_|deviceId: ",
     "^(?!Subsystem)(?:.*?" ADDRESS ")?.*?(?:\\b8086:|VEN_8086&DEV_|Unknown device: deviceId: )"
     HEX4,
     WEIGHT_STATED, .apply = pci_id_read},
    {0},
};
/* clang-format on */
