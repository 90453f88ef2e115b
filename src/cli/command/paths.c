/* `ircost paths`. */
#include "report/paths/paths.h"
#include "cli/options/entry_bound.h"
#include "cli/options/entry_plan.h"
#include "cli/options/image_options.h"
#include "cli/options/input_files.h"
#include "cli/options/machine_code.h"
#include "cli/work/stack_source.h"
#include "compare/budget.h"
#include "interpret/solver/smt.h"
#include "paths/explore.h"
#include "paths/klee.h"
#include "paths/ktest.h"
#include "support/strings.h"

#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

struct settings {
    struct run_settings run;
    struct entry_flags entry;
    bool worst, best, no_search, calls_by_type;
    word_list secrets, limits, sizes, seeds, calls;
    const char *tests, *inputs;
    unsigned initial_globals;
    uint64_t max_time, max_solver_time, max_paths, max_values, patience;
};

#define OPTION(name, kind, field, value, help) \
    {name, kind, offsetof(struct settings, field), value, help, 0}

static const struct cli_option options[] = {
    OPTION("worst", OPTION_FLAG, worst, NULL,
           "search for the costliest path, and bound the cycles of all"),
    OPTION("no-search", OPTION_FLAG, no_search, NULL, "as --worst, but give only the bound"),
    OPTION("limit", OPTION_LIST, limits, "COST=N",
           "as --worst; exit with 3 if a path exceeds cycles=500 or stack=256, and 4 if undecided"),
    OPTION("given", OPTION_LIST, sizes, "NAME:MEASURE=N",
           "a function's stack or cycles, or a loop's rounds: a.c:12:loop=8"),
    OPTION("calls", OPTION_LIST, calls, "CALLER=NAME,...",
           "for the bound, all that a function calls through pointers"),
    OPTION("calls-by-type", OPTION_FLAG, calls_by_type, NULL, BY_TYPE_HELP),
    OPTION("best", OPTION_FLAG, best, NULL, "search for the cheapest path that completes"),
    OPTION("secret", OPTION_WORDS, secrets, "NAME",
           "exit with 3 if the target's time can depend on this input, and 4 if undecided"),
    OPTION("buffer", OPTION_LIST, entry.buffers, "NAME=N",
           "the input is N symbolic bytes (default: 64)"),
    OPTION("string", OPTION_LIST, entry.strings, "NAME=N", "it is N symbolic bytes and a zero"),
    OPTION("fix", OPTION_LIST, entry.fixed, "NAME=VALUE",
           "it is this number; or null, text:WORDS or hex:BYTES"),
    OPTION("range", OPTION_LIST, entry.ranges, "NAME=LOW:HIGH",
           "it lies in this range, ends included"),
    OPTION("symbolic", OPTION_WORDS, entry.symbolic, "NAME",
           "the global is an input, under main too"),
    OPTION("arg", OPTION_ARGUMENTS, entry.words, "WORD",
           "the next word of main's command line that no flag names"),
    OPTION("globals", OPTION_CHOICE, initial_globals, "any|initial",
           "what volatile globals hold, and mutable ones if the entry is not main (default: any)"),
    OPTION("seed", OPTION_LIST, seeds, "PATH",
           "--worst starts from this file, .ktest or folder of them"),
    OPTION("write-inputs", OPTION_TEXT, inputs, "DIR",
           "write the first path's inputs there, a plain file for each"),
    OPTION("write-tests", OPTION_TEXT, tests, "DIR", "write each path's input there as a .ktest"),
    PATH_REPORT_OPTIONS,
    INTERPRETER_OPTIONS,
    OPTION("max-time", OPTION_NUMBER, max_time, "SECONDS", "time for the search (default: 60)"),
    OPTION("max-solver-time", OPTION_NUMBER, max_solver_time, "MS",
           "time for one question to Z3 (default: 10000)"),
    OPTION("max-paths", OPTION_NUMBER, max_paths, "N", "paths (default: 100000)"),
    OPTION("max-values", OPTION_NUMBER, max_values, "N",
           "values of one symbolic size that get a path each (default: 256)"),
    OPTION("patience", OPTION_NUMBER, patience, "SECONDS",
           "time that --worst or --best goes on without a better case (default: 5)"),
    {0},
};

