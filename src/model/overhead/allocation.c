/* Values that share a register form a *web*: a phi with the inputs that it does not overlap, and a
 * result with the operand that it overwrites. Webs choose in the greedy allocator's order. Those
 * that the calling convention has a wish for come first; then those that span blocks, longest
 * first; then the others as they come. Each takes the first register that is free, or else, where
 * the back end favours short registers, puts a less busy web out of one.
 *
 * Time is counted in *gaps*: gap N lies just before instruction N. */
#include "model/overhead/allocation.h"

#include "ir/intrinsic.h"
#include "model/lower/constants.h"

#include <float.h>
#include <stdlib.h>

enum { GAPS_PER_INSN = 96 }; /* that may be visited; past that, no register is left to give */
enum { MOST_HINTS = 3 };

/* Entries past the function's instructions are registers that no value names. */
struct member {
    uint32_t leader, next; /* `next` is a ring */
    uint32_t web;          /* of a leader, plus 1; 0 if it has none yet */
};

struct web {
    uint32_t first_span, span_count;
    uint32_t length; /* in gaps */
    ir_ref only;     /* its value, if it has just one; else IR_NONE */
    register_set hints[MOST_HINTS], barred, chosen;
    float uses; /* by how often their blocks run */
    uint8_t registers, bank;
    bool spans_blocks, has_hint; /* it has the register of one */
    bool is_fleeting;            /* the very next instruction is its last, so it outweighs all */
};

struct span {
    uint32_t from, to; /* gaps; `to` is past the last */
};

struct allocator {
    struct lowering *lowering;
    const struct liveness *liveness;
    const struct transfers *transfers;
    struct member *members;
    VECTOR(struct web) webs;
    VECTOR(struct span) spans;
    struct web *loop_webs;      /* for each loop, its first web as it was made */
    register_set *taken[BANKS]; /* in each gap */
    uint32_t *tenants;          /* for each gap, the web in each short register; or NULL */
    register_set scratch, saved, shorts, used;
    uint32_t short_count;
    bool saves_early; /* it prefers a short register that must be saved to a long one */
    int64_t budget;
};

static bool is_followed(const struct allocator *allocator, ir_ref value)
{
    return is_allocated(&allocator->liveness->values[value]);
}

static uint32_t leader_of(struct member *members, uint32_t value)
{
    while (members[value].leader != value)
        value = members[value].leader = members[members[value].leader].leader;
    return value;
}

static void join(struct allocator *allocator, ir_ref a, ir_ref b)
{
    const struct live_value *values = allocator->liveness->values;
    struct member *members = allocator->members;
    if (!is_followed(allocator, b) || values[a].bank != values[b].bank ||
        values[a].registers != values[b].registers)
        return;
    a = leader_of(members, a);
    b = leader_of(members, b);
    if (a == b)
        return;
    members[MAX(a, b)].leader = MIN(a, b);
    uint32_t after = members[a].next;
    members[a].next = members[b].next;
    members[b].next = after;
}

static void join_phi(struct allocator *allocator, ir_ref phi)
{
    const struct node *node = &allocator->lowering->nodes[phi];
    for (uint32_t i = 0; i < node->operand_count; i++) {
        if (is_rebuilt(allocator->lowering, node->operands[i]))
            continue;
        ir_ref input = allocator->liveness->values[node->operands[i]].holder;
        if (!allocator->liveness->values[input].overlaps_phi)
            join(allocator, phi, input);
    }
}

/* An operation that commutes can overwrite the constant that was built for it instead. */
static bool must_overwrite_value(const struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    return node->keeps && node->keeps->keep.insns &&
           !(node->what < OP_COUNT && opcode_has(node->what, TRAIT_COMMUTES) &&
             lowering->analysis->insns[insn].cost.insns > node->keeps->size.insns);
}

static void join_members(struct allocator *allocator)
{
    const struct lowering *lowering = allocator->lowering;
    for (ir_ref value = 0; value < lowering->function->insn_count; value++)
        allocator->members[value] = (struct member){value, value, 0};
    for (ir_ref value = 0; value < lowering->function->insn_count; value++) {
        if (!is_followed(allocator, value))
            continue;
        if (is_kept_phi(lowering, value)) {
            join_phi(allocator, value);
        } else if (must_overwrite_value(lowering, value)) {
            ir_ref operand = overwritten_operand(lowering, allocator->liveness, value);
            if (operand != IR_NONE)
                join(allocator, value, operand);
        }
    }
}

static struct web *new_web(struct allocator *allocator, unsigned bank, uint32_t registers)
{
    VECTOR_PUSH(allocator->lowering->arena, allocator->webs,
                (struct web){.first_span = allocator->spans.count,
                             .only = IR_NONE,
                             .registers = (uint8_t)MIN(registers, MOST_REGISTERS),
                             .bank = (uint8_t)bank});
    return &allocator->webs.items[allocator->webs.count - 1];
}

