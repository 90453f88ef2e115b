/* The search. A state runs to the end of its path, leaving a waiting state at each fork. The newest
 * of those goes next, since it shares most with what the solver has just seen; now and then the
 * oldest does, so that one endless loop cannot starve the rest of the program. */
#include "paths/explorer.h"

#include "interpret/solver/clock.h"
#include "paths/bound.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { OLDEST_EVERY = 16 };
/* The patience lasts for so many of the fuzzer's runs at least. A gain of less than one part in so
 * many does not renew it. */
enum { PATIENT_RUNS = 1000, SLIGHT_GAIN = 500 };

/* One leak settles the verdict. So much more is spent on finding a further one. */
enum { PATHS_AFTER_LEAK = 256, TERMS_AFTER_LEAK = 500000, SOLVER_MILLISECONDS_AFTER_LEAK = 1000 };

enum { REPLAY_GRACE_MILLISECONDS = 1000 }; /* past the end of the search */

static uint64_t memory_in_use(const struct explorer *explorer)
{
    const struct machine *machine = explorer->machine;
    /* The running path has a limit of its own. A growing vector leaves as much again behind. */
    uint64_t own = machine->state ? machine->state->memory.bytes +
                                        (machine->state->cells.count * sizeof(struct cell))
                                  : 0;
    return machine->pool.in_use - MIN(machine->pool.in_use, 2 * own) +
           (2 * (uint64_t)machine->terms.all.capacity * sizeof(struct term)) +
           explorer->kept_bytes + solver_memory(explorer->forking.solver);
}

/* A limit that no path has broken yet needs the whole search, unless a bound has settled it. */
static bool is_impatient(const struct explorer *explorer)
{
    const struct path_set *set = explorer->set;
    const struct fuzzer *fuzzer = explorer->fuzzer;
    if (!explorer->has_record || set->has_stack_limit)
        return false;
    if (set->has_limit)
        return explorer->record > set->limit || ceiling_keeps_limit(set);
    return !fuzzer || !fuzzer_has_inputs(fuzzer) ||
           fuzzer_runs(fuzzer) >= explorer->record_runs + PATIENT_RUNS;
}

/* To the time that is left, in steps, so that the limit seldom changes. */
static void limit_solver(struct explorer *explorer, uint64_t now)
{
    enum { STEP = 250 }; /* milliseconds */
    const struct search *search = explorer->search;
    uint64_t end = explorer->end;
    if (explorer->turn_end && explorer->forking.may_yield)
        end = MIN(end, explorer->turn_end);
    if (is_impatient(explorer))
        end = MIN(end, explorer->record_time + search->patience);
    if (explorer->leak_count)
        end = MIN(end, now + SOLVER_MILLISECONDS_AFTER_LEAK);
    explorer->solver_limits.milliseconds =
        MIN(search->solver_milliseconds, (end - MIN(now, end)) / STEP * STEP + STEP);
}

static void stop_exploring(struct explorer *explorer, const char *why)
{
    explorer->stopped = why;
    explorer->is_full = true;
}

bool is_out_of_time(void *context)
{
    struct explorer *explorer = context;
    const struct search *search = explorer->search;
    struct arena *arena = explorer->machine->arena;
    uint64_t now = clock_milliseconds();
    limit_solver(explorer, now);
    if (explorer->stopped || now == explorer->last_check)
        return explorer->stopped != NULL;
    explorer->last_check = now;
    struct search_progress progress = {now - explorer->started, explorer->set->paths.count,
                                       explorer->forking.waiting.count,
                                       explorer->has_record ? explorer->record : -1};
    if (!search->report(search->context, &progress) ||
        solver_was_interrupted(explorer->forking.solver)) {
        explorer->end = now;
        explorer->stopped = "the search was interrupted";
        return true;
    }
    if (progress.milliseconds >= search->milliseconds)
        explorer->stopped =
            arena_format(arena, "the search stopped after %" PRIu64 " s (--max-time)",
                         search->milliseconds / 1000);
    else if (is_impatient(explorer) && now - explorer->record_time >= search->patience)
        explorer->stopped =
            arena_format(arena, "the search found nothing better for %" PRIu64 " s (--patience)",
                         search->patience / 1000);
    else if (explorer->is_exploring && memory_in_use(explorer) > explorer->machine->limits.memory)
        stop_exploring(explorer,
                       arena_format(arena, "the search stopped at %" PRIu64 " MiB (--max-memory)",
                                    explorer->machine->limits.memory >> 20));
    return explorer->stopped != NULL;
}

