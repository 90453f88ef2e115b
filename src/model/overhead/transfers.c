/* A value that is not in the register where the calling convention wants it takes a move. One that
 * has been moved out of the register that it arrived in is also still there, until something
 * overwrites that, and the back end then drops the move back. */
#include "model/overhead/overheads.h"

#define SINCE_ENTRY (IR_NONE - 1)

/* What the registers hold at one point, on every path there. */
struct remains {
    ir_ref since; /* the last call, SINCE_ENTRY, or IR_NONE if that depends on the path */
    register_set overwritten[BANKS];
};

struct mover {
    struct lowering *lowering;
    const struct liveness *liveness;
    const struct allocation *allocation;
    register_set *arrivals;  /* of each parameter */
    struct remains *at_ends; /* of the blocks */
    const bool *loop_calls;
    struct remains remains;
};

static const bool *find_loops_with_calls(const struct lowering *lowering,
                                         const struct liveness *liveness)
{
    const struct flow *flow = lowering->flow;
    bool *calls = ARENA_ARRAY(lowering->arena, bool, flow->loop_count);
    for (uint32_t loop = flow->loop_count; loop-- > 0;) {
        const struct flow_loop *facts = &flow->loops[loop];
        for (uint32_t at = 0; at < facts->block_count && !calls[loop]; at++)
            calls[loop] = block_clobbers(liveness, &flow->function->blocks[facts->blocks[at]]);
        if (facts->parent != IR_NONE)
            calls[facts->parent] |= calls[loop];
    }
    return calls;
}

static struct remains remains_into(const struct mover *mover, uint32_t block)
{
    const struct flow *flow = mover->lowering->flow;
    const struct flow_block *at = &flow->blocks[block];
    struct remains common = {.since = SINCE_ENTRY};
    bool first = true;
    for (uint32_t i = 0; i < at->predecessor_count; i++) {
        uint32_t from = at->predecessors[i];
        if (flow->blocks[from].order >= at->order) {
            if (at->loop == IR_NONE || mover->loop_calls[at->loop])
                return (struct remains){.since = IR_NONE};
        } else if (edge_is_live(mover->lowering, from, block)) {
            const struct remains *above = &mover->at_ends[from];
            common.since = first || common.since == above->since ? above->since : IR_NONE;
            for (unsigned bank = 0; bank < BANKS; bank++)
                common.overwritten[bank] |= above->overwritten[bank];
            first = false;
        }
    }
    return common;
}

/* The registers that a value arrived in and is still in. */
static register_set still_in(const struct mover *mover, ir_ref value)
{
    const struct live_value *live = &mover->liveness->values[value];
    bool is_parameter = value < mover->lowering->function->argument_count;
    if (mover->remains.since != (is_parameter ? SINCE_ENTRY : value))
        return 0;
    return (is_parameter ? mover->arrivals[value] : register_run(0, live->registers)) &
           ~mover->remains.overwritten[live->bank];
}

static bool needs_move(const struct mover *mover, const struct transfer *transfer, ir_ref holder)
{
    const struct live_value *live = &mover->liveness->values[holder];
    bool arriving = transfer->at == transfer->value;
    if (!(transfer->wanted & ~mover->allocation->held[holder]) ||
        (!arriving && !(transfer->wanted & ~still_in(mover, holder))))
        return false;
    return is_allocated(live) || live->crosses_call ||
           (!arriving && arrives(&mover->lowering->nodes[holder]));
}

static void charge_transfer(struct mover *mover, const struct transfer *transfer)
{
    struct lowering *lowering = mover->lowering;
    const struct node *at = &lowering->nodes[transfer->at];
    ir_ref holder = mover->liveness->values[transfer->value].holder;
    if (!needs_move(mover, transfer, holder))
        return;
    ircost_cost cost = copy_cost(lowering, mover->liveness, transfer->value);
    charge_rare_overhead(lowering, OVERHEAD_ARGUMENTS, at->block, &cost,
                         at->calls_rarely ? 0 : FLOW_CERTAIN);
}

/* The low word of an extension is its operand, so it takes a move to be anywhere else. */
static void move_low_word(struct mover *mover, ir_ref insn)
{
    struct lowering *lowering = mover->lowering;
    const struct node *node = &lowering->nodes[insn];
    const struct live_value *values = mover->liveness->values;
    if ((node->what != OP_ZEXT && node->what != OP_SEXT) || values[insn].registers != 2 ||
        values[insn].bank != BANK_INTEGER || ir_is_constant(node->operands[0]))
        return;
    ir_ref source = values[node->operands[0]].holder;
    register_set held = mover->allocation->held[insn];
    if (held && arrives(&lowering->nodes[source]) &&
        result_type(lowering, source).bits == lowering->model->widest_integer &&
        mover->allocation->held[source] != lowest(held)) {
        ircost_cost cost = copy_cost(lowering, mover->liveness, source);
        charge_overhead(lowering, OVERHEAD_COPIES, node->block, &cost);
    }
}

static void note_writes(struct mover *mover, ir_ref insn)
{
    const struct allocation *allocation = mover->allocation;
    const struct node *node = &mover->lowering->nodes[insn];
    if (node->calls || node->what == OP_LANDINGPAD)
        mover->remains = (struct remains){.since = insn};
    mover->remains.overwritten[mover->liveness->values[insn].bank] |=
        allocation->held[insn] & ~(arrives(node) ? still_in(mover, insn) : 0);
    if (!node->calls)
        mover->remains.overwritten[BANK_INTEGER] |= allocation->borrowed[insn];
}

void charge_transfers(struct lowering *lowering, const struct liveness *liveness,
                      const struct transfers *transfers, const struct allocation *allocation)
{
    const struct ir_function *function = lowering->function;
    const struct transfer *next = transfers->list.items;
    struct mover mover = {
        .lowering = lowering,
        .liveness = liveness,
        .allocation = allocation,
        .arrivals = ARENA_ARRAY(lowering->arena, register_set, function->argument_count),
        .at_ends = ARENA_ARRAY(lowering->arena, struct remains, function->block_count),
        .loop_calls = find_loops_with_calls(lowering, liveness),
        .remains.since = SINCE_ENTRY};
    uint32_t left = transfers->list.count;
    for (; left && next->at < function->argument_count; left--, next++) {
        mover.arrivals[next->at] = next->wanted;
        charge_transfer(&mover, next);
        note_writes(&mover, next->at);
    }
    for (uint32_t i = 0; left && i < lowering->flow->reachable_count; i++) {
        uint32_t block = lowering->flow->order[i];
        if (block)
            mover.remains = remains_into(&mover, block);
        for (ir_ref insn = function->blocks[block].first; insn < function->blocks[block].end;
             insn++) {
            for (; left && next->at == insn; left--, next++)
                charge_transfer(&mover, next);
            move_low_word(&mover, insn);
            note_writes(&mover, insn);
        }
        mover.at_ends[block] = mover.remains;
    }
}
