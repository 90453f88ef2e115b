/* The code that gives a loop's registers their first values. It runs in `block`, and is charged as
 * the loop-setup overhead. */
#ifndef IRCOST_MODEL_INDUCTION_SETUP_H
#define IRCOST_MODEL_INDUCTION_SETUP_H

#include "ir/recurrence.h"
#include "model/lower/lowering.h"

/* Accepts IR_NONE. */
void need_before_loop(struct lowering *lowering, uint32_t block, ir_ref value);
/* One operation on words; `immediate` may be NULL. */
void charge_setup(struct lowering *lowering, uint32_t block, enum opcode op,
                  const int64_t *immediate);
/* Any term but the `first` is also added to a sum. */
void set_up_term(struct lowering *lowering, uint32_t block, const struct affine_term *term,
                 bool first);
/* `loaded` says that a phi already pays for a start that is only a constant. */
void set_up_register(struct lowering *lowering, uint32_t block, const struct affine *form,
                     bool loaded);

/* Whether the form starts as some value, with nothing to compute. */
static inline bool is_plain_value(const struct affine *form)
{
    return form->term_count == 1 && !form->constant && form->terms[0].times == 1 &&
           form->terms[0].by == IR_NONE;
}

/* Returns its number, plus 1. `start` may be NULL. */
uint32_t add_loop_register(struct lowering *lowering, uint32_t loop, const struct affine *start);
/* Takes such a number, or 0 for none. */
void read_added(struct lowering *lowering, ir_ref insn, uint32_t number);

#endif
