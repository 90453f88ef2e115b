#include "compare/memory_change.h"

#include "format/demangle.h"
#include "support/strings.h"

#include <stdlib.h>
#include <string.h>

static bool is_all_exact(const struct memory_side *side)
{
    return side->image && !side->depths[FIGURES_BEST]->has_estimates &&
           !side->footprints[FIGURES_BEST].estimated;
}

static int largest_change_first(const void *left, const void *right)
{
    const struct object_change *a = left, *b = right;
    int64_t first = llabs(a->bytes[SIDE_NEW] - a->bytes[SIDE_OLD]);
    int64_t second = llabs(b->bytes[SIDE_NEW] - b->bytes[SIDE_OLD]);
    if (first != second)
        return first > second ? -1 : 1;
    int order = strcmp(a->name, b->name);
    return order ? order : a->kind - b->kind;
}

/* A compiler numbers its strings afresh after any edit, so they count as one. */
static void compare_objects(struct arena *arena, struct memory_change *change)
{
    struct map places = {0};
    for (unsigned side = 0; side < SIDES; side++) {
        const struct image *image = change->on[side].image;
        for (const struct node *node = image->nodes; node < image->nodes + image->node_count;
             node++) {
            const struct symbol *symbol = node->symbol;
            if (!node->kept || symbol->kind < SYMBOL_RODATA || symbol->kind > SYMBOL_BSS)
                continue;
            bool numbered =
                (symbol->flags & SYMBOL_MERGEABLE) && strchr(".0123456789", *symbol->name);
            const char *name = numbered ? "(strings)" : symbol->name;
            uint32_t *place = map_slot(arena, &places, hash_mix(hash_string(name), symbol->kind));
            if (*place == MAP_ABSENT) {
                *place = change->objects.count;
                VECTOR_PUSH(arena, change->objects,
                            (struct object_change){name, symbol->kind, {0}});
            }
            int64_t *bytes = &change->objects.items[*place].bytes[side];
            *bytes = saturating_add(*bytes, symbol->bytes);
        }
    }
    uint32_t changed = 0;
    for (uint32_t at = 0; at < change->objects.count; at++)
        if (change->objects.items[at].bytes[SIDE_OLD] != change->objects.items[at].bytes[SIDE_NEW])
            change->objects.items[changed++] = change->objects.items[at];
    change->objects.count = changed;
    if (changed)
        qsort(change->objects.items, changed, sizeof *change->objects.items, largest_change_first);
}

struct memory_change compare_images(struct arena *arena, const struct image *const images[SIDES])
{
    struct memory_change change = {0};
    for (unsigned side = 0; side < SIDES; side++) {
        change.on[side].image = images[side];
        for (unsigned figures = 0; images[side] && figures < FIGURE_KINDS; figures++) {
            change.on[side].depths[figures] = find_depths(images[side], figures);
            change.on[side].footprints[figures] = find_footprint(images[side], figures);
        }
    }
    bool exact = is_all_exact(&change.on[SIDE_NEW]) &&
                 (!images[SIDE_OLD] || is_all_exact(&change.on[SIDE_OLD]));
    change.compared = exact ? FIGURES_BEST : FIGURES_PREDICTED;
    if (images[SIDE_OLD] && images[SIDE_NEW])
        compare_objects(arena, &change);
    return change;
}

static enum region region_of(enum measure measure)
{
    return measure == MEASURE_FLASH ? REGION_FLASH : REGION_RAM;
}

int64_t memory_measure(const struct memory_side *side, enum measure measure, enum figures figures)
{
    return measure == MEASURE_STACK ? side->depths[figures]->whole.bytes
                                    : side->footprints[figures].bytes[region_of(measure)];
}

bool is_lower_bound(const struct memory_side *side, enum measure measure)
{
    if (measure == MEASURE_STACK)
        return side->depths[FIGURES_BEST]->whole.shortfall;
    return lacks_code(side->image, &side->footprints[FIGURES_BEST]);
}

