#include "report/diff/costs.h"

#include "compare/line_change.h"
#include "format/demangle.h"
#include "format/source_text.h"
#include "report/cost/table.h"
#include "report/diff/bounds.h"
#include "support/strings.h"

enum { LINES_OF_FUNCTION = 3 };

static const struct sheet_column columns[] = {
    [MEASURE_THROUGHPUT] = {"throughput", "cycles", false},
    [MEASURE_LATENCY] = {"latency", "cycles", true},
    [MEASURE_BYTES] = {"bytes", NULL, false},
    [MEASURE_INSNS] = {"instructions", NULL, false},
    [MEASURE_LOOP] = {"slowest loop", "cycles per iteration", false},
};

/* The last is shown only if it orders the rows. */
static const enum measure shown_measures[SHEET_COLUMNS] = {
    MEASURE_BYTES, MEASURE_THROUGHPUT, MEASURE_LATENCY, MEASURE_LOOP, MEASURE_INSNS};

struct writer {
    struct sheet *sheet;
    struct arena *arena;
    const struct changes *changes;
    enum measure order;
    const char *here;
    struct source_shelf sources;
};

static bool is_whole(enum measure measure)
{
    return measure == MEASURE_BYTES || measure == MEASURE_INSNS;
}

/* From here, or else from the folder that holds that side, as for a second checkout. */
static const char *relative_path(const struct writer *writer, const char *path, enum side side)
{
    path = short_path(&(struct table_style){.here = writer->here}, path);
    const char *folder = writer->changes->folders[side];
    return *path == '/' && strlen(folder) > 1 && has_prefix(path, folder) ? path + strlen(folder)
                                                                          : path;
}

static void fill_cell(const struct writer *writer, struct sheet_row *row, uint32_t column,
                      int64_t old, int64_t new, bool exact)
{
    enum measure measure = shown_measures[column];
    struct sheet_cell *cell = &row->cells[column];
    *cell = sheet_cell_of(writer->arena, old, new, is_whole(measure));
    if (measure == MEASURE_LOOP && !old && !new)
        cell->value = "";
    if (measure == MEASURE_BYTES && !exact)
        cell->value = arena_format(writer->arena, "%s est.", cell->value);
}

static void add_lines(struct writer *writer, const struct change *change, struct sheet_row *row)
{
    uint32_t wanted = sheet_reasons_wanted(writer->sheet, LINES_OF_FUNCTION);
    if (!wanted)
        return;
    line_changes steps = changed_lines(writer->arena, change, writer->order);
    for (uint32_t i = 0; i < MIN(steps.count, wanted); i++) {
        const struct line_change *step = &steps.items[i];
        struct source_place place = step->line->place;
        /* A saved report may be older than the file. */
        const char *text = shelf_line(&writer->sources, place.file, place.line);
        struct sheet_reason reason = {
            sheet_step(writer->arena, cost_measure(&step->step, writer->order),
                       is_whole(writer->order)),
            arena_format(writer->arena, "%s:%u%s", relative_path(writer, place.file, step->side),
                         place.line, step->side == SIDE_OLD ? " (old)" : ""),
            line_digest(text) == step->line->digest ? text + strspn(text, " ") : ""};
        VECTOR_PUSH(writer->arena, row->reasons, reason);
    }
}

static void add_change(struct writer *writer, const struct change *change)
{
    struct sheet_row row = {change_kind(change), change->name, .where = ""};
    for (uint32_t i = 0; i < SHEET_COLUMNS; i++)
        fill_cell(writer, &row, i, change_measure(change, SIDE_OLD, shown_measures[i]),
                  change_measure(change, SIDE_NEW, shown_measures[i]), change->exact);
    bool files = writer->changes->several_files;
    bool targets = writer->changes->columns > 1;
    const char *file =
        relative_path(writer, change->file, change->on[SIDE_NEW] ? SIDE_NEW : SIDE_OLD);
    row.where = arena_format(writer->arena, "%s%s%s", files ? file : "",
                             files && targets ? ", " : "", targets ? change->target : "");
    add_lines(writer, change, &row);
    VECTOR_PUSH(writer->arena, writer->sheet->rows, row);
}

