/* What the parts of the analysis share. There is no recursion, so each function has one frame. */
#ifndef IRCOST_BOUND_FRAME_H
#define IRCOST_BOUND_FRAME_H

#include "bound/bound.h"
#include "bound/state.h"
#include "format/source_text.h"

#define NO_TIME (-1)
#define NO_COUNT UINT64_MAX

/* A value of a loop that is used after it, joined over the iterations that leave. */
struct live_out {
    ir_ref insn;
    bool is_set;
    struct abstract value;
};

struct given_rounds {
    uint64_t runs;    /* of the header; or NO_COUNT */
    const char *text; /* as the user stated it */
};

struct loop_plan {
    uint32_t first; /* the first block after its header; see `next` */
    uint64_t written_cells;
    bool has_exit;
    bool is_refused; /* in this call */
    bool was_left;   /* since it was last entered */
    bool is_uniform; /* every iteration takes the same time, whatever the values */
    struct given_rounds given;
    VECTOR(struct live_out) live_outs;
    uint64_t exit_tests; /* a hash of the narrow values that this iteration's exits compared */
};

/* The time at which some iteration of a summarized loop leaves for a block, or ends the program. */
struct departure {
    uint32_t to; /* IR_NONE for the end */
    int64_t time;
};

struct block_time {
    int64_t own;
    int64_t spread;       /* what it may take more, if it is left by a call that never returns */
    const int64_t *edges; /* by successor; NULL until it is timed */
    bool is_checked;      /* for code without a worst case */
    bool holds_divisions; /* its time has a routine's worst for each of its divisions */
};

struct routine_use;
struct scout;

struct frame {
    struct bounder *bounder;
    const struct routine *routine;
    const struct ir_function *function;
    const struct flow *flow;
    /* In reverse postorder, the next block of the same loop or the header of one just inside it. */
    uint32_t *next;
    uint32_t *cell_of; /* of an alloca that is only loaded and stored; else IR_NONE */
    uint32_t cell_count, cell_bits[MOST_CELLS];
    struct loop_plan *loops;
    struct block_time *times;
    /* By instruction: what its block's time holds for it, if its worst is unknown; else NO_TIME. */
    int64_t *usual_time;
    /* By instruction: what it leaves to the library, or NULL. */
    const struct routine_use **routines;
    bool is_estimated; /* its machine code was wanted, and could not be had or matched */
    /* Of that code. */
    int64_t shift_time;          /* for each bit, where it shifts in loops */
    bool calls_for_copies;       /* more often than the model foresees */
    const char *unknown_routine; /* that it calls; or NULL */
    word_list given;             /* that the times of its calls rest on */

    bool is_running;
    struct abstract *values;
    struct abstract *incoming;   /* of each phi, while its block waits */
    struct flow_state **waiting; /* by block */
    struct scout *scout;         /* while a loop is being scouted; else NULL */
    uint32_t summaries;          /* under way */
    VECTOR(struct departure) departures;
    int64_t return_time, end_time; /* the latest; the end is that of the program */
    struct range result;
};

/* Of one call. */
struct outcome {
    int64_t return_time, end_time;
    struct range result;
    uint64_t work;
    word_list obstacles, given;
    bool is_estimated;
};

struct bounder {
    struct arena *arena, *scratch;
    struct program *program;
    const struct image_facts *facts;
    bool *is_matched; /* for each of the facts' times */
    struct bound_source source;
    struct source_shelf shelf;
    uint32_t own_copies[3]; /* the program's memcpy, memmove and memset; or IR_NONE */
    VECTOR(uint32_t) taken; /* the functions whose address is, if calls go by type */
    struct frame **frames;  /* by global */
    struct flow_state *spare_states;
    uint64_t last_base;
    struct map outcome_by_call, range_by_load;
    VECTOR(struct outcome) outcomes;
    VECTOR(struct range) loaded;
    bool is_on_machine; /* frames are timed by the back end's code */

    /* Of the function being bounded. Work is in instructions. Choices go by `work`, which counts a
     * call that is remembered as if it ran, so that they do not depend on what came before. */
    uint64_t work, real_work, vain_work;
    uint32_t depth; /* of calls and loops */
    /* It goes on past most obstacles, to name the others too. The time then means nothing. */
    word_list obstacles; /* of the call that is running */
    uint32_t objections; /* how often one has been met */
    bool is_stopped;     /* by one that depends on the callers, so nothing is remembered */
    word_list used;      /* given bounds, by the call that is running */
    bool is_estimated;   /* some frame that it has run is */
    ircost_status status;
    ircost_error *error;
};

struct caller {
    struct frame *frame;
    const struct flow_state *state;
    struct site site;
};

/* pointer.c */
/* Where a call through a pointer may lead. It adds an obstacle if that is not known. */
uint32_t list_callees(const struct caller *caller, uint32_t callees[]);

/* plan.c */
struct frame *plan_frame(struct bounder *bounder, const struct routine *routine);

