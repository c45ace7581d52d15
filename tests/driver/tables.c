/* The tables through which the loader finds a driver's entry points. */
#include <level_zero/ze_ddi.h>

#include "tests/driver/driver.h"

/* The loader's first call, while it loads the driver. */
ze_result_t zeGetGlobalProcAddrTable(ze_api_version_t version, ze_global_dditable_t *table)
{
    table->pfnInit = zeInit;
    return faults_visit("load", NULL, NULL);
}

/* Member by member: a table's size depends on the loader's version. */
#define ENTRY(group, name) table->pfn##name = ze##group##name

ze_result_t zeGetDriverProcAddrTable(ze_api_version_t version, ze_driver_dditable_t *table)
{
    ENTRY(Driver, Get);
    ENTRY(Driver, GetApiVersion);
    ENTRY(Driver, GetProperties);
    ENTRY(Driver, GetExtensionProperties);
    ENTRY(Driver, GetExtensionFunctionAddress);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetDeviceProcAddrTable(ze_api_version_t version, ze_device_dditable_t *table)
{
    ENTRY(Device, Get);
    ENTRY(Device, GetProperties);
    ENTRY(Device, PciGetPropertiesExt);
    ENTRY(Device, GetComputeProperties);
    ENTRY(Device, GetModuleProperties);
    ENTRY(Device, GetMemoryProperties);
    ENTRY(Device, GetMemoryAccessProperties);
    ENTRY(Device, GetCommandQueueGroupProperties);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetContextProcAddrTable(ze_api_version_t version, ze_context_dditable_t *table)
{
    ENTRY(Context, Create);
    ENTRY(Context, Destroy);
    ENTRY(Context, MakeMemoryResident);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetCommandQueueProcAddrTable(ze_api_version_t version,
                                           ze_command_queue_dditable_t *table)
{
    ENTRY(CommandQueue, Create);
    ENTRY(CommandQueue, Destroy);
    ENTRY(CommandQueue, ExecuteCommandLists);
    ENTRY(CommandQueue, Synchronize);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetCommandListProcAddrTable(ze_api_version_t version,
                                          ze_command_list_dditable_t *table)
{
    ENTRY(CommandList, Create);
    ENTRY(CommandList, CreateImmediate);
    ENTRY(CommandList, Destroy);
    ENTRY(CommandList, Close);
    ENTRY(CommandList, Reset);
    ENTRY(CommandList, AppendBarrier);
    ENTRY(CommandList, AppendMemoryCopy);
    ENTRY(CommandList, AppendLaunchKernel);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetFenceProcAddrTable(ze_api_version_t version, ze_fence_dditable_t *table)
{
    ENTRY(Fence, Create);
    ENTRY(Fence, Destroy);
    ENTRY(Fence, HostSynchronize);
    ENTRY(Fence, Reset);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetEventPoolProcAddrTable(ze_api_version_t version, ze_event_pool_dditable_t *table)
{
    ENTRY(EventPool, Create);
    ENTRY(EventPool, Destroy);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetEventProcAddrTable(ze_api_version_t version, ze_event_dditable_t *table)
{
    ENTRY(Event, Create);
    ENTRY(Event, Destroy);
    ENTRY(Event, HostSynchronize);
    ENTRY(Event, HostReset);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetMemProcAddrTable(ze_api_version_t version, ze_mem_dditable_t *table)
{
    ENTRY(Mem, AllocDevice);
    ENTRY(Mem, AllocHost);
    ENTRY(Mem, AllocShared);
    ENTRY(Mem, Free);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetModuleBuildLogProcAddrTable(ze_api_version_t version,
                                             ze_module_build_log_dditable_t *table)
{
    ENTRY(ModuleBuildLog, GetString);
    ENTRY(ModuleBuildLog, Destroy);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetModuleProcAddrTable(ze_api_version_t version, ze_module_dditable_t *table)
{
    ENTRY(Module, Create);
    ENTRY(Module, Destroy);
    ENTRY(Module, GetNativeBinary);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetKernelProcAddrTable(ze_api_version_t version, ze_kernel_dditable_t *table)
{
    ENTRY(Kernel, Create);
    ENTRY(Kernel, Destroy);
    ENTRY(Kernel, SetGroupSize);
    ENTRY(Kernel, SetArgumentValue);
    ENTRY(Kernel, SetIndirectAccess);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t fill_nothing(ze_api_version_t version, void *table)
{
    return ZE_RESULT_SUCCESS;
}

/* Older loaders refuse a driver that lacks any of these. */
#define EMPTY_TABLE(name)                                                         \
    EXPORTED __typeof__(fill_nothing) empty_##name __asm__(#name "ProcAddrTable") \
        __attribute__((alias("fill_nothing")))
EMPTY_TABLE(zeGetImage);
EMPTY_TABLE(zeGetPhysicalMem);
EMPTY_TABLE(zeGetSampler);
EMPTY_TABLE(zeGetVirtualMem);
EMPTY_TABLE(zesGetDevice);
EMPTY_TABLE(zesGetDriver);
EMPTY_TABLE(zesGetDiagnostics);
EMPTY_TABLE(zesGetEngine);
EMPTY_TABLE(zesGetFabricPort);
EMPTY_TABLE(zesGetFan);
EMPTY_TABLE(zesGetFirmware);
EMPTY_TABLE(zesGetFrequency);
EMPTY_TABLE(zesGetLed);
EMPTY_TABLE(zesGetMemory);
EMPTY_TABLE(zesGetOverclock);
EMPTY_TABLE(zesGetPerformanceFactor);
EMPTY_TABLE(zesGetPower);
EMPTY_TABLE(zesGetPsu);
EMPTY_TABLE(zesGetRas);
EMPTY_TABLE(zesGetScheduler);
EMPTY_TABLE(zesGetStandby);
EMPTY_TABLE(zesGetTemperature);
EMPTY_TABLE(zetGetDevice);
EMPTY_TABLE(zetGetContext);
EMPTY_TABLE(zetGetCommandList);
EMPTY_TABLE(zetGetKernel);
EMPTY_TABLE(zetGetModule);
EMPTY_TABLE(zetGetDebug);
EMPTY_TABLE(zetGetMetric);
EMPTY_TABLE(zetGetMetricGroup);
EMPTY_TABLE(zetGetMetricQuery);
EMPTY_TABLE(zetGetMetricQueryPool);
EMPTY_TABLE(zetGetMetricStreamer);
EMPTY_TABLE(zetGetTracerExp);
