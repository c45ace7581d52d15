#include "probes/host_memory.h"

#include <math.h>
#include <string.h>

#include "util/file.h"

static const struct hierarchy {
    const char *line_mark; /* in /proc/self/cgroup, just before the group's path */
    const char *mount, *limit, *usage, *reclaimable;
} hierarchies[] = {
    {"0::", "/sys/fs/cgroup", "memory.max", "memory.current", "\ninactive_file "},
    {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
     "\ntotal_inactive_file "},
};

/* The number after `key` in a file. */
static double number_in(const char *directory, const char *name, const char *key, double fallback)
{
    autofree char *path = xasprintf("%s/%s", directory, name);
    autofree char *text = file_read_value(path);
    const char *found = text ? strstr(text, key) : NULL;
    if (!found)
        return fallback;
    char *end;
    double number = strtod(found + strlen(key), &end);
    return end == found + strlen(key) ? fallback : number;
}

/* The tightest limit may be any ancestor's. */
static double group_room(const char *root, const struct hierarchy *hierarchy, const char *groups)
{
    const char *mark = groups ? strstr(groups, hierarchy->line_mark) : NULL;
    if (!mark)
        return INFINITY;
    mark += strlen(hierarchy->line_mark);
    autofree char *group = xstrndup(mark, strcspn(mark, "\n"));
    double room = INFINITY;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        autofree char *directory = xasprintf("%s%s%s", root, hierarchy->mount, group);
        room = fmin(room, number_in(directory, hierarchy->limit, "", INFINITY) -
                              number_in(directory, hierarchy->usage, "", 0) +
                              number_in(directory, "memory.stat", hierarchy->reclaimable, 0));
    }
    return room;
}

double host_memory_available(const char *root)
{
    autofree char *path = xasprintf("%s/proc/self/cgroup", root);
    autofree char *groups = file_read_value(path);
    double room = number_in(root, "proc/meminfo", "MemAvailable:", INFINITY) * KIB;
    for (size_t index = 0; index < ARRAY_LENGTH(hierarchies); index++)
        room = fmin(room, group_room(root, &hierarchies[index], groups));
    return room;
}
