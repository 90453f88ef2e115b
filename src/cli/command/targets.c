/* ircost targets: lists, shows, checks and compares targets. */
#include "report/target/targets.h"
#include "cli/input/choice.h"
#include "format/terminal.h"
#include "report/target/target_diff.h"
#include "target/source_file.h"
#include "target/writer.h"

#include <sys/stat.h>

/* An operand is a target's name, unless it looks like a file's or only a file has it. */
static ircost_status load_operand(struct cli *cli, const char *operand,
                                  const struct target **target, ircost_error *error)
{
    if (strchr(operand, '/') || has_suffix(operand, TARGET_SUFFIX))
        return target_load_file(cli->arena, operand, target, error);
    const struct target_entry *entry;
    ircost_status status =
        registry_find(cli->arena, cli_registry(cli), operand, NULL, &entry, error);
    struct stat file;
    if (status == IRCOST_OK)
        return target_load(cli->arena, entry, target, error);
    return stat(operand, &file) == 0 ? target_load_file(cli->arena, operand, target, error)
                                     : status;
}

static enum exit_status load(struct cli *cli, const char *operand, const struct target **target)
{
    ircost_error error;
    ircost_status status = load_operand(cli, operand, target, &error);
    (void)cli_check(cli, status, &error);
    return status == IRCOST_OK ? EXIT_DONE : EXIT_FAILED;
}

static enum exit_status list(struct cli *cli, struct text *out)
{
    if (cli->format == FORMAT_JSON)
        write_registry_json(out, cli_registry(cli));
    else
        write_registry_text(out, cli_registry(cli), cli_terminal(cli).width);
    return EXIT_DONE;
}

static enum exit_status show(struct cli *cli, struct text *out)
{
    const struct target *target;
    CLI_TRY(load(cli, cli->operands.items[1], &target));
    const char *pattern = cli->operands.count > 2 ? cli->operands.items[2] : NULL;
    bool *wanted = ARENA_ARRAY(cli->arena, bool, target->shape_count);
    callee_list callees = target_callees(cli->arena, target, pattern);
    bool any = !pattern || callees.count;
    for (uint32_t i = 0; i < target->shape_count; i++) {
        wanted[i] = shape_matches(&target->shapes[i], pattern);
        any |= wanted[i];
    }
    if (!any)
        return cli_fail(cli,
                        "%s has no rows for '%s'; name an operation, such as fdiv, or a shape with "
                        "* for any text. 'ircost query' prices what is composed",
                        target->name, pattern);
    if (cli->format == FORMAT_JSON) {
        write_target_json(out, target, wanted, &callees);
        return EXIT_DONE;
    }
    struct text file = {.arena = cli->arena};
    if (!pattern) {
        target_write_settings(&file, target);
        write_core_defaults(&file, target);
    }
    target_write_rows(&file, target, wanted, false);
    target_write_callees(&file, target, &callees, false);
    terminal_add_lines(out, text_string(&file));
    return EXIT_DONE;
}

static enum exit_status check(struct cli *cli, struct text *out)
{
    struct json json = {.out = out};
    bool as_json = cli->format == FORMAT_JSON;
    if (as_json) {
        json_begin_report(&json);
        json_begin_array(&json, "targets");
    }
    enum exit_status status = EXIT_DONE;
    for (uint32_t i = 1; i < cli->operands.count; i++) {
        const struct target *target;
        if (load(cli, cli->operands.items[i], &target) != EXIT_DONE) {
            status = EXIT_FAILED;
            continue;
        }
        gap_list gaps = find_gaps(cli->arena, model_new(cli->arena, target));
        if (as_json)
            put_target_gaps(&json, target, &gaps);
        else
            write_target_gaps_text(out, target, &gaps, cli_terminal(cli).width);
    }
    if (as_json) {
        json_end_array(&json);
        json_end_object(&json);
    }
    return status;
}

static enum exit_status diff(struct cli *cli, struct text *out)
{
    const struct target *first;
    const struct target *second;
    CLI_TRY(load(cli, cli->operands.items[1], &first));
    CLI_TRY(load(cli, cli->operands.items[2], &second));
    struct target_diff found = target_diff_find(
        cli->arena, first, second, cli->operands.count > 3 ? cli->operands.items[3] : NULL);
    if (cli->format == FORMAT_JSON)
        target_diff_write_json(out, &found);
    else
        target_diff_write_text(out, &found, cli_terminal(cli).width);
    return EXIT_DONE;
}

static const struct {
    const char *name, *operands;
    uint32_t least, most;
    enum exit_status (*run)(struct cli *cli, struct text *out);
} actions[] = {
    {"list", "nothing more", 0, 0, list},
    {"show", "TARGET [SHAPE]", 1, 2, show},
    {"check", "TARGET...", 1, ANY_NUMBER, check},
    {"diff", "TARGET TARGET [SHAPE]", 2, 3, diff},
};

static enum exit_status run(struct cli *cli, const void *settings)
{
    (void)settings;
    const char *name = cli->operands.count ? cli->operands.items[0] : "list";
    uint32_t given = cli->operands.count ? cli->operands.count - 1 : 0;
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        if (strcmp(name, actions[i].name) != 0)
            continue;
        if (given < actions[i].least || given > actions[i].most)
            return cli_usage(cli, "'targets %s' takes %s", name, actions[i].operands);
        struct text out = {.arena = cli->arena};
        enum exit_status status = actions[i].run(cli, &out);
        return out.length ? worse_status(status, cli_print(cli, &out)) : status;
    }
    return cli_usage(cli, "'%s' is not an action; expected list, show, check or diff", name);
}

const struct command command_targets = {
    .name = "targets",
    .summary = "list, show, check and compare targets",
    .operands = "[list | show TARGET [SHAPE] | check TARGET... | diff TARGET TARGET [SHAPE]]",
    .description =
        "A TARGET is a name or a file. A SHAPE is an operation, such as fdiv, or a shape or an "
        "intrinsic's name with * "
        "for any text.\n"
        "show prints a target with all that it inherits and includes, as one file. check reports "
        "errors, and the operations that have no price. diff shows the settings, core facts "
        "and rows that differ.\n"
        "Targets are found in the folders of IRCOST_TARGET_PATH, then in "
        "$XDG_DATA_HOME/ircost/targets, then among those that ship with ircost.",
    .example = "ircost targets\n"
               "ircost targets show znver3 fdiv\n"
               "ircost targets diff skylake znver3 'udiv(a, b)'\n"
               "ircost targets check examples/tiny16.target",
    .most_operands = ANY_NUMBER,
    .formats = FORMAT_BIT(JSON),
    .options = (const struct cli_option[]){{0}},
    .run = run,
};
