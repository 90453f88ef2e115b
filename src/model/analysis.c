/* Runs the passes in their order, and adds up what they have charged. */
#include "model/analysis.h"

#include "model/cover/cover.h"
#include "model/cover/scalable/scalable.h"
#include "model/induction/induction.h"
#include "model/lower/constants.h"
#include "model/lower/divergence.h"
#include "model/lower/full_width.h"
#include "model/lower/simplify.h"
#include "model/lower/vector_view.h"
#include "model/overhead/overheads.h"
#include "model/price/habit.h"
#include "model/schedule/schedule.h"

const char *rule_name(enum cost_rule rule)
{
    static const char *const names[] = {
#define RULE(id, name) name,
#include "model/lower/rule.def"
#undef RULE
    };
    return names[rule];
}

const char *overhead_name(enum overhead overhead)
{
    static const char *const names[] = {
#define OVERHEAD(id, name) name,
#include "model/price/overhead.def"
#undef OVERHEAD
    };
    return names[overhead];
}

bool habit_adds_to(const struct analysis *analysis, enum habit habit, enum overhead overhead)
{
    const struct habit_rate *rate = &analysis->model->habits[habit];
    return habit_infos[habit].overhead == overhead && analysis->occasions[habit] &&
           (rate->insns || rate->bytes);
}

static void sum_block(struct analysis *analysis, uint32_t block)
{
    const struct ir_block *at = &analysis->function->blocks[block];
    ircost_cost sum = {0};
    for (ir_ref insn = at->first; insn < at->end; insn++) {
        struct insn_cost *cost = &analysis->insns[insn];
        if (!source_has_price(cost->cost.source)) {
            cost->rule = RULE_UNKNOWN;
            analysis->unknown++;
        }
        /* Nothing was timed or scheduled for an instruction that has no row. */
        cost->cost.source = worse_source(
            cost->cost.source, cost->first_charge == IR_NONE ? IRCOST_COMPOSED : IRCOST_MEASURED);
        cost_add(&sum, &cost->cost);
    }
    analysis->blocks[block].cost = sum;
}

/* To the nearest multiple of `step`. */
static int64_t round_millionths(int64_t millionths, int64_t step)
{
    int64_t half = 500000 * step;
    return saturating_add(millionths, millionths < 0 ? -half : half) / (2 * half) * step;
}

/* Rounds the running sum, not each part, so that many small habits are not lost. */
static void add_habits(struct analysis *analysis)
{
    const struct model *model = analysis->model;
    int64_t insns[OVERHEAD_COUNT] = {0}, bytes[OVERHEAD_COUNT] = {0};
    for (unsigned habit = 0; habit < HABIT_COUNT; habit++) {
        unsigned overhead = habit_infos[habit].overhead;
        int64_t occasions = analysis->occasions[habit];
        insns[overhead] = saturating_add(
            insns[overhead], saturating_multiply(occasions, model->habits[habit].insns));
        bytes[overhead] = saturating_add(
            bytes[overhead], saturating_multiply(occasions, model->habits[habit].bytes));
    }
    int64_t insns_left = 0, bytes_left = 0;
    for (unsigned overhead = 0; overhead < OVERHEAD_COUNT; overhead++) {
        if (!insns[overhead] && !bytes[overhead])
            continue;
        insns_left = saturating_add(insns_left, insns[overhead]);
        bytes_left = saturating_add(bytes_left, bytes[overhead]);
        ircost_cost cost = {.insns = round_millionths(insns_left, 1),
                            .bytes =
                                round_millionths(bytes_left, MAX(model->target->shortest_insn, 1U)),
                            .source = IRCOST_ESTIMATED};
        insns_left -= cost.insns * 1000000;
        bytes_left -= cost.bytes * 1000000;
        if (cost.insns || cost.bytes)
            cost_add(&analysis->overheads[overhead], &cost);
    }
}

static int64_t shortfall(int64_t total, int64_t instructions)
{
    int64_t least = instructions - instructions / 2;
    return total < least ? saturating_add(least, -MAX(total, -INT64_MAX)) : 0;
}

/* A fitted saving is an average, which a tiny function may not have the code to give. */
static void limit_savings(struct analysis *analysis, const ircost_cost *instructions)
{
    ircost_cost refund = {.insns = shortfall(analysis->total.insns, instructions->insns),
                          .bytes = shortfall(analysis->total.bytes, instructions->bytes)};
    cost_add(&analysis->overheads[OVERHEAD_COMBINES], &refund);
    cost_add(&analysis->total, &refund);
}

static void sum_function(struct analysis *analysis)
{
    for (uint32_t block = 0; block < analysis->function->block_count; block++) {
        struct block_cost *cost = &analysis->blocks[block];
        cost_add(&analysis->total, &cost->cost);
        cost->extra_insns = MAX(cost->extra_insns, saturating_multiply(cost->cost.insns, -1000));
    }
    ircost_cost instructions = analysis->total;
    for (unsigned overhead = 0; overhead < OVERHEAD_COUNT; overhead++)
        cost_add(&analysis->total, &analysis->overheads[overhead]);
    limit_savings(analysis, &instructions);
}

