/* What every pass records: charges, inputs, overheads, habits and terms. */
#include "model/lower/lowering.h"

#include "ir/trips.h"
#include "model/lower/constants.h"
#include "model/price/habit.h"
#include "model/price/legalize.h"

#include <assert.h>

static void list_charge(struct lowering *lowering, ir_ref insn, const struct row *row,
                        uint32_t times)
{
    struct analysis *analysis = lowering->analysis;
    if (lowering->copies)
        times = (uint32_t)MIN((uint64_t)times * lowering->copies, UINT32_MAX);
    VECTOR_PUSH(lowering->lasting, analysis->charges, (struct charge){row, times, IR_NONE});
    uint32_t *link = &analysis->insns[insn].first_charge;
    while (*link != IR_NONE) {
        struct charge *charge = &analysis->charges.items[*link];
        if (charge->row == row) {
            charge->times = (uint32_t)MIN((uint64_t)charge->times + times, UINT32_MAX);
            analysis->charges.count--;
            return;
        }
        link = &charge->next;
    }
    *link = analysis->charges.count - 1;
}

void charge_cost(struct lowering *lowering, ir_ref insn, const ircost_cost *cost,
                 const struct row *row, uint32_t times)
{
    ircost_cost all;
    if (lowering->copies) {
        all = cost_times(cost, lowering->copies);
        all.latency = cost->latency;
        cost = &all;
    }
    cost_add(&lowering->analysis->insns[insn].cost, cost);
    if (row)
        list_charge(lowering, insn, row, times);
}

static void share_setup(struct lowering *lowering, ir_ref insn, struct code_size setup,
                        const struct row *row, uint64_t identity)
{
    if (!setup.bytes && !setup.insns)
        return;
    int64_t time = setup.insns * (IRCOST_CYCLE / MAX(lowering->model->target->issue_width, 1U));
    if (row && row->setup_time && setup.insns == row->setup.insns)
        time = row->setup_time;
    VECTOR_PUSH(lowering->arena, lowering->shared,
                (struct shared_use){
                    .key = identity,
                    .cost = {setup.insns, setup.bytes, 0, time,
                             row ? (ircost_source)row->source : IRCOST_COMPOSED, 0},
                    .user = insn,
                    .operand = IR_NONE,
                    .block = lowering->nodes[insn].block,
                    .in_float_register = row && (row->type.lanes || is_floating(row->type)),
                });
}

/* Equal for two instructions whose rows need the same constants. */
static uint64_t setup_identity(const struct lowering *lowering, ir_ref insn, const struct row *row)
{
    const struct node *node = &lowering->nodes[insn];
    /* What a scalable operation sets up is a predicate of all lanes, which serves every other. */
    uint64_t identity = key_of(KEY_SETUP, !row                 ? 0
                                          : row->type.scalable ? row->type.lanes
                                                               : row_identity(row));
    if (row && row->callee) /* several may share a line */
        identity = hash_mix(identity, hash_string(row->callee));
    for (uint32_t i = 0; i < MIN(node->operand_count, 3U); i++)
        if (ir_is_constant(node->operands[i]))
            identity = hash_mix(identity, node->operands[i]);
    return identity;
}

void charge_row_for(struct lowering *lowering, ir_ref insn, const struct row *row, uint32_t times,
                    uint64_t identity)
{
    ircost_cost cost = row_cost(row);
    if (times != 1) {
        cost = cost_times(&cost, times);
        cost.latency = row->latency;
    }
    charge_cost(lowering, insn, &cost, row, times);
    share_setup(lowering, insn, row->setup, row, identity);
    lowering->nodes[insn].calls |= row->calls != 0;
}

void charge_row(struct lowering *lowering, ir_ref insn, const struct row *row, uint32_t times)
{
    charge_row_for(lowering, insn, row, times,
                   row->setup.bytes ? setup_identity(lowering, insn, row) : 0);
}

