/* Masked loads and stores, gathers and scatters. Without an instruction for one, the back end tests
 * each bit of the mask and branches round an access to that lane. */
#include "model/cover/cover.h"
#include "model/cover/memory/address.h"
#include "model/cover/vector/parts.h"
#include "model/lower/unroll.h"
#include "model/price/legalize.h"

struct masked {
    ir_ref insn, pointer, mask;
    ir_ref data; /* what is stored, or what the lanes that are off keep */
    struct value_type type;
    bool stores, gathers;
    bool packed; /* lanes that are on lie side by side */
};

static struct masked describe(const struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    bool stores = opcode_has(node->what, TRAIT_WRITES);
    return (struct masked){
        .insn = insn,
        .pointer = node->operands[stores],
        .mask = node->operands[stores + 1],
        .data = node->operands[stores ? 0 : 2],
        .type = node->type,
        .stores = stores,
        .gathers = node->what == OP_MASKED_GATHER || node->what == OP_MASKED_SCATTER,
        .packed = node->what == OP_MASKED_EXPAND || node->what == OP_MASKED_COMPRESS};
}

/* The one vector of indices of a GEP with a scalar base; or IR_NONE. */
static ir_ref vector_index(const struct lowering *lowering, ir_ref gep)
{
    enum { LARGEST_SCALE = 8 };
    const struct ir_function *function = lowering->function;
    if (ir_op(function, gep) != OP_GEP ||
        ir_value_type(function, ir_operands(function, gep)[0]).lanes)
        return IR_NONE;
    struct ir_gep_walk walk = ir_gep_begin(function, gep);
    if (!ir_gep_next(&walk) || walk.scale > LARGEST_SCALE || !is_power_of_two(walk.scale))
        return IR_NONE;
    ir_ref index = walk.index;
    return ir_gep_next(&walk) || !ir_value_type(function, index).lanes ? IR_NONE : index;
}

static bool cover_indexed(struct lowering *lowering, const struct masked *access)
{
    const struct ir_function *function = lowering->function;
    ir_ref outer = vector_index(lowering, access->pointer), index = outer;
    if (index == IR_NONE)
        return false;
    if (ir_op(function, index) == OP_SEXT &&
        ir_value_type(function, ir_operands(function, index)[0]).bits == 32)
        index = ir_operands(function, index)[0];
    operation what = IDIOM_OPERATION(access->stores ? IDIOM_SCATTER_MASKED : IDIOM_GATHER_MASKED);
    struct value_type indices = ir_value_type(function, index);
    const struct row *row = NULL;
    for (uint32_t lanes = round_up_to_pow2(access->type.lanes); !row && lanes > 1; lanes /= 2)
        row = model_row(lowering->model, what, with_lanes(access->type, lanes),
                        with_lanes(indices, lanes));
    if (!row || !source_has_price((ircost_source)row->source))
        return false;
    uint32_t parts = (access->type.lanes + row->type.lanes - 1U) / row->type.lanes;
    charge_row(lowering, access->insn, row, parts);
    absorb(lowering, access->insn, access->pointer);
    if (outer != index)
        absorb(lowering, access->insn, outer);
    /* Each instruction uses its mask up, so a constant one is made anew. */
    int64_t on;
    bool remakes =
        known_value(lowering, access->mask, &on) && !lowering->model->target->vscale_bits;
    const ir_ref inputs[] = {ir_operands(function, access->pointer)[0], index, access->data,
                             access->mask};
    for (size_t i = 0; i < COUNT_OF(inputs) - remakes; i++)
        add_input(lowering, access->insn, inputs[i], row->latency);
    struct value_type bits = with_lanes(integer_type(row->type.bits), row->type.lanes);
    if (remakes)
        charge_times(lowering, access->insn,
                     (struct request){.what = IDIOM_OPERATION(IDIOM_CONSTANT),
                                      .type = bits,
                                      .has_immediate = true,
                                      .immediate = -1},
                     parts);
    /* The result may not overwrite the indices, which a convention puts in the same register. */
    if (remakes && ir_op(function, index) == OP_ARGUMENT &&
        flow_user_count(lowering->flow, access->insn) == 1 &&
        ir_op(function, flow_users(lowering->flow, access->insn)[0]) == OP_RET)
        charge_times(lowering, access->insn,
                     (struct request){.what = IDIOM_OPERATION(IDIOM_MOVE), .type = bits}, parts);
    if (ir_is_undefined(function->module,
                        access->data)) /* it is cleared, so that nothing waits for it */
        charge_times(lowering, access->insn,
                     (struct request){.what = IDIOM_OPERATION(IDIOM_CONSTANT),
                                      .type = row->type,
                                      .has_immediate = true},
                     parts);
    return true;
}

