/* A function as the back end compiled it, and what that says of the IR's edges.
 *
 * The model foresees copies, spills and layout only on average, which is not enough for a bound. */
#ifndef IRCOST_BOUND_TIME_MACHINE_H
#define IRCOST_BOUND_TIME_MACHINE_H

#include "run/program.h"

struct machine_edge {
    uint32_t to;    /* IR_NONE for a way out of the function */
    uint32_t calls; /* how many of its block's come before it */
    int64_t time;   /* the most, from the start of its block; without the bodies of callees */
};

struct machine_block {
    uint32_t source; /* the IR's block that it was made from; or IR_NONE */
    VECTOR(struct machine_edge) edges;
    word_list calls; /* the symbols that it calls or jumps to, in order */
    bool retries;    /* its exclusive store goes back only if an interrupt has come between */
};

/* The first block is the entry. It has none if its code could not be had. */
struct machine_function {
    VECTOR(struct machine_block) blocks;
    int64_t wrapper_time; /* of a routine that only sets an argument and calls another */
    /* Loops that shift by one bit in each round. The blocks lack their ways back. */
    uint32_t shift_loops;
    int64_t shift_time; /* of the longest round */
};

/* For each block of the IR, the first machine block that is made from it; IR_NONE if it has
 * vanished. */
const uint32_t *find_checkpoints(struct arena *arena, const struct ir_function *function,
                                 const struct machine_function *code);

/* For each block, a time for each successor, or one for leaving the function if it has none. */
typedef int64_t *const *edge_times;

/* Times for the IR's edges, such that no way through the machine code takes longer than the way
 * through the IR that it stands for. `model` fills in where the machine code shows no way. NULL if
 * the two cannot be matched, as where the back end has made a loop whose count is not known. */
edge_times fit_machine_code(struct arena *arena, const struct analysis *analysis,
                            struct machine_function *code, edge_times model);

#endif
