/* `ircost cost`. Workers turn each module into a piece of the report. CSV and listings are passed
 * on as they come, so memory does not grow; tables wait for every piece, to be sorted, and JSON to
 * be linked. */
#include "cli/input/choice.h"
#include "cli/options/image_options.h"
#include "cli/work/linked_report.h"
#include "format/html.h"
#include "report/cost/html.h"
#include "report/cost/memory.h"
#include "summary/unit_json.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

struct settings {
    const char *function;
    unsigned grouping, order;
    uint64_t top, elements;
    bool listing, explain, source, exact, strict;
    bool memory, worst;
    struct image_settings image;
};

/* More would push the costliest off a screen. */
enum { ROWS_ON_SCREEN = 20 };
#define TOP_NOT_GIVEN UINT64_MAX

static const struct settings defaults = {.top = TOP_NOT_GIVEN,
                                         .elements = DEFAULT_ASSUMED_ELEMENTS};

static const struct cli_option options[] = {
    {"function", OPTION_TEXT, offsetof(struct settings, function), "REGEX",
     "only functions whose symbol or demangled name matches", 0},
    {"listing", OPTION_FLAG, offsetof(struct settings, listing), NULL,
     "list each block, instruction, overhead and loop", 0},
    {"explain", OPTION_FLAG, offsetof(struct settings, explain), NULL,
     "a listing, with the rule and the target's rows behind each number", 0},
    {"by", OPTION_CHOICE, offsetof(struct settings, grouping), "function|line|file",
     "what to add costs up by (default: function)", 0},
    {"source", OPTION_FLAG, offsetof(struct settings, source), NULL,
     "show the source, with each line's cost in the margin", 0},
    {"sort", OPTION_CHOICE, offsetof(struct settings, order), RANKING_CHOICES "|" MEASURE_CHOICES,
     "what orders a table (default: call; for lines and files, throughput)", 0},
    {"assume", OPTION_NUMBER, offsetof(struct settings, elements), "N",
     "elements that a loop does where its count is unknown (default: 100)", 0},
    {"top", OPTION_NUMBER, offsetof(struct settings, top), "N",
     "show a table's first N rows; 0 for all (default: on a screen, 20 functions)", 0},
    {"worst", OPTION_FLAG, offsetof(struct settings, worst), NULL,
     "bound each function's cycles, with the files linked; say why where there is none", 0},
    {"memory", OPTION_FLAG, offsetof(struct settings, memory), NULL,
     "show flash, RAM and stack: totals, the deepest chains and the largest objects", 0},
    IMAGE_OPTIONS(offsetof(struct settings, image)),
    {"exact", OPTION_FLAG, offsetof(struct settings, exact), NULL,
     "add exact bytes and frames from llc to JSON, as a baseline for 'diff' should have", 0},
    {"strict", OPTION_FLAG, offsetof(struct settings, strict), NULL,
     "exit with 3 if code has no price, awaits LTO, fits no target or fails --exact", 0},
    {0},
};

struct report {
    struct cost_request request;
    struct cli *cli;
    const struct settings *settings;
    struct output output;
    bool tabulates;
    struct summary summary;
    bool shows_memory, bounds;
    struct function_filter chains; /* for those tables, which need every function priced */
    struct image_facts facts;
    struct linked_report linked;
    struct text images;   /* as JSON */
    struct text failures; /* as JSON */
    struct json failures_json;
    uint64_t module_count, function_count;
    enum exit_status status;
};

static void note_failure(struct report *report, const struct job *job, const struct text *messages)
{
    static const char mark[] = "ircost: error: ";
    const char *message = strstr(text_string(messages), mark);
    message = message ? message + strlen(mark) : "";
    struct json *json = &report->failures_json;
    json_begin_object(json, NULL);
    json_put_string(json, "file", job->input->name);
    json_put_bytes(json, "message", message, strlen(message) - (*message != '\0'));
    json_end_object(json);
}

