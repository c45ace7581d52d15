/*
 * Level Zero may overlap the commands of a list, so a barrier follows each one unless the list is
 * in-order. It also forbids submitting or changing a regular list that the device is still running,
 * so such lists come in pairs that take turns: the host waits for one only while the device has the
 * other to work on.
 */
#include "compute/level_zero.h"

#define TURNS 2
#define FOREVER UINT64_MAX /* the parent process keeps the deadline */

struct batch {
    ze_command_list_handle_t list;
    ze_fence_handle_t fence;
    bool submitted;
};

struct batch_pair {
    struct batch batches[TURNS];
    size_t turn;
};

struct compute_recording {
    struct batch_pair pair; /* both lists hold the same launches */
    struct compute_recording *next;
};

struct immediate {
    ze_command_list_handle_t list;
    ze_event_pool_handle_t pool;
    ze_event_handle_t drained;
    bool in_order, busy;
};

struct level_zero_queue {
    enum queue_mode mode;
    uint32_t ordinal;
    ze_command_queue_handle_t handle;
    bool busy; /* something was submitted to `handle` since the last wait for it */
    struct batch_pair regular;
    bool filling; /* the regular list whose turn it is holds commands */
    struct immediate immediate;
    struct compute_recording *recordings, *recording;
};

static bool pair_create(struct level_zero_device *device, struct batch_pair *pair)
{
    ze_command_list_desc_t list = {.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC,
                                   .commandQueueGroupOrdinal = device->queue->ordinal};
    ze_fence_desc_t fence = {.stype = ZE_STRUCTURE_TYPE_FENCE_DESC};
    for (struct batch *batch = pair->batches; batch < pair->batches + TURNS; batch++) {
        if (!ZE_ON(device, zeCommandListCreate, device->context, device->gpu.handle, &list,
                   &batch->list) ||
            !ZE_ON(device, zeFenceCreate, device->queue->handle, &fence, &batch->fence))
            return false;
    }
    return true;
}

static void pair_destroy(const struct batch_pair *pair)
{
    for (const struct batch *batch = pair->batches; batch < pair->batches + TURNS; batch++) {
        if (batch->fence)
            (void)ZE(zeFenceDestroy, batch->fence);
        if (batch->list)
            (void)ZE(zeCommandListDestroy, batch->list);
    }
}

static struct batch *pair_current(struct batch_pair *pair)
{
    return &pair->batches[pair->turn];
}

static bool batch_wait(struct level_zero_device *device, struct batch *batch)
{
    if (batch->submitted && (!ZE_ON(device, zeFenceHostSynchronize, batch->fence, FOREVER) ||
                             !ZE_ON(device, zeFenceReset, batch->fence)))
        return false;
    batch->submitted = false;
    return true;
}

/* The reset also lets go of the host memory that the list's copies pinned. */
static bool batch_recycle(struct level_zero_device *device, struct batch *batch)
{
    return !batch->submitted ||
           (batch_wait(device, batch) && ZE_ON(device, zeCommandListReset, batch->list));
}

static bool pair_submit(struct level_zero_device *device, struct batch_pair *pair)
{
    struct batch *batch = pair_current(pair);
    if (!batch_wait(device, batch) || !ZE_ON(device, zeCommandQueueExecuteCommandLists,
                                             device->queue->handle, 1, &batch->list, batch->fence))
        return false;
    batch->submitted = device->queue->busy = true;
    pair->turn = (pair->turn + 1) % TURNS;
    return true;
}

static bool regular_submit(struct level_zero_device *device)
{
    struct level_zero_queue *queue = device->queue;
    if (queue->filling &&
        (!ZE_ON(device, zeCommandListClose, pair_current(&queue->regular)->list) ||
         !pair_submit(device, &queue->regular)))
        return false;
    queue->filling = false;
    return true;
}

static bool regular_wait(struct level_zero_device *device)
{
    struct level_zero_queue *queue = device->queue;
    if (queue->busy && !ZE_ON(device, zeCommandQueueSynchronize, queue->handle, FOREVER))
        return false;
    queue->busy = false;
    return true;
}

/* An event works with every driver; zeCommandListHostSynchronize needs API 1.6. */
static bool immediate_wait(struct level_zero_device *device)
{
    struct immediate *immediate = &device->queue->immediate;
    if (immediate->busy &&
        (!ZE_ON(device, zeCommandListAppendBarrier, immediate->list, immediate->drained, 0, NULL) ||
         !ZE_ON(device, zeEventHostSynchronize, immediate->drained, FOREVER) ||
         !ZE_ON(device, zeEventHostReset, immediate->drained)))
        return false;
    immediate->busy = false;
    return true;
}

