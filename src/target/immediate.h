/* Classes of constants. Instruction sets accept immediates by range and by bit pattern, so a row's
 * guard names a form and a range, and calibration tries a member of each. */
#ifndef IRCOST_TARGET_IMMEDIATE_H
#define IRCOST_TARGET_IMMEDIATE_H

#include "support/value_type.h"

enum immediate_form {
    FORM_ANY,
    FORM_POW2,        /* one bit set */
    FORM_MASK,        /* 2^n - 1 */
    FORM_NEAR_POW2,   /* 2^n + 1 */
    FORM_RUN,         /* one run of ones, which may wrap round the word */
    FORM_BYTE,        /* its ones, or its zeros, lie within 8 neighbouring bits */
    FORM_HALF,        /* its ones, or its zeros, lie within one aligned 16-bit part */
    FORM_UPPER,       /* the low 12 bits are zero */
    FORM_REPEAT,      /* an 8-, 16- or 32-bit part, repeated, that is itself a run */
    FORM_ALIGNED,     /* a multiple of the type's size in bytes: a scaled offset */
    FORM_SHORT_FLOAT, /* a float of the form +-(16..31)/16 * 2^(-3..4) */
    FORM_COUNT
};

/* A constant, sign-extended from its type's width; for a float, its bits. */
struct immediate {
    int64_t value;
    uint32_t forms; /* bit N is set if it has form N */
};

struct immediate_guard {
    int64_t low, high; /* inclusive */
    uint8_t form;
};

#define OPEN_GUARD ((struct immediate_guard){.low = INT64_MIN, .high = INT64_MAX})

/* For an offset, `type` is that of the access, which only FORM_ALIGNED consults. */
bool immediate_has_form(int64_t value, struct value_type type, enum immediate_form form);
struct immediate immediate_classify(int64_t value, struct value_type type);

const char *immediate_form_name(enum immediate_form form);
/* As in a target file: "0", "-128..127", "pow2", "aligned:0..1020". */
void guard_write(struct text *text, const struct immediate_guard *guard);

static inline bool same_guard(const struct immediate_guard *a, const struct immediate_guard *b)
{
    return a->low == b->low && a->high == b->high && a->form == b->form;
}

static inline bool guard_admits(const struct immediate_guard *guard, int64_t value,
                                struct value_type type)
{
    return guard->low <= value && value <= guard->high &&
           (guard->form == FORM_ANY || immediate_has_form(value, type, guard->form));
}

#endif
