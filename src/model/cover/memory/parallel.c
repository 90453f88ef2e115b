#include "model/cover/memory/parallel.h"

#include <string.h>

enum { MOST_INDICES = 3, LONGEST_CHAIN = 4, MOST_USERS = 12 };

struct element {
    ir_ref root, indices[MOST_INDICES];
    int64_t scales[MOST_INDICES];
};

/* Whether the GEP is an element of an array that lies at some offset from a pointer. */
static bool find_element(const struct lowering *lowering, ir_ref gep, struct element *element,
                         int64_t *offset)
{
    uint32_t block = lowering->nodes[gep].block, count = 0;
    *element = (struct element){0};
    *offset = 0;
    for (unsigned depth = 0; depth < LONGEST_CHAIN; depth++) {
        uint32_t before = count;
        struct ir_gep_walk walk = ir_gep_begin(lowering->function, gep);
        while (ir_gep_next(&walk)) {
            if (count == MOST_INDICES || ir_is_constant(walk.index))
                return false;
            element->indices[count] = walk.index;
            element->scales[count++] = walk.scale;
        }
        *offset = wrapping_add(*offset, walk.offset);
        gep = element->root = lowering->nodes[gep].operands[0];
        if (walk.offset && count)
            return true;
        if (count == before || ir_op(lowering->function, gep) != OP_GEP ||
            lowering->nodes[gep].block != block || flow_user_count(lowering->flow, gep) != 1)
            return false;
    }
    return false;
}

struct parallel find_parallel(const struct lowering *lowering, ir_ref gep)
{
    struct parallel found = {IR_NONE, 0};
    struct element own, other;
    int64_t other_offset;
    if (!find_element(lowering, gep, &own, &found.offset))
        return found;
    const ir_ref *users = flow_users(lowering->flow, own.indices[0]);
    uint32_t count = MIN(flow_user_count(lowering->flow, own.indices[0]), MOST_USERS);
    for (uint32_t i = 0; i < count; i++) {
        const struct node *node = &lowering->nodes[users[i]];
        if (users[i] != gep && node->what == OP_GEP && node->block == lowering->nodes[gep].block &&
            (users[i] > gep || !node->settled) &&
            find_element(lowering, users[i], &other, &other_offset) &&
            !memcmp(&own, &other, sizeof own))
            found.first = MIN(MIN(found.first, gep), users[i]);
    }
    return found;
}
