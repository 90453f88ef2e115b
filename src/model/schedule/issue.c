/* The micro-ops of one instruction enter the core in one cycle, or fill whole cycles, so slots can
 * go unused. How many do depends on the order. The back end's scheduler knows the width, and fills
 * a gap with a counter's step, for which nothing in the iteration waits. */
#include "model/schedule/body.h"

enum { MOST_REORDERED = 32 }; /* groups; in a longer loop a few more or less matter little */

/* Micro-ops that enter together, or a run of instructions of one each. */
struct group {
    uint32_t uops;
    uint32_t share; /* of the iterations */
    bool together;
    bool floats; /* it can go anywhere in the loop */
};

struct stream {
    struct arena *arena;
    uint32_t width;
    bool has_gaps; /* some micro-ops enter together */
    VECTOR(struct group) groups;
};

static void add_singles(struct stream *stream, int64_t count, uint32_t share, bool floats)
{
    enum { MOST_APART = 4 };
    uint32_t each = count <= MOST_APART ? 1 : (uint32_t)MIN(count, INT32_MAX);
    for (int64_t left = MIN(count, INT32_MAX); left > 0; left -= each)
        VECTOR_PUSH(stream->arena, stream->groups, (struct group){each, share, false, floats});
}

static void add_charge(struct stream *stream, const struct charge *charge, uint32_t share,
                       bool floats)
{
    enum { MOST_FOLLOWED = 16 };
    const struct row *row = charge->row;
    uint32_t insns = MAX(row->size.insns, 1U);
    uint32_t uops = row->uops ? row->uops : row->size.insns;
    if (uops <= insns || (uint64_t)insns * charge->times > MOST_FOLLOWED) {
        add_singles(stream, (int64_t)uops * charge->times, share, floats);
        return;
    }
    stream->has_gaps = true;
    for (uint32_t at = 0; at < insns * charge->times; at++)
        VECTOR_PUSH(stream->arena, stream->groups,
                    (struct group){(uops + insns - 1 - at % insns) / insns, share, true, false});
}

static void add_item(struct stream *stream, const struct analysis *analysis,
                     const struct item *item)
{
    const struct insn_cost *cost = &analysis->insns[item->insn];
    uint32_t share = analysis->flow->blocks[item->block].share;
    bool floats = cost->rule == RULE_INDUCTION || ir_op(analysis->function, item->insn) == OP_BR;
    int64_t unlisted = cost->cost.insns;
    add_singles(stream, item->copy != NULL, share, false);
    for (uint32_t at = cost->first_charge; at != IR_NONE; at = analysis->charges.items[at].next) {
        const struct charge *charge = &analysis->charges.items[at];
        add_charge(stream, charge, share, floats);
        unlisted -= (int64_t)charge->row->size.insns * charge->times;
    }
    add_singles(stream, unlisted, share, false);
}

/* In FLOW_CERTAINths of a slot. `taken` are those of the current cycle. */
static int64_t slots_of_iteration(const struct stream *stream, uint32_t *taken)
{
    int64_t total = 0;
    for (uint32_t at = 0; at < stream->groups.count; at++) {
        const struct group *group = &stream->groups.items[at];
        uint32_t free = stream->width - *taken, slots = group->uops;
        if (group->together && MIN(slots, stream->width) > free)
            slots += free;
        *taken += slots;
        *taken = *taken < stream->width ? *taken : *taken % stream->width;
        total = saturating_add(total, (int64_t)slots * group->share);
    }
    return total;
}

/* Where an iteration starts in a cycle decides where the next does, so that soon repeats. */
static int64_t steady_slots(const struct stream *stream)
{
    enum { MOST_ITERATIONS = 8 };
    uint32_t starts[MOST_ITERATIONS], taken = 0;
    int64_t totals[MOST_ITERATIONS + 1] = {0};
    for (uint32_t count = 1; count <= MOST_ITERATIONS; count++) {
        starts[count - 1] = taken;
        totals[count] = saturating_add(totals[count - 1], slots_of_iteration(stream, &taken));
        if (!stream->has_gaps)
            return totals[1];
        for (uint32_t first = 0; first < count; first++)
            if (starts[first] == taken)
                return (totals[count] - totals[first]) / (count - first);
    }
    return totals[MOST_ITERATIONS] / MOST_ITERATIONS;
}

/* Tries the first step in each earlier place, and returns the fewest slots. */
static int64_t fill_gap(struct stream *stream, int64_t slots)
{
    struct group *groups = stream->groups.items;
    uint32_t at = 0;
    while (at + 2 < stream->groups.count && !groups[at].floats)
        at++;
    for (; at && groups[at].floats; at--) {
        struct group passed = groups[at - 1];
        groups[at - 1] = groups[at];
        groups[at] = passed;
        if (passed.together) {
            int64_t tried = steady_slots(stream);
            slots = MIN(slots, tried);
        }
    }
    return slots;
}

int64_t issue_time(const struct body *body, struct arena *scratch, int64_t extra)
{
    const struct lowering *lowering = body->lowering;
    struct stream stream = {.arena = scratch,
                            .width = MAX(lowering->model->target->issue_width, 1U)};
    VECTOR_EXPECT(scratch, stream.groups, 2 * body->items.count);
    for (uint32_t number = 0; number < body->items.count; number++)
        add_item(&stream, lowering->analysis, &body->items.items[number]);
    int64_t slots = steady_slots(&stream);
    if (stream.has_gaps && stream.groups.count <= MOST_REORDERED &&
        lowering->flow->loops[body->loop].block_count == 1)
        slots = fill_gap(&stream, slots);
    int64_t time = saturating_add(saturating_multiply(slots, IRCOST_CYCLE) / FLOW_CERTAIN, extra);
    return MAX(time, 0) / stream.width;
}
