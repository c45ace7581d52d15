#include "compute/level_zero_loader.h"

#include <dlfcn.h>
#include <string.h>

struct level_zero_api level_zero_api;

#define REQUIRED_ROW(name) {#name, offsetof(struct level_zero_api, name), true},
#define OPTIONAL_ROW(name) {#name, offsetof(struct level_zero_api, name), false},
static const struct {
    const char *name;
    size_t offset;
    bool required;
} entry_points[] = {LEVEL_ZERO_ENTRY_POINTS(REQUIRED_ROW, OPTIONAL_ROW)};

#define ERROR_ROW(name) ZE_RESULT_ERROR_##name, "ZE_RESULT_ERROR_" #name
static const struct {
    uint32_t code;
    const char *name;
} result_names[] = {
    {ZE_RESULT_NOT_READY, "ZE_RESULT_NOT_READY"},
    {ERROR_ROW(DEVICE_LOST)},
    {ERROR_ROW(OUT_OF_HOST_MEMORY)},
    {ERROR_ROW(OUT_OF_DEVICE_MEMORY)},
    {ERROR_ROW(MODULE_BUILD_FAILURE)},
    {ERROR_ROW(MODULE_LINK_FAILURE)},
    {ERROR_ROW(DEVICE_REQUIRES_RESET)},
    {ERROR_ROW(DEVICE_IN_LOW_POWER_STATE)},
    {ERROR_ROW(INSUFFICIENT_PERMISSIONS)},
    {ERROR_ROW(NOT_AVAILABLE)},
    {ERROR_ROW(DEPENDENCY_UNAVAILABLE)},
    {ERROR_ROW(UNINITIALIZED)},
    {ERROR_ROW(UNSUPPORTED_VERSION)},
    {ERROR_ROW(UNSUPPORTED_FEATURE)},
    {ERROR_ROW(INVALID_ARGUMENT)},
    {ERROR_ROW(INVALID_NULL_HANDLE)},
    {ERROR_ROW(HANDLE_OBJECT_IN_USE)},
    {ERROR_ROW(INVALID_NULL_POINTER)},
    {ERROR_ROW(INVALID_SIZE)},
    {ERROR_ROW(UNSUPPORTED_SIZE)},
    {ERROR_ROW(UNSUPPORTED_ALIGNMENT)},
    {ERROR_ROW(INVALID_SYNCHRONIZATION_OBJECT)},
    {ERROR_ROW(INVALID_ENUMERATION)},
    {ERROR_ROW(UNSUPPORTED_ENUMERATION)},
    {ERROR_ROW(UNSUPPORTED_IMAGE_FORMAT)},
    {ERROR_ROW(INVALID_NATIVE_BINARY)},
    {ERROR_ROW(INVALID_GLOBAL_NAME)},
    {ERROR_ROW(INVALID_KERNEL_NAME)},
    {ERROR_ROW(INVALID_FUNCTION_NAME)},
    {ERROR_ROW(INVALID_GROUP_SIZE_DIMENSION)},
    {ERROR_ROW(INVALID_GLOBAL_WIDTH_DIMENSION)},
    {ERROR_ROW(INVALID_KERNEL_ARGUMENT_INDEX)},
    {ERROR_ROW(INVALID_KERNEL_ARGUMENT_SIZE)},
    {ERROR_ROW(INVALID_KERNEL_ATTRIBUTE_VALUE)},
    {ERROR_ROW(INVALID_MODULE_UNLINKED)},
    {ERROR_ROW(INVALID_COMMAND_LIST_TYPE)},
    {ERROR_ROW(OVERLAPPING_REGIONS)},
    {ERROR_ROW(UNKNOWN)},
    /* Newer than the oldest supported headers. */
    {0x7800001c, "ZE_RESULT_ERROR_INVALID_KERNEL_HANDLE"},
    {0x78000020, "ZE_RESULT_ERROR_SURVIVABILITY_MODE_DETECTED"},
    {0x78000021, "ZE_RESULT_ERROR_ADDRESS_NOT_FOUND"},
};

bool level_zero_load(struct error *error)
{
    if (level_zero_api.zeInit)
        return true;

    journal_call("dlopen " LEVEL_ZERO_LOADER);
    void *library = dlopen(LEVEL_ZERO_LOADER, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return error_set(error, "%s", dlerror());

    struct level_zero_api api = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(entry_points); i++) {
        void *address = dlsym(library, entry_points[i].name);
        if (!address && entry_points[i].required)
            return error_set(error, "%s", dlerror());
        memcpy((char *)&api + entry_points[i].offset, &address, sizeof(address));
    }
    level_zero_api = api;
    return true;
}

bool level_zero_check(ze_result_t result, const char *call, struct error *error)
{
    if (result == ZE_RESULT_SUCCESS)
        return true;

    const char *name = "an unknown result";
    for (size_t i = 0; i < ARRAY_LENGTH(result_names); i++) {
        if (result_names[i].code == (uint32_t)result)
            name = result_names[i].name;
    }
    return error_set(error, "%s returned %s (0x%x)", call, name, (unsigned)result);
}