/* To the newest web. */
static void add_span(struct allocator *allocator, struct web *web, uint32_t from, uint32_t to)
{
    VECTOR_PUSH(allocator->lowering->arena, allocator->spans, (struct span){from, to});
    web->span_count++;
    web->length += to - from;
}

static struct web *web_of(struct allocator *allocator, ir_ref value)
{
    const struct liveness *liveness = allocator->liveness;
    const struct ir_block *blocks = allocator->lowering->function->blocks;
    uint32_t leader = leader_of(allocator->members, value);
    if (allocator->members[leader].web)
        return &allocator->webs.items[allocator->members[leader].web - 1];
    struct web *web =
        new_web(allocator, liveness->values[value].bank, liveness->values[value].registers);
    allocator->members[leader].web = allocator->webs.count;
    uint32_t home = allocator->lowering->nodes[leader].block;
    if (allocator->members[leader].next == leader)
        web->only = leader;
    value = leader;
    do {
        const struct live_value *live = &liveness->values[value];
        const struct segment *segment = liveness->segments.items + live->first_segment;
        for (const struct segment *end = segment + live->segment_count; segment < end; segment++) {
            add_span(allocator, web, segment->from,
                     MIN(segment->to + 1, blocks[segment->block].end));
            web->spans_blocks |= segment->block != home;
        }
        web->spans_blocks |= allocator->lowering->nodes[value].what == OP_PHI;
        if (live->crosses_call)
            web->barred |= web->bank == BANK_INTEGER ? allocator->scratch : UINT32_MAX;
    } while ((value = allocator->members[value].next) != leader);
    return web;
}

/* A wish that comes again goes first. */
static void add_hint(struct web *web, register_set wanted)
{
    unsigned at = 0;
    while (at + 1 < MOST_HINTS && web->hints[at] && web->hints[at] != wanted)
        at++;
    if (web->hints[at] == wanted) {
        web->hints[at] = web->hints[0];
        at = 0;
    }
    web->hints[at] = wanted;
}

static register_set taken_during(struct allocator *allocator, const struct web *web)
{
    const register_set *gaps = allocator->taken[web->bank];
    const struct span *span = allocator->spans.items + web->first_span;
    register_set taken = web->barred;
    allocator->budget -= web->length;
    if (allocator->budget < 0)
        return UINT32_MAX;
    for (const struct span *end = span + web->span_count; span < end; span++)
        for (uint32_t gap = span->from; gap < span->to; gap++)
            taken |= gaps[gap];
    return taken;
}

/* Where the tenants of a short register are noted, within one gap. */
static uint32_t tenancy(const struct allocator *allocator, register_set one)
{
    return (uint32_t)__builtin_popcount(allocator->shorts & (one - 1));
}

static register_set lowest(register_set set)
{
    return set & (0U - set);
}

static void occupy(struct allocator *allocator, struct web *web, register_set chosen)
{
    register_set *gaps = allocator->taken[web->bank], left = web->chosen;
    const struct span *first = allocator->spans.items + web->first_span;
    const struct span *end = first + web->span_count;
    for (const struct span *span = first; span < end; span++)
        for (uint32_t gap = span->from; gap < span->to; gap++)
            gaps[gap] = (gaps[gap] & ~left) | chosen;
    web->chosen = chosen;
    if (web->bank != BANK_INTEGER)
        return;
    allocator->used |= chosen;
    uint32_t width = allocator->short_count;
    for (left = allocator->tenants ? chosen & allocator->shorts : 0; left; left &= left - 1)
        for (const struct span *span = first; span < end; span++)
            for (uint32_t gap = span->from; gap < span->to; gap++)
                allocator->tenants[(size_t)gap * width + tenancy(allocator, lowest(left))] =
                    (uint32_t)(web - allocator->webs.items);
}

static bool reads(const struct allocator *allocator, ir_ref insn, ir_ref value)
{
    const struct analysis *analysis = allocator->lowering->analysis;
    const struct input *inputs = analysis->inputs.items + analysis->insns[insn].first_input;
    for (uint32_t at = 0; at < analysis->insns[insn].input_count; at++)
        if (allocator->liveness->values[inputs[at].value].holder == value)
            return true;
    return false;
}

/* Nothing passes a store, and loads from one object are sorted by their addresses. */
static bool may_pass(const struct lowering *lowering, ir_ref value, ir_ref later)
{
    const struct ir_function *function = lowering->function;
    if (ir_op(function, value) != OP_LOAD || ir_op(function, later) != OP_LOAD)
        return !insn_has(function, later, TRAIT_WRITES);
    struct memory_location own = lowered_location(lowering, value);
    struct memory_location other = lowered_location(lowering, later);
    return own.origin != other.origin || own.offset > other.offset;
}

/* The scheduler can put off making a value until its first use. Returns whether that shortens the
 * web. */
