#include "timing/breakdown.h"

#include "support/strings.h"
#include "timing/library_call.h"

#include <stdlib.h>

struct sorter {
    struct arena *arena;
    const struct books *books;
    const struct timed_program *timed;
    struct breakdown *made;
};

static uint64_t key_of_place(struct place place)
{
    return hash_mix(hash_pair(hash_string(place.function), place.line),
                    hash_string(place.file ? place.file : place.block));
}

static struct place home_of(const struct routine *routine)
{
    const struct ir_function *function = routine->function;
    struct place home = {.function = ir_function_global(function)->name, .block = ""};
    if (function->location) {
        const struct ir_location *location = &function->module->locations.items[function->location];
        home.directory = location->directory;
        home.file = location->file;
        home.line = location->line;
    }
    return home;
}

/* Good until the next of its kind is made. */
static struct share *share_for(struct sorter *sorter, enum share_kind kind, struct share fresh)
{
    struct shares *shares = &sorter->made->of[kind];
    uint32_t *number = map_slot(sorter->arena, &shares->numbers, fresh.key);
    if (*number == MAP_ABSENT) {
        *number = shares->list.count;
        VECTOR_PUSH(sorter->arena, shares->list, fresh);
    }
    return &shares->list.items[*number];
}

static struct share *line_share(struct sorter *sorter, struct site site)
{
    struct place place = site_place(sorter->arena, site);
    return share_for(
        sorter, SHARE_LINE,
        (struct share){.key = key_of_place(place), .place = place, .home = home_of(site.routine)});
}

static struct share *routine_share(struct sorter *sorter, uint32_t callee,
                                   const struct library_routine *routine)
{
    const char *name = sorter->timed->program->module->globals.items[callee].name;
    name = routine && has_prefix(name, "llvm.") ? routine->name : name;
    return share_for(sorter, SHARE_ROUTINE,
                     (struct share){.key = hash_string(name),
                                    .place = {.function = name, .block = ""},
                                    .routine = routine});
}

static void add_sites(struct path_cost *sum, const struct routine *routine, ir_ref first,
                      ir_ref end)
{
    for (ir_ref insn = first; insn < end; insn++) {
        struct path_cost cost = site_cost((struct site){routine, insn});
        path_cost_add(sum, &cost, ir_op(routine->function, insn) != OP_UNREACHABLE);
    }
}

/* Of one run. A tail call stands for the jump and the return after it too. */
static struct path_cost segment_cost(const struct timed_function *timed, uint32_t number)
{
    const struct event_segment *span = &timed->events->segments.items[number];
    const struct ir_function *function = timed->routine->function;
    const struct ir_block *block = &function->blocks[span->block];
    bool leaves = span->ending == ENDS_IN_TAIL_CALL;
    struct path_cost cost = {.unknown = 0};
    add_sites(&cost, timed->routine, span->first, leaves ? block->end : span->last + 1);
    if (leaves && block->successor_count) {
        const struct ir_block *next = &function->blocks[block->successors[0]];
        add_sites(&cost, timed->routine, next->first, next->end);
    }
    return cost;
}

/* `unscheduled` cycles are those that site_cost() has and no timeline does. */
static struct spent add_accounts(struct sorter *sorter, const struct timed_segment *segment,
                                 uint64_t runs, int64_t unscheduled)
{
    struct spent sum = {0};
    for (uint32_t at = 0; at < segment->account_count; at++) {
        const struct account *account = &sorter->timed->accounts.items[segment->first_account + at];
        struct spent spent = sorter->books->totals.items[segment->first_account + at];
        if (!at)
            spent.on[CAUSE_DEPENDENCY] = saturating_add(spent.on[CAUSE_DEPENDENCY], unscheduled);
        spent_add(&sum, &spent, 1);
        if (spent_total(&spent))
            spent_add(&line_share(sorter, account->site)->spent, &spent, 1);
        if (account->callee == IR_NONE || (!runs && !spent_total(&spent)))
            continue;
        struct share *routine = routine_share(sorter, account->callee, account->routine);
        spent_add(&routine->spent, &spent, 1);
        routine->count += runs;
    }
    return sum;
}

