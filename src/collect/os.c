/* The distribution, and what stands between it and this process: a container, a sandbox, WSL. */
#include <gnu/libc-version.h>
#include <linux/capability.h>
#include <string.h>

#include "collect/sources.h"

/* A sign is a variable that is set, or a file that exists and holds `text` if that is given. */
struct sign {
    const char *kind;
    const char *where;
    const char *text;
};

static const struct sign containers[] = {
    {"kubernetes", "KUBERNETES_SERVICE_HOST", NULL},
    {"podman", "/run/.containerenv", NULL},
    {"podman", "container", "podman"},
    {"docker", "/.dockerenv", NULL},
    {"apptainer", "/.singularity.d", NULL},
    {"kubernetes", "/proc/1/cgroup", "/kubepods"},
    {"docker", "/proc/1/cgroup", "/docker/"},
    {"lxc", "/run/systemd/container", "lxc"},
    {"other", "/run/systemd/container", "nspawn"},
    {"other", "container", "oci"},
    {"other", "ENROOT_PID", NULL},
    {NULL, NULL, NULL},
};

static const struct sign sandboxes[] = {
    {"flatpak", "/.flatpak-info", NULL},
    {"flatpak", "FLATPAK_ID", NULL},
    {"snap", "/proc/self/attr/current", "snap."},
    {"snap", "SNAP", "/snap/"},
    /* nix-shell sets this too, but to the directory for temporary files. */
    {"nix-build", "NIX_BUILD_TOP", "build"},
    {"nix-build", "HOME", "/homeless-shelter"},
    {NULL, NULL, NULL},
};

static bool sign_is_there(const struct sign *sign)
{
    if (*sign->where != '/')
        return text_has(getenv(sign->where), sign->text ? sign->text : "");
    if (!sign->text)
        return path_exists(sign->where);
    autofree char *content = path_read("/", sign->where + 1);
    return text_has(content, sign->text);
}

static void collect_kind(cJSON *report, const char *name, const struct sign *sign)
{
    while (sign->kind && !sign_is_there(sign))
        sign++;
    fact_set_text(report, name, sign->kind, sign->kind ? sign->where : "no sign of one");
}

static void collect_release(cJSON *report)
{
    const char *directory = path_exists("/etc/os-release") ? "/etc" : "/usr/lib";
    autofree char *source = path_join(directory, "os-release");
    autofree char *release = path_read(directory, "os-release");
    static const char *const keys[][2] = {
        {"os.id", "ID"}, {"os.version", "VERSION_ID"}, {"os.name", "PRETTY_NAME"}};
    for (size_t index = 0; index < ARRAY_LENGTH(keys); index++) {
        autofree char *value = lines_value(release, keys[index][1]);
        if (value)
            fact_set_text(report, keys[index][0], value, source);
        else
            fact_set_missing(report, keys[index][0], "os-release gives no %s", keys[index][1]);
    }
    autofree char *like = lines_value(release, "ID_LIKE");
    autojson *relatives = list_split(like, " ");
    fact_set_none(report, "os.like", source);
    json_each(relative, relatives)
        fact_append(report, "os.like", relative->valuestring, source);
    fact_set_bool(report, "os.nix", path_exists("/nix/store"), "/nix/store");
}

static void collect_resources(cJSON *report)
{
    /* The first block is enough, and the whole file is slow to make on a large machine. */
    char block[4 * KIB] = "";
    autofclose FILE *file = fopen("/proc/cpuinfo", "re");
    bool read = file && fread(block, 1, sizeof block - 1, file) > 0;
    autofree char *model = read ? lines_value(block, "model name") : NULL;
    if (model)
        fact_set_text(report, "cpu.name", model, "/proc/cpuinfo");
    else
        fact_set_missing(report, "cpu.name", "/proc/cpuinfo names no model");
    fact_set_number(report, "memory.bytes",
                    (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE), "sysconf");
}

static void collect_privileges(cJSON *report)
{
    fact_set_bool(report, "user.root", geteuid() == 0, "geteuid");
    autofree char *status = path_read("/proc/self", "status");
    autofree char *bounding_set = lines_value(status, "CapBnd");
    if (bounding_set)
        fact_set_bool(report, "os.cap_sys_ptrace",
                      strtoull(bounding_set, NULL, 16) >> CAP_SYS_PTRACE & 1, "/proc/self/status");
    else
        fact_set_missing(report, "os.cap_sys_ptrace", "/proc/self/status cannot be read");
}

void os_collect(const struct collection *collection)
{
    cJSON *report = collection->report;
    collect_release(report);
    collect_kind(report, "os.container", containers);
    collect_kind(report, "os.sandbox", sandboxes);
    fact_set_text(report, "os.glibc", gnu_get_libc_version(), "gnu_get_libc_version");
    fact_set_exists(report, "os.wsl_dxg", "/dev/dxg");
    fact_set_exists(report, "os.wsl_libraries", "/usr/lib/wsl/lib/libdxcore.so");
    collect_resources(report);
    collect_privileges(report);
}
