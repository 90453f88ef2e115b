/* Source with each line's cost in the margin, and each loop's speed under its line. A line's cost
 * here includes what was inlined at it. Long stretches that cost nothing are left out. */
#include "report/cost/table.h"

#include "format/number.h"
#include "format/source_text.h"
#include "format/table.h"

#include <string.h>

enum { CONTEXT_LINES = 3, HOT_PERCENT = 50, WARM_PERCENT = 15 };

enum heat { HEAT_PLAIN, HEAT_FREE, HEAT_WARM, HEAT_HOT, HEAT_LOOP, HEAT_HEADING };
static const char *const heat_colours[] = {"",           "\033[2m",  "\033[33m",
                                           "\033[1;31m", "\033[36m", "\033[1m"};

/* The slowest loop that a line holds, for each target. */
struct loop_index {
    struct map by_place; /* by place_key() */
    VECTOR(const struct summary_loop *) loops;
};

struct annotation {
    struct arena *arena;
    const struct table_style *style;
    const struct loop_index *loops;
    uint32_t columns;
    const char *path;
    source_text source;
    int64_t hottest;
    struct table *table;
};

static uint64_t place_key(const char *file, uint32_t line, uint32_t column)
{
    return hash_mix(hash_mix(hash_string(file), line), column);
}

static void index_loop(struct arena *arena, struct loop_index *index,
                       const struct summary_loop *loop, uint32_t column)
{
    if (!loop->place.file)
        return;
    uint32_t *place =
        map_slot(arena, &index->by_place, place_key(loop->place.file, loop->place.line, column));
    if (*place == MAP_ABSENT || loop->cycles > index->loops.items[*place]->cycles) {
        *place = index->loops.count;
        VECTOR_PUSH(arena, index->loops, loop);
    }
}

static struct loop_index index_loops(const struct summary *summary)
{
    struct loop_index index = {0};
    for (uint32_t i = 0; i < summary->modules.count; i++) {
        const struct summary_module *module = &summary->modules.items[i];
        for (uint32_t k = 0; k < module->function_count; k++)
            for (uint32_t loop = 0; loop < module->functions[k].loop_count; loop++)
                index_loop(summary->arena, &index, &module->functions[k].loops[loop],
                           module->column);
    }
    return index;
}

static ircost_cost whole_cost(const struct line_charge *cost)
{
    ircost_cost sum = cost->own;
    cost_add(&sum, &cost->inlined);
    return sum;
}

static int64_t weight_of(const struct annotation *annotation, const struct line *line)
{
    ircost_cost cost = whole_cost(line->costs);
    return cost_measure(&cost, annotation->style->order);
}

static void colour_row(const struct annotation *annotation, enum heat heat)
{
    if (annotation->style->terminal.colour)
        table_colour(annotation->table, heat_colours[heat]);
}

/* A row with an empty margin. `number` is 0 for a remark. */
static void add_bare_row(struct annotation *annotation, uint32_t number, const char *text,
                         enum heat heat)
{
    for (uint32_t i = 0; i < 3 * annotation->columns; i++)
        table_text(annotation->table, "");
    if (number)
        table_integer(annotation->table, number);
    else
        table_text(annotation->table, "");
    table_label(annotation->table, LABEL({heat == HEAT_LOOP ? PART_WORDS : PART_QUOTE, text}));
    colour_row(annotation, heat);
}

static void add_loop_remarks(struct annotation *annotation, uint32_t number, const char *text)
{
    for (uint32_t column = 0; column < annotation->columns; column++) {
        uint32_t found =
            map_get(&annotation->loops->by_place, place_key(annotation->path, number, column));
        if (found == MAP_ABSENT)
            continue;
        const struct summary_loop *loop = annotation->loops->loops.items[found];
        struct text remark = {.arena = annotation->arena};
        text_format(&remark, "%*s^ loop: ", (int)strspn(text, " "), "");
        text_add_rounded(&remark, loop->cycles, 2);
        text_format(&remark, " cycles per iteration, bound by %s", loop->bound);
        if (annotation->columns > 1)
            text_format(&remark, ", on %s", annotation->style->titles[column]);
        add_bare_row(annotation, 0, remark.chars, HEAT_LOOP);
    }
}

