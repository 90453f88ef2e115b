/* Where a run's cycles went, as plain data for the reports.
 *
 * The functions' own cycles add up to the total exactly, by cause too, and so do the lines'. A
 * library routine has no IR, so its cycles are among those of the line that calls it; the list of
 * routines shows them again. Times are in thousandths of a cycle. */
#ifndef IRCOST_TIMING_BREAKDOWN_H
#define IRCOST_TIMING_BREAKDOWN_H

#include "timing/books.h"

enum share_kind {
    SHARE_FUNCTION,
    SHARE_LOOP, /* with the loops inside it, and without its callees */
    SHARE_LINE, /* within one function; without debug information, a block */
    SHARE_ROUTINE,
    SHARE_CALL, /* from one line to one function of the module */
    SHARE_KINDS
};

struct share {
    uint64_t key;       /* the same for every processor; a function's is the hash of its name */
    struct place place; /* a routine's has only its name; a loop's block is its header */
    struct place home;  /* where that function begins; for a call, where the callee does */
    struct spent spent;
    uint64_t count;                        /* calls, or a loop's iterations */
    int64_t inclusive;                     /* of a function or a call: with all that it calls */
    struct path_cost cost;                 /* of a function; without cycles */
    const struct library_routine *routine; /* NULL for a routine that has only the default price */
};

struct shares {
    VECTOR(struct share) list; /* the costliest first */
    struct map numbers;        /* by key */
};

/* One calling context. Those of a function share its own cycles exactly. */
struct stack_share {
    uint32_t parent;      /* which comes before it; or IR_NONE */
    const char *function; /* NULL stands for the callers that were cut; see context.h */
    uint64_t calls;
    int64_t self, inclusive;
};

struct breakdown {
    struct spent spent;
    struct path_cost cost;
    struct shares of[SHARE_KINDS];
    VECTOR(struct stack_share) stacks; /* if the timeline kept contexts */
    struct stack_peak stack;           /* of the deepest thread, inside the region or not */
    bool has_exact_frames;
    uint64_t timed_steps, skipped_steps;
    int64_t error; /* that sampling may have caused: two standard deviations */
};

/* The books are settled. */
struct breakdown break_down(struct arena *arena, const struct books *books);

/* One that is all zeros, if there is none with that key. */
const struct share *share_with_key(const struct shares *shares, uint64_t key);
/* The first of the largest. */
enum cause chief_cause(const struct spent *spent);

static inline bool routine_has(const struct share *share, enum routine_trait trait)
{
    return share->routine && (share->routine->traits & trait);
}

#endif
