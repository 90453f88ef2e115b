#include "report/diff/runs.h"

#include "format/demangle.h"

#include <string.h>

enum { CAUSES_OF_FUNCTION = 3 };

static const struct run_function absent = {0};

static const struct run_function *function_on(const struct run_function_change *change,
                                              enum side side)
{
    return change->on[side] ? change->on[side] : &absent;
}

static const char *kind_of(const struct run_function_change *change)
{
    if (change->on[SIDE_OLD] && change->on[SIDE_NEW])
        return "changed";
    return change->on[SIDE_NEW] ? "added" : "removed";
}

static void add_causes(struct arena *arena, struct sheet_row *row, const named_amounts *old,
                       const named_amounts *new, uint32_t most)
{
    amount_changes causes = changed_amounts(arena, old, new);
    for (uint32_t i = 0; i < MIN(causes.count, most); i++) {
        const struct amount_change *cause = &causes.items[i];
        int64_t step =
            saturating_add(cause->on[SIDE_NEW], saturating_multiply(cause->on[SIDE_OLD], -1));
        if (step / 1000)
            VECTOR_PUSH(arena, row->reasons,
                        (struct sheet_reason){sheet_step(arena, step, true), cause->name, ""});
    }
}

static void add_function(struct sheet *sheet, const struct run_function_change *change,
                         const char *where)
{
    const struct run_function *old = function_on(change, SIDE_OLD);
    const struct run_function *new = function_on(change, SIDE_NEW);
    struct sheet_row row = {
        kind_of(change), change->name, where,
        .cells = {sheet_cell_of(sheet->arena, old->self, new->self, true),
                  sheet_cell_of(sheet->arena, old->inclusive, new->inclusive, true)}};
    add_causes(sheet->arena, &row, &old->causes, &new->causes,
               sheet_reasons_wanted(sheet, CAUSES_OF_FUNCTION));
    VECTOR_PUSH(sheet->arena, sheet->rows, row);
}

static void add_total(struct sheet *sheet, const struct run_change *change)
{
    struct arena *arena = sheet->arena;
    const struct saved_run *old = change->on[SIDE_OLD];
    const struct saved_run *new = change->on[SIDE_NEW];
    struct sheet_cell cell = sheet_cell_of(arena, old->cycles, new->cycles, true);
    struct sheet_row row = {"total", new->target, "", .cells = {cell, {"", "", 0}}};
    add_causes(arena, &row, &old->causes, &new->causes, UINT32_MAX);
    VECTOR_PUSH(arena, sheet->rows, row);
    VECTOR_PUSH(arena, sheet->headlines,
                (struct sheet_headline){new->target, sheet_figures(arena, cell, "cycles")});
    sheet_note_mismatch(sheet, change->mismatch);
    if (strcmp(new->status, "completed") != 0)
        sheet_note(sheet, arena_format(arena, "The new run did not complete: %s",
                                       new->reason ? new->reason : new->status));
    if (old->error || new->error)
        sheet_note(
            sheet,
            arena_format(
                arena, "Sampling may have moved the change on %s by %s cycles.", new->target,
                sheet_cell_of(arena, 0, saturating_add(old->error, new->error), true).value));
    amount_changes unpriced = changed_amounts(arena, &old->unpriced, &new->unpriced);
    for (uint32_t i = 0; i < MIN(unpriced.count, EXPLAINED_FUNCTIONS); i++)
        sheet_note(sheet,
                   arena_format(arena, "%s has no price, and ran %s often.",
                                demangle(arena, unpriced.items[i].name),
                                unpriced.items[i].on[SIDE_NEW] > unpriced.items[i].on[SIDE_OLD]
                                    ? "more"
                                    : "less"));
}

static struct change_counts count_changes(const struct run_change *changes, uint32_t count)
{
    struct change_counts counts = {0};
    for (const struct run_change *change = changes; change < changes + count; change++) {
        counts.unchanged += change->functions.count - change->changed;
        for (uint32_t i = 0; i < change->changed; i++)
            count_change(&counts, change->functions.items[i].on[SIDE_OLD],
                         change->functions.items[i].on[SIDE_NEW]);
    }
    return counts;
}

void fill_run_sheet(struct sheet *sheet, const struct run_change *changes, uint32_t count)
{
    sheet->column_count = 2;
    sheet->columns[0] = (struct sheet_column){"self", "cycles", false};
    sheet->columns[1] = (struct sheet_column){"inclusive", "cycles", false};
    sheet->reasons_title = "The causes that changed most, in cycles";
    /* The targets take turns, so that each shows its largest changes. */
    uint32_t shown = sheet_count(sheet, count_changes(changes, count));
    for (uint32_t rank = 0; sheet->rows.count < shown; rank++)
        for (uint32_t i = 0; i < count && sheet->rows.count < shown; i++)
            if (rank < changes[i].changed)
                add_function(sheet, &changes[i].functions.items[rank],
                             count > 1 ? changes[i].on[SIDE_NEW]->target : "");
    for (uint32_t i = 0; i < count; i++)
        add_total(sheet, &changes[i]);
}

static void put_causes(struct json *json, const named_amounts *causes)
{
    json_begin_object(json, "causes");
    for (uint32_t i = 0; i < causes->count; i++)
        json_put_thousandths(json, causes->items[i].name, causes->items[i].amount);
    json_end_object(json);
}

static void put_total(struct json *json, const struct run_change *change)
{
    json_begin_object(json, NULL);
    json_put_string(json, "target", change->on[SIDE_NEW]->target);
    json_put_string(json, "mismatch", change->mismatch);
    for (unsigned side = 0; side < SIDES; side++) {
        json_begin_object(json, side_name(side));
        json_put_string(json, "status", change->on[side]->status);
        json_put_thousandths(json, "cycles", change->on[side]->cycles);
        json_put_thousandths(json, "error", change->on[side]->error);
        put_causes(json, &change->on[side]->causes);
        json_end_object(json);
    }
    json_end_object(json);
}

static void put_function(struct json *json, const struct run_function_change *change,
                         const char *target)
{
    json_begin_object(json, NULL);
    json_put_string(json, "name", change->name);
    json_put_string(json, "target", target);
    json_put_string(json, "status", kind_of(change));
    for (unsigned side = 0; side < SIDES; side++) {
        if (!change->on[side]) {
            json_put_string(json, side_name(side), NULL);
            continue;
        }
        json_begin_object(json, side_name(side));
        json_put_thousandths(json, "self", change->on[side]->self);
        json_put_thousandths(json, "inclusive", change->on[side]->inclusive);
        put_causes(json, &change->on[side]->causes);
        json_end_object(json);
    }
    json_end_object(json);
}

void write_run_changes_json(struct text *out, const struct run_change *changes, uint32_t count,
                            const struct verdicts *verdicts)
{
    struct json json = {.out = out};
    json_begin_report(&json);
    json_put_verdicts(&json, verdicts);
    json_begin_array(&json, "totals");
    for (uint32_t i = 0; i < count; i++)
        put_total(&json, &changes[i]);
    json_end_array(&json);
    json_begin_array(&json, "functions");
    for (const struct run_change *change = changes; change < changes + count; change++)
        for (uint32_t i = 0; i < change->changed; i++)
            put_function(&json, &change->functions.items[i], change->on[SIDE_NEW]->target);
    json_end_array(&json);
    json_put_integer(&json, "unchanged", count_changes(changes, count).unchanged);
    json_end_object(&json);
}