struct check {
    struct arena *arena;
    const struct memory_change *change;
    const struct changes *code;
    const struct budget *budget;
    struct verdicts *verdicts;
    const char *target;
};

/* One side's figure, of a node or of the whole. */
struct figure {
    int64_t of[FIGURE_KINDS];
    bool estimated;
    const char *shortfall; /* why it is only a lower bound; or NULL */
    const char *doubt;     /* why the least and the most differ */
};

static int64_t thousandths(int64_t bytes)
{
    return saturating_multiply(bytes, 1000);
}

static const char *estimate_doubt(const struct check *check, const struct image *image,
                                  const char *what)
{
    const char *obstacle = "a report was saved without --exact; save it again with that";
    for (uint32_t at = image->units.count; at-- > 0;)
        if (image->units.items[at]->obstacle)
            obstacle = image->units.items[at]->obstacle;
    return arena_format(check->arena, "that is within the model's error, and %s are estimates: %s",
                        what, obstacle);
}

static struct figure read_stack(const struct check *check, const struct memory_side *side,
                                uint32_t node)
{
    const struct depths *best = side->depths[FIGURES_BEST];
    struct figure figure = {
        .estimated = best->has_estimates,
        .shortfall =
            shortfall_advice(check->arena, best, node == NO_NODE ? &best->whole : &best->of[node])};
    for (unsigned figures = 0; figures < FIGURE_KINDS; figures++)
        figure.of[figures] = node == NO_NODE ? side->depths[figures]->whole.bytes
                                             : depth_of(side->depths[figures], node);
    if (figure.estimated)
        figure.doubt = estimate_doubt(check, side->image, "frames");
    else if (node == NO_NODE && best->guesses_nesting &&
             thousandths(figure.of[FIGURES_BEST]) > check->budget->amount)
        figure.doubt = "that is if every handler can interrupt every other; give their priorities "
                       "with --interrupt NAME=PRIORITY";
    else
        figure.doubt = arena_format(
            check->arena,
            "it is up to %lld if tail calls keep their frames, and with what the back end leaves "
            "out of a frame",
            (long long)figure.of[FIGURES_MOST]);
    return figure;
}

static struct figure read_symbol(const struct check *check, const struct memory_side *side,
                                 uint32_t node)
{
    const struct node *at = &side->image->nodes[node];
    struct figure figure = {.estimated =
                                at->symbol->kind == SYMBOL_CODE && at->symbol->exact_bytes < 0};
    for (unsigned figures = 0; figures < FIGURE_KINDS; figures++)
        figure.of[figures] = symbol_bytes(at->symbol, figures);
    if (!figure.estimated)
        return figure;
    int64_t error = code_error(figure.of[FIGURES_BEST]);
    figure.of[FIGURES_LEAST] -= error;
    figure.of[FIGURES_MOST] = saturating_add(figure.of[FIGURES_MOST], error);
    figure.doubt = estimate_doubt(check, side->image, "bytes of code");
    figure.shortfall = at->unit->has_unpriced ? "its file has code with no price" : NULL;
    return figure;
}

static struct figure read_footprint(const struct check *check, const struct memory_side *side)
{
    const struct image *image = side->image;
    enum measure measure = check->budget->measure;
    const struct footprint *best = &side->footprints[FIGURES_BEST];
    struct figure figure = {.estimated = best->estimated && measure == MEASURE_FLASH};
    for (unsigned figures = 0; figures < FIGURE_KINDS; figures++)
        figure.of[figures] = memory_measure(side, measure, figures);
    figure.doubt =
        figure.estimated
            ? estimate_doubt(check, image, "bytes of code")
            : arena_format(check->arena,
                           "the linker may make it from %lld to %lld, as it pads, "
                           "merges, shares libraries' code and keeps tables for unwinding",
                           (long long)figure.of[FIGURES_LEAST], (long long)figure.of[FIGURES_MOST]);
    if (image->contested) {
        figure.of[FIGURES_LEAST] = 0;
        figure.doubt = contest_advice(image);
    }
    if (is_lower_bound(side, measure)) {
        const char *name = image->nodes[best->unsized.items[0]].symbol->name;
        figure.shortfall = arena_format(
            check->arena, "%s has no code here; give its size with --given '%s:flash=BYTES'",
            demangle(check->arena, name), name);
    }
    for (uint32_t at = 0; at < image->units.count; at++)
        if (image->units.items[at]->has_unpriced && !is_exact(image->units.items[at]) &&
            measure == MEASURE_FLASH)
            figure.shortfall = arena_format(check->arena, "%s has code with no price or exact size",
                                            image->units.items[at]->file);
    return figure;
}

