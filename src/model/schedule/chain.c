/* The longest chain that runs from one iteration into the next.
 *
 * A few iterations on a core without limits show which wait holds each item up. Those waits form
 * cycles, and the slowest cycle is the chain. Where it passes through the branches of a loop, each
 * way round counts by its share. */
#include "model/schedule/body.h"

#include <stdlib.h>

enum { SETTLING_ITERATIONS = 4 };
/* Weighing a cycle by its branches takes a pass over the loop, so only the slowest are. */
enum { MOST_CYCLES_WEIGHED = 64 };

struct timing {
    int64_t done, done_before; /* in this iteration, and in the last */
    const struct wait *holder; /* or NULL */
    uint32_t walk;             /* the first that came by, from 1 */
};

struct cycle {
    uint32_t start; /* an item that waits for an earlier iteration */
    uint32_t length;
    int64_t latency, distance;
};

static void time_without_port_limits(const struct body *body, struct timing *timings)
{
    for (uint32_t number = 0; number < body->items.count; number++) {
        const struct item *item = &body->items.items[number];
        struct timing timing = {0};
        for (uint32_t at = 0; at < item->wait_count; at++) {
            const struct wait *wait = &body->waits.items[item->first_wait + at];
            const struct timing *source = &timings[wait->item];
            int64_t done =
                (wait->distance && wait->item < number ? source->done_before : source->done) +
                (wait->distance > 1 ? wait->latency / wait->distance : wait->latency);
            if (!timing.holder || done > timing.done)
                timing = (struct timing){.done = done, .holder = wait};
        }
        timing.done_before = timings[number].done;
        timings[number] = timing;
    }
}

static struct cycle measure_cycle(const struct timing *timings, uint32_t first)
{
    struct cycle cycle = {.start = IR_NONE};
    uint32_t at = first;
    do {
        const struct wait *holder = timings[at].holder;
        if (holder->distance)
            cycle.start = MIN(cycle.start, at);
        cycle.length++;
        cycle.latency += holder->latency;
        cycle.distance += holder->distance;
        at = holder->item;
    } while (at != first);
    return cycle;
}

/* The time from `start` round to itself in one iteration, averaged at each phi. */
static int64_t expected_latency(const struct body *body, uint32_t start, int64_t *times)
{
    const int64_t unreached = -1;
    for (uint32_t number = 0; number < body->items.count; number++)
        times[number] = number == start ? 0 : unreached;
    for (uint32_t step = start + 1;; step++) {
        uint32_t number = step < body->items.count ? step : start;
        const struct item *item = &body->items.items[number];
        bool merges = ir_op(body->lowering->function, item->insn) == OP_PHI;
        int64_t time = unreached;
        for (uint32_t at = 0; at < item->wait_count; at++) {
            const struct wait *wait = &body->waits.items[item->first_wait + at];
            if (times[wait->item] == unreached || (wait->distance != 0) != (number == start))
                continue;
            int64_t done = saturating_add(times[wait->item], wait->latency);
            time = merges ? MAX(time, 0) + saturating_multiply(done, wait->share) / FLOW_CERTAIN
                          : MAX(time, done);
        }
        if (number == start)
            return MAX(time, 0);
        times[number] = time;
    }
}

/* A chain through memory is only as frequent as its rarest block. */
static uint32_t least_share(const struct body *body, const struct timing *timings,
                            const struct cycle *cycle)
{
    uint32_t share = FLOW_CERTAIN;
    for (uint32_t step = 0, at = cycle->start; step < cycle->length; step++) {
        if (body->items.items[at].writes)
            share = MIN(share, body->lowering->flow->blocks[body->items.items[at].block].share);
        at = timings[at].holder->item;
    }
    return share;
}

static void list_cycle(const struct body *body, const struct timing *timings,
                       const struct cycle *cycle, struct loop_cost *cost)
{
    ir_ref *insns = ARENA_ARRAY(body->lowering->lasting, ir_ref, cycle->length);
    uint32_t at = cycle->start;
    for (uint32_t place = cycle->length; place-- > 0;) {
        at = timings[at].holder->item;
        insns[place] = body->items.items[at].insn;
    }
    cost->chain_insns = insns;
    cost->chain_length = cycle->length;
}

typedef VECTOR(struct cycle) cycle_list;

static cycle_list find_cycles(const struct body *body, struct arena *scratch,
                              struct timing *timings)
{
    cycle_list cycles = {0};
    for (uint32_t walk = 1; walk <= body->items.count; walk++) {
        uint32_t at = walk - 1;
        while (!timings[at].walk && timings[at].holder) {
            timings[at].walk = walk;
            at = timings[at].holder->item;
        }
        if (timings[at].walk == walk)
            VECTOR_PUSH(scratch, cycles, measure_cycle(timings, at));
    }
    return cycles;
}

static int64_t time_of(const struct cycle *cycle)
{
    return cycle->latency / cycle->distance;
}

static int slowest_first(const void *left, const void *right)
{
    const struct cycle *a = left, *b = right;
    if (time_of(a) != time_of(b))
        return time_of(a) > time_of(b) ? -1 : 1;
    return (a->start > b->start) - (a->start < b->start);
}

void find_longest_chain(const struct body *body, struct arena *scratch, struct loop_cost *cost)
{
    struct timing *timings = ARENA_ARRAY(scratch, struct timing, body->items.count);
    bool branches = body->lowering->flow->loops[body->loop].block_count > 1;
    int64_t *times = ARENA_RAW_ARRAY(scratch, int64_t, branches ? body->items.count : 0);
    for (int iteration = 0; iteration < SETTLING_ITERATIONS; iteration++)
        time_without_port_limits(body, timings);
    cycle_list cycles = find_cycles(body, scratch, timings);
    if (cycles.count > MOST_CYCLES_WEIGHED)
        qsort(cycles.items, cycles.count, sizeof *cycles.items, slowest_first);
    const struct cycle *longest = NULL;
    for (uint32_t at = 0; at < MIN(cycles.count, MOST_CYCLES_WEIGHED); at++) {
        const struct cycle *cycle = &cycles.items[at];
        int64_t time = time_of(cycle);
        if (time > cost->chain && branches && cycle->distance == 1)
            time = saturating_multiply(expected_latency(body, cycle->start, times),
                                       least_share(body, timings, cycle)) /
                   FLOW_CERTAIN;
        if (time > cost->chain) {
            cost->chain = time;
            longest = cycle;
        }
    }
    if (longest)
        list_cycle(body, timings, longest, cost);
}
