/* The variables that steer the stack. No other variable ever reaches a report. */
#include "collect/sources.h"

static const char *const variables[] = {
    /* Which GPUs a program sees */
    "ONEAPI_DEVICE_SELECTOR", "SYCL_DEVICE_ALLOWLIST", "SYCL_DEVICE_FILTER",
    "SYCL_UR_L0_DRIVER_SKIPLIST", "ZE_AFFINITY_MASK", "ZE_ENABLE_PCI_ID_DEVICE_ORDER",
    "ZE_FLAT_DEVICE_HIERARCHY", "ZEX_NUMBER_OF_CCS",
    /* Which code is loaded */
    "GLIBC_TUNABLES", "LD_LIBRARY_PATH", "LD_PRELOAD", "OCL_ICD_FILENAMES", "OCL_ICD_VENDORS",
    "OPENCL_VENDOR_PATH", "UR_ADAPTERS_FORCE_LOAD", "UR_ADAPTERS_SEARCH_PATH",
    "ZE_ENABLE_ALT_DRIVERS", "ZEL_DRIVERS_ORDER", "ZEL_LIBRARY_PATH",
    /* The loader and the compute runtime */
    "DisableScratchPages", "EnableImplicitScaling", "ForceZeDeviceCanAccessPerReturnValue",
    "IGC_EnableDPEmulation", "NEO_CACHE_PERSISTENT", "NEO_FP64_EMULATION", "NEOReadDebugKeys",
    "NodeOrdinal", "OverrideDefaultFP64Settings", "OverrideGpuAddressSpace", "PrintDebugMessages",
    "SetCommandStreamReceiver", "UseBindlessMode", "ZE_ENABLE_LOADER_DEBUG_TRACE",
    "ZE_ENABLE_TRACING_LAYER", "ZE_ENABLE_VALIDATION_LAYER", "ZES_ENABLE_SYSMAN",
    /* SYCL and the Unified Runtime */
    "SYCL_CACHE_PERSISTENT", "SYCL_PI_LEVEL_ZERO_USE_IMMEDIATE_COMMANDLISTS",
    "SYCL_PROGRAM_COMPILE_OPTIONS", "SYCL_UR_USE_LEVEL_ZERO_V2",
    "UR_L0_ENABLE_RELAXED_ALLOCATION_LIMITS", "UR_L0_USE_IMMEDIATE_COMMANDLISTS",
    "UR_L0_V2_FORCE_DISABLE_COPY_OFFLOAD", "UR_LOADER_USE_LEVEL_ZERO_V2",
    /* oneAPI and Python environments */
    "CMPLR_ROOT", "CONDA_PREFIX", "ONEAPI_ROOT", "PYTHONPATH", "SETVARS_COMPLETED", "VIRTUAL_ENV",
    /* PyTorch, Triton and oneCCL */
    "CC", "CCL_ATL_TRANSPORT", "CCL_ZE_IPC_EXCHANGE", "CXX", "FI_PROVIDER", "FI_PROVIDER_PATH",
    "LEVEL_ZERO_V1_SDK_PATH", "PYTORCH_ENABLE_XPU_FALLBACK", "TORCH_XPU_ARCH_LIST",
    "TRITON_CACHE_DIR", "VLLM_WORKER_MULTIPROC_METHOD", "ZE_PATH"};

enum {
    VALUE_LIMIT = 4096
};

void environment_collect(const struct collection *collection)
{
    for (size_t index = 0; index < ARRAY_LENGTH(variables); index++) {
        const char *value = getenv(variables[index]);
        autofree char *name = xasprintf("env.%s", variables[index]);
        autofree char *kept = value ? text_shorten(value, VALUE_LIMIT) : NULL;
        fact_set_text(collection->report, name, kept, "environment");
    }
    autojson *options = list_split(getenv("SHELLOPTS"), ":");
    fact_set_bool(collection->report, "shell.nounset", json_holds(options, "nounset"), "SHELLOPTS");
}
