/* The GPUs on the PCI bus: identity, driver, BAR and link. */
#include <pci/pci.h>
#include <stdarg.h>
#include <string.h>

#include "collect/sources.h"
#include "issues/derive.h"

enum {
    VENDOR_INTEL = 0x8086,
    CLASS_ACCELERATOR = 0x1200,
    VIDEO_MEMORY_BAR = 2,
};

/* Less than the memory of any Intel card, so that a BAR under it is small on all of them. */
#define LEAST_VIDEO_MEMORY (4.0 * (double)GIB)

static __attribute__((noreturn)) PRINTF_LIKE(1) void give_up(char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vdprintf(STDOUT_FILENO, format, arguments);
    va_end(arguments);
    _exit(EXIT_FAILURE);
}

static void ignore_warning(char *format, ...)
{
    (void)format;
}

static bool is_intel_bridge(const char *directory)
{
    double class = path_number(directory, "class");
    return path_number(directory, "vendor") == VENDOR_INTEL &&
           (class < 0 || (class >= 0x060400 && class <= 0x0604ff));
}

static void collect_link_value(cJSON *device, const char *name, const char *port, const char *file)
{
    double value = path_number(port, file);
    autofree char *source = xasprintf(PCI_DEVICES "/%s/%s", path_name(port), file);
    /* A port that is asleep reads "Unknown" and 0 or 63 lanes. */
    if (value > 0 && (text_has(file, "speed") || value <= 32))
        fact_set_number(device, name, value, source);
    else
        fact_set_missing(device, name, "%s gives no value", source);
}

/* A card holds a PCIe switch. Returns that switch's upstream port, or NULL. */
static char *upstream_port(const char *own)
{
    autofree char *downstream = path_parent(own);
    autofree char *upstream = path_parent(downstream);
    return is_intel_bridge(downstream) && is_intel_bridge(upstream) ? steal(upstream) : NULL;
}

/* Behind the switch the link always reads x1, whatever the slot gives. */
static void collect_link(cJSON *device, const char *own, const char *upstream)
{
    const char *port = upstream ? upstream : own;
    const char *obstacle = fact_false(device, "device.discrete") ? "only a card has a PCIe link"
                           : fact_true(device, "device.virtual_function")
                               ? "a virtual function has no link of its own"
                           : !upstream && path_number(own, "current_link_width") <= 1
                               ? "the card's upstream port is not visible here"
                               : NULL;
    autofree char *slot = path_parent(port);
    static const struct {
        const char *fact, *file;
        bool of_slot;
    } values[] = {
        {"device.link_speed", "current_link_speed", false},
        {"device.link_width", "current_link_width", false},
        {"device.link_max_speed", "max_link_speed", false},
        {"device.link_max_width", "max_link_width", false},
        {"device.slot_max_speed", "max_link_speed", true},
        {"device.slot_max_width", "max_link_width", true},
    };
    for (size_t index = 0; index < ARRAY_LENGTH(values); index++)
        if (obstacle)
            fact_set_missing(device, values[index].fact, "%s", obstacle);
        else
            collect_link_value(device, values[index].fact, values[index].of_slot ? slot : port,
                               values[index].file);
}

static void collect_bar_limit(cJSON *device, const char *directory)
{
    /* Bit n stands for 2^n MiB. */
    autofree char *text = path_read(directory, "resource2_resize");
    autofree char *source = path_join(directory, "resource2_resize");
    unsigned long long sizes = text ? strtoull(text, NULL, 16) : 0;
    if (sizes)
        fact_set_number(device, "device.bar_max_bytes",
                        (double)MIB * (double)(1ULL << (63 - __builtin_clzll(sizes))), source);
    else
        fact_set_missing(device, "device.bar_max_bytes", "the kernel lists no sizes for BAR 2");
}

static void collect_bar(cJSON *device, struct pci_dev *entry, const char *directory)
{
    autofree char *source = path_join(directory, "resource");
    collect_bar_limit(device, directory);
    if (access(source, R_OK) != 0) {
        facts_set_missing(device, TEXT_LIST("device.bar_bytes", "device.small_bar"),
                          "the device's resource file cannot be read");
        return;
    }
    pci_fill_info(entry, PCI_FILL_BASES | PCI_FILL_SIZES);
    bool placed = entry->base_addr[VIDEO_MEMORY_BAR] & PCI_ADDR_MEM_MASK;
    double bytes = placed ? (double)entry->size[VIDEO_MEMORY_BAR] : 0;
    fact_set_number(device, "device.bar_bytes", bytes, source);
    if (fact_false(device, "device.discrete") || fact_true(device, "device.virtual_function"))
        fact_set_bool(device, "device.small_bar", false, "it has no video memory of its own");
    else if (!fact_value(device, "device.discrete"))
        fact_set_missing(device, "device.small_bar", "it is not known to be a card");
    else if (bytes == 0)
        fact_set_missing(device, "device.small_bar", "BAR 2 was given no address");
    else
        fact_set_bool(device, "device.small_bar", bytes < LEAST_VIDEO_MEMORY, source);
}

/* A BAR of middling size can be judged only once a driver has given the size of the memory. */
void pci_review_bars(cJSON *report)
{
    each_intel_gpu(device, report) {
        double bar = fact_number(device, "device.bar_bytes", 0);
        if (fact_true(device, "device.discrete") && fact_false(device, "device.small_bar") &&
            bar < fact_number(device, "device.bar_max_bytes", 0) &&
            bar < fact_number(device, "device.memory_bytes", 0))
            fact_set_bool(device, "device.small_bar", true,
                          "BAR 2 against the memory that the driver reports");
    }
}

