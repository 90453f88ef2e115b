/* The first machine block that is made from a block of the IR is its checkpoint. The back end
 * drops, copies and merges blocks, so the code from one checkpoint to the next may stand for
 * several edges of the IR. Its time is then charged to the first of them, as far as the others do
 * not cover it. */
#include "bound/time/machine.h"

#include "bound/time/leap.h"
#include "support/cost.h"

/* How many checkpoints a way may pass, on either side, and still be matched. */
enum { MOST_PASSED = 2, MOST_STEPS = 1 << 22, LONGEST_WAY = 1000 };

#define NO_WAY (-1)

/* From the block that is being fitted to a checkpoint, or to the way out. */
struct ways {
    uint32_t round;      /* for which the rest holds */
    bool is_direct;      /* the IR leads there past no checkpoint */
    int64_t direct, any; /* the longest in the machine code: past no direct one, and past a few */
};

/* Where one edge of the IR leads, through blocks that have vanished. */
struct passage {
    leap_list leaps; /* with the model's times */
    bool lost_code;  /* some of those blocks had code */
};

struct fitter {
    const struct ir_function *function;
    const struct machine_function *code;
    edge_times times;
    const uint32_t *checkpoints;     /* by block of the IR; IR_NONE for one that has vanished */
    struct passage **passages;       /* likewise, and by edge */
    struct ways *ways;               /* by block of the IR, and one more for the way out */
    leap_list *leaps;                /* by machine block, of the checkpoints */
    bool *is_open, *is_machine_open; /* on the way that is being followed */
    uint32_t round, steps, length;
    bool failed;
};

static uint32_t edge_count(const struct ir_function *function, uint32_t block)
{
    return MAX(function->blocks[block].successor_count, 1U);
}

static bool may_step(struct fitter *fitter)
{
    fitter->failed |= ++fitter->steps > MOST_STEPS || fitter->length > LONGEST_WAY;
    return !fitter->failed;
}

/* A way through the IR that begins with one edge of the block that is being fitted. */
struct route {
    int64_t *first; /* that edge's time */
    int64_t model,
        rest; /* the model's time for its last leap, and the fitted time after that edge */
    uint32_t passed;
    bool lost_code; /* it passes a block with code that has vanished */
};

typedef void route_visitor(struct fitter *fitter, struct ways *ways, const struct route *route);

/* From a checkpoint. */
static void visit_routes(struct fitter *fitter, uint32_t block, struct route before,
                         route_visitor *visit)
{
    fitter->is_open[block] = true;
    for (uint32_t edge = 0; edge < edge_count(fitter->function, block); edge++) {
        const struct passage *passage = &fitter->passages[block][edge];
        for (uint32_t at = 0; at < passage->leaps.count && may_step(fitter); at++) {
            uint32_t to = passage->leaps.items[at].to;
            struct route route = before;
            route.first = before.first ? before.first : &fitter->times[block][edge];
            route.model = passage->leaps.items[at].time;
            route.rest += before.first ? fitter->times[block][edge] : 0;
            route.lost_code |= passage->lost_code;
            visit(fitter, &fitter->ways[MIN(to, fitter->function->block_count)], &route);
            if (to != IR_NONE && !fitter->is_open[to] && route.passed++ < MOST_PASSED)
                visit_routes(fitter, to, route, visit);
        }
    }
    fitter->is_open[block] = false;
}

static void note_route(struct fitter *fitter, struct ways *ways, const struct route *route)
{
    if (ways->round != fitter->round)
        *ways = (struct ways){fitter->round, false, NO_WAY, NO_WAY};
    ways->is_direct |= !route->passed;
}

