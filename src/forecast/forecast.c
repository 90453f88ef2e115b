#include "forecast/forecast.h"

#include "forecast/versions.h"
#include "ir/call_graph.h"
#include "ir/frequency.h"
#include "ir/trips.h"
#include "model/select.h"
#include "timing/library_call.h"
#include "timing/serial/expected.h"

#define MOST_RUNS 1e15 /* keeps deep nests finite */

struct forecaster {
    struct arena *arena;
    const struct analysis *analysis;
    const struct flow *flow;
    const struct ir_function *function;
    double assumed_elements;
    struct forecast *made;
    struct loop_forecast *loops;
    struct loop_version *versions;
    double *trips;
    uint32_t *loaded_in; /* for each value that follows from a load of a loop: the loop, plus 1 */
    const bool *branching_selects; /* NULL until needed */
    const uint32_t *passed_guards; /* may be NULL */
    const double *runs;            /* of each block, in one call */
    struct map call_by_callee;
};

const char *mark_name(enum loop_mark mark)
{
    static const char *const names[MARK_COUNT] = {"unknown", "stride", "branch"};
    return names[mark];
}

const char *basis_name(enum trip_basis basis)
{
    static const char *const names[] = {"count", "profile", "assumed", "remainder"};
    return names[basis];
}

const char *assumption_name(enum assumption assumption)
{
    static const char *const names[ASSUMPTION_COUNT] = {"trips",     "sizes",   "branches",
                                                        "recursion", "callees", "unknown"};
    return names[assumption];
}

/* Whether the block's terminator picks among ways that stay in its loop. */
static bool chooses(const struct flow *flow, uint32_t block)
{
    const struct ir_block *at = &flow->function->blocks[block];
    uint32_t loop = flow->blocks[block].loop, staying = 0;
    for (uint32_t edge = 0; edge < at->successor_count; edge++)
        staying += loop == IR_NONE || flow_in_loop(flow, loop, at->successors[edge]);
    return staying > 1 && !ir_is_call(ir_op(flow->function, at->end - 1));
}

static bool is_loaded(const struct forecaster *caster, uint32_t loop, ir_ref value)
{
    return !ir_is_constant(value) && caster->loaded_in[value] == loop + 1;
}

static bool select_branches(struct forecaster *caster, ir_ref select)
{
    if (!caster->branching_selects)
        caster->branching_selects = likely_branching_selects(caster->arena, caster->analysis);
    return caster->branching_selects[select];
}

static uint32_t mark_insn(struct forecaster *caster, uint32_t loop, ir_ref insn)
{
    const struct ir_insn *at = &caster->function->insns[insn];
    const ir_ref *operands = ir_operands(caster->function, insn);
    bool loaded = at->op == OP_LOAD && loop_defines(caster->flow, loop, operands[0]);
    for (uint32_t operand = 0; operand < at->operand_count && !loaded; operand++)
        loaded = is_loaded(caster, loop, operands[operand]);
    caster->loaded_in[insn] = loaded ? loop + 1 : 0;
    bool branches =
        loaded && (opcode_has(at->op, TRAIT_ENDS_BLOCK)
                       ? chooses(caster->flow, at->block)
                       : is_select_like(at->op) &&
                             (at->op != OP_SELECT || is_loaded(caster, loop, *operands)) &&
                             select_branches(caster, insn));
    return (uint32_t)branches << MARK_BRANCH |
           (uint32_t)!source_has_price(caster->analysis->insns[insn].cost.source) << MARK_UNKNOWN;
}

/* An outer loop that steps from row to row is no fault. */
static uint32_t mark_loop(struct forecaster *caster, uint32_t loop)
{
    const struct target *target = caster->analysis->model->target;
    const struct flow_loop *facts = &caster->flow->loops[loop];
    uint64_t stride = caster->versions[loop].walk.stride;
    uint32_t marks = 0;
    if (stride && flow_is_innermost(caster->flow, loop) && core_fact(target, CORE_L1D_SIZE) &&
        stride >= core_fact(target, CORE_LINE_SIZE))
        marks = 1U << MARK_STRIDE;
    for (uint32_t at = 0; at < facts->block_count; at++) {
        const struct ir_block *block = &caster->function->blocks[facts->blocks[at]];
        for (ir_ref insn = block->first; insn < block->end; insn++)
            marks |= mark_insn(caster, loop, insn);
    }
    return marks;
}

