/* One depth-first search, with a stack of its own since chains can be of any length. A call back
 * into the chain is left out, so what remains is a true chain, and a lower bound. */
#include "image/depth.h"

#include "format/demangle.h"
#include "model/callee.h"
#include "support/cost.h"
#include "support/map.h"

#include <inttypes.h>

enum { MOST_LINKS_SHOWN = 24 };

enum visit { UNSEEN, OPEN, DONE };

struct step {
    uint32_t node, edge;
};

struct search {
    struct depths *depths;
    const struct image *image;
    const struct depth *seen; /* from a search that took no function's depth as given */
    uint8_t *visits;
    VECTOR(struct step) path;
};

static int64_t lean_estimate(int64_t frame, enum figures figures)
{
    int64_t error = frame_error(frame);
    if (figures == FIGURES_MOST)
        return saturating_add(frame, error);
    return figures == FIGURES_LEAST ? MAX(frame - error, 0) : frame;
}

int64_t frame_of(const struct depths *depths, uint32_t node)
{
    const struct node *at = &depths->image->nodes[node];
    const struct symbol *symbol = at->symbol;
    if (symbol->kind == SYMBOL_EXTERNAL)
        return given(at, GIVEN_STACK) >= 0 ? given(at, GIVEN_STACK) : MAX(symbol->stack, 0);
    if (symbol->kind != SYMBOL_CODE)
        return 0;
    int64_t frame = depths->figures != FIGURES_PREDICTED && symbol->exact_stack >= 0
                        ? symbol->exact_stack
                        : lean_estimate(symbol->stack, depths->figures);
    int64_t slack = (int64_t)symbol->stack_slack + at->wrapper_stack;
    return saturating_add(frame, depths->figures == FIGURES_MOST ? slack : 0);
}

static void fall_short(struct depth *depth, enum shortfall shortfall, uint32_t cause)
{
    if (depth->shortfall || !shortfall)
        return;
    depth->shortfall = (uint8_t)shortfall;
    depth->cause = cause;
}

static enum shortfall own_shortfall(const struct image *image, const struct node *node)
{
    const struct symbol *symbol = node->symbol;
    if (symbol->kind == SYMBOL_INDIRECT)
        return !node->callees.count || image->partial ? SHORT_OF_POINTER : SHORT_OF_NOTHING;
    if (symbol->kind == SYMBOL_EXTERNAL)
        return symbol->stack < 0 && given(node, GIVEN_STACK) < 0 ? SHORT_OF_CALLEE
                                                                 : SHORT_OF_NOTHING;
    if (symbol->kind != SYMBOL_CODE && symbol->kind != SYMBOL_ALIAS) /* data, run as code */
        return SHORT_OF_CALLEE;
    if (symbol->flags & SYMBOL_DYNAMIC_STACK)
        return SHORT_OF_ALLOCA;
    return symbol->flags & SYMBOL_ASSEMBLY ? SHORT_OF_ASSEMBLY : SHORT_OF_NOTHING;
}

static void open_node(struct search *search, uint32_t at)
{
    const struct node *node = &search->image->nodes[at];
    struct depth *depth = &search->depths->of[at];
    *depth = (struct depth){.bytes = frame_of(search->depths, at), .next = NO_NODE};
    if (search->seen && given(node, GIVEN_STACK) >= 0) {
        depth->bytes = MAX(given(node, GIVEN_STACK), search->seen[at].bytes);
        search->visits[at] = DONE;
        return;
    }
    fall_short(depth, own_shortfall(search->image, node), at);
    search->visits[at] = OPEN;
    VECTOR_PUSH(search->image->arena, search->path, (struct step){at, 0});
}

/* A node's edges are its references, and then its other callees. NO_NODE for one that is no call.
 */
