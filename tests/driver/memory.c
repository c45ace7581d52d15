/* Contexts and allocations. Every kind of memory is the host's, which PoCL's kernels can reach. */
#include <string.h>
#include <sys/mman.h>

#include "tests/driver/driver.h"

#define LARGEST_SOILED (1 * MIB)
#define LARGEST_SNAPSHOT (256 * MIB)

ze_result_t zeContextCreate(ze_driver_handle_t driver, const ze_context_desc_t *description,
                            ze_context_handle_t *context)
{
    ENTER(NULL);
    *context = xcalloc(1, sizeof(**context));
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeContextDestroy(ze_context_handle_t context)
{
    ENTER(context->device);
    require(!context->running, "a context was destroyed under running work");
    free(context);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeContextMakeMemoryResident(ze_context_handle_t context, ze_device_handle_t device,
                                        void *address, size_t size)
{
    ENTER(device);
    return memory_holds(context, address) ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

static ze_result_t allocate(ze_context_handle_t context, size_t size, void **address)
{
    if (!size)
        return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
    char *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (bytes == MAP_FAILED)
        return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
    if (size <= LARGEST_SOILED)
        memset(bytes, 0x7b, size); /* new memory is not promised to be zero */

    struct allocation *allocation = xmalloc(sizeof(*allocation));
    *allocation = (struct allocation){.bytes = bytes, .size = size, .next = context->allocations};
    context->allocations = allocation;
    *address = bytes;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeMemAllocDevice(ze_context_handle_t context,
                             const ze_device_mem_alloc_desc_t *description, size_t size,
                             size_t alignment, ze_device_handle_t device, void **address)
{
    ENTER(device);
    const ze_relaxed_allocation_limits_exp_desc_t *limits = description->pNext;
    bool relaxed = limits &&
                   limits->stype == ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC &&
                   limits->flags & ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE;
    if (size > device->max_allocation && !relaxed)
        return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
    if (size > device->memory)
        return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
    return allocate(context, size, address);
}

ze_result_t zeMemAllocHost(ze_context_handle_t context, const ze_host_mem_alloc_desc_t *description,
                           size_t size, size_t alignment, void **address)
{
    ENTER(context->device);
    return allocate(context, size, address);
}

ze_result_t zeMemAllocShared(ze_context_handle_t context,
                             const ze_device_mem_alloc_desc_t *on_device,
                             const ze_host_mem_alloc_desc_t *on_host, size_t size, size_t alignment,
                             ze_device_handle_t device, void **address)
{
    ENTER(device);
    return allocate(context, size, address);
}

ze_result_t zeMemFree(ze_context_handle_t context, void *address)
{
    ENTER(context->device);
    require(!context->running, "memory was freed under running work");
    struct allocation **link = &context->allocations;
    while (*link && (*link)->bytes != address)
        link = &(*link)->next;
    autofree struct allocation *allocation = *link;
    if (!allocation)
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    *link = allocation->next;
    munmap(allocation->bytes, allocation->size);
    return ZE_RESULT_SUCCESS;
}

bool memory_holds(ze_context_handle_t context, const void *address)
{
    for (const struct allocation *each = context->allocations; each; each = each->next) {
        if ((uintptr_t)address - (uintptr_t)each->bytes < each->size)
            return true;
    }
    return false;
}

void memory_snapshot(ze_context_handle_t context)
{
    for (struct allocation *each = context->allocations; each; each = each->next) {
        if (each->size <= LARGEST_SNAPSHOT)
            each->before = memcpy(xmalloc(each->size), each->bytes, each->size);
    }
}

void memory_spoil_changes(ze_context_handle_t context, enum damage damage)
{
    bool spoiling = true;
    for (struct allocation *each = context->allocations; each; each = each->next) {
        autofree char *before = steal(each->before);
        for (size_t at = 0; spoiling && before && at + 4 <= each->size; at += 4) {
            if (memcmp(before + at, each->bytes + at, 4) == 0)
                continue;
            each->bytes[at + 3] ^= SPOILED_BIT;
            spoiling = damage == DAMAGE_WRONG;
        }
    }
}
