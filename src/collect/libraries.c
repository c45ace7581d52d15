/* The stack's system libraries: which copy would be loaded, whether it can be, and its version. */
#include <string.h>

#include "collect/icd.h"
#include "collect/packages.h"
#include "collect/sources.h"
#include "util/regex.h"

#define ALT_DRIVERS "ZE_ENABLE_ALT_DRIVERS"
#define SEARCH "the dynamic linker's search"

enum stack_library {
    ZE_LOADER,
    ZE_TRACING_LAYER,
    ZE_INTEL_GPU,
    ZE_INTEL_GPU_LEGACY,
    ZE_INTEL_NPU,
    OPENCL,
    IGDRCL,
    IGDRCL_LEGACY,
    IGC2,
    IGC1,
    IGDFCL2,
    IGDFCL1,
    GMM,
    LIBRARY_COUNT,
};

/* Whose search path applies. */
enum opener {
    BY_PROGRAM,
    BY_LEVEL_ZERO, /* as a driver: ZE_ENABLE_ALT_DRIVERS replaces these */
    BY_LOADER,
    BY_ICD,
    BY_DRIVER,
};

static const struct {
    const char *key, *file;
    enum opener opener;
} stack[LIBRARY_COUNT] = {
    [ZE_LOADER] = {"ze_loader", "libze_loader.so.1", BY_PROGRAM},
    [ZE_TRACING_LAYER] = {"ze_tracing_layer", "libze_tracing_layer.so.1", BY_LOADER},
    [ZE_INTEL_GPU] = {"ze_intel_gpu", "libze_intel_gpu.so.1", BY_LEVEL_ZERO},
    [ZE_INTEL_GPU_LEGACY] = {"ze_intel_gpu_legacy1", "libze_intel_gpu_legacy1.so.1", BY_LEVEL_ZERO},
    [ZE_INTEL_NPU] = {"ze_intel_npu", "libze_intel_npu.so.1", BY_LEVEL_ZERO},
    [OPENCL] = {"opencl", "libOpenCL.so.1", BY_PROGRAM},
    [IGDRCL] = {"igdrcl", "libigdrcl.so", BY_ICD},
    [IGDRCL_LEGACY] = {"igdrcl_legacy1", "libigdrcl_legacy1.so", BY_ICD},
    [IGC2] = {"igc2", "libigc.so.2", BY_DRIVER},
    [IGC1] = {"igc1", "libigc.so.1", BY_DRIVER},
    [IGDFCL2] = {"igdfcl2", "libigdfcl.so.2", BY_DRIVER},
    [IGDFCL1] = {"igdfcl1", "libigdfcl.so.1", BY_DRIVER},
    [GMM] = {"gmm", "libigdgmm.so.12", BY_DRIVER},
};

struct survey {
    cJSON *report;
    struct linker *linker;
    cJSON *icd_libraries;
    const struct library *found[LIBRARY_COUNT]; /* NULL where there is no file */
};

/* The version in the name of the file that the path leads to, or NULL. */
static char *file_version(const char *path)
{
    autofree char *resolved = path_resolve(path);
    autoregex *pattern = regex_builtin("\\.so\\.(\\d+(?:\\.\\d+)+)");
    return regex_matches(pattern, path_name(resolved)) ? regex_group(pattern, 1) : NULL;
}

static const struct library *first_driver(const struct survey *survey)
{
    static const enum stack_library drivers[] = {ZE_INTEL_GPU, IGDRCL, ZE_INTEL_GPU_LEGACY,
                                                 IGDRCL_LEGACY};
    for (size_t index = 0; index < ARRAY_LENGTH(drivers); index++)
        if (survey->found[drivers[index]])
            return survey->found[drivers[index]];
    return NULL;
}

/* Any alternative driver that is not named as another kind is taken for the GPU's. */
static bool stands_for(const char *name, enum stack_library which)
{
    const char *file = path_name(name);
    if (stack[which].opener == BY_ICD)
        return text_starts(file, stack[which].file);
    if (text_has(file, "_npu") || text_has(file, "_vpu"))
        return which == ZE_INTEL_NPU;
    return which == (text_has(file, "_legacy1") ? ZE_INTEL_GPU_LEGACY : ZE_INTEL_GPU);
}