static bool start_later(struct allocator *allocator, struct web *web)
{
    enum { FARTHEST = 8 };
    const struct lowering *lowering = allocator->lowering;
    ir_ref value = web->only;
    if (value == IR_NONE || arrives(&lowering->nodes[value]) ||
        lowering->nodes[value].what == OP_PHI)
        return false;
    struct span *span = allocator->spans.items + web->first_span;
    for (const struct span *last = span + web->span_count - 1; span->from != value + 1; span++)
        if (span == last)
            return false;
    while (span->from + 1 < span->to && span->from - value < FARTHEST &&
           !reads(allocator, span->from, value) && may_pass(lowering, value, span->from))
        span->from++;
    return span->from != value + 1;
}

static bool take_hint(struct allocator *allocator, struct web *web)
{
    register_set open = 0;
    for (unsigned at = 0; at < MOST_HINTS; at++)
        open |= web->hints[at] & ~web->barred;
    if (!open)
        return false;
    register_set taken = taken_during(allocator, web);
    for (unsigned at = 0; at < MOST_HINTS; at++)
        if (web->hints[at] && !(web->hints[at] & taken)) {
            occupy(allocator, web, web->hints[at]);
            return web->has_hint = true;
        }
    return start_later(allocator, web) && take_hint(allocator, web);
}

static float weight_of(const struct web *web)
{
    return web->is_fleeting ? FLT_MAX : web->uses / (float)(web->length + SPILL_WEIGHT_LENGTH);
}

/* The weight of the busiest web that has the register while `web` is live; or `limit`. */
static float busiest_tenant(const struct allocator *allocator, const struct web *web,
                            register_set one, float limit)
{
    uint32_t width = allocator->short_count;
    const uint32_t *tenants = allocator->tenants + tenancy(allocator, one);
    const struct span *span = allocator->spans.items + web->first_span;
    float most = 0;
    for (const struct span *end = span + web->span_count; span < end; span++)
        for (uint32_t gap = span->from; gap < span->to; gap++) {
            if (!(allocator->taken[BANK_INTEGER][gap] & one))
                continue;
            const struct web *tenant = &allocator->webs.items[tenants[(size_t)gap * width]];
            most = MAX(most, weight_of(tenant));
            if (tenant->has_hint || most >= limit)
                return limit;
        }
    return most;
}

/* The short register that is in use already and has the least busy tenants, if those are less busy
 * than `web`. */
static register_set cheapest_to_clear(const struct allocator *allocator, const struct web *web)
{
    float least = weight_of(web);
    register_set best = 0;
    for (register_set left =
             allocator->shorts & (allocator->scratch | allocator->used) & ~web->barred;
         left; left &= left - 1) {
        float weight = busiest_tenant(allocator, web, lowest(left), least);
        if (weight < least) {
            least = weight;
            best = lowest(left);
        }
    }
    return best;
}

static void choose(struct allocator *allocator, struct web *web, unsigned depth);

static void evict_for(struct allocator *allocator, struct web *web, register_set one,
                      unsigned depth)
{
    uint32_t width = allocator->short_count;
    const struct span *span = allocator->spans.items + web->first_span;
    VECTOR(uint32_t) evicted = {0};
    for (const struct span *end = span + web->span_count; span < end; span++)
        for (uint32_t gap = span->from; gap < span->to; gap++)
            if (allocator->taken[BANK_INTEGER][gap] & one) {
                uint32_t tenant = allocator->tenants[(size_t)gap * width + tenancy(allocator, one)];
                occupy(allocator, &allocator->webs.items[tenant], 0);
                VECTOR_PUSH(allocator->lowering->arena, evicted, tenant);
            }
    occupy(allocator, web, one);
    for (uint32_t at = 0; at < evicted.count; at++)
        choose(allocator, &allocator->webs.items[evicted.items[at]], depth + 1);
}

static register_set first_free(const struct allocator *allocator, register_set free)
{
    register_set early = allocator->saves_early ? free & allocator->shorts : 0;
    return lowest(early ? early : free & (allocator->scratch | allocator->saved));
}

static void choose(struct allocator *allocator, struct web *web, unsigned depth)
{
    enum { DEEPEST_EVICTION = 8 };
    register_set free = ~taken_during(allocator, web), chosen = 0;
    for (unsigned left = MIN(web->registers, 2U); left; left--)
        chosen |= first_free(allocator, free & ~chosen);
    if (allocator->tenants && !(chosen & allocator->shorts) && web->registers == 1 &&
        depth < DEEPEST_EVICTION && allocator->budget >= 0) {
        register_set cleared = cheapest_to_clear(allocator, web);
        if (cleared) {
            evict_for(allocator, web, cleared, depth);
            return;
        }
    }
    occupy(allocator, web, chosen);
}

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
            choose(allocator, web, 0);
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
    uint32_t scratch = file->count - MIN(file->saved, file->count);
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
