/* The Level Zero loader, opened at run time, and journalled calls into it. */
#pragma once

#include <level_zero/loader/ze_loader.h>

#include "compute/compat.h"
#include "util/error.h"
#include "worker/journal.h"

#define LEVEL_ZERO_LOADER "libze_loader.so.1"

/* Every loader since 1.0 has the required ones. */
#define LEVEL_ZERO_ENTRY_POINTS(REQUIRED, OPTIONAL)  \
    REQUIRED(zeInit)                                 \
    REQUIRED(zeDriverGet)                            \
    REQUIRED(zeDriverGetApiVersion)                  \
    REQUIRED(zeDriverGetProperties)                  \
    REQUIRED(zeDriverGetExtensionProperties)         \
    REQUIRED(zeDeviceGet)                            \
    REQUIRED(zeDeviceGetProperties)                  \
    REQUIRED(zeDeviceGetComputeProperties)           \
    REQUIRED(zeDeviceGetModuleProperties)            \
    REQUIRED(zeDeviceGetMemoryProperties)            \
    REQUIRED(zeDeviceGetMemoryAccessProperties)      \
    REQUIRED(zeDeviceGetCommandQueueGroupProperties) \
    REQUIRED(zeContextCreate)                        \
    REQUIRED(zeContextDestroy)                       \
    REQUIRED(zeContextMakeMemoryResident)            \
    REQUIRED(zeCommandQueueCreate)                   \
    REQUIRED(zeCommandQueueDestroy)                  \
    REQUIRED(zeCommandQueueExecuteCommandLists)      \
    REQUIRED(zeCommandQueueSynchronize)              \
    REQUIRED(zeCommandListCreate)                    \
    REQUIRED(zeCommandListCreateImmediate)           \
    REQUIRED(zeCommandListDestroy)                   \
    REQUIRED(zeCommandListClose)                     \
    REQUIRED(zeCommandListReset)                     \
    REQUIRED(zeCommandListAppendBarrier)             \
    REQUIRED(zeCommandListAppendMemoryCopy)          \
    REQUIRED(zeCommandListAppendLaunchKernel)        \
    REQUIRED(zeFenceCreate)                          \
    REQUIRED(zeFenceDestroy)                         \
    REQUIRED(zeFenceHostSynchronize)                 \
    REQUIRED(zeFenceReset)                           \
    REQUIRED(zeEventPoolCreate)                      \
    REQUIRED(zeEventPoolDestroy)                     \
    REQUIRED(zeEventCreate)                          \
    REQUIRED(zeEventDestroy)                         \
    REQUIRED(zeEventHostSynchronize)                 \
    REQUIRED(zeEventHostReset)                       \
    REQUIRED(zeMemAllocDevice)                       \
    REQUIRED(zeMemAllocHost)                         \
    REQUIRED(zeMemAllocShared)                       \
    REQUIRED(zeMemFree)                              \
    REQUIRED(zeModuleCreate)                         \
    REQUIRED(zeModuleDestroy)                        \
    REQUIRED(zeModuleGetNativeBinary)                \
    REQUIRED(zeModuleBuildLogGetString)              \
    REQUIRED(zeModuleBuildLogDestroy)                \
    REQUIRED(zeKernelCreate)                         \
    REQUIRED(zeKernelDestroy)                        \
    REQUIRED(zeKernelSetGroupSize)                   \
    REQUIRED(zeKernelSetArgumentValue)               \
    REQUIRED(zeKernelSetIndirectAccess)              \
    OPTIONAL(zeDriverGetExtensionFunctionAddress)    \
    OPTIONAL(zeDevicePciGetPropertiesExt)            \
    OPTIONAL(zelLoaderTranslateHandle)               \
    OPTIONAL(zelLoaderGetVersions)

#define LEVEL_ZERO_MEMBER(name) __typeof__(name) *(name);
struct level_zero_api {
    LEVEL_ZERO_ENTRY_POINTS(LEVEL_ZERO_MEMBER, LEVEL_ZERO_MEMBER)
};

/* Process-wide, as the loader and its drivers are: they initialise once and are never unloaded. */
extern struct level_zero_api level_zero_api;

bool level_zero_load(struct error *error);

/* Whether `result` is success; if not, `error` names the call and the code. */
bool level_zero_check(ze_result_t result, const char *call, struct error *error);

/* Journals a call and makes it. A missing optional entry point is an unsupported feature. */
#define ZE(name, ...)                                                              \
    (level_zero_api.name ? (journal_call(#name), level_zero_api.name(__VA_ARGS__)) \
                         : ZE_RESULT_ERROR_UNSUPPORTED_FEATURE)
#define ZE_CHECK(error, name, ...) level_zero_check(ZE(name, __VA_ARGS__), #name, error)
