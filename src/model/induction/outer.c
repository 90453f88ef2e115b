#include "model/induction/outer.h"

#include "model/induction/setup.h"

/* Returns the phi that the start of `form` follows from in the outer loop; or IR_NONE. */
static ir_ref find_outer_form(const struct recurrences *around, const struct affine *form,
                              struct affine *outer)
{
    ir_ref phi = IR_NONE;
    *outer = affine_constant(form->bits, form->constant);
    for (const struct affine_term *term = form->terms; term < form->terms + form->term_count;
         term++) {
        const struct recurrence *found = recurrence_of(around, term->value);
        if (found ? term->by != IR_NONE || found->form.moving_base != IR_NONE ||
                        !affine_add(outer, term->times, &found->form)
                  : loop_defines(around->flow, around->loop, term->value) ||
                        loop_defines(around->flow, around->loop, term->by) ||
                        !affine_add_term(outer, 1, term))
            return IR_NONE;
        phi = found ? found->phi : phi;
    }
    return outer->step.times ? phi : IR_NONE;
}

static uint32_t add_stepping_register(struct lowering *lowering, uint32_t loop,
                                      const struct affine *form)
{
    const struct flow_loop *facts = &lowering->flow->loops[loop];
    uint32_t before = lowering->flow->blocks[facts->header].dominator;
    uint32_t added = add_loop_register(lowering, loop, form);
    lowering->added.items[added - 1].has_step = form->step.value == IR_NONE;
    set_up_register(lowering, before, form, false);
    if (form->step.value != IR_NONE && (form->step.times != 1 || form->step.by != IR_NONE)) {
        uint32_t *step = map_slot(lowering->arena, &lowering->seen,
                                  hash_mix(hash_mix(key_of(KEY_OUTER_STEP, loop), form->step.value),
                                           (uint64_t)form->step.times));
        if (*step == MAP_ABSENT) {
            *step = add_loop_register(lowering, loop, NULL);
            set_up_term(lowering, before, &form->step, true);
        }
    } else {
        need_before_loop(lowering, facts->latch, form->step.value);
    }
    struct quote sum = price_operation(
        lowering->model, &(struct request){.what = OP_ADD,
                                           .size_level = (uint8_t)lowering->size_level,
                                           .type = lowering->model->word,
                                           .has_immediate = form->step.value == IR_NONE,
                                           .immediate = form->step.times});
    charge_overhead(lowering, OVERHEAD_LOOP_SETUP, facts->latch, &sum.cost);
    return added;
}

struct outer_register step_outside(struct lowering *lowering, struct recurrences *around,
                                   uint32_t loop, const struct affine *form)
{
    uint32_t parent = lowering->flow->loops[loop].parent;
    if (parent == IR_NONE || lowering->flow->loops[parent].latch == IR_NONE || !form->term_count ||
        (is_plain_value(form) && ir_op(lowering->function, form->terms[0].value) == OP_PHI))
        return (struct outer_register){0};
    if (around->loop != parent)
        recurrences_find(around, parent);
    struct affine outer;
    ir_ref phi = find_outer_form(around, form, &outer);
    if (phi == IR_NONE)
        return (struct outer_register){0};
    uint64_t key = hash_mix(key_of(KEY_OUTER_REGISTER, parent), affine_hash(&outer));
    uint32_t added = map_get(&lowering->seen, key);
    if (added == MAP_ABSENT) {
        added = add_stepping_register(lowering, parent, &outer);
        *map_slot(lowering->arena, &lowering->seen, key) = added;
    }
    return (struct outer_register){added, phi};
}