static uint32_t edge_of(const struct image *image, struct step step, bool *tail)
{
    const struct node *node = &image->nodes[step.node];
    const struct symbol *symbol = node->symbol;
    *tail = symbol->kind != SYMBOL_CODE;
    if (step.edge >= symbol->reference_count)
        return node->callees.items[step.edge - symbol->reference_count];
    struct reference reference = symbol->references[step.edge];
    *tail |= reference.kind == REFERS_BY_TAIL_CALL;
    bool calls = symbol->kind == SYMBOL_ALIAS ? reference.kind == REFERS_BY_ADDRESS
                                              : reference.kind <= REFERS_BY_TAIL_CALL;
    if (!calls ||
        (node->names_callees && node->unit->symbols[reference.to].kind == SYMBOL_INDIRECT))
        return NO_NODE;
    return referent(image, node, step.edge);
}

static void take_callee(struct search *search, uint32_t caller, uint32_t callee, bool tail)
{
    const struct node *node = &search->image->nodes[caller];
    struct depth *depth = &search->depths->of[caller];
    const struct depth *below = &search->depths->of[callee];
    if (search->visits[callee] == OPEN) {
        bool is_function = search->image->nodes[callee].symbol->kind == SYMBOL_CODE;
        fall_short(depth, SHORT_OF_RECURSION, is_function ? callee : caller);
        return;
    }
    /* The back end does not say whether it has made the jump that the model expects. */
    tail &= search->depths->figures != FIGURES_MOST || node->symbol->kind != SYMBOL_CODE;
    int64_t own =
        tail ? 0 : saturating_add(frame_of(search->depths, caller), node->unit->return_address);
    int64_t bytes = saturating_add(own, below->bytes);
    if (bytes > depth->bytes || (bytes == depth->bytes && depth->next == NO_NODE)) {
        depth->bytes = bytes;
        depth->next = callee;
        depth->by_tail_call = tail;
    }
    fall_short(depth, below->shortfall,
               below->shortfall == SHORT_OF_POINTER &&
                       search->image->nodes[below->cause].symbol->kind == SYMBOL_INDIRECT
                   ? caller
                   : below->cause);
}

/* Another file's call may reach any definition of the name. */
static uint32_t next_rival(const struct image *image, struct step step, uint32_t callee)
{
    const struct node *node = &image->nodes[step.node];
    bool by_name =
        step.edge < node->symbol->reference_count &&
        node->unit->symbols[node->symbol->references[step.edge].to].kind == SYMBOL_EXTERNAL;
    return by_name ? image->nodes[callee].rival : NO_NODE;
}

static void search_from(struct search *search, uint32_t root)
{
    const struct image *image = search->image;
    for (open_node(search, root); search->path.count;) {
        struct step step = search->path.items[search->path.count - 1];
        const struct node *node = &image->nodes[step.node];
        if (step.edge == node->symbol->reference_count + node->callees.count) {
            search->visits[step.node] = DONE;
            search->path.count--;
            continue;
        }
        bool tail;
        uint32_t callee = edge_of(image, step, &tail);
        for (; callee != NO_NODE && search->visits[callee] != UNSEEN;
             callee = next_rival(image, step, callee))
            take_callee(search, step.node, callee, tail);
        if (callee == NO_NODE)
            search->path.items[search->path.count - 1].edge++;
        else
            open_node(search, callee);
    }
}

/* Callers go first where they can, so that a cycle is cut where it closes for them. */
static void search_all(struct depths *depths, const struct depth *seen)
{
    const struct image *image = depths->image;
    struct search search = {.depths = depths,
                            .image = image,
                            .seen = seen,
                            .visits = ARENA_ARRAY(image->arena, uint8_t, image->node_count)};
    depths->of = ARENA_ARRAY(image->arena, struct depth, image->node_count);
    for (unsigned any = 0; any <= 1; any++)
        for (uint32_t at = 0; at < image->node_count; at++)
            if (search.visits[at] == UNSEEN &&
                (any || (image->nodes[at].symbol->kind == SYMBOL_CODE &&
                         !image->nodes[at].is_called && !image->nodes[at].is_taken)))
                search_from(&search, at);
}

