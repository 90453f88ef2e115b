/* `ircost diff`. */
#include "cli/input/choice.h"
#include "cli/options/image_options.h"
#include "cli/options/verdict_status.h"
#include "cli/work/side.h"
#include "compare/check.h"
#include "report/diff/bounds.h"
#include "report/diff/costs.h"
#include "report/diff/runs.h"

#include <limits.h>
#include <unistd.h>

struct settings {
    const char *function;
    word_list growths, limits;
    unsigned order; /* MEASURE_COUNT unless it is given */
    uint64_t top;
    struct image_settings image;
};

static const struct settings defaults = {.order = MEASURE_COUNT, .top = 50};

static const struct cli_option options[] = {
    {"max-growth", OPTION_LIST, offsetof(struct settings, growths), "BUDGET",
     "exit with 3 if a measure grows by more: bytes=2%, loop=0.5, '^parse:bytes=16'", 0},
    {"limit", OPTION_LIST, offsetof(struct settings, limits), "BUDGET",
     "exit with 3 if a measure of NEW is above this: flash=32K, stack=1K, checksum:loop=6", 0},
    IMAGE_OPTIONS(offsetof(struct settings, image)),
    {"function", OPTION_TEXT, offsetof(struct settings, function), "REGEX",
     "only functions whose symbol or demangled name matches", 0},
    {"sort", OPTION_CHOICE, offsetof(struct settings, order), MEASURE_CHOICES,
     "whose change orders the functions (default: the first budget's, or throughput)", 0},
    {"top", OPTION_NUMBER, offsetof(struct settings, top), "N",
     "show the N largest changes (default: 50; 0 for all)", 0},
    {0},
};

struct gate {
    struct budget budget;
    struct function_filter filter;
    struct arena *arena;
};

struct diff {
    struct cli *cli;
    const struct settings *settings;
    struct function_filter filter;
    struct image_facts facts;
    struct gate *gates;
    struct verdicts verdicts;
    struct diff_side sides[SIDES];
    enum side reading;
};

static const char *new_operand(const struct cli *cli)
{
    return cli->operands.items[cli->operands.count - 1];
}

static bool gate_selects(const void *context, const char *name)
{
    const struct gate *gate = context;
    return filter_selects(&gate->filter, gate->arena, name);
}

static enum exit_status read_budgets(struct diff *diff)
{
    const struct settings *settings = diff->settings;
    for (uint32_t i = 0; i < diff->verdicts.budget_count; i++) {
        struct gate *gate = &diff->gates[i];
        bool on_growth = i < settings->growths.count;
        const char *text = on_growth ? settings->growths.items[i]
                                     : settings->limits.items[i - settings->growths.count];
        gate->arena = diff->cli->arena;
        ircost_error error;
        if (budget_parse(gate->arena, text, on_growth, &gate->budget, &error) != IRCOST_OK)
            return cli_usage(diff->cli, "%s", error.message);
        CLI_TRY(filter_compile(diff->cli, gate->budget.function, &gate->filter));
    }
    return EXIT_DONE;
}

/* A budget on something that is not there could never be exceeded, so that is an error. */
static enum exit_status fail_unmatched(struct cli *cli, const struct budget *budget)
{
    return cli_fail(cli, "the budget '%s' matches no %s in %s", budget->text,
                    budget->measure == MEASURE_LOOP  ? "loop"
                    : budget->measure == MEASURE_RAM ? "variable"
                                                     : "function",
                    new_operand(cli));
}

static word_list budget_options(const struct diff *diff)
{
    struct arena *arena = diff->cli->arena;
    word_list words = {0};
    for (uint32_t i = 0; i < diff->verdicts.budget_count; i++) {
        const struct budget *budget = &diff->gates[i].budget;
        VECTOR_PUSH(arena, words, budget->on_growth ? "--max-growth" : "--limit");
        VECTOR_PUSH(arena, words, budget->text);
    }
    return words;
}

