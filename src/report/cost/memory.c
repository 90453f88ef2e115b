#include "report/cost/memory.h"

#include "format/demangle.h"
#include "format/paragraph.h"
#include "format/table.h"
#include "support/strings.h"

#include <inttypes.h>
#include <stdlib.h>

enum { USUAL_ROWS = 10, MOST_NAMED = 6, MOST_CHAINS_IN_JSON = 256, MOST_LINKS_IN_JSON = 256 };

static int deepest_first(const void *left, const void *right)
{
    const struct root *a = left, *b = right;
    if (a->bytes != b->bytes)
        return a->bytes > b->bytes ? -1 : 1;
    int order = strcmp(a->name, b->name);
    return order ? order : (a->node > b->node) - (a->node < b->node);
}

static bool is_root(const struct depths *depths, uint32_t at)
{
    const struct node *node = &depths->image->nodes[at];
    return node->is_entry || node->is_handler || at == depths->whole.next ||
           (!depths->image->has_entries && !node->is_called && !node->is_taken);
}

root_list list_roots(const struct depths *depths, struct chain_filter filter)
{
    const struct image *image = depths->image;
    root_list roots = {0};
    for (uint32_t at = 0; at < image->node_count; at++) {
        const struct node *node = &image->nodes[at];
        if (node->symbol->kind == SYMBOL_CODE && node->resolved == at &&
            (filter.selects ? filter.selects(filter.context, node->symbol->name)
                            : is_root(depths, at)))
            VECTOR_PUSH(image->arena, roots,
                        (struct root){depth_of(depths, at), node->symbol->name, at});
    }
    if (roots.count)
        qsort(roots.items, roots.count, sizeof *roots.items, deepest_first);
    return roots;
}

const char *unsized_names(struct arena *arena, const struct image *image,
                          const struct footprint *footprint)
{
    struct text names = {.arena = arena};
    for (uint32_t at = 0; at < MIN(footprint->unsized.count, MOST_NAMED); at++)
        text_format(&names, "%s%s", at ? ", " : "",
                    demangle(arena, image->nodes[footprint->unsized.items[at]].symbol->name));
    if (footprint->unsized.count > MOST_NAMED)
        text_format(&names, " and %u more", footprint->unsized.count - MOST_NAMED);
    return text_string(&names);
}

struct writer {
    struct text *out;
    struct arena *arena;
    const struct image *image;
    const struct table_style *style;
    const struct depths *depths;
    struct footprint footprint;
    uint32_t width;
};

static uint32_t rows_shown(const struct writer *writer, uint32_t count)
{
    return (uint32_t)MIN(count, writer->style->top ? writer->style->top : USUAL_ROWS);
}

static void write_title(const struct writer *writer, const char *title, uint32_t count)
{
    uint32_t shown = rows_shown(writer, count);
    text_add(writer->out, "\n");
    paragraph(writer->out, writer->width, "%s%s:", title,
              shown < count ? arena_format(writer->arena, " (%u of %u)", shown, count) : "");
}

static const char *stack_parts(const struct writer *writer)
{
    const struct depths *depths = writer->depths;
    struct text parts = {.arena = writer->arena};
    int64_t entry = depths->whole.next == NO_NODE ? 0 : depths->of[depths->whole.next].bytes;
    if (depths->whole.next != NO_NODE)
        text_format(&parts, "%" PRId64 " from %s", entry,
                    demangle(writer->arena, writer->image->nodes[depths->whole.next].symbol->name));
    if (depths->nested.count)
        text_format(&parts, "%s%" PRId64 " for %u level%s of interrupts", parts.length ? " + " : "",
                    depths->whole.bytes - entry, depths->nested.count,
                    plural(depths->nested.count));
    return text_string(&parts);
}

