/* The drivers and devices that TEST_DRIVER_DEVICES describes, and their properties. */
#include <string.h>

#include "tests/driver/driver.h"
#include "util/text.h"

#define MAX_DEVICES 64
#define FIRST_BUILD_WITH_VERSION_STRING 30049 /* release 24.26 */

/* Each ends with NULL. */
static ze_driver_handle_t drivers[MAX_DEVICES + 1];
static ze_device_handle_t devices[MAX_DEVICES + 1];

/* Reads the next number of a text such as "12.55.8", and steps over the separator. */
static uint32_t take_number(char **text, int base)
{
    uint32_t number = (uint32_t)strtoul(*text, text, base);
    *text += **text != '\0';
    return number;
}

static ze_driver_handle_t driver_for(const struct line *line)
{
    autofree char *version = line_value(line, "version", "1.6.33578+15");
    uint32_t device_id = (uint32_t)strtoul(line->words, NULL, 16);
    ze_driver_handle_t *slot = drivers;
    for (; *slot; slot++) {
        if ((*slot)->device_id == device_id && text_is((*slot)->version, version))
            return *slot;
    }
    ze_driver_handle_t driver = *slot = xcalloc(1, sizeof(*driver));
    char *rest = driver->version = steal(version);
    uint32_t major = take_number(&rest, 10), minor = take_number(&rest, 10);
    driver->api = ZE_MAKE_VERSION(major, minor);
    driver->build = take_number(&rest, 10);
    driver->device_id = device_id;
    return driver;
}

static ze_device_handle_t device_new(const struct line *line, uint32_t position)
{
    ze_device_handle_t device = xcalloc(1, sizeof(*device));
    device->line = line;
    device->position = position;
    device->driver = driver_for(line);
    device->name = line->text ? xstrdup(line->text)
                              : xasprintf("Intel(R) Graphics [0x%04x]", device->driver->device_id);
    device->vendor_id = (uint32_t)line_number(line, "vendor", 0x8086);
    device->npu = line_has(line, "type", "npu");
    device->memory = line_number(line, "memory_mib", 8192) * MIB;
    device->max_allocation = line_number(line, "max_allocation_mib", 4095) * MIB;
    memset(device->uuid, 0x5a, sizeof(device->uuid));
    device->uuid[0] = (uint8_t)position;

    autofree char *ip = line_value(line, "ip", "0");
    char *rest = ip;
    device->ip_version = take_number(&rest, 10) << 22;
    device->ip_version |= take_number(&rest, 10) << 14;
    device->ip_version |= take_number(&rest, 10);

    autofree char *usual = xasprintf("0000:%02x:00.0", position + 3);
    autofree char *address = rest = line_value(line, "address", usual);
    device->has_address = !text_is(address, "none");
    device->address.domain = take_number(&rest, 16);
    device->address.bus = take_number(&rest, 16);
    device->address.device = take_number(&rest, 16);
    device->address.function = take_number(&rest, 16);
    return device;
}

/* A tile, as in "1.0", stands for its device. */
static bool mask_allows(uint32_t gpu_index)
{
    const char *mask = getenv("ZE_AFFINITY_MASK");
    if (!mask || !*mask || text_is(mask, "default"))
        return true;
    autofree char *entries = xasprintf(",%s,", mask);
    autofree char *whole = xasprintf(",%u,", gpu_index);
    autofree char *tile = xasprintf(",%u.", gpu_index);
    return text_has(entries, whole) || text_has(entries, tile);
}

ze_device_handle_t *devices_visible(void)
{
    static const struct line *lines;
    if (lines)
        return devices;
    lines = lines_read("TEST_DRIVER_DEVICES");
    uint32_t count = 0, gpus = 0;
    for (uint32_t i = 0; lines[i].words; i++) {
        require(i < MAX_DEVICES, "TEST_DRIVER_DEVICES has too many lines");
        if (line_has(&lines[i], "type", "npu") || mask_allows(gpus++))
            devices[count++] = device_new(&lines[i], i);
    }
    return devices;
}

