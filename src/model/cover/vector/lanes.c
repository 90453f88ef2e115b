/* What unrolled instructions need beside their scalar rows: accesses to neighbouring lanes, and
 * moves between scalar and vector registers. */
#include "model/cover/cover.h"
#include "model/cover/memory/address.h"
#include "model/cover/vector/parts.h"
#include "model/cover/vector/vector.h"
#include "model/lower/unroll.h"
#include "model/price/legalize.h"

int64_t charge_times(struct lowering *lowering, ir_ref insn, struct request request, uint32_t times)
{
    if (!times)
        return 0;
    request.size_level = (uint8_t)lowering->size_level;
    struct quote quote = price_operation(lowering->model, &request);
    lowering->copies = times;
    charge_quote(lowering, insn, &quote);
    lowering->copies = 0;
    return quote.cost.latency;
}

ir_ref some_register(struct lowering *lowering, ir_ref insn, struct value_type type)
{
    return new_term(lowering, insn, OP_ARGUMENT, type, IR_NONE, IR_NONE);
}

void charge_terms(struct lowering *lowering, ir_ref insn, ir_ref root, uint32_t times)
{
    lowering->copies = times;
    if (times)
        cover_operation(lowering, insn, root, 0);
    lowering->copies = 0;
    reset_terms(lowering);
}

/* Lanes move through the low 128 bits of a register, and halves are split off or joined. */
static int64_t move_lanes(struct lowering *lowering, ir_ref insn, struct value_type type,
                          bool inserts)
{
    enum { LOW_BITS = 128 };
    struct value_type held = whole_register(lowering->model, type);
    if (!held.lanes)
        return 0;
    if (held.kind == SCALAR_BFLOAT)
        held.kind = SCALAR_INTEGER;
    struct value_type low = with_lanes(held, MIN(held.lanes, MAX(LOW_BITS / held.bits, 1U)));
    uint32_t firsts = (type.lanes + low.lanes - 1U) / low.lanes;
    uint32_t registers = (type.lanes + held.lanes - 1U) / held.lanes;
    struct request move = {.what = inserts ? OP_INSERTELEMENT : OP_EXTRACTELEMENT,
                           .type = low,
                           .has_immediate = true,
                           .immediate = 1};
    int64_t latency = charge_times(lowering, insn, move, type.lanes - firsts);
    move.immediate = 0;
    if (inserts && model_row(lowering->model, IDIOM_OPERATION(IDIOM_VECTOR_FIRST), low, NO_TYPE))
        move = (struct request){.what = IDIOM_OPERATION(IDIOM_VECTOR_FIRST), .type = low};
    charge_times(lowering, insn, move, firsts);
    lowering->copies = firsts - registers;
    if (lowering->copies)
        latency += charge_kind(lowering, insn, inserts ? IDIOM_SHUFFLE_CONCAT : IDIOM_SHUFFLE_HIGH,
                               with_lanes(held, 2U * low.lanes));
    lowering->copies = 0;
    return latency;
}

int64_t charge_extracts(struct lowering *lowering, ir_ref insn, struct value_type type)
{
    return move_lanes(lowering, insn, type, false);
}

int64_t charge_inserts(struct lowering *lowering, ir_ref insn, struct value_type type)
{
    return move_lanes(lowering, insn, type, true);
}

static bool is_wanted_whole(const struct lowering *lowering, ir_ref insn)
{
    for (uint32_t at = 0; at < flow_user_count(lowering->flow, insn); at++) {
        ir_ref user = flow_users(lowering->flow, insn)[at];
        if (lowering->nodes[user].block != lowering->nodes[insn].block ||
            !reads_lanes(lowering, user))
            return true;
    }
    return false;
}

/* No convention keeps a whole vector register across a call. */
static void spill_around_calls(struct lowering *lowering, ir_ref insn, struct value_type type)
{
    const struct node *node = &lowering->nodes[insn];
    struct value_type held = whole_register(lowering->model, type);
    if (!held.lanes)
        return;
    held.lanes = (uint16_t)MIN(held.lanes, round_up_to_pow2(type.lanes));
    const struct address_mode frame = {.base = BASE_FRAME, .offset = true};
    for (enum access access = ACCESS_LOAD; access <= ACCESS_STORE; access++) {
        const struct row *row = model_address_row(lowering->model, access, frame, 16, held);
        if (row)
            charge_row(lowering, insn, row, node->copies - 1U);
    }
    lowering->local_bytes += total_bits(type) / 8;
}

