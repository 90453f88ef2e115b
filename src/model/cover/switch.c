/* A switch becomes a search tree whose leaves are comparisons, bit tests and jump tables.
 * Its cost is all of that code; a run executes one path of it. */
#include "model/cover/branch.h"
#include "model/cover/cover.h"
#include "model/lower/extension.h"
#include "model/price/legalize.h"

#include <stdlib.h>

/* The densities are llc's -jump-table-density and -optsize-jump-table-density, and the next two
 * limits are those of its switch lowering. */
enum {
    LEAST_TABLE_DENSITY = 10, /* percent of its entries that are cases */
    LEAST_SMALL_TABLE_DENSITY = 40,
    MOST_TESTS_IN_A_ROW = 3, /* more are divided by a pivot */
    MOST_BIT_TEST_TARGETS = 3,
    LONGEST_SEARCH = 512, /* ranges looked ahead for a table's end */
};

/* Neighbouring cases with one target. */
struct range {
    int64_t low, high;
    uint32_t target;
};

struct tree {
    struct lowering *lowering;
    ir_ref insn;
    struct value_type type;
    struct range *ranges;
    uint32_t count, leaves;
};

static int by_value(const void *left, const void *right)
{
    const struct range *a = left, *b = right;
    return (a->low > b->low) - (a->low < b->low);
}

static void collect_ranges(struct tree *tree)
{
    struct lowering *lowering = tree->lowering;
    const struct node *node = &lowering->nodes[tree->insn];
    const uint32_t *successors = lowering->function->blocks[node->block].successors;
    struct range *ranges = ARENA_ARRAY(lowering->arena, struct range, node->operand_count);
    uint32_t count = 0;
    for (uint32_t i = 1; i < node->operand_count; i++) {
        int64_t value = 0;
        known_value(lowering, node->operands[i], &value); /* a wider one counts by its low bits */
        if (successors[i] != successors[0])
            ranges[count++] = (struct range){value, value, successors[i]};
    }
    qsort(ranges, count, sizeof *ranges, by_value);
    tree->ranges = ranges;
    for (uint32_t i = 0; i < count; i++) {
        struct range *last = tree->count ? &ranges[tree->count - 1] : NULL;
        if (last && last->target == ranges[i].target &&
            (uint64_t)last->high + 1 == (uint64_t)ranges[i].low)
            last->high = ranges[i].low;
        else
            ranges[tree->count++] = ranges[i];
    }
}

static uint64_t span(const struct tree *tree, uint32_t first, uint32_t end)
{
    uint64_t distance = (uint64_t)tree->ranges[end - 1].high - (uint64_t)tree->ranges[first].low;
    return MIN(distance, UINT32_MAX) + 1;
}

/* How many targets the bit tests for these ranges have; 0 if bit tests do not pay. */
static uint32_t bit_test_targets(const struct tree *tree, uint32_t first, uint32_t end)
{
    static const uint32_t least_tests[MOST_BIT_TEST_TARGETS + 1] = {UINT32_MAX, 3, 5, 6};
    uint32_t targets[MOST_BIT_TEST_TARGETS], count = 0, tests = 0;
    if (span(tree, first, end) > tree->lowering->model->widest_integer)
        return 0;
    for (const struct range *range = tree->ranges + first; range < tree->ranges + end; range++) {
        uint32_t at = 0;
        while (at < count && targets[at] != range->target)
            at++;
        if (at == MOST_BIT_TEST_TARGETS)
            return 0;
        targets[at] = range->target;
        count += at == count;
        tests += range->low == range->high ? 1U : 2U;
    }
    return tests >= least_tests[count] ? count : 0;
}

/* The end of the longest run from `first` that is dense enough for a table; else `first`. */
static uint32_t table_end(const struct tree *tree, uint32_t first)
{
    const struct lowering *lowering = tree->lowering;
    uint32_t least = lowering->model->target->jump_table_cases, best = first;
    uint64_t density = lowering->size_level ? LEAST_SMALL_TABLE_DENSITY : LEAST_TABLE_DENSITY;
    uint64_t cases = 0;
    if (!least || (lowering->function->attributes & IR_NO_JUMP_TABLES))
        return first;
    for (uint32_t end = first + 1; end <= tree->count && end - best <= LONGEST_SEARCH; end++) {
        cases += span(tree, end - 1, end);
        if (end - first >= least && cases * 100 >= span(tree, first, end) * density)
            best = end;
    }
    return best;
}

/* The end of the first run from `first` that bit tests serve and cannot lengthen; else `first`. */
static uint32_t bit_tests_end(const struct tree *tree, uint32_t first)
{
    uint32_t widest = tree->lowering->model->widest_integer;
    for (uint32_t end = first + 2; end <= tree->count && span(tree, first, end) <= widest; end++)
        if (bit_test_targets(tree, first, end) &&
            (end == tree->count || !bit_test_targets(tree, first, end + 1)))
            return end;
    return first;
}

static ir_ref operate(struct tree *tree, operation what, ir_ref value, int64_t constant)
{
    return new_term(tree->lowering, tree->insn, what, tree->type, value,
                    new_constant_term(tree->lowering, tree->type, constant));
}

static ir_ref scratch(struct tree *tree)
{
    reset_terms(tree->lowering);
    return new_term(tree->lowering, tree->insn, OP_ARGUMENT, tree->type, IR_NONE, IR_NONE);
}

static void test(struct tree *tree, enum variant predicate, ir_ref value, int64_t constant)
{
    branch_on_constant(tree->lowering, tree->insn, predicate, tree->type, value, constant);
}

/* A narrow value is compared with zeros above it. */
static int64_t widened(const struct tree *tree, int64_t label)
{
    uint32_t bits = result_type(tree->lowering, tree->lowering->nodes[tree->insn].operands[0]).bits;
    return bits < MIN(tree->type.bits, 32U) ? (int64_t)zero_extend(label, bits) : label;
}