static void write_totals(const struct writer *writer)
{
    const struct footprint *footprint = &writer->footprint;
    const int64_t *sections = footprint->sections;
    const char *libraries[REGIONS];
    for (unsigned region = 0; region < REGIONS; region++)
        libraries[region] = footprint->libraries[region]
                                ? arena_format(writer->arena, " + %" PRId64 " from libraries",
                                               footprint->libraries[region])
                                : "";
    const char *at_least = lacks_code(writer->image, footprint) ? ">= " : "";
    struct table *table = table_new(writer->arena);
    table_text_column(table, "");
    table_number_column(table, "bytes");
    table_text_column(table, "");
    table_text(table, "flash");
    table_format(table, "%s%" PRId64, at_least, footprint->bytes[REGION_FLASH]);
    table_format(table, "%" PRId64 " code + %" PRId64 " rodata + %" PRId64 " data%s",
                 sections[SYMBOL_CODE], sections[SYMBOL_RODATA], sections[SYMBOL_DATA],
                 libraries[REGION_FLASH]);
    table_text(table, "RAM");
    table_format(table, "%s%" PRId64, at_least, footprint->bytes[REGION_RAM]);
    table_format(table, "%" PRId64 " data + %" PRId64 " bss%s", sections[SYMBOL_DATA],
                 sections[SYMBOL_BSS], libraries[REGION_RAM]);
    table_text(table, "stack");
    table_format(table, "%s%" PRId64, writer->depths->whole.shortfall ? ">= " : "",
                 writer->depths->whole.bytes);
    table_label(table, LABEL({PART_PROSE, stack_parts(writer)}));
    table_write(table, writer->out, writer->width);
}

word_list memory_caveats(const struct depths *depths, const struct footprint *footprint)
{
    const struct image *image = depths->image;
    struct arena *arena = image->arena;
    const char *advice = shortfall_advice(arena, depths, &depths->whole);
    word_list caveats = {0};
    if (footprint->unsized.count)
        VECTOR_PUSH(arena, caveats,
                    arena_format(arena, "Flash and RAM leave out what has no code here: %s.",
                                 unsized_names(arena, image, footprint)));
    if (image->contested)
        VECTOR_PUSH(arena, caveats, arena_format(arena, "Note that %s.", contest_advice(image)));
    if (advice)
        VECTOR_PUSH(arena, caveats, arena_format(arena, "The stack is a lower bound: %s.", advice));
    if (depths->guesses_nesting)
        VECTOR_PUSH(arena, caveats,
                    "Any handler is taken to interrupt any other; give their priorities "
                    "with --interrupt NAME=PRIORITY.");
    return caveats;
}

static void write_caveats(const struct writer *writer)
{
    word_list caveats = memory_caveats(writer->depths, &writer->footprint);
    for (uint32_t at = 0; at < caveats.count; at++)
        paragraph(writer->out, writer->width, "%s", caveats.items[at]);
}

static void write_chains(const struct writer *writer, const root_list *roots)
{
    if (!roots->count)
        return;
    write_title(writer, "The deepest stacks, with each frame; * is a call through a pointer",
                roots->count);
    struct table *table = table_new(writer->arena);
    table_number_column(table, "bytes");
    table_text_column(table, "chain");
    for (uint32_t at = 0; at < rows_shown(writer, roots->count); at++) {
        uint32_t node = roots->items[at].node;
        const char *shortfall =
            shortfall_text(writer->arena, writer->depths, &writer->depths->of[node]);
        table_format(table, "%s%" PRId64, shortfall ? ">= " : "", roots->items[at].bytes);
        const char *chain = chain_text(writer->arena, writer->depths, node);
        if (shortfall)
            chain = arena_format(writer->arena, "%s  [%s]", chain, shortfall);
        table_label(table, LABEL({PART_PROSE, chain}));
    }
    table_write(table, writer->out, writer->width);
}

static void write_symbols(const struct writer *writer, const char *title, bool dropped)
{
    node_numbers nodes = largest_symbols(writer->image, FIGURES_PREDICTED, dropped);
    if (!nodes.count)
        return;
    write_title(writer, title, nodes.count);
    struct table *table = table_new(writer->arena);
    table_number_column(table, "bytes");
    table_text_column(table, "section");
    table_text_column(table, "name");
    for (uint32_t at = 0; at < rows_shown(writer, nodes.count); at++) {
        const struct node *node = &writer->image->nodes[nodes.items[at]];
        table_integer(table, node->symbol->bytes);
        table_text(table, symbol_kind_name(node->symbol->kind));
        const char *file =
            writer->image->units.count > 1 ? short_path(writer->style, node->unit->file) : "";
        table_label(table, LABEL({PART_SYMBOL, node->symbol->name}, IN_FILE(file)));
    }
    table_write(table, writer->out, writer->width);
}

