/* Other processes that have a GPU open. Only their id and short name are recorded. */
#include "collect/holders.h"

#include <limits.h>
#include <string.h>

#include "collect/sources.h"

enum {
    HOLDERS_LISTED = 32
};

static double parse_size(const char *text)
{
    char *unit;
    double size = (double)strtoull(text, &unit, 10);
    unit += strspn(unit, " \t");
    return size * (double)(text_starts(unit, "KiB")   ? KIB
                           : text_starts(unit, "MiB") ? MIB
                           : text_starts(unit, "GiB") ? GIB
                                                      : 1);
}

static double sum_regions(const cJSON *lines, const char *key, bool discrete)
{
    double bytes = 0;
    json_each(line, lines) {
        const char *colon = strchr(line->valuestring, ':');
        if (!colon || !text_starts(line->valuestring, key))
            continue;
        const char *region = line->valuestring + strlen(key);
        if (discrete ? text_starts(region, "vram") || text_starts(region, "local")
                     : text_starts(region, "system") || text_starts(region, "gtt"))
            bytes += parse_size(colon + 1);
    }
    return bytes;
}

double fdinfo_memory_bytes(const char *fdinfo, bool discrete)
{
    if (!text_has(fdinfo, "drm-resident-") && !text_has(fdinfo, "drm-total-"))
        return -1;
    autojson *lines = list_split(fdinfo, "\n");
    return sum_regions(lines, text_has(fdinfo, "drm-resident-") ? "drm-resident-" : "drm-total-",
                       discrete);
}

/* Older kernels give no drm-pdev; the node's name then leads to the device. */
static cJSON *client_device(const cJSON *report, const char *fdinfo, const char *node)
{
    autofree char *address = lines_value(fdinfo, "drm-pdev");
    each_intel_gpu(device, report) {
        autofree char *own = xasprintf(PCI_DEVICES "/%s/drm", json_text(device, "id"));
        if (address ? json_is(device, "id", address) : path_exists_in(own, path_name(node)))
            return device;
    }
    return NULL;
}

static void add_client(cJSON *report, const char *process, const char *fd, const char *node,
                       cJSON *clients)
{
    autofree char *name = path_join("fdinfo", fd);
    autofree char *fdinfo = path_read(process, name);
    cJSON *device = client_device(report, fdinfo, node);
    if (!device)
        return;
    autofree char *command = path_read(process, "comm");
    autofree char *holder = xasprintf("%s (pid %s)", command ? command : "?", path_name(process));
    if (cJSON_GetArraySize(fact_value(device, "device.holders")) < HOLDERS_LISTED)
        fact_append(device, "device.holders", holder, "/proc/PID/fd");

    /* A descriptor that was duplicated or inherited is the same client again. */
    autofree char *id = lines_value(fdinfo, "drm-client-id");
    autofree char *client = xasprintf("%s %s", json_text(device, "id"), id ? id : "");
    double bytes = fdinfo_memory_bytes(fdinfo, fact_true(device, "device.discrete"));
    if (!id || bytes < 0 || json_holds(clients, client))
        return;
    json_append_text(clients, client);
    fact_set_number(device, "device.memory_in_use_bytes",
                    fact_number(device, "device.memory_in_use_bytes", 0) + bytes,
                    "/proc/PID/fdinfo");
}

static void scan_process(cJSON *report, const char *process, cJSON *clients)
{
    autofree char *directory = path_join(process, "fd");
    autojson *links = path_list(directory, "*");
    json_each(link, links) {
        char node[PATH_MAX] = "";
        if (readlink(link->valuestring, node, sizeof node - 1) > 0 && text_has(node, "/dev/dri/"))
            add_client(report, process, path_name(link->valuestring), node, clients);
    }
}

void holders_collect(const struct collection *collection)
{
    cJSON *report = collection->report;
    bool any = false;
    const char *scope = geteuid() ? "/proc, this user's processes only" : "/proc";
    each_intel_gpu(device, report) {
        any = true;
        fact_set_none(device, "device.holders", scope);
    }
    if (!any)
        return;
    autojson *clients = cJSON_CreateArray();
    autojson *processes = path_list("/proc", "[0-9]*");
    json_each(process, processes) {
        /* Neither this run's workers nor another run's are left over from a job. */
        autofree char *program = path_join(process->valuestring, "exe");
        if (!path_same_file(program, "/proc/self/exe"))
            scan_process(report, process->valuestring, clients);
    }
    each_intel_gpu(device, report) {
        if (cJSON_IsNull(fact_value(device, "device.holders")))
            fact_set_number(device, "device.memory_in_use_bytes", 0, scope);
        fact_set_missing(device, "device.memory_in_use_bytes", "this kernel keeps no such count");
    }
}