static struct figure read_figure(const struct check *check, enum side side, uint32_t node)
{
    const struct memory_side *of = &check->change->on[side];
    if (check->budget->measure == MEASURE_STACK)
        return read_stack(check, of, node);
    return node == NO_NODE ? read_footprint(check, of) : read_symbol(check, of, node);
}

static struct reading read_limit(const struct figure *new)
{
    struct reading reading = {.on[SIDE_NEW] = thousandths(new->of[FIGURES_BEST])};
    spread_widen(&reading.below, thousandths(new->of[FIGURES_BEST] - new->of[FIGURES_LEAST]),
                 new->doubt);
    spread_widen(&reading.above, thousandths(new->of[FIGURES_MOST] - new->of[FIGURES_BEST]),
                 new->doubt);
    return reading;
}

/* What a linker or a tail call does is much the same on both sides, so only estimates blur this. */
static struct reading read_growth(const struct check *check, const struct figure *figures)
{
    bool estimated = figures[SIDE_OLD].estimated || figures[SIDE_NEW].estimated;
    struct reading reading = {0};
    for (unsigned side = 0; side < SIDES; side++)
        reading.on[side] =
            thousandths(figures[side].of[estimated ? FIGURES_PREDICTED : FIGURES_BEST]);
    const struct figure *rough = &figures[figures[SIDE_NEW].estimated ? SIDE_NEW : SIDE_OLD];
    if (estimated && check->code->changed)
        reading_blur(&reading, thousandths(rough->of[FIGURES_MOST] - rough->of[FIGURES_BEST]),
                     rough->doubt);
    if (figures[SIDE_OLD].shortfall)
        spread_widen(&reading.below, UNBOUNDED,
                     arena_format(check->arena, "the old figure is a lower bound: %s",
                                  figures[SIDE_OLD].shortfall));
    return reading;
}

static void add_chains(const struct check *check, uint32_t node, struct finding *finding)
{
    const struct depths *depths = check->change->on[SIDE_NEW].depths[FIGURES_BEST];
    struct text claim = {.arena = check->arena};
    uint32_t first = node == NO_NODE ? depths->whole.next : node;
    text_format(&claim, "%s [%s", finding->claim,
                first == NO_NODE ? "" : chain_text(check->arena, depths, first));
    for (uint32_t at = 0; node == NO_NODE && at < depths->nested.count; at++)
        text_format(&claim, "%s%s", at || first != NO_NODE ? "; " : "",
                    chain_text(check->arena, depths, depths->nested.items[at]));
    text_add(&claim, "]");
    finding->claim = claim.chars;
}

