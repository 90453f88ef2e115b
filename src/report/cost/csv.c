#include "report/cost/csv.h"

#include "format/demangle.h"
#include "report/words/forecast.h"

#define COST_FIELDS "insns,bytes,latency,throughput,source"

const char *cost_csv_heading(enum cost_grouping grouping, enum cost_detail detail)
{
    if (grouping == BY_FILE)
        return "module,target,file," COST_FIELDS "\n";
    if (grouping == BY_LINE)
        return "module,target,file,line," COST_FIELDS ",inlined_bytes,inlined_throughput\n";
    if (detail == DETAIL_FUNCTIONS)
        return "file,target,function," COST_FIELDS ",unknown,loops,slowest_loop,demangled,"
               "cycles_per_element,cycles_per_call,only_ranks\n";
    return "file,target,function,block,index," COST_FIELDS ",rule,folded_into,rows,text\n";
}

static void begin_row(struct csv *csv, const char *file, const struct priced_function *function)
{
    csv_put_string(csv, file);
    csv_put_string(csv, priced_target(function)->name);
    csv_put_string(csv, function->name);
}

static void put_function(struct csv *csv, const char *file, const struct priced_function *function)
{
    const struct analysis *analysis = function->analysis;
    int64_t slowest = 0;
    for (uint32_t loop = 0; loop < analysis->flow->loop_count; loop++)
        slowest = MAX(slowest, analysis->loops[loop].cycles);
    begin_row(csv, file, function);
    csv_put_cost(csv, &analysis->total);
    csv_put_integer(csv, analysis->unknown);
    csv_put_integer(csv, analysis->flow->loop_count);
    if (analysis->flow->loop_count)
        csv_put_thousandths(csv, slowest);
    else
        csv_put_string(csv, "");
    csv_put_string(csv, demangle(function->arena, function->name));
    const struct forecast *forecast = function->forecast;
    if (forecast->hot_loop != IR_NONE)
        csv_put_thousandths(csv, forecast->loops[forecast->hot_loop].cycles_per_element);
    else
        csv_put_string(csv, "");
}

void cost_csv_end_function(struct csv *csv, const struct priced_module *module, uint32_t index)
{
    const struct call_total *total = &module->calls[index];
    csv_put_thousandths(csv, total->cycles);
    csv_put_integer(csv,
                    call_only_ranks(total->cycles, total->assumptions, module->assumed_elements));
    csv_end_row(csv);
}

static void put_instruction(struct csv *csv, const struct priced_function *priced, ir_ref insn)
{
    const struct analysis *analysis = priced->analysis;
    const struct ir_function *function = analysis->function;
    const struct insn_cost *cost = &analysis->insns[insn];
    csv_put_string(csv, block_name(priced->arena, function, function->insns[insn].block));
    csv_put_integer(csv, insn - function->argument_count);
    csv_put_cost(csv, &cost->cost);
    csv_put_string(csv, rule_name(cost->rule));
    if (cost->folded_into == IR_NONE)
        csv_put_string(csv, "");
    else
        csv_put_integer(csv, (int64_t)cost->folded_into - function->argument_count);
    struct text rows = {.arena = priced->arena};
    for (uint32_t at = cost->first_charge; at != IR_NONE; at = analysis->charges.items[at].next) {
        text_add(&rows, rows.length ? "; " : "");
        describe_charge(&rows, priced_target(priced), &analysis->charges.items[at]);
    }
    csv_put_string(csv, text_string(&rows));
    csv_put_string(csv, priced->text[insn]);
    csv_end_row(csv);
}

static void put_overhead(struct csv *csv, enum overhead overhead, const ircost_cost *cost)
{
    csv_put_string(csv, "");
    csv_put_string(csv, "");
    csv_put_cost(csv, cost);
    const char *const rest[] = {"overhead", "", "", overhead_name(overhead)};
    for (size_t i = 0; i < COUNT_OF(rest); i++)
        csv_put_string(csv, rest[i]);
    csv_end_row(csv);
}

void cost_csv_function(struct csv *csv, const char *file, const struct priced_function *function,
                       enum cost_detail detail)
{
    if (detail == DETAIL_FUNCTIONS) {
        put_function(csv, file, function);
        return;
    }
    const struct analysis *analysis = function->analysis;
    for (ir_ref insn = analysis->function->argument_count; insn < analysis->function->insn_count;
         insn++) {
        begin_row(csv, file, function);
        put_instruction(csv, function, insn);
    }
    for (unsigned i = 0; i < OVERHEAD_COUNT; i++) {
        if (cost_is_zero(&analysis->overheads[i]))
            continue;
        begin_row(csv, file, function);
        put_overhead(csv, i, &analysis->overheads[i]);
    }
}

void cost_csv_lines(struct csv *csv, const struct priced_module *module,
                    const struct line_table *table, enum cost_grouping grouping)
{
    const ircost_cost *sums = lines_by_file(table);
    uint32_t count = grouping == BY_FILE ? table->files.count : table->lines.count;
    for (uint32_t i = 0; i < count; i++) {
        csv_put_string(csv, module->file);
        csv_put_string(csv, module->target);
        if (grouping == BY_FILE) {
            csv_put_string(csv, table->files.items[i]);
            csv_put_cost(csv, &sums[i]);
        } else {
            const struct line *line = &table->lines.items[i];
            csv_put_string(csv, table->files.items[line->file]);
            csv_put_integer(csv, line->number);
            csv_put_cost(csv, &line->costs->own);
            csv_put_integer(csv, line->costs->inlined.bytes);
            csv_put_thousandths(csv, line->costs->inlined.throughput);
        }
        csv_end_row(csv);
    }
}
