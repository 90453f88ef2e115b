#include "paths/parting.h"

#include <stdlib.h>

/* Past the first paths, tracing stops at so many blocks in all. */
enum { ALWAYS_TRACED = 4, MOST_TRACED_BLOCKS = 1 << 22 };

/* The blocks that a path runs, in order. */
struct route {
    const uint32_t *blocks;
    uint32_t length;
    uint32_t trace; /* its place among those that were made */
};

static struct place block_place(const struct program *program, uint32_t number, bool at_end)
{
    const struct program_block *block = &program->blocks.items[number];
    const struct ir_block *span = &block->routine->function->blocks[block->block];
    return site_place(program->arena,
                      (struct site){block->routine, at_end ? span->end - 1 : span->first});
}

static bool has_source(const struct program *program, uint32_t number)
{
    const struct program_block *block = &program->blocks.items[number];
    const struct ir_function *function = block->routine->function;
    const struct ir_block *span = &function->blocks[block->block];
    for (ir_ref insn = span->first; insn < span->end; insn++) {
        uint32_t location = function->insns[insn].location;
        if (location && function->module->locations.items[location].line)
            return true;
    }
    return !function->location;
}

/* Where the route goes on from that place in it, past blocks that stand for no source. */
static struct place next_place(const struct program *program, const struct route *route,
                               uint32_t at)
{
    while (at + 1 < route->length && !has_source(program, route->blocks[at]))
        at++;
    return block_place(program, route->blocks[at], false);
}

/* The block that chose: a predecessor of the next, which need not be the last that was entered,
 * since calls come between. */
static uint32_t choosing_block(const struct program *program, const uint32_t *sequence,
                               uint32_t shared)
{
    const struct program_block *next = &program->blocks.items[sequence[shared]];
    const struct flow_block *flow = &next->routine->analysis->flow->blocks[next->block];
    for (uint32_t at = shared; flow->predecessor_count && at-- > 0;)
        for (uint32_t index = 0; index < flow->predecessor_count; index++)
            if (sequence[at] == next->routine->first_block + flow->predecessors[index])
                return sequence[at];
    return sequence[shared - 1];
}

typedef VECTOR(struct cycle_gap) gap_list;

