/* Masks: the comparisons that make them, and their way to and from the bits of an integer. */
#include "model/cover/cover.h"
#include "model/cover/vector/parts.h"
#include "model/lower/unroll.h"
#include "model/price/legalize.h"

enum { DEEPEST_LOGIC = 4, MOST_USERS = 8, USUAL_MASK_BITS = 128 };
/* A cast that the back end must take apart gets a slot on the stack, although nothing comes to use
 * it: that of a mask that fits no one register, or of bits that are spread one by one. */
enum { SLOT_BYTES = 16 };

/* Halves that are compared as floats leave a mask of that width, which their row narrows. */
static bool is_widened_to_compare(const struct lowering *lowering, ir_ref compare)
{
    struct value_type type =
        ir_value_type(lowering->function, lowering->nodes[compare].operands[0]);
    if (type.kind != SCALAR_FLOAT || type.bits != 16 || lowering->nodes[compare].copies ||
        target_has_legal_type(lowering->model->target, lane_type(type)))
        return false;
    for (uint32_t at = 0; at < MIN(flow_user_count(lowering->flow, compare), MOST_USERS); at++)
        if (lowering->nodes[flow_users(lowering->flow, compare)[at]].what == OP_SELECT)
            return false;
    return true;
}

/* The integers that hold a mask: as wide as the values that were compared. */
static struct value_type mask_carrier(const struct lowering *lowering, ir_ref mask)
{
    const struct ir_function *function = lowering->function;
    struct value_type type = ir_value_type(function, mask);
    for (unsigned depth = 0; depth < DEEPEST_LOGIC && !ir_is_constant(mask); depth++) {
        enum opcode op = ir_op(function, mask);
        if (op == OP_FCMP && is_widened_to_compare(lowering, mask))
            return with_lane_bits(type, 32);
        if (is_comparison(op) && lowering->nodes[mask].type.bits > 1)
            return with_lane_bits(type, lowering->nodes[mask].type.bits);
        if (op != OP_AND && op != OP_OR && op != OP_XOR && op != OP_SELECT && op != OP_FREEZE)
            break;
        mask = ir_operands(function, mask)[0];
    }
    return with_lane_bits(type, MIN(MAX(USUAL_MASK_BITS / round_up_to_pow2(type.lanes), 8U), 64U));
}

/* Each of `count` fields of bits is shifted to its place and joined to the others. */
static void join_bits(struct lowering *lowering, ir_ref insn, uint32_t count)
{
    struct value_type word = lowering->model->word;
    ir_ref field = new_term(lowering, insn, OP_SHL, word, some_register(lowering, insn, word),
                            new_constant_term(lowering, word, 2));
    charge_terms(lowering, insn,
                 new_term(lowering, insn, OP_OR, word, some_register(lowering, insn, word), field),
                 count - 1);
}

/* With such registers, a select by bits is a move and a blend. */
static bool has_mask_registers(const struct model *model, struct value_type type)
{
    const struct row *row = model_row(model, IDIOM_OPERATION(IDIOM_SELECT_BITS),
                                      legalize_type(model, type).part, NO_TYPE);
    return row && row->size.insns <= 2;
}

/* The row of a short mask clears the rest of its register, which a result need not have. */
static bool has_spare_bits(const struct lowering *lowering, ir_ref insn, struct value_type carrier)
{
    return total_bits(carrier) < USUAL_MASK_BITS && is_power_of_two(carrier.bits) &&
           flow_user_count(lowering->flow, insn) == 1 && lowering->nodes[insn].what == OP_BITCAST &&
           lowering->nodes[flow_users(lowering->flow, insn)[0]].what == OP_RET &&
           has_mask_registers(lowering->model, with_lanes(carrier, USUAL_MASK_BITS / carrier.bits));
}