/* given.c */
struct given_rounds given_rounds_of(const struct frame *frame, uint32_t loop);
/* Sets the obstacle, which says how to state the loop's rounds. */
void refuse_loop(struct frame *frame, uint32_t loop);
/* Likewise, for a loop that cannot end within the rounds that are stated. */
void refute_rounds(struct frame *frame, uint32_t loop);

/* evaluate.c */
/* 0 for a type that is not followed. */
uint32_t followed_bits(const struct ir_function *function, ir_ref value);
struct abstract any_abstract(const struct ir_function *function, ir_ref value);
struct abstract abstract_of(const struct frame *frame, const struct flow_state *state,
                            ir_ref value);
/* Of an instruction that is neither a phi nor a call. */
struct abstract evaluate_ranges(const struct frame *frame, const struct flow_state *state,
                                ir_ref insn);
/* Gives the instruction its value. */
void set_abstract(struct frame *frame, ir_ref insn, struct abstract value);
/* The cell behind a load or a store; else IR_NONE. */
uint32_t accessed_cell(const struct frame *frame, ir_ref access);

/* refine.c */
/* Adds what follows, at the instruction `here`, from the value standing so to `other`. False if it
 * cannot. */
bool suppose(const struct frame *frame, struct flow_state *state, ir_ref here, ir_ref value,
             enum variant predicate, struct range other);
/* What branches since a phi have shown of it. An unrolled loop's count is such a phi: it comes from
 * the rounds that were split off, and is only then found not to be zero. */
struct range sharpened(const struct frame *frame, struct flow_state *state, ir_ref here,
                       ir_ref value);
/* The two sides of an `and`, if `truth`, or else of an `or`; NULL if it is none. */
const ir_ref *implied_pair(const struct ir_function *function, ir_ref condition, bool truth,
                           ir_ref pair[2]);

/* table.c */
struct abstract abstract_constant(const struct ir_module *module, ir_ref constant);
/* What a load may give, if its address is in a constant global. */
struct abstract load_from_table(struct bounder *bounder, const struct abstract *address,
                                uint32_t bits);
/* Adds each function that such a load may give. False if it may give anything else but null. */
bool list_table_functions(struct bounder *bounder, const struct abstract *address,
                          uint32_t *functions, uint32_t *count);
enum { LARGEST_TABLE = 256 }; /* entries that one load is followed into */

/* execute.c */
struct flow_state *flow_state_take(struct bounder *bounder);
void flow_state_release(struct bounder *bounder, struct flow_state *state);
/* Runs what waits at the loop's header once through the loop. What comes back waits there again. */
void follow_iteration(struct frame *frame, uint32_t loop);
/* From the entry, whose arguments have their values. */
void follow_body(struct frame *frame);
/* Records a time at which the program may end. */
void note_end(struct frame *frame, int64_t time);

/* loop.c */
/* Runs what waits at the header until it has all left. */
void follow_loop(struct frame *frame, uint32_t loop);

/* call.c */
/* What the user states for one call of the function; or NULL. */
const struct given_time *given_cycles(struct bounder *bounder, const char *symbol);
/* False if it does not return. */
bool follow_call(struct frame *frame, struct flow_state *state, ir_ref call);
struct outcome follow_function(struct bounder *bounder, uint32_t global,
                               const struct abstract *arguments, uint32_t count);

/* time/block.check.c */
bool is_asm_callee(const struct ir_function *function, ir_ref callee);
/* Adds an obstacle if it has no worst case. */
void check_insn(struct frame *frame, ir_ref insn);

/* time/block.c */
/* Sets the obstacle if the block has code without a worst case, other than a call. */
const struct block_time *time_of_block(struct frame *frame, uint32_t block);
bool is_true_bound(const struct routine *routine);
/* Compiles them. From now on the blocks of their frames take what that code does. */
void time_routines_by_machine(struct bounder *bounder, const struct routine *const *routines,
                              uint32_t count);

/* time/operands.c */
/* Whether the IR has a shift for each loop that the back end has made of one. */
bool explains_shift_loops(const struct ir_function *function, const struct machine_function *code);
/* How much less than its block's time holds a division takes, on these operands. */
int64_t division_saving(const struct frame *frame, const struct flow_state *state, ir_ref insn);
/* How much more it takes, if it is a shift that the back end has made a loop of. */
int64_t shifting_time(const struct frame *frame, const struct flow_state *state, ir_ref insn);

static inline bool is_division(enum opcode op)
{
    return op >= OP_UDIV && op <= OP_SREM;
}

/* time/library.c */
/* Adds to the code's edges what the routines take that the back end calls by itself. */
void add_library_times(struct frame *frame, struct machine_function *code);

/* bound.c */
/* Adds an obstacle, which is said to be at the site. */
PRINTF_LIKE(3, 4) void obstruct(struct bounder *bounder, struct site site, const char *format, ...);
PRINTF_LIKE(3, 4)
void obstruct_at(struct bounder *bounder, struct place place, const char *format, ...);
/* Unless the list has it. */
void add_once(struct bounder *bounder, word_list *list, const char *text);
void note_given(struct bounder *bounder, const char *text);

#endif
