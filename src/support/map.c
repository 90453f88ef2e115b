#include "support/map.h"

#include <string.h>

uint64_t hash_bytes(const void *bytes, size_t length)
{
    const char *at = bytes;
    uint64_t hash = hash_mix(1, length);
    for (; length >= sizeof hash; length -= sizeof hash, at += sizeof hash) {
        uint64_t word;
        memcpy(&word, at, sizeof word);
        hash = hash_mix(hash, word);
    }
    uint64_t tail = 0;
    if (length)
        memcpy(&tail, at, length);
    return hash_mix(hash, tail);
}

uint64_t hash_string(const char *string)
{
    return hash_bytes(string, strlen(string));
}

void map_reserve(struct arena *arena, struct map *map, uint32_t count)
{
    if (count <= map->capacity / 2)
        return;
    size_t capacity = 16;
    while (capacity / 2 < count)
        capacity *= 2;
    struct map grown = {.count = map->count};
    grown.entries = arena_grow(arena, NULL, &grown.capacity, capacity, sizeof *grown.entries);
    for (uint32_t at = 0; at < map->capacity; at++)
        if (map->entries[at].taken)
            *map_probe(&grown, map->entries[at].key) = map->entries[at];
    *map = grown;
}
