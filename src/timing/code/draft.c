/* From a target's rows to an operation. */
#include "timing/code/builder.h"

#include "ir/assembly.h"
#include "target/row.h"

/* A port that is held for longer stands for a loop or a routine, which holds the whole core. */
enum { LONGEST_USE = 128 * IRCOST_CYCLE };

void add_slot_input(struct op_draft *draft, uint32_t slot, int64_t latency)
{
    for (uint32_t at = 0; at < draft->input_count; at++) {
        if (draft->inputs[at].slot == slot) {
            draft->inputs[at].lead = MAX(draft->inputs[at].lead, (int32_t)clamp_time(latency));
            return;
        }
    }
    if (slot != SLOT_AT_HAND && draft->input_count < MOST_INPUTS)
        draft->inputs[draft->input_count++] =
            (struct timed_input){slot, (int32_t)clamp_time(latency)};
}

static void add_use(struct op_draft *draft, uint64_t ports, int64_t time)
{
    uint32_t at = 0;
    while (at < draft->use_count && draft->uses[at].ports != ports)
        at++;
    if (at == MOST_USES)
        return;
    if (at == draft->use_count)
        draft->uses[draft->use_count++] = (struct port_use){.ports = ports};
    draft->uses[at].time = clamp_time(draft->uses[at].time + time);
}

void add_row(const struct builder *builder, struct op_draft *draft, const struct row *row,
             uint32_t times)
{
    /* Scheduling models use ports for longer to stand for the cost of decoding, which the front end
     * has here. A scalar integer micro-op cannot hold one for longer than it takes. */
    bool is_simple = !row->callee && !row->type.lanes && !is_floating(row->type) &&
                     row->type.bits <= builder->analysis->model->widest_integer;
    int64_t longest = is_simple ? MAX(row->latency, MAX(row->uops, 1U) * IRCOST_CYCLE) : INT64_MAX;
    for (const struct port_use *use = row->port_uses; use < row->port_uses + row->port_use_count;
         use++)
        add_use(draft, use->ports, saturating_multiply(MIN(use->time, longest), times));
    draft->on_floats |= row->type.lanes || is_floating(row->type);
    draft->uops = saturating_add(draft->uops, saturating_multiply(row->uops * 1000, times));
    if (row->calls || (!row->port_use_count &&
                       row->throughput > implied_throughput(builder->analysis->model->target, row)))
        draft->least_issue =
            saturating_add(draft->least_issue, saturating_multiply(row->throughput, times));
}

struct op_draft draft_of_row(const struct builder *builder, const struct row *row)
{
    struct op_draft draft = {.op.result = SLOT_UNREAD};
    if (row && source_has_price((ircost_source)row->source)) {
        add_row(builder, &draft, row, 1);
        draft.op.latency = clamp_time(row->latency);
    } else {
        draft.uops = 1000;
        draft.op.latency = IRCOST_CYCLE;
    }
    return draft;
}

uint32_t load_latency(const struct builder *builder, struct value_type type, uint32_t registers)
{
    const struct model *model = builder->analysis->model;
    const struct row *row = model_row(model, OP_LOAD, type, NO_TYPE);
    int64_t hit = builder->timed->facts.hit_latency;
    /* Rows give the time of the slowest address mode. */
    bool is_quick = is_scalar_integer(type) && registers <= 1;
    return clamp_time(!row || is_quick ? hit : MAX(row->latency, hit));
}

/* The folded load is an operation of its own, so that it can miss. What is left takes as long as
 * from an operand in a register. */
static void unfold_load(struct builder *builder, struct op_draft *draft, ir_ref insn)
{
    const struct ir_function *function = builder->function;
    const struct ir_insn *at = &function->insns[insn];
    const struct row *load =
        model_row(builder->analysis->model, OP_LOAD,
                  ir_value_type(function, builder->folded_load[insn]), NO_TYPE);
    bool only_loads = opcode_has(at->op, TRAIT_CAST) || at->op == OP_SHUFFLE;
    int64_t rest = (int64_t)draft->op.latency - (load ? load->latency : 0);
    rest = MAX(rest, at->op == OP_STORE ? 2 * IRCOST_CYCLE : only_loads ? 0 : IRCOST_CYCLE);
    for (uint32_t input = 0; input < draft->input_count; input++)
        if ((uint32_t)draft->inputs[input].lead < draft->op.latency)
            rest = MAX(rest, draft->inputs[input].lead);
    draft->op.latency = clamp_time(rest);
    draft->input_count = 0;
    for (uint32_t operand = 0; operand < at->operand_count; operand++)
        add_sources(builder, draft, ir_operands(function, insn)[operand], rest);
}

/* A conversion or a move of a lane, between a scalar integer and anything else. */
static bool crosses_banks(const struct builder *builder, ir_ref insn)
{
    const struct ir_function *function = builder->function;
    unsigned op = ir_op(function, insn);
    if ((!opcode_has(op, TRAIT_CAST) && op != OP_EXTRACTELEMENT && op != OP_INSERTELEMENT) ||
        builder->folded_load[insn] != IR_NONE)
        return false;
    ir_ref source = ir_operands(function, insn)[op == OP_INSERTELEMENT];
    return is_scalar_integer(ir_value_type(function, insn)) !=
           is_scalar_integer(ir_value_type(function, source));
}

/* The rows of intrinsics and of assembly need not name a type. */
static bool calls_on_floats(const struct ir_function *function, ir_ref insn)
{
    if (ir_op(function, insn) != OP_INTRINSIC && !inline_assembly_of(function, insn).template)
        return false;
    for (uint32_t at = 0; at < function->insns[insn].operand_count; at++) {
        struct value_type type = ir_value_type(function, ir_operands(function, insn)[at]);
        if (type.lanes || is_floating(type))
            return true;
    }
    return false;
}

