/* Which of a solution's registers are kept, what names each, and how each starts. */
#ifndef IRCOST_MODEL_INDUCTION_REGISTERS_H
#define IRCOST_MODEL_INDUCTION_REGISTERS_H

#include "model/induction/rewriter.h"

void count_register_uses(struct rewriter *rewriter);
bool name_registers(struct rewriter *rewriter);
/* Where the trips are known on entry, so is the last value of a register that only the code after
 * the loop reads. The back end computes that, and drops the steps. */
void drop_unread_registers(struct rewriter *rewriter);
/* The value in the formula's fixed register, or IR_NONE if nothing names it. Two fixed registers
 * are added up before the loop. */
ir_ref keep_fixed(struct rewriter *rewriter, const struct formula *formula);
/* Comes after keep_fixed(). */
void read_formula(struct rewriter *rewriter, ir_ref insn, const struct formula *formula);

#endif
