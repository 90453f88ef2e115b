/* Loads and stores of vectors that are not one register: records, whose shuffles take fields apart
 * or put them together, and long or odd vectors, which go in pieces. */
#include "model/cover/vector/parts.h"

#include "model/cover/cover.h"
#include "model/cover/memory/address.h"
#include "model/lower/unroll.h"
#include "model/lower/vector_mask.h"
#include "model/price/legalize.h"

/* A load or store of records, and the row that prices it. */
struct records {
    const struct row *row;
    uint32_t times;
};

static struct records find_records(const struct model *model, uint32_t idiom,
                                   struct value_type field)
{
    struct records records = {.times = 1};
    for (; field.lanes >= 2 && field.lanes % 2 == 0; field.lanes /= 2, records.times *= 2) {
        records.row = model_row(model, IDIOM_OPERATION(idiom), field, NO_TYPE);
        if (records.row && source_has_price((ircost_source)records.row->source))
            return records;
    }
    return (struct records){0};
}

static bool is_plain_access(const struct ir_function *function, ir_ref insn, enum opcode op)
{
    return ir_op(function, insn) == op && ir_is_ordinary(&function->insns[insn]);
}

/* The number of fields if every user of the load takes one of them; else 0. Sets a bit for each. */
static uint32_t loaded_fields(const struct lowering *lowering, ir_ref load, uint32_t *taken)
{
    const struct ir_function *function = lowering->function;
    uint32_t fields = 0, count = flow_user_count(lowering->flow, load);
    for (uint32_t at = 0; at < count && count <= 2 * MOST_FIELDS; at++) {
        ir_ref user = flow_users(lowering->flow, load)[at];
        if (ir_op(function, user) != OP_SHUFFLE || ir_operands(function, user)[0] != load ||
            !ir_is_undefined(function->module, ir_operands(function, user)[1]))
            return 0;
        struct mask mask = mask_of(function, user);
        uint32_t stride = mask.count ? mask.source_lanes / mask.count : 0;
        int64_t start;
        if (stride < 2 || stride > MOST_FIELDS || stride * mask.count != mask.source_lanes ||
            (fields && stride != fields) || !mask_strides(mask, stride, &start) || start >= stride)
            return 0;
        fields = stride;
        *taken |= 1U << start;
    }
    return fields;
}

/* Fields are taken one by one where that is shorter than taking all. */
static struct records loaded_records(const struct lowering *lowering, ir_ref load)
{
    uint32_t taken = 0;
    uint32_t fields = is_plain_access(lowering->function, load, OP_LOAD)
                          ? loaded_fields(lowering, load, &taken)
                          : 0;
    if (!fields)
        return (struct records){0};
    struct value_type type = lowering->nodes[load].type;
    type.lanes = (uint16_t)(type.lanes / fields);
    struct records all = find_records(lowering->model, IDIOM_LOAD_FIELDS_2 + fields - 2, type);
    struct records one = find_records(lowering->model, IDIOM_LOAD_FIELD_OF_2 + fields - 2, type);
    uint32_t count = (uint32_t)__builtin_popcount(taken);
    one.times *= count;
    if (all.row && one.row && count < fields &&
        one.row->size.insns * one.times < all.row->size.insns * all.times)
        return one;
    return all;
}

/* Whether each field that is needed is only extended, within the registers that the load fills. One
 * shuffle then does both, where no instruction loads records. Across 128 bits that is only a mask.
 */
static bool extends_in_place(const struct lowering *lowering, ir_ref load)
{
    const struct flow *flow = lowering->flow;
    uint64_t bits = total_bits(lowering->nodes[load].type);
    for (uint32_t at = 0; at < flow_user_count(flow, load); at++) {
        ir_ref field = flow_users(flow, load)[at];
        for (uint32_t use = 0; lowering->nodes[field].needed && use < flow_user_count(flow, field);
             use++) {
            ir_ref user = flow_users(flow, field)[use];
            bool masks = ir_op(lowering->function, user) == OP_ZEXT &&
                         total_bits(ir_value_type(lowering->function, user)) >= bits;
            if (!masks && (bits > LOCAL_BITS || !is_extension(lowering->function, user)))
                return false;
        }
    }
    return true;
}

