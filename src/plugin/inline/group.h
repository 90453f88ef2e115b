/* The calls to one callee, which are decided together. Sizes are in thousandths of a byte. */
#ifndef IRCOST_PLUGIN_INLINE_GROUP_H
#define IRCOST_PLUGIN_INLINE_GROUP_H

#include "plugin/inline/members.h"

/* One caller's calls. */
struct trial {
    struct member *caller;
    LLVMValueRef call; /* one of them, until they are inlined */
    uint32_t calls;
    bool may_simplify; /* one passes a constant or a local */
    bool is_refused;   /* by LLVM's rules, in one of them */
    bool is_tried;
    int64_t growth; /* of the caller */
};

struct group {
    struct member *callee;
    uint32_t calls;
    bool has_other_uses; /* which keep it whatever is inlined */
    bool may_simplify;
    VECTOR(struct trial) trials; /* the smallest caller first */
};

/* It is quick, and may hold calls that LLVM refuses to inline. */
struct group find_group(struct arena *arena, const struct members *members, struct member *callee);
/* Asks LLVM about each call, and leaves out the callers that have one that it refuses. */
void drop_refused(const struct members *members, struct group *group);

#endif
