/* A lane that no constant names is reached through memory: where the vector is loaded from, or else
 * a slot on the stack. The index is first brought into range. */
#include "model/cover/cover.h"
#include "model/cover/vector/parts.h"
#include "model/lower/full_width.h"
#include "model/lower/unroll.h"
#include "model/price/legalize.h"

static void access_lane(struct lowering *lowering, ir_ref insn, struct value_type lane,
                        uint32_t lanes)
{
    const struct model *model = lowering->model;
    const struct node *node = &lowering->nodes[insn];
    struct value_type word = model->word;
    if (lane.bits <= word.bits && is_scalarized(model, node->type) &&
        target_tends(model->target, TENDENCY_INTEGER_COPIES))
        lane.kind = SCALAR_INTEGER;
    struct value_type index =
        ir_value_type(lowering->function, node->operands[node->operand_count - 1]);
    bool loads = node->what == OP_EXTRACTELEMENT, masks = is_power_of_two(lanes);
    if (!masks && index.bits < word.bits)
        charge_times(lowering, insn,
                     (struct request){.what = OP_ZEXT, .type = word, .second = index}, 1);
    enum access access = loads ? ACCESS_LOAD : ACCESS_STORE;
    struct address_mode mode = {
        .index = INDEX_PLAIN,
        .scale_log2 = (uint8_t)MIN(__builtin_ctz(MAX(lane.bits / 8, 1U)), LARGEST_SCALE_LOG2)};
    const struct row *row = model_address_row(model, access, mode, 0, lane);
    struct value_type bounded = masks && row ? integer_type(MIN(word.bits, 32U)) : word;
    ir_ref offset = new_term(lowering, insn, masks ? OP_AND : OP_UMIN, bounded,
                             some_register(lowering, insn, bounded),
                             new_constant_term(lowering, bounded, lanes - 1));
    if (!row && mode.scale_log2) {
        offset = new_term(lowering, insn, OP_SHL, word, offset,
                          new_constant_term(lowering, word, mode.scale_log2));
        row =
            model_address_row(model, access, (struct address_mode){.index = INDEX_PLAIN}, 0, lane);
    }
    if (row) {
        charge_terms(lowering, insn, offset, 1);
        charge_row(lowering, insn, row, 1);
        return;
    }
    charge_terms(
        lowering, insn,
        new_term(lowering, insn, OP_ADD, word, some_register(lowering, insn, word), offset), 1);
    charge_times(lowering, insn, (struct request){.what = loads ? OP_LOAD : OP_STORE, .type = lane},
                 1);
}

/* Whether the load can wait for the index, and fetch that lane alone. */
static bool narrows_load(const struct lowering *lowering, ir_ref extract)
{
    const struct node *node = &lowering->nodes[extract];
    ir_ref load = node->operands[0];
    struct value_type lane = lane_type(ir_value_type(lowering->function, load));
    struct legalized held = legalize_type(lowering->model, lane);
    bool fits = held.action == LEGALIZE_LEGAL ||
                (is_floating(lane) &&
                 (lane.bits < 32 ? !is_scalarized(lowering->model, node->type)
                                 : lowering->model->target->registers[REGISTER_FLOAT].count > 0));
    return node->what == OP_EXTRACTELEMENT && ir_op(lowering->function, load) == OP_LOAD && fits &&
           (is_floating(lane) || lane.bits >= lowering->model->narrowest_integer) &&
           ir_is_ordinary(&lowering->function->insns[load]) && !lowering->nodes[load].settled &&
           flow_user_count(lowering->flow, load) == 1 &&
           lowering->nodes[load].block == node->block &&
           lowering->nodes[load].writes_before == node->writes_before;
}

