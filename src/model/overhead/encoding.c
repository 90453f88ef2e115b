/* Short encodings reach only some integer registers, so an instruction on any other is longer. */
#include "model/overhead/overheads.h"

static register_set integer_registers(const struct liveness *liveness,
                                      const struct allocation *allocation, ir_ref value)
{
    ir_ref holder = liveness->values[value].holder;
    return liveness->values[holder].bank == BANK_INTEGER ? allocation->held[holder] : 0;
}

static enum habit long_form_of(const struct node *node, bool is_word, register_set read)
{
    if (ir_is_access(node->what))
        return is_word ? HABIT_HIGH_ACCESS : HABIT_HIGH_NARROW_ACCESS;
    if (!is_word)
        return HABIT_HIGH_NARROW_OTHER;
    return (node->what == OP_ADD || node->what == OP_GEP) && !(read & (read - 1))
               ? HABIT_HIGH_SUM
               : HABIT_HIGH_OTHER;
}

static bool is_word(const struct lowering *lowering, struct value_type type)
{
    return is_scalar_integer(type) && type.bits == lowering->model->widest_integer;
}

static void count_long_form(struct lowering *lowering, const struct liveness *liveness,
                            const struct allocation *allocation, ir_ref insn)
{
    enum { LONGEST_JUDGED = 8 }; /* instructions; a longer row has temporaries of its own */
    const struct node *node = &lowering->nodes[insn];
    const struct insn_cost *cost = &lowering->analysis->insns[insn];
    if (!cost->cost.insns || node->calls || node->copies || node->what == OP_RET ||
        !cost->input_count || cost->cost.insns > LONGEST_JUDGED ||
        cost->cost.bytes >= cost->cost.insns * lowering->model->long_form)
        return;
    const struct input *inputs = lowering->analysis->inputs.items + cost->first_input;
    register_set read = allocation->borrowed[insn];
    for (uint32_t i = 0; i < cost->input_count; i++)
        read |= integer_registers(liveness, allocation, inputs[i].value);
    if (!((integer_registers(liveness, allocation, insn) | read) & ~allocation->shorts))
        return;
    struct value_type type = node->type.kind ? node->type : result_type(lowering, inputs[0].value);
    count_habit(lowering, long_form_of(node, is_word(lowering, type), read), node->block, 1);
}

static void count_long_constants(struct lowering *lowering, const struct liveness *liveness,
                                 const struct allocation *allocation)
{
    for (uint32_t at = 0; at < lowering->shared.count; at++) {
        const struct shared_use *use = &lowering->shared.items[at];
        if (use->kind == SHARED_PHI_INPUT && use->cost.bytes < lowering->model->long_form &&
            (integer_registers(liveness, allocation, use->user) & ~allocation->shorts))
            count_habit(lowering, HABIT_HIGH_NARROW_OTHER, use->block, 1);
    }
}

void charge_encodings(struct lowering *lowering, const struct liveness *liveness,
                      const struct allocation *allocation)
{
    const struct ir_function *function = lowering->function;
    if (!allocation->shorts || !(allocation->used & ~allocation->shorts))
        return;
    for (ir_ref insn = function->argument_count; insn < function->insn_count; insn++)
        count_long_form(lowering, liveness, allocation, insn);
    count_long_constants(lowering, liveness, allocation);
    /* Each is stepped, and is the address of an access. */
    count_habit(lowering, HABIT_HIGH_ACCESS, 0, allocation->long_counters);
}
