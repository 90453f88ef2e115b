#include "paths/fuzz/fuzzer.h"

#include "interpret/solver/clock.h"
#include "paths/fuzz/concolic.h"
#include "paths/fuzz/mutate.h"

#include <string.h>

/* A run is cut off at so many times the steps of the longest that has ended, or at the least. */
enum { STEP_FACTOR = 16, LEAST_STEPS = 1 << 20 };
/* Of one concolic step. All of them get a quarter of the time, and half of the memory. */
enum { TRACE_MILLISECONDS = 400, QUESTION_MILLISECONDS = 100, TRACE_TERMS = 1 << 17 };
enum { RANDOM_EVERY = 32 }; /* steps, of which one starts afresh */

struct fuzzer {
    struct machine *machine;
    struct replayer *replayer;
    const struct forking *explorers;
    struct forking forking;
    struct path_set notes; /* of guided runs, which nothing rests on */
    struct solver_limits solver_limits;
    struct corpus corpus;
    struct mutator mutator;
    struct tracer tracer;
    struct sample first;        /* of zeros */
    uint64_t runs, longest;     /* steps */
    bool may_run_long;          /* a run that is cut off may be made again, to its end */
    uint64_t solving, mutating; /* milliseconds */
    uint64_t trace_end;         /* milliseconds; 0 in a concrete run */
    uint32_t most_terms;
};

static bool is_over(const struct fuzzer *fuzzer)
{
    return fuzzer->explorers->is_out_of_time(fuzzer->explorers->context);
}

static uint64_t step_limit(const struct fuzzer *fuzzer)
{
    uint64_t limit = MAX(fuzzer->longest * STEP_FACTOR, (uint64_t)LEAST_STEPS);
    return fuzzer->runs && limit < fuzzer->machine->limits.steps ? limit : 0;
}

static bool should_pause(void *context)
{
    const struct fuzzer *fuzzer = context;
    const struct machine *machine = fuzzer->machine;
    return is_over(fuzzer) || (step_limit(fuzzer) && machine->state->steps > step_limit(fuzzer)) ||
           (fuzzer->trace_end && (clock_milliseconds() > fuzzer->trace_end ||
                                  machine->terms.all.count > fuzzer->most_terms));
}

struct fuzzer *fuzzer_new(struct replayer *replayer, const struct forking *explorers,
                          enum metric metric)
{
    struct machine *machine = replayer->machine;
    struct fuzzer *fuzzer = ARENA_NEW(machine->arena, struct fuzzer);
    *fuzzer = (struct fuzzer){
        .machine = machine,
        .replayer = replayer,
        .explorers = explorers,
        .solver_limits = {.milliseconds = QUESTION_MILLISECONDS, .memory = machine->limits.memory},
        .corpus = {.arena = machine->arena, .metric = metric},
        .tracer = {.machine = machine}};
    fuzzer->forking =
        (struct forking){.solver = solver_new(&machine->terms, &fuzzer->solver_limits),
                         .set = &fuzzer->notes,
                         .most_values = UINT64_MAX,
                         .initial_globals = explorers->initial_globals,
                         .context = fuzzer,
                         .is_out_of_time = should_pause,
                         .should_pause = should_pause};
    return fuzzer;
}

void fuzzer_close(struct fuzzer *fuzzer)
{
    solver_close(fuzzer->forking.solver);
}

const struct corpus *fuzzer_corpus(const struct fuzzer *fuzzer)
{
    return &fuzzer->corpus;
}

uint64_t fuzzer_runs(const struct fuzzer *fuzzer)
{
    return fuzzer->runs;
}

bool fuzzer_has_inputs(const struct fuzzer *fuzzer)
{
    for (uint32_t at = 0; at < fuzzer->corpus.trials.count; at++)
        if (fuzzer->corpus.trials.items[at]->sample.free_size)
            return true;
    return fuzzer->first.free_size != 0;
}

static ircost_status check_ending(const struct fuzzer *fuzzer, enum ending ending,
                                  ircost_error *error)
{
    const ircost_error *failure = &fuzzer->machine->failure;
    return ending == ENDING_FAILED ? fail_with(error, failure->status, "%s", failure->message)
                                   : IRCOST_OK;
}

/* Which objects a run asks for depends on the bytes of the earlier ones. */
static ircost_status find_objects(struct fuzzer *fuzzer, const struct feed *feed,
                                  struct arena *arena, struct sample *asked, ircost_error *error)
{
    struct forking *before = fuzzer->machine->forking;
    fuzzer->machine->forking = &fuzzer->forking;
    enum ending ending =
        follow_feed(fuzzer->machine, &(struct guide){.is_concrete = true}, feed, arena, asked);
    fuzzer->machine->forking = before;
    return check_ending(fuzzer, ending, error);
}