bool cover_record_load(struct lowering *lowering, ir_ref load)
{
    struct records records = loaded_records(lowering, load);
    if (!records.row || (records.row->size.insns > 1 && extends_in_place(lowering, load)))
        return false;
    charge_row(lowering, load, records.row, records.times);
    fold_address(lowering, load, load, records.row, records.row->latency);
    settle(lowering, load, RULE_PATTERN, IR_NONE);
    return true;
}

bool cover_field(struct lowering *lowering, ir_ref shuffle)
{
    ir_ref load = ir_operands(lowering->function, shuffle)[0];
    if (!loaded_records(lowering, load).row)
        return false;
    add_input(lowering, shuffle, load, 0);
    settle(lowering, shuffle, RULE_FOLDED, load);
    return true;
}

/* The vector that holds lanes from `start` of the shuffle's operands, looking through the shuffles
 * that only join fields end to end. */
static ir_ref field_source(const struct ir_function *function, ir_ref shuffle, int64_t start,
                           uint32_t length)
{
    for (uint32_t depth = 0;; depth++) {
        uint32_t source_lanes = mask_of(function, shuffle).source_lanes;
        ir_ref source = ir_operands(function, shuffle)[start >= source_lanes];
        int64_t first;
        start %= source_lanes;
        if (depth == MOST_FIELDS || ir_op(function, source) != OP_SHUFFLE || source_lanes <= length)
            return source;
        struct mask joined = mask_of(function, source);
        struct mask field = {joined.lanes + start, MIN(length, joined.count - (uint32_t)start),
                             joined.source_lanes};
        if (!mask_strides(field, 1, &first))
            return source;
        shuffle = source;
        start = first;
    }
}

/* Fields that repeat another or are constant. One instruction that stores records needs a copy of
 * each, and plain shuffles have less to do for them. */
static uint32_t given_fields(const struct ir_function *function, ir_ref shuffle,
                             const int64_t *starts, uint32_t fields)
{
    uint32_t length = mask_of(function, shuffle).count / fields, given = 0;
    ir_ref sources[MOST_FIELDS];
    for (uint32_t field = 0; field < fields; field++) {
        sources[field] = field_source(function, shuffle, starts[field], length);
        bool repeats = field && sources[field] == sources[field - 1] &&
                       (starts[field] == starts[field - 1] ||
                        ir_value_type(function, sources[field]).lanes == length);
        given += repeats || ir_is_constant(sources[field]);
    }
    return given;
}

/* Its fields were never apart, so it is a shuffle like any other. */
static bool permutes_one_register(const struct lowering *lowering, ir_ref shuffle)
{
    const struct ir_function *function = lowering->function;
    const struct node *node = &lowering->nodes[shuffle];
    return ir_is_undefined(function->module, node->operands[1]) &&
           ir_op(function, node->operands[0]) != OP_SHUFFLE &&
           mask_of(function, shuffle).source_lanes <=
               whole_register(lowering->model, node->type).lanes;
}

