#include "model/overhead/allocation/choice.h"

#include "ir/intrinsic.h"

#include <float.h>

void add_hint(struct web *web, register_set wanted)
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

bool take_hint(struct allocator *allocator, struct web *web)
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
        choose_registers(allocator, &allocator->webs.items[evicted.items[at]], depth + 1);
}

static register_set first_free(const struct allocator *allocator, register_set free)
{
    register_set early = allocator->saves_early ? free & allocator->shorts : 0;
    return lowest(early ? early : free & (allocator->scratch | allocator->saved));
}

void choose_registers(struct allocator *allocator, struct web *web, unsigned depth)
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
