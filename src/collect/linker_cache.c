#include "collect/linker_cache.h"

#include <stdint.h>
#include <string.h>

#define MAGIC "glibc-ld.so.cache1.1"

enum {
    HEADER_SIZE = 48
};

/* Names and paths are offsets from the header. */
struct entry {
    uint32_t flags, name, path, os_version;
    uint64_t processor_features;
};

void linker_cache_lookup(const struct buffer *cache, const char *name, cJSON *paths)
{
    /* Before glibc 2.32, a table in an older format comes first. */
    const char *header = memmem(buffer_text(cache), cache->length, MAGIC, strlen(MAGIC));
    size_t size = header ? cache->length - (size_t)(header - cache->data) : 0;
    if (size < HEADER_SIZE)
        return;
    uint32_t count;
    memcpy(&count, header + strlen(MAGIC), sizeof count);
    struct entry entry;
    for (size_t index = 0; index < count && index < (size - HEADER_SIZE) / sizeof entry; index++) {
        memcpy(&entry, header + HEADER_SIZE + index * sizeof entry, sizeof entry);
        if (entry.name < size && entry.path < size && !entry.processor_features &&
            strcmp(header + entry.name, name) == 0)
            cJSON_AddItemToArray(paths, cJSON_CreateString(header + entry.path));
    }
}
