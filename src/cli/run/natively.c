/* The route for a program that can run on this host. */
#include "cli/input/compile.h"
#include "cli/run/job.h"
#include "native/build.h"
#include "native/run.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static enum exit_status build(struct run_job *job, int *executable)
{
    struct cli *cli = job->cli;
    const struct open_module *module = &job->module;
    const struct ir_function **functions =
        ARENA_ARRAY(cli->arena, const struct ir_function *, module->definitions.count);
    for (uint32_t at = 0; at < module->definitions.count; at++)
        functions[at] = job->bodies[module->definitions.globals[at]];
    struct native_source source = {.module = loaded_llvm_module(module->loaded),
                                   .imported = module->ir,
                                   .functions = functions,
                                   .function_count = module->definitions.count,
                                   .flags = cli->compiler_flags};
    CLI_TRY(find_clang(cli, module->name, "a run without --interpret", &source.clang));
    ircost_error error;
    return cli_check_module(module, native_build(cli->arena, &source, executable, &error), &error);
}

/* Ctrl-C reaches the program too, and may end it before it is stopped. */
static struct run_ending ending_of(const struct run_job *job, const struct native_result *result)
{
    const char *stopped = result->signal == SIGINT ? stop_reason(job) : result->stopped;
    if (stopped)
        return (struct run_ending){.status = PATH_TRUNCATED, .reason = stopped};
    if (result->signal)
        return (struct run_ending){
            .status = PATH_ERROR,
            .near = result->crash.routine ? site_place(job->cli->arena, result->crash)
                                          : (struct place){0},
            .signal = result->signal,
            .reason = arena_format(job->cli->arena, "signal %d (%s)", result->signal,
                                   strsignal(result->signal))};
    return (struct run_ending){
        .status = PATH_COMPLETED, .has_result = true, .result = result->status};
}

static void note_gaps(struct run_job *job, const struct native_result *result)
{
    struct arena *arena = job->cli->arena;
    word_list *gaps = &job->report.gaps;
    if (result->lost_threads)
        VECTOR_PUSH(arena, *gaps,
                    arena_format(arena,
                                 "Threads that were not timed, since too many ran at once: %" PRIu32
                                 ".",
                                 result->lost_threads));
    if (result->unfinished_processes)
        VECTOR_PUSH(arena, *gaps,
                    arena_format(arena,
                                 "Child processes that outlived the program, and were timed only "
                                 "until it ended: %" PRIu32 ".",
                                 result->unfinished_processes));
    if (result->lost_words)
        VECTOR_PUSH(arena, *gaps,
                    arena_format(arena,
                                 "Words of the run's record that could not be read: %" PRIu64 ".",
                                 result->lost_words));
}

enum exit_status run_natively(struct run_job *job)
{
    struct arena *arena = job->cli->arena;
    uint32_t count = job->report.timing_count;
    struct timed_program **programs = ARENA_ARRAY(arena, struct timed_program *, count);
    for (uint32_t which = 0; which < count; which++)
        programs[which] = job->programs[which]->timed;
    struct native_request request = {.arguments = job->command_line,
                                     .output = STDOUT_FILENO,
                                     .programs = programs,
                                     .program_count = count,
                                     .options = job->options,
                                     .must_stop = must_stop,
                                     .context = job};
    CLI_TRY(build(job, &request.executable));
    struct native_result result;
    ircost_error error;
    watch_run(job);
    ircost_status status = native_run(arena, &request, &result, &error);
    end_watch(job);
    close(request.executable);
    CLI_TRY(cli_check_module(&job->module, status, &error));
    job->report.ending = ending_of(job, &result);
    note_gaps(job, &result);
    for (uint32_t which = 0; which < count; which++) {
        struct run_timing *timing = &job->report.timings[which];
        timing->breakdown = break_down(arena, &result.timings[which].books);
        timing->thread_count = result.timings[which].thread_cycles.count;
        timing->threads = result.timings[which].thread_cycles.items;
    }
    return EXIT_DONE;
}
