#include "timing/context.h"

enum { DEEPEST_CONTEXT = 256, MOST_CONTEXTS = 1 << 18 };

static uint64_t key_of(uint32_t parent, uint32_t function)
{
    return (uint64_t)parent << 32 | function;
}

static uint32_t depth_at(const struct contexts *contexts, uint32_t number)
{
    return number == IR_NONE ? 0 : contexts->list.items[number].depth;
}

static uint32_t find_or_add(struct arena *arena, struct contexts *contexts, uint32_t parent,
                            uint32_t function)
{
    uint32_t *number = map_slot(arena, &contexts->numbers, key_of(parent, function));
    if (*number == MAP_ABSENT) {
        /* What is called from a stack that was cut is cut too. */
        uint32_t depth = function == IR_NONE ? DEEPEST_CONTEXT : depth_at(contexts, parent) + 1;
        *number = contexts->list.count;
        VECTOR_PUSH(arena, contexts->list,
                    (struct context){.parent = parent, .function = function, .depth = depth});
    }
    return *number;
}

uint32_t context_of(struct arena *arena, struct contexts *contexts, uint32_t caller,
                    uint32_t function)
{
    if (caller != IR_NONE && contexts->list.items[caller].function == function)
        return caller;
    uint32_t known = map_get(&contexts->numbers, key_of(caller, function));
    if (known != MAP_ABSENT)
        return known;
    if (caller != IR_NONE &&
        (depth_at(contexts, caller) >= DEEPEST_CONTEXT || contexts->list.count >= MOST_CONTEXTS))
        caller = find_or_add(arena, contexts, IR_NONE, IR_NONE);
    return find_or_add(arena, contexts, caller, function);
}

void contexts_add(struct arena *arena, struct contexts *sum, const struct contexts *part)
{
    struct arena *scratch = arena_new_child(arena);
    uint32_t *numbers = ARENA_ARRAY(scratch, uint32_t, part->list.count);
    for (uint32_t at = 0; at < part->list.count; at++) {
        const struct context *context = &part->list.items[at];
        uint32_t parent = context->parent == IR_NONE ? IR_NONE : numbers[context->parent];
        numbers[at] = context_of(arena, sum, parent, context->function);
        sum->list.items[numbers[at]].calls += context->calls;
        sum->list.items[numbers[at]].time += context->time;
    }
    arena_free(scratch);
}
