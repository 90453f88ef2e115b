/* Sorts vector instructions, and prices those about single lanes, masks and reductions. */
#include "model/cover/vector/vector.h"

#include "ir/recurrence.h"
#include "model/cover/cover.h"
#include "model/cover/vector/parts.h"
#include "model/lower/constants.h"
#include "model/lower/unroll.h"
#include "model/lower/vector_mask.h"
#include "model/price/legalize.h"

struct value_type whole_register(const struct model *model, struct value_type type)
{
    struct legalized held = legalize_type(model, type);
    if (held.registers != REGISTER_VECTOR || !held.part.lanes)
        return NO_TYPE;
    struct value_type lane = type.bits < 8 || !is_power_of_two(type.bits) ? held.part : type;
    uint32_t lanes = model->target->registers[REGISTER_VECTOR].bits / lane.bits;
    return with_lanes(lane, MIN(MAX(lanes, 1U), MOST_REGISTER_LANES));
}

/* An insertelement into lane 0 of nothing. */
static bool starts_vector(const struct ir_function *function, ir_ref value)
{
    int64_t lane;
    return ir_op(function, value) == OP_INSERTELEMENT &&
           ir_is_undefined(function->module, ir_operands(function, value)[0]) &&
           ir_immediate(function->module, ir_operands(function, value)[2], &lane) && !lane;
}

/* Makes `insn` an idiom of the scalar that `insert` brings, for the patterns to price. */
static bool become_idiom(struct lowering *lowering, ir_ref insn, enum idiom idiom, ir_ref insert)
{
    struct node *node = &lowering->nodes[insn];
    struct value_type held = whole_register(lowering->model, node->type);
    struct value_type type = with_lanes(node->type, MIN(node->type.lanes, held.lanes));
    if (!model_row(lowering->model, IDIOM_OPERATION(idiom), type, NO_TYPE))
        return false;
    node->what = IDIOM_OPERATION(idiom);
    node->type = type;
    node->operands = ir_operands(lowering->function, insert) + 1;
    node->operand_count = 1;
    if (insert != insn)
        absorb(lowering, insn, insert);
    settle(lowering, insn, cover_by_rows(lowering, insn), IR_NONE);
    return true;
}

/* Widening operations may have forms that read a high half where it is. */
static bool cover_high_half(struct lowering *lowering, ir_ref shuffle)
{
    const struct ir_function *function = lowering->function;
    ir_ref source = ir_operands(function, shuffle)[0];
    struct value_type half = lowering->nodes[shuffle].type;
    uint32_t count = flow_user_count(lowering->flow, shuffle);
    if (lowering->nodes[shuffle].what != IDIOM_OPERATION(IDIOM_SHUFFLE_HIGH) || !count ||
        !model_row(lowering->model, IDIOM_OPERATION(IDIOM_EXTEND_HIGH),
                   with_lane_bits(half, 2 * half.bits), ir_value_type(function, source)))
        return false;
    for (uint32_t at = 0; at < count; at++)
        if (!is_extension(function, flow_users(lowering->flow, shuffle)[at]))
            return false;
    add_input(lowering, shuffle, source, 0);
    settle(lowering, shuffle, RULE_FOLDED, flow_users(lowering->flow, shuffle)[0]);
    return true;
}

