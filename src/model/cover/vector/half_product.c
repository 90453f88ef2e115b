/* Processors without a multiplication of 64-bit lanes have one of their low halves. It serves
 * wherever the high halves are known to be zero, or copies of the sign, and then needs no masks. */
#include "model/cover/cover.h"
#include "model/cover/vector/parts.h"
#include "model/lower/vector_view.h"

enum { DEEPEST_SEARCH = 6, MOST_HALVES = 64 };

#define HIGH_HALVES UINT64_C(0xaaaaaaaaaaaaaaaa)

static uint64_t zeros_of_constant(const struct ir_module *module, ir_ref value, uint32_t lane_bits)
{
    const struct ir_constant *constant = ir_constant(module, value);
    int64_t bits;
    if (ir_immediate(module, value, &bits))
        return !bits ? UINT64_MAX : lane_bits == 64 && !((uint64_t)bits >> 32) ? HIGH_HALVES : 0;
    uint64_t zeros = 0;
    for (uint32_t i = 0;
         constant->kind == IR_CONSTANT_AGGREGATE && lane_bits == 32 && i < constant->operand_count;
         i++)
        if (ir_immediate(module, constant->operands[i], &bits) && !bits)
            zeros |= UINT64_C(1) << i;
    return zeros;
}

static bool splats_extended_half(const struct ir_function *function, ir_ref value,
                                 enum opcode extension)
{
    ir_ref scalar = splat_source(function, value);
    return scalar != IR_NONE && ir_op(function, scalar) == extension &&
           ir_value_type(function, ir_operands(function, scalar)[0]).bits <= 32;
}

/* A bit for each 32-bit part of a vector that is known to be zero. */
static uint64_t zero_halves(const struct lowering *lowering, ir_ref value, uint32_t depth)
{
    const struct ir_function *function = lowering->function;
    struct value_type type = ir_value_type(function, value);
    if (depth == DEEPEST_SEARCH || !type.lanes || total_bits(type) > UINT64_C(32) * MOST_HALVES)
        return 0;
    if (ir_is_constant(value))
        return zeros_of_constant(function->module, value, type.bits);
    if (type.bits == 64 && splats_extended_half(function, value, OP_ZEXT))
        return HIGH_HALVES;
    const ir_ref *operands = ir_operands(function, value);
    int64_t amount;
    switch (ir_op(function, value)) {
    case OP_BITCAST:
        return zero_halves(lowering, operands[0], depth + 1);
    case OP_AND:
        return zero_halves(lowering, operands[0], depth + 1) |
               zero_halves(lowering, operands[1], depth + 1);
    case OP_LSHR:
        return type.bits == 64 && known_value(lowering, operands[1], &amount) && amount >= 32
                   ? HIGH_HALVES
                   : 0;
    case OP_ZEXT:
        return type.bits == 64 && ir_value_type(function, operands[0]).bits <= 32 ? HIGH_HALVES : 0;
    case OP_INSERTELEMENT:
        if (type.bits != 32 || !known_value(lowering, operands[2], &amount) ||
            (uint64_t)amount >= type.lanes)
            return 0;
        return zero_halves(lowering, operands[0], depth + 1) & ~(UINT64_C(1) << amount);
    case OP_SHUFFLE: {
        const int32_t *mask = function->words + function->insns[value].detail + 1;
        uint64_t source = type.bits == 32 ? zero_halves(lowering, operands[0], depth + 1) : 0,
                 zeros = 0;
        uint32_t source_lanes = MIN(ir_value_type(function, operands[0]).lanes, MOST_HALVES);
        for (uint32_t i = 0; source && i < type.lanes; i++)
            if ((uint32_t)mask[i] < source_lanes)
                zeros |= (source >> mask[i] & 1) << i;
        return zeros;
    }
    default:
        return 0;
    }
}

static bool is_unsigned_half(const struct lowering *lowering, ir_ref value)
{
    uint64_t wanted = HIGH_HALVES >> (MOST_HALVES - 2 * result_type(lowering, value).lanes);
    return !(wanted & ~zero_halves(lowering, value, 0));
}