int64_t entry_bytes(const struct depths *depths, uint32_t node)
{
    const struct node *at = &depths->image->nodes[node];
    if (!at->is_handler)
        return 0;
    return depths->image->uses_floats ? depths->image->interrupt_entry
                                      : depths->image->plain_interrupt_entry;
}

int64_t depth_of(const struct depths *depths, uint32_t node)
{
    return saturating_add(depths->of[node].bytes, entry_bytes(depths, node));
}

/* Handlers of one priority cannot interrupt each other. One without may be alone in its own, or at
 * the least, in that of all the others. */
static void nest_handler(struct depths *depths, struct map *levels, uint32_t at)
{
    const struct node *node = &depths->image->nodes[at];
    uint64_t level = node->priority >= 0 ? (uint64_t)node->priority : ~(uint64_t)at;
    if (depths->figures == FIGURES_LEAST && depths->guesses_nesting)
        level = 0;
    uint32_t *place = map_slot(depths->image->arena, levels, level);
    if (*place == MAP_ABSENT) {
        *place = depths->nested.count;
        VECTOR_PUSH(depths->image->arena, depths->nested, at);
    } else if (depth_of(depths, at) > depth_of(depths, depths->nested.items[*place])) {
        depths->nested.items[*place] = at;
    }
}

/* Without named entries, any function may be one. */
static void sum_whole(struct depths *depths)
{
    const struct image *image = depths->image;
    struct depth *whole = &depths->whole;
    *whole = (struct depth){.next = NO_NODE};
    uint32_t handlers = 0;
    for (uint32_t at = 0; at < image->node_count; at++) {
        const struct node *node = &image->nodes[at];
        handlers += node->is_handler;
        depths->guesses_nesting |= node->is_handler && node->priority < 0;
    }
    depths->guesses_nesting &= handlers > 1;
    struct map levels = {0};
    for (uint32_t at = 0; at < image->node_count; at++) {
        const struct node *node = &image->nodes[at];
        bool is_code = node->kept && node->symbol->kind == SYMBOL_CODE;
        depths->has_estimates |= is_code && node->symbol->exact_stack < 0;
        bool starts = is_code && (node->is_entry || (!image->has_entries && !node->is_called));
        if (node->is_handler) {
            nest_handler(depths, &levels, at);
        } else if (!starts) {
            /* A cycle that nothing calls has no first member. */
            if (!is_code || image->has_entries || depths->of[at].shortfall != SHORT_OF_RECURSION)
                continue;
        }
        if (!node->is_handler && (whole->next == NO_NODE || depths->of[at].bytes > whole->bytes)) {
            whole->bytes = depths->of[at].bytes;
            whole->next = at;
        }
        fall_short(whole, depths->of[at].shortfall, depths->of[at].cause);
    }
    for (uint32_t at = 0; at < depths->nested.count; at++)
        whole->bytes = saturating_add(whole->bytes, depth_of(depths, depths->nested.items[at]));
}

const struct depths *find_depths(const struct image *image, enum figures figures)
{
    struct depths *depths = ARENA_NEW(image->arena, struct depths);
    *depths = (struct depths){.image = image, .figures = figures};
    search_all(depths, NULL);
    /* What the user gives for a function is never taken to be less than what can be seen. */
    for (uint32_t at = 0; at < image->node_count; at++)
        if (image->nodes[at].symbol->kind == SYMBOL_CODE &&
            given(&image->nodes[at], GIVEN_STACK) >= 0) {
            search_all(depths, depths->of);
            break;
        }
    sum_whole(depths);
    return depths;
}

uint32_t deepest_callee(const struct depths *depths, uint32_t node, bool *indirect)
{
    *indirect = false;
    for (node = depths->of[node].next; node != NO_NODE; node = depths->of[node].next) {
        unsigned kind = depths->image->nodes[node].symbol->kind;
        if (kind != SYMBOL_ALIAS && kind != SYMBOL_INDIRECT)
            break;
        *indirect |= kind == SYMBOL_INDIRECT;
    }
    return node;
}

static const char *name_of(struct arena *arena, const struct depths *depths, uint32_t node)
{
    return demangle(arena, depths->image->nodes[node].symbol->name);
}

