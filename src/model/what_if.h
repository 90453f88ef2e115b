/* Prices of code that differs from what the IR says: an operand that is a constant, or an
 * instruction at another vector width. */
#ifndef IRCOST_MODEL_WHAT_IF_H
#define IRCOST_MODEL_WHAT_IF_H

#include "model/analysis.h"

static inline uint32_t size_attributes(enum size_level level)
{
    return (level >= SIZE_OPTSIZE ? IR_OPTSIZE : 0U) | (level == SIZE_MINSIZE ? IR_MINSIZE : 0U);
}

/* For an instruction whose opcode has a signature, with its operands in registers. */
struct request request_for(const struct ir_function *function, ir_ref insn);

/* Building what request->immediate needs as that operand, or nothing if the operation holds it. */
struct quote price_operand(const struct model *model, const struct request *request,
                           uint32_t operand);

/* The work of `lanes` runs of an instruction, done at once. Accesses are taken to be consecutive,
 * so addresses and branches cost what they do now; a call is made once for each lane. Fails with
 * an unknown cost if the widened type is past the limit. */
ircost_cost price_widened(const struct analysis *analysis, ir_ref insn, uint32_t lanes);

#endif
