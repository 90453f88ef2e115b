#include "compare/line_change.h"

#include "support/strings.h"

#include <stdlib.h>
#include <string.h>

static const struct summary_line *line_of(const void *change, enum side side, uint32_t item)
{
    return &((const struct change *)change)->on[side]->lines[item];
}

static uint64_t by_text(const void *change, enum side side, uint32_t item)
{
    return line_of(change, side, item)->digest;
}

static uint64_t by_text_and_cost(const void *change, enum side side, uint32_t item)
{
    const struct summary_line *line = line_of(change, side, item);
    uint64_t cost = hash_pair((uint64_t)line->cost.bytes, (uint64_t)line->cost.throughput);
    return line->digest ? hash_mix(cost, line->digest) : 0;
}

static uint64_t by_place(const void *change, enum side side, uint32_t item)
{
    struct source_place opening = ((const struct change *)change)->on[side]->place;
    struct source_place place = line_of(change, side, item)->place;
    if (!place.file || !opening.file)
        return 0;
    if (strcmp(place.file, opening.file) == 0)
        return hash_pair(0, place.line - opening.line);
    return hash_mix(hash_string(base_name(place.file)), place.line);
}

static int compare_steps(const void *left, const void *right)
{
    const struct line_change *a = left;
    const struct line_change *b = right;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    if (a->side != b->side)
        return a->side == SIDE_NEW ? -1 : 1;
    return (a->line > b->line) - (a->line < b->line);
}

static void add_step(struct arena *arena, line_changes *steps, const struct summary_line *old,
                     const struct summary_line *new, enum measure order)
{
    struct line_change step = {new ? new : old, new ? SIDE_NEW : SIDE_OLD, {0}, 0};
    if (old)
        step.step = cost_times(&old->cost, -1);
    if (new)
        cost_add(&step.step, &new->cost);
    step.weight = llabs(MAX(cost_measure(&step.step, order), -INT64_MAX));
    if (step.weight && step.line->place.file)
        VECTOR_PUSH(arena, *steps, step);
}

line_changes changed_lines(struct arena *arena, const struct change *change, enum measure order)
{
    const struct summary_function *old = change->on[SIDE_OLD];
    const struct summary_function *new = change->on[SIDE_NEW];
    line_changes steps = {0};
    if (!old || !new || !old->line_count || !new->line_count || has_two_models(change) ||
        has_same_code(change))
        return steps;
    struct pairing pairing = pairing_new(arena, old->line_count, new->line_count);
    pairing_pass(&pairing, by_text_and_cost, change);
    pairing_pass(&pairing, by_text, change);
    pairing_pass(&pairing, by_place, change);
    for (uint32_t i = 0; i < new->line_count; i++) {
        uint32_t partner = pairing.partners[SIDE_NEW][i];
        add_step(arena, &steps, partner == UNPAIRED ? NULL : &old->lines[partner], &new->lines[i],
                 order);
    }
    for (uint32_t i = 0; i < old->line_count; i++)
        if (pairing.partners[SIDE_OLD][i] == UNPAIRED)
            add_step(arena, &steps, &old->lines[i], NULL, order);
    if (steps.count)
        qsort(steps.items, steps.count, sizeof *steps.items, compare_steps);
    return steps;
}
