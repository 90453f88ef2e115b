/* From a command line to a command's run(). */
#include "cli/shell/options.h"
#include "cli/shell/output.h"
#include "target/nearest.h"
#include "llvm/read/read.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#define COMMAND(name) extern const struct command command_##name;
#include "commands.def"
#undef COMMAND

static const struct command *const commands[] = {
#define COMMAND(name) &command_##name,
#include "commands.def"
#undef COMMAND
    NULL,
};

struct invocation {
    struct cli cli;
    char **arguments; /* after the program's name */
    enum exit_status status;
};

static enum exit_status run_command(struct cli *cli, char **arguments, bool help)
{
    const struct command *command = cli->command;
    void *settings = arena_array(cli->arena, 1, command->settings_size + 1);
    if (command->defaults)
        memcpy(settings, command->defaults, command->settings_size);
    struct option_set set = {.help = help};
    options_bind(cli, settings, &set);
    CLI_TRY(options_parse(cli, &set, arguments));
    if (!set.help)
        return command->run(cli, settings);
    struct text out = {.arena = cli->arena};
    help_write_command(&out, command, &set);
    return cli_print(cli, &out);
}

static enum exit_status print_manual(struct cli *cli)
{
    struct text out = {.arena = cli->arena};
    manual_begin(&out);
    for (const struct command *const *command = commands; *command; command++) {
        struct option_set set = {0};
        cli->command = *command;
        options_bind(cli, arena_array(cli->arena, 1, cli->command->settings_size + 1), &set);
        manual_add_command(&out, cli->command, &set);
    }
    manual_end(&out);
    return cli_print(cli, &out);
}

static enum exit_status refuse_command(struct cli *cli, const char *word)
{
    struct nearest nearest = nearest_to(word_of(word));
    for (const struct command *const *command = commands; *command; command++)
        nearest_offer(&nearest, word_of((*command)->name));
    if (nearest.best.length)
        return cli_usage(cli, "'%s' is not a command; did you mean '%.*s'?", word,
                         WORD_ARGUMENTS(nearest.best));
    if (access(word, F_OK) == 0)
        return cli_usage(cli, "'%s' is not a command; did you mean 'ircost cost %s'?", word, word);
    return cli_usage(cli, "'%s' is not a command", word);
}

static enum exit_status dispatch(struct cli *cli, char **arguments)
{
    struct text out = {.arena = cli->arena};
    const char *word = arguments[0] ? arguments[0] : "";
    bool help = strcmp(word, "help") == 0 || strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
    if (help && arguments[1]) {
        word = *++arguments;
    } else if (help || !arguments[0]) {
        help_write_overview(&out, commands);
        if (help)
            return cli_print(cli, &out);
        (void)write_all(STDERR_FILENO, out.chars, out.length);
        return EXIT_USAGE;
    }
    if (help && strcmp(word, "--man") == 0)
        return print_manual(cli);
    if (strcmp(word, "--version") == 0) {
        text_format(&out, "ircost %s (LLVM %u, %s Z3)\n", IRCOST_VERSION_STRING,
                    llvm_major_version(), IRCOST_HAVE_Z3 ? "with" : "without");
        return cli_print(cli, &out);
    }
    for (const struct command *const *command = commands; *command; command++)
        if (strcmp((*command)->name, word) == 0) {
            cli->command = *command;
            return run_command(cli, arguments + 1, help);
        }
    return refuse_command(cli, word);
}

static ircost_status run_guarded(void *context)
{
    struct invocation *invocation = context;
    invocation->status = dispatch(&invocation->cli, invocation->arguments);
    return IRCOST_OK;
}

static void prepare_process(void)
{
    /* A closed pipe and a file size limit then fail the write, which is reported. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    /* If the parent left it ignored, no child could be waited for. */
    (void)signal(SIGCHLD, SIG_DFL);
    /* The next file to be opened would take the place of a closed stream, and get its text. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            (void)open("/dev/null", O_RDONLY);
}

enum exit_status cli_main(int count, char **arguments)
{
    prepare_process();
    struct invocation invocation = {.cli.arena = arena_new(), .arguments = arguments + (count > 0)};
    struct arena *arena = invocation.cli.arena;
    if (!arena || arena_guard(arena, run_guarded, &invocation, NULL) != IRCOST_OK) {
        static const char message[] = "ircost: error: out of memory\n";
        (void)write_all(STDERR_FILENO, message, sizeof message - 1);
        invocation.status = EXIT_FAILED;
    }
    arena_free(arena);
    return invocation.status;
}
