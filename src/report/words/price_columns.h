/* The four columns of a table that give one price. */
#ifndef IRCOST_REPORT_WORDS_PRICE_COLUMNS_H
#define IRCOST_REPORT_WORDS_PRICE_COLUMNS_H

#include "format/table.h"
#include "support/cost.h"

void add_price_columns(struct table *table);
/* Where `cost` is NULL, each has `instead`. */
void add_price_cells(struct table *table, const ircost_cost *cost, const char *instead);

#endif
