#include "timing/serial/worst.h"

#include "support/cost.h"

/* Every node's branch is counted as taken. */
static int64_t search_worst(const struct serial_core *core, const struct serial_segment *serial,
                            const struct timed_switch *tree, uint32_t at)
{
    if (at == IR_NONE)
        return 0;
    const struct switch_node *node = &tree->nodes[at];
    int64_t refill = core->refill.worst;
    int64_t within = switch_node_time(serial, node, true).worst;
    int64_t outside = switch_node_time(serial, node, false).worst;
    if (node->is_pivot)
        within += refill + search_worst(core, serial, tree, node->next[1]);
    else if (node->kind != LEAF_TABLE)
        within += refill;
    outside += node->is_pivot || node->kind == LEAF_COMPARISON ? 0 : refill;
    return MAX(within, outside + search_worst(core, serial, tree, node->next[0]));
}

int64_t serial_block_worst(struct timed_program *timed, const struct routine *routine,
                           uint32_t block)
{
    const struct timed_function *function = timed_function_of(timed, routine);
    struct serial_core core = serial_core_of(timed->target);
    int64_t worst = 0;
    for (uint32_t at = function->events->first_segment[block];
         at < function->segment_count && function->segments[at].block == block; at++) {
        const struct serial_segment *serial = &serial_segments_of(timed, function)[at];
        for (const struct serial_step *step = serial->steps; step < serial->end; step++)
            worst = saturating_add(worst, step->worst);
        const struct timed_switch *tree = function->segments[at].tree;
        worst = saturating_add(worst, tree ? search_worst(&core, serial, tree, 0) : 0);
    }
    return worst;
}

int64_t serial_edge_worst(struct timed_program *timed, const struct routine *routine,
                          uint32_t block, uint32_t successor)
{
    const struct timed_function *function = timed_function_of(timed, routine);
    uint32_t last = function->events->first_segment[block];
    while (last + 1 < function->segment_count && function->segments[last + 1].block == block)
        last++;
    const struct timed_edge *edge = edge_to(&function->segments[last], successor);
    return edge ? serial_segments_of(timed, function)[last]
                      .edges[edge - function->segments[last].edges]
                      .worst
                : 0;
}

int64_t serial_extent_worst(const struct timed_program *timed,
                            const struct library_routine *routine, uint64_t bytes)
{
    const struct routine_time *measured = target_routine(timed->target, routine->name);
    if (!measured)
        return -1;
    struct serial_core core = serial_core_of(timed->target);
    /* One more, since the parts are rounded apart. */
    return with_waits(&core, measured,
                      routine_ceiling(measured, bytes) - routine_ceiling(measured, 0)) +
           (bytes && core.wait);
}
