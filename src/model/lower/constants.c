/* Each need is noted with a key that stands for the value. Needs are then met in program order, and
 * one is free where the last with its key dominates it. */
#include "model/lower/constants.h"

#include "model/lower/symbols.h"
#include "model/price/legalize.h"

void need_shared(struct lowering *lowering, struct shared_use use, const struct quote *quote)
{
    use.cost = cost_with_setup(quote);
    use.row = quote->part_count ? quote->parts[0].row : NULL;
    if (use.cost.bytes || use.cost.insns || !source_has_price(use.cost.source))
        VECTOR_PUSH(lowering->arena, lowering->shared, use);
}

static struct quote price_unequal_lanes(const struct lowering *lowering, struct value_type type)
{
    const struct model *model = lowering->model;
    struct legalized held = legalize_type(model, type);
    const struct row *row = model_shape_row(model, model->named_shapes[NAMED_VECTOR_CONSTANT],
                                            held.part, NO_TYPE, NULL, lowering->size_level);
    struct quote quote = {.part_count = 1, .parts = {{row, held.parts}}};
    if (row)
        quote.cost = row_cost(row);
    else /* as dear as a lane that fits no short form */
        quote = price_constant(model, held.part, INT64_C(0x1234567), lowering->size_level);
    quote.cost = cost_times(&quote.cost, held.parts);
    return quote;
}

/* The bytes of a constant's entry, if it is loaded from a pool within the function; else 0. */
static uint8_t pool_entry(const struct model *model, const struct quote *quote,
                          struct value_type type)
{
    return quote->cost.insns == 1 && quote->cost.bytes > model->long_form &&
                   model->target->jump_table_entry
               ? (uint8_t)MIN(MAX(type.bits, model->word.bits) / 8,
                              quote->cost.bytes - model->target->shortest_insn)
               : 0;
}

static void need_symbol(struct lowering *lowering, struct shared_use use, ir_ref value)
{
    const struct ir_module *module = lowering->function->module;
    int64_t offset = 0;
    ir_ref base = ir_strip_offsets(module, value, &offset);
    const struct ir_global *global = ir_global_of(module, base);
    struct quote quote = price_symbol(lowering, global);
    /* Where an address takes several instructions, the parts of one object are reached from it. */
    if (use.kind == SHARED_OPERAND && cost_with_setup(&quote).insns > 1)
        use.key = key_of(KEY_VALUE, base);
    use.pool_bytes = pool_entry(lowering->model, &quote, lowering->model->word);
    if (offset && symbol_idiom(module, global) == IDIOM_SYMBOL_GOT) { /* the table has no offsets */
        struct quote sum =
            price_operation(lowering->model, &(struct request){.what = OP_ADD,
                                                               .type = lowering->model->word,
                                                               .has_immediate = true,
                                                               .immediate = offset});
        cost_add(&quote.cost, &sum.cost);
    }
    need_shared(lowering, use, &quote);
}

static void need_immediate(struct lowering *lowering, struct shared_use use, struct value_type type,
                           int64_t bits)
{
    const struct model *model = lowering->model;
    if (is_scalar_integer(type) && type.bits == 64 && model->widest_integer == 32 &&
        use.kind == SHARED_OPERAND && lowering->nodes[use.user].what == OP_STORE) {
        /* Each word is stored by itself, from a register that others may share. */
        need_immediate(lowering, use, model->word, sign_extend((uint64_t)bits, 32));
        need_immediate(lowering, use, model->word, bits >> 32);
        return;
    }
    if (is_scalar_integer(type)) {
        if (!bits && use.kind == SHARED_OPERAND && model->has_zero_register)
            return;
        if (type.bits == 1)
            bits &= 1;
        use.key = key_of(KEY_INTEGER, (uint64_t)bits);
        /* A result or a phi that is a byte stays one, where bytes have registers. */
        if (type.bits <= 8 && model->narrowest_integer <= 8 &&
            (use.kind == SHARED_PHI_INPUT || lowering->nodes[use.user].what == OP_RET))
            type = integer_type(8);
        else if (type.bits < MIN(32U, model->widest_integer))
            type = integer_type(MIN(32U, model->widest_integer));
    } else {
        use.key = hash_mix(key_of(KEY_OTHER_IMMEDIATE, bits ? type_key(type) : 0), (uint64_t)bits);
    }
    struct quote quote = price_constant(model, type, bits, lowering->size_level);
    use.pool_bytes = pool_entry(model, &quote, type);
    need_shared(lowering, use, &quote);
}

