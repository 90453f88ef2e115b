/* What follows from the order of the blocks: jumps, copies of short blocks in place of jumps,
 * padding before loops, and the long forms of branches that reach far. */
#include "model/lower/constants.h"
#include "model/overhead/overheads.h"
#include "model/overhead/placement.h"
#include "model/price/habit.h"

enum { COPIED_INSNS = 2 }; /* the longest block that is copied: llc's -tail-dup-size */

struct layout {
    struct lowering *lowering;
    struct placement placement;
    struct quote jump;
    int64_t *starts; /* of each block, in bytes */
    bool *jumps;
    int64_t length, last_aligned;
};

static int64_t block_bytes(const struct lowering *lowering, uint32_t block)
{
    return saturating_add(lowering->analysis->blocks[block].cost.bytes,
                          lowering->blocks[block].extra_bytes / 1000);
}

/* In thousandths, with its share of the overheads. */
static int64_t block_insns(const struct lowering *lowering, uint32_t block)
{
    const struct block_cost *cost = &lowering->analysis->blocks[block];
    return saturating_add(saturating_multiply(cost->cost.insns, 1000), cost->extra_insns);
}

static bool has_call(const struct lowering *lowering, uint32_t block)
{
    const struct ir_block *at = &lowering->function->blocks[block];
    return lowering->nodes[at->end - 1].calls_before != 0 || lowering->nodes[at->end - 1].calls;
}

/* How many of a block's successors it can fall into: not an unwind edge, nor a table's targets. */
static uint32_t direct_successors(const struct lowering *lowering, uint32_t block)
{
    const struct ir_block *at = &lowering->function->blocks[block];
    operation what = lowering->nodes[at->end - 1].what;
    if (lowering->blocks[block].leaves || what == OP_INDIRECTBR)
        return 0;
    return what == OP_INVOKE || what == OP_CALLBR ? 1 : at->successor_count;
}

static bool leads_to(const struct layout *layout, uint32_t block, uint32_t edge, uint32_t target)
{
    uint32_t next = layout->lowering->function->blocks[block].successors[edge];
    return edge_is_live(layout->lowering, block, next) &&
           layout->placement.stands_for[next] == target;
}

static uint32_t jump_target(const struct layout *layout, uint32_t block)
{
    uint32_t only = layout->lowering->blocks[block].only_edge;
    return layout->placement
        .stands_for[only != IR_NONE ? only
                                    : layout->lowering->function->blocks[block].successors[0]];
}

/* A jump to a short block that returns is replaced by a copy of that block. The copy runs in place
 * of the original, which is where a run counts it. */
static bool copy_return(struct layout *layout, uint32_t block, uint32_t target)
{
    struct lowering *lowering = layout->lowering;
    const struct ir_block *at = &lowering->function->blocks[target];
    int64_t insns = block_insns(lowering, target) / 1000;
    if (lowering->size_level || insns > COPIED_INSNS ||
        ir_op(lowering->function, at->end - 1) != OP_RET || has_call(lowering, target))
        return false;
    int64_t step = MAX(lowering->model->target->shortest_insn, 1U);
    ircost_cost copy = {.insns = insns,
                        .bytes = block_bytes(lowering, target) / step * step,
                        .source = IRCOST_COMPOSED};
    charge_rare_overhead(lowering, OVERHEAD_TAILS, block, &copy, 0);
    return true;
}

/* A short block that branches may be copied into each block that would jump to it. */
static void copy_branch(struct layout *layout, uint32_t block)
{
    struct lowering *lowering = layout->lowering;
    if (lowering->size_level || lowering->blocks[block].leaves ||
        lowering->nodes[lowering->function->blocks[block].end - 1].what != OP_JUMP)
        return;
    uint32_t target = jump_target(layout, block);
    if (lowering->blocks[target].branches == 1 && target != block &&
        lowering->flow->blocks[target].predecessor_count > 1 &&
        block_insns(lowering, target) / 1000 <= COPIED_INSNS && !has_call(lowering, target))
        count_habit(lowering, HABIT_COPIED_BRANCH, block,
                    lowering->analysis->blocks[target].cost.bytes);
}

static void end_block(struct layout *layout, uint32_t block, uint32_t next)
{
    struct lowering *lowering = layout->lowering;
    ir_ref last = lowering->function->blocks[block].end - 1;
    uint32_t count = direct_successors(lowering, block);
    for (uint32_t edge = 0; edge < count; edge++)
        if (leads_to(layout, block, edge, next))
            return;
    if (!count || copy_return(layout, block, jump_target(layout, block)))
        return;
    layout->jumps[block] = true;
    if (lowering->nodes[last].what == OP_JUMP) {
        charge_quote(lowering, last, &layout->jump);
        cost_add(&lowering->analysis->blocks[block].cost, &layout->jump.cost);
        settle(lowering, last, RULE_OPERATION, IR_NONE);
    } else {
        /* It runs only when the branch is not taken. */
        charge_rare_overhead(lowering, OVERHEAD_BRANCHES, block, &layout->jump.cost,
                             FLOW_CERTAIN / 2);
    }
}