static ze_command_queue_desc_t queue_description(const struct level_zero_queue *queue)
{
    return (ze_command_queue_desc_t){.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                     .ordinal = queue->ordinal,
                                     .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS,
                                     .priority = ZE_COMMAND_QUEUE_PRIORITY_NORMAL};
}

/* The list that SYCL's newer adapter asks for, or the nearest that this driver has. */
static bool immediate_create_list(struct level_zero_device *device, struct immediate *immediate)
{
    const struct level_zero_driver *driver = &device->gpu.driver;
    const struct compat_copy_offload hint = {.stype = COMPAT_STRUCTURE_COPY_OFFLOAD, .enabled = 1};
    const struct {
        bool offered;
        ze_command_queue_flags_t flags;
        const void *extension;
    } styles[] = {
        {driver->api_version >= COMPAT_COPY_OFFLOAD_API,
         COMPAT_QUEUE_FLAG_IN_ORDER | COMPAT_QUEUE_FLAG_COPY_OFFLOAD, NULL},
        /* Drivers with this extension had in-order lists while they still reported API 1.6. */
        {driver->offers[EXTENSION_COPY_OFFLOAD], COMPAT_QUEUE_FLAG_IN_ORDER, &hint},
        {driver->api_version >= COMPAT_IN_ORDER_API, COMPAT_QUEUE_FLAG_IN_ORDER, NULL},
        {true, 0, NULL},
    };

    /* A validation layer older than the driver rejects the flags that it does not know. */
    ze_result_t result = ZE_RESULT_ERROR_INVALID_ENUMERATION;
    for (size_t i = 0; i < ARRAY_LENGTH(styles); i++) {
        if (!styles[i].offered || result != ZE_RESULT_ERROR_INVALID_ENUMERATION)
            continue;
        ze_command_queue_desc_t description = queue_description(device->queue);
        description.flags = styles[i].flags;
        description.pNext = styles[i].extension;
        immediate->in_order = styles[i].flags & COMPAT_QUEUE_FLAG_IN_ORDER;
        result = ZE(zeCommandListCreateImmediate, device->context, device->gpu.handle, &description,
                    &immediate->list);
    }
    return level_zero_device_check(device, result, "zeCommandListCreateImmediate");
}

static bool immediate_create(struct level_zero_device *device)
{
    struct immediate *immediate = &device->queue->immediate;
    ze_event_pool_desc_t pool = {.stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
                                 .flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE,
                                 .count = 1};
    /* Host scope flushes the device's caches before the event is signalled. */
    ze_event_desc_t event = {.stype = ZE_STRUCTURE_TYPE_EVENT_DESC,
                             .signal = ZE_EVENT_SCOPE_FLAG_HOST,
                             .wait = ZE_EVENT_SCOPE_FLAG_HOST};
    return (immediate->list || immediate_create_list(device, immediate)) &&
           (immediate->pool || ZE_ON(device, zeEventPoolCreate, device->context, &pool, 1,
                                     &device->gpu.handle, &immediate->pool)) &&
           (immediate->drained ||
            ZE_ON(device, zeEventCreate, immediate->pool, &event, &immediate->drained));
}

static void immediate_destroy(const struct immediate *immediate)
{
    if (immediate->list)
        (void)ZE(zeCommandListDestroy, immediate->list);
    if (immediate->drained)
        (void)ZE(zeEventDestroy, immediate->drained);
    if (immediate->pool)
        (void)ZE(zeEventPoolDestroy, immediate->pool);
}

static bool find_compute_group(struct level_zero_device *device, uint32_t *ordinal)
{
    uint32_t count = 0;
    if (!ZE_ON(device, zeDeviceGetCommandQueueGroupProperties, device->gpu.handle, &count, NULL))
        return false;
    autofree ze_command_queue_group_properties_t *groups = xcalloc(count + 1, sizeof(*groups));
    for (size_t i = 0; i < count; i++)
        groups[i].stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES;
    if (count &&
        !ZE_ON(device, zeDeviceGetCommandQueueGroupProperties, device->gpu.handle, &count, groups))
        return false;

    for (*ordinal = 0; *ordinal < count; (*ordinal)++) {
        if (groups[*ordinal].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE)
            return true;
    }
    return error_set(&device->base.error, "the device has no compute engine");
}

bool level_zero_queue_open(struct level_zero_device *device)
{
    struct level_zero_queue *queue = device->queue = xcalloc(1, sizeof(*queue));
    if (!find_compute_group(device, &queue->ordinal))
        return false;
    ze_command_queue_desc_t description = queue_description(queue);
    return ZE_ON(device, zeCommandQueueCreate, device->context, device->gpu.handle, &description,
                 &queue->handle) &&
           pair_create(device, &queue->regular);
}

