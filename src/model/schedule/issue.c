/* The micro-ops of one instruction enter the core in one cycle, or fill whole cycles, so slots can
 * go unused. How many do depends on the order, so a short loop of one block is first sorted as the
 * back end's scheduler would. That knows the width, and fills a cycle with whatever fits. */
#include "model/schedule/body.h"

enum { MOST_SORTED = 48 }; /* groups; in a longer loop a few gaps more or less matter little */

/* Micro-ops that enter together, or a run of instructions of one each. */
struct group {
    uint32_t uops;
    uint32_t share; /* of the iterations */
    uint32_t item;
    bool together;
};

struct stream {
    struct arena *arena;
    const struct body *body;
    uint32_t width;
    bool has_gaps; /* some micro-ops enter together */
    VECTOR(struct group) groups;
};

/* `group` has the item and its share. */
static void add_singles(struct stream *stream, struct group group, int64_t count)
{
    enum { MOST_APART = 4 };
    group.uops = count <= MOST_APART ? 1 : (uint32_t)MIN(count, INT32_MAX);
    for (int64_t left = MIN(count, INT32_MAX); left > 0; left -= group.uops)
        VECTOR_PUSH(stream->arena, stream->groups, group);
}

static void add_charge(struct stream *stream, struct group group, const struct charge *charge,
                       uint32_t more_uops)
{
    enum { MOST_FOLLOWED = 16 };
    const struct row *row = charge->row;
    uint32_t insns = MAX(row->size.insns, 1U);
    uint32_t uops = row->uops ? row->uops : row->size.insns;
    if (uops + more_uops <= insns || (uint64_t)insns * charge->times > MOST_FOLLOWED) {
        add_singles(stream, group, (int64_t)uops * charge->times + more_uops);
        return;
    }
    stream->has_gaps = group.together = true;
    for (uint32_t at = 0; at < insns * charge->times; at++) {
        group.uops = (uops + insns - 1 - at % insns) / insns + (at ? 0 : more_uops);
        VECTOR_PUSH(stream->arena, stream->groups, group);
    }
}

static void add_item(struct stream *stream, uint32_t number)
{
    const struct lowering *lowering = stream->body->lowering;
    const struct analysis *analysis = lowering->analysis;
    const struct item *item = &stream->body->items.items[number];
    const struct insn_cost *cost = &analysis->insns[item->insn];
    struct group group = {.share = analysis->flow->blocks[item->block].share, .item = number};
    int64_t unlisted = cost->cost.insns;
    add_singles(stream, group, item->copy != NULL);
    for (uint32_t at = cost->first_charge; at != IR_NONE; at = analysis->charges.items[at].next) {
        const struct charge *charge = &analysis->charges.items[at];
        add_charge(stream, group, charge,
                   at == cost->first_charge ? lowering->nodes[item->insn].update_uops : 0);
        unlisted -= (int64_t)charge->row->size.insns * charge->times;
    }
    add_singles(stream, group, unlisted);
}

/* In FLOW_CERTAINths of a slot. `taken` are those of the current cycle. */
static int64_t slots_of_iteration(const struct stream *stream, uint32_t *taken)
{
    int64_t total = 0;
    for (uint32_t at = 0; at < stream->groups.count; at++) {
        const struct group *group = &stream->groups.items[at];
        uint32_t free = stream->width - *taken, slots = group->uops;
        if (group->together && MIN(slots, stream->width) > free)
            slots += free;
        *taken += slots;
        *taken = *taken < stream->width ? *taken : *taken % stream->width;
        total = saturating_add(total, (int64_t)slots * group->share);
    }
    return total;
}

/* Where an iteration starts in a cycle decides where the next does, so that soon repeats. */
static int64_t steady_slots(const struct stream *stream)
{
    enum { MOST_ITERATIONS = 8 };
    uint32_t starts[MOST_ITERATIONS], taken = 0;
    int64_t totals[MOST_ITERATIONS + 1] = {0};
    for (uint32_t count = 1; count <= MOST_ITERATIONS; count++) {
        starts[count - 1] = taken;
        totals[count] = saturating_add(totals[count - 1], slots_of_iteration(stream, &taken));
        if (!stream->has_gaps)
            return totals[1];
        for (uint32_t first = 0; first < count; first++)
            if (starts[first] == taken)
                return (totals[count] - totals[first]) / (count - first);
    }
    return totals[MOST_ITERATIONS] / MOST_ITERATIONS;
}

/* A group, or an item's result, while the block is sorted. */
struct place {
    uint64_t after; /* the groups that it follows, as bits */
    int64_t time;   /* from the start of the iteration, if nothing else held it up */
};

struct linker {
    struct place *groups, *results;
    uint64_t reads, writes;
    struct place readers[MOST_SORTED]; /* the last of each register that has yet to step */
    uint32_t reader_count;
};

