/* What a function costs on a target, instruction by instruction, with the record behind each
 * number.
 *
 * Who pays: the root of a pattern pays for the whole pattern. An instruction inside it is free
 * only if every user folds it, and otherwise pays for itself, once. What belongs to no instruction
 * is a named overhead. The instructions and the overheads add up to the total, exactly. */
#ifndef IRCOST_MODEL_LOWER_COSTS_H
#define IRCOST_MODEL_LOWER_COSTS_H

#include "ir/flow.h"
#include "model/price/overhead.h"
#include "model/price/price.h"

enum cost_rule {
#define RULE(id, name) RULE_##id,
#include "model/lower/rule.def"
#undef RULE
};

const char *rule_name(enum cost_rule rule);

/* One use of a target row. */
struct charge {
    const struct row *row;
    uint32_t times;
    uint32_t next; /* the instruction's next charge, or IR_NONE */
};

/* A value that an instruction's machine code reads from a register. The inputs of all
 * instructions form the dataflow graph that schedulers and liveness follow: it skips what is
 * folded, and passes through free instructions with no latency. Phis have none; see their operands.
 */
struct input {
    ir_ref value;     /* never a constant */
    uint32_t latency; /* from it to the instruction's result */
};

/* Whether its machine code calls, be it a function or a library routine. */
enum call_kind { NO_CALL, CALL, TAIL_CALL };

struct insn_cost {
    ircost_cost cost;
    uint32_t first_charge; /* or IR_NONE */
    uint32_t first_input, input_count;
    ir_ref folded_into; /* the first instruction that absorbs it, or IR_NONE */
    uint8_t rule;
    uint8_t call; /* enum call_kind */
};

/* A spill or a reload that runs with a block; without a value, a register is saved or restored. */
struct stack_access {
    const struct stack_access *next;
    ir_ref value; /* or IR_NONE */
    bool reloads;
};

enum leaf_kind { LEAF_COMPARISON, LEAF_BIT_TESTS, LEAF_TABLE };

/* The cases of a switch that one leaf of its search tree takes. */
struct switch_leaf {
    int64_t low, high;
    enum leaf_kind kind;
    uint8_t tests; /* conditional branches, of which the first is on the range */
};

struct block_cost {
    ircost_cost cost; /* of its instructions */
    /* Thousandths of a machine instruction that run each time the block does, beyond `cost`: its
     * share of the overheads, less what its instructions hold but skip (most of a switch). */
    int64_t extra_insns;
    /* What its overheads hold a serial core for, less jumps and spills: on average, and if all of
     * them run. Then the time of its spills, and of what runs only on the way into a loop. */
    int64_t extra_time, worst_extra_time;
    int64_t traffic_time, setup_time;
    const struct stack_access *stack_accesses; /* among those */
    uint32_t first_leaf, leaf_count;           /* of its switch, in the order of their values */
    /* The layout: bytes from the function's start, the block that follows or IR_NONE, and itself
     * or, if it has no code, the block that it leads to. */
    uint32_t start, next, stands_for;
};

enum loop_bound { BOUND_ISSUE, BOUND_PORT, BOUND_CHAIN, BOUND_SCHEDULE };

/* One iteration in the steady state; inner loops count once. Times are thousandths of a cycle. */
struct loop_cost {
    int64_t cycles;        /* its own, and the `in_parent` of each loop directly inside it */
    int64_t in_parent;     /* those, by the share of its parent's iterations that enter it */
    uint32_t longest_part; /* the loop whose own code takes most of them: itself, or an inner one */
    bool has_calls;        /* whose bodies are not counted */
    /* The rest is of its own code, without its inner loops. */
    int64_t own_cycles;
    enum loop_bound bound;
    int64_t issue, pressure, chain; /* the three lower bounds */
    uint64_t busiest_ports;         /* those that set `pressure` */
    const int64_t *port_times;      /* for each of the target's ports */
    uint32_t chain_length;
    const ir_ref *chain_insns; /* in order */
};

struct analysis {
    const struct model *model;
    const struct ir_function *function;
    const struct flow *flow;
    uint32_t vscale; /* the target's, within the function's vscale_range */
    ircost_cost total;
    const bool *divergent;  /* on a GPU, for each instruction: lanes may differ; else NULL */
    uint32_t unknown;       /* instructions without a price */
    const char *left_out;   /* an attribute without one, which `unknown` counts too; or NULL */
    int64_t stack;          /* bytes of its frame, less a return address that the call pushes */
    bool has_dynamic_stack; /* allocas of a variable size or number take more */
    bool uses_floats;       /* in float registers */
    uint32_t stack_slack;   /* bytes that it may use, and that no back end counts in a frame */
    int64_t rodata;         /* bytes of jump tables and constants that lie outside its code */
    ircost_cost overheads[OVERHEAD_COUNT];
    int64_t occasions[HABIT_COUNT]; /* thousandths; what habits are fitted to */
    struct insn_cost *insns;        /* indexed like the function's */
    struct block_cost *blocks;
    struct loop_cost *loops; /* indexed like the flow's */
    VECTOR(struct charge) charges;
    VECTOR(struct input) inputs;
    VECTOR(struct switch_leaf) switch_leaves;
};

static inline enum size_level size_level_of(const struct ir_function *function)
{
    if (function->attributes & IR_MINSIZE)
        return SIZE_MINSIZE;
    return function->attributes & IR_OPTSIZE ? SIZE_OPTSIZE : SIZE_NORMAL;
}

#endif
