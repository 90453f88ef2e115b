/* Where an inner loop's register starts from a value that steps in the loop around it, the back end
 * gives that loop a register for it, in place of the arithmetic on its counter. */
#ifndef IRCOST_MODEL_INDUCTION_OUTER_H
#define IRCOST_MODEL_INDUCTION_OUTER_H

#include "ir/recurrence.h"
#include "model/lower/lowering.h"

struct outer_register {
    uint32_t added; /* as from add_loop_register(); 0 if there is none */
    ir_ref phi;     /* of the outer loop, from which it follows */
};

/* For the start of `form` in `loop`. `around` is left describing that loop's parent. */
struct outer_register step_outside(struct lowering *lowering, struct recurrences *around,
                                   uint32_t loop, const struct affine *form);

#endif
