/* An in-order core runs instructions as the back end has ordered them, so both are modelled: each
 * block is list-scheduled by its critical path, and a few iterations are then run on a core that
 * stalls for operands, for ports, and so that results are written back in order.
 *
 * Times here are whole cycles. A wait's latency runs from result to result, so a consumer that
 * reads late in a deep pipeline may issue before its operand is written back. */
#include "model/schedule/body.h"

#include "model/lower/vector_view.h"

/* No op moves up past this many others. A longer row is taken as one slow instruction. */
enum { REACH = 96, MOST_OPS_OF_AN_ITEM = 32 };
enum { WARMING_ITERATIONS = 1, TIMED_ITERATIONS = 2 };

/* A machine instruction; with `slots` 0, a value that is only passed on. */
struct op {
    uint32_t item;
    uint32_t slots;
    uint32_t depth;   /* from issue to write-back */
    uint32_t latency; /* after the item's previous op, if that is `chained` to it */
    bool chained;
    uint32_t use_count;
    const struct port_use *uses;
    struct port_use own_use;
    uint32_t first_edge, edge_count; /* to the ops that it follows */
    int64_t done;
};

struct edge {
    uint32_t op;
    int64_t latency; /* below 0 if the later op is shallower, and reads late */
    bool carried;    /* from an earlier iteration */
    bool orders;     /* only keeps the two in order */
};

struct core {
    const struct body *body;
    const struct target *target;
    struct arena *arena;
    VECTOR(struct op) ops;
    VECTOR(struct edge) edges;
    uint32_t *first_ops; /* of each item, and one more */
    uint32_t *order;
    uint32_t alu_depth, alu_latency;
    int64_t now, last_written;
    uint32_t taken; /* slots of this cycle */
    int64_t free_at[TARGET_MAX_PORTS];
    uint32_t claims[TARGET_MAX_PORTS]; /* by ops that can go nowhere else */
};

static uint32_t whole_cycles(int64_t time)
{
    return (uint32_t)MIN(saturating_add(time, IRCOST_CYCLE / 2) / IRCOST_CYCLE, INT32_MAX);
}

static uint32_t row_depth(const struct row *row)
{
    return MAX(whole_cycles(row->writeback ? row->writeback : row->latency), 1U);
}

/* The port of the row's instruction number `at`: each use serves one for each of its cycles. */
static struct port_use port_of(const struct row *row, uint32_t at)
{
    for (uint32_t use = 0; use < row->port_use_count; use++) {
        uint32_t cycles = whole_cycles(row->port_uses[use].time);
        if (at < cycles)
            return (struct port_use){row->port_uses[use].ports, IRCOST_CYCLE};
        at -= cycles;
    }
    return (struct port_use){0};
}

/* A use that is longer than the row has instructions is that of a slow unit. The last instruction
 * has it if it takes so long itself, and otherwise all share it. */
static struct port_use slow_port_of(const struct row *row, uint32_t at)
{
    struct port_use longest = {0};
    for (uint32_t use = 0; use < row->port_use_count; use++)
        if (row->port_uses[use].time > longest.time)
            longest = row->port_uses[use];
    if (!row->type.lanes || whole_cycles(longest.time) <= row->size.insns)
        return port_of(row, at);
    if (row->writeback > longest.time)
        return at + 1 == row->size.insns ? longest : port_of(row, at);
    uint32_t last =
        MIN(longest.time / row->size.insns, row->writeback ? row->writeback : UINT32_MAX);
    longest.time =
        at + 1 == row->size.insns ? last : (longest.time - last) / (row->size.insns - 1U);
    return longest;
}

