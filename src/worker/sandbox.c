#include "worker/sandbox.h"

#include <ftw.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "util/file.h"
#include "util/text.h"
#include "worker/job.h"

static const struct cache_variable {
    const char *name;
    const char *subdirectory;
    bool kept; /* never Intel's: there the compiler is what a probe is to test */
} cache_variables[] = {
    {"NEO_CACHE_DIR", "neo", false},
    {"l0_cache_dir", "neo", false},
    {"cl_cache_dir", "neo", false},
    {"POCL_CACHE_DIR", "pocl", true},
    {"CUDA_CACHE_PATH", "nvidia", true},
    {"MESA_SHADER_CACHE_DIR", "other", false},
    {"SYCL_CACHE_DIR", "other", false},
    {"TRITON_CACHE_DIR", "other", false},
    {"TORCHINDUCTOR_CACHE_DIR", "other", false},
    {"XDG_CACHE_HOME", "other", false},
    {"TMPDIR", "tmp", false},
};

static const struct path_variable {
    const char *name;
    const char *separators;
    bool bare_name_is_searched; /* a name without a slash is a library's, not a path */
} path_variables[] = {
    {"PATH", ":", false},
    {"LD_LIBRARY_PATH", ":;", false},
    {"LD_PRELOAD", ": ", true},
    {"LD_AUDIT", ":", true},
    {"ZE_ENABLE_ALT_DRIVERS", ",", true},
    {"ZEL_LIBRARY_PATH", "", false},
    {"ZEL_LOADER_LOG_DIR", "", false},
    {"OCL_ICD_VENDORS", "", true},
    {"OCL_ICD_FILENAMES", ":", true},
    {"OPENCL_VENDOR_PATH", "", false},
    {"OPENCL_LAYERS", ":", true},
    {"UR_ADAPTERS_FORCE_LOAD", ",", true},
    {"UR_ADAPTERS_SEARCH_PATH", ",", false},
    {"AUBDumpCaptureFileName", "", false},
    {"PYTHONPATH", ":", false},
    {"PYTHONHOME", ":", false},
    {"PYTHONUSERBASE", "", false},
    {"VIRTUAL_ENV", "", false},
    {"CONDA_PREFIX", "", false},
    {"ONEAPI_ROOT", "", false},
    {"CC", "", true},
    {"CXX", "", true},
    {"HOME", "", false},
};

char *path_absolute(const char *path)
{
    autofree char *here = path[0] == '/' ? NULL : getcwd(NULL, 0);
    return here ? xasprintf("%s/%s", here, path) : xstrdup(path);
}

/* CPU drivers load the code that they have compiled from their cache. */
static bool can_hold_compiled_code(const char *directory)
{
    struct statvfs disk;
    return statvfs(directory, &disk) == 0 && !(disk.f_flag & ST_NOEXEC) &&
           (!disk.f_blocks || disk.f_bavail * disk.f_frsize >= 16 * MIB);
}

char *sandbox_create(void)
{
    const char *const places[] = {getenv("TMPDIR"), "/tmp", "/var/tmp", "/dev/shm"};
    for (int choosy = 1; choosy >= 0; choosy--)
        for (size_t index = 0; index < ARRAY_LENGTH(places); index++) {
            const char *place = places[index];
            if (!place || !*place || (choosy && !can_hold_compiled_code(place)))
                continue;
            autofree char *absolute = path_absolute(place);
            autofree char *directory = xasprintf("%s/xpu-doctor.XXXXXX", absolute);
            if (mkdtemp(directory))
                return steal(directory);
        }
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

void sandbox_remove(const char *directory)
{
    if (directory)
        nftw(directory, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

char *sandbox_kept_cache(void)
{
    autofree char *base = cache_directory();
    if (!base)
        return NULL;
    autofree char *cache = xasprintf("%s/drivers", base);
    struct stat status;
    /* Code is loaded from it, so it must be this user's own, under sudo too. */
    bool usable = directory_create(cache, NULL) && stat(cache, &status) == 0 &&
                  S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
                  access(cache, W_OK | X_OK) == 0 && can_hold_compiled_code(cache);
    return usable ? steal(cache) : NULL;
}

static bool is_relative_path(const struct path_variable *variable, const char *element)
{
    if (text_starts(element, "$ORIGIN") || text_starts(element, "${ORIGIN}"))
        return false;
    if (!variable->bare_name_is_searched || strchr(element, '/'))
        return element[0] != '/';
    /* The OpenCL loader first tries this one as a directory or file, then as a library. */
    return text_is(variable->name, "OCL_ICD_VENDORS") && access(element, F_OK) == 0;
}

static void anchor_variable(const struct path_variable *variable)
{
    const char *rest = getenv(variable->name);
    if (!rest || !*rest)
        return;
    autobuffer anchored = {0};
    do {
        size_t length = strcspn(rest, variable->separators);
        autofree char *element = xstrndup(rest, length);
        autofree char *absolute = path_absolute(element);
        buffer_add(&anchored, is_relative_path(variable, element) ? absolute : element);
        rest += length;
        buffer_append(&anchored, rest, *rest ? 1 : 0);
    } while (*rest++);
    setenv(variable->name, buffer_text(&anchored), 1);
}

void sandbox_enter(const char *directory, const char *kept_cache, const cJSON *environment)
{
    for (size_t index = 0; index < ARRAY_LENGTH(path_variables); index++)
        anchor_variable(&path_variables[index]);

    /* With nowhere to write, drivers get a path that cannot exist and do without a cache. */
    const char *private = directory ? directory : "/dev/null";
    for (size_t index = 0; index < ARRAY_LENGTH(cache_variables); index++) {
        const struct cache_variable *variable = &cache_variables[index];
        const char *base = kept_cache && variable->kept ? kept_cache : private;
        autofree char *path = xasprintf("%s/%s", base, variable->subdirectory);
        mkdir(path, 0700);
        setenv(variable->name, path, 1);
    }
    autofree char *work = xasprintf("%s/work", private);
    if ((mkdir(work, 0700) == 0 && chdir(work) == 0) || chdir("/") == 0)
        unsetenv("PWD");

    json_each(variable, environment)
        if (cJSON_IsString(variable))
            setenv(variable->string, variable->valuestring, 1);
}
