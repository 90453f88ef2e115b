/* The calling contexts of a run: one for each stack of functions that it has had.
 *
 * A function that calls itself stays in its context. A stack that is very deep, or that comes after
 * very many others, is cut down to its last function, under one context that has no function. */
#ifndef IRCOST_TIMING_CONTEXT_H
#define IRCOST_TIMING_CONTEXT_H

#include "ir/ir.h"
#include "support/map.h"

struct context {
    uint32_t parent;   /* which comes before it; or IR_NONE */
    uint32_t function; /* a global; IR_NONE stands for the callers that were cut */
    uint32_t depth;
    uint64_t calls;
    int64_t time; /* by the clock, while it was the whole stack */
};

/* It is empty when zeroed. */
struct contexts {
    VECTOR(struct context) list;
    struct map numbers; /* by parent and function */
};

/* That of a call to the function from `caller`, which may be IR_NONE. */
uint32_t context_of(struct arena *arena, struct contexts *contexts, uint32_t caller,
                    uint32_t function);
void contexts_add(struct arena *arena, struct contexts *sum, const struct contexts *part);

#endif
