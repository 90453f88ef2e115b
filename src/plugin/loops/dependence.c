/* Whether iterations of an outer loop may go through its inner loop side by side. LLVM asks the
 * same before it jams, but misses cases, such as a store to a[i + j] against itself. A nest must
 * pass both.
 *
 * Jammed, iteration (i + di, j + dj) comes before (i, j) whenever dj is negative. So no two such
 * iterations may touch one place, unless both only read it. */
#include "plugin/loops/decisions.h"

#include "ir/alias.h"

enum { LARGEST_NUMBER = 1 << 28, LARGEST_ACCESS = 64 }; /* so that nothing below overflows */

struct nest_access {
    struct memory_location location;
    bool stores, is_affine;
    struct affine form;         /* less its constant */
    int64_t offset, outer_step; /* bytes */
};

/* False if the value neither stays the same through the outer loop nor steps by a constant. */
static bool outer_step_of(const struct flow *flow, uint32_t outer, const struct affine_term *term,
                          int64_t *step)
{
    const struct ir_function *function = flow->function;
    *step = 0;
    if (term->by != IR_NONE && loop_defines(flow, outer, term->by))
        return false;
    if (!loop_defines(flow, outer, term->value))
        return true;
    if (ir_op(function, term->value) != OP_PHI ||
        function->insns[term->value].block != flow->loops[outer].header || term->by != IR_NONE ||
        term->widening != WIDEN_NONE)
        return false;
    ir_ref next = loop_phi_input(flow, outer, term->value, true);
    struct affine parts;
    if (next == IR_NONE || ir_is_constant(next) || !linear_parts(function, next, &parts) ||
        parts.term_count != 1 || parts.terms->value != term->value || parts.terms->times != 1 ||
        parts.terms->by != IR_NONE || parts.terms->widening != WIDEN_NONE ||
        magnitude(parts.constant) > LARGEST_NUMBER || magnitude(term->times) > LARGEST_NUMBER)
        return false;
    *step = parts.constant * term->times;
    return true;
}

static struct nest_access survey_access(const struct recurrences *inner, uint32_t outer,
                                        ir_ref insn)
{
    const struct ir_function *function = inner->flow->function;
    bool steps = recurrence_of(inner, accessed_address(function, insn)) != NULL;
    struct nest_access access = {location_accessed(function, insn),
                                 ir_op(function, insn) == OP_STORE,
                                 .form = address_form(inner, insn)};
    struct affine *form = &access.form;
    access.offset = form->constant;
    form->constant = 0;
    /* After the inner loop, an address that stepped in it has its last value. */
    access.is_affine = form->moving_base == IR_NONE && form->step.value == IR_NONE &&
                       (!steps || loop_defines(inner->flow, inner->loop, insn));
    for (uint32_t i = 0; access.is_affine && i < form->term_count; i++) {
        int64_t step = 0;
        access.is_affine = outer_step_of(inner->flow, outer, &form->terms[i], &step);
        access.outer_step += step;
    }
    access.is_affine &= access.location.size > 0 && access.location.size <= LARGEST_ACCESS &&
                        magnitude(access.offset) <= LARGEST_NUMBER &&
                        magnitude(access.outer_step) <= LARGEST_NUMBER &&
                        magnitude(form->step.times) <= LARGEST_NUMBER;
    return access;
}

/* Whether `later`, some outer iterations on, touches a place before `earlier` comes to it.
 * `trips` is the most of the inner loop, or 0. */
static bool overtakes(const struct nest_access *earlier, const struct nest_access *later,
                      int64_t trips)
{
    if (!earlier->is_affine || !later->is_affine || !affine_equal(&earlier->form, &later->form))
        return true;
    int64_t step = earlier->form.step.times;
    for (int64_t di = 1; di < MOST_JAMMED; di++) {
        int64_t gap = later->offset - earlier->offset + di * later->outer_step;
        int64_t nearest = step ? -gap / step : -1;
        for (int64_t dj = nearest - LARGEST_ACCESS; dj <= nearest + LARGEST_ACCESS && dj < 0; dj++)
            if ((!trips || -dj < trips) && gap + dj * step > -later->location.size &&
                gap + dj * step < earlier->location.size)
                return true;
    }
    return false;
}

bool may_interleave(struct arena *arena, const struct recurrences *inner, uint32_t outer)
{
    const struct ir_function *function = inner->flow->function;
    VECTOR(struct nest_access) accesses = {0};
    for (uint32_t loop = outer; loop <= inner->loop; loop++)
        for (uint32_t i = 0; i < inner->flow->loops[loop].block_count; i++) {
            const struct ir_block *block = &function->blocks[inner->flow->loops[loop].blocks[i]];
            for (ir_ref insn = block->first; insn < block->end; insn++)
                if (ir_is_access(ir_op(function, insn)))
                    VECTOR_PUSH(arena, accesses, survey_access(inner, outer, insn));
        }
    int64_t trips = loop_trips(inner).most;
    for (uint32_t i = 0; i < accesses.count; i++)
        for (uint32_t k = 0; k < accesses.count; k++) {
            const struct nest_access *earlier = &accesses.items[i], *later = &accesses.items[k];
            if ((earlier->stores || later->stores) &&
                may_share_object(&earlier->location, &later->location) &&
                overtakes(earlier, later, trips))
                return false;
        }
    return true;
}
