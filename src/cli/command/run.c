/* `ircost run`. */
#include "cli/input/choice.h"
#include "cli/options/externals.h"
#include "cli/options/image_options.h"
#include "cli/options/verdict_status.h"
#include "cli/run/limits.h"
#include "cli/shell/output.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define OPTION(name, kind, field, value, help) \
    {name, kind, offsetof(struct job_settings, field), value, help, 0}

static const struct cli_option options[] = {
    OPTION("arg", OPTION_ARGUMENTS, arguments, "WORD", "give the program this argument"),
    OPTION("function", OPTION_LIST, functions, "NAME",
           "count only this function and what it calls"),
    OPTION("limit", OPTION_LIST, limits, "BUDGET",
           "exit with 3 above this, and 4 if undecided: cycles=2M, stack=1K, FUNCTION:cycles=N"),
    OPTION("given", OPTION_LIST, sizes, "NAME:stack=N", GIVEN_STACK_HELP),
    OPTION("max-time", OPTION_NUMBER, max_time, "SECONDS",
           "stop the program then, and report what ran (default: no limit)"),
    OPTION("top", OPTION_NUMBER, top, "N", "show each table's first N rows (default: 10)"),
    OPTION("no-sampling", OPTION_FLAG, times_all, NULL,
           "time every instruction, however long the run"),
    OPTION("interpret", OPTION_FLAG, interprets, NULL,
           "use the interpreter even if the program could run natively"),
    OPTION("stub", OPTION_LIST, stubs, STUB_SYNTAX,
           "the undefined function gives this number, and takes so long"),
    OPTION("max-depth", OPTION_NUMBER, max_depth, "N",
           "nested calls in the interpreter (default: 1000000)"),
    OPTION("max-memory", OPTION_NUMBER, max_memory, "MIB",
           "memory in the interpreter (default: 4096)"),
    {0},
};

static enum exit_status run_by_route(struct run_job *job)
{
    return job->report.interpreted ? run_interpreted(job) : run_natively(job);
}

/* A report for other programs to read has standard output to itself. */
static enum exit_status run_apart(struct run_job *job)
{
    struct cli *cli = job->cli;
    if (cli->format == FORMAT_TEXT || !is_standard_output(cli->output))
        return run_by_route(job);
    int kept = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (kept < 0)
        return cli_fail(cli, "standard output: %s", strerror(errno));
    dup2(STDERR_FILENO, STDOUT_FILENO);
    enum exit_status status = run_by_route(job);
    dup2(kept, STDOUT_FILENO);
    close(kept);
    return status;
}

static enum exit_status write_report(const struct run_job *job, struct output *output)
{
    struct cli *cli = job->cli;
    const struct run_report *report = &job->report;
    struct text out = {.arena = cli->arena};
    bool follows_program = cli->format == FORMAT_TEXT && is_standard_output(cli->output);
    if (follows_program)
        text_add(&out, "\n======== ircost run ========\n");
    else if (report->ending.status != PATH_COMPLETED)
        cli_warn(cli, "the program %s", ending_text(cli->arena, &report->ending));
    for (uint32_t at = 0; !follows_program && at < report->gaps.count; at++)
        cli_warn(cli, "%s", report->gaps.items[at]);
    if (cli->format == FORMAT_JSON)
        write_run_json(&out, report);
    else if (cli->format == FORMAT_CSV)
        write_run_csv(&out, report);
    else if (cli->format == FORMAT_CALLGRIND)
        write_run_callgrind(&out, report);
    else if (cli->format == FORMAT_FOLDED)
        write_run_folded(&out, report);
    else if (cli->format == FORMAT_HTML)
        write_run_html(&out, report);
    else
        write_run_text(&out, report);
    output_write(output, text_string(&out), out.length);
    return output_close(output);
}

/* The output is opened first, so that a long run is not lost for want of it. */
static enum exit_status run_and_report(struct run_job *job)
{
    struct output output;
    CLI_TRY(output_open(job->cli, job->cli->output, &output));
    if (output.path)
        (void)fcntl(output.descriptor, F_SETFD, FD_CLOEXEC);
    enum exit_status status = run_apart(job);
    if (status == EXIT_DONE)
        status = check_region(job);
    if (status == EXIT_DONE)
        status = check_limits(job);
    if (status != EXIT_DONE) {
        output_abandon(&output);
        return status;
    }
    CLI_TRY(write_report(job, &output));
    return job->report.verdicts ? conclude_verdicts(job->cli, job->report.verdicts) : EXIT_DONE;
}

static enum exit_status run(struct cli *cli, const void *given)
{
    const struct job_settings *settings = given;
    if (!settings->max_depth || !settings->max_memory)
        return cli_usage(cli, "--max-depth and --max-memory must be at least 1");
    bool folds = cli->format == FORMAT_FOLDED;
    if ((folds || cli->format == FORMAT_CALLGRIND) && cli_named_target_count(cli) > 1)
        return cli_usage(cli, "the %s format takes one --cpu or --target-file",
                         folds ? "folded" : "callgrind");
    struct run_job job = {.cli = cli,
                          .settings = settings,
                          .options = {.samples = !settings->times_all,
                                      .keeps_contexts = folds || cli->format == FORMAT_HTML},
                          .report = {.operands = cli->operands,
                                     .arguments = settings->arguments,
                                     .flags = cli->compiler_flags,
                                     .functions = settings->functions,
                                     .top = settings->top,
                                     .width = cli_terminal(cli).width}};
    CLI_TRY(read_limits(&job));
    CLI_TRY(read_image_facts(cli, &(struct image_settings){.sizes = settings->sizes}, &job.facts));
    CLI_TRY(open_job(&job));
    enum exit_status status = run_and_report(&job);
    cli_close_module(&job.module);
    return status;
}

static const struct job_settings defaults = {.top = 10, .max_depth = 1000000, .max_memory = 4096};

const struct command command_run = {
    .name = "run",
    .summary = "run a program once, and tell its cycles and where they went",
    .operands = "FILE...",
    .description =
        "The files are linked, and main runs with your standard input and files: natively if it "
        "can on this host, and otherwise in the interpreter. The cycles come from a model of the "
        "processor's pipeline, caches and branch predictor, so they are the same each time.\n\n"
        "The program's exit status is in the report, and is not ircost's own. If a report that is "
        "not text goes to standard output, the program's output goes to standard error. Calls to "
        "ircost_begin() and ircost_end(), from <ircost/region.h>, bound what is counted.",
    .example = "ircost run sort.c --cpu znver3 --arg 100000\n"
               "ircost run main.c codec.c --cpu skylake,znver3 --function decode -- -O3\n"
               "ircost run bench.bc --format callgrind -o callgrind.out",
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .shared = TAKES_TARGETS | TAKES_OUTPUT | TAKES_SOURCE,
    .formats = FORMAT_BIT(JSON) | FORMAT_BIT(CSV) | FORMAT_BIT(HTML) | FORMAT_BIT(CALLGRIND) |
               FORMAT_BIT(FOLDED),
    .options = options,
    .settings_size = sizeof(struct job_settings),
    .defaults = &defaults,
    .run = run,
};
