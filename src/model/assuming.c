#include "model/assuming.h"

#include "ir/build.h"

enum { MOST_MEMBERS = 32, FARTHEST = 3, MOST_FOLLOWED_USERS = 8 };

/* The copy has an entry for what other blocks compute, the instruction's block, a block for each
 * successor, and an exit that uses whatever the rest of the function does. */
enum { ENTRY_BLOCK, OWN_BLOCK, FIRST_SUCCESSOR };

struct neighbourhood {
    struct arena *arena;
    const struct analysis *analysis;
    const struct ir_function *function;
    struct assumed_operands assumed;
    uint32_t block;
    uint32_t count;
    ir_ref members[MOST_MEMBERS];
    struct map distances; /* of the members */
    struct map copies;    /* of those, and of the values that become arguments */
    struct ir_builder *builder;
};

struct assumed_operands present_operands(struct arena *arena, const struct ir_function *function,
                                         ir_ref insn)
{
    const struct ir_insn *at = &function->insns[insn];
    ir_ref *operands = ARENA_ARRAY(arena, ir_ref, at->operand_count);
    for (uint32_t i = 0; i < at->operand_count; i++)
        operands[i] = ir_operands(function, insn)[i];
    return (struct assumed_operands){
        insn, operands, ir_has_call(at->op) ? ir_call(function, insn)->callee : IR_NONE};
}

static const ir_ref *operands_of(const struct neighbourhood *near, ir_ref insn)
{
    return insn == near->assumed.insn ? near->assumed.operands : ir_operands(near->function, insn);
}

static ir_ref callee_of(const struct neighbourhood *near, ir_ref insn)
{
    if (insn == near->assumed.insn)
        return near->assumed.callee;
    return ir_has_call(ir_op(near->function, insn)) ? ir_call(near->function, insn)->callee
                                                    : IR_NONE;
}

static bool is_member(const struct neighbourhood *near, ir_ref insn)
{
    return map_get(&near->distances, insn) != MAP_ABSENT;
}

/* Selection goes block by block, but for addresses, which are taken to their users. */
static bool may_join(const struct neighbourhood *near, ir_ref value)
{
    enum opcode op = ir_op(near->function, value);
    if (op == OP_COUNT || op == OP_ARGUMENT || op == OP_PHI || op == OP_LANDINGPAD)
        return false;
    if (op == OP_ALLOCA)
        return !is_dynamic_alloca(near->function, value);
    if (near->function->insns[value].block == near->block)
        return op == OP_BR || op == OP_RET || !opcode_has(op, TRAIT_ENDS_BLOCK);
    const struct flow *flow = near->analysis->flow;
    return op == OP_GEP && flow_dominates(flow, near->function->insns[value].block, near->block);
}

static void join(struct neighbourhood *near, ir_ref value, uint32_t distance)
{
    if (near->count == MOST_MEMBERS || is_member(near, value))
        return;
    near->members[near->count++] = value;
    *map_slot(near->arena, &near->distances, value) = distance;
}

static void gather(struct neighbourhood *near)
{
    const struct flow *flow = near->analysis->flow;
    join(near, near->assumed.insn, 0);
    for (uint32_t next = 0; next < near->count; next++) {
        ir_ref member = near->members[next];
        uint32_t distance = map_get(&near->distances, member) + 1;
        if (distance > FARTHEST)
            break;
        for (uint32_t i = 0; i < near->function->insns[member].operand_count; i++)
            if (may_join(near, operands_of(near, member)[i]))
                join(near, operands_of(near, member)[i], distance);
        uint32_t users = flow_user_count(flow, member);
        for (uint32_t i = 0; users <= MOST_FOLLOWED_USERS && i < users; i++) {
            ir_ref user = flow_users(flow, member)[i];
            if (near->function->insns[user].block == near->block && may_join(near, user))
                join(near, user, distance);
        }
    }
}

static uint64_t place_of(const struct neighbourhood *near, ir_ref insn)
{
    const struct flow_block *block =
        &near->analysis->flow->blocks[near->function->insns[insn].block];
    return (uint64_t)block->order << 32 | insn;
}

/* So that each comes after its operands. */
static void sort_members(struct neighbourhood *near)
{
    for (uint32_t sorted = 1; sorted < near->count; sorted++) {
        ir_ref member = near->members[sorted];
        uint32_t at = sorted;
        for (; at && place_of(near, near->members[at - 1]) > place_of(near, member); at--)
            near->members[at] = near->members[at - 1];
        near->members[at] = member;
    }
}

static void make_argument(struct neighbourhood *near, ir_ref value)
{
    if (ir_is_constant(value) || is_member(near, value) ||
        map_get(&near->copies, value) != MAP_ABSENT)
        return;
    ir_ref argument = build_argument(near->builder, near->function->insns[value].type);
    if (value < near->function->argument_count)
        near->builder->parameters.items[argument] = near->function->parameters[value];
    *map_slot(near->arena, &near->copies, value) = argument;
}

static ir_ref copy_of(const struct neighbourhood *near, ir_ref value)
{
    return ir_is_constant(value) ? value : map_get(&near->copies, value);
}

static void copy_member(struct neighbourhood *near, ir_ref member)
{
    struct ir_builder *builder = near->builder;
    ir_ref copy = build_copy(builder, near->function, member);
    for (uint32_t i = 0; i < near->function->insns[member].operand_count; i++)
        built_operands(builder, copy)[i] = copy_of(near, operands_of(near, member)[i]);
    if (callee_of(near, member) != IR_NONE)
        builder->calls.items[builder->insns.items[copy].detail].callee =
            copy_of(near, callee_of(near, member));
    *map_slot(near->arena, &near->copies, member) = copy;
}