static void write_files(const struct writer *writer)
{
    const struct image *image = writer->image;
    root_list files = {0};
    for (uint32_t at = 0; at < image->units.count; at++) {
        struct root file = {0, image->units.items[at]->file, at};
        for (unsigned section = 0; section <= SYMBOL_BSS; section++)
            file.bytes = saturating_add(file.bytes, image->units.items[at]->sections[section]);
        VECTOR_PUSH(writer->arena, files, file);
    }
    if (files.count < 2)
        return;
    qsort(files.items, files.count, sizeof *files.items, deepest_first);
    write_title(writer, "The largest files, before linking", files.count);
    struct table *table = table_new(writer->arena);
    for (unsigned section = 0; section <= SYMBOL_BSS; section++)
        table_unit_column(table, "bytes", symbol_kind_name(section));
    table_text_column(table, "file");
    for (uint32_t at = 0; at < rows_shown(writer, files.count); at++) {
        for (unsigned section = 0; section <= SYMBOL_BSS; section++)
            table_integer(table, image->units.items[files.items[at].node]->sections[section]);
        table_label(table, LABEL({PART_PATH, short_path(writer->style, files.items[at].name)}));
    }
    table_write(table, writer->out, writer->width);
}

void write_memory_tables(struct text *out, const struct image *image,
                         const struct table_style *style, struct chain_filter filter)
{
    struct writer writer = {out,
                            image->arena,
                            image,
                            style,
                            find_depths(image, FIGURES_PREDICTED),
                            find_footprint(image, FIGURES_PREDICTED),
                            style->terminal.width};
    root_list roots = list_roots(writer.depths, filter);
    write_totals(&writer);
    write_caveats(&writer);
    write_chains(&writer, &roots);
    write_symbols(&writer, "The largest objects", false);
    write_symbols(
        &writer,
        arena_format(writer.arena,
                     "What --gc-sections drops, %" PRId64 " bytes of flash and %" PRId64 " of RAM",
                     writer.footprint.dropped[REGION_FLASH], writer.footprint.dropped[REGION_RAM]),
        true);
    write_files(&writer);
}

struct image_report image_report_of(const struct image *image)
{
    bool exact = image->units.count != 0;
    for (const struct node *node = image->nodes; node < image->nodes + image->node_count; node++)
        exact &= node->symbol->kind != SYMBOL_CODE || node->symbol->exact_stack >= 0;
    return (struct image_report){find_depths(image, FIGURES_PREDICTED),
                                 exact ? find_depths(image, FIGURES_BEST) : NULL};
}

static void put_shortfall(struct json *json, struct arena *scratch, const struct depths *depths,
                          const struct depth *depth)
{
    if (!depth->shortfall)
        return;
    json_put_boolean(json, "stack_is_lower_bound", true);
    json_put_string(json, "stack_reason", shortfall_text(scratch, depths, depth));
}

void json_put_chain(struct json *json, struct arena *scratch, const struct image_report *report,
                    uint32_t node)
{
    const struct depths *depths = report->predicted;
    const struct image *image = depths->image;
    json_put_integer(json, "stack_with_callees", depth_of(depths, node));
    if (report->exact)
        json_put_integer(json, "exact_stack_with_callees", depth_of(report->exact, node));
    put_shortfall(json, scratch, depths, &depths->of[node]);
    bool indirect;
    uint32_t callee = deepest_callee(depths, node, &indirect);
    if (callee != NO_NODE)
        json_put_string(json, "deepest_callee", image->nodes[callee].symbol->name);
    if (image->nodes[node].is_handler)
        json_put_integer(json, "interrupt_entry", entry_bytes(depths, node));
    if (is_dropped(image, node))
        json_put_boolean(json, "dropped", true);
}

