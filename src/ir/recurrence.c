/* Finds the values that step in a loop: first the header's phis, by following each one's next
 * value back to the phi itself, and then, in order, whatever is linear in those. */
#include "ir/recurrence.h"

#include "ir/alias.h"

/* Instructions between a phi and its next value; unrolled loops have one for each copy. */
enum { LONGEST_STEP_CHAIN = 64 };

struct recurrences recurrences_new(struct arena *arena, const struct flow *flow, uint64_t widths)
{
    return (struct recurrences){.arena = arena,
                                .flow = flow,
                                .widths = widths,
                                .places = ARENA_ARRAY(arena, uint32_t, flow->function->insn_count)};
}

bool loop_leaves_only_at_latch(const struct flow *flow, uint32_t loop)
{
    const struct flow_loop *facts = &flow->loops[loop];
    for (uint32_t at = 0; at < facts->block_count; at++) {
        const struct ir_block *block = &flow->function->blocks[facts->blocks[at]];
        for (uint32_t edge = 0; edge < block->successor_count; edge++)
            if (facts->blocks[at] != facts->latch &&
                !flow_in_loop(flow, loop, block->successors[edge]))
                return false;
    }
    return facts->latch != IR_NONE;
}

ir_ref loop_phi_input(const struct flow *flow, uint32_t loop, ir_ref phi, bool inside)
{
    const struct ir_function *function = flow->function;
    ir_ref found = IR_NONE;
    for (uint32_t at = 0; at < function->insns[phi].operand_count; at++) {
        ir_ref value = ir_operands(function, phi)[at];
        if (flow_in_loop(flow, loop, ir_phi_blocks(function, phi)[at]) != inside)
            continue;
        if (found != IR_NONE && found != value)
            return IR_NONE;
        found = value;
    }
    return found;
}

static bool varies(const struct recurrences *recurrences, ir_ref value)
{
    return loop_defines(recurrences->flow, recurrences->loop, value);
}

static bool is_followed(const struct recurrences *recurrences, ir_ref value)
{
    struct value_type type = ir_value_type(recurrences->flow->function, value);
    return is_scalar_integer(type) && type.bits - 1 < 64 &&
           (recurrences->widths >> (type.bits - 1) & 1);
}

static void record(struct recurrences *recurrences, ir_ref value, ir_ref phi,
                   const struct affine *form)
{
    if (!form->step.times)
        return;
    VECTOR_PUSH(recurrences->arena, recurrences->found,
                ((struct recurrence){.value = value, .phi = phi, .form = *form}));
    recurrences->places[value] = recurrences->found.count;
}

/* The latest term of `form` that the loop computes, other than the phi; or NULL. */
static const struct affine_term *unopened_term(const struct recurrences *recurrences,
                                               const struct affine *form, ir_ref phi)
{
    for (uint32_t at = form->term_count; at-- > 0;)
        if (form->terms[at].value != phi && varies(recurrences, form->terms[at].value))
            return &form->terms[at];
    return NULL;
}

/* `next` less `phi`, if the loop adds nothing else that changes. */
static bool find_increase(const struct recurrences *recurrences, ir_ref phi, ir_ref next,
                          struct affine *increase)
{
    const struct ir_function *function = recurrences->flow->function;
    *increase = affine_of_value(function, next);
    for (uint32_t length = 0; length < LONGEST_STEP_CHAIN; length++) {
        const struct affine_term *unopened = unopened_term(recurrences, increase, phi);
        if (!unopened) {
            struct affine_term own = {.value = phi, .by = IR_NONE, .times = 1};
            return affine_add_term(increase, -1, &own);
        }
        struct affine_term term = *unopened;
        struct affine parts;
        if (term.widening != WIDEN_NONE || !linear_parts(function, term.value, &parts) ||
            !affine_add_term(increase, -1, &term) || !affine_add(increase, term.times, &parts))
            return false;
    }
    return false;
}

static struct affine first_value(const struct recurrences *recurrences, ir_ref phi)
{
    ir_ref first = loop_phi_input(recurrences->flow, recurrences->loop, phi, false);
    return affine_of_value(recurrences->flow->function, first == IR_NONE ? phi : first);
}

