/* A module whose functions are priced as they come to be needed. The blocks of those functions
 * are numbered together, in that order. */
#ifndef IRCOST_RUN_PROGRAM_H
#define IRCOST_RUN_PROGRAM_H

#include "model/callee.h"
#include "run/path.h"

#define LONGEST_SCHEDULED ((int64_t)INT32_MAX) /* thousandths of a cycle, for one instruction */

enum { MOST_RUN_GLOBALS = 1 << 24, MOST_RUN_INSNS = 1 << 22 }; /* so that events can name them */

struct program_source {
    const struct ir_module *module; /* with every global and initializer, if it is to run */
    bool from_klee;                 /* it is assembly.ll, with KLEE's own additions */
    void *context;
    /* A defined function's body, and the model to price it with. It may move the module's arrays.
     */
    ircost_status (*load)(void *context, uint32_t global, const struct ir_function **function,
                          const struct model **model, ircost_error *error);
};

struct routine {
    const struct ir_function *function;
    /* Of the function less KLEE's additions, which is numbered alike. */
    const struct analysis *analysis;
    const bool *uncounted; /* those additions, by instruction; NULL if there are none */
    uint32_t first_block;
};

struct program_block {
    const struct routine *routine;
    uint32_t block;
    struct path_cost cost; /* of one run: the sum of site_cost() */
};

/* Where a run takes the sizes on its stack from. It is set, if at all, before anything is timed. */
struct stack_source {
    const int64_t *exact_frames; /* by global, -1 where the model's must do; or NULL */
    /* The depth that the user gives for a function with no code, or -1. It may be NULL. */
    int64_t (*given)(const void *context, const char *name);
    const void *context;
    struct library_sizes library;
    /* The depths of the functions beneath the back end's own calls, as they come to be needed. */
    struct map deepest_by_global;
    VECTOR(struct stack_peak) deepest;
};

struct timed_program;

struct program {
    struct arena *arena;
    struct program_source source;
    const struct ir_module *module;
    const struct routine **routines; /* by global; NULL until needed */
    struct map global_by_name;
    VECTOR(struct program_block) blocks;
    struct stack_source stack;
    struct timed_program *timed; /* see timing/code/code.h; NULL until needed */
};

/* An instruction of the program; nowhere if `routine` is NULL. */
struct site {
    const struct routine *routine;
    ir_ref insn;
};

struct program *program_new(struct arena *arena, struct program_source source);
ircost_status program_routine(struct program *program, uint32_t global,
                              const struct routine **routine, ircost_error *error);
/* IR_NONE if there is none. */
uint32_t program_global_named(const struct program *program, const char *name);

/* What one run of the instruction adds to a path. A terminator carries its block's overheads. Its
 * cycles are only those past LONGEST_SCHEDULED, which no timeline has. */
struct path_cost site_cost(struct site site);
/* An instruction without a line of its own takes its nearest neighbour's in the block. */
struct place site_place(struct arena *arena, struct site site);

#endif
