/* Which probe runs where, in what order, and what a failure rules out. */
#include "worker/probing.h"

#include "report/report.h"
#include "util/text.h"
#include "worker/sandbox.h"

enum phase {
    PHASE_QUICK, /* on all devices side by side */
    PHASE_SAFE,  /* one device at a time, so that a reset has one suspect */
    PHASE_RISKY,
};

struct plan {
    struct session *session;
    bool with_level;
    const cJSON *named;
    struct lane *lanes;
    size_t count;
};

/* One tile of one device in one API, and how far its probes have come. */
struct lane {
    const cJSON *device;
    enum api api;
    const cJSON *listing; /* NULL when the API does not list the device */
    bool cached;          /* its child may be using the cache of earlier runs */
    const char *ruled_out;
    const struct probe *probe;
    size_t variant;
    cJSON *results; /* held back, so that their order is not a race's */
};

static enum phase probe_phase(const struct probe *probe)
{
    return probe->risky ? PHASE_RISKY : probe->level == LEVEL_QUICK ? PHASE_QUICK : PHASE_SAFE;
}

static bool plan_has(const struct plan *plan, const struct probe *probe)
{
    const struct session_config *config = &plan->session->config;
    return json_holds(plan->named, probe->id) ||
           (plan->with_level && probe->level <= config->level && (probe->run || config->python));
}

static bool lane_has(const struct plan *plan, const struct lane *lane, const struct probe *probe)
{
    bool own_api = lane->api == device_api(lane->device);
    if (!probe->run || (!own_api && !probe->other_api))
        return false;
    if (json_get(lane->listing, "tile") && probe->level != LEVEL_QUICK)
        return false;
    /* Whichever probes were named, init is where an absent device is reported. */
    return plan_has(plan, probe) || (own_api && !lane->listing && probe->run == probe_init);
}

static const char *lane_variant(const struct lane *lane)
{
    return lane->probe->variants ? lane->probe->variants[lane->variant] : NULL;
}

/* Wrong values from jit leave the rest worth running: their kernels still go through the driver. */
static const char *consequence(const struct probe *probe, const cJSON *result)
{
    if (!probe_failed(result))
        return NULL;
    if (probe->run == probe_init)
        return "the device did not come up";
    if (probe->run != probe_jit)
        return NULL;
    return json_is(result, "status", "crash")     ? "the jit probe crashed"
           : json_is(result, "status", "timeout") ? "the jit probe hung"
           : json_is(result, "stage", "build")    ? "the jit probe could not build its kernel"
                                                  : NULL;
}

/* Takes the result of the lane's present step, and moves on to the next. */
static void lane_record(struct lane *lane, cJSON *result)
{
    json_set_text(result, "id", lane->probe->id);
    json_set_text(result, "variant", lane_variant(lane));
    if (json_get(lane->listing, "tile"))
        json_set_format(result, "variant", "tile-%.0f", json_number(lane->listing, "tile", 0));
    cJSON_AddItemToArray(lane->results, result);
    if (!lane->ruled_out)
        lane->ruled_out = consequence(lane->probe, result);

    lane->variant++;
    if (!lane_variant(lane)) {
        lane->probe++;
        lane->variant = 0;
    }
}

/* The result of a step that cannot run, or NULL if it can. */
static cJSON *lane_obstacle(const struct plan *plan, const struct lane *lane)
{
    const struct session *session = plan->session;
    const char *reason = json_holds(plan->named, lane->probe->id) ? NULL : lane->ruled_out;
    autojson *absence =
        lane->listing ? NULL : session_explain_absence(session, lane->api, lane->device);
    if (absence && (lane->probe->run == probe_init || !probe_failed(absence)))
        return steal(absence);
    if (absence)
        reason = "the device did not come up";
    if (!reason)
        return NULL;
    cJSON *result = cJSON_CreateObject();
    json_set_text(result, "device", json_text(lane->device, "id"));
    json_set_text(result, "backend", api_names[lane->api].backend);
    json_set_text(result, "status", "skipped");
    json_set_text(result, "detail", reason);
    return result;
}

