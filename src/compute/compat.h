/*
 * What newer drivers offer and the oldest supported headers (Level Zero 1.8) do not declare. The
 * names differ from upstream's, so that newer headers do not clash with them. Use each only where
 * the driver's API version or extension list vouches for it.
 */
#pragma once

#include <level_zero/ze_api.h>

/* Flags of an immediate command list, and the API version that introduced each. */
#define COMPAT_QUEUE_FLAG_IN_ORDER (1U << 1)
#define COMPAT_IN_ORDER_API ZE_MAKE_VERSION(1, 7)
#define COMPAT_QUEUE_FLAG_COPY_OFFLOAD (1U << 2)
#define COMPAT_COPY_OFFLOAD_API ZE_MAKE_VERSION(1, 14)

/* Before API 1.14, Intel's driver takes the same hint in this structure. */
#define COMPAT_COPY_OFFLOAD_EXTENSION "ZEX_intel_experimental_queue_copy_operations_offload_hint"
#define COMPAT_STRUCTURE_COPY_OFFLOAD ((ze_structure_type_t)0x0003001b)
struct compat_copy_offload {
    ze_structure_type_t stype;
    const void *next;
    ze_bool_t enabled;
};

#define COMPAT_IP_VERSION_EXTENSION "ZE_extension_device_ip_version"
#define COMPAT_STRUCTURE_IP_VERSION ((ze_structure_type_t)0x1000f)
struct compat_ip_version {
    ze_structure_type_t stype;
    const void *next;
    uint32_t ip_version;
};

/* Size 0 asks for the length. Neither the length nor the copy includes a NUL. */
#define COMPAT_VERSION_STRING_FUNCTION "zeIntelGetDriverVersionString"
typedef ze_result_t (*compat_version_string_function)(ze_driver_handle_t driver, char *text,
                                                      size_t *length);
