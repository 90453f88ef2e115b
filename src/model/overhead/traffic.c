/* The time that a core of one instruction at a time spends for want of registers: stores, reloads,
 * and constants that are built again. spills.c predicts their bytes, for which a rough guess at
 * where they lie will do; here each must be in the block that runs it.
 *
 * As the greedy allocator does, this splits ranges at loops. Each *region*, the blocks of one loop
 * or those outside all, is allocated alone, inner ones first. The values that it uses most for
 * their length take the registers. One that does not fit everywhere either stays in memory, or is
 * put aside only around the blocks that lack room, if those are rare. */
#include "model/lower/constants.h"
#include "model/overhead/overheads.h"
#include "model/price/legalize.h"

#include <stdlib.h>

/* A split costs copies too, and moves others aside, so it must save several times its traffic. */
enum { SPLIT_GAIN = 8 };
enum { POINTS_PER_INSN = 256 }; /* that may be looked at; past that, nothing more fits */

/* What wants a register: values that phis join, a constant, or a register that no value names. */
struct tenant {
    int64_t load, store; /* the time to bring it back, and to put it away; 0 for a constant */
    uint32_t registers;
    /* In the region that is being allocated, if that is `region` - 1. */
    uint32_t region, first_stay, length;
    double uses, traffic; /* by the blocks' shares; the second is its time if it is in memory */
    bool throughout, in_memory, is_split;
    ir_ref last_touch;
};

/* Where a tenant is live. A stay without a length stands for an inner loop that had no room. */
struct stay {
    uint32_t tenant, next;
    struct segment at;
    uint32_t loop; /* that inner loop, or IR_NONE */
};

struct touch {
    uint32_t tenant;
    ir_ref insn;
    uint32_t entered; /* the inner loop that wants it in a register from the start, or IR_NONE */
    bool writes;
};

struct region {
    VECTOR(struct stay) stays;
    VECTOR(struct touch) touches;
    VECTOR(uint32_t) throughout;
    VECTOR(uint32_t) blocks;
};

struct ranked {
    double weight;
    uint32_t tenant;
};

struct allocator {
    struct lowering *lowering;
    const struct liveness *liveness;
    const struct flow *flow;
    unsigned bank;
    VECTOR(struct tenant) tenants; /* the first are indexed like the instructions */
    ir_ref *webs;                  /* the tenant of each value */
    struct region *regions;        /* indexed like the loops, and then the rest of the function */
    int32_t *room;                 /* registers that are still free across each instruction */
    int64_t budget;
};

static uint32_t region_number(const struct allocator *allocator, uint32_t loop)
{
    return loop == IR_NONE ? allocator->flow->loop_count : loop;
}

static struct region *region_of(const struct allocator *allocator, uint32_t block)
{
    return &allocator->regions[region_number(allocator, allocator->flow->blocks[block].loop)];
}

static ir_ref web_of(const struct allocator *allocator, ir_ref value)
{
    ir_ref *webs = allocator->webs;
    for (value = allocator->liveness->values[value].holder; webs[value] != value;)
        value = webs[value] = webs[webs[value]];
    return value;
}

/* An aggregate's fields come and go apart, which liveness does not follow. */
static bool is_held(const struct allocator *allocator, ir_ref value)
{
    const struct live_value *live = &allocator->liveness->values[value];
    return live->holder == value && live->use_count && live->bank == allocator->bank &&
           ir_value_type(allocator->lowering->function, value).kind;
}

static void touch(struct allocator *allocator, uint32_t block, struct touch made)
{
    VECTOR_PUSH(allocator->lowering->arena, region_of(allocator, block)->touches, made);
}

static int64_t load_time(const struct lowering *lowering, struct value_type part, uint32_t parts)
{
    return stack_access_cost(lowering, ACCESS_LOAD, part, parts).throughput +
           core_fact(lowering->model->target, CORE_LONE_LOAD);
}

