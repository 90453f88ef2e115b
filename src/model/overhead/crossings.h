/* Floats that no instruction computes on, though the calling convention passes them in float
 * registers. Routines work on them in integer registers, so they cross between the banks. */
#ifndef IRCOST_MODEL_OVERHEAD_CROSSINGS_H
#define IRCOST_MODEL_OVERHEAD_CROSSINGS_H

#include "model/overhead/liveness.h"

/* Of such a type. */
bool is_soft_double(const struct lowering *lowering, struct value_type type);
/* Whether a soft double waits in float registers. It does, unless a routine has just made it and it
 * stays in its block. */
bool waits_as_float(const struct lowering *lowering, ir_ref value);
/* Whether the value is in integer registers, and the convention wants it in float ones. */
bool crosses_banks(const struct lowering *lowering, const struct liveness *liveness, ir_ref value);
/* Whether the instruction is a call in the IR, or to a function of the C library. */
bool follows_convention(const struct lowering *lowering, ir_ref insn);

/* `times` may be negative. */
void charge_crossings(struct lowering *lowering, uint32_t block, int64_t times);
/* Takes back the crossings in an instruction's row that its own operands and result do not need. */
void refund_crossings(struct lowering *lowering, const struct liveness *liveness, ir_ref insn);

#endif
