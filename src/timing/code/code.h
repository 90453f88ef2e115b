/* A program made ready for timing: each segment as the operations that the back end will make of
 * it. A function is translated when it first runs, and never changes after that. */
#ifndef IRCOST_TIMING_CODE_CODE_H
#define IRCOST_TIMING_CODE_CODE_H

#include "timing/code/stack_use.h"
#include "timing/core/pipeline.h"

/* Code has addresses of its own, which depend only on its function's name and layout. */
#define CODE_BASE (UINT64_C(14) << 32)

struct slot_move {
    uint32_t to, from;
};

struct timed_edge {
    uint32_t block;
    uint32_t target; /* the address of the code that it leads to */
    bool taken;      /* by the conditional branch */
    bool jumps;      /* otherwise, by a jump after it */
    uint16_t align;  /* of that code, or 0 */
    uint32_t move_count;
    const struct slot_move *moves; /* for the phis, in an order that is safe */
};

/* One test of a switch's search tree. Each `next` is a later node, or else IR_NONE. */
struct switch_node {
    int64_t low, high;
    uint32_t address;
    uint32_t next[2]; /* for a value outside the range, and within it */
    enum leaf_kind kind;
    uint8_t tests;
    bool is_pivot;
};

struct timed_switch {
    const struct switch_node *nodes;
    struct timed_op test, table;
    uint32_t otherwise; /* the default's block */
    uint16_t word;
};

struct timed_call {
    const struct timed_segment *within;
    bool is_indirect, is_library;
    uint32_t callee; /* a global, or IR_NONE */
    uint32_t result; /* a slot */
    uint32_t argument_count;
    const uint32_t *arguments;             /* slots */
    const struct library_routine *routine; /* or NULL */
    const struct routine_time *measured;   /* what the target says of it; or NULL */
    uint32_t least_time;                   /* of that routine, where the target's rows know more */
    uint32_t address, account;
    uint16_t word; /* its first */
};

enum control {
    CONTROL_NONE,
    CONTROL_JUMP,
    CONTROL_BRANCH,
    CONTROL_SWITCH,
    CONTROL_INDIRECT,
};

struct timed_segment {
    const struct timed_function *function;
    const struct timed_op *ops, *end;
    const ir_ref *insns; /* that each operation runs with */
    uint32_t number;     /* among the program's */
    uint32_t block, steps;
    uint16_t word_count;
    uint8_t ending;  /* enum segment_ending */
    uint8_t control; /* how its edges are chosen */
    bool begins_function, begins_block, is_landing_pad;
    bool stays_in_frame;                  /* it neither enters nor leaves one, and calls nothing */
    const struct timed_op *first_traffic; /* the first library call that touches memory, or NULL */
    const struct stack_use *stack_uses;
    bool jumps; /* its call gives up the frame first */
    uint32_t access_count;
    const uint16_t *accesses; /* the words that are addresses of loads and stores */
    uint32_t address, bytes;
    uint32_t branch; /* the address of the last instruction */
    uint32_t first_account, account_count;
    uint32_t account; /* of the last instruction */
    uint32_t edge_count;
    const struct timed_edge *edges; /* in the order of their blocks */
    const struct timed_switch *tree;
    const struct timed_call *call; /* that it ends in, if that may enter the module; else NULL */
    uint32_t result;               /* the slot that it returns */
    uint16_t result_word;          /* 0 if there is none */
};

/* NULL if it has none to that block. */
static inline const struct timed_edge *edge_to(const struct timed_segment *from, uint32_t block)
{
    const struct timed_edge *edge = from->edges;
    for (uint32_t count = from->edge_count; count > 1; count -= count / 2)
        edge += edge[count / 2].block <= block ? count / 2 : 0;
    return from->edge_count && edge->block == block ? edge : NULL;
}

struct serial_segment;

struct timed_function {
    const struct routine *routine;
    const struct event_layout *events;
    struct timed_segment *segments;
    int64_t frame[LEANS];                                       /* bytes on the stack */
    uint32_t global, segment_count, slot_count, argument_count; /* arguments have the first slots */
};

/* The operations of one segment that share a source line, or one call to the library. */
struct account {
    struct site site;
    uint32_t callee; /* the global of that call; else IR_NONE */
    const struct library_routine *routine;
};

struct timed_program {
    struct arena *arena;
    struct program *program;
    const struct target *target; /* whose core it runs on */
    struct pipeline_facts facts;
    const struct serial_segment **serial;    /* by global; see timing/serial/serial.h */
    uint32_t vector_bytes;                   /* that library routines move at once */
    const struct timed_function **functions; /* by global; NULL until needed */
    VECTOR(const struct timed_segment *) segments;
    VECTOR(struct account) accounts;
};

/* Only the facts of the core, which are enough to time a library routine. */
struct timed_program timed_core(const struct model *model);
/* Whether the instruction is a call in the machine code too, and is not assembly or made in place
 * as a square root is. */
bool stays_a_call(const struct analysis *analysis, ir_ref insn);

/* Made on first use, for the core of that routine's target. */
struct timed_program *timed_program_of(struct program *program, const struct routine *routine);
/* For a routine of that program. */
const struct timed_function *timed_function_of(struct timed_program *timed,
                                               const struct routine *routine);

#endif