/* A checkpoint that the IR does not lead to is a tail that two blocks share. */
static void follow_code(struct fitter *fitter, uint32_t block, int64_t time, uint32_t passed,
                        bool is_direct)
{
    fitter->is_machine_open[block] = true;
    fitter->length++;
    for (uint32_t at = 0; at < fitter->leaps[block].count && may_step(fitter); at++) {
        uint32_t to = fitter->leaps[block].items[at].to;
        int64_t end = saturating_add(time, fitter->leaps[block].items[at].time);
        struct ways *ways = &fitter->ways[to == IR_NONE ? fitter->function->block_count
                                                        : fitter->code->blocks.items[to].source];
        bool is_matched = ways->round == fitter->round;
        if (is_matched) {
            ways->any = MAX(ways->any, end);
            ways->direct = is_direct ? MAX(ways->direct, end) : ways->direct;
        }
        if (to == IR_NONE || fitter->is_machine_open[to])
            fitter->failed |= !is_matched && !passed;
        else if (!passed && !is_matched)
            follow_code(fitter, to, end, passed, is_direct);
        else if (passed < MOST_PASSED)
            follow_code(fitter, to, end, passed + 1, is_direct && !(is_matched && ways->is_direct));
    }
    fitter->length--;
    fitter->is_machine_open[block] = false;
}

/* Code that has vanished may have been merged with a neighbour's, which has the checkpoint. */
static void charge_direct(struct fitter *fitter, struct ways *ways, const struct route *route)
{
    (void)fitter;
    int64_t time = route->lost_code ? ways->any : ways->direct;
    if (!route->passed)
        *route->first = MAX(*route->first, time == NO_WAY ? route->model : time);
}

static void charge_indirect(struct fitter *fitter, struct ways *ways, const struct route *route)
{
    (void)fitter;
    if (route->passed)
        *route->first = MAX(*route->first, ways->direct - route->rest);
}

/* In the order of a search, so that a block comes before those that its own code was split into. */
const uint32_t *find_checkpoints(struct arena *arena, const struct ir_function *function,
                                 const struct machine_function *code)
{
    uint32_t *checkpoints = ARENA_RAW_ARRAY(arena, uint32_t, function->block_count);
    bool *is_queued = ARENA_ARRAY(arena, bool, code->blocks.count);
    uint32_t *queue = ARENA_ARRAY(arena, uint32_t, code->blocks.count), queued = 1;
    for (uint32_t block = 0; block < function->block_count; block++)
        checkpoints[block] = block ? IR_NONE : 0;
    is_queued[0] = true;
    for (uint32_t next = 0; next < queued; next++) {
        const struct machine_block *at = &code->blocks.items[queue[next]];
        if (next && at->source != IR_NONE && at->source != code->blocks.items->source &&
            checkpoints[at->source] == IR_NONE)
            checkpoints[at->source] = queue[next];
        for (uint32_t edge = 0; edge < at->edges.count; edge++) {
            uint32_t to = at->edges.items[edge].to;
            if (to != IR_NONE && !is_queued[to]) {
                is_queued[to] = true;
                queue[queued++] = to;
            }
        }
    }
    return checkpoints;
}

/* An exclusive store succeeds, so a way from it that comes round to it again is never taken. */
static void drop_retries(struct leaper *leaper, bool *is_stop, struct machine_block *block,
                         uint32_t number)
{
    uint32_t kept = 0;
    is_stop[number] = true;
    for (uint32_t edge = 0; edge < block->edges.count; edge++) {
        leap_list leaps = find_leaps(leaper, &block->edges.items[edge], 1);
        bool comes_round = false;
        for (uint32_t at = 0; at < leaps.count; at++)
            comes_round |= leaps.items[at].to == number;
        if (!comes_round)
            block->edges.items[kept++] = block->edges.items[edge];
    }
    block->edges.count = kept;
    is_stop[number] = leaper->has_cycle = false;
}