/* The block of the loop's own test: its latch or its header, whichever leaves it; else IR_NONE. */
static uint32_t testing_block(const struct flow *flow, uint32_t loop)
{
    const uint32_t ends[] = {flow->loops[loop].latch, flow->loops[loop].header};
    for (unsigned end = 0; end < COUNT_OF(ends); end++) {
        const struct ir_block *at =
            ends[end] == IR_NONE ? NULL : &flow->function->blocks[ends[end]];
        for (uint32_t edge = 0; at && edge < at->successor_count; edge++)
            if (!flow_in_loop(flow, loop, at->successors[edge]))
                return ends[end];
    }
    return IR_NONE;
}

/* Shares are too coarse for a long loop, so its weights are used where they can be. */
static double profiled_trips(const struct flow *flow, uint32_t loop)
{
    if (!flow_is_innermost(flow, loop) || !loop_leaves_only_at_latch(flow, loop))
        return (double)FLOW_CERTAIN / flow->loops[loop].exit_share;
    const struct ir_block *latch = &flow->function->blocks[flow->loops[loop].latch];
    double all = 0, leaving = 0;
    for (uint32_t edge = 0; edge < latch->successor_count; edge++) {
        all += latch->weights[edge];
        leaving += flow_in_loop(flow, loop, latch->successors[edge]) ? 0 : latch->weights[edge];
    }
    return MAX(all / MAX(leaving, 1), 1);
}

/* Leaves the most trips that a count allows, where the loop has no better figure. */
static void survey_loop(struct forecaster *caster, struct recurrences *recurrences, uint32_t loop)
{
    const struct flow *flow = caster->flow;
    recurrences_find(recurrences, loop);
    struct trips trips = loop_trips(recurrences);
    uint32_t test = testing_block(flow, loop);
    struct counted_exit exit = {0};
    if (test != IR_NONE)
        exit = find_counted_exit(recurrences, test);
    caster->versions[loop] =
        (struct loop_version){.walk = find_loop_walk(recurrences, caster->analysis->vscale),
                              .limit = exit.counter ? exit.limit : IR_NONE,
                              .count = trips.source == TRIPS_COUNTED ? trips.count : 0};
    struct loop_forecast *made = &caster->loops[loop];
    made->elements = caster->versions[loop].walk.elements;
    made->marks = mark_loop(caster, loop);
    made->basis = trips.source == TRIPS_COUNTED ? BASIS_COUNT : BASIS_ASSUMED;
    caster->trips[loop] = trips.most ? (double)trips.most : MOST_RUNS;
    /* Weights on a way out to an error say nothing of the usual one. */
    if (trips.source == TRIPS_PROFILED &&
        (test == IR_NONE || flow->function->blocks[test].weights)) {
        made->basis = BASIS_PROFILE;
        caster->trips[loop] = MIN(caster->trips[loop], profiled_trips(flow, loop));
    }
}

/* A remainder does half of what the next wider version does in one iteration. */
static void assume_trips(struct forecaster *caster, uint32_t loop)
{
    const struct loop_version *version = &caster->versions[loop];
    struct loop_forecast *made = &caster->loops[loop];
    made->main = version->main;
    if (made->basis == BASIS_ASSUMED) {
        double elements = version->wider ? version->wider / 2.0 : caster->assumed_elements;
        caster->trips[loop] = MIN(caster->trips[loop], MAX(elements / made->elements, 1));
        made->basis = version->wider ? BASIS_REMAINDER : BASIS_ASSUMED;
        caster->made->assumptions |= version->wider ? 0 : 1U << ASSUMES_TRIPS;
    }
    made->trips = (int64_t)(caster->trips[loop] * 1000 + 0.5);
}

