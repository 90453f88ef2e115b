/* The time of a call to a routine that has no IR: its own instructions, its way through the caches,
 * and its branches on the size. */
#ifndef IRCOST_TIMING_LIBRARY_CALL_H
#define IRCOST_TIMING_LIBRARY_CALL_H

#include "timing/code/code.h"

/* What is charged for a function that routines.def does not list. */
extern const struct library_routine unpriced_routine;

struct library_call {
    const struct library_routine *routine;
    const struct routine_time *measured; /* what the target says of it; or NULL */
    uint32_t address;                    /* of the call */
    uint32_t least_time;
    int64_t ready; /* its arguments */
    uint64_t operands[2], extent;
};

/* Returns when its result is ready. */
int64_t run_library_call(struct pipeline *pipeline, const struct timed_program *timed,
                         const struct library_call *call, struct spent *spent);
/* Only brings its lines in. */
void warm_library_call(struct caches *caches, const struct library_call *call);
/* What a sort does with its callback's answer, which is ready at `ready`. */
void run_sort_step(struct pipeline *pipeline, const struct library_routine *routine, int64_t answer,
                   int64_t ready, struct spent *spent);
/* What the unwinder does for so many frames that an exception has left. */
void run_unwinding(struct pipeline *pipeline, uint32_t frames, struct spent *spent);

/* Its time where every line hits and every branch is predicted. */
int64_t library_call_time(const struct timed_program *timed, const struct library_routine *routine,
                          uint64_t extent);
/* The least time from its first load to its result. */
int64_t library_call_latency(const struct pipeline_facts *facts,
                             const struct library_routine *routine);

#endif
