#include "report/diff/sheet.h"

#include "format/demangle.h"
#include "format/number.h"
#include "format/paragraph.h"
#include "format/table.h"
#include "format/terminal.h"
#include "support/strings.h"

static const char *const outcome_titles[] = {"Within budget", "Undecided", "Over budget"};

static void add_amount(struct text *out, int64_t amount, bool whole)
{
    if (whole)
        text_add_integer(out, amount / 1000);
    else
        text_add_rounded(out, amount, 2);
}

const char *sheet_step(struct arena *arena, int64_t step, bool whole)
{
    struct text text = {.arena = arena};
    text_add(&text, step > 0 ? "+" : "");
    add_amount(&text, step, whole);
    return text.chars;
}

struct sheet_cell sheet_cell_of(struct arena *arena, int64_t old, int64_t new, bool whole)
{
    struct text value = {.arena = arena};
    struct text step = {.arena = arena};
    int64_t growth = saturating_add(new, saturating_multiply(old, -1));
    add_amount(&value, new, whole);
    if (growth)
        text_add(&step, sheet_step(arena, growth, whole));
    if (growth && old && new) {
        text_add(&step, growth > 0 ? " (+" : " (");
        text_add_rounded(&step, percent_of(growth, old), 1);
        text_add(&step, "%)");
    }
    return (struct sheet_cell){text_string(&value), text_string(&step), growth};
}

const char *sheet_figures(struct arena *arena, struct sheet_cell cell, const char *unit)
{
    return arena_format(arena, "%s %s, %s", cell.value, unit, *cell.step ? cell.step : "no change");
}

void count_change(struct change_counts *counts, bool has_old, bool has_new)
{
    counts->changed += has_old && has_new;
    counts->added += !has_old;
    counts->removed += !has_new;
}

uint32_t sheet_count(struct sheet *sheet, struct change_counts counts)
{
    uint32_t all = counts.changed + counts.added + counts.removed;
    uint32_t shown = sheet->top && sheet->top < all ? (uint32_t)sheet->top : all;
    struct text text = {.arena = sheet->arena};
    text_format(&text, "Functions: %u changed, %u added, %u removed, %u unchanged", counts.changed,
                counts.added, counts.removed, counts.unchanged);
    if (shown < all)
        text_format(&text, "; the largest %u changes are shown", shown);
    text_add(&text, ".");
    sheet->counts = text.chars;
    return shown;
}

uint32_t sheet_reasons_wanted(const struct sheet *sheet, uint32_t few)
{
    if (sheet->is_page)
        return UINT32_MAX;
    return sheet->rows.count < EXPLAINED_FUNCTIONS ? few : 0;
}

void sheet_note(struct sheet *sheet, const char *note)
{
    uint32_t *place = map_slot(sheet->arena, &sheet->noted, hash_string(note));
    if (*place != MAP_ABSENT)
        return;
    *place = sheet->notes.count;
    VECTOR_PUSH(sheet->arena, sheet->notes, note);
}

void sheet_note_mismatch(struct sheet *sheet, const char *mismatch)
{
    for (uint32_t i = 0; i < sheet->verdicts->findings.count; i++)
        if (sheet->verdicts->findings.items[i].doubt == mismatch)
            return;
    if (mismatch)
        sheet_note(sheet, arena_format(sheet->arena, "Not only the code differs: %s", mismatch));
}

const char *finding_sentence(struct arena *arena, const struct finding *finding)
{
    return finding->doubt ? arena_format(arena, "%s: %s", finding->claim, finding->doubt)
                          : finding->claim;
}

typedef VECTOR(struct finding) shown_findings;

/* Failures come first. */
static shown_findings findings_to_show(const struct sheet *sheet)
{
    shown_findings shown = {0};
    for (unsigned outcome = OUTCOME_FAIL; outcome > OUTCOME_PASS; outcome--) {
        uint32_t count = 0;
        for (uint32_t i = 0; i < sheet->verdicts->findings.count; i++) {
            const struct finding *finding = &sheet->verdicts->findings.items[i];
            if (finding->outcome == outcome && (++count <= sheet->top || !sheet->top))
                VECTOR_PUSH(sheet->arena, shown, *finding);
        }
        if (sheet->top && count > sheet->top) {
            const char *rest = arena_format(sheet->arena, "%u more; --top 0 lists them",
                                            count - (uint32_t)sheet->top);
            VECTOR_PUSH(sheet->arena, shown, (struct finding){outcome, rest, NULL});
        }
    }
    return shown;
}