static void survey_loops(struct forecaster *caster)
{
    const struct flow *flow = caster->flow;
    struct arena *arena = caster->arena;
    caster->made->loops = caster->loops =
        ARENA_ARRAY(arena, struct loop_forecast, flow->loop_count);
    caster->versions = ARENA_RAW_ARRAY(arena, struct loop_version, flow->loop_count);
    caster->trips = ARENA_RAW_ARRAY(arena, double, flow->loop_count);
    caster->loaded_in = ARENA_ARRAY(arena, uint32_t, caster->function->insn_count);
    struct recurrences recurrences = recurrences_new(arena, flow, UINT64_MAX);
    for (uint32_t loop = 0; loop < flow->loop_count; loop++)
        survey_loop(caster, &recurrences, loop);
    match_versions(arena, flow, caster->versions);
    for (uint32_t loop = flow->loop_count; loop-- > 0;) {
        assume_trips(caster, loop);
        if (flow->loops[loop].parent != IR_NONE)
            caster->loops[flow->loops[loop].parent].marks |=
                caster->loops[loop].marks & 1U << MARK_UNKNOWN;
    }
    caster->passed_guards = pass_guards(arena, flow, caster->versions);
}

static const double *find_runs(const struct forecaster *caster)
{
    const struct flow *flow = caster->flow;
    if (caster->passed_guards)
        flow = flow_with_certain_edges(caster->arena, flow, caster->passed_guards);
    double *runs = ARENA_ARRAY(caster->arena, double, caster->function->block_count);
    for (uint32_t place = 0; place < flow->reachable_count; place++) {
        uint32_t block = flow->order[place], loop = flow->blocks[block].loop;
        double share = flow->blocks[block].share;
        if (flow_is_header(flow, block)) {
            share = flow->loops[loop].share * caster->trips[loop];
            loop = flow->loops[loop].parent;
        }
        double whole = loop == IR_NONE ? 1 : runs[flow->loops[loop].header];
        runs[block] = MIN(whole * share / FLOW_CERTAIN, MOST_RUNS);
    }
    return runs;
}

/* Of one iteration, without the one of each inner loop that its figure holds. */
static double own_cycles(const struct analysis *analysis, uint32_t loop)
{
    return (double)analysis->loops[loop].own_cycles / IRCOST_CYCLE;
}

/* Of the loop's own blocks, in one iteration. */
static double own_stalls(const struct analysis *analysis, uint32_t loop)
{
    const struct flow *flow = analysis->flow;
    if (!is_serial(analysis->model->target))
        return 0;
    double time = 0;
    for (uint32_t at = 0; at < flow->loops[loop].block_count; at++) {
        uint32_t block = flow->loops[loop].blocks[at];
        time += (double)serial_block_expected(analysis, block) * flow->blocks[block].share;
    }
    return MAX(time / FLOW_CERTAIN / IRCOST_CYCLE - own_cycles(analysis, loop), 0);
}

/* Like its cycles, a loop's stalls hold one iteration of each loop inside it, which come first. */
static void add_stalls(struct forecaster *caster, uint32_t loop, double own)
{
    const struct flow_loop *facts = &caster->flow->loops[loop];
    struct loop_forecast *made = &caster->loops[loop];
    made->stall_cycles += (int64_t)(MIN(own, INT32_MAX) * IRCOST_CYCLE + 0.5);
    int64_t cycles = saturating_add(caster->analysis->loops[loop].cycles, made->stall_cycles);
    made->cycles_per_element = saturating_add(cycles, made->elements / 2) / made->elements;
    if (facts->parent != IR_NONE)
        caster->loops[facts->parent].stall_cycles +=
            saturating_multiply(made->stall_cycles, facts->share) / FLOW_CERTAIN;
}

/* The hot loop is the main loop that takes longest, among those that do more elements than any loop
 * inside them. */
static void time_loops(struct forecaster *caster)
{
    const struct flow *flow = caster->flow;
    double *most_inside = ARENA_ARRAY(caster->arena, double, flow->loop_count), longest = -1;
    for (uint32_t loop = flow->loop_count; loop-- > 0;) {
        uint32_t parent = flow->loops[loop].parent;
        double runs = caster->runs[flow->loops[loop].header];
        double stalls = own_stalls(caster->analysis, loop);
        double time = runs * (own_cycles(caster->analysis, loop) + stalls);
        add_stalls(caster, loop, stalls);
        double elements = runs * caster->loops[loop].elements;
        caster->made->cycles += time;
        if (caster->loops[loop].main != loop)
            continue;
        if (elements > most_inside[loop] && time >= longest) {
            caster->made->hot_loop = loop;
            longest = time;
        }
        if (parent != IR_NONE)
            most_inside[parent] = MAX(most_inside[parent], MAX(most_inside[loop], elements));
    }
}

