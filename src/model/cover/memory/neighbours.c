/* Accesses to neighbouring places that become one instruction: a pair of registers, or one wider
 * access where narrow values are only copied. */
#include "ir/intrinsic.h"
#include "model/cover/cover.h"
#include "model/cover/memory/address.h"

enum { FARTHEST_NEIGHBOUR = 48 }; /* instructions */

/* Equal for accesses of one kind at one place, between the same two calls. */
static uint64_t place_key(const struct lowering *lowering, const struct plain_access *access,
                          int64_t distance)
{
    const struct node *node = &lowering->nodes[access->insn];
    uint64_t key = hash_mix(hash_pair(node->block, node->calls_before), access->address.base);
    key = hash_mix(hash_mix(key, access->address.stream), access->address.index);
    key = hash_mix(key, access->address.mode.scale_log2);
    key = hash_mix(hash_mix(key, node->what), type_key(node->type));
    return hash_mix(key, (uint64_t)access->address.offset + (uint64_t)distance);
}

/* Whether the later access can move up to the earlier one. */
static bool can_meet(const struct lowering *lowering, ir_ref first, ir_ref second)
{
    const struct ir_function *function = lowering->function;
    unsigned obstacles =
        function->insns[first].op == OP_STORE ? TRAIT_READS | TRAIT_WRITES : TRAIT_WRITES;
    if ((function->insns[first].flags | function->insns[second].flags) & IR_VOLATILE)
        return false;
    if (obstacles == TRAIT_WRITES &&
        lowering->nodes[first].writes_before == lowering->nodes[second].writes_before)
        return true;
    if (second - first > FARTHEST_NEIGHBOUR)
        return false;
    struct memory_location moved = {0};
    for (ir_ref insn = first + 1; insn < second; insn++) {
        enum opcode op = ir_op(function, insn);
        if (!insn_has(function, insn, obstacles) || op == OP_HINT)
            continue;
        if (!moved.size)
            moved = lowered_location(lowering, second);
        struct memory_location passed = lowered_location(lowering, insn);
        if ((moved.origin != passed.origin &&
             target_tends(lowering->model->target, TENDENCY_KEEPS_ACCESS_ORDER)) ||
            may_alias_late(function, &moved, &passed))
            return false;
    }
    return true;
}

bool can_pair(const struct lowering *lowering, ir_ref one, ir_ref other)
{
    return lowering->nodes[one].block == lowering->nodes[other].block &&
           can_meet(lowering, MIN(one, other), MAX(one, other));
}

static void join(struct lowering *lowering, struct plain_access *first, struct plain_access *second)
{
    settle(lowering, second->insn, RULE_PAIRED, first->insn);
    second->row = NULL;
}

static bool pair_up(struct lowering *lowering, struct plain_access *first,
                    struct plain_access *second)
{
    const struct node *node = &lowering->nodes[first->insn];
    enum idiom idiom = node->what == OP_STORE ? IDIOM_STORE_PAIR : IDIOM_LOAD_PAIR;
    const struct row *row = model_immediate_row(lowering->model, IDIOM_OPERATION(idiom), node->type,
                                                MIN(first->address.offset, second->address.offset),
                                                lowering->size_level);
    if (!row || row->size.insns != 1 || !first->row ||
        !can_meet(lowering, first->insn, second->insn))
        return false;
    ircost_cost cost = row_cost(row);
    charge_cost(lowering, first->insn, &cost, row, 1);
    count_habit(lowering, HABIT_PAIR, node->block, 1);
    first->row = NULL;
    join(lowering, first, second);
    return true;
}

/* A narrow load that is only stored, or such a store. */
static bool only_copies(const struct lowering *lowering, ir_ref access)
{
    const struct node *node = &lowering->nodes[access];
    ir_ref load = node->what == OP_STORE ? node->operands[0] : access;
    return node->type.bits < lowering->model->widest_integer && is_scalar_integer(node->type) &&
           ir_op(lowering->function, load) == OP_LOAD &&
           flow_user_count(lowering->flow, load) == 1 &&
           ir_op(lowering->function, flow_users(lowering->flow, load)[0]) == OP_STORE;
}

/* A run is cut into pieces whose sizes are powers of two, each paid for by its first access. */
static void extend_run(struct lowering *lowering, struct plain_access *first,
                       struct plain_access *second)
{
    uint32_t bits = lowering->nodes[second->insn].type.bits;
    second->before = first;
    second->run_bits = first->run_bits + bits;
    struct plain_access *head = second;
    for (uint32_t piece = 1; (second->run_bits / bits + 1) % (2 * piece) == 0; piece *= 2) {
        struct plain_access *later = head;
        for (uint32_t step = 0; step < piece; step++)
            head = head->before;
        if (later->row)
            join(lowering, head, later);
    }
}

