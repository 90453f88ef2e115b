/* The objects that an executor has reported, by their addresses, each with its place. They are a
 * treap in one array, so that a copy is one move. */
#ifndef IRCOST_TRACE_OBJECTS_H
#define IRCOST_TRACE_OBJECTS_H

#include "support/map.h"
#include "timing/places.h"

#include <ircost/trace.h>

struct placed_object {
    uint64_t address, size, place;
    uint64_t stack_before; /* `stack_bytes`, before it was made */
    uint32_t below[2];     /* numbers of the lower and the higher subtree */
    ircost_storage storage;
};

enum { RECENT_OBJECTS = 256 };

/* Empty when zeroed. Objects are numbered from 1. */
struct objects {
    VECTOR(struct placed_object) all;
    uint32_t root, spare;            /* spares are linked by below[0] */
    uint32_t recent[RECENT_OBJECTS]; /* by the hash of an address, the object that it last led to */
    uint64_t global_bytes, stack_bytes;
    struct places heap;
};

void objects_add(struct arena *arena, struct objects *objects, ircost_storage storage,
                 uint64_t address, uint64_t size, uint64_t align);
void objects_remove(struct objects *objects, uint64_t address);
uint64_t objects_search(struct objects *objects, uint64_t address);

/* An address that is neither in an object nor just past one stays as it is. */
static inline uint64_t objects_place(struct objects *objects, uint64_t address)
{
    uint32_t number = objects->recent[hash_slot(address, RECENT_OBJECTS)];
    const struct placed_object *object = number ? &objects->all.items[number - 1] : NULL;
    return object && address - object->address < object->size
               ? object->place + (address - object->address)
               : objects_search(objects, address);
}

/* `from` may be NULL, for none. */
void objects_copy(struct arena *arena, struct objects *to, const struct objects *from);

#endif