static void check_range(struct tree *tree, uint32_t first, uint32_t end, bool subtracts)
{
    ir_ref value = scratch(tree);
    if (subtracts && tree->ranges[first].low)
        use_operand(tree->lowering, tree->insn,
                    operate(tree, OP_ADD, value, (int64_t)(0 - (uint64_t)tree->ranges[first].low)),
                    0);
    test(tree, VARIANT_UGT, value, (int64_t)span(tree, first, end) - 1);
}

static void test_bits(struct tree *tree, uint32_t first, uint32_t end, uint32_t targets)
{
    struct lowering *lowering = tree->lowering;
    int64_t low = tree->ranges[first].low, high = tree->ranges[end - 1].high;
    bool from_zero = low >= 0 && high < lowering->model->widest_integer;
    check_range(tree, first, end, !from_zero);
    for (uint32_t i = 0; i < targets; i++) {
        uint64_t top = from_zero ? (uint64_t)high : span(tree, first, end) - 1;
        /* Only its length matters, and that it differs from the others and has no special form. */
        int64_t mask = (int64_t)(UINT64_C(1) << MIN(top, 62U)) + 2 * (int64_t)i + 5;
        ir_ref amount = scratch(tree);
        ir_ref bit = new_term(lowering, tree->insn, OP_LSHR, tree->type,
                              new_constant_term(lowering, lowering->model->word, mask), amount);
        test(tree, VARIANT_EQ, operate(tree, OP_AND, bit, 1), 0);
    }
}

static void jump_by_table(struct tree *tree, uint32_t first, uint32_t end)
{
    struct lowering *lowering = tree->lowering;
    const struct ir_function *function = lowering->function;
    uint32_t block = lowering->nodes[tree->insn].block;
    const struct ir_block *otherwise = &function->blocks[function->blocks[block].successors[0]];
    if (ir_op(function, otherwise->first) != OP_UNREACHABLE)
        check_range(tree, first, end, true);
    struct quote quote =
        price_idiom(lowering, function->module->position_independent ? IDIOM_JUMP_TABLE
                                                                     : IDIOM_JUMP_TABLE_ABSOLUTE);
    charge_quote(lowering, tree->insn, &quote);
    int64_t entries = (int64_t)span(tree, first, end);
    charge_overhead(lowering, OVERHEAD_TABLES, block,
                    &(ircost_cost){.bytes = entries * lowering->model->target->jump_table_entry});
}

/* Charges the leaf that starts at range `first`, and returns the range after it. */
static uint32_t add_leaf(struct tree *tree, uint32_t first)
{
    uint32_t end = table_end(tree, first);
    uint32_t targets = end > first ? bit_test_targets(tree, first, end) : 0;
    bool table = end > first && !targets;
    if (end == first) {
        end = bit_tests_end(tree, first);
        targets = end > first ? bit_test_targets(tree, first, end) : 0;
    }
    struct lowering *lowering = tree->lowering;
    const uint32_t *branches = &lowering->blocks[lowering->nodes[tree->insn].block].branches;
    uint32_t branches_before = *branches;
    if (table)
        jump_by_table(tree, first, end);
    else if (targets)
        test_bits(tree, first, end, targets);
    else if (tree->ranges[first].low == tree->ranges[first].high)
        test(tree, VARIANT_EQ, scratch(tree), widened(tree, tree->ranges[first].low));
    else
        check_range(tree, first, first + 1, true);
    end = MAX(end, first + 1);
    VECTOR_PUSH(lowering->lasting, lowering->analysis->switch_leaves,
                (struct switch_leaf){tree->ranges[first].low, tree->ranges[end - 1].high,
                                     table     ? LEAF_TABLE
                                     : targets ? LEAF_BIT_TESTS
                                               : LEAF_COMPARISON,
                                     (uint8_t)(*branches - branches_before)});
    return end;
}

static uint32_t pivots_among(uint32_t leaves)
{
    return leaves <= MOST_TESTS_IN_A_ROW
               ? 0
               : 1 + pivots_among(leaves / 2) + pivots_among(leaves - leaves / 2);
}

enum cost_rule cover_switch(struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    struct tree tree = {.lowering = lowering, .insn = insn};
    tree.type = legalize_type(lowering->model, result_type(lowering, node->operands[0])).part;
    collect_ranges(&tree);
    for (uint32_t first = 0; first < tree.count; tree.leaves++)
        first = add_leaf(&tree, first);
    struct block_cost *block = &lowering->analysis->blocks[node->block];
    block->first_leaf = lowering->analysis->switch_leaves.count - tree.leaves;
    block->leaf_count = tree.leaves;
    uint32_t pivots = pivots_among(tree.leaves);
    for (uint32_t i = 0; i < pivots; i++)
        test(&tree, VARIANT_SGT, scratch(&tree), tree.ranges[tree.count / 2].low);
    extend_operand(lowering, insn, node->operands[0], EXTEND_ZERO | EXTEND_SIGN);

    /* A run meets the pivots on one path, and then about two leaves. */
    ircost_cost *cost = &lowering->analysis->insns[insn].cost;
    int64_t all = tree.leaves + pivots;
    int64_t met = pivots ? __builtin_ctz(round_up_to_pow2(pivots + 1)) + 2 : MIN(all, 2);
    if (met < all) {
        block->extra_insns -= saturating_multiply(cost->insns * 1000 / all, all - met);
        cost->latency = cost->latency / all * met;
        cost->throughput = cost->throughput / all * met;
    }
    add_input(lowering, insn, node->operands[0], add_latency(0, cost->latency));
    return RULE_SWITCH;
}
