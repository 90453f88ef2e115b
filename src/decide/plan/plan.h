/* A plan: edits to one function, and the findings that explain them. Making a plan changes nothing;
 * src/llvm carries it out, and knows no decision.
 *
 * Edits name values as the function does. A new instruction takes the next index after the
 * function's own, and a new block likewise, so later edits can name them. A new constant or type
 * comes from the plan's store, and is an integer or a vector of them. Edits are applied in order.
 * Afterwards whatever they left unused is deleted, cycles through phis included. */
#ifndef IRCOST_DECIDE_PLAN_PLAN_H
#define IRCOST_DECIDE_PLAN_PLAN_H

#include "ir/build.h"
#include "model/analysis.h"

enum goal { GOAL_SPEED, GOAL_SIZE };

enum edit_kind {
    EDIT_INSERT,      /* `insn` and `operands`, before `subject`, or at the end of `block` */
    EDIT_SET_OPERAND, /* operand `index` of `subject` becomes `value` */
    EDIT_REPLACE,     /* every use of `subject` becomes one of `value` */
    EDIT_DROP_FLAGS,  /* `subject` no longer promises anything that could make it poison */
    EDIT_SPLIT_EDGE,  /* a new block on the edge from `block` to `successor` */
    EDIT_BYPASS,      /* `predecessors` go to a copy of `block`, which jumps to `successor` */
    EDIT_INLINE,      /* the call `subject` is inlined */
    EDIT_KEEP_CALL,   /* the call `subject` is never to be inlined */
    EDIT_HINT_LOOP,   /* the loop whose latch is `block` gets the property `name`, as `index` */
};

struct edit {
    enum edit_kind kind;
    ir_ref subject, value;
    uint32_t index, block, successor;
    struct ir_insn insn;
    const ir_ref *operands;
    const char *name;
    uint32_t predecessor_count;
    const uint32_t *predecessors;
};

struct measure {
    const char *name; /* a static string that can serve as a JSON key, such as "cycles" */
    int64_t thousandths;
};

#define AS_IT_IS "as it is" /* the candidate that changes nothing */

struct candidate {
    const char *name;
    bool chosen;
    VECTOR(struct measure) measures; /* the same names, in order, for a finding's candidates */
};

struct cited_row {
    const struct target *target;
    const struct row *row;
};

/* One choice and its grounds. It holds copies of its text, since it outlives the IR; it does not
 * outlive its targets. */
struct finding {
    struct arena *arena;
    const char *decision, *function, *target;
    const char *directory, *file; /* "" without debug information */
    uint32_t line, column;
    ir_ref at;           /* in the plan's function */
    const char *subject; /* what was considered, such as "call to f" */
    const char *reason;  /* a sentence without its full stop */
    bool accepted;       /* the code is changed */
    VECTOR(struct candidate) candidates;
    VECTOR(const char *) notes; /* such as what another policy would change */
    VECTOR(struct cited_row) rows;
};

typedef VECTOR(struct finding *) finding_list;

/* Sizes are in thousandths of a byte. Whoever asks for a rehearsal leaves the results 0. */
struct rehearsed_caller {
    const void *origin;
    const struct model *model;
    uint32_t calls; /* that were inlined */
    int64_t bytes_as_is, bytes_inlined;
};

/* A function inlined into some of its callers, one at a time, and the results optimized. */
struct rehearsal {
    const void *origin;
    const struct model *model;
    uint32_t site_count; /* in the whole program, when it was asked for */
    uint32_t caller_count;
    struct rehearsed_caller *callers;
    int64_t bytes;
};

/* Whether the changes that are placed at one instruction may be made. */
enum admission { UNTRIED, WORSE, ADMITTED, ADMITTED_AS_SECOND_CHOICE };

struct plan {
    struct arena *arena;         /* ends when the plan has been applied */
    struct arena *finding_arena; /* lasts */
    struct ir_store *store;      /* function->module is the store's */
    const struct ir_function *function;
    const struct model *model;
    const char *decision;
    enum goal goal;
    int64_t threshold; /* thousandths; the target's for this decision and goal, or the user's */
    bool is_off; /* the target has the decision off for this goal, and the user has not asked */
    bool asked_again; /* in the round before */
    bool last_round;
    bool may_rehearse;
    const struct rehearsal *rehearsed; /* since the function last changed; or NULL */
    const enum admission *admissions;  /* for each instruction; NULL admits all */
    bool is_trial; /* it is only to be priced, and no one will read its findings */

