#include "collect/python.h"

#include <string.h>
#include <strings.h>

#include "collect/collect.h"
#include "collect/sources.h"
#include "util/regex.h"

static void python_release(struct python *python)
{
    free(python->executable);
    free(python->prefix);
    free(python->version);
    cJSON_Delete(python->search_path);
    free(python->site_packages);
    free(python->torch);
}

static bool is_environment(const char *directory)
{
    return path_exists_in(directory, "pyvenv.cfg") || path_exists_in(directory, "conda-meta");
}

char *python_interpreter(const char *choice, struct error *error)
{
    if (path_exists_in(choice, ".") && *choice) {
        for (const char *const *name = TEXT_LIST("bin/python", "bin/python3"); *name; name++) {
            autofree char *path = path_join(choice, *name);
            if (path_exists(path))
                return path_tidy(path);
        }
        error_format(error, "%s has no bin/python", choice);
        return NULL;
    }
    autofree char *on_path = strchr(choice, '/') ? NULL : path_find_program(choice);
    /* The link itself is kept: through it, an interpreter knows its virtual environment. */
    if (on_path || path_exists(choice))
        return path_tidy(on_path ? on_path : choice);
    error_format(error, "there is no interpreter or environment %s", choice);
    return NULL;
}

static char *prefix_of(const char *executable)
{
    autofree char *bin = path_parent(executable);
    return path_parent(bin);
}

static bool locate(struct python *python, const char *choice, struct error *error)
{
    python->executable = python_interpreter(choice, error);
    /* An environment whose interpreter has gone can still be read. */
    if (!python->executable && !is_environment(choice))
        return false;
    python->prefix = python->executable ? prefix_of(python->executable) : path_resolve(choice);
    if (!is_environment(python->prefix)) {
        autofree char *resolved = path_resolve(python->executable);
        free(python->prefix);
        python->prefix = prefix_of(resolved);
    }
    python->kind = path_exists_in(python->prefix, "pyvenv.cfg")   ? "venv"
                   : path_exists_in(python->prefix, "conda-meta") ? "conda"
                                                                  : "system";
    return true;
}

static char *find_version(const struct python *python, const char *settings)
{
    autofree char *venv = lines_value(settings, "version");
    autofree char *virtualenv = lines_value(settings, "version_info");
    autofree char *conda = path_first(python->prefix, "conda-meta/python-[0-9]*.json");
    autofree char *program = python->executable ? path_resolve(python->executable) : NULL;
    autofree char *site = path_first(python->prefix, "lib/python[0-9].*/site-packages");
    autofree char *resolved_site = site ? path_resolve(site) : NULL;
    const char *const clues[] = {venv, virtualenv, conda, program, resolved_site};
    autoregex *pattern =
        regex_builtin("(?:^|/python-?)(\\d\\.\\d+(?:\\.\\d+)?)[^/]*(?:/site-packages)?$");
    for (size_t index = 0; index < ARRAY_LENGTH(clues); index++)
        if (clues[index] && regex_matches(pattern, clues[index]))
            return regex_group(pattern, 1);
    return NULL;
}

static void add_directory(struct python *python, const char *directory)
{
    autofree char *resolved = path_resolve(directory);
    if (path_exists_in(resolved, ".") && !json_holds(python->search_path, resolved))
        cJSON_AddItemToArray(python->search_path, cJSON_CreateString(resolved));
}

/* The lines of a .pth file that are not code add directories, as for an editable install. */
static void add_site(struct python *python, const char *site)
{
    add_directory(python, site);
    autojson *files = path_list(site, "*.pth");
    json_each(file, files) {
        autofree char *content = path_read(site, path_name(file->valuestring));
        autojson *lines = list_split(content, "\r\n");
        json_each(line, lines) {
            autofree char *inside = path_join(site, line->valuestring);
            add_directory(python, *line->valuestring == '/' ? line->valuestring : inside);
        }
    }
}

