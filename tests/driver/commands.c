/* Queues, command lists, fences and events. Nothing runs until the host waits for it. */
#include <string.h>

#include "tests/driver/driver.h"

struct command {
    enum {
        COMMAND_COPY,
        COMMAND_LAUNCH,
        COMMAND_BARRIER,
    } kind;
    char *to;
    const void *from;
    size_t size;
    struct _ze_kernel_handle_t launch;
    ze_group_count_t groups;
    ze_event_handle_t signal;
};

struct _ze_command_list_handle_t {
    ze_context_handle_t context;
    bool immediate, in_order, closed, running;
    struct command *commands;
    size_t count;
    ze_fence_handle_t fence;
    ze_command_list_handle_t next; /* in its queue */
};

struct _ze_command_queue_handle_t {
    ze_context_handle_t context;
    ze_command_list_handle_t waiting;
};

struct _ze_fence_handle_t {
    ze_command_queue_handle_t queue;
    bool signalled;
};

struct _ze_event_pool_handle_t {
    ze_context_handle_t context;
};

struct _ze_event_handle_t {
    ze_context_handle_t context;
    ze_command_list_handle_t list; /* the one that will signal it */
    bool signalled;
};

static ze_result_t run_copy(ze_device_handle_t device, const struct command *copy)
{
    enum damage damage = DAMAGE_NONE;
    ze_result_t result = faults_visit("copy", device, &damage);
    if (result != ZE_RESULT_SUCCESS || damage == DAMAGE_SKIP)
        return result;
    memcpy(copy->to, copy->from, copy->size);
    size_t spoiled = damage == DAMAGE_WRONG ? copy->size : damage == DAMAGE_FLIP ? 4 : 0;
    for (size_t at = 3; at < spoiled && at < copy->size; at += 4)
        copy->to[at] ^= SPOILED_BIT;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t run_launch(ze_context_handle_t context, const struct command *command)
{
    const struct _ze_kernel_handle_t *launch = &command->launch;
    autofree char *by_name = xasprintf("kernel:%s", launch->name);
    const char *points[] = {by_name, launch->module->native ? "native-launch" : NULL,
                            launch->indirect ? "indirect-launch" : NULL};
    enum damage damage = DAMAGE_NONE;
    for (size_t i = 0; i < ARRAY_LENGTH(points); i++) {
        ze_result_t result =
            points[i] ? faults_visit(points[i], context->device, &damage) : ZE_RESULT_SUCCESS;
        if (result != ZE_RESULT_SUCCESS)
            return result;
    }
    if (damage == DAMAGE_SKIP)
        return ZE_RESULT_SUCCESS;

    if (damage)
        memory_snapshot(context);
    bool ran = pocl_run(launch, &command->groups);
    if (damage)
        memory_spoil_changes(context, damage);
    return ran ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_UNKNOWN;
}

static ze_result_t run_command(ze_context_handle_t context, const struct command *command)
{
    if (command->kind == COMMAND_COPY)
        return run_copy(context->device, command);
    if (command->kind == COMMAND_LAUNCH)
        return run_launch(context, command);
    if (command->signal)
        command->signal->signalled = true;
    return ZE_RESULT_SUCCESS;
}

static void list_set_running(ze_command_list_handle_t list, bool running)
{
    list->context->running += (size_t)running - (size_t)list->running;
    list->running = running;
}

static ze_result_t list_run(ze_command_list_handle_t list)
{
    const struct command *commands = list->commands;
    ze_result_t result =
        list->context->device->lost ? ZE_RESULT_ERROR_DEVICE_LOST : ZE_RESULT_SUCCESS;
    for (size_t start = 0, end; start < list->count; start = end) {
        end = start + 1;
        while (!list->in_order && end < list->count && commands[start].kind != COMMAND_BARRIER &&
               commands[end].kind != COMMAND_BARRIER)
            end++;
        for (size_t i = end; i > start && result == ZE_RESULT_SUCCESS; i--)
            result = run_command(list->context, &commands[i - 1]);
    }
    list_set_running(list, false);
    if (list->immediate)
        list->count = 0;
    return result;
}

/* Runs lists until `fence` is signalled, or with none, all of them. */
static ze_result_t queue_run(ze_command_queue_handle_t queue, ze_fence_handle_t fence)
{
    ze_result_t result = ZE_RESULT_SUCCESS;
    while (result == ZE_RESULT_SUCCESS && queue->waiting && !(fence && fence->signalled)) {
        ze_command_list_handle_t list = queue->waiting;
        queue->waiting = steal(list->next);
        result = list_run(list);
        if (list->fence)
            list->fence->signalled = true;
    }
    return queue->context->device->lost ? ZE_RESULT_ERROR_DEVICE_LOST : result;
}

static ze_command_list_handle_t list_new(ze_context_handle_t context, ze_device_handle_t device,
                                         uint32_t ordinal)
{
    require(ordinal == COMPUTE_ORDINAL, "a list was made for an engine that cannot compute");
    ze_command_list_handle_t list = xcalloc(1, sizeof(*list));
    list->context = context;
    context->device = device;
    return list;
}

static ze_result_t list_append(ze_command_list_handle_t list, const struct command *command)
{
    require(!list->closed, "a command was appended to a closed list");
    list->commands = xreallocarray(list->commands, list->count + 1, sizeof(*command));
    list->commands[list->count++] = *command;
    if (command->signal)
        command->signal->list = list;
    list_set_running(list, list->immediate);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandQueueCreate(ze_context_handle_t context, ze_device_handle_t device,
                                 const ze_command_queue_desc_t *description,
                                 ze_command_queue_handle_t *queue)
{
    ENTER(device);
    require(description->ordinal == COMPUTE_ORDINAL, "the queue's engine cannot compute");
    *queue = xcalloc(1, sizeof(**queue));
    (*queue)->context = context;
    context->device = device;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandQueueDestroy(ze_command_queue_handle_t queue)
{
    ENTER(queue->context->device);
    require(!queue->waiting, "a queue was destroyed under running work");
    free(queue);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandQueueExecuteCommandLists(ze_command_queue_handle_t queue, uint32_t count,
                                              ze_command_list_handle_t *lists,
                                              ze_fence_handle_t fence)
{
    ENTER(queue->context->device);
    require(!fence || !fence->signalled, "a fence was used again without a reset");
    ze_command_list_handle_t *tail = &queue->waiting;
    while (*tail)
        tail = &(*tail)->next;
    for (uint32_t i = 0; i < count; tail = &lists[i++]->next) {
        require(lists[i]->closed, "an open list was submitted");
        require(!lists[i]->running, "a list was submitted while it was still running");
        list_set_running(lists[i], true);
        lists[i]->fence = i + 1 == count ? fence : NULL;
        *tail = lists[i];
    }
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandQueueSynchronize(ze_command_queue_handle_t queue, uint64_t timeout)
{
    ENTER(queue->context->device);
    return queue_run(queue, NULL);
}

ze_result_t zeCommandListCreate(ze_context_handle_t context, ze_device_handle_t device,
                                const ze_command_list_desc_t *description,
                                ze_command_list_handle_t *list)
{
    ENTER(device);
    *list = list_new(context, device, description->commandQueueGroupOrdinal);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListCreateImmediate(ze_context_handle_t context, ze_device_handle_t device,
                                         const ze_command_queue_desc_t *description,
                                         ze_command_list_handle_t *list)
{
    ENTER(device);
    const struct compat_copy_offload *hint = description->pNext;
    bool in_order = description->flags & COMPAT_QUEUE_FLAG_IN_ORDER;
    bool by_flag = description->flags & COMPAT_QUEUE_FLAG_COPY_OFFLOAD;
    bool by_extension = hint && hint->stype == COMPAT_STRUCTURE_COPY_OFFLOAD && hint->enabled;
    require(!(in_order || by_extension) || driver_has_copy_offload_extension(device->driver),
            "this driver has no in-order lists");
    require(!by_flag || device->driver->api >= COMPAT_COPY_OFFLOAD_API,
            "this driver has no copy offload flag");
    log_line("immediate list: in-order=%d offload-flag=%d offload-extension=%d", in_order, by_flag,
             by_extension);

    *list = list_new(context, device, description->ordinal);
    (*list)->immediate = true;
    (*list)->in_order = in_order;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListDestroy(ze_command_list_handle_t list)
{
    ENTER(list->context->device);
    require(!list->running, "a running list was destroyed");
    free(list->commands);
    free(list);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListClose(ze_command_list_handle_t list)
{
    ENTER(list->context->device);
    list->closed = true;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListReset(ze_command_list_handle_t list)
{
    ENTER(list->context->device);
    require(!list->running, "a running list was reset");
    list->closed = false;
    list->count = 0;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListAppendBarrier(ze_command_list_handle_t list, ze_event_handle_t signal,
                                       uint32_t wait_count, ze_event_handle_t *waits)
{
    ENTER(list->context->device);
    require(!signal || !signal->signalled, "an event was used again without a reset");
    return list_append(list, &(struct command){.kind = COMMAND_BARRIER, .signal = signal});
}

ze_result_t zeCommandListAppendMemoryCopy(ze_command_list_handle_t list, void *to, const void *from,
                                          size_t size, ze_event_handle_t signal,
                                          uint32_t wait_count, ze_event_handle_t *waits)
{
    ENTER(list->context->device);
    require(!signal && !wait_count, "only barriers can have events here");
    return list_append(
        list, &(struct command){.kind = COMMAND_COPY, .to = to, .from = from, .size = size});
}

ze_result_t zeCommandListAppendLaunchKernel(ze_command_list_handle_t list,
                                            ze_kernel_handle_t kernel,
                                            const ze_group_count_t *groups,
                                            ze_event_handle_t signal, uint32_t wait_count,
                                            ze_event_handle_t *waits)
{
    ENTER(list->context->device);
    require(!signal && !wait_count, "only barriers can have events here");
    if (kernel->module->poisoned)
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    return list_append(
        list, &(struct command){.kind = COMMAND_LAUNCH, .launch = *kernel, .groups = *groups});
}

ze_result_t zeFenceCreate(ze_command_queue_handle_t queue, const ze_fence_desc_t *description,
                          ze_fence_handle_t *fence)
{
    ENTER(queue->context->device);
    *fence = xcalloc(1, sizeof(**fence));
    (*fence)->queue = queue;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeFenceDestroy(ze_fence_handle_t fence)
{
    ENTER(fence->queue->context->device);
    free(fence);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeFenceHostSynchronize(ze_fence_handle_t fence, uint64_t timeout)
{
    ENTER(fence->queue->context->device);
    ze_result_t result = queue_run(fence->queue, fence);
    require(result != ZE_RESULT_SUCCESS || fence->signalled, "nothing will signal this fence");
    return result;
}

ze_result_t zeFenceReset(ze_fence_handle_t fence)
{
    ENTER(fence->queue->context->device);
    fence->signalled = false;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventPoolCreate(ze_context_handle_t context, const ze_event_pool_desc_t *description,
                              uint32_t device_count, ze_device_handle_t *devices,
                              ze_event_pool_handle_t *pool)
{
    ENTER(context->device);
    *pool = xcalloc(1, sizeof(**pool));
    (*pool)->context = context;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventPoolDestroy(ze_event_pool_handle_t pool)
{
    ENTER(pool->context->device);
    free(pool);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventCreate(ze_event_pool_handle_t pool, const ze_event_desc_t *description,
                          ze_event_handle_t *event)
{
    ENTER(pool->context->device);
    *event = xcalloc(1, sizeof(**event));
    (*event)->context = pool->context;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventDestroy(ze_event_handle_t event)
{
    ENTER(event->context->device);
    free(event);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventHostSynchronize(ze_event_handle_t event, uint64_t timeout)
{
    ENTER(event->context->device);
    require(event->list && event->list->immediate, "no immediate list will signal this event");
    return list_run(event->list);
}

ze_result_t zeEventHostReset(ze_event_handle_t event)
{
    ENTER(event->context->device);
    *event = (struct _ze_event_handle_t){.context = event->context};
    return ZE_RESULT_SUCCESS;
}