bool level_zero_queue_close(struct level_zero_device *device)
{
    struct level_zero_queue *queue = device->queue;
    if (!queue)
        return true;

    bool quiet = !device->base.lost && immediate_wait(device) && regular_wait(device);
    while (queue->recordings) {
        autofree struct compute_recording *recording = queue->recordings;
        queue->recordings = recording->next;
        if (quiet)
            pair_destroy(&recording->pair);
    }
    if (quiet) {
        immediate_destroy(&queue->immediate);
        pair_destroy(&queue->regular);
        if (queue->handle)
            (void)ZE(zeCommandQueueDestroy, queue->handle);
    }
    free(steal(device->queue));
    return quiet;
}

bool level_zero_queue_finish(struct level_zero_device *device)
{
    struct batch *batches = device->queue->regular.batches;
    if (!immediate_wait(device) || !regular_submit(device) || !regular_wait(device))
        return false;
    for (size_t i = 0; i < TURNS; i++) {
        if (!batch_recycle(device, &batches[i]))
            return false;
    }
    return true;
}

bool level_zero_queue_idle(const struct level_zero_device *device)
{
    const struct level_zero_queue *queue = device->queue;
    return !queue->filling && !queue->busy && !queue->immediate.busy;
}

bool level_zero_queue_set_mode(struct compute_device *base, enum queue_mode mode)
{
    struct level_zero_device *device = level_zero_device(base);
    if (!level_zero_queue_finish(device) || (mode == QUEUE_IMMEDIATE && !immediate_create(device)))
        return false;
    device->queue->mode = mode;
    return true;
}

/* The list that takes the next command, or NULL. */
static ze_command_list_handle_t list_next(struct level_zero_device *device)
{
    struct level_zero_queue *queue = device->queue;
    if (queue->mode == QUEUE_IMMEDIATE) {
        /* Replays go through the queue, and nothing else orders this list behind them. */
        if (!regular_wait(device))
            return NULL;
        queue->immediate.busy = true;
        return queue->immediate.list;
    }
    struct batch *batch = pair_current(&queue->regular);
    if (!batch_recycle(device, batch))
        return NULL;
    queue->filling = true;
    return batch->list;
}

static bool list_keep_order(struct level_zero_device *device, ze_command_list_handle_t list)
{
    const struct immediate *immediate = &device->queue->immediate;
    return (list == immediate->list && immediate->in_order) ||
           ZE_ON(device, zeCommandListAppendBarrier, list, NULL, 0, NULL);
}

static bool list_launch(struct level_zero_device *device, ze_command_list_handle_t list,
                        ze_kernel_handle_t kernel, const ze_group_count_t *groups)
{
    return list &&
           ZE_ON(device, zeCommandListAppendLaunchKernel, list, kernel, groups, NULL, 0, NULL) &&
           list_keep_order(device, list);
}

bool level_zero_queue_copy(struct level_zero_device *device, void *to, const void *from,
                           size_t size)
{
    ze_command_list_handle_t list = list_next(device);
    return list &&
           ZE_ON(device, zeCommandListAppendMemoryCopy, list, to, from, size, NULL, 0, NULL) &&
           list_keep_order(device, list);
}

bool level_zero_queue_launch(struct level_zero_device *device, ze_kernel_handle_t kernel,
                             const ze_group_count_t *groups)
{
    const struct compute_recording *recording = device->queue->recording;
    if (!recording)
        return list_launch(device, list_next(device), kernel, groups);
    for (size_t i = 0; i < TURNS; i++) {
        if (!list_launch(device, recording->pair.batches[i].list, kernel, groups))
            return false;
    }
    return true;
}

bool level_zero_record_begin(struct compute_device *base)
{
    struct level_zero_device *device = level_zero_device(base);
    struct level_zero_queue *queue = device->queue;
    struct compute_recording *recording = xcalloc(1, sizeof(*recording));
    recording->next = queue->recordings;
    queue->recordings = recording;

    journal_stage(STAGE_LAUNCH);
    queue->recording = pair_create(device, &recording->pair) ? recording : NULL;
    return queue->recording;
}

struct compute_recording *level_zero_record_end(struct compute_device *base)
{
    struct level_zero_device *device = level_zero_device(base);
    struct compute_recording *recording = steal(device->queue->recording);
    for (size_t i = 0; recording && i < TURNS; i++) {
        if (!ZE_ON(device, zeCommandListClose, recording->pair.batches[i].list))
            return NULL;
    }
    return recording;
}

bool level_zero_replay(struct compute_device *base, struct compute_recording *recording)
{
    struct level_zero_device *device = level_zero_device(base);
    journal_stage(STAGE_LAUNCH);
    return immediate_wait(device) && regular_submit(device) &&
           pair_submit(device, &recording->pair);
}