static bool has_reasons(const struct sheet *sheet)
{
    for (uint32_t i = 0; i < sheet->rows.count; i++)
        if (sheet->rows.items[i].reasons.count)
            return true;
    return false;
}

static void add_label(struct table *table, const struct sheet_row *row)
{
    table_label(table, LABEL({PART_SYMBOL, row->symbol}, IN_FILE(row->where)));
}

/* Where room is short, a measure that does not order the rows shows only its change. */
static void add_text_table(struct text *out, const struct sheet *sheet, uint32_t width)
{
    struct table *table = table_new(out->arena);
    for (uint32_t i = 0; i < sheet->column_count; i++) {
        const struct sheet_column *column = &sheet->columns[i];
        bool is_chief = i == sheet->chief_column;
        table_unit_column(table, column->unit ? "cycles" : "", column->title);
        table_optional(table, is_chief ? 0 : 2);
        table_unit_column(
            table, is_chief || !column->unit ? "" : column->title,
            arena_format(out->arena, "+/- %s", column->unit ? "cycles" : column->title));
        table_optional(table, is_chief ? 0 : 4 - column->is_minor);
        table_text_column(table, "");
        table_optional(table, is_chief ? 0 : 1);
    }
    table_text_column(table, "");
    table_text_column(table, "function");
    for (uint32_t at = 0; at < sheet->rows.count; at++) {
        const struct sheet_row *row = &sheet->rows.items[at];
        for (const struct sheet_cell *cell = row->cells; cell < row->cells + sheet->column_count;
             cell++) {
            int amount = (int)strcspn(cell->step, " ");
            table_text(table, cell->value);
            table_format(table, "%.*s", amount, cell->step);
            table_text(table, cell->step + amount + (cell->step[amount] != '\0'));
        }
        table_text(table, row->kind);
        add_label(table, row);
    }
    text_add(out, "\n");
    table_write(table, out, width);
}

static void add_text_reasons(struct text *out, const struct sheet *sheet, uint32_t width)
{
    text_add(out, "\n");
    paragraph(out, width, "%s:", sheet->reasons_title);
    struct table *table = table_new(out->arena);
    table_number_column(table, "");
    table_text_column(table, "");
    for (uint32_t at = 0; at < sheet->rows.count; at++) {
        const struct sheet_row *row = &sheet->rows.items[at];
        if (!row->reasons.count)
            continue;
        table_text(table, "");
        add_label(table, row);
        for (uint32_t i = 0; i < row->reasons.count; i++) {
            const struct sheet_reason *reason = &row->reasons.items[i];
            table_text(table, reason->step);
            table_label(table,
                        LABEL({PART_WORDS, "  "}, {PART_PATH, reason->what},
                              {PART_WORDS, *reason->text ? "  " : ""}, {PART_QUOTE, reason->text}));
        }
    }
    table_write(table, out, width);
}

void sheet_write_text(struct text *out, const struct sheet *sheet, uint32_t width)
{
    sheet_write_verdicts(out, sheet, width);
    for (uint32_t i = 0; i < sheet->headlines.count; i++)
        paragraph(out, width, "Total on %s: %s.", sheet->headlines.items[i].target,
                  sheet->headlines.items[i].figures);
    paragraph(out, width, "%s", sheet->counts);
    for (uint32_t i = 0; i < sheet->notes.count; i++)
        paragraph(out, width, "%s", sheet->notes.items[i]);
    if (sheet->rows.count > sheet->headlines.count)
        add_text_table(out, sheet, width);
    if (has_reasons(sheet))
        add_text_reasons(out, sheet, width);
}

void sheet_write_verdicts(struct text *out, const struct sheet *sheet, uint32_t width)
{
    shown_findings shown = findings_to_show(sheet);
    for (uint32_t i = 0; i < shown.count; i++)
        paragraph(out, width, "%s: %s", outcome_titles[shown.items[i].outcome],
                  finding_sentence(out->arena, &shown.items[i]));
    if (sheet->verdicts->budget_count && sheet->verdicts->outcome == OUTCOME_PASS)
        text_format(out, "%s.\n", outcome_titles[OUTCOME_PASS]);
}

/* Inside a code span nothing is markup, a link or a mention. What would end the span or the cell
 * is spelled in hexadecimal, as controls are. */
