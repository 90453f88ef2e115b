/* Selects. Where any instruction can be conditional, the one that makes an arm replaces the move
 * in the row, and so does a user to which the other arm makes no difference. */
#include "model/cover/compare.h"
#include "model/cover/cover.h"
#include "model/lower/constants.h"

/* Of the selects on one comparison in a block, the last pays for it. */
static enum cost_rule cover_choice(struct lowering *lowering, ir_ref insn)
{
    struct node *node = &lowering->nodes[insn];
    ir_ref condition = resolve(lowering, node->operands[0], NULL);
    /* No conditional move is a byte wide, and a load widens its byte for nothing. */
    if (node->what == OP_SELECT && same_type(node->type, integer_type(8)) &&
        ir_op(lowering->function, node->operands[1]) == OP_LOAD &&
        ir_op(lowering->function, node->operands[2]) == OP_LOAD &&
        lowering->model->widest_integer >= 32)
        node->type = integer_type(32);
    if (cover_select_on_flags(lowering, insn, condition))
        return RULE_PATTERN;
    enum opcode source = ir_op(lowering->function, condition);
    const struct row *row =
        model_row(lowering->model, IDIOM_OPERATION(IDIOM_SELECT_AGAIN), node->type, NO_TYPE);
    if (!row || !source_has_price((ircost_source)row->source) || node->what != OP_SELECT ||
        !is_comparison(source) || lowering->nodes[condition].settled ||
        map_get(&lowering->seen, comparison_key(condition)) != node->block)
        return cover_by_rows(lowering, insn);
    charge_row(lowering, insn, row, 1);
    absorb(lowering, insn, condition);
    for (uint32_t i = 1; i < node->operand_count; i++)
        use_operand(lowering, insn, node->operands[i], row->latency);
    /* It still waits for the comparison's operands, where those are in registers. */
    for (uint32_t i = 0; i < 2; i++) {
        ir_ref compared = resolve(lowering, lowering->nodes[condition].operands[i], NULL);
        if (!is_rebuilt(lowering, compared) && lowering->nodes[compared].needed)
            add_input(lowering, insn, compared, 2 * row->latency);
    }
    return RULE_PATTERN;
}

static bool is_one_instruction(const struct lowering *lowering, ir_ref constant)
{
    int64_t bits;
    return known_value(lowering, constant, &bits) &&
           price_constant(lowering->model, lowering->model->word, bits, lowering->size_level)
                   .cost.insns == 1;
}

/* Whether one instruction, with no other use, computes the arm. */
static bool is_computed_for(const struct lowering *lowering, ir_ref select, ir_ref arm)
{
    bool sole = true;
    arm = resolve(lowering, arm, &sole);
    const struct node *node = is_rebuilt(lowering, arm) ? NULL : &lowering->nodes[arm];
    return node && sole && node->block == lowering->nodes[select].block &&
           lowering->analysis->insns[arm].folded_into != select &&
           ((node->what >= OP_ADD && node->what <= OP_ASHR) || node->what == OP_GEP);
}

/* Whether the select's only user leaves its other operand as it is, given this arm. */
static bool is_neutral(const struct lowering *lowering, ir_ref select, ir_ref arm)
{
    int64_t bits;
    if (flow_user_count(lowering->flow, select) != 1 || !known_value(lowering, arm, &bits))
        return false;
    const struct node *user = &lowering->nodes[flow_users(lowering->flow, select)[0]];
    if (user->block != lowering->nodes[select].block)
        return false;
    if (user->what == OP_AND)
        return bits == -1;
    return !bits && (user->what == OP_ADD || user->what == OP_OR || user->what == OP_XOR ||
                     (user->what == OP_SUB && user->operands[1] == select));
}

static bool has_literal_arm(const struct model *model, const struct row *row)
{
    const struct shape_node *root = model->target->shapes[row->shape].nodes, *child = root + 1;
    for (unsigned i = 0; i < root->child_count; i++, child += child->size)
        if (child->kind == SHAPE_LITERAL)
            return true;
    return false;
}

/* In x == c ? c : y, the register of x serves for c. */
static bool is_compared_arm(const struct lowering *lowering, ir_ref select)
{
    const ir_ref *operands = lowering->nodes[select].operands;
    if (ir_op(lowering->function, operands[0]) != OP_ICMP)
        return false;
    const struct node *compare = &lowering->nodes[operands[0]];
    return compare->variant == VARIANT_EQ && compare->operands[1] == operands[1];
}

static void spare_move(struct lowering *lowering, ir_ref select, const struct row *move)
{
    struct insn_cost *cost = &lowering->analysis->insns[select];
    ircost_cost saved = row_cost(move);
    saved.latency = 0;
    cost->cost = cost_excess(&cost->cost, &saved);
}

/* The user is conditional, so only the comparison and what makes an instruction so are left. */
static bool predicate_user(struct lowering *lowering, ir_ref select, const struct row *move)
{
    struct node *node = &lowering->nodes[select];
    const ir_ref *operands = node->operands;
    unsigned kept = is_neutral(lowering, select, operands[1])   ? 2
                    : is_neutral(lowering, select, operands[2]) ? 1
                                                                : 0;
    if (!kept)
        return false;
    ir_ref unnamed = new_term(lowering, select, OP_ARGUMENT, node->type, IR_NONE, IR_NONE);
    ir_ref arm = is_one_instruction(lowering, operands[kept]) ? unnamed : operands[kept];
    ir_ref *arms = ARENA_RAW_ARRAY(lowering->arena, ir_ref, 3);
    arms[0] = operands[0];
    arms[1] = arm;
    arms[2] = unnamed;
    node->operands = arms;
    cover_choice(lowering, select);
    node->operands = operands;
    node->keeps = NULL;
    spare_move(lowering, select, move);
    return true;
}

static void predicate_arm(struct lowering *lowering, ir_ref select, const struct row *move)
{
    const struct model *model = lowering->model;
    const struct insn_cost *cost = &lowering->analysis->insns[select];
    const struct node *node = &lowering->nodes[select];
    const struct row *row = cost->first_charge == IR_NONE
                                ? NULL
                                : lowering->analysis->charges.items[cost->first_charge].row;
    bool builds = target_tends(model->target, TENDENCY_PREDICATES);
    bool is_made = false;
    for (unsigned arm = 1; arm <= 2; arm++)
        is_made |= is_computed_for(lowering, select, node->operands[arm]) ||
                   (builds && is_one_instruction(lowering, node->operands[arm]));
    if (!cost->cost.insns || !is_made)
        return;
    if (!row || row->shape == NO_SHAPE || !has_literal_arm(model, row) ||
        is_compared_arm(lowering, select))
        spare_move(lowering, select, move);
}

enum cost_rule cover_select(struct lowering *lowering, ir_ref insn)
{
    const struct model *model = lowering->model;
    const struct node *node = &lowering->nodes[insn];
    if (cover_constant_choice(lowering, insn))
        return RULE_PATTERN;
    bool predicates = target_tends(model->target, TENDENCY_PREDICATES);
    const struct row *move =
        (predicates || target_tends(model->target, TENDENCY_SHORT_FORWARD_BRANCH)) &&
                node->what == OP_SELECT && is_scalar_integer(node->type) &&
                node->type.bits <= model->widest_integer
            ? model_row(model, IDIOM_OPERATION(IDIOM_MOVE), model->word, NO_TYPE)
            : NULL;
    if (move && predicates && predicate_user(lowering, insn, move))
        return RULE_PATTERN;
    enum cost_rule rule = cover_choice(lowering, insn);
    if (move)
        predicate_arm(lowering, insn, move);
    return rule;
}
