/* Builds a loop's dependence graph from the inputs that the cover recorded, and adds the waits of
 * loads for the stores whose data they read. Code that only what follows the loop needs is left
 * out, since the back end moves it there. */
#include "model/schedule/body.h"

#include "ir/intrinsic.h"
#include "ir/recurrence.h"
#include "model/price/legalize.h"

/* Stores of one origin that a load is compared with. */
enum { MOST_STORES_SEARCHED = 64 };

/* In `item_numbers`, before the items are listed. */
#define WANTED UINT32_MAX

static bool is_always_emitted(const struct lowering *lowering, ir_ref insn)
{
    enum opcode op = ir_op(lowering->function, insn);
    if (op == OP_PHI)
        return lowering->nodes[insn].needed &&
               lowering->analysis->insns[insn].rule != RULE_REWRITTEN;
    return opcode_has(op, TRAIT_READS | TRAIT_WRITES | TRAIT_ENDS_BLOCK) ||
           lowering->analysis->insns[insn].rule == RULE_INDUCTION;
}

/* Inner loops count as needing whatever they read. */
static bool is_read_within(const struct body *body, ir_ref insn)
{
    const struct flow *flow = body->lowering->flow;
    for (uint32_t at = 0; at < flow_user_count(flow, insn); at++) {
        const struct ir_insn *user = &flow->function->insns[flow_users(flow, insn)[at]];
        if (flow_in_loop(flow, body->loop, user->block) &&
            (user->op == OP_PHI || flow->blocks[user->block].loop != body->loop))
            return true;
    }
    return false;
}

static void mark_wanted(struct body *body, const struct ir_block *block)
{
    const struct analysis *analysis = body->lowering->analysis;
    for (ir_ref insn = block->end; insn-- > block->first;) {
        const struct insn_cost *cost = &analysis->insns[insn];
        bool stays = is_always_emitted(body->lowering, insn);
        if (!cost->cost.insns && !cost->input_count &&
            !(stays && ir_op(analysis->function, insn) == OP_PHI)) {
            body->item_numbers[insn] = 0;
            continue;
        }
        if (!stays && !body->item_numbers[insn] && !is_read_within(body, insn))
            continue;
        body->item_numbers[insn] = WANTED;
        for (uint32_t at = 0; at < cost->input_count; at++) {
            ir_ref value = analysis->inputs.items[cost->first_input + at].value;
            if (analysis->flow->blocks[analysis->function->insns[value].block].loop == body->loop)
                body->item_numbers[value] = WANTED;
        }
    }
}

static void add_item(struct body *body, ir_ref insn)
{
    const struct ir_insn *at = &body->lowering->function->insns[insn];
    if (body->item_numbers[insn] != WANTED)
        return;
    struct item item = {.insn = insn,
                        .block = at->block,
                        .load = at->op == OP_LOAD ? insn : IR_NONE,
                        .reads = insn_has(body->lowering->function, insn, TRAIT_READS),
                        .writes = insn_has(body->lowering->function, insn, TRAIT_WRITES)};
    if (ir_is_access(at->op))
        item.span = span_of(body->lowering, body->loop, insn);
    VECTOR_PUSH(body->arena, body->items, item);
    body->item_numbers[insn] = body->items.count;
}

static struct item *item_of(const struct body *body, ir_ref value)
{
    if (ir_is_constant(value) || !body->item_numbers[value])
        return NULL;
    return &body->items.items[body->item_numbers[value] - 1];
}

/* Strength reduction puts a step last, unless the block goes on to use its result. */
static bool steps_last(const struct body *body, ir_ref insn)
{
    const struct lowering *lowering = body->lowering;
    const struct ir_function *function = lowering->function;
    if (lowering->analysis->insns[insn].rule != RULE_INDUCTION || ir_op(function, insn) == OP_PHI)
        return false;
    for (uint32_t at = 0; at < flow_user_count(lowering->flow, insn); at++) {
        ir_ref user = flow_users(lowering->flow, insn)[at];
        enum opcode op = ir_op(function, user);
        bool exit_test = op == OP_ICMP && !lowering->nodes[user].needed &&
                         flow_user_count(lowering->flow, user) == 1 &&
                         ir_op(function, flow_users(lowering->flow, user)[0]) == OP_BR;
        if (function->insns[user].block == function->insns[insn].block && op != OP_PHI &&
            !exit_test && lowering->analysis->insns[user].rule != RULE_REWRITTEN &&
            !lowering->nodes[user].address)
            return false;
    }
    return true;
}

static void note_folded_load(struct body *body, ir_ref load)
{
    struct item *owner = item_of(body, body->lowering->analysis->insns[load].folded_into);
    if (!owner || owner->load != IR_NONE || owner->block != body->lowering->nodes[load].block)
        return;
    owner->load = load;
    owner->reads = true;
    if (!owner->writes)
        owner->span = span_of(body->lowering, body->loop, load);
}

