/* Options are "--name value", "--name=value", "-x value" or "-xvalue", anywhere among the
 * operands. Names are never abbreviated, so adding an option cannot break a script. */
#include "cli/shell/options.h"

#include "cli/shell/overwrite.h"
#include "support/cost.h"
#include "target/nearest.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static const char *const format_names[FORMAT_COUNT] = {
    [FORMAT_TEXT] = "text",     [FORMAT_JSON] = "json",         [FORMAT_CSV] = "csv",
    [FORMAT_HTML] = "html",     [FORMAT_MARKDOWN] = "markdown", [FORMAT_CALLGRIND] = "callgrind",
    [FORMAT_FOLDED] = "folded", [FORMAT_REMARKS] = "remarks",
};

static bool offers_format(const struct command *command, unsigned format)
{
    return format == FORMAT_TEXT || (command->formats >> format & 1);
}

static const char *format_choices(struct cli *cli)
{
    struct text choices = {.arena = cli->arena};
    for (unsigned format = 0; format < FORMAT_COUNT; format++)
        if (offers_format(cli->command, format))
            text_format(&choices, "%s%s", choices.length ? "|" : "", format_names[format]);
    return choices.chars;
}

static enum format chosen_format(const struct command *command, unsigned choice)
{
    unsigned format = 0;
    for (; choice; choice--)
        while (!offers_format(command, ++format))
            ;
    return (enum format)format;
}

static void bind_option(struct cli *cli, struct option_set *set, void *field,
                        struct cli_option option)
{
    VECTOR_PUSH(cli->arena, set->options, (struct bound_option){.option = option, .field = field});
}

static void bind_shared(struct cli *cli, struct option_set *set)
{
    unsigned shared = cli->command->shared;
    bool several = shared & TAKES_TARGETS;
    if (several || (shared & TAKES_TARGET)) {
        bind_option(cli, set, &cli->cpus,
                    (struct cli_option){"cpu", OPTION_WORDS, 0, several ? "NAME,..." : "NAME",
                                        "the processor; 'ircost targets' lists them", 0});
        bind_option(cli, set, &cli->target_files,
                    (struct cli_option){"target-file", OPTION_LIST, 0, "FILE",
                                        "read the processor's description from a file", 0});
    }
    if (shared & TAKES_SOURCE)
        bind_option(cli, set, &cli->build_targets,
                    (struct cli_option){"build-target", OPTION_WORDS, 0, "NAME,...",
                                        "of a compilation database, only these CMake targets", 0});
    if (cli->command->formats)
        bind_option(cli, set, &set->format_choice,
                    (struct cli_option){"format", OPTION_CHOICE, 0, format_choices(cli),
                                        "the form of the output (default: text)", 0});
    if (shared & TAKES_OUTPUT)
        bind_option(cli, set, (void *)&cli->output,
                    (struct cli_option){"output", OPTION_TEXT, 0, "FILE",
                                        "write to this file, whole or not at all", 'o'});
    if (shared & TAKES_JOBS)
        bind_option(cli, set, &cli->jobs,
                    (struct cli_option){"jobs", OPTION_NUMBER, 0, "N",
                                        "run N processes at once (default: all cores)", 'j'});
    bind_option(cli, set, &set->help,
                (struct cli_option){"help", OPTION_FLAG, 0, NULL, "show this help", 'h'});
}

void options_bind(struct cli *cli, void *settings, struct option_set *set)
{
    for (const struct cli_option *option = cli->command->options; option && option->name; option++)
        bind_option(cli, set, (char *)settings + option->offset, *option);
    bind_shared(cli, set);
}

/* The place of a word among choices such as "speed|size"; -1 if it is none of them. */
static int find_choice(const char *choices, const char *word)
{
    size_t length = strlen(word);
    for (int place = 0; *choices; place++) {
        size_t choice_length = strcspn(choices, "|");
        if (choice_length == length && strncasecmp(choices, word, length) == 0)
            return place;
        choices += choice_length + (choices[choice_length] != '\0');
    }
    return -1;
}

/* Blanks come from lists such as "a, b", and a CR from a script saved on Windows. */
static const char *trimmed(struct arena *arena, const char *text, size_t length)
{
    static const char blanks[] = " \t\r\n";
    size_t start = MIN(strspn(text, blanks), length);
    while (length > start && strchr(blanks, text[length - 1]))
        length--;
    return arena_copy_text(arena, text + start, length - start);
}

static enum exit_status store_number(struct cli *cli, struct bound_option *bound, const char *value)
{
    char *end = NULL;
    errno = 0;
    unsigned long long number = strtoull(value, &end, 10);
    if (*value < '0' || *value > '9' || *end || errno)
        return cli_usage(cli, "--%s takes a whole number, not '%s'", bound->option.name, value);
    *(uint64_t *)bound->field = number;
    return EXIT_DONE;
}

static enum exit_status store_word(struct cli *cli, struct bound_option *bound, const char *word)
{
    const struct cli_option *option = &bound->option;
    if (option->kind != OPTION_CHOICE) {
        if (!*word && option->kind != OPTION_ARGUMENTS)
            return cli_usage(cli, "--%s has an empty value", option->name);
        VECTOR_PUSH(cli->arena, *(word_list *)bound->field, word);
        return EXIT_DONE;
    }
    int place = find_choice(option->value, word);
    if (place < 0)
        return cli_usage(cli, "--%s takes %s, not '%s'", option->name, option->value, word);
    *(unsigned *)bound->field = (unsigned)place;
    return EXIT_DONE;
}

