#include "worker/listing.h"

#include <string.h>

#include "util/text.h"

static void set_known_number(cJSON *listing, const char *key, uint64_t number)
{
    if (number)
        json_set_number(listing, key, (double)number);
}

static void set_known_text(cJSON *listing, const char *key, const char *text)
{
    json_set_text(listing, key, *text ? text : NULL);
}

static void listing_fill(cJSON *listing, size_t index, const struct device_info *info)
{
    json_set_number(listing, "index", (double)index);
    json_set_text(listing, "name", info->name);
    json_set_text(listing, "type", info->gpu ? "gpu" : info->cpu ? "cpu" : "other");
    json_set_bool(listing, "subdevice", info->subdevice);
    json_set_bool(listing, "fp64", info->fp64 != FP64_ABSENT);
    set_known_text(listing, "address", info->pci_address);
    set_known_text(listing, "driver_version", info->driver_version);
    set_known_number(listing, "vendor", info->vendor_id);
    set_known_number(listing, "product", info->device_id);
    set_known_number(listing, "ip_version", info->ip_version);
    set_known_number(listing, "memory_bytes", info->memory_bytes);
    set_known_number(listing, "max_allocation_bytes", info->max_allocation_bytes);

    autobuffer uuid = {0};
    for (size_t at = 0; at < sizeof info->uuid; at++)
        buffer_printf(&uuid, "%02x", info->uuid[at]);
    if (strspn(uuid.data, "0") < uuid.length)
        json_set_text(listing, "uuid", uuid.data);
}

static cJSON *listings_make(const struct compute_backend *backend, cJSON *facts_owner,
                            struct error *error)
{
    autofree struct device_info *devices = NULL;
    size_t count = 0;
    bool listed = backend->enumerate(facts_owner, &devices, &count, error);
    cJSON *listings = cJSON_CreateArray();
    for (size_t index = 0; listed && index < count; index++)
        listing_fill(json_append_object(listings), index, &devices[index]);
    return listings;
}

bool listing_job(struct compute_device *device, const cJSON *request, cJSON *result)
{
    (void)device;
    struct error error = {0};
    const struct compute_backend *backend = compute_backend_named(json_text(request, "backend"));
    const cJSON *listings = json_set(result, "listings", listings_make(backend, result, &error));
    if (!listings->child)
        json_set_text(result, "detail", error.text);
    return listings->child;
}

/* Whether `candidate` has each of those members that `wanted` has. */
static bool agrees(const cJSON *candidate, const cJSON *wanted, const char *const *keys)
{
    for (; *keys; keys++)
        if (json_get(wanted, *keys) &&
            !cJSON_Compare(json_get(wanted, *keys), json_get(candidate, *keys), true))
            return false;
    return true;
}

struct compute_device *listing_open(const struct compute_backend *backend, const cJSON *listing,
                                    struct error *error)
{
    /* A lost GPU leaves the list and the others move up, so an index alone proves nothing. */
    const char *const *const attempts[] = {
        TEXT_LIST("vendor", "product", "name", "address", "uuid", "index"),
        TEXT_LIST("vendor", "product", "name", "address", "uuid"),
        /* Some drivers make up a UUID in each process. */
        TEXT_LIST("vendor", "product", "name", "address", "index"),
    };
    autojson *listings = listings_make(backend, NULL, error);
    for (size_t attempt = 0; attempt < ARRAY_LENGTH(attempts); attempt++)
        json_each(candidate, listings)
            if (agrees(candidate, listing, attempts[attempt]))
                return backend->open((size_t)json_number(candidate, "index", 0), error);
    if (listings->child)
        error_format(error, "the driver does not list this device");
    return NULL;
}