/* A partial reduction of extended lanes, or of their products. */
static bool cover_dot_product(struct lowering *lowering, ir_ref insn)
{
    const struct ir_function *function = lowering->function;
    const ir_ref *operands = ir_operands(function, insn);
    bool multiplies = ir_op(function, operands[1]) == OP_MUL;
    const ir_ref *extended = multiplies ? ir_operands(function, operands[1]) : operands + 1;
    if (!is_extension(function, extended[0]) || !is_extension(function, extended[multiplies]))
        return false;
    struct value_type sum = lowering->nodes[insn].type;
    struct value_type narrow = ir_value_type(function, ir_operands(function, extended[0])[0]);
    operation what = IDIOM_OPERATION(multiplies ? IDIOM_PARTIAL_DOT : IDIOM_PARTIAL_SUM);
    uint32_t times = 1;
    const struct row *row = model_row(lowering->model, what, sum, narrow);
    for (; !row && sum.lanes % 2 == 0 && narrow.lanes % 2 == 0 && sum.lanes > 2; times *= 2) {
        sum.lanes /= 2;
        narrow.lanes /= 2;
        row = model_row(lowering->model, what, sum, narrow);
    }
    if (!row || !source_has_price((ircost_source)row->source))
        return false;
    charge_row(lowering, insn, row, times);
    add_input(lowering, insn, operands[0], row->value_latency[0]);
    absorb(lowering, insn, operands[1]);
    for (uint32_t at = 0; at <= multiplies; at++) {
        absorb(lowering, insn, extended[at]);
        add_input(lowering, insn, ir_operands(function, extended[at])[0],
                  row->value_latency[1 + at]);
    }
    settle(lowering, insn, RULE_PATTERN, IR_NONE);
    return true;
}

/* Any other adds each piece of its second operand to the first. */
static bool cover_partial_sum(struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    uint32_t pieces = result_type(lowering, node->operands[1]).lanes / MAX(node->type.lanes, 1U);
    int64_t latency =
        pieces *
        charge_times(lowering, insn, (struct request){.what = OP_ADD, .type = node->type}, pieces);
    lowering->analysis->insns[insn].cost.latency = latency;
    for (uint32_t i = 0; i < 2; i++)
        add_input(lowering, insn, node->operands[i], add_latency(0, latency));
    settle(lowering, insn, RULE_OPERATION, IR_NONE);
    return true;
}

/* A shift to the right that is one to the left by the negated amount negates before its loop. */
static void hoist_negation(struct lowering *lowering, ir_ref shift)
{
    struct node *node = &lowering->nodes[shift];
    uint32_t loop = lowering->flow->blocks[node->block].loop;
    if (loop == IR_NONE || ir_is_constant(node->operands[1]) ||
        loop_defines(lowering->flow, loop, node->operands[1]))
        return;
    struct value_type type = legalize_type(lowering->model, node->type).part;
    const struct row *right = model_row(lowering->model, node->what, type, NO_TYPE);
    const struct row *left = model_row(lowering->model, OP_SHL, type, NO_TYPE);
    if (right && left && left->size.insns == 1 && right->size.insns == 2)
        node->what = OP_SHL;
}

/* Without leave to reassociate, the lanes join the total one after another. */
static bool cover_ordered_reduction(struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    struct value_type held = whole_register(lowering->model, node->type);
    const struct row *step =
        model_row(lowering->model, node->what == OP_REDUCE_FADD ? OP_FADD : OP_FMUL,
                  lane_type(node->type), NO_TYPE);
    if ((lowering->function->insns[insn].flags & IR_REASSOC) || node->type.scalable ||
        !held.lanes || !step)
        return false;
    uint32_t lanes = node->type.lanes, width = MIN(lanes, held.lanes);
    struct value_type scalable = held;
    scalable.scalable = true;
    const struct row *whole =
        node->what == OP_REDUCE_FADD && lanes % width == 0
            ? model_row(lowering->model, IDIOM_OPERATION(IDIOM_REDUCE_ORDERED), scalable, NO_TYPE)
            : NULL;
    if (whole) { /* one instruction does that for a register */
        step = whole;
        lanes /= width;
        width = 1;
    }
    const struct row *pick = model_immediate_row(lowering->model, OP_EXTRACTELEMENT,
                                                 with_lanes(held, width), 1, lowering->size_level);
    uint32_t latency = (uint32_t)MIN((uint64_t)lanes * step->latency, INT32_MAX);
    charge_row(lowering, insn, step, lanes);
    if (pick && width > 1)
        charge_row(lowering, insn, pick, lanes - lanes / width);
    lowering->analysis->insns[insn].cost.latency = latency;
    add_input(lowering, insn, node->operands[0], latency);
    add_input(lowering, insn, node->operands[1], latency);
    settle(lowering, insn, RULE_OPERATION, IR_NONE);
    return true;
}