static void add_row_ops(struct core *core, struct op op, const struct row *row)
{
    uint32_t count = row->size.insns;
    uint32_t latency = whole_cycles(row->latency);
    op.depth = row_depth(row);
    if (count == 1 || count > MOST_OPS_OF_AN_ITEM || row->calls) {
        bool blocks = row->calls || count > 1 || !row->port_use_count;
        op.slots = blocks
                       ? MAX(whole_cycles((int64_t)row->throughput * core->target->issue_width), 1U)
                       : MAX(row->uops, 1U);
        op.latency = latency;
        op.uses = row->port_uses;
        op.use_count = blocks ? 0 : row->port_use_count;
        VECTOR_PUSH(core->arena, core->ops, op);
        return;
    }
    bool only_stores = row->port_use_count == 1 && core->body->items.items[op.item].writes;
    for (uint32_t at = 0; at < count; at++) {
        op.slots = 1;
        op.latency =
            (uint32_t)((at + 1) * (uint64_t)latency / count - at * (uint64_t)latency / count);
        op.depth = MAX(op.latency, core->alu_depth);
        if (row->writeback && (at + 1 == count || only_stores))
            op.depth = row_depth(row);
        op.own_use = slow_port_of(row, at);
        VECTOR_PUSH(core->arena, core->ops, op);
        op.chained = true;
    }
}

/* The cover charges a root before the operations that feed it, so charges run last first. */
static void add_item_ops(struct core *core, uint32_t item)
{
    const struct analysis *analysis = core->body->lowering->analysis;
    const struct insn_cost *cost = &analysis->insns[core->body->items.items[item].insn];
    const struct charge *charges[MOST_OPS_OF_AN_ITEM];
    uint32_t count = 0, first = core->ops.count;
    for (uint32_t at = cost->first_charge; at != IR_NONE && count < MOST_OPS_OF_AN_ITEM;
         at = analysis->charges.items[at].next)
        charges[count++] = &analysis->charges.items[at];
    while (count--)
        for (uint32_t time = 0; time < MIN(charges[count]->times, MOST_OPS_OF_AN_ITEM); time++) {
            bool chained = core->ops.count > first && !time && cost->rule != RULE_INDUCTION;
            add_row_ops(
                core, (struct op){.item = item, .chained = chained},
                scheduled_row(core->body, &core->body->items.items[item], charges[count]->row));
        }
    if (core->body->items.items[item].copy)
        add_row_ops(core, (struct op){.item = item}, core->body->items.items[item].copy);
    if (core->ops.count == first)
        VECTOR_PUSH(core->arena, core->ops,
                    ((struct op){.item = item,
                                 .slots = (uint32_t)MIN(cost->cost.insns, INT32_MAX),
                                 .depth = cost->cost.insns ? core->alu_depth : 0}));
}

static uint32_t last_op(const struct core *core, uint32_t item)
{
    return core->first_ops[item + 1] - 1;
}

static void add_edge(struct core *core, struct edge edge)
{
    VECTOR_PUSH(core->arena, core->edges, edge);
}

/* Whether a store or a branch takes this operand as arithmetic would. They have no result, so no
 * chain through them can be measured. */
static bool reads_late(const struct core *core, const struct item *item, const struct wait *wait)
{
    const struct lowering *lowering = core->body->lowering;
    ir_ref value = core->body->items.items[wait->item].insn;
    if (!is_scalar_integer(ir_value_type(lowering->function, value)))
        return false;
    if (lowering->nodes[item->insn].type.lanes ||
        ir_op(lowering->function, item->insn) == OP_MEMSET)
        return false;
    return ir_op(lowering->function, item->insn) != OP_STORE ||
           ir_type_of(lowering->function, value)->kind == IR_TYPE_INTEGER ||
           value == ir_operands(lowering->function, item->insn)[0];
}

static int64_t latency_of_resultless(const struct core *core, const struct op *op,
                                     const struct wait *wait)
{
    return reads_late(core, &core->body->items.items[op->item], wait)
               ? (int64_t)op->depth + core->alu_latency - core->alu_depth
               : op->depth;
}

/* Of a run of chained ops, an operand enters the last that leaves it its whole latency. Returns
 * whether that is op `number`, and if so the latency to that op's result. */
