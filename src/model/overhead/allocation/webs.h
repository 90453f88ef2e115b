/* The allocator's state. Values that share a register form a *web*: a phi with the inputs that it
 * does not overlap, and a result with the operand that it overwrites.
 *
 * Time is counted in *gaps*: gap N lies just before instruction N. */
#ifndef IRCOST_MODEL_OVERHEAD_ALLOCATION_WEBS_H
#define IRCOST_MODEL_OVERHEAD_ALLOCATION_WEBS_H

#include "model/overhead/allocation/allocation.h"

enum { MOST_HINTS = 3 };

/* Entries past the function's instructions are registers that no value names. */
struct member {
    uint32_t leader, next; /* `next` is a ring */
    uint32_t web;          /* of a leader, plus 1; 0 if it has none yet */
};

struct web {
    uint32_t first_span, span_count;
    uint32_t length; /* in gaps */
    ir_ref only;     /* its value, if it has just one; else IR_NONE */
    register_set hints[MOST_HINTS], barred, chosen;
    float uses; /* by how often their blocks run */
    uint8_t registers, bank;
    bool spans_blocks, has_hint; /* it has the register of one */
    bool is_fleeting;            /* the very next instruction is its last, so it outweighs all */
};

struct span {
    uint32_t from, to; /* gaps; `to` is past the last */
};

struct allocator {
    struct lowering *lowering;
    const struct liveness *liveness;
    const struct transfers *transfers;
    struct member *members;
    VECTOR(struct web) webs;
    VECTOR(struct span) spans;
    struct web *loop_webs;      /* for each loop, its first web as it was made */
    register_set *taken[BANKS]; /* in each gap */
    uint32_t *tenants;          /* for each gap, the web in each short register; or NULL */
    register_set scratch, saved, shorts, used;
    uint32_t short_count;
    bool saves_early; /* it prefers a short register that must be saved to a long one */
    int64_t budget;
};

static inline bool is_followed(const struct allocator *allocator, ir_ref value)
{
    return is_allocated(&allocator->liveness->values[value]);
}

uint32_t leader_of(struct member *members, uint32_t value);
void join_members(struct allocator *allocator);
struct web *new_web(struct allocator *allocator, unsigned bank, uint32_t registers);
/* To the newest web. */
void add_span(struct allocator *allocator, struct web *web, uint32_t from, uint32_t to);
struct web *web_of(struct allocator *allocator, ir_ref value);

#endif
