/* Lists the formulae of each use. Every use first offers stepping registers: itself, with or
 * without some of its terms and its constant. Then each use tries every offered register of which
 * it holds a multiple, and keeps what is left over in fixed registers and an immediate. */
#include "model/strength/problem.h"

#include "support/cost.h"

/* Offered registers that a use tries beyond its own, which keeps the work linear in the uses. */
enum { MOST_BORROWED = 24 };
/* Past this a loop is left as it is written. */
enum { MOST_USES = 1024 };

static uint32_t intern_register(struct induction_problem *problem, const struct affine *form)
{
    uint32_t *number = map_slot(problem->arena, &problem->register_numbers, affine_hash(form));
    if (*number != MAP_ABSENT && affine_equal(&problem->registers.items[*number].form, form))
        return *number;
    *number = problem->registers.count;
    struct induction_register reg = {.form = *form, .value = IR_NONE, .owner = IR_NONE};
    const struct affine_term *term = &form->terms[0];
    if (!form->step.times && !form->constant && form->term_count == 1 && term->times == 1 &&
        term->by == IR_NONE && term->widening == WIDEN_NONE &&
        !loop_defines(problem->recurrences->flow, problem->recurrences->loop, term->value))
        reg.value = term->value;
    rate_register(problem, &reg);
    VECTOR_PUSH(problem->arena, problem->registers, reg);
    return *number;
}

static void offer_phis(struct induction_problem *problem)
{
    const struct recurrences *recurrences = problem->recurrences;
    for (uint32_t at = 0; at < recurrences->found.count; at++) {
        const struct recurrence *found = &recurrences->found.items[at];
        if (found->value != found->phi)
            break;
        struct affine form = found->form;
        affine_expand(recurrences->flow->function, &form);
        uint32_t number = intern_register(problem, &form);
        if (problem->registers.items[number].value == IR_NONE)
            problem->registers.items[number].value = found->phi;
    }
}

/* The use's step with the terms that `chosen` has a bit for, all times `sign`. */
static struct affine part_of(const struct affine *form, uint32_t chosen, int64_t sign)
{
    struct affine part = affine_constant(form->bits, 0);
    part.step = form->step;
    part.step.times = sign_extend((uint64_t)wrapping_multiply(form->step.times, sign), form->bits);
    for (uint32_t at = 0; at < form->term_count; at++)
        if (chosen >> at & 1)
            affine_add_term(&part, sign, &form->terms[at]);
    return part;
}

/* The least offset of an access in the upper half of their range. */
static int64_t middle_offset(const struct induction_problem *problem,
                             const struct induction_use *use)
{
    const struct induction_site *sites = problem->sites.items;
    int64_t found = sites[use->highest_site].offset;
    int64_t middle = sites[use->lowest_site].offset / 2 + found / 2;
    for (uint32_t at = use->first_site; at != IR_NONE; at = sites[at].next)
        if (sites[at].offset >= middle)
            found = MIN(found, sites[at].offset);
    return found;
}

static void offer_part(struct induction_problem *problem, const struct induction_use *use,
                       uint32_t chosen, int64_t sign)
{
    const struct induction_site *sites = problem->sites.items;
    int64_t lowest = sites[use->lowest_site].offset;
    int64_t highest = sites[use->highest_site].offset;
    int64_t constants[] = {0, wrapping_multiply(use->form.constant, sign), lowest, highest,
                           problem->policy.back_end ? middle_offset(problem, use)
                                                    : sites[use->first_site].offset};
    size_t count = use->kind != USE_ADDRESS ? 2 : COUNT_OF(constants);
    struct affine part = part_of(&use->form, chosen, sign);
    for (size_t at = 0; at < count; at++) {
        if (at && (!constants[at] || constants[at] == constants[at - 1]))
            continue;
        part.constant = sign_extend((uint64_t)constants[at], part.bits);
        intern_register(problem, &part);
    }
}

/* All of the terms, none, one, or all but one. */
static void offer_registers(struct induction_problem *problem, const struct induction_use *use)
{
    uint32_t all = (1U << use->form.term_count) - 1;
    for (uint32_t chosen = all + 1; chosen-- > 0;) {
        if (__builtin_popcount(chosen) > 1 && __builtin_popcount(all ^ chosen) > 1)
            continue;
        offer_part(problem, use, chosen, 1);
        if (use->kind == USE_ZERO_TEST)
            offer_part(problem, use, chosen, -1);
    }
}

/* Whether the test may read a register that steps further than its own form does. */
static bool may_scale_test(const struct induction_problem *problem, const struct induction_use *use,
                           const struct affine *stepping)
{
    return problem->policy.back_end ||
           (use->after_step && stepping->step.value == IR_NONE &&
            magnitude(stepping->step.times) <= problem->widest_step &&
            MAX(stepping->bits, use->form.bits) ==
                problem->recurrences->flow->function->module->pointer_bits);
}