bool cover_record_store(struct lowering *lowering, ir_ref store)
{
    const struct ir_function *function = lowering->function;
    ir_ref shuffle = ir_operands(function, store)[0];
    if (!is_plain_access(function, store, OP_STORE) || ir_op(function, shuffle) != OP_SHUFFLE ||
        flow_user_count(lowering->flow, shuffle) != 1)
        return false;
    int64_t starts[MOST_FIELDS];
    struct mask mask = mask_of(function, shuffle);
    uint32_t fields = mask_fields(mask, starts);
    if (!fields)
        return false;
    struct value_type type = with_lanes(lowering->nodes[store].type, mask.count / fields);
    struct records records = find_records(lowering->model, IDIOM_STORE_FIELDS_2 + fields - 2, type);
    /* Shuffles that have left a loop stay out of it, unless the store itself does their work. */
    if (!records.row || (records.row->size.insns > 1 &&
                         lowering->nodes[shuffle].block != lowering->nodes[store].block))
        return false;
    if (records.row->size.insns > 2 && permutes_one_register(lowering, shuffle))
        return false;
    uint32_t given = given_fields(function, shuffle, starts, fields);
    if (given && records.row->size.insns > 1 && type.bits > 8)
        return false;
    const struct row *move =
        model_row(lowering->model, IDIOM_OPERATION(IDIOM_MOVE), records.row->type, NO_TYPE);
    charge_row(lowering, store, records.row, records.times);
    if (given && move && records.row->size.insns == 1)
        charge_row(lowering, store, move, given * records.times);
    absorb(lowering, store, shuffle);
    for (uint32_t at = 0; at < 2; at++)
        if (ir_op(function, ir_operands(function, shuffle)[at]) == OP_SHUFFLE)
            absorb(lowering, store, ir_operands(function, shuffle)[at]);
    for (uint32_t field = 0; field < fields; field++)
        add_input(lowering, store, field_source(function, shuffle, starts[field], type.lanes),
                  records.row->latency);
    fold_address(lowering, store, store, records.row, records.row->latency);
    settle(lowering, store, RULE_PATTERN, IR_NONE);
    return true;
}

/* A load that is only handed back lane by lane is never made one vector. */
static bool stays_in_pieces(const struct lowering *lowering, ir_ref value)
{
    return ir_op(lowering->function, value) == OP_LOAD &&
           flow_user_count(lowering->flow, value) == 1 &&
           lowering->nodes[flow_users(lowering->flow, value)[0]].what == OP_RET &&
           is_returned_in_lanes(lowering, lowering->nodes[value].type);
}

/* The lanes that fill no register go in pieces of falling size. Each but a register's first has to
 * be moved within it. */
static void charge_last_pieces(struct lowering *lowering, ir_ref access, operation op,
                               struct value_type held, uint32_t lanes)
{
    bool apart =
        stays_in_pieces(lowering, op == OP_LOAD ? access : lowering->nodes[access].operands[0]);
    struct request request = {.what = op, .size_level = (uint8_t)lowering->size_level};
    for (uint32_t piece = held.lanes, done = 0; done < lanes; piece /= 2) {
        if (piece > lanes - done)
            continue;
        const int64_t lane = done;
        const struct row *direct =
            piece == 1 && done && !apart && request.what == OP_STORE
                ? model_shape_row(lowering->model, lowering->model->named_shapes[NAMED_STORE_LANE],
                                  lane_type(held),
                                  with_lanes(held, MAX(round_up_to_pow2(done + 1), 64 / held.bits)),
                                  &lane, lowering->size_level)
                : NULL;
        if (direct) {
            charge_row(lowering, access, direct, 1);
            return;
        }
        request.type = with_lanes(held, piece == 1 ? 0 : piece);
        struct quote quote = price_operation(lowering->model, &request);
        charge_quote(lowering, access, &quote);
        if (done && !apart)
            charge_kind(lowering, access,
                        request.what == OP_STORE ? IDIOM_SHUFFLE_HIGH : IDIOM_SHUFFLE_CONCAT,
                        with_lanes(held, round_up_to_pow2(done + 1)));
        done += piece;
    }
}

/* A vector of odd length is taken apart lane by lane to leave its block, as it is in the probe
 * behind its own row. */
static bool crosses_blocks(const struct lowering *lowering, ir_ref access)
{
    const struct node *node = &lowering->nodes[access];
    if (node->what == OP_STORE)
        return ir_is_constant(node->operands[0]) ||
               ir_op(lowering->function, node->operands[0]) == OP_ARGUMENT ||
               lowering->nodes[node->operands[0]].block != node->block;
    for (uint32_t at = 0; at < flow_user_count(lowering->flow, access); at++) {
        const struct node *user = &lowering->nodes[flow_users(lowering->flow, access)[at]];
        if (user->block != node->block || user->what == OP_PHI || user->what == OP_CALL ||
            (user->what == OP_RET && !is_returned_in_memory(lowering, node->type)))
            return true;
    }
    return false;
}

