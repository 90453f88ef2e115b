/* Blocks that end with the same code and go to the same place keep one copy of it. Error paths,
 * which call one routine with different arguments, are the usual case. */
#include "model/lower/constants.h"
#include "model/lower/symbols.h"
#include "model/overhead/overheads.h"
#include "model/price/habit.h"

enum { LONGEST_TAIL = 32 };
enum { MOST_CALLS = 2 }; /* in a tail; what outlives more is seldom in the same registers */

struct cursor {
    ir_ref insn, first;
};

static bool step_back(const struct lowering *lowering, struct cursor *cursor)
{
    while (cursor->insn > cursor->first)
        if (lowering->analysis->insns[--cursor->insn].cost.insns ||
            lowering->analysis->insns[cursor->insn].rule == RULE_PAIRED)
            return true;
    return false;
}

/* The back end compares registers. It may choose them alike for different values, unless those
 * come from further up, and so are likely to be live together. */
static uint64_t register_name(const struct lowering *lowering, ir_ref value, uint32_t block)
{
    return ir_is_constant(value) || lowering->nodes[value].block != block ? value + UINT64_C(1) : 0;
}

static uint64_t signature(const struct lowering *lowering, ir_ref insn)
{
    const struct ir_function *function = lowering->function;
    const struct node *node = &lowering->nodes[insn];
    uint64_t hash = hash_mix(hash_pair(node->what, type_key(node->type)), node->variant);
    if (node->what == OP_BR && ir_op(function, node->operands[0]) == OP_ICMP)
        return signature(lowering, node->operands[0]);
    if (node->what == OP_CALL)
        return hash_mix(hash, ir_is_constant(ir_call(function, insn)->callee)
                                  ? ir_call(function, insn)->callee
                                  : 0);
    for (uint32_t i = 0; i < MIN(node->operand_count, 3U); i++) {
        ir_ref operand = node->operands[i];
        if (ir_op(function, operand) == OP_GEP) {
            const struct node *gep = &lowering->nodes[operand];
            hash = hash_mix(hash, register_name(lowering, gep->operands[0], node->block));
            operand = gep->operands[gep->operand_count - 1];
        }
        hash = hash_mix(hash, register_name(lowering, operand, node->block));
    }
    return hash;
}

static struct cursor tail_of(const struct lowering *lowering, uint32_t block)
{
    const struct ir_block *at = &lowering->function->blocks[block];
    return (struct cursor){at->end - (lowering->nodes[at->end - 1].what != OP_BR), at->first};
}

/* What two blocks have in common at their ends. */
struct common_tail {
    int64_t insns;
    int64_t bytes;
    bool is_all; /* of the block */
};

static int64_t argument_bytes(const struct lowering *lowering, ir_ref value, int64_t move)
{
    const struct ir_module *module = lowering->function->module;
    int64_t bits = 0;
    if (known_value(lowering, value, &bits))
        return price_constant(lowering->model,
                              integer_type(MIN(32U, lowering->model->widest_integer)),
                              sign_extend((uint64_t)bits, 32), lowering->size_level)
            .cost.bytes;
    if (!ir_is_constant(value))
        return move;
    const struct ir_global *global = ir_global_of(module, ir_strip_offsets(module, value, &bits));
    return price_idiom(lowering, symbol_idiom(module, global)).cost.bytes;
}

/* A symbol whose two halves are tied by a label is spelled differently each time. */
static bool is_labelled(const struct lowering *lowering, ir_ref value)
{
    const struct ir_module *module = lowering->function->module;
    return target_tends(lowering->model->target, TENDENCY_LABELS_SYMBOLS) &&
           module->position_independent && ir_is_constant(value) &&
           ir_global_of(module, ir_strip_offsets(module, value, &(int64_t){0}));
}

/* Constants are set before the moves from registers, so a move that differs leaves nothing to
 * merge. Returns whether all arguments are shared, since otherwise the tail ends there. */
static bool share_arguments(const struct lowering *lowering, const struct node *a,
                            const struct node *b, int64_t move, struct common_tail *tail)
{
    bool whole = true;
    int64_t count = 0, bytes = 0;
    for (uint32_t i = 0; i < MIN(a->operand_count, b->operand_count); i++) {
        ir_ref ours = a->operands[i], theirs = b->operands[i];
        bool constant = ir_is_constant(ours) || ir_is_constant(theirs);
        if (ours == theirs && !is_labelled(lowering, ours)) {
            count++;
            bytes += argument_bytes(lowering, ours, move);
        } else if (constant) {
            whole = false;
        } else if (lowering->nodes[ours].block != a->block ||
                   lowering->nodes[theirs].block != b->block) {
            return false;
        }
    }
    tail->insns += count;
    tail->bytes += bytes;
    return whole;
}

