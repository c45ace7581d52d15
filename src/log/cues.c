#include "log/cues.h"

#include <string.h>

#include "util/mem.h"

void cue_set_add(struct cue_set *set, struct literal_set *literals, const char *joined)
{
    autofree char *cues = xstrdup(joined);
    for (char *rest = cues, *cue; (cue = strtok_r(NULL, "|", &rest));) {
        size_t id = literal_set_add(literals, cue);
        if (id >= set->count)
            set->holds = xreallocarray(set->holds, id + 1, sizeof *set->holds);
        while (set->count <= id)
            set->holds[set->count++] = false;
        set->holds[id] = true;
    }
}

void cue_set_release(struct cue_set *set)
{
    free(set->holds);
    *set = (struct cue_set){0};
}

bool cue_set_is_hit(const struct cue_set *set, const struct literal_hit *hits, size_t hit_count)
{
    for (size_t index = 0; index < hit_count; index++)
        if (hits[index].id < set->count && set->holds[hits[index].id])
            return true;
    return false;
}
