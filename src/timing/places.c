#include "timing/places.h"

#include "timing/code/code.h"

#include <string.h>

#define GLOBALS_START (UINT64_C(1) << 22)
#define HEAP_START (UINT64_C(1) << 32)
enum { CHUNK_ALIGN = 16, CHUNK_HEADER = 8, LEAST_CHUNK = 32 };

static uint64_t chunk_bytes(uint64_t size)
{
    return MAX((size + CHUNK_HEADER + CHUNK_ALIGN - 1) / CHUNK_ALIGN * CHUNK_ALIGN, LEAST_CHUNK);
}

static uint64_t *freed_chunks(struct places *places, uint64_t bytes)
{
    return places->freed[bytes / CHUNK_ALIGN % PLACE_CLASSES];
}

/* A freed chunk of the same size is used again, the newest first. Its entry has the size's low bits
 * above its address. */
uint64_t place_on_heap(struct places *places, uint64_t size)
{
    uint64_t bytes = chunk_bytes(size), *freed = freed_chunks(places, bytes);
    if (freed[0] && (freed[0] ^ bytes * STABLE_ADDRESS_END) < STABLE_ADDRESS_END) {
        uint64_t place = freed[0] % STABLE_ADDRESS_END;
        memmove(freed, freed + 1, (PLACES_KEPT - 1) * sizeof *freed);
        freed[PLACES_KEPT - 1] = 0;
        return place;
    }
    places->heap_bytes += bytes;
    return HEAP_START + (places->heap_bytes - bytes + CHUNK_ALIGN) % (CODE_BASE - HEAP_START);
}

void release_from_heap(struct places *places, uint64_t place, uint64_t size)
{
    uint64_t bytes = chunk_bytes(size), *freed = freed_chunks(places, bytes);
    memmove(freed + 1, freed, (PLACES_KEPT - 1) * sizeof *freed);
    freed[0] = bytes * STABLE_ADDRESS_END + place;
}

uint64_t place_as_global(uint64_t *used, uint64_t size, uint64_t align)
{
    uint64_t place = round_up(GLOBALS_START + *used, align);
    *used = place + size - GLOBALS_START;
    return place;
}