static enum exit_status store_value(struct cli *cli, struct bound_option *bound, const char *value)
{
    switch (bound->option.kind) {
    case OPTION_TEXT:
        *(const char **)bound->field = value;
        return EXIT_DONE;
    case OPTION_NUMBER:
        return store_number(cli, bound, trimmed(cli->arena, value, strlen(value)));
    case OPTION_WORDS:
    case OPTION_PAIR:
        for (const char *comma; (comma = strchr(value, ',')) != NULL; value = comma + 1)
            CLI_TRY(store_word(cli, bound, trimmed(cli->arena, value, (size_t)(comma - value))));
        return store_word(cli, bound, trimmed(cli->arena, value, strlen(value)));
    case OPTION_CHOICE:
        return store_word(cli, bound, trimmed(cli->arena, value, strlen(value)));
    default:
        return store_word(cli, bound, value);
    }
}

/* Sets *value to the part of the argument after the option's name, if there is one. */
static struct bound_option *find_option(struct option_set *set, const char *argument,
                                        const char **value)
{
    bool is_long = argument[1] == '-';
    size_t length = strcspn(argument + 2, "=");
    for (uint32_t i = 0; i < set->options.count; i++) {
        const struct cli_option *option = &set->options.items[i].option;
        if (is_long && strlen(option->name) == length &&
            strncmp(option->name, argument + 2, length) == 0)
            *value = argument[2 + length] ? argument + 3 + length : NULL;
        else if (!is_long && option->letter == argument[1])
            *value = argument[2] ? argument + 2 : NULL;
        else
            continue;
        return &set->options.items[i];
    }
    return NULL;
}

static enum exit_status refuse_option(struct cli *cli, const struct option_set *set,
                                      const char *argument)
{
    const char *name = argument + strspn(argument, "-");
    struct nearest nearest = nearest_to((struct word){name, strcspn(name, "=")});
    for (uint32_t i = 0; i < set->options.count; i++)
        nearest_offer(&nearest, word_of(set->options.items[i].option.name));
    if (argument[1] != '-' && (cli->command->shared & TAKES_SOURCE))
        return cli_usage(cli, "unknown option '%s'; flags for the compiler go after --", argument);
    if (nearest.best.length)
        return cli_usage(cli, "unknown option '%s'; did you mean '--%.*s'?", argument,
                         WORD_ARGUMENTS(nearest.best));
    return cli_usage(cli, "unknown option '%s'", argument);
}

/* Moves *cursor to the last argument that the option uses. */
static enum exit_status parse_option(struct cli *cli, struct option_set *set, char ***cursor)
{
    const char *argument = **cursor;
    const char *value = NULL;
    struct bound_option *bound = find_option(set, argument, &value);
    if (!bound)
        return refuse_option(cli, set, argument);
    if (bound->option.kind == OPTION_FLAG) {
        if (value)
            return cli_usage(cli, "--%s takes no value", bound->option.name);
        *(bool *)bound->field = true;
        return EXIT_DONE;
    }
    if (!value)
        value = *++*cursor;
    if (!value)
        return cli_usage(cli, "--%s needs a value: %s", bound->option.name, bound->option.value);
    CLI_TRY(store_value(cli, bound, value));
    if (bound->option.kind != OPTION_PAIR)
        return EXIT_DONE;
    const word_list *pair = bound->field;
    if (pair->count == 1 && (*cursor)[1] && (*cursor)[1][0] != '-')
        CLI_TRY(store_word(cli, bound, *++*cursor));
    if (pair->count != 2)
        return cli_usage(cli, "--%s takes two values: %s", bound->option.name, bound->option.value);
    return EXIT_DONE;
}

static enum exit_status check_line(struct cli *cli)
{
    const struct command *command = cli->command;
    if (cli->operands.count < command->least_operands)
        return cli_usage(cli, "too few operands; usage: ircost %s %s", command->name,
                         command->operands);
    if (cli->operands.count > command->most_operands)
        return cli_usage(cli, "unexpected operand '%s'; usage: ircost %s %s",
                         cli->operands.items[command->most_operands], command->name,
                         command->operands);
    if (!(command->shared & TAKES_TARGETS) && cli->cpus.count + cli->target_files.count > 1)
        return cli_usage(cli, "'%s' takes one --cpu or --target-file", command->name);
    if (!cli->jobs)
        return cli_usage(cli, "--jobs must be at least 1");
    return cli_watch_output(cli);
}

enum exit_status options_parse(struct cli *cli, struct option_set *set, char **arguments)
{
    long cores = cli->command->shared & TAKES_JOBS ? sysconf(_SC_NPROCESSORS_ONLN) : 1;
    cli->jobs = cores > 0 ? (uint64_t)cores : 1;
    word_list *rest = NULL; /* what follows "--" */
    for (; *arguments && !set->help; arguments++) {
        const char *argument = *arguments;
        if (rest)
            VECTOR_PUSH(cli->arena, *rest, argument);
        else if (strcmp(argument, "--") == 0)
            rest = (cli->command->shared & TAKES_SOURCE) && cli->operands.count
                       ? &cli->compiler_flags
                       : &cli->operands;
        else if (argument[0] == '-' && argument[1])
            CLI_TRY(parse_option(cli, set, &arguments));
        else
            VECTOR_PUSH(cli->arena, cli->operands, argument);
    }
    cli->format = chosen_format(cli->command, set->format_choice);
    return set->help ? EXIT_DONE : check_line(cli);
}
