/* Prices what the notes of a view describe, and the operations that predicates make cheaper. */
#include "model/cover/scalable/scalable.h"

#include "model/cover/cover.h"
#include "model/cover/memory/address.h"
#include "model/lower/vector_mask.h"
#include "model/price/legalize.h"

struct value_type worked_type(const struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    const struct vector_note *note = &lowering->vector_notes[insn];
    struct value_type type = node->type;
    if (note->form == FORM_DEINTERLEAVE || note->form == FORM_FIRST_TRUE)
        type = result_type(lowering, node->operands[0]);
    if (note->fields)
        type.lanes /= note->fields;
    return type.lanes ? type : NO_TYPE;
}

/* Whether masks of its length have registers of their own. */
static bool has_predicates(const struct model *model, struct value_type type)
{
    return type.scalable || (type.lanes && model->configure);
}

static struct quote price_on(const struct lowering *lowering, operation what,
                             struct value_type type, struct value_type second)
{
    const struct model *model = lowering->model;
    if (!model_row(model, what, type, second)) {
        type = scalable_container(model, type);
        second = scalable_container(model, second);
    }
    return price_operation(model, &(struct request){.what = what,
                                                    .size_level = (uint8_t)lowering->size_level,
                                                    .type = type,
                                                    .second = second});
}

/* Returns the latency of one. */
static uint32_t charge_on(struct lowering *lowering, ir_ref insn, operation what,
                          struct value_type type, uint32_t times)
{
    struct quote quote = price_on(lowering, what, type, NO_TYPE);
    for (uint32_t time = 0; time < times; time++)
        charge_quote(lowering, insn, &quote);
    return add_latency(0, quote.cost.latency);
}

/* All but the one at `except`. A mask of all lanes is no operand. */
static void use_operands(struct lowering *lowering, ir_ref insn, uint32_t except, uint32_t latency)
{
    const struct node *node = &lowering->nodes[insn];
    for (uint32_t at = 0; at < node->operand_count; at++) {
        int64_t bits;
        if (at != except && !(result_type(lowering, node->operands[at]).bits == 1 &&
                              known_value(lowering, node->operands[at], &bits)))
            add_input(lowering, insn, node->operands[at], latency);
    }
}

static bool settle_as(struct lowering *lowering, ir_ref insn, enum cost_rule rule, uint32_t latency)
{
    use_operands(lowering, insn, IR_NONE, latency);
    settle(lowering, insn, rule, IR_NONE);
    return true;
}

/* Each round of zips takes every register of the records halfway to its place. */
static uint32_t charge_zips(struct lowering *lowering, ir_ref insn)
{
    uint32_t fields = lowering->vector_notes[insn].fields;
    uint32_t rounds = (uint32_t)__builtin_ctz(round_up_to_pow2(fields));
    return rounds * charge_on(lowering, insn, IDIOM_OPERATION(IDIOM_SHUFFLE_ZIP),
                              worked_type(lowering, insn), fields * rounds);
}

/* Records of more fields than rows describe count as several accesses of fewer. */
static bool cover_records(struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    uint32_t fields = lowering->vector_notes[insn].fields;
    uint32_t times = (fields + MOST_FIELDS - 1) / MOST_FIELDS, place = pointer_place(node->what);
    operation what = IDIOM_OPERATION((place ? IDIOM_STORE_FIELDS_2 : IDIOM_LOAD_FIELDS_2) +
                                     (fields + times - 1) / times - 2);
    struct value_type field = worked_type(lowering, insn);
    uint32_t latency =
        source_has_price(price_on(lowering, what, field, NO_TYPE).cost.source)
            ? charge_on(lowering, insn, what, field, times)
            : charge_on(lowering, insn, node->what, field, fields) + charge_zips(lowering, insn);
    if (!ir_is_access(node->what))
        return settle_as(lowering, insn, RULE_PATTERN, latency);
    use_operands(lowering, insn, place, latency);
    fold_address(lowering, insn, insn, NULL, latency);
    settle(lowering, insn, RULE_PATTERN, IR_NONE);
    return true;
}

static bool cover_strided(struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    bool stores = pointer_place(node->what);
    operation what = IDIOM_OPERATION(stores ? IDIOM_STORE_STRIDED : IDIOM_LOAD_STRIDED);
    if (!lowering->model->configure)
        what = node->what;
    return settle_as(lowering, insn, RULE_ACCESS, charge_on(lowering, insn, what, node->type, 1));
}

/* The vector index of a GEP whose other operands are all scalars; else IR_NONE. */
static ir_ref only_vector_index(const struct lowering *lowering, ir_ref gep)
{
    const struct node *node = &lowering->nodes[gep];
    int64_t known;
    if (result_type(lowering, node->operands[0]).lanes)
        return IR_NONE;
    ir_ref index = IR_NONE;
    for (uint32_t at = 1; at < node->operand_count; at++) {
        if (known_value(lowering, node->operands[at], &known))
            continue;
        if (index != IR_NONE)
            return IR_NONE;
        index = node->operands[at];
    }
    return index;
}

