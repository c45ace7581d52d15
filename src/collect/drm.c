/* What the kernel driver shows of each GPU, and whether this user can reach it. Opens no node. */
#include <errno.h>
#include <grp.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <xf86drm.h>

#include "collect/sources.h"

enum {
    NODE_LIMIT = 256,
    DRM_MAJOR_NUMBER = 226,
};

/* libdrm goes by device number, and so finds a node that a container was given under a new name. */
static cJSON *render_nodes_by_address(void)
{
    cJSON *nodes = cJSON_CreateObject();
    drmDevicePtr devices[NODE_LIMIT];
    int count = drmGetDevices2(0, devices, NODE_LIMIT);
    count = count > NODE_LIMIT ? NODE_LIMIT : count;
    for (int index = 0; index < count; index++) {
        const drmDevice *device = devices[index];
        if (device->bustype != DRM_BUS_PCI || !(device->available_nodes & 1 << DRM_NODE_RENDER))
            continue;
        const drmPciBusInfo *at = device->businfo.pci;
        autofree char *address =
            xasprintf("%04x:%02x:%02x.%d", at->domain, at->bus, at->dev, at->func);
        json_set_text(nodes, address, device->nodes[DRM_NODE_RENDER]);
    }
    if (count > 0)
        drmFreeDevices(devices, count);
    return nodes;
}

static void collect_permissions(cJSON *device, const char *node, const struct stat *status)
{
    /* The kernel answers for modes, ACLs and the device cgroup alike; only the last is EPERM. */
    bool allowed = access(node, R_OK | W_OK) == 0;
    fact_set_bool(device, "device.node_withheld", !allowed && errno == EPERM, node);
    fact_set_bool(device, "device.node_access", allowed, node);
    autofree char *mode = xasprintf("%04o", status->st_mode & 0777);
    fact_set_text(device, "device.node_mode", mode, node);
    fact_set_number(device, "device.node_gid", status->st_gid, node);
    const struct group *group = getgrgid(status->st_gid);
    fact_set_text(device, "device.node_group", group ? group->gr_name : NULL, node);
    fact_set_bool(device, "device.in_node_group",
                  getegid() == status->st_gid || group_member(status->st_gid), "getgroups");
}

static bool is_another_gpus_node(const struct stat *status, const char *sysfs_node)
{
    autofree char *number = sysfs_node ? path_read(sysfs_node, "dev") : NULL;
    autofree char *found = xasprintf("%u:%u", major(status->st_rdev), minor(status->st_rdev));
    return number && major(status->st_rdev) == DRM_MAJOR_NUMBER && !text_is(number, found);
}

static void collect_node(cJSON *device, const char *directory, const char *known_node)
{
    autofree char *sysfs_node = path_first(directory, "drm/renderD*");
    autofree char *named = sysfs_node ? path_join(DRM_DIR_NAME, path_name(sysfs_node)) : NULL;
    const char *node = known_node ? known_node : named;
    fact_set_text(device, "device.render_node", node, known_node ? "libdrm" : directory);

    struct stat status;
    bool present = node && stat(node, &status) == 0;
    if (node && !present && errno == EACCES) {
        fact_set_missing(device, "device.node_present", "this user may not enter " DRM_DIR_NAME);
        fact_set_bool(device, "device.node_access", false, DRM_DIR_NAME);
    } else {
        present = present && (known_node || !is_another_gpus_node(&status, sysfs_node));
        fact_set_bool(device, "device.node_present", present, node ? node : directory);
    }
    if (present)
        collect_permissions(device, node, &status);
    else
        facts_set_missing(device,
                          TEXT_LIST("device.node_access", "device.node_mode", "device.node_gid",
                                    "device.node_group", "device.in_node_group",
                                    "device.node_withheld"),
                          "its render node is not to be seen here");
}

static void collect_hang_timeout(cJSON *device, const char *directory)
{
    /* The engine that runs kernels comes first. i915 resets a job that it cannot preempt. */
    static const char *const files[] = {
        "tile0/gt0/engines/ccs/job_timeout_ms", "tile0/gt0/engines/rcs/job_timeout_ms",
        "drm/card*/engine/ccs0/preempt_timeout_ms", "drm/card*/engine/rcs0/preempt_timeout_ms"};
    for (size_t index = 0; index < ARRAY_LENGTH(files); index++) {
        autofree char *path = path_first(directory, files[index]);
        double timeout = path ? path_number("/", path + 1) : -1;
        if (timeout >= 0) {
            fact_set_number(device, "device.hang_timeout_ms", timeout, path);
            return;
        }
    }
    fact_set_missing(device, "device.hang_timeout_ms", "its driver shows no engine timeouts");
}

