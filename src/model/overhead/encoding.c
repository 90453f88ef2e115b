/* Short encodings reach only some integer registers, so an instruction on any other is longer. */
#include "model/lower/constants.h"
#include "model/overhead/overheads.h"

struct encoder {
    struct lowering *lowering;
    const struct liveness *liveness;
    const struct allocation *allocation;
};

static register_set integer_registers(const struct encoder *encoder, ir_ref value)
{
    ir_ref holder = encoder->liveness->values[value].holder;
    return encoder->liveness->values[holder].bank == BANK_INTEGER
               ? encoder->allocation->held[holder]
               : 0;
}

static bool is_high(const struct encoder *encoder, register_set registers)
{
    return (registers & ~encoder->allocation->shorts) != 0;
}

static bool compares(operation what)
{
    return what == OP_BR || what == OP_SELECT || (what >= OP_SMIN && what <= OP_UMAX);
}

static enum habit long_form_of(const struct encoder *encoder, ir_ref insn, struct value_type type,
                               register_set read)
{
    const struct lowering *lowering = encoder->lowering;
    operation what = lowering->nodes[insn].what;
    bool is_word = is_scalar_integer(type) && type.bits >= lowering->model->widest_integer;
    bool adds = what == OP_ADD || what == OP_GEP, reads_two = (read & (read - 1)) != 0;
    if (ir_is_access(what))
        return is_word ? HABIT_HIGH_ACCESS : HABIT_HIGH_NARROW_ACCESS;
    if (!is_word)
        return HABIT_HIGH_NARROW_OTHER;
    if (adds && !reads_two)
        return HABIT_HIGH_SUM;
    return reads_two && (compares(what) || (adds && overwritten_operand(lowering, encoder->liveness,
                                                                        insn) != IR_NONE))
               ? HABIT_HIGH_TWO_ADDRESS
               : HABIT_HIGH_OTHER;
}

static register_set registers_read(const struct encoder *encoder, ir_ref insn)
{
    const struct analysis *analysis = encoder->lowering->analysis;
    const struct input *inputs = analysis->inputs.items + analysis->insns[insn].first_input;
    register_set read = encoder->allocation->borrowed[insn];
    for (uint32_t i = 0; i < analysis->insns[insn].input_count; i++)
        if (!encoder->lowering->nodes[insn].reads_added ||
            analysis->insns[inputs[i].value].rule != RULE_INDUCTION)
            read |= integer_registers(encoder, inputs[i].value);
    return read;
}

static void count_long_form(const struct encoder *encoder, ir_ref insn)
{
    enum { LONGEST_JUDGED = 8 }; /* instructions; a longer row has temporaries of its own */
    struct lowering *lowering = encoder->lowering;
    const struct node *node = &lowering->nodes[insn];
    const struct insn_cost *cost = &lowering->analysis->insns[insn];
    if (!cost->cost.insns || node->calls || node->copies || node->what == OP_RET ||
        !cost->input_count || cost->cost.insns > LONGEST_JUDGED ||
        cost->cost.bytes >= cost->cost.insns * lowering->model->long_form)
        return;
    register_set read = registers_read(encoder, insn);
    if (!is_high(encoder, integer_registers(encoder, insn) | read))
        return;
    struct value_type type =
        node->type.kind
            ? node->type
            : result_type(lowering, lowering->analysis->inputs.items[cost->first_input].value);
    /* A branch on zero that has no long form becomes a long comparison and a branch. */
    bool splits = node->what == OP_BR && lowering->blocks[node->block].zero_tests &&
                  cost->cost.insns == 1 &&
                  target_tends(lowering->model->target, TENDENCY_FORWARD_ZERO_TEST);
    count_habit(lowering, long_form_of(encoder, insn, type, read), node->block,
                1 + (splits || encoder->liveness->values[insn].registers == 2));
}

static void count_long_constants(const struct encoder *encoder)
{
    struct lowering *lowering = encoder->lowering;
    for (uint32_t at = 0; at < lowering->shared.count; at++) {
        const struct shared_use *use = &lowering->shared.items[at];
        if (use->is_built && use->cost.bytes < lowering->model->long_form &&
            is_high(encoder, use->kind == SHARED_PHI_INPUT ? integer_registers(encoder, use->user)
                                                           : encoder->allocation->constants[at]))
            count_habit(lowering, HABIT_HIGH_CONSTANT, use->block, 1);
    }
}

static void count_long_stacked(const struct encoder *encoder, const struct transfers *transfers)
{
    struct lowering *lowering = encoder->lowering;
    for (uint32_t at = 0; at < transfers->stacked.count; at++) {
        const struct stacked_value *stacked = &transfers->stacked.items[at];
        uint32_t block = lowering->nodes[stacked->at].block;
        if (!is_high(encoder, encoder->allocation->carriers[at]))
            continue;
        count_habit(lowering, HABIT_HIGH_ACCESS, block, !stacked->paired);
        count_habit(lowering, HABIT_HIGH_CONSTANT, block, is_rebuilt(lowering, stacked->value));
    }
}

static void count_long_steps(const struct encoder *encoder)
{
    struct lowering *lowering = encoder->lowering;
    for (uint32_t at = 0; at < lowering->added.count; at++) {
        const struct added_register *added = &lowering->added.items[at];
        if (added->has_step && is_high(encoder, encoder->allocation->added[at]))
            count_habit(lowering, HABIT_HIGH_SUM, lowering->flow->loops[added->loop].header, 1);
    }
}

void charge_encodings(struct lowering *lowering, const struct liveness *liveness,
                      const struct transfers *transfers, const struct allocation *allocation)
{
    const struct ir_function *function = lowering->function;
    const struct encoder encoder = {lowering, liveness, allocation};
    if (!allocation->shorts || !is_high(&encoder, allocation->used))
        return;
    for (ir_ref insn = function->argument_count; insn < function->insn_count; insn++)
        count_long_form(&encoder, insn);
    count_long_constants(&encoder);
    count_long_stacked(&encoder, transfers);
    count_long_steps(&encoder);
}
