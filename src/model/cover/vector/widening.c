/* Arithmetic between lanes of two widths that the IR does not spell as the catalogue does. It is
 * written again in terms, which the ordinary patterns then price. */
#include "model/cover/cover.h"
#include "model/cover/vector/parts.h"
#include "model/lower/extension.h"
#include "model/lower/vector_view.h"

/* The ways to extend from half of a value's width that give this constant. */
static unsigned constant_extensions(const struct ir_module *module, ir_ref value, uint32_t half)
{
    const struct ir_constant *constant = ir_constant(module, value);
    int64_t bits;
    if (ir_immediate(module, value, &bits))
        return ((int64_t)zero_extend(bits, half) == bits ? EXTEND_ZERO : 0U) |
               (sign_extend((uint64_t)bits, half) == bits ? EXTEND_SIGN : 0U);
    unsigned all = constant->kind == IR_CONSTANT_AGGREGATE ? EXTEND_ZERO | EXTEND_SIGN : 0U;
    for (uint32_t i = 0; all && i < constant->operand_count; i++)
        all &= constant_extensions(module, constant->operands[i], half);
    return all;
}

/* The same for any value, or for the scalar of a splat. */
static unsigned half_extensions(const struct lowering *lowering, ir_ref value, uint32_t half)
{
    const struct ir_function *function = lowering->function;
    if (ir_is_constant(value))
        return constant_extensions(function->module, value, half);
    const ir_ref *operands = ir_operands(function, value);
    enum opcode op = ir_op(function, value);
    int64_t bits;
    ir_ref scalar = splat_source(function, value);
    if (scalar != IR_NONE) /* the back end looks for no signs in a splat but an extension's */
        return half_extensions(lowering, scalar, half) &
               (ir_op(function, scalar) == OP_SEXT ? EXTEND_SIGN : EXTEND_ZERO);
    if (op == OP_ZEXT || op == OP_SEXT) {
        uint32_t from = ir_value_type(function, operands[0]).bits;
        return from > half || from < 8 ? 0U
               : op == OP_SEXT         ? EXTEND_SIGN
                                       : EXTEND_ZERO | (from < half ? EXTEND_SIGN : 0U);
    }
    if ((op != OP_AND && op != OP_LSHR && op != OP_ASHR) ||
        !known_value(lowering, operands[1], &bits) || bits < 0)
        return 0;
    if (op == OP_AND)
        return constant_extensions(function->module, operands[1], half);
    return bits < half     ? 0U
           : op == OP_ASHR ? EXTEND_SIGN
                           : EXTEND_ZERO | (bits > half ? EXTEND_SIGN : 0U);
}

static bool is_splat_or_constant(const struct ir_function *function, ir_ref value)
{
    return ir_is_constant(value) || ir_op(function, value) == OP_SHUFFLE;
}

/* The extension under which a product is a widening one; else OP_COUNT. */
static operation product_extension(const struct lowering *lowering, ir_ref mul)
{
    const struct ir_function *function = lowering->function;
    const struct node *node = &lowering->nodes[mul];
    ir_ref left = node->operands[0], right = node->operands[1];
    uint32_t half = node->type.bits / 2U;
    int64_t bits;
    if (!node->type.lanes || half < 8 || half > 32 ||
        (known_value(lowering, right, &bits) && is_power_of_two(bits)))
        return OP_COUNT;
    unsigned both = half_extensions(lowering, left, half) & half_extensions(lowering, right, half);
    if (!both || !(is_extension(function, left) || is_extension(function, right) ||
                   ir_op(function, left) == OP_SHUFFLE || ir_op(function, right) == OP_SHUFFLE))
        return OP_COUNT;
    struct value_type type = whole_register(lowering->model, node->type);
    const struct row *row = model_shape_row(
        lowering->model,
        lowering->model->named_shapes[both & EXTEND_ZERO ? NAMED_ZEXT_PRODUCT : NAMED_SEXT_PRODUCT],
        type, with_lane_bits(type, half), NULL, lowering->size_level);
    if (!row || row->size.insns != 1 || node->type.lanes % type.lanes)
        return OP_COUNT;
    return both & EXTEND_ZERO ? OP_ZEXT : OP_SEXT;
}

/* A term for a factor's low halves. What does not change is narrowed where it is made, and a
 * shorter extension is made once for all of its products. */
static ir_ref narrow_factor(struct lowering *lowering, ir_ref owner, ir_ref value, uint32_t latency)
{
    const struct ir_function *function = lowering->function;
    struct value_type wide = result_type(lowering, value);
    struct value_type type = with_lane_bits(wide, wide.bits / 2U);
    if (is_splat_or_constant(function, value)) {
        add_input(lowering, owner, value, latency);
        return some_register(lowering, owner, type);
    }
    if (!is_extension(function, value))
        return new_term(lowering, owner, OP_TRUNC, type, value, IR_NONE);
    ir_ref source = ir_operands(function, value)[0];
    absorb(lowering, owner, value);
    if (result_type(lowering, source).bits == type.bits)
        return source;
    uint32_t *made = map_slot(lowering->arena, &lowering->seen, key_of(KEY_EXTENSION, value));
    if (*made != MAP_ABSENT || is_widened_by_load(lowering, source, type.bits)) {
        add_input(lowering, owner, source, latency);
        return some_register(lowering, owner, type);
    }
    *made = 0;
    return new_term(lowering, owner, lowering->nodes[value].what, type, source, IR_NONE);
}

