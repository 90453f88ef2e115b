/* memcpy, memmove and memset of a known size, as loads and stores. */
#include "model/cover/cover.h"
#include "model/cover/memory/address.h"

const struct row *inline_copy_row(const struct lowering *lowering, ir_ref insn)
{
    const struct model *model = lowering->model;
    const struct node *node = &lowering->nodes[insn];
    int64_t size, fill = 1;
    if (!known_value(lowering, node->operands[2], &size) || size < 0)
        return NULL;
    bool clears = node->what == OP_MEMSET && known_value(lowering, node->operands[1], &fill);
    uint32_t shape =
        clears ? model->named_shapes[NAMED_CLEAR] : model->immediate_shapes[node->what];
    for (uint32_t align = 1U << MIN(lowering->function->insns[insn].align_log2, 3); align;
         align /= 2) {
        const struct row *row = model_shape_row(model, shape, integer_type(8 * align), NO_TYPE,
                                                &size, lowering->size_level);
        if (row)
            return row->calls || !source_has_price((ircost_source)row->source) ? NULL : row;
        if (shape != NO_SHAPE &&
            target_rows(model->target, shape, integer_type(8 * align), NO_TYPE))
            break;
    }
    return NULL;
}

/* add_address() has paid for the mode once, but each access that the row makes has it. */
static void charge_further_accesses(struct lowering *lowering, ir_ref insn,
                                    const struct chosen_address *chosen, const struct row *row)
{
    const struct model *model = lowering->model;
    bool fills = lowering->nodes[insn].what == OP_MEMSET;
    int64_t bytes = 0;
    if (fills && stores_any_register(model, chosen) &&
        row->shape == model->named_shapes[NAMED_CLEAR])
        bytes = MIN(chosen->row->size.bytes * row->size.insns - row->size.bytes, 0);
    else if (model->has_memory_operands && chosen->row && chosen->bare) {
        /* The row's further accesses have an offset of one byte already. */
        int64_t further = (fills ? row->size.insns - 1 : row->size.insns / 2) - 1;
        bytes = MAX(further, 0) * MAX(chosen->row->size.bytes - chosen->bare->size.bytes - 1, 0);
    }
    charge_cost(lowering, insn, &(ircost_cost){.bytes = bytes}, NULL, 0);
}

/* The registers of each list, if the row copies by lists of them; else 0. */
static uint32_t listed_registers(const struct lowering *lowering, ir_ref insn,
                                 const struct row *row)
{
    const struct model *model = lowering->model;
    int64_t size;
    if (lowering->nodes[insn].what == OP_MEMSET ||
        model->target->registers[REGISTER_VECTOR].count || model->target->wave_lanes > 1 ||
        !known_value(lowering, lowering->nodes[insn].operands[2], &size))
        return 0;
    int64_t words = size / (model->word.bits / 8), lists = MAX(row->size.insns / 2, 1);
    int64_t each = (words + lists - 1) / lists;
    return each > 1 + has_pairs(model) ? (uint32_t)MIN(each, UINT8_MAX) : 0;
}

/* A block spreads a byte over a register once. A further memset only stores that, as a clearing one
 * stores its zero; returns the row for it, or NULL. */
static const struct row *refilling_row(struct lowering *lowering, ir_ref insn,
                                       const struct row *row)
{
    const struct model *model = lowering->model;
    const struct node *node = &lowering->nodes[insn];
    int64_t size;
    if (node->what != OP_MEMSET || ir_is_constant(node->operands[1]) ||
        !known_value(lowering, node->operands[2], &size))
        return NULL;
    uint32_t *spread =
        map_slot(lowering->arena, &lowering->seen, key_of(KEY_SPREAD_BYTE, node->operands[1]));
    bool again = *spread == node->block;
    *spread = node->block;
    const struct row *stores = model_shape_row(model, model->named_shapes[NAMED_CLEAR], row->type,
                                               NO_TYPE, &size, lowering->size_level);
    return again && stores && !stores->calls && source_has_price((ircost_source)stores->source)
               ? stores
               : NULL;
}

enum cost_rule cover_memory_intrinsic(struct lowering *lowering, ir_ref insn)
{
    struct node *node = &lowering->nodes[insn];
    const struct row *row = inline_copy_row(lowering, insn);
    if (!row)
        return cover_call(lowering, insn);
    const struct row *stores = refilling_row(lowering, insn, row);
    if (stores) {
        ircost_cost cost = row_cost(stores); /* without its set-up, which is the zero */
        charge_cost(lowering, insn, &cost, stores, 1);
    } else {
        charge_row(lowering, insn, row, 1);
    }
    node->temporaries = (uint8_t)listed_registers(lowering, insn, row);
    for (uint32_t i = 0; i < 2; i++) {
        if (node->temporaries) { /* a list has no address mode */
            add_input(lowering, insn, node->operands[i], row->latency);
            continue;
        }
        if (i == 1 && node->what == OP_MEMSET) {
            if (!ir_is_constant(node->operands[1]))
                add_input(lowering, insn, node->operands[1], row->latency);
            break;
        }
        struct chosen_address chosen =
            choose_address(lowering, insn, i ? ACCESS_LOAD : ACCESS_STORE, lowering->model->word,
                           node->operands[i], false);
        add_address(lowering, insn, &chosen, row, row->latency);
        charge_further_accesses(lowering, insn, &chosen, row);
    }
    return RULE_INLINE_COPY;
}
