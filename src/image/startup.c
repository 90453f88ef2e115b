#include "image/startup.h"

#include "support/cost.h"
#include "target/scanner.h"

static struct node *vector_of(const struct image *image, const struct node *table, uint32_t which)
{
    return &image->nodes[behind_aliases(image, referent(image, table, which))];
}

/* The reset vector, if its name says that it is; else NULL. Only the stack's top comes before it.
 */
static const struct node *named_reset(const struct image *image)
{
    for (const struct node *table = image->nodes; table < image->nodes + image->node_count; table++)
        for (uint32_t i = 0;
             (table->symbol->flags & SYMBOL_VECTORS) && i < MIN(table->symbol->reference_count, 2U);
             i++) {
            const struct node *node = vector_of(image, table, i);
            if (node->symbol->type &&
                list_matches("*reset* *Reset* *RESET*", word_of(node->symbol->name)))
                return node;
        }
    return NULL;
}

/* The processor starts at `reset`, which may be in another table or have no code here, or else at
 * the table's first function. A handler that has no code here is still one, of unknown depth; the
 * stack's top, which may be declared as a function, is not. */
static void read_vectors(struct image *image, const struct node *table, const struct node *reset)
{
    bool started = false;
    for (uint32_t i = 0; i < table->symbol->reference_count; i++) {
        struct node *node = vector_of(image, table, i);
        bool is_code = node->symbol->kind == SYMBOL_CODE;
        if (!is_code && node != reset && !(started && node->symbol->type))
            continue;
        bool starts = reset ? node == reset : !started;
        if (starts && !node->is_handler && !(node->symbol->flags & SYMBOL_INTERRUPT))
            node->is_entry = true;
        else if (!node->is_entry)
            node->is_handler = true;
        started = true;
    }
}

static void mark_called(struct image *image, const struct node *node)
{
    for (uint32_t i = 0; i < node->symbol->reference_count; i++) {
        struct node *to = &image->nodes[behind_aliases(image, referent(image, node, i))];
        to->is_called |= node->symbol->references[i].kind <= REFERS_BY_TAIL_CALL && to != node;
        to->is_entry |= (node->symbol->flags & SYMBOL_CONSTRUCTORS) && to->symbol->type;
    }
}

/* Start-up code is often assembly, and then only their names tell the handlers. Drivers name their
 * own functions alike, but something calls those. */
static void find_handlers(struct image *image)
{
    const struct node *reset = named_reset(image);
    bool has_vectors = false;
    for (const struct node *node = image->nodes; node < image->nodes + image->node_count; node++) {
        mark_called(image, node);
        if (node->symbol->flags & SYMBOL_VECTORS) {
            read_vectors(image, node, reset);
            has_vectors = true;
        }
    }
    for (uint32_t at = 0; at < image->node_count; at++) {
        struct node *node = &image->nodes[at];
        bool by_name = (node->symbol->flags & SYMBOL_HANDLER_NAME) && !has_vectors &&
                       !node->is_called && !node->is_entry;
        node->is_handler |=
            node->resolved == at && (by_name || (node->symbol->flags & SYMBOL_INTERRUPT));
    }
}

static bool walks_constructors(const struct image *image, const struct node *node)
{
    static const char tables[] =
        "__init_array_* __fini_array_* __ctors_* __dtors_* __CTOR_LIST__ __DTOR_LIST__";
    for (uint32_t i = 0; node->symbol->kind == SYMBOL_CODE && i < node->symbol->reference_count;
         i++) {
        const struct symbol *to = image->nodes[referent(image, node, i)].symbol;
        if (to->kind == SYMBOL_EXTERNAL && list_matches(tables, word_of(to->name)))
            return true;
    }
    return false;
}

/* Start-up code calls the constructors through a table that only the linker makes. */
static void call_constructors(struct image *image)
{
    struct node *end = image->nodes + image->node_count;
    VECTOR(uint32_t) constructors = {0};
    for (const struct node *table = image->nodes; table < end; table++)
        for (uint32_t i = 0;
             (table->symbol->flags & SYMBOL_CONSTRUCTORS) && i < table->symbol->reference_count;
             i++) {
            uint32_t at = behind_aliases(image, referent(image, table, i));
            if (image->nodes[at].symbol->type)
                VECTOR_PUSH(image->arena, constructors, at);
        }
    for (struct node *node = image->nodes; constructors.count && node < end; node++)
        if (walks_constructors(image, node))
            for (uint32_t i = 0; i < constructors.count; i++)
                VECTOR_PUSH(image->arena, node->callees, constructors.items[i]);
}

void link_startup(struct image *image)
{
    find_handlers(image);
    call_constructors(image);
}
