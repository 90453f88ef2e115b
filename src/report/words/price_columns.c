#include "report/words/price_columns.h"

void add_price_columns(struct table *table)
{
    table_number_column(table, "insns");
    table_number_column(table, "bytes");
    table_unit_column(table, "cycles", "latency");
    table_unit_column(table, "cycles", "throughput");
}

void add_price_cells(struct table *table, const ircost_cost *cost, const char *instead)
{
    if (!cost) {
        for (unsigned column = 0; column < 4; column++)
            table_text(table, instead);
        return;
    }
    table_integer(table, cost->insns);
    table_integer(table, cost->bytes);
    table_cycles(table, cost->latency);
    table_cycles(table, cost->throughput);
}
