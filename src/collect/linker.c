#include "collect/linker.h"

#include <dlfcn.h>
#include <string.h>

#include "collect/linker_cache.h"
#include "collect/path.h"
#include "util/file.h"
#include "util/text.h"

struct linker {
    struct library *program; /* the head of the list of libraries */
    struct buffer cache;
    cJSON *system_directories;
};

/* A library and all that it needs, breadth first. */
struct scope {
    struct library **members;
    size_t count;
};

static void scope_release(struct scope *scope)
{
    free(scope->members);
}

#define autoscope cleanup(scope_release) struct scope

static void scope_add(struct scope *scope, const struct library *library)
{
    for (size_t index = 0; index < scope->count; index++)
        if (scope->members[index] == library)
            return;
    scope->members = xreallocarray(scope->members, scope->count + 1, sizeof(struct library *));
    scope->members[scope->count++] = (struct library *)library;
}

/* The directories built into this system's dynamic linker end its own search path. */
static cJSON *system_directories(void)
{
    cJSON *list = cJSON_CreateArray();
    void *libc = dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD);
    Dl_serinfo size;
    if (!libc || dlinfo(libc, RTLD_DI_SERINFOSIZE, &size) != 0)
        return list;
    autofree Dl_serinfo *info = xcalloc(1, size.dls_size + sizeof size);
    *info = size;
    const Dl_serpath *paths = info->dls_serpath;
    if (dlinfo(libc, RTLD_DI_SERINFO, info) == 0)
        for (unsigned index = 0; index < size.dls_cnt; index++)
            cJSON_AddItemToArray(list, cJSON_CreateString(paths[index].dls_name));
    dlclose(libc);
    return list;
}

static char *expand_origin(const char *directory, const struct library *owner)
{
    autofree char *origin = path_parent(owner->path ? owner->path : "");
    autobuffer expanded = {0};
    while (*directory) {
        size_t token = text_starts(directory, "$ORIGIN")     ? strlen("$ORIGIN")
                       : text_starts(directory, "${ORIGIN}") ? strlen("${ORIGIN}")
                                                             : 0;
        buffer_append(&expanded, token ? origin : directory, token ? strlen(origin) : 1);
        directory += token ? token : 1;
    }
    return buffer_steal(&expanded);
}

/* An empty part of a search path stands for the working directory. */
static void add_search_path(cJSON *paths, const char *search_path, const char *separators,
                            const struct library *owner, const char *name)
{
    autofree char *copy = search_path && *search_path ? xstrdup(search_path) : NULL;
    char *rest = copy;
    for (const char *part; (part = strsep(&rest, separators));) {
        autofree char *directory = expand_origin(*part ? part : ".", owner);
        autofree char *path = path_join(directory, name);
        cJSON_AddItemToArray(paths, cJSON_CreateString(path));
    }
}

static cJSON *search_order(const struct linker *linker, const char *name,
                           const struct library *parent)
{
    cJSON *paths = cJSON_CreateArray();
    if (strchr(name, '/')) {
        cJSON_AddItemToArray(paths, cJSON_CreateString(name));
        return paths;
    }
    /* RUNPATH turns RPATH off, and unlike it loses to LD_LIBRARY_PATH and is not inherited. */
    const char *runpath = parent->object ? parent->object->runpath : NULL;
    for (const struct library *owner = parent; owner && !runpath; owner = owner->parent)
        if (owner->object && !owner->object->runpath)
            add_search_path(paths, owner->object->rpath, ":", owner, name);
    add_search_path(paths, getenv("LD_LIBRARY_PATH"), ":;", linker->program, name);
    add_search_path(paths, runpath, ":", parent, name);
    linker_cache_lookup(&linker->cache, name, paths);
    json_each(directory, linker->system_directories)
        add_search_path(paths, directory->valuestring, "", parent, name);
    return paths;
}

cJSON *linker_candidates(const struct linker *linker, const char *name,
                         const struct library *parent)
{
    cJSON *files = cJSON_CreateArray();
    autojson *paths = search_order(linker, name, parent ? parent : linker->program);
    json_each(path, paths) {
        bool skip = !path_exists(path->valuestring);
        json_each(file, files)
            skip = skip || path_same_file(file->valuestring, path->valuestring);
        const char *fault = NULL;
        cleanup(shared_object_freep) struct shared_object *object =
            skip ? NULL : shared_object_open(path->valuestring, &fault);
        if (object || fault)
            cJSON_AddItemToArray(files, cJSON_CreateString(path->valuestring));
    }
    return files;
}

