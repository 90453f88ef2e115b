#include "bound/time/leap.h"

#include "support/cost.h"

struct leap_node {
    uint32_t round;   /* for which the rest holds */
    uint32_t waiting; /* edges that lead here, and have not been taken yet */
    int64_t time;
};

struct leaper leaper_new(struct arena *arena, const struct machine_function *graph,
                         const bool *is_stop)
{
    return (struct leaper){arena, graph, is_stop,
                           .nodes = ARENA_ARRAY(arena, struct leap_node, graph->blocks.count + 1)};
}

static struct leap_node *node_of(const struct leaper *leaper, uint32_t block)
{
    return &leaper->nodes[MIN(block, leaper->graph->blocks.count)];
}

static bool goes_on(const struct leaper *leaper, uint32_t block)
{
    return block != IR_NONE && !leaper->is_stop[block];
}

static void count_edges(struct leaper *leaper, const struct machine_edge *edges, uint32_t count,
                        leap_list *leaps)
{
    for (uint32_t at = 0; at < count; at++) {
        struct leap_node *node = node_of(leaper, edges[at].to);
        if (node->round != leaper->round) {
            *node = (struct leap_node){.round = leaper->round};
            if (goes_on(leaper, edges[at].to))
                VECTOR_PUSH(leaper->arena, leaper->passed, edges[at].to);
            else
                VECTOR_PUSH(leaper->arena, *leaps, (struct machine_edge){.to = edges[at].to});
        }
        node->waiting++;
    }
}

/* Lists in `passed` the blocks whose times have become final. */
static void take_edges(struct leaper *leaper, const struct machine_edge *edges, uint32_t count,
                       int64_t time)
{
    for (uint32_t at = 0; at < count; at++) {
        struct leap_node *node = node_of(leaper, edges[at].to);
        node->time = MAX(node->time, saturating_add(time, edges[at].time));
        if (!--node->waiting && goes_on(leaper, edges[at].to))
            VECTOR_PUSH(leaper->arena, leaper->passed, edges[at].to);
    }
}

leap_list find_leaps(struct leaper *leaper, const struct machine_edge *edges, uint32_t count)
{
    const struct machine_block *blocks = leaper->graph->blocks.items;
    leap_list leaps = {0};
    leaper->round++;
    leaper->passed.count = 0;
    count_edges(leaper, edges, count, &leaps);
    for (uint32_t at = 0; at < leaper->passed.count; at++) {
        const struct machine_block *block = &blocks[leaper->passed.items[at]];
        count_edges(leaper, block->edges.items, block->edges.count, &leaps);
    }
    uint32_t reached = leaper->passed.count;
    leaper->passed.count = 0;
    take_edges(leaper, edges, count, 0);
    for (uint32_t at = 0; at < leaper->passed.count; at++) {
        uint32_t block = leaper->passed.items[at];
        take_edges(leaper, blocks[block].edges.items, blocks[block].edges.count,
                   leaper->nodes[block].time);
    }
    leaper->has_cycle |= leaper->passed.count < reached;
    for (uint32_t at = 0; at < leaps.count; at++)
        leaps.items[at].time = node_of(leaper, leaps.items[at].to)->time;
    return leaps;
}