static void time_library_routine(struct forecaster *caster, const struct library_routine *routine,
                                 ir_ref call, double runs)
{
    const struct ir_function *function = caster->function;
    uint32_t index = routine_argument(routine, 2);
    int64_t extent = 0;
    if (routine->extent &&
        (index >= function->insns[call].operand_count ||
         !ir_immediate(function->module, ir_operands(function, call)[index], &extent))) {
        extent = (int64_t)MIN(caster->assumed_elements, MOST_RUNS);
        caster->made->assumptions |= 1U << ASSUMES_SIZES;
    }
    struct timed_program core = timed_core(caster->analysis->model);
    caster->made->cycles +=
        runs * (double)library_call_time(&core, routine, (uint64_t)extent) / IRCOST_CYCLE;
}

static void add_call(struct forecaster *caster, ir_ref call, double runs)
{
    const struct ir_function *function = caster->function;
    const struct ir_module *module = function->module;
    struct forecast *made = caster->made;
    uint32_t global = called_global(function, call);
    const struct ir_global *callee = global == IR_NONE ? NULL : &module->globals.items[global];
    if (callee && callee->defined && callee->kind == IR_FUNCTION) {
        uint32_t *place = map_slot(caster->arena, &caster->call_by_callee, global);
        if (*place == MAP_ABSENT) {
            *place = made->calls.count;
            VECTOR_PUSH(caster->arena, made->calls, (struct expected_call){global, 0});
        }
        made->calls.items[*place].times += runs;
        return;
    }
    const struct library_routine *routine = library_routine_of(function, call);
    if (routine)
        time_library_routine(caster, routine, call, runs);
    else if (!(ir_call(function, call)->attributes & IR_NORETURN))
        made->assumptions |= 1U << ASSUMES_FREE_CALLEES;
}

static void time_block(struct forecaster *caster, uint32_t block)
{
    const struct analysis *analysis = caster->analysis;
    const struct ir_block *at = &caster->function->blocks[block];
    double runs = caster->runs[block];
    if (caster->flow->blocks[block].loop == IR_NONE) {
        const struct block_cost *cost = &analysis->blocks[block];
        double time = (double)cost->cost.throughput +
                      (double)cost->extra_insns / MAX(analysis->model->target->issue_width, 1U);
        if (is_serial(analysis->model->target))
            time = (double)serial_block_expected(analysis, block);
        caster->made->cycles += runs * MAX(time, 0) / IRCOST_CYCLE;
    }
    bool is_settled =
        at->weights || (caster->passed_guards && caster->passed_guards[block] != IR_NONE);
    if (!is_settled && chooses(caster->flow, block))
        caster->made->assumptions |= 1U << ASSUMES_BRANCHES;
    /* The row of any other operation that becomes a call holds that call's time. */
    for (ir_ref insn = at->first; insn < at->end; insn++) {
        unsigned op = caster->function->insns[insn].op;
        if ((ir_is_call(op) || ir_is_memory_intrinsic(op)) && stays_a_call(analysis, insn))
            add_call(caster, insn, runs);
    }
}

const struct forecast *forecast_function(struct arena *arena, const struct analysis *analysis,
                                         uint64_t assumed_elements)
{
    const struct flow *flow = analysis->flow;
    struct forecaster caster = {.arena = arena,
                                .analysis = analysis,
                                .flow = flow,
                                .function = analysis->function,
                                .assumed_elements = (double)assumed_elements,
                                .made = ARENA_NEW(arena, struct forecast)};
    caster.made->hot_loop = IR_NONE;
    caster.made->assumptions = analysis->unknown ? 1U << ASSUMES_FREE_UNKNOWNS : 0;
    if (flow->loop_count)
        survey_loops(&caster);
    caster.runs = find_runs(&caster);
    time_loops(&caster);
    for (uint32_t place = 0; place < flow->reachable_count; place++)
        time_block(&caster, flow->order[place]);
    return caster.made;
}