static bool is_operation_by(const struct lowering *lowering, ir_ref value, enum opcode op,
                            int64_t wanted)
{
    int64_t bits;
    return ir_op(lowering->function, value) == op &&
           known_value(lowering, lowering->nodes[value].operands[1], &bits) && bits == wanted;
}

static bool is_signed_half(const struct lowering *lowering, ir_ref value)
{
    const struct ir_function *function = lowering->function;
    int64_t bits;
    if (known_value(lowering, value, &bits))
        return bits >= INT32_MIN && bits <= INT32_MAX;
    if (splats_extended_half(function, value, OP_SEXT))
        return true;
    if (ir_op(function, value) == OP_SEXT)
        return ir_value_type(function, ir_operands(function, value)[0]).bits <= 32;
    return ir_op(function, value) == OP_ASHR &&
           known_value(lowering, lowering->nodes[value].operands[1], &bits) && bits >= 32;
}

/* The signed one came later. Where it is missing, a product of two extensions takes far more than
 * those and a multiplication. */
static bool multiplies_signed_halves(const struct lowering *lowering, struct value_type type)
{
    const struct model *model = lowering->model;
    const struct row *row = model_shape_row(model, model->named_shapes[NAMED_SEXT_PRODUCT], type,
                                            with_lane_bits(type, 32), NULL, lowering->size_level);
    return row && row->size.insns <= 3;
}

/* The value whose low halves these are, if its high ones were only cleared or filled for this. */
static ir_ref absorb_filling(struct lowering *lowering, ir_ref product, ir_ref value)
{
    if (ir_is_constant(value) || lowering->nodes[value].settled)
        return value;
    const ir_ref *operands = lowering->nodes[value].operands;
    if (is_operation_by(lowering, value, OP_AND, UINT32_MAX)) {
        absorb(lowering, product, value);
        return operands[0];
    }
    if (!is_operation_by(lowering, value, OP_ASHR, 32) ||
        !is_operation_by(lowering, operands[0], OP_SHL, 32) || lowering->nodes[operands[0]].settled)
        return value;
    absorb(lowering, product, value);
    absorb(lowering, product, operands[0]);
    return lowering->nodes[operands[0]].operands[0];
}

bool cover_half_product(struct lowering *lowering, ir_ref insn)
{
    const struct model *model = lowering->model;
    const struct node *node = &lowering->nodes[insn];
    const int64_t low_half = UINT32_MAX;
    if (!node->type.lanes || node->type.bits != 64 || node->type.lanes > MOST_HALVES / 2 ||
        node->type.scalable)
        return false;
    uint32_t lanes = MIN(node->type.lanes, whole_register(model, node->type).lanes);
    struct value_type type = with_lanes(node->type, lanes);
    const struct row *row = model_shape_row(model, model->named_shapes[NAMED_HALF_PRODUCT], type,
                                            NO_TYPE, &low_half, lowering->size_level);
    if (!lanes || !row || node->type.lanes % lanes)
        return false;
    ir_ref left = node->operands[0], right = node->operands[1];
    /* A longer row narrows its operands first, which the patterns know how to save. */
    if (row->size.insns > 1 &&
        (ir_op(lowering->function, left) == OP_ZEXT || ir_op(lowering->function, right) == OP_ZEXT))
        return false;
    if (!(is_unsigned_half(lowering, left) && is_unsigned_half(lowering, right)) &&
        !(row->size.insns == 1 && is_signed_half(lowering, left) &&
          is_signed_half(lowering, right) && multiplies_signed_halves(lowering, type)))
        return false;
    charge_row(lowering, insn, row, node->type.lanes / lanes);
    lowering->analysis->insns[insn].cost.latency = row->latency;
    for (uint32_t i = 0; i < 2; i++)
        add_input(lowering, insn, absorb_filling(lowering, insn, node->operands[i]), row->latency);
    return true;
}