static void write_sheet(const struct diff *diff, const struct sheet *sheet, struct text *out)
{
    const struct cli *cli = diff->cli;
    if (cli->format == FORMAT_MARKDOWN)
        sheet_write_markdown(out, sheet);
    else if (cli->format == FORMAT_HTML)
        sheet_write_html(out, sheet, cli->operands, budget_options(diff));
    else
        sheet_write_text(out, sheet, cli_terminal(cli).width);
}

/* There is a change for each column. */
static enum exit_status compare_memory(struct diff *diff, struct memory_change **memory)
{
    struct arena *arena = diff->cli->arena;
    *memory = ARENA_ARRAY(arena, struct memory_change, diff->sides[SIDE_NEW].columns);
    for (uint32_t column = 0; column < diff->sides[SIDE_NEW].columns; column++) {
        const struct image *images[SIDES] = {0};
        for (unsigned side = 0; side < SIDES; side++)
            if (diff->sides[side].units.count == diff->sides[side].summary.modules.count)
                images[side] = link_image(arena, &diff->sides[side].units, column, &diff->facts);
        if (images[SIDE_NEW])
            CLI_TRY(check_image_facts(diff->cli, images[SIDE_NEW]));
        (*memory)[column] = compare_images(arena, images);
    }
    return EXIT_DONE;
}

/* Returns false if the budget names something that the new side does not have. */
static bool check_gate(struct diff *diff, const struct gate *gate, const struct changes *changes,
                       const struct memory_change *memory)
{
    struct selector selector = {gate_selects, gate};
    if (!is_memory_measure(gate->budget.measure))
        return check_changes(changes, &gate->budget, selector, &diff->verdicts);
    bool found = false;
    for (uint32_t column = 0; column < changes->columns; column++)
        found |= check_memory(&memory[column], changes, column, &gate->budget, selector,
                              &diff->verdicts);
    return found;
}

static enum exit_status diff_costs(struct diff *diff, struct sheet *sheet, struct text *out)
{
    struct cli *cli = diff->cli;
    const struct diff_side *old = &diff->sides[SIDE_OLD];
    const struct diff_side *new = &diff->sides[SIDE_NEW];
    if (old->columns != new->columns)
        return cli_fail(cli, "the sides have costs for %u and %u targets; choose with --cpu",
                        old->columns, new->columns);
    for (uint32_t i = 0; i < diff->verdicts.budget_count; i++)
        if (diff->gates[i].budget.measure == MEASURE_CYCLES && !diff->gates[i].budget.function)
            return cli_usage(cli,
                             "the budget '%s' is for two reports of 'ircost run --format "
                             "json'; on code, name a function to hold its worst case to it",
                             diff->gates[i].budget.text);
    enum measure order = diff->settings->order;
    if (order == MEASURE_COUNT)
        order = diff->verdicts.budget_count ? diff->gates->budget.measure : MEASURE_THROUGHPUT;
    order = is_memory_measure(order)  ? MEASURE_BYTES
            : order == MEASURE_CYCLES ? MEASURE_THROUGHPUT
                                      : order;
    struct changes changes = compare_summaries(
        cli->arena, (struct summary[]){old->summary, new->summary}, new->columns, order);
    changes.filters[SIDE_OLD] = old->filter;
    changes.filters[SIDE_NEW] = new->filter;
    if (diff->filter.pattern && !changes.functions.count)
        return filter_fail_unmatched(cli, &diff->filter);
    struct memory_change *memory = NULL;
    CLI_TRY(compare_memory(diff, &memory));
    bool budgets_memory = false;
    for (uint32_t i = 0; i < diff->verdicts.budget_count; i++) {
        const struct gate *gate = &diff->gates[i];
        budgets_memory |= is_memory_measure(gate->budget.measure);
        if (!check_gate(diff, gate, &changes, memory))
            return fail_unmatched(cli, &gate->budget);
    }
    if (cli->format == FORMAT_JSON) {
        write_changes_json(out, &changes, memory, order, &diff->verdicts);
        return EXIT_DONE;
    }
    char here[PATH_MAX];
    fill_cost_sheet(sheet, &changes, order, getcwd(here, sizeof here));
    add_memory_to_sheet(sheet, memory, changes.columns, budgets_memory);
    add_bounds_to_sheet(sheet, &changes);
    if (cli->operands.count < SIDES)
        sheet->counts = "With one side, only the limits are checked.";
    write_sheet(diff, sheet, out);
    return EXIT_DONE;
}