void need_constant(struct lowering *lowering, ir_ref user, uint32_t block, ir_ref value,
                   enum shared_kind kind)
{
    struct value_type type = result_type(lowering, value);
    struct shared_use use = {.key = key_of(KEY_VALUE, value),
                             .user = user,
                             .operand = IR_NONE,
                             .block = block,
                             .kind = (uint8_t)kind,
                             .in_float_register = type.lanes || is_floating(type)};
    int64_t bits;
    if (known_value(lowering, value, &bits)) {
        need_immediate(lowering, use, type, bits);
        return;
    }
    struct quote quote;
    if (is_frame_slot(lowering, value)) {
        quote = price_operation(lowering->model,
                                &(struct request){.what = IDIOM_OPERATION(IDIOM_FRAME_ADDRESS),
                                                  .has_immediate = true,
                                                  .immediate = lowering->nodes[value].value});
        need_shared(lowering, use, &quote);
        return;
    }
    enum ir_constant_kind form = ir_constant(lowering->function->module, value)->kind;
    if (form == IR_CONSTANT_GLOBAL || form == IR_CONSTANT_EXPRESSION || form == IR_CONSTANT_BLOCK) {
        need_symbol(lowering, use, value);
    } else if (type.kind && !ir_is_undefined(lowering->function->module, value)) {
        quote = price_unequal_lanes(lowering, type);
        need_shared(lowering, use, &quote);
    }
}

bool is_zero_already(const struct lowering *lowering, ir_ref phi, uint32_t from, ir_ref input)
{
    const struct ir_function *function = lowering->function;
    const struct ir_block *at = &function->blocks[from];
    const struct node *branch = &lowering->nodes[at->end - 1];
    int64_t bits;
    if (!lowering->model->has_zero_register || !known_value(lowering, input, &bits) || bits ||
        branch->what != OP_BR || ir_op(function, branch->operands[0]) != OP_ICMP)
        return false;
    const struct node *test = &lowering->nodes[branch->operands[0]];
    ir_ref tested = test->operands[0];
    bool holds = at->successors[0] == lowering->nodes[phi].block;
    return test->variant == (holds ? VARIANT_EQ : VARIANT_NE) &&
           known_value(lowering, test->operands[1], &bits) && !bits && !ir_is_constant(tested) &&
           flow_user_count(lowering->flow, tested) <= 2 &&
           (!tested || tested >= function->argument_count);
}

/* The outermost loop that the computation can leave; IR_NONE if it stays where it is used. */
static uint32_t loop_to_leave(const struct lowering *lowering, const struct shared_use *use)
{
    enum { MOST_LEVELS = 4 };
    const struct flow *flow = lowering->flow;
    uint32_t left = IR_NONE, loop = flow->blocks[use->block].loop;
    if (use->kind == SHARED_ARGUMENT || use->kind == SHARED_PHI_INPUT)
        return IR_NONE;
    for (unsigned level = 0; loop != IR_NONE && level < MOST_LEVELS; level++) {
        if (use->operand != IR_NONE &&
            flow_in_loop(flow, loop, lowering->nodes[use->operand].block))
            break;
        left = loop;
        loop = flow->loops[loop].parent;
    }
    return left;
}

