/* A loop runs no faster than its instructions can be issued, than its busiest ports allow, or than
 * its longest chain. An out-of-order core reaches the greatest of the three unless its window
 * fills; an in-order core is simulated. Each block counts by its share of the iterations, and an
 * inner loop counts as one iteration of its own. */
#include "model/schedule/schedule.h"

#include "model/schedule/body.h"
#include "model/schedule/port_load.h"

/* Thousandths of an instruction in each iteration that belong to no item. */
static int64_t extra_insns(const struct body *body)
{
    const struct analysis *analysis = body->lowering->analysis;
    const struct flow_loop *loop = &analysis->flow->loops[body->loop];
    int64_t extra = 0;
    for (uint32_t at = 0; at < loop->block_count; at++)
        extra = saturating_add(extra,
                               saturating_multiply(analysis->blocks[loop->blocks[at]].extra_insns,
                                                   analysis->flow->blocks[loop->blocks[at]].share));
    return extra / FLOW_CERTAIN;
}

static void load_ports(const struct body *body, struct port_load *load)
{
    const struct lowering *lowering = body->lowering;
    const struct analysis *analysis = lowering->analysis;
    for (uint32_t number = 0; number < body->items.count; number++) {
        const struct item *item = &body->items.items[number];
        int64_t share = lowering->flow->blocks[item->block].share;
        if (item->copy)
            port_load_add_row(load, item->copy, 1, 1);
        for (uint32_t at = analysis->insns[item->insn].first_charge; at != IR_NONE;
             at = analysis->charges.items[at].next)
            port_load_add_row(load, scheduled_row(body, item, analysis->charges.items[at].row),
                              analysis->charges.items[at].times * share, FLOW_CERTAIN);
    }
}

static void raise_to(struct loop_cost *cost, int64_t time, enum loop_bound bound)
{
    if (time > cost->cycles) {
        cost->cycles = time;
        cost->bound = bound;
    }
}

/* A few iterations give no exact time, so a small excess proves nothing. */
static void raise_to_window(const struct body *body, struct arena *scratch,
                            const struct port_load *load, struct loop_cost *cost)
{
    enum { NOISE = 10 }; /* one part in so many */
    int64_t time = run_in_window(body, scratch, load, cost->cycles);
    if (time - cost->cycles > cost->cycles / NOISE)
        raise_to(cost, time, BOUND_SCHEDULE);
}

static bool has_calls(const struct body *body)
{
    for (uint32_t number = 0; number < body->items.count; number++)
        if (body->lowering->nodes[body->items.items[number].insn].calls &&
            !body->lowering->nodes[body->items.items[number].insn].calls_rarely)
            return true;
    return false;
}

/* Overheads are averages over whole functions. An innermost loop without calls has first pick of
 * the registers, and so pays only for the copies that it cannot avoid. */
static void schedule_own_code(struct body *body, struct arena *scratch, struct loop_cost *cost)
{
    const struct target *target = body->lowering->model->target;
    cost->has_calls = has_calls(body);
    bool tight = !cost->has_calls && flow_is_innermost(body->lowering->flow, body->loop);
    if (tight)
        find_phi_copies(body, scratch);
    struct port_load load;
    load.count = 0;
    load.portless = 0;
    load_ports(body, &load);
    int64_t *port_times = ARENA_ARRAY(body->lowering->lasting, int64_t, target->port_count);
    port_load_spread(&load, port_times);
    cost->port_times = port_times;
    cost->pressure = port_load_pressure(&load, &cost->busiest_ports);
    int64_t extra = tight ? (int64_t)count_reloads(body, scratch) * 1000 : extra_insns(body);
    cost->issue = issue_time(body, scratch, extra);
    find_longest_chain(body, scratch, cost);
    /* No core takes a branch back more than once a cycle. */
    raise_to(cost, MAX(cost->issue, IRCOST_CYCLE), BOUND_ISSUE);
    raise_to(cost, cost->pressure, cost->busiest_ports ? BOUND_PORT : BOUND_ISSUE);
    raise_to(cost, cost->chain, BOUND_CHAIN);
    if (target->in_order)
        raise_to(cost,
                 saturating_add(run_in_order(body, scratch), extra / MAX(target->issue_width, 1U)),
                 BOUND_SCHEDULE);
    else if (tight && body->lowering->flow->loops[body->loop].block_count == 1)
        raise_to_window(body, scratch, &load, cost);
    cost->own_cycles = cost->cycles = saturating_add(cost->cycles, target->loop_branch);
}

static void add_inner_loops(const struct lowering *lowering, uint32_t loop)
{
    const struct flow *flow = lowering->flow;
    struct loop_cost *cost = &lowering->analysis->loops[loop];
    int64_t longest = cost->own_cycles;
    cost->longest_part = loop;
    for (uint32_t inner = loop + 1; inner < flow->loops[loop].end; inner = flow->loops[inner].end) {
        struct loop_cost *part = &lowering->analysis->loops[inner];
        part->in_parent =
            saturating_multiply(part->cycles, flow->loops[inner].share) / FLOW_CERTAIN;
        cost->cycles = saturating_add(cost->cycles, part->in_parent);
        cost->has_calls |= part->has_calls;
        if (part->in_parent > longest) {
            longest = part->in_parent;
            cost->longest_part = part->longest_part;
        }
    }
}

void schedule_loops(struct lowering *lowering)
{
    const struct flow *flow = lowering->flow;
    lowering->analysis->loops = ARENA_ARRAY(lowering->lasting, struct loop_cost, flow->loop_count);
    if (!flow->loop_count)
        return;
    struct body body = {.arena = lowering->arena,
                        .lowering = lowering,
                        .item_numbers =
                            ARENA_ARRAY(lowering->arena, uint32_t, lowering->function->insn_count)};
    VECTOR_EXPECT(lowering->arena, body.items, lowering->function->insn_count);
    VECTOR_EXPECT(lowering->arena, body.waits, lowering->analysis->inputs.count);
    struct arena *scratch = arena_new_child(lowering->arena);
    for (uint32_t loop = flow->loop_count; loop-- > 0;) {
        body_build(&body, scratch, loop);
        schedule_own_code(&body, scratch, &lowering->analysis->loops[loop]);
        add_inner_loops(lowering, loop);
        arena_reset(scratch);
    }
    arena_free(scratch);
}