static bool collect(void *context, const struct job *job, const struct job_result *result)
{
    struct report *report = context;
    if (result->status != EXIT_DONE && result->status != EXIT_EXCEEDED) {
        note_failure(report, job, &result->messages);
        return true;
    }
    struct cost_piece piece = cost_piece_of(result);
    report->function_count += piece.function_count;
    report->module_count++;
    if (report->tabulates) {
        ircost_error error;
        ircost_status status =
            summary_add_text(&report->summary, piece.bytes, piece.length, job->target, &error);
        if (status == IRCOST_OK && report->shows_memory)
            status = unit_read_text(report->cli->arena, piece.unit.chars, piece.unit.length,
                                    job->target, &report->linked.units, &error);
        report->status = cli_check(report->cli, status, &error);
        return report->status == EXIT_DONE;
    }
    if (report->request.links) {
        report->status = linked_report_add(&report->linked, result, job->target);
        return report->status == EXIT_DONE;
    }
    output_write(&report->output, piece.bytes, piece.length);
    return !report->output.error;
}

/* One for each column. A name can be missing for no better reason than that a file has failed. */
static enum exit_status link_images(struct report *report, struct image ***images)
{
    struct cli *cli = report->cli;
    uint32_t columns = report->summary.lines.columns;
    enum exit_status status = EXIT_DONE;
    *images = ARENA_ARRAY(cli->arena, struct image *, columns);
    for (uint32_t column = 0; column < columns; column++) {
        (*images)[column] = link_image(cli->arena, &report->linked.units, column, &report->facts);
        if (status == EXIT_DONE && !report->failures.length)
            status = check_image_facts(cli, (*images)[column]);
    }
    return status;
}

static bool selects_chain(const void *context, const char *name)
{
    const struct report *report = context;
    return filter_selects(&report->chains, report->cli->arena, name);
}

/* As a JSON array. */
static const char *failures_of(const struct report *report)
{
    return arena_format(report->cli->arena, "[%s]", text_string(&report->failures));
}

static struct chain_filter chain_filter_of(const struct report *report)
{
    return (struct chain_filter){report->chains.pattern ? selects_chain : NULL, report};
}

static void write_memory(struct text *out, const struct report *report, struct image *const *images,
                         const struct table_style *style)
{
    for (uint32_t column = 0; column < report->summary.lines.columns; column++) {
        write_target_title(out, style, column);
        write_memory_tables(out, images[column], style, chain_filter_of(report));
    }
}

static void write_tables(struct text *out, struct report *report, struct image *const *images)
{
    struct cli *cli = report->cli;
    const struct settings *settings = report->settings;
    struct summary *summary = &report->summary;
    const char **titles = ARENA_ARRAY(cli->arena, const char *, summary->lines.columns);
    for (uint32_t which = 0; which < summary->lines.columns; which++) {
        struct choice choice;
        bool named = cli_named_target_count(cli) > 1 &&
                     cli_named_target(cli, which, NULL, &choice, NULL) == IRCOST_OK;
        titles[which] = named ? choice.model->target->name : "";
        if (!named && cli_named_target_count(cli) > 1)
            titles[which] = cli_target_as_named(cli, which);
    }
    char here[PATH_MAX];
    enum ranking ranking = MIN(settings->order, RANK_BY_MEASURE);
    struct table_style style = {.ranking = ranking,
                                .order = settings->order - ranking,
                                .top = settings->top == TOP_NOT_GIVEN ? 0 : settings->top,
                                .terminal = cli_terminal(cli),
                                .titles = titles,
                                .here = getcwd(here, sizeof here),
                                .groups = !settings->function,
                                .assumed_elements = settings->elements};
    if (cli->format == FORMAT_HTML) {
        write_memory_html(out, images, summary->lines.columns, &style, chain_filter_of(report),
                          failures_of(report));
        return;
    }
    lines_sort(&summary->lines);
    if (!report->shows_memory && !report->bounds && report->request.grouping == BY_FUNCTION) {
        if (settings->top == TOP_NOT_GIVEN && style.terminal.is_screen)
            style.top = ROWS_ON_SCREEN;
        write_function_table(out, summary, &style);
        return;
    }
    write_targets_used(out, summary, style.terminal.width);
    text_add(out, out->length ? "\n" : "");
    if (report->shows_memory)
        write_memory(out, report, images, &style);
    else if (report->bounds)
        write_worst_table(out, summary, &style);
    else if (settings->source)
        write_annotated_source(out, summary, &style);
    else if (settings->grouping == BY_LINE)
        write_line_table(out, summary, &style);
    else
        write_file_table(out, summary, &style);
}