/* It follows the code, and its entries are words. */
static void align_pool(struct analysis *analysis)
{
    ircost_cost padding = {.bytes = -analysis->total.bytes & (analysis->model->word.bits / 8 - 1),
                           .source = IRCOST_COMPOSED};
    cost_add(&analysis->overheads[OVERHEAD_PADDING], &padding);
    cost_add(&analysis->total, &padding);
}

static struct analysis *new_analysis(struct arena *arena, const struct model *model,
                                     const struct ir_function *function)
{
    struct analysis *analysis = ARENA_NEW(arena, struct analysis);
    analysis->model = model;
    analysis->function = function;
    analysis->flow = flow_analyze(arena, function);
    analysis->insns = ARENA_RAW_ARRAY(arena, struct insn_cost, function->insn_count);
    analysis->blocks = ARENA_ARRAY(arena, struct block_cost, function->block_count);
    VECTOR_EXPECT(arena, analysis->charges, function->insn_count);
    VECTOR_EXPECT(arena, analysis->inputs, function->insn_count + function->insn_count / 4);
    return analysis;
}

static struct lowering *new_lowering(struct arena *lasting, struct analysis *analysis)
{
    /* Enough for most functions, so that the passes take their memory in one piece. */
    enum { USUAL_FIXED_BYTES = 16 << 10, USUAL_BYTES_PER_INSN = 560 };
    const struct ir_function *function = analysis->function;
    struct arena *arena = arena_new_child(lasting);
    arena_reserve(arena, USUAL_FIXED_BYTES + (size_t)USUAL_BYTES_PER_INSN * function->insn_count);
    struct lowering *lowering = ARENA_NEW(arena, struct lowering);
    lowering->arena = arena;
    lowering->lasting = lasting;
    lowering->model = analysis->model;
    lowering->function = function;
    lowering->flow = analysis->flow;
    lowering->analysis = analysis;
    lowering->size_level = size_level_of(function);
    lowering->nodes = ARENA_RAW_ARRAY(arena, struct node, (size_t)function->insn_count + MAX_TERMS);
    lowering->blocks = ARENA_ARRAY(arena, struct block_state, function->block_count);
    lowering->loop_registers = ARENA_ARRAY(arena, uint32_t, analysis->flow->loop_count);
    lowering->loop_constants = ARENA_ARRAY(arena, uint32_t, analysis->flow->loop_count);
    VECTOR_EXPECT(arena, lowering->shared, function->insn_count / 2);
    VECTOR_EXPECT(arena, lowering->accesses, function->insn_count / 2);
    return lowering;
}

const struct analysis *analyze_function(struct arena *arena, const struct model *model,
                                        const struct ir_function *function)
{
    struct analysis *analysis = new_analysis(arena, model, function);
    struct lowering *lowering = new_lowering(arena, analysis);
    const struct flow *flow = analysis->flow;
    view_at_full_width(lowering);
    view_vectors(lowering);
    analysis->divergent = follow_wave(lowering);
    simplify(lowering);
    prepare_scalable(lowering);
    place_locals(lowering);
    prepare_attributes(lowering);
    find_tail_calls(lowering);
    rewrite_induction(lowering);
    cover_function(lowering);
    charge_configurations(lowering);
    charge_wave(lowering, analysis->divergent);

    place_shared(lowering);
    struct liveness *liveness = find_liveness(lowering);
    const struct transfers transfers = charge_arguments(lowering, liveness);
    count_wide_vector_exits(lowering);
    charge_copies(lowering, liveness);
    uint64_t spill_bytes = charge_spills(lowering, liveness);
    const struct allocation allocation = allocate_registers(lowering, liveness, &transfers);
    charge_transfers(lowering, liveness, &transfers, &allocation);
    charge_encodings(lowering, liveness, &transfers, &allocation);
    time_register_traffic(lowering, liveness);
    spill_bytes += charge_lane_registers(lowering, liveness);
    const struct demand demands[BANKS] = {register_demand(lowering, liveness, BANK_INTEGER),
                                          register_demand(lowering, liveness, BANK_FLOAT)};
    charge_frame(lowering, liveness, demands, &allocation, spill_bytes);
    charge_attributes(lowering, liveness, spill_bytes);
    measure_stack(lowering, demands);
    measure_rodata(lowering);
    for (uint32_t block = 0; block < function->block_count; block++)
        sum_block(analysis, block);
    charge_common_tails(lowering);
    charge_layout(lowering);
    add_habits(analysis);
    sum_function(analysis);
    if (lowering->has_pool)
        align_pool(analysis);

    schedule_loops(lowering);
    analysis->function = function;
    analysis->flow = flow;
    arena_free(lowering->arena);
    return analysis;
}
