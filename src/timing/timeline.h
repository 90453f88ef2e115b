/* The timing engine: one thread's stream of events in, its cycles out.
 *
 * It follows the calls and returns in the stream, and gives each segment's operations to a core.
 * Code outside the module leaves no records. So a function's entry may come at any time, as a
 * callback or a signal's handler, and a record of a function further down the stack means that an
 * exception or a longjmp has left those above it. Times are in thousandths of a cycle. */
#ifndef IRCOST_TIMING_TIMELINE_H
#define IRCOST_TIMING_TIMELINE_H

#include "timing/books.h"
#include "timing/serial/serial.h"

/* What a call to a function does to the region that is counted. */
enum region_role { REGION_NONE, REGION_WHOLE, REGION_BEGINS, REGION_ENDS };

struct timeline_options {
    const uint8_t *region_roles; /* by global; NULL to count everything */
    /* From the words of indirect calls to globals. With NULL, those words are the globals. */
    const struct map *callees;
    bool samples, keeps_contexts;
};

struct timed_frame {
    const struct timed_function *function;
    const struct timed_segment *last; /* that ran; NULL if its branch is not to be timed */
    const struct timed_call *call;    /* that it waits in, or NULL */
    uint32_t first_slot, call_number, context;
    int64_t entered;     /* by the clock */
    uint32_t tail_calls; /* in a row, that led to it */
    bool leaves;         /* by that call, as a tail call */
    /* Bytes of the stack: before its frame, and what its allocas have taken after that. */
    int64_t stack_base[LEANS], allocated;
    uint32_t first_save;
};

struct stack_save {
    ir_ref insn;
    int64_t allocated;
};

struct timeline {
    struct arena *arena;
    struct timed_program *timed;
    struct timeline_options options;
    VECTOR(struct timed_frame) frames;
    VECTOR(int64_t) slots; /* as many as have ever been in use */
    VECTOR(struct stack_save) saves;
    /* Of the last segment's branch. */
    int64_t resolved, switch_value;
    bool decided;
    /* The clock is the core's, plus this, while the region is counted; else this alone. */
    int64_t clock_base;
    int64_t context_clock; /* when the top frame last changed */
    int64_t repriced;      /* what the run has shown that the sums of its rows are off by */
    uint32_t region_depth;
    bool marked, counts, skipping;
    int64_t steps_left;    /* of the window or the gap */
    uint64_t steps_before; /* it */
    uint64_t effort[2];    /* those steps and their misses, outside the region and inside */
    uint64_t last_misses;  /* of the window or the gap before it */
    int64_t warming_steps; /* the last of the gap, whose accesses go through the caches */
    uint64_t planned, chance;
    uint64_t lost_words; /* that were no record */
    bool is_serial;      /* its core; then the pipeline holds only the clock */
    struct serial_core serial;
    struct books books;
    struct pipeline pipeline;
};

struct timeline *timeline_new(struct arena *arena, struct timed_program *timed,
                              struct timeline_options options);
/* Makes `to` go on from where `from` is, or start afresh if that is NULL. Both are of one program,
 * with no options. Only the clock and the stack's peak are copied of the books. */
void timeline_copy(struct timeline *to, const struct timeline *from);

/* Takes whole records, up to `count` words or an id of 0. It fails only if a function cannot be
 * priced. */
ircost_status timeline_run(struct timeline *timeline, const uint64_t *words, size_t count,
                           ircost_error *error);
/* The last record of a run that stopped at this instruction, of a function that has been priced. */
void timeline_run_last(struct timeline *timeline, const uint64_t *record, ir_ref insn);
/* Ends every frame, and settles the books. */
void timeline_finish(struct timeline *timeline);

static inline int64_t timeline_clock(const struct timeline *timeline)
{
    return timeline->clock_base + (timeline->counts ? timeline->pipeline.state.retired : 0);
}

/* Gives the sums over a path's instructions what only its timeline knows. */
static inline void add_timed(struct path_cost *cost, const struct timeline *timeline)
{
    path_cost_reprice(cost, timeline->repriced);
    cost->of[METRIC_CYCLES] = saturating_add(cost->of[METRIC_CYCLES], timeline_clock(timeline));
}

#endif