/* Inner loops come after their parents. */
static void add_loops(struct sorter *sorter, const struct routine *routine, struct share *loops)
{
    const struct flow *flow = routine->analysis->flow;
    const struct ir_block *blocks = routine->function->blocks;
    for (uint32_t number = flow->loop_count; number-- > 0;) {
        const struct flow_loop *loop = &flow->loops[number];
        struct share *share = &loops[number];
        if (loop->parent != IR_NONE)
            spent_add(&loops[loop->parent].spent, &share->spent, 1);
        if (!share->count && !spent_total(&share->spent))
            continue;
        struct site header = {routine, blocks[loop->header].end - 1};
        struct site repeats = {routine,
                               loop->latch == IR_NONE ? header.insn : blocks[loop->latch].end - 1};
        share->key = hash_pair(routine->function->global, number);
        share->home = home_of(routine);
        share->place = site_place(sorter->arena, repeats);
        share->place.block = site_place(sorter->arena, header).block;
        (void)share_for(sorter, SHARE_LOOP, *share);
    }
}

static void add_function(struct sorter *sorter, const struct timed_function *timed)
{
    const struct flow *flow = timed->routine->analysis->flow;
    const struct function_tally *tally = &sorter->books->functions[timed->global];
    struct share *loops = ARENA_ARRAY(sorter->arena, struct share, flow->loop_count);
    struct share function = {.place = home_of(timed->routine), .count = tally->calls};
    function.home = function.place;
    function.key = hash_string(function.place.function);
    for (uint32_t number = 0; number < timed->segment_count; number++) {
        const struct timed_segment *segment = &timed->segments[number];
        if (segment->number >= sorter->books->tallies.count)
            break;
        uint64_t runs = sorter->books->tallies.items[segment->number].runs;
        struct path_cost cost = runs ? segment_cost(timed, number) : (struct path_cost){0};
        struct spent spent = add_accounts(
            sorter, segment, runs, saturating_multiply(cost.of[METRIC_CYCLES], (int64_t)runs));
        cost.of[METRIC_CYCLES] = 0;
        path_cost_add(&function.cost, &cost, (int64_t)runs);
        spent_add(&function.spent, &spent, 1);
        uint32_t loop = flow->blocks[segment->block].loop;
        if (loop == IR_NONE)
            continue;
        spent_add(&loops[loop].spent, &spent, 1);
        if (segment->begins_block && flow->loops[loop].header == segment->block)
            loops[loop].count = runs;
    }
    path_cost_reprice(&function.cost, tally->repriced);
    function.inclusive = MAX(tally->inclusive, spent_total(&function.spent));
    if (!function.count && !spent_total(&function.spent) && !function.cost.of[METRIC_STEPS])
        return; /* it is outside the region, although that may lie within its calls */
    spent_add(&sorter->made->spent, &function.spent, 1);
    path_cost_add(&sorter->made->cost, &function.cost, 1);
    (void)share_for(sorter, SHARE_FUNCTION, function);
    add_loops(sorter, timed->routine, loops);
}

/* A routine that is called through a pointer has no account of its own. It is shown with its time
 * on little data, which is what the line was charged. */
static void add_indirect_routine(struct sorter *sorter, const struct call_tally *call)
{
    const struct library_routine *routine =
        library_routine_for(&sorter->timed->program->module->globals.items[call->callee]);
    struct share *share = routine_share(sorter, call->callee, routine);
    share->count += call->count;
    share->spent.on[CAUSE_LIBRARY] +=
        (int64_t)call->count *
        library_call_time(sorter->timed, routine ? routine : &unpriced_routine, 0);
}

static void add_call(struct sorter *sorter, const struct call_tally *call)
{
    const struct timed_function *callee = sorter->timed->functions[call->callee];
    if (call->account == IR_NONE || (!call->count && !call->inclusive))
        return;
    if (!callee) {
        add_indirect_routine(sorter, call);
        return;
    }
    struct place place =
        site_place(sorter->arena, sorter->timed->accounts.items[call->account].site);
    if (!share_with_key(&sorter->made->of[SHARE_FUNCTION], hash_string(place.function))->key)
        return;
    struct share *share =
        share_for(sorter, SHARE_CALL,
                  (struct share){.key = hash_pair(key_of_place(place), call->callee),
                                 .place = place,
                                 .home = home_of(callee->routine)});
    share->count += call->count;
    share->inclusive += call->inclusive;
}

/* What a function's contexts have still to share. */
struct remainder {
    int64_t cycles, time;
};

/* A stall can outlast a call or a return, so the clock tells only how a function's own cycles are
 * split among its contexts. */
