/* After code on wide vectors, a back end may clear their upper halves before control leaves. */
#include "model/lower/full_width.h"
#include "model/lower/unroll.h"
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

static bool is_wide_value(const struct lowering *lowering, ir_ref value)
{
    struct value_type type = result_type(lowering, value);
    return is_wide(is_halved(lowering->function, value) ? with_lanes(type, 2U * type.lanes) : type);
}

/* `used_in` is the block in which upper halves were last put to use, or IR_NONE if they are clear.
 * Only within that block is the clearing certain. Returns the same for after the instruction. */
static uint32_t visit(struct lowering *lowering, ir_ref insn, uint32_t used_in)
{
    const struct model *model = lowering->model;
    const struct node *node = &lowering->nodes[insn];
    bool returns = node->what == OP_RET && !lowering->blocks[node->block].leaves;
    /* A wide result needs the upper halves as they are. */
    if (returns && node->operand_count && is_wide_value(lowering, node->operands[0]) &&
        !is_returned_in_memory(lowering, result_type(lowering, node->operands[0])))
        return IR_NONE;
    if ((is_wide(node->type) && lowering->analysis->insns[insn].rule != RULE_FOLDED &&
         !only_reads_parts(lowering, insn)) ||
        copies_by_wide_vectors(lowering, insn))
        used_in = node->block;
    if (!returns && !node->calls)
        return used_in;
    const struct row *row =
        returns && used_in == node->block
            ? model_row(
                  model, IDIOM_OPERATION(IDIOM_VECTOR_EXIT),
                  with_lanes(integer_type(32), model->target->registers[REGISTER_VECTOR].bits / 32),
                  NO_TYPE)
            : NULL;
    if (row)
        charge_overhead(lowering, OVERHEAD_ARGUMENTS, node->block,
                        &(ircost_cost){.insns = row->size.insns,
                                       .bytes = row->size.bytes,
                                       .source = (ircost_source)row->source});
    else
        count_habit(lowering, HABIT_WIDE_VECTOR_EXIT, node->block, used_in != IR_NONE);
    return IR_NONE;
}

void count_wide_vector_exits(struct lowering *lowering)
{
    const struct ir_function *function = lowering->function;
    uint32_t used_in = IR_NONE;
    if (lowering->model->target->registers[REGISTER_VECTOR].bits <= NARROW_VECTOR_BITS)
        return;
    for (ir_ref argument = 0; lowering->has_vectors && argument < function->argument_count;
         argument++)
        if (is_wide_value(lowering, argument))
            used_in = 0;
    for (uint32_t i = 0; i < lowering->flow->reachable_count; i++) {
        uint32_t block = lowering->flow->order[i];
        for (ir_ref insn = function->blocks[block].first;
             lowering->blocks[block].live && insn < function->blocks[block].end; insn++)
            used_in = visit(lowering, insn, used_in);
    }
}