static bool is_wanted(struct cli *cli, const char *target)
{
    bool wanted = !cli_named_target_count(cli);
    for (uint32_t which = 0; which < cli_named_target_count(cli); which++)
        wanted |= cli_target_can_be(cli, which, target);
    return wanted;
}

/* The one on that target. Failing that any, which will then be a mismatch. */
static const struct saved_run *run_on(const saved_runs *runs, const char *target)
{
    for (uint32_t i = 0; i < runs->count; i++)
        if (strcmp(runs->items[i].target, target) == 0)
            return &runs->items[i];
    return runs->items;
}

static enum exit_status check_runs(struct diff *diff, const struct run_change *changes,
                                   uint32_t count)
{
    for (uint32_t i = 0; i < diff->verdicts.budget_count; i++) {
        const struct gate *gate = &diff->gates[i];
        if (!is_run_budget(&gate->budget))
            return cli_usage(
                diff->cli,
                "the budget '%s' is for code; runs take budgets on cycles, and on the whole stack",
                gate->budget.text);
        bool found = false;
        for (uint32_t k = 0; k < count; k++)
            found |= check_run(&changes[k], &gate->budget, (struct selector){gate_selects, gate},
                               &diff->verdicts);
        if (!found)
            return fail_unmatched(diff->cli, &gate->budget);
    }
    return EXIT_DONE;
}

static enum exit_status diff_runs(struct diff *diff, struct sheet *sheet, struct text *out)
{
    struct cli *cli = diff->cli;
    const saved_runs *old = &diff->sides[SIDE_OLD].runs;
    const saved_runs *new = &diff->sides[SIDE_NEW].runs;
    if (!old->count || !new->count)
        return cli_fail(cli, "%s is a run and %s is not; save both with 'ircost run --format json'",
                        cli->operands.items[!old->count], cli->operands.items[!new->count]);
    if (diff->filter.pattern || diff->settings->order != MEASURE_COUNT)
        return cli_usage(cli, "--function and --sort are for code, not for runs");
    if (has_image_settings(&diff->settings->image))
        return cli_usage(cli,
                         "--entry, --interrupt, --calls and --given are for code, not for runs");
    VECTOR(struct run_change) changes = {0};
    for (const struct saved_run *run = new->items; run < new->items + new->count; run++)
        if (is_wanted(cli, run->target))
            VECTOR_PUSH(cli->arena, changes,
                        compare_runs(cli->arena, run_on(old, run->target), run));
    if (changes.count < cli_named_target_count(cli))
        return cli_fail(cli, "%s: the report lacks a run on some target that is named",
                        new_operand(cli));
    CLI_TRY(check_runs(diff, changes.items, changes.count));
    if (cli->format == FORMAT_JSON) {
        write_run_changes_json(out, changes.items, changes.count, &diff->verdicts);
        return EXIT_DONE;
    }
    fill_run_sheet(sheet, changes.items, changes.count);
    write_sheet(diff, sheet, out);
    return EXIT_DONE;
}

/* On the side that is being read. With a NULL name: for any function. */
static bool has_cycles_budget(const void *context, const char *name)
{
    const struct diff *diff = context;
    for (uint32_t i = 0; i < diff->verdicts.budget_count; i++) {
        const struct gate *gate = &diff->gates[i];
        if (gate->budget.measure == MEASURE_CYCLES && gate->budget.function &&
            (diff->reading == SIDE_NEW || gate->budget.on_growth) &&
            (!name || gate_selects(gate, name)))
            return true;
    }
    return false;
}

