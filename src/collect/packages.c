#include "collect/packages.h"

#include <string.h>

#include "collect/bounded.h"
#include "collect/sources.h"
#include "util/file.h"

#define DPKG "/var/lib/dpkg"
#define PACMAN "/var/lib/pacman/local"

enum {
    RPM_SECONDS = 3
};

/* Recorded even when absent. rpm is asked for these alone, since listing all takes it long. */
#define STACK_PACKAGES                                                                             \
    "level-zero", "level-zero-dev", "level-zero-devel", "level-zero-loader", "level-zero-headers", \
        "oneapi-level-zero", "oneapi-level-zero-devel", "libze1", "libze-dev", "libze_loader1",    \
        "intel-level-zero", "intel-level-zero-gpu", "intel-level-zero-gpu-legacy1",                \
        "libze-intel-gpu1", "libze_intel_gpu1", "intel-level-zero-npu", "intel-compute-runtime",   \
        "intel-opencl", "intel-opencl-icd", "intel-opencl-icd-legacy1", "intel-ocloc",             \
        "intel-igc", "intel-igc-libs", "intel-igc-core", "intel-igc-core-2", "intel-igc-opencl",   \
        "intel-igc-opencl-2", "intel-graphics-compiler", "libigc1", "libigc2", "libigdfcl1",       \
        "libigdfcl2", "intel-gmmlib", "libigdgmm12", "ocl-icd", "ocl-icd-libopencl1",              \
        "OpenCL-ICD-Loader", "linux-firmware", "intel-gpu-firmware", "intel-i915-dkms"

static bool is_of_the_stack(const char *name)
{
    static const char *const prefixes[] = {"libze-",
                                           "libze_",
                                           "libigc",
                                           "libigdfcl",
                                           "libigdgmm",
                                           "intel-igc",
                                           "intel-level-zero",
                                           "intel-opencl",
                                           "intel-compute-runtime",
                                           "intel-graphics",
                                           "intel-fw-gpu",
                                           "intel-xe-",
                                           "firmware-intel-graphics",
                                           "firmware-misc-",
                                           "libopencl-clang",
                                           "linux-firmware-intel"};
    for (size_t index = 0; index < ARRAY_LENGTH(prefixes); index++)
        if (text_starts(name, prefixes[index]))
            return true;
    return text_among(name, STACK_PACKAGES);
}

static void set_package(cJSON *report, const char *name, const char *version, const char *source)
{
    autofree char *valid = text_valid_utf8(name, strlen(name));
    autofree char *fact = xasprintf("package.%s", valid);
    fact_set_text(report, fact, version, source);
}

/* Just past the next empty line. Not strstr, which under a sanitizer reads all that is left. */
static const char *record_end(const char *text)
{
    do {
        text = strchrnul(text, '\n');
        text += *text == '\n';
    } while (*text && *text != '\n');
    return text + (*text == '\n');
}

void packages_read_dpkg_status(cJSON *report, const char *status)
{
    for (const char *start = status; *start;) {
        const char *end = record_end(start);
        autofree char *record = xstrndup(start, (size_t)(end - start));
        start = end;
        autofree char *name = lines_value(record, "Package");
        if (!is_of_the_stack(name))
            continue;
        autofree char *state = lines_value(record, "Status");
        autofree char *version = lines_value(record, "Version");
        autofree char *architecture = lines_value(record, "Architecture");
        /* A 32-bit twin serves no program of the stack. */
        if (version && !text_is(architecture, "i386") &&
            (text_ends(state, " installed") || text_has(state, " triggers-")))
            set_package(report, name, version, DPKG "/status");
    }
}

static bool read_dpkg(cJSON *report, struct error *error)
{
    autobuffer status = {0};
    if (!file_read(DPKG "/status", 64 * MIB, &status, error))
        return false;
    packages_read_dpkg_status(report, buffer_text(&status));
    return true;
}

/* Each package is a directory NAME-VERSION-RELEASE. */
static bool read_pacman(cJSON *report, struct error *error)
{
    autojson *directories = path_list(PACMAN, "*-*-*");
    json_each(directory, directories) {
        const char *entry = path_name(directory->valuestring);
        const char *version = memrchr(entry, '-', (size_t)(strrchr(entry, '-') - entry));
        autofree char *name = xstrndup(entry, (size_t)(version - entry));
        if (is_of_the_stack(name))
            set_package(report, name, version + 1, PACMAN);
    }
    return directories->child || error_set(error, "cannot list " PACMAN);
}

