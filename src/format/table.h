/* Aligned columns for a terminal. Cells fill rows from left to right, and their text is made safe.
 *
 * A table that is too wide first loses its optional columns. Then its titled groups go into several
 * tables, each with all other columns. Then labels are shortened, and the last column wraps. */
#ifndef IRCOST_FORMAT_TABLE_H
#define IRCOST_FORMAT_TABLE_H

#include "format/label.h"
#include "support/text.h"

#include <stdbool.h>

struct table;

struct table *table_new(struct arena *arena);
/* All columns come before any cell. If every title is empty there is no heading. */
void table_text_column(struct table *table, const char *title);
void table_number_column(struct table *table, const char *title);
/* The unit stands above the title. */
void table_unit_column(struct table *table, const char *unit, const char *title);
/* The column that was added last may be left out, with all of its rank. Rank 1 goes first. */
void table_optional(struct table *table, unsigned rank);
/* A title above the columns that are added next, up to the next group. */
void table_group(struct table *table, const char *title);

void table_text(struct table *table, const char *text);
PRINTF_LIKE(2, 3) void table_format(struct table *table, const char *format, ...);
/* Its texts must last until the table is written. */
void table_label(struct table *table, const struct label *label);
void table_integer(struct table *table, int64_t value);
/* With two decimals. */
void table_cycles(struct table *table, int64_t thousandths);
/* With one decimal and a percent sign. */
void table_percent(struct table *table, int64_t thousandths);

/* An escape sequence for the row that was finished last, or before any for the heading. */
void table_colour(struct table *table, const char *colour);
void table_indent(struct table *table, uint32_t columns);

void table_write(const struct table *table, struct text *out, uint32_t width);

#endif