/* Sets the formula's scale and multiple so that the steps cancel. */
static bool match_steps(const struct induction_problem *problem, const struct induction_use *use,
                        const struct affine *stepping, struct formula *formula)
{
    const struct affine_term *step = &use->form.step;
    if (!same_factors(step, &stepping->step))
        return false;
    formula->scale = formula->multiple = 1;
    if (use->kind != USE_ZERO_TEST)
        return divides(stepping->step.times, step->times, &formula->scale);
    return divides(step->times, stepping->step.times, &formula->multiple) &&
           (magnitude(formula->multiple) == 1 || may_scale_test(problem, use, stepping));
}

static bool is_never_poison(const struct induction_problem *problem, const struct affine_term *term)
{
    for (uint32_t at = 0; at < problem->never_poison.count; at++)
        if (problem->never_poison.items[at] == term->value)
            return term->by == IR_NONE;
    return false;
}

/* Whether each of the register's terms is the use's own, or may be taken out again. A pointer that
 * is taken out would cost an address its provenance. */
static bool terms_fit(const struct induction_problem *problem, const struct induction_use *use,
                      const struct affine *stepping, const struct formula *formula)
{
    for (uint32_t at = 0, own = 0; at < stepping->term_count; at++) {
        const struct affine_term *term = &stepping->terms[at];
        for (own = 0; own < use->form.term_count && !same_factors(&use->form.terms[own], term);)
            own++;
        if (own < use->form.term_count &&
            wrapping_multiply(use->form.terms[own].times, formula->multiple) ==
                wrapping_multiply(term->times, formula->scale))
            continue;
        if (!is_never_poison(problem, term) ||
            (use->kind != USE_ZERO_TEST &&
             is_pointer_term(problem->recurrences->flow->function, term)))
            return false;
    }
    return true;
}

/* What the use needs beside the stepping register. */
static bool find_rest(const struct induction_use *use, const struct affine *stepping,
                      const struct formula *formula, struct affine *rest)
{
    struct affine form = use->form;
    form.moving_base = IR_NONE;
    *rest = affine_constant(form.bits, 0);
    return affine_add(rest, formula->multiple, &form) &&
           affine_add(rest, wrapping_multiply(formula->scale, -1), stepping) && !rest->step.times;
}

static void consider(struct induction_problem *problem, struct induction_use *use,
                     struct formula formula, const struct affine *fixed, uint32_t fixed_count)
{
    formula.fixed_count = fixed_count;
    if (!rate_formula(problem, use, &formula))
        return;
    for (uint32_t at = 0; at < fixed_count; at++)
        formula.fixed[at] = intern_register(problem, &fixed[at]);
    VECTOR_PUSH(problem->arena, problem->formulae, formula);
    use->formula_count++;
}

static void consider_comparison(struct induction_problem *problem, struct induction_use *use,
                                struct formula formula, const struct affine *rest)
{
    struct affine limit = affine_constant(rest->bits, 0);
    affine_add(&limit, -1, rest);
    formula.scale = -1;
    formula.multiple = wrapping_multiply(formula.multiple, -1);
    consider(problem, use, formula, &limit, 1);
}

/* The fixed register takes the whole constant: for addresses, that of the first or last one. */
static void consider_whole_rest(struct induction_problem *problem, struct induction_use *use,
                                struct formula formula, const struct affine *rest)
{
    const struct induction_site *sites = problem->sites.items;
    int64_t offsets[] = {sites[use->lowest_site].offset, sites[use->highest_site].offset};
    for (size_t at = 0; at < (offsets[0] == offsets[1] ? 1 : 2); at++) {
        struct affine fixed = *rest;
        fixed.constant =
            sign_extend((uint64_t)wrapping_add(rest->constant, offsets[at]), rest->bits);
        formula.immediate = wrapping_multiply(offsets[at], -1);
        if (fixed.constant)
            consider(problem, use, formula, &fixed, 1);
    }
}

/* Instruction selection takes a constant back out of the address of a global or a local. */
static bool is_folded_again(const struct induction_problem *problem, const struct affine *rest)
{
    ir_ref base = rest->terms[0].value;
    return !problem->policy.back_end && rest->term_count == 1 &&
           (ir_is_constant(base) || ir_op(problem->recurrences->flow->function, base) == OP_ALLOCA);
}