static void follow_phi(struct recurrences *recurrences, ir_ref phi)
{
    ir_ref next = loop_phi_input(recurrences->flow, recurrences->loop, phi, true);
    struct affine increase;
    if (next == IR_NONE || !is_followed(recurrences, phi) ||
        !find_increase(recurrences, phi, next, &increase) ||
        increase.term_count + (increase.constant != 0) != 1 ||
        (increase.term_count && varies(recurrences, increase.terms[0].value)))
        return;
    struct affine form = first_value(recurrences, phi);
    form.no_wrap &= increase.no_wrap;
    if (increase.term_count)
        form.step = increase.terms[0];
    else
        form.step.times = increase.constant;
    record(recurrences, phi, phi, &form);
}

/* A phi that holds what another variable was one iteration ago steps too. */
static void follow_lagging_phi(struct recurrences *recurrences, ir_ref phi)
{
    const struct ir_function *function = recurrences->flow->function;
    ir_ref next = loop_phi_input(recurrences->flow, recurrences->loop, phi, true);
    const struct recurrence *leader = next == IR_NONE ? NULL : recurrence_of(recurrences, next);
    if (!leader || recurrence_of(recurrences, phi))
        return;
    struct affine form = first_value(recurrences, phi);
    struct affine gap = form;
    form.step = leader->form.step;
    form.no_wrap = 0;
    if (!affine_add_term(&gap, 1, &form.step) || !affine_add(&gap, -1, &leader->form))
        return;
    affine_expand(function, &gap);
    if (!gap.term_count && !gap.constant)
        record(recurrences, phi, phi, &form);
}

static void extend_term(struct affine_term *term, enum widening widening)
{
    if (term->value != IR_NONE && term->widening == WIDEN_NONE)
        term->widening = (uint8_t)widening;
    if (term->by != IR_NONE && term->by_widening == WIDEN_NONE)
        term->by_widening = (uint8_t)widening;
}

/* Extension distributes over a sum only if the sum does not wrap. */
static bool widen(const struct affine *narrow, uint32_t bits, enum widening widening,
                  struct affine *wide)
{
    if (!(narrow->no_wrap & (widening == WIDEN_SIGN ? IR_NSW : IR_NUW)))
        return false;
    *wide = affine_constant(bits, narrow->constant);
    wide->no_wrap = widening == WIDEN_SIGN ? IR_NSW : IR_NSW | IR_NUW;
    wide->step = narrow->step;
    extend_term(&wide->step, widening);
    for (uint32_t at = 0; at < narrow->term_count; at++) {
        struct affine_term term = narrow->terms[at];
        extend_term(&term, widening);
        affine_add_term(wide, 1, &term);
    }
    return true;
}

static bool cast_form(const struct ir_function *function, ir_ref cast, const struct affine *from,
                      struct affine *form)
{
    uint32_t bits = ir_value_type(function, cast).bits;
    enum opcode op = ir_op(function, cast);
    if (op == OP_TRUNC) {
        *form = affine_constant(bits, 0);
        form->no_wrap = 0;
        return affine_add(form, 1, from);
    }
    if (op == OP_ZEXT && widen(from, bits, WIDEN_ZERO, form))
        return true;
    return (op == OP_SEXT || (function->insns[cast].flags & IR_NNEG)) &&
           widen(from, bits, WIDEN_SIGN, form);
}

static bool multiply_term(const struct affine_term *term, ir_ref factor,
                          struct affine_term *product)
{
    *product = *term;
    if (term->value == IR_NONE)
        product->value = factor;
    else
        product->by = factor;
    return term->by == IR_NONE;
}

/* `from` times a value that does not change. */
static bool product_form(const struct affine *from, ir_ref factor, uint32_t flags,
                         struct affine *form)
{
    *form = affine_constant(from->bits, 0);
    form->no_wrap = (uint8_t)(from->no_wrap & flags);
    struct affine_term product = {.value = factor, .by = IR_NONE, .times = from->constant};
    affine_add_term(form, 1, &product);
    for (uint32_t at = 0; at < from->term_count; at++)
        if (!multiply_term(&from->terms[at], factor, &product) ||
            !affine_add_term(form, 1, &product))
            return false;
    return multiply_term(&from->step, factor, &form->step);
}

