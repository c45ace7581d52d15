#include "worker/merge.h"

#include <string.h>

#include "report/report.h"
#include "util/text.h"

enum {
    INTEL = 0x8086,
    UUID_DIGITS = 32,
};

/* A physical device as one source sees it. NULL and zero are unknown. */
struct identity {
    const char *address, *uuid;
    unsigned vendor, product;
    bool gpu;
    bool out_of_reach;       /* on the bus, but with no node that a driver could have opened */
    cJSON *first[API_COUNT]; /* its first tile in each API */
    cJSON *device;
    struct identity *partner;
    const char *matched_by;
};

struct identities {
    struct identity *items;
    size_t count;
};

#define each_identity(item, list) \
    for (struct identity * (item) = (list)->items; (item) < (list)->items + (list)->count; (item)++)

static void identities_release(struct identities *list)
{
    free(list->items);
}

static struct identities identities_with_room(int room)
{
    return (struct identities){.items = xcalloc((size_t)room, sizeof(struct identity))};
}

bool listing_is_intel_gpu(const cJSON *listing)
{
    return json_number(listing, "vendor", 0) == INTEL && json_is(listing, "type", "gpu");
}

/* Mesa and translation layers list Intel GPUs too, but say nothing about Intel's runtime. */
static bool listed_by_a_stranger(const cJSON *listing, const cJSON *listings)
{
    if (!listing_is_intel_gpu(listing))
        return false;
    json_each(other, json_get(listing, "product") ? NULL : listings)
        if (listing_is_intel_gpu(other) && json_get(other, "product"))
            return true;
    return text_starts(json_text(listing, "name"), "Mesa");
}

static bool same_card(const cJSON *listing, const cJSON *other, enum api api)
{
    const char *address = json_text(listing, "address"), *uuid = json_text(listing, "uuid");
    const char *other_uuid = json_text(other, "uuid");
    if (address && json_text(other, "address"))
        return json_is(other, "address", address);
    /* Tiles' UUIDs differ in the last byte. Two ICD files may name one OpenCL driver. */
    if (uuid && other_uuid && json_true(listing, "subdevice") && json_true(other, "subdevice"))
        return strncmp(uuid, other_uuid, UUID_DIGITS - 2) == 0;
    return api == API_OPENCL && json_is(listing, "type", "gpu") && text_is(uuid, other_uuid);
}

static void identities_add_listings(struct identities *list, cJSON *listings, enum api api)
{
    json_each(listing, listings) {
        bool known = api == API_OPENCL && listed_by_a_stranger(listing, listings);
        each_identity(earlier, list)
            known |= same_card(listing, earlier->first[api], api);
        if (known)
            continue;
        struct identity *identity = &list->items[list->count++];
        *identity = (struct identity){
            .address = json_text(listing, "address"),
            .uuid = json_text(listing, "uuid"),
            .vendor = (unsigned)json_number(listing, "vendor", 0),
            .product = (unsigned)json_number(listing, "product", 0),
            .gpu = json_is(listing, "type", "gpu"),
        };
        identity->first[api] = listing;
    }
}

static void identities_add_bus(struct identities *list, const cJSON *report)
{
    json_each(device, json_get(report, "devices")) {
        char *product = NULL;
        unsigned long vendor = strtoul(json_text_or(device, "pci_id", ""), &product, 16);
        list->items[list->count++] = (struct identity){
            .address = json_text(device, "id"),
            .vendor = (unsigned)vendor,
            .product = *product ? (unsigned)strtoul(product + 1, NULL, 16) : 0,
            .gpu = true,
            .out_of_reach = fact_false(device, "device.node_present") ||
                            fact_false(device, "device.node_access") ||
                            cJSON_IsNull(fact_value(device, "device.render_node")),
            .device = device,
        };
    }
}

static bool same_address(const struct identity *one, const struct identity *other)
{
    return text_is(one->address, other->address);
}

static bool same_model(const struct identity *one, const struct identity *other)
{
    /* Two drivers that give different addresses mean different devices. */
    if (one->address && other->address && !one->device && !other->device)
        return false;
    return one->gpu && other->gpu && one->vendor == other->vendor &&
           (one->product == other->product || !one->product || !other->product);
}

static bool same_uuid(const struct identity *one, const struct identity *other)
{
    return text_is(one->uuid, other->uuid) && same_model(one, other);
}

static bool same_model_in_reach(const struct identity *one, const struct identity *other)
{
    return same_model(one, other) && !one->out_of_reach && !other->out_of_reach;
}