struct op_draft draft_of_insn(struct builder *builder, ir_ref insn)
{
    const struct analysis *analysis = builder->analysis;
    const struct insn_cost *cost = &analysis->insns[insn];
    bool has_result = builder->slots[insn] != IR_NONE && ir_op(builder->function, insn) != OP_PHI;
    struct op_draft draft = {.op = {.latency = clamp_time(cost->cost.latency),
                                    .result = has_result ? builder->slots[insn] : SLOT_UNREAD}};
    int64_t unlisted = cost->cost.insns;
    for (uint32_t at = cost->first_charge; at != IR_NONE; at = analysis->charges.items[at].next) {
        const struct charge *charge = &analysis->charges.items[at];
        add_row(builder, &draft, charge->row, charge->times);
        unlisted -= (int64_t)charge->row->size.insns * charge->times;
    }
    draft.on_floats |= calls_on_floats(builder->function, insn);
    draft.uops = MAX(saturating_add(draft.uops, saturating_multiply(unlisted, 1000)), 0);
    for (uint32_t at = 0; at < draft.use_count; at++) {
        if (draft.uses[at].time > LONGEST_USE) {
            draft.use_count = 0;
            draft.least_issue = cost->cost.throughput;
        }
    }
    if (cost->first_charge == IR_NONE || builder->timed->facts.slot_time == IRCOST_CYCLE)
        draft.least_issue = cost->cost.throughput;
    for (uint32_t at = 0; at < cost->input_count; at++) {
        struct input input = analysis->inputs.items[cost->first_input + at];
        add_slot_input(&draft, slot_of_value(builder, input.value), input.latency);
    }
    if (builder->folded_load[insn] != IR_NONE)
        unfold_load(builder, &draft, insn);
    if (cost->cost.insns && cost->cost.source != IRCOST_MEASURED && crosses_banks(builder, insn)) {
        uint32_t crossing = core_fact(builder->timed->target, CORE_CROSSING);
        draft.op.latency = clamp_time((int64_t)draft.op.latency + crossing);
        for (uint32_t at = 0; at < draft.input_count; at++)
            draft.inputs[at].lead = (int32_t)clamp_time((int64_t)draft.inputs[at].lead + crossing);
    }
    return draft;
}

static void *copy_items(struct arena *arena, const void *items, size_t count, size_t size)
{
    return count ? memcpy(arena_raw_array(arena, count, size), items, count * size) : NULL;
}

static struct timed_use timed_use_of(const struct builder *builder, struct port_use use)
{
    struct timed_use made = {.time = use.time,
                             .turn = (uint8_t)hash_slot(use.ports, TARGET_MAX_PORTS)};
    for (uint64_t left = use.ports; left && made.count < MOST_CHOICES; left &= left - 1)
        made.ports[made.count++] = (uint8_t)__builtin_ctzll(left);
    for (unsigned op = OP_LOAD; op <= OP_STORE && made.count; op++) {
        const struct model *model = builder->analysis->model;
        const struct row *row = model_row(model, (operation)op, model->word, NO_TYPE);
        for (uint32_t at = 0; row && at < row->port_use_count && made.count; at++) {
            if (row->port_uses[at].ports == use.ports) {
                made.time /= made.count;
                made.count = 0;
            }
        }
    }
    return made;
}

struct timed_op finish_op(struct builder *builder, struct op_draft *draft)
{
    struct timed_op op = draft->op;
    int64_t issue = saturating_multiply(draft->uops, builder->timed->facts.slot_time) / 1000;
    op.issue = clamp_time(MAX(issue, draft->least_issue));
    op.slots = (uint8_t)MIN(saturating_add(draft->uops, 500) / 1000, MOST_SLOTS);
    op.account = builder->account;
    /* Only branches and accesses need an address, and only to tell them apart. */
    op.address = op.address ? op.address : builder->next_address++ * 64 + builder->base;
    for (uint32_t at = 0; at < draft->input_count; at++) {
        draft->inputs[at].lead -= draft->inputs[at].slot == SLOT_AT_HAND ? 0 : (int32_t)op.latency;
        if (at < NEAR_INPUTS)
            op.inputs[at] = draft->inputs[at];
    }
    op.far_count = (uint16_t)(MAX(draft->input_count, NEAR_INPUTS) - NEAR_INPUTS);
    op.far_inputs = copy_items(builder->arena, draft->inputs + NEAR_INPUTS, op.far_count,
                               sizeof *draft->inputs);
    if (op.kind == TIMED_LIBRARY)
        return op;
    op.use_count = (uint8_t)draft->use_count;
    struct timed_use *uses = ARENA_ARRAY(builder->arena, struct timed_use, draft->use_count);
    for (uint32_t at = 0; at < draft->use_count; at++)
        uses[at] = timed_use_of(builder, draft->uses[at]);
    op.uses = uses;
    if (draft->on_floats && builder->timed->facts.schedulers[1])
        op.flags |= TIMED_ON_FLOATS;
    return op;
}

void push_op(struct builder *builder, struct op_draft *draft)
{
    struct timed_op op = finish_op(builder, draft);
    /* What a draft leaves at zero is an input that is at hand, and a result that is unread. */
    op.result = op.result == SLOT_AT_HAND ? SLOT_UNREAD : op.result;
    VECTOR_PUSH(builder->scratch, builder->ops, op);
    VECTOR_PUSH(builder->arena, builder->insns, builder->insn);
}

uint16_t word_of_insn(const struct builder *builder, ir_ref insn)
{
    const uint32_t *first = builder->events->first_word;
    return (uint16_t)(1 + first[insn] - first[builder->span->first]);
}