/* Thousandths of a byte before an aligned block. Its distance from the last aligned place is known
 * only roughly, so this is the mean over the distances that are likely. */
static int64_t expected_padding(struct layout *layout)
{
    enum { BYTES_PER_BYTE_OF_ERROR = 8 }; /* see bench/tune.py */
    const struct target *target = layout->lowering->model->target;
    int64_t align = MIN(target->loop_align, 256U), step = MAX(target->shortest_insn, 1U);
    if (align <= step)
        return 0;
    int64_t guess = MAX(layout->length - layout->last_aligned, 0) / step * step;
    int64_t spread = MIN((2 + guess / BYTES_PER_BYTE_OF_ERROR) / step * step, align);
    int64_t sum = 0, weights = 0;
    for (int64_t error = -MIN(spread, guess); error <= spread; error += step) {
        int64_t gap = (align - (guess + error) % align) % align;
        int64_t weight = spread + step - (error < 0 ? -error : error);
        sum += weight *
               (error + (!target->loop_align_limit || gap <= target->loop_align_limit ? gap : 0));
        weights += weight;
    }
    return MAX(sum, 0) * ONE_OCCASION / MAX(weights, 1);
}

/* A block of a loop is aligned if it is busy, and seldom reached by falling into it. */
static bool is_aligned(const struct layout *layout, uint32_t block, uint32_t previous)
{
    const double seldom = 0.2;
    const struct flow *flow = layout->lowering->flow;
    const double *runs = layout->placement.runs;
    uint32_t loop = flow->blocks[block].loop;
    return loop != IR_NONE && runs[block] >= seldom &&
           runs[block] >= seldom * runs[flow->loops[loop].header] &&
           edge_runs(layout->lowering, &layout->placement, previous, block) <= seldom * runs[block];
}

static void pad(struct layout *layout, uint32_t block, uint32_t previous)
{
    struct lowering *lowering = layout->lowering;
    const struct flow *flow = lowering->flow;
    if (lowering->size_level == SIZE_MINSIZE || !layout->length ||
        !is_aligned(layout, block, previous))
        return;
    enum habit habit = lowering->size_level ? HABIT_SMALL_LOOP_PADDING
                       : flow_is_innermost(flow, flow->blocks[block].loop)
                           ? HABIT_LOOP_PADDING
                           : HABIT_OUTER_LOOP_PADDING;
    int64_t padding = expected_padding(layout);
    count_habit_share(lowering, habit, block, padding);
    layout->last_aligned = layout->length + padding / ONE_OCCASION;
}

/* Branch relaxation: the long form, where the short one does not reach. */
static void relax(struct layout *layout, uint32_t block, int64_t distance, int64_t reach,
                  int64_t extra_bytes)
{
    distance = distance < 0 ? -distance : distance;
    if (reach && distance > reach)
        charge_overhead(layout->lowering, OVERHEAD_BRANCHES, block,
                        &(ircost_cost){.bytes = extra_bytes, .source = IRCOST_COMPOSED});
}

/* Such a branch on zero has the bits for half the usual reach. Beyond that a comparison joins it.
 */
static bool is_past_zero_test(const struct target *target, int64_t distance)
{
    return target_tends(target, TENDENCY_FORWARD_ZERO_TEST) &&
           (distance < 0 || distance > target->branch_reach / 2);
}

static uint32_t other_successor(const struct lowering *lowering, uint32_t block, uint32_t one)
{
    const uint32_t *successors = lowering->function->blocks[block].successors;
    return successors[successors[0] == one];
}

/* Whether the branch from `block` to `exit` could become a conditional return. A short block on the
 * other side becomes conditional instead, and an unlikely edge with a copy gets a block. */
static bool may_return_itself(const struct lowering *lowering, uint32_t block, uint32_t exit)
{
    enum { LONGEST_PREDICATED = 3500, UNLIKELY = FLOW_CERTAIN / 10 * 4 }; /* as block_insns() */
    const struct block_state *state = &lowering->blocks[block];
    if (!edge_is_live(lowering, block, exit) || state->branches <= state->zero_tests ||
        lowering->function->blocks[block].successor_count != 2)
        return false;
    uint32_t other = other_successor(lowering, block, exit);
    const struct ir_block *beside = &lowering->function->blocks[other];
    if (beside->successor_count == 1 && beside->successors[0] == exit &&
        block_insns(lowering, other) < LONGEST_PREDICATED && !has_call(lowering, other))
        return false;
    return state->branches > 1 ||
           (other != block && !(edge_probability(lowering, block, exit) <= UNLIKELY &&
                                has_constant_from(lowering, exit, block)));
}

