/* Webs choose in the greedy allocator's order. Those that the calling convention has a wish for
 * come first; then those that span blocks, longest first; then the others as they come. */
#include "model/overhead/allocation/allocation.h"

#include "model/lower/constants.h"
#include "model/overhead/allocation/choice.h"

#include <stdlib.h>

enum { GAPS_PER_INSN = 96 }; /* that may be visited; past that, no register is left to give */

static int by_priority(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* The numbers, in their low halves, of the webs from `first` on, in the order that they choose. */
static const uint64_t *order_webs(const struct allocator *allocator, uint32_t first)
{
    uint32_t count = allocator->webs.count - first, long_count = 0;
    const struct web *webs = allocator->webs.items;
    uint64_t *order = ARENA_RAW_ARRAY(allocator->lowering->arena, uint64_t, count);
    for (uint32_t at = first; at < allocator->webs.count; at++)
        if (webs[at].spans_blocks)
            order[long_count++] = (uint64_t)(UINT32_MAX - webs[at].length) << 32 | at;
    qsort(order, long_count, sizeof *order, by_priority);
    for (uint32_t at = first; at < allocator->webs.count; at++)
        if (!webs[at].spans_blocks)
            order[long_count++] = at;
    return order;
}

/* All the webs of one loop share their spans. */
static struct web *add_loop_web(struct allocator *allocator, uint32_t loop, float uses)
{
    const struct flow *flow = allocator->lowering->flow;
    struct web *web = new_web(allocator, BANK_INTEGER, 1), *first = &allocator->loop_webs[loop];
    if (first->spans_blocks) {
        *web = *first;
        web->uses = uses;
        return web;
    }
    web->spans_blocks = true;
    for (uint32_t inner = loop; inner < flow->loops[loop].end && allocator->budget >= 0; inner++)
        for (uint32_t at = 0; at < flow->loops[inner].block_count; at++) {
            const struct ir_block *block = &flow->function->blocks[flow->loops[inner].blocks[at]];
            add_span(allocator, web, block->first, block->end);
            allocator->budget--;
            if (block_clobbers(allocator->liveness, block))
                web->barred = allocator->scratch;
        }
    *first = *web;
    web->uses = uses;
    return web;
}

/* Gives a web to each constant that an instruction reads from a register, and returns the number
 * of each shared use's, plus 1. */
static const uint32_t *add_constant_webs(struct allocator *allocator, const int64_t *runs)
{
    const struct lowering *lowering = allocator->lowering;
    uint32_t *numbers = ARENA_ARRAY(lowering->arena, uint32_t, lowering->shared.count);
    struct map hoisted = {0};
    for (uint32_t at = lowering->shared.count; at-- > 0;) {
        const struct shared_use *use = &lowering->shared.items[at];
        if (use->in_float_register || use->kind == SHARED_ARGUMENT || use->kind == SHARED_PHI_INPUT)
            continue;
        uint32_t block = lowering->nodes[use->user].block;
        float uses = runs ? (float)runs[block] : 0;
        if (use->left_loop == IR_NONE) {
            struct web *web = new_web(allocator, BANK_INTEGER, 1);
            add_span(allocator, web, use->user, use->user + 1);
            web->uses = 2 * uses;
            numbers[at] = allocator->webs.count;
            continue;
        }
        uint32_t *number = map_slot(lowering->arena, &hoisted, hash_mix(use->key, use->left_loop));
        if (*number == MAP_ABSENT) {
            add_loop_web(allocator, use->left_loop, 0);
            *number = allocator->webs.count;
        }
        allocator->webs.items[*number - 1].uses += uses / 2; /* it can be built again */
        numbers[at] = *number;
    }
    return numbers;
}

/* Returns the number of each stacked value's web, plus 1; 0 if it has none. */
static const uint32_t *add_stacked_webs(struct allocator *allocator, const int64_t *runs)
{
    const struct lowering *lowering = allocator->lowering;
    uint32_t count = allocator->transfers->stacked.count;
    uint32_t *numbers = ARENA_ARRAY(lowering->arena, uint32_t, count);
    for (uint32_t at = 0; at < count; at++) {
        const struct stacked_value *stacked = &allocator->transfers->stacked.items[at];
        struct web *web = NULL;
        if (is_rebuilt(lowering, stacked->value)) {
            if (!has_pairs(lowering->model))
                continue; /* it is stored as soon as it is built */
            web = new_web(allocator, BANK_INTEGER, 1);
            add_span(allocator, web, stacked->at, stacked->at + 1);
            web->uses = runs ? 2 * (float)runs[lowering->nodes[stacked->at].block] : 0;
        } else if (is_followed(allocator, allocator->liveness->values[stacked->value].holder)) {
            web = web_of(allocator, allocator->liveness->values[stacked->value].holder);
        }
        if (web && web->bank == BANK_INTEGER) {
            web->barred |= stacked->barred;
            numbers[at] = (uint32_t)(web - allocator->webs.items) + 1;
        }
    }
    return numbers;
}

static register_set chosen_for(struct allocator *allocator, ir_ref value)
{
    ir_ref holder = allocator->liveness->values[value].holder;
    return is_followed(allocator, holder) &&
                   allocator->liveness->values[holder].bank == BANK_INTEGER
               ? web_of(allocator, holder)->chosen
               : 0;
}

/* One that starts as a copy keeps the original's register if it can. Returns the first's number. */
static uint32_t add_induction_webs(struct allocator *allocator, const int64_t *runs)
{
    const struct lowering *lowering = allocator->lowering;
    uint32_t first = allocator->webs.count;
    for (uint32_t at = 0; at < lowering->added.count; at++) {
        const struct added_register *added = &lowering->added.items[at];
        register_set wish = added->copy_of == IR_NONE ? 0 : chosen_for(allocator, added->copy_of);
        uint32_t header = lowering->flow->loops[added->loop].header;
        struct web *web = add_loop_web(allocator, added->loop,
                                       runs ? (float)runs[header] * (added->has_step ? 2 : 1) : 0);
        web->hints[0] = lowest(wish);
        take_hint(allocator, web);
    }
    for (uint32_t at = 0; runs && at < lowering->added_reads.count; at++) {
        const struct added_read *read = &lowering->added_reads.items[at];
        allocator->webs.items[first + read->added].uses +=
            (float)runs[lowering->nodes[read->insn].block];
    }
    return first;
}

static bool is_fleeting(const struct allocator *allocator, const struct web *web)
{
    enum { LONGEST = 8 }; /* gaps */
    const struct span *span = allocator->spans.items + web->first_span;
    if (web->only == IR_NONE || web->spans_blocks || web->length > LONGEST ||
        arrives(&allocator->lowering->nodes[web->only]))
        return false;
    for (uint32_t gap = span->from; gap + 1 < span->to; gap++)
        if (allocator->lowering->analysis->insns[gap].cost.insns)
            return false;
    return true;
}

static void weigh_values(struct allocator *allocator, const int64_t *runs)
{
    const struct lowering *lowering = allocator->lowering;
    const struct analysis *analysis = lowering->analysis;
    const struct live_value *values = allocator->liveness->values;
    for (ir_ref insn = 0; insn < lowering->function->insn_count; insn++) {
        const struct insn_cost *cost = &analysis->insns[insn];
        float uses = (float)runs[lowering->nodes[insn].block];
        if (values[insn].holder != insn || lowering->nodes[insn].what == OP_PHI)
            continue;
        if (is_followed(allocator, insn) && values[insn].bank == BANK_INTEGER)
            web_of(allocator, insn)->uses += uses;
        for (uint32_t i = 0; i < cost->input_count; i++) {
            ir_ref input = values[analysis->inputs.items[cost->first_input + i].value].holder;
            if (is_followed(allocator, input) && values[input].bank == BANK_INTEGER)
                web_of(allocator, input)->uses += uses;
        }
    }
    for (uint32_t at = 0; at < allocator->webs.count; at++)
        allocator->webs.items[at].is_fleeting = is_fleeting(allocator, &allocator->webs.items[at]);
}

static void choose_in_order(struct allocator *allocator, const uint64_t *order, uint32_t count)
{
    for (uint32_t at = 0; at < count; at++) {
        struct web *web = &allocator->webs.items[(uint32_t)order[at]];
        if (!web->chosen && web->bank == BANK_INTEGER)
            choose_registers(allocator, web, 0);
    }
}

/* For the webs that have no hint's register; those in `wishing` had hoped for one. */
static void choose_the_rest(struct allocator *allocator, const uint64_t *wishing,
                            struct allocation *allocation)
{
    struct lowering *lowering = allocator->lowering;
    uint32_t wishing_count = allocator->webs.count;
    const int64_t *runs = allocator->tenants ? block_runs(allocator->lowering) : NULL;
    for (ir_ref value = 0; value < lowering->function->insn_count; value++)
        if (is_followed(allocator, value) &&
            allocator->liveness->values[value].bank == BANK_INTEGER)
            web_of(allocator, value);
    for (ir_ref insn = 0; insn < lowering->function->insn_count; insn++)
        for (unsigned left = lowering->nodes[insn].temporaries; left; left--)
            add_span(allocator, new_web(allocator, BANK_INTEGER, 1), insn, insn + 1);
    if (runs)
        weigh_values(allocator, runs);
    allocator->loop_webs = ARENA_ARRAY(lowering->arena, struct web, lowering->flow->loop_count);
    uint32_t first_added = add_induction_webs(allocator, runs);
    const uint32_t *constants = add_constant_webs(allocator, runs);
    const uint32_t *carriers = add_stacked_webs(allocator, runs);
    choose_in_order(allocator, wishing, wishing_count);
    choose_in_order(allocator, order_webs(allocator, wishing_count),
                    allocator->webs.count - wishing_count);

    for (uint32_t at = 0; at < lowering->shared.count; at++)
        if (constants[at])
            allocation->borrowed[lowering->shared.items[at].user] |= allocation->constants[at] =
                allocator->webs.items[constants[at] - 1].chosen;
    for (uint32_t at = 0; at < allocator->transfers->stacked.count; at++)
        if (carriers[at])
            allocation->carriers[at] = allocator->webs.items[carriers[at] - 1].chosen;
    for (uint32_t at = 0; at < lowering->added.count; at++)
        allocation->added[at] = allocator->webs.items[first_added + at].chosen;
    for (uint32_t at = 0; at < lowering->added_reads.count; at++)
        allocation->borrowed[lowering->added_reads.items[at].insn] |=
            allocation->added[lowering->added_reads.items[at].added];
}

static bool may_run_out_of_shorts(const struct allocator *allocator)
{
    const struct lowering *lowering = allocator->lowering;
    const struct target *target = lowering->model->target;
    return allocator->shorts &&
           (has_register_lists(lowering->model) || lowering->flow->loop_count ||
            allocator->transfers->stacked.count ||
            allocator->liveness->peak[BANK_INTEGER] >= target->short_scratch_registers ||
            allocator->liveness->call_peak[BANK_INTEGER] > target->short_saved_registers);
}

static struct allocator new_allocator(struct lowering *lowering, const struct liveness *liveness)
{
    const struct target *target = lowering->model->target;
    const struct register_file *file = bank_file(lowering, BANK_INTEGER);
    uint32_t count = lowering->function->insn_count;
    uint32_t scratch = scratch_count(file);
    struct allocator allocator = {
        .lowering = lowering,
        .liveness = liveness,
        .members = ARENA_RAW_ARRAY(lowering->arena, struct member, count),
        .scratch = register_run(0, scratch),
        .saved = register_run(scratch, file->saved),
        .shorts = register_run(0, MIN(target->short_scratch_registers, scratch)) |
                  register_run(scratch, MIN(target->short_saved_registers, file->saved)),
        .saves_early = lowering->size_level == SIZE_MINSIZE && has_register_lists(lowering->model),
        .budget = (int64_t)count * GAPS_PER_INSN,
    };
    allocator.short_count = (uint32_t)__builtin_popcount(allocator.shorts);
    for (unsigned bank = 0; bank < BANKS; bank++)
        allocator.taken[bank] = ARENA_ARRAY(lowering->arena, register_set, count);
    if (target_tends(target, TENDENCY_FAVOURS_SHORT_REGISTERS) && allocator.shorts)
        allocator.tenants =
            ARENA_RAW_ARRAY(lowering->arena, uint32_t, (size_t)count *allocator.short_count);
    VECTOR_EXPECT(lowering->arena, allocator.webs, count / 2);
    VECTOR_EXPECT(lowering->arena, allocator.spans, liveness->segments.count);
    return allocator;
}

struct allocation allocate_registers(struct lowering *lowering, const struct liveness *liveness,
                                     const struct transfers *transfers)
{
    struct allocator allocator = new_allocator(lowering, liveness);
    allocator.transfers = transfers;
    join_members(&allocator);
    for (uint32_t at = 0; at < transfers->list.count; at++) {
        const struct transfer *transfer = &transfers->list.items[at];
        ir_ref value = liveness->values[transfer->value].holder;
        if (!is_followed(&allocator, value))
            continue;
        struct web *web = web_of(&allocator, value);
        web->barred |= transfer->barred;
        if (__builtin_popcount(transfer->wanted) == web->registers) /* and not just a part of it */
            add_hint(web, transfer->wanted);
    }
    const uint64_t *wishing = order_webs(&allocator, 0);
    for (uint32_t at = 0; at < allocator.webs.count; at++)
        take_hint(&allocator, &allocator.webs.items[(uint32_t)wishing[at]]);
    uint32_t count = lowering->function->insn_count;
    struct allocation allocation = {
        .held = ARENA_RAW_ARRAY(lowering->arena, register_set, count),
        .borrowed = ARENA_ARRAY(lowering->arena, register_set, count),
        .constants = ARENA_ARRAY(lowering->arena, register_set, lowering->shared.count),
        .added = ARENA_ARRAY(lowering->arena, register_set, lowering->added.count),
        .carriers = ARENA_ARRAY(lowering->arena, register_set, transfers->stacked.count),
        .shorts = allocator.shorts};
    if (may_run_out_of_shorts(&allocator))
        choose_the_rest(&allocator, wishing, &allocation);
    for (ir_ref value = 0; value < count; value++) {
        uint32_t web = allocator.members[leader_of(allocator.members, value)].web;
        allocation.held[value] = web ? allocator.webs.items[web - 1].chosen : 0;
    }
    allocation.used = allocator.used;
    return allocation;
}