static const char *stop_replay(void *context)
{
    struct explorer *explorer = context;
    struct search_progress quiet = {0};
    uint64_t now = clock_milliseconds();
    if (!explorer->search->report(explorer->search->context, &quiet))
        explorer->end = MIN(explorer->end, now);
    return now > explorer->end + REPLAY_GRACE_MILLISECONDS
               ? "the search was over before it was timed to its end (--max-time)"
               : NULL;
}

static bool has_enough_leaks(struct explorer *explorer)
{
    uint32_t paths = explorer->set->paths.count, terms = explorer->machine->terms.all.count;
    if (explorer->finder.leaks.count > explorer->leak_count) {
        explorer->leak_count = explorer->finder.leaks.count;
        explorer->leak_paths = paths;
        explorer->leak_terms = terms;
    }
    bool enough = explorer->leak_count && (paths >= explorer->leak_paths + PATHS_AFTER_LEAK ||
                                           terms >= explorer->leak_terms + TERMS_AFTER_LEAK ||
                                           solver_has_given_up(explorer->forking.solver));
    if (enough && !explorer->stopped)
        explorer->stopped = "the search stopped soon after it found a leak";
    return enough;
}

static bool beats_record(const struct explorer *explorer, int64_t cost)
{
    return !explorer->has_record ||
           (explorer->set->goal == GOAL_WORST ? cost > explorer->record : cost < explorer->record);
}

static bool should_pause(void *context)
{
    struct explorer *explorer = context;
    struct path_set *set = explorer->set;
    explorer->pruned = false;
    /* Cycles have no useful lower bound. */
    if (explorer->has_record && explorer->machine->metric == set->ranked_by &&
        !set->has_stack_limit) {
        int64_t bound = cost_bound(explorer->bounds, explorer->machine->state);
        explorer->pruned =
            !beats_record(explorer, bound) ||
            (set->has_limit && explorer->record <= set->limit && bound <= set->limit);
        if (explorer->pruned && set->goal == GOAL_WORST)
            set->bound = MAX(set->bound, bound);
    }
    return explorer->pruned || has_enough_leaks(explorer) || is_out_of_time(explorer);
}

static bool should_yield(void *context)
{
    struct explorer *explorer = context;
    return explorer->yielded = explorer->turn_end && clock_milliseconds() >= explorer->turn_end;
}

static uint32_t favourite(void *context, struct site site)
{
    return preferred_successor(((struct explorer *)context)->bounds, site);
}

static void watch(void *context, enum leak_kind kind, struct value value)
{
    check_value(&((struct explorer *)context)->finder, kind, value);
}

static void watch_fork(void *context, struct value truth)
{
    check_fork(&((struct explorer *)context)->finder, truth);
}

static void watch_step(void *context)
{
    check_instruction(&((struct explorer *)context)->finder);
}

