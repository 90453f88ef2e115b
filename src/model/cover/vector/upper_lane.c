/* Instructions on single lanes reach only 128 bits. A lane above those is one of a half that is
 * taken out first. */
#include "model/cover/cover.h"
#include "model/cover/memory/address.h"
#include "model/cover/vector/parts.h"
#include "model/lower/constants.h"
#include "model/lower/vector_mask.h"

/* For a constant lane of a register of over 128 bits: the type of 128 bits, and in *lane its place
 * in the whole vector. Else no type. */
static struct value_type half_with_lane(const struct lowering *lowering, ir_ref extract,
                                        int64_t *lane)
{
    const struct node *node = &lowering->nodes[extract];
    struct value_type held = whole_register(lowering->model, node->type);
    if (!held.lanes || held.bits != node->type.bits || total_bits(held) <= LOCAL_BITS ||
        total_bits(node->type) <= LOCAL_BITS || held.bits > LOCAL_BITS / 2 ||
        !known_value(lowering, node->operands[1], lane) || *lane < 0)
        return NO_TYPE;
    return with_lanes(held, LOCAL_BITS / held.bits);
}

/* An upper half is taken out once for all of its lanes. Returns the latency. */
static int64_t take_half(struct lowering *lowering, ir_ref owner, ir_ref extract, uint64_t half)
{
    const struct node *node = &lowering->nodes[extract];
    struct value_type held = whole_register(lowering->model, node->type);
    uint32_t *taken = map_slot(lowering->arena, &lowering->seen,
                               hash_mix(key_of(KEY_VECTOR_HALF, node->operands[0]), half));
    bool first = *taken == MAP_ABSENT;
    *taken = 0;
    return first && half % (total_bits(held) / LOCAL_BITS)
               ? charge_kind(lowering, owner, IDIOM_SHUFFLE_HIGH, held)
               : 0;
}

bool cover_upper_lane(struct lowering *lowering, ir_ref extract)
{
    int64_t lane;
    struct value_type low = half_with_lane(lowering, extract, &lane);
    if (!low.lanes)
        return false;
    int64_t latency = take_half(lowering, extract, extract, (uint64_t)lane / low.lanes);
    struct quote quote = price_operation(
        lowering->model, &(struct request){.what = OP_EXTRACTELEMENT,
                                           .size_level = (uint8_t)lowering->size_level,
                                           .type = low,
                                           .has_immediate = true,
                                           .immediate = lane % low.lanes});
    charge_quote(lowering, extract, &quote);
    add_input(lowering, extract, lowering->nodes[extract].operands[0],
              (uint32_t)MIN(latency + quote.cost.latency, INT32_MAX));
    settle(lowering, extract, RULE_OPERATION, IR_NONE);
    return true;
}

bool cover_lane_store(struct lowering *lowering, ir_ref store)
{
    const struct model *model = lowering->model;
    ir_ref extract = lowering->nodes[store].operands[0];
    int64_t lane;
    struct value_type low = half_with_lane(lowering, extract, &lane);
    if (!low.lanes)
        return false;
    const int64_t place = lane % low.lanes;
    const struct row *row = model_shape_row(model, model->named_shapes[NAMED_STORE_LANE],
                                            lane_type(low), low, &place, lowering->size_level);
    if (!row)
        return false;
    charge_row(lowering, store, row, 1);
    uint32_t latency =
        add_latency(row->latency, take_half(lowering, store, extract, (uint64_t)lane / low.lanes));
    absorb(lowering, store, extract);
    add_input(lowering, store, lowering->nodes[extract].operands[0], latency);
    fold_address(lowering, store, store, row, row->latency);
    settle(lowering, store, RULE_PATTERN, IR_NONE);
    return true;
}