static struct library *loaded_by_name(const struct linker *linker, const char *name)
{
    for (struct library *library = linker->program; library; library = library->next)
        if (library->object &&
            (text_is(library->name, name) || text_is(library->object->soname, name)))
            return library;
    return NULL;
}

static struct library *loaded_from(const struct linker *linker, const char *path)
{
    for (struct library *library = linker->program; library; library = library->next)
        if (library->object && path_same_file(library->path, path))
            return library;
    return NULL;
}

static struct library *add_library(struct linker *linker, const char *name,
                                   const struct library *parent)
{
    struct library **end = &linker->program;
    while (*end)
        end = &(*end)->next;
    *end = xcalloc(1, sizeof **end);
    (*end)->name = xstrdup(name);
    (*end)->parent = parent;
    return *end;
}

static struct library *load(struct linker *linker, const char *name, const struct library *parent)
{
    struct library *library = loaded_by_name(linker, name);
    if (library)
        return library;
    autojson *paths = search_order(linker, name, parent);
    json_each(path, paths) {
        const char *fault;
        cleanup(shared_object_freep) struct shared_object *object =
            shared_object_open(path->valuestring, &fault);
        if (!object && !fault)
            continue;
        /* The same file under another name, such as a path, is loaded once. */
        if (object && (strchr(name, '/') || !text_is(object->soname, name)) &&
            (library = loaded_from(linker, path->valuestring)))
            return library;
        library = add_library(linker, name, parent);
        library->path = xstrdup(path->valuestring);
        library->object = steal(object);
        library->problem = fault ? xasprintf("%s: %s", library->path, fault) : NULL;
        library->shortfall = fault ? xstrdup(library->problem) : NULL;
        return library;
    }
    return add_library(linker, name, parent);
}

/* Takes over `text`. `provider` is the library that falls short, if one can be named. */
static void record(struct library *library, struct library *provider, char *text)
{
    if (provider && !provider->shortfall)
        provider->shortfall = xstrdup(text);
    if (library->problem)
        free(text);
    else
        library->problem = text;
}

static void load_needs(struct linker *linker, struct library *library)
{
    if (library->needs || !library->object)
        return;
    size_t count = (size_t)cJSON_GetArraySize(library->object->needed);
    library->needs = xcalloc(count + 1, sizeof(struct library *));
    json_each(name, library->object->needed) {
        struct library *need = load(linker, name->valuestring, library);
        library->needs[library->need_count++] = need;
        if (need->path)
            continue;
        autofree char *requester = path_tidy(library->path);
        record(library, need,
               xasprintf("%s: cannot open shared object file (required by %s)", need->name,
                         requester));
    }
}

static struct library *need_named(const struct library *library, const char *name)
{
    size_t index = 0;
    json_each(needed, library->object->needed) {
        if (text_is(needed->valuestring, name))
            return library->needs[index];
        index++;
    }
    return NULL;
}

static void check_versions(struct library *library)
{
    for (size_t index = 0; index < library->object->version_count; index++) {
        const struct symbol_version *version = &library->object->versions[index];
        struct library *provider = version->file ? need_named(library, version->file) : NULL;
        if (!provider || !provider->object || version->weak ||
            shared_object_has_version(provider->object, version->name))
            continue;
        autofree char *path = path_tidy(provider->path), *requester = path_tidy(library->path);
        record(library, provider,
               xasprintf("%s: version `%s' not found (required by %s)", path, version->name,
                         requester));
    }
}

static bool scope_exports(const struct scope *scope, const char *symbol, const char *version)
{
    for (size_t index = 0; index < scope->count; index++)
        if (!scope->members[index]->object ||
            shared_object_exports(scope->members[index]->object, symbol, version))
            return true; /* A library that is missing might have had it. */
    return false;
}

/* An unversioned symbol names no library, but its prefix may. */
static struct library *likely_provider(const struct library *library, const char *symbol)
{
    static const char *const prefixes[][2] = {
        {"_ZN4sycl", "libsycl"}, {"_ZNK4sycl", "libsycl"}, {"ze", "libze_loader"}};
    for (size_t row = 0; row < ARRAY_LENGTH(prefixes); row++)
        for (size_t index = 0; index < library->need_count; index++)
            if (text_starts(symbol, prefixes[row][0]) &&
                text_starts(library->needs[index]->name, prefixes[row][1]))
                return library->needs[index];
    return NULL;
}