/* Where instructions read memory, a shuffle takes its last source from there. */
bool cover_shuffled_load(struct lowering *lowering, ir_ref load)
{
    enum { FULL_BITS = 128 };
    const struct ir_function *function = lowering->function;
    const struct node *node = &lowering->nodes[load];
    if (!has_memory_operands(lowering->model) || flow_user_count(lowering->flow, load) != 1 ||
        !is_plain_access(function, load, OP_LOAD) || total_bits(node->type) < FULL_BITS)
        return false;
    ir_ref user = flow_users(lowering->flow, load)[0];
    const struct insn_cost *shuffle = &lowering->analysis->insns[user];
    struct legalized held = legalize_type(lowering->model, node->type);
    const struct row *row = model_row(lowering->model, OP_LOAD, held.part, NO_TYPE);
    if (ir_op(function, user) != OP_SHUFFLE || !row || !is_power_of_two(node->type.lanes) ||
        shuffle->cost.insns < held.parts || !shuffle->input_count ||
        lowering->analysis->inputs.items[shuffle->first_input + shuffle->input_count - 1].value !=
            load ||
        lowering->nodes[user].block != node->block ||
        lowering->nodes[user].writes_before != node->writes_before ||
        (shuffle->input_count == 1 && node->type.bits < 32))
        return false;
    charge_difference(lowering, load, row,
                      (ircost_cost){.insns = row->size.insns, .bytes = row->size.bytes},
                      held.parts);
    fold_address(lowering, load, load, row, row->latency);
    settle(lowering, load, RULE_ACCESS, IR_NONE);
    return true;
}

static const struct row *pair_row(const struct lowering *lowering, operation op,
                                  struct value_type held)
{
    return model_immediate_row(lowering->model,
                               IDIOM_OPERATION(op == OP_LOAD ? IDIOM_LOAD_PAIR : IDIOM_STORE_PAIR),
                               held, 0, lowering->size_level);
}

/* Whole registers go two at a time where the target has pairs. */
const struct row *charge_pieces(struct lowering *lowering, ir_ref insn, operation op,
                                struct value_type type)
{
    struct value_type held = whole_register(lowering->model, type);
    const struct row *pair = pair_row(lowering, op, held);
    const struct row *single = model_row(lowering->model, op, held, NO_TYPE);
    uint32_t pairs = pair ? type.lanes / held.lanes / 2U : 0,
             singles = type.lanes / held.lanes - 2 * pairs;
    if (pairs)
        charge_row(lowering, insn, pair, pairs);
    if (singles && single)
        charge_row(lowering, insn, single, singles);
    charge_last_pieces(lowering, insn, op, held, type.lanes % held.lanes);
    return pairs ? pair : single;
}

bool cover_long_access(struct lowering *lowering, ir_ref access)
{
    const struct node *node = &lowering->nodes[access];
    struct value_type held = whole_register(lowering->model, node->type);
    operation op = node->what;
    uint32_t lanes = node->type.lanes;
    if (!held.lanes || held.bits != node->type.bits || node->type.scalable ||
        (lanes <= held.lanes && lanes == round_up_to_pow2(lanes)))
        return false;
    if (lanes % held.lanes && model_row(lowering->model, op, node->type, NO_TYPE) &&
        crosses_blocks(lowering, access))
        return false;
    struct match match;
    if (!model_row(lowering->model, op, held, NO_TYPE) ||
        (!pair_row(lowering, op, held) && lanes % held.lanes == 0) ||
        (match_pattern(lowering, access, &match) && match.inner_count))
        return false;
    const struct row *chief = charge_pieces(lowering, access, op, node->type);
    lowering->analysis->insns[access].cost.latency = chief->latency;
    if (node->what == OP_STORE)
        add_input(lowering, access, node->operands[0], chief->latency);
    fold_address(lowering, access, access, chief, chief->latency);
    settle(lowering, access, RULE_ACCESS, IR_NONE);
    return true;
}