static void test_each_bit(struct lowering *lowering, const struct masked *access)
{
    ir_ref insn = access->insn;
    struct value_type word = integer_type(
        MIN(lowering->model->widest_integer, MAX(round_up_to_pow2(access->type.lanes),
                                                 MAX(lowering->model->narrowest_integer, 8U))));
    ircost_cost before = lowering->analysis->insns[insn].cost;
    ir_ref bit = new_term(lowering, insn, OP_AND, word, some_register(lowering, insn, word),
                          new_constant_term(lowering, word, 4));
    ir_ref test =
        new_term(lowering, insn, OP_ICMP, word, bit, new_constant_term(lowering, word, 0));
    lowering->nodes[test].variant = VARIANT_EQ;
    ir_ref branch = new_term(lowering, insn, OP_BR, NO_TYPE, test, IR_NONE);
    struct match match;
    if (match_pattern(lowering, branch, &match)) /* the bits live on */
        charge_cost(lowering, insn,
                    &(ircost_cost){.insns = (int64_t)match.row->keep.insns * access->type.lanes,
                                   .bytes = (int64_t)match.row->keep.bytes * access->type.lanes},
                    NULL, 0);
    charge_terms(lowering, insn, branch, access->type.lanes);
    if (lowering->size_level != SIZE_NORMAL ||
        (access->gathers && access->type.bits > 8 && has_memory_operands(lowering->model)))
        return;
    /* Each lane's block ends in a copy of the next test, in place of a jump back to it. */
    const ircost_cost *after = &lowering->analysis->insns[insn].cost;
    uint32_t lanes = access->type.lanes;
    ircost_cost copies = {.insns = (after->insns - before.insns) * (lanes - 1) / lanes,
                          .bytes = (after->bytes - before.bytes) * (lanes - 1) / lanes,
                          .source = IRCOST_COMPOSED};
    if (access->gathers && whole_register(lowering->model, access->type).lanes &&
        !has_memory_operands(lowering->model)) { /* and of its address */
        ircost_cost add =
            price_operation(lowering->model,
                            &(struct request){.what = OP_ADD, .type = lowering->model->word})
                .cost;
        copies.insns += add.insns * lanes;
        copies.bytes += add.bytes * lanes;
    }
    const struct row *near = model_idiom_row(lowering->model, IDIOM_BRANCH),
                     *far = model_idiom_row(lowering->model, IDIOM_BRANCH_FAR);
    if (near && far &&
        after->bytes + copies.bytes > 2 * (int64_t)lowering->model->target->branch_reach)
        copies.bytes +=
            (int64_t)(far->size.bytes - near->size.bytes) * (lanes > 8 ? 2 * lanes : lanes);
    charge_rare_overhead(lowering, OVERHEAD_TAILS, lowering->nodes[insn].block, &copies, 0);
}

static void join_halves(struct lowering *lowering, ir_ref insn, struct value_type type,
                        struct value_type half)
{
    uint32_t each = whole_register(lowering->model, type).lanes;
    for (uint32_t lane = half.lanes; lane < type.lanes; lane += half.lanes)
        if (lane % each)
            charge_kind(lowering, insn, IDIOM_SHUFFLE_CONCAT, with_lanes(half, 2U * half.lanes));
}