static void put_root(struct json *json, const struct image_report *report, uint32_t node)
{
    const struct depths *depths = report->predicted;
    const struct image *image = depths->image;
    json_begin_object(json, NULL);
    json_put_string(json, "name", image->nodes[node].symbol->name);
    json_put_string(json, "file", image->nodes[node].unit->file);
    json_put_chain(json, image->arena, report, node);
    json_begin_array(json, "chain");
    bool indirect = false;
    for (uint32_t shown = 0; node != NO_NODE && shown < MOST_LINKS_IN_JSON; shown++) {
        json_begin_object(json, NULL);
        json_put_string(json, "name", image->nodes[node].symbol->name);
        json_put_integer(json, "stack", frame_of(depths, node));
        if (indirect)
            json_put_boolean(json, "indirect", true);
        if (depths->of[node].by_tail_call)
            json_put_boolean(json, "leaves_by_tail_call", true);
        json_end_object(json);
        node = deepest_callee(depths, node, &indirect);
    }
    json_end_array(json);
    json_end_object(json);
}

static void put_symbols(struct json *json, const char *key, const struct image *image, bool dropped)
{
    enum { LARGEST_OBJECTS = 20 };
    node_numbers nodes = largest_symbols(image, FIGURES_PREDICTED, dropped);
    json_begin_array(json, key);
    for (uint32_t at = 0; at < nodes.count && (dropped || at < LARGEST_OBJECTS); at++) {
        const struct node *node = &image->nodes[nodes.items[at]];
        json_begin_object(json, NULL);
        json_put_string(json, "name", node->symbol->name);
        json_put_string(json, "file", node->unit->file);
        json_put_string(json, "section", symbol_kind_name(node->symbol->kind));
        json_put_integer(json, "bytes", node->symbol->bytes);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_footprint(struct json *json, const struct image *image)
{
    static const char *const keys[] = {"code_bytes", "rodata_bytes", "data_bytes", "bss_bytes"};
    struct footprint footprint = find_footprint(image, FIGURES_PREDICTED);
    json_put_integer(json, "flash_bytes", footprint.bytes[REGION_FLASH]);
    json_put_integer(json, "ram_bytes", footprint.bytes[REGION_RAM]);
    for (unsigned section = 0; section < COUNT_OF(keys); section++)
        json_put_integer(json, keys[section], footprint.sections[section]);
    if (image->has_entries) {
        json_put_integer(json, "dropped_flash_bytes", footprint.dropped[REGION_FLASH]);
        json_put_integer(json, "dropped_ram_bytes", footprint.dropped[REGION_RAM]);
    }
    json_begin_array(json, "unsized");
    for (uint32_t at = 0; at < footprint.unsized.count; at++)
        json_put_string(json, NULL, image->nodes[footprint.unsized.items[at]].symbol->name);
    json_end_array(json);
}

void json_put_image(struct json *json, const struct image_report *report)
{
    const struct depths *depths = report->predicted;
    const struct image *image = depths->image;
    json_begin_object(json, NULL);
    json_put_string(json, "target", image->target);
    put_footprint(json, image);
    json_put_integer(json, "stack", depths->whole.bytes);
    put_shortfall(json, image->arena, depths, &depths->whole);
    if (report->exact) {
        struct footprint exact = find_footprint(image, FIGURES_BEST);
        if (!exact.estimated) {
            json_put_integer(json, "exact_flash_bytes", exact.bytes[REGION_FLASH]);
            json_put_integer(json, "exact_ram_bytes", exact.bytes[REGION_RAM]);
        }
        json_put_integer(json, "exact_stack", report->exact->whole.bytes);
    }
    root_list roots = list_roots(depths, (struct chain_filter){0});
    json_begin_array(json, "entries");
    for (uint32_t at = 0;
         at < MIN(roots.count, image->has_entries ? MOST_CHAINS_IN_JSON : USUAL_ROWS); at++)
        put_root(json, report, roots.items[at].node);
    json_end_array(json);
    put_symbols(json, "largest_objects", image, false);
    if (image->has_entries)
        put_symbols(json, "dropped", image, true);
    json_end_object(json);
}
