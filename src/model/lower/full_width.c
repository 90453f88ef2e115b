#include "model/lower/full_width.h"

#include "model/lower/vector_mask.h"
#include "target/scanner.h"

#include <string.h>

enum { PREFERRED_BITS = 256 };
enum { LEAST_FOR_A_LANE = 3 }; /* instructions: to take it out, work on it and put it back */

/* A set of lane counts, each a power of two and so one bit. */
static uint32_t length_bit(struct value_type type)
{
    return !type.scalable && is_power_of_two(type.lanes) ? type.lanes : 0;
}

static uint32_t long_lengths(const struct ir_function *function)
{
    uint32_t lengths = 0;
    for (ir_ref insn = 0; insn < function->insn_count; insn++) {
        struct value_type type = ir_value_type(function, insn);
        if (type.kind == SCALAR_BFLOAT) /* which is computed as floats */
            type.bits = 32;
        if (type.lanes > 2 && total_bits(type) > PREFERRED_BITS)
            lengths |= length_bit(type);
    }
    return lengths;
}

static bool has_length(const struct ir_function *function, ir_ref insn, uint32_t lengths)
{
    for (uint32_t i = 0; i < function->insns[insn].operand_count; i++)
        if (length_bit(ir_value_type(function, ir_operands(function, insn)[i])) & lengths)
            return true;
    return (length_bit(ir_value_type(function, insn)) & lengths) != 0;
}

static bool treats_lanes_alike(const struct lowering *lowering, ir_ref insn)
{
    const struct ir_function *function = lowering->function;
    const ir_ref *operands = ir_operands(function, insn);
    enum opcode op = function->insns[insn].op;
    const char *signature = opcode_infos[op].signature;
    int64_t lane;
    if (op == OP_SHUFFLE)
        return vector_operation(function, insn) == IDIOM_OPERATION(IDIOM_SHUFFLE_SPLAT);
    if (op == OP_INSERTELEMENT || op == OP_EXTRACTELEMENT)
        return !ir_immediate(function->module, operands[function->insns[insn].operand_count - 1],
                             &lane) ||
               !lane;
    /* A reduction loads the halves that it begins with apart. */
    if (reduction_step((operation)op) != OP_COUNT &&
        ir_op(function, operands[function->insns[insn].operand_count - 1]) == OP_LOAD)
        return false;
    if ((op == OP_REDUCE_FADD || op == OP_REDUCE_FMUL) &&
        !(function->insns[insn].flags & IR_REASSOC))
        return false;
    if (!strchr(signature, 'T') || op == OP_BITCAST || op == OP_LDEXP)
        return true;
    /* What the instruction set lacks is done for each lane. */
    const char *first = strchr(signature + 2, 'T'), *second = strchr(signature + 2, 'U');
    struct request request = {
        .what = (operation)op,
        .variant = function->insns[insn].variant,
        .type = ir_value_type(function, *signature == 'T' ? insn : operands[first - signature - 2]),
        .second = second ? ir_value_type(function, operands[second - signature - 2]) : NO_TYPE};
    if (op >= OP_UDIV && op <= OP_SREM)
        request.has_immediate = ir_immediate(function->module, operands[1], &request.immediate);
    struct quote quote = price_operation(lowering->model, &request);
    return !quote.by_lane && quote.cost.insns < (int64_t)LEAST_FOR_A_LANE * request.type.lanes;
}

static bool may_exceed_preference(const struct lowering *lowering)
{
    return (lowering->function->attributes & (IR_SHORT_VECTORS | IR_PREFERS_LONG_VECTORS)) !=
               IR_SHORT_VECTORS &&
           lowering->model->target->registers[REGISTER_VECTOR].bits == PREFERRED_BITS;
}

bool uses_full_width(const struct lowering *lowering)
{
    return may_exceed_preference(lowering) &&
           list_has(lowering->model->target->identity.enabled, word_of("avx512f"));
}

void view_at_full_width(struct lowering *lowering)
{
    const struct ir_function *function = lowering->function;
    uint32_t lengths = may_exceed_preference(lowering) ? long_lengths(function) : 0;
    if (!lengths || !uses_full_width(lowering))
        return;
    for (ir_ref insn = function->argument_count; insn < function->insn_count; insn++)
        if (has_length(function, insn, lengths) && !treats_lanes_alike(lowering, insn))
            return;
    struct ir_module *module = ARENA_NEW(lowering->arena, struct ir_module);
    *module = *function->module;
    struct ir_type *types = ARENA_RAW_ARRAY(lowering->arena, struct ir_type, module->types.count);
    for (uint32_t i = 0; i < module->types.count; i++) {
        types[i] = module->types.items[i];
        if (length_bit(types[i].value) & lengths)
            types[i].value.lanes /= 2;
    }
    module->types.items = types;
    struct ir_function *view = ARENA_NEW(lowering->arena, struct ir_function);
    *view = *function;
    view->module = module;
    lowering->function = lowering->analysis->function = view;
    lowering->flow = lowering->analysis->flow = flow_analyze(lowering->arena, view);
}