    bool again; /* asks to decide again after the edits; this round's rejections are then dropped */
    uint32_t added_values, added_blocks;
    VECTOR(struct edit) edits;
    VECTOR(struct edit) settled_edits;   /* that stand for rejections, and are dropped with them */
    const struct rehearsal *to_rehearse; /* after the edits, for the next round; or NULL */
    finding_list findings;
};

/* A binary operation, a cast or a select; the operands end at IR_NONE. It has no flags, and takes
 * the location of `before`, an old or a new instruction that is no phi. Constant operands are
 * folded, except that a bitcast of an integer constant to its own type hides it from the back end.
 */
ir_ref plan_insert(struct plan *plan, ir_ref before, enum opcode op, uint32_t type, ir_ref first,
                   ir_ref second, ir_ref third);
ir_ref plan_compare(struct plan *plan, ir_ref before, enum variant predicate, ir_ref left,
                    ir_ref right);
/* `pointer` plus a number of bytes, as a value of the pointer type `type`. */
ir_ref plan_offset(struct plan *plan, ir_ref before, uint32_t type, ir_ref pointer, ir_ref bytes);
/* A phi at the top of `block`. The result is the array of `count` values and then `count` blocks,
 * one for each edge that arrives; fill it at any time, with values old or new. */
ir_ref *plan_phi(struct plan *plan, uint32_t block, uint32_t type, uint32_t count, ir_ref *phi);
/* Names the instruction that was added last. */
void plan_name(struct plan *plan, const char *name);
/* Any other edit. For a new instruction or block, it returns the index. */
uint32_t plan_edit(struct plan *plan, struct edit edit);

static inline void plan_set_operand(struct plan *plan, ir_ref user, uint32_t index, ir_ref value)
{
    plan_edit(plan,
              (struct edit){EDIT_SET_OPERAND, .subject = user, .value = value, .index = index});
}

static inline void plan_replace(struct plan *plan, ir_ref old, ir_ref value)
{
    plan_edit(plan, (struct edit){EDIT_REPLACE, .subject = old, .value = value});
}

static inline void plan_drop_flags(struct plan *plan, ir_ref insn)
{
    plan_edit(plan, (struct edit){EDIT_DROP_FLAGS, .subject = insn});
}

static inline ir_ref terminator_of(const struct ir_function *function, uint32_t block)
{
    return function->blocks[block].end - 1;
}

/* A finding placed at an instruction. The arguments make its subject. */
PRINTF_LIKE(3, 4)
struct finding *plan_finding(struct plan *plan, ir_ref at, const char *format, ...);
/* Adds a candidate, to which the measures that follow belong. */
PRINTF_LIKE(3, 4) void add_candidate(struct finding *finding, bool chosen, const char *format, ...);
void add_measure(struct finding *finding, const char *name, int64_t thousandths);
PRINTF_LIKE(2, 3) void add_note(struct finding *finding, const char *format, ...);
PRINTF_LIKE(3, 4) void conclude(struct finding *finding, bool accepted, const char *format, ...);
/* To be asked after concluding, before any edit: whether the finding is accepted and its change is
 * admitted. If it is not admitted, the finding becomes a rejection. */
bool may_carry_out(const struct plan *plan, struct finding *finding);
/* Rows that settled the choice. Each is listed once, and only the first few. */
void cite_row(struct finding *finding, const struct model *model, const struct row *row);
void cite_quote(struct finding *finding, const struct model *model, const struct quote *quote);
void cite_insn(struct finding *finding, const struct analysis *analysis, ir_ref insn);

/* "%x", "%7", "@g" or "42", in the plan's arena. */
const char *spell_value(const struct plan *plan, ir_ref value);
const char *spell_block(const struct plan *plan, uint32_t block);
/* Thousandths, as "0.25". */
const char *spell_amount(const struct plan *plan, int64_t thousandths);

static inline const char *goal_unit(const struct plan *plan)
{
    return plan->goal == GOAL_SIZE ? "bytes" : "cycles";
}

#endif
