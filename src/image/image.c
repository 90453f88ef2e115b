#include "image/image.h"

#include "format/demangle.h"
#include "image/startup.h"
#include "support/cost.h"
#include "support/map.h"
#include "target/scanner.h"

struct linker {
    struct image *image;
    struct arena *scratch;
    struct map names, types; /* the node that stands for each */
    node_numbers waiting;    /* kept, with references still to follow */
};

static void list_nodes(struct image *image, const unit_list *units, uint32_t column)
{
    uint32_t count = 0;
    for (const struct unit *unit = units->items; unit < units->items + units->count; unit++)
        if (unit->column == column) {
            VECTOR_PUSH(image->arena, image->units, unit);
            count += unit->symbol_count;
            image->interrupt_entry = MAX(image->interrupt_entry, unit->interrupt_entry);
            image->plain_interrupt_entry =
                MAX(image->plain_interrupt_entry, unit->plain_interrupt_entry);
            image->partial |= unit->partial;
            image->target = *image->target ? image->target : unit->target;
        }
    image->nodes = ARENA_RAW_ARRAY(image->arena, struct node, count);
    for (uint32_t at = 0; at < image->units.count; at++) {
        const struct unit *unit = image->units.items[at];
        for (uint32_t i = 0, first = image->node_count; i < unit->symbol_count; i++)
            image->nodes[image->node_count++] = (struct node){
                &unit->symbols[i], unit, first, first + i, .rival = NO_NODE, .priority = -1};
    }
}

enum strength { UNDEFINED, WEAK, STRONG };

static enum strength strength_of(const struct symbol *symbol)
{
    if (symbol->kind >= SYMBOL_EXTERNAL)
        return UNDEFINED;
    return symbol->flags & SYMBOL_WEAK ? WEAK : STRONG;
}

/* A local's name counts only within its unit. */
static uint64_t key_of(const struct node *node, const char *name, bool local)
{
    return local ? hash_mix(hash_string(name), node->first) : hash_string(name);
}

static uint32_t *place_of(struct linker *linker, const struct node *node)
{
    const struct symbol *symbol = node->symbol;
    return map_slot(linker->scratch,
                    symbol->kind == SYMBOL_INDIRECT ? &linker->types : &linker->names,
                    key_of(node, symbol->name, symbol->flags & SYMBOL_LOCAL));
}

/* Files of several programs may each define a name. Each keeps its own, and a file with none may
 * be linked with any of them. */
static void define(struct linker *linker, uint32_t at)
{
    struct node *nodes = linker->image->nodes;
    uint32_t *best = place_of(linker, &nodes[at]);
    enum strength own = strength_of(nodes[at].symbol);
    if (*best == MAP_ABSENT || own > strength_of(nodes[*best].symbol)) {
        *best = at;
    } else if (own == STRONG) {
        nodes[at].rival = nodes[*best].rival;
        nodes[*best].rival = at;
    }
}

/* The program's own version of a routine that the back end calls; or NO_NODE. */
static uint32_t replacement_of(const struct linker *linker, const struct node *node)
{
    for (unsigned global = 0; node->symbol->called_as && global <= 1; global++) {
        uint32_t at = map_get(&linker->names, key_of(node, node->symbol->called_as, !global));
        if (at != MAP_ABSENT && strength_of(linker->image->nodes[at].symbol) != UNDEFINED)
            return at;
    }
    return NO_NODE;
}

static void resolve_names(struct linker *linker)
{
    struct image *image = linker->image;
    for (uint32_t at = 0; at < image->node_count; at++)
        if (!image->nodes[at].symbol->called_as)
            define(linker, at);
    for (uint32_t at = 0; at < image->node_count; at++) {
        struct node *node = &image->nodes[at];
        uint32_t replacement = replacement_of(linker, node);
        if (replacement != NO_NODE) {
            node->resolved = replacement;
        } else if (node->symbol->called_as) {
            define(linker, at);
            node->resolved = *place_of(linker, node);
            image->nodes[node->resolved].wrapper_stack = node->symbol->stack_slack;
        } else if (strength_of(node->symbol) != STRONG) {
            node->resolved = *place_of(linker, node);
        }
    }
}

uint32_t behind_aliases(const struct image *image, uint32_t at)
{
    enum { LONGEST_CHAIN = 16 };
    for (unsigned step = 0; step < LONGEST_CHAIN; step++) {
        const struct node *node = &image->nodes[at];
        if (node->symbol->kind != SYMBOL_ALIAS || node->symbol->reference_count != 1)
            break;
        at = referent(image, node, 0);
    }
    return at;
}