static void check_symbols(struct library *library, const struct scope *scope, enum binding binding)
{
    for (struct import import = {0}; shared_object_next_import(library->object, &import);) {
        const char *version = import.version ? import.version->name : NULL;
        struct library *provider = import.version ? need_named(library, import.version->file)
                                                  : likely_provider(library, import.name);
        if ((provider && provider->object &&
             shared_object_exports(provider->object, import.name, version)) ||
            scope_exports(scope, import.name, version) ||
            (binding == BIND_LAZY && shared_object_binds_lazily(library->object, &import)))
            continue;
        autofree char *path = path_tidy(library->path);
        record(library, provider,
               xasprintf("%s: undefined symbol: %s%s%s", path, import.name,
                         version ? ", version " : "", version ? version : ""));
        return;
    }
}

/* Adds what the members need, loading it first if there is a linker. */
static void scope_close(struct scope *scope, struct linker *linker)
{
    for (size_t index = 0; index < scope->count; index++) {
        struct library *member = scope->members[index];
        if (linker)
            load_needs(linker, member);
        for (size_t need = 0; need < member->need_count; need++)
            scope_add(scope, member->needs[need]);
    }
}

const struct library *linker_open(struct linker *linker, const char *name,
                                  const struct library *parent, enum binding binding)
{
    struct library *root = load(linker, name, parent ? parent : linker->program);
    autoscope scope = {0};
    scope_add(&scope, root);
    scope_close(&scope, linker);
    size_t own_count = scope.count;
    for (struct library *library = linker->program; library; library = library->next)
        if (library->global && library->object)
            scope_add(&scope, library);
    for (size_t index = 0; index < own_count; index++) {
        struct library *member = scope.members[index];
        if (member->checked || !member->object)
            continue;
        member->checked = true;
        check_versions(member);
        if (binding != BIND_UNCHECKED && !member->global && !member->problem)
            check_symbols(member, &scope, binding);
    }
    return root;
}

const char *linker_problem(const struct library *library)
{
    autoscope scope = {0};
    scope_add(&scope, library);
    scope_close(&scope, NULL);
    for (size_t index = 0; index < scope.count; index++)
        if (scope.members[index]->problem)
            return scope.members[index]->problem;
    return NULL;
}

const struct library *linker_find(const struct linker *linker, const char *prefix)
{
    for (const struct library *library = linker->program; library; library = library->next)
        if (text_starts(library->name, prefix) ||
            (library->object && text_starts(library->object->soname, prefix)))
            return library;
    return NULL;
}

struct linker *linker_new(const char *program)
{
    struct linker *linker = xcalloc(1, sizeof *linker);
    file_read("/etc/ld.so.cache", 64 * MIB, &linker->cache, NULL);
    linker->system_directories = system_directories();
    const char *fault;
    add_library(linker, program, NULL);
    /* Only for the program does $ORIGIN follow symbolic links. */
    linker->program->path = path_resolve(program);
    linker->program->object = shared_object_open(program, &fault);

    autoscope scope = {0};
    scope_add(&scope, linker->program);
    autofree char *listed = path_read("/etc", "ld.so.preload");
    const char *const preloads[] = {getenv("LD_PRELOAD"), listed};
    for (size_t index = 0; index < ARRAY_LENGTH(preloads); index++) {
        autojson *names = list_split(preloads[index], ": \t\n");
        json_each(name, names)
            scope_add(&scope, load(linker, name->valuestring, linker->program));
    }
    scope_close(&scope, linker);
    for (size_t index = 0; index < scope.count; index++)
        scope.members[index]->global = true;
    return linker;
}

void linker_free(struct linker *linker)
{
    while (linker->program) {
        struct library *library = linker->program;
        linker->program = library->next;
        shared_object_freep(&library->object);
        free(library->name);
        free(library->path);
        free(library->problem);
        free(library->shortfall);
        free(library->needs);
        free(library);
    }
    buffer_release(&linker->cache);
    cJSON_Delete(linker->system_directories);
    free(linker);
}