/* The whole vector goes to its slot or comes back, in the pieces that `neighbour` has or wants. */
static void copy_whole(struct lowering *lowering, ir_ref insn, enum access access, ir_ref neighbour)
{
    const struct node *node = &lowering->nodes[insn];
    struct value_type held = whole_register(lowering->model, node->type),
                      piece = lane_type(node->type);
    uint32_t count = node->type.lanes;
    if (held.lanes) {
        piece = with_lanes(held, MIN(held.lanes, round_up_to_pow2(count)));
        count = (count + piece.lanes - 1) / piece.lanes;
    } else if (ir_is_access(ir_op(lowering->function, neighbour)) &&
               lowering->nodes[neighbour].copies) {
        piece = lowering->nodes[neighbour].type;
        count = lowering->nodes[neighbour].copies;
    }
    int64_t latency = lowering->analysis->insns[insn].cost.latency;
    charge_lane_accesses(lowering, insn, access, piece, count);
    lowering->analysis->insns[insn].cost.latency += latency;
}

static void take_slot(struct lowering *lowering, ir_ref vector, struct value_type type)
{
    struct value_type held = whole_register(lowering->model, type);
    uint64_t bytes = (total_bits(with_lanes(type, round_up_to_pow2(type.lanes))) + 7) / 8;
    lowering->local_bytes += is_halved(lowering->function, vector) ? 2 * bytes : bytes;
    if (held.lanes)
        lowering->local_align = MAX(lowering->local_align, MIN(bytes, total_bits(held) / 8));
}

static bool indexes_the_frame(const struct model *model)
{
    const struct address_mode mode = {.base = BASE_FRAME, .index = INDEX_PLAIN, .offset = true};
    return model->address_shapes[ACCESS_LOAD][address_mode_key(mode)] != NO_SHAPE;
}

/* A lane of several words is fetched word by word, each through a copy and an index of its own. */
static void pass_through_slot(struct lowering *lowering, ir_ref insn)
{
    enum { MOST_WORDS = 8 };
    const struct model *model = lowering->model;
    const struct node *node = &lowering->nodes[insn];
    struct value_type lane = lane_type(node->type);
    uint32_t words = node->what == OP_EXTRACTELEMENT ? words_of_lane(model, lane) : 1;
    for (uint32_t word = 0; word < MIN(words, MOST_WORDS); word++) {
        copy_whole(lowering, insn, ACCESS_STORE, node->operands[0]);
        charge_times(lowering, insn,
                     (struct request){.what = IDIOM_OPERATION(IDIOM_MOVE), .type = model->word},
                     !indexes_the_frame(model));
        charge_times(lowering, insn, (struct request){.what = OP_ADD, .type = model->word},
                     words > 1);
        access_lane(lowering, insn, words > 1 ? model->word : lane,
                    round_up_to_pow2(node->type.lanes) * words);
    }
}

bool cover_variable_lane(struct lowering *lowering, ir_ref insn)
{
    const struct model *model = lowering->model;
    const struct node *node = &lowering->nodes[insn];
    int64_t known;
    if (!takes_variable_lane(lowering, insn) || node->type.bits % 8 ||
        model->target->wave_lanes > 1 ||
        known_value(lowering, node->operands[node->operand_count - 1], &known))
        return false;
    ir_ref source = node->operands[0];
    if (narrows_load(lowering, insn)) {
        access_lane(lowering, insn, lane_type(node->type), node->type.lanes);
        absorb(lowering, insn, source);
        source = ir_operands(lowering->function, source)[0];
    } else {
        const struct row *row = model_row(
            model, node->what, with_lanes(node->type, round_up_to_pow2(node->type.lanes)), NO_TYPE);
        /* A row with a constant compares the index with each lane's number, in registers. */
        if (!row || !row->setup.bytes || !has_memory_operands(model))
            take_slot(lowering, source, node->type);
        if (row)
            return false;
        pass_through_slot(lowering, insn);
        if (node->what == OP_INSERTELEMENT)
            copy_whole(lowering, insn, ACCESS_LOAD,
                       flow_user_count(lowering->flow, insn) == 1
                           ? flow_users(lowering->flow, insn)[0]
                           : IR_NONE);
    }
    uint32_t latency = add_latency(0, lowering->analysis->insns[insn].cost.latency);
    add_input(lowering, insn, source, latency);
    for (uint32_t i = 1; i < node->operand_count; i++)
        add_input(lowering, insn, node->operands[i], latency);
    settle(lowering, insn, RULE_PATTERN, IR_NONE);
    return true;
}