static void leap_through_code(struct arena *arena, struct fitter *fitter)
{
    const struct machine_function *code = fitter->code;
    bool *is_stop = ARENA_ARRAY(arena, bool, code->blocks.count);
    for (uint32_t block = 0; block < fitter->function->block_count; block++)
        if (fitter->checkpoints[block] != IR_NONE)
            is_stop[fitter->checkpoints[block]] = true;
    struct leaper leaper = leaper_new(arena, code, is_stop);
    for (uint32_t block = 0; block < code->blocks.count; block++)
        if (code->blocks.items[block].retries && !is_stop[block])
            drop_retries(&leaper, is_stop, &code->blocks.items[block], block);
    for (uint32_t block = 0; block < code->blocks.count; block++)
        if (is_stop[block])
            fitter->leaps[block] = find_leaps(&leaper, code->blocks.items[block].edges.items,
                                              code->blocks.items[block].edges.count);
    fitter->failed |= leaper.has_cycle;
}

static void leap_through_ir(struct arena *arena, struct fitter *fitter,
                            const struct analysis *analysis, edge_times model)
{
    const struct ir_function *function = fitter->function;
    bool *is_stop = ARENA_ARRAY(arena, bool, function->block_count);
    struct machine_function graph = {0};
    for (uint32_t block = 0; block < function->block_count; block++) {
        const struct ir_block *at = &function->blocks[block];
        struct machine_block made = {.source = block};
        for (uint32_t edge = 0; edge < edge_count(function, block); edge++)
            VECTOR_PUSH(arena, made.edges,
                        (struct machine_edge){at->successor_count ? at->successors[edge] : IR_NONE,
                                              .time = model[block][edge]});
        VECTOR_PUSH(arena, graph.blocks, made);
        is_stop[block] = fitter->checkpoints[block] != IR_NONE;
    }
    struct leaper leaper = leaper_new(arena, &graph, is_stop);
    for (uint32_t block = 0; block < function->block_count; block++) {
        fitter->passages[block] = ARENA_ARRAY(arena, struct passage, edge_count(function, block));
        for (uint32_t edge = 0; is_stop[block] && edge < edge_count(function, block); edge++) {
            struct passage *passage = &fitter->passages[block][edge];
            passage->leaps = find_leaps(&leaper, &graph.blocks.items[block].edges.items[edge], 1);
            for (uint32_t at = 0; at < leaper.passed.count; at++)
                passage->lost_code |= analysis->blocks[leaper.passed.items[at]].cost.insns > 0;
        }
    }
    fitter->failed |= leaper.has_cycle;
}

edge_times fit_machine_code(struct arena *arena, const struct analysis *analysis,
                            struct machine_function *code, edge_times model)
{
    uint32_t count = analysis->function->block_count;
    int64_t **times = ARENA_ARRAY(arena, int64_t *, count);
    struct fitter fitter = {.function = analysis->function,
                            .code = code,
                            .times = times,
                            .checkpoints = find_checkpoints(arena, analysis->function, code),
                            .passages = ARENA_ARRAY(arena, struct passage *, count),
                            .ways = ARENA_ARRAY(arena, struct ways, count + 1),
                            .leaps = ARENA_ARRAY(arena, leap_list, code->blocks.count),
                            .is_open = ARENA_ARRAY(arena, bool, count),
                            .is_machine_open = ARENA_ARRAY(arena, bool, code->blocks.count)};
    code->blocks.items->source = 0;
    leap_through_code(arena, &fitter);
    leap_through_ir(arena, &fitter, analysis, model);
    for (uint32_t block = 0; block < count; block++)
        times[block] = ARENA_ARRAY(arena, int64_t, edge_count(analysis->function, block));
    route_visitor *const charges[] = {charge_direct, charge_indirect};
    for (unsigned pass = 0; pass < COUNT_OF(charges); pass++) {
        for (uint32_t block = 0; block < count && !fitter.failed; block++) {
            if (fitter.checkpoints[block] == IR_NONE)
                continue;
            fitter.round++;
            visit_routes(&fitter, block, (struct route){0}, note_route);
            follow_code(&fitter, fitter.checkpoints[block], 0, 0, true);
            visit_routes(&fitter, block, (struct route){0}, charges[pass]);
        }
    }
    return fitter.failed ? NULL : times;
}
