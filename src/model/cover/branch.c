/* Conditional branches: each is priced with the comparison that it tests. */
#include "model/cover/branch.h"

#include "model/cover/compare.h"
#include "model/cover/cover.h"
#include "model/cover/intrinsic.h"
#include "model/lower/extension.h"

enum { DEEPEST_CONDITION = 4 };

static bool sets_flags(const struct lowering *lowering, ir_ref value, uint32_t block)
{
    if (ir_is_constant(value))
        return false;
    const struct node *node = &lowering->nodes[value];
    return node->block == block &&
           (node->what == OP_ADD || node->what == OP_SUB || node->what == OP_AND ||
            node->what == OP_OR || node->what == OP_XOR || intrinsic_sets_flags(lowering, value) ||
            (node->what >= OP_SHL && node->what <= OP_ASHR && ir_is_constant(node->operands[1])));
}

static void charge_bare_branch(struct lowering *lowering, ir_ref owner, ir_ref tested)
{
    struct quote quote = price_idiom(lowering, IDIOM_BRANCH);
    charge_quote(lowering, owner, &quote);
    use_operand(lowering, owner, tested, add_latency(0, quote.cost.latency));
}

static bool tests_sign(const struct lowering *lowering, const struct node *compare)
{
    int64_t limit;
    return lowering->model->has_flags && known_value(lowering, compare->operands[1], &limit) &&
           (compare->variant == VARIANT_SLT ? limit == 0
                                            : compare->variant == VARIANT_SGT && limit == -1);
}

/* A test for zero or for the sign needs no comparison where the arithmetic has just set the flags.
 */
static bool reuse_flags(struct lowering *lowering, ir_ref owner, ir_ref compare,
                        const struct match *match, bool steps)
{
    const struct node *node = &lowering->nodes[compare];
    ir_ref tested = resolve(lowering, node->operands[0], NULL);
    if (match->inner_count != 1 || match->row->size.insns != 2 || node->reads_extended ||
        !(tests_for_zero(lowering, node) || tests_sign(lowering, node)) ||
        !(steps || sets_flags(lowering, tested, lowering->nodes[owner].block)))
        return false;
    absorb(lowering, owner, compare);
    charge_bare_branch(lowering, owner, tested);
    return true;
}

static bool is_overflow_flag(const struct lowering *lowering, ir_ref condition)
{
    if (ir_op(lowering->function, condition) != OP_EXTRACTVALUE)
        return false;
    enum opcode source = ir_op(lowering->function, lowering->nodes[condition].operands[0]);
    return source != OP_COUNT && opcode_infos[source].signature[0] == 'O';
}

static bool goes_back(const struct lowering *lowering, uint32_t block)
{
    const struct ir_block *at = &lowering->function->blocks[block];
    return at->successor_count == 2 && (flow_dominates(lowering->flow, at->successors[0], block) ||
                                        flow_dominates(lowering->flow, at->successors[1], block));
}

/* Where the branch on zero only goes forwards, zero costs what any small constant does. */
static void compare_apart(const struct lowering *lowering, struct match *match)
{
    const int64_t small = 2;
    const struct row *row = model_shape_row(lowering->model, match->row->shape, match->row->type,
                                            NO_TYPE, &small, lowering->size_level);
    if (row && target_tends(lowering->model->target, TENDENCY_FORWARD_ZERO_TEST))
        match->row = row;
}

static void test_condition(struct lowering *lowering, ir_ref owner, ir_ref condition, bool steps)
{
    struct block_state *block = &lowering->blocks[lowering->nodes[owner].block];
    ir_ref branch = new_term(lowering, owner, OP_BR, NO_TYPE, condition, IR_NONE);
    condition = resolve(lowering, condition, NULL);
    block->branches++;
    struct match match;
    if (intrinsic_sets_flags(lowering, condition)) {
        charge_bare_branch(lowering, owner, condition);
    } else if (match_pattern(lowering, branch, &match) && match.inner_count) {
        const struct node *compare = &lowering->nodes[condition];
        if (tests_for_zero(lowering, compare) && match.row->size.insns == 1) {
            if (goes_back(lowering, lowering->nodes[owner].block))
                compare_apart(lowering, &match);
            else
                block->zero_tests++;
        }
        if (match.row->size.insns == 2 && flags_are_set(lowering, owner, condition)) {
            absorb(lowering, owner, condition);
            charge_bare_branch(lowering, owner, compare->operands[0]);
        } else if (compare->what != OP_ICMP ||
                   !reuse_flags(lowering, owner, condition, &match, steps)) {
            apply_match(lowering, owner, branch, &match, 0);
        }
    } else if (!is_term(lowering, condition) && is_overflow_flag(lowering, condition)) {
        charge_bare_branch(lowering, owner, condition);
    } else {
        cover_operation(lowering, owner, branch, 0);
    }
}

