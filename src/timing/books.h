/* Where one thread's cycles went, as it runs.
 *
 * A long run is sampled: windows of it are timed, and in the gaps between them a segment is charged
 * what it took on average when it was last timed. The gaps still count segments, and warm the
 * caches for the next window. Times are in thousandths of a cycle. */
#ifndef IRCOST_TIMING_BOOKS_H
#define IRCOST_TIMING_BOOKS_H

#include "timing/code/code.h"
#include "timing/context.h"

/* For each segment. */
struct tally {
    uint64_t unsettled;    /* runs since the books were last settled */
    int64_t estimate;      /* the sum of its accounts' means */
    uint64_t trusted;      /* how many runs in one gap that estimate may stand for */
    uint64_t code_epoch;   /* in which its code was last seen in the cache */
    uint32_t callee, call; /* of its last call: the global plus 1, and its place among the calls */
    uint64_t runs;         /* that count */
    uint64_t sampled;      /* runs behind the means */
};

struct call_tally {
    uint32_t account; /* IR_NONE for a call from outside the module */
    uint32_t callee;
    uint64_t count;
    int64_t inclusive;
};

struct function_tally {
    uint64_t calls;
    int64_t inclusive; /* a recursive call counts once */
    int64_t repriced;  /* see timing/serial/run.c */
    uint32_t depth;
};

struct books {
    struct arena *arena;
    const struct timed_program *timed;
    VECTOR(struct tally) tallies;
    VECTOR(struct spent) fresh, means, totals; /* for each account */
    VECTOR(uint32_t) unsettled;                /* segments */
    VECTOR(struct call_tally) calls;
    struct map call_numbers;
    struct function_tally *functions; /* by global */
    struct contexts contexts;         /* if the timeline keeps them */
    struct stack_peak stack;
    uint64_t timed_steps, skipped_steps;
    int64_t last_gap; /* what it was charged */
    double variance;  /* of the total, from how well the means foretold each window */
};

void books_init(struct books *books, struct arena *arena, const struct timed_program *timed);
/* Makes room for the functions that have been translated since. It moves the accounts. */
void books_grow(struct books *books);
/* Ends a window or a gap, whose runs and cycles are kept if it `counts`. */
void books_settle(struct books *books, bool was_timed, bool counts);
/* The place among the calls of those from one account to one function. */
uint32_t books_call(struct books *books, uint32_t account, uint32_t callee);
/* Both are settled, and of one program. */
void books_add(struct books *sum, const struct books *part);

static inline void count_run(struct books *books, struct tally *tally, uint32_t segment)
{
    if (!tally->unsettled++)
        books->unsettled.items[books->unsettled.count++] = segment;
}

#endif
