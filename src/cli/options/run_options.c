#include "cli/options/run_options.h"

#include "cli/input/choice.h"
#include "paths/naming.h"
#include "paths/parting.h"
#include "report/paths/paths.h"
#include "llvm/mark/instrument.h"
#include "llvm/mark/klee_runtime.h"

static ircost_status load_function(void *context, uint32_t global,
                                   const struct ir_function **function, const struct model **model,
                                   ircost_error *error)
{
    struct session *session = context;
    const struct ir_module *module = session->module.ir;
    struct ir_function *body = NULL;
    struct choice choice;
    if (cli_import_function(&session->module, session->cli->arena, global, &body) != EXIT_DONE ||
        cli_model(session->cli, module, &module->globals.items[global], &choice) != EXIT_DONE) {
        session->reported = true;
        return fail_with(error, IRCOST_BAD_INPUT, "a function cannot be priced");
    }
    *function = body;
    *model = choice.model;
    if (!session->set.target)
        session->set.target = choice.model->target->name;
    return IRCOST_OK;
}

enum exit_status check_session(struct session *session, ircost_status status,
                               const ircost_error *error)
{
    return session->reported ? EXIT_FAILED : cli_check_module(&session->module, status, error);
}

enum exit_status open_session(struct session *session, word_list files, bool from_klee)
{
    const struct run_settings *settings = session->settings;
    if (!settings->max_steps || !settings->max_depth || !settings->max_memory)
        return cli_usage(session->cli,
                         "--max-steps, --max-depth and --max-memory must be at least 1");
    unsigned options =
        IMPORT_LOCATIONS | (session->set.origin == FROM_COUNTS ? 0 : IMPORT_INITIALIZERS);
    CLI_TRY(cli_read_module(session->cli, files,
                            options | (session->set.goal == GOAL_WORST ? OPEN_KEEP_PARTS : 0),
                            &session->module));
    ircost_error error;
    word_list assumptions = {0};
    enum exit_status status =
        session->set.origin == FROM_COUNTS
            ? check_session(session, import_all_globals(session->module.importer, &error), &error)
            : resolve_externals(&session->module, options, settings->stubs, true, &assumptions);
    for (uint32_t at = 0; at < assumptions.count; at++)
        count_note(session->cli->arena, &session->set.assumptions, "%s", assumptions.items[at]);
    if (status != EXIT_DONE) {
        cli_close_module(&session->module);
        return status;
    }
    if (from_klee)
        set_klee_runtime_aside(session->module.ir);
    session->set.file = session->module.name;
    session->set.program =
        program_new(session->cli->arena,
                    (struct program_source){session->module.ir, from_klee, session, load_function});
    if (settings->metric != METRICS)
        session->set.ranked_by = (enum metric)settings->metric;
    return EXIT_DONE;
}

enum exit_status start_session(struct session *session, const char *entry)
{
    const struct run_settings *settings = session->settings;
    if (settings->entry || !entry)
        entry = settings->entry ? settings->entry : "main";
    struct cli *cli = session->cli;
    uint32_t global = find_entry(cli->arena, session->module.ir, entry);
    if (global == IR_NONE)
        return cli_fail(cli,
                        "%s: no function '%s' is defined; name one with --entry (it defines %s)",
                        session->module.name, entry, list_entries(cli->arena, session->module.ir));
    struct run_limits limits =
        run_limits_of(settings->max_steps, settings->max_depth, settings->max_memory);
    const struct routine *routine = NULL;
    struct machine *machine = NULL;
    ircost_error error;
    CLI_TRY(check_session(session, program_routine(session->set.program, global, &routine, &error),
                          &error));
    CLI_TRY(check_session(
        session, machine_new(session->set.program, global, limits, &machine, &error), &error));
    session->entry = routine->function;
    session->set.entry = takes_command_line(session->entry) ? NULL : session->entry;
    session->replayer = replayer_new(machine);
    return EXIT_DONE;
}

static enum exit_status find_named(struct session *session, const char *id,
                                   const struct path **path)
{
    struct arena *arena = session->cli->arena;
    *path = find_path(&session->set, id);
    if (*path)
        return EXIT_DONE;
    return cli_fail(session->cli, "there is no path '%s'%s", id,
                    session->set.paths.count
                        ? arena_format(arena, "; one that there is has the id %s",
                                       path_id(arena, session->set.paths.items))
                        : "");
}

static enum exit_status compare_named(struct session *session)
{
    const word_list *ids = &session->settings->compared;
    const struct path *paths[2];
    if (ids->count != 2)
        return cli_usage(session->cli, "--compare takes two paths, once");
    for (unsigned side = 0; side < 2; side++)
        CLI_TRY(find_named(session, ids->items[side], &paths[side]));
    ircost_error error;
    struct comparison *comparison = compare_lines(session->set.program, paths);
    session->set.comparison = comparison;
    return session->replayer
               ? check_session(session, find_parting(session->replayer, comparison, &error), &error)
               : EXIT_DONE;
}

static enum exit_status contrast_extremes(struct session *session)
{
    struct path_set *set = &session->set;
    enum format format = session->cli->format;
    ircost_error error;
    if (!session->replayer || set->goal == GOAL_SECRET || format == FORMAT_CSV ||
        format == FORMAT_CALLGRIND)
        return EXIT_DONE;
    return check_session(session, find_contrast(session->replayer, set, &set->contrast, &error),
                         &error);
}

static enum exit_status trace_for_page(struct session *session, struct paths_view *view)
{
    ircost_error error;
    path_list paths = paths_to_detail(session->cli->arena, view);
    return check_session(session, trace_paths(session->replayer, paths, &view->traces, &error),
                         &error);
}

enum exit_status report_session(struct session *session)
{
    struct cli *cli = session->cli;
    struct paths_view view = {
        .set = &session->set, .top = session->settings->top, .width = cli_terminal(cli).width};
    struct text out = {.arena = cli->arena};
    if (!session->set.target)
        session->set.target = "no target";
    if (session->replayer)
        list_libraries(session->replayer->machine, &session->set);
    rank_paths(cli->arena, &session->set);
    if (session->settings->closely)
        CLI_TRY(find_named(session, session->settings->closely, &view.closely));
    if (session->settings->compared.count)
        CLI_TRY(compare_named(session));
    else if (!view.closely)
        CLI_TRY(contrast_extremes(session));
    if (cli->format == FORMAT_HTML && session->replayer)
        CLI_TRY(trace_for_page(session, &view));
    if (cli->format == FORMAT_JSON)
        write_paths_json(&out, &view);
    else if (cli->format == FORMAT_CSV)
        write_paths_csv(&out, &view);
    else if (cli->format == FORMAT_HTML)
        write_paths_html(&out, &view);
    else if (cli->format == FORMAT_CALLGRIND)
        write_paths_callgrind(&out, &view);
    else
        write_paths_text(&out, &view);
    return cli_write_output(cli, cli->output, text_string(&out), out.length);
}

enum exit_status lay_out_counts(const struct open_module *module, struct counts_layout *layout)
{
    struct cli *cli = module->cli;
    if (is_instrumented(loaded_llvm_module(module->loaded)))
        return cli_fail(
            cli, "%s: the module is instrumented already; give the one that it was made from",
            module->name);
    struct arena *scratch = arena_new_child(cli->arena);
    for (uint32_t index = 0; index < module->definitions.count; index++) {
        struct ir_function *function = NULL;
        CLI_TRY(
            cli_import_function(module, scratch, module->definitions.globals[index], &function));
        counts_add_function(cli->arena, layout, function);
        arena_reset(scratch);
    }
    return EXIT_DONE;
}
