/* Integers narrower than their registers. Most operations ignore the unused bits; comparisons,
 * right shifts, divisions and casts need them extended, which is free where they already are. */
#ifndef IRCOST_MODEL_LOWER_EXTENSION_H
#define IRCOST_MODEL_LOWER_EXTENSION_H

#include "model/lower/lowering.h"

/* By the flags of a parameter or a result. */
static inline unsigned promised_extension(uint32_t flags)
{
    return (flags & IR_ZEROEXT ? EXTEND_ZERO : 0U) | (flags & IR_SIGNEXT ? EXTEND_SIGN : 0U);
}

/* Sets a node's `extended` and `reads_extended`, and widens its type to one that is legal.
 * Its operands come first. */
void infer_extension(struct lowering *lowering, ir_ref insn);

/* Whether `value` has one of these extensions to `bits` at no cost. A load takes the job on. */
bool extends_freely(struct lowering *lowering, ir_ref value, unsigned extensions, uint32_t bits);

/* Whether it is a load of a short vector, which arrives extended in lanes of `bits`. */
bool is_widened_by_load(const struct lowering *lowering, ir_ref value, uint32_t bits);

/* Extending a value that is not yet extended. */
struct quote price_extension(const struct model *model, operation what, struct value_type to,
                             struct value_type from);

/* Makes `owner` pay for extending an operand that needs it. Returns the latency that adds. */
uint32_t extend_operand(struct lowering *lowering, ir_ref owner, ir_ref value, unsigned extensions);

/* A row for a narrow type extends its own operands. This gives that back for each that needs none.
 */
void spare_extensions(struct lowering *lowering, ir_ref insn);

#endif