static bool switched_on(const char *variable)
{
    return text_is(getenv(variable), "1");
}

static bool device_emulates_fp64(ze_device_handle_t device)
{
    return line_has(device->line, "fp64", "emulated") ||
           (line_has(device->line, "fp64", "absent") && switched_on("NEO_FP64_EMULATION"));
}

bool device_builds_fp64(ze_device_handle_t device)
{
    return device_emulates_fp64(device) || switched_on("IGC_EnableDPEmulation") ||
           !(line_has(device->line, "fp64", "absent") ||
             line_has(device->line, "fp64", "unbuildable"));
}

bool driver_has_copy_offload_extension(ze_driver_handle_t driver)
{
    return driver->api >= ZE_MAKE_VERSION(1, 6);
}

/* The specification's way to return a list: a count of 0 asks for the length. */
static ze_result_t give_list(const void *items, uint32_t length, size_t size, uint32_t *count,
                             void *out)
{
    bool asked_length = *count == 0;
    if (asked_length || *count > length)
        *count = length;
    if (!asked_length)
        memcpy(out, items, *count * size);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeInit(ze_init_flags_t flags)
{
    ENTER(NULL);
    return devices_visible()[0] ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_UNINITIALIZED;
}

ze_result_t zeDriverGet(uint32_t *count, ze_driver_handle_t *out)
{
    ENTER(NULL);
    uint32_t length = 0;
    while (drivers[length])
        length++;
    return give_list(drivers, length, sizeof(ze_driver_handle_t), count, out);
}

ze_result_t zeDriverGetApiVersion(ze_driver_handle_t driver, ze_api_version_t *version)
{
    ENTER(NULL);
    *version = driver->api;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeDriverGetProperties(ze_driver_handle_t driver, ze_driver_properties_t *properties)
{
    ENTER(NULL);
    properties->driverVersion = 0x01030000 + driver->build;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeDriverGetExtensionProperties(ze_driver_handle_t driver, uint32_t *count,
                                           ze_driver_extension_properties_t *out)
{
    ENTER(NULL);
    static const ze_driver_extension_properties_t extensions[] = {
        {ZE_PCI_PROPERTIES_EXT_NAME, ZE_MAKE_VERSION(1, 0)},
        {COMPAT_IP_VERSION_EXTENSION, ZE_MAKE_VERSION(1, 0)},
        {ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME, ZE_MAKE_VERSION(1, 0)},
        {COMPAT_COPY_OFFLOAD_EXTENSION, ZE_MAKE_VERSION(1, 0)},
    };
    uint32_t length = ARRAY_LENGTH(extensions);
    if (!driver_has_copy_offload_extension(driver))
        length--;
    return give_list(extensions, length, sizeof(*extensions), count, out);
}

static ze_result_t zeIntelGetDriverVersionString(ze_driver_handle_t driver, char *text,
                                                 size_t *length)
{
    ENTER(NULL);
    if (*length)
        memcpy(text, driver->version, strnlen(driver->version, *length));
    else
        *length = strlen(driver->version);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeDriverGetExtensionFunctionAddress(ze_driver_handle_t driver, const char *name,
                                                void **address)
{
    ENTER(NULL);
    if (!text_is(name, COMPAT_VERSION_STRING_FUNCTION) ||
        driver->build < FIRST_BUILD_WITH_VERSION_STRING)
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    *address = (void *)zeIntelGetDriverVersionString;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGet(ze_driver_handle_t driver, uint32_t *count, ze_device_handle_t *out)
{
    ENTER(NULL);
    ze_device_handle_t own[MAX_DEVICES];
    uint32_t length = 0;
    for (ze_device_handle_t *device = devices; *device; device++) {
        if ((*device)->driver == driver)
            own[length++] = *device;
    }
    return give_list(own, length, sizeof(ze_device_handle_t), count, out);
}

ze_result_t zeDeviceGetProperties(ze_device_handle_t device, ze_device_properties_t *properties)
{
    ENTER(device);
    properties->type = device->npu ? ZE_DEVICE_TYPE_VPU : ZE_DEVICE_TYPE_GPU;
    properties->vendorId = device->vendor_id;
    properties->deviceId = device->driver->device_id;
    properties->flags =
        line_has(device->line, "type", "integrated") ? ZE_DEVICE_PROPERTY_FLAG_INTEGRATED : 0;
    properties->coreClockRate = 1000;
    properties->maxMemAllocSize = device->max_allocation;
    /* So few that work sized to the device stays within what a processor can do. */
    properties->numEUsPerSubslice = (uint32_t)line_number(device->line, "units", 2);
    properties->numSubslicesPerSlice = properties->numSlices = 1;
    memcpy(properties->uuid.id, device->uuid, sizeof(device->uuid));
    snprintf(properties->name, sizeof(properties->name), "%s", device->name);

    struct compat_ip_version *ip = properties->pNext;
    if (ip && ip->stype == COMPAT_STRUCTURE_IP_VERSION)
        ip->ip_version = device->ip_version;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeDevicePciGetPropertiesExt(ze_device_handle_t device,
                                        ze_pci_ext_properties_t *properties)
{
    ENTER(device);
    if (!device->has_address)
        return ZE_RESULT_ERROR_UNINITIALIZED;
    properties->address = device->address;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetComputeProperties(ze_device_handle_t device,
                                         ze_device_compute_properties_t *properties)
{
    ENTER(device);
    properties->maxTotalGroupSize = MAX_GROUP_SIZE;
    properties->maxSharedLocalMemory = 64 * KIB;
    properties->numSubGroupSizes = line_has(device->line, "subgroups", "yes");
    properties->subGroupSizes[0] = 8;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetModuleProperties(ze_device_handle_t device,
                                        ze_device_module_properties_t *properties)
{
    ENTER(device);
    properties->spirvVersionSupported = ZE_MAKE_VERSION(1, 2);
    properties->flags = ZE_DEVICE_MODULE_FLAG_FP16;
    if (!line_has(device->line, "fp64", "absent") || device_emulates_fp64(device) ||
        switched_on("OverrideDefaultFP64Settings"))
        properties->flags |= ZE_DEVICE_MODULE_FLAG_FP64;
    properties->fp64flags = device_emulates_fp64(device) ? ZE_DEVICE_FP_FLAG_SOFT_FLOAT : 0;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetMemoryProperties(ze_device_handle_t device, uint32_t *count,
                                        ze_device_memory_properties_t *out)
{
    ENTER(device);
    ze_device_memory_properties_t memory = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES,
                                            .totalSize = device->memory};
    return give_list(&memory, 1, sizeof(memory), count, out);
}

ze_result_t zeDeviceGetMemoryAccessProperties(ze_device_handle_t device,
                                              ze_device_memory_access_properties_t *properties)
{
    ENTER(device);
    properties->hostAllocCapabilities = properties->deviceAllocCapabilities =
        properties->sharedSingleDeviceAllocCapabilities = ZE_MEMORY_ACCESS_CAP_FLAG_RW;
    return ZE_RESULT_SUCCESS;
}

/* The copy engine comes first, to catch a caller that assumes ordinal 0. */
ze_result_t zeDeviceGetCommandQueueGroupProperties(ze_device_handle_t device, uint32_t *count,
                                                   ze_command_queue_group_properties_t *out)
{
    ENTER(device);
    static const ze_command_queue_group_properties_t groups[] = {
        {.flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY, .numQueues = 1},
        [COMPUTE_ORDINAL] = {.flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY |
                                      ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE,
                             .numQueues = 1},
    };
    return give_list(groups, ARRAY_LENGTH(groups), sizeof(*groups), count, out);
}