/* A mask has lanes as wide as the values that were compared. A user with other lanes has it
 * resized first, unless masks have registers of their own. */
static void resize_mask(struct lowering *lowering, ir_ref user, ir_ref mask)
{
    const struct ir_function *function = lowering->function;
    enum opcode op = ir_op(function, mask);
    if (!is_comparison(op) || !ir_value_type(function, mask).lanes)
        return;
    struct value_type from =
        with_lanes(lowering->nodes[mask].type, ir_value_type(function, mask).lanes);
    struct value_type to = lowering->nodes[user].type;
    from.kind = to.kind = SCALAR_INTEGER;
    if (from.bits == to.bits || !whole_register(lowering->model, from).lanes ||
        target_has_legal_type(lowering->model->target, with_lane_bits(from, 1)))
        return;
    uint32_t *resized = map_slot(lowering->arena, &lowering->seen, key_of(KEY_RESIZED_MASK, mask));
    if (*resized == to.bits)
        return;
    *resized = to.bits;
    struct quote quote = price_operation(
        lowering->model, &(struct request){.what = from.bits > to.bits ? OP_TRUNC : OP_SEXT,
                                           .size_level = (uint8_t)lowering->size_level,
                                           .type = to,
                                           .second = from});
    charge_quote(lowering, user, &quote);
}

/* A truncation saves more by joining the arithmetic before it than by joining its store. */
static void cover_narrowing_first(struct lowering *lowering, ir_ref store)
{
    ir_ref value = lowering->nodes[store].operands[0];
    struct match match;
    if (ir_op(lowering->function, value) != OP_TRUNC || lowering->nodes[value].settled ||
        flow_user_count(lowering->flow, value) != 1 || cover_widening(lowering, value) ||
        !match_pattern(lowering, value, &match) || !match.inner_count)
        return;
    apply_match(lowering, value, value, &match, 0);
    settle(lowering, value, RULE_PATTERN, IR_NONE);
}

/* A short vector that is built lane by lane has no other lanes to keep. */
static void build_in_whole_register(struct lowering *lowering, ir_ref insert)
{
    struct node *node = &lowering->nodes[insert];
    if (has_memory_operands(lowering->model) && node->type.bits >= 8 &&
        total_bits(node->type) < LOCAL_BITS &&
        ir_op(lowering->function, node->operands[0]) == OP_INSERTELEMENT)
        node->type.lanes = (uint16_t)(LOCAL_BITS / node->type.bits);
}

static bool cover_any_shuffle(struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    if (node->what == IDIOM_OPERATION(IDIOM_SHUFFLE_SPLAT) &&
        starts_vector(lowering->function, node->operands[0]) &&
        become_idiom(lowering, insn, IDIOM_BROADCAST, node->operands[0]))
        return true;
    if (node->type.scalable)
        return false;
    if (!cover_field(lowering, insn) && !cover_high_half(lowering, insn))
        cover_shuffle(lowering, insn);
    return true;
}

static void broadcast_base(struct lowering *lowering, ir_ref gep)
{
    const struct node *node = &lowering->nodes[gep];
    struct value_type held = whole_register(lowering->model, node->type);
    held.lanes = (uint16_t)MIN(held.lanes, round_up_to_pow2(node->type.lanes));
    const struct row *row =
        model_row(lowering->model, IDIOM_OPERATION(IDIOM_BROADCAST), held, NO_TYPE);
    ir_ref base = node->operands[0];
    if (!row || ir_value_type(lowering->function, base).lanes || node->type.scalable)
        return;
    struct quote quote = {.cost = row_cost(row), .part_count = 1, .parts = {{row, 1}}};
    need_shared(lowering,
                (struct shared_use){.key = key_of(KEY_BROADCAST, base),
                                    .user = gep,
                                    .operand = ir_is_constant(base) ? IR_NONE : base,
                                    .block = node->block,
                                    .kind = SHARED_SCALED_INDEX,
                                    .in_float_register = true},
                &quote);
}

