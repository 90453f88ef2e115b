/* The working state that the passes of analyze_function() share. They run in this order:
 *   simplify    marks what is dead, constant or free
 *   induction   rewrites loops as the back end will, and settles what that replaces
 *   cover       prices everything that is still open, users before operands
 *   overheads   constants, registers, calls, the frame, the layout
 *   schedule    each loop's speed */
#ifndef IRCOST_MODEL_LOWER_LOWERING_H
#define IRCOST_MODEL_LOWER_LOWERING_H

#include "ir/alias.h"
#include "model/lower/costs.h"

/* How an access forms its address. `base` and `index` are the values in its registers. */
struct address {
    struct address_mode mode;
    ir_ref base, index; /* or IR_NONE */
    int64_t offset;
    uint64_t stream;     /* equal for accesses that step together; 0 if it does not step */
    int64_t place, step; /* bytes within the stream, and for each iteration (0 if unknown) */
};

/* What a loop's exit test becomes once its induction variables are rewritten. */
enum exit_kind {
    EXIT_COUNTS_TO_ZERO, /* tests for zero, where possible by the flags that the step has set */
    EXIT_AT_REGISTER,    /* compares with a limit that is computed before the loop */
    EXIT_AT_IMMEDIATE,
};

struct exit_test {
    enum exit_kind kind;
    ir_ref tested;
    int64_t limit;   /* its immediate */
    ir_ref limit_in; /* the value in its register; IR_NONE if that is an added one */
};

/* An integer register that strength reduction adds to a loop, and that no value names. */
struct added_register {
    uint32_t loop;
    ir_ref copy_of; /* the value that it starts as; IR_NONE if that is computed */
    bool has_step;  /* of its own, which no access makes */
};

struct added_read {
    ir_ref insn;
    uint32_t added;
};

/* A value that the set-up of a loop reads, at the end of `block`. */
struct setup_read {
    ir_ref value;
    uint32_t block;
};

/* An instruction as the back end sees it. Nodes past the function's own are terms: scratch
 * operations that stand for the parts of one instruction, such as a GEP's shifts and adds. */
struct node {
    operation what;
    uint8_t variant;
    bool settled; /* a pass has priced it and recorded its inputs; the cover skips it */
    bool needed;  /* some instruction reads it from a register */
    bool needed_without_offset; /* a GEP, by an access that adds the constant part itself */
    bool known;                 /* it is the constant `value` */
    bool calls;                 /* it becomes a call, to a function or a library routine */
    bool calls_rarely;          /* only to report an error, so what the call needs does not run */
    bool tail_call;
    bool reads_added;        /* its induction variable only stands for an added register */
    bool one_word;           /* of its two, the other is zero or unread, and takes no register */
    bool preserves;          /* a call that leaves every register as it was */
    uint8_t temporaries;     /* integer registers that it needs while its inputs are still live */
    uint8_t extended;        /* enum extension: what is known of its register's unused bits */
    uint8_t reads_extended;  /* what its operation needs of its operands' unused bits */
    uint8_t loaded_extended; /* of a load: the extension that its users have left to it... */
    uint8_t loaded_bits;     /* ...and to what width */
    uint8_t update_uops;     /* that stepping its address adds to its rows, which had none */
    uint8_t steps_after;     /* registers of its loop that may step once it has read them */
    uint16_t copies;         /* of an unrolled vector operation, one for each lane; else 0 */
    struct value_type type;  /* the T that it is priced by; of one lane if it is unrolled */
    const ir_ref *operands;
    uint32_t operand_count;
    uint32_t block;
    uint32_t calls_before, writes_before; /* in its block */
    ir_ref same_as;                       /* the value that it only renames, or IR_NONE */
    int64_t value;                        /* if known; of a local, its place in the frame */
    const struct address *address;        /* of a load or store, where induction has chosen it */
    const struct row *keeps;              /* its row, if that costs more when operands live on */
};

struct block_state {
    bool live;
    bool leaves;         /* by a tail call, so that its successor is not reached from here */
    uint32_t only_edge;  /* the successor that a known condition chooses, or IR_NONE */
    uint32_t branches;   /* conditional ones in its terminator */
    uint32_t zero_tests; /* of those, the ones in a short form that only goes a little forwards */
    int64_t extra_bytes; /* thousandths; overheads, for judging distances */
    const struct exit_test *exit_test; /* in place of its branch's own comparison; or NULL */
};