/* `former` is NO_NODE for the whole, and for a symbol that is new. */
static void check_figure(const struct check *check, uint32_t former, uint32_t node)
{
    const struct budget *budget = check->budget;
    const struct image *image = check->change->on[SIDE_NEW].image;
    struct figure figures[SIDES] = {[SIDE_NEW] = read_figure(check, SIDE_NEW, node)};
    if (budget->on_growth && (former != NO_NODE || node == NO_NODE))
        figures[SIDE_OLD] = read_figure(check, SIDE_OLD, former);
    struct reading reading =
        budget->on_growth ? read_growth(check, figures) : read_limit(&figures[SIDE_NEW]);
    if (figures[SIDE_NEW].shortfall)
        spread_widen(
            &reading.above, UNBOUNDED,
            arena_format(check->arena, "that is a lower bound: %s", figures[SIDE_NEW].shortfall));
    for (uint32_t at = 0; budget->measure != MEASURE_RAM && at < image->units.count; at++)
        if (image->units.items[at]->doubt)
            reading_blur(&reading, UNBOUNDED, image->units.items[at]->doubt);
    uint32_t before = check->verdicts->findings.count;
    judge(check->verdicts, budget,
          (struct subject){.target = check->target,
                           .function = node == NO_NODE ? NULL : image->nodes[node].symbol->name},
          &reading);
    if (budget->measure == MEASURE_STACK && check->verdicts->findings.count > before)
        add_chains(check, node, &check->verdicts->findings.items[before]);
}

static bool is_measured(const struct node *node, enum measure measure)
{
    return node->kept &&
           (measure == MEASURE_STACK ? node->symbol->kind == SYMBOL_CODE
                                     : takes_region(node->symbol->kind, region_of(measure)));
}

/* Static functions of several files may have one name. */
static uint64_t key_of(const struct node *node, bool with_file)
{
    return hash_mix(hash_string(node->symbol->name),
                    with_file ? hash_string(base_name(node->unit->file)) : 0);
}

static bool check_symbols(const struct check *check, struct selector selector)
{
    const struct budget *budget = check->budget;
    const struct image *old = check->change->on[SIDE_OLD].image;
    const struct image *new = check->change->on[SIDE_NEW].image;
    struct map formers = {0};
    for (uint32_t at = 0; budget->on_growth && at < old->node_count; at++)
        for (unsigned with_file = 0; with_file <= 1; with_file++)
            if (is_measured(&old->nodes[at], budget->measure))
                *map_slot(check->arena, &formers, key_of(&old->nodes[at], with_file)) = at;
    bool found = false, compared = false;
    for (uint32_t at = 0; at < new->node_count; at++) {
        const struct node *node = &new->nodes[at];
        if (!is_measured(node, budget->measure) ||
            !selector.selects(selector.context, node->symbol->name))
            continue;
        uint32_t former = map_get(&formers, key_of(node, true));
        former = former == MAP_ABSENT ? map_get(&formers, key_of(node, false)) : former;
        found = true;
        if (former == MAP_ABSENT && budget->percent)
            continue;
        compared = true;
        check_figure(check, former == MAP_ABSENT ? NO_NODE : former, at);
    }
    if (found && !compared)
        leave_undecided(check->verdicts, budget, check->target, ALL_NEW_DOUBT);
    return found;
}

static const char *obstacle_to(const struct check *check, uint32_t column)
{
    for (unsigned side = !check->budget->on_growth; side < SIDES; side++) {
        const struct image *image = check->change->on[side].image;
        if (!image)
            return arena_format(check->arena,
                                "the %s side was saved by an ircost that did not record memory; "
                                "save it again",
                                side_name(side));
        if (image->partial)
            return arena_format(check->arena,
                                "the %s side has only what --function selects, and memory needs "
                                "all; leave that option out",
                                side_name(side));
    }
    return check->budget->on_growth ? check->code->totals[column].mismatch[MEASURE_BYTES] : NULL;
}

bool check_memory(const struct memory_change *change, const struct changes *code, uint32_t column,
                  const struct budget *budget, struct selector selector, struct verdicts *verdicts)
{
    struct check check = {verdicts->arena, change,   code,
                          budget,          verdicts, code->totals[column].target};
    const char *obstacle = obstacle_to(&check, column);
    if (obstacle)
        leave_undecided(verdicts, budget, check.target, obstacle);
    else if (budget->function)
        return check_symbols(&check, selector);
    else
        check_figure(&check, NO_NODE, NO_NODE);
    return true;
}
