#include "report/cost/json.h"

#include "format/demangle.h"
#include "format/number.h"
#include "model/price/habit.h"
#include "report/words/bound.h"
#include "report/words/forecast.h"
#include "report/words/json_row.h"
#include "summary/fingerprint.h"
#include "summary/unit_json.h"

#include <string.h>

struct writer {
    struct json *json;
    struct arena *arena;
    const struct priced_function *priced;
    const struct analysis *analysis;
    const struct ir_function *function;
    enum cost_detail detail;
    const char *file; /* the function's, which its parts then leave out; or NULL */
};

static const char *put_place(const struct writer *writer, uint32_t location)
{
    struct source_place place = place_of(writer->arena, writer->function->module, location);
    if (!place.file)
        return NULL;
    if (!writer->file || strcmp(writer->file, place.file) != 0)
        json_put_string(writer->json, "file", place.file);
    json_put_integer(writer->json, "line", place.line);
    return place.file;
}

static int64_t index_of(const struct writer *writer, ir_ref insn)
{
    return (int64_t)insn - writer->function->argument_count;
}

static void put_identity(const struct writer *writer, ir_ref insn)
{
    json_put_integer(writer->json, "index", index_of(writer, insn));
    const char *name = value_name(writer->arena, writer->function->names[insn]);
    if (name)
        json_put_string(writer->json, "name", name);
    json_put_string(writer->json, "text", writer->priced->text[insn]);
}

static const char *header_of(const struct writer *writer, uint32_t loop)
{
    return loop_name(writer->arena, writer->analysis->flow, loop);
}