/* Accesses keep their order where one is a store. */
static struct place start_of(const struct body *body, const struct linker *linker,
                             const struct item *item)
{
    struct place start = {.after = (item->reads || item->writes ? linker->writes : 0) |
                                   (item->writes ? linker->reads : 0)};
    for (uint32_t at = 0; at < item->wait_count; at++) {
        const struct wait *wait = &body->waits.items[item->first_wait + at];
        if (!wait->distance) {
            start.after |= linker->results[wait->item].after;
            start.time = MAX(start.time, linker->results[wait->item].time);
        }
    }
    return start;
}

static void note_reader(struct linker *linker, const struct node *node, struct place place)
{
    for (uint32_t left = node->steps_after; left && linker->reader_count < MOST_SORTED; left--)
        linker->readers[linker->reader_count++] = place;
}

/* A step waits only for the last reader of its register. */
static const struct place *link_groups(const struct stream *stream)
{
    const struct body *body = stream->body;
    const struct lowering *lowering = body->lowering;
    struct linker linker = {
        .groups = ARENA_RAW_ARRAY(stream->arena, struct place, stream->groups.count),
        .results = ARENA_RAW_ARRAY(stream->arena, struct place, body->items.count)};
    for (uint32_t number = 0, at = 0; number < body->items.count; number++) {
        const struct item *item = &body->items.items[number];
        const struct insn_cost *cost = &lowering->analysis->insns[item->insn];
        struct place place = start_of(body, &linker, item);
        for (; at < stream->groups.count && stream->groups.items[at].item == number; at++) {
            if (cost->rule == RULE_INDUCTION)
                place =
                    linker.reader_count ? linker.readers[--linker.reader_count] : (struct place){0};
            linker.groups[at] = place;
            place.after |= UINT64_C(1) << at;
        }
        linker.reads |= item->reads ? place.after : 0;
        linker.writes |= item->writes ? place.after : 0;
        note_reader(&linker, &lowering->nodes[item->insn], place);
        if (item->load != IR_NONE && item->load != item->insn)
            note_reader(&linker, &lowering->nodes[item->load], place);
        place.time = saturating_add(place.time, cost->cost.latency);
        linker.results[number] = place;
    }
    return linker.groups;
}

/* Of the groups in `left` that can go next and fit the cycle, the first whose operands are there
 * by `now`, or else soonest. IR_NONE if none fits. */
static uint32_t choose_group(const struct stream *stream, const struct place *places, uint64_t left,
                             uint32_t taken, int64_t now)
{
    uint32_t best = IR_NONE;
    for (uint64_t rest = left; rest && (best == IR_NONE || places[best].time > now);
         rest &= rest - 1) {
        uint32_t at = (uint32_t)__builtin_ctzll(rest);
        if (!(places[at].after & left) &&
            (!taken || (uint64_t)taken + stream->groups.items[at].uops <= stream->width) &&
            (best == IR_NONE || places[at].time < places[best].time))
            best = at;
    }
    return best;
}

/* The branch stays last. */
static void sort_groups(struct stream *stream)
{
    uint32_t last = stream->groups.count - 1, count = 0;
    if (!last || last >= MOST_SORTED)
        return;
    const struct place *places = link_groups(stream);
    struct group *sorted = ARENA_RAW_ARRAY(stream->arena, struct group, stream->groups.count);
    int64_t slots = 0, latest = 0;
    for (uint64_t left = (UINT64_C(1) << last) - 1; left;) {
        uint32_t taken = (uint32_t)(slots % stream->width);
        latest = MAX(latest, slots / stream->width * IRCOST_CYCLE);
        uint32_t next = choose_group(stream, places, left, taken, latest);
        if (next == IR_NONE) {
            slots += stream->width - taken;
            continue;
        }
        sorted[count++] = stream->groups.items[next];
        left &= ~(UINT64_C(1) << next);
        slots += stream->groups.items[next].uops;
        latest = MAX(latest, places[next].time);
    }
    sorted[last] = stream->groups.items[last];
    stream->groups.items = sorted;
}

int64_t issue_time(const struct body *body, struct arena *scratch, int64_t extra)
{
    const struct lowering *lowering = body->lowering;
    struct stream stream = {
        .arena = scratch, .body = body, .width = MAX(lowering->model->target->issue_width, 1U)};
    VECTOR_EXPECT(scratch, stream.groups, 2 * body->items.count);
    for (uint32_t number = 0; number < body->items.count; number++)
        add_item(&stream, number);
    if (stream.has_gaps && lowering->flow->loops[body->loop].block_count == 1)
        sort_groups(&stream);
    int64_t slots = steady_slots(&stream);
    int64_t time = saturating_add(saturating_multiply(slots, IRCOST_CYCLE) / FLOW_CERTAIN, extra);
    return MAX(time, 0) / stream.width;
}