static void add_stacks(struct sorter *sorter)
{
    const struct contexts *contexts = &sorter->books->contexts;
    const struct ir_module *module = sorter->timed->program->module;
    struct breakdown *made = sorter->made;
    struct remainder *left = ARENA_ARRAY(sorter->arena, struct remainder, module->globals.count);
    for (uint32_t at = 0; at < contexts->list.count; at++) {
        const struct context *context = &contexts->list.items[at];
        struct stack_share stack = {.parent = context->parent, .calls = context->calls};
        if (context->function != IR_NONE) {
            stack.function = module->globals.items[context->function].name;
            left[context->function].time += context->time;
            left[context->function].cycles = spent_total(
                &share_with_key(&made->of[SHARE_FUNCTION], hash_string(stack.function))->spent);
        }
        VECTOR_PUSH(sorter->arena, made->stacks, stack);
    }
    for (uint32_t at = contexts->list.count; at-- > 0;) {
        const struct context *context = &contexts->list.items[at];
        struct stack_share *stack = &made->stacks.items[at];
        if (stack->function) {
            struct remainder *rest = &left[context->function];
            stack->self =
                context->time < rest->time
                    ? (int64_t)((double)context->time / (double)rest->time * (double)rest->cycles)
                    : rest->cycles;
            rest->cycles -= stack->self;
            rest->time -= context->time;
        }
        stack->inclusive = saturating_add(stack->inclusive, stack->self);
        if (stack->parent != IR_NONE)
            made->stacks.items[stack->parent].inclusive =
                saturating_add(made->stacks.items[stack->parent].inclusive, stack->inclusive);
    }
}

static int by_cycles(const void *first, const void *second)
{
    const struct share *a = first, *b = second;
    int64_t own[] = {spent_total(&a->spent), spent_total(&b->spent)};
    if (own[0] != own[1])
        return own[0] > own[1] ? -1 : 1;
    if (a->inclusive != b->inclusive)
        return a->inclusive > b->inclusive ? -1 : 1;
    int order = strcmp(a->place.function, b->place.function);
    if (order || a->place.line != b->place.line)
        return order ? order : a->place.line < b->place.line ? -1 : 1;
    return (a->key > b->key) - (a->key < b->key);
}

static void rank_shares(struct arena *arena, struct shares *shares)
{
    if (shares->list.count)
        qsort(shares->list.items, shares->list.count, sizeof *shares->list.items, by_cycles);
    for (uint32_t number = 0; number < shares->list.count; number++)
        *map_slot(arena, &shares->numbers, shares->list.items[number].key) = number;
}

/* By bisection, since libircost does not link the maths library. */
static int64_t square_root(double square)
{
    int64_t root = 0;
    for (int64_t bit = INT64_C(1) << 60; bit; bit /= 2)
        root += (double)(root + bit) * (double)(root + bit) <= square ? bit : 0;
    return root;
}

struct breakdown break_down(struct arena *arena, const struct books *books)
{
    struct breakdown made = {.stack = books->stack,
                             .has_exact_frames = books->timed->program->stack.exact_frames != NULL,
                             .timed_steps = books->timed_steps,
                             .skipped_steps = books->skipped_steps,
                             .error = 2 * square_root(books->variance)};
    struct sorter sorter = {arena, books, books->timed, &made};
    for (uint32_t global = 0; global < books->timed->program->module->globals.count; global++)
        if (books->timed->functions[global])
            add_function(&sorter, books->timed->functions[global]);
    for (uint32_t number = 0; number < books->calls.count; number++)
        add_call(&sorter, &books->calls.items[number]);
    if (books->contexts.list.count)
        add_stacks(&sorter);
    for (unsigned kind = 0; kind < SHARE_KINDS; kind++)
        rank_shares(arena, &made.of[kind]);
    made.cost.of[METRIC_CYCLES] = spent_total(&made.spent);
    return made;
}

const struct share *share_with_key(const struct shares *shares, uint64_t key)
{
    static const struct share none = {.key = 0};
    uint32_t number = map_get(&shares->numbers, key);
    return number == MAP_ABSENT ? &none : &shares->list.items[number];
}

enum cause chief_cause(const struct spent *spent)
{
    unsigned chief = 0;
    for (unsigned cause = 1; cause < CAUSES; cause++)
        chief = spent->on[cause] > spent->on[chief] ? cause : chief;
    return (enum cause)chief;
}