static void add_costed_row(struct annotation *annotation, const struct line *line)
{
    for (uint32_t column = 0; column < annotation->columns; column++) {
        ircost_cost cost = whole_cost(&line->costs[column]);
        if (cost_is_zero(&cost)) {
            for (int i = 0; i < 3; i++)
                table_text(annotation->table, source_has_price(cost.source) ? "" : "?");
            continue;
        }
        table_cycles(annotation->table, cost.throughput);
        table_cycles(annotation->table, cost.latency);
        table_integer(annotation->table, cost.bytes);
    }
    const char *text = line->text && !annotation->source.count
                           ? line->text
                           : source_line(&annotation->source, line->number);
    table_integer(annotation->table, line->number);
    table_label(annotation->table, LABEL({PART_QUOTE, text}));
    int64_t percent = percent_of(weight_of(annotation, line), annotation->hottest) / 1000;
    enum heat heat = percent >= HOT_PERCENT    ? HEAT_HOT
                     : percent >= WARM_PERCENT ? HEAT_WARM
                                               : HEAT_PLAIN;
    colour_row(annotation, heat);
    add_loop_remarks(annotation, line->number, text);
}

/* The lines between two that have a cost; `after` is 0 before the first. */
static void add_gap(struct annotation *annotation, uint32_t after, uint64_t before)
{
    uint64_t end = MIN(before, (uint64_t)annotation->source.count + 1);
    for (uint64_t number = (uint64_t)after + 1; number < end; number++) {
        if ((!after || number > after + CONTEXT_LINES) && number + CONTEXT_LINES + 1 < before) {
            add_bare_row(annotation, 0, "...", HEAT_FREE);
            number = before - CONTEXT_LINES - 1;
            continue;
        }
        const char *text = source_line(&annotation->source, (uint32_t)number);
        add_bare_row(annotation, (uint32_t)number, text, HEAT_FREE);
        add_loop_remarks(annotation, (uint32_t)number, text);
    }
}

static void write_file(struct text *out, struct annotation *annotation, const struct line *lines,
                       uint32_t count)
{
    struct table *table = annotation->table = table_new(annotation->arena);
    for (uint32_t column = 0; column < annotation->columns; column++) {
        table_group(table, annotation->style->titles[column]);
        table_unit_column(table, "cycles", "thru");
        table_unit_column(table, "cycles", "latency");
        table_number_column(table, "bytes");
    }
    table_group(table, "");
    table_number_column(table, "line");
    uint32_t width = annotation->style->terminal.width;
    const char *path = short_path(annotation->style, annotation->path);
    table_text_column(table, label_fit(annotation->arena, LABEL({PART_PATH, path}), width / 2));
    colour_row(annotation, HEAT_HEADING);
    if (!lines->text)
        annotation->source = source_text_read(annotation->arena, annotation->path);
    if (!lines->text && !annotation->source.count)
        add_bare_row(annotation, 0, "(the file cannot be read)", HEAT_FREE);
    for (uint32_t i = 0; i < count; i++)
        annotation->hottest = MAX(annotation->hottest, weight_of(annotation, &lines[i]));
    for (uint32_t i = 0; i < count; i++) {
        add_gap(annotation, i ? lines[i - 1].number : 0, lines[i].number);
        add_costed_row(annotation, &lines[i]);
    }
    add_gap(annotation, lines[count - 1].number, UINT64_MAX);
    table_write(table, out, width);
}

void write_annotated_source(struct text *out, const struct summary *summary,
                            const struct table_style *style)
{
    const struct line *lines = summary->lines.lines.items;
    struct loop_index loops = index_loops(summary);
    for (uint32_t first = 0, end = 0; first < summary->lines.lines.count; first = end) {
        while (end < summary->lines.lines.count && lines[end].file == lines[first].file)
            end++;
        struct annotation annotation = {.arena = arena_new_child(summary->arena),
                                        .style = style,
                                        .loops = &loops,
                                        .columns = summary->lines.columns,
                                        .path = summary->lines.files.items[lines[first].file]};
        text_add(out, first ? "\n" : "");
        write_file(out, &annotation, lines + first, end - first);
        arena_free(annotation.arena);
    }
}
