/* Finds any of many literals in one pass, ignoring ASCII case. */
#pragma once

#include <stddef.h>

enum {
    LITERAL_SHORTEST = 4
};

struct literal_set;

struct literal_hit {
    size_t id;
    size_t start, end;
};

struct literal_set *literal_set_new(void);
void literal_set_free(struct literal_set *set);
/* Returns its id: they count up from 0, and equal literals share one. A shorter one never hits. */
size_t literal_set_add(struct literal_set *set, const char *literal);
/* Once released as often as it was added, a literal is no longer looked for. */
void literal_set_release(struct literal_set *set, size_t id);

/*
 * Every occurrence in the text, which must be followed by 16 readable bytes. The array lasts until
 * the next call.
 */
const struct literal_hit *literal_set_find(struct literal_set *set, const char *text, size_t length,
                                           size_t *count);
