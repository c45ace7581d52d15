/* What the files of the Level Zero back end share. */
#pragma once

#include "compute/compute.h"
#include "compute/level_zero_loader.h"

enum level_zero_extension {
    EXTENSION_PCI,
    EXTENSION_IP_VERSION,
    EXTENSION_EU_COUNT,
    EXTENSION_RELAXED_LIMITS,
    EXTENSION_COPY_OFFLOAD,
    EXTENSION_COUNT,
};

struct level_zero_driver {
    ze_driver_handle_t handle;
    ze_api_version_t api_version;
    uint32_t build;
    char version[64];
    bool offers[EXTENSION_COUNT];
};

struct level_zero_gpu {
    struct level_zero_driver driver;
    ze_device_handle_t handle;
    struct device_info info;
};

bool level_zero_enumerate(cJSON *facts_owner, struct device_info **devices, size_t *count,
                          struct error *error);
/* The GPU at that position of level_zero_enumerate's list. */
bool level_zero_find(size_t index, struct level_zero_gpu *gpu, struct error *error);

struct level_zero_queue;

struct level_zero_device {
    struct compute_device base;
    struct level_zero_gpu gpu;
    ze_context_handle_t context;
    struct level_zero_queue *queue;
    struct level_zero_buffer *buffers;
    struct compute_module *modules;
};

static inline struct level_zero_device *level_zero_device(struct compute_device *base)
{
    return (struct level_zero_device *)base;
}

/* level_zero_check that also keeps the device's `refused` and `lost`. */
bool level_zero_device_check(struct level_zero_device *device, ze_result_t result,
                             const char *call);
#define ZE_ON(device, name, ...) level_zero_device_check(device, ZE(name, __VA_ARGS__), #name)

/* Ordering and submission. Work runs in the order in which it was queued, in every mode. */
bool level_zero_queue_open(struct level_zero_device *device);
/* Drops what was not submitted. False if the device may still be running what was. */
bool level_zero_queue_close(struct level_zero_device *device);
bool level_zero_queue_set_mode(struct compute_device *base, enum queue_mode mode);
bool level_zero_queue_copy(struct level_zero_device *device, void *to, const void *from,
                           size_t size);
bool level_zero_queue_launch(struct level_zero_device *device, ze_kernel_handle_t kernel,
                             const ze_group_count_t *groups);
bool level_zero_queue_finish(struct level_zero_device *device);
bool level_zero_queue_idle(const struct level_zero_device *device);
bool level_zero_record_begin(struct compute_device *base);
struct compute_recording *level_zero_record_end(struct compute_device *base);
bool level_zero_replay(struct compute_device *base, struct compute_recording *recording);