int64_t charge_mask_bits(struct lowering *lowering, ir_ref insn, ir_ref mask)
{
    const struct model *model = lowering->model;
    const operation what = IDIOM_OPERATION(IDIOM_MASK_BITS);
    struct value_type type = mask_carrier(lowering, mask);
    int64_t before = lowering->analysis->insns[insn].cost.latency;
    uint32_t parts = type.lanes;
    if (legalize_type(model, type).action == LEGALIZE_SPLIT)
        lowering->local_bytes += SLOT_BYTES;
    if (!is_scalarized(model, type)) {
        if (has_spare_bits(lowering, insn, type))
            type.lanes = (uint16_t)(USUAL_MASK_BITS / type.bits);
        const struct row *row = model_row(model, what, type, NO_TYPE);
        while (!row && type.bits > 8 &&
               total_bits(type) > model->target->registers[REGISTER_VECTOR].bits) {
            struct value_type narrower = with_lane_bits(type, round_up_to_pow2(type.bits) / 2);
            charge_times(lowering, insn,
                         (struct request){.what = OP_TRUNC, .type = narrower, .second = type}, 1);
            type = narrower;
            row = model_row(model, what, type, NO_TYPE);
        }
        for (uint32_t lanes = round_up_to_pow2(type.lanes); !row && lanes > 1; lanes /= 2)
            row = model_row(model, what, with_lanes(type, lanes), NO_TYPE);
        if (row) {
            parts = (type.lanes + row->type.lanes - 1U) / row->type.lanes;
            charge_row(lowering, insn, row, parts);
        } else {
            charge_extracts(lowering, insn, type);
        }
    }
    join_bits(lowering, insn, parts);
    return lowering->analysis->insns[insn].cost.latency - before;
}

/* Bits become a mask as wide as the lanes of its first user. */
static void spread_bits(struct lowering *lowering, ir_ref cast)
{
    const struct model *model = lowering->model;
    struct value_type type = mask_carrier(lowering, cast);
    struct value_type used = lowering->nodes[flow_users(lowering->flow, cast)[0]].type;
    if (used.lanes == type.lanes && used.bits >= 8)
        type.bits = used.bits;
    uint32_t all = round_up_to_pow2(type.lanes);
    const struct row *row = NULL;
    for (uint32_t lanes = all; !row && lanes > 1; lanes /= 2)
        row =
            model_row(model, IDIOM_OPERATION(IDIOM_SELECT_BITS), with_lanes(type, lanes), NO_TYPE);
    if (row && row->size.insns > 2 * row->type.lanes)
        lowering->local_bytes += SLOT_BYTES;
    if (row)
        charge_difference(
            lowering, cast, row,
            price_operation(model, &(struct request){.what = OP_SELECT, .type = row->type}).cost,
            (type.lanes + row->type.lanes - 1U) / row->type.lanes);
    else
        charge_times(
            lowering, cast,
            (struct request){
                .what = OP_LSHR, .type = model->word, .has_immediate = true, .immediate = 1},
            lowering->nodes[cast].type.lanes - 1U);
}

bool cover_mask_cast(struct lowering *lowering, ir_ref cast)
{
    const struct node *node = &lowering->nodes[cast];
    ir_ref source = node->operands[0];
    struct value_type from = ir_value_type(lowering->function, source);
    bool gathers = from.bits == 1 && from.lanes && is_scalar_integer(node->type);
    if (!gathers && !(node->type.bits == 1 && node->type.lanes && is_scalar_integer(from)))
        return false;
    /* A target from before these idioms has rows for the cast itself. */
    if (lowering->model->plain_shapes[IDIOM_OPERATION(IDIOM_MASK_BITS)] == NO_SHAPE &&
        model_row(lowering->model, OP_BITCAST, node->type, from))
        return false;
    if (gathers)
        charge_mask_bits(lowering, cast, source);
    else
        spread_bits(lowering, cast);
    add_input(lowering, cast, source, add_latency(0, lowering->analysis->insns[cast].cost.latency));
    settle(lowering, cast, RULE_OPERATION, IR_NONE);
    return true;
}

static int64_t comparison_insns(const struct lowering *lowering, const struct node *compare,
                                enum variant predicate)
{
    struct request request = {
        .what = compare->what, .variant = (uint8_t)predicate, .type = compare->type};
    struct quote quote = price_operation(lowering->model, &request);
    return quote.cost.insns + quote.setup.insns;
}

