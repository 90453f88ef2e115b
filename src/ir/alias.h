/* Alias analysis: whether two loads or stores may touch the same bytes.
 *
 * It predicts what LLVM's basic and type-based analyses will answer, and proves nothing: a local
 * whose address escapes is still taken to be out of other pointers' reach. So it may guide a price
 * or a hint, but never a rewrite. */
#ifndef IRCOST_IR_ALIAS_H
#define IRCOST_IR_ALIAS_H

#include "ir/ir.h"

enum object_kind {
    OBJECT_UNKNOWN, /* one of several, or too far to trace */
    OBJECT_POINTEE, /* whatever an argument, or a pointer from memory or a call, points into */
    OBJECT_GLOBAL,
    OBJECT_CONSTANT, /* a global that is never written */
    OBJECT_LOCAL,    /* an alloca, or a noalias argument or result */
};

/* `size` bytes, at `offset` past whatever `origin` stands for. */
struct memory_location {
    uint64_t origin;             /* equal for addresses that differ by a constant */
    int64_t offset, size;        /* a size of 0 means any memory */
    ir_ref pointer;              /* the address, less its last constant offsets */
    ir_ref object;               /* the underlying one, unless it is unknown */
    uint16_t access_type, field; /* by TBAA; 0 may alias all */
    uint8_t object_kind;
};

/* Of a load or a store. */
static inline ir_ref accessed_address(const struct ir_function *function, ir_ref access)
{
    return ir_operands(function, access)[ir_op(function, access) == OP_STORE];
}

/* Any memory, for an instruction that is no load or store. */
struct memory_location location_accessed(const struct ir_function *function, ir_ref insn);

/* For two with one origin. */
bool locations_overlap(const struct memory_location *a, const struct memory_location *b);
/* Whatever their offsets, and so in any two iterations of a loop. */
bool may_share_object(const struct memory_location *a, const struct memory_location *b);
/* Within one iteration. */
bool may_alias(const struct memory_location *a, const struct memory_location *b);
/* The same in the back end, which does not know that a local's address has stayed out of memory. */
bool may_alias_late(const struct ir_function *function, const struct memory_location *a,
                    const struct memory_location *b);

#endif
