#include "report/words/excerpt.h"

#include "format/html.h"

enum { LONGEST_BRIDGE = 12 }; /* lines that are filled in between two of the table's */

/* Whether it is among the table's first `count`. */
static bool is_among(const struct line_table *table, uint32_t count, uint32_t file, uint32_t number)
{
    return line_place(table, file, number) < count;
}

static void add_surroundings(struct line_table *table, struct source_shelf *shelf)
{
    uint32_t count = table->lines.count;
    for (uint32_t at = 0; at < count; at++) {
        struct line line = table->lines.items[at];
        const char *file = table->files.items[line.file];
        if (line.text || !shelf_text(shelf, file)->count)
            continue;
        uint32_t reach = LONGEST_BRIDGE;
        while (reach && !is_among(table, count, line.file, line.number + reach + 1))
            reach--;
        for (uint32_t ahead = 1; ahead <= reach; ahead++)
            line_at(table, file, line.number + ahead);
        if (*shelf_line(shelf, file, line.number + 1))
            line_at(table, file, line.number + 1);
    }
}

void json_put_excerpt(struct json *json, struct line_table *table, struct source_shelf *shelf)
{
    add_surroundings(table, shelf);
    html_put_texts(json, "files", (word_list){table->files.items, table->files.count, 0});
    json_begin_array(json, "lines");
    for (uint32_t at = 0; at < table->lines.count; at++) {
        const struct line *line = &table->lines.items[at];
        const char *file = table->files.items[line->file];
        json_begin_array(json, NULL);
        json_put_integer(json, NULL, line->file);
        json_put_integer(json, NULL, line->number);
        html_put_text(json, NULL, line->text ? line->text : shelf_line(shelf, file, line->number));
        json_end_array(json);
    }
    json_end_array(json);
}