static void add_block(struct body *body, const struct ir_block *block)
{
    ir_ref first_put_off = block->end - 1;
    for (ir_ref insn = block->first; insn + 1 < block->end; insn++)
        if (steps_last(body, insn))
            first_put_off = MIN(first_put_off, insn);
        else
            add_item(body, insn);
    for (ir_ref insn = first_put_off; insn < block->end; insn++)
        add_item(body, insn);
    for (ir_ref insn = block->first; insn < block->end; insn++)
        if (ir_op(body->lowering->function, insn) == OP_LOAD && !body->item_numbers[insn])
            note_folded_load(body, insn);
}

static void add_wait(struct body *body, uint32_t item, ir_ref value, struct wait wait)
{
    if (!item_of(body, value))
        return;
    wait.item = body->item_numbers[value] - 1;
    if (wait.distance || wait.item < item)
        VECTOR_PUSH(body->arena, body->waits, wait);
}

/* Of the iterations, for one of a phi's inputs, which it has for each edge. It is never 0. */
static uint64_t input_share(const struct lowering *lowering, uint32_t from, uint32_t to)
{
    uint64_t share =
        (uint64_t)edge_probability(lowering, from, to) * lowering->flow->blocks[from].share;
    return share / FLOW_CERTAIN / MAX(flow_arrival(lowering->flow, from, to).edge_count, 1U) + 1;
}

static void add_phi_waits(struct body *body, uint32_t item)
{
    const struct flow *flow = body->lowering->flow;
    ir_ref phi = body->items.items[item].insn;
    uint32_t block = body->items.items[item].block;
    const uint32_t *from = ir_phi_blocks(flow->function, phi);
    const struct node *node = &body->lowering->nodes[phi];
    uint64_t total = 0;
    for (uint32_t at = 0; at < node->operand_count; at++)
        if (flow_in_loop(flow, body->loop, from[at]))
            total += input_share(body->lowering, from[at], block);
    for (uint32_t at = 0; total && at < node->operand_count; at++) {
        uint64_t share = input_share(body->lowering, from[at], block) * FLOW_CERTAIN / total;
        if (flow_in_loop(flow, body->loop, from[at]))
            add_wait(body, item, node->operands[at],
                     (struct wait){.distance = block == flow->loops[body->loop].header,
                                   .share = (uint32_t)share});
    }
}

/* A loop's stores, in lists that are linked from the latest. */
struct stores {
    struct map last; /* by origin */
    uint32_t *earlier;
};

static struct stores list_stores(const struct body *body, struct arena *scratch)
{
    struct stores stores = {.earlier = ARENA_ARRAY(scratch, uint32_t, body->items.count)};
    for (uint32_t number = 0; number < body->items.count; number++) {
        const struct item *item = &body->items.items[number];
        if (!item->writes || !item->span.location.size)
            continue;
        uint32_t *last = map_slot(scratch, &stores.last, item->span.location.origin);
        stores.earlier[number] = *last;
        *last = number;
    }
    return stores;
}

/* From a folded load's result to its owner's. */
static uint32_t latency_after_load(const struct body *body, const struct item *item)
{
    const struct lowering *lowering = body->lowering;
    if (item->load == item->insn || !flow_user_count(lowering->flow, item->load))
        return 0;
    const struct node *user = &lowering->nodes[flow_users(lowering->flow, item->load)[0]];
    const struct row *row = model_row(lowering->model, user->what, user->type, NO_TYPE);
    return row ? row->latency : 0;
}

/* Forwarding is counted from the store's data, so a store adds no latency of its own. */
static void add_store_wait(struct body *body, const struct stores *stores, uint32_t number)
{
    const struct item *item = &body->items.items[number];
    struct wait wait = {.distance = IR_NONE, .share = FLOW_CERTAIN, .through_memory = true};
    uint32_t store = map_get(&stores->last, item->span.location.origin);
    for (uint32_t tried = 0; store != MAP_ABSENT && tried < MOST_STORES_SEARCHED; tried++) {
        uint32_t distance =
            forwarding_distance(&body->items.items[store].span, &item->span, store < number);
        if (distance < wait.distance) {
            wait.distance = distance;
            wait.item = store;
        }
        store = stores->earlier[store];
    }
    if (wait.distance == IR_NONE)
        return;
    wait.latency = body->lowering->model->target->store_forward + latency_after_load(body, item);
    VECTOR_PUSH(body->arena, body->waits, wait);
}

static bool is_associative(const struct body *body, const struct item *item)
{
    const struct ir_insn *insn = &body->lowering->function->insns[item->insn];
    if (body->lowering->analysis->insns[item->insn].rule != RULE_OPERATION ||
        body->lowering->analysis->insns[item->insn].input_count != 2)
        return false;
    return insn->op == OP_ADD || insn->op == OP_AND || insn->op == OP_OR || insn->op == OP_XOR ||
           insn->op == OP_MUL ||
           ((insn->op == OP_FADD || insn->op == OP_FMUL) && (insn->flags & IR_REASSOC));
}