/* Real hardware would run on past a bad access, so nothing is known of what follows. */
static void note_ending(struct explorer *explorer, const struct path *path, enum ending ending)
{
    struct arena *arena = explorer->machine->arena;
    struct path_set *set = explorer->set;
    if (set->goal != GOAL_WORST && set->goal != GOAL_SECRET)
        return;
    set->has_bad_access |= ending == ENDING_BAD_ACCESS;
    if (ending == ENDING_BAD_ACCESS)
        count_note(
            arena, &set->doubts,
            "some inputs make a bad access at %s, and what follows it is not known; rule them "
            "out with --buffer, --range or a harness",
            place_text(arena, path->end));
    else if (ending == ENDING_FAULT)
        count_note(arena, &set->assumptions, "a run stops at its first error");
    else if (path->cost.unknown && set->goal == GOAL_WORST && set->ranked_by != METRIC_STEPS)
        count_note(arena, &set->doubts, "some instructions have no price; see ircost cost");
}

static void widen_bound(struct explorer *explorer, const struct state *state,
                        const struct path *path)
{
    struct path_set *set = explorer->set;
    int64_t cost = path->cost.of[set->ranked_by];
    bool varies = state->timing_varies && set->ranked_by == METRIC_CYCLES;
    if (set->goal == GOAL_WORST)
        set->bound = MAX(set->bound, varies ? MAX(state->spent, cost) : cost);
    else if (path->status == PATH_COMPLETED)
        set->bound = MIN(set->bound, varies ? 0 : cost);
}

void judge_cost(struct explorer *explorer, int64_t cost)
{
    if (!beats_record(explorer, cost))
        return;
    if (!explorer->has_record || llabs(cost - explorer->timed_record) > cost / SLIGHT_GAIN) {
        explorer->timed_record = cost;
        explorer->record_time = clock_milliseconds();
        explorer->record_runs = explorer->fuzzer ? fuzzer_runs(explorer->fuzzer) : 0;
    }
    explorer->has_record = true;
    explorer->record = cost;
}

static ircost_status judge_path(struct explorer *explorer, const struct state *state,
                                const struct path *path, ircost_error *error)
{
    enum search_goal goal = explorer->set->goal;
    int64_t cost = path->cost.of[explorer->set->ranked_by];
    if (goal == GOAL_WORST ? path->status > PATH_ERROR
                           : goal != GOAL_BEST || path->status != PATH_COMPLETED)
        return IRCOST_OK;
    bool is_record = beats_record(explorer, cost);
    explorer->explored_record = MAX(explorer->explored_record, cost);
    judge_cost(explorer, cost);
    return explorer->fuzzer && is_record && !explorer->stopped
               ? fuzzer_adopt(explorer->fuzzer, state, error)
               : IRCOST_OK;
}

/* The path's cost is that of a replay of its example, which must also bear out the exploration. */
static ircost_status report_path(struct explorer *explorer, const struct state *state,
                                 enum ending ending, ircost_error *error)
{
    struct machine *machine = explorer->machine;
    struct path_set *set = explorer->set;
    struct path path = {.number = set->paths.count + 1};
    struct feed *feed = feed_from(machine->arena, state->inputs, &state->example, false);
    feed->steps = ending == ENDING_PAUSED ? MAX(state->steps, 1) : 0;
    TRY(replay(explorer->replayer, feed, &path, error));
    if (ending == ENDING_PAUSED) {
        path.status = PATH_TRUNCATED;
        path.reason = explorer->stopped;
    } else if (path.status == PATH_TRUNCATED && stop_replay(explorer)) {
        is_out_of_time(explorer);
    } else if (explorer->replayer->ending != ending || path.route != state->route) {
        path.status = PATH_DIVERGED;
        path.reason = "its input takes another path when it is replayed";
    }
    if (ending != ENDING_PAUSED && path.status >= PATH_TRUNCATED)
        count_note(machine->arena, &set->cuts, "a path was left where %s", path.reason);
    explorer->kept_bytes += (2 * sizeof path) + (path.stretch_count * sizeof(struct stretch)) +
                            path.output_length + state->example.count;
    VECTOR_PUSH(machine->arena, set->paths, path);
    machine->state = NULL;
    note_ending(explorer, &path, ending);
    widen_bound(explorer, state, &path);
    return judge_path(explorer, state, &path, error);
}

