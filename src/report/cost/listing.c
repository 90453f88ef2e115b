#include "report/cost/listing.h"

#include "format/number.h"
#include "format/paragraph.h"
#include "model/price/habit.h"
#include "report/words/forecast.h"
#include "report/words/price_columns.h"
#include "support/strings.h"

struct listing {
    struct table *table;
    struct arena *arena;
    const struct priced_function *priced;
    const struct analysis *analysis;
    const struct ir_function *function;
    uint32_t width;
};

static void add_blank_cost(struct table *table)
{
    add_price_cells(table, NULL, "");
    table_text(table, "");
}

static void add_cost(struct table *table, const ircost_cost *cost)
{
    bool priced = source_has_price(cost->source);
    add_price_cells(table, cost_is_zero(cost) ? NULL : cost, priced ? "." : "?");
    table_text(table, priced && cost_is_zero(cost) ? "" : source_name(cost->source));
}

static const char *mention(const struct listing *listing, ir_ref insn)
{
    const struct ir_function *function = listing->function;
    const char *name = value_name(listing->arena, function->names[insn]);
    if (name)
        return arena_format(listing->arena, "%%%s", name);
    return arena_format(listing->arena, "the %s in %%%s", opcode_infos[ir_op(function, insn)].name,
                        block_name(listing->arena, listing->function, function->insns[insn].block));
}

static void add_explanation(const struct listing *listing, ir_ref insn)
{
    const struct insn_cost *cost = &listing->analysis->insns[insn];
    const struct charge *charges = listing->analysis->charges.items;
    struct text line = {.arena = listing->arena};
    text_format(&line, "      ; %s", rule_name(cost->rule));
    if (cost->folded_into != IR_NONE)
        text_format(&line, "%s into %s", cost->rule == RULE_FOLDED ? "" : ", folded",
                    mention(listing, cost->folded_into));
    for (uint32_t at = cost->first_charge; at != IR_NONE; at = charges[at].next) {
        if (at == cost->first_charge) {
            text_add(&line, ": ");
        } else {
            add_blank_cost(listing->table);
            table_text(listing->table, line.chars);
            line.length = 0;
            text_add(&line, "      ;   and ");
        }
        describe_charge(&line, priced_target(listing->priced), &charges[at]);
    }
    add_blank_cost(listing->table);
    table_text(listing->table, line.chars);
}

static const char *divergence_mark(const struct listing *listing, ir_ref insn)
{
    if (!is_divergent(listing->analysis, insn))
        return "";
    return opcode_has(ir_op(listing->function, insn), TRAIT_ENDS_BLOCK)
               ? "  ; divergent branch: both sides run"
               : "  ; divergent";
}

static void add_block(const struct listing *listing, uint32_t index, enum cost_detail detail)
{
    const struct ir_block *block = &listing->function->blocks[index];
    const struct flow *flow = listing->analysis->flow;
    uint32_t loop = flow->blocks[index].loop;
    add_cost(listing->table, &listing->analysis->blocks[index].cost);
    if (loop == IR_NONE)
        table_format(listing->table, "%s:", block_name(listing->arena, listing->function, index));
    else
        table_format(listing->table, "%s:  ; in loop %%%s",
                     block_name(listing->arena, listing->function, index),
                     loop_name(listing->arena, flow, loop));
    for (ir_ref insn = block->first; insn < block->end; insn++) {
        add_cost(listing->table, &listing->analysis->insns[insn].cost);
        table_format(listing->table, "  %s%s", listing->priced->text[insn],
                     divergence_mark(listing, insn));
        if (detail == DETAIL_EXPLAINED)
            add_explanation(listing, insn);
    }
}

static void add_cycles(struct text *out, const char *before, int64_t thousandths)
{
    text_add(out, before);
    text_add_rounded(out, thousandths, 2);
}

