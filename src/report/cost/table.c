#include "report/cost/table.h"

#include "format/number.h"
#include "format/paragraph.h"
#include "format/source_text.h"
#include "report/cost/ranking.h"

#include <stdlib.h>
#include <string.h>

static int compare_ranked(const void *left, const void *right)
{
    const struct ranked *a = left;
    const struct ranked *b = right;
    if (a->key != b->key)
        return a->key > b->key ? -1 : 1;
    if (a->bytes != b->bytes)
        return a->bytes > b->bytes ? -1 : 1;
    int order = strcmp(a->name, b->name);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

uint32_t rank_rows(struct ranked *rows, uint32_t count, const struct table_style *style,
                   int64_t *whole)
{
    qsort(rows, count, sizeof *rows, compare_ranked);
    *whole = 0;
    for (uint32_t i = 0; i < count; i++)
        *whole = saturating_add(*whole, rows[i].key);
    return style->top && style->top < count ? (uint32_t)style->top : count;
}

const char *short_path(const struct table_style *style, const char *path)
{
    size_t length = style->here ? strlen(style->here) : 0;
    return length > 1 && strncmp(path, style->here, length) == 0 && path[length] == '/'
               ? path + length + 1
               : path;
}

void write_target_title(struct text *out, const struct table_style *style, uint32_t column)
{
    text_add(out, column ? "\n" : "");
    if (*style->titles[column])
        paragraph(out, style->terminal.width, "On %s:", style->titles[column]);
}

struct target_use {
    const char *target, *reason, *file;
    uint32_t modules;
};

void write_targets_used(struct text *out, const struct summary *summary, uint32_t width)
{
    if (summary->lines.columns > 1)
        return;
    VECTOR(struct target_use) uses = {0};
    bool has_code = false; /* if so, the target of a file without any is beside the point */
    for (uint32_t i = 0; i < summary->modules.count; i++)
        has_code |= summary->modules.items[i].function_count != 0;
    for (uint32_t i = 0; i < summary->modules.count; i++) {
        const struct summary_module *module = &summary->modules.items[i];
        if (!*module->target || (has_code && !module->function_count))
            continue;
        uint32_t at = 0;
        while (at < uses.count && (strcmp(uses.items[at].target, module->target) != 0 ||
                                   strcmp(uses.items[at].reason, module->reason) != 0))
            at++;
        if (at == uses.count)
            VECTOR_PUSH(summary->arena, uses,
                        (struct target_use){module->target, module->reason, module->file, 0});
        uses.items[at].modules++;
    }
    for (uint32_t i = 0; i < uses.count; i++) {
        const struct target_use *use = &uses.items[i];
        const char *what =
            use->modules == 1 ? use->file : arena_format(summary->arena, "%u files", use->modules);
        const char *how =
            arena_format(summary->arena, ": target %s (%s)", use->target, use->reason);
        paragraph_of_label(out, width, LABEL({PART_PATH, what}, {PART_WORDS, how}));
    }
}

/* Beside other targets, titles are short and instructions are left out, to spare the width. A
 * measure that does not order the rows is optional. */
void add_cost_columns(struct table *table, const struct table_style *style, uint32_t columns,
                      const char *last_unit, const char *last)
{
    table_number_column(table, "share");
    for (uint32_t column = 0; column < columns; column++) {
        if (columns > 1)
            table_group(table, style->titles[column]);
        table_unit_column(table, "cycles", columns > 1 ? "thru" : "throughput");
        table_optional(table, style->order == MEASURE_THROUGHPUT ? 0 : 3);
        table_unit_column(table, "cycles", "latency");
        table_optional(table, style->order == MEASURE_LATENCY ? 0 : 2);
        if (columns == 1) {
            table_number_column(table, "insns");
            table_optional(table, style->order == MEASURE_INSNS ? 0 : 1);
        }
        table_number_column(table, "bytes");
        if (last)
            table_unit_column(table, last_unit, last);
    }
    table_group(table, "");
}

void add_cost_cells(struct table *table, const ircost_cost *cost, uint32_t columns)
{
    if (!cost) {
        for (uint32_t i = 0; i < (columns == 1 ? 4U : 3U); i++)
            table_text(table, "-");
        return;
    }
    table_cycles(table, cost->throughput);
    table_cycles(table, cost->latency);
    if (columns == 1)
        table_integer(table, cost->insns);
    table_integer(table, cost->bytes);
}

static void add_inlined(struct table *table, const ircost_cost *inlined, enum measure order)
{
    if (cost_is_zero(inlined))
        table_text(table, "");
    else if (order == MEASURE_BYTES || order == MEASURE_INSNS)
        table_integer(table, cost_measure(inlined, order) / 1000);
    else
        table_cycles(table, cost_measure(inlined, order));
}

void write_line_table(struct text *out, const struct summary *summary,
                      const struct table_style *style)
{
    const struct line_table *lines = &summary->lines;
    struct ranked *order = ARENA_ARRAY(summary->arena, struct ranked, lines->lines.count);
    for (uint32_t i = 0; i < lines->lines.count; i++) {
        const ircost_cost *own = &lines->lines.items[i].costs->own;
        order[i] = (struct ranked){cost_measure(own, style->order), own->bytes, "", i};
    }
    int64_t whole = 0;
    uint32_t shown = rank_rows(order, lines->lines.count, style, &whole);
    struct source_shelf shelf = {.arena = summary->arena};
    struct table *table = table_new(summary->arena);
    add_cost_columns(table, style, lines->columns,
                     style->order == MEASURE_BYTES   ? "bytes"
                     : style->order == MEASURE_INSNS ? "insns"
                                                     : "cycles",
                     "inlined");
    table_text_column(table, "line");
    table_text_column(table, "");
    for (uint32_t i = 0; i < shown; i++) {
        const struct line *line = &lines->lines.items[order[i].index];
        const char *path = lines->files.items[line->file];
        table_percent(table, percent_of(order[i].key, whole));
        for (uint32_t column = 0; column < lines->columns; column++) {
            add_cost_cells(table, &line->costs[column].own, lines->columns);
            add_inlined(table, &line->costs[column].inlined, style->order);
        }
        table_label(table, LABEL({PART_PATH, arena_format(summary->arena, "%s:%u",
                                                          short_path(style, path), line->number)}));
        const char *text = line->text ? line->text : shelf_line(&shelf, path, line->number);
        table_label(table, LABEL({PART_QUOTE, text + strspn(text, " ")}));
    }
    table_write(table, out, style->terminal.width);
}

void write_file_table(struct text *out, const struct summary *summary,
                      const struct table_style *style)
{
    const struct line_table *lines = &summary->lines;
    const ircost_cost *sums = lines_by_file(lines);
    struct ranked *order = ARENA_ARRAY(summary->arena, struct ranked, lines->files.count);
    for (uint32_t i = 0; i < lines->files.count; i++) {
        const ircost_cost *first = &sums[i * lines->columns];
        order[i] = (struct ranked){cost_measure(first, style->order), first->bytes,
                                   lines->files.items[i], i};
    }
    int64_t whole = 0;
    uint32_t shown = rank_rows(order, lines->files.count, style, &whole);
    struct table *table = table_new(summary->arena);
    add_cost_columns(table, style, lines->columns, NULL, NULL);
    table_text_column(table, "file");
    for (uint32_t i = 0; i < shown; i++) {
        table_percent(table, percent_of(order[i].key, whole));
        for (uint32_t column = 0; column < lines->columns; column++)
            add_cost_cells(table, &sums[order[i].index * lines->columns + column], lines->columns);
        table_label(table, LABEL({PART_PATH, short_path(style, order[i].name)}));
    }
    table_write(table, out, style->terminal.width);
}
