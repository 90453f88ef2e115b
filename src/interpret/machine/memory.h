/* The interpreted program's memory: separate objects, far apart, shared between paths until one
 * writes.
 *
 * The address space has four regions, for objects of growing size. A region is cut into equal
 * slots, and an object lies a quarter of the way into its slot, so an address names its object
 * by a shift and a near miss touches nothing. Addresses depend only on the order of allocations.
 * A freed slot is left empty for a while, which is how dangling pointers are caught. */
#ifndef IRCOST_INTERPRET_MACHINE_MEMORY_H
#define IRCOST_INTERPRET_MACHINE_MEMORY_H

#include "interpret/machine/pool.h"

#include <stdbool.h>

enum { MEMORY_REGIONS = 4, CHUNK_SLOTS = 32 };

/* Where the regions lie, for one width of pointer. */
struct address_map {
    uint8_t region_bits;
    uint8_t slot_bits[MEMORY_REGIONS];
    uint64_t largest[MEMORY_REGIONS]; /* bytes in one object */
};

enum object_kind { OBJECT_STACK, OBJECT_HEAP, OBJECT_GLOBAL, OBJECT_FUNCTION, OBJECT_EXTERNAL };

struct object {
    uint32_t references;
    uint32_t global; /* of the last three kinds; else IR_NONE */
    uint8_t kind;
    bool read_only;
    /* These two are for environment.h. */
    bool unset;             /* a global whose bytes may yet turn out to be an input */
    const char *input_name; /* of the inputs that volatile reads of it are; NULL if they are none */
    uint64_t address, size;
    uint64_t place; /* its address for the caches; see timing/places.h */
    /* NULL while all bytes are known. Where an entry is not 0, the byte is part of that term, and
     * `bytes` says which, counting from the term's low end. */
    uint32_t *terms;
    uint8_t bytes[];
};

struct slot_chunk {
    uint32_t references;
    struct object *objects[CHUNK_SLOTS];
};

/* Empty when zeroed. Slots are numbered across the regions in turn, and slot 0 stays empty. */
struct memory {
    VECTOR(struct slot_chunk *) chunks;
    uint32_t cursors[MEMORY_REGIONS], live[MEMORY_REGIONS];
    uint64_t bytes; /* in live objects, with their bookkeeping */
};

/* NULL for pointers narrower than 16 bits. */
const struct address_map *address_map_for(uint32_t pointer_bits);

static inline uint32_t slot_of(const struct address_map *map, uint64_t address)
{
    uint32_t region = (uint32_t)(address >> map->region_bits) % MEMORY_REGIONS;
    uint64_t inside = address & ((UINT64_C(1) << map->region_bits) - 1);
    return ((uint32_t)(inside >> map->slot_bits[region]) * MEMORY_REGIONS) + region;
}

/* NULL if the slot is empty. */
static inline const struct object *memory_object(const struct memory *memory, uint32_t slot)
{
    if (slot / CHUNK_SLOTS >= memory->chunks.count || !memory->chunks.items[slot / CHUNK_SLOTS])
        return NULL;
    return memory->chunks.items[slot / CHUNK_SLOTS]->objects[slot % CHUNK_SLOTS];
}

struct object *memory_unshare(struct memory *memory, struct pool *pool, uint32_t slot);

/* The object in a slot that has one, for writing. */
static inline struct object *memory_writable(struct memory *memory, struct pool *pool,
                                             uint32_t slot)
{
    struct slot_chunk *chunk = memory->chunks.items[slot / CHUNK_SLOTS];
    struct object *object = chunk->objects[slot % CHUNK_SLOTS];
    return chunk->references == 1 && object->references == 1 ? object
                                                             : memory_unshare(memory, pool, slot);
}

/* The contents are arbitrary. NULL if the address space has no room. */
struct object *memory_allocate(struct memory *memory, struct pool *pool,
                               const struct address_map *map, uint64_t size, uint64_t align);
void memory_free(struct memory *memory, struct pool *pool, uint32_t slot);
/* Gives a writable object its `terms`, if it has none. */
void object_admit_terms(struct object *object, struct pool *pool);

/* Makes a memory that was copied by assignment independent of the original. */
void memory_detach(struct memory *memory, struct pool *pool);
void memory_release(struct memory *memory, struct pool *pool);

#endif