static void jump_to(struct ir_builder *builder, uint32_t block)
{
    build_insn(builder, (struct ir_insn){.op = OP_JUMP}, NULL);
    build_end_block(builder, &block, 1);
}

/* Returns how many successors the copy of the block has. */
static uint32_t end_own_block(struct neighbourhood *near)
{
    const struct ir_block *block = &near->function->blocks[near->block];
    if (!is_member(near, block->end - 1)) {
        jump_to(near->builder, FIRST_SUCCESSOR);
        return 1;
    }
    uint32_t *successors = ARENA_ARRAY(near->arena, uint32_t, block->successor_count);
    struct map numbers = {0};
    for (uint32_t i = 0; i < block->successor_count; i++) {
        uint32_t *number = map_slot(near->arena, &numbers, block->successors[i]);
        if (*number == MAP_ABSENT)
            *number = FIRST_SUCCESSOR + numbers.count - 1;
        successors[i] = *number;
    }
    build_end_block(near->builder, successors, block->successor_count);
    near->builder->blocks.items[OWN_BLOCK].weights = block->weights;
    return numbers.count;
}

static bool is_used_beyond(const struct neighbourhood *near, ir_ref value)
{
    const struct flow *flow = near->analysis->flow;
    if (flow_user_count(flow, value) > MOST_MEMBERS)
        return true;
    for (uint32_t i = 0; i < flow_user_count(flow, value); i++)
        if (!is_member(near, flow_users(flow, value)[i]))
            return true;
    return false;
}

/* A resume keeps any number of operands alive, and folds none of them. */
static void build_exit(struct neighbourhood *near)
{
    ir_ref used[MOST_MEMBERS];
    struct ir_insn exit = {.op = OP_RESUME};
    for (uint32_t i = 0; i < near->count; i++)
        if (is_used_beyond(near, near->members[i]))
            used[exit.operand_count++] = copy_of(near, near->members[i]);
    build_insn(near->builder, exit, used);
    build_end_block(near->builder, NULL, 0);
}

static const struct ir_function *copy_neighbourhood(struct neighbourhood *near, uint32_t truth_type)
{
    /* Nothing is added to the module, so the store needs no index of it. */
    struct ir_store *store = ARENA_NEW(near->arena, struct ir_store);
    store->module = *near->function->module;
    struct ir_builder *builder = near->builder = build_begin(near->arena, store, near->function);
    for (const ir_ref *member = near->members; member < near->members + near->count; member++) {
        for (uint32_t i = 0; i < near->function->insns[*member].operand_count; i++)
            make_argument(near, operands_of(near, *member)[i]);
        make_argument(near, callee_of(near, *member));
    }
    ir_ref goes_on = build_argument(builder, truth_type);
    uint32_t next = 0;
    for (; near->function->insns[near->members[next]].block != near->block; next++)
        copy_member(near, near->members[next]);
    for (uint32_t i = next; i < near->count; i++) /* these must stay in the entry */
        if (ir_op(near->function, near->members[i]) == OP_ALLOCA &&
            !is_dynamic_alloca(near->function, near->members[i]))
            copy_member(near, near->members[i]);
    jump_to(builder, OWN_BLOCK);
    for (; next < near->count; next++)
        if (map_get(&near->copies, near->members[next]) == MAP_ABSENT)
            copy_member(near, near->members[next]);
    uint32_t latch = FIRST_SUCCESSOR + end_own_block(near);
    while (builder->blocks.count < latch)
        jump_to(builder, latch);
    if (near->analysis->flow->blocks[near->block].loop != IR_NONE) {
        build_insn(builder, (struct ir_insn){.op = OP_BR, .operand_count = 1}, &goes_on);
        build_end_block(builder, (uint32_t[]){OWN_BLOCK, latch + 1}, 2);
    }
    build_exit(near);
    return build_view(builder);
}

static bool changes_nothing(const struct ir_function *function, struct assumed_operands assumed)
{
    const struct ir_insn *insn = &function->insns[assumed.insn];
    for (uint32_t i = 0; i < insn->operand_count; i++)
        if (assumed.operands[i] != ir_operands(function, assumed.insn)[i])
            return false;
    return !ir_has_call(insn->op) || assumed.callee == ir_call(function, assumed.insn)->callee;
}

ircost_cost price_assuming(struct arena *arena, const struct analysis *analysis,
                           struct assumed_operands assumed, uint32_t truth_type)
{
    const struct ir_function *function = analysis->function;
    const struct insn_cost *present = &analysis->insns[assumed.insn];
    uint32_t block = function->insns[assumed.insn].block;
    /* What a phi's operands need is an overhead, and not its own. */
    if (changes_nothing(function, assumed) || ir_op(function, assumed.insn) == OP_PHI ||
        analysis->flow->blocks[block].order == IR_NONE)
        return present->cost;
    struct neighbourhood near = {.arena = arena,
                                 .analysis = analysis,
                                 .function = function,
                                 .assumed = assumed,
                                 .block = block};
    gather(&near);
    sort_members(&near);
    const struct ir_function *copy = copy_neighbourhood(&near, truth_type);
    return analyze_function(arena, analysis->model, copy)->insns[copy_of(&near, assumed.insn)].cost;
}
