/* The kernel's release, and the settings and modules that bear on GPUs. */
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/utsname.h>

#include "collect/sources.h"

/* The rest of the command line names disks, hosts and keys, and stays out of the report. */
static const char *const boot_patterns[] = {"i915.*",
                                            "xe.*",
                                            "drm.debug=*",
                                            "nomodeset",
                                            "pci=*",
                                            "pcie_aspm*",
                                            "pcie_port_pm=*",
                                            "iommu*",
                                            "*_iommu=*",
                                            "vfio[-_]pci.*",
                                            "module_blacklist=*",
                                            "modprobe.blacklist=*",
                                            "rd.driver.blacklist=*",
                                            NULL};

static const struct {
    const char *module;
    const char *const *parameters;
} modules[] = {
    {"i915", TEXT_LIST("force_probe", "enable_hangcheck", "request_timeout_ms", "reset",
                       "enable_guc", "modeset", "guc_firmware_path")},
    {"xe", TEXT_LIST("force_probe", "wedged_mode", "vram_bar_size", "guc_firmware_path")},
};

static void collect_release(cJSON *report)
{
    struct utsname system;
    uname(&system);
    /* Unlike uname, this file is not altered by setarch. */
    autofree char *from_file = path_read("/proc/sys/kernel", "osrelease");
    const char *release = from_file ? from_file : system.release;
    const char *source = from_file ? "/proc/sys/kernel/osrelease" : "uname";
    fact_set_text(report, "kernel.version", release, source);
    fact_set_text(report, "os.architecture", system.machine, "uname");

    /* A self-built WSL kernel can have any name. */
    autofree char *banner = path_read("/proc", "version");
    bool named = strcasestr(release, "microsoft") || text_has(banner, "-microsoft-standard");
    bool dxg = fact_true(report, "os.wsl_dxg");
    fact_set_text(report, "os.kind", named || dxg ? "wsl2" : "linux",
                  dxg && !named ? "/dev/dxg" : source);
}

static void collect_boot_parameters(cJSON *report)
{
    autofree char *line = path_read("/proc", "cmdline");
    if (!line) {
        fact_set_missing(report, "kernel.parameters", "/proc/cmdline: %s", strerror(errno));
        return;
    }
    fact_set_none(report, "kernel.parameters", "/proc/cmdline");
    autojson *words = list_split(line, " \t");
    json_each(word, words)
        for (const char *const *pattern = boot_patterns; *pattern; pattern++)
            if (fnmatch(*pattern, word->valuestring, 0) == 0)
                fact_append(report, "kernel.parameters", word->valuestring, "/proc/cmdline");
}

static char *boot_value(const cJSON *report, const char *module, const char *parameter)
{
    autofree char *prefix = xasprintf("%s.%s=", module, parameter);
    const char *last = NULL;
    json_each(word, fact_value(report, "kernel.parameters"))
        if (text_starts(word->valuestring, prefix))
            last = word->valuestring + strlen(prefix);
    return last ? xstrdup(last) : NULL;
}

/* Most of these files are for root alone; anyone can see a value that was given at boot. */
static void collect_parameter(cJSON *report, const char *module, const char *parameter)
{
    autofree char *name = xasprintf("kernel.%s.%s", module, parameter);
    autofree char *path = xasprintf("/sys/module/%s/parameters/%s", module, parameter);
    autofree char *value = path_read("/", path + 1);
    int cause = errno;
    autofree char *booted = boot_value(report, module, parameter);
    if (value)
        fact_set_text(report, name, *value && !text_is(value, "(null)") ? value : NULL, path);
    else if (booted)
        fact_set_text(report, name, booted, "/proc/cmdline");
    else
        fact_set_missing(report, name, "%s: %s", path, strerror(cause));
}

/* The lines of modprobe.d that keep a GPU driver away or give it options. */
static void collect_modprobe(cJSON *report)
{
    fact_set_none(report, "kernel.modprobe", "/etc/modprobe.d");
    autojson *files = path_list("/etc/modprobe.d", "*.conf");
    json_each(file, files) {
        autofree char *content = path_read("/etc/modprobe.d", path_name(file->valuestring));
        autojson *lines = list_split(content, "\r\n");
        json_each(line, lines) {
            char verb[16], module[16];
            if (sscanf(line->valuestring, "%15s %15s", verb, module) == 2 &&
                text_among(verb, "blacklist", "options") &&
                text_among(module, "i915", "xe", "vfio-pci", "vfio_pci"))
                fact_append(report, "kernel.modprobe", text_trim(line->valuestring),
                            "/etc/modprobe.d");
        }
    }
}

static void collect_modules(cJSON *report)
{
    fact_set_none(report, "kernel.modules", "/sys/module");
    for (const char *const *module = TEXT_LIST("i915", "xe", "intel_vpu", "vfio_pci"); *module;
         module++)
        if (path_exists_in("/sys/module", *module))
            fact_append(report, "kernel.modules", *module, "/sys/module");
    for (size_t index = 0; index < ARRAY_LENGTH(modules); index++)
        for (const char *const *parameter = modules[index].parameters; *parameter; parameter++)
            collect_parameter(report, modules[index].module, *parameter);
}

void kernel_collect(const struct collection *collection)
{
    collect_release(collection->report);
    collect_boot_parameters(collection->report);
    collect_modules(collection->report);
    collect_modprobe(collection->report);
}