const char *shortfall_text(struct arena *arena, const struct depths *depths,
                           const struct depth *depth)
{
    static const char *const predicates[] = {
        [SHORT_OF_RECURSION] = "is recursive",
        [SHORT_OF_ALLOCA] = "allocates a variable amount of stack",
        [SHORT_OF_ASSEMBLY] = "has assembly that may use the stack",
        [SHORT_OF_CALLEE] = "has no code here",
        [SHORT_OF_POINTER] = "calls through a pointer that may lead anywhere"};
    if (!depth->shortfall)
        return NULL;
    const char *name = name_of(arena, depths, depth->cause);
    if (depths->image->nodes[depth->cause].symbol->kind == SYMBOL_INDIRECT)
        name = arena_format(arena, "a call through a pointer to %s", name);
    return arena_format(arena, "%s %s", name, predicates[depth->shortfall]);
}

const char *shortfall_advice(struct arena *arena, const struct depths *depths,
                             const struct depth *depth)
{
    const char *text = shortfall_text(arena, depths, depth);
    if (!text)
        return NULL;
    const struct symbol *cause = depths->image->nodes[depth->cause].symbol;
    const char *name = cause->kind == SYMBOL_INDIRECT ? "FUNCTION" : cause->name;
    if (depth->shortfall == SHORT_OF_POINTER || cause->kind == SYMBOL_INDIRECT)
        return arena_format(arena, "%s; name its callees with --calls '%s=NAME,...'", text, name);
    return arena_format(arena, "%s; give its depth with --given '%s:stack=BYTES'", text, name);
}

static enum link_kind kind_of_link(const struct depths *depths, uint32_t node)
{
    const struct depth *depth = &depths->of[node];
    if (given(&depths->image->nodes[node], GIVEN_STACK) >= 0)
        return LINK_GIVEN;
    if (depth->shortfall == SHORT_OF_CALLEE && depth->cause == node)
        return LINK_UNKNOWN;
    return depth->next != NO_NODE && depth->by_tail_call ? LINK_JUMPS : LINK_FRAME;
}

chain_links chain_of(struct arena *arena, const struct depths *depths, uint32_t node, uint32_t most)
{
    chain_links links = {0};
    for (bool indirect = false; node != NO_NODE;) {
        bool is_rest = links.count == most;
        struct chain_link link = {node, is_rest ? LINK_REST : kind_of_link(depths, node), indirect,
                                  depths->of[node].bytes};
        node = is_rest ? NO_NODE : deepest_callee(depths, node, &indirect);
        link.bytes -= node == NO_NODE ? 0 : depths->of[node].bytes;
        VECTOR_PUSH(arena, links, link);
    }
    return links;
}

const char *link_kind_name(enum link_kind kind)
{
    static const char *const names[] = {"frame", "given", "unknown", "jumps", "rest"};
    return names[kind];
}

const char *chain_text(struct arena *arena, const struct depths *depths, uint32_t node)
{
    struct text chain = {.arena = arena};
    if (entry_bytes(depths, node))
        text_format(&chain, "interrupt %" PRId64 " > ", entry_bytes(depths, node));
    chain_links links = chain_of(arena, depths, node, MOST_LINKS_SHOWN);
    for (const struct chain_link *link = links.items; link < links.items + links.count; link++) {
        if (link->kind == LINK_REST) {
            text_format(&chain, " > %" PRId64 " more", link->bytes);
            break;
        }
        text_format(&chain, "%s%s%s ", link > links.items ? " > " : "", link->indirect ? "*" : "",
                    name_of(arena, depths, link->node));
        if (link->kind == LINK_UNKNOWN || link->kind == LINK_JUMPS)
            text_add(&chain, link->kind == LINK_UNKNOWN ? "?" : "(jumps)");
        else
            text_format(&chain, "%" PRId64 "%s", link->bytes,
                        link->kind == LINK_GIVEN ? " (given)" : "");
    }
    return text_string(&chain);
}