static void build(struct lowering *lowering, const struct shared_use *use, uint32_t block)
{
    if (!source_has_price(use->cost.source)) {
        charge_cost(lowering, use->user, &use->cost, NULL, 0);
    } else if (use->kind == SHARED_ARGUMENT) {
        charge_overhead(lowering, OVERHEAD_ARGUMENTS, block, &use->cost);
    } else if (use->kind == SHARED_PHI_INPUT) { /* it is sunk onto its edge */
        charge_rare_overhead(lowering, OVERHEAD_CONSTANTS, block, &use->cost,
                             edge_probability(lowering, block, lowering->nodes[use->user].block));
    } else if (block != use->block) {
        charge_before_loop(lowering, OVERHEAD_CONSTANTS, block, &use->cost);
    } else {
        ircost_cost cost = use->cost;
        if (use->operand == IR_NONE)
            cost.latency = 0; /* nothing waits for a constant */
        charge_cost(lowering, use->user, &cost, use->row, 1);
    }
}

/* Counts a use that an earlier one may serve; false if it must be built again. */
static bool reuse(struct lowering *lowering, const struct shared_use *use,
                  const struct shared_use *earlier, uint32_t block)
{
    bool is_long = use->cost.insns > 1;
    if (use->kind == SHARED_PHI_INPUT && earlier->user == use->user && !is_long)
        return true;
    if (!flow_dominates(lowering->flow, earlier->block, block) ||
        (!is_long && (use->kind == SHARED_ARGUMENT || use->kind == SHARED_PHI_INPUT)))
        return false;
    bool past_call = block == use->block && lowering->nodes[use->user].calls_before !=
                                                lowering->nodes[earlier->user].calls_before;
    if (use->kind != SHARED_SCALED_INDEX && (earlier->block != block || past_call))
        count_habit(lowering, HABIT_CONSTANT_REBUILT, block, use->cost.insns);
    return true;
}

/* The uses' numbers, in the reverse postorder of their blocks and then in program order. */
static uint32_t *order_uses(const struct lowering *lowering)
{
    const struct flow *flow = lowering->flow;
    const struct shared_use *uses = lowering->shared.items;
    uint32_t *ends = ARENA_ARRAY(lowering->arena, uint32_t, flow->reachable_count + 1);
    uint32_t *order = ARENA_ARRAY(lowering->arena, uint32_t, lowering->shared.count);
    for (uint32_t i = 0; i < lowering->shared.count; i++)
        ends[flow->blocks[uses[i].block].order]++;
    for (uint32_t i = 1; i < flow->reachable_count; i++)
        ends[i] += ends[i - 1];
    for (uint32_t i = 0; i < lowering->shared.count; i++) /* the cover noted them backwards */
        order[--ends[flow->blocks[uses[i].block].order]] = i;
    return order;
}

void place_shared(struct lowering *lowering)
{
    const struct flow *flow = lowering->flow;
    const uint32_t *order = order_uses(lowering);
    struct map built = {0};
    map_reserve(lowering->arena, &built, lowering->shared.count);
    for (uint32_t i = 0; i < lowering->shared.count; i++) {
        struct shared_use *use = &lowering->shared.items[order[i]];
        uint32_t loop = use->left_loop = loop_to_leave(lowering, use);
        uint32_t block =
            loop == IR_NONE ? use->block : flow->blocks[flow->loops[loop].header].dominator;
        uint32_t *last = map_slot(lowering->arena, &built, use->key);
        const struct shared_use *earlier =
            *last == MAP_ABSENT ? NULL : &lowering->shared.items[*last];
        if (!earlier || !reuse(lowering, use, earlier, block)) {
            if (earlier) /* the pool has it once */
                use->cost.bytes -= use->pool_bytes;
            lowering->has_pool |= use->pool_bytes != 0;
            build(lowering, use, block);
            use->is_built = true;
            if (loop != IR_NONE && !use->in_float_register)
                lowering->loop_constants[loop]++;
        } else if (earlier->block != block) {
            continue;
        }
        use->block = block;
        *last = order[i];
    }
}

bool has_constant_from(const struct lowering *lowering, uint32_t block, uint32_t from)
{
    const struct ir_function *function = lowering->function;
    for (ir_ref phi = function->blocks[block].first; ir_op(function, phi) == OP_PHI; phi++)
        for (uint32_t i = 0; i < lowering->nodes[phi].operand_count; i++)
            if (ir_phi_blocks(function, phi)[i] == from &&
                is_rebuilt(lowering, lowering->nodes[phi].operands[i]))
                return true;
    return false;
}
