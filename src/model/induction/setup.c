#include "model/induction/setup.h"

#include "model/lower/constants.h"

void need_before_loop(struct lowering *lowering, uint32_t block, ir_ref value)
{
    if (value == IR_NONE)
        return;
    value = resolve(lowering, value, NULL);
    if (is_rebuilt(lowering, value)) {
        need_constant(lowering, lowering->function->blocks[block].end - 1, block, value,
                      SHARED_OPERAND);
        return;
    }
    lowering->nodes[value].needed = true;
    if (flow_dominates(lowering->flow, lowering->nodes[value].block, block))
        VECTOR_PUSH(lowering->arena, lowering->setup_reads, (struct setup_read){value, block});
}

uint32_t add_loop_register(struct lowering *lowering, uint32_t loop, const struct affine *start)
{
    ir_ref value =
        start && is_plain_value(start) ? resolve(lowering, start->terms[0].value, NULL) : IR_NONE;
    VECTOR_PUSH(
        lowering->arena, lowering->added,
        (struct added_register){loop, is_rebuilt(lowering, value) ? IR_NONE : value, false});
    lowering->loop_registers[loop]++;
    return lowering->added.count;
}

void read_added(struct lowering *lowering, ir_ref insn, uint32_t number)
{
    if (number)
        VECTOR_PUSH(lowering->arena, lowering->added_reads, (struct added_read){insn, number - 1});
}

void charge_setup(struct lowering *lowering, uint32_t block, enum opcode op,
                  const int64_t *immediate)
{
    struct quote quote = price_operation(
        lowering->model, &(struct request){.what = (operation)op,
                                           .size_level = (uint8_t)lowering->size_level,
                                           .type = lowering->model->word,
                                           .has_immediate = immediate != NULL,
                                           .immediate = immediate ? *immediate : 0});
    charge_before_loop(lowering, OVERHEAD_LOOP_SETUP, block, &quote.cost);
}

static bool add_shifted(struct lowering *lowering, uint32_t block, int64_t shift)
{
    const struct model *model = lowering->model;
    const struct row *row = model_shape_row(model, model->named_shapes[NAMED_SHIFTED_SUM],
                                            model->word, NO_TYPE, &shift, lowering->size_level);
    if (row) {
        ircost_cost cost = row_cost(row);
        charge_before_loop(lowering, OVERHEAD_LOOP_SETUP, block, &cost);
    }
    return row != NULL;
}

void set_up_term(struct lowering *lowering, uint32_t block, const struct affine_term *term,
                 bool first)
{
    uint64_t size = magnitude(term->times);
    int64_t shift = __builtin_ctzll(size);
    need_before_loop(lowering, block, term->value);
    need_before_loop(lowering, block, term->by);
    if (term->by != IR_NONE || size >> shift != 1)
        charge_setup(lowering, block, OP_MUL, NULL);
    else if (shift && !first && add_shifted(lowering, block, shift))
        return;
    else if (shift)
        charge_setup(lowering, block, OP_SHL, &shift);
    if (!first)
        charge_setup(lowering, block, OP_ADD, NULL);
}

void set_up_register(struct lowering *lowering, uint32_t block, const struct affine *form,
                     bool loaded)
{
    uint32_t first = 0;
    while (first + 1 < form->term_count && form->terms[first].times != 1)
        first++;
    for (uint32_t at = 0; at < form->term_count; at++)
        set_up_term(lowering, block, &form->terms[at], at == first);
    if (form->term_count && form->constant) {
        charge_setup(lowering, block, OP_ADD, &form->constant);
    } else if (form->term_count == 1 && form->terms[0].times < 0) {
        charge_setup(lowering, block, OP_SUB, NULL);
    } else if (!form->term_count && !loaded) {
        struct quote quote = price_constant(lowering->model, lowering->model->word, form->constant,
                                            lowering->size_level);
        charge_before_loop(lowering, OVERHEAD_LOOP_SETUP, block, &quote.cost);
    }
}
