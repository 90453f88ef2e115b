/* `ircost klee`. A test that cannot be read, or is not this program's, gets a message and makes the
 * exit status 1; the other paths are reported all the same. */
#include "paths/klee.h"
#include "cli/options/run_options.h"
#include "cli/shell/overwrite.h"

#include <string.h>
#include <unistd.h>

struct settings {
    struct run_settings run;
    const char *module;
};

static const struct cli_option options[] = {
    {"module", OPTION_TEXT, offsetof(struct settings, module), "FILE",
     "replay on this module instead of DIR/assembly.ll", 0},
    PATH_REPORT_OPTIONS,
    INTERPRETER_OPTIONS,
    {0},
};

static void note_outcome(struct path_set *set, struct arena *arena, const struct path *path)
{
    if (path->status >= PATH_TRUNCATED)
        count_note(arena, &set->cuts, "a path is %s", path_status_name(path->status));
}

/* Otherwise `ircost paths` may have written the tests. */
static bool is_klees_own(const struct session *session, const struct klee_folder *folder)
{
    return folder->has_log || session->set.program->source.from_klee;
}

static enum exit_status replay_tests(struct session *session, const struct klee_folder *folder,
                                     bool *refused)
{
    struct cli *cli = session->cli;
    for (const struct klee_test *test = folder->tests.items;
         test < folder->tests.items + folder->tests.count; test++) {
        struct feed *feed = ARENA_NEW(cli->arena, struct feed);
        ircost_error error;
        if (cli_check(cli, klee_read_test(cli->arena, test, feed, &error), &error) != EXIT_DONE) {
            count_note(cli->arena, &session->set.cuts, "a test could not be read");
            *refused = true;
            continue;
        }
        feed->has_environment = !is_klees_own(session, folder);
        struct path path;
        bool foreign = false;
        CLI_TRY(check_session(
            session,
            klee_replay(session->replayer, cli->arena, test, feed, &path, &foreign, &error),
            &error));
        if (foreign) {
            cli_fail(cli, "%s: the test does not match %s: %s", test->file, session->set.file,
                     path.reason);
            *refused = true;
        }
        note_outcome(&session->set, cli->arena, &path);
        VECTOR_PUSH(cli->arena, session->set.paths, path);
    }
    if (!folder->has_log)
        count_note(cli->arena, &session->set.assumptions,
                   "no test is missing, which only KLEE's info file could show");
    return EXIT_DONE;
}

static enum exit_status replay_folder(struct session *session, const struct klee_folder *folder)
{
    bool refused = false;
    session->set.cuts = folder->cuts;
    CLI_TRY(start_session(session, folder->entry));
    if (is_klees_own(session, folder))
        session->set.entry = NULL;
    CLI_TRY(replay_tests(session, folder, &refused));
    return worse_status(report_session(session), refused ? EXIT_FAILED : EXIT_DONE);
}

static enum exit_status protect_folder(struct cli *cli, const char *path,
                                       const struct klee_folder *folder)
{
    static const char *const logs[] = {"info", "messages.txt", "warnings.txt"};
    for (size_t index = 0; index < COUNT_OF(logs); index++)
        CLI_TRY(cli_protect_input(cli, arena_format(cli->arena, "%s/%s", path, logs[index])));
    for (uint32_t index = 0; index < folder->tests.count; index++) {
        const struct klee_test *test = &folder->tests.items[index];
        CLI_TRY(cli_protect_input(cli, test->error_file));
        CLI_TRY(cli_protect_input(cli, test->early_file));
    }
    return EXIT_DONE;
}

static enum exit_status open_file(struct session *session, const char *file, bool from_klee)
{
    return open_session(session, (word_list){.items = &file, .count = 1}, from_klee);
}

static enum exit_status open_assembly(struct session *session, const char *file)
{
    struct cli *cli = session->cli;
    if (access(file, F_OK) != 0)
        return cli_fail(cli, "%s: there is no such file; give the program with --module", file);
    enum exit_status status = open_file(session, file, true);
    if (status == EXIT_FAILED)
        cli_note(cli,
                 "LLVM %u does not read every constant expression that an older LLVM writes as "
                 "text, but it does read them as bitcode: give the bitcode that KLEE ran with "
                 "--module",
                 llvm_major_version());
    return status;
}

static enum exit_status run(struct cli *cli, const void *given)
{
    const struct settings *settings = given;
    const char *path = cli->operands.items[0];
    struct session session = {.cli = cli, .settings = &settings->run, .set = {.origin = FROM_KLEE}};
    struct klee_folder folder;
    ircost_error error;
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    path = arena_copy_text(cli->arena, path, length);
    CLI_TRY(cli_check(cli, klee_read_folder(cli->arena, path, &folder, &error), &error));
    CLI_TRY(protect_folder(cli, path, &folder));
    CLI_TRY(settings->module
                ? open_file(&session, settings->module, false)
                : open_assembly(&session, arena_format(cli->arena, "%s/assembly.ll", path)));
    enum exit_status status = replay_folder(&session, &folder);
    cli_close_module(&session.module);
    return status;
}

static const struct settings defaults = {.run = RUN_DEFAULTS};

const struct command command_klee = {
    .name = "klee",
    .summary = "the cost of each path that KLEE explored",
    .operands = "DIR",
    .description =
        "Replays each .ktest in KLEE's output folder, and ranks the paths by cost. KLEE's own "
        "checks are left out of the cost. With --module, paths that were found at -O0 are priced "
        "on the optimized program, or on one built for another processor.",
    .example = "ircost klee klee-last\n"
               "ircost klee klee-last --module program-O2.bc --cpu znver3\n"
               "ircost klee klee-last --compare test000001 test000009",
    .least_operands = 1,
    .most_operands = 1,
    .shared = TAKES_TARGET | TAKES_OUTPUT | TAKES_SOURCE,
    .formats = PATH_FORMATS,
    .options = options,
    .settings_size = sizeof(struct settings),
    .defaults = &defaults,
    .run = run,
};