static struct tenant tenant_of(const struct lowering *lowering, struct value_type part,
                               uint32_t parts, uint32_t registers)
{
    return (struct tenant){
        .load = MIN(load_time(lowering, part, parts), INT32_MAX),
        .store = MIN(stack_access_cost(lowering, ACCESS_STORE, part, parts).throughput, INT32_MAX),
        .registers = registers};
}

/* A phi shares its register with the inputs of its own loop that are not live together with it. */
static void join_phi(struct allocator *allocator, ir_ref phi)
{
    const struct lowering *lowering = allocator->lowering;
    const struct node *node = &lowering->nodes[phi];
    for (uint32_t at = 0; at < node->operand_count; at++) {
        if (is_rebuilt(lowering, node->operands[at]))
            continue;
        ir_ref input = allocator->liveness->values[node->operands[at]].holder;
        if (is_held(allocator, input) && !allocator->liveness->values[input].overlaps_phi &&
            region_of(allocator, lowering->nodes[input].block) == region_of(allocator, node->block))
            allocator->webs[web_of(allocator, input)] = web_of(allocator, phi);
    }
}

static void list_tenants(struct allocator *allocator)
{
    struct lowering *lowering = allocator->lowering;
    uint32_t count = lowering->function->insn_count;
    VECTOR_EXPECT(lowering->arena, allocator->tenants, count + count / 8);
    for (ir_ref value = 0; value < count; value++) {
        uint32_t registers = allocator->liveness->values[value].registers;
        struct legalized held = {.part = lowering->model->word, .parts = registers};
        if (is_held(allocator, value) && allocator->bank != BANK_INTEGER)
            held = legalize_type(lowering->model, ir_value_type(lowering->function, value));
        VECTOR_PUSH(lowering->arena, allocator->tenants,
                    is_held(allocator, value)
                        ? tenant_of(lowering, held.part, held.parts, registers)
                        : (struct tenant){0});
        allocator->webs[value] = value;
    }
    for (ir_ref value = 0; value < count; value++)
        if (is_held(allocator, value) && is_kept_phi(lowering, value))
            join_phi(allocator, value);
}

static void touch_for_phi(struct allocator *allocator, ir_ref phi)
{
    const struct lowering *lowering = allocator->lowering;
    const struct node *node = &lowering->nodes[phi];
    uint32_t loop = allocator->flow->blocks[node->block].loop;
    for (uint32_t at = 0; at < node->operand_count; at++) {
        uint32_t from = ir_phi_blocks(lowering->function, phi)[at];
        ir_ref input = is_rebuilt(lowering, node->operands[at])
                           ? IR_NONE
                           : web_of(allocator, node->operands[at]);
        if (!edge_is_live(lowering, from, node->block) || input == web_of(allocator, phi))
            continue;
        ir_ref end = lowering->function->blocks[from].end - 1;
        if (loop != IR_NONE && !flow_in_loop(allocator->flow, loop, from)) {
            if (input != IR_NONE)
                touch(allocator, from, (struct touch){input, end, loop, false});
            continue;
        }
        if (input != IR_NONE)
            touch(allocator, from, (struct touch){input, end, IR_NONE, false});
        if (region_of(allocator, from) == region_of(allocator, node->block))
            touch(allocator, from, (struct touch){web_of(allocator, phi), end, IR_NONE, true});
    }
}

static void list_value(struct allocator *allocator, ir_ref value)
{
    const struct lowering *lowering = allocator->lowering;
    const struct live_value *live = &allocator->liveness->values[value];
    for (uint32_t at = 0; at < live->segment_count; at++) {
        struct segment segment = allocator->liveness->segments.items[live->first_segment + at];
        VECTOR_PUSH(lowering->arena, region_of(allocator, segment.block)->stays,
                    (struct stay){web_of(allocator, value), IR_NONE, segment, IR_NONE});
    }
    uint32_t block = lowering->nodes[value].block;
    if (is_kept_phi(lowering, value))
        touch_for_phi(allocator, value);
    else
        touch(allocator, block,
              (struct touch){web_of(allocator, value),
                             MAX(value, lowering->function->blocks[block].first), IR_NONE, true});
}

