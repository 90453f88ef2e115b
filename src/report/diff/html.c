/* A sheet as a page. The type of its block is in page/report.js. */
#include "report/diff/sheet.h"

#include "format/html.h"

enum { LABEL_COLUMNS = 48, MEMORY_CELLS = 3 };

static void put_row(struct json *json, const struct sheet_row *row, uint32_t cell_count)
{
    json_begin_object(json, NULL);
    json_put_string(json, "kind", row->kind);
    html_put_name(json, row->symbol, LABEL_COLUMNS);
    html_put_text(json, "where", row->where);
    json_begin_array(json, "cells");
    for (const struct sheet_cell *cell = row->cells; cell < row->cells + cell_count; cell++) {
        json_begin_array(json, NULL);
        json_put_string(json, NULL, cell->value);
        json_put_string(json, NULL, cell->step);
        json_put_thousandths(json, NULL, cell->growth);
        json_end_array(json);
    }
    json_end_array(json);
    json_begin_array(json, "reasons");
    for (uint32_t at = 0; at < row->reasons.count; at++) {
        json_begin_array(json, NULL);
        json_put_string(json, NULL, row->reasons.items[at].step);
        html_put_text(json, NULL, row->reasons.items[at].what);
        html_put_text(json, NULL, row->reasons.items[at].text);
        json_end_array(json);
    }
    json_end_array(json);
    json_end_object(json);
}

void sheet_write_html(struct text *out, const struct sheet *sheet, word_list operands,
                      word_list budgets)
{
    html_begin_page(out);
    struct json json = html_begin_data(out, "sheet");
    html_put_texts(&json, "operands", operands);
    html_put_texts(&json, "budgets", budgets);
    json_put_verdicts(&json, sheet->verdicts);
    json_put_string(&json, "counts", sheet->counts);
    json_put_string(&json, "reasons_title", sheet->reasons_title);
    html_put_texts(&json, "notes", sheet->notes);
    json_put_integer(&json, "order", sheet->chief_column);
    json_begin_array(&json, "columns");
    for (uint32_t at = 0; at < sheet->column_count; at++) {
        json_begin_object(&json, NULL);
        json_put_string(&json, "title", sheet->columns[at].title);
        json_put_string(&json, "unit", sheet->columns[at].unit);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_begin_array(&json, "rows");
    for (uint32_t at = 0; at < sheet->rows.count; at++)
        put_row(&json, &sheet->rows.items[at], sheet->column_count);
    json_end_array(&json);
    json_begin_array(&json, "memory");
    for (uint32_t at = 0; at < sheet->memory.count; at++)
        put_row(&json, &sheet->memory.items[at], MEMORY_CELLS);
    json_end_array(&json);
    html_end_data(&json);
    html_end_page(out, "report/diff/page/");
}