static void put_loop_parts(const struct writer *writer, uint32_t index)
{
    struct json *json = writer->json;
    const struct flow_loop *loops = writer->analysis->flow->loops;
    json_put_thousandths(json, "own_cycles", writer->analysis->loops[index].own_cycles);
    json_begin_array(json, "inner_loops");
    for (uint32_t inner = index + 1; inner < loops[index].end; inner = loops[inner].end) {
        json_begin_object(json, NULL);
        json_put_string(json, "header", header_of(writer, inner));
        json_put_thousandths(json, "cycles", writer->analysis->loops[inner].in_parent);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_loop_bounds(const struct writer *writer, const struct loop_cost *cost)
{
    struct json *json = writer->json;
    const struct target *target = priced_target(writer->priced);
    json_begin_object(json, "bounds");
    json_put_thousandths(json, "issue", cost->issue);
    json_put_thousandths(json, "port", cost->pressure);
    json_put_thousandths(json, "chain", cost->chain);
    json_end_object(json);
    json_begin_object(json, "port_pressure");
    for (uint32_t port = 0; cost->port_times && port < target->port_count; port++)
        if (cost->port_times[port])
            json_put_thousandths(json, target->port_names[port], cost->port_times[port]);
    json_end_object(json);
    json_begin_array(json, "chain");
    for (uint32_t i = 0; i < cost->chain_length; i++) {
        json_begin_object(json, NULL);
        put_identity(writer, cost->chain_insns[i]);
        json_end_object(json);
    }
    json_end_array(json);
}

/* For each loop, the instructions without a price in it and in the loops inside it. */
static const uint32_t *count_unknown_in_loops(const struct writer *writer)
{
    const struct flow *flow = writer->analysis->flow;
    uint32_t *counts = ARENA_ARRAY(writer->arena, uint32_t, flow->loop_count);
    for (ir_ref insn = 0; insn < writer->function->insn_count; insn++) {
        uint32_t loop = flow->blocks[writer->function->insns[insn].block].loop;
        if (loop != IR_NONE && !source_has_price(writer->analysis->insns[insn].cost.source))
            counts[loop]++;
    }
    for (uint32_t loop = flow->loop_count; loop-- > 0;)
        if (flow->loops[loop].parent != IR_NONE)
            counts[flow->loops[loop].parent] += counts[loop];
    return counts;
}

static void put_loop_forecast(const struct writer *writer, uint32_t index)
{
    struct json *json = writer->json;
    const struct loop_forecast *loop = &writer->priced->forecast->loops[index];
    json_put_integer(json, "elements_per_iteration", loop->elements);
    json_put_thousandths(json, "cycles_per_element", loop->cycles_per_element);
    if (loop->stall_cycles)
        json_put_thousandths(json, "stall_cycles", loop->stall_cycles);
    json_put_thousandths(json, "trips", loop->trips);
    json_put_string(json, "trips_from", basis_name(loop->basis));
    if (loop->main != index)
        json_put_string(json, "remainder_of", header_of(writer, loop->main));
    json_begin_array(json, "marks");
    for (unsigned mark = 0; mark < MARK_COUNT; mark++)
        if (loop->marks >> mark & 1)
            json_put_string(json, NULL, mark_name(mark));
    json_end_array(json);
}

static void put_hot_loop(const struct writer *writer)
{
    const struct forecast *forecast = writer->priced->forecast;
    if (!forecast || forecast->hot_loop == IR_NONE)
        return;
    json_put_string(writer->json, "hot_loop", header_of(writer, forecast->hot_loop));
    json_put_thousandths(writer->json, "cycles_per_element",
                         forecast->loops[forecast->hot_loop].cycles_per_element);
}

static void put_call_total(struct json *json, const struct call_total *total, uint64_t elements)
{
    json_put_thousandths(json, "cycles_per_call", total->cycles);
    json_put_thousandths(json, "own_cycles_per_call", total->own_cycles);
    if (call_only_ranks(total->cycles, total->assumptions, elements))
        json_put_boolean(json, "only_ranks", true);
    json_begin_array(json, "assumes");
    for (unsigned assumption = 0; assumption < ASSUMPTION_COUNT; assumption++)
        if (total->assumptions >> assumption & 1)
            json_put_string(json, NULL, assumption_name(assumption));
    json_end_array(json);
}

/* `unknown` is NULL where the whole function has a price. */
static void put_loop(const struct writer *writer, uint32_t index, const uint32_t *unknown)
{
    struct json *json = writer->json;
    const struct flow *flow = writer->analysis->flow;
    const struct loop_cost *cost = &writer->analysis->loops[index];
    const struct loop_cost *part = &writer->analysis->loops[cost->longest_part];
    json_begin_object(json, NULL);
    json_put_string(json, "header", header_of(writer, index));
    json_put_thousandths(json, "cycles_per_iteration", cost->cycles);
    json_put_string(json, "bound", bound_name(part->bound));
    if (part != cost) {
        json_put_string(json, "bound_in", header_of(writer, cost->longest_part));
        json_put_thousandths(json, "entered_percent",
                             entered_percent(flow, cost->longest_part, index));
    }
    if (part->bound == BOUND_PORT)
        json_put_string(
            json, "port",
            ports_name(writer->arena, priced_target(writer->priced), part->busiest_ports));
    json_put_integer(json, "depth", flow->loops[index].depth);
    json_put_boolean(json, "has_calls", cost->has_calls);
    if (unknown)
        json_put_integer(json, "unknown", unknown[index]);
    if (writer->priced->forecast)
        put_loop_forecast(writer, index);
    put_place(writer, loop_location(flow, index));
    if (writer->detail >= DETAIL_LOOPS) {
        put_loop_parts(writer, index);
        put_loop_bounds(writer, part);
    }
    json_end_object(json);
}

static void put_explanation(const struct writer *writer, const struct insn_cost *cost)
{
    struct json *json = writer->json;
    const struct target *target = priced_target(writer->priced);
    const struct charge *charges = writer->analysis->charges.items;
    json_put_string(json, "rule", rule_name(cost->rule));
    if (cost->folded_into != IR_NONE)
        json_put_integer(json, "folded_into", index_of(writer, cost->folded_into));
    if (cost->first_charge == IR_NONE)
        return;
    json_begin_array(json, "rows");
    for (uint32_t at = cost->first_charge; at != IR_NONE; at = charges[at].next) {
        json_begin_object(json, NULL);
        json_put_integer(json, "times", charges[at].times);
        json_put_row(json, writer->arena, target, charges[at].row);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_block(const struct writer *writer, uint32_t index)
{
    struct json *json = writer->json;
    const struct ir_block *block = &writer->function->blocks[index];
    const struct flow *flow = writer->analysis->flow;
    json_begin_object(json, NULL);
    json_put_string(json, "name", block_name(writer->arena, writer->function, index));
    if (flow->blocks[index].loop != IR_NONE)
        json_put_string(json, "loop", header_of(writer, flow->blocks[index].loop));
    json_put_cost(json, &writer->analysis->blocks[index].cost);
    json_begin_array(json, "instructions");
    for (ir_ref insn = block->first; insn < block->end; insn++) {
        json_begin_object(json, NULL);
        put_identity(writer, insn);
        json_put_cost(json, &writer->analysis->insns[insn].cost);
        put_place(writer, writer->function->insns[insn].location);
        if (is_divergent(writer->analysis, insn))
            json_put_boolean(json, "divergent", true);
        if (writer->detail == DETAIL_EXPLAINED)
            put_explanation(writer, &writer->analysis->insns[insn]);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void put_habits(const struct writer *writer, enum overhead overhead)
{
    const struct analysis *analysis = writer->analysis;
    struct json *json = writer->json;
    json_begin_array(json, "habits");
    for (unsigned habit = 0; habit < HABIT_COUNT; habit++) {
        if (!habit_adds_to(analysis, habit, overhead))
            continue;
        struct habit_total total = habit_total(analysis->model, habit, analysis->occasions[habit]);
        json_begin_object(json, NULL);
        json_put_string(json, "name", habit_infos[habit].name);
        json_put_thousandths(json, "occasions", analysis->occasions[habit]);
        json_put_thousandths(json, "insns", total.insns);
        json_put_thousandths(json, "bytes", total.bytes);
        json_put_thousandths(
            json, "percent_of_bytes",
            percent_of(total.bytes, saturating_multiply(analysis->total.bytes, 1000)));
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_listing(const struct writer *writer)
{
    struct json *json = writer->json;
    json_begin_array(json, "overheads");
    for (unsigned i = 0; i < OVERHEAD_COUNT; i++) {
        if (!lists_overhead(writer->analysis, i, writer->detail))
            continue;
        json_begin_object(json, NULL);
        json_put_string(json, "name", overhead_name(i));
        json_put_cost(json, &writer->analysis->overheads[i]);
        if (writer->detail == DETAIL_EXPLAINED)
            put_habits(writer, i);
        json_end_object(json);
    }
    json_end_array(json);
    json_begin_array(json, "blocks");
    for (uint32_t block = 0; block < writer->function->block_count; block++)
        put_block(writer, block);
    json_end_array(json);
}

/* `own_file` is left out. Both it and `sources` may be NULL. */
static void put_lines(struct json *json, const struct line_table *table, const char *own_file,
                      struct source_shelf *sources)
{
    json_begin_array(json, "lines");
    for (uint32_t i = 0; i < table->lines.count; i++) {
        const struct line *line = &table->lines.items[i];
        const char *file = table->files.items[line->file];
        json_begin_object(json, NULL);
        if (!own_file || strcmp(file, own_file) != 0)
            json_put_string(json, "file", file);
        json_put_integer(json, "line", line->number);
        json_put_cost(json, &line->costs->own);
        if (!cost_is_zero(&line->costs->inlined)) {
            json_begin_object(json, "inlined");
            json_put_cost(json, &line->costs->inlined);
            json_end_object(json);
        }
        if (line->text)
            json_put_string(json, "text", line->text);
        uint64_t digest = sources ? line_digest(shelf_line(sources, file, line->number)) : 0;
        if (digest)
            json_put_digest(json, "digest", digest);
        json_end_object(json);
    }
    json_end_array(json);
}

void cost_json_function(struct function_entries *entries, const struct priced_function *function,
                        enum cost_detail detail, const struct function_extras *extras)
{
    struct json *json =
        &(struct json){&entries->text, JSON_FUNCTION_DEPTH, entries->ends.count > 0};
    const struct analysis *analysis = function->analysis;
    struct writer writer = {json, function->arena, function, analysis, analysis->function, detail,
                            NULL};
    json_begin_object(json, NULL);
    json_put_string(json, "name", function->name);
    const char *demangled = demangle(function->arena, function->name);
    if (demangled != function->name)
        json_put_string(json, "demangled", demangled);
    json_put_string(json, "target", priced_target(function)->name);
    if (priced_target(function)->wave_lanes)
        json_put_integer(json, "wave_lanes", priced_target(function)->wave_lanes);
    json_put_cost(json, &analysis->total);
    json_put_integer(json, "stack", analysis->stack);
    json_put_integer(json, "unknown", analysis->unknown);
    if (function->misfit)
        json_put_boolean(json, "misfit", true);
    if (is_mergeable(analysis->function))
        json_put_boolean(json, "mergeable", true);
    if (extras->fingerprint)
        json_put_digest(json, "fingerprint", function_fingerprint(analysis->function));
    writer.file = put_place(&writer, analysis->function->location);
    const uint32_t *unknown = analysis->unknown ? count_unknown_in_loops(&writer) : NULL;
    put_hot_loop(&writer);
    if (extras->bound)
        json_put_bound(json, extras->bound);
    json_begin_array(json, "loops");
    for (uint32_t loop = 0; loop < analysis->flow->loop_count; loop++)
        put_loop(&writer, loop, unknown);
    json_end_array(json);
    if (detail >= DETAIL_LISTING)
        put_listing(&writer);
    if (extras->lines)
        put_lines(json, extras->lines, writer.file, extras->sources);
    json_end_object(json);
    VECTOR_PUSH(entries->text.arena, entries->ends, entries->text.length);
}

static void put_files(struct json *json, const struct line_table *table)
{
    const ircost_cost *sums = lines_by_file(table);
    json_begin_array(json, "files");
    for (uint32_t i = 0; i < table->files.count; i++) {
        json_begin_object(json, NULL);
        json_put_string(json, "file", table->files.items[i]);
        json_put_cost(json, &sums[i]);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_origin(struct json *json, const struct priced_module *module,
                       const struct origin *origin)
{
    json_begin_object(json, "made_with");
    for (unsigned fact = 0; fact < ORIGIN_COUNT; fact++)
        if (origin->facts[fact])
            json_put_string(json, origin_key(fact), origin->facts[fact]);
    json_end_object(json);
    if (module->awaits_lto)
        json_put_boolean(json, "awaits_lto", true);
}

static void put_assembly(struct json *json, const struct priced_module *module)
{
    json_put_digest(json, "assembly_fingerprint", module->assembly);
    if (source_has_price(module->assembled.source)) {
        json_put_integer(json, "assembly_insns", module->assembled.insns);
        json_put_integer(json, "assembly_bytes", module->assembled.bytes);
    }
}

static void put_exact(struct json *json, const struct exact_sizes *exact, uint32_t count)
{
    if (exact->obstacle) {
        json_put_string(json, "exact_error", exact->obstacle);
        return;
    }
    int64_t total = exact->rest;
    for (uint32_t i = 0; i < count && total >= 0; i++)
        total = exact->functions[i] < 0 ? -1 : saturating_add(total, exact->functions[i]);
    if (total >= 0)
        json_put_integer(json, "exact_bytes", total);
    if (exact->rest >= 0)
        json_put_integer(json, "exact_bytes_outside", exact->rest);
    if (exact->digest)
        json_put_digest(json, "digest", exact->digest);
}

/* What is known only when all functions are written goes before each one's last brace. */
static void put_functions(struct json *json, const struct priced_module *module,
                          const struct function_entries *entries,
                          const struct module_extras *extras)
{
    const int64_t *exact_bytes = extras->exact ? extras->exact->functions : NULL;
    json_begin_array(json, "functions");
    for (uint32_t i = 0, start = 0; i < entries->ends.count; start = entries->ends.items[i++]) {
        text_add_bytes(json->out, entries->text.chars + start, entries->ends.items[i] - start - 1);
        json->after_value = true;
        if (module->calls)
            put_call_total(json, &module->calls[i], module->assumed_elements);
        if (exact_bytes && exact_bytes[i] >= 0)
            json_put_integer(json, "exact_bytes", exact_bytes[i]);
        if (exact_bytes && extras->exact->frames[i] >= 0)
            json_put_integer(json, "exact_stack", extras->exact->frames[i]);
        if (extras->unit)
            VECTOR_PUSH(json->out->arena, extras->places->function_ends, json->out->length);
        text_add(json->out, "}");
    }
    json_end_array(json);
}

static void put_data(struct json *json, const struct unit *unit)
{
    for (unsigned exact = 0; exact <= is_exact(unit); exact++)
        for (unsigned section = SYMBOL_RODATA; section <= SYMBOL_BSS; section++)
            json_put_integer(json,
                             arena_format(json->out->arena, "%s%s_bytes", exact ? "exact_" : "",
                                          symbol_kind_name(section)),
                             (exact ? unit->exact_sections : unit->sections)[section]);
}

static void put_unit(struct json *json, const struct module_extras *extras)
{
    json_put_raw(json, UNIT_KEY, "", 0);
    extras->places->unit_start = json->out->length;
    unit_write(json->out, extras->unit);
    extras->places->unit_end = json->out->length;
}

void cost_json_module(struct json *json, const char *key, const struct priced_module *module,
                      const struct function_entries *functions, const struct module_extras *extras)
{
    json_begin_object(json, key);
    json_put_string(json, "file", module->file);
    json_put_string(json, "target", module->target);
    json_put_string(json, "target_reason", module->reason);
    json_put_cost(json, &module->total);
    json_put_integer(json, "unknown", module->unknown);
    json_begin_array(json, "unknown_operations");
    for (uint32_t i = 0; i < module->unpriced.count; i++) {
        json_begin_object(json, NULL);
        json_put_string(json, "operation", module->unpriced.items[i].operation);
        json_put_integer(json, "count", module->unpriced.items[i].count);
        json_end_object(json);
    }
    json_end_array(json);
    json_begin_array(json, "warnings");
    for (uint32_t i = 0; i < module->warnings.count; i++)
        json_put_string(json, NULL, module->warnings.items[i]);
    json_end_array(json);
    if (extras->origin)
        put_origin(json, module, extras->origin);
    if (module->assembly)
        put_assembly(json, module);
    if (module->outlined.bytes) {
        json_put_integer(json, "outlined_insns", module->outlined.insns);
        json_put_integer(json, "outlined_bytes", module->outlined.bytes);
    }
    if (extras->exact)
        put_exact(json, extras->exact, functions->ends.count);
    if (module->calls)
        json_put_integer(json, "assumed_elements", (int64_t)module->assumed_elements);
    if (extras->unit)
        put_data(json, extras->unit);
    put_functions(json, module, functions, extras);
    if (extras->unit)
        put_unit(json, extras);
    if (extras->lines) {
        put_files(json, extras->lines);
        put_lines(json, extras->lines, NULL, NULL);
    }
    json_end_object(json);
}