static void begin_report(struct report *report)
{
    struct text out = {.arena = report->cli->arena};
    if (report->cli->format == FORMAT_JSON)
        text_format(&out, "{\"schema\": %d, \"modules\": [", JSON_SCHEMA);
    else if (report->cli->format == FORMAT_CSV)
        text_add(&out, cost_csv_heading(report->request.grouping, report->request.detail));
    else if (report->request.form == PIECE_HTML)
        html_begin_page(&out);
    output_write(&report->output, out.chars, out.length);
}

static void end_report(struct report *report, struct image *const *images)
{
    struct text out = {.arena = report->cli->arena};
    if (report->cli->format == FORMAT_JSON) {
        report->status =
            worse_status(report->status,
                         linked_report_write(&report->linked, images, report->summary.lines.columns,
                                             &report->output, &report->images));
        text_format(&out, "], \"images\": [%s], \"errors\": %s}\n", text_string(&report->images),
                    failures_of(report));
    } else if (report->request.form == PIECE_HTML) {
        cost_html_end(&out, failures_of(report), report->settings->elements);
    } else if (report->tabulates && report->module_count) {
        write_tables(&out, report, images);
    }
    output_write(&report->output, out.chars, out.length);
}

static bool selects_function(const void *context, const char *name)
{
    const struct report *report = context;
    return filter_selects(&report->request.filter, report->cli->arena, name);
}

static enum exit_status write_report(struct report *report)
{
    struct cli *cli = report->cli;
    input_list inputs = {0};
    enum exit_status status = EXIT_DONE;
    if (!cli_prepare_inputs(cli, &inputs, &status))
        return status;
    if (report->bounds)
        warn_of_other_build(cli, &inputs);
    if (report->bounds)
        CLI_TRY(bound_program(cli, &inputs, &report->facts, selects_function, report,
                              &report->request.bounds));
    CLI_TRY(output_open(cli, cli->output, &report->output));
    report->request.width = cli_terminal(cli).width;
    begin_report(report);
    status = worse_status(
        status,
        run_jobs(cli, &inputs, &(struct work){run_cost_job, &report->request, collect, report}));
    bool unmatched =
        report->request.filter.pattern && report->module_count && !report->function_count;
    if (unmatched)
        status = filter_fail_unmatched(cli, &report->request.filter);
    struct image **images = NULL;
    if (link_images(report, &images) != EXIT_DONE) {
        status = EXIT_FAILED;
        unmatched = true;
    }
    report->tabulates &= !unmatched;
    end_report(report, images);
    if (report->output.path && (unmatched || !report->module_count)) {
        output_abandon(&report->output);
        return status;
    }
    return worse_status(worse_status(status, report->status), output_close(&report->output));
}

/* JSON always tells of memory. An option that only bears on it asks for its tables. */
static enum exit_status prepare_memory(struct report *report)
{
    struct cli *cli = report->cli;
    const struct settings *settings = report->settings;
    bool wanted = settings->memory || (has_image_settings(&settings->image) &&
                                       (!report->bounds || cli->format == FORMAT_JSON));
    if (wanted && cli->format != FORMAT_JSON &&
        (!report->tabulates || report->request.grouping != BY_FUNCTION))
        return cli_usage(
            cli, "memory is shown in tables or a page of its own, or in JSON, so --memory, --entry "
                 "and their kin go with no other view");
    report->shows_memory = wanted && report->tabulates;
    report->request.links = wanted || cli->format == FORMAT_JSON;
    return EXIT_DONE;
}

/* What is given of loops and cycles bears only on bounds, and so asks for them. */
static enum exit_status prepare_bounds(struct report *report)
{
    const struct settings *settings = report->settings;
    CLI_TRY(read_image_facts(report->cli, &settings->image, &report->facts));
    report->bounds = settings->worst || (report->facts.times.count && !settings->memory);
    if (report->bounds && report->cli->format != FORMAT_JSON &&
        (!report->tabulates || report->cli->format != FORMAT_TEXT ||
         report->request.grouping != BY_FUNCTION || settings->memory))
        return cli_usage(report->cli, "bounds are shown in a table of their own or in JSON, so "
                                      "--worst goes with no other view");
    return EXIT_DONE;
}

