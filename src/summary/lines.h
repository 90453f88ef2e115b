/* Cost by source line. An instruction is charged to the line that it was written on or, if that is
 * a library's, to the user's line that it was inlined into. It counts as `inlined` on the line of
 * each call further out. Overheads and instructions with
 * no line go to the line that opens the function, so the lines' own costs add up to the total. */
#ifndef IRCOST_SUMMARY_LINES_H
#define IRCOST_SUMMARY_LINES_H

#include "summary/priced.h"

struct line_charge {
    ircost_cost own, inlined;
};

struct line {
    uint32_t file, number;
    const char *text; /* of a line of IR; NULL for source, which is read when it is shown */
    struct line_charge *costs; /* one for each column */
};

/* Start with {.arena = arena, .columns = N}; a column is a target. */
struct line_table {
    struct arena *arena;
    uint32_t columns;
    VECTOR(const char *) files;
    VECTOR(struct line) lines;
    struct map file_by_name, line_by_place;
};

/* Finds or adds; the pointer is good until the next call. */
struct line *line_at(struct line_table *table, const char *file, uint32_t number);
/* Its place among the lines; MAP_ABSENT if it is not there. */
uint32_t line_place(const struct line_table *table, uint32_t file, uint32_t number);
/* Orders the lines by file name and number. Nothing may be added after that. */
void lines_sort(struct line_table *table);
/* Each file's own cost: `columns` entries for each file. */
ircost_cost *lines_by_file(const struct line_table *table);

/* Calls further out than this are not credited, which keeps deep inlining linear. */
enum { DEEPEST_INLINING = 64 };

/* Places among a table's lines: the line that is charged, and those where it counts as inlined. */
struct credited_lines {
    uint32_t count, places[DEEPEST_INLINING];
};

/* These two are for a function with debug information; ir_lines.h is for the others. */
struct credited_lines lines_credited(struct line_table *table,
                                     const struct priced_function *function, uint32_t location);
void lines_add_source(struct line_table *table, const struct priced_function *function);

#endif
