#include "model/overhead/short_floats.h"

static bool has_conversions(const struct lowering *lowering, struct value_type type)
{
    const struct row *row = same_type(type, float_type(16))
                                ? model_row(lowering->model, OP_FPEXT, float_type(32), type)
                                : NULL;
    return row && !row->calls;
}

static bool computes_as_single(const struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    return !node->calls &&
           ((node->what >= OP_FADD && node->what <= OP_FDIV) || node->what == OP_SQRT ||
            node->what == OP_FMA || node->what == OP_FMULADD || node->what == OP_FCMP ||
            (node->what >= OP_FPTRUNC && node->what <= OP_SITOFP) ||
            (node->what >= OP_MINNUM && node->what <= OP_MAXIMUMNUM) ||
            node->what == OP_FPTOSI_SAT || node->what == OP_FPTOUI_SAT);
}

bool is_converted_in_place(const struct lowering *lowering, ir_ref value)
{
    uint32_t count = flow_user_count(lowering->flow, value);
    if (!count || !has_conversions(lowering, result_type(lowering, value)))
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (!computes_as_single(lowering, flow_users(lowering->flow, value)[i]))
            return false;
    return true;
}

bool return_short_float(struct lowering *lowering, uint32_t block, ir_ref value)
{
    struct value_type type = result_type(lowering, value);
    if (type.bits != 16 || ir_op(lowering->function, value) == OP_ARGUMENT ||
        ir_is_call(ir_op(lowering->function, value)))
        return false;
    if (has_conversions(lowering, type) && computes_as_single(lowering, value))
        return true;
    const struct row *row =
        model_row(lowering->model, IDIOM_OPERATION(IDIOM_SHORT_RESULT), type, NO_TYPE);
    if (!row)
        return false;
    ircost_cost cost = row_cost(row);
    charge_overhead(lowering, OVERHEAD_ARGUMENTS, block, &cost);
    return true;
}