static void list_values(struct allocator *allocator)
{
    const struct lowering *lowering = allocator->lowering;
    const struct analysis *analysis = lowering->analysis;
    const struct live_value *values = allocator->liveness->values;
    for (ir_ref insn = 0; insn < lowering->function->insn_count; insn++) {
        const struct insn_cost *cost = &analysis->insns[insn];
        if (is_held(allocator, insn))
            list_value(allocator, insn);
        for (uint32_t at = 0; values[insn].holder == insn && at < cost->input_count; at++) {
            ir_ref input = analysis->inputs.items[cost->first_input + at].value;
            if (is_held(allocator, values[input].holder))
                touch(allocator, lowering->nodes[insn].block,
                      (struct touch){web_of(allocator, input), insn, IR_NONE, false});
        }
    }
}

/* One that is hoisted is live in all of a loop. Elsewhere its block's first use has paid for it. */
static void list_constants(struct allocator *allocator)
{
    struct lowering *lowering = allocator->lowering;
    struct map numbers = {0};
    for (uint32_t at = lowering->shared.count; at-- > 0;) {
        const struct shared_use *use = &lowering->shared.items[at];
        uint32_t block = lowering->nodes[use->user].block;
        bool is_hoisted = allocator->flow->blocks[block].loop != IR_NONE;
        if (use->kind != SHARED_OPERAND || use->operand != IR_NONE || use->cost.throughput <= 0 ||
            use->in_float_register != (allocator->bank == BANK_FLOAT))
            continue;
        uint32_t *number =
            map_slot(lowering->arena, &numbers, is_hoisted ? use->key : hash_mix(use->key, block));
        bool is_new = *number == MAP_ABSENT;
        if (is_new) {
            *number = allocator->tenants.count;
            VECTOR_PUSH(lowering->arena, allocator->tenants,
                        (struct tenant){.load = MIN(use->cost.throughput, INT32_MAX),
                                        .registers = 1,
                                        .last_touch = use->user});
        }
        struct tenant *tenant = &allocator->tenants.items[*number];
        struct region *region = region_of(allocator, block);
        if (is_hoisted || !is_new)
            touch(allocator, block, (struct touch){*number, use->user, IR_NONE, false});
        if (is_hoisted)
            VECTOR_PUSH(lowering->arena, region->throughout, *number);
        else if (!is_new)
            VECTOR_PUSH(lowering->arena, region->stays,
                        (struct stay){*number,
                                      IR_NONE,
                                      {block, MIN(tenant->last_touch, use->user),
                                       MAX(tenant->last_touch, use->user)},
                                      IR_NONE});
        tenant->last_touch = use->user;
    }
}

/* Strength reduction's own registers. The accesses that have no named base take turns with them. */
static void list_unnamed(struct allocator *allocator, uint32_t loop)
{
    struct lowering *lowering = allocator->lowering;
    const struct flow_loop *facts = &allocator->flow->loops[loop];
    uint32_t first = allocator->tenants.count, count = lowering->loop_registers[loop], uses = 0;
    for (uint32_t at = 0; at < count; at++) {
        VECTOR_PUSH(lowering->arena, allocator->regions[loop].throughout, first + at);
        VECTOR_PUSH(lowering->arena, allocator->tenants,
                    tenant_of(lowering, lowering->model->word, 1, 1));
    }
    for (uint32_t at = 0; count && at < facts->block_count; at++) {
        const struct ir_block *block = &lowering->function->blocks[facts->blocks[at]];
        for (ir_ref insn = block->first; insn < block->end; insn++)
            if (lowering->nodes[insn].address && lowering->nodes[insn].address->base == IR_NONE)
                touch(allocator, facts->blocks[at],
                      (struct touch){first + uses++ % count, insn, IR_NONE, false});
    }
    uint32_t last = facts->latch == IR_NONE ? facts->header : facts->latch;
    for (; uses < count; uses++)
        touch(
            allocator, last,
            (struct touch){first + uses, lowering->function->blocks[last].end - 1, IR_NONE, false});
}