static volatile sig_atomic_t interrupted; /* a handler can reach nothing else */

static void interrupt(int number)
{
    (void)number;
    interrupted = 1;
}

struct progress_note {
    struct cli *cli;
    const struct path_set *set;
    uint64_t next, interval; /* milliseconds */
};

static bool report_progress(void *context, const struct search_progress *progress)
{
    struct progress_note *note = context;
    if (progress->milliseconds >= note->next) {
        note->next = progress->milliseconds + note->interval;
        struct arena *arena = note->cli->arena;
        enum metric metric = note->set->ranked_by;
        const char *record = progress->record < 0
                                 ? ""
                                 : arena_format(arena, "the %s so far has %s; ",
                                                note->set->goal == GOAL_WORST ? "worst" : "best",
                                                quantity_text(arena, metric, progress->record));
        cli_note(note->cli,
                 "%" PRIu64 " s: %s%" PRIu64 " paths found, %" PRIu64
                 " waiting; Ctrl-C reports them",
                 progress->milliseconds / 1000, record, progress->paths, progress->waiting);
    }
    return !interrupted;
}

/* Before the search, so that its results have somewhere to go. */
static enum exit_status prepare_folder(struct cli *cli, const char *path)
{
    struct klee_folder folder;
    CLI_TRY(cli_make_folder(cli, path));
    ircost_error error;
    ircost_status status = klee_read_folder(cli->arena, path, &folder, &error);
    if (status == IRCOST_OK)
        return cli_fail(cli, "%s: the folder has tests already; name a new one", path);
    return status == IRCOST_IO ? cli_check(cli, status, &error) : EXIT_DONE;
}

static enum exit_status write_test(struct cli *cli, struct arena *arena, const char *folder,
                                   const struct path *path)
{
    const char *stem = arena_format(arena, "%s/test%06" PRIu64, folder, path->number);
    struct text test = {.arena = arena};
    struct text ending = {.arena = arena};
    ktest_write(&test, path);
    CLI_TRY(cli_write_output(cli, arena_format(arena, "%s.ktest", stem), test.chars, test.length));
    if (path->status == PATH_COMPLETED)
        return EXIT_DONE;
    const char *kind = klee_write_ending(&ending, path);
    return cli_write_output(cli, arena_format(arena, "%s.%s", stem, kind), ending.chars,
                            ending.length);
}

static enum exit_status write_tests(struct session *session, const char *folder)
{
    struct arena *scratch = arena_new_child(session->cli->arena);
    for (uint32_t index = 0; index < session->set.paths.count; index++) {
        CLI_TRY(write_test(session->cli, scratch, folder, &session->set.paths.items[index]));
        arena_reset(scratch);
    }
    if (is_exhaustive(&session->set))
        return EXIT_DONE;
    const char *cut = arena_format(scratch, "%s\n", session->set.cuts.items[0].what);
    return cli_write_output(session->cli, arena_format(scratch, "%s/" CUT_FILE, folder), cut,
                            strlen(cut));
}

static enum exit_status check_secrets(struct session *session, const struct search *search)
{
    const struct path *path = session->set.paths.items;
    struct text names = {.arena = session->cli->arena};
    for (uint32_t index = 0; path && index < path->input_count; index++)
        text_format(&names, "%s%s", index ? ", " : "", path->inputs[index].name);
    for (uint32_t index = 0; index < search->secret_count; index++) {
        if (search->secrets_seen[index])
            continue;
        const char *absence =
            arena_format(names.arena, "--secret %s: no input has that name; the inputs are: %s",
                         search->secrets[index], names.length ? names.chars : "none");
        if (is_proved(&session->set))
            return cli_fail(session->cli, "%s", absence);
        count_note(names.arena, &session->set.doubts, "%s, as far as the search came", absence);
    }
    return EXIT_DONE;
}

static enum exit_status refuse_fixed_secret(const struct session *session, const plan_list *plans,
                                            const char *name)
{
    for (uint32_t index = 0; index < plans->count; index++)
        if (!plans->items[index].free_size && !strcmp(plans->items[index].name, name))
            return cli_usage(session->cli, "--secret %s: it is fixed or empty, so it cannot vary",
                             name);
    return EXIT_DONE;
}