static void access_each_lane(struct lowering *lowering, const struct masked *access)
{
    const struct model *model = lowering->model;
    struct value_type lane = lane_type(access->type), held = whole_register(model, access->type);
    uint32_t lanes = access->type.lanes;
    enum { LOW_BITS = 128 };
    const int64_t second = 1;
    const struct row *row = NULL;
    if (held.lanes) {
        held.lanes = (uint16_t)MIN(held.lanes, MAX(round_up_to_pow2(lanes), 64 / held.bits));
        if (ir_is_constant(access->mask)) /* with no branches between, halves are joined last */
            held.lanes = (uint16_t)MIN(held.lanes, MAX(LOW_BITS / held.bits, 1U));
        row = access->stores ? model_shape_row(model, model->named_shapes[NAMED_STORE_LANE], lane,
                                               held, &second, SIZE_NORMAL)
                             : model_shape_row(model, model->named_shapes[NAMED_LOAD_LANE], held,
                                               lane, &second, SIZE_NORMAL);
    }
    if (row) {
        charge_row(lowering, access->insn, row, lanes);
    } else {
        charge_times(lowering, access->insn,
                     (struct request){.what = access->stores ? OP_STORE : OP_LOAD, .type = lane},
                     lanes);
        if (held.lanes)
            charge_times(
                lowering, access->insn,
                (struct request){.what = access->stores ? OP_EXTRACTELEMENT : OP_INSERTELEMENT,
                                 .type = held,
                                 .has_immediate = true,
                                 .immediate = 1},
                lanes);
    }
    if (held.lanes && !access->stores && ir_is_constant(access->mask))
        join_halves(lowering, access->insn, access->type, held);
    /* Where accesses can step their pointer, those to a lane of a vector take no offset. */
    const struct address_mode stepping = {.update = UPDATE_POST, .offset = true};
    bool steps = model->address_shapes[ACCESS_LOAD][address_mode_key(stepping)] != NO_SHAPE;
    if (access->gathers)
        charge_extracts(lowering, access->insn, ir_value_type(lowering->function, access->pointer));
    else if (access->packed ? !steps : steps && row && row->size.insns == 1)
        charge_times(
            lowering, access->insn,
            (struct request){
                .what = OP_ADD, .type = model->word, .has_immediate = true, .immediate = 4},
            lanes - 1);
}

/* After each lane the two ways meet, and the vector must be in its usual form again. */
static void merge_each_lane(struct lowering *lowering, const struct masked *access)
{
    const struct model *model = lowering->model;
    struct value_type lane = lane_type(access->type), held = whole_register(model, access->type);
    struct value_type single = float_type(32);
    uint32_t lanes = access->type.lanes;
    struct request insert = {
        .what = OP_INSERTELEMENT, .type = held, .has_immediate = true, .immediate = 1};
    struct request round = {.what = OP_FPTRUNC,
                            .type = lane_type(ir_value_type(lowering->function, access->insn)),
                            .second = single};
    if (round.type.kind == SCALAR_BFLOAT && price_operation(model, &round).calls) {
        charge_times(lowering, access->insn, round, lanes);
        charge_times(lowering, access->insn,
                     (struct request){.what = OP_FPEXT, .type = single, .second = round.type},
                     lanes);
    } else if (!held.lanes) {
        struct request widen = {.what = OP_FPEXT, .type = single, .second = lane};
        if (is_floating(lane) && lane.bits < 32 && !price_operation(model, &widen).calls)
            charge_times(lowering, access->insn,
                         (struct request){.what = IDIOM_OPERATION(IDIOM_MOVE), .type = single},
                         2 * lanes);
        if (!is_power_of_two(lanes))
            charge_times(lowering, access->insn,
                         (struct request){.what = IDIOM_OPERATION(IDIOM_MOVE), .type = model->word},
                         3 * lanes);
    } else if (has_memory_operands(model)) { /* bytes have no blend of their own */
        charge_times(lowering, access->insn, insert, lane.bits == 8 ? lanes / 2 : 0);
    } else if (!is_power_of_two(lanes)) {
        charge_times(lowering, access->insn, insert, 2 * lanes);
    }
}

/* A row for another length does not tell that the back end will pad or split this one. */
static bool goes_by_lane(const struct lowering *lowering, const struct masked *access)
{
    const struct model *model = lowering->model;
    struct request request = plain_request(lowering, access->insn);
    if (price_operation(model, &request).by_lane)
        return true;
    struct value_type held = whole_register(model, access->type);
    if (!access->gathers)
        return !access->packed && access->type.lanes != held.lanes &&
               !model_row(model, request.what, access->type, NO_TYPE) &&
               target_tends(model->target, TENDENCY_MASKS_ONE_REGISTER);
    operation indexed =
        IDIOM_OPERATION(access->stores ? IDIOM_SCATTER_MASKED : IDIOM_GATHER_MASKED);
    struct value_type indices = with_lanes(model->word, access->type.lanes);
    return access->type.lanes < held.lanes && is_power_of_two(access->type.lanes) &&
           model_row(model, indexed, held, with_lanes(indices, held.lanes)) &&
           !model_row(model, indexed, access->type, indices);
}

