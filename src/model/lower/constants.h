/* Values that are built where they are needed instead of being kept: constants, and the addresses
 * of globals and locals. The cover notes each need; one pass then decides which needs are met by
 * the same code, and hoists that code out of loops. */
#ifndef IRCOST_MODEL_LOWER_CONSTANTS_H
#define IRCOST_MODEL_LOWER_CONSTANTS_H

#include "model/lower/lowering.h"

static inline bool is_rebuilt(const struct lowering *lowering, ir_ref value)
{
    return ir_is_constant(value) || lowering->nodes[value].known || is_frame_slot(lowering, value);
}

/* `value` is one that is_rebuilt(), needed in a register in `block`. */
void need_constant(struct lowering *lowering, ir_ref user, uint32_t block, ir_ref value,
                   enum shared_kind kind);
/* Notes any shared computation, priced by `quote`. */
void need_shared(struct lowering *lowering, struct shared_use use, const struct quote *quote);

void place_shared(struct lowering *lowering);

/* Whether a phi's input from a block is zero, and that block's branch has just found zero in the
 * register that the phi is likely to have. */
bool is_zero_already(const struct lowering *lowering, ir_ref phi, uint32_t from, ir_ref input);

/* Whether a phi of `block` takes a value that is_rebuilt() from the block `from`. */
bool has_constant_from(const struct lowering *lowering, uint32_t block, uint32_t from);

#endif
