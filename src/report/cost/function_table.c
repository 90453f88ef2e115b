/* The table of functions, under a sentence on the first of them. */
#include "format/number.h"
#include "format/paragraph.h"
#include "format/short_name.h"
#include "report/cost/ranking.h"
#include "report/words/forecast.h"
#include "support/strings.h"

#include <inttypes.h>

#define ASSUMED_SIZES (1U << ASSUMES_TRIPS | 1U << ASSUMES_SIZES)
#define LEFT_OUT \
    (1U << ASSUMES_NO_RECURSION | 1U << ASSUMES_FREE_CALLEES | 1U << ASSUMES_FREE_UNKNOWNS)

/* A function of one file, or all instances of a template, on each target. */
struct function_row {
    const struct summary_module *module;
    const struct summary_function *first;
    const struct summary_function **on;
    const char *template_name;
    uint32_t instances;
};

typedef VECTOR(struct function_row) function_rows;

struct writer {
    struct arena *arena;
    const struct summary *summary;
    const struct table_style *style;
    struct table *table;
    uint32_t columns;
    uint32_t assumptions, marks; /* that the rows show */
    bool shows_calls;            /* some hot loop has calls */
};

static function_rows join_targets(const struct summary *summary)
{
    function_rows rows = {0};
    struct map row_by_name = {0};
    uint32_t columns = summary->lines.columns;
    for (uint32_t i = 0; i < summary->modules.count; i++) {
        const struct summary_module *module = &summary->modules.items[i];
        uint64_t file = hash_string(module->file);
        for (uint32_t k = 0; k < module->function_count + (module->outside.cost.bytes > 0); k++) {
            const struct summary_function *function =
                k < module->function_count ? &module->functions[k] : &module->outside;
            if (function->repeat)
                continue;
            uint64_t key = hash_mix(file, hash_string(function->name));
            uint32_t *place = map_slot(summary->arena, &row_by_name, key);
            if (*place >= rows.count || rows.items[*place].on[module->column]) {
                *place = rows.count;
                struct function_row row = {
                    module, function,
                    ARENA_ARRAY(summary->arena, const struct summary_function *, columns), NULL, 1};
                VECTOR_PUSH(summary->arena, rows, row);
            }
            rows.items[*place].on[module->column] = function;
        }
    }
    return rows;
}

static int64_t key_of(const struct table_style *style, const struct summary_function *function)
{
    if (!function)
        return 0;
    if (style->ranking == RANK_BY_ELEMENT)
        return function->hot_loop ? function->hot_loop->cycles_per_element : 0;
    return style->ranking == RANK_BY_CALL ? function->cycles_per_call
                                          : function_measure(function, style->order);
}

/* The costs add up, and the dearer instance gives the other figures. */
static void add_instance(const struct writer *writer, struct function_row *group,
                         const struct function_row *row)
{
    for (uint32_t column = 0; column < writer->columns; column++) {
        const struct summary_function *a = group->on[column], *b = row->on[column];
        if (!a || !b) {
            group->on[column] = a ? a : b;
            continue;
        }
        struct summary_function *sum = ARENA_NEW(writer->arena, struct summary_function);
        *sum = key_of(writer->style, b) > key_of(writer->style, a) ? *b : *a;
        sum->cost = a->cost;
        cost_add(&sum->cost, &b->cost);
        sum->unknown = a->unknown + b->unknown;
        group->on[column] = sum;
    }
    group->instances++;
}

/* Overloads of one name are told apart by where they stand, if that is known. */
static void group_instances(const struct writer *writer, function_rows *rows)
{
    struct map group_by_name = {0};
    uint32_t kept = 0;
    for (uint32_t i = 0; i < rows->count; i++) {
        struct function_row row = rows->items[i];
        row.template_name = template_name(writer->arena, row.first->name);
        if (row.template_name) {
            uint64_t key = hash_mix(hash_string(row.template_name), row.first->place.line);
            uint32_t *group = map_slot(writer->arena, &group_by_name, key);
            if (*group != MAP_ABSENT) {
                add_instance(writer, &rows->items[*group], &row);
                continue;
            }
            *group = kept;
        }
        rows->items[kept++] = row;
    }
    rows->count = kept;
}