static enum exit_status run(struct cli *cli, const void *given)
{
    const struct settings *settings = given;
    struct report report = {.cli = cli,
                            .settings = settings,
                            .failures.arena = cli->arena,
                            .images.arena = cli->arena,
                            .linked.cli = cli};
    struct cost_request *request = &report.request;
    *request = (struct cost_request){.cli = cli, .strict = settings->strict};
    request->grouping = settings->source ? BY_LINE : settings->grouping;
    if (settings->explain || settings->listing)
        request->detail = settings->explain ? DETAIL_EXPLAINED : DETAIL_LISTING;
    bool listed = request->detail != DETAIL_FUNCTIONS;
    if (listed && request->grouping != BY_FUNCTION && cli->format != FORMAT_JSON)
        return cli_usage(cli, "--listing and --explain do not go with --by or --source");
    if (settings->exact && cli->format != FORMAT_JSON)
        return cli_usage(
            cli, "--exact needs --format json; 'ircost audit' shows exact bytes in a table");
    if (!settings->elements || settings->elements > MOST_ASSUMED_ELEMENTS)
        return cli_usage(cli, "--assume takes from 1 to %d elements", MOST_ASSUMED_ELEMENTS);
    request->comparable = cli->format == FORMAT_JSON;
    request->back_end = settings->exact ? back_end_open(cli) : NULL;
    bool asks_memory = settings->memory || has_image_settings(&settings->image);
    report.tabulates =
        !listed && (cli->format == FORMAT_TEXT || (cli->format == FORMAT_HTML && asks_memory));
    if (cli->format == FORMAT_CSV)
        request->form = PIECE_CSV;
    else if (cli->format == FORMAT_TEXT && listed)
        request->form = PIECE_LISTING;
    else if (cli->format == FORMAT_HTML && !report.tabulates) /* this page has every view */
        *request = (struct cost_request){
            .cli = cli, .form = PIECE_HTML, .detail = DETAIL_LOOPS, .strict = settings->strict};
    request->assumed_elements = settings->elements;
    CLI_TRY(prepare_bounds(&report));
    CLI_TRY(prepare_memory(&report));
    report.failures_json = (struct json){.out = &report.failures, .depth = 2};
    report.summary = (struct summary){
        .arena = cli->arena,
        .lines = {.arena = cli->arena, .columns = MAX(cli_named_target_count(cli), 1)}};
    struct function_filter *filter = report.shows_memory ? &report.chains : &request->filter;
    CLI_TRY(filter_compile(cli, settings->function, filter));
    enum exit_status status = write_report(&report);
    linked_report_close(&report.linked);
    filter_free(filter);
    return status;
}

const struct command command_cost = {
    .name = "cost",
    .summary = "cost per function, loop, block, instruction or source line",
    .operands = "FILE...",
    .description =
        "A FILE is LLVM IR or bitcode, C or C++, a folder of .ll and .bc files, a "
        "compile_commands.json, or - for standard input. Costs predict what llc -O2 emits.\n\n"
        "'per call' is a function's cycles with its callees', weighted by trip counts and branch "
        "weights. 'per element' is that of its hot loop, however it is unrolled or vectorized. "
        "--sort throughput shows sums over its instructions instead, each counted once. Several "
        "CPUs are shown side by "
        "side; a source is compiled for each.",
    .example = "ircost cost program.bc --function '^parse' --explain\n"
               "ircost cost build/compile_commands.json --memory --entry main\n"
               "ircost cost program.c --cpu znver3,neoverse-n1,cortex-m4 -- -Os",
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .shared = TAKES_TARGETS | TAKES_OUTPUT | TAKES_JOBS | TAKES_SOURCE,
    .formats = FORMAT_BIT(JSON) | FORMAT_BIT(CSV) | FORMAT_BIT(HTML),
    .options = options,
    .settings_size = sizeof(struct settings),
    .defaults = &defaults,
    .run = run,
};
