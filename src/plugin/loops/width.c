/* Vector width and interleave count. The shapes of decide/vectorize are estimates, and only say
 * what is worth a rehearsal. A hint is given where its rehearsal clearly beats that of LLVM's own
 * choice. */
#include "plugin/loops/decisions.h"

#include "decide/vectorize/shapes.h"
#include "plugin/loops/rehearsal.h"

enum {
    /* Without a count or a profile. A loop much shorter than this takes little of a program's time,
     * and what a hint leaves over runs as LLVM would have it. */
    USUAL_TRIPS = 512,
    LEAST_TRIPS = 32, /* LLVM unrolls a shorter loop whole, or nearly */
    MOST_REHEARSED = 2,
    LEAST_GAIN_PERCENT = 10, /* about the model's error */
};

struct contest {
    int64_t trips;
    bool is_counted, reduces;
    uint32_t full_lanes;                        /* that fill a register with its narrowest type */
    int64_t issue_time;                         /* of one micro-op, in thousandths of a cycle */
    struct loop_shape entrants[MOST_REHEARSED]; /* of different widths */
    int64_t unasked_time, best_time;
    struct hint best; /* without lanes while that is LLVM's own */
    struct outcome best_outcome;
};

/* Thousandths of a cycle for one time round, in which real processors differ from the model's bound
 * in two ways. A reduction's chain holds them back even where it is not the longest bound, and more
 * so the wider they are than a baseline target. And they spend less on the counter and the branch.
 */
static int64_t adjusted(const struct contest *contest, int64_t cycles, int64_t chain)
{
    return MAX(cycles + (contest->reduces ? chain / 2 : 0) - contest->issue_time, cycles / 2);
}

/* Thousandths of a cycle for the whole loop. */
static int64_t estimate_of(const struct contest *contest, const struct loop_shape *shape)
{
    int64_t rounds = contest->trips / (shape->width.lanes * shape->copies);
    return shape->each.cycles * contest->trips +
           (adjusted(contest, shape->iteration, shape->chain) - shape->iteration) * rounds;
}

/* Likewise. What the loop leaves over runs as LLVM would have it. */
static int64_t time_of(const struct contest *contest, const struct outcome *outcome, int64_t around,
                       const struct outcome *unasked)
{
    int64_t left = contest->is_counted ? contest->trips % outcome->step : (outcome->step - 1) / 2;
    return around +
           adjusted(contest, outcome->cycles, outcome->chain) * (contest->trips - left) /
               outcome->step +
           adjusted(contest, unasked->cycles, unasked->chain) * left / unasked->step;
}

/* Back ends have idioms for whole registers of narrow lanes, such as sums of differences, that no
 * row describes. A reduction that fills them needs only to be about as fast in the model. */
static bool may_find_idiom(const struct contest *contest, uint32_t lanes, uint32_t unasked_lanes)
{
    return contest->reduces && lanes == contest->full_lanes && unasked_lanes > 1 &&
           unasked_lanes < lanes;
}

/* Narrower vectors than LLVM's lose such idioms, so they must gain twice as clearly. */
static int64_t time_to_beat(const struct contest *contest, uint32_t lanes, uint32_t unasked_lanes)
{
    int64_t margin = lanes < unasked_lanes ? 2 * LEAST_GAIN_PERCENT : LEAST_GAIN_PERCENT;
    if (!contest->best.lanes && may_find_idiom(contest, lanes, unasked_lanes))
        margin = -LEAST_GAIN_PERCENT;
    return contest->best_time / 100 * (100 - margin);
}

/* The best estimates, of which a reduction's first fills its registers. */
static void choose_entrants(struct contest *contest, const struct loop_shapes *shapes)
{
    for (uint32_t round = 0; round < MOST_REHEARSED; round++) {
        const struct loop_shape *best = NULL;
        for (uint32_t k = 0; k < shapes->count; k++) {
            const struct loop_shape *shape = &shapes->all[k];
            bool is_out = shape->width.vscale ||
                          (!round && contest->reduces && shape->width.lanes != contest->full_lanes);
            for (uint32_t i = 0; i < round; i++)
                is_out |= contest->entrants[i].width.lanes == shape->width.lanes;
            if (!is_out && (!best || estimate_of(contest, shape) < estimate_of(contest, best)))
                best = shape;
        }
        contest->entrants[round] = best ? *best : shapes->all[0];
    }
}

/* Then the caches set its speed, and the cycles of the core say little. */
static bool walks_column(const struct model *model, const struct loop_survey *survey)
{
    for (uint32_t i = 0; i < survey->accesses.count; i++)
        if (magnitude(survey->accesses.items[i].stride) >= core_fact(model->target, CORE_LINE_SIZE))
            return true;
    return false;
}