static void collect_firmware_file(const cJSON *report, cJSON *device)
{
    const char *name = fact_text(device, "device.guc_firmware");
    if (!name) {
        fact_set_missing(device, "device.guc_file_present", "the tables name no file for this GPU");
        return;
    }
    /* Each kernel asks for its own version, so any file of the family counts. */
    const char *version = strstr(name, "_guc_");
    int stem = (int)(version ? (size_t)(version - name) + strlen("_guc_") : strlen(name));
    const char *release = fact_text(report, "kernel.version");
    autofree char *own = xasprintf("/lib/firmware/%s", release);
    autofree char *own_updates = xasprintf("/lib/firmware/updates/%s", release);
    autofree char *chosen = path_read("/sys/module/firmware_class/parameters", "path");
    autofree char *pattern = xasprintf("%.*s*", stem, name);
    const char *const directories[] = {chosen, own_updates, "/lib/firmware/updates", own,
                                       "/lib/firmware"};
    for (size_t index = 0; index < ARRAY_LENGTH(directories); index++) {
        autofree char *file = directories[index] ? path_first(directories[index], pattern) : NULL;
        if (file) {
            fact_set_bool(device, "device.guc_file_present", true, file);
            return;
        }
    }
    if (fact_text(report, "os.container") || fact_text(report, "os.sandbox"))
        fact_set_missing(device, "device.guc_file_present", "the host's firmware is out of sight");
    else
        fact_set_bool(device, "device.guc_file_present", false, "/lib/firmware");
}

static void collect_distress(cJSON *device, const char *directory)
{
    autofree char *dump = path_join(directory, "devcoredump");
    fact_set_exists(device, "device.crash_dump", dump);
    /* Only root may read it, but xe creates it only in that mode. */
    autofree char *mode = path_join(directory, "survivability_mode");
    fact_set_exists(device, "device.survivability_mode", mode);
    autofree char *power = path_read(directory, "power/runtime_status");
    if (power)
        fact_set_bool(device, "device.power_error", text_is(power, "error"), directory);
    else
        fact_set_missing(device, "device.power_error", "sysfs gives no runtime power status");
}

static void collect_listing(cJSON *report)
{
    fact_set_exists(report, "dri.present", DRM_DIR_NAME);
    fact_set_exists(report, "dri.by_path", DRM_DIR_NAME "/by-path");
    fact_set_none(report, "dri.nodes", DRM_DIR_NAME);
    autojson *nodes = path_list(DRM_DIR_NAME, "*[0-9]");
    json_each(node, nodes) {
        struct stat status;
        if (stat(node->valuestring, &status) != 0)
            continue;
        autofree char *line = xasprintf("%s %u:%u mode %04o gid %u", path_name(node->valuestring),
                                        major(status.st_rdev), minor(status.st_rdev),
                                        status.st_mode & 0777, status.st_gid);
        fact_append(report, "dri.nodes", line, DRM_DIR_NAME);
    }
    fact_set_none(report, "dri.links", DRM_DIR_NAME "/by-path");
    autojson *links = path_list(DRM_DIR_NAME "/by-path", "*");
    json_each(link, links) {
        const char *name = path_name(link->valuestring);
        autofree char *target = path_link_name(DRM_DIR_NAME "/by-path", name);
        autofree char *line = xasprintf("%s -> %s%s", name, target ? target : "itself",
                                        path_exists(link->valuestring) ? "" : " (missing)");
        fact_append(report, "dri.links", line, DRM_DIR_NAME "/by-path");
    }
}

void drm_collect(const struct collection *collection)
{
    cJSON *report = collection->report;
    collect_listing(report);
    autojson *nodes = render_nodes_by_address();
    each_intel_gpu(device, report) {
        autofree char *directory = device_directory(device);
        collect_node(device, directory, json_text(nodes, json_text(device, "id")));
        collect_hang_timeout(device, directory);
        collect_firmware_file(report, device);
        collect_distress(device, directory);
    }
}