/* What a key stands for, among shared uses and in a lowering's `seen`. */
enum key_kind {
    KEY_INTEGER,
    KEY_OTHER_IMMEDIATE,
    KEY_VALUE,
    KEY_SYMBOL_PAGE,
    KEY_SYMBOL_BASE,
    KEY_SCALED_INDEX,
    KEY_FAR_OFFSET,
    KEY_SETUP,
    KEY_PATTERN_SETUP,
    KEY_EXTENSION,
    KEY_COMPARISON,
    KEY_UPDATING_ACCESS,
    KEY_VECTOR_HALF,
    KEY_RESIZED_MASK,
    KEY_LENGTH_MASK,
    KEY_BROADCAST,
    KEY_SPREAD_BYTE,
    KEY_OUTER_REGISTER,
    KEY_OUTER_STEP,
};

/* hash_mix() adds any further parts. */
static inline uint64_t key_of(enum key_kind kind, uint64_t subject)
{
    return hash_pair(kind, subject);
}

/* Something that is computed once for several users, if they are placed well. */
enum shared_kind { SHARED_OPERAND, SHARED_ARGUMENT, SHARED_PHI_INPUT, SHARED_SCALED_INDEX };

struct shared_use {
    uint64_t key;
    ircost_cost cost;
    const struct row *row; /* the chief one, or NULL */
    ir_ref user;
    ir_ref operand; /* that it is computed from, or IR_NONE */
    uint32_t block;
    uint32_t left_loop; /* the outermost that it is hoisted out of, once placed; or IR_NONE */
    uint8_t kind;
    uint8_t pool_bytes; /* of `cost`, that lie in a pool within the function */
    bool in_float_register;
    bool is_built; /* once placed: no earlier one serves it */
};

/* An access that is one instruction in a known mode, and has not been charged yet. */
struct plain_access {
    ir_ref insn;
    struct address address;
    const struct row *row;       /* NULL once charged */
    struct plain_access *before; /* in a run of narrow neighbours that it ends; or NULL */
    uint32_t run_bits;           /* of that run, less its own */
    int32_t extra_bytes;         /* that its address adds to the row */
    bool stores_constant;
};

enum { MAX_TERMS = 48 };

struct lowering {
    struct arena *arena;   /* ends with the passes */
    struct arena *lasting; /* for what the analysis points to */
    const struct model *model;
    const struct ir_function *function; /* as vector_view.h shows it */
    const struct flow *flow;
    struct vector_note *vector_notes; /* for each instruction of such a view; or NULL */
    struct analysis *analysis;
    enum size_level size_level;
    struct node *nodes;       /* indexed like the function's instructions, then the terms */
    uint32_t *loop_registers; /* for each loop, how many added ones it uses */
    uint32_t *loop_constants; /* and those that hold hoisted constants, if any are free */
    struct block_state *blocks;
    const int64_t *runs; /* for block_runs() */
    uint32_t term_count;
    uint32_t copies; /* while it is not 0, charges count this often and values are single lanes */
    bool has_vectors;
    ir_ref term_operands[MAX_TERMS][2];
    ir_ref locals_end; /* no alloca is here or later */
    uint64_t local_bytes, local_align;
    bool has_dynamic_locals, has_protector, has_pool, passes_on_stack;
    bool calls_implicitly; /* it needs the frame of a caller, though no instruction clobbers */
    VECTOR(struct added_register) added;
    VECTOR(struct added_read) added_reads;
    VECTOR(struct setup_read) setup_reads;
    VECTOR(struct shared_use) shared;
    VECTOR(struct plain_access) accesses;
    struct map seen; /* facts that passes note for themselves, by key_of() */
};

/* Adds to what an instruction pays. A quote's setup is hoisted or shared where it can be. */
void charge_row(struct lowering *lowering, ir_ref insn, const struct row *row, uint32_t times);
void charge_quote(struct lowering *lowering, ir_ref insn, const struct quote *quote);
/* As charge_row(), where the setup is the same for every use with the same `identity`. */
void charge_row_for(struct lowering *lowering, ir_ref insn, const struct row *row, uint32_t times,
                    uint64_t identity);
/* A cost that may differ from its row's; `row` may be NULL. */
void charge_cost(struct lowering *lowering, ir_ref insn, const ircost_cost *cost,
                 const struct row *row, uint32_t times);
/* Records that `insn` reads `value`, which is then needed; a constant is built in a register. An
 * instruction's inputs must be added with no other instruction's in between. */
void add_input(struct lowering *lowering, ir_ref insn, ir_ref value, uint32_t latency);
/* The same for a value that is in a register for other reasons. */
void note_input(struct lowering *lowering, ir_ref insn, ir_ref value, uint32_t latency);
/* Code that runs with `block` and belongs to no instruction. */
void charge_overhead(struct lowering *lowering, enum overhead overhead, uint32_t block,
                     const ircost_cost *cost);
/* As charge_overhead(), for code that runs only `share` of the times that `block` does, out of
 * FLOW_CERTAIN. */
void charge_rare_overhead(struct lowering *lowering, enum overhead overhead, uint32_t block,
                          const ircost_cost *cost, uint32_t share);
