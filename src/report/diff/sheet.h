/* What `diff` shows of two reports or of two runs, before any escaping, and its layout as text,
 * as Markdown and as a page. Members that are marked "ours" hold no text of the user's. */
#ifndef IRCOST_REPORT_DIFF_SHEET_H
#define IRCOST_REPORT_DIFF_SHEET_H

#include "compare/verdict.h"
#include "format/json.h"

enum { SHEET_COLUMNS = 5, EXPLAINED_FUNCTIONS = 10 };

struct sheet_column {
    const char *title, *unit; /* ours; the unit is NULL if the title is one */
    bool is_minor;            /* the first to go from a narrow table */
};

/* Ours. */
struct sheet_cell {
    const char *value, *step; /* the second is NULL, in a row of memory, if the old is unknown */
    int64_t growth;           /* in thousandths */
};

/* A part of a row's change: a source line, or a cause. */
struct sheet_reason {
    const char *step; /* ours */
    const char *what, *text;
};

struct sheet_row {
    const char *kind;           /* ours */
    const char *symbol, *where; /* the first is a target's name in a row of totals */
    struct sheet_cell cells[SHEET_COLUMNS];
    VECTOR(struct sheet_reason) reasons;
};

struct sheet_headline {
    const char *target;
    const char *figures; /* ours */
};

struct sheet {
    struct arena *arena;
    VECTOR(struct sheet_headline) headlines;
    uint32_t column_count, chief_column; /* which orders the rows */
    struct sheet_column columns[SHEET_COLUMNS];
    VECTOR(struct sheet_row) rows;      /* the totals last */
    const char *counts, *reasons_title; /* ours */
    word_list notes;
    struct map noted; /* their places, by their hashes */
    const struct verdicts *verdicts;
    uint64_t top; /* how many findings of each kind to show; 0 for all */
    /* On a page every row has all its reasons, and memory has rows where it would have notes. */
    bool is_page;
    VECTOR(struct sheet_row) memory; /* of each target: flash, RAM and stack, and its variables */
};

/* From thousandths. A figure that is `whole` has no decimals. */
struct sheet_cell sheet_cell_of(struct arena *arena, int64_t old, int64_t new, bool whole);
/* With its sign. */
const char *sheet_step(struct arena *arena, int64_t step, bool whole);
/* Such as "142 bytes, -8 (-5.3%)". */
const char *sheet_figures(struct arena *arena, struct sheet_cell cell, const char *unit);

struct change_counts {
    uint32_t changed, added, removed, unchanged;
};

void count_change(struct change_counts *counts, bool has_old, bool has_new);
/* Sets `counts`, and returns how many changes are to be shown. */
uint32_t sheet_count(struct sheet *sheet, struct change_counts counts);
/* How many reasons to give for the next row, where `few` do for text. */
uint32_t sheet_reasons_wanted(const struct sheet *sheet, uint32_t few);
/* Once. */
void sheet_note(struct sheet *sheet, const char *note);
/* Unless it is NULL, or is told with a budget that it leaves undecided. */
void sheet_note_mismatch(struct sheet *sheet, const char *mismatch);

void sheet_write_text(struct text *out, const struct sheet *sheet, uint32_t width);
/* The first lines of that text. */
void sheet_write_verdicts(struct text *out, const struct sheet *sheet, uint32_t width);
void sheet_write_markdown(struct text *out, const struct sheet *sheet);
/* The operands and the budgets are as they were typed. */
void sheet_write_html(struct text *out, const struct sheet *sheet, word_list operands,
                      word_list budgets);
/* The members "verdict", "exceeded" and "undecided". */
void json_put_verdicts(struct json *json, const struct verdicts *verdicts);
/* Its claim, and its doubt if it has one. */
const char *finding_sentence(struct arena *arena, const struct finding *finding);

#endif