static struct common_tail compare_tails(const struct lowering *lowering, uint32_t block,
                                        uint32_t kept, int64_t move)
{
    struct cursor ours = tail_of(lowering, block), theirs = tail_of(lowering, kept);
    struct common_tail tail = {0};
    bool whole = true;
    for (unsigned length = 0, calls = 0; whole && length < LONGEST_TAIL; length++) {
        tail.is_all = !step_back(lowering, &ours);
        if (tail.is_all || !step_back(lowering, &theirs) ||
            signature(lowering, ours.insn) != signature(lowering, theirs.insn))
            break;
        const struct node *node = &lowering->nodes[ours.insn];
        if (node->calls && calls++ == MOST_CALLS)
            break;
        tail.insns += lowering->analysis->insns[ours.insn].cost.insns;
        tail.bytes += lowering->analysis->insns[ours.insn].cost.bytes;
        if (node->calls)
            whole = share_arguments(lowering, node, &lowering->nodes[theirs.insn], move, &tail);
        else
            whole = !node->operand_count || !is_labelled(lowering, node->operands[0]);
    }
    return tail;
}

/* Merges with the best of the latest blocks that end alike. An occasion is a move's bytes. */
static void merge(struct lowering *lowering, uint32_t block, const uint32_t *earlier)
{
    enum { MOST_COMPARED = 6 };
    enum { SHORTEST_MERGE = 2 }; /* instructions; see bench/tune.py */
    int64_t move =
        MAX(price_operation(lowering->model, &(struct request){.what = IDIOM_OPERATION(IDIOM_MOVE),
                                                               .type = lowering->model->word})
                .cost.bytes,
            1);
    struct common_tail best = {0};
    for (uint32_t other = earlier[block], count = 0; other != MAP_ABSENT && count < MOST_COMPARED;
         other = earlier[other], count++) {
        struct common_tail tail = compare_tails(lowering, block, other, move);
        if (tail.bytes > best.bytes)
            best = tail;
    }
    const struct ir_block *at = &lowering->function->blocks[block];
    if (best.is_all && !at->successor_count && best.insns &&
        ir_op(lowering->function, at->first) != OP_LANDINGPAD) {
        charge_rare_overhead(
            lowering, OVERHEAD_TAILS, block,
            &(ircost_cost){.insns = -best.insns, .bytes = -best.bytes, .source = IRCOST_COMPOSED},
            0);
        return;
    }
    /* A block that went nowhere has no jump to turn, and needs one. Nor has one that branches. */
    if (at->successor_count == 2
            ? !best.is_all
            : best.insns < SHORTEST_MERGE + (!at->successor_count && !lowering->size_level))
        return;
    count_habit_share(lowering, HABIT_COMMON_TAIL, block, ONE_OCCASION * best.bytes / move);
}

/* Then no other block can end as it does. */
static bool has_own_successor(const struct lowering *lowering, uint32_t block)
{
    const struct ir_block *at = &lowering->function->blocks[block];
    for (uint32_t edge = 0; !lowering->blocks[block].leaves && edge < at->successor_count; edge++)
        if (lowering->flow->blocks[at->successors[edge]].predecessor_count == 1)
            return true;
    return false;
}

void charge_common_tails(struct lowering *lowering)
{
    const struct ir_function *function = lowering->function;
    struct map tails = {0};
    uint32_t *earlier = ARENA_RAW_ARRAY(lowering->arena, uint32_t, function->block_count);
    for (uint32_t block = 0; block < function->block_count; block++) {
        const struct ir_block *at = &function->blocks[block];
        struct cursor cursor = tail_of(lowering, block);
        bool tests_once =
            lowering->nodes[at->end - 1].what == OP_BR && lowering->blocks[block].branches == 1;
        if (!lowering->blocks[block].live || (at->successor_count > 1 && !tests_once) ||
            has_own_successor(lowering, block) || !step_back(lowering, &cursor))
            continue;
        bool goes_on = at->successor_count && !lowering->blocks[block].leaves;
        uint64_t key =
            hash_mix(signature(lowering, cursor.insn), goes_on ? at->successors[0] : IR_NONE);
        if (at->successor_count == 2)
            key = hash_mix(key, at->successors[1]);
        uint32_t *last = map_slot(lowering->arena, &tails, key);
        earlier[block] = *last;
        if (*last != MAP_ABSENT)
            merge(lowering, block, earlier);
        *last = block;
    }
}
