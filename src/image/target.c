#include "image/target.h"

#include <ctype.h>
#include <string.h>

#include "issues/version.h"
#include "report/report.h"
#include "util/text.h"

struct config_text product_config_text(uint32_t config)
{
    struct config_text result;
    snprintf(result.text, sizeof result.text, "%u.%u.%u", config >> 22, config >> 14 & 0xff,
             config & 0x3f);
    return result;
}

static uint32_t product_config_parse(const char *text)
{
    static const unsigned shifts[] = {22, 14, 0};
    uint32_t config = 0;
    for (size_t part = 0; text && part < ARRAY_LENGTH(shifts); part++) {
        char *end = NULL;
        config |= (uint32_t)strtoul(text, &end, 10) << shifts[part];
        text = *end == '.' ? end + 1 : NULL;
    }
    return config;
}

static const cJSON *rule_named(const struct targets *targets, const char *name)
{
    return json_get(database_table(targets->database, "binaries"), name);
}

static const cJSON *variants(const struct targets *targets)
{
    return database_table(targets->database, "platforms");
}

static uint32_t variant_config(const cJSON *row)
{
    return (uint32_t)strtoul(json_text_or(row, "product_config", "0"), NULL, 16);
}

static uint32_t family_number(const cJSON *family, const char *key)
{
    double number = json_number(family, key, 0);
    return number > 0 && number <= UINT32_MAX ? (uint32_t)number : 0;
}

static bool older(const char *driver, const char *bound)
{
    return bound && version_compare(VERSION_RUNTIME, driver, bound) == VERSION_OLDER;
}

static bool rule_applies(const cJSON *rule, const char *driver)
{
    const char *below = json_text(rule, "below");
    return rule && !older(driver, json_text(rule, "from")) && (!below || older(driver, below));
}

/* The last build of a release such as 25.18, or of all with NULL. False if there is none. */
static bool use_release(const struct targets *targets, const char *release, struct target *target)
{
    const cJSON *found = NULL;
    json_each(row, database_table(targets->database, "releases"))
        if (row->string && cJSON_IsString(row) && (!release || json_holds(row, release)))
            found = row;
    if (found)
        snprintf(target->driver, sizeof target->driver, "%s.%s", found->valuestring, found->string);
    return found;
}

static bool driver_predates(const struct targets *targets, const char *driver, const char *variant)
{
    bool listed = false;
    json_each(row, database_table(targets->database, "devices")) {
        if (!json_is(row, "variant", variant) || cJSON_IsFalse(json_get(row, "runtime_support")))
            continue;
        if (!older(driver, json_text(row, "first_runtime")))
            return false;
        listed = true;
    }
    return listed;
}

static void choose_driver(const struct targets *targets, const cJSON *row, struct target *target)
{
    const char *installed = fact_text(targets->report, "runtime.version");
    const char *legacy = cJSON_GetStringValue(rule_named(targets, "legacy_runtime"));
    if (!version_runtime_build(installed))
        target->assumption = "no driver version is known here";
    else if (row && driver_predates(targets, installed, row->string))
        target->assumption = "the installed driver is older than the GPU";
    if (target->assumption)
        use_release(targets, NULL, target);
    else
        snprintf(target->driver, sizeof target->driver, "%s", installed);
    if (legacy && json_true(row, "legacy") &&
        version_compare(VERSION_RUNTIME, target->driver, legacy) == VERSION_NEWER) {
        target->assumption = "no later driver has the GPU";
        snprintf(target->driver, sizeof target->driver, "%s", legacy);
    }
}

static void apply_rules(const struct targets *targets, struct target *target)
{
    const char *driver = target->driver;
    const cJSON *tokens = rule_named(targets, "patch_tokens");
    const cJSON *policy = rule_named(targets, "cache_policy");
    target->reads_product_config = rule_applies(rule_named(targets, "product_config_note"), driver);
    if (rule_applies(tokens, driver))
        target->patch_token_version = json_text(tokens, "version");
    if (!target->platform)
        return;
    const cJSON *second = json_get(rule_named(targets, "second_prefix"), target->platform);
    if (rule_applies(second, driver))
        target->prefixes[1] = json_text(second, "prefix");
    if (rule_applies(policy, driver) && json_holds(json_get(policy, "platforms"), target->platform))
        target->cache_policy = policy;
    size_t count = 0;
    json_each(rule, rule_named(targets, "compatible"))
        if (rule_applies(rule, driver) &&
            json_holds(json_get(rule, "runs_on"), target->exact_name.text))
            json_each(built, json_get(rule, "built"))
                if (count < ARRAY_LENGTH(target->compatible_configs))
                    target->compatible_configs[count++] =
                        product_config_parse(cJSON_GetStringValue(built));
}

