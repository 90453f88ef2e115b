#include "trace/objects.h"

#include "support/cost.h"

#include <string.h>

static struct placed_object *object_at(const struct objects *objects, uint32_t number)
{
    return &objects->all.items[number - 1];
}

static uint64_t priority_of(const struct objects *objects, uint32_t number)
{
    return hash_pair(object_at(objects, number)->address, 0);
}

/* The link that leads to the object at that address, or the empty one where it would be. */
static uint32_t *link_to(struct objects *objects, uint64_t address)
{
    uint32_t *link = &objects->root;
    while (*link && object_at(objects, *link)->address != address)
        link = &object_at(objects, *link)->below[address > object_at(objects, *link)->address];
    return link;
}

/* It takes the place of the first object of a lower priority, whose tree is split between its own
 * two sides. */
static void insert(struct objects *objects, uint32_t number)
{
    struct placed_object *object = object_at(objects, number);
    uint32_t *link = &objects->root;
    while (*link && priority_of(objects, *link) > priority_of(objects, number))
        link =
            &object_at(objects, *link)->below[object->address > object_at(objects, *link)->address];
    uint32_t *ends[] = {&object->below[0], &object->below[1]};
    for (uint32_t rest = *link; rest;) {
        bool is_higher = object_at(objects, rest)->address > object->address;
        *ends[is_higher] = rest;
        ends[is_higher] = &object_at(objects, rest)->below[!is_higher];
        rest = *ends[is_higher];
    }
    *ends[0] = *ends[1] = 0;
    *link = number;
}

/* Its two sides are merged in its place. */
static void unlink_object(struct objects *objects, uint32_t *link)
{
    const struct placed_object *object = object_at(objects, *link);
    uint32_t sides[] = {object->below[0], object->below[1]};
    while (sides[0] && sides[1]) {
        bool side = priority_of(objects, sides[1]) > priority_of(objects, sides[0]);
        *link = sides[side];
        link = &object_at(objects, sides[side])->below[!side];
        sides[side] = *link;
    }
    *link = sides[0] ? sides[0] : sides[1];
}

void objects_add(struct arena *arena, struct objects *objects, ircost_storage storage,
                 uint64_t address, uint64_t size, uint64_t align)
{
    if (*link_to(objects, address))
        return;
    struct placed_object object = {
        .address = address, .size = size, .stack_before = objects->stack_bytes, .storage = storage};
    align = MAX(align, 1);
    if (storage == IRCOST_STACK) {
        object.place = place_on_stack(STACK_END - objects->stack_bytes, size, align);
        objects->stack_bytes = STACK_END - object.place;
    } else {
        object.place = storage == IRCOST_HEAP
                           ? place_on_heap(&objects->heap, size)
                           : place_as_global(&objects->global_bytes, size, align);
    }
    if (!objects->spare) {
        VECTOR_PUSH(arena, objects->all, (struct placed_object){0});
        objects->spare = objects->all.count;
    }
    uint32_t number = objects->spare;
    objects->spare = object_at(objects, number)->below[0];
    *object_at(objects, number) = object;
    insert(objects, number);
}

void objects_remove(struct objects *objects, uint64_t address)
{
    uint32_t *link = link_to(objects, address), number = *link;
    if (!number)
        return;
    struct placed_object *object = object_at(objects, number);
    if (object->storage == IRCOST_HEAP)
        release_from_heap(&objects->heap, object->place, object->size);
    else if (object->storage == IRCOST_STACK) /* a frame's may go in any order */
        objects->stack_bytes = MIN(objects->stack_bytes, object->stack_before);
    unlink_object(objects, link);
    *object = (struct placed_object){.below = {objects->spare}};
    objects->spare = number;
}

uint64_t objects_search(struct objects *objects, uint64_t address)
{
    const struct placed_object *nearest = NULL;
    for (uint32_t number = objects->root; number;) {
        const struct placed_object *object = object_at(objects, number);
        if (address - object->address < object->size) {
            objects->recent[hash_slot(address, RECENT_OBJECTS)] = number;
            return object->place + (address - object->address);
        }
        nearest = address >= object->address ? object : nearest;
        number = object->below[address >= object->address];
    }
    return nearest && address - nearest->address == nearest->size ? nearest->place + nearest->size
                                                                  : address;
}

void objects_copy(struct arena *arena, struct objects *to, const struct objects *from)
{
    uint32_t count = from ? from->all.count : 0;
    VECTOR_RESERVE(arena, to->all, count);
    struct placed_object *items = to->all.items;
    uint32_t capacity = to->all.capacity;
    if (count)
        memcpy(items, from->all.items, count * sizeof *items);
    *to = from ? *from : (struct objects){0};
    to->all.items = items;
    to->all.capacity = capacity;
}
