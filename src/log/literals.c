/*
 * Each literal is filed under a hash of four of its bytes, so a position in the text costs one
 * multiplication and one look-up however many literals there are. Which four is learnt from the
 * text itself: when false alarms become frequent, each literal moves to its rarest four.
 */
#include "log/literals.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

#include "util/mem.h"

enum {
    SLOT_BITS = 16,
    SLOTS = 1 << SLOT_BITS,
    START_SLOTS = 4096,
    GROWTH = 256,
    STRIDE = 8,
    SAMPLE_BYTES = 128 * 1024,
    REVIEW_BYTES = 2 * 1024 * 1024,
    BYTES_PER_FALSE_ALARM = 256,
};

struct literal {
    char *text;
    size_t length, users;
    size_t anchor; /* where its four bytes are */
    uint32_t gram;
    uint32_t next;       /* in the same slot; links count from 1 */
    uint32_t next_alike; /* in by_start */
};

struct literal_set {
    struct literal *literals;
    size_t count;
    bool filed, has_unused;
    struct literal_hit *hits;
    size_t hit_count, hit_capacity;
    size_t bytes_seen, false_alarms, bytes_to_sample;
    uint32_t by_start[START_SLOTS]; /* to find a literal that is added again */
    uint8_t used[SLOTS];
    uint32_t first[SLOTS];
    uint32_t frequency[SLOTS];
};

struct literal_set *literal_set_new(void)
{
    return xcalloc(1, sizeof(struct literal_set));
}

void literal_set_free(struct literal_set *set)
{
    for (size_t id = 0; id < set->count; id++)
        free(set->literals[id].text);
    free(set->literals);
    free(set->hits);
    free(set);
}

static inline uint32_t gram_at(const char *text)
{
    uint32_t gram;
    memcpy(&gram, text, sizeof gram);
    return gram | 0x20202020U;
}

static inline uint32_t slot_at(const char *text)
{
    return (gram_at(text) * 0x9e3779b1U) >> (32 - SLOT_BITS);
}

size_t literal_set_add(struct literal_set *set, const char *literal)
{
    size_t length = strlen(literal);
    uint32_t *alike =
        &set->by_start[length < LITERAL_SHORTEST ? 0 : slot_at(literal) % START_SLOTS];
    uint32_t link = *alike;
    while (link && strcasecmp(set->literals[link - 1].text, literal) != 0)
        link = set->literals[link - 1].next_alike;
    if (!link) {
        if (set->count % GROWTH == 0)
            set->literals =
                xreallocarray(set->literals, set->count + GROWTH, sizeof *set->literals);
        set->literals[set->count++] =
            (struct literal){.text = xstrdup(literal), .length = length, .next_alike = *alike};
        link = *alike = (uint32_t)set->count;
    }
    set->literals[link - 1].users++;
    set->filed = false;
    return link - 1;
}

/* Until it is next filed, it is one more false alarm. */
void literal_set_release(struct literal_set *set, size_t id)
{
    set->literals[id].users--;
    set->has_unused = true;
}

static void literals_file(struct literal_set *set)
{
    memset(set->used, 0, sizeof set->used);
    for (size_t id = 0; id < set->count; id++) {
        struct literal *literal = &set->literals[id];
        if (!literal->users || literal->length < LITERAL_SHORTEST)
            continue;
        uint32_t least = UINT32_MAX;
        for (size_t at = 0; at + LITERAL_SHORTEST <= literal->length; at++) {
            uint32_t slot = slot_at(literal->text + at);
            uint32_t cost = 2 * set->frequency[slot] + set->used[slot];
            if (cost < least) {
                least = cost;
                literal->anchor = at;
            }
        }
        uint32_t slot = slot_at(literal->text + literal->anchor);
        literal->gram = gram_at(literal->text + literal->anchor);
        literal->next = set->used[slot] ? set->first[slot] : 0;
        set->first[slot] = (uint32_t)id + 1;
        set->used[slot] = 1;
    }
    set->filed = true;
    set->has_unused = false;
}

static void literals_learn(struct literal_set *set, const char *text, size_t length)
{
    if (set->bytes_to_sample) {
        for (size_t at = 0; at + LITERAL_SHORTEST <= length; at++)
            set->frequency[slot_at(text + at)]++;
        set->bytes_to_sample -= length < set->bytes_to_sample ? length : set->bytes_to_sample;
        set->filed = set->filed && set->bytes_to_sample;
    } else if ((set->bytes_seen += length) > REVIEW_BYTES) {
        if (set->false_alarms * BYTES_PER_FALSE_ALARM > set->bytes_seen) {
            set->bytes_to_sample = SAMPLE_BYTES;
            for (size_t slot = 0; slot < SLOTS; slot++)
                set->frequency[slot] -= set->frequency[slot] / 8;
        }
        set->filed = set->filed && !set->has_unused;
        set->bytes_seen = set->false_alarms = 0;
    }
}

static void hit_add(struct literal_set *set, size_t id, size_t start)
{
    if (set->hit_count == set->hit_capacity) {
        set->hit_capacity = 2 * set->hit_capacity + 16;
        set->hits = xreallocarray(set->hits, set->hit_capacity, sizeof *set->hits);
    }
    set->hits[set->hit_count++] = (struct literal_hit){id, start, start + set->literals[id].length};
}

static void position_verify(struct literal_set *set, const char *text, size_t length, size_t at)
{
    for (uint32_t link = set->first[slot_at(text + at)]; link;) {
        const struct literal *literal = &set->literals[link - 1];
        size_t start = at - literal->anchor;
        if (literal->gram == gram_at(text + at) && literal->users && at >= literal->anchor &&
            start + literal->length <= length && gram_at(text + start) == gram_at(literal->text) &&
            strncasecmp(text + start, literal->text, literal->length) == 0)
            hit_add(set, link - 1, start);
        else
            set->false_alarms++;
        link = literal->next;
    }
}

const struct literal_hit *literal_set_find(struct literal_set *set, const char *text, size_t length,
                                           size_t *count)
{
    literals_learn(set, text, length);
    if (!set->filed)
        literals_file(set);
    set->hit_count = 0;
    for (size_t at = 0; at + LITERAL_SHORTEST <= length; at += STRIDE) {
        unsigned alarms = 0;
#pragma GCC unroll 8
        for (size_t offset = STRIDE; offset--;)
            alarms = 2 * alarms + set->used[slot_at(text + at + offset)];
        for (; alarms; alarms &= alarms - 1)
            position_verify(set, text, length, at + (size_t)__builtin_ctz(alarms));
    }
    *count = set->hit_count;
    return set->hits;
}