/* The back end turns (total + a) + b into total + (a + b) where the total comes late in the block,
 * which a phi does not. */
static bool reassociates(const struct body *body, const struct item *item, const struct item *inner)
{
    const struct ir_function *function = body->lowering->function;
    if (!inner || inner >= item || inner->reassociated || inner->block != item->block ||
        ir_op(function, inner->insn) != ir_op(function, item->insn) ||
        flow_user_count(body->lowering->flow, inner->insn) != 1 || !is_associative(body, item) ||
        !is_associative(body, inner))
        return false;
    for (uint32_t at = 0; at < inner->wait_count; at++) {
        const struct item *source =
            &body->items.items[body->waits.items[inner->first_wait + at].item];
        if (ir_op(function, source->insn) == OP_PHI)
            return false;
    }
    return true;
}

/* Where lanes are loaded only into a register that has others, even the first lane of a short
 * vector waits for what the last iteration left there: the end of what was then made in place. */
static void add_merge_wait(struct body *body, uint32_t number)
{
    enum { LONGEST_REUSE = 32 };
    const struct lowering *lowering = body->lowering;
    const struct item *item = &body->items.items[number];
    const struct node *node = &lowering->nodes[item->insn];
    if (node->what != IDIOM_OPERATION(IDIOM_VECTOR_FIRST) ||
        !target_tends(lowering->model->target, TENDENCY_BARE_LANE_ADDRESS) ||
        legalize_type(lowering->model, node->type).action != LEGALIZE_WIDEN)
        return;
    ir_ref last = item->insn, at = last;
    for (uint32_t step = 0; step < LONGEST_REUSE && flow_user_count(lowering->flow, at) == 1;
         step++) {
        at = flow_users(lowering->flow, at)[0];
        if (lowering->nodes[at].block != item->block || at < last ||
            !ir_value_type(lowering->function, at).lanes)
            break;
        if (item_of(body, at) && flow_user_count(lowering->flow, at) == 1)
            last = at;
    }
    add_wait(body, number, last,
             (struct wait){.latency = (uint32_t)lowering->analysis->insns[item->insn].cost.latency,
                           .distance = 1,
                           .share = FLOW_CERTAIN});
}

static void add_waits(struct body *body, const struct stores *stores, uint32_t number)
{
    const struct analysis *analysis = body->lowering->analysis;
    struct item *item = &body->items.items[number];
    const struct insn_cost *cost = &analysis->insns[item->insn];
    item->first_wait = body->waits.count;
    if (ir_op(analysis->function, item->insn) == OP_PHI && !cost->input_count)
        add_phi_waits(body, number);
    for (uint32_t at = 0; at < cost->input_count; at++) {
        const struct input *input = &analysis->inputs.items[cost->first_input + at];
        bool hidden = item->writes && item->span.location.size;
        if (!item->reassociated && reassociates(body, item, item_of(body, input->value)))
            hidden = item->reassociated = true;
        add_wait(body, number, input->value,
                 (struct wait){.latency = hidden ? 0 : input->latency, .share = FLOW_CERTAIN});
    }
    if (item->load != IR_NONE && stores->last.count)
        add_store_wait(body, stores, number);
    if (item->load != IR_NONE)
        add_merge_wait(body, number);
    item->wait_count = body->waits.count - item->first_wait;
}

const struct row *scheduled_row(const struct body *body, const struct item *item,
                                const struct row *row)
{
    uint32_t hidden = (uint32_t)core_fact(body->lowering->model->target, CORE_LONE_LOAD);
    if (!hidden || !ir_is_access(ir_op(body->lowering->function, item->insn)) || row->calls ||
        row->size.insns != 1 || row->port_use_count != 1 ||
        row->port_uses[0].time < IRCOST_CYCLE + hidden)
        return row;
    struct row *shorter = ARENA_NEW(body->arena, struct row);
    struct port_use *use = ARENA_NEW(body->arena, struct port_use);
    *use = (struct port_use){row->port_uses[0].ports, row->port_uses[0].time - hidden};
    *shorter = *row;
    shorter->port_uses = use;
    shorter->throughput = use->time;
    shorter->latency = MAX(row->latency, use->time + hidden) - hidden;
    return shorter;
}

void body_build(struct body *body, struct arena *scratch, uint32_t loop)
{
    const struct flow *flow = body->lowering->flow;
    const struct flow_loop *facts = &flow->loops[loop];
    while (body->items.count)
        body->item_numbers[body->items.items[--body->items.count].insn] = 0;
    body->waits.count = 0;
    body->loop = loop;
    for (uint32_t at = facts->block_count; at-- > 0;)
        mark_wanted(body, &flow->function->blocks[facts->blocks[at]]);
    for (uint32_t at = 0; at < facts->block_count; at++)
        add_block(body, &flow->function->blocks[facts->blocks[at]]);
    struct stores stores = list_stores(body, scratch);
    for (uint32_t item = 0; item < body->items.count; item++)
        add_waits(body, &stores, item);
}