/* Only an address mode extends with the sign; a configured unit reads narrow indices unsigned. */
static bool folds_into_gather(const struct lowering *lowering, ir_ref index)
{
    enum opcode op = ir_op(lowering->function, index);
    return op == OP_ZEXT || (op == OP_SEXT && !lowering->model->configure &&
                             result_type(lowering, lowering->nodes[index].operands[0]).bits == 32);
}

static bool cover_indexed(struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    uint32_t place = pointer_place(node->what);
    ir_ref gep = resolve(lowering, node->operands[place], NULL);
    if (ir_op(lowering->function, gep) != OP_GEP || only_vector_index(lowering, gep) == IR_NONE)
        return false;
    ir_ref wide = only_vector_index(lowering, gep);
    ir_ref index = folds_into_gather(lowering, wide) ? lowering->nodes[wide].operands[0] : wide;
    struct quote quote =
        price_on(lowering, IDIOM_OPERATION(place ? IDIOM_SCATTER_INDEXED : IDIOM_GATHER_INDEXED),
                 node->type, result_type(lowering, index));
    if (!source_has_price(quote.cost.source))
        return false;
    uint32_t latency = add_latency(0, quote.cost.latency);
    charge_quote(lowering, insn, &quote);
    absorb(lowering, insn, gep);
    if (index != wide)
        absorb(lowering, insn, wide);
    add_input(lowering, insn, lowering->nodes[gep].operands[0], latency);
    add_input(lowering, insn, index, latency);
    use_operands(lowering, insn, place, latency);
    settle(lowering, insn, RULE_PATTERN, IR_NONE);
    return true;
}

/* A load that is not configured zeroes the lanes that it leaves out. */
static bool cover_masked(struct lowering *lowering, ir_ref insn)
{
    struct node *node = &lowering->nodes[insn];
    bool scattered = node->what == OP_MASKED_GATHER || node->what == OP_MASKED_SCATTER;
    uint32_t latency = 0;
    int64_t bits = 1;
    if (!pointer_place(node->what) && node->operand_count == 3) {
        if (ir_is_undefined(lowering->function->module, node->operands[2]) ||
            (known_value(lowering, node->operands[2], &bits) && !bits && node->type.scalable))
            node->operand_count--;
        else if (!lowering->model->configure)
            latency = charge_on(lowering, insn, OP_SELECT, node->type, 1);
    }
    if (scattered && cover_indexed(lowering, insn))
        return true;
    return settle_as(lowering, insn, RULE_ACCESS,
                     latency + charge_on(lowering, insn, node->what, node->type, 1));
}

/* Without an instruction for it, the length is the lesser of what is left and a whole vector. */
static bool cover_length(struct lowering *lowering, ir_ref insn)
{
    const struct row *row = lowering->model->configure;
    if (!row)
        return settle_as(lowering, insn, RULE_OPERATION,
                         charge_on(lowering, insn, OP_UMIN, lowering->model->word, 1));
    charge_row(lowering, insn, row, 1);
    return settle_as(lowering, insn, RULE_OPERATION, row->latency);
}

/* A fixed mask is made a predicate first, where the target has any. */
/* Without predicates, the mask picks from falling numbers, and the greatest is taken from the
 * count of lanes. */
static uint32_t charge_first_by_reduction(struct lowering *lowering, ir_ref insn)
{
    struct value_type numbers = with_lane_bits(worked_type(lowering, insn), 8);
    struct value_type word = lowering->model->word;
    (void)charge_on(lowering, insn, OP_LOAD, numbers, 1);
    (void)charge_on(lowering, insn, IDIOM_OPERATION(IDIOM_MOVE), word, 1);
    uint32_t latency = charge_on(lowering, insn, OP_AND, numbers, 1);
    latency += charge_on(lowering, insn, OP_REDUCE_UMAX, numbers, 1);
    return latency + charge_on(lowering, insn, OP_SUB, word, 2); /* one of them extends */
}

static bool cover_first_true(struct lowering *lowering, ir_ref insn)
{
    if (!lowering->model->target->vscale_bits && !worked_type(lowering, insn).scalable)
        return settle_as(lowering, insn, RULE_OPERATION, charge_first_by_reduction(lowering, insn));
    struct value_type type = scalable_container(lowering->model, worked_type(lowering, insn));
    uint32_t latency = 0;
    if (!type.scalable) {
        type.scalable = true;
        latency = charge_on(lowering, insn, OP_ICMP, with_lane_bits(type, 8), 1);
    }
    latency += charge_on(lowering, insn, IDIOM_OPERATION(IDIOM_FIRST_TRUE), type, 1);
    return settle_as(lowering, insn, RULE_OPERATION, latency);
}

