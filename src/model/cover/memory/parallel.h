/* Parallel arrays in one structure, as in s->x[i] and s->y[i]. The back end adds the arrays' own
 * offsets last, so that a block computes s + i once. */
#ifndef IRCOST_MODEL_COVER_MEMORY_PARALLEL_H
#define IRCOST_MODEL_COVER_MEMORY_PARALLEL_H

#include "model/lower/lowering.h"

struct parallel {
    ir_ref first;   /* the block's first GEP with that sum; IR_NONE if no two have it */
    int64_t offset; /* of the given one, from the sum */
};

struct parallel find_parallel(const struct lowering *lowering, ir_ref gep);

#endif
