#include "cli/options/decide_options.h"

#include "cli/input/choice.h"
#include "cli/input/module_output.h"
#include "cli/work/pricing.h"
#include "report/advice/findings.h"
#include "support/strings.h"
#include "llvm/edit/rewrite.h"

#include <string.h>

#define FIELD(name) offsetof(struct deciding_settings, name)

const struct cli_option deciding_options[] = {
    {"goal", OPTION_CHOICE, FIELD(goal), "speed|size",
     "what to improve (default: size where a function is optsize, else speed)", 0},
    {"only", OPTION_WORDS, FIELD(only), "LIST",
     "any of inline, thread, speculate, addresses, vectorize, lsr and constants", 0},
    {"function", OPTION_TEXT, FIELD(function), "REGEX", "report only on functions that match", 0},
    {"accepted", OPTION_FLAG, FIELD(accepted_only), NULL, "report only what changes the code", 0},
#define THRESHOLD(id, name)                           \
    {name "-threshold",                               \
     OPTION_TEXT,                                     \
     FIELD(thresholds[THRESHOLD_##id]),               \
     "N",                                             \
     "in place of the target's `threshold " name "`", \
     0},
#include "target/threshold.def"
#undef THRESHOLD
    {0},
};

const struct deciding_settings deciding_defaults = {.goal = NO_GOAL};

static const int64_t largest_threshold = INT64_C(1000000000) * 1000;

static enum exit_status read_options(struct cli *cli, const struct deciding_settings *settings,
                                     struct rewrite_options *options)
{
    options->has_goal = settings->goal != NO_GOAL;
    options->goal = settings->goal == GOAL_SIZE ? GOAL_SIZE : GOAL_SPEED;
    ircost_error error;
    for (uint32_t i = 0; i < settings->only.count; i++)
        if (decisions_listed(settings->only.items[i], &options->only, &error) != IRCOST_OK)
            return cli_usage(cli, "--only: %s", error.message);
    for (unsigned i = 0; i < THRESHOLD_COUNT; i++) {
        const char *text = settings->thresholds[i];
        options->overrides[i] = text != NULL;
        const char *end = text;
        if (text && (!thousandths_parse(&end, &options->thresholds[i]) || *end ||
                     options->thresholds[i] >= largest_threshold))
            return cli_usage(cli, "a threshold is '%s'; expected a number such as 24 or 0.5", text);
    }
    return EXIT_DONE;
}

static ircost_status model_for(void *cli, const struct ir_module *module,
                               const struct ir_global *function, const struct model **model,
                               ircost_error *error)
{
    struct choice choice;
    TRY(cli_choose_target(cli, 0, module, function, &choice, error));
    *model = choice.model;
    return IRCOST_OK;
}

/* Settles each function's target, with its warning, while the importer is still good. */
static enum exit_status choose_targets(struct cli *cli, const struct open_module *module)
{
    uint32_t untouchable = 0;
    for (uint32_t i = 0; i < module->definitions.count; i++) {
        const struct ir_global *function =
            &module->ir->globals.items[module->definitions.globals[i]];
        struct choice choice;
        CLI_TRY(cli_model(cli, module->ir, function, &choice));
        untouchable += (function->attributes & IR_OPTNONE) != 0;
    }
    if (untouchable)
        cli_warn(cli,
                 "%s: %u of %u functions are optnone and are left alone; compile with -O1 or "
                 "higher, or with -Xclang -disable-O0-optnone",
                 module->name, untouchable, module->definitions.count);
    return EXIT_DONE;
}

static void keep_wanted(struct cli *cli, const struct deciding_settings *settings,
                        const struct function_filter *filter, finding_list *findings)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < findings->count; i++) {
        struct finding *finding = findings->items[i];
        if ((finding->accepted || !settings->accepted_only) &&
            filter_selects(filter, cli->arena, finding->function))
            findings->items[kept++] = finding;
    }
    findings->count = kept;
}

static enum exit_status report(struct cli *cli, const char *name, const finding_list *findings,
                               const char *path)
{
    struct text out = {.arena = cli->arena};
    if (cli->format == FORMAT_JSON)
        findings_write_json(&out, name, findings);
    else if (cli->format == FORMAT_REMARKS)
        findings_write_remarks(&out, findings);
    else
        findings_write_text(&out, findings, cli_terminal(cli).width);
    return cli_write_output(cli, path, text_string(&out), out.length);
}

static void summarize(struct cli *cli, const finding_list *findings)
{
    struct text summary = {.arena = cli->arena};
    findings_write_summary(&summary, findings);
    cli_note(cli, "%.*s", (int)summary.length - 1, summary.chars);
    for (uint32_t i = 0; i < findings->count; i++) {
        if (findings->items[i]->accepted && strcmp(findings->items[i]->decision, "lsr") == 0) {
            cli_note(cli, "llc undoes the lsr decision unless it is given -disable-lsr");
            return;
        }
    }
}

struct job_of_deciding {
    const struct deciding_settings *settings;
    struct rewrite_options options;
    struct function_filter filter;
    bool applies;
};

static enum exit_status decide(struct cli *cli, struct job_of_deciding *job,
                               struct open_module *module)
{
    CLI_TRY(choose_targets(cli, module));
    job->options.pointer_bits = module->ir->pointer_bits;
    finding_list findings = {0};
    ircost_error error;
    CLI_TRY(cli_check_module(module,
                             rewrite_module(cli->arena, loaded_llvm_module(module->loaded),
                                            &job->options, &findings, &error),
                             &error));
    if (job->applies) {
        CLI_TRY(cli_write_module(cli, module));
        summarize(cli, &findings);
    }
    if (job->applies && cli->format == FORMAT_TEXT)
        return EXIT_DONE;
    keep_wanted(cli, job->settings, &job->filter, &findings);
    return report(cli, module->name, &findings, job->applies ? NULL : cli->output);
}

enum exit_status run_decisions(struct cli *cli, const struct deciding_settings *settings,
                               bool applies)
{
    struct job_of_deciding job = {.settings = settings,
                                  .options = {.model_for = model_for, .context = cli},
                                  .applies = applies};
    CLI_TRY(read_options(cli, settings, &job.options));
    if (applies && cli->format != FORMAT_TEXT && (!cli->output || strcmp(cli->output, "-") == 0))
        return cli_usage(cli, "--format sends a report to standard output, so the module needs -o");
    if (applies && settings->function)
        return cli_usage(cli, "--function selects what `advise` reports; `optimize` takes the "
                              "whole module");
    CLI_TRY(filter_compile(cli, settings->function, &job.filter));
    struct open_module module;
    enum exit_status status = cli_read_module(cli, cli->operands, 0, &module);
    if (status == EXIT_DONE)
        status = decide(cli, &job, &module);
    cli_close_module(&module);
    filter_free(&job.filter);
    return status;
}