static bool enter(struct loop_view *view, const struct analysis **analysis, uint32_t loop,
                  struct contest *contest)
{
    struct session *session = view->session;
    if (!flow_is_innermost(view->flow, loop) || !open_latch(view->flow, loop))
        return false;
    recurrences_find(&view->recurrences, loop);
    struct loop_survey survey = survey_loop(session->work, &view->recurrences);
    *contest = (struct contest){
        survey.trips.source == TRIPS_GUESSED ? USUAL_TRIPS : survey.trips.count,
        .is_counted = survey.trips.source == TRIPS_COUNTED, .reduces = survey.reductions.count,
        .issue_time = 1000 / MAX(view->model->target->issue_width, 1)};
    contest->trips = MIN(contest->trips, survey.trips.most ? survey.trips.most : INT32_MAX);
    if (obstacle_to_vectors(session->work, view->model, &survey) || contest->trips < LEAST_TRIPS ||
        walks_column(view->model, &survey))
        return false;
    if (!*analysis)
        *analysis = analyze_function(session->work, view->model, view->flow->function);
    contest->full_lanes =
        view->model->target->registers[REGISTER_VECTOR].bits / survey.narrowest_bits;
    struct plan plan = {.arena = session->work,
                        .function = view->flow->function,
                        .model = view->model,
                        .store = ir_store_over(session->work, view->flow->function->module)};
    struct loop_shapes shapes = {&plan, &survey, session->scratch, .trips = contest->trips};
    time_shapes(&shapes, *analysis);
    choose_entrants(contest, &shapes);
    return true;
}

static void play_round(const struct loop_view *view, struct rehearsed_loop *loops,
                       struct contest *contests, const struct outcome *unasked, uint32_t count,
                       uint32_t round)
{
    for (uint32_t i = 0; i < count; i++) {
        const struct loop_shape *shape = &contests[i].entrants[round];
        loops[i].hint = (struct hint){shape->width.lanes, shape->copies, 0};
        /* Fewer copies of the same vectors save code, but no time. */
        bool is_new = shape->width.lanes != unasked[i].lanes ||
                      shape->width.lanes * shape->copies > unasked[i].step;
        loops[i].takes_part = unasked[i].step && is_new &&
                              (may_find_idiom(&contests[i], shape->width.lanes, unasked[i].lanes) ||
                               estimate_of(&contests[i], shape) < contests[i].best_time);
    }
    rehearse_loops(view->session, view->model, view->function, loops, count);
    for (uint32_t i = 0; i < count; i++) {
        struct contest *contest = &contests[i];
        /* What a branch for each lane costs depends on the data. */
        if (!loops[i].outcome.step || loops[i].outcome.has_branches)
            continue;
        int64_t time =
            time_of(contest, &loops[i].outcome, contest->entrants[round].around, &unasked[i]);
        if (time < time_to_beat(contest, loops[i].hint.lanes, unasked[i].lanes)) {
            contest->best_time = time;
            contest->best = loops[i].hint;
            contest->best_outcome = loops[i].outcome;
        }
    }
}

static void explain(const struct loop_view *view, const struct rehearsed_loop *loop,
                    const struct contest *contest, const struct outcome *unasked)
{
    double trips = 1000 * (double)contest->trips;
    if (loop->takes_part)
        remark(view->session, loop->branch, PLUGIN_VECTORIZE, true,
               "width %u, interleave %u: %.2f cycles an element, where LLVM's width %u, interleave "
               "%u takes %.2f",
               loop->hint.lanes, loop->hint.copies, (double)contest->best_time / trips,
               unasked->lanes, unasked->step / unasked->lanes,
               (double)contest->unasked_time / trips);
    else if (unasked->step)
        remark(view->session, loop->branch, PLUGIN_VECTORIZE, false,
               "nothing clearly beats LLVM's width %u, interleave %u, at %.2f cycles an element",
               unasked->lanes, unasked->step / unasked->lanes,
               (double)contest->unasked_time / trips);
}

bool decide_width(struct loop_view *view)
{
    struct arena *arena = view->session->work;
    struct contest *contests = ARENA_ARRAY(arena, struct contest, view->flow->loop_count);
    struct rehearsed_loop *loops =
        ARENA_ARRAY(arena, struct rehearsed_loop, view->flow->loop_count);
    const struct analysis *analysis = NULL;
    uint32_t count = 0;
    for (uint32_t loop = 0; loop < view->flow->loop_count; loop++)
        if (enter(view, &analysis, loop, &contests[count]))
            loops[count++] =
                (struct rehearsed_loop){open_latch(view->flow, loop), .takes_part = true};
    rehearse_loops(view->session, view->model, view->function, loops, count);
    struct outcome *unasked = ARENA_ARRAY(arena, struct outcome, count);
    for (uint32_t i = 0; i < count; i++) {
        unasked[i] = loops[i].outcome;
        if (unasked[i].step)
            contests[i].unasked_time = contests[i].best_time =
                time_of(&contests[i], &unasked[i], 0, &unasked[i]);
    }
    for (uint32_t round = 0; round < MOST_REHEARSED; round++)
        play_round(view, loops, contests, unasked, count, round);
    bool any = false;
    for (uint32_t i = 0; i < count; i++) {
        loops[i].takes_part = contests[i].best.lanes;
        loops[i].hint = contests[i].best;
        loops[i].outcome = contests[i].best_outcome;
        any |= loops[i].takes_part;
        explain(view, &loops[i], &contests[i], &unasked[i]);
    }
    if (any)
        vectorize_loops(view->session, view->function, loops, unasked, count);
    return any;
}