const char *contest_advice(const struct image *image)
{
    return arena_format(image->arena,
                        "several files define %s, so this may be the sum of several programs; "
                        "choose one's files, as with --build-target",
                        demangle(image->arena, image->contested));
}

bool name_matches(struct arena *scratch, const char *pattern, const char *symbol)
{
    if (pattern_matches(word_of(pattern), word_of(symbol)))
        return true;
    const char *name = demangle(scratch, symbol);
    return name != symbol &&
           (pattern_matches(word_of(pattern), word_of(name)) ||
            pattern_matches(word_of(pattern), (struct word){name, strcspn(name, "(")}));
}

static node_numbers nodes_named(struct linker *linker, const char *pattern, bool must_define)
{
    struct image *image = linker->image;
    struct arena *names = arena_new_child(linker->scratch);
    node_numbers found = {0};
    for (uint32_t at = 0; at < image->node_count; at++) {
        const struct node *node = &image->nodes[at];
        if (node->resolved == at &&
            node->symbol->kind < (must_define ? SYMBOL_EXTERNAL : SYMBOL_INDIRECT) &&
            name_matches(names, pattern, node->symbol->name))
            VECTOR_PUSH(linker->scratch, found, behind_aliases(image, at));
        arena_reset(names);
    }
    if (!found.count && !image->unmatched)
        image->unmatched = pattern;
    return found;
}

static void give_size(struct linker *linker, const struct given_size *size)
{
    node_numbers found = nodes_named(linker, size->name, false);
    for (uint32_t i = 0; i < found.count; i++) {
        struct node *node = &linker->image->nodes[found.items[i]];
        int64_t *values = ARENA_ARRAY(linker->image->arena, int64_t, GIVEN_MEASURES);
        for (unsigned measure = 0; measure < GIVEN_MEASURES; measure++)
            values[measure] = measure == size->measure ? size->bytes : given(node, measure);
        node->given = values;
    }
}

static void name_callees(struct linker *linker, const struct named_callees *named)
{
    struct image *image = linker->image;
    node_numbers callers = nodes_named(linker, named->caller, true);
    for (uint32_t i = 0; i < callers.count; i++)
        image->nodes[callers.items[i]].names_callees = true;
    for (uint32_t name = 0; name < named->callees.count; name++) {
        node_numbers callees = nodes_named(linker, named->callees.items[name], false);
        for (uint32_t i = 0; i < callers.count; i++)
            for (uint32_t k = 0; k < callees.count; k++) {
                VECTOR_PUSH(image->arena, image->nodes[callers.items[i]].callees, callees.items[k]);
                image->nodes[callees.items[k]].is_called = true;
            }
    }
}

static void apply_facts(struct linker *linker, const struct image_facts *facts)
{
    struct image *image = linker->image;
    image->has_entries = facts->entries.count != 0;
    for (uint32_t at = 0; at < facts->entries.count; at++) {
        node_numbers found = nodes_named(linker, facts->entries.items[at], true);
        for (uint32_t i = 0; i < found.count; i++)
            image->nodes[found.items[i]].is_entry = true;
    }
    for (uint32_t at = 0; at < facts->handlers.count; at++) {
        node_numbers found = nodes_named(linker, facts->handlers.items[at].name, true);
        for (uint32_t i = 0; i < found.count; i++) {
            struct node *node = &image->nodes[found.items[i]];
            node->is_handler = node->symbol->kind == SYMBOL_CODE;
            node->priority = (int32_t)facts->handlers.items[at].priority;
        }
    }
    for (uint32_t at = 0; at < facts->calls.count; at++)
        name_callees(linker, &facts->calls.items[at]);
    for (uint32_t at = 0; at < facts->sizes.count; at++)
        give_size(linker, &facts->sizes.items[at]);
}

static void keep(struct linker *linker, uint32_t at)
{
    if (!linker->image->nodes[at].kept)
        VECTOR_PUSH(linker->scratch, linker->waiting, at);
    linker->image->nodes[at].kept = true;
}

