/* A job's result is its piece of the report, where its functions end if it has a unit, and a
 * trailer. */
#include "cli/work/cost_job.h"

#include "cli/work/module_unit.h"
#include "report/cost/html.h"
#include "report/cost/json.h"
#include "report/cost/listing.h"
#include "summary/ir_lines.h"
#include "support/strings.h"
#include "llvm/read/precheck.h"
#include "llvm/read/print.h"

#include <string.h>

struct trailer {
    uint32_t length, function_count, unit_start, unit_end;
};

struct cost_job {
    const struct cost_request *request;
    const struct input_file *input;
    uint32_t column;
    const struct open_module *module;
    struct arena *arena;
    struct text functions; /* as a listing or CSV */
    VECTOR(uint32_t) ends; /* of each in that text */
    struct function_entries entries;
    struct measurement measurement;
    struct exact_sizes exact;
    struct unit unit;
    struct module_places places;
    struct line_table lines;
    struct function_blocks blocks; /* for a page */
    struct source_shelf sources;
    struct ir_text ir_text; /* read when a function first needs it */
    uint32_t definition;    /* the place of the last such function among the definitions */
};

/* The user's own text where there is one, so that the numbers are those in the editor. */
static const char *module_text(const struct cost_job *job)
{
    struct text text = job->input->held;
    text.arena = job->arena;
    if (!text.chars && !job->input->language)
        (void)text_read_file(&text, job->input->path, READ_MAX_FILE_BYTES, NULL);
    if (text.chars && !is_bitcode(text.chars, text.length))
        return text.chars + byte_order_mark_length(text.chars);
    return module_code(job->arena, loaded_llvm_module(job->module->loaded));
}

static void add_lines(struct cost_job *job, struct line_table *lines,
                      const struct priced_function *priced)
{
    const struct ir_function *function = priced->analysis->function;
    if (function->location) {
        lines_add_source(lines, priced);
        return;
    }
    const struct input_file *input = job->input;
    if (!job->ir_text.rest)
        job->ir_text = (struct ir_text){
            .file =
                input->language ? arena_format(job->arena, "%s (IR)", input->name) : input->name,
            .rest = module_text(job)};
    while (job->module->definitions.globals[job->definition] != function->global)
        job->definition++;
    lines_add_ir(lines, priced, &job->ir_text, job->definition);
}

static void visit_function(void *context, const struct priced_function *function)
{
    struct cost_job *job = context;
    const struct cost_request *request = job->request;
    const struct ir_function *body = function->analysis->function;
    struct line_table own_lines = {.arena = function->arena, .columns = 1};
    if (request->grouping != BY_FUNCTION) {
        /* A table counts one copy of a function, so it must know which lines are a copy's. */
        bool apart = request->form == PIECE_JSON && !request->comparable && is_mergeable(body);
        add_lines(job, apart ? &own_lines : &job->lines, function);
    }
    if (request->back_end && body->location)
        lines_add_source(&own_lines, function);
    lines_sort(&own_lines);
    struct function_extras extras = {request->comparable, own_lines.lines.count ? &own_lines : NULL,
                                     request->back_end ? &job->sources : NULL,
                                     request->bounds ? bound_named(&request->bounds[job->column],
                                                                   job->input->name, function->name)
                                                     : NULL};
    if (request->form == PIECE_HTML)
        cost_html_function(&job->blocks, function, &job->sources);
    if (request->form == PIECE_JSON || request->form == PIECE_HTML)
        cost_json_function(&job->entries, function, request->detail, &extras);
    else if (request->form == PIECE_LISTING)
        cost_listing_write(&job->functions, job->input->name, function, request->detail,
                           request->width);
    else if (request->grouping == BY_FUNCTION)
        cost_csv_function(&(struct csv){.out = &job->functions}, job->input->name, function,
                          request->detail);
    VECTOR_PUSH(job->arena, job->ends, job->functions.length);
    if (request->back_end)
        measurement_add(&job->measurement, function);
}

static void write_json_piece(struct cost_job *job, const struct pricing *pricing,
                             const struct priced_module *priced, struct text *result)
{
    const struct cost_request *request = job->request;
    struct module_extras extras = {.lines = request->grouping == BY_FUNCTION ? NULL : &job->lines};
    struct build_flags flags = build_flags_of(job->arena, request->cli, job->input);
    struct origin origin;
    if (request->comparable) {
        origin = origin_of(job->arena, job->module, pricing, priced, &flags);
        extras.origin = &origin;
    }
    if (request->back_end) {
        job->exact =
            measurement_finish(&job->measurement, priced, &flags, !request->filter.pattern);
        extras.exact = &job->exact;
        origin.facts[ORIGIN_BACK_END] =
            job->exact.obstacle
                ? NULL
                : arena_format(job->arena, "llc %s", request->back_end->llc.version);
    }
    if (request->links) {
        finish_unit(&job->unit, priced, extras.exact, &flags, job->input);
        job->unit.partial = request->filter.pattern != NULL;
        extras.unit = &job->unit;
        extras.places = &job->places;
    }
    cost_json_module(&(struct json){.out = result, .depth = JSON_MODULE_DEPTH}, NULL, priced,
                     &job->entries, &extras);
}

