#include "report/cost/html.h"

#include "format/html.h"
#include "report/words/excerpt.h"
#include "report/words/forecast.h"
#include "report/words/json_row.h"

#include <string.h>

enum { LONGEST_BODY = 20000 }; /* lines of source shown around a function's own */
enum { LABEL_COLUMNS = 64 };

struct writer {
    struct json *json;
    struct arena *arena;
    const struct priced_function *priced;
    const struct analysis *analysis;
    const struct ir_function *function;
    struct line_table lines; /* the first opens the function */
    uint32_t last_line;      /* in that file */
    VECTOR(const struct row *) rows;
    struct map row_numbers;
};

static void put_credited_lines(struct writer *writer, uint32_t location)
{
    struct credited_lines credited = {.count = 0};
    if (writer->function->location)
        credited = lines_credited(&writer->lines, writer->priced, location);
    json_begin_array(writer->json, NULL);
    for (uint32_t at = 0; at < credited.count; at++) {
        const struct line *line = &writer->lines.lines.items[credited.places[at]];
        json_put_integer(writer->json, NULL, credited.places[at]);
        if (at + 1 == credited.count && !line->file)
            writer->last_line = MAX(writer->last_line, line->number);
    }
    json_end_array(writer->json);
}

static void put_cost(struct json *json, const ircost_cost *cost)
{
    json_begin_array(json, NULL);
    json_put_integer(json, NULL, cost->insns);
    json_put_integer(json, NULL, cost->bytes);
    json_put_thousandths(json, NULL, cost->latency);
    json_put_thousandths(json, NULL, cost->throughput);
    json_put_string(json, NULL, source_name(cost->source));
    json_end_array(json);
}

static uint32_t row_number(struct writer *writer, const struct row *row)
{
    uint32_t *number = map_slot(writer->arena, &writer->row_numbers, (uintptr_t)row);
    if (*number == MAP_ABSENT) {
        *number = writer->rows.count;
        VECTOR_PUSH(writer->arena, writer->rows, row);
    }
    return *number;
}

static void put_charges(struct writer *writer, uint32_t first)
{
    const struct charge *charges = writer->analysis->charges.items;
    json_begin_array(writer->json, NULL);
    for (uint32_t at = first; at != IR_NONE; at = charges[at].next) {
        json_begin_array(writer->json, NULL);
        json_put_integer(writer->json, NULL, charges[at].times);
        json_put_integer(writer->json, NULL, row_number(writer, charges[at].row));
        json_end_array(writer->json);
    }
    json_end_array(writer->json);
}

static void put_instruction(struct writer *writer, ir_ref insn)
{
    struct json *json = writer->json;
    const struct insn_cost *cost = &writer->analysis->insns[insn];
    json_begin_array(json, NULL);
    json_put_string(json, NULL, writer->priced->text[insn]);
    put_cost(json, &cost->cost);
    put_credited_lines(writer, writer->function->insns[insn].location);
    json_put_string(json, NULL, rule_name(cost->rule));
    put_charges(writer, cost->first_charge);
    if (cost->folded_into != IR_NONE)
        json_put_integer(json, NULL, cost->folded_into - writer->function->argument_count);
    json_end_array(json);
}

static void put_block(struct writer *writer, uint32_t index)
{
    struct json *json = writer->json;
    const struct ir_block *block = &writer->function->blocks[index];
    uint32_t loop = writer->analysis->flow->blocks[index].loop;
    json_begin_array(json, NULL);
    html_put_text(json, NULL, block_name(writer->arena, writer->function, index));
    json_put_integer(json, NULL, loop == IR_NONE ? -1 : (int64_t)loop);
    json_begin_array(json, NULL);
    for (ir_ref insn = block->first; insn < block->end; insn++)
        put_instruction(writer, insn);
    json_end_array(json);
    json_end_array(json);
}

static void put_loops(struct writer *writer)
{
    const struct flow *flow = writer->analysis->flow;
    json_begin_array(writer->json, "loops");
    for (uint32_t loop = 0; loop < flow->loop_count; loop++) {
        json_begin_array(writer->json, NULL);
        json_put_integer(writer->json, NULL,
                         writer->function->blocks[flow->loops[loop].header].first -
                             writer->function->argument_count);
        put_credited_lines(writer, loop_location(flow, loop));
        json_end_array(writer->json);
    }
    json_end_array(writer->json);
}