static ir_ref product_term(struct lowering *lowering, ir_ref owner, ir_ref mul, operation extension)
{
    const struct node *node = &lowering->nodes[mul];
    struct request request = plain_request(lowering, mul);
    uint32_t latency = add_latency(0, price_operation(lowering->model, &request).cost.latency);
    ir_ref factors[2];
    for (unsigned i = 0; i < 2; i++)
        factors[i] = new_term(lowering, owner, extension, node->type,
                              narrow_factor(lowering, owner, node->operands[i], latency), IR_NONE);
    return new_term(lowering, owner, OP_MUL, node->type, factors[0], factors[1]);
}

/* Factors that fit half of their lanes take the widening multiplication, with any sum. */
static bool cover_product(struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    for (unsigned at = 2; at-- > (node->what == OP_ADD ? 0U : 1U);) {
        ir_ref mul = node->what == OP_MUL ? insn : node->operands[at];
        operation extension = mul == insn || is_sole_operand(lowering, insn, mul, OP_MUL)
                                  ? product_extension(lowering, mul)
                                  : OP_COUNT;
        if (extension == OP_COUNT)
            continue;
        ir_ref term = product_term(lowering, insn, mul, extension);
        if (mul != insn) {
            absorb(lowering, insn, mul);
            term = new_term(lowering, insn, node->what, node->type, node->operands[1 - at], term);
        }
        cover_operation(lowering, insn, term, 0);
        return true;
    }
    return false;
}

/* A narrowing shift that rounds costs the same by any amount, and the catalogue has that by 4. */
static bool cover_rounding_shift(struct lowering *lowering, ir_ref trunc)
{
    enum { PROBED_AMOUNT = 4 };
    const struct node *node = &lowering->nodes[trunc];
    ir_ref shift = node->operands[0];
    int64_t amount, addend;
    if (!is_sole_operand(lowering, trunc, shift, OP_LSHR))
        return false;
    ir_ref sum = lowering->nodes[shift].operands[0];
    if (!is_sole_operand(lowering, shift, sum, OP_ADD) ||
        !known_value(lowering, lowering->nodes[shift].operands[1], &amount) ||
        !known_value(lowering, lowering->nodes[sum].operands[1], &addend) ||
        amount <= PROBED_AMOUNT || amount >= MIN(node->type.bits, 32) ||
        addend != INT64_C(1) << (amount - 1))
        return false;
    struct value_type wide = lowering->nodes[sum].type;
    ir_ref term = new_term(lowering, trunc, OP_ADD, wide, lowering->nodes[sum].operands[0],
                           new_constant_term(lowering, wide, 1 << (PROBED_AMOUNT - 1)));
    term = new_term(lowering, trunc, OP_LSHR, wide, term,
                    new_constant_term(lowering, wide, PROBED_AMOUNT));
    term = new_term(lowering, trunc, OP_TRUNC, node->type, term, IR_NONE);
    struct match match;
    if (!match_pattern(lowering, term, &match) || match.inner_count != 2 || match.value_count != 1)
        return false;
    apply_match(lowering, trunc, term, &match, 0);
    absorb(lowering, trunc, shift);
    absorb(lowering, trunc, sum);
    return true;
}

/* In a loop's header, bytes become words by one table lookup for each register. */
static bool cover_lookup(struct lowering *lowering, ir_ref zext)
{
    const struct node *node = &lowering->nodes[zext];
    struct value_type held = whole_register(lowering->model, node->type);
    if (!target_tends(lowering->model->target, TENDENCY_EXTENDS_BY_TABLE) ||
        lowering->size_level != SIZE_NORMAL || !flow_is_header(lowering->flow, node->block) ||
        node->type.bits != 32 || result_type(lowering, node->operands[0]).bits != 8 ||
        (node->type.lanes != 2 * held.lanes && node->type.lanes != 4 * held.lanes))
        return false;
    int64_t latency = 0;
    for (uint32_t lane = 0; lane < node->type.lanes; lane += held.lanes)
        latency = charge_kind(lowering, zext, IDIOM_SHUFFLE_ONE,
                              with_lanes(integer_type(8), 4U * held.lanes));
    lowering->analysis->insns[zext].cost.latency = latency;
    add_input(lowering, zext, node->operands[0], add_latency(0, latency));
    return true;
}

bool cover_widening(struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    if (!node->type.lanes || node->type.scalable ||
        !(node->what == OP_TRUNC  ? cover_rounding_shift(lowering, insn)
          : node->what == OP_ZEXT ? cover_lookup(lowering, insn)
                                  : cover_product(lowering, insn)))
        return false;
    settle(lowering, insn, RULE_PATTERN, IR_NONE);
    return true;
}