static int widest_first(const void *left, const void *right)
{
    const struct cycle_gap *a = left, *b = right;
    int64_t first = llabs(a->cycles[0] - a->cycles[1]), second = llabs(b->cycles[0] - b->cycles[1]);
    if (first != second)
        return first > second ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static void add_gap(struct arena *arena, gap_list *gaps, struct cycle_gap gap)
{
    gap.order = gaps->count;
    if (llabs(gap.cycles[0] - gap.cycles[1]) >= IRCOST_CYCLE / 2)
        VECTOR_PUSH(arena, *gaps, gap);
}

static struct cycle_gaps sorted(gap_list gaps)
{
    if (gaps.count)
        qsort(gaps.items, gaps.count, sizeof *gaps.items, widest_first);
    return (struct cycle_gaps){gaps.count, gaps.items};
}

static void compare_cycles(struct arena *arena, const struct breakdown sides[2],
                           struct comparison *comparison)
{
    gap_list causes = {0}, lines = {0};
    for (unsigned cause = 0; cause < CAUSES; cause++)
        add_gap(arena, &causes,
                (struct cycle_gap){.cause = cause_name((enum cause)cause),
                                   .cycles = {sides[0].spent.on[cause], sides[1].spent.on[cause]}});
    for (unsigned side = 0; side < 2; side++) {
        const struct shares *own = &sides[side].of[SHARE_LINE],
                            *others = &sides[!side].of[SHARE_LINE];
        for (const struct share *line = own->list.items; line < own->list.items + own->list.count;
             line++) {
            struct cycle_gap gap = {.place = line->place};
            gap.cycles[side] = spent_total(&line->spent);
            gap.cycles[!side] = spent_total(&share_with_key(others, line->key)->spent);
            if (!side || map_get(&others->numbers, line->key) == MAP_ABSENT)
                add_gap(arena, &lines, gap);
        }
    }
    comparison->by_cause = sorted(causes);
    comparison->by_line = sorted(lines);
}

/* On a timeline of its own, whose books then hold this run alone. The route outlives the arena. */
static ircost_status replay_closely(struct replayer *replayer, struct arena *arena,
                                    const struct path *path, struct breakdown *breakdown,
                                    struct route *route, ircost_error *error)
{
    struct recording *recording = &replayer->recording;
    struct timeline *shared = recording->timeline;
    struct path again = {.name = NULL};
    recording->timeline = timeline_new(arena, shared->timed, (struct timeline_options){0});
    recording->keeps_sequence = true;
    recording->sequence.capacity = 0; /* so that each has its own */
    ircost_status status = replay_in(replayer, arena, path->feed, &again, error);
    timeline_finish(recording->timeline);
    *breakdown = break_down(arena, &recording->timeline->books);
    route->blocks = recording->sequence.items;
    route->length = recording->sequence.count;
    recording->keeps_sequence = false;
    recording->timeline = shared;
    return status;
}

static uint32_t shared_length(const struct route *a, const struct route *b)
{
    uint32_t shared = 0;
    while (shared < MIN(a->length, b->length) && a->blocks[shared] == b->blocks[shared])
        shared++;
    return shared;
}

static void locate_parting(const struct program *program, const struct route routes[2],
                           struct comparison *comparison)
{
    uint32_t shared = shared_length(&routes[0], &routes[1]);
    comparison->shared_blocks = shared;
    comparison->parted = shared && shared < MIN(routes[0].length, routes[1].length);
    if (!comparison->parted)
        return;
    comparison->branch =
        block_place(program, choosing_block(program, routes[0].blocks, shared), true);
    for (unsigned side = 0; side < 2; side++)
        comparison->next[side] = next_place(program, &routes[side], shared);
}

ircost_status find_parting(struct replayer *replayer, struct comparison *comparison,
                           ircost_error *error)
{
    struct program *program = replayer->machine->program;
    struct route routes[2];
    struct breakdown breakdowns[2];
    for (unsigned side = 0; side < 2; side++)
        TRY(replay_closely(replayer, replayer->machine->arena, comparison->paths[side],
                           &breakdowns[side], &routes[side], error));
    compare_cycles(program->arena, breakdowns, comparison);
    locate_parting(program, routes, comparison);
    return IRCOST_OK;
}

static int by_blocks(const void *left, const void *right)
{
    const struct route *a = left, *b = right;
    uint32_t shared = shared_length(a, b);
    if (shared < MIN(a->length, b->length))
        return a->blocks[shared] < b->blocks[shared] ? -1 : 1;
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    return (a->trace > b->trace) - (a->trace < b->trace);
}

static struct trace trace_of(struct arena *arena, const struct path *path,
                             const struct breakdown *breakdown)
{
    const struct shares *lines = &breakdown->of[SHARE_LINE];
    struct trace trace = {.path = path, .spent = breakdown->spent};
    for (uint32_t at = 0; at < lines->list.count; at++) {
        struct traced_line line = {lines->list.items[at].place,
                                   spent_total(&lines->list.items[at].spent)};
        line.place.block = arena_copy_string(arena, line.place.block);
        VECTOR_PUSH(arena, trace.lines, line);
    }
    return trace;
}

ircost_status trace_paths(struct replayer *replayer, path_list paths, trace_list *traces,
                          ircost_error *error)
{
    const struct program *program = replayer->machine->program;
    struct arena *arena = replayer->machine->arena, *scratch = arena_new_child(arena);
    struct route *routes = ARENA_ARRAY(arena, struct route, paths.count);
    struct trace *made = ARENA_ARRAY(arena, struct trace, paths.count);
    uint32_t count = 0;
    for (uint64_t blocks = 0;
         count < paths.count && (count < ALWAYS_TRACED || blocks < MOST_TRACED_BLOCKS); count++) {
        struct breakdown breakdown;
        TRY(replay_closely(replayer, scratch, paths.items[count], &breakdown, &routes[count],
                           error));
        routes[count].trace = count;
        made[count] = trace_of(arena, paths.items[count], &breakdown);
        blocks += routes[count].length;
        arena_reset(scratch);
    }
    arena_free(scratch);
    if (count)
        qsort(routes, count, sizeof *routes, by_blocks);
    for (uint32_t at = 0; at < count; at++) {
        if (at)
            locate_parting(program, &routes[at - 1], &made[routes[at].trace].from_last);
        VECTOR_PUSH(arena, *traces, made[routes[at].trace]);
    }
    return IRCOST_OK;
}

ircost_status find_contrast(struct replayer *replayer, const struct path_set *set,
                            const struct comparison **contrast, ircost_error *error)
{
    const struct path *dearest = NULL, *cheapest = NULL;
    enum metric metric = set->ranked_by;
    for (const struct path *path = set->paths.items; path < set->paths.items + set->paths.count;
         path++) {
        if (path->status <= PATH_ERROR &&
            (!dearest || path->cost.of[metric] > dearest->cost.of[metric]))
            dearest = path;
        if (path->status == PATH_COMPLETED &&
            (!cheapest || path->cost.of[metric] < cheapest->cost.of[metric]))
            cheapest = path;
    }
    if (!cheapest || cheapest->cost.of[metric] == dearest->cost.of[metric])
        return IRCOST_OK;
    struct comparison *made = ARENA_NEW(replayer->machine->arena, struct comparison);
    *made = (struct comparison){.paths = {dearest, cheapest}};
    *contrast = made;
    return find_parting(replayer, made, error);
}
