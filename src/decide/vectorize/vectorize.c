/* The width and the interleave count of each innermost loop. The best of its shapes is written as
 * loop metadata, for LLVM to carry out. */
#include "decide/plan/decision.h"
#include "decide/vectorize/shapes.h"

enum {
    /* With neither a count nor a profile, the choice is for the steady state, since a loop whose
     * speed matters is a long one. At this length the widest step, 4 * MOST_LANES, leaves
     * under 1% over, which is a tie. */
    LONG_RUN = 16384,
    /* A larger loop must be faster by more than this, twice what LONG_RUN leaves over. */
    TIE_PERCENT = 2,
    /* The same, for a width that leaves registers part empty; see choose(). It is fitted: try
     * values with bench/tune.py, and keep the one with most loops near their best. */
    PART_EMPTY_PERCENT = 20,
};

/* The least code among the shapes that are as good as the best, give or take. `lanes` limits the
 * choice to one width, unless it is 0. NULL if there is no such shape. */
static const struct loop_shape *best_of(const struct loop_shapes *shapes, uint32_t lanes)
{
    const struct plan *plan = shapes->plan;
    const struct loop_shape *end = shapes->all + shapes->count;
    const struct loop_shape *best = NULL;
    for (const struct loop_shape *shape = shapes->all; shape < end; shape++)
        if ((!lanes || width_elements(shape->width) == lanes) &&
            (!best || tally_amount(plan, shape->each) < tally_amount(plan, best->each)))
            best = shape;
    int64_t good = best ? tally_amount(plan, best->each) : 0;
    good = saturating_add(good, good * TIE_PERCENT / 100);
    for (const struct loop_shape *shape = shapes->all; best && shape < end; shape++)
        if ((!lanes || width_elements(shape->width) == lanes) &&
            tally_amount(plan, shape->each) <= good && shape->each.bytes < best->each.bytes)
            best = shape;
    return best;
}

/* Back ends have idioms for whole registers of narrow lanes that no row describes, and so do better
 * there than predicted. Such a width wins unless another is clearly faster. */
static const struct loop_shape *choose(const struct loop_shapes *shapes)
{
    const struct target *target = shapes->plan->model->target;
    const struct loop_shape *best = best_of(shapes, 0);
    const struct loop_shape *full =
        best_of(shapes, target->registers[REGISTER_VECTOR].bits / shapes->survey->narrowest_bits);
    if (shapes->plan->goal == GOAL_SIZE || shapes->survey->trips.source == TRIPS_COUNTED || !full ||
        best->width.lanes == 1 || width_elements(best->width) >= width_elements(full->width))
        return best;
    return full->each.cycles - best->each.cycles <= best->each.cycles * PART_EMPTY_PERCENT / 100
               ? full
               : best;
}

static void hint(struct plan *plan, uint32_t latch, const char *name, uint32_t value)
{
    plan_edit(plan, (struct edit){EDIT_HINT_LOOP, .block = latch, .name = name, .index = value});
}

static const char *scale_of(const struct loop_shape *shape)
{
    return shape->width.vscale ? "vscale x " : "";
}

static void explain(const struct loop_shapes *shapes, const struct loop_shape *chosen,
                    struct finding *finding)
{
    const struct loop_survey *survey = shapes->survey;
    for (uint32_t i = 0; i < shapes->count; i++) {
        const struct loop_shape *shape = &shapes->all[i];
        add_candidate(finding, shape == chosen, "width %s%u, interleave %u", scale_of(shape),
                      shape->width.lanes, shape->copies);
        add_measure(finding, "cycles_per_element", shape->each.cycles);
        add_measure(finding, "cycles_per_iteration", shape->iteration);
        add_measure(finding, "bytes", shape->each.bytes);
    }
    add_note(finding, "%s %lld iterations",
             survey->trips.source == TRIPS_COUNTED ? "it runs" : "it is assumed to run",
             (long long)shapes->trips);
    if (survey->most_lanes < MOST_LANES)
        add_note(finding, "a dependence through memory allows %u lanes", survey->most_lanes);
    if (chosen->width.lanes == 1)
        return;
    const struct analysis *analysis = analyze_widened(shapes, chosen->width, 1);
    const struct ir_block *body = &analysis->function->blocks[WIDENED_LOOP_BLOCK];
    for (ir_ref insn = body->first; insn < body->end; insn++)
        cite_insn(finding, analysis, insn);
}

/* Never llvm.loop.vectorize.enable: that overrides LLVM's refusal of vector floats that are not
 * IEEE's, and makes it warn where it declines. */
static void decide_shape(struct plan *plan, const struct loop_shapes *shapes, uint32_t latch,
                         struct finding *finding)
{
    const struct loop_shape *chosen = choose(shapes);
    int64_t scalar = MAX(tally_amount(plan, shapes->all->each), 1);
    int64_t percent =
        saturating_multiply(scalar - tally_amount(plan, chosen->each), 100000) / scalar;
    if (percent <= plan->threshold)
        chosen = shapes->all;
    explain(shapes, chosen, finding);
    if (chosen->width.lanes > 1)
        conclude(finding, true, "width %s%u, interleave %u saves %lld%% of its %s",
                 scale_of(chosen), chosen->width.lanes, chosen->copies, (long long)(percent / 1000),
                 goal_unit(plan));
    else
        conclude(finding, false, "no width saves more than %s%% of its %s; marked width 1",
                 spell_amount(plan, plan->threshold), goal_unit(plan));
    hint(plan, latch, "llvm.loop.vectorize.width", chosen->width.lanes);
    if (chosen->width.vscale)
        hint(plan, latch, "llvm.loop.vectorize.scalable.enable", 1);
    if (chosen->width.lanes > 1 || plan->goal == GOAL_SIZE)
        hint(plan, latch, "llvm.loop.interleave.count", chosen->copies);
}

static void decide_loop(struct plan *plan, const struct analysis *analysis,
                        const struct recurrences *recurrences, struct arena *scratch)
{
    const struct flow_loop *loop = &analysis->flow->loops[recurrences->loop];
    ir_ref branch =
        terminator_of(plan->function, loop->latch == IR_NONE ? loop->header : loop->latch);
    struct loop_survey survey = survey_loop(plan->arena, recurrences);
    struct finding *finding =
        plan_finding(plan, branch, "loop at %s", spell_block(plan, loop->header));
    const char *obstacle = plan->function->insns[branch].flags & IR_LOOP_HINTED
                               ? "it has a vectorization hint already"
                               : obstacle_to_vectors(plan->arena, plan->model, &survey);
    if (obstacle) {
        conclude(finding, false, "%s", obstacle);
        return;
    }
    struct loop_shapes shapes = {
        plan, &survey, scratch,
        .trips = survey.trips.source == TRIPS_GUESSED ? LONG_RUN : survey.trips.count};
    time_shapes(&shapes, analysis);
    decide_shape(plan, &shapes, loop->latch, finding);
}

void decide_vectorize(struct plan *plan)
{
    const struct analysis *analysis = analyze_function(plan->arena, plan->model, plan->function);
    const struct flow *flow = analysis->flow;
    struct recurrences recurrences = recurrences_new(plan->arena, flow, UINT64_MAX);
    struct arena *scratch = arena_new_child(plan->arena);
    for (uint32_t loop = 0; loop < flow->loop_count; loop++) {
        if (flow->loops[loop].end != loop + 1)
            continue;
        recurrences_find(&recurrences, loop);
        decide_loop(plan, analysis, &recurrences, scratch);
    }
}