/* An instruction needs registers for its result, and a sequence of them one for a temporary. */
static void measure_room(struct allocator *allocator, uint32_t block)
{
    const struct lowering *lowering = allocator->lowering;
    const struct register_file *file = bank_file(lowering, allocator->bank);
    const struct ir_block *at = &lowering->function->blocks[block];
    VECTOR_PUSH(lowering->arena, region_of(allocator, block)->blocks, block);
    for (ir_ref insn = at->first; insn < at->end; insn++) {
        const struct node *node = &lowering->nodes[insn];
        int64_t insns = lowering->analysis->insns[insn].cost.insns;
        uint32_t result =
            is_held(allocator, insn) ? allocator->liveness->values[insn].registers : 0;
        int32_t own = insns ? (int32_t)MAX(result, 1U) + (result && insns > result) : 0;
        allocator->room[insn] = clobbers(node) && !node->calls_rarely ? (int32_t)file->saved
                                                                      : (int32_t)file->count - own;
    }
}

static bool has_room(struct allocator *allocator, struct segment at, uint32_t registers)
{
    for (ir_ref insn = at.from; insn < at.to; insn++)
        if (--allocator->budget < 0 || allocator->room[insn] < (int32_t)registers)
            return false;
    return true;
}

static void take_room(struct allocator *allocator, struct segment at, uint32_t registers)
{
    for (ir_ref insn = at.from; insn < at.to; insn++)
        allocator->room[insn] -= (int32_t)registers;
}

static double share_of(const struct allocator *allocator, uint32_t block, uint32_t loop)
{
    const struct flow *flow = allocator->flow;
    return (double)(loop == IR_NONE ? flow->blocks[block].share : flow->loops[loop].share) /
           FLOW_CERTAIN;
}

/* With a `loop`, the time is spent on the way into it. */
static void spend(struct allocator *allocator, uint32_t block, uint32_t loop, int64_t time)
{
    const struct flow *flow = allocator->flow;
    struct block_cost *blocks = allocator->lowering->analysis->blocks;
    if (loop == IR_NONE)
        blocks[block].traffic_time += time;
    else
        blocks[flow->blocks[flow->loops[loop].header].dominator].setup_time += time;
}

static struct tenant *enlist(struct allocator *allocator, uint32_t region, uint32_t number,
                             struct ranked *ranks, uint32_t *count)
{
    struct tenant *tenant = &allocator->tenants.items[number];
    if (tenant->region != region + 1) {
        *tenant = (struct tenant){tenant->load, tenant->store, tenant->registers,
                                  region + 1,   IR_NONE,       .last_touch = IR_NONE};
        ranks[(*count)++].tenant = number;
    }
    return tenant;
}

static int heaviest_first(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    return (a->tenant > b->tenant) - (a->tenant < b->tenant);
}

/* Returns how many tenants the region has. As in LLVM, what can be built again weighs half. */
static uint32_t rank_tenants(struct allocator *allocator, uint32_t number, struct ranked *ranks)
{
    const struct lowering *lowering = allocator->lowering;
    struct region *region = &allocator->regions[number];
    uint32_t count = 0, length = 0;
    for (uint32_t at = 0; at < region->blocks.count; at++) {
        const struct ir_block *block = &lowering->function->blocks[region->blocks.items[at]];
        length += block->end - block->first;
    }
    for (uint32_t at = 0; at < region->throughout.count; at++) {
        struct tenant *tenant =
            enlist(allocator, number, region->throughout.items[at], ranks, &count);
        tenant->throughout = true;
        tenant->length = length;
    }
    for (uint32_t at = 0; at < region->stays.count; at++) {
        struct stay *stay = &region->stays.items[at];
        struct tenant *tenant = enlist(allocator, number, stay->tenant, ranks, &count);
        stay->next = tenant->first_stay;
        tenant->first_stay = at;
        tenant->length += stay->at.to - stay->at.from;
    }
    for (uint32_t at = 0; at < region->touches.count; at++) {
        const struct touch *made = &region->touches.items[at];
        struct tenant *tenant = enlist(allocator, number, made->tenant, ranks, &count);
        double share = share_of(allocator, lowering->nodes[made->insn].block, made->entered);
        tenant->uses += share;
        tenant->traffic += share * (double)(made->writes ? tenant->store : tenant->load);
    }
    for (uint32_t at = 0; at < count; at++) {
        const struct tenant *tenant = &allocator->tenants.items[ranks[at].tenant];
        ranks[at].weight =
            tenant->uses / (tenant->length + SPILL_WEIGHT_LENGTH) * (tenant->store ? 1 : 0.5);
    }
    qsort(ranks, count, sizeof *ranks, heaviest_first);
    return count;
}

