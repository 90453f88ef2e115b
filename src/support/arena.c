#include "support/arena.h"

#include <setjmp.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define ARENA_POISONS 1
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(ARENA_POISONS)
/* Unused space and a gap after each allocation are poisoned, so that ASan sees overruns. */
#include <sanitizer/asan_interface.h>
enum { GAP_BYTES = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
enum { GAP_BYTES = 0 };
#endif

enum { FIRST_CHUNK_BYTES = 8 << 10, LARGEST_CHUNK_BYTES = 4 << 20, FIRST_CAPACITY = 8 };

struct chunk {
    struct chunk *previous;
    size_t size;
    alignas(max_align_t) char bytes[];
};

struct arena {
    struct chunk *chunk;
    size_t used; /* of the newest chunk */
    jmp_buf *guard;
    struct arena *parent, *first_child, *next_sibling;
    struct arena **link; /* the pointer that leads here from the parent's list */
};

_Noreturn static void run_out(const struct arena *arena)
{
    while (arena && !arena->guard)
        arena = arena->parent;
    if (!arena)
        abort(); /* our own bug: an entry point without a guard */
    longjmp(*arena->guard, 1);
}

struct arena *arena_new(void)
{
    return calloc(1, sizeof(struct arena));
}

struct arena *arena_new_child(struct arena *parent)
{
    struct arena *child = arena_new();
    if (!child)
        run_out(parent);
    child->parent = parent;
    child->next_sibling = parent->first_child;
    if (child->next_sibling)
        child->next_sibling->link = &child->next_sibling;
    child->link = &parent->first_child;
    parent->first_child = child;
    return child;
}

void arena_reset(struct arena *arena)
{
    for (struct arena *child = arena->first_child, *next; child; child = next) {
        next = child->next_sibling;
        arena_free(child);
    }
    arena->used = 0;
    if (!arena->chunk)
        return;
    for (struct chunk *chunk = arena->chunk->previous, *previous; chunk; chunk = previous) {
        previous = chunk->previous;
        free(chunk);
    }
    arena->chunk->previous = NULL;
    ASAN_POISON_MEMORY_REGION(arena->chunk->bytes, arena->chunk->size);
}

void arena_free(struct arena *arena)
{
    if (!arena)
        return;
    arena_reset(arena);
    if (arena->link)
        *arena->link = arena->next_sibling;
    if (arena->next_sibling)
        arena->next_sibling->link = arena->link;
    free(arena->chunk);
    free(arena);
}

ircost_status arena_guard(struct arena *arena, guarded_work *work, void *context,
                          ircost_error *error)
{
    jmp_buf here;
    jmp_buf *outer = arena->guard;
    arena->guard = &here;
    if (setjmp(here)) {
        arena->guard = outer;
        return fail_with(error, IRCOST_NO_MEMORY, "out of memory");
    }
    ircost_status status = work(context);
    arena->guard = outer;
    return status;
}

static void add_chunk(struct arena *arena, size_t needed)
{
    size_t size = arena->chunk ? 2 * arena->chunk->size : FIRST_CHUNK_BYTES;
    if (size > LARGEST_CHUNK_BYTES)
        size = LARGEST_CHUNK_BYTES;
    if (size < needed)
        size = needed;
    struct chunk *chunk = malloc(sizeof *chunk + size);
    if (!chunk)
        run_out(arena);
    chunk->previous = arena->chunk;
    chunk->size = size;
    ASAN_POISON_MEMORY_REGION(chunk->bytes, size);
    arena->chunk = chunk;
    arena->used = 0;
}

void arena_reserve(struct arena *arena, size_t bytes)
{
    if (!arena->chunk || bytes > arena->chunk->size - arena->used)
        add_chunk(arena, bytes);
}

void *arena_raw_array(struct arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4)
        run_out(arena);
    size_t padded = (bytes + GAP_BYTES + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (!arena->chunk || padded > arena->chunk->size - arena->used)
        add_chunk(arena, padded);
    char *start = arena->chunk->bytes + arena->used;
    arena->used += padded;
    ASAN_UNPOISON_MEMORY_REGION(start, bytes);
    return start;
}

void *arena_array(struct arena *arena, size_t count, size_t size)
{
    return memset(arena_raw_array(arena, count, size), 0, count * size);
}

void *arena_raw_grow(struct arena *arena, const void *items, uint32_t *capacity, size_t needed,
                     size_t size)
{
    if (needed > UINT32_MAX / 2)
        run_out(arena);
    size_t wanted = *capacity ? 2 * (size_t)*capacity : FIRST_CAPACITY;
    if (wanted < needed)
        wanted = needed;
    void *grown = arena_raw_array(arena, wanted, size);
    if (*capacity)
        memcpy(grown, items, *capacity * size);
    *capacity = (uint32_t)wanted;
    return grown;
}

void *arena_grow(struct arena *arena, const void *items, uint32_t *capacity, size_t needed,
                 size_t size)
{
    size_t kept = *capacity * size;
    char *grown = arena_raw_grow(arena, items, capacity, needed, size);
    memset(grown + kept, 0, *capacity * size - kept);
    return grown;
}

char *arena_copy_text(struct arena *arena, const char *text, size_t length)
{
    char *copy = ARENA_ARRAY(arena, char, length + 1);
    if (length)
        memcpy(copy, text, length);
    return copy;
}

char *arena_copy_string(struct arena *arena, const char *string)
{
    return arena_copy_text(arena, string, strlen(string));
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length < 0)
        run_out(arena);
    char *text = ARENA_ARRAY(arena, char, (size_t)length + 1);
    va_start(arguments, format);
    (void)vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}
