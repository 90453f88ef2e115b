/* The page of `cost --memory`. The types of its blocks are in memory_page/report.js. */
#include "report/cost/memory.h"

#include "format/html.h"

#include <string.h>

enum { MOST_CHAINS = 256, MOST_LINKS = 256, LABEL_COLUMNS = 40 };

struct writer {
    struct json *json;
    struct arena *arena;
    const struct image *image;
    const struct depths *depths;
    const struct table_style *style;
};

static void put_name(const struct writer *writer, uint32_t node)
{
    html_put_name(writer->json, writer->image->nodes[node].symbol->name, LABEL_COLUMNS);
}

static void put_object(const struct writer *writer, uint32_t node, const char *file,
                       const char *section, int64_t bytes)
{
    json_begin_object(writer->json, NULL);
    put_name(writer, node);
    html_put_text(writer->json, "file", file);
    json_put_string(writer->json, "section", section);
    json_put_integer(writer->json, "bytes", bytes);
    if (is_dropped(writer->image, node))
        json_put_boolean(writer->json, "dropped", true);
    json_end_object(writer->json);
}

static void put_objects(const struct writer *writer, const struct footprint *footprint)
{
    const struct image *image = writer->image;
    json_begin_array(writer->json, "objects");
    for (uint32_t at = 0; at < image->node_count; at++) {
        const struct node *node = &image->nodes[at];
        if (node->symbol->kind <= SYMBOL_BSS && node->symbol->bytes > 0 &&
            (node->kept || is_dropped(image, at)))
            put_object(writer, at, short_path(writer->style, node->unit->file),
                       symbol_kind_name(node->symbol->kind), node->symbol->bytes);
    }
    for (uint32_t at = 0; at < footprint->routines.count; at++)
        put_object(writer, footprint->routines.items[at].node, "libraries",
                   symbol_kind_name(SYMBOL_CODE), footprint->routines.items[at].flash);
    json_end_array(writer->json);
}

static void put_links(const struct writer *writer, uint32_t root)
{
    struct json *json = writer->json;
    chain_links links = chain_of(writer->arena, writer->depths, root, MOST_LINKS);
    json_begin_array(json, "links");
    for (const struct chain_link *link = links.items; link < links.items + links.count; link++) {
        json_begin_object(json, NULL);
        put_name(writer, link->node);
        json_put_integer(json, "bytes", link->bytes);
        json_put_string(json, "kind", link_kind_name(link->kind));
        json_put_boolean(json, "indirect", link->indirect);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_chain(const struct writer *writer, uint32_t root)
{
    struct json *json = writer->json;
    const struct depths *depths = writer->depths;
    json_begin_object(json, NULL);
    put_name(writer, root);
    json_put_integer(json, "bytes", depth_of(depths, root));
    json_put_integer(json, "entry_bytes", entry_bytes(depths, root));
    html_put_text(json, "shortfall", shortfall_advice(writer->arena, depths, &depths->of[root]));
    put_links(writer, root);
    json_end_object(json);
}

static void put_chains(const struct writer *writer, struct chain_filter filter)
{
    struct json *json = writer->json;
    const struct depths *depths = writer->depths;
    json_begin_array(json, "deepest");
    if (depths->whole.next != NO_NODE)
        put_chain(writer, depths->whole.next);
    for (uint32_t at = 0; at < depths->nested.count; at++)
        put_chain(writer, depths->nested.items[at]);
    json_end_array(json);
    root_list roots = list_roots(depths, filter);
    json_put_integer(json, "chain_count", roots.count);
    json_begin_array(json, "chains");
    for (uint32_t at = 0; at < MIN(roots.count, MOST_CHAINS); at++)
        put_chain(writer, roots.items[at].node);
    json_end_array(json);
}

static void put_total(struct json *json, const char *key, int64_t bytes, bool is_lower_bound)
{
    json_begin_object(json, key);
    json_put_integer(json, "bytes", bytes);
    json_put_boolean(json, "is_lower_bound", is_lower_bound);
    json_end_object(json);
}

static void add_image(struct text *out, const struct image *image, const struct table_style *style,
                      struct chain_filter filter)
{
    struct json json = html_begin_data(out, "image");
    const struct depths *depths = find_depths(image, FIGURES_PREDICTED);
    struct footprint footprint = find_footprint(image, FIGURES_PREDICTED);
    struct writer writer = {&json, image->arena, image, depths, style};
    html_put_text(&json, "target", image->target);
    json_begin_array(&json, "files");
    for (uint32_t at = 0; at < image->units.count; at++)
        html_put_text(&json, NULL, short_path(style, image->units.items[at]->file));
    json_end_array(&json);
    json_put_boolean(&json, "has_entries", image->has_entries);
    put_total(&json, "flash", footprint.bytes[REGION_FLASH], lacks_code(image, &footprint));
    put_total(&json, "ram", footprint.bytes[REGION_RAM], lacks_code(image, &footprint));
    put_total(&json, "stack", depths->whole.bytes, depths->whole.shortfall != SHORT_OF_NOTHING);
    html_put_texts(&json, "caveats", memory_caveats(depths, &footprint));
    put_objects(&writer, &footprint);
    put_chains(&writer, filter);
    html_end_data(&json);
}

void write_memory_html(struct text *out, struct image *const *images, uint32_t count,
                       const struct table_style *style, struct chain_filter filter,
                       const char *failures)
{
    html_begin_page(out);
    for (uint32_t column = 0; column < count; column++)
        if (images[column]->units.count) /* or else every file failed for that target */
            add_image(out, images[column], style, filter);
    struct json json = html_begin_data(out, "closing");
    json_put_raw(&json, "errors", failures, strlen(failures));
    html_end_data(&json);
    html_end_page(out, "report/cost/memory_page/");
}
