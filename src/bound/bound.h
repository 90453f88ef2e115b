/* A bound on the cycles of one call, without a search. The function is run once, on ranges in place
 * of values: paths that meet are joined, and keep the later of their times. So the work grows with
 * the length of a run, and not with the number of paths. docs/internals/bound.md has the method.
 *
 * That is done with the timing engine's worst times and, on a serial core, again with those of the
 * back end's code. No run of either takes longer, unless its behaviour is undefined or it breaks
 * what the user has stated. */
#ifndef IRCOST_BOUND_BOUND_H
#define IRCOST_BOUND_BOUND_H

#include "bound/range.h"
#include "bound/time/machine.h"
#include "image/image.h"
#include "run/cycle_bound.h"
#include "run/program.h"

struct bound_request {
    uint32_t global;
    const struct range *arguments; /* or NULL; a range of 0 bits stands for any value */
    struct cycle_bound bound;      /* the answer */
};

struct bound_source {
    const void *context;
    /* The location at which the loop begins that this block goes back to; 0 if it is not known. */
    uint32_t (*loop_start)(const void *context, const struct ir_function *function, uint32_t latch);
    bool (*is_address_taken)(const struct ir_global *function);
    /* Fills in the zeroed `code` of each routine, as far as it can. */
    void (*compile)(const void *context, struct arena *arena, const struct routine *const *routines,
                    uint32_t count, struct machine_function *code);
};

/* All globals of the program have been imported, and the answers live in its arena. It fails only
 * if a function cannot be loaded. */
ircost_status bound_functions(struct program *program, const struct image_facts *facts,
                              struct bound_source source, struct bound_request *requests,
                              uint32_t count, ircost_error *error);

#endif