/* The names under which the library would be asked for. */
static cJSON *requests(const struct survey *survey, enum stack_library which)
{
    bool replaced = stack[which].opener == BY_LEVEL_ZERO && getenv(ALT_DRIVERS);
    if (!replaced && stack[which].opener != BY_ICD)
        return list_split(which == ZE_INTEL_NPU ? "libze_intel_npu.so.1,libze_intel_vpu.so.1"
                                                : stack[which].file,
                          ",");
    cJSON *names = cJSON_CreateArray();
    autojson *alternatives = list_split(getenv(ALT_DRIVERS), ",");
    json_each(name, replaced ? alternatives : survey->icd_libraries)
        if (stands_for(name->valuestring, which))
            json_append_text(names, name->valuestring);
    return names;
}

static void list_unreachable(cJSON *report, const char *fact, const char *file)
{
    static const char *const places[] = {"/usr/local/lib",
                                         "/usr/local/lib64",
                                         "/usr/local/lib/x86_64-linux-gnu",
                                         "/usr/lib/x86_64-linux-gnu",
                                         "/usr/lib64",
                                         "/usr/lib",
                                         "/run/opengl-driver/lib"};
    for (size_t index = 0; index < ARRAY_LENGTH(places); index++) {
        autofree char *path = xasprintf(
            "%s/%s%s", places[index], text_starts(file, "libigdrcl") ? "intel-opencl/" : "", file);
        autofree char *tidy = path_exists(path) ? path_tidy(path) : NULL;
        if (tidy)
            fact_append(report, fact, tidy, "the usual directories");
    }
}

static void record_library(const struct survey *survey, enum stack_library which,
                           const char *source)
{
    cJSON *report = survey->report;
    const struct library *library = survey->found[which];
    autofree char *path_fact = xasprintf("library.%s.path", stack[which].key);
    autofree char *version_fact = xasprintf("library.%s.version", stack[which].key);
    autofree char *problem_fact = xasprintf("library.%s.problem", stack[which].key);
    autofree char *shadowed_fact = xasprintf("library.%s.shadowed", stack[which].key);
    autofree char *unreachable_fact = xasprintf("library.%s.unreachable", stack[which].key);
    autofree char *path = library ? path_tidy(library->path) : NULL;
    autofree char *version = library ? file_version(path) : NULL;
    fact_set_text(report, path_fact, path, source);
    if (library && !version)
        fact_set_missing(report, version_fact, "the file's name holds no version");
    else
        fact_set_text(report, version_fact, version, "the file's name");
    fact_set_text(report, problem_fact, library ? linker_problem(library) : NULL, "its ELF tables");
    fact_set_none(report, shadowed_fact, SEARCH);
    fact_set_none(report, unreachable_fact, "the usual directories");
    if (!library) {
        list_unreachable(report, unreachable_fact, stack[which].file);
        return;
    }
    autojson *copies = linker_candidates(survey->linker, library->name, library->parent);
    json_each(copy, copies) {
        autofree char *other = path_tidy(copy->valuestring);
        if (!path_same_file(other, path))
            fact_append(report, shadowed_fact, other, SEARCH);
    }
}

static void survey_library(struct survey *survey, enum stack_library which)
{
    enum opener opener = stack[which].opener;
    const struct library *parent = opener == BY_PROGRAM  ? NULL
                                   : opener == BY_ICD    ? survey->found[OPENCL]
                                   : opener == BY_DRIVER ? first_driver(survey)
                                                         : survey->found[ZE_LOADER];
    autojson *names = requests(survey, which);
    json_each(name, names) {
        const struct library *library =
            linker_open(survey->linker, name->valuestring, parent, BIND_LAZY);
        if (library->path) {
            survey->found[which] = library;
            break;
        }
    }
    record_library(survey, which,
                   opener == BY_ICD                                 ? "the ICD files"
                   : opener == BY_LEVEL_ZERO && getenv(ALT_DRIVERS) ? ALT_DRIVERS
                                                                    : SEARCH);
}