/* Lanes that no instruction computes on, but that a convention passes side by side in a vector
 * register, as it would integers. They leave or enter it in words, with a shift for each. */
static void charge_passed_lanes(struct lowering *lowering, ir_ref insn, struct value_type type,
                                bool packs)
{
    const struct model *model = lowering->model;
    struct value_type word = model->word, bits = with_lanes(integer_type(type.bits), type.lanes);
    if (!is_scalarized(model, type) || type.bits != 16 || is_scalarized(model, bits))
        return;
    uint32_t words = (uint32_t)((total_bits(type) + word.bits - 1) / word.bits);
    move_lanes(lowering, insn, with_lanes(word, MAX(words, 2U)), packs);
    charge_times(lowering, insn,
                 (struct request){.what = packs ? OP_SHL : OP_LSHR,
                                  .type = word,
                                  .has_immediate = true,
                                  .immediate = type.bits},
                 type.lanes - words);
    charge_times(
        lowering, insn,
        (struct request){.what = packs ? OP_OR : IDIOM_OPERATION(IDIOM_MOVE), .type = word},
        type.lanes - words);
}

void charge_lane_moves(struct lowering *lowering, ir_ref insn)
{
    const struct ir_function *function = lowering->function;
    const struct node *node = &lowering->nodes[insn];
    struct value_type result = ir_value_type(function, insn);
    struct insn_cost *cost = &lowering->analysis->insns[insn];
    int64_t latency = 0;
    for (uint32_t i = 0; i < node->operand_count; i++) {
        ir_ref operand = node->operands[i];
        struct value_type type = ir_value_type(function, operand);
        if (ir_op(function, operand) == OP_ARGUMENT &&
            flow_users(lowering->flow, operand)[0] == insn)
            charge_passed_lanes(lowering, insn, type, false);
        if (!type.lanes || ir_is_constant(operand) || comes_in_lanes(lowering, operand) ||
            (i && operand == node->operands[0]))
            continue;
        int64_t own = charge_extracts(lowering, insn, type);
        latency = MAX(latency, own);
        if (node->calls && whole_register(lowering->model, type).lanes)
            charge_times(
                lowering, insn,
                (struct request){.what = OP_LOAD, .type = whole_register(lowering->model, type)},
                node->copies - 1U);
    }
    if (result.lanes && !is_scalarized(lowering->model, result) &&
        is_wanted_whole(lowering, insn)) {
        if (result.bits == 1) { /* a truth becomes a lane of ones, as wide as what was compared */
            result.bits = node->what == OP_EXTRACTVALUE
                              ? lowering->nodes[node->operands[0]].type.bits
                              : node->type.bits;
            charge_times(lowering, insn,
                         (struct request){.what = node->what == OP_EXTRACTVALUE &&
                                                          has_memory_operands(lowering->model)
                                                      ? OP_SELECT
                                                      : OP_SUB,
                                          .type = integer_type(32)},
                         node->copies);
        }
        /* An odd last lane goes to memory as it is. */
        if (result.lanes % 2 && flow_user_count(lowering->flow, insn) == 1 &&
            lowering->nodes[flow_users(lowering->flow, insn)[0]].what == OP_STORE)
            result.lanes--;
        latency += charge_inserts(lowering, insn, result);
        if (node->calls)
            spill_around_calls(lowering, insn, result);
    }
    for (uint32_t i = 0; i < cost->input_count; i++) {
        struct input *input = &lowering->analysis->inputs.items[cost->first_input + i];
        input->latency = add_latency(input->latency, latency);
    }
}

void charge_returned_lanes(struct lowering *lowering, ir_ref ret)
{
    const struct model *model = lowering->model;
    ir_ref value = lowering->nodes[ret].operands[0];
    struct value_type type = ir_value_type(lowering->function, value);
    if (!ir_is_constant(value) && lowering->nodes[value].copies)
        charge_passed_lanes(lowering, ret, type, true);
    if (ir_is_constant(value) || !is_returned_in_lanes(lowering, type))
        return;
    const struct request move = {.what = IDIOM_OPERATION(IDIOM_MOVE), .type = model->word};
    bool reuses_argument = model->target->result_in_first_argument;
    if (is_returned_in_memory(lowering, type)) {
        charge_pieces(lowering, ret, OP_STORE, type);
        charge_times(lowering, ret, move, !reuses_argument); /* the pointer is handed back */
    } else if (ir_op(lowering->function, value) == OP_LOAD &&
               model_row(model, OP_LOAD, type, NO_TYPE)) {
        /* Its row takes it apart, but the first lane's register still holds an argument. */
        charge_times(lowering, ret, move, reuses_argument && !is_floating(type));
    } else if (ir_op(lowering->function, value) != OP_ARGUMENT &&
               !ir_is_call(ir_op(lowering->function, value)) && !comes_in_lanes(lowering, value)) {
        /* A register of half the size holds one long integer, as it does a double. */
        if (type.bits == 64 && reuses_argument)
            type.kind = SCALAR_FLOAT;
        charge_extracts(lowering, ret, type);
    }
}