static enum variant cheaper_predicate(const struct lowering *lowering, const struct node *compare)
{
    enum variant own = (enum variant)compare->variant;
    enum variant inverse = inverse_predicate((enum opcode)compare->what, own);
    return comparison_insns(lowering, compare, inverse) < comparison_insns(lowering, compare, own)
               ? inverse
               : own;
}

/* Such a mask can stay in a register of its own kind, which any predicate fills alike. */
static bool only_masks_accesses(const struct lowering *lowering, ir_ref compare)
{
    for (uint32_t at = 0; at < flow_user_count(lowering->flow, compare); at++) {
        operation what = lowering->nodes[flow_users(lowering->flow, compare)[at]].what;
        if (what < OP_MASKED_LOAD || what > OP_MASKED_SCATTER)
            return false;
    }
    return has_mask_registers(lowering->model, lowering->nodes[compare].type);
}

void choose_predicate(struct lowering *lowering, ir_ref compare)
{
    struct node *node = &lowering->nodes[compare];
    uint32_t count = flow_user_count(lowering->flow, compare);
    if (node->type.scalable || count > MOST_USERS || !is_comparison(node->what))
        return;
    if (node->what == OP_FCMP && is_widened_to_compare(lowering, compare)) {
        struct request widen = {
            .what = OP_FPEXT, .type = with_lane_bits(node->type, 32), .second = node->type};
        charge_times(lowering, compare, widen, 2);
        node->type = widen.type;
    }
    if (node->what == OP_ICMP && only_masks_accesses(lowering, compare))
        node->variant = VARIANT_SGT;
    uint32_t casts = 0;
    for (uint32_t at = 0; at < count; at++) {
        const struct node *user = &lowering->nodes[flow_users(lowering->flow, compare)[at]];
        casts += user->what == OP_BITCAST;
        if (!user->needed ||
            (user->what != OP_BITCAST && (user->what != OP_SELECT || user->type.bits == 1)))
            return;
    }
    enum variant cheaper = cheaper_predicate(lowering, node);
    /* A select exchanges its arms, and bits are inverted where they arrive. */
    if (cheaper != node->variant && has_memory_operands(lowering->model))
        charge_times(lowering, compare,
                     (struct request){.what = OP_XOR,
                                      .type = integer_type(32),
                                      .has_immediate = true,
                                      .immediate = (1 << MIN(node->type.lanes, 16)) - 1},
                     casts);
    node->variant = (uint8_t)cheaper;
}

/* Keeping lanes under a mask costs what clearing them does. */
static void put_zero_last(struct lowering *lowering, struct node *select)
{
    int64_t bits;
    if (!known_value(lowering, select->operands[1], &bits) || bits)
        return;
    ir_ref *operands = ARENA_ARRAY(lowering->arena, ir_ref, 3);
    operands[0] = select->operands[0];
    operands[1] = select->operands[2];
    operands[2] = select->operands[1];
    select->operands = operands;
}

/* The rows for a comparison with its select were probed with the plainest predicate. */
bool cover_vector_select(struct lowering *lowering, ir_ref select)
{
    struct node *node = &lowering->nodes[select];
    if (node->type.scalable || node->what != OP_SELECT ||
        !ir_value_type(lowering->function, node->operands[0]).lanes)
        return false;
    put_zero_last(lowering, node);
    if (!is_comparison(ir_op(lowering->function, node->operands[0])))
        return false;
    const struct node *compare = &lowering->nodes[node->operands[0]];
    if (!compare->type.lanes || !is_comparison(compare->what) ||
        comparison_insns(lowering, compare, cheaper_predicate(lowering, compare)) <=
            comparison_insns(lowering, compare,
                             compare->what == OP_ICMP ? VARIANT_SLT : VARIANT_OLT))
        return false;
    cover_alone(lowering, select, select, 0);
    settle(lowering, select, RULE_OPERATION, IR_NONE);
    return true;
}