static void put_overheads(struct json *json, const struct analysis *analysis)
{
    json_begin_array(json, "overheads");
    for (unsigned i = 0; i < OVERHEAD_COUNT; i++) {
        if (cost_is_zero(&analysis->overheads[i]))
            continue;
        json_begin_array(json, NULL);
        json_put_string(json, NULL, overhead_name(i));
        put_cost(json, &analysis->overheads[i]);
        json_end_array(json);
    }
    json_end_array(json);
}

static void put_rows(const struct writer *writer)
{
    json_begin_array(writer->json, "rows");
    for (uint32_t at = 0; at < writer->rows.count; at++) {
        json_begin_object(writer->json, NULL);
        json_put_row(writer->json, writer->arena, priced_target(writer->priced),
                     writer->rows.items[at]);
        json_end_object(writer->json);
    }
    json_end_array(writer->json);
}

/* The lines of the function's own text that have no code. */
static void add_body(struct writer *writer, struct source_shelf *shelf)
{
    if (!writer->lines.lines.count)
        return;
    const char *file = writer->lines.files.items[0];
    uint32_t end = MIN(writer->last_line, shelf_text(shelf, file)->count);
    for (uint32_t number = writer->lines.lines.items[0].number;
         number && number <= end && end - number < LONGEST_BODY; number++)
        line_at(&writer->lines, file, number);
}

void cost_html_function(struct function_blocks *blocks, const struct priced_function *function,
                        struct source_shelf *shelf)
{
    struct arena *lasting = blocks->text.arena;
    VECTOR_PUSH(lasting, blocks->symbols, arena_copy_string(lasting, function->name));
    struct json json = html_begin_data(&blocks->text, "code");
    struct writer writer = {.json = &json,
                            .arena = function->arena,
                            .priced = function,
                            .analysis = function->analysis,
                            .function = function->analysis->function,
                            .lines.arena = function->arena};
    if (writer.function->location)
        lines_credited(&writer.lines, function, 0);
    json_begin_array(&json, "blocks");
    for (uint32_t block = 0; block < writer.function->block_count; block++)
        put_block(&writer, block);
    json_end_array(&json);
    put_loops(&writer);
    put_overheads(&json, function->analysis);
    put_rows(&writer);
    add_body(&writer, shelf);
    json_put_excerpt(&json, &writer.lines, shelf);
    html_end_data(&json);
}

void cost_html_module(struct text *out, const struct priced_module *module, uint32_t column,
                      const struct function_entries *entries, const struct function_blocks *blocks)
{
    struct json json = html_begin_data(out, "module");
    json_put_integer(&json, "column", column);
    cost_json_module(&json, "module", module, entries, &(struct module_extras){0});
    json_begin_array(&json, "names");
    for (uint32_t at = 0; at < blocks->symbols.count; at++) {
        json_begin_object(&json, NULL);
        html_put_name(&json, blocks->symbols.items[at], LABEL_COLUMNS);
        json_end_object(&json);
    }
    json_end_array(&json);
    html_end_data(&json);
    text_add_bytes(out, blocks->text.chars, blocks->text.length);
}

void cost_html_end(struct text *out, const char *failures, uint64_t assumed_elements)
{
    struct json json = html_begin_data(out, "closing");
    json_put_raw(&json, "errors", failures, strlen(failures));
    json_begin_object(&json, "marks");
    for (unsigned mark = 0; mark < MARK_COUNT; mark++)
        json_put_string(&json, mark_name(mark), mark_meaning(mark));
    json_end_object(&json);
    json_begin_object(&json, "assumptions");
    for (unsigned assumption = 0; assumption < ASSUMPTION_COUNT; assumption++)
        json_put_string(&json, assumption_name(assumption),
                        assumption_meaning(out->arena, assumption, assumed_elements));
    json_end_object(&json);
    html_end_data(&json);
    html_end_page(out, "report/cost/page/");
}
