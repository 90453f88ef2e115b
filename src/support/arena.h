/* Arenas: memory that is handed out piece by piece and released in one call.
 *
 * Allocation never returns NULL. When memory runs out, control leaves for the nearest
 * arena_guard() on that arena or an ancestor, which returns IRCOST_NO_MEMORY. Nothing leaks as
 * long as code between the guard and the allocation holds only arena memory. An arena and its
 * descendants belong to one thread at a time. */
#ifndef IRCOST_SUPPORT_ARENA_H
#define IRCOST_SUPPORT_ARENA_H

#include "support/error.h"

#include <stddef.h>

struct arena;

/* The only allocation that reports failure with NULL. */
struct arena *arena_new(void);
/* Shares the parent's guard and ends with the parent at the latest. */
struct arena *arena_new_child(struct arena *parent);
/* Releases the children too. Accepts NULL. */
void arena_free(struct arena *arena);
/* Ends every allocation and child, but keeps the newest chunk for reuse. */
void arena_reset(struct arena *arena);

typedef ircost_status guarded_work(void *context);
ircost_status arena_guard(struct arena *arena, guarded_work *work, void *context,
                          ircost_error *error);

/* Zeroed, and aligned for any type. */
void *arena_array(struct arena *arena, size_t count, size_t size);
#define ARENA_ARRAY(arena, type, count) ((type *)arena_array((arena), (count), sizeof(type)))
#define ARENA_NEW(arena, type) ARENA_ARRAY(arena, type, 1)

/* The same but not zeroed, for arrays of which every part is written before it is read. */
void *arena_raw_array(struct arena *arena, size_t count, size_t size);
#define ARENA_RAW_ARRAY(arena, type, count) \
    ((type *)arena_raw_array((arena), (count), sizeof(type)))

/* Sets memory aside, without touching it, so that allocations of that many bytes cannot fail. */
void arena_reserve(struct arena *arena, size_t bytes);

/* Each adds a terminating zero. */
char *arena_copy_text(struct arena *arena, const char *text, size_t length);
char *arena_copy_string(struct arena *arena, const char *string);
PRINTF_LIKE(2, 3) char *arena_format(struct arena *arena, const char *format, ...);

/* A growing array, empty when zeroed. Growth moves the items. */
#define VECTOR(type)              \
    struct {                      \
        type *items;              \
        uint32_t count, capacity; \
    }

void *arena_grow(struct arena *arena, const void *items, uint32_t *capacity, size_t needed,
                 size_t size);
/* Does not zero the new room, so that what stays unused is free. */
void *arena_raw_grow(struct arena *arena, const void *items, uint32_t *capacity, size_t needed,
                     size_t size);

#define VECTOR_RESERVE(arena, vector, needed)                                               \
    ((size_t)(needed) > (vector).capacity                                                   \
         ? (void)((vector).items =                                                          \
                      arena_grow((arena), (const void *)(vector).items, &(vector).capacity, \
                                 (needed), sizeof(__typeof__(*(vector).items))))            \
         : (void)0)

/* Gives an empty vector room for pushes. The room is not zeroed, so what stays unused is free. */
#define VECTOR_EXPECT(arena, vector, expected) \
    ((vector).capacity = (expected),           \
     (void)((vector).items =                   \
                arena_raw_array((arena), (vector).capacity, sizeof(__typeof__(*(vector).items)))))

/* The item must not itself push onto the vector. */
#define VECTOR_PUSH(arena, vector, ...)                         \
    (VECTOR_RESERVE(arena, vector, (size_t)(vector).count + 1), \
     (void)((vector).items[(vector).count] = (__VA_ARGS__)), (void)(vector).count++)

#endif