static void collect_alternatives(const struct survey *survey)
{
    const char *value = getenv(ALT_DRIVERS);
    const char *problem =
        !value || survey->found[ZE_INTEL_GPU] || survey->found[ZE_INTEL_GPU_LEGACY] ? NULL
        : !*value                                                                   ? "it is empty"
        : strchr(value, ':') ? "its entries are separated by commas, not colons"
                             : "it names no GPU driver that exists";
    fact_set_text(survey->report, "loader.alt_drivers_problem", problem, ALT_DRIVERS);
}

/* gmmlib's file carries an interface number, and IGC's 1.0.1 when the packager set none. */
static bool names_its_release(const char *path)
{
    return !text_starts(path_name(path), "libigdgmm") && !text_ends(path, "/libigc.so.1.0.1");
}

/* A package gives the whole version, but speaks only for the files that it installed. */
static void collect_version(cJSON *report, const cJSON *owners, const char *fact,
                            const struct library *library)
{
    if (!library) {
        fact_set_missing(report, fact, "its library was not found");
        return;
    }
    autofree char *resolved = path_resolve(library->path);
    const char *owner = "";
    json_each(file, owners)
        if (text_is(path_name(file->string), path_name(resolved)) &&
            path_same_file(file->string, resolved))
            owner = file->valuestring;
    autofree char *package = xasprintf("package.%s", owner);
    autoregex *upstream = regex_builtin("^(?:\\d+:)?(\\d+(?:\\.\\d+)+)");
    autoregex *nix = regex_builtin("^/nix/store/\\w+-[a-z0-9-]+?-(\\d+(?:\\.\\d+)+)");
    const char *packaged = fact_text(report, package);
    autofree char *version = NULL;
    if (packaged && regex_matches(upstream, packaged) && (version = regex_group(upstream, 1)))
        fact_set_text(report, fact, version, package);
    else if (regex_matches(nix, resolved) && (version = regex_group(nix, 1)))
        fact_set_text(report, fact, version, "its Nix store path");
    else if (names_its_release(resolved) && (version = file_version(resolved)))
        fact_set_text(report, fact, version, resolved);
    else
        fact_set_missing(report, fact, "no package owns %s, and its name does not say", resolved);
}

/* With both installed, a driver uses the compiler that it was built for, and names it. */
static const struct library *compiler_in_use(const struct survey *survey)
{
    const struct library *driver = first_driver(survey);
    if (!survey->found[IGC1] || !survey->found[IGC2])
        return survey->found[IGC1] ? survey->found[IGC1] : survey->found[IGC2];
    bool older =
        driver && driver->object && shared_object_string_with(driver->object, stack[IGC1].file);
    return survey->found[older ? IGC1 : IGC2];
}

/* A machine whose GPUs are all old runs on the legacy driver, whatever else is installed. */
static const struct library *runtime_in_use(const struct survey *survey)
{
    bool some_old = false, some_new = false;
    each_intel_gpu(device, survey->report) {
        some_old |= fact_true(device, "device.legacy");
        some_new |= !fact_true(device, "device.legacy");
    }
    const struct library *legacy = survey->found[ZE_INTEL_GPU_LEGACY]
                                       ? survey->found[ZE_INTEL_GPU_LEGACY]
                                       : survey->found[IGDRCL_LEGACY];
    return legacy && some_old && !some_new ? legacy : first_driver(survey);
}

void libraries_collect(const struct collection *collection)
{
    autolinker *linker = linker_new("/proc/self/exe");
    struct survey survey = {.report = collection->report, .linker = linker};
    autojson *icd_libraries = icd_collect(survey.report, linker,
                                          linker_open(linker, stack[OPENCL].file, NULL, BIND_LAZY));
    survey.icd_libraries = icd_libraries;
    for (enum stack_library which = 0; which < LIBRARY_COUNT; which++)
        survey_library(&survey, which);
    collect_alternatives(&survey);
    autojson *owners = packages_owners(survey.report);
    collect_version(survey.report, owners, "loader.version", survey.found[ZE_LOADER]);
    collect_version(survey.report, owners, "runtime.version", runtime_in_use(&survey));
    collect_version(survey.report, owners, "igc.version", compiler_in_use(&survey));
    collect_version(survey.report, owners, "gmmlib.version", survey.found[GMM]);
}