/* Without a section to each, one symbol brings along the rest of its kind. */
static void keep_section(struct linker *linker, const struct node *node, uint8_t *kept_sections)
{
    unsigned kind = node->symbol->kind;
    bool joined = kind == SYMBOL_CODE ? node->unit->joins_code : node->unit->joins_data;
    if (kind > SYMBOL_BSS || !joined || (kept_sections[node->first] >> kind & 1) ||
        (node->symbol->flags & SYMBOL_RETAINED))
        return;
    kept_sections[node->first] |= (uint8_t)(1U << kind);
    for (uint32_t at = node->first; at < node->first + node->unit->symbol_count; at++)
        if (linker->image->nodes[at].symbol->kind == kind &&
            linker->image->nodes[at].resolved == at)
            keep(linker, at);
}

static void keep_what_is_reached(struct linker *linker)
{
    struct image *image = linker->image;
    uint8_t *kept_sections = ARENA_ARRAY(linker->scratch, uint8_t, image->node_count);
    for (uint32_t at = 0; at < image->node_count; at++) {
        const struct node *node = &image->nodes[at];
        if (node->resolved == at && (!image->has_entries || node->is_entry || node->is_handler ||
                                     (node->symbol->flags & SYMBOL_RETAINED)))
            keep(linker, at);
    }
    while (linker->waiting.count) {
        const struct node *node = &image->nodes[linker->waiting.items[--linker->waiting.count]];
        for (uint32_t i = 0; i < node->symbol->reference_count; i++)
            keep(linker, referent(image, node, i));
        for (uint32_t i = 0; i < node->callees.count; i++)
            keep(linker, node->callees.items[i]);
        if (node->rival != NO_NODE) {
            keep(linker, node->rival);
            if (linker->image->has_entries && !linker->image->contested)
                linker->image->contested = node->symbol->name;
        }
        keep_section(linker, node, kept_sections);
    }
}

static void offer(struct linker *linker, const char *type, uint32_t function, struct map *offered)
{
    uint32_t call = type ? map_get(&linker->types, hash_string(type)) : MAP_ABSENT;
    if (call == MAP_ABSENT)
        return;
    uint32_t *seen = map_slot(linker->scratch, offered, hash_pair(call, function));
    if (*seen == MAP_ABSENT)
        VECTOR_PUSH(linker->image->arena, linker->image->nodes[call].callees, function);
    *seen = 0;
    linker->image->nodes[function].is_taken = true;
}

/* A declaration may have another type than the definition, and either may be the pointer's. */
static void resolve_indirect_calls(struct linker *linker)
{
    struct image *image = linker->image;
    struct map offered = {0};
    for (const struct node *node = image->nodes; node < image->nodes + image->node_count; node++) {
        const struct symbol *symbol = node->symbol;
        if (!node->kept || symbol->kind == SYMBOL_ALIAS || (symbol->flags & SYMBOL_VECTORS))
            continue;
        for (uint32_t i = 0; i < symbol->reference_count; i++) {
            if (symbol->references[i].kind != REFERS_BY_ADDRESS)
                continue;
            uint32_t taken = behind_aliases(image, referent(image, node, i));
            offer(linker, node->unit->symbols[symbol->references[i].to].type, taken, &offered);
            offer(linker, image->nodes[taken].symbol->type, taken, &offered);
        }
    }
}

/* A library routine whose depth is known uses none, unless it takes or gives one. */
static bool may_use_floats(const struct symbol *symbol)
{
    if (symbol->type && (strstr(symbol->type, "float") || strstr(symbol->type, "double")))
        return true;
    if (symbol->kind == SYMBOL_EXTERNAL)
        return symbol->stack < 0 && symbol->type;
    return (symbol->flags & (SYMBOL_FLOATS | SYMBOL_ASSEMBLY)) != 0;
}

struct image *link_image(struct arena *arena, const unit_list *units, uint32_t column,
                         const struct image_facts *facts)
{
    struct image *image = ARENA_NEW(arena, struct image);
    *image = (struct image){.arena = arena, .target = ""};
    struct linker linker = {.image = image, .scratch = arena_new_child(arena)};
    list_nodes(image, units, column);
    resolve_names(&linker);
    apply_facts(&linker, facts);
    link_startup(image);
    keep_what_is_reached(&linker);
    resolve_indirect_calls(&linker);
    image->uses_floats = !image->has_entries;
    for (const struct node *node = image->nodes; node < image->nodes + image->node_count; node++)
        image->uses_floats |= node->kept && may_use_floats(node->symbol);
    arena_free(linker.scratch);
    return image;
}
