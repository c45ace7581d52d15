#include "probes/bench/throttle.h"

#include "util/file.h"
#include "util/text.h"

/* Power limits are left out: a healthy GPU under load sits at one. */
static const char *const reasons[THROTTLE_REASONS] = {"thermal", "prochot", "ratl",
                                                      "vr_thermalert"};

/* Where i915 and xe keep them, for the first GT. */
static const char *const prefixes[] = {"drm/card*/gt/gt0/throttle_reason_",
                                       "tile0/gt0/freq0/throttle/reason_"};

void throttle_sample(struct throttle_watch *watch, const char *directory)
{
    bool answered = false;
    for (size_t reason = 0; reason < THROTTLE_REASONS; reason++)
        for (size_t driver = 0; driver < ARRAY_LENGTH(prefixes); driver++) {
            autofree char *pattern =
                xasprintf("%s/%s%s", directory, prefixes[driver], reasons[reason]);
            autoglob found = {0};
            if (glob(pattern, 0, NULL, &found) != 0)
                continue;
            autofree char *value = file_read_value(found.gl_pathv[0]);
            answered = answered || value;
            watch->seen[reason] += text_is(value, "1");
        }
    watch->samples += answered;
}

cJSON *throttle_reasons(const struct throttle_watch *watch)
{
    if (!watch->samples)
        return NULL;
    cJSON *list = cJSON_CreateArray();
    for (size_t reason = 0; reason < THROTTLE_REASONS; reason++)
        if (2 * watch->seen[reason] >= watch->samples)
            json_append_text(list, reasons[reason]);
    return list;
}