/* What depends on callees is known only now, and ends each function's text. */
static void write_text_piece(const struct cost_job *job, const struct priced_module *priced,
                             struct text *result)
{
    const struct cost_request *request = job->request;
    for (uint32_t i = 0, start = 0; i < job->ends.count; start = job->ends.items[i++]) {
        text_add_bytes(result, job->functions.chars + start, job->ends.items[i] - start);
        if (request->form == PIECE_LISTING)
            cost_listing_end(result, priced, i, job->request->width);
        else if (request->detail == DETAIL_FUNCTIONS)
            cost_csv_end_function(&(struct csv){.out = result, .within_row = true}, priced, i);
    }
}

static void write_piece(struct cost_job *job, const struct pricing *pricing,
                        const struct priced_module *priced, struct text *result)
{
    const struct cost_request *request = job->request;
    bool by_line = request->grouping != BY_FUNCTION;
    lines_sort(&job->lines);
    if (request->form == PIECE_JSON)
        write_json_piece(job, pricing, priced, result);
    else if (request->form == PIECE_HTML)
        cost_html_module(result, priced, job->column, &job->entries, &job->blocks);
    else if (by_line)
        cost_csv_lines(&(struct csv){.out = result}, priced, &job->lines, request->grouping);
    else
        write_text_piece(job, priced, result);
    const struct module_places *places = &job->places;
    struct trailer trailer = {result->length, priced->function_count, places->unit_start,
                              places->unit_end};
    if (places->function_ends.count)
        text_add_bytes(result, (const char *)places->function_ends.items,
                       places->function_ends.count * sizeof *places->function_ends.items);
    text_add_bytes(result, (const char *)&trailer, sizeof trailer);
}

enum exit_status run_cost_job(const void *context, const struct job *job,
                              struct open_module *module, struct text *result)
{
    const struct cost_request *request = context;
    bool listed = request->detail != DETAIL_FUNCTIONS;
    bool by_line = request->grouping != BY_FUNCTION;
    /* The back end needs every body, and so does numbering the lines of IR. */
    bool whole = by_line || request->back_end;
    unsigned read_options = !whole && (request->filter.pattern || !listed) ? READ_LAZILY : 0;
    read_options |= READ_AS_LLC | (request->back_end ? READ_KEEP_BYTES : 0);
    CLI_TRY(cli_open_module(request->cli, job->input, job->target, read_options,
                            IMPORT_FEW_TYPES | (listed ? IMPORT_NAMES : 0) |
                                (listed || whole ? IMPORT_LOCATIONS : 0),
                            module));
    struct cost_job state = {.request = request,
                             .input = job->input,
                             .column = job->target,
                             .module = module,
                             .blocks.text.arena = result->arena,
                             .sources.arena = result->arena,
                             .arena = result->arena,
                             .functions.arena = result->arena,
                             .entries.text.arena = result->arena,
                             .measurement = {.arena = result->arena,
                                             .back_end = request->back_end,
                                             .emission.module = module},
                             .lines = {.arena = result->arena, .columns = 1}};
    struct pricing pricing = {job->target,
                              &request->filter,
                              listed,
                              visit_function,
                              &state,
                              request->assumed_elements,
                              request->links ? collector_new(result->arena, module->ir) : NULL};
    struct priced_module priced;
    CLI_TRY(price_module(result->arena, module, &pricing, &priced));
    if (request->links)
        CLI_TRY(collect_module(module, pricing.symbols, &state.unit));
    write_piece(&state, &pricing, &priced, result);
    if (state.exact.obstacle)
        cli_warn(request->cli, "bytes are estimates: %s", state.exact.obstacle);
    bool flawed = priced.unknown || priced.warnings.count || state.exact.obstacle;
    return request->strict && flawed ? EXIT_EXCEEDED : EXIT_DONE;
}

struct cost_piece cost_piece_of(const struct job_result *result)
{
    const char *bytes = result->bytes.chars;
    struct trailer trailer;
    memcpy(&trailer, bytes + result->bytes.length - sizeof trailer, sizeof trailer);
    return (struct cost_piece){
        .bytes = bytes,
        .length = trailer.length,
        .function_count = trailer.function_count,
        .unit = {bytes + trailer.unit_start, trailer.unit_end - trailer.unit_start},
        .function_ends = bytes + trailer.length};
}