static bool enters_at(const struct core *core, uint32_t number, const struct wait *wait,
                      int64_t *latency)
{
    const struct op *op = &core->ops.items[number];
    const struct item *item = &core->body->items.items[op->item];
    enum opcode what = ir_op(core->body->lowering->function, item->insn);
    *latency = 0;
    if (!op->slots || (item->reassociated && !wait->latency))
        return !op->chained;
    if (what == OP_STORE || what == OP_MEMSET || opcode_has(what, TRAIT_ENDS_BLOCK)) {
        *latency = latency_of_resultless(core, op, wait);
        return !op->chained;
    }
    uint32_t whole = MAX(whole_cycles(wait->latency), 1U), afterwards = 0;
    for (uint32_t later = number + 1;
         later <= last_op(core, op->item) && core->ops.items[later].chained; later++)
        afterwards += core->ops.items[later].latency;
    *latency = whole - MIN(whole, afterwards);
    return *latency && (!op->chained || *latency <= op->latency);
}

/* A step overwrites its register, so it follows what reads the old value. */
static void follow_readers(struct core *core, uint32_t item, uint32_t block_start)
{
    const struct body *body = core->body;
    const struct item *step = &body->items.items[item];
    if (body->lowering->analysis->insns[step->insn].rule != RULE_INDUCTION || !step->wait_count)
        return;
    uint32_t phi = body->waits.items[step->first_wait].item;
    for (uint32_t earlier = block_start; earlier < item; earlier++) {
        const struct item *reader = &body->items.items[earlier];
        for (uint32_t at = 0; at < reader->wait_count; at++)
            if (body->waits.items[reader->first_wait + at].item == phi)
                add_edge(core, (struct edge){.op = core->first_ops[earlier], .orders = true});
    }
}

static bool must_keep_order(const struct core *core, const struct item *a, const struct item *b)
{
    return ((a->writes && (b->reads || b->writes)) || (b->writes && a->reads)) &&
           may_alias_late(core->body->lowering->function, &a->span.location, &b->span.location);
}

static void add_ordering_edges(struct core *core, uint32_t item, uint32_t block_start)
{
    const struct item *items = core->body->items.items;
    block_start = MAX(block_start, item - MIN(item, REACH));
    follow_readers(core, item, block_start);
    if (items[item].reads || items[item].writes)
        for (uint32_t earlier = block_start; earlier < item; earlier++)
            if (must_keep_order(core, &items[earlier], &items[item]))
                add_edge(core, (struct edge){.op = last_op(core, earlier), .orders = true});
}

/* No bypass carries a vector length. A free extension may stand between. */
static bool sets_length(const struct core *core, uint32_t item)
{
    const struct lowering *lowering = core->body->lowering;
    ir_ref insn = core->body->items.items[item].insn;
    if (!lowering->model->configure || !lowering->vector_notes)
        return false;
    if (ir_op(lowering->function, insn) == OP_ZEXT)
        insn = lowering->nodes[insn].operands[0];
    return !ir_is_constant(insn) && lowering->vector_notes[insn].form == FORM_LENGTH;
}

static void add_edges(struct core *core, uint32_t number, uint32_t block_start)
{
    struct op *op = &core->ops.items[number];
    const struct item *item = &core->body->items.items[op->item];
    op->first_edge = core->edges.count;
    for (uint32_t at = 0; at < item->wait_count; at++) {
        const struct wait *wait = &core->body->waits.items[item->first_wait + at];
        struct edge edge = {.op = last_op(core, wait->item), .carried = wait->distance != 0};
        if (wait->distance > 1 || wait->through_memory ||
            !enters_at(core, number, wait, &edge.latency))
            continue;
        if (op->slots && sets_length(core, wait->item))
            edge.latency = MAX(edge.latency, op->depth);
        add_edge(core, edge);
    }
    if (op->chained)
        add_edge(core, (struct edge){.op = number - 1, .latency = op->latency});
    else
        add_ordering_edges(core, op->item, block_start);
    op->edge_count = core->edges.count - op->first_edge;
}