static ircost_status replay_trial(struct fuzzer *fuzzer, struct trial *trial, uint64_t steps,
                                  ircost_error *error)
{
    trial->sample.feed.steps = steps;
    TRY(replay_in(fuzzer->replayer, trial->arena, &trial->sample.feed, &trial->path, error));
    fuzzer->machine->state = NULL;
    trial->ending = fuzzer->replayer->ending;
    return IRCOST_OK;
}

/* A replay takes a global or a file for an input only if its feed has that next. */
static bool may_ask_for_others(const struct fuzzer *fuzzer, const struct trial *trial)
{
    return trial->ending == ENDING_MISMATCH ||
           (fuzzer->replayer->recording.missed_input && !fuzzer->forking.initial_globals);
}

static ircost_status run_trial(struct fuzzer *fuzzer, struct trial *trial, ircost_error *error)
{
    uint64_t steps = step_limit(fuzzer);
    TRY(replay_trial(fuzzer, trial, steps, error));
    if (may_ask_for_others(fuzzer, trial)) {
        struct feed feed = trial->sample.feed;
        TRY(find_objects(fuzzer, &feed, trial->arena, &trial->sample, error));
        TRY(replay_trial(fuzzer, trial, steps, error));
    }
    if (trial->ending == ENDING_LIMIT && steps && fuzzer->may_run_long) {
        TRY(replay_trial(fuzzer, trial, 0, error));
        fuzzer->may_run_long = trial->ending != ENDING_LIMIT;
    }
    fuzzer->runs++;
    if (trial->ending != ENDING_LIMIT) {
        trial->sample.feed.steps = 0;
        fuzzer->longest = MAX(fuzzer->longest, (uint64_t)trial->path.cost.of[METRIC_STEPS] / 1000);
    }
    sample_cut(&trial->sample, fuzzer->replayer->inputs_used);
    trial->path.input_count = trial->sample.feed.input_count;
    if (trial->ending == ENDING_LIMIT && is_over(fuzzer))
        arena_free(trial->arena);
    else
        corpus_offer(&fuzzer->corpus, trial);
    return IRCOST_OK;
}

static struct trial *trial_like(struct fuzzer *fuzzer, const struct sample *sample)
{
    struct trial *trial = trial_new(&fuzzer->corpus);
    trial->sample = sample_copy(trial->arena, sample);
    return trial;
}

static ircost_status try_pattern(struct fuzzer *fuzzer, const struct sample *like, uint32_t pattern,
                                 ircost_error *error)
{
    struct trial *trial = trial_like(fuzzer, like);
    fill_pattern(&fuzzer->mutator, &trial->sample, pattern);
    keep_in_ranges(fuzzer->machine, &trial->sample, true);
    return run_trial(fuzzer, trial, error);
}

/* A number whose range allows it is taken for the length. */
static void pour_bytes(const struct fuzzer *fuzzer, struct sample *sample, struct seed *seed)
{
    const struct path_input *given = seed->feed.inputs;
    const struct freedom *largest = NULL;
    for (const struct freedom *at = sample->freedoms;
         at < sample->freedoms + sample->feed.input_count; at++)
        if (!at->range && at->size > (largest ? largest->size : 0))
            largest = at;
    seed->fate = !largest ? SEED_FOREIGN : given->size > largest->size ? SEED_CUT : SEED_RUN;
    if (!largest)
        return;
    memcpy(largest->bytes, given->bytes, MIN(given->size, largest->size));
    set_in_ranges(fuzzer->machine, sample, MIN(given->size, largest->size));
}

static bool shares_a_name(const struct feed *first, const struct feed *second)
{
    for (uint32_t a = 0; a < first->input_count; a++)
        for (uint32_t b = 0; b < second->input_count; b++)
            if (!strcmp(first->inputs[a].name, second->inputs[b].name))
                return true;
    return false;
}

static ircost_status try_seed(struct fuzzer *fuzzer, struct seed *seed, ircost_error *error)
{
    struct trial *trial = trial_like(fuzzer, &fuzzer->first);
    if (seed->is_raw) {
        pour_bytes(fuzzer, &trial->sample, seed);
    } else {
        TRY(find_objects(fuzzer, &seed->feed, trial->arena, &trial->sample, error));
        seed->fate = shares_a_name(&trial->sample.feed, &seed->feed) ? SEED_RUN : SEED_FOREIGN;
    }
    return run_trial(fuzzer, trial, error);
}

ircost_status fuzzer_plant(struct fuzzer *fuzzer, struct seed *seeds, uint32_t count,
                           ircost_error *error)
{
    TRY(find_objects(fuzzer, &(struct feed){0}, fuzzer->machine->arena, &fuzzer->first, error));
    TRY(run_trial(fuzzer, trial_like(fuzzer, &fuzzer->first), error));
    fuzzer->may_run_long = true;
    for (uint32_t at = 0; at < count && !is_over(fuzzer); at++)
        TRY(try_seed(fuzzer, &seeds[at], error));
    fuzzer->may_run_long = false;
    for (uint32_t at = 0; at < PATTERNS && fuzzer->first.free_size && !is_over(fuzzer); at++)
        TRY(try_pattern(fuzzer, &fuzzer->first, PATTERNS - 1 - at, error));
    fuzzer->may_run_long = !fuzzer->corpus.titles[TITLE_ENDLESS];
    return IRCOST_OK;
}

