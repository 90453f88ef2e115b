/* A hash map from 64-bit keys to 32-bit values, in an arena. It is empty when zeroed and cannot
 * be iterated, so no output can depend on hash order. */
#ifndef IRCOST_SUPPORT_MAP_H
#define IRCOST_SUPPORT_MAP_H

#include "support/arena.h"

#define MAP_ABSENT UINT32_MAX
#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15) /* its fraction, times 2^64 */

struct map_entry {
    uint64_t key;
    uint32_t value;
    uint32_t taken;
};

struct map {
    struct map_entry *entries;
    uint32_t count, capacity; /* the capacity is 0 or a power of two, and at most half is taken */
};

/* Folds `value` into a running hash, for keys of several words. Only `hash ^ value` counts, so
 * `hash` must be a hash already, or one constant for all of a map's keys; else see hash_pair(). */
static inline uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * GOLDEN_RATIO;
    return hash ^ (hash >> 32);
}

static inline uint64_t hash_pair(uint64_t first, uint64_t second)
{
    return hash_mix(hash_mix(1, first), second);
}

uint64_t hash_bytes(const void *bytes, size_t length);
uint64_t hash_string(const char *string);

/* By the product's top bits, which spread evenly spaced keys, such as addresses, evenly. */
static inline uint32_t hash_slot(uint64_t key, uint32_t slot_count)
{
    return (uint32_t)((key * GOLDEN_RATIO >> 32) * slot_count >> 32);
}

static inline struct map_entry *map_probe(const struct map *map, uint64_t key)
{
    uint32_t mask = map->capacity - 1;
    uint32_t at = hash_slot(key, map->capacity);
    while (map->entries[at].taken && map->entries[at].key != key)
        at = (at + 1) & mask;
    return &map->entries[at];
}

static inline uint32_t map_get(const struct map *map, uint64_t key)
{
    if (!map->capacity)
        return MAP_ABSENT;
    const struct map_entry *entry = map_probe(map, key);
    return entry->taken ? entry->value : MAP_ABSENT;
}

/* Makes room for `count` keys in all. */
void map_reserve(struct arena *arena, struct map *map, uint32_t count);

/* The place of the key's value, MAP_ABSENT if the key is new. Valid until the next insertion. */
static inline uint32_t *map_slot(struct arena *arena, struct map *map, uint64_t key)
{
    if (map->count >= map->capacity / 2)
        map_reserve(arena, map, map->count + 1);
    struct map_entry *entry = map_probe(map, key);
    if (!entry->taken) {
        *entry = (struct map_entry){.key = key, .value = MAP_ABSENT, .taken = 1};
        map->count++;
    }
    return &entry->value;
}

#endif
