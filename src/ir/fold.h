/* Integer operations on known values of up to 64 bits. */
#ifndef IRCOST_IR_FOLD_H
#define IRCOST_IR_FOLD_H

#include "ir/ir.h"

/* The operands are sign-extended from `width`; a cast ignores `b`. The caller cuts the result to
 * its own width. Fails on other operations, on a shift by the width or more, and on a division by
 * zero or one whose quotient 64 bits cannot hold. */
bool ir_fold_integers(enum opcode op, enum variant predicate, uint32_t width, int64_t a, int64_t b,
                      uint64_t *result);

#endif