/* Returns the first of the prefix's own site directories, or NULL. */
static char *add_sites(struct python *python, const char *prefix)
{
    const char *version = python->version ? python->version : "3.*";
    int length = (int)(strchrnul(strchr(version, '.') + 1, '.') - version);
    static const char *const layouts[][2] = {
        {"local/lib", "dist-packages"}, {"local/lib64", "site-packages"},
        {"local/lib", "site-packages"}, {"lib64", "site-packages"},
        {"lib", "site-packages"},       {"lib", "dist-packages"}};
    char *first = NULL;
    for (size_t index = 0; index < 2 * ARRAY_LENGTH(layouts); index++) {
        /* A free-threaded build has a "t" after its version. */
        autofree char *pattern = xasprintf("%s/python%.*s%s/%s", layouts[index / 2][0], length,
                                           version, index % 2 ? "t" : "", layouts[index / 2][1]);
        autofree char *site = path_first(prefix, pattern);
        if (site)
            add_site(python, site);
        first = first || !site ? first : path_resolve(site);
    }
    autofree char *debian = path_join(prefix, "lib/python3/dist-packages");
    add_site(python, debian);
    return first || !path_exists(debian) ? first : steal(debian);
}

static void add_user_sites(struct python *python)
{
    const char *base = getenv("PYTHONUSERBASE"), *home = getenv("HOME");
    const char *refused = getenv("PYTHONNOUSERSITE");
    autofree char *prefix = base ? xstrdup(base) : home ? path_join(home, ".local") : NULL;
    if (prefix && python->version && !(refused && *refused))
        free(add_sites(python, prefix));
}

static void find_search_path(struct python *python, const char *settings)
{
    python->search_path = cJSON_CreateArray();
    autojson *extra = list_split(getenv("PYTHONPATH"), ":");
    json_each(directory, extra)
        add_directory(python, directory->valuestring);
    if (!settings)
        add_user_sites(python);
    python->site_packages = add_sites(python, python->prefix);

    autofree char *inherits = lines_value(settings, "include-system-site-packages");
    autofree char *base_bin = lines_value(settings, "home");
    if (inherits && base_bin && strcasecmp(inherits, "true") == 0) {
        autofree char *base = path_parent(base_bin);
        add_user_sites(python);
        free(add_sites(python, base));
    }
}

static void find_torch(struct python *python)
{
    json_each(directory, python->search_path)
        if (path_exists_in(directory->valuestring, "torch/version.py") ||
            path_exists_in(directory->valuestring, "torch/lib")) {
            python->torch = path_join(directory->valuestring, "torch");
            free(python->site_packages);
            python->site_packages = xstrdup(directory->valuestring);
            return;
        }
}

static void record_environment(cJSON *report, const struct python *python, const char *source)
{
    fact_set_text(report, "python.executable", python->executable, source);
    fact_set_text(report, "python.prefix", python->prefix, source);
    fact_set_text(report, "python.kind", python->kind, python->prefix);
    fact_set_text(report, "python.site_packages", python->site_packages, python->prefix);
    if (python->version)
        fact_set_text(report, "python.version", python->version, python->prefix);
    else
        fact_set_missing(report, "python.version", "none of the environment's files gives it");
}

static const char *choose(const struct collection *collection, const char **source)
{
    *source = "--python";
    if (collection->python)
        return collection->python;
    for (const char *const *name = TEXT_LIST("VIRTUAL_ENV", "CONDA_PREFIX"); *name; name++) {
        const char *value = getenv(*source = *name);
        if (value && *value)
            return value;
    }
    return NULL;
}

void python_collect(const struct collection *collection)
{
    cJSON *report = collection->report;
    cleanup(python_release) struct python python = {0};
    const char *source;
    const char *choice = choose(collection, &source);
    struct error error = {"no environment is active, and --python was not given"};
    if (choice && locate(&python, choice, &error)) {
        autofree char *settings = path_read(python.prefix, "pyvenv.cfg");
        python.version = find_version(&python, settings);
        find_search_path(&python, settings);
        find_torch(&python);
        /* Such as a pyenv shim, which chooses its interpreter only when it is run. */
        error_format(&error, "found no site-packages for %s; name the environment itself", choice);
    }
    if (!python.site_packages) {
        facts_set_missing(report, TEXT_LIST("python.prefix", "torch.build"), error.text);
        return;
    }
    record_environment(report, &python, source);
    python_packages_collect(report, &python);
    python_libraries_collect(report, &python);
}