ircost_status fuzzer_adopt(struct fuzzer *fuzzer, const struct state *state, ircost_error *error)
{
    struct trial *trial = trial_new(&fuzzer->corpus);
    trial->sample = sample_of_state(trial->arena, fuzzer->machine, state, &state->example);
    fuzzer->longest = MAX(fuzzer->longest, state->steps);
    return run_trial(fuzzer, trial, error);
}

static struct trial *any_trial(struct fuzzer *fuzzer)
{
    const struct corpus *corpus = &fuzzer->corpus;
    return corpus->trials.items[draw_below(&fuzzer->mutator, corpus->trials.count)];
}

/* Half of the time the costliest, and else the dearer of two. */
static const struct sample *draw_parent(struct fuzzer *fuzzer)
{
    const struct corpus *corpus = &fuzzer->corpus;
    if (!corpus->trials.count)
        return &fuzzer->first;
    if (corpus->titles[TITLE_COSTLIEST] && draw_below(&fuzzer->mutator, 2))
        return &corpus->titles[TITLE_COSTLIEST]->sample;
    const struct trial *first = any_trial(fuzzer), *second = any_trial(fuzzer);
    return &(trial_cost(corpus, first) > trial_cost(corpus, second) ? first : second)->sample;
}

static ircost_status try_mutation(struct fuzzer *fuzzer, ircost_error *error)
{
    const struct sample *parent = draw_parent(fuzzer);
    if (fuzzer->runs % RANDOM_EVERY == 0)
        return try_pattern(fuzzer, parent, PATTERNS, error);
    struct trial *trial = trial_like(fuzzer, parent);
    mutate(&fuzzer->mutator, &trial->sample, draw_parent(fuzzer));
    keep_in_ranges(fuzzer->machine, &trial->sample, false);
    return run_trial(fuzzer, trial, error);
}

/* The costliest that is not traced yet; or NULL. */
static struct trial *next_to_trace(const struct corpus *corpus)
{
    struct trial *next = NULL;
    for (uint32_t at = 0; at < corpus->trials.count; at++) {
        struct trial *trial = corpus->trials.items[at];
        if (!trial->is_traced && trial->ending != ENDING_LIMIT &&
            (!next || trial_cost(corpus, trial) > trial_cost(corpus, next)))
            next = trial;
    }
    return next;
}

static ircost_status try_trace(struct fuzzer *fuzzer, struct trial *traced, struct arena *scratch,
                               ircost_error *error)
{
    struct machine *machine = fuzzer->machine;
    struct sample parent = sample_copy(scratch, &traced->sample); /* which a child may oust */
    struct forking *before = machine->forking;
    enum ending ending;
    machine->forking = &fuzzer->forking;
    fuzzer->trace_end = clock_milliseconds() + TRACE_MILLISECONDS;
    fuzzer->most_terms = machine->terms.all.count + TRACE_TERMS;
    struct trace trace = trace_sample(&fuzzer->tracer, scratch, &parent, &ending);
    fuzzer->trace_end = 0;
    machine->forking = before;
    traced->is_traced = !trace.has_more;
    TRY(check_ending(fuzzer, ending, error));
    for (uint32_t at = 0; at < trace.found.count && !is_over(fuzzer); at++) {
        struct trial *trial = trial_new(&fuzzer->corpus);
        trial->sample = sample_fed(trial->arena, &parent, &trace.found.items[at].feed);
        learn_token(&fuzzer->mutator, &parent, &trial->sample);
        TRY(run_trial(fuzzer, trial, error));
    }
    return IRCOST_OK;
}

ircost_status fuzzer_step(struct fuzzer *fuzzer, bool may_solve, ircost_error *error)
{
    const struct machine *machine = fuzzer->machine;
    uint64_t start = clock_milliseconds();
    may_solve &=
        3 * fuzzer->solving <= fuzzer->mutating &&
        4 * (uint64_t)machine->terms.all.capacity * sizeof(struct term) < machine->limits.memory;
    struct trial *traced = may_solve ? next_to_trace(&fuzzer->corpus) : NULL;
    struct arena *scratch = traced ? arena_new_child(machine->arena) : NULL;
    ircost_status status =
        traced ? try_trace(fuzzer, traced, scratch, error) : try_mutation(fuzzer, error);
    arena_free(scratch);
    *(traced ? &fuzzer->solving : &fuzzer->mutating) += clock_milliseconds() - start;
    return status;
}