void charge_quote(struct lowering *lowering, ir_ref insn, const struct quote *quote)
{
    charge_cost(lowering, insn, &quote->cost, NULL, 0);
    for (uint32_t i = 0; i < quote->part_count; i++)
        list_charge(lowering, insn, quote->parts[i].row, quote->parts[i].times);
    if (quote->setup.bytes) {
        const struct row *row = quote->part_count ? quote->parts[0].row : NULL;
        share_setup(lowering, insn, quote->setup, row, setup_identity(lowering, insn, row));
    }
    lowering->nodes[insn].calls |= quote->calls != 0;
}

void note_input(struct lowering *lowering, ir_ref insn, ir_ref value, uint32_t latency)
{
    struct analysis *analysis = lowering->analysis;
    struct insn_cost *cost = &analysis->insns[insn];
    if (!cost->input_count)
        cost->first_input = analysis->inputs.count;
    assert(cost->first_input + cost->input_count == analysis->inputs.count);
    VECTOR_PUSH(lowering->lasting, analysis->inputs, (struct input){value, latency});
    cost->input_count++;
}

void add_input(struct lowering *lowering, ir_ref insn, ir_ref value, uint32_t latency)
{
    value = resolve(lowering, value, NULL);
    if (is_rebuilt(lowering, value)) {
        need_constant(lowering, insn, lowering->nodes[insn].block, value, SHARED_OPERAND);
        return;
    }
    lowering->nodes[value].needed = true;
    note_input(lowering, insn, value, latency);
}

/* Rows give some overheads a time; the others are instructions of one cycle. */
static int64_t overhead_time(enum overhead overhead, const ircost_cost *cost)
{
    if (overhead == OVERHEAD_BRANCHES || overhead == OVERHEAD_TAILS || overhead == OVERHEAD_SPILLS)
        return 0;
    return MIN(cost->throughput ? cost->throughput : saturating_multiply(cost->insns, IRCOST_CYCLE),
               INT32_MAX);
}

static void add_extra_time(struct lowering *lowering, uint32_t block, int64_t time)
{
    lowering->analysis->blocks[block].extra_time += time;
    lowering->analysis->blocks[block].worst_extra_time += time;
}

void charge_overhead(struct lowering *lowering, enum overhead overhead, uint32_t block,
                     const ircost_cost *cost)
{
    cost_add(&lowering->analysis->overheads[overhead], cost);
    add_extra_time(lowering, block, overhead_time(overhead, cost));
    int64_t *insns = &lowering->analysis->blocks[block].extra_insns;
    int64_t *bytes = &lowering->blocks[block].extra_bytes;
    *insns = saturating_add(*insns, saturating_multiply(cost->insns, 1000));
    *bytes = saturating_add(*bytes, saturating_multiply(cost->bytes, 1000));
}

void charge_rare_overhead(struct lowering *lowering, enum overhead overhead, uint32_t block,
                          const ircost_cost *cost, uint32_t share)
{
    charge_overhead(lowering, overhead, block, cost);
    lowering->analysis->blocks[block].extra_insns -=
        MIN(cost->insns, INT32_MAX) * 1000 * (FLOW_CERTAIN - share) / FLOW_CERTAIN;
    lowering->analysis->blocks[block].extra_time -=
        overhead_time(overhead, cost) * (FLOW_CERTAIN - share) / FLOW_CERTAIN;
}

void charge_before_loop(struct lowering *lowering, enum overhead overhead, uint32_t block,
                        const ircost_cost *cost)
{
    charge_overhead(lowering, overhead, block, cost);
    add_extra_time(lowering, block, -overhead_time(overhead, cost));
    lowering->analysis->blocks[block].setup_time += overhead_time(overhead, cost);
}

void note_stack_accesses(struct lowering *lowering, uint32_t block, ir_ref value, bool reloads,
                         int64_t count)
{
    const struct stack_access **first = &lowering->analysis->blocks[block].stack_accesses;
    for (; count > 0; count--) {
        struct stack_access *access = ARENA_NEW(lowering->lasting, struct stack_access);
        *access = (struct stack_access){*first, value, reloads};
        *first = access;
    }
}