static void add_measures(const struct writer *writer, const struct summary_function *function)
{
    const struct summary_loop *loop = function ? slowest_loop(function) : NULL;
    add_cost_cells(writer->table, function ? &function->cost : NULL, writer->columns);
    if (loop)
        table_cycles(writer->table, loop->cycles);
    else
        table_text(writer->table, "");
    if (writer->columns == 1)
        table_text(writer->table, loop ? loop->bound : "");
}

static void add_forecast_columns(const struct writer *writer)
{
    bool alone = writer->columns == 1;
    for (uint32_t column = 0; column < writer->columns; column++) {
        if (!alone)
            table_group(writer->table, writer->style->titles[column]);
        table_unit_column(writer->table, "cycles", alone ? "per call" : "/call");
        table_unit_column(writer->table, "cycles", alone ? "per element" : "/elem");
        if (alone) {
            table_unit_column(writer->table, "cycles", "per iter");
            table_optional(writer->table, 2);
            table_text_column(writer->table, "bound");
            table_optional(writer->table, 2);
            table_number_column(writer->table, "insns");
            table_optional(writer->table, 1);
        }
        table_number_column(writer->table, "bytes");
    }
    table_group(writer->table, "");
}

/* With no more digits than such a figure can bear. */
static const char *per_call_text(struct writer *writer, const struct summary_function *function)
{
    struct text text = {.arena = writer->arena};
    int64_t cycles = function->cycles_per_call / IRCOST_CYCLE;
    uint32_t shown = function->assumptions & (ASSUMED_SIZES | LEFT_OUT);
    writer->assumptions |= shown;
    text_add(&text, shown & LEFT_OUT ? ">" : "");
    text_add(&text, shown & ASSUMED_SIZES ? "~" : "");
    if (cycles < 100) {
        text_add_rounded(&text, function->cycles_per_call, 1);
    } else if (cycles < 1000000) {
        text_add_integer(&text, (function->cycles_per_call + IRCOST_CYCLE / 2) / IRCOST_CYCLE);
    } else {
        int exponent = 3;
        for (; cycles >= 9950; cycles /= 10)
            exponent++;
        text_add_rounded(&text, cycles, 1);
        text_format(&text, "e%d", exponent);
    }
    return text.chars;
}

static void add_sizes(const struct writer *writer, const ircost_cost *cost)
{
    for (unsigned bytes = writer->columns > 1; bytes < 2; bytes++)
        if (cost)
            table_integer(writer->table, bytes ? cost->bytes : cost->insns);
        else
            table_text(writer->table, "-");
}

static void add_hot_loop(const struct writer *writer, const struct summary_loop *loop)
{
    struct table *table = writer->table;
    if (!loop) {
        for (unsigned cell = 0; cell < (writer->columns == 1 ? 3U : 1U); cell++)
            table_text(table, "");
        return;
    }
    table_format(table, "%" PRId64 ".%03" PRId64, loop->cycles_per_element / IRCOST_CYCLE,
                 loop->cycles_per_element % IRCOST_CYCLE);
    if (writer->columns == 1) {
        table_cycles(table, loop->cycles);
        table_text(table, loop->bound);
    }
}

static void add_forecast(struct writer *writer, const struct summary_function *function)
{
    table_text(writer->table, function ? per_call_text(writer, function) : "-");
    add_hot_loop(writer, function ? function->hot_loop : NULL);
    add_sizes(writer, function ? &function->cost : NULL);
}