static bool has_room(const struct lowering *lowering, const struct plain_access *first)
{
    return first->run_bits + 2U * lowering->nodes[first->insn].type.bits <=
           lowering->model->widest_integer;
}

/* The store of a load that is only copied, or the load of such a store. */
static ir_ref other_end(const struct lowering *lowering, ir_ref access)
{
    const struct node *node = &lowering->nodes[access];
    return node->what == OP_STORE ? node->operands[0] : flow_users(lowering->flow, access)[0];
}

/* Narrow copies become one where their loads and their stores lie in the same order. */
static bool widen(struct lowering *lowering, struct plain_access *first,
                  struct plain_access *second)
{
    if (!has_room(lowering, first) || !only_copies(lowering, first->insn) ||
        !only_copies(lowering, second->insn) || !allows_unaligned(lowering->model))
        return false;
    ir_ref a = other_end(lowering, first->insn), b = other_end(lowering, second->insn);
    /* A store that would end a piece needs its load to have ended one. */
    if (ir_op(lowering->function, b) == OP_LOAD &&
        lowering->analysis->insns[b].rule != RULE_PAIRED &&
        first->run_bits / lowering->nodes[b].type.bits % 2 == 0)
        return false;
    struct memory_location from = lowered_location(lowering, a), to = lowered_location(lowering, b);
    if (from.origin != to.origin ||
        wrapping_add(from.offset, second->address.offset) !=
            wrapping_add(to.offset, first->address.offset) ||
        !can_meet(lowering, first->insn, second->insn) || !can_pair(lowering, a, b))
        return false;
    extend_run(lowering, first, second);
    return true;
}

/* Zeros make a wider zero. Other constants may make one that is dearer than both, which a loop
 * does not pay for. */
static bool join_constants(struct lowering *lowering, struct plain_access *first,
                           struct plain_access *second)
{
    const struct model *model = lowering->model;
    const struct node *a = &lowering->nodes[first->insn], *b = &lowering->nodes[second->insn];
    uint32_t bits = 2U * b->type.bits;
    int64_t x, y;
    if (!first->stores_constant || !second->stores_constant || !has_room(lowering, first) ||
        !known_value(lowering, a->operands[0], &x) || !known_value(lowering, b->operands[0], &y) ||
        !can_meet(lowering, first->insn, second->insn))
        return false;
    ir_ref lower = first->address.offset < second->address.offset ? first->insn : second->insn;
    bool aligned = 8U << MIN(lowering->function->insns[lower].align_log2, 3) >= bits;
    if (((x || y) && lowering->flow->blocks[a->block].loop == IR_NONE) ||
        !(aligned || allows_unaligned(model)))
        return false;
    extend_run(lowering, first, second);
    return true;
}

static bool may_have_neighbour(const struct lowering *lowering, const struct plain_access *access)
{
    const struct address_mode mode = access->address.mode;
    return mode.update == UPDATE_NONE && mode.base <= BASE_FRAME &&
           (access->stores_constant || (mode.index == INDEX_NONE && has_pairs(lowering->model)) ||
            only_copies(lowering, access->insn));
}

static void find_neighbour(struct lowering *lowering, struct map *places, uint32_t at)
{
    struct plain_access *access = &lowering->accesses.items[at];
    const struct node *node = &lowering->nodes[access->insn];
    int64_t size = (int64_t)(total_bits(node->type) / 8);
    for (int64_t side = -1; side <= 1; side += 2) {
        uint32_t found = map_get(places, place_key(lowering, access, side * size));
        if (found == MAP_ABSENT)
            continue;
        struct plain_access *earlier = &lowering->accesses.items[found];
        if (join_constants(lowering, earlier, access) || widen(lowering, earlier, access))
            break;
        if (access->address.mode.index == INDEX_NONE && pair_up(lowering, earlier, access))
            return;
    }
    *map_slot(lowering->arena, places, place_key(lowering, access, 0)) = at;
}

void charge_accesses(struct lowering *lowering)
{
    struct map places = {0};
    for (uint32_t at = lowering->accesses.count; at-- > 0;) /* in program order */
        if (may_have_neighbour(lowering, &lowering->accesses.items[at]))
            find_neighbour(lowering, &places, at);
    for (uint32_t at = 0; at < lowering->accesses.count; at++) {
        const struct plain_access *access = &lowering->accesses.items[at];
        if (access->row) {
            ircost_cost cost = row_cost(access->row);
            /* An instruction that has its longest form already does not grow. */
            cost.bytes =
                MIN(cost.bytes + access->extra_bytes, MAX(cost.bytes, lowering->model->long_form));
            charge_cost(lowering, access->insn, &cost, access->row, 1);
        }
    }
}
