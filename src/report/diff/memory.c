#include "report/diff/memory.h"

#include "format/demangle.h"
#include "report/cost/memory.h"

enum { OBJECTS_SHOWN = 5 };

static const enum measure measures[] = {MEASURE_FLASH, MEASURE_RAM, MEASURE_STACK};

static bool is_whole_image(const struct memory_side *side)
{
    return side->image && !side->image->partial;
}

static struct sheet_cell bytes_cell(struct arena *arena, int64_t old, int64_t new)
{
    return sheet_cell_of(arena, saturating_multiply(old, 1000), saturating_multiply(new, 1000),
                         true);
}

static const char *cell_text(struct arena *arena, struct sheet_cell cell)
{
    bool has_step = cell.step && *cell.step;
    return has_step ? arena_format(arena, "%s, %s", cell.value, cell.step) : cell.value;
}

static struct sheet_cell total_cell(struct arena *arena, const struct memory_change *change,
                                    enum measure measure)
{
    const struct memory_side *old = &change->on[SIDE_OLD], *new = &change->on[SIDE_NEW];
    int64_t bytes = memory_measure(new, measure, change->compared);
    struct sheet_cell cell = bytes_cell(
        arena, is_whole_image(old) ? memory_measure(old, measure, change->compared) : bytes, bytes);
    if (!is_whole_image(old))
        cell.step = NULL;
    if (is_lower_bound(new, measure))
        cell.value = arena_format(arena, "at least %s", cell.value);
    return cell;
}

static void add_notes(struct sheet *sheet, const struct memory_change *change)
{
    struct arena *arena = sheet->arena;
    struct text line = {.arena = arena};
    text_format(&line, "Bytes of memory on %s%s:", change->on[SIDE_NEW].image->target,
                change->compared == FIGURES_PREDICTED ? ", estimated" : "");
    for (size_t i = 0; i < COUNT_OF(measures); i++)
        text_format(&line, " %s %s%s", measure_name(measures[i]),
                    cell_text(arena, total_cell(arena, change, measures[i])),
                    i + 1 < COUNT_OF(measures) ? ";" : ".");
    sheet_note(sheet, line.chars);
    for (uint32_t at = 0; at < MIN(change->objects.count, OBJECTS_SHOWN); at++) {
        const struct object_change *object = &change->objects.items[at];
        struct sheet_cell cell =
            bytes_cell(arena, object->bytes[SIDE_OLD], object->bytes[SIDE_NEW]);
        sheet_note(sheet, arena_format(arena, "  %s %s: %s", symbol_kind_name(object->kind),
                                       demangle(arena, object->name), cell_text(arena, cell)));
    }
}

static void add_row(struct sheet *sheet, const struct memory_change *change)
{
    struct arena *arena = sheet->arena;
    struct sheet_row row = {change->compared == FIGURES_PREDICTED ? "estimated" : "exact",
                            change->on[SIDE_NEW].image->target, .where = ""};
    for (size_t i = 0; i < COUNT_OF(measures); i++)
        row.cells[i] = total_cell(arena, change, measures[i]);
    for (uint32_t at = 0; at < change->objects.count; at++) {
        const struct object_change *object = &change->objects.items[at];
        struct sheet_cell cell =
            bytes_cell(arena, object->bytes[SIDE_OLD], object->bytes[SIDE_NEW]);
        VECTOR_PUSH(arena, row.reasons,
                    (struct sheet_reason){sheet_step(arena, cell.growth, true),
                                          symbol_kind_name(object->kind),
                                          demangle(arena, object->name)});
    }
    VECTOR_PUSH(arena, sheet->memory, row);
}

void add_memory_to_sheet(struct sheet *sheet, const struct memory_change *changes, uint32_t count,
                         bool budgeted)
{
    struct arena *arena = sheet->arena;
    for (const struct memory_change *change = changes; change < changes + count; change++) {
        const struct memory_side *new = &change->on[SIDE_NEW];
        if (!is_whole_image(new) || !(budgeted || change->objects.count))
            continue;
        (sheet->is_page ? add_row : add_notes)(sheet, change);
        const struct footprint *footprint = &new->footprints[change->compared];
        if (budgeted && footprint->unsized.count)
            sheet_note(sheet,
                       arena_format(arena, "Flash and RAM leave out what has no code here: %s.",
                                    unsized_names(arena, new->image, footprint)));
    }
}

static void put_side(struct json *json, const struct memory_change *change, enum side side)
{
    if (!is_whole_image(&change->on[side])) {
        json_put_string(json, side_name(side), NULL);
        return;
    }
    json_begin_object(json, side_name(side));
    for (size_t i = 0; i < COUNT_OF(measures); i++)
        json_put_integer(json, measure_name(measures[i]),
                         memory_measure(&change->on[side], measures[i], change->compared));
    json_begin_array(json, "lower_bounds");
    for (size_t i = 0; i < COUNT_OF(measures); i++)
        if (is_lower_bound(&change->on[side], measures[i]))
            json_put_string(json, NULL, measure_name(measures[i]));
    json_end_array(json);
    json_end_object(json);
}

void json_put_memory_changes(struct json *json, const struct memory_change *changes, uint32_t count)
{
    json_begin_array(json, "memory");
    for (const struct memory_change *change = changes; change < changes + count; change++) {
        json_begin_object(json, NULL);
        json_put_boolean(json, "exact", change->compared != FIGURES_PREDICTED);
        for (unsigned side = 0; side < SIDES; side++)
            put_side(json, change, side);
        json_begin_array(json, "objects");
        for (uint32_t at = 0; at < change->objects.count; at++) {
            const struct object_change *object = &change->objects.items[at];
            json_begin_object(json, NULL);
            json_put_string(json, "name", object->name);
            json_put_string(json, "section", symbol_kind_name(object->kind));
            for (unsigned side = 0; side < SIDES; side++)
                json_put_integer(json, side_name(side), object->bytes[side]);
            json_end_object(json);
        }
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
}
