/* The sums over one path, for an executor that keeps them itself; its cycles need trace.h. It is a
 * plain value: zero it to start, assign it at a fork, and never free it. Nothing here needs a
 * library. */
#ifndef IRCOST_PATH_H
#define IRCOST_PATH_H

#include <ircost/base.h>

typedef struct ircost_path {
    ircost_cost cost; /* the sum over the steps; it saturates */
    uint64_t steps;
    uint64_t unknown; /* steps that have no price, and so are missing from the sum */
} ircost_path;

static inline int64_t ircost_path_sum_(int64_t sum, int64_t part)
{
    if (part > 0 ? sum > INT64_MAX - part : sum < INT64_MIN - part)
        return part > 0 ? INT64_MAX : INT64_MIN;
    return sum + part;
}

/* Adds one executed instruction, given its ircost_instruction_cost(). NULL adds nothing. */
static inline void ircost_path_add(ircost_path *path, const ircost_cost *step)
{
    if (!step)
        return;
    path->cost.insns = ircost_path_sum_(path->cost.insns, step->insns);
    path->cost.bytes = ircost_path_sum_(path->cost.bytes, step->bytes);
    path->cost.latency = ircost_path_sum_(path->cost.latency, step->latency);
    path->cost.throughput = ircost_path_sum_(path->cost.throughput, step->throughput);
    if (step->source > path->cost.source)
        path->cost.source = step->source;
    path->steps++;
    path->unknown += step->source >= IRCOST_UNKNOWN;
}

#endif
