/* A module's functions during the search, and what is done to them: trials on a copy, and inlining
 * for good. Sizes are in thousandths of a byte. */
#ifndef IRCOST_PLUGIN_INLINE_MEMBERS_H
#define IRCOST_PLUGIN_INLINE_MEMBERS_H

#include "plugin/session/session.h"

struct member {
    LLVMValueRef function;
    const struct model *model; /* NULL if nothing is to be inlined into it */
    int64_t bytes;             /* once the passes of a trial have run on it; 0 until it is needed */
    uint32_t insns;
    bool is_due;  /* it or the calls to it have changed since they were tried */
    bool is_gone; /* nothing that stays calls it any more */
};

struct members {
    struct session *session;
    VECTOR(struct member) all; /* every function with a body, in the module's order */
    struct map places;
    int64_t work_left; /* instructions that may still be copied, simplified and priced */
    bool has_changed;
};

struct members list_members(struct session *session, LLVMModuleRef module);
/* MAP_ABSENT for a function that is not one. */
uint32_t place_of(const struct members *members, LLVMValueRef function);

/* What the caller would grow by with all its calls to the callee inlined. False if it is unknown.
 */
bool try_inlining(struct members *members, struct member *caller, const struct member *callee,
                  int64_t *growth);
void inline_for_good(struct members *members, struct member *caller, const struct member *callee);
/* Deletes what is gone, and has LLVM finish what has changed. The members end here. */
void finish_members(const struct members *members, LLVMModuleRef module);

#endif