static int64_t total_measure(const struct change_total *total, enum side side, enum measure measure)
{
    if (measure == MEASURE_BYTES)
        return saturating_multiply(total->bytes[side], 1000);
    return measure == MEASURE_LOOP ? 0 : cost_measure(&total->on[side], measure);
}

static void add_total(const struct writer *writer, const struct change_total *total)
{
    struct sheet *sheet = writer->sheet;
    struct sheet_row row = {"total", total->target, .where = ""};
    for (uint32_t i = 0; i < SHEET_COLUMNS; i++)
        fill_cell(writer, &row, i, total_measure(total, SIDE_OLD, shown_measures[i]),
                  total_measure(total, SIDE_NEW, shown_measures[i]), !total->estimated);
    VECTOR_PUSH(writer->arena, sheet->rows, row);
    const char *figures = sheet_figures(writer->arena, row.cells[0], "bytes");
    for (uint32_t i = 1; sheet->verdicts->budget_count && i < SHEET_COLUMNS; i++)
        if (shown_measures[i] == writer->order && writer->order != MEASURE_LOOP) {
            const struct sheet_column *column = &columns[writer->order];
            const char *unit =
                column->unit ? arena_format(writer->arena, "%s of %s", column->unit, column->title)
                             : column->title;
            figures = arena_format(writer->arena, "%s; %s",
                                   sheet_figures(writer->arena, row.cells[i], unit), figures);
        }
    VECTOR_PUSH(writer->arena, sheet->headlines, (struct sheet_headline){total->target, figures});
    if (total->estimated)
        sheet_note(sheet,
                   arena_format(writer->arena, "Bytes marked est. are the model's estimates: %s",
                                total->obstacle));
    sheet_note_mismatch(sheet, total->mismatch[MEASURE_BYTES]);
    sheet_note_mismatch(sheet, total->mismatch[MEASURE_THROUGHPUT]);
}

/* A saved report's warnings were shown when it was made, and perhaps to nobody. */
static void note_doubts(struct sheet *sheet, const struct change *change)
{
    bool unpriced = false;
    for (unsigned side = 0; side < SIDES; side++) {
        if (!change->on[side])
            continue;
        unpriced |= change->on[side]->unknown;
        if (change->in[side]->warning && (change->on[side]->misfit || change->in[side]->awaits_lto))
            sheet_note(sheet, arena_format(sheet->arena, "Warning: %s", change->in[side]->warning));
    }
    if (unpriced && !change->outside)
        sheet_note(sheet, arena_format(sheet->arena,
                                       "The model's figures leave out code with no price in %s.",
                                       demangle(sheet->arena, change->name)));
}

static struct change_counts count_changes(const struct changes *changes)
{
    struct change_counts counts = {0};
    for (uint32_t i = 0; i < changes->functions.count; i++) {
        const struct change *change = &changes->functions.items[i];
        if (i >= changes->changed)
            counts.unchanged += !change->outside;
        else
            count_change(&counts, change->on[SIDE_OLD], change->on[SIDE_NEW]);
    }
    return counts;
}

void fill_cost_sheet(struct sheet *sheet, const struct changes *changes, enum measure order,
                     const char *here)
{
    struct writer writer = {sheet, sheet->arena, changes, order, here, {.arena = sheet->arena}};
    sheet->column_count = SHEET_COLUMNS - (order != MEASURE_INSNS);
    for (uint32_t i = 0; i < sheet->column_count; i++) {
        sheet->columns[i] = columns[shown_measures[i]];
        if (shown_measures[i] == order)
            sheet->chief_column = i;
    }
    sheet->reasons_title =
        arena_format(sheet->arena, "The lines that changed most, in the model's %s",
                     is_whole(order)            ? columns[order].title
                     : order == MEASURE_LATENCY ? "cycles of latency"
                                                : "cycles of throughput");
    uint32_t shown = sheet_count(sheet, count_changes(changes));
    for (uint32_t i = 0; i < shown; i++)
        add_change(&writer, &changes->functions.items[i]);
    for (uint32_t column = 0; column < changes->columns; column++)
        add_total(&writer, &changes->totals[column]);
    for (uint32_t i = 0; i < MIN(shown, EXPLAINED_FUNCTIONS); i++)
        note_doubts(sheet, &changes->functions.items[i]);
}