static bool add_part(const struct recurrences *recurrences, const struct affine_term *part,
                     struct affine *form)
{
    if (!varies(recurrences, part->value))
        return affine_add_term(form, 1, part);
    const struct recurrence *operand = recurrence_of(recurrences, part->value);
    if (!operand) {
        form->moving_base = part->value;
        return ir_type_of(recurrences->flow->function, part->value)->kind == IR_TYPE_POINTER;
    }
    struct affine wide;
    if (part->widening == WIDEN_NONE)
        return affine_add(form, part->times, &operand->form);
    return widen(&operand->form, form->bits, part->widening, &wide) &&
           affine_add(form, part->times, &wide);
}

/* `stepping` is one of the instruction's operands. */
static bool find_form(const struct recurrences *recurrences, ir_ref insn,
                      const struct recurrence *stepping, struct affine *form)
{
    const struct ir_function *function = recurrences->flow->function;
    enum opcode op = ir_op(function, insn);
    if (op == OP_TRUNC || op == OP_SEXT || op == OP_ZEXT)
        return cast_form(function, insn, &stepping->form, form);
    struct affine parts;
    if (!linear_parts(function, insn, &parts)) {
        if (op != OP_MUL)
            return false;
        const ir_ref *operands = ir_operands(function, insn);
        ir_ref factor = operands[operands[0] == stepping->value];
        return !varies(recurrences, factor) &&
               product_form(&stepping->form, factor, function->insns[insn].flags, form);
    }
    *form = affine_constant(parts.bits, parts.constant);
    form->no_wrap = parts.no_wrap;
    for (uint32_t at = 0; at < parts.term_count; at++)
        if (!add_part(recurrences, &parts.terms[at], form))
            return false;
    return true;
}

static void follow_insn(struct recurrences *recurrences, ir_ref insn)
{
    const struct ir_function *function = recurrences->flow->function;
    const struct recurrence *stepping = NULL;
    for (uint32_t at = 0; at < function->insns[insn].operand_count && !stepping; at++)
        stepping = recurrence_of(recurrences, ir_operands(function, insn)[at]);
    struct affine form;
    if (stepping && is_followed(recurrences, insn) && find_form(recurrences, insn, stepping, &form))
        record(recurrences, insn, stepping->phi, &form);
}

void recurrences_find(struct recurrences *recurrences, uint32_t loop)
{
    const struct ir_function *function = recurrences->flow->function;
    const struct flow_loop *facts = &recurrences->flow->loops[loop];
    while (recurrences->found.count)
        recurrences->places[recurrences->found.items[--recurrences->found.count].value] = 0;
    recurrences->loop = loop;
    ir_ref first = function->blocks[facts->header].first;
    for (ir_ref phi = first; ir_op(function, phi) == OP_PHI; phi++)
        follow_phi(recurrences, phi);
    if (!recurrences->found.count)
        return;
    for (ir_ref phi = first; ir_op(function, phi) == OP_PHI; phi++)
        follow_lagging_phi(recurrences, phi);
    for (uint32_t at = 0; at < facts->block_count; at++) {
        const struct ir_block *block = &function->blocks[facts->blocks[at]];
        for (ir_ref insn = block->first; insn < block->end; insn++)
            if (ir_op(function, insn) != OP_PHI)
                follow_insn(recurrences, insn);
    }
}

struct affine address_form(const struct recurrences *recurrences, ir_ref access)
{
    const struct ir_function *function = recurrences->flow->function;
    ir_ref address = accessed_address(function, access);
    const struct recurrence *recurrence = recurrence_of(recurrences, address);
    struct affine form = recurrence ? recurrence->form : affine_of_value(function, address);
    affine_expand(function, &form);
    return form;
}

void recurrences_forget(struct recurrences *recurrences, ir_ref phi)
{
    uint32_t count = 0;
    for (uint32_t at = 0; at < recurrences->found.count; at++) {
        const struct recurrence *found = &recurrences->found.items[at];
        bool stays = found->phi != phi;
        recurrences->places[found->value] = stays ? count + 1 : 0;
        if (stays)
            recurrences->found.items[count++] = *found;
    }
    recurrences->found.count = count;
}