/* Each register's packed lanes begin where those of the one before end, which its mask tells. */
static void step_between_parts(struct lowering *lowering, const struct masked *access)
{
    const struct model *model = lowering->model;
    struct legalized held = legalize_type(model, access->type);
    const struct row *bits =
        model_row(model, IDIOM_OPERATION(IDIOM_MASK_BITS),
                  with_lanes(integer_type(held.part.bits), held.part.lanes), NO_TYPE);
    if (held.action != LEGALIZE_SPLIT || !bits)
        return;
    charge_row(lowering, access->insn, bits, held.parts - 1);
    charge_times(lowering, access->insn,
                 (struct request){.what = OP_CTPOP, .type = integer_type(32)}, held.parts - 1);
}

bool cover_masked_access(struct lowering *lowering, ir_ref insn)
{
    struct masked access = describe(lowering, insn);
    if (access.type.scalable)
        return false;
    if (access.gathers && cover_indexed(lowering, &access)) {
        settle(lowering, insn, RULE_PATTERN, IR_NONE);
        return true;
    }
    if (!goes_by_lane(lowering, &access)) {
        if (access.packed)
            step_between_parts(lowering, &access);
        return false;
    }
    access_each_lane(lowering, &access);
    if (!ir_is_constant(access.mask)) {
        if (!access.stores)
            merge_each_lane(lowering, &access);
        charge_mask_bits(lowering, insn, access.mask);
        test_each_bit(lowering, &access);
    }
    uint32_t latency = add_latency(0, lowering->analysis->insns[insn].cost.latency);
    if (!ir_is_constant(access.mask))
        add_input(lowering, insn, access.mask, latency);
    add_input(lowering, insn, access.pointer, latency);
    add_input(lowering, insn, access.data, latency);
    settle(lowering, insn, RULE_OPERATION, IR_NONE);
    return true;
}

/* Storing a choice between a value and what is there already is a masked store. */
bool cover_conditional_store(struct lowering *lowering, ir_ref store)
{
    const struct ir_function *function = lowering->function;
    const struct node *node = &lowering->nodes[store];
    ir_ref select = node->operands[0];
    if (ir_op(function, select) != OP_SELECT || flow_user_count(lowering->flow, select) != 1 ||
        !ir_is_ordinary(&function->insns[store]) || !is_power_of_two(node->type.lanes) ||
        node->type.scalable)
        return false;
    const ir_ref *arms = ir_operands(function, select);
    struct legalized held = legalize_type(lowering->model, node->type);
    const struct row *row = model_row(lowering->model, OP_MASKED_STORE, held.part, NO_TYPE);
    if (!row || row->size.insns != 1 || !ir_value_type(function, arms[0]).lanes)
        return false;
    for (uint32_t old = 1; old <= 2; old++) {
        const struct node *load =
            ir_op(function, arms[old]) == OP_LOAD ? &lowering->nodes[arms[old]] : NULL;
        if (!load || load->operands[0] != node->operands[1] || load->block != node->block ||
            load->writes_before != node->writes_before ||
            !ir_is_ordinary(&function->insns[arms[old]]))
            continue;
        struct node *compare = ir_is_constant(arms[0]) ? NULL : &lowering->nodes[arms[0]];
        if (old == 1 && compare && is_comparison(compare->what) &&
            flow_user_count(lowering->flow, arms[0]) == 1)
            compare->variant = (uint8_t)inverse_predicate((enum opcode)compare->what,
                                                          (enum variant)compare->variant);
        charge_row(lowering, store, row, held.parts);
        absorb(lowering, store, select);
        absorb(lowering, store, arms[old]);
        add_input(lowering, store, arms[0], row->latency);
        add_input(lowering, store, arms[3 - old], row->latency);
        fold_address(lowering, store, store, row, row->latency);
        settle(lowering, store, RULE_PATTERN, IR_NONE);
        return true;
    }
    return false;
}
