/* A local is live between its lifetime markers. The largest takes in each smaller one that it never
 * meets, then the largest that is left does, and so on. Sets of locals are bits, so only the
 * largest MOST_SHARED can share. */
#include "model/overhead/frame/slots.h"

#include "model/lower/simplify.h"
#include "support/strings.h"

#include <stdlib.h>

enum { MOST_SHARED = 64, MOST_ROUNDS = 8 };

struct local {
    ir_ref alloca;
    uint64_t bytes, align;
    uint64_t meets;
    bool marked, shares;
};

struct marker {
    uint32_t block;
    uint8_t local;
    bool starts;
};

struct frame_locals {
    const struct lowering *lowering;
    VECTOR(struct local) locals;
    VECTOR(struct marker) markers; /* in the reverse postorder of their blocks */
};

static int largest_first(const void *left, const void *right)
{
    const struct local *a = left, *b = right;
    if (a->bytes != b->bytes)
        return a->bytes > b->bytes ? -1 : 1;
    return (a->alloca > b->alloca) - (a->alloca < b->alloca);
}

static void list_locals(struct frame_locals *frame)
{
    const struct lowering *lowering = frame->lowering;
    for (ir_ref insn = lowering->function->argument_count; insn < lowering->locals_end; insn++) {
        struct local local = {.alloca = insn};
        if (ir_op(lowering->function, insn) != OP_ALLOCA || !is_frame_slot(lowering, insn) ||
            !fixed_local_size(lowering, insn, &local.bytes))
            continue;
        local.align = UINT64_C(1) << lowering->function->insns[insn].align_log2;
        VECTOR_PUSH(lowering->arena, frame->locals, local);
    }
    if (frame->locals.count > 1)
        qsort(frame->locals.items, frame->locals.count, sizeof(struct local), largest_first);
}

static void note_marker(struct frame_locals *frame, ir_ref hint)
{
    const struct ir_function *function = frame->lowering->function;
    const struct ir_global *callee =
        ir_global_of(function->module, ir_call(function, hint)->callee);
    if (!callee || !has_prefix(callee->name, "llvm.lifetime."))
        return;
    /* Before LLVM 22 a size comes first, and before opaque pointers a cast lies between. */
    ir_ref pointer =
        ir_operands(function, hint)[ir_type(function->module, callee->value_type)->count - 1];
    if (ir_op(function, pointer) == OP_BITCAST || ir_op(function, pointer) == OP_GEP)
        pointer = ir_operands(function, pointer)[0];
    for (uint32_t at = 0; at < MIN(frame->locals.count, MOST_SHARED); at++)
        if (frame->locals.items[at].alloca == pointer) {
            bool starts = has_prefix(callee->name, "llvm.lifetime.start");
            frame->locals.items[at].marked |= starts;
            VECTOR_PUSH(frame->lowering->arena, frame->markers,
                        (struct marker){function->insns[hint].block, (uint8_t)at, starts});
        }
}

static void list_markers(struct frame_locals *frame)
{
    const struct flow *flow = frame->lowering->flow;
    for (uint32_t i = 0; i < flow->reachable_count; i++) {
        const struct ir_block *block = &flow->function->blocks[flow->order[i]];
        for (ir_ref insn = block->first; insn < block->end; insn++)
            if (ir_op(flow->function, insn) == OP_HINT)
                note_marker(frame, insn);
    }
}

/* Returns whether a loop's header has learned of more live locals, so that a round must follow. */
static bool spread_lifetimes(struct frame_locals *frame, uint64_t *live_in)
{
    const struct flow *flow = frame->lowering->flow;
    const struct marker *marker = frame->markers.items, *end = marker + frame->markers.count;
    bool again = false;
    for (uint32_t i = 0; i < flow->reachable_count; i++) {
        const struct ir_block *block = &flow->function->blocks[flow->order[i]];
        uint64_t live = live_in[flow->order[i]];
        for (; marker < end && marker->block == flow->order[i]; marker++) {
            uint64_t bit = UINT64_C(1) << marker->local;
            frame->locals.items[marker->local].meets |= marker->starts ? live : 0;
            live = marker->starts ? live | bit : live & ~bit;
        }
        for (uint32_t next = 0; next < block->successor_count; next++) {
            uint32_t successor = block->successors[next];
            again |= flow->blocks[successor].order <= i && (live & ~live_in[successor]);
            live_in[successor] |= live;
        }
    }
    return again;
}

static void share_slots(struct frame_locals *frame)
{
    const struct lowering *lowering = frame->lowering;
    list_markers(frame);
    if (!frame->markers.count)
        return;
    uint64_t *live_in = ARENA_ARRAY(lowering->arena, uint64_t, lowering->function->block_count);
    for (unsigned round = 0; spread_lifetimes(frame, live_in); round++)
        if (round == MOST_ROUNDS)
            return;
    struct local *locals = frame->locals.items;
    uint32_t count = MIN(frame->locals.count, MOST_SHARED);
    for (uint32_t first = 0; first < count; first++) {
        uint64_t members = UINT64_C(1) << first, meets = locals[first].meets;
        for (uint32_t at = first + 1; locals[first].marked && !locals[first].shares && at < count;
             at++)
            if (locals[at].marked && !locals[at].shares && !(meets >> at & 1) &&
                !(locals[at].meets & members)) {
                locals[at].shares = true;
                locals[first].align = MAX(locals[first].align, locals[at].align);
                members |= UINT64_C(1) << at;
                meets |= locals[at].meets;
            }
    }
}

static int in_order(const void *left, const void *right)
{
    const struct local *a = left, *b = right;
    return (a->alloca > b->alloca) - (a->alloca < b->alloca);
}

uint64_t lay_out_locals(const struct lowering *lowering, uint64_t start)
{
    struct frame_locals frame = {.lowering = lowering};
    list_locals(&frame);
    if (frame.locals.count > 1) {
        if (!(lowering->function->attributes & IR_OPTNONE))
            share_slots(&frame);
        qsort(frame.locals.items, frame.locals.count, sizeof(struct local), in_order);
    }
    uint64_t bytes = start;
    for (uint32_t at = 0; at < frame.locals.count; at++)
        if (!frame.locals.items[at].shares)
            bytes = round_up(bytes + frame.locals.items[at].bytes, frame.locals.items[at].align);
    return bytes;
}