static enum exit_status read_limit(struct cli *cli, const struct settings *settings,
                                   const char *limit, struct path_set *set)
{
    struct budget budget;
    bool parsed =
        budget_parse(cli->arena, limit, false, &budget, NULL) == IRCOST_OK && !budget.function;
    if (parsed && budget.measure == MEASURE_STACK) {
        set->stack_limit =
            MIN(budget.amount / 1000, set->has_stack_limit ? set->stack_limit : INT64_MAX);
        set->has_stack_limit = true;
        return EXIT_DONE;
    }
    struct word name = {limit, strcspn(limit, "=")};
    const char *number = name.chars + name.length + (name.chars[name.length] == '=');
    enum metric metric = 0;
    while (metric < METRICS &&
           !word_is(parsed ? word_of(measure_name(budget.measure)) : name, metric_name(metric)))
        metric++;
    if (metric == METRICS || !(parsed || (thousandths_parse(&number, &budget.amount) && !*number)))
        return cli_usage(cli,
                         "--limit %s: expected cycles, latency, throughput, insns, steps or stack, "
                         "then = and a number",
                         limit);
    if (settings->run.metric != METRICS && settings->run.metric != metric)
        return cli_usage(cli, "--limit %s: --by names another cost", limit);
    if (set->has_limit)
        return cli_usage(cli, "--limit %s: a search takes one limit on cost, and one on the stack",
                         limit);
    set->ranked_by = metric;
    set->limit = budget.amount;
    set->has_limit = true;
    return EXIT_DONE;
}

static enum exit_status verdict_status(struct cli *cli, const struct path_set *set)
{
    enum path_verdict verdict = path_verdict(set);
    const note_list *reasons = set->cuts.count ? &set->cuts : &set->doubts;
    /* These have no place for the reason. */
    if (verdict == PATHS_UNDECIDED &&
        (cli->format == FORMAT_CSV || cli->format == FORMAT_CALLGRIND))
        cli_note(cli, "undecided: %s",
                 reasons->count ? reasons->items[0].what
                                : "an input that was not timed may exceed the limit");
    if (verdict == PATHS_UNDECIDED)
        return EXIT_UNDECIDED;
    return verdict == PATHS_FAIL ? EXIT_EXCEEDED : EXIT_DONE;
}

static enum exit_status report_bound(struct session *session)
{
    if (!session->set.ceiling)
        return cli_usage(session->cli, "--no-search bounds cycles, and no other cost");
    count_note(session->cli->arena, &session->set.cuts, "there was no search (--no-search)");
    return worse_status(report_session(session), verdict_status(session->cli, &session->set));
}

static enum exit_status search_paths(struct session *session, const struct settings *settings,
                                     const struct image_facts *facts)
{
    struct cli *cli = session->cli;
    uint64_t interval = isatty(STDERR_FILENO) ? 2000 : 10000;
    struct progress_note note = {cli, &session->set, 2000, interval};
    const char **secrets = ARENA_ARRAY(cli->arena, const char *, settings->secrets.count);
    struct search search = {.secret_count = settings->secrets.count,
                            .secrets = secrets,
                            .secrets_seen = ARENA_ARRAY(cli->arena, bool, settings->secrets.count),
                            .initial_globals = settings->initial_globals,
                            .milliseconds = as_milliseconds(settings->max_time),
                            .solver_milliseconds = settings->max_solver_time,
                            .paths = settings->max_paths,
                            .patience = as_milliseconds(settings->patience),
                            .values = settings->max_values,
                            .context = &note,
                            .report = report_progress};
    CLI_TRY(start_session(session, NULL));
    struct entry_plans plans;
    CLI_TRY(plan_entry(session, &settings->entry, &plans));
    search.plans = plans.list;
    session->set.narrows_arguments = settings->entry.fixed.count || settings->entry.ranges.count;
    if (session->set.goal == GOAL_WORST && session->set.ranked_by == METRIC_CYCLES)
        CLI_TRY(bound_entry(session, &search.plans, facts));
    if (settings->no_search)
        return report_bound(session);
    for (uint32_t index = 0; index < search.secret_count; index++) {
        secrets[index] = input_named(&plans, settings->secrets.items[index]);
        CLI_TRY(refuse_fixed_secret(session, &search.plans, secrets[index]));
    }
    if (search.secret_count)
        search.back_end = open_back_end(&session->module);
    if (settings->tests)
        CLI_TRY(prepare_folder(cli, settings->tests));
    if (settings->inputs)
        CLI_TRY(prepare_input_folder(cli, settings->inputs));
    CLI_TRY(read_seeds(cli, settings->seeds, &search));
    struct sigaction before;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = interrupt, .sa_flags = SA_RESTART},
              &before);
    ircost_error error;
    ircost_status status = explore(session->replayer, &search, &session->set, &error);
    sigaction(SIGINT, &before, NULL);
    CLI_TRY(check_session(session, status, &error));
    CLI_TRY(check_secrets(session, &search));
    confront_bound(session);
    enum exit_status written = settings->tests ? write_tests(session, settings->tests) : EXIT_DONE;
    warn_of_seeds(cli, &search);
    written = worse_status(report_session(session), written);
    if (settings->inputs)
        written = worse_status(write_inputs(session, &search.plans, settings->inputs), written);
    return worse_status(written, verdict_status(cli, &session->set));
}