static void add_habit(const struct listing *listing, enum habit habit)
{
    const struct analysis *analysis = listing->analysis;
    int64_t bytes = habit_total(analysis->model, habit, analysis->occasions[habit]).bytes;
    struct text line = {.arena = listing->arena};
    text_format(&line, "      ; habit %s x ", habit_infos[habit].name);
    text_add_thousandths(&line, analysis->occasions[habit]);
    text_add(&line, ": ");
    text_add_rounded(&line, bytes, 1);
    text_add(&line, " bytes, ");
    text_add_rounded(&line, percent_of(bytes, saturating_multiply(analysis->total.bytes, 1000)), 1);
    text_format(&line, "%% of all (%s)", habit_infos[habit].meaning);
    add_blank_cost(listing->table);
    table_text(listing->table, line.chars);
}

static void add_overhead(const struct listing *listing, enum overhead overhead,
                         enum cost_detail detail)
{
    const struct analysis *analysis = listing->analysis;
    if (!lists_overhead(analysis, overhead, detail))
        return;
    add_cost(listing->table, &analysis->overheads[overhead]);
    table_format(listing->table, "overhead: %s", overhead_name(overhead));
    for (unsigned habit = 0; habit < HABIT_COUNT && detail == DETAIL_EXPLAINED; habit++)
        if (habit_adds_to(analysis, habit, overhead))
            add_habit(listing, habit);
}

static void write_ports(struct text *out, const struct listing *listing,
                        const struct loop_cost *cost)
{
    const struct target *target = priced_target(listing->priced);
    struct text ports = {.arena = listing->arena};
    for (uint32_t port = 0; cost->port_times && port < target->port_count; port++) {
        if (!cost->port_times[port])
            continue;
        text_format(&ports, "%s%s", ports.length ? ", " : "", target->port_names[port]);
        add_cycles(&ports, " ", cost->port_times[port]);
    }
    if (ports.length)
        paragraph(out, listing->width, "    ports: %s", ports.chars);
}

static void write_forecast(struct text *out, const struct listing *listing, uint32_t index)
{
    static const char *const bases[] = {[BASIS_COUNT] = "by its count",
                                        [BASIS_PROFILE] = "by branch weights",
                                        [BASIS_ASSUMED] = "assumed",
                                        [BASIS_REMAINDER] = "assumed"};
    const struct forecast *forecast = listing->priced->forecast;
    const struct loop_forecast *loop = &forecast->loops[index];
    struct text line = {.arena = listing->arena};
    if (loop->stall_cycles) {
        text_add_thousandths(&line, loop->stall_cycles);
        paragraph(out, listing->width,
                  "    %s more in stalls: taken branches, loads, spills and waits for flash",
                  line.chars);
        line.length = 0;
    }
    text_format(&line, "%u element%s in each, at ", loop->elements, plural(loop->elements));
    text_add_thousandths(&line, loop->cycles_per_element);
    text_add(&line, " cycles; ");
    text_add_thousandths(&line, loop->trips);
    text_format(&line, " trip%s, %s%s", plural(loop->trips != 1000 ? 2 : 1), bases[loop->basis],
                index == forecast->hot_loop ? "; the hot loop" : "");
    if (loop->main != index)
        text_format(&line, "; a remainder of %%%s",
                    loop_name(listing->arena, listing->analysis->flow, loop->main));
    paragraph(out, listing->width, "    %s", line.chars);
    for (unsigned mark = 0; mark < MARK_COUNT; mark++)
        if (loop->marks >> mark & 1)
            paragraph(out, listing->width, "    it %s", mark_meaning(mark));
}

