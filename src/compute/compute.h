/*
 * One small device interface over Level Zero and OpenCL. Only worker children may call it.
 * Back ends journal each driver call first. A false or NULL result leaves the cause, with the
 * call and the name of its error code, in device->error.
 */
#pragma once

#include <stdint.h>

#include "util/buffer.h"
#include "util/error.h"
#include "util/json.h"

enum fp64_support {
    FP64_ABSENT,
    FP64_ADVERTISED,
    FP64_SOFT_FLOAT, /* advertised, and the driver says that it emulates */
};

/* What the driver claims. Zero, or an empty string, where it does not say. */
struct device_info {
    char name[256];
    char driver_version[64];
    char pci_address[16]; /* "0000:03:00.0" */
    uint8_t uuid[16];
    uint32_t vendor_id, device_id, ip_version;
    bool gpu, cpu, integrated, subdevice;
    uint32_t compute_units, clock_mhz, max_group_size;
    uint32_t subgroup_sizes[8]; /* ends at the first zero */
    uint64_t memory_bytes, max_allocation_bytes, local_memory_bytes;
    enum fp64_support fp64;
    bool fp16;
    bool pointers;      /* kernels can follow addresses stored in memory (USM or SVM) */
    bool shared_memory; /* MEMORY_SHARED exists */
    bool takes_spirv, takes_source;
};

enum memory_kind {
    MEMORY_DEVICE,
    MEMORY_DEVICE_RELAXED,     /* may exceed max_allocation_bytes */
    MEMORY_DEVICE_ADDRESSABLE, /* has an `address`, for pointer tables; needs info.pointers */
    MEMORY_HOST,               /* pinned; the host uses `address` directly */
    MEMORY_SHARED,             /* the host uses `address` directly, while no work is queued */
};

struct compute_buffer {
    enum memory_kind kind;
    size_t size;
    void *address;
    void *handle;
};

enum code_format {
    CODE_SOURCE,
    CODE_SPIRV,
    CODE_NATIVE,
};

struct compute_code {
    enum code_format format;
    const void *data;
    size_t size;
    const char *options; /* or NULL */
};

/* A buffer, or `size` bytes at `value`. */
struct compute_argument {
    const struct compute_buffer *buffer;
    const void *value;
    size_t size;
};
#define ARG_BUFFER(pointer) ((struct compute_argument){.buffer = (pointer)})
#define ARG_VALUE(type, number) \
    ((struct compute_argument){.value = &(type){number}, .size = sizeof(type)})

struct compute_launch {
    uint32_t groups[3], group_size[3]; /* zero counts as one */
    const struct compute_argument *arguments;
    size_t argument_count;
    bool indirect; /* the kernel loads addresses from memory */
};

/* Work always runs in the order in which it was queued. */
enum queue_mode {
    QUEUE_REGULAR,   /* the default; Level Zero submits a command list at each finish */
    QUEUE_IMMEDIATE, /* asynchronous immediate list, in-order with copy offload where offered */
};

struct compute_module;
struct compute_kernel;
struct compute_recording;

/* Owns every buffer, module, kernel and recording made from it until it is closed. */
struct compute_device {
    const struct compute_backend *backend;
    struct device_info info;
    struct error error;
    bool refused; /* the last failure was "not offered" or "too large", rather than a fault */
    bool lost;    /* the driver reported the device lost */
};

struct compute_backend {
    const char *name; /* "level-zero" or "opencl" */

    /*
     * Loads the API and lists its devices, into an array that the caller frees. Records the
     * loader's and drivers' facts on `facts_owner`, which may be NULL, even when it fails.
     */
    bool (*enumerate)(cJSON *facts_owner, struct device_info **devices, size_t *count,
                      struct error *error);
    /* `index` is a position in enumerate's list. */
    struct compute_device *(*open)(size_t index, struct error *error);
    void (*close)(struct compute_device *device);
    bool (*set_queue_mode)(struct compute_device *device, enum queue_mode mode);

    struct compute_buffer *(*allocate)(struct compute_device *device, enum memory_kind kind,
                                       size_t size);
    bool (*release)(struct compute_device *device, struct compute_buffer *buffer);
    /* Copies are queued: `host` must stay valid until finish. */
    bool (*write)(struct compute_device *device, const struct compute_buffer *buffer, size_t offset,
                  const void *host, size_t size);
    bool (*read)(struct compute_device *device, const struct compute_buffer *buffer, size_t offset,
                 void *host, size_t size);

    /* Appends the compiler's output to `log`, which may be NULL, whether or not it succeeds. */
    struct compute_module *(*build)(struct compute_device *device, const struct compute_code *code,
                                    struct buffer *log);
    /* Also releases the module's kernels. */
    void (*unload)(struct compute_device *device, struct compute_module *module);
    bool (*native_binary)(struct compute_device *device, struct compute_module *module,
                          struct buffer *binary);
    struct compute_kernel *(*kernel)(struct compute_device *device, struct compute_module *module,
                                     const char *name);
    bool (*launch)(struct compute_device *device, struct compute_kernel *kernel,
                   const struct compute_launch *launch);
    /* Waits for all queued work. */
    bool (*finish)(struct compute_device *device);

    /*
     * Launches between begin and end are kept, with their arguments, instead of run. replay
     * queues them without waiting, and may be called again before they have finished.
     */
    bool (*record_begin)(struct compute_device *device);
    struct compute_recording *(*record_end)(struct compute_device *device);
    bool (*replay)(struct compute_device *device, struct compute_recording *recording);
};

extern const struct compute_backend level_zero_backend;
extern const struct compute_backend opencl_backend;

/* NULL for an unknown name. */
const struct compute_backend *compute_backend_named(const char *name);

/* Builds the embedded kernels/NAME.cl: from SPIR-V where the device takes it, else from source. */
struct compute_module *compute_build_embedded(struct compute_device *device, const char *name,
                                              const char *options, struct buffer *log);
