/* After code on wide vectors, a back end may clear their upper halves before control leaves. */
#include "model/overhead/overheads.h"

enum { NARROW_VECTOR_BITS = 128 };

/* A lane, or the two halves that a reduction begins with, may be read from memory. */
static bool only_reads_parts(const struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    bool halves =
        reduction_step(node->what) != OP_COUNT && total_bits(node->type) <= 2 * NARROW_VECTOR_BITS;
    ir_ref source = node->what == OP_EXTRACTELEMENT || halves ? node->operands[0] : IR_NONE;
    return !ir_is_constant(source) && lowering->analysis->insns[source].rule == RULE_FOLDED;
}

static bool copies_by_wide_vectors(const struct lowering *lowering, ir_ref insn)
{
    int64_t bytes;
    return lowering->analysis->insns[insn].rule == RULE_INLINE_COPY &&
           known_value(lowering, lowering->nodes[insn].operands[2], &bytes) &&
           bytes >= 2 * NARROW_VECTOR_BITS / 8;
}

static bool is_wide(struct value_type type)
{
    return type.lanes && total_bits(type) > NARROW_VECTOR_BITS;
}

/* Returns whether upper halves are in use after the instruction. */
static bool visit(struct lowering *lowering, ir_ref insn, bool in_use)
{
    const struct node *node = &lowering->nodes[insn];
    bool returns = node->what == OP_RET && !lowering->blocks[node->block].leaves;
    /* A wide result needs the upper halves as they are. */
    if (returns && node->operand_count && is_wide(result_type(lowering, node->operands[0])))
        return false;
    in_use |= (is_wide(node->type) && lowering->analysis->insns[insn].rule != RULE_FOLDED &&
               !only_reads_parts(lowering, insn)) ||
              copies_by_wide_vectors(lowering, insn);
    if (!returns && !node->calls)
        return in_use;
    count_habit(lowering, HABIT_WIDE_VECTOR_EXIT, node->block, in_use);
    return false;
}

void count_wide_vector_exits(struct lowering *lowering)
{
    const struct ir_function *function = lowering->function;
    bool in_use = false;
    if (lowering->model->target->registers[REGISTER_VECTOR].bits <= NARROW_VECTOR_BITS)
        return;
    for (uint32_t i = 0; i < lowering->flow->reachable_count; i++) {
        uint32_t block = lowering->flow->order[i];
        for (ir_ref insn = function->blocks[block].first;
             lowering->blocks[block].live && insn < function->blocks[block].end; insn++)
            in_use = visit(lowering, insn, in_use);
    }
}
