/* Conditions that stay in the flags, though no one row joins their maker to their user: that of
 * checked arithmetic, whose own row turns it into a value, and that of a comparison of wide
 * integers or short floats. The row for a branch on the condition tells what making it costs. */
#include "model/cover/cover.h"
#include "model/lower/extension.h"
#include "model/lower/unroll.h"
#include "model/price/legalize.h"
#include "model/price/pattern_table.h"

enum { MOST_USERS = 4 };

static bool is_checked(unsigned op)
{
    return op >= OP_SADD_OVERFLOW && op <= OP_USUB_OVERFLOW;
}

static bool is_signed_check(unsigned op)
{
    return op == OP_SADD_OVERFLOW || op == OP_SSUB_OVERFLOW || op == OP_SMUL_OVERFLOW;
}

/* The row for `user`, a branch or a select, on the flag of `checked`; or NULL. */
static const struct row *row_with_user(const struct model *model, enum opcode user,
                                       operation checked, struct value_type type)
{
    const struct pattern_table *table = model->patterns;
    for (uint32_t at = table->starts[user]; at < table->starts[user + 1]; at++) {
        const struct shape_node *below = model->target->shapes[table->patterns[at].shape].nodes + 1;
        if (shape_node_is_leaf(below) || shape_operation(below) != checked)
            continue;
        const struct row *row =
            model_shape_row(model, table->patterns[at].shape, type, NO_TYPE, NULL, SIZE_NORMAL);
        return row && source_has_price((ircost_source)row->source) ? row : NULL;
    }
    return NULL;
}

static bool is_flag(const struct lowering *lowering, ir_ref field)
{
    return ir_op(lowering->function, field) == OP_EXTRACTVALUE &&
           ir_value_type(lowering->function, field).bits == 1;
}

/* Whether only branches and selects read the flag, in the block that makes it. */
static bool flag_stays(const struct lowering *lowering, ir_ref checked)
{
    const struct flow *flow = lowering->flow;
    const struct node *node = &lowering->nodes[checked];
    if (flow_user_count(flow, checked) > MOST_USERS ||
        (node->copies && !is_scalarized(lowering->model, with_lanes(node->type, node->copies))))
        return false;
    for (uint32_t i = 0; i < flow_user_count(flow, checked); i++) {
        ir_ref field = flow_users(flow, checked)[i];
        if (ir_op(lowering->function, field) != OP_EXTRACTVALUE ||
            (is_flag(lowering, field) && flow_user_count(flow, field) > MOST_USERS))
            return false;
        for (uint32_t k = 0; is_flag(lowering, field) && k < flow_user_count(flow, field); k++) {
            const struct node *user = &lowering->nodes[flow_users(flow, field)[k]];
            if ((user->what != OP_BR && user->what != OP_SELECT) || user->operands[0] != field ||
                user->block != lowering->nodes[checked].block)
                return false;
        }
    }
    return true;
}

static operation unchecked(operation checked)
{
    if (checked == OP_SADD_OVERFLOW || checked == OP_UADD_OVERFLOW)
        return OP_ADD;
    return checked == OP_SMUL_OVERFLOW || checked == OP_UMUL_OVERFLOW ? OP_MUL : OP_SUB;
}

static ircost_cost plain_cost(const struct model *model, operation what, struct value_type type)
{
    return price_operation(model, &(struct request){.what = what, .type = type}).cost;
}

enum cost_rule cover_overflow(struct lowering *lowering, ir_ref insn)
{
    const struct model *model = lowering->model;
    const struct node *node = &lowering->nodes[insn];
    /* Half words are checked by doing the same on whole ones. */
    for (uint32_t i = 0; i < 2 && model->half_word_extension == EXTEND_SIGN &&
                         same_type(node->type, integer_type(32)) && is_signed_check(node->what);
         i++)
        (void)extend_operand(lowering, insn, node->operands[i], EXTEND_SIGN);
    struct legalized held = legalize_type(model, node->type);
    bool vector = node->type.lanes != 0;
    struct value_type type = vector ? with_lanes(node->type, held.part.lanes) : node->type;
    if (vector && held.parts == 1 && row_with_user(model, OP_SELECT, node->what, node->type))
        type = node->type;
    const struct row *row = row_with_user(model, vector ? OP_SELECT : OP_BR, node->what, type);
    if (!row || !flag_stays(lowering, insn))
        return cover_by_rows(lowering, insn);
    ircost_cost user =
        vector ? plain_cost(model, OP_AND, type) : price_idiom(lowering, IDIOM_BRANCH).cost;
    ircost_cost bare = plain_cost(model, unchecked(node->what), type);
    if (!vector && !row->calls && row->size.insns - user.insns <= bare.insns) {
        cover_operation(lowering, insn,
                        new_term(lowering, insn, unchecked(node->what), type, node->operands[0],
                                 node->operands[1]),
                        0);
        return RULE_PATTERN;
    }
    user.latency = MAX(row->latency - MAX(bare.latency, row->latency - user.latency), 0);
    charge_difference(lowering, insn, row, user, vector ? held.parts : 1);
    for (uint32_t i = 0; i < 2; i++)
        add_input(lowering, insn, node->operands[i], add_latency(0, bare.latency));
    return RULE_PATTERN;
}

