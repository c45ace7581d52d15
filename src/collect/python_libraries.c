/* The libraries that the interpreter would load for torch and then for the GPU. */
#include <string.h>

#include "collect/linker.h"
#include "collect/oneapi.h"
#include "collect/python.h"
#include "collect/sources.h"

#define MODEL "a model of the dynamic linker"

enum {
    CACHED_HELPERS_READ = 500
};

/* Opens the first match, as Python opens extensions; returns what stops it loading, or NULL. */
static const char *open_match(struct linker *linker, const char *directory, const char *pattern,
                              enum binding binding)
{
    autofree char *path = path_first(directory, pattern);
    return path ? linker_problem(linker_open(linker, path, NULL, binding)) : NULL;
}

static void import_torch(cJSON *report, struct linker *linker, const struct python *python)
{
    /* In the order of torch/__init__.py. The last three are loaded by then, in a whole install. */
    static const char *const patterns[] = {"lib/libtorch_global_deps.so", "_C.*so",
                                           "lib/libtorch_xpu.so", "lib/libc10_xpu.so",
                                           "lib/libtorch_cpu.so"};
    /* Other builds load their toolkit's libraries from Python code, which is not modelled. */
    bool xpu = text_is(fact_text(report, "torch.build"), "xpu");
    const char *first = NULL;
    for (size_t index = 0; python->torch && index < ARRAY_LENGTH(patterns); index++) {
        const char *problem =
            open_match(linker, python->torch, patterns[index], xpu ? BIND_NOW : BIND_UNCHECKED);
        first = first ? first : problem;
    }
    /* Symbols may also come from libraries that Python code has loaded, so those prove nothing. */
    bool certain = xpu && !text_has(first, "undefined symbol");
    fact_set_text(report, "python.import_problem", certain ? first : NULL, MODEL);
}

/* libsycl opens the adapter, the adapter Level Zero's loader, and that the driver. */
static void reach_for_gpu(struct linker *linker, const struct python *python)
{
    if (!linker_find(linker, "libsycl"))
        open_match(linker, python->prefix, "lib/libsycl.so.[0-9]", BIND_NOW);
    const struct library *opener = linker_find(linker, "libur_loader.so");
    if (opener && opener->object) {
        const struct library *adapter =
            linker_open(linker, "libur_adapter_level_zero.so.0", opener, BIND_LAZY);
        opener = adapter->object ? adapter : opener;
    }
    const struct library *loader = linker_open(linker, "libze_loader.so.1", opener, BIND_LAZY);
    const char *alternatives = getenv("ZE_ENABLE_ALT_DRIVERS");
    autojson *drivers = list_split(alternatives ? alternatives : "libze_intel_gpu.so.1", ",");
    json_each(driver, drivers)
        linker_open(linker, driver->valuestring, loader, BIND_LAZY);
}

/* The environment's own copy of a library, or NULL. */
static char *own_copy(const struct python *python, const char *name)
{
    autofree char *in_lib = path_join("lib", name);
    /* A wheel's libraries go to lib/, two above site-packages, wherever that is. */
    autofree char *beside_site = xasprintf("%s/../../%s", python->site_packages, name);
    char *copy = python->torch ? path_first(python->torch, in_lib) : NULL;
    copy = copy ? copy : path_exists(beside_site) ? steal(beside_site) : NULL;
    return copy ? copy : path_first(python->prefix, in_lib);
}

static void record_library(cJSON *report, const struct python *python, const char *key,
                           const struct library *library)
{
    autofree char *path_fact = xasprintf("python.library.%s.path", key);
    autofree char *problem_fact = xasprintf("python.library.%s.problem", key);
    autofree char *foreign_fact = xasprintf("python.library.%s.foreign", key);
    autofree char *path = library && library->path ? path_tidy(library->path) : NULL;
    autofree char *own = path ? own_copy(python, path_name(path)) : NULL;
    autofree char *inside = path_join(python->prefix, "");
    fact_set_text(report, path_fact, path, MODEL);
    fact_set_text(report, problem_fact, library ? library->shortfall : NULL, MODEL);
    fact_set_bool(report, foreign_fact,
                  own && !path_same_file(own, path) && !text_starts(path, inside), MODEL);
}