/* Whether a load's lanes go to library calls, each pair to its own registers. */
static bool serves_calls(const struct lowering *lowering, ir_ref access)
{
    return lowering->nodes[access].what == OP_LOAD && flow_user_count(lowering->flow, access) &&
           lowering->nodes[flow_users(lowering->flow, access)[0]].calls;
}

/* How many registers one instruction loads or stores, where it takes a list of them; or
 * 0. The allocator seldom has a long run free, except for a plain copy. */
static uint32_t listed_registers(const struct lowering *lowering, ir_ref insn, enum access access,
                                 struct value_type lane, uint32_t count)
{
    enum { SHORTEST_RUN = 3, COPIED_WORDS = 4, COPIED_DOUBLES = 8, MOST_FREE = 8 };
    const struct node *node = &lowering->nodes[insn];
    bool doubles = same_type(lane, float_type(64));
    if (count < SHORTEST_RUN || !has_register_lists(lowering->model) ||
        !(doubles || same_type(lane, lowering->model->word)) || streams_to_slot(lowering, insn))
        return 0;
    bool in_slot = !ir_is_access(node->what);
    bool copies = in_slot || only_visits_the_stack(lowering, insn);
    if (doubles && !copies) /* a short shuffle's lanes are stored as they come */
        return node->what == OP_STORE && only_shuffled(lowering, insn) && count <= COPIED_WORDS ? 0
                                                                                                : 2;
    if (doubles)
        return COPIED_DOUBLES;
    if (count > MOST_FREE ||
        (!copies && (only_shuffled(lowering, insn) || serves_calls(lowering, insn))) ||
        (copies && node->type.bits != lane.bits))
        return 0;
    if (copies && in_slot == (access == ACCESS_LOAD))
        return COPIED_WORDS;
    return count > SHORTEST_RUN || copies || access == ACCESS_LOAD ? SHORTEST_RUN : 0;
}

const struct row *charge_lane_accesses(struct lowering *lowering, ir_ref insn, enum access access,
                                       struct value_type lane, uint32_t count)
{
    const struct model *model = lowering->model;
    operation what = access == ACCESS_LOAD ? OP_LOAD : OP_STORE;
    const struct row *plain = model_row(model, what, lane, NO_TYPE);
    if (!lane.lanes && words_of_lane(model, lane) > 1) {
        count *= words_of_lane(model, lane);
        lane = model->word;
        plain = model_row(model, what, lane, NO_TYPE);
    }
    if (!plain) {
        charge_times(lowering, insn, (struct request){.what = what, .type = lane}, count);
        return NULL;
    }
    const struct row *pair = model_immediate_row(
        model, IDIOM_OPERATION(access == ACCESS_LOAD ? IDIOM_LOAD_PAIR : IDIOM_STORE_PAIR), lane, 0,
        lowering->size_level);
    bool in_slot = !ir_is_access(lowering->nodes[insn].what);
    const struct row *further = model_address_row(
        model, access,
        (struct address_mode){.base = in_slot ? BASE_FRAME : BASE_REGISTER, .offset = true},
        (int64_t)(count / 2) * (lane.bits / 8), lane);
    plain = in_slot && further ? further : plain;
    uint32_t run = listed_registers(lowering, insn, access, lane, count);
    /* Of words, what fills no list goes in pairs. */
    bool repeats = is_floating(lane) || in_slot || only_visits_the_stack(lowering, insn);
    uint32_t lists = !run ? 0 : repeats ? (count + run - 1) / run : count / run;
    uint32_t rest = count - MIN(lists * run, count);
    uint32_t pairs = lists + (pair ? rest / 2 : 0), singles = pair ? rest % 2 : rest;
    pair = pair ? pair : plain;
    if (pairs)
        charge_row(lowering, insn, pair, pairs);
    /* A list has no offset. It steps its base only in a plain copy, or where there are no pairs. */
    if (lists > 1 && !repeats && has_pairs(model))
        charge_times(lowering, insn,
                     (struct request){.what = OP_ADD,
                                      .type = model->word,
                                      .has_immediate = true,
                                      .immediate = (int64_t)run * (lane.bits / 8)},
                     lists - 1);
    if (singles)
        charge_row(lowering, insn, plain, 1);
    if (singles > 1)
        charge_row(lowering, insn, further ? further : plain, singles - 1);
    const struct row *chief = pairs ? pair : plain;
    lowering->analysis->insns[insn].cost.latency = chief->latency;
    return chief;
}