/* `row` is one of tables/platforms.json, or NULL; `driver` is NULL for the installed one. */
static struct target *add_target(struct targets *targets, const char *name, const cJSON *row,
                                 const char *driver)
{
    targets->items = xreallocarray(targets->items, targets->count + 1, sizeof *targets->items);
    struct target *target = &targets->items[targets->count++];
    const char *platform = json_text(row, "platform");
    const cJSON *family = platform ? json_get(rule_named(targets, "families"), platform) : NULL;
    *target = (struct target){
        .variant = row ? row->string : NULL,
        .platform = platform,
        .lacks_fp64 = json_text(row, "fp64") && !json_is(row, "fp64", "native"),
        .product_config = variant_config(row),
        .product_family = family_number(family, "product"),
        .core_family = family_number(family, "core"),
        .prefixes = {json_text_or(family, "prefix", platform)},
    };
    target->exact_name = target->release_name = product_config_text(target->product_config);
    *strrchr(target->release_name.text, '.') = '\0';
    snprintf(target->name, sizeof target->name, "%s", name);
    if (!driver)
        choose_driver(targets, row, target);
    else if (!use_release(targets, driver, target))
        snprintf(target->driver, sizeof target->driver, "%s", driver);
    apply_rules(targets, target);
    return target;
}

void targets_add_devices(struct targets *targets)
{
    json_each(device, json_get(targets->report, "devices")) {
        if (!fact_true(device, "device.intel"))
            continue;
        const char *variant = fact_text(device, "device.variant");
        const cJSON *row = variant ? json_get(variants(targets), variant) : NULL;
        const char *name = json_text_or(row, "platform", json_text_or(device, "id", "unknown"));
        add_target(targets, name, row, NULL)->device = device;
    }
}

/* The chip that a family's name stands for: ocloc's choice, or else the first. */
static const cJSON *family_variant(const struct targets *targets, const char *platform)
{
    const char *named = json_text(json_get(rule_named(targets, "families"), platform), "variant");
    return named ? json_get(variants(targets), named)
                 : json_find(variants(targets), "platform", platform);
}

/* Chips that differ only in their marketing name count once. */
static bool is_new_chip(const struct targets *targets, size_t first, const cJSON *row)
{
    for (size_t index = first; index < targets->count; index++)
        if (targets->items[index].product_config == variant_config(row))
            return false;
    return variant_config(row);
}

static void add_family(struct targets *targets, const char *name, const cJSON *base,
                       const char *driver, bool as_siblings)
{
    size_t first = targets->count;
    add_target(targets, name, base, driver);
    json_each(row, variants(targets))
        if (json_is(row, "platform", json_text(base, "platform")) &&
            is_new_chip(targets, first, row))
            add_target(targets, row->string, row, driver)->sibling = as_siblings;
}

void targets_add_all(struct targets *targets)
{
    json_each(family, rule_named(targets, "families")) {
        const cJSON *base = family->string ? family_variant(targets, family->string) : NULL;
        if (base)
            add_family(targets, family->string, base, NULL, false);
    }
}

static const cJSON *find_chip(const struct targets *targets, const char *name)
{
    const char *product = text_starts(name, "8086:") || text_starts(name, "0x")
                              ? name + strcspn(name, ":x") + 1
                              : name;
    const cJSON *device = json_get(database_table(targets->database, "devices"), product);
    name =
        json_text_or(rule_named(targets, "aliases"), name, json_text_or(device, "variant", name));
    json_each(row, variants(targets))
        if (text_is(row->string, name) || json_is(row, "ocloc", name) ||
            (variant_config(row) && text_is(product_config_text(variant_config(row)).text, name)))
            return row;
    return NULL;
}

static bool refuse_name(const struct targets *targets, const char *name, struct error *error)
{
    autobuffer known = {0};
    json_each(family, rule_named(targets, "families"))
        buffer_join(&known, ", ", family->string ? family->string : "");
    return error_set(error,
                     "unknown target \"%.64s\": give one of %s, a chip such as arl-h, or a PCI id",
                     name, buffer_text(&known));
}

bool targets_add_named(struct targets *targets, const char *text, struct error *error)
{
    autofree char *name = xstrndup(text, strcspn(text, "@"));
    const char *driver = text[strlen(name)] ? text + strlen(name) + 1 : NULL;
    for (char *letter = name; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    if (driver && !use_release(targets, driver, &(struct target){0}) &&
        !version_runtime_build(driver))
        return error_set(error, "unknown driver \"%.64s\": give one such as 25.18 or 1.6.33578",
                         driver);
    for (size_t index = 0; index < targets->count; index++)
        if (!driver && targets->items[index].device && text_is(targets->items[index].name, name))
            return true;
    const cJSON *base = family_variant(targets, name), *chip = find_chip(targets, name);
    if (base)
        add_family(targets, name, base, driver, true);
    else if (chip)
        add_target(targets, name, chip, driver);
    return base || chip || refuse_name(targets, name, error);
}

void targets_release(struct targets *targets)
{
    free(targets->items);
}
