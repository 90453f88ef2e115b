#include "timing/bound.h"

#include "timing/library_call.h"
#include "timing/serial/worst.h"

/* For each of so many bytes' lines: the slowest level, a page walk, and its bandwidth. */
static int64_t misses_bound(const struct timed_program *timed, uint64_t bytes)
{
    static const enum core_fact latencies[] = {CORE_L2_LATENCY, CORE_L3_LATENCY,
                                               CORE_MEMORY_LATENCY};
    static const enum core_fact others[] = {CORE_L2_LINE_TIME, CORE_L3_LINE_TIME,
                                            CORE_MEMORY_LINE_TIME, CORE_TLB_LATENCY, CORE_TLB_WALK};
    const struct target *target = timed->target;
    int64_t slowest = 0, rest = IRCOST_CYCLE;
    if (!core_fact(target, CORE_L1D_SIZE) && !core_fact(target, CORE_L1I_SIZE))
        return 0;
    for (size_t at = 0; at < COUNT_OF(latencies); at++)
        slowest = MAX(slowest, core_fact(target, latencies[at]));
    for (size_t at = 0; at < COUNT_OF(others); at++)
        rest += core_fact(target, others[at]);
    uint64_t lines = bytes / MAX(core_fact(target, CORE_LINE_SIZE), 8U) + 1 + (bytes > 1);
    return saturating_multiply(slowest + rest, (int64_t)MIN(lines, INT64_MAX));
}

static int64_t taken_bound(const struct pipeline_facts *facts)
{
    return facts->taken_branch ? MAX(facts->taken_branch, IRCOST_CYCLE) : 0;
}

static int64_t branch_bound(const struct pipeline_facts *facts)
{
    return MAX(MAX(taken_bound(facts), facts->call), facts->new_target) +
           fetch_time(facts, 0, 0, 0) + facts->mispredict;
}

int64_t routine_cycles_bound(const struct timed_program *timed,
                             const struct library_routine *routine)
{
    return library_call_time(timed, routine, 0) + library_call_latency(&timed->facts, routine) +
           timed->facts.hit_latency + branch_bound(&timed->facts) +
           (*routine->roles ? 2 * misses_bound(timed, 2) + timed->facts.blocked : 0);
}

static int64_t op_bound(const struct timed_program *timed, const struct timed_op *op)
{
    if (op->kind == TIMED_LIBRARY)
        return op->call->least_time + routine_cycles_bound(timed, op->call->routine
                                                                      ? op->call->routine
                                                                      : &unpriced_routine);
    int64_t lead = 0, held = 0;
    for (uint32_t at = 0; at < NEAR_INPUTS + (uint32_t)op->far_count; at++)
        lead =
            MAX(lead, (at < NEAR_INPUTS ? op->inputs[at] : op->far_inputs[at - NEAR_INPUTS]).lead);
    /* A port may be held past the result, which holds up the next operation. */
    for (uint32_t at = 0; at < op->use_count; at++)
        held = MAX(held, (int64_t)op->uses[at].time + IRCOST_CYCLE);
    int64_t time =
        op->issue + lead + op->latency + held + fetch_time(&timed->facts, op->slots, 0, 0);
    if (op->kind >= TIMED_LOAD && op->kind <= TIMED_PREFETCH)
        time += misses_bound(timed, op->size) + timed->facts.blocked + timed->facts.hit_latency;
    return time + (op->kind == TIMED_TEST ? branch_bound(&timed->facts) : 0);
}

static int64_t search_bound(const struct timed_program *timed, const struct timed_switch *tree,
                            uint32_t at)
{
    if (at == IR_NONE)
        return 0;
    const struct switch_node *node = &tree->nodes[at];
    int64_t test = op_bound(timed, &tree->test) + branch_bound(&timed->facts);
    int64_t own = node->is_pivot ? test : node->tests * test;
    if (!node->is_pivot && node->kind == LEAF_TABLE)
        own += op_bound(timed, &tree->table) + branch_bound(&timed->facts);
    int64_t outside = search_bound(timed, tree, node->next[0]);
    int64_t within = search_bound(timed, tree, node->next[1]);
    return own + MAX(outside, within);
}

static int64_t segment_bound(const struct timed_program *timed, const struct timed_segment *segment)
{
    const struct pipeline_facts *facts = &timed->facts;
    int64_t time = branch_bound(facts) + taken_bound(facts) +
                   fetch_time(facts, 0, segment->bytes, 0) +
                   (segment->bytes ? misses_bound(timed, segment->bytes) : 0);
    for (const struct timed_op *op = segment->ops; op < segment->end; op++)
        time = saturating_add(time, op_bound(timed, op));
    if (segment->tree)
        time = saturating_add(time, search_bound(timed, segment->tree, 0));
    if (segment->ending == ENDS_IN_RETURN && facts->mispredict)
        time = saturating_add(time, facts->hit_latency);
    if (segment->call && segment->call->is_indirect)
        time = saturating_add(time, routine_cycles_bound(timed, dearest_routine()));
    return time;
}

