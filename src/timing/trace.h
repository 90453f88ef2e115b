/* Paths that were replayed closely, so that any two of them can be compared without another run.
 *
 * They are in the order of their sequences of blocks. So two of them part where the neighbours
 * between them that share the fewest blocks do. Times are in thousandths of a cycle. */
#ifndef IRCOST_TIMING_TRACE_H
#define IRCOST_TIMING_TRACE_H

#include "timing/breakdown.h"

struct traced_line {
    struct place place;
    int64_t cycles;
};

struct trace {
    const struct path *path;
    struct spent spent;
    VECTOR(struct traced_line) lines;
    struct comparison from_last; /* where the trace before it and this one part, and no more */
};

typedef VECTOR(struct trace) trace_list;
typedef VECTOR(const struct path *) path_list;

#endif