/* "bytes" are those that are compared. */
static void put_cost(struct json *json, ircost_cost cost, int64_t bytes)
{
    int64_t estimate = cost.bytes;
    cost.bytes = bytes;
    json_put_cost(json, &cost);
    json_put_integer(json, "estimated_bytes", estimate);
}

static void put_side(struct json *json, const struct change *change, enum side side)
{
    const struct summary_function *function = change->on[side];
    if (!function) {
        json_put_string(json, side_name(side), NULL);
        return;
    }
    json_begin_object(json, side_name(side));
    put_cost(json, function->cost, change_measure(change, side, MEASURE_BYTES) / 1000);
    json_put_integer(json, "unknown", function->unknown);
    json_begin_array(json, "loops");
    for (uint32_t i = 0; i < function->loop_count; i++) {
        json_begin_object(json, NULL);
        json_put_string(json, "header", function->loops[i].header);
        json_put_thousandths(json, "cycles_per_iteration", function->loops[i].cycles);
        json_put_string(json, "bound", function->loops[i].bound);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void put_change(struct json *json, const struct change *change, enum measure order)
{
    json_begin_object(json, NULL);
    json_put_string(json, "name", change->name);
    json_put_string(json, "file", change->file);
    json_put_string(json, "target", change->target);
    json_put_string(json, "status", change_kind(change));
    json_put_boolean(json, "exact", change->exact);
    for (unsigned side = 0; side < SIDES; side++)
        put_side(json, change, side);
    line_changes steps = changed_lines(json->out->arena, change, order);
    json_begin_array(json, "lines");
    for (uint32_t i = 0; i < steps.count; i++) {
        json_begin_object(json, NULL);
        json_put_string(json, "file", steps.items[i].line->place.file);
        json_put_integer(json, "line", steps.items[i].line->place.line);
        json_put_string(json, "side", side_name(steps.items[i].side));
        json_put_cost(json, &steps.items[i].step);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void put_total(struct json *json, const struct change_total *total)
{
    json_begin_object(json, NULL);
    json_put_string(json, "target", total->target);
    json_put_boolean(json, "exact", !total->estimated);
    if (total->estimated)
        json_put_string(json, "exact_error", total->obstacle);
    const char *mismatch = total->mismatch[MEASURE_BYTES];
    json_put_string(json, "mismatch", mismatch ? mismatch : total->mismatch[MEASURE_THROUGHPUT]);
    for (unsigned side = 0; side < SIDES; side++) {
        json_begin_object(json, side_name(side));
        put_cost(json, total->on[side], total->bytes[side]);
        json_end_object(json);
    }
    json_end_object(json);
}

void write_changes_json(struct text *out, const struct changes *changes,
                        const struct memory_change *memory, enum measure order,
                        const struct verdicts *verdicts)
{
    struct json json = {.out = out};
    json_begin_report(&json);
    json_put_verdicts(&json, verdicts);
    json_begin_array(&json, "totals");
    for (uint32_t column = 0; column < changes->columns; column++)
        put_total(&json, &changes->totals[column]);
    json_end_array(&json);
    json_put_memory_changes(&json, memory, changes->columns);
    json_put_bounds(&json, changes);
    json_begin_array(&json, "functions");
    for (uint32_t i = 0; i < changes->changed; i++)
        put_change(&json, &changes->functions.items[i], order);
    json_end_array(&json);
    json_put_integer(&json, "unchanged", count_changes(changes).unchanged);
    json_end_object(&json);
}