/* One operand serves as both sides. */
static enum exit_status read_sides(struct diff *diff)
{
    struct cli *cli = diff->cli;
    bool is_alone = cli->operands.count < SIDES;
    if (is_alone && (diff->settings->growths.count || !diff->settings->limits.count))
        return cli_usage(cli, "'diff' needs OLD and NEW, unless it has only --limit to check");
    CLI_TRY(cli_prepare_targets(cli, new_operand(cli)));
    /* A baseline for another processor leaves budgets undecided. Without any it is of no use. */
    diff->sides[SIDE_OLD].may_substitute = diff->verdicts.budget_count > 0;
    struct side_reader reader = {
        .cli = cli, .filter = &diff->filter, .facts = &diff->facts, .context = diff};
    for (unsigned side = is_alone; side < SIDES; side++) {
        diff->reading = (enum side)side;
        reader.is_bounded = has_cycles_budget(diff, NULL) ? has_cycles_budget : NULL;
        reader.has_limits = side == SIDE_NEW && diff->settings->limits.count;
        CLI_TRY(read_side(&reader, cli->operands.items[side - is_alone], &diff->sides[side]));
    }
    if (is_alone)
        diff->sides[SIDE_OLD] = diff->sides[SIDE_NEW];
    return EXIT_DONE;
}

static enum exit_status compare_sides(struct diff *diff)
{
    struct cli *cli = diff->cli;
    CLI_TRY(read_budgets(diff));
    CLI_TRY(read_image_facts(cli, &diff->settings->image, &diff->facts));
    CLI_TRY(filter_compile(cli, diff->settings->function, &diff->filter));
    CLI_TRY(read_sides(diff));
    bool is_page = cli->format == FORMAT_HTML;
    struct sheet sheet = {.arena = cli->arena,
                          .verdicts = &diff->verdicts,
                          .top = is_page ? 0 : diff->settings->top,
                          .is_page = is_page};
    struct text report = {.arena = cli->arena};
    bool runs = diff->sides[SIDE_OLD].runs.count || diff->sides[SIDE_NEW].runs.count;
    CLI_TRY(runs ? diff_runs(diff, &sheet, &report) : diff_costs(diff, &sheet, &report));
    CLI_TRY(cli_write_output(cli, cli->output, report.chars, report.length));
    return conclude_verdicts(cli, &diff->verdicts);
}

static enum exit_status run(struct cli *cli, const void *given)
{
    const struct settings *settings = given;
    uint32_t count = settings->growths.count + settings->limits.count;
    struct diff diff = {.cli = cli,
                        .settings = settings,
                        .gates = ARENA_ARRAY(cli->arena, struct gate, count),
                        .verdicts = {.arena = cli->arena, .budget_count = count}};
    enum exit_status status = compare_sides(&diff);
    filter_free(&diff.filter);
    for (uint32_t i = 0; i < count; i++)
        filter_free(&diff.gates[i].filter);
    return status;
}

const struct command command_diff = {
    .name = "diff",
    .summary = "what changed between two versions, with budgets for CI",
    .operands = "[OLD] NEW",
    .description =
        "Each side is anything that 'cost' takes, or a report that it saved with --exact --format "
        "json. Bytes, data and frames are exact, from llc; the other measures are the model's. Or "
        "both sides are "
        "JSON reports of 'run'. With only --limit, OLD may be left out.\n\n"
        "A BUDGET is [FUNCTION:]MEASURE=AMOUNT. The measure is bytes, insns, throughput, latency, "
        "loop (each loop's cycles per iteration) or loop%HEADER, flash, ram, stack, or cycles (a "
        "function's worst-case bound); for runs it "
        "is cycles or stack. With "
        "FUNCTION, a regular expression, it holds for each function that matches; without, for "
        "the totals, or for every loop. A budget that the figures cannot decide exits with 4.",
    .example = "ircost diff baseline.json build/ --max-growth bytes=2% --limit checksum:loop=6\n"
               "ircost diff baseline.json build/ --entry main --limit flash=32K --limit stack=1K\n"
               "ircost diff old-run.json new-run.json --max-growth cycles=1%",
    .least_operands = 1,
    .most_operands = 2,
    .shared = TAKES_TARGETS | TAKES_OUTPUT | TAKES_JOBS | TAKES_SOURCE,
    .formats = FORMAT_BIT(JSON) | FORMAT_BIT(HTML) | FORMAT_BIT(MARKDOWN),
    .options = options,
    .settings_size = sizeof(struct settings),
    .defaults = &defaults,
    .run = run,
};
