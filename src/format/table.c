#include "format/table.h"

#include "format/paragraph.h"
#include "format/terminal.h"
#include "support/cost.h"

#include <stdarg.h>
#include <string.h>

/* The last column can wrap, so it needs no more than READABLE_LAST. */
enum { GAP = 2, READABLE_LAST = 28, NARROWEST_LABEL = 16 };

struct column {
    const char *unit, *title;
    uint32_t group; /* its number; each has a title, which may be empty */
    unsigned rank;  /* 0 unless it is optional */
    bool right, shown, has_labels;
    uint32_t least, whole; /* the widths that its cells need, and that they would like */
    uint32_t start, width; /* as it is being written */
};

struct cell {
    uint32_t text;             /* where it starts in `chars` */
    const struct label *label; /* or NULL */
};

struct table {
    struct arena *arena, *scratch;
    VECTOR(struct column) columns;
    word_list groups;
    struct text chars; /* every cell, each ended by a zero */
    VECTOR(struct cell) cells;
    word_list colours; /* of the heading and the rows, as far as any has one */
    uint32_t indent;
};

struct table *table_new(struct arena *arena)
{
    struct table *table = ARENA_NEW(arena, struct table);
    table->arena = table->chars.arena = arena;
    table->scratch = arena_new_child(arena);
    table_group(table, "");
    return table;
}

static const char *safe_copy(struct table *table, const char *string)
{
    return label_fit(table->arena, LABEL({PART_WORDS, string}), UINT32_MAX);
}

static void add_column(struct table *table, const char *unit, const char *title, bool right)
{
    struct column column = {unit, safe_copy(table, title), table->groups.count - 1, .right = right};
    column.least = column.whole = MAX(terminal_width_of(unit), terminal_width_of(column.title));
    VECTOR_PUSH(table->arena, table->columns, column);
}

void table_text_column(struct table *table, const char *title)
{
    add_column(table, "", title, false);
}

void table_number_column(struct table *table, const char *title)
{
    add_column(table, "", title, true);
}

void table_unit_column(struct table *table, const char *unit, const char *title)
{
    add_column(table, unit, title, true);
}

void table_optional(struct table *table, unsigned rank)
{
    table->columns.items[table->columns.count - 1].rank = rank;
}

void table_group(struct table *table, const char *title)
{
    const char *safe = safe_copy(table, title);
    VECTOR_PUSH(table->arena, table->groups, safe);
}

/* The cell's text is what `chars` holds from `start` on. */
static void end_cell(struct table *table, uint32_t start, const struct label *label)
{
    text_add_bytes(&table->chars, "", 1);
    struct column *column = &table->columns.items[table->cells.count % table->columns.count];
    uint32_t whole = terminal_width_of(table->chars.chars + start);
    uint32_t least = label ? label_least_width(table->scratch, label) : whole;
    column->whole = MAX(column->whole, whole);
    column->least = MAX(column->least, least);
    column->has_labels |= label != NULL;
    VECTOR_PUSH(table->arena, table->cells, (struct cell){start, label});
}

void table_text(struct table *table, const char *text)
{
    uint32_t start = table->chars.length;
    terminal_add(&table->chars, text);
    end_cell(table, start, NULL);
}

void table_format(struct table *table, const char *format, ...)
{
    struct text formatted = {.arena = table->scratch};
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&formatted, format, arguments);
    va_end(arguments);
    table_text(table, text_string(&formatted));
    arena_reset(table->scratch);
}

void table_label(struct table *table, const struct label *label)
{
    struct label *kept = ARENA_NEW(table->arena, struct label);
    *kept = *label;
    uint32_t start = table->chars.length;
    text_add(&table->chars, label_fit(table->scratch, label, UINT32_MAX));
    end_cell(table, start, kept);
    arena_reset(table->scratch);
}

void table_integer(struct table *table, int64_t value)
{
    uint32_t start = table->chars.length;
    text_add_integer(&table->chars, value);
    end_cell(table, start, NULL);
}

void table_cycles(struct table *table, int64_t thousandths)
{
    uint32_t start = table->chars.length;
    text_add_rounded(&table->chars, thousandths, 2);
    end_cell(table, start, NULL);
}

void table_percent(struct table *table, int64_t thousandths)
{
    uint32_t start = table->chars.length;
    text_add_rounded(&table->chars, thousandths, 1);
    text_add(&table->chars, "%");
    end_cell(table, start, NULL);
}

void table_colour(struct table *table, const char *colour)
{
    while (table->colours.count < table->cells.count / table->columns.count)
        VECTOR_PUSH(table->arena, table->colours, "");
    VECTOR_PUSH(table->arena, table->colours, colour);
}

void table_indent(struct table *table, uint32_t columns)
{
    table->indent = columns;
}

/* The columns that are written together: those above a rank, of some of the titled groups. */
struct band {
    unsigned dropped_rank;
    uint32_t first_group, end_group;
};

static struct column *end_of_columns(const struct table *table)
{
    return table->columns.items + table->columns.count;
}

static const char *group_title(const struct table *table, const struct column *column)
{
    return table->groups.items[column->group];
}

/* Widens the first column of each group that is narrower than its title. */
static void make_room_for_groups(const struct table *table)
{
    for (struct column *first = table->columns.items; first < end_of_columns(table); first++) {
        if (!first->shown)
            continue;
        uint32_t span = first->width;
        struct column *last = first;
        while (last + 1 < end_of_columns(table) && last[1].group == first->group)
            span += (++last)->shown ? GAP + last->width : 0;
        first->width += MAX(span, terminal_width_of(group_title(table, first))) - span;
        first = last;
    }
}