static bool cover_idiom(struct lowering *lowering, ir_ref insn, enum idiom idiom)
{
    return settle_as(
        lowering, insn, RULE_OPERATION,
        charge_on(lowering, insn, IDIOM_OPERATION(idiom), worked_type(lowering, insn), 1));
}

static bool cover_ordered_sum(struct lowering *lowering, ir_ref insn)
{
    struct quote quote = price_on(lowering, IDIOM_OPERATION(IDIOM_REDUCE_ORDERED),
                                  lowering->nodes[insn].type, NO_TYPE);
    struct legalized held = legalize_type(lowering->model, lowering->nodes[insn].type);
    if ((lowering->function->insns[insn].flags & IR_REASSOC) ||
        !source_has_price(quote.cost.source))
        return false;
    quote.cost.latency = saturating_multiply(quote.cost.latency, held.parts);
    charge_quote(lowering, insn, &quote);
    return settle_as(lowering, insn, RULE_OPERATION, add_latency(0, quote.cost.latency));
}

/* The instruction that makes a mask of the active lanes also sets the flags by its first. */
static bool cover_lane(struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    int64_t lane;
    if (!lowering->model->configure &&
        ir_op(lowering->function, node->operands[0]) == OP_ACTIVE_LANE_MASK &&
        known_value(lowering, node->operands[1], &lane) && !lane)
        return settle_as(lowering, insn, RULE_NO_CODE, 0);
    settle(lowering, insn, cover_by_rows(lowering, insn), IR_NONE);
    return true;
}

static bool cover_predicated(struct lowering *lowering, ir_ref insn)
{
    switch (lowering->nodes[insn].what) {
    case OP_MASKED_LOAD:
    case OP_MASKED_STORE:
    case OP_MASKED_GATHER:
    case OP_MASKED_SCATTER:
        return cover_masked(lowering, insn);
    case OP_REDUCE_FADD:
        return cover_ordered_sum(lowering, insn);
    case OP_EXTRACTELEMENT:
        return cover_lane(lowering, insn);
    case IDIOM_OPERATION(IDIOM_BROADCAST):
        settle(lowering, insn, cover_by_rows(lowering, insn), IR_NONE);
        return true;
    default:
        return false;
    }
}

bool cover_scalable(struct lowering *lowering, ir_ref insn)
{
    switch (lowering->vector_notes[insn].form) {
    case FORM_LENGTH:
        return cover_length(lowering, insn);
    case FORM_INTERLEAVE:
    case FORM_DEINTERLEAVE:
        return settle_as(lowering, insn, RULE_OPERATION, charge_zips(lowering, insn));
    case FORM_SPLICE:
        return cover_idiom(lowering, insn, IDIOM_SHUFFLE_SPLICE);
    case FORM_SPLAT:
        return cover_idiom(lowering, insn, IDIOM_BROADCAST);
    case FORM_FIRST_TRUE:
        return cover_first_true(lowering, insn);
    case FORM_JOINED:
        return settle_as(lowering, insn, RULE_NO_CODE, 0);
    case FORM_RECORDS:
        return cover_records(lowering, insn);
    case FORM_STRIDED:
        return cover_strided(lowering, insn);
    default:
        return has_predicates(lowering->model, lowering->nodes[insn].type) &&
               cover_predicated(lowering, insn);
    }
}

/* Where the unit has no length, a mask of the lanes below it serves all in the block. Only what
 * could do harm in the other lanes needs one. */
static void charge_length_mask(struct lowering *lowering, ir_ref insn, ir_ref length)
{
    const struct node *node = &lowering->nodes[insn];
    struct value_type mask = with_lane_bits(worked_type(lowering, insn), 1);
    mask.kind = SCALAR_INTEGER;
    if (!mask.lanes || ir_is_constant(length) ||
        (!opcode_has(ir_op(lowering->function, insn), TRAIT_READS | TRAIT_WRITES) &&
         node->what != OP_SELECT && ir_value_type(lowering->function, insn).lanes))
        return;
    uint32_t *made = map_slot(lowering->arena, &lowering->seen,
                              hash_mix(key_of(KEY_LENGTH_MASK, length), type_key(mask)));
    if (*made == node->block)
        return;
    *made = node->block;
    struct quote quote = price_on(lowering, OP_ACTIVE_LANE_MASK, mask, integer_type(32));
    charge_quote(lowering, insn, &quote);
}

void use_vector_length(struct lowering *lowering, ir_ref insn)
{
    const struct vector_note *note = &lowering->vector_notes[insn];
    const struct insn_cost *cost = &lowering->analysis->insns[insn];
    uint32_t latency = add_latency(0, cost->cost.latency);
    if (note->extra != IR_NONE)
        add_input(lowering, insn, note->extra, latency);
    if (note->length == IR_NONE)
        return;
    if (!lowering->model->configure)
        charge_length_mask(lowering, insn, note->length);
    if (!ir_is_constant(note->length) && (cost->cost.insns || cost->rule == RULE_ACCESS))
        add_input(lowering, insn, note->length, latency);
}