static void collect_abi(cJSON *report, const struct python *python)
{
    autofree char *path = python->torch ? path_join(python->torch, "lib/libc10.so") : NULL;
    const char *fault;
    cleanup(shared_object_freep) struct shared_object *c10 =
        path ? shared_object_open(path, &fault) : NULL;
    if (c10 && shared_object_has_symbol_with(c10, "_ZN3c10"))
        fact_set_bool(report, "torch.cxx11_abi", shared_object_has_symbol_with(c10, "__cxx11"),
                      path);
    else
        fact_set_missing(report, "torch.cxx11_abi", "torch/lib/libc10.so cannot be read");
}

static bool needs_other_sycl(const char *path, const char *soname)
{
    const char *fault;
    cleanup(shared_object_freep) struct shared_object *helper = shared_object_open(path, &fault);
    json_each(needed, helper ? helper->needed : NULL)
        if (text_starts(needed->valuestring, "libsycl.so") && !text_is(needed->valuestring, soname))
            return true;
    return false;
}

static void collect_triton_cache(cJSON *report, const char *soname)
{
    const char *chosen = getenv("TRITON_CACHE_DIR");
    const char *home = getenv("TRITON_HOME") ? getenv("TRITON_HOME") : getenv("HOME");
    autofree char *cache = chosen ? xstrdup(chosen) : path_join(home ? home : "/", ".triton/cache");
    fact_set_none(report, "triton.stale_cache", cache);
    autojson *entries = soname ? path_list(cache, "*") : NULL;
    int room = CACHED_HELPERS_READ;
    json_each(entry, entries) {
        autofree char *helper = room-- > 0 ? path_first(entry->valuestring, "*.so") : NULL;
        if (helper && needs_other_sycl(helper, soname)) {
            fact_set_text(report, "triton.stale_cache", helper, cache);
            return;
        }
    }
}

/* What torch.compile builds against must be the libsycl that torch has loaded. */
static void collect_compilation(cJSON *report, const struct python *python,
                                const struct library *sycl)
{
    const char *soname = !sycl                                  ? NULL
                         : sycl->object && sycl->object->soname ? sycl->object->soname
                                                                : path_name(sycl->name);
    fact_set_text(report, "python.sycl_soname", soname, MODEL);
    fact_set_bool(report, "python.sycl_headers",
                  path_exists_in(python->prefix, "include/sycl/sycl.hpp"), python->prefix);
    collect_triton_cache(report, soname);

    const char *icpx = fact_text(report, "tool.icpx");
    autofree char *program = icpx ? path_resolve(icpx) : NULL;
    autofree char *bin = icpx ? path_parent(program) : NULL;
    autofree char *install = icpx ? path_parent(bin) : NULL;
    autofree char *compilers = icpx ? oneapi_sycl_soname(install) : NULL;
    if (soname && compilers)
        fact_set_bool(report, "python.icpx_matches_sycl", text_is(soname, compilers), install);
    else
        fact_set_none(report, "python.icpx_matches_sycl", "there are not two to compare");
}

void python_libraries_collect(cJSON *report, const struct python *python)
{
    autofree char *torch_lib = python->torch ? path_first(python->torch, "lib") : NULL;
    fact_set_text(report, "torch.lib_dir", torch_lib, python->site_packages);
    collect_abi(report, python);

    autolinker *linker = linker_new(python->executable ? python->executable : python->prefix);
    import_torch(report, linker, python);
    /* conda's own extension modules bring its libstdc++ in, long before any GPU library. */
    if (text_is(python->kind, "conda") && !linker_find(linker, "libstdc++.so"))
        open_match(linker, python->prefix, "lib/libstdc++.so.6", BIND_UNCHECKED);
    reach_for_gpu(linker, python);

    static const char *const libraries[][2] = {{"sycl", "libsycl"},
                                               {"ur_loader", "libur_loader.so"},
                                               {"stdcxx", "libstdc++.so"},
                                               {"ze_loader", "libze_loader.so"}};
    for (size_t index = 0; index < ARRAY_LENGTH(libraries); index++)
        record_library(report, python, libraries[index][0],
                       linker_find(linker, libraries[index][1]));
    collect_compilation(report, python, linker_find(linker, "libsycl"));
}
