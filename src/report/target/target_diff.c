#include "report/target/target_diff.h"

#include "format/json.h"
#include "format/paragraph.h"
#include "report/words/price_columns.h"
#include "target/row.h"
#include "target/writer.h"

static const char *selection_of(struct arena *arena, const struct row_change *change)
{
    const struct row *row = change->rows[change->rows[0] ? 0 : 1];
    struct text text = {.arena = arena};
    row_write_types(&text, row);
    row_write_selection(&text, row);
    return text.chars;
}

static void add_numbers(struct table *table, const struct row *row)
{
    if (row && source_has_price(row->source)) {
        ircost_cost cost = row_whole_cost(row);
        add_price_cells(table, &cost, NULL);
        return;
    }
    table_text(table, row ? "refused" : "no row");
    for (unsigned i = 1; i < 4; i++)
        table_text(table, "");
}

static void write_settings_table(struct text *out, const struct target_diff *diff, uint32_t width)
{
    struct table *table = table_new(out->arena);
    table_text_column(table, "setting");
    table_text_column(table, "target");
    table_text_column(table, "value");
    for (uint32_t i = 0; i < diff->settings.count; i++)
        for (unsigned side = 0; side < 2; side++) {
            const struct setting_change *change = &diff->settings.items[i];
            table_text(table, side ? "" : change->key);
            table_text(table, diff->targets[side]->name);
            table_text(table, *change->values[side] ? change->values[side] : "-");
        }
    text_add(out, "\n");
    table_write(table, out, width);
}

static void write_rows_table(struct text *out, const struct target_diff *diff, uint32_t width)
{
    struct table *table = table_new(out->arena);
    for (unsigned side = 0; side < 2; side++) {
        table_group(table, diff->targets[side]->name);
        add_price_columns(table);
    }
    table_group(table, "");
    table_text_column(table, "row");
    for (const struct row_change *change = diff->rows.items;
         change < diff->rows.items + diff->rows.count; change++) {
        add_numbers(table, change->rows[0]);
        add_numbers(table, change->rows[1]);
        table_format(table, "%s  %s", change->shape, selection_of(out->arena, change));
    }
    text_add(out, "\n");
    table_write(table, out, width);
}

void target_diff_write_text(struct text *out, const struct target_diff *diff, uint32_t width)
{
    paragraph(out, width, "settings that differ: %u; rows that differ: %u; equal rows: %u",
              diff->settings.count, diff->rows.count, diff->equal_rows);
    if (diff->settings.count)
        write_settings_table(out, diff, width);
    if (diff->rows.count)
        write_rows_table(out, diff, width);
}

static void put_row(struct json *json, const char *key, const struct row *row)
{
    if (!row) {
        json_put_string(json, key, NULL);
        return;
    }
    json_begin_object(json, key);
    ircost_cost cost = row_whole_cost(row);
    json_put_cost(json, &cost);
    json_end_object(json);
}

void target_diff_write_json(struct text *out, const struct target_diff *diff)
{
    struct json json = {.out = out};
    json_begin_report(&json);
    json_put_string(&json, "first", diff->targets[0]->name);
    json_put_string(&json, "second", diff->targets[1]->name);
    json_begin_array(&json, "settings");
    for (uint32_t i = 0; i < diff->settings.count; i++) {
        json_begin_object(&json, NULL);
        json_put_string(&json, "key", diff->settings.items[i].key);
        json_put_string(&json, "first", diff->settings.items[i].values[0]);
        json_put_string(&json, "second", diff->settings.items[i].values[1]);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_begin_array(&json, "rows");
    for (uint32_t i = 0; i < diff->rows.count; i++) {
        json_begin_object(&json, NULL);
        json_put_string(&json, "shape", diff->rows.items[i].shape);
        json_put_string(&json, "for", selection_of(out->arena, &diff->rows.items[i]));
        put_row(&json, "first", diff->rows.items[i].rows[0]);
        put_row(&json, "second", diff->rows.items[i].rows[1]);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_end_object(&json);
}