static enum exit_status run(struct cli *cli, const void *given)
{
    const struct settings *settings = given;
    struct session session = {
        .cli = cli, .settings = &settings->run, .set = {.origin = FROM_EXPLORING}};
    ircost_error error;
    bool worst = settings->worst || settings->no_search || settings->limits.count;
    if (worst + settings->best + (settings->secrets.count != 0) > 1)
        return cli_usage(cli,
                         "--worst, --best and --secret are separate searches; give one of them");
    if (settings->seeds.count && !worst)
        return cli_usage(cli, "--seed is for --worst and --limit");
    if (!settings->max_time || !settings->max_solver_time || !settings->max_paths ||
        !settings->max_values || !settings->patience)
        return cli_usage(cli, "a limit of the search must be at least 1");
    if (!settings->no_search)
        CLI_TRY(cli_check(cli, smt_check_available(&error), &error));
    for (uint32_t at = 0; at < settings->limits.count; at++)
        CLI_TRY(read_limit(cli, settings, settings->limits.items[at], &session.set));
    struct image_facts facts;
    CLI_TRY(read_image_facts(cli,
                             &(struct image_settings){.calls = settings->calls,
                                                      .calls_by_type = settings->calls_by_type,
                                                      .sizes = settings->sizes},
                             &facts));
    if (worst || settings->best)
        session.set.goal = worst ? GOAL_WORST : GOAL_BEST;
    else if (settings->secrets.count)
        session.set.goal = GOAL_SECRET;
    CLI_TRY(open_session(&session, cli->operands, false));
    enum exit_status status = set_stack_sources(&session.module, &session.set.program, &facts,
                                                session.set.has_stack_limit);
    if (status == EXIT_DONE)
        status = search_paths(&session, settings, &facts);
    cli_close_module(&session.module);
    return status;
}

static const struct settings defaults = {.run = RUN_DEFAULTS,
                                         .max_time = DEFAULT_MAX_SECONDS,
                                         .max_solver_time = DEFAULT_SOLVER_MILLISECONDS,
                                         .max_paths = DEFAULT_MAX_PATHS,
                                         .max_values = DEFAULT_MAX_VALUES,
                                         .patience = DEFAULT_PATIENCE};

const struct command command_paths = {
    .name = "paths",
    .summary = "explore a program's paths and cost each",
    .operands = "FILE...",
    .description =
        "The inputs are what the program passes to klee_make_symbolic or, with --entry, the "
        "function's arguments. An argument's NAME is the source's if the module has debug "
        "information, and can always be arg0, arg1 and so on. A NAME can also be a global's, "
        "stdin, file:PATH, or argv1 and so on. At a limit, or on Ctrl-C, it reports "
        "what it has.",
    .example = "ircost paths harness.bc\n"
               "ircost paths sort.bc --entry sort --buffer v=24 --fix n=6 --worst\n"
               "ircost paths irq.c --cpu cortex-m4 --entry on_tick --limit cycles=500\n"
               "ircost paths login.bc --entry check --secret password",
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .shared = TAKES_TARGET | TAKES_OUTPUT | TAKES_SOURCE,
    .formats = PATH_FORMATS,
    .options = options,
    .settings_size = sizeof(struct settings),
    .defaults = &defaults,
    .run = run,
};