static struct state *next_state(struct explorer *explorer, uint64_t turn)
{
    struct state **waiting = explorer->forking.waiting.items;
    uint32_t left = --explorer->forking.waiting.count;
    if (turn % OLDEST_EVERY)
        return waiting[left];
    struct state *oldest = waiting[0];
    memmove((void *)waiting, (const void *)(waiting + 1), left * sizeof *waiting);
    return oldest;
}

static void check_counts(struct explorer *explorer)
{
    struct arena *arena = explorer->machine->arena;
    if (explorer->stopped || !explorer->forking.waiting.count)
        return;
    if (explorer->set->paths.count >= explorer->search->paths)
        stop_exploring(explorer,
                       arena_format(arena, "the search stopped at %" PRIu64 " paths (--max-paths)",
                                    explorer->search->paths));
    else if (!has_enough_leaks(explorer))
        is_out_of_time(explorer);
}

ircost_status run_states(struct explorer *explorer, ircost_error *error)
{
    struct machine *machine = explorer->machine;
    struct path_set *set = explorer->set;
    explorer->is_exploring = true;
    while (explorer->forking.waiting.count && !explorer->stopped && !should_yield(explorer)) {
        struct state *state = next_state(explorer, ++explorer->states_run);
        enum ending ending = machine_run(machine, state);
        explorer->forking.may_yield = false;
        if (ending == ENDING_FAILED)
            return fail_with(error, machine->failure.status, "%s", machine->failure.message);
        if (ending == ENDING_PAUSED && explorer->yielded) {
            VECTOR_PUSH(machine->arena, explorer->forking.waiting, state);
            machine->state = NULL;
            break;
        }
        if (ending == ENDING_PAUSED && explorer->pruned) {
            set->pruned++;
        } else if (ending == ENDING_EXCLUDED || ending == ENDING_SILENT) {
            set->excluded++;
        } else {
            TRY(report_path(explorer, state, ending, error));
            explorer->cut_short = explorer->stopped != NULL;
        }
        state_free(machine, state);
        machine->state = NULL;
        check_counts(explorer);
    }
    explorer->is_exploring = false;
    return IRCOST_OK;
}

void end_exploring(struct explorer *explorer)
{
    struct arena *arena = explorer->machine->arena;
    if (explorer->forking.waiting.count)
        count_note(arena, &explorer->set->cuts, "%s, with %" PRIu32 " branches unexplored",
                   explorer->stopped, explorer->forking.waiting.count);
    else if (explorer->cut_short)
        count_note(arena, &explorer->set->cuts, "%s", explorer->stopped);
}

struct searching {
    struct explorer *explorer;
    ircost_error *error;
};

static ircost_status run_search(void *context)
{
    const struct searching *work = context;
    if (work->explorer->set->goal == GOAL_WORST)
        return search_worst(work->explorer, work->error);
    TRY(run_states(work->explorer, work->error));
    end_exploring(work->explorer);
    return IRCOST_OK;
}

/* Gives the run the id of the path that it takes, which is listed if it is new. With `replaces`,
 * that path has the run's inputs from now on. */
static void list_run(struct explorer *explorer, struct path *run, bool replaces)
{
    struct path_set *set = explorer->set;
    uint32_t place = 0;
    while (place < set->paths.count &&
           (set->paths.items[place].route != run->route ||
            set->paths.items[place].library_bytes != run->library_bytes))
        place++;
    run->number = place + 1;
    if (place == set->paths.count)
        VECTOR_PUSH(explorer->machine->arena, set->paths, *run);
    else if (replaces && set->paths.items[place].input_count == run->input_count)
        set->paths.items[place] = *run;
}

