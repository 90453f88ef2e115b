/* What a comparison saves by what lies around it. Those that return false have charged nothing. */
#ifndef IRCOST_MODEL_COVER_COMPARE_H
#define IRCOST_MODEL_COVER_COMPARE_H

#include "model/lower/lowering.h"

/* Has `owner` read a loaded integer straight from memory, where the target can. */
bool fold_memory_operand(struct lowering *lowering, ir_ref owner, ir_ref value, uint32_t latency);
/* Takes in the load or the and that makes `value`, if `compare` is a comparison of it. */
bool fold_compared(struct lowering *lowering, ir_ref owner, ir_ref compare, ir_ref value,
                   uint32_t latency);
/* Whether a branch finds the comparison made already. */
bool flags_are_set(const struct lowering *lowering, ir_ref branch, ir_ref compare);
/* A select between two constants, as arithmetic on its condition. */
bool cover_constant_choice(struct lowering *lowering, ir_ref select);

/* Under this key, `seen` has the block that last made the comparison. */
static inline uint64_t comparison_key(ir_ref comparison)
{
    return key_of(KEY_COMPARISON, comparison);
}

#endif
