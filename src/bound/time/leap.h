/* The longest ways through a graph from one stop to the next. Branches between two stops may be
 * many, as where each select has become one, so the ways are not taken one by one. */
#ifndef IRCOST_BOUND_TIME_LEAP_H
#define IRCOST_BOUND_TIME_LEAP_H

#include "bound/time/machine.h"

typedef VECTOR(struct machine_edge) leap_list;

struct leaper {
    struct arena *arena;
    const struct machine_function *graph;
    const bool *is_stop;
    struct leap_node *nodes;
    VECTOR(uint32_t) passed; /* by the last find_leaps(); none is a stop */
    uint32_t round;
    bool has_cycle; /* without a stop, in any so far */
};

struct leaper leaper_new(struct arena *arena, const struct machine_function *graph,
                         const bool *is_stop);
/* An edge for each stop, and for the way out, that ways which begin with these edges lead to. */
leap_list find_leaps(struct leaper *leaper, const struct machine_edge *edges, uint32_t count);

#endif
