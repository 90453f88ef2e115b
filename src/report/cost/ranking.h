/* What the tables of functions, lines and files share. */
#ifndef IRCOST_REPORT_COST_RANKING_H
#define IRCOST_REPORT_COST_RANKING_H

#include "format/table.h"
#include "report/cost/table.h"

/* One row of any of the tables. */
struct ranked {
    int64_t key, bytes;
    const char *name;
    uint32_t index; /* in the order given, which settles the last ties */
};

/* Sorts, and returns how many rows to show. *whole gets the sum of the keys. */
uint32_t rank_rows(struct ranked *rows, uint32_t count, const struct table_style *style,
                   int64_t *whole);

/* The share, and for each target the measures and then `last`, unless that is NULL. */
void add_cost_columns(struct table *table, const struct table_style *style, uint32_t columns,
                      const char *last_unit, const char *last);
/* `cost` is NULL where a target has no such function. */
void add_cost_cells(struct table *table, const ircost_cost *cost, uint32_t columns);

#endif
