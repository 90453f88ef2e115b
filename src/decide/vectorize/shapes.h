/* An innermost loop at each width and interleave count. Each is built and timed whole, and then
 * charged for what surrounds it: the iterations left over, the checks before it and the reductions
 * after. */
#ifndef IRCOST_DECIDE_VECTORIZE_SHAPES_H
#define IRCOST_DECIDE_VECTORIZE_SHAPES_H

#include "decide/plan/estimate.h"
#include "decide/vectorize/widen.h"

enum { MOST_SHAPES = 40 };

struct loop_shape {
    struct width width;
    uint32_t copies;
    int64_t iteration; /* thousandths of a cycle, for one time round */
    int64_t chain;     /* likewise, of its longest dependence */
    int64_t around;    /* likewise, for the checks and the reductions */
    struct tally each; /* cycles for one element, with everything counted; bytes of the whole */
};

struct loop_shapes {
    const struct plan *plan;
    const struct loop_survey *survey; /* without an obstacle to vectors */
    struct arena *scratch;
    int64_t trips;

    uint32_t count;
    struct loop_shape all[MOST_SHAPES]; /* the first is the loop as it is */
};

/* NULL, or why the loop may not be given a width on this target. */
const char *obstacle_to_vectors(struct arena *arena, const struct model *model,
                                const struct loop_survey *survey);
/* Fills `all`. The analysis is that of the loop's function. */
void time_shapes(struct loop_shapes *shapes, const struct analysis *analysis);
/* The result lasts until the scratch is next used. */
const struct analysis *analyze_widened(const struct loop_shapes *shapes, struct width width,
                                       uint32_t copies);

#endif