static const struct row *named_row(const struct model *model, enum named_shape named,
                                   struct value_type type, struct value_type second)
{
    const struct row *row =
        model_shape_row(model, model->named_shapes[named], type, second, NULL, SIZE_NORMAL);
    return row && source_has_price((ircost_source)row->source) ? row : NULL;
}

/* What a select adds to the comparison of words that it was probed with. */
static bool price_choice(const struct model *model, struct value_type type, ircost_cost jump,
                         ircost_cost *choice)
{
    struct legalized held = legalize_type(model, type);
    struct value_type word = model->word, part = held.action == LEGALIZE_LEGAL ? type : word;
    if (is_scalar_integer(part) && part.bits < 32)
        part = integer_type(MIN(word.bits, 32U));
    if (held.parts % 2 == 0 &&
        named_row(model, NAMED_SELECT_ON_WORDS, integer_type(2 * word.bits), word))
        part = integer_type(2 * word.bits);
    const struct row *select = named_row(model, NAMED_SELECT_ON_WORDS, part, word);
    const struct row *branch = named_row(model, NAMED_BRANCH_ON_WORDS, word, NO_TYPE);
    if (!select || !branch)
        return false;
    ircost_cost each = cost_beyond(select, cost_beyond(branch, jump));
    *choice = cost_times(&each, MAX(type.bits / part.bits, 1U));
    choice->latency = MAX(each.latency, IRCOST_CYCLE);
    return true;
}

/* The row for a branch on a comparison that no row joins to a select. */
static bool match_unfused(struct lowering *lowering, ir_ref select, ir_ref condition,
                          struct match *match)
{
    if (!is_comparison(ir_op(lowering->function, condition)) ||
        flow_user_count(lowering->flow, condition) != 1)
        return false;
    const struct node *compare = &lowering->nodes[condition];
    bool is_plain = compare->what == OP_ICMP
                        ? compare->type.bits <= lowering->model->widest_integer
                        : target_has_legal_type(lowering->model->target, compare->type);
    if (is_plain || (match_pattern(lowering, select, match) && match->inner_count))
        return false;
    return match_pattern(lowering, new_term(lowering, select, OP_BR, NO_TYPE, condition, IR_NONE),
                         match) &&
           match->inner_count && !match->row->calls;
}

bool cover_select_on_flags(struct lowering *lowering, ir_ref select, ir_ref condition)
{
    const struct model *model = lowering->model;
    const struct node *node = &lowering->nodes[select];
    if (node->what != OP_SELECT || node->type.lanes || !node->type.kind)
        return false;
    ir_ref source =
        is_flag(lowering, condition) ? ir_operands(lowering->function, condition)[0] : IR_NONE;
    bool checked = is_checked(ir_op(lowering->function, source)) && flag_stays(lowering, source);
    struct match match;
    if (!checked && !match_unfused(lowering, select, condition, &match))
        return false;
    ircost_cost jump = price_idiom(lowering, IDIOM_BRANCH).cost, choice;
    if (!price_choice(model, node->type, jump, &choice))
        return false;
    /* A product's flag may have to become a value before it can choose. */
    const struct row *whole =
        checked && same_type(lowering->nodes[source].type, node->type)
            ? row_with_user(model, OP_SELECT, (operation)ir_op(lowering->function, source),
                            node->type)
            : NULL;
    const struct row *made =
        whole
            ? row_with_user(model, OP_BR, (operation)ir_op(lowering->function, source), node->type)
            : NULL;
    if (made)
        choice = cost_beyond(whole, cost_beyond(made, jump));
    if (!checked) {
        apply_match(lowering, select, condition, &match, add_latency(0, choice.latency));
        choice.insns -= jump.insns;
        choice.bytes -= jump.bytes;
    }
    charge_cost(lowering, select, &choice,
                model_row(model, IDIOM_OPERATION(IDIOM_SELECT_AGAIN), model->word, NO_TYPE), 1);
    for (uint32_t i = !checked; i < node->operand_count; i++)
        use_operand(lowering, select, node->operands[i], add_latency(0, choice.latency));
    return true;
}