void probe_task_start(struct session *session, struct task *task, const struct probe *probe,
                      const char *variant)
{
    autojson *request = cJSON_CreateObject();
    json_set_text(request, "probe", probe->id);
    json_set_text(request, "variant", variant);
    json_set(request, "device", cJSON_Duplicate(task->job.device, true));
    json_set(request, "listing", cJSON_Duplicate(task->listing, true));
    autofree char *activity =
        xasprintf("%s %s on %s", session->trial ? "trying a remedy for" : "probing", probe->id,
                  json_text(task->job.device, "id"));
    task->job.name = "probe";
    task->job.request = request;
    task->job.activity = activity;
    task_start(session, task);
}

/* A damaged cache of ours must not condemn a device: drop it, and let the step run again. */
static bool cache_takes_the_blame(struct session *session, struct lane *lane, const cJSON *result)
{
    if (!lane->cached || !probe_failed(result) || json_is(result, "status", "timeout") ||
        lane->probe->run == probe_memory)
        return false;
    lane->cached = false;
    sandbox_remove(session->kept_cache);
    free(steal(session->kept_cache));
    idle_workers_end(&session->apis[lane->api], 0);
    return true;
}

/* Goes on until the lane has a task running or has finished the phase. */
static void lane_advance(const struct plan *plan, struct lane *lane, struct task *task,
                         enum phase phase)
{
    while (!task->child && lane->probe->id) {
        if (task->ending) {
            if (!cache_takes_the_blame(plan->session, lane, task->ending))
                lane_record(lane, steal(task->ending));
            task_clear(task);
        } else if (probe_phase(lane->probe) != phase || !lane_has(plan, lane, lane->probe)) {
            lane->probe++;
        } else {
            *task = (struct task){.job.device = lane->device,
                                  .api = lane->api,
                                  .listing = lane->listing,
                                  .ending = lane_obstacle(plan, lane)};
            if (task->ending)
                lane_record(lane, steal(task->ending));
            else
                probe_task_start(plan->session, task, lane->probe, lane_variant(lane));
        }
    }
}

static void lanes_run(const struct plan *plan, struct lane *lanes, size_t count, enum phase phase)
{
    autofree struct task *tasks = xcalloc(count, sizeof *tasks);
    for (size_t index = 0; index < count; index++) {
        lanes[index].probe = probes;
        lanes[index].results = cJSON_CreateArray();
    }
    bool any_ran = false;
    for (bool running = true; running; any_ran |= running) {
        for (size_t index = 0; index < count; index++)
            lane_advance(plan, &lanes[index], &tasks[index], phase);
        running = tasks_wait(plan->session, tasks, count);
    }
    if (count && any_ran)
        session_read_kernel(plan->session,
                            lanes[0].device == lanes[count - 1].device ? lanes[0].device : NULL);

    for (size_t index = 0; index < count; index++) {
        autojson *results = steal(lanes[index].results);
        for (cJSON *result; (result = cJSON_DetachItemFromArray(results, 0));)
            session_add_result(plan->session, json_text(result, "id"), result);
    }
}

static void plan_add_lane(struct plan *plan, const cJSON *device, enum api api,
                          const cJSON *listing)
{
    plan->lanes = xreallocarray(plan->lanes, plan->count + 1, sizeof *plan->lanes);
    plan->lanes[plan->count++] = (struct lane){
        .device = device,
        .api = api,
        .listing = listing,
        .cached = plan->session->kept_cache && !fact_true(device, "device.intel"),
    };
}

static void plan_add_device(struct plan *plan, const cJSON *device)
{
    const struct session *session = plan->session;
    enum api own = device_api(device), other = own == API_OPENCL ? API_LEVEL_ZERO : API_OPENCL;
    plan_add_lane(plan, device, own, session_listing(session, own, device));
    json_each(listing, session->apis[own].listings)
        if (json_get(listing, "tile") && json_is(listing, "device", json_text(device, "id")))
            plan_add_lane(plan, device, own, listing);

    /* A GPU is judged through OpenCL only if it was asked for, or Level Zero never drove it. */
    const cJSON *listing = session_listing(session, other, device);
    if (fact_true(device, "device.intel") && session->apis[other].ending &&
        (listing || other == API_OPENCL))
        plan_add_lane(plan, device, other, listing);
}

