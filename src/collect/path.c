#include "collect/path.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "util/file.h"
#include "util/text.h"

char *path_join(const char *directory, const char *name)
{
    return xasprintf("%s%s%s", directory, text_ends(directory, "/") ? "" : "/", name);
}

char *path_parent(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? xstrndup(path, slash == path ? 1 : (size_t)(slash - path)) : xstrdup(".");
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool path_exists_in(const char *directory, const char *name)
{
    autofree char *path = path_join(directory, name);
    return path_exists(path);
}

bool path_same_file(const char *path, const char *other)
{
    struct stat one, two;
    return stat(path, &one) == 0 && stat(other, &two) == 0 && one.st_dev == two.st_dev &&
           one.st_ino == two.st_ino;
}

char *path_resolve(const char *path)
{
    char resolved[PATH_MAX];
    return xstrdup(realpath(path, resolved) ? resolved : path);
}

char *path_tidy(const char *path)
{
    autofree char *parent = path_parent(path);
    autofree char *directory = path_resolve(parent);
    return path_join(directory, path_name(path));
}

char *path_link_name(const char *directory, const char *name)
{
    autofree char *path = path_join(directory, name);
    char target[PATH_MAX] = "";
    return readlink(path, target, sizeof target - 1) > 0 ? xstrdup(path_name(target)) : NULL;
}

char *path_read(const char *directory, const char *name)
{
    autofree char *path = path_join(directory, name);
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    errno = EINVAL;
    return S_ISREG(status.st_mode) ? file_read_value(path) : NULL;
}

double path_number(const char *directory, const char *name)
{
    autofree char *text = path_read(directory, name);
    char *end = text;
    double number = text ? strtod(text, &end) : 0;
    return end != text && isfinite(number) ? number : -1;
}

DEFINE_CLEANUP(DIR, closedir);

static int compare_names(const void *left, const void *right)
{
    return strverscmp(*(char *const *)left, *(char *const *)right);
}

static void add_matches(cJSON *list, const char *directory, const char *pattern)
{
    const char *rest = strchrnul(pattern, '/');
    autofree char *part = xstrndup(pattern, (size_t)(rest - pattern));
    cleanup(closedirp) DIR *entries = opendir(directory);
    autofree char **paths = NULL;
    size_t count = 0;
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
        if (fnmatch(part, entry->d_name, FNM_PERIOD) == 0) {
            paths = xreallocarray(paths, count + 1, sizeof *paths);
            paths[count++] = path_join(directory, entry->d_name);
        }
    if (paths)
        qsort(paths, count, sizeof *paths, compare_names);
    for (size_t index = 0; index < count; index++) {
        autofree char *path = paths[index];
        if (*rest)
            add_matches(list, path, rest + 1);
        else
            cJSON_AddItemToArray(list, cJSON_CreateString(path));
    }
}

/* Not glob(3): `directory` is the user's, and may itself hold brackets or stars. */
cJSON *path_list(const char *directory, const char *pattern)
{
    cJSON *list = cJSON_CreateArray();
    add_matches(list, directory, pattern);
    return list;
}

char *path_first(const char *directory, const char *pattern)
{
    autojson *list = path_list(directory, pattern);
    return list->child ? xstrdup(list->child->valuestring) : NULL;
}

char *path_find_program(const char *name)
{
    autojson *directories = list_split(getenv("PATH"), ":");
    json_each(directory, directories) {
        autofree char *path = path_join(directory->valuestring, name);
        struct stat status;
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0)
            return steal(path);
    }
    return NULL;
}

cJSON *list_split(const char *text, const char *separators)
{
    cJSON *list = cJSON_CreateArray();
    autofree char *copy = xstrdup(text ? text : "");
    char *rest = copy;
    for (char *part; (part = strsep(&rest, separators));)
        if (*part)
            cJSON_AddItemToArray(list, cJSON_CreateString(part));
    return list;
}

char *lines_value(const char *text, const char *key)
{
    for (const char *line = text; line && *line;) {
        const char *end = strchrnul(line, '\n');
        const char *after = text_starts(line, key) ? line + strlen(key) : end;
        after += strspn(after, " \t");
        if (*after == '=' || *after == ':') {
            autofree char *copy = xstrndup(after + 1, (size_t)(end - after - 1));
            const char *value = text_trim(copy);
            size_t length = strlen(value);
            bool quoted = length >= 2 && strchr("\"'", *value) && value[length - 1] == *value;
            return quoted ? xstrndup(value + 1, length - 2) : xstrdup(value);
        }
        line = *end ? end + 1 : end;
    }
    return NULL;
}