static void add_code_span(struct text *out, const char *text)
{
    if (!*text)
        return;
    text_add(out, "`");
    for (size_t length; text[length = strcspn(text, "`|")]; text += length + 1) {
        terminal_add_bytes(out, text, length);
        text_format(out, "\\%02X", (unsigned char)text[length]);
    }
    terminal_add(out, text);
    text_add(out, "`");
}

static void add_markdown_finding(struct text *out, const struct finding *finding)
{
    text_format(out, "- **%s:** ", outcome_titles[finding->outcome]);
    add_code_span(out, finding->claim);
    if (finding->doubt) {
        text_add(out, "\n  - ");
        add_code_span(out, finding->doubt);
    }
    text_add(out, "\n");
}

static void add_markdown_table(struct text *out, const struct sheet *sheet)
{
    text_add(out, "| | function |");
    for (const struct sheet_column *at = sheet->columns; at < sheet->columns + sheet->column_count;
         at++)
        if (at->unit)
            text_format(out, " %s (%s) |", at->title, at->unit);
        else
            text_format(out, " %s |", at->title);
    text_add(out, "\n|---|---|");
    for (uint32_t i = 0; i < sheet->column_count; i++)
        text_add(out, "--:|");
    text_add(out, "\n");
    for (uint32_t at = 0; at < sheet->rows.count; at++) {
        const struct sheet_row *row = &sheet->rows.items[at];
        text_format(out, "| %s | ", row->kind);
        add_code_span(out, demangle(out->arena, row->symbol));
        text_add(out, *row->where ? " in " : "");
        add_code_span(out, row->where);
        for (const struct sheet_cell *cell = row->cells; cell < row->cells + sheet->column_count;
             cell++)
            text_format(out, *cell->step ? " | %s **%s**" : " | %s%s", cell->value, cell->step);
        text_add(out, " |\n");
    }
}

static void add_markdown_reasons(struct text *out, const struct sheet *sheet)
{
    text_format(out, "\n<details><summary>%s</summary>\n\n", sheet->reasons_title);
    for (uint32_t at = 0; at < sheet->rows.count; at++) {
        const struct sheet_row *row = &sheet->rows.items[at];
        if (!row->reasons.count)
            continue;
        text_add(out, "- ");
        const char *name = demangle(out->arena, row->symbol);
        add_code_span(out,
                      *row->where ? arena_format(out->arena, "%s  (%s)", name, row->where) : name);
        for (uint32_t i = 0; i < row->reasons.count; i++) {
            const struct sheet_reason *reason = &row->reasons.items[i];
            text_format(out, "\n  - **%s** ", reason->step);
            add_code_span(out, reason->what);
            text_add(out, *reason->text ? " " : "");
            add_code_span(out, reason->text);
        }
        text_add(out, "\n");
    }
    text_add(out, "\n</details>\n");
}

void sheet_write_markdown(struct text *out, const struct sheet *sheet)
{
    const struct verdicts *verdicts = sheet->verdicts;
    text_format(out, "### %s\n\n",
                verdicts->budget_count ? outcome_titles[verdicts->outcome] : "Cost changes");
    for (uint32_t i = 0; i < sheet->headlines.count; i++) {
        text_format(out, "**Total: %s** on ", sheet->headlines.items[i].figures);
        add_code_span(out, sheet->headlines.items[i].target);
        text_add(out, "\n\n");
    }
    shown_findings shown = findings_to_show(sheet);
    for (uint32_t i = 0; i < shown.count; i++)
        add_markdown_finding(out, &shown.items[i]);
    text_format(out, "%s%s\n\n", verdicts->findings.count ? "\n" : "", sheet->counts);
    add_markdown_table(out, sheet);
    for (uint32_t i = 0; i < sheet->notes.count; i++) {
        text_add(out, "\n");
        add_code_span(out, sheet->notes.items[i]);
        text_add(out, "\n");
    }
    if (has_reasons(sheet))
        add_markdown_reasons(out, sheet);
}

void json_put_verdicts(struct json *json, const struct verdicts *verdicts)
{
    json_put_string(json, "verdict",
                    verdicts->budget_count ? outcome_name(verdicts->outcome) : NULL);
    for (unsigned outcome = OUTCOME_FAIL; outcome > OUTCOME_PASS; outcome--) {
        json_begin_array(json, outcome == OUTCOME_FAIL ? "exceeded" : "undecided");
        for (uint32_t i = 0; i < verdicts->findings.count; i++)
            if (verdicts->findings.items[i].outcome == outcome)
                json_put_string(json, NULL,
                                finding_sentence(verdicts->arena, &verdicts->findings.items[i]));
        json_end_array(json);
    }
}