static bool plan_uses(const struct plan *plan, enum api api)
{
    for (size_t index = 0; index < plan->count; index++)
        if (plan->lanes[index].api == api)
            return true;
    return false;
}

/* A driver that died before it could list anything leaves no device to carry the evidence. */
static void report_dead_apis(const struct plan *plan)
{
    for (enum api api = 0; api < API_COUNT && !plan->count; api++)
        if (text_among(json_text(plan->session->apis[api].ending, "status"), "crash", "timeout"))
            session_add_result(plan->session, "init",
                               session_explain_absence(plan->session, api, NULL));
}

/* A driver that crashes or hangs as its process exits will do the same to the user's programs. */
static void check_unloading(const struct plan *plan)
{
    struct session *session = plan->session;
    bool timed_out = session->timed_out;
    struct task tasks[API_COUNT] = {0};
    for (enum api api = 0; api < API_COUNT; api++)
        if (session->apis[api].idle && plan_uses(plan, api)) {
            tasks[api] = (struct task){.job.name = "unload", .api = api};
            task_start(session, &tasks[api]);
        }
    while (tasks_wait(session, tasks, API_COUNT))
        continue;
    session->timed_out = timed_out; /* nothing that was asked for is missing */

    for (const struct lane *lane = plan->lanes; lane < plan->lanes + plan->count; lane++) {
        const cJSON *ending = tasks[lane->api].ending;
        if (lane->listing && !json_get(lane->listing, "tile") && probe_failed(ending) &&
            !json_get(ending, "exit_code")) {
            cJSON *result = cJSON_Duplicate(ending, true);
            json_set_text(result, "device", json_text(lane->device, "id"));
            session_add_result(session, "unload", result);
        }
    }
    for (enum api api = 0; api < API_COUNT; api++)
        task_clear(&tasks[api]);
}

static void conduct_probes(const struct plan *plan)
{
    for (const struct probe *probe = probes; probe->id; probe++) {
        if (!probe->conduct || !plan_has(plan, probe))
            continue;
        for (size_t index = 0; index < plan->count; index++)
            if (index == 0 || plan->lanes[index].device != plan->lanes[index - 1].device)
                probe->conduct(plan->session, plan->lanes[index].device);
        if (!plan->count)
            probe->conduct(plan->session, NULL);
    }
}

static void checkpoint_if_risky(const struct plan *plan)
{
    const struct session_config *config = &plan->session->config;
    bool risky = false;
    for (const struct probe *probe = probes; probe->id; probe++)
        risky |= probe->risky && plan_has(plan, probe);
    if (risky && config->checkpoint)
        config->checkpoint(config->context);
}

void session_run_probes(struct session *session, bool with_level, const cJSON *named)
{
    struct plan plan = {.session = session, .with_level = with_level, .named = named};
    json_each(device, json_get(session->report, "devices"))
        if (!fact_false(device, "device.assigned"))
            plan_add_device(&plan, device);
    report_dead_apis(&plan);
    session_watch_kernel(session);

    lanes_run(&plan, plan.lanes, plan.count, PHASE_QUICK);
    for (enum api api = 0; api < API_COUNT; api++)
        idle_workers_end(&session->apis[api], 1);
    for (size_t index = 0; index < plan.count; index++)
        lanes_run(&plan, &plan.lanes[index], 1, PHASE_SAFE);
    checkpoint_if_risky(&plan);
    for (size_t index = 0; index < plan.count; index++)
        lanes_run(&plan, &plan.lanes[index], 1, PHASE_RISKY);
    check_unloading(&plan);
    conduct_probes(&plan);
    free(plan.lanes);
}