/* With its dearest edge. */
static int64_t serial_block_bound(struct timed_program *timed, const struct routine *routine,
                                  uint32_t block)
{
    const struct ir_block *at = &routine->function->blocks[block];
    int64_t edge = 0;
    for (uint32_t next = 0; next < at->successor_count; next++)
        edge = MAX(edge, serial_edge_worst(timed, routine, block, at->successors[next]));
    return saturating_add(serial_block_worst(timed, routine, block), edge);
}

/* A call through a pointer may turn out to be of a library routine. */
static int64_t callback_bound(const struct timed_program *timed,
                              const struct timed_segment *segment)
{
    return segment->call && segment->call->is_indirect
               ? routine_cycles_bound(timed, dearest_routine())
               : 0;
}

#define FOR_EACH_SEGMENT(segment, function, block)                                              \
    for (const struct timed_segment *segment =                                                  \
             (function)->segments + (function)->events->first_segment[block];                   \
         segment < (function)->segments + (function)->segment_count && segment->block == block; \
         segment++)

int64_t block_cycles_bound(struct timed_program *timed, const struct routine *routine,
                           uint32_t block)
{
    const struct timed_function *function = timed_function_of(timed, routine);
    bool serial = is_serial(timed->target);
    int64_t time = serial ? serial_block_bound(timed, routine, block) : 0;
    FOR_EACH_SEGMENT(segment, function, block)
    time = saturating_add(time,
                          serial ? callback_bound(timed, segment) : segment_bound(timed, segment));
    return time;
}

int64_t extent_cycles_bound(const struct timed_program *timed,
                            const struct library_routine *routine, uint64_t extent)
{
    const struct routine_time *measured = target_routine(timed->target, routine->name);
    if (measured && is_serial(timed->target))
        return serial_extent_worst(timed, routine, extent);
    int64_t work =
        measured ? routine_ceiling(measured, extent)
                 : library_call_time(timed, routine, extent) - library_call_time(timed, routine, 0);
    return saturating_add(work, saturating_multiply(misses_bound(timed, extent), 2));
}

static int64_t time_in_stream(const struct timed_program *timed,
                              const struct timed_function *function, uint32_t block)
{
    int64_t issue = 0, ports[TARGET_MAX_PORTS] = {0};
    FOR_EACH_SEGMENT(segment, function, block)
    {
        for (const struct timed_op *op = segment->ops; op < segment->end; op++) {
            issue += op->issue;
            if (op->kind == TIMED_LIBRARY && op->call->routine)
                issue += MAX(library_call_time(timed, op->call->routine, 0), op->call->least_time);
            for (const struct timed_use *use = op->uses; use < op->uses + op->use_count; use++)
                for (uint32_t at = 0; at < MAX(use->count, 1U); at++)
                    ports[use->ports[at]] += use->time / MAX(use->count, 1U);
        }
        issue += segment->tree ? segment->tree->test.issue + segment->tree->table.issue : 0;
    }
    for (uint32_t port = 0; port < TARGET_MAX_PORTS; port++)
        issue = MAX(issue, ports[port]);
    return issue;
}

int64_t estimate_cycles(struct timed_program *timed, const struct routine *routine,
                        const int64_t *counts)
{
    const struct timed_function *function = timed_function_of(timed, routine);
    const struct flow *flow = routine->analysis->flow;
    struct arena *scratch = arena_new_child(timed->arena);
    int64_t *spent = ARENA_ARRAY(scratch, int64_t, flow->loop_count + 1); /* the last: no loop */
    for (uint32_t block = 0; block < routine->function->block_count; block++) {
        int64_t *sum = &spent[MIN(flow->blocks[block].loop, flow->loop_count)];
        int64_t time = counts[block] ? time_in_stream(timed, function, block) : 0;
        *sum = saturating_add(*sum, saturating_multiply(time, counts[block]));
    }
    int64_t cycles = spent[flow->loop_count];
    for (uint32_t loop = 0; loop < flow->loop_count; loop++) {
        int64_t chains = saturating_multiply(routine->analysis->loops[loop].chain,
                                             counts[flow->loops[loop].header]);
        cycles = saturating_add(cycles, MAX(chains, spent[loop]));
    }
    arena_free(scratch);
    return cycles;
}