static void consider_rest(struct induction_problem *problem, struct induction_use *use,
                          struct formula formula, const struct affine *rest)
{
    /* The back end moves another use's constant only into an immediate. */
    bool movable =
        !problem->policy.back_end || !problem->registers.items[formula.stepping].form.constant;
    if (use->kind == USE_ZERO_TEST && (rest->constant ? movable : rest->term_count != 0))
        consider_comparison(problem, use, formula, rest);
    else if (use->kind != USE_ZERO_TEST && rest->term_count && movable &&
             !is_folded_again(problem, rest))
        consider_whole_rest(problem, use, formula, rest);
    struct affine fixed[FORMULA_MAX_FIXED] = {*rest};
    fixed[0].constant = 0;
    formula.immediate = rest->constant;
    consider(problem, use, formula, fixed, rest->term_count != 0);
    if (rest->term_count != FORMULA_MAX_FIXED || use->kind == USE_ZERO_TEST)
        return;
    fixed[0].term_count = 1;
    fixed[1] = fixed[0];
    fixed[1].terms[0] = rest->terms[1];
    consider(problem, use, formula, fixed, FORMULA_MAX_FIXED);
}

/* A narrow count is widened exactly only if its step is a power of two. */
static void consider_widened_test(struct induction_problem *problem, struct induction_use *use,
                                  struct formula formula)
{
    uint64_t step = magnitude(use->form.step.times);
    formula.scale = -1;
    if (!(step & (step - 1)) &&
        problem->recurrences->flow->loops[problem->recurrences->loop].preheader != IR_NONE &&
        may_scale_test(problem, use, &problem->registers.items[formula.stepping].form))
        consider(problem, use, formula, NULL, 0);
}

static bool try_register(struct induction_problem *problem, struct induction_use *use,
                         uint32_t number)
{
    const struct affine *stepping = &problem->registers.items[number].form;
    struct formula formula = {.stepping = number};
    struct affine rest;
    if (!match_steps(problem, use, stepping, &formula) ||
        !terms_fit(problem, use, stepping, &formula))
        return false;
    if (use->kind == USE_ZERO_TEST && stepping->bits > use->form.bits &&
        !problem->policy.back_end) {
        consider_widened_test(problem, use, formula);
        if (magnitude(formula.multiple) != 1)
            return true;
    }
    if (!find_rest(use, &problem->registers.items[number].form, &formula, &rest))
        return false;
    consider_rest(problem, use, formula, &rest);
    return true;
}

static void claim(struct induction_register *reg, uint32_t use)
{
    reg->owner = reg->owner == IR_NONE || reg->owner == use ? use : SHARED_REGISTER;
}

static void find_owners(struct induction_problem *problem)
{
    for (uint32_t number = 0; number < problem->uses.count; number++) {
        const struct induction_use *use = &problem->uses.items[number];
        for (uint32_t at = 0; at < use->formula_count; at++) {
            const struct formula *formula = &problem->formulae.items[use->first_formula + at];
            claim(&problem->registers.items[formula->stepping], number);
            for (uint32_t fixed = 0; fixed < formula->fixed_count; fixed++)
                claim(&problem->registers.items[formula->fixed[fixed]], number);
        }
    }
}

static bool list_formulae(struct induction_problem *problem)
{
    uint32_t *offers_end = ARENA_ARRAY(problem->arena, uint32_t, (size_t)problem->uses.count + 1);
    offer_phis(problem);
    offers_end[0] = problem->registers.count;
    for (uint32_t number = 0; number < problem->uses.count; number++) {
        offer_registers(problem, &problem->uses.items[number]);
        offers_end[number + 1] = problem->registers.count;
    }
    uint32_t offered = problem->registers.count;
    for (uint32_t number = 0; number < problem->uses.count; number++) {
        struct induction_use *use = &problem->uses.items[number];
        use->first_formula = problem->formulae.count;
        for (uint32_t reg = 0, borrowed = 0; reg < offered; reg++) {
            bool own = reg >= offers_end[number] && reg < offers_end[number + 1];
            if (own || borrowed < MOST_BORROWED || !use->formula_count)
                borrowed += try_register(problem, use, reg) && !own;
        }
        if (!use->formula_count)
            return false;
    }
    find_owners(problem);
    return true;
}

struct induction_problem *induction_problem_new(struct arena *arena, const struct model *model,
                                                const struct recurrences *recurrences,
                                                const struct induction_policy *policy)
{
    if (!recurrences->found.count)
        return NULL;
    struct induction_problem *problem = ARENA_NEW(arena, struct induction_problem);
    *problem = (struct induction_problem){
        .arena = arena, .model = model, .recurrences = recurrences, .policy = *policy};
    list_induction_uses(problem);
    bool solvable =
        problem->uses.count && problem->uses.count <= MOST_USES && list_formulae(problem);
    return solvable ? problem : NULL;
}