/* Gives each column of the band its least width, and returns what is left of `width`. */
static int64_t choose_columns(const struct table *table, struct band band, uint32_t width)
{
    for (struct column *column = table->columns.items; column < end_of_columns(table); column++) {
        column->shown = column->whole && (!column->rank || column->rank > band.dropped_rank) &&
                        (!*group_title(table, column) ||
                         (column->group >= band.first_group && column->group < band.end_group));
        column->width = column->least;
        if (column + 1 == end_of_columns(table) && !column->right)
            column->width = MIN(column->width, (uint32_t)READABLE_LAST);
    }
    make_room_for_groups(table);
    int64_t left = (int64_t)width + GAP - table->indent;
    for (const struct column *column = table->columns.items; column < end_of_columns(table);
         column++)
        left -= column->shown ? column->width + GAP : 0;
    return left;
}

/* What is left, or lacking, goes to the columns of labels, the last first. */
static void place_columns(const struct table *table, int64_t left)
{
    for (uint32_t at = table->columns.count; at-- > 0;) {
        struct column *column = &table->columns.items[at];
        if (!column->shown || !column->has_labels)
            continue;
        int64_t width =
            MIN(MAX(column->width + left, (int64_t)NARROWEST_LABEL), (int64_t)column->whole);
        left -= width - column->width;
        column->width = (uint32_t)width;
    }
    uint32_t start = table->indent;
    for (struct column *column = table->columns.items; column < end_of_columns(table); column++) {
        column->start = start;
        start += column->shown ? column->width + GAP : 0;
    }
}

/* Spaces are written only before text, so that no line ends in them. */
struct line {
    struct text *out;
    const char *colour;
    uint32_t width, column;
};

static void put_at(struct line *line, uint32_t column, const char *text)
{
    if (!*text)
        return;
    static const char spaces[] = "                                ";
    text_add(line->out, line->column ? "" : line->colour);
    for (uint32_t step; line->column < column; line->column += step) {
        step = MIN(column - line->column, (uint32_t)sizeof spaces - 1);
        text_add_bytes(line->out, spaces, step);
    }
    line->column += terminal_width_of(text);
    if (line->column <= line->width)
        text_add(line->out, text);
    else
        add_wrapped(line->out, text, column, column + (uint32_t)strspn(text, " ") + GAP,
                    line->width);
}

static void put_cell(struct line *line, const struct column *column, const char *text)
{
    if (column->shown)
        put_at(line, column->start + (column->right ? column->width - terminal_width_of(text) : 0),
               text);
}

static void end_line(struct line *line)
{
    if (line->column)
        text_add(line->out, *line->colour ? "\033[0m\n" : "\n");
    line->column = 0;
}

static void write_heading(const struct table *table, struct line *line)
{
    const struct column *first = table->columns.items, *end = end_of_columns(table);
    for (const struct column *column = first, *last = NULL; column < end; column++) {
        last = column->shown ? column : last;
        if (last && last->group == column->group &&
            (column + 1 == end || column[1].group != column->group))
            put_at(line, last->start + last->width - terminal_width_of(group_title(table, last)),
                   group_title(table, last));
    }
    end_line(line);
    for (const struct column *column = first; column < end; column++)
        put_cell(line, column, column->unit);
    end_line(line);
    for (const struct column *column = first; column < end; column++)
        put_cell(line, column, column->title);
    end_line(line);
}

static const char *colour_of(const struct table *table, uint32_t index)
{
    return index < table->colours.count ? table->colours.items[index] : "";
}

static void write_band(const struct table *table, struct text *out, uint32_t width)
{
    struct line line = {out, colour_of(table, 0), width, 0};
    write_heading(table, &line);
    const struct cell *cell = table->cells.items;
    for (uint32_t row = 0; row < table->cells.count / table->columns.count; row++) {
        line.colour = colour_of(table, row + 1);
        for (const struct column *column = table->columns.items; column < end_of_columns(table);
             column++, cell++) {
            const char *text = table->chars.chars + cell->text;
            if (cell->label && terminal_width_of(text) > column->width)
                text = label_fit(table->scratch, cell->label, column->width);
            put_cell(&line, column, text);
        }
        end_line(&line);
        arena_reset(table->scratch);
    }
}

/* The first group from this one on that has a title; else the number of groups. */
static uint32_t next_titled(const struct table *table, uint32_t group)
{
    while (group < table->groups.count && !*table->groups.items[group])
        group++;
    return MIN(group, table->groups.count);
}

void table_write(const struct table *table, struct text *out, uint32_t width)
{
    uint32_t groups = table->groups.count;
    unsigned highest_rank = 0;
    for (const struct column *column = table->columns.items; column < end_of_columns(table);
         column++)
        highest_rank = MAX(highest_rank, column->rank);
    struct band band = {.end_group = groups};
    while (choose_columns(table, band, width) < 0 && band.dropped_rank < highest_rank)
        band.dropped_rank++;
    for (band.first_group = next_titled(table, 0);; band.first_group = band.end_group) {
        band.end_group = next_titled(table, band.first_group + 1);
        for (struct band wider = band; band.end_group < groups; band = wider) {
            wider.end_group = next_titled(table, band.end_group + 1);
            if (choose_columns(table, wider, width) < 0)
                break;
        }
        place_columns(table, choose_columns(table, band, width));
        write_band(table, out, width);
        if (band.end_group == groups)
            return;
        text_add(out, "\n");
    }
}
