/* What the choice of registers costs, short of spills: copies for phis, and copies before
 * operations that overwrite an operand. */
#include "model/lower/constants.h"
#include "model/overhead/liveness.h"
#include "model/overhead/overheads.h"
#include "model/price/habit.h"

static bool is_critical(const struct lowering *lowering, uint32_t from)
{
    return lowering->function->blocks[from].successor_count > 1 &&
           lowering->blocks[from].only_edge == IR_NONE;
}

/* Returns whether the input is sure to need a copy of its own on the edge. */
static bool copy_input(struct lowering *lowering, const struct liveness *liveness, ir_ref phi,
                       ir_ref input, uint32_t from)
{
    const struct live_value *live = &liveness->values[input];
    uint32_t share = edge_probability(lowering, from, lowering->nodes[phi].block);
    if (live->overlaps_phi) {
        count_rare_habit(lowering, HABIT_PHI_CONFLICT, from, liveness->values[phi].registers,
                         share);
    } else {
        count_habit(lowering, HABIT_PHI_COPY, from, liveness->values[phi].registers);
    }
    return live->overlaps_phi;
}

/* One copy, made early, serves every edge that brings the same value. */
static bool repeats_earlier_input(const struct node *phi, uint32_t input)
{
    enum { MOST_SEARCHED = 8 };
    for (uint32_t i = input > MOST_SEARCHED ? input - MOST_SEARCHED : 0; i < input; i++)
        if (phi->operands[i] == phi->operands[input])
            return true;
    return false;
}

static void copy_into_phi(struct lowering *lowering, const struct liveness *liveness, ir_ref phi,
                          uint32_t *split_for)
{
    const struct node *node = &lowering->nodes[phi];
    const uint32_t *from = ir_phi_blocks(lowering->function, phi);
    bool returns =
        ir_op(lowering->function, lowering->function->blocks[node->block].end - 1) == OP_RET;
    for (uint32_t i = 0; i < node->operand_count; i++) {
        if (!edge_is_live(lowering, from[i], node->block) || (i && from[i] == from[i - 1]))
            continue;
        if (is_zero_already(lowering, phi, from[i], node->operands[i]))
            continue;
        if (!is_rebuilt(lowering, node->operands[i])) {
            ir_ref input = liveness->values[node->operands[i]].holder;
            if (input == phi || repeats_earlier_input(node, i) ||
                !copy_input(lowering, liveness, phi, input, from[i]))
                continue;
        }
        if (returns && is_critical(lowering, from[i]) && split_for[from[i]] != node->block + 1 &&
            !repeats_earlier_input(node, i)) {
            split_for[from[i]] = node->block + 1;
            count_habit(lowering, HABIT_RETURN_EDGE, from[i], 1);
        }
    }
}

static bool overwrites_live_operand(const struct lowering *lowering,
                                    const struct liveness *liveness, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    const struct insn_cost *cost = &lowering->analysis->insns[insn];
    if (overwritten_operand(lowering, liveness, insn) != IR_NONE)
        return false;
    /* Nor does a value that came from the first instruction of several need keeping. */
    return cost->input_count && cost->cost.insns <= node->keeps->size.insns;
}

static void keep_operand(struct lowering *lowering, ir_ref insn)
{
    const struct row *row = lowering->nodes[insn].keeps;
    const struct row *move =
        model_row(lowering->model, IDIOM_OPERATION(IDIOM_MOVE), row->type, NO_TYPE);
    ircost_cost cost = {.insns = row->keep.insns, .bytes = row->keep.bytes};
    if (move)
        cost.throughput = (int64_t)move->throughput * row->keep.insns;
    charge_cost(lowering, insn, &cost, row->keep.insns ? move : NULL, row->keep.insns);
}

void charge_copies(struct lowering *lowering, const struct liveness *liveness)
{
    const struct ir_function *function = lowering->function;
    uint32_t *split_for = ARENA_ARRAY(lowering->arena, uint32_t, function->block_count);
    for (ir_ref insn = function->argument_count; insn < function->insn_count; insn++) {
        const struct node *node = &lowering->nodes[insn];
        if (is_kept_phi(lowering, insn))
            copy_into_phi(lowering, liveness, insn, split_for);
        else if (node->keeps && overwrites_live_operand(lowering, liveness, insn))
            keep_operand(lowering, insn);
    }
    for (uint32_t at = 0; at < lowering->added.count; at++) {
        const struct added_register *added = &lowering->added.items[at];
        uint32_t header = lowering->flow->loops[added->loop].header;
        if (added->copy_of != IR_NONE && is_live_in_block(liveness, added->copy_of, header))
            count_habit(lowering, HABIT_PHI_CONFLICT, lowering->flow->blocks[header].dominator, 1);
    }
}