/* The two paths of the first leak that has costs are listed with the inputs that show it. */
static ircost_status report_leaks(struct explorer *explorer, ircost_error *error)
{
    struct arena *arena = explorer->machine->arena;
    bool first = true;
    for (uint32_t index = 0; index < explorer->finder.leaks.count; index++) {
        const struct found_leak *leak = &explorer->finder.leaks.items[index];
        struct path *paths = ARENA_ARRAY(arena, struct path, 2);
        for (unsigned side = 0; side < 2; side++) {
            paths[side].inputs = leak->feeds[side]->inputs;
            paths[side].input_count = leak->feeds[side]->input_count;
            if (!leak_has_costs(leak->kind))
                continue;
            leak->feeds[side]->is_prefix = true;
            TRY(replay(explorer->replayer, leak->feeds[side], &paths[side], error));
            list_run(explorer, &paths[side], first);
        }
        first &= !leak_has_costs(leak->kind);
        VECTOR_PUSH(
            arena, explorer->set->leaks,
            (struct leak){leak->kind, site_place(arena, leak->site), {&paths[0], &paths[1]}});
    }
    return IRCOST_OK;
}

static bool has_caches(const struct machine *machine)
{
    uint32_t entry = machine->startup.items[machine->startup.count - 1];
    const struct target *target = machine->program->routines[entry]->analysis->model->target;
    return core_fact(target, CORE_L1D_SIZE) != 0;
}

static bool any_completes(const struct path_set *set)
{
    for (uint32_t index = 0; index < set->paths.count; index++)
        if (set->paths.items[index].status == PATH_COMPLETED)
            return true;
    return false;
}

ircost_status explore(struct replayer *replayer, const struct search *search, struct path_set *set,
                      ircost_error *error)
{
    struct machine *machine = replayer->machine;
    struct explorer explorer = {.machine = machine,
                                .replayer = replayer,
                                .search = search,
                                .set = set,
                                .solver_limits = {search->solver_milliseconds,
                                                  machine->limits.memory, search->leaves_signals},
                                .started = clock_milliseconds()};
    explorer.end = explorer.started + search->milliseconds;
    explorer.forking =
        (struct forking){.solver = solver_new(&machine->terms, &explorer.solver_limits),
                         .set = set,
                         .most_values = search->values,
                         .largest_first = set->goal == GOAL_WORST,
                         .has_caches = has_caches(machine),
                         .initial_globals = search->initial_globals,
                         .secret_count = search->secret_count,
                         .secrets = search->secrets,
                         .secrets_seen = search->secrets_seen,
                         .context = &explorer,
                         .is_out_of_time = is_out_of_time,
                         .should_pause = should_pause,
                         .should_yield = should_yield,
                         .favourite = favourite,
                         .watch = watch,
                         .watch_fork = watch_fork,
                         .watch_instruction = watch_step};
    explorer.finder =
        (struct leak_finder){.witnesses = {.machine = machine}, .back_end = search->back_end};
    explorer.bounds = bounds_new(machine, set->goal);
    set->bound = set->goal == GOAL_BEST ? INT64_MAX : 0;
    machine->metric = set->ranked_by == METRIC_CYCLES && set->goal != GOAL_WORST ? METRIC_LATENCY
                                                                                 : set->ranked_by;
    machine->plans = search->plans;
    machine->forking = &explorer.forking;
    machine->stop_replay = stop_replay;
    machine->stop_context = &explorer;
    VECTOR_PUSH(machine->arena, explorer.forking.waiting, state_copy(machine, &machine->initial));
    /* Z3's memory is no arena's, so the solver must be closed whatever happens. */
    ircost_status status =
        arena_guard(machine->arena, run_search, &(struct searching){&explorer, error}, error);
    machine->forking = NULL;
    solver_close(explorer.forking.solver);
    if (status == IRCOST_OK)
        status = report_leaks(&explorer, error);
    machine->stop_replay = NULL;
    if (set->goal != GOAL_ALL && is_proved(set) && !any_completes(set))
        count_note(machine->arena, &set->doubts, "no path completes");
    return status;
}