/* An aligned vector of odd length is accessed in whole integers as far as they go, so its first
 * lanes are packed or unpacked. Returns how many accesses that spares. */
static uint32_t charge_packing(struct lowering *lowering, ir_ref access)
{
    const struct node *node = &lowering->nodes[access];
    struct value_type word = lowering->model->word, lane = node->type;
    uint32_t align = 8U << MIN(lowering->function->insns[access].align_log2, 8);
    struct value_type type =
        ir_value_type(lowering->function, node->what == OP_STORE ? node->operands[0] : access);
    if (is_power_of_two(type.lanes) || type.bits != lane.bits || node->copies < 2 ||
        2 * lane.bits > MIN(align, word.bits))
        return 0;
    uint32_t pairs = node->copies / 2U;
    struct value_type bits = integer_type(lane.bits);
    ir_ref amount = new_constant_term(lowering, word, lane.bits);
    if (node->what == OP_LOAD) {
        charge_terms(lowering, access,
                     new_term(lowering, access, OP_LSHR, word,
                              some_register(lowering, access, word), amount),
                     pairs);
        if (node->loaded_extended)
            charge_times(
                lowering, access,
                (struct request){.what = node->loaded_extended == EXTEND_ZERO ? OP_ZEXT : OP_SEXT,
                                 .type = word,
                                 .second = bits},
                pairs);
    } else {
        ir_ref high =
            new_term(lowering, access, OP_SHL, word, some_register(lowering, access, word), amount);
        charge_terms(
            lowering, access,
            new_term(lowering, access, OP_OR, word, some_register(lowering, access, word), high),
            pairs);
        charge_times(lowering, access,
                     (struct request){.what = OP_ZEXT, .type = word, .second = bits}, pairs);
    }
    if (legalize_type(lowering->model, lane).action == LEGALIZE_LEGAL && is_floating(lane))
        charge_times(lowering, access,
                     (struct request){.what = OP_BITCAST, .type = lane, .second = bits}, 2 * pairs);
    return pairs;
}

void cover_unrolled_access(struct lowering *lowering, ir_ref access)
{
    const struct model *model = lowering->model;
    const struct node *node = &lowering->nodes[access];
    struct match match;
    lowering->copies = node->copies;
    if (node->what == OP_STORE && match_pattern(lowering, access, &match) && match.inner_count &&
        !match.row->calls) {
        apply_match(lowering, access, access, &match, 0);
        lowering->copies = 0;
        settle(lowering, access, RULE_PATTERN, IR_NONE);
        return;
    }
    lowering->copies = 0;
    uint32_t count = node->copies - charge_packing(lowering, access);
    enum named_shape named =
        node->loaded_extended == EXTEND_ZERO ? NAMED_ZEXT_LOAD : NAMED_SEXT_LOAD;
    const struct row *row =
        node->loaded_extended && node->type.bits < 32
            ? model_shape_row(model, model->named_shapes[named], integer_type(node->loaded_bits),
                              node->type, NULL, lowering->size_level)
            : NULL;
    /* The low words of wider lanes are no neighbours. */
    if (!row && node->what == OP_LOAD &&
        ir_value_type(lowering->function, access).bits >
            MAX(node->type.bits, model->widest_integer))
        row = model_row(model, OP_LOAD, node->type, NO_TYPE);
    if (row)
        charge_row(lowering, access, row, count);
    else
        row = charge_lane_accesses(lowering, access, access_kind(node), node->type, count);
    uint32_t latency = add_latency(0, lowering->analysis->insns[access].cost.latency);
    lowering->copies = 1;
    if (node->what == OP_STORE)
        add_input(lowering, access, node->operands[0], latency);
    struct chosen_address chosen =
        node->address ? address_of_access(lowering, access, access)
                      : choose_address(lowering, access, access_kind(node), node->type,
                                       node->operands[node->what == OP_STORE], false);
    add_address(lowering, access, &chosen, row, latency);
    lowering->copies = 0;
    settle(lowering, access, RULE_ACCESS, IR_NONE);
}