/* Of the ports that are free soonest, the one that fewest others need. */
static uint32_t soonest_port(const struct core *core, uint64_t ports, int64_t time)
{
    uint32_t best = (uint32_t)__builtin_ctzll(ports);
    for (ports &= ports - 1; ports; ports &= ports - 1) {
        uint32_t port = (uint32_t)__builtin_ctzll(ports);
        int64_t gain = MAX(core->free_at[best], time) - MAX(core->free_at[port], time);
        if (gain > 0 || (gain == 0 && core->claims[port] < core->claims[best]))
            best = port;
    }
    return best;
}

static const struct port_use *uses_of(const struct op *op, uint32_t *count)
{
    *count = op->own_use.ports ? 1 : op->use_count;
    return op->own_use.ports ? &op->own_use : op->uses;
}

static int64_t operands_ready(const struct core *core, const struct op *op, bool carried)
{
    int64_t ready = 0;
    for (uint32_t at = 0; at < op->edge_count; at++) {
        const struct edge *edge = &core->edges.items[op->first_edge + at];
        if (!edge->orders && (carried || !edge->carried))
            ready = MAX(ready, core->ops.items[edge->op].done + edge->latency);
    }
    return ready;
}

static int64_t earliest_issue(const struct core *core, const struct op *op, int64_t ready)
{
    uint32_t width = MAX(core->target->issue_width, 1U), count;
    int64_t time = core->now + (core->taken + MIN(op->slots, width) > width);
    const struct port_use *uses = uses_of(op, &count);
    for (uint32_t at = 0; at < count; at++)
        time = MAX(time, core->free_at[soonest_port(core, uses[at].ports, time)]);
    return MAX(time, ready - op->depth);
}

static void issue(struct core *core, struct op *op, int64_t time)
{
    uint32_t width = MAX(core->target->issue_width, 1U), count;
    const struct port_use *uses = uses_of(op, &count);
    for (uint32_t at = 0; at < count; at++)
        core->free_at[soonest_port(core, uses[at].ports, time)] =
            time + whole_cycles(uses[at].time);
    uint64_t slots = (uint64_t)(time == core->now ? core->taken : 0) + op->slots;
    core->now = time + (int64_t)((slots - 1) / width);
    core->taken = (uint32_t)((slots - 1) % width) + 1;
    op->done = core->last_written = time + op->depth;
}

/* An op while its block is sorted. */
struct candidate {
    int64_t height; /* cycles from its issue to the block's end */
    bool placed;
};

static void find_heights(const struct core *core, uint32_t first, uint32_t end,
                         struct candidate *candidates)
{
    for (uint32_t number = end; number-- > first;) {
        const struct op *op = &core->ops.items[number];
        for (uint32_t at = 0; at < op->edge_count; at++) {
            const struct edge *edge = &core->edges.items[op->first_edge + at];
            if (edge->carried || edge->op < first)
                continue;
            int64_t gap =
                edge->orders ? 1
                             : (int64_t)core->ops.items[edge->op].depth + edge->latency - op->depth;
            candidates[edge->op].height =
                MAX(candidates[edge->op].height, candidates[number].height + gap);
        }
    }
}

static bool is_ready(const struct core *core, const struct op *op, uint32_t first,
                     const struct candidate *candidates)
{
    for (uint32_t at = 0; at < op->edge_count; at++) {
        const struct edge *edge = &core->edges.items[op->first_edge + at];
        if (!edge->carried && edge->op >= first && !candidates[edge->op].placed)
            return false;
    }
    return true;
}