static bool read_rpm(cJSON *report, struct error *error)
{
    autobuffer output = {0};
    if (bounded_run(
            TEXT_LIST("rpm", "-q", "--qf", "%{NAME} %{VERSION}-%{RELEASE}\\n", STACK_PACKAGES),
            RPM_SECONDS, &output, error) < 0)
        return false;
    autojson *lines = list_split(buffer_text(&output), "\n");
    json_each(line, lines) {
        char name[128], version[128], more;
        /* The other lines read "package NAME is not installed". */
        if (sscanf(line->valuestring, "%127s %127s %c", name, version, &more) == 2 &&
            is_of_the_stack(name))
            set_package(report, name, version, "rpm");
    }
    return lines->child || error_set(error, "rpm gave no answer");
}

/* Adds the libraries among a package's files, one to a line. pacman leaves out the first slash. */
static void add_libraries(cJSON *owners, const char *name, const char *listing)
{
    autojson *lines = list_split(listing, "\n");
    json_each(line, lines) {
        autofree char *path = path_join("/", line->valuestring + (*line->valuestring == '/'));
        if (text_has(path_name(path), ".so"))
            json_set_text(owners, path, name);
    }
}

static void list_dpkg(cJSON *owners, const cJSON *installed)
{
    json_each(package, installed)
        for (const char *const *suffix = TEXT_LIST("", ":amd64", ":arm64"); *suffix; suffix++) {
            autofree char *file = xasprintf("%s%s.list", package->string, *suffix);
            autofree char *listing = path_read(DPKG "/info", file);
            add_libraries(owners, package->string, listing);
        }
}

static void list_pacman(cJSON *owners, const cJSON *installed)
{
    json_each(package, installed) {
        autofree char *file = xasprintf("%s-%s/files", package->string, package->valuestring);
        autofree char *listing = path_read(PACMAN, file);
        add_libraries(owners, package->string, listing);
    }
}

static void list_rpm(cJSON *owners, const cJSON *installed)
{
    static const char *const command[] = {"rpm", "-q", "--qf", "[%{=NAME} %{FILENAMES}\\n]"};
    size_t count = ARRAY_LENGTH(command);
    autofree const char **arguments =
        xcalloc(count + (size_t)cJSON_GetArraySize(installed) + 1, sizeof *arguments);
    memcpy(arguments, command, sizeof command);
    json_each(package, installed)
        arguments[count++] = package->string;
    autobuffer output = {0};
    bounded_run(arguments, RPM_SECONDS, &output, NULL);
    autojson *lines = list_split(buffer_text(&output), "\n");
    json_each(line, lines) {
        char *file = line->valuestring;
        const char *name = strsep(&file, " ");
        add_libraries(owners, name, file);
    }
}

static const struct manager {
    const char *name, *source;
    bool (*read)(cJSON *report, struct error *error);
    void (*list)(cJSON *owners, const cJSON *installed);
} pacman = {"pacman", PACMAN, read_pacman, list_pacman},
  dpkg = {"dpkg", DPKG "/status", read_dpkg, list_dpkg}, rpm = {"rpm", "rpm", read_rpm, list_rpm};

/* One system can have another's tool installed, but then that tool's database is empty. */
static const struct manager *manager_in_use(void)
{
    autofree char *pacman_package = path_first(PACMAN, "*-*-*");
    autofclose FILE *dpkg_status = fopen(dpkg.source, "re");
    autofree char *rpm_program = path_find_program("rpm");
    return pacman_package                             ? &pacman
           : dpkg_status && fgetc(dpkg_status) != EOF ? &dpkg
           : rpm_program                              ? &rpm
                                                      : NULL;
}

cJSON *packages_owners(const cJSON *report)
{
    autojson *installed = cJSON_CreateObject();
    json_each(fact, json_get(report, "facts"))
        /* Firmware packages list thousands of files, and no library. */
        if (text_starts(fact->string, "package.") && !text_has(fact->string, "firmware"))
            json_set_text(installed, fact->string + strlen("package."), json_text(fact, "value"));
    cJSON *owners = cJSON_CreateObject();
    const struct manager *manager = installed->child ? manager_in_use() : NULL;
    if (manager)
        manager->list(owners, installed);
    return owners;
}

void packages_collect(const struct collection *collection)
{
    cJSON *report = collection->report;
    const struct manager *manager = manager_in_use();
    if (!manager) {
        fact_set_none(report, "package_manager", "no database of dpkg, rpm or pacman");
        return;
    }
    fact_set_text(report, "package_manager", manager->name, manager->source);
    struct error error;
    bool read = manager->read(report, &error);
    for (const char *const *name = TEXT_LIST(STACK_PACKAGES); *name; name++) {
        autofree char *fact = xasprintf("package.%s", *name);
        if (!read)
            fact_set_missing(report, fact, "%s", error.text);
        else if (!fact_value(report, fact))
            fact_set_none(report, fact, manager->source);
    }
}
