/* Where no instruction computes on 16-bit floats, their rows were probed on integers, but the
 * calling convention passes them in float registers. */
#ifndef IRCOST_MODEL_OVERHEAD_SHORT_FLOATS_H
#define IRCOST_MODEL_OVERHEAD_SHORT_FLOATS_H

#include "model/lower/lowering.h"

/* Whether every user converts it in the float register where it is, and so has no use for the
 * crossing that its row holds. */
bool is_converted_in_place(const struct lowering *lowering, ir_ref value);

/* Brings one into the result's register. Returns false, having done nothing, if that is a plain
 * crossing. */
bool return_short_float(struct lowering *lowering, uint32_t block, ir_ref value);

#endif
