/* The price of an instruction if some of its operands were constants.
 *
 * What it folds, and what folds it, lie near it. So its neighbourhood is copied into a small
 * function, in a loop if it is in one, and only that is priced again. */
#ifndef IRCOST_MODEL_ASSUMING_H
#define IRCOST_MODEL_ASSUMING_H

#include "model/analysis.h"

struct assumed_operands {
    ir_ref insn;
    ir_ref *operands; /* each is its own, or a constant */
    ir_ref callee;    /* likewise; IR_NONE unless it is a call */
};

struct assumed_operands present_operands(struct arena *arena, const struct ir_function *function,
                                         ir_ref insn);

/* `truth_type` is i1 among the module's types. */
ircost_cost price_assuming(struct arena *arena, const struct analysis *analysis,
                           struct assumed_operands assumed, uint32_t truth_type);

#endif
