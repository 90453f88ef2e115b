/* `cost --worst`: each function's bound, the largest first, and then why the others have none. */
#include "format/paragraph.h"
#include "report/cost/ranking.h"
#include "report/words/bound.h"

/* Many functions share an obstacle, so each is told once, under a number. */
struct footnotes {
    struct text text;
    struct map numbers;
    uint32_t width;
};

static const char *references(struct footnotes *notes, word_list obstacles)
{
    struct text list = {.arena = notes->text.arena};
    for (uint32_t at = 0; at < obstacles.count; at++) {
        uint32_t *number = map_slot(list.arena, &notes->numbers, hash_string(obstacles.items[at]));
        if (*number == MAP_ABSENT) {
            *number = notes->numbers.count;
            paragraph(&notes->text, notes->width, "[%u] %s", *number, obstacles.items[at]);
        }
        text_format(&list, "%s%u", at ? ", " : "", *number);
    }
    return text_string(&list);
}

static void add_bound(struct table *table, struct footnotes *notes,
                      const struct summary_function *function)
{
    struct arena *arena = notes->text.arena;
    const struct cycle_bound *bound = function->bound;
    struct text remarks = {.arena = arena};
    if (bound->obstacles.count) {
        table_text(table, "none");
        text_format(&remarks, "  [%s]", references(notes, bound->obstacles));
    } else {
        table_integer(table, bound->cycles / IRCOST_CYCLE);
        text_add(&remarks, bound->basis == BOUND_ESTIMATED ? "  [estimate]" : "");
        if (bound->given.count)
            text_format(&remarks, "  [given %s]", given_text(arena, bound));
    }
    table_label(table, LABEL({PART_SYMBOL, function->name}, {PART_WORDS, remarks.chars}));
}

static void write_column(struct text *out, const struct summary *summary,
                         const struct table_style *style, uint32_t column)
{
    struct arena *arena = summary->arena;
    VECTOR(const struct summary_function *) functions = {0};
    VECTOR(struct ranked) order = {0};
    struct map shown_bounds = {0};
    for (uint32_t i = 0; i < summary->modules.count; i++) {
        const struct summary_module *module = &summary->modules.items[i];
        for (uint32_t k = 0; module->column == column && k < module->function_count; k++) {
            const struct summary_function *function = &module->functions[k];
            if (function->repeat || !function->bound)
                continue;
            /* A weak function has the bound of the one that replaces it. */
            uint32_t *seen =
                map_slot(arena, &shown_bounds,
                         hash_pair(hash_string(function->name), (uint64_t)function->bound->cycles));
            if (*seen != MAP_ABSENT)
                continue;
            *seen = 0;
            int64_t key = function->bound->obstacles.count ? -1 : function->bound->cycles;
            VECTOR_PUSH(arena, order, (struct ranked){key, 0, function->name, functions.count});
            VECTOR_PUSH(arena, functions, function);
        }
    }
    if (!order.count)
        return;
    uint32_t shown = rank_rows(order.items, order.count, style, &(int64_t){0});
    struct table *table = table_new(arena);
    table_unit_column(table, "cycles", "at most");
    table_text_column(table, "function");
    uint32_t width = style->terminal.width;
    struct footnotes notes = {.text.arena = arena, .width = width};
    bool has_basis[BOUND_BASES] = {0};
    for (uint32_t i = 0; i < shown; i++) {
        const struct summary_function *function = functions.items[order.items[i].index];
        add_bound(table, &notes, function);
        has_basis[function->bound->basis] |= !function->bound->obstacles.count;
    }
    table_write(table, out, width);
    if (notes.text.length)
        text_format(out, "\n%s", notes.text.chars);
    text_add(out, "\n");
    paragraph(out, width, "A bound is in cycles for one call, with its callees.");
    for (unsigned basis = 0; basis < BOUND_BASES; basis++)
        if (has_basis[basis])
            paragraph(out, width, "%s%s", basis == BOUND_ESTIMATED ? "[estimate] " : "",
                      bound_scope(basis));
}

void write_worst_table(struct text *out, const struct summary *summary,
                       const struct table_style *style)
{
    for (uint32_t column = 0; column < summary->lines.columns; column++) {
        write_target_title(out, style, column);
        write_column(out, summary, style, column);
    }
}