void count_habit_share(struct lowering *lowering, enum habit habit, uint32_t block,
                       int64_t thousandths)
{
    const int64_t most = INT64_C(1) << 28; /* so that no sum of products can overflow */
    const struct habit_rate *rate = &lowering->model->habits[habit];
    thousandths = MIN(thousandths, most);
    lowering->analysis->occasions[habit] += thousandths;
    int64_t *bytes = &lowering->blocks[block].extra_bytes;
    int64_t *insns = &lowering->analysis->blocks[block].extra_insns;
    *bytes = saturating_add(*bytes, rate->bytes * thousandths / ONE_OCCASION);
    if (!habit_infos[habit].executes)
        return;
    *insns = saturating_add(*insns, thousandths);
    if (habit_infos[habit].overhead != OVERHEAD_SPILLS)
        add_extra_time(lowering, block, IRCOST_CYCLE * thousandths / ONE_OCCASION);
}

void count_habit(struct lowering *lowering, enum habit habit, uint32_t block, int64_t times)
{
    if (times)
        count_habit_share(lowering, habit, block, saturating_multiply(times, ONE_OCCASION));
}

void count_rare_habit(struct lowering *lowering, enum habit habit, uint32_t block, int64_t times,
                      uint32_t share)
{
    int64_t *insns = &lowering->analysis->blocks[block].extra_insns, before = *insns;
    int64_t *time = &lowering->analysis->blocks[block].extra_time, time_before = *time;
    count_habit(lowering, habit, block, times);
    *time = time_before + MIN(*time - time_before, INT32_MAX) * share / FLOW_CERTAIN;
    *insns = before + (*insns - before) * share / FLOW_CERTAIN;
}

uint32_t edge_probability(const struct lowering *lowering, uint32_t from, uint32_t to)
{
    uint32_t only = lowering->blocks[from].only_edge;
    if (only != IR_NONE)
        return only == to ? FLOW_CERTAIN : 0;
    return flow_arrival(lowering->flow, from, to).probability;
}

struct memory_location lowered_location(const struct lowering *lowering, ir_ref insn)
{
    struct memory_location location = location_accessed(lowering->function, insn);
    const struct address *address = lowering->nodes[insn].address;
    if (address && address->stream) {
        location.origin = address->stream;
        location.offset = address->place;
    }
    return location;
}

ir_ref new_term(struct lowering *lowering, ir_ref owner, operation what, struct value_type type,
                ir_ref first, ir_ref second)
{
    assert(lowering->term_count < MAX_TERMS);
    ir_ref *operands = lowering->term_operands[lowering->term_count];
    ir_ref term = lowering->function->insn_count + lowering->term_count++;
    operands[0] = first;
    operands[1] = second;
    lowering->nodes[term] = (struct node){
        .what = what,
        .type = type,
        .operands = operands,
        .operand_count = (uint32_t)(first != IR_NONE) + (second != IR_NONE),
        .block = lowering->nodes[owner].block,
        .calls_before = lowering->nodes[owner].calls_before,
        .same_as = IR_NONE,
    };
    return term;
}

ir_ref new_constant_term(struct lowering *lowering, struct value_type type, int64_t value)
{
    ir_ref term = new_term(lowering, 0, IDIOM_OPERATION(IDIOM_CONSTANT), type, IR_NONE, IR_NONE);
    lowering->nodes[term].known = true;
    lowering->nodes[term].value = sign_extend((uint64_t)value, type.bits);
    return term;
}

int64_t count_routines(const struct analysis *analysis, ir_ref insn)
{
    int64_t calls = 0;
    for (uint32_t at = analysis->insns[insn].first_charge; at != IR_NONE;
         at = analysis->charges.items[at].next)
        calls +=
            (int64_t)analysis->charges.items[at].row->calls * analysis->charges.items[at].times;
    return calls;
}

const int64_t *block_runs(struct lowering *lowering)
{
    if (!lowering->runs)
        lowering->runs = estimate_runs(lowering->arena, lowering->flow);
    return lowering->runs;
}
