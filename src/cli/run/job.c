#include "cli/run/job.h"

#include "cli/input/choice.h"
#include "cli/options/externals.h"
#include "cli/run/limits.h"
#include "cli/shell/overwrite.h"
#include "cli/work/stack_source.h"
#include "native/build.h"
#include "support/strings.h"

#include <string.h>

/* What prices the bodies for one processor. */
struct pricing {
    struct run_job *job;
    uint32_t which;
};

static ircost_status load_function(void *context, uint32_t global,
                                   const struct ir_function **function, const struct model **model,
                                   ircost_error *error)
{
    const struct pricing *pricing = context;
    const struct ir_module *module = pricing->job->module.ir;
    struct choice choice;
    TRY(cli_choose_target(pricing->job->cli, pricing->which, module, &module->globals.items[global],
                          &choice, error));
    *function = pricing->job->bodies[global];
    *model = choice.model;
    return IRCOST_OK;
}

/* Before the program starts, so that no error or warning comes in the midst of its output. */
static enum exit_status choose_targets(struct run_job *job, uint32_t which)
{
    const struct open_module *module = &job->module;
    struct choice choice;
    for (uint32_t at = 0; at < module->definitions.count; at++)
        CLI_TRY(cli_model_for(job->cli, which, module->ir,
                              &module->ir->globals.items[module->definitions.globals[at]],
                              &choice));
    CLI_TRY(cli_model_for(job->cli, which, module->ir, &module->ir->globals.items[job->entry],
                          &choice));
    job->report.timings[which] =
        (struct run_timing){.target = choice.model->target->name,
                            .reason = cli_named_target_count(job->cli) ? NULL : choice.reason};
    return EXIT_DONE;
}

/* The core is that of main's target, whichever function runs first. */
static enum exit_status make_program(struct run_job *job, uint32_t which)
{
    struct pricing *pricing = ARENA_NEW(job->cli->arena, struct pricing);
    *pricing = (struct pricing){job, which};
    CLI_TRY(choose_targets(job, which));
    struct program *program = job->programs[which] = program_new(
        job->cli->arena, (struct program_source){job->module.ir, false, pricing, load_function});
    const struct routine *main = NULL;
    ircost_error error;
    CLI_TRY(cli_check_module(&job->module, program_routine(program, job->entry, &main, &error),
                             &error));
    (void)timed_program_of(program, main);
    return EXIT_DONE;
}

static enum exit_status choose_route(struct run_job *job)
{
    const struct job_settings *settings = job->settings;
    struct run_report *report = &job->report;
    ircost_error error;
    CLI_TRY(
        cli_check_module(&job->module, import_all_globals(job->module.importer, &error), &error));
    if (settings->interprets || settings->stubs.count)
        report->interpreted =
            settings->interprets ? "--interpret asks for that" : "--stub needs that";
    else
        report->interpreted = native_obstacle(job->cli->arena, job->module.ir);
    return report->interpreted ? resolve_externals(&job->module, RUN_IMPORTS, settings->stubs,
                                                   false, &report->assumptions)
                               : EXIT_DONE;
}

static enum exit_status prepare(struct run_job *job)
{
    struct arena *arena = job->cli->arena;
    const struct open_module *module = &job->module;
    CLI_TRY(choose_route(job));
    job->bodies = ARENA_ARRAY(arena, struct ir_function *, module->ir->globals.count);
    job->entry = IR_NONE;
    for (uint32_t at = 0; at < module->definitions.count; at++) {
        uint32_t global = module->definitions.globals[at];
        CLI_TRY(cli_import_function(module, arena, global, &job->bodies[global]));
        if (!strcmp(module->ir->globals.items[global].name, "main"))
            job->entry = global;
    }
    if (job->entry == IR_NONE)
        return cli_fail(job->cli,
                        "%s: there is no function 'main'; add the file that has it, or cost "
                        "another function with 'ircost paths --entry'",
                        module->name);
    uint32_t count = job->report.timing_count = MAX(cli_named_target_count(job->cli), 1);
    job->report.timings = ARENA_ARRAY(arena, struct run_timing, count);
    job->programs = ARENA_ARRAY(arena, struct program *, count);
    for (uint32_t which = 0; which < count; which++)
        CLI_TRY(make_program(job, which));
    CLI_TRY(set_stack_sources(module, job->programs, &job->facts, limits_stack(job)));
    return find_region(job);
}

/* The first file's, without its folder or extension, so that moving it changes nothing. */
static const char *program_name(struct arena *arena, const char *operand)
{
    const char *name = base_name(operand), *dot = strrchr(name, '.');
    size_t length = dot ? (size_t)(dot - name) : strlen(name);
    return length && *name != '-' ? arena_copy_text(arena, name, length) : "program";
}

enum exit_status open_job(struct run_job *job)
{
    struct cli *cli = job->cli;
    const word_list *arguments = &job->settings->arguments;
    CLI_TRY(read_with_regions(job));
    job->report.file = job->module.name;
    VECTOR_PUSH(cli->arena, job->command_line, program_name(cli->arena, cli->operands.items[0]));
    for (uint32_t at = 0; at < arguments->count; at++)
        VECTOR_PUSH(cli->arena, job->command_line, arguments->items[at]);
    enum exit_status status = prepare(job);
    if (status != EXIT_DONE)
        cli_close_module(&job->module);
    return status;
}
