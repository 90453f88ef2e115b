/* Where objects would lie in a native run.
 *
 * An interpreter keeps its objects far apart, so as to catch stray accesses, and they would all
 * share a few sets of a cache. So each has a second address, its place, which is laid out as a
 * linker, a stack and malloc would; the events hold those. */
#ifndef IRCOST_TIMING_PLACES_H
#define IRCOST_TIMING_PLACES_H

#include <stdint.h>

#define STACK_END (UINT64_C(15) << 32)

enum { PLACE_CLASSES = 64, PLACES_KEPT = 7 };

/* The heap, which is empty when zeroed. */
struct places {
    uint64_t heap_bytes;
    uint64_t freed[PLACE_CLASSES][PLACES_KEPT];
};

uint64_t place_on_heap(struct places *places, uint64_t size);
void release_from_heap(struct places *places, uint64_t place, uint64_t size);
/* *used is the bytes of the globals so far. An alignment is at least 1. */
uint64_t place_as_global(uint64_t *used, uint64_t size, uint64_t align);

/* `top` is the place of the last object there, or STACK_END. */
static inline uint64_t place_on_stack(uint64_t top, uint64_t size, uint64_t align)
{
    return (top - size) / align * align;
}

#endif
