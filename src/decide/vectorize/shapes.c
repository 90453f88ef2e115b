#include "decide/vectorize/shapes.h"

#include "target/architecture.h"

#include <string.h>

enum {
    MOST_COPIES = 4,
    INSNS_PER_CHECK = 4, /* that two ranges do not overlap */
    SETUP_INSNS = 6,     /* that split the count, and test for a remainder */
};

static void add_scalar(struct loop_shapes *shapes, const struct analysis *analysis)
{
    const struct flow_loop *loop = &analysis->flow->loops[shapes->survey->loop];
    int64_t cycles = analysis->loops[shapes->survey->loop].cycles;
    struct loop_shape scalar = {
        {.lanes = 1}, 1, cycles, analysis->loops[shapes->survey->loop].chain, .each = {cycles, 0}};
    for (uint32_t i = 0; i < loop->block_count; i++)
        scalar.each.bytes += 1000 * analysis->blocks[loop->blocks[i]].cost.bytes;
    shapes->all[shapes->count++] = scalar;
}

const struct analysis *analyze_widened(const struct loop_shapes *shapes, struct width width,
                                       uint32_t copies)
{
    const struct plan *plan = shapes->plan;
    arena_reset(shapes->scratch);
    return analyze_function(
        shapes->scratch, plan->model,
        widen_loop(shapes->scratch, plan->store, shapes->survey, width, copies));
}

static void add_vector(struct loop_shapes *shapes, struct width width, uint32_t copies)
{
    const struct loop_shape *scalar = shapes->all;
    const struct analysis *analysis = analyze_widened(shapes, width, copies);
    if (analysis->unknown)
        return;
    int64_t step = (int64_t)width_elements(width) * copies;
    int64_t trips = shapes->trips;
    bool is_exact = shapes->survey->trips.source == TRIPS_COUNTED;
    /* Of a count that is not known, half a step is left over on average. */
    int64_t left_halves = is_exact ? 2 * (trips % step) : step - 1;
    /* A configured loop takes them in one more iteration, as long as any other. */
    int64_t halves = 2 * trips - left_halves;
    if (width.configured) {
        halves += is_exact ? (left_halves ? 2 * step : 0) : 2 * (step - 1);
        left_halves = 0;
    }
    struct quote add = quote_plain(shapes->plan, OP_ADD, analysis->model->word);
    uint32_t checks = shapes->survey->overlap_checks;
    ircost_cost around = cost_times(
        &add.cost, INSNS_PER_CHECK * checks + (is_exact || width.configured ? 0 : SETUP_INSNS));
    const ircost_cost *after = &analysis->blocks[WIDENED_EXIT_BLOCK].cost;
    struct loop_shape shape = {width, copies, analysis->loops->cycles, analysis->loops->chain,
                               .each = {0}};
    int64_t cycles = saturating_multiply(shape.iteration, halves) / (2 * step);
    cycles = saturating_add(cycles, saturating_multiply(scalar->iteration, left_halves) / 2);
    shape.around = around.throughput + (shapes->survey->reductions.count ? after->latency : 0);
    shape.each.cycles = saturating_add(cycles, shape.around) / trips;
    shape.each.bytes =
        1000 * (analysis->blocks[WIDENED_LOOP_BLOCK].cost.bytes + after->bytes + around.bytes) +
        (left_halves || checks ? scalar->each.bytes : 0);
    shapes->all[shapes->count++] = shape;
}

static void add_vectors(struct loop_shapes *shapes)
{
    const struct loop_survey *survey = shapes->survey;
    uint32_t register_bits = shapes->plan->model->target->registers[REGISTER_VECTOR].bits;
    uint32_t widest = MIN(survey->most_lanes, 2 * register_bits / survey->narrowest_bits);
    for (uint32_t lanes = 2; lanes <= widest; lanes *= 2)
        for (uint32_t copies = 1; copies <= MOST_COPIES && lanes * copies <= shapes->trips;
             copies *= 2)
            if (copies == 1 || lanes * copies <= survey->most_lanes ||
                survey->most_lanes == MOST_LANES)
                add_vector(shapes, (struct width){.lanes = lanes}, copies);
}

/* Of what the loop loads and stores. */
static uint32_t narrowest_access_bits(const struct loop_survey *survey)
{
    uint32_t bits = 64;
    for (uint32_t at = 0; at < survey->accesses.count; at++) {
        uint32_t type = survey->accesses.items[at].type;
        bits = MIN(bits, MAX(ir_type(survey->flow->function->module, type)->value.bits, 8U));
    }
    return bits;
}

/* No dependence may limit the lanes, since the code must hold at any vscale. Where registers form
 * groups a longer group stands in for interleaving, which LLVM does not do in a configured loop. */
static void add_scalable_vectors(struct loop_shapes *shapes, uint32_t vscale)
{
    enum { LARGEST_GROUP = 8 };
    const struct model *model = shapes->plan->model;
    const struct loop_survey *survey = shapes->survey;
    struct width width = {2, vscale, model->configure != NULL};
    uint32_t bits = model->target->vscale_bits * (width.configured ? LARGEST_GROUP : 2);
    if (survey->most_lanes < MOST_LANES)
        return;
    for (; width.lanes <= MIN(MOST_LANES, bits / narrowest_access_bits(survey)); width.lanes *= 2) {
        if (width.configured)
            add_vector(shapes, width, 1);
        for (uint32_t copies = 1; !width.configured && copies <= MOST_COPIES &&
                                  width_elements(width) * copies <= shapes->trips;
             copies *= 2)
            add_vector(shapes, width, copies);
    }
}

const char *obstacle_to_vectors(struct arena *arena, const struct model *model,
                                const struct loop_survey *survey)
{
    if (!model->target->registers[REGISTER_VECTOR].count)
        return "the target has no vector registers";
    if (survey->obstacle || !survey->has_exact_floats)
        return survey->obstacle;
    return strcmp(architecture_fact(arena, model->target->identity.triple, "flushes", "no"), "yes")
               ? NULL
               : "the target's vectors flush denormals, and its floats are not fast-math";
}

void time_shapes(struct loop_shapes *shapes, const struct analysis *analysis)
{
    add_scalar(shapes, analysis);
    /* LLVM sets the length in each iteration, and accesses by stride, only at a scalable width. */
    if (!shapes->plan->model->configure || shapes->survey->most_lanes < MOST_LANES ||
        shapes->survey->trips.source == TRIPS_COUNTED)
        add_vectors(shapes);
    add_scalable_vectors(shapes, analysis->vscale);
}