/* What follows a row's name. */
static const char *notes_on(struct writer *writer, const struct function_row *row)
{
    uint32_t unknown = 0, marks = 0;
    bool calls = false;
    for (uint32_t column = 0; column < writer->columns; column++) {
        const struct summary_function *function = row->on[column];
        unknown = MAX(unknown, function ? function->unknown : 0);
        if (function && function->hot_loop && writer->style->ranking != RANK_BY_MEASURE) {
            marks |= function->hot_loop->marks & ~(1U << MARK_UNKNOWN);
            calls |= function->hot_loop->has_calls;
        }
    }
    writer->marks |= marks;
    writer->shows_calls |= calls;
    struct text notes = {.arena = writer->arena};
    if (row->instances > 1)
        text_format(&notes, ", %u instances", row->instances);
    if (unknown)
        text_format(&notes, ", %u unknown", unknown);
    for (unsigned mark = 0; mark < MARK_COUNT; mark++)
        if (marks >> mark & 1)
            text_format(&notes, ", %s", mark_name(mark));
    text_add(&notes, calls ? ", calls" : "");
    if (strcmp(row->first->target, row->module->target) != 0)
        text_format(&notes, ", on %s", row->first->target);
    return notes.length ? arena_format(writer->arena, "  [%s]", notes.chars + 2) : "";
}

static const char *name_of(const struct function_row *row)
{
    return row->instances > 1 ? row->template_name : row->first->name;
}

static void add_label(struct writer *writer, const struct function_row *row)
{
    bool has_file = writer->summary->modules.count > writer->columns && row->instances == 1;
    const char *file = has_file ? short_path(writer->style, row->module->file) : "";
    table_label(writer->table, LABEL({PART_SYMBOL, name_of(row)},
                                     {PART_WORDS, notes_on(writer, row)}, IN_FILE(file)));
}

/* False where every file failed for that target. */
static bool has_column(const struct summary *summary, uint32_t column)
{
    for (uint32_t i = 0; i < summary->modules.count; i++)
        if (summary->modules.items[i].column == column)
            return true;
    return false;
}

static void add_total(const struct writer *writer, const function_rows *rows)
{
    bool by_measure = writer->style->ranking == RANK_BY_MEASURE;
    uint32_t count = 0;
    if (by_measure)
        table_text(writer->table, "");
    for (uint32_t column = 0; column < writer->columns; column++) {
        struct summary_function total = {0};
        for (uint32_t i = 0; i < rows->count; i++)
            if (rows->items[i].on[column])
                cost_add(&total.cost, &rows->items[i].on[column]->cost);
        bool known = has_column(writer->summary, column);
        if (by_measure) {
            add_measures(writer, known ? &total : NULL);
            continue;
        }
        table_text(writer->table, "");
        add_hot_loop(writer, NULL);
        add_sizes(writer, known ? &total.cost : NULL);
    }
    for (uint32_t i = 0; i < rows->count; i++)
        if (rows->items[i].first != &rows->items[i].module->outside)
            count += rows->items[i].instances;
    table_format(writer->table, "total of %u function%s", count, plural(count));
}

static const char *key_text(struct writer *writer, const struct summary_function *function)
{
    static const char *const units[MEASURE_COUNT] = {[MEASURE_THROUGHPUT] = "cycles of throughput",
                                                     [MEASURE_LATENCY] = "cycles of latency",
                                                     [MEASURE_BYTES] = "bytes",
                                                     [MEASURE_INSNS] = "instructions",
                                                     [MEASURE_LOOP] = "cycles per iteration"};
    const struct table_style *style = writer->style;
    if (style->ranking == RANK_BY_CALL)
        return arena_format(writer->arena, "%s cycles per call", per_call_text(writer, function));
    struct text text = {.arena = writer->arena};
    text_add_thousandths(&text, key_of(style, function));
    text_format(&text, " %s",
                style->ranking == RANK_BY_ELEMENT ? "cycles per element" : units[style->order]);
    return text.chars;
}

static bool only_ranks(const struct table_style *style, const struct summary_function *function)
{
    return style->ranking == RANK_BY_CALL && function &&
           call_only_ranks(function->cycles_per_call, function->assumptions,
                           style->assumed_elements);
}

