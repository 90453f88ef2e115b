/* One loop's own code as the scheduler sees it, and the bounds that are found from that. Times are
 * in thousandths of a cycle. */
#ifndef IRCOST_MODEL_SCHEDULE_BODY_H
#define IRCOST_MODEL_SCHEDULE_BODY_H

#include "model/schedule/memory.h"
#include "model/schedule/port_load.h"

/* A result that an item waits for. */
struct wait {
    uint32_t item;
    uint32_t latency;  /* from that result to this item's */
    uint32_t distance; /* iterations back */
    uint32_t share;    /* of a phi's runs that take it; else FLOW_CERTAIN */
    bool through_memory;
};

/* An instruction that has code or passes a value on. */
struct item {
    ir_ref insn;
    uint32_t block;
    uint32_t first_wait, wait_count;
    ir_ref load; /* itself or the first that it folds; or IR_NONE */
    bool reads, writes;
    bool reassociated;      /* it joins a sum beside the running total, not after it */
    struct span span;       /* of its load, or of its store */
    const struct row *copy; /* that a phi needs in every iteration; or NULL */
};

/* Items are in the order of the loop's blocks, and wait only for earlier ones at distance 0. */
struct body {
    struct arena *arena;
    const struct lowering *lowering;
    uint32_t loop;
    uint32_t *item_numbers; /* of each instruction of the function, plus 1, while it is an item */
    VECTOR(struct item) items;
    VECTOR(struct wait) waits;
};

/* Replaces the items with those of `loop`. */
void body_build(struct body *body, struct arena *scratch, uint32_t loop);

/* One of the item's rows, as a loop's cycles count it. Where a core can overlap the cycles of
 * neighbouring accesses, the one that it may hide is left to the loop's stalls. */
const struct row *scheduled_row(const struct body *body, const struct item *item,
                                const struct row *row);

/* Sets `copy` in the header's phis that cannot share a register with their next values. */
void find_phi_copies(struct body *body, struct arena *scratch);

/* Loads in each iteration for want of registers. */
uint32_t count_reloads(const struct body *body, struct arena *scratch);

/* The time that the micro-ops take to enter the core, with `extra` thousandths of one more. */
int64_t issue_time(const struct body *body, struct arena *scratch, int64_t extra);

/* Sets the cost's `chain` and its instructions. */
void find_longest_chain(const struct body *body, struct arena *scratch, struct loop_cost *cost);

/* The time that an in-order core takes for an iteration, once the back end has ordered it. */
int64_t run_in_order(const struct body *body, struct arena *scratch);

/* The time that an out-of-order core takes for an iteration of one block, if it cannot look far
 * enough ahead to reach `least`, the greatest of the bounds. Else 0, or about that much. */
int64_t run_in_window(const struct body *body, struct arena *scratch, const struct port_load *load,
                      int64_t least);

#endif