static void collect_name(cJSON *device, struct pci_dev *entry)
{
    if (!fact_text(device, "device.name")) {
        char text[256];
        const char *name =
            pci_lookup_name(entry->access, text, sizeof text, PCI_LOOKUP_VENDOR | PCI_LOOKUP_DEVICE,
                            entry->vendor_id, entry->device_id);
        fact_set_text(device, "device.name", name, "pci.ids");
    }
    json_set_text(device, "name", fact_text(device, "device.name"));
}

static void collect_board(cJSON *device, const char *directory)
{
    double revision = path_number(directory, "revision");
    if (revision >= 0)
        fact_set_number(device, "device.revision", revision, directory);
    else
        fact_set_missing(device, "device.revision", "sysfs gives no revision");
    autofree char *vendor = path_read(directory, "subsystem_vendor");
    autofree char *board = path_read(directory, "subsystem_device");
    if (text_starts(vendor, "0x") && text_starts(board, "0x")) {
        autofree char *id = xasprintf("%s:%s", vendor + 2, board + 2);
        fact_set_text(device, "device.subsystem_id", id, directory);
    } else {
        fact_set_missing(device, "device.subsystem_id", "sysfs gives no subsystem");
    }
}

static void add_gpu(const struct collection *collection, struct pci_dev *entry, const char *address)
{
    cJSON *device = report_device(collection->report, address);
    autofree char *directory = device_directory(device);
    device_set_pci_id(device, entry->vendor_id, entry->device_id, directory);
    fact_set_text(device, "device.type", "gpu", directory);
    autofree char *driver = path_link_name(directory, "driver");
    autofree char *driver_link = path_join(directory, "driver");
    fact_set_text(device, "device.driver", driver, driver_link);
    facts_derive(collection->database, collection->report);
    collect_name(device, entry);
    if (entry->vendor_id != VENDOR_INTEL)
        return;

    autofree char *physical = path_link_name(directory, "physfn");
    fact_set_bool(device, "device.virtual_function", physical, directory);
    autofree char *own = path_resolve(directory);
    autofree char *upstream = upstream_port(own);
    /* For a GPU newer than the tables: an integrated one is device 2 of the first bus. */
    if (!fact_value(device, "device.discrete") &&
        (upstream || (entry->bus == 0 && entry->dev == 2)))
        fact_set_bool(device, "device.discrete", upstream, "its place on the PCI bus");
    collect_board(device, directory);
    collect_bar(device, entry, directory);
    collect_link(device, own, upstream);
}

static void add_device(const struct collection *collection, struct pci_dev *entry)
{
    pci_fill_info(entry, PCI_FILL_IDENT | PCI_FILL_CLASS);
    autofree char *address =
        xasprintf("%04x:%02x:%02x.%d", entry->domain, entry->bus, entry->dev, entry->func);
    autofree char *product = xasprintf("%04x", entry->device_id);
    bool intel = entry->vendor_id == VENDOR_INTEL;
    bool listed = intel && json_get(database_table(collection->database, "devices"), product);
    if (entry->device_class >> 8 == PCI_BASE_CLASS_DISPLAY || listed) {
        add_gpu(collection, entry, address);
    } else if (intel) {
        autofree char *directory = path_join(PCI_DEVICES, address);
        autofree char *driver = path_link_name(directory, "driver");
        if (entry->device_class == CLASS_ACCELERATOR || text_is(driver, "intel_vpu"))
            fact_set_bool(collection->report, "npu.present", true, directory);
    }
}

static uint64_t bus_position(const struct pci_dev *entry)
{
    return (uint64_t)entry->domain << 24 | (unsigned)(entry->bus << 16 | entry->dev << 8) |
           entry->func;
}

static int compare_positions(const void *left, const void *right)
{
    uint64_t one = bus_position(*(struct pci_dev *const *)left);
    uint64_t other = bus_position(*(struct pci_dev *const *)right);
    return (one > other) - (one < other);
}

void pci_collect(const struct collection *collection)
{
    if (access(PCI_DEVICES, R_OK) != 0) {
        fact_set_missing(collection->report, "npu.present", "there is no PCI bus to list");
        return;
    }
    struct pci_access *bus = pci_alloc();
    bus->error = give_up;
    bus->warning = ignore_warning;
    /* Left to choose, libpci falls back to I/O ports when run as root. */
    bus->method = PCI_ACCESS_SYS_BUS_PCI;
    pci_init(bus);
    pci_scan_bus(bus);

    size_t count = 0;
    for (struct pci_dev *entry = bus->devices; entry; entry = entry->next)
        count++;
    autofree struct pci_dev **entries = xcalloc(count + 1, sizeof(struct pci_dev *));
    count = 0;
    for (struct pci_dev *entry = bus->devices; entry; entry = entry->next)
        entries[count++] = entry;
    qsort(entries, count, sizeof(struct pci_dev *), compare_positions);

    fact_set_bool(collection->report, "npu.present", false, PCI_DEVICES);
    for (size_t index = 0; index < count; index++)
        add_device(collection, entries[index]);
    fact_set_bool(collection->report, "pci.readable", true, PCI_DEVICES);
    pci_cleanup(bus);
}