/* Of the branches to a return of one instruction, the last becomes that return, under a condition.
 * The others still need the block, and one that would have closed a loop now needs a jump. */
static void predicate_return(struct lowering *lowering, uint32_t exit)
{
    enum { ONE_INSN_OR_SO = 1500 };
    const struct flow *flow = lowering->flow;
    const struct flow_block *at = &flow->blocks[exit];
    if (!target_tends(lowering->model->target, TENDENCY_PREDICATES) ||
        ir_op(lowering->function, lowering->function->blocks[exit].end - 1) != OP_RET ||
        lowering->blocks[exit].leaves || block_insns(lowering, exit) >= ONE_INSN_OR_SO)
        return;
    uint32_t last = IR_NONE;
    for (uint32_t i = 0; i < at->predecessor_count; i++) {
        uint32_t block = at->predecessors[i];
        if ((last == IR_NONE || flow->blocks[block].order > flow->blocks[last].order) &&
            may_return_itself(lowering, block, exit))
            last = block;
    }
    if (last != IR_NONE)
        count_habit(lowering, HABIT_CONDITIONAL_RETURN, last,
                    (at->predecessor_count > 1) +
                        flow_dominates(flow, other_successor(lowering, last, exit), last));
}

static void relax_branches(struct layout *layout)
{
    struct lowering *lowering = layout->lowering;
    const struct target *target = lowering->model->target;
    int64_t longer_jump =
        price_idiom(lowering, IDIOM_JUMP_FAR).cost.bytes - layout->jump.cost.bytes;
    int64_t longer_branch = price_idiom(lowering, IDIOM_BRANCH_FAR).cost.bytes -
                            price_idiom(lowering, IDIOM_BRANCH).cost.bytes;
    for (uint32_t i = 0; i < layout->placement.count; i++) {
        uint32_t block = layout->placement.order[i];
        const struct block_state *state = &lowering->blocks[block];
        int64_t end = saturating_add(layout->starts[block], block_bytes(lowering, block));
        if (layout->jumps[block])
            relax(layout, block, layout->starts[jump_target(layout, block)] - end,
                  target->jump_reach, longer_jump);
        if (!state->branches)
            continue;
        /* Each test goes to one of the successors that the block does not fall or jump into. */
        const struct ir_block *at = &lowering->function->blocks[block];
        uint32_t next = i + 1 < layout->placement.count ? layout->placement.order[i + 1] : IR_NONE;
        for (uint32_t edge = 0, left = state->branches; left; edge++, left--) {
            uint32_t turn = edge % at->successor_count;
            if (leads_to(layout, block, turn, next) || (layout->jumps[block] && !turn))
                turn = (turn + 1) % at->successor_count;
            int64_t distance =
                layout->starts[layout->placement.stands_for[at->successors[turn]]] - end;
            relax(layout, block, distance, target->branch_reach, longer_branch);
            if (left <= state->zero_tests && is_past_zero_test(target, distance))
                charge_overhead(lowering, OVERHEAD_BRANCHES, block,
                                &(ircost_cost){.insns = 1,
                                               .bytes = target->shortest_insn,
                                               .source = IRCOST_COMPOSED});
        }
    }
}

void charge_layout(struct lowering *lowering)
{
    uint32_t count = lowering->function->block_count;
    struct layout layout = {
        .lowering = lowering,
        .placement = place_blocks(lowering),
        .jump = price_operation(lowering->model, &(struct request){.what = OP_JUMP}),
        .starts = ARENA_ARRAY(lowering->arena, int64_t, count),
        .jumps = ARENA_ARRAY(lowering->arena, bool, count),
    };

    struct block_cost *blocks = lowering->analysis->blocks;
    for (uint32_t block = 0; block < count; block++)
        blocks[block].stands_for = layout.placement.stands_for[block];
    for (uint32_t i = 0; i < layout.placement.count; i++) {
        uint32_t block = layout.placement.order[i];
        blocks[block].next =
            i + 1 < layout.placement.count ? layout.placement.order[i + 1] : IR_NONE;
        copy_branch(&layout, block);
        predicate_return(lowering, block);
        end_block(&layout, block, blocks[block].next);
        if (i)
            pad(&layout, block, layout.placement.order[i - 1]);
        layout.starts[block] = blocks[block].start = (uint32_t)MAX(layout.length, 0);
        layout.length = MIN(saturating_add(layout.length, block_bytes(lowering, block)), INT32_MAX);
    }
    if (count > 1)
        relax_branches(&layout);
}
