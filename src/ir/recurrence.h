/* Affine forms: a value in a loop as
 *
 *   constant + the sum of its terms + iteration * step        (modulo 2^bits)
 *
 * where the terms and the step do not change in the loop, and iterations count from 0. A form is
 * exact wherever the value is not poison, so a rewrite may rely on it. */
#ifndef IRCOST_IR_RECURRENCE_H
#define IRCOST_IR_RECURRENCE_H

#include "ir/flow.h"

enum { AFFINE_MAX_TERMS = 5 };

/* How a value that is narrower than its form is widened. A wider one is truncated. */
enum widening { WIDEN_NONE, WIDEN_SIGN, WIDEN_ZERO };

/* times * value * by, where either of the last two may be IR_NONE for 1. A header phi stands for
 * its own first value, in a loop that several edges enter. */
struct affine_term {
    ir_ref value, by;
    uint8_t widening, by_widening;
    int64_t times;
};

struct affine {
    int64_t constant;
    struct affine_term step; /* `times` is 0 in a form that does not step */
    ir_ref moving_base; /* a pointer that is added, though it changes in the loop; or IR_NONE */
    uint8_t bits;
    uint8_t no_wrap; /* IR_NSW, IR_NUW: the sum holds without the modulus, signed or unsigned */
    uint8_t term_count;
    struct affine_term terms[AFFINE_MAX_TERMS]; /* in one canonical order; none is zero */
};

static inline struct affine affine_constant(uint32_t bits, int64_t constant)
{
    return (struct affine){.constant = constant,
                           .step = {.value = IR_NONE, .by = IR_NONE},
                           .moving_base = IR_NONE,
                           .bits = (uint8_t)bits,
                           .no_wrap = constant < 0 ? IR_NSW : IR_NSW | IR_NUW};
}

static inline bool same_factors(const struct affine_term *a, const struct affine_term *b)
{
    return a->value == b->value && a->by == b->by && a->widening == b->widening &&
           a->by_widening == b->by_widening;
}

/* These add `times` the last argument. They fail, leaving `sum` undefined, if no form holds the
 * result. A term without a value adds to the constant. */
bool affine_add_term(struct affine *sum, int64_t times, const struct affine_term *term);
bool affine_add(struct affine *sum, int64_t times, const struct affine *part);

/* Equal forms have the same low bits, whatever their widths. */
bool affine_equal(const struct affine *a, const struct affine *b);
uint64_t affine_hash(const struct affine *form);

/* Opens the terms that are themselves sums, so that forms with a common part show it. */
void affine_expand(const struct ir_function *function, struct affine *form);

struct recurrence {
    ir_ref value;
    ir_ref phi; /* one of the header's, from which it follows */
    struct affine form;
};

/* The values that step in one innermost loop at a time. */
struct recurrences {
    struct arena *arena;
    const struct flow *flow;
    uint32_t loop;
    uint64_t widths;  /* bit N - 1 is set if integers of N bits are followed */
    uint32_t *places; /* of each instruction in `found`, plus 1; else 0 */
    VECTOR(struct recurrence) found;
};

struct recurrences recurrences_new(struct arena *arena, const struct flow *flow, uint64_t widths);
/* Replaces what was found before. */
void recurrences_find(struct recurrences *recurrences, uint32_t loop);
/* Drops a phi, and all that follows from it. */
void recurrences_forget(struct recurrences *recurrences, ir_ref phi);

static inline const struct recurrence *recurrence_of(const struct recurrences *recurrences,
                                                     ir_ref value)
{
    if (ir_is_constant(value) || !recurrences->places[value])
        return NULL;
    return &recurrences->found.items[recurrences->places[value] - 1];
}

static inline bool loop_defines(const struct flow *flow, uint32_t loop, ir_ref value)
{
    return !ir_is_constant(value) && flow_in_loop(flow, loop, flow->function->insns[value].block);
}

static inline bool is_pointer_term(const struct ir_function *function,
                                   const struct affine_term *term)
{
    return ir_type_of(function, term->value)->kind == IR_TYPE_POINTER;
}

static inline uint64_t magnitude(int64_t value)
{
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

/* The divisor is not 0. */
static inline bool divides(int64_t divisor, int64_t dividend, int64_t *quotient)
{
    if (dividend == INT64_MIN || dividend % divisor)
        return false;
    *quotient = dividend / divisor;
    return true;
}

/* Of an innermost loop. */
bool loop_leaves_only_at_latch(const struct flow *flow, uint32_t loop);

/* The one value that a header phi takes from inside its loop, or from outside; else IR_NONE. */
ir_ref loop_phi_input(const struct flow *flow, uint32_t loop, ir_ref phi, bool inside);

/* `value` as a constant plus multiples of its operands, if it is linear in them. */
bool linear_parts(const struct ir_function *function, ir_ref value, struct affine *parts);
/* Any integer or pointer as a form of one term, or of a constant. */
struct affine affine_of_value(const struct ir_function *function, ir_ref value);
/* The address of a load or a store, expanded. It steps only if it does in the current loop. */
struct affine address_form(const struct recurrences *recurrences, ir_ref access);

#endif