static void write_next_step(struct text *out, const struct table_style *style,
                            const struct summary_function *first)
{
    text_add(out, "\n");
    if (only_ranks(style, first))
        paragraph(out, style->terminal.width,
                  "Next: 'ircost run' times a real run, with its true counts.");
    else
        paragraph(out, style->terminal.width,
                  "Next: add %s--explain to see each instruction's part.",
                  style->groups ? "--function NAME " : "");
}

static void write_answer(struct text *out, struct writer *writer, const struct function_row *row)
{
    if (!key_of(writer->style, row->on[0]))
        return;
    const char *cost =
        arena_format(writer->arena, " costs most%s%s: %s.", writer->columns > 1 ? " on " : "",
                     writer->style->titles[0], key_text(writer, row->on[0]));
    if (only_ranks(writer->style, row->on[0]))
        cost = " ranks first, but its cycles multiply the guessed counts of many loops.";
    paragraph_of_label(out, writer->style->terminal.width,
                       LABEL({PART_SYMBOL, name_of(row)}, {PART_WORDS, cost}));
}

static void write_legend(struct text *out, const struct writer *writer)
{
    uint32_t width = writer->style->terminal.width;
    if (writer->assumptions || writer->marks || writer->shows_calls)
        text_add(out, "\n");
    for (unsigned assumption = 0; assumption < ASSUMPTION_COUNT; assumption++)
        if (writer->assumptions >> assumption & 1)
            paragraph(
                out, width, "%s %s%s", ASSUMED_SIZES >> assumption & 1 ? "~" : ">",
                assumption_meaning(writer->arena, assumption, writer->style->assumed_elements),
                ASSUMED_SIZES >> assumption & 1 ? " (--assume)" : "");
    for (unsigned mark = 0; mark < MARK_COUNT; mark++)
        if (writer->marks >> mark & 1)
            paragraph(out, width, "[%s] the loop %s", mark_name(mark), mark_meaning(mark));
    if (writer->shows_calls)
        paragraph(out, width, "[calls] the loop's figures leave out what it calls");
}

void write_function_table(struct text *out, const struct summary *summary,
                          const struct table_style *style)
{
    struct arena *arena = summary->arena;
    struct writer writer = {arena, summary, style, table_new(arena),
                            .columns = summary->lines.columns};
    bool by_measure = style->ranking == RANK_BY_MEASURE;
    function_rows rows = join_targets(summary);
    if (style->groups)
        group_instances(&writer, &rows);
    struct ranked *order = ARENA_ARRAY(arena, struct ranked, rows.count);
    for (uint32_t i = 0; i < rows.count; i++) {
        const struct summary_function *first = rows.items[i].first;
        order[i] =
            (struct ranked){key_of(style, rows.items[i].on[0]), first->cost.bytes, first->name, i};
    }
    int64_t whole = 0;
    uint32_t shown = rank_rows(order, rows.count, style, &whole);
    if (by_measure)
        add_cost_columns(writer.table, style, writer.columns, "cycles", "per iter");
    else
        add_forecast_columns(&writer);
    if (by_measure && writer.columns == 1) {
        table_text_column(writer.table, "bound");
        table_optional(writer.table, 1);
    }
    table_text_column(writer.table, shown == rows.count ? "function"
                                                        : arena_format(arena, "function (%u of %u)",
                                                                       shown, rows.count));
    for (uint32_t i = 0; i < shown; i++) {
        if (by_measure)
            table_percent(writer.table, percent_of(order[i].key, whole));
        for (uint32_t column = 0; column < writer.columns; column++)
            if (by_measure)
                add_measures(&writer, rows.items[order[i].index].on[column]);
            else
                add_forecast(&writer, rows.items[order[i].index].on[column]);
        add_label(&writer, &rows.items[order[i].index]);
    }
    add_total(&writer, &rows);
    if (shown)
        write_answer(out, &writer, &rows.items[order->index]);
    write_targets_used(out, summary, style->terminal.width);
    text_add(out, out->length ? "\n" : "");
    table_write(writer.table, out, style->terminal.width);
    write_legend(out, &writer);
    if (shown && writer.columns == 1)
        write_next_step(out, style, rows.items[order->index].on[0]);
}