/* As charge_overhead(), for code that runs only on the way from `block` into a loop. */
void charge_before_loop(struct lowering *lowering, enum overhead overhead, uint32_t block,
                        const ircost_cost *cost);
/* Notes that so many of a block's overheads are accesses to the stack. */
void note_stack_accesses(struct lowering *lowering, uint32_t block, ir_ref value, bool reloads,
                         int64_t count);
/* `times` occasions, or thousandths of one. */
void count_habit(struct lowering *lowering, enum habit habit, uint32_t block, int64_t times);
void count_habit_share(struct lowering *lowering, enum habit habit, uint32_t block,
                       int64_t thousandths);

/* As count_habit(), with the `share` of charge_rare_overhead(). */
void count_rare_habit(struct lowering *lowering, enum habit habit, uint32_t block, int64_t times,
                      uint32_t share);
/* In the rows that an instruction has been charged. */
int64_t count_routines(const struct analysis *analysis, ir_ref insn);
/* Those of estimate_runs(), worked out once. */
const int64_t *block_runs(struct lowering *lowering);
/* The probability of flow_arrival(), unless the condition has turned out to be constant. */
uint32_t edge_probability(const struct lowering *lowering, uint32_t from, uint32_t to);

/* As location_accessed(), but accesses that step together in a loop share an origin. */
struct memory_location lowered_location(const struct lowering *lowering, ir_ref insn);

/* Terms live until the next reset_terms(), and lie in the block of the instruction `owner`. */
ir_ref new_term(struct lowering *lowering, ir_ref owner, operation what, struct value_type type,
                ir_ref first, ir_ref second);
ir_ref new_constant_term(struct lowering *lowering, struct value_type type, int64_t value);

static inline void settle(struct lowering *lowering, ir_ref insn, enum cost_rule rule,
                          ir_ref folded_into)
{
    struct insn_cost *cost = &lowering->analysis->insns[insn];
    cost->rule = (uint8_t)rule;
    cost->folded_into = folded_into;
    lowering->nodes[insn].settled = true;
}

static inline void reset_terms(struct lowering *lowering)
{
    lowering->term_count = 0;
}

static inline bool is_term(const struct lowering *lowering, ir_ref value)
{
    return !ir_is_constant(value) && value >= lowering->function->insn_count;
}

/* The value behind any renamings. Clears *sole, if given, unless each step has one user. */
static inline ir_ref resolve(const struct lowering *lowering, ir_ref value, bool *sole)
{
    enum { LONGEST_CHAIN = 8 };
    for (unsigned step = 0; !ir_is_constant(value) && !is_term(lowering, value); step++) {
        const struct node *node = &lowering->nodes[value];
        if (sole && flow_user_count(lowering->flow, value) != 1)
            *sole = false;
        if (node->same_as == IR_NONE || node->settled || step == LONGEST_CHAIN)
            break;
        value = node->same_as;
    }
    return value;
}

/* Whether a value is a constant of at most 64 bits, or a splat of one, or follows from such. */
static inline bool known_value(const struct lowering *lowering, ir_ref value, int64_t *bits)
{
    if (ir_is_constant(value))
        return ir_immediate(lowering->function->module, value, bits) ||
               ir_numbered_address(lowering->function->module, value, bits);
    *bits = lowering->nodes[value].value;
    return lowering->nodes[value].known;
}

/* The type of what a value or a term gives, which for a comparison is not the node's `type`. */
static inline struct value_type result_type(const struct lowering *lowering, ir_ref value)
{
    if (is_term(lowering, value))
        return lowering->nodes[value].type;
    struct value_type type = ir_value_type(lowering->function, value);
    return lowering->copies ? lane_type(type) : type;
}

/* A local of fixed size, whose address is an offset from the stack pointer. */
static inline bool is_frame_slot(const struct lowering *lowering, ir_ref value)
{
    return !ir_is_constant(value) &&
           lowering->nodes[value].what == IDIOM_OPERATION(IDIOM_FRAME_ADDRESS);
}

static inline bool edge_is_live(const struct lowering *lowering, uint32_t from, uint32_t to)
{
    const struct block_state *state = &lowering->blocks[from];
    return state->live && !state->leaves && (state->only_edge == IR_NONE || state->only_edge == to);
}

/* For a node's `update_uops`. */
static inline uint8_t more_uops(const struct row *stepping, const struct row *bare)
{
    return (uint8_t)MIN(stepping->uops - MIN(stepping->uops, bare->uops), UINT8_MAX);
}

static inline struct quote price_idiom(const struct lowering *lowering, enum idiom idiom)
{
    return price_operation(lowering->model,
                           &(struct request){.what = IDIOM_OPERATION(idiom),
                                             .size_level = (uint8_t)lowering->size_level});
}

#endif