static ir_ref new_comparison(struct lowering *lowering, ir_ref owner, enum variant predicate,
                             struct value_type type, ir_ref a, ir_ref b)
{
    ir_ref compare = new_term(lowering, owner, OP_ICMP, type, a, b);
    lowering->nodes[compare].variant = (uint8_t)predicate;
    return compare;
}

void branch_on_constant(struct lowering *lowering, ir_ref owner, enum variant predicate,
                        struct value_type type, ir_ref value, int64_t constant)
{
    ir_ref limit = new_constant_term(lowering, type, constant);
    test_condition(lowering, owner, new_comparison(lowering, owner, predicate, type, value, limit),
                   false);
}

/* The cycles of what only `value` needs, as the back end guesses them; past `most`, any more. */
static uint32_t own_cycles(const struct lowering *lowering, ir_ref value, uint32_t block,
                           uint32_t most)
{
    enum { SLOW = 3 };
    if (ir_is_constant(value) || lowering->nodes[value].block != block ||
        flow_user_count(lowering->flow, value) != 1)
        return 0;
    const struct node *node = &lowering->nodes[value];
    if (node->what == OP_ARGUMENT || node->what == OP_PHI)
        return 0;
    uint32_t cycles =
        node->what == OP_LOAD || node->what == OP_FCMP || ir_is_call(node->what) ? SLOW : 1;
    for (uint32_t i = 0; i < node->operand_count && cycles <= most; i++)
        cycles += own_cycles(lowering, node->operands[i], block, most - cycles);
    return cycles;
}

static bool tests_equality(const struct lowering *lowering, ir_ref value)
{
    return ir_op(lowering->function, value) == OP_ICMP &&
           lowering->nodes[value].variant == VARIANT_EQ;
}

/* Both sides are computed, and tested by one branch, if the second is cheap. Nothing shortens an
 * or of two equalities, so that is always split. */
static bool stays_joined(const struct lowering *lowering, const struct node *logic)
{
    enum { CHEAP_CYCLES = 2 };
    return target_tends(lowering->model->target, TENDENCY_JOINS_CONDITIONS) &&
           !(logic->what == OP_OR && tests_equality(lowering, logic->operands[0]) &&
             tests_equality(lowering, logic->operands[1])) &&
           own_cycles(lowering, logic->operands[1], logic->block, CHEAP_CYCLES) <= CHEAP_CYCLES;
}

static bool needs_register(const struct lowering *lowering, const struct node *compare,
                           enum variant predicate, int64_t limit)
{
    const struct model *model = lowering->model;
    const struct row *row = model_shape_row(model, model_shape(model, OP_ICMP, predicate, true),
                                            compare->type, NO_TYPE, &limit, lowering->size_level);
    return !row || row->setup.bytes;
}

/* A branch that falls into its true successor tests the opposite, and x >= c becomes x > c - 1.
 * A back end with flags takes whichever constant fits its instruction. Returns a term where the
 * other constant is taken and may cost more or less; else the condition. */
static ir_ref turn_round(struct lowering *lowering, ir_ref owner, ir_ref condition, bool turns)
{
    enum { SURE_TO_FIT = 16 };
    int64_t limit;
    if (ir_op(lowering->function, condition) != OP_ICMP || lowering->model->has_memory_operands)
        return condition;
    const struct node *node = &lowering->nodes[condition];
    bool below = node->variant == VARIANT_SLT || node->variant == VARIANT_ULT;
    if (!(below || node->variant == VARIANT_SGT || node->variant == VARIANT_UGT) || node->settled ||
        !known_value(lowering, node->operands[1], &limit) || node->type.bits > 64 ||
        (limit > 0 && limit < SURE_TO_FIT))
        return condition;
    enum variant opposite = swapped_predicate((enum variant)node->variant);
    int64_t neighbour = wrapping_add(limit, below ? -1 : 1);
    if (lowering->model->has_flags) {
        bool fits = !needs_register(lowering, node, (enum variant)node->variant, limit);
        if (fits == needs_register(lowering, node, opposite, neighbour))
            turns = !fits;
    }
    if (!turns)
        return condition;
    struct value_type type = ir_value_type(lowering->function, node->operands[1]);
    ir_ref turned = new_comparison(lowering, owner, opposite, node->type, node->operands[0],
                                   new_constant_term(lowering, type, neighbour));
    lowering->nodes[turned].reads_extended = node->reads_extended;
    absorb(lowering, owner, condition);
    return turned;
}

