/*
 * A Level Zero driver for tests, never installed. The real loader loads it, and it runs the
 * program's own SPIR-V on PoCL. tests/lib/drivers.sh says how to use it.
 *
 * It is as unhelpful as the specification allows: work waits until the host asks for it, commands
 * between two barriers run backwards, and misuse aborts.
 */
#pragma once

#include <CL/cl_icd.h>

#include "compute/compat.h"
#include "util/buffer.h"
#include "util/error.h"

#define EXPORTED __attribute__((visibility("default")))

/* settings.c: lines of the form "WORD KEY=VALUE ...", from an environment variable. */

struct line {
    char *words;
    const char *text; /* what follows "text=", which takes the rest of the line; or NULL */
};

/* Ends with NULL words. */
struct line *lines_read(const char *variable);
bool line_starts(const struct line *line, const char *word);
char *line_value(const struct line *line, const char *key, const char *fallback);
uint64_t line_number(const struct line *line, const char *key, uint64_t fallback);
bool line_has(const struct line *line, const char *key, const char *value);

/* devices.c */

#define COMPUTE_ORDINAL 1
#define MAX_GROUP_SIZE 1024

struct _ze_driver_handle_t {
    char *version;
    ze_api_version_t api;
    uint32_t build;
    uint32_t device_id; /* Intel's driver makes one handle for each product family */
};

struct _ze_device_handle_t {
    const struct line *line;
    uint32_t position; /* among the lines, whatever the mask hides */
    ze_driver_handle_t driver;
    char *name;
    uint32_t vendor_id, ip_version;
    bool has_address, npu, lost;
    ze_pci_address_ext_t address;
    uint8_t uuid[ZE_MAX_DEVICE_UUID_SIZE];
    uint64_t memory, max_allocation;
};

/* Those that ZE_AFFINITY_MASK leaves; ends with NULL. */
ze_device_handle_t *devices_visible(void);
bool driver_has_copy_offload_extension(ze_driver_handle_t driver);
bool device_builds_fp64(ze_device_handle_t device);

/* faults.c */

/* In the last byte of a word: the top of an exponent, so that no tolerance hides it. */
#define SPOILED_BIT 0x40

enum damage {
    DAMAGE_NONE,
    DAMAGE_SKIP,
    DAMAGE_FLIP,
    DAMAGE_WRONG,
};

/* Carries out the faults set for `point`. `device` and `damage` may be NULL. */
ze_result_t faults_visit(const char *point, ze_device_handle_t device, enum damage *damage);
/* Adds a line to the file that TEST_DRIVER_LOG names. */
void log_line(const char *format, ...) PRINTF_LIKE(1);
_Noreturn void misuse(const char *message);
#define require(condition, message) ((condition) ? (void)0 : misuse(message))

/* The first statement of every entry point. */
#define ENTER(device)                                                \
    do {                                                             \
        ze_result_t injected = faults_visit(__func__, device, NULL); \
        if (injected != ZE_RESULT_SUCCESS)                           \
            return injected;                                         \
    } while (0)

/* memory.c */

struct allocation {
    char *bytes;
    size_t size;
    char *before; /* a copy, while damage is being prepared */
    struct allocation *next;
};

struct _ze_context_handle_t {
    ze_device_handle_t device; /* the one that it was last used with */
    struct allocation *allocations;
    size_t running; /* lists that the device has not finished */
};

bool memory_holds(ze_context_handle_t context, const void *address);
void memory_snapshot(ze_context_handle_t context);
/* Spoils the first word, or every word, that has changed since the snapshot. */
void memory_spoil_changes(ze_context_handle_t context, enum damage damage);

/* modules.c */

#define MAX_ARGUMENTS 32

struct argument {
    size_t size;
    bool local;
    union {
        void *address;
        char bytes[64];
    };
};

struct _ze_module_handle_t {
    ze_context_handle_t context;
    struct buffer binary;
    bool native, poisoned;
    cl_program program;
};

/* A launch keeps a copy, as the specification requires. */
struct _ze_kernel_handle_t {
    ze_module_handle_t module;
    char name[128];
    cl_kernel kernel;
    size_t group_size[3];
    struct argument arguments[MAX_ARGUMENTS];
    bool indirect;
};

/* spirv.c */

bool spirv_uses_fp64(const struct buffer *spirv);
/* Turns reads through a pointer into a built-in vector, which llvm-spirv cannot translate, into
 * reads of the vector. Returns whether there were any. */
bool spirv_load_builtins_whole(struct buffer *spirv);
/* The SPIR-V inside a zebin, a fat binary of them or this driver's own native binary. */
bool spirv_from_native(const struct buffer *binary, struct buffer *spirv);
void spirv_to_native(const struct buffer *spirv, struct buffer *binary);

/* pocl.c */

/* Points PoCL at TEST_DRIVER_CACHE; the program gives its children an empty cache each time. */
void pocl_share_cache(void);
cl_program pocl_build(const struct buffer *spirv, struct buffer *log);
cl_kernel pocl_kernel(cl_program program, const char *name);
bool pocl_run(const struct _ze_kernel_handle_t *launch, const ze_group_count_t *groups);
