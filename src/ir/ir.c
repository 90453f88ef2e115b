#include "ir/ir.h"

#include "support/cost.h"

void ir_index_origins(struct arena *arena, struct ir_function *function)
{
    enum { SLOTS_PER_ORIGIN = 4 };
    uint32_t count = function->insn_count + function->block_count;
    function->place_count = (uint32_t)MIN((uint64_t)SLOTS_PER_ORIGIN * count + 1, UINT32_MAX);
    function->places = ARENA_ARRAY(arena, uint32_t, function->place_count);
    for (uint32_t place = 0; place < count; place++)
        *ir_origin_slot(function, function->origins[place]) = place + 1;
}

const struct ir_global *ir_global_of(const struct ir_module *module, ir_ref value)
{
    if (!ir_is_constant(value))
        return NULL;
    const struct ir_constant *constant = ir_constant(module, value);
    while (constant->kind == IR_CONSTANT_EXPRESSION &&
           (constant->op == OP_BITCAST || constant->op == OP_ADDRSPACECAST))
        constant = ir_constant(module, constant->operands[0]);
    return constant->kind == IR_CONSTANT_GLOBAL ? &module->globals.items[constant->bits] : NULL;
}

static bool wide_value_fits(const struct ir_constant *constant, uint32_t width)
{
    const uint64_t *words = constant->data;
    int64_t fill = (int64_t)constant->bits < 0 ? -1 : 0;
    for (uint32_t word = 1; word * 64 < width; word++)
        if (sign_extend(words[word], width - word * 64) != fill)
            return false;
    return true;
}

bool ir_other_immediate(const struct ir_module *module, ir_ref value, int64_t *bits)
{
    const struct ir_constant *constant = ir_constant(module, value);
    if (constant->kind == IR_CONSTANT_SPLAT)
        constant = ir_constant(module, constant->operands[0]);
    uint32_t width = ir_type(module, constant->type)->value.bits;
    if (constant->kind == IR_CONSTANT_ZERO) {
        *bits = 0;
        return width != 0;
    }
    if (constant->kind != IR_CONSTANT_INTEGER && constant->kind != IR_CONSTANT_FLOAT)
        return false;
    *bits = sign_extend(constant->bits, width);
    return width <= 64 || wide_value_fits(constant, width);
}

bool ir_gep_next(struct ir_gep_walk *walk)
{
    const struct ir_module *module = walk->module;
    while (walk->next < walk->count) {
        bool first = walk->next == 1;
        ir_ref index = walk->operands[walk->next++];
        const struct ir_type *outer = ir_type(module, walk->type);
        int64_t known = 0;
        bool is_known = ir_immediate(module, index, &known);
        if (!first && outer->kind == IR_TYPE_STRUCT) {
            walk->offset = wrapping_add(walk->offset, (int64_t)outer->fields[known].offset);
            walk->type = outer->fields[known].type;
            continue;
        }
        if (!first)
            walk->type = outer->element;
        uint64_t scale = ir_type(module, walk->type)->size;
        if (is_known) {
            walk->offset = wrapping_add(walk->offset, wrapping_multiply(known, (int64_t)scale));
        } else if (scale) {
            walk->index = index;
            walk->scale = (int64_t)scale;
            return true;
        }
    }
    return false;
}

ir_ref ir_strip_offsets(const struct ir_module *module, ir_ref address, int64_t *offset)
{
    for (;;) {
        const struct ir_constant *constant = ir_constant(module, address);
        if (constant->kind != IR_CONSTANT_EXPRESSION)
            return address;
        if (constant->op == OP_GEP) {
            struct ir_gep_walk walk = {.module = module,
                                       .operands = constant->operands,
                                       .count = constant->operand_count,
                                       .next = 1,
                                       .type = (uint32_t)constant->bits,
                                       .offset = *offset};
            if (ir_gep_next(&walk))
                return address;
            *offset = walk.offset;
        } else if (!opcode_has(constant->op, TRAIT_CAST)) {
            return address;
        }
        address = constant->operands[0];
    }
}