/* A branch on `a and b`, or on `a or b`, becomes a branch on each. */
static void split_condition(struct lowering *lowering, ir_ref owner, ir_ref condition,
                            bool falls_if_true, uint32_t depth)
{
    bool sole = true;
    ir_ref value = resolve(lowering, condition, &sole);
    const struct node *node = ir_is_constant(value) ? NULL : &lowering->nodes[value];
    uint32_t block = lowering->nodes[owner].block;
    int64_t constant;
    bool open = node && sole && !node->settled && node->block == block && depth < DEEPEST_CONDITION;
    if (open && node->what == OP_XOR && known_value(lowering, node->operands[1], &constant)) {
        absorb(lowering, owner, value);
        split_condition(lowering, owner, node->operands[0], !falls_if_true, depth + 1);
    } else if (open && (node->what == OP_AND || node->what == OP_OR) && !depth &&
               stays_joined(lowering, node)) {
        lowering->blocks[block].branches++;
        charge_bare_branch(lowering, owner, value);
    } else if (open && (node->what == OP_AND || node->what == OP_OR)) {
        absorb(lowering, owner, value);
        split_condition(lowering, owner, node->operands[0], node->what == OP_AND, depth + 1);
        split_condition(lowering, owner, node->operands[1], falls_if_true, depth + 1);
    } else if (node && node->what == OP_TRUNC && !node->settled &&
               (lowering->function->insns[value].flags & IR_NUW) && node->block == block) {
        /* Only its lowest bit can be set, as when a bool is loaded. */
        reset_terms(lowering);
        absorb(lowering, owner, value);
        struct value_type type = result_type(lowering, node->operands[0]);
        if (type.bits < lowering->model->narrowest_integer &&
            extends_freely(lowering, node->operands[0], EXTEND_ZERO,
                           lowering->model->narrowest_integer))
            type = integer_type(lowering->model->narrowest_integer);
        branch_on_constant(lowering, owner, VARIANT_NE, type, node->operands[0], 0);
    } else {
        reset_terms(lowering);
        test_condition(lowering, owner, turn_round(lowering, owner, condition, falls_if_true),
                       false);
    }
}

static void cover_exit_test(struct lowering *lowering, ir_ref branch, const struct exit_test *test)
{
    const struct node *node = &lowering->nodes[branch];
    struct value_type type = result_type(lowering, test->tested);
    if (!is_scalar_integer(type) || type.bits < lowering->model->narrowest_integer)
        type = lowering->model->word;
    bool to_zero = test->kind == EXIT_COUNTS_TO_ZERO;
    ir_ref limit = test->kind == EXIT_AT_REGISTER
                       ? new_term(lowering, branch, OP_ARGUMENT, type, IR_NONE, IR_NONE)
                       : new_constant_term(lowering, type, to_zero ? 0 : test->limit);
    if (test->kind == EXIT_AT_REGISTER && test->limit_in != IR_NONE)
        add_input(lowering, branch, test->limit_in, 0);
    absorb(lowering, branch, node->operands[0]);
    test_condition(lowering, branch,
                   new_comparison(lowering, branch, VARIANT_NE, type, test->tested, limit),
                   to_zero);
}

enum cost_rule cover_branch(struct lowering *lowering, ir_ref branch)
{
    uint32_t block = lowering->nodes[branch].block;
    const struct exit_test *test = lowering->blocks[block].exit_test;
    if (test)
        cover_exit_test(lowering, branch, test);
    else
        split_condition(lowering, branch, lowering->nodes[branch].operands[0],
                        lowering->function->blocks[block].successors[0] == block + 1, 0);
    return RULE_PATTERN;
}
