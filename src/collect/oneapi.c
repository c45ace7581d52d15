/* System installations of oneAPI, and the compilers and headers that Triton builds with. */
#include "collect/oneapi.h"

#include <string.h>

#include "collect/sources.h"
#include "util/regex.h"

char *oneapi_sycl_soname(const char *prefix)
{
    static const char *const patterns[] = {"lib/libsycl.so.[0-9]", "lib/libsycl.so.[0-9][0-9]",
                                           "linux/lib/libsycl.so.[0-9]"};
    for (size_t index = 0; index < ARRAY_LENGTH(patterns); index++) {
        autofree char *path = path_first(prefix, patterns[index]);
        if (path)
            return xstrdup(path_name(path));
    }
    return NULL;
}

/* The compiler's directory, such as /opt/intel/oneapi/compiler/2025.1, that `path` lies in. */
static char *enclosing_install(const char *path)
{
    autofree char *resolved = path_resolve(path);
    autoregex *pattern = regex_builtin("^(.*/(?:compiler|oneapi)/20\\d\\d(?:\\.\\d+)+)(?:/|$)");
    return regex_matches(pattern, resolved) ? regex_group(pattern, 1) : NULL;
}

static char *install_on_library_path(void)
{
    autojson *directories = list_split(getenv("LD_LIBRARY_PATH"), ":;");
    json_each(directory, directories) {
        char *install = enclosing_install(directory->valuestring);
        if (install)
            return install;
    }
    return NULL;
}

/* Lists the installations and returns the newest, or NULL. */
static const char *collect_installs(cJSON *report)
{
    const char *home = getenv("HOME");
    autofree char *own = home ? path_join(home, "intel/oneapi") : NULL;
    const char *const roots[] = {getenv("ONEAPI_ROOT"), "/opt/intel/oneapi", own};
    const char *source = "ONEAPI_ROOT, /opt/intel/oneapi and ~/intel/oneapi";
    fact_set_none(report, "oneapi.installs", source);
    for (size_t index = 0; index < ARRAY_LENGTH(roots); index++) {
        autojson *compilers =
            roots[index] ? path_list(roots[index], "compiler/20[0-9][0-9].*") : NULL;
        json_each(compiler, compilers)
            fact_append(report, "oneapi.installs", compiler->valuestring, source);
    }
    const char *newest = NULL;
    json_each(install, fact_value(report, "oneapi.installs"))
        if (!newest || strverscmp(path_name(install->valuestring), path_name(newest)) > 0)
            newest = install->valuestring;
    return newest;
}

static void collect_active(cJSON *report, const char *newest)
{
    autofree char *active = install_on_library_path();
    bool completed = text_is(getenv("SETVARS_COMPLETED"), "1");
    fact_set_bool(report, "oneapi.sourced", active || completed,
                  active ? "LD_LIBRARY_PATH" : "SETVARS_COMPLETED");
    if (!active && getenv("CMPLR_ROOT"))
        active = enclosing_install(getenv("CMPLR_ROOT"));
    const char *install = active ? active : newest;
    const char *source = install ? install : "no installation was found";
    autofree char *soname = install ? oneapi_sycl_soname(install) : NULL;
    fact_set_text(report, "oneapi.version", install ? path_name(install) : NULL, source);
    fact_set_text(report, "oneapi.sycl_soname", soname, source);

    const char *root = getenv("ONEAPI_ROOT");
    if (root)
        fact_set_bool(report, "oneapi.root_has_compiler", path_exists_in(root, "compiler/latest"),
                      "ONEAPI_ROOT");
    else
        fact_set_missing(report, "oneapi.root_has_compiler", "ONEAPI_ROOT is not set");
}

static void collect_headers(cJSON *report)
{
    static const struct {
        const char *variable, *below;
    } places[] = {{"CPATH", ""},           {"CPLUS_INCLUDE_PATH", ""},
                  {"C_INCLUDE_PATH", ""},  {"LEVEL_ZERO_V1_SDK_PATH", "/include"},
                  {"ZE_PATH", "/include"}, {"CONDA_PREFIX", "/include"}};
    autojson *directories = list_split("/usr/local/include:/usr/include", ":");
    for (size_t index = 0; index < ARRAY_LENGTH(places); index++) {
        autojson *parts = list_split(getenv(places[index].variable), ":");
        json_each(part, parts) {
            autofree char *directory = xasprintf("%s%s", part->valuestring, places[index].below);
            json_append_text(directories, directory);
        }
    }
    fact_set_bool(report, "library.level_zero_headers", false, "the include path");
    json_each(directory, directories)
        if (path_exists_in(directory->valuestring, "level_zero/ze_api.h"))
            fact_set_bool(report, "library.level_zero_headers", true, directory->valuestring);
}

void oneapi_collect(const struct collection *collection)
{
    cJSON *report = collection->report;
    collect_active(report, collect_installs(report));
    collect_headers(report);
    for (const char *const *tool =
             TEXT_LIST("icpx", "ocloc", "cc", "c++", "gcc", "g++", "clang", "clang++");
         *tool; tool++) {
        autofree char *fact = xasprintf("tool.%s", *tool);
        autofree char *path = path_find_program(*tool);
        fact_set_text(report, fact, path, "PATH");
    }
}
