#include "image/footprint.h"

#include "support/cost.h"

#include <stdlib.h>
#include <string.h>

int64_t symbol_bytes(const struct symbol *symbol, enum figures figures)
{
    return figures != FIGURES_PREDICTED && symbol->exact_bytes >= 0 ? symbol->exact_bytes
                                                                    : MAX(symbol->bytes, 0);
}

bool takes_region(unsigned kind, enum region region)
{
    return kind == SYMBOL_DATA ||
           (region == REGION_RAM ? kind == SYMBOL_BSS : kind <= SYMBOL_RODATA);
}

bool is_dropped(const struct image *image, uint32_t node)
{
    const struct node *at = &image->nodes[node];
    return !at->kept && at->resolved == node && at->symbol->kind <= SYMBOL_BSS;
}

static void add(int64_t *sum, int64_t bytes)
{
    *sum = saturating_add(*sum, bytes);
}

/* One section of one unit. Its `rest` is padding and what the back end adds, and belongs to no
 * symbol, so the linker may drop any part of it. */
static int64_t section_bytes(const struct image *image, const struct node *first, unsigned section,
                             enum figures figures)
{
    const struct unit *unit = first->unit;
    bool exact = figures != FIGURES_PREDICTED && is_exact(unit);
    int64_t rest = (exact ? unit->exact_sections : unit->sections)[section];
    int64_t kept = 0, mergeable = 0, padding = 0, error = 0;
    bool keeps_any = !image->has_entries;
    for (const struct node *node = first; node < first + unit->symbol_count; node++) {
        const struct symbol *symbol = node->symbol;
        keeps_any |= node->kept && symbol->kind <= SYMBOL_ALIAS;
        if (symbol->kind != section)
            continue;
        int64_t bytes = symbol_bytes(symbol, exact ? figures : FIGURES_PREDICTED);
        add(&rest, -bytes);
        if (!node->kept)
            continue;
        add(&kept, bytes);
        add(&mergeable, symbol->flags & SYMBOL_MERGEABLE ? bytes : 0);
        add(&padding, (INT64_C(1) << symbol->align_log2) - 1);
        if (!exact && section == SYMBOL_CODE)
            add(&error, code_error(bytes));
    }
    rest = keeps_any ? MAX(rest, 0) : 0; /* no section has a common symbol */
    if (figures == FIGURES_LEAST)
        return MAX(kept - error + (image->has_entries || !exact ? 0 : rest) -
                       (image->has_entries ? mergeable : 0),
                   0);
    add(&kept, rest);
    if (figures != FIGURES_MOST)
        return kept;
    add(&kept, saturating_add(error, image->has_entries ? padding : 0));
    if (exact && keeps_any && section == SYMBOL_RODATA)
        add(&kept, unit->exact_sections[SECTION_UNWIND]);
    return kept;
}

/* Routines share callees, so the sum of their code is only the most that they take. Their data is
 * errno's, of which there is one copy. */
static void add_libraries(const struct image *image, enum figures figures,
                          struct footprint *footprint)
{
    bool *called = ARENA_ARRAY(image->arena, bool, image->node_count);
    for (const struct node *node = image->nodes; node < image->nodes + image->node_count; node++)
        for (uint32_t i = 0; node->kept && i < node->symbol->reference_count; i++) {
            struct reference reference = node->symbol->references[i];
            called[referent(image, node, i)] |=
                reference.kind <= REFERS_BY_TAIL_CALL || node->unit->symbols[reference.to].type;
        }
    int64_t shipped = 0, shipped_ram = 0;
    for (uint32_t at = 0; at < image->node_count; at++) {
        const struct node *node = &image->nodes[at];
        if (!node->kept || node->symbol->kind != SYMBOL_EXTERNAL)
            continue;
        add(&footprint->libraries[REGION_RAM], MAX(given(node, GIVEN_RAM), 0));
        int64_t flash = given(node, GIVEN_FLASH);
        if (flash >= 0)
            add(&footprint->libraries[REGION_FLASH], flash);
        else if (called[at] && (!image->has_entries || node->symbol->bytes < 0))
            VECTOR_PUSH(image->arena, footprint->unsized, at);
        else if (called[at]) {
            flash = node->symbol->bytes - node->symbol->library_ram;
            add(&shipped, flash);
            shipped_ram = MAX(shipped_ram, node->symbol->library_ram);
        }
        if (flash > 0)
            VECTOR_PUSH(image->arena, footprint->routines, (struct library_share){at, flash});
    }
    if (figures == FIGURES_LEAST)
        return;
    add(&footprint->libraries[REGION_FLASH], saturating_add(shipped, shipped_ram));
    add(&footprint->libraries[REGION_RAM], shipped_ram);
}

struct footprint find_footprint(const struct image *image, enum figures figures)
{
    struct footprint footprint = {0};
    for (uint32_t at = 0; at < image->node_count; at++) {
        const struct node *node = &image->nodes[at];
        for (unsigned section = 0; at == node->first && section <= SYMBOL_BSS; section++)
            add(&footprint.sections[section], section_bytes(image, node, section, figures));
        if (!is_exact(node->unit) && node->kept && !footprint.estimated &&
            (node->symbol->kind == SYMBOL_CODE || node->unit->has_unpriced))
            footprint.estimated = node->unit;
        for (unsigned region = 0; region < REGIONS && is_dropped(image, at); region++)
            if (takes_region(node->symbol->kind, region))
                add(&footprint.dropped[region], symbol_bytes(node->symbol, figures));
    }
    add_libraries(image, figures, &footprint);
    for (unsigned region = 0; region < REGIONS; region++) {
        footprint.bytes[region] = footprint.libraries[region];
        for (unsigned section = 0; section <= SYMBOL_BSS; section++)
            add(&footprint.bytes[region],
                takes_region(section, region) ? footprint.sections[section] : 0);
    }
    return footprint;
}

struct sized {
    int64_t bytes;
    const char *name;
    uint32_t node;
};

static int largest_first(const void *left, const void *right)
{
    const struct sized *a = left, *b = right;
    if (a->bytes != b->bytes)
        return a->bytes > b->bytes ? -1 : 1;
    int order = strcmp(a->name, b->name);
    return order ? order : (a->node > b->node) - (a->node < b->node);
}

node_numbers largest_symbols(const struct image *image, enum figures figures, bool dropped)
{
    struct arena *scratch = arena_new_child(image->arena);
    VECTOR(struct sized) sized = {0};
    for (uint32_t at = 0; at < image->node_count; at++) {
        const struct symbol *symbol = image->nodes[at].symbol;
        bool is_variable = symbol->kind >= SYMBOL_RODATA && symbol->kind <= SYMBOL_BSS;
        if (symbol->bytes > 0 &&
            (dropped ? is_dropped(image, at) : image->nodes[at].kept && is_variable))
            VECTOR_PUSH(scratch, sized,
                        (struct sized){symbol_bytes(symbol, figures), symbol->name, at});
    }
    if (sized.count)
        qsort(sized.items, sized.count, sizeof *sized.items, largest_first);
    node_numbers nodes = {0};
    for (uint32_t at = 0; at < sized.count; at++)
        VECTOR_PUSH(image->arena, nodes, sized.items[at].node);
    arena_free(scratch);
    return nodes;
}