static void write_loop(struct text *out, const struct listing *listing, uint32_t index,
                       enum cost_detail detail)
{
    const struct flow *flow = listing->analysis->flow;
    const struct loop_cost *whole = &listing->analysis->loops[index];
    const struct loop_cost *cost = &listing->analysis->loops[whole->longest_part];
    struct text line = {.arena = listing->arena};
    text_add(&line, loop_name(listing->arena, flow, index));
    struct source_place place =
        place_of(listing->arena, listing->function->module, loop_location(flow, index));
    if (place.file)
        text_format(&line, " (line %u)", place.line);
    add_cycles(&line, ": ", whole->cycles);
    text_add(&line, " cycles per iteration");
    if (cost != whole) {
        text_format(&line, "; its longest part is loop %%%s, which ",
                    loop_name(listing->arena, flow, whole->longest_part));
        text_add_rounded(&line, entered_percent(flow, whole->longest_part, index), 1);
        add_cycles(&line, "% of them enter and whose own code takes ", cost->own_cycles);
    } else if (!flow_is_innermost(flow, index)) {
        add_cycles(&line, "; its own code takes ", cost->own_cycles);
    }
    text_format(&line, ", bound by %s", bound_name(cost->bound));
    if (cost->bound == BOUND_PORT)
        text_format(
            &line, " %s",
            ports_name(listing->arena, priced_target(listing->priced), cost->busiest_ports));
    add_cycles(&line, " (issue ", cost->issue);
    add_cycles(&line, ", ports ", cost->pressure);
    add_cycles(&line, ", chain ", cost->chain);
    paragraph(out, listing->width, "  loop %%%s)%s", line.chars,
              whole->has_calls ? ", plus what it calls" : "");
    if (detail == DETAIL_EXPLAINED)
        write_ports(out, listing, cost);
    bool shows_chain = detail == DETAIL_EXPLAINED || cost->bound == BOUND_CHAIN;
    for (uint32_t i = 0; shows_chain && i < cost->chain_length; i++)
        paragraph_of_label(out, listing->width,
                           LABEL({PART_WORDS, i ? "           " : "    chain: "},
                                 {PART_WORDS, listing->priced->text[cost->chain_insns[i]]}));
    write_forecast(out, listing, index);
}

void cost_listing_write(struct text *out, const char *file, const struct priced_function *function,
                        enum cost_detail detail, uint32_t width)
{
    const struct analysis *analysis = function->analysis;
    struct table *table = table_new(function->arena);
    struct listing listing = {table,    function->arena,    function,
                              analysis, analysis->function, width};
    const char *target = arena_format(function->arena, ", on %s (%s)",
                                      priced_target(function)->name, function->reason);
    paragraph_of_label(out, width,
                       LABEL({PART_SYMBOL, function->name}, {PART_WORDS, " in "}, {PART_PATH, file},
                             {PART_WORDS, target}));
    add_price_columns(table);
    table_text_column(table, "source");
    table_text_column(table, "");
    for (uint32_t block = 0; block < analysis->function->block_count; block++)
        add_block(&listing, block, detail);
    for (unsigned i = 0; i < OVERHEAD_COUNT; i++)
        add_overhead(&listing, i, detail);
    add_cost(table, &analysis->total);
    table_text(table, "total");
    table_write(table, out, width);
    for (uint32_t loop = 0; loop < analysis->flow->loop_count; loop++)
        write_loop(out, &listing, loop, detail);
}

void cost_listing_end(struct text *out, const struct priced_module *module, uint32_t index,
                      uint32_t width)
{
    const struct call_total *total = &module->calls[index];
    if (call_only_ranks(total->cycles, total->assumptions, module->assumed_elements)) {
        text_add(out, "  per call: not known, since the guessed counts of many loops multiply");
    } else {
        add_cycles(out, "  per call: ", total->cycles);
        text_add(out, " cycles");
        if (total->own_cycles != total->cycles)
            add_cycles(out, ", of which its callees take ", total->cycles - total->own_cycles);
    }
    text_add(out, "\n");
    for (unsigned assumption = 0; assumption < ASSUMPTION_COUNT; assumption++)
        if (total->assumptions >> assumption & 1)
            paragraph(out, width, "    %s",
                      assumption_meaning(out->arena, assumption, module->assumed_elements));
    text_add(out, "\n");
}
