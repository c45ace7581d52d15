/* Asks both APIs for their devices, side by side, and turns the answers into facts. */
#include <string.h>

#include "issues/version.h"
#include "report/report.h"
#include "util/clock.h"
#include "util/text.h"
#include "worker/merge.h"

enum {
    MESSAGE_LIMIT = 100,
    MESSAGE_LENGTH_LIMIT = 1000,
};

/* A driver names less than its package does: 1.3.24595 against 22.43.24595.41. */
static void version_update(cJSON *report, const char *name, const char *said, const char *source)
{
    bool runtime = text_is(name, "runtime.version");
    const char *known = fact_text(report, name);
    if (!said || (runtime && !version_runtime_build(said)))
        return;
    if (!known ||
        version_compare(runtime ? VERSION_RUNTIME : VERSION_DOTTED, known, said) != VERSION_WITHIN)
        fact_set_text(report, name, said, source);
}

static void facts_adopt(cJSON *report, const cJSON *owner)
{
    json_each(fact, json_get(owner, "facts")) {
        const char *name = fact->string, *source = json_text(fact, "source");
        if (text_among(name, "runtime.version", "loader.version"))
            version_update(report, name, fact_text(owner, name), source);
        else
            json_set(json_object(report, "facts"), name, cJSON_Duplicate(fact, true));
    }
}

static void messages_add(cJSON *report, char *printed)
{
    const cJSON *messages = json_array(report, "messages");
    int limit = cJSON_GetArraySize(messages) + MESSAGE_LIMIT;
    for (char *line; (line = strsep(&printed, "\n")) && cJSON_GetArraySize(messages) < limit;) {
        autofree char *text = text_shorten(text_trim(line), MESSAGE_LENGTH_LIMIT);
        if (*text)
            report_add_message(report, "driver", NULL, text);
    }
}

/* Whether the API's list, empty or not, is the whole truth. */
static bool api_answered(const struct api_state *state)
{
    return text_among(json_text(state->ending, "status"), "pass", "fail");
}

static const char *api_silence(const struct api_state *state)
{
    return state->ending ? json_text_or(state->ending, "detail", "") : "another API was chosen";
}

static void api_record(struct session *session, enum api api)
{
    const struct api_state *state = &session->apis[api];
    const struct api_names *names = &api_names[api];
    autofree char *state_fact = xasprintf("%s.state", names->fact);
    autofree char *error_fact = xasprintf("%s.error", names->fact);
    autofree char *count_fact = xasprintf("%s.gpus", names->fact);
    if (api_answered(state)) {
        int count = 0;
        json_each(listing, state->listings)
            count += listing_is_intel_gpu(listing) && json_get(listing, "device") &&
                     !json_get(listing, "tile");
        fact_set_number(session->report, count_fact, count, names->title);
    } else if (probe_failed(state->ending)) {
        bool crashed = json_is(state->ending, "status", "crash");
        fact_set_text(session->report, state_fact, crashed ? "crashed" : "hung", names->title);
        fact_set_text(session->report, error_fact, api_silence(state), names->title);
    }
    fact_set_missing(session->report, state_fact, "%s", api_silence(state));
    fact_set_missing(session->report, count_fact, "%s", api_silence(state));
}

static void device_name(cJSON *device, const cJSON *listing, const char *source)
{
    /* A driver that is older than the card calls it "Intel(R) Graphics [0x56a0]". */
    const char *name = json_text(listing, "name");
    if (json_text(device, "name") && (!*name || text_has(name, "[0x")))
        return;
    json_set_text(device, "name", name);
    fact_set_text(device, "device.name", name, source);
}

static void device_describe(cJSON *device, const cJSON *listing, const char *source)
{
    device_name(device, listing, source);
    if (json_text(listing, "driver_version"))
        fact_set_text(device, "device.driver_version", json_text(listing, "driver_version"),
                      source);
    fact_set_bool(device, "device.fp64_advertised", json_true(listing, "fp64"), source);
    for (const char *const *key = TEXT_LIST("memory_bytes", "max_allocation_bytes"); *key; key++) {
        autofree char *name = xasprintf("device.%s", *key);
        if (json_get(listing, *key))
            fact_set_number(device, name, json_number(listing, *key, 0), source);
    }
    unsigned ip = (unsigned)json_number(listing, "ip_version", 0);
    if (ip && listing_is_intel_gpu(listing)) {
        autofree char *version = xasprintf("%u.%u.%u", ip >> 22, ip >> 14 & 0xff, ip & 0x3f);
        fact_set_text(device, "device.ip_version", version, source);
    }
}

static void devices_record(struct session *session, enum api api)
{
    const struct api_state *state = &session->apis[api];
    const char *source = api_names[api].title;
    autofree char *listed_fact = xasprintf("device.%s", api_names[api].fact);
    const char *newest_runtime = NULL;
    json_each(device, json_get(session->report, "devices")) {
        const cJSON *listing = session_listing(session, api, device);
        if (api_answered(state))
            fact_set_bool(device, listed_fact, listing, source);
        else
            fact_set_missing(device, listed_fact, "%s", api_silence(state));
        if (listing)
            device_describe(device, listing, source);

        const char *version = json_text(listing, "driver_version");
        if (api == API_OPENCL && listing_is_intel_gpu(listing) && version &&
            (!newest_runtime ||
             version_runtime_build(version) > version_runtime_build(newest_runtime)))
            newest_runtime = version;
    }
    version_update(session->report, "runtime.version", newest_runtime, "the OpenCL driver");
}

void session_start_enumerating(struct session *session)
{
    if (session->asking)
        return;
    struct task *tasks = session->asking = xcalloc(API_COUNT, sizeof *tasks);
    for (enum api api = 0; api < API_COUNT; api++) {
        if (session->config.backend && !text_is(session->config.backend, api_names[api].backend))
            continue;
        autojson *request = cJSON_CreateObject();
        json_set_text(request, "backend", api_names[api].backend);
        tasks[api] = (struct task){.job = {.name = "enumerate", .request = request}, .api = api};
        task_start(session, &tasks[api]);
    }
}

void session_enumerate(struct session *session)
{
    session_start_enumerating(session);
    autofree struct task *tasks = steal(session->asking);
    session_progress(session, "listing devices");
    /* A child may have been waiting for its output to be read. */
    for (enum api api = 0; api < API_COUNT; api++)
        if (tasks[api].child)
            tasks[api].child->journal->step_started = clock_now();
    while (tasks_wait(session, tasks, API_COUNT))
        continue;

    cJSON *listings[API_COUNT];
    for (enum api api = 0; api < API_COUNT; api++) {
        struct api_state *state = &session->apis[api];
        state->ending = steal(tasks[api].ending);
        state->listings = cJSON_DetachItemFromObjectCaseSensitive(state->ending, "listings");
        listings[api] = state->listings;
        messages_add(session->report, tasks[api].printed);
        task_clear(&tasks[api]);
    }
    listings_merge(session->report, listings);

    /* Level Zero comes last, so that its word stands where the two differ. */
    for (enum api api = API_COUNT; api-- > 0;) {
        facts_adopt(session->report, session->apis[api].ending);
        cJSON_DeleteItemFromObjectCaseSensitive(session->apis[api].ending, "facts");
        api_record(session, api);
        devices_record(session, api);
    }
}