static bool cover_ldexp(struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    const struct row *row = ldexp_row(lowering->model, node->type);
    if (!row)
        return false;
    charge_row(lowering, insn, row, legalize_type(lowering->model, node->type).parts);
    for (uint32_t i = 0; i < 2; i++)
        add_input(lowering, insn, node->operands[i], row->value_latency[i]);
    settle(lowering, insn, RULE_OPERATION, IR_NONE);
    return true;
}

static bool cover_by_lanes(struct lowering *lowering, ir_ref insn)
{
    enum opcode op = ir_op(lowering->function, insn);
    if (op >= OP_MASKED_LOAD && op <= OP_MASKED_SCATTER)
        return cover_masked_access(lowering, insn);
    if (op >= OP_REDUCE_ADD && op <= OP_REDUCE_FMUL)
        return cover_reduction(lowering, insn);
    return cover_variable_lane(lowering, insn);
}

bool cover_vector(struct lowering *lowering, ir_ref insn)
{
    const struct ir_function *function = lowering->function;
    if (cover_by_lanes(lowering, insn))
        return true;
    switch (ir_op(function, insn)) {
    case OP_BITCAST:
        return cover_mask_cast(lowering, insn);
    case OP_ICMP:
    case OP_FCMP:
        choose_predicate(lowering, insn);
        return false;
    case OP_GEP:
        broadcast_base(lowering, insn);
        return false;
    case OP_LDEXP:
        return cover_ldexp(lowering, insn);
    case OP_LOAD:
        return cover_record_load(lowering, insn) || cover_shuffled_load(lowering, insn) ||
               cover_long_access(lowering, insn);
    case OP_STORE:
        if (!lowering->nodes[insn].type.lanes)
            return is_sole_operand(lowering, insn, lowering->nodes[insn].operands[0],
                                   OP_EXTRACTELEMENT) &&
                   ir_is_ordinary(&function->insns[insn]) && cover_lane_store(lowering, insn);
        cover_narrowing_first(lowering, insn);
        return cover_conditional_store(lowering, insn) || cover_record_store(lowering, insn) ||
               cover_long_access(lowering, insn);
    case OP_INSERTELEMENT:
        build_in_whole_register(lowering, insn);
        return starts_vector(function, insn) &&
               become_idiom(lowering, insn, IDIOM_VECTOR_FIRST, insn);
    case OP_EXTRACTELEMENT:
        return cover_upper_lane(lowering, insn);
    case OP_REDUCE_FADD:
    case OP_REDUCE_FMUL:
        return cover_ordered_reduction(lowering, insn);
    case OP_PARTIAL_REDUCE_ADD:
        return cover_dot_product(lowering, insn) || cover_partial_sum(lowering, insn);
    case OP_LSHR:
    case OP_ASHR:
        hoist_negation(lowering, insn);
        return false;
    case OP_SHUFFLE:
        return cover_any_shuffle(lowering, insn);
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_TRUNC:
        return cover_widening(lowering, insn);
    case OP_SELECT:
    case OP_ZEXT:
    case OP_SEXT:
        resize_mask(lowering, insn, ir_operands(function, insn)[0]);
        return cover_vector_select(lowering, insn) ||
               (ir_op(function, insn) == OP_ZEXT && cover_widening(lowering, insn));
    case OP_MASKED_LOAD:
    case OP_MASKED_STORE:
        resize_mask(lowering, insn,
                    ir_operands(function, insn)[ir_op(function, insn) == OP_MASKED_LOAD ? 1 : 2]);
        return false;
    default:
        return false;
    }
}
