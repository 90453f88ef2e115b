/* The part of the cover that is particular to vectors: what a tree pattern cannot say. */
#ifndef IRCOST_MODEL_COVER_VECTOR_VECTOR_H
#define IRCOST_MODEL_COVER_VECTOR_VECTOR_H

#include "model/lower/lowering.h"

/* Prices and settles an open instruction with a vector result or operand. Returns false if it is
 * left to the target's patterns. */
bool cover_vector(struct lowering *lowering, ir_ref insn);

/* For an unrolled instruction: its accesses, if it is a load or a store, and in any case the moves
 * of its lanes out of and into vector registers. */
void cover_unrolled_access(struct lowering *lowering, ir_ref access);
void charge_lane_moves(struct lowering *lowering, ir_ref insn);
/* What it takes to hand back a vector that has no register of its own in the calling convention. */
void charge_returned_lanes(struct lowering *lowering, ir_ref ret);

#endif