/* Returns the share of the region's runs in which the tenant lacks room. If it `settles`, it takes
 * the room that there is, and is reloaded after each place that has none. */
static double try_stay(struct allocator *allocator, const struct tenant *tenant,
                       const struct stay *stay, bool settles)
{
    bool fits = stay->loop == IR_NONE && has_room(allocator, stay->at, tenant->registers);
    if (settles && fits)
        take_room(allocator, stay->at, tenant->registers);
    else if (settles)
        spend(allocator, stay->at.block, stay->loop, tenant->load);
    return fits ? 0 : share_of(allocator, stay->at.block, stay->loop);
}

static double try_stays(struct allocator *allocator, const struct region *region,
                        const struct tenant *tenant, bool settles)
{
    double lacking = 0;
    for (uint32_t at = tenant->first_stay; at != IR_NONE; at = region->stays.items[at].next)
        lacking += try_stay(allocator, tenant, &region->stays.items[at], settles);
    for (uint32_t at = 0; tenant->throughout && at < region->blocks.count; at++) {
        uint32_t block = region->blocks.items[at];
        const struct ir_block *whole = &allocator->lowering->function->blocks[block];
        struct stay stay = {.at = {block, whole->first, whole->end}, .loop = IR_NONE};
        lacking += try_stay(allocator, tenant, &stay, settles);
        if (allocator->budget < 0)
            return tenant->uses + 1;
    }
    return lacking;
}

static bool comes_from_before(const struct allocator *allocator, uint32_t tenant, uint32_t loop)
{
    const struct lowering *lowering = allocator->lowering;
    return tenant < lowering->function->insn_count
               ? !flow_in_loop(allocator->flow, loop, lowering->nodes[tenant].block)
               : !allocator->tenants.items[tenant].store;
}

/* Tells the region around a loop what the loop expects of it. */
static void pass_outwards(struct allocator *allocator, uint32_t loop, uint32_t number)
{
    struct lowering *lowering = allocator->lowering;
    const struct flow_loop *facts = &allocator->flow->loops[loop];
    const struct tenant *tenant = &allocator->tenants.items[number];
    struct region *outer = &allocator->regions[region_number(allocator, facts->parent)];
    uint32_t before = allocator->flow->blocks[facts->header].dominator;
    bool is_lost = tenant->in_memory || tenant->is_split;
    if (!comes_from_before(allocator, number, loop)) {
        /* What the loop makes for itself is put away before it begins. */
        if (tenant->in_memory && tenant->throughout)
            spend(allocator, before, loop, tenant->store);
        return;
    }
    if (is_lost)
        VECTOR_PUSH(lowering->arena, outer->stays,
                    (struct stay){number, IR_NONE, {before, 0, 0}, loop});
    if (!tenant->in_memory && tenant->uses > 0)
        VECTOR_PUSH(
            lowering->arena, outer->touches,
            (struct touch){number, lowering->function->blocks[before].end - 1, loop, false});
    if (tenant->throughout && !is_lost && facts->parent != IR_NONE)
        VECTOR_PUSH(lowering->arena, outer->throughout, number);
}

static int in_running_order(const void *left, const void *right)
{
    const struct touch *a = left, *b = right;
    if (a->insn != b->insn)
        return a->insn < b->insn ? -1 : 1;
    if (a->writes != b->writes)
        return a->writes ? 1 : -1;
    if (a->tenant != b->tenant)
        return a->tenant < b->tenant ? -1 : 1;
    return (a->entered > b->entered) - (a->entered < b->entered);
}

/* What is in memory is stored as it is made, and loaded for each use that does not follow closely
 * on another with a register free in between. */
