/* `ircost query`. */
#include "cli/input/choice.h"
#include "report/target/answers.h"

struct settings {
    uint64_t lanes;
    bool optsize, minsize, explain, strict;
};

static const struct cli_option options[] = {
    {"vf", OPTION_NUMBER, offsetof(struct settings, lanes), "N",
     "widen the query's types to N times the lanes", 0},
    {"optsize", OPTION_FLAG, offsetof(struct settings, optsize), NULL, "as at -Os", 0},
    {"minsize", OPTION_FLAG, offsetof(struct settings, minsize), NULL, "as at -Oz", 0},
    {"explain", OPTION_FLAG, offsetof(struct settings, explain), NULL,
     "show how the type is legalized, and the target's rows", 0},
    {"strict", OPTION_FLAG, offsetof(struct settings, strict), NULL,
     "exit with 3 if an operation has no price", 0},
    {0},
};

static enum exit_status ask(struct cli *cli, const struct settings *settings, uint32_t target,
                            struct answered *answered)
{
    enum size_level level = settings->optsize ? SIZE_OPTSIZE : SIZE_NORMAL;
    struct choice choice;
    ircost_error error;
    CLI_TRY(cli_check(cli, cli_named_target(cli, target, NULL, &choice, &error), &error));
    answered->model = choice.model;
    CLI_TRY(
        cli_check(cli,
                  query_answer(cli->arena, choice.model, answered->query, (uint32_t)settings->lanes,
                               settings->minsize ? SIZE_MINSIZE : level, &answered->answer, &error),
                  &error));
    if (source_has_price(answered->answer.cost.source))
        return EXIT_DONE;
    cli_warn(cli, "'%s' has no price on %s: it is %s", answered->query, choice.model->target->name,
             source_name(answered->answer.cost.source));
    return settings->strict ? EXIT_EXCEEDED : EXIT_DONE;
}

static enum exit_status run(struct cli *cli, const void *given)
{
    const struct settings *settings = given;
    uint32_t targets = cli_named_target_count(cli);
    if (!targets)
        return cli_fail(cli,
                        "a query has no triple to choose a target by; give --cpu NAME, "
                        "--cpu native or --target-file FILE ('ircost targets' lists the names)");
    if (!settings->lanes || settings->lanes > MAX_VECTOR_LANES)
        return cli_usage(cli, "--vf takes a number of lanes from 1 to %d", MAX_VECTOR_LANES);
    uint32_t count = cli->operands.count * targets;
    struct answered *answers = ARENA_ARRAY(cli->arena, struct answered, count);
    enum exit_status status = EXIT_DONE;
    for (uint32_t i = 0; i < count && status != EXIT_FAILED; i++) {
        answers[i].query = cli->operands.items[i / targets];
        status = worse_status(status, ask(cli, settings, i % targets, &answers[i]));
    }
    if (status == EXIT_FAILED)
        return status;
    struct text out = {.arena = cli->arena};
    if (cli->format == FORMAT_JSON)
        answers_write_json(&out, answers, count);
    else
        answers_write_text(&out, answers, count, settings->explain, cli_terminal(cli).width);
    return worse_status(status, cli_print(cli, &out));
}

const struct command command_query = {
    .name = "query",
    .summary = "cost of an operation or a pattern that is in no IR",
    .operands = "QUERY... --cpu NAME",
    .description =
        "A QUERY is an operation and its type, spelled as in the IR and with constant operands if "
        "any; or a pattern and its types; or a GEP with its indices and the kind of its user. "
        "Latency and throughput are cycles.",
    .example = "ircost query --cpu znver3,neoverse-n1 'fdiv double' 'udiv i32 7' 'zext i8 to i32'\n"
               "ircost query --cpu skylake 'llvm.ctpop i64' --vf 4 --explain\n"
               "ircost query --cpu neoverse-n1 'add(zext(a:U), zext(b:U)) <8 x i16> <8 x i8>'\n"
               "ircost query --cpu skylake 'getelementptr {i32, [8 x i64]}, 0, 1, %i for load'",
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .shared = TAKES_TARGETS,
    .formats = FORMAT_BIT(JSON),
    .options = options,
    .settings_size = sizeof(struct settings),
    .defaults = &(const struct settings){.lanes = 1},
    .run = run,
};