static const struct rule {
    const char *name;
    bool (*fits)(const struct identity *, const struct identity *);
    bool only_if_unique;
} rules[] = {
    {"address", same_address, false},
    {"uuid", same_uuid, false},
    {"pci-id", same_model, true},
    {"pci-id", same_model_in_reach, true},
    /* Identical cards that give no address: which is which is a guess, but none counts twice. */
    {"order", same_model_in_reach, false},
    {"order", same_model, false},
};

static size_t candidates_find(const struct rule *rule, const struct identity *one,
                              struct identities *among, struct identity **first)
{
    size_t count = 0;
    each_identity(other, among)
        if (!other->partner && rule->fits(one, other) && count++ == 0)
            *first = other;
    return count;
}

static void identities_pair(struct identities *left, struct identities *right)
{
    for (const struct rule *rule = rules; rule < rules + ARRAY_LENGTH(rules); rule++)
        each_identity(one, left) {
            struct identity *other = NULL, *rival = NULL;
            size_t count = one->partner ? 0 : candidates_find(rule, one, right, &other);
            if (!other || (rule->only_if_unique &&
                           (count > 1 || candidates_find(rule, other, left, &rival) > 1)))
                continue;
            one->partner = other;
            other->partner = one;
            one->matched_by = rule->name;
        }
}

/* Folds what OpenCL lists into what Level Zero lists. */
static void identities_unite(struct identities *all, struct identities *opencl)
{
    identities_pair(all, opencl);
    each_identity(seen, opencl) {
        struct identity *identity = seen->partner;
        if (!identity) {
            all->items[all->count++] = *seen;
            continue;
        }
        identity->first[API_OPENCL] = seen->first[API_OPENCL];
        identity->address = identity->address ? identity->address : seen->address;
        identity->partner = NULL;
    }
}

static cJSON *device_add(cJSON *report, const struct identity *identity)
{
    enum api api = identity->first[API_LEVEL_ZERO] ? API_LEVEL_ZERO : API_OPENCL;
    const cJSON *listing = identity->first[api];
    autofree char *numbered =
        xasprintf("%s:%.0f", api_names[api].backend, json_number(listing, "index", 0));
    cJSON *device = report_device(report, identity->address ? identity->address : numbered);
    if (identity->gpu && identity->product)
        device_set_pci_id(device, (uint16_t)identity->vendor, (uint16_t)identity->product,
                          api_names[api].title);
    fact_set_text(device, "device.type", json_text(listing, "type"), api_names[api].title);
    fact_set_bool(device, "device.intel", listing_is_intel_gpu(listing), api_names[api].title);
    return device;
}

static void tiles_label(cJSON *first, const cJSON *listings, enum api api, const char *id)
{
    json_set_text(first, "device", id);
    int tiles = 1;
    for (cJSON *listing = first->next; listing; listing = listing->next) {
        bool copy = json_is(first, "uuid", json_text(listing, "uuid")) ||
                    !json_is(first, "name", json_text(listing, "name"));
        if (same_card(listing, first, api) && !copy && !json_get(listing, "device") &&
            !listed_by_a_stranger(listing, listings)) {
            json_set_text(listing, "device", id);
            json_set_number(listing, "tile", tiles++);
        }
    }
}

void listings_merge(cJSON *report, cJSON *const listings[API_COUNT])
{
    int room = cJSON_GetArraySize(listings[API_LEVEL_ZERO]) +
               cJSON_GetArraySize(listings[API_OPENCL]) +
               cJSON_GetArraySize(json_get(report, "devices"));
    cleanup(identities_release) struct identities listed = identities_with_room(room),
                                                  opencl = identities_with_room(room),
                                                  bus = identities_with_room(room);
    identities_add_listings(&listed, listings[API_LEVEL_ZERO], API_LEVEL_ZERO);
    identities_add_listings(&opencl, listings[API_OPENCL], API_OPENCL);
    identities_unite(&listed, &opencl);
    identities_add_bus(&bus, report);
    identities_pair(&listed, &bus);

    each_identity(identity, &listed) {
        cJSON *device =
            identity->partner ? identity->partner->device : device_add(report, identity);
        if (identity->partner)
            fact_set_text(device, "device.matched_by", identity->matched_by, "the drivers' lists");
        for (enum api api = 0; api < API_COUNT; api++)
            if (identity->first[api])
                tiles_label(identity->first[api], listings[api], api, json_text(device, "id"));
    }
}