static void spend_on_touches(struct allocator *allocator, struct region *region)
{
    enum { CLOSE = 2 }; /* instructions */
    const struct node *nodes = allocator->lowering->nodes;
    if (region->touches.count)
        qsort(region->touches.items, region->touches.count, sizeof(struct touch), in_running_order);
    for (uint32_t at = 0; at < region->touches.count; at++) {
        const struct touch *made = &region->touches.items[at];
        struct tenant *tenant = &allocator->tenants.items[made->tenant];
        uint32_t block = nodes[made->insn].block;
        ir_ref last = tenant->last_touch;
        tenant->last_touch = made->insn;
        if (made->writes && (tenant->in_memory || tenant->is_split))
            spend(allocator, block, IR_NONE, tenant->store);
        if (made->writes || !tenant->in_memory || last == made->insn)
            continue;
        struct segment gap = {block, last + 1, made->insn};
        if (last != IR_NONE && nodes[last].block == block && made->insn - last <= CLOSE &&
            has_room(allocator, gap, tenant->registers))
            take_room(allocator, gap, tenant->registers);
        else
            spend(allocator, block, made->entered, tenant->load);
    }
}

static void allocate_region(struct allocator *allocator, uint32_t number, struct ranked *ranks)
{
    struct region *region = &allocator->regions[number];
    uint32_t count = rank_tenants(allocator, number, ranks);
    for (uint32_t at = 0; at < count; at++) {
        struct tenant *tenant = &allocator->tenants.items[ranks[at].tenant];
        double lacking = try_stays(allocator, region, tenant, false);
        tenant->in_memory =
            lacking > 0 && lacking * (double)(tenant->load + tenant->store) * (double)SPLIT_GAIN >=
                               tenant->traffic;
        tenant->is_split = lacking > 0 && !tenant->in_memory;
        if (!tenant->in_memory)
            try_stays(allocator, region, tenant, true);
        if (number < allocator->flow->loop_count)
            pass_outwards(allocator, number, ranks[at].tenant);
    }
    spend_on_touches(allocator, region);
}

static void allocate_bank(struct lowering *lowering, const struct liveness *liveness, unsigned bank)
{
    const struct flow *flow = lowering->flow;
    uint32_t count = lowering->function->insn_count;
    struct allocator allocator = {
        .lowering = lowering,
        .liveness = liveness,
        .flow = flow,
        .bank = bank,
        .webs = ARENA_RAW_ARRAY(lowering->arena, ir_ref, count),
        .regions = ARENA_ARRAY(lowering->arena, struct region, flow->loop_count + 1),
        .room = ARENA_ARRAY(lowering->arena, int32_t, count),
        .budget = (int64_t)count * POINTS_PER_INSN};
    list_tenants(&allocator);
    list_values(&allocator);
    list_constants(&allocator);
    for (uint32_t loop = 0; bank == BANK_INTEGER && loop < flow->loop_count; loop++)
        list_unnamed(&allocator, loop);
    for (uint32_t place = 0; place < flow->reachable_count; place++)
        measure_room(&allocator, flow->order[place]);
    struct ranked *ranks = ARENA_RAW_ARRAY(lowering->arena, struct ranked, allocator.tenants.count);
    for (uint32_t loop = flow->loop_count; loop-- > 0;)
        allocate_region(&allocator, loop, ranks);
    allocate_region(&allocator, flow->loop_count, ranks);
}

void time_register_traffic(struct lowering *lowering, const struct liveness *liveness)
{
    const struct target *target = lowering->model->target;
    if (!target->in_order || target->issue_width != 1 || target->wave_lanes)
        return;
    for (unsigned bank = 0; bank < BANKS; bank++) {
        const struct register_file *file = bank_file(lowering, bank);
        uint32_t constants = lowering->shared.count;
        if (file->count && liveness->peak[bank] &&
            (liveness->peak[bank] + constants + 1 > file->count ||
             liveness->call_peak[bank] + constants > file->saved))
            allocate_bank(lowering, liveness, bank);
    }
}
