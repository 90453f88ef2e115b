#include "model/overhead/allocation/webs.h"

#include "ir/intrinsic.h"
#include "model/lower/constants.h"

uint32_t leader_of(struct member *members, uint32_t value)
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

void join_members(struct allocator *allocator)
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

struct web *new_web(struct allocator *allocator, unsigned bank, uint32_t registers)
{
    VECTOR_PUSH(allocator->lowering->arena, allocator->webs,
                (struct web){.first_span = allocator->spans.count,
                             .only = IR_NONE,
                             .registers = (uint8_t)MIN(registers, MOST_REGISTERS),
                             .bank = (uint8_t)bank});
    return &allocator->webs.items[allocator->webs.count - 1];
}

void add_span(struct allocator *allocator, struct web *web, uint32_t from, uint32_t to)
{
    VECTOR_PUSH(allocator->lowering->arena, allocator->spans, (struct span){from, to});
    web->span_count++;
    web->length += to - from;
}

struct web *web_of(struct allocator *allocator, ir_ref value)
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