/* The op that can issue first, and of those the one with the longest way to go. */
static uint32_t choose_op(const struct core *core, uint32_t first, uint32_t end,
                          const struct candidate *candidates, int64_t *time)
{
    uint32_t best = IR_NONE;
    for (uint32_t number = first; number < MIN(end, first + REACH); number++) {
        const struct op *op = &core->ops.items[number];
        if (candidates[number].placed || (number + 1 == end && best != IR_NONE) ||
            !is_ready(core, op, first, candidates))
            continue;
        int64_t ready = operands_ready(core, op, false);
        if (!op->slots) {
            *time = ready;
            return number;
        }
        int64_t earliest = earliest_issue(core, op, ready);
        if (best == IR_NONE || earliest < *time ||
            (earliest == *time && candidates[number].height > candidates[best].height)) {
            best = number;
            *time = earliest;
        }
    }
    return best;
}

static void sort_block(struct core *core, uint32_t first, uint32_t end,
                       struct candidate *candidates)
{
    find_heights(core, first, end, candidates);
    for (uint32_t place = first; place < end; place++) {
        int64_t time = 0;
        while (candidates[first].placed)
            first++;
        uint32_t number = choose_op(core, first, end, candidates, &time);
        core->order[place] = number;
        candidates[number].placed = true;
        if (core->ops.items[number].slots)
            issue(core, &core->ops.items[number], MAX(time, core->now));
        else
            core->ops.items[number].done = time;
    }
}

static void order_ops(struct core *core)
{
    const struct body *body = core->body;
    struct candidate *candidates = ARENA_ARRAY(core->arena, struct candidate, core->ops.count);
    core->order = ARENA_ARRAY(core->arena, uint32_t, core->ops.count);
    for (uint32_t start = 0, end = 0; start < body->items.count; start = end) {
        while (end < body->items.count &&
               body->items.items[end].block == body->items.items[start].block)
            end++;
        for (uint32_t number = core->first_ops[start]; number < core->first_ops[end]; number++)
            add_edges(core, number, start);
        sort_block(core, core->first_ops[start], core->first_ops[end], candidates);
    }
}

/* In FLOW_CERTAINths of a cycle. */
static int64_t run_iteration(struct core *core)
{
    const struct body *body = core->body;
    int64_t total = 0;
    for (uint32_t place = 0; place < core->ops.count; place++) {
        struct op *op = &core->ops.items[core->order[place]];
        int64_t ready = operands_ready(core, op, true), before = core->now;
        if (!op->slots) {
            op->done = ready;
            continue;
        }
        issue(core, op, earliest_issue(core, op, MAX(ready, core->last_written)));
        uint32_t share = body->lowering->flow->blocks[body->items.items[op->item].block].share;
        total = saturating_add(total, saturating_multiply(core->now - before, share));
    }
    return total;
}

static void count_port_claims(struct core *core)
{
    for (uint32_t number = 0; number < core->ops.count; number++) {
        uint32_t count;
        const struct port_use *uses = uses_of(&core->ops.items[number], &count);
        for (uint32_t at = 0; at < count; at++)
            if (__builtin_popcountll(uses[at].ports) == 1)
                core->claims[__builtin_ctzll(uses[at].ports)]++;
    }
}

int64_t run_in_order(const struct body *body, struct arena *scratch)
{
    const struct model *model = body->lowering->model;
    const struct row *add = model_row(model, OP_ADD, model->word, NO_TYPE);
    struct core core = {.body = body,
                        .target = model->target,
                        .arena = scratch,
                        .first_ops = ARENA_ARRAY(scratch, uint32_t, (size_t)body->items.count + 1),
                        .alu_depth = add ? row_depth(add) : 1,
                        .alu_latency = add ? whole_cycles(add->latency) : 1};
    for (uint32_t item = 0; item < body->items.count; item++) {
        add_item_ops(&core, item);
        core.first_ops[item + 1] = core.ops.count;
    }
    count_port_claims(&core);
    order_ops(&core);
    for (int iteration = 0; iteration < WARMING_ITERATIONS; iteration++)
        run_iteration(&core);
    int64_t total = 0;
    for (int iteration = 0; iteration < TIMED_ITERATIONS; iteration++)
        total = saturating_add(total, run_iteration(&core));
    return saturating_multiply(total, IRCOST_CYCLE) / TIMED_ITERATIONS / FLOW_CERTAIN;
}
