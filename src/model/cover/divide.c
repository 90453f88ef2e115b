/* Divisions that differ from their rows: an exact one, a remainder beside its quotient, and one by
 * a constant whose reciprocal is too long. */
#include "model/cover/cover.h"
#include "model/price/legalize.h"

/* With no remainder, a constant divisor's even part is a shift and its odd part a multiplication by
 * the inverse. */
static bool divide_exactly(struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    int64_t divisor;
    if (!(lowering->function->insns[insn].flags & IR_EXACT) || node->type.bits > 64 ||
        !known_value(lowering, node->operands[1], &divisor) || !divisor)
        return false;
    int shift = __builtin_ctzll((uint64_t)divisor);
    uint64_t odd = (uint64_t)(divisor >> shift), inverse = odd;
    /* Each of Newton's steps doubles the bits that are right. */
    for (unsigned bits = 3; bits < 64; bits *= 2)
        inverse *= 2 - odd * inverse;
    ir_ref value = node->operands[0];
    if (shift)
        value = new_term(lowering, insn, node->what == OP_SDIV ? OP_ASHR : OP_LSHR, node->type,
                         value, new_constant_term(lowering, node->type, shift));
    if (odd != 1)
        value = new_term(lowering, insn, OP_MUL, node->type, value,
                         new_constant_term(lowering, node->type, (int64_t)inverse));
    use_operand(lowering, insn, value, 0);
    return true;
}

/* The division in the same block that has this remainder's operands; or IR_NONE. */
static ir_ref find_quotient(const struct lowering *lowering, ir_ref remainder)
{
    enum { MOST_USERS = 32 };
    const struct node *node = &lowering->nodes[remainder];
    ir_ref dividend = node->operands[0];
    if (ir_is_constant(dividend))
        return IR_NONE;
    for (uint32_t i = 0; i < MIN(flow_user_count(lowering->flow, dividend), MOST_USERS); i++) {
        ir_ref user = flow_users(lowering->flow, dividend)[i];
        const struct node *other = &lowering->nodes[user];
        if (other->what == (node->what == OP_UREM ? OP_UDIV : OP_SDIV) && !other->known &&
            other->same_as == IR_NONE && other->block == node->block &&
            other->operands[0] == dividend && other->operands[1] == node->operands[1] &&
            (other->needed || !other->settled))
            return user;
    }
    return IR_NONE;
}

/* The remainder pays only what its row adds to the quotient's, which on some targets is nothing. */
static bool share_quotient(struct lowering *lowering, ir_ref remainder)
{
    ir_ref quotient = find_quotient(lowering, remainder);
    if (quotient == IR_NONE)
        return false;
    struct request request = plain_request(lowering, remainder);
    request.has_immediate =
        known_value(lowering, lowering->nodes[remainder].operands[1], &request.immediate);
    struct quote whole = price_operation(lowering->model, &request);
    request.what = lowering->nodes[quotient].what;
    struct quote shared = price_operation(lowering->model, &request);
    if (whole.calls || !source_has_price(whole.cost.source))
        return false;
    const struct node *node = &lowering->nodes[remainder];
    if (request.has_immediate && !is_power_of_two(request.immediate) && !node->type.lanes &&
        node->type.bits <= lowering->model->widest_integer &&
        whole.cost.insns > shared.cost.insns) {
        /* The quotient may come later in the block, so the dividend stands for it, after its time.
         */
        ir_ref dividend = node->operands[0];
        ir_ref late = new_term(lowering, remainder, OP_ARGUMENT, node->type, IR_NONE, IR_NONE);
        ir_ref product = new_term(lowering, remainder, OP_MUL, node->type, late, node->operands[1]);
        cover_operation(lowering, remainder,
                        new_term(lowering, remainder, OP_SUB, node->type, late, product), 0);
        lowering->nodes[quotient].needed = true;
        add_input(lowering, remainder, dividend, add_latency(0, whole.cost.latency));
        return true;
    }
    ircost_cost rest = {.insns = MAX(whole.cost.insns - shared.cost.insns, 0),
                        .bytes = MAX(whole.cost.bytes - shared.cost.bytes, 0),
                        .latency = MAX(whole.cost.latency - shared.cost.latency, 0),
                        .throughput = MAX(whole.cost.throughput - shared.cost.throughput, 0),
                        .source = worse_source(whole.cost.source, IRCOST_COMPOSED)};
    charge_cost(lowering, remainder, &rest, NULL, 0);
    lowering->nodes[quotient].needed = true;
    add_input(lowering, remainder, lowering->nodes[remainder].operands[0],
              add_latency(0, whole.cost.latency));
    return true;
}

/* Whether the reciprocal of an odd divisor takes one bit more than a register has. It does unless
 * rounding 2^p up to a multiple of the divisor, at the largest p that fits, adds little enough. */
static bool needs_long_reciprocal(uint64_t divisor, uint32_t bits)
{
    uint64_t top_bit = round_up_to_pow2((uint32_t)divisor) / 2, rest = top_bit;
    for (uint32_t power = 0; power < bits; power++)
        rest = 2 * rest % divisor;
    return divisor - rest > top_bit;
}

enum { LONG_RECIPROCAL = 7, SHORT_RECIPROCAL = 10 }; /* divisors that have rows of their own */

/* Without a sign, such a divisor costs what 7 costs beyond 10. An even one, such as 100, needs only
 * a shift beforehand, which its row may have already. */
static ircost_cost unsigned_fix(const struct lowering *lowering, struct value_type type,
                                int64_t divisor)
{
    const struct model *model = lowering->model;
    const struct row *own =
        model_immediate_row(model, OP_UDIV, type, divisor, lowering->size_level);
    const struct row *usual =
        model_immediate_row(model, OP_UDIV, type, SHORT_RECIPROCAL, lowering->size_level);
    const struct row *longer =
        model_immediate_row(model, OP_UDIV, type, LONG_RECIPROCAL, lowering->size_level);
    if (!own || !usual || !longer || longer->size.insns <= usual->size.insns)
        return (ircost_cost){0};
    if (divisor % 2)
        return cost_beyond(longer, row_cost(usual));
    const struct row *shift = model_immediate_row(model, OP_LSHR, type, 1, SIZE_NORMAL);
    return shift && own->size.insns <= usual->size.insns ? row_cost(shift) : (ircost_cost){0};
}

/* With a sign, the reciprocal looks negative, and the dividend is added to make up for that. The
 * rows of divisors up to 16 bits were probed with ones that need no such sum. */
static ircost_cost signed_fix(const struct lowering *lowering, struct value_type type,
                              int64_t divisor)
{
    enum { LEAST_STEPS = 3 }; /* a product, a shift and the sign */
    const struct model *model = lowering->model;
    const struct row *own =
        model_immediate_row(model, OP_SDIV, type, divisor, lowering->size_level);
    if (!own || own->size.insns < LEAST_STEPS || divisor > UINT16_MAX)
        return (ircost_cost){0};
    bool by_lane = type.bits == 64 && type.lanes && own->size.insns > LEAST_STEPS * type.lanes;
    const struct row *add = model_row(model, OP_ADD, by_lane ? lane_type(type) : type, NO_TYPE);
    if (!add)
        return (ircost_cost){0};
    ircost_cost each = row_cost(add), all = cost_times(&each, by_lane ? type.lanes : 1);
    all.latency = each.latency;
    return all;
}

static void add_reciprocal_fix(struct lowering *lowering, ir_ref insn)
{
    const struct model *model = lowering->model;
    const struct node *node = &lowering->nodes[insn];
    bool is_signed = node->what == OP_SDIV || node->what == OP_SREM;
    int64_t divisor;
    if (node->calls || node->type.bits > model->widest_integer ||
        lowering->size_level == SIZE_MINSIZE ||
        !known_value(lowering, node->operands[1], &divisor) || divisor <= LONG_RECIPROCAL ||
        divisor > INT32_MAX || is_power_of_two(divisor) ||
        !needs_long_reciprocal((uint64_t)divisor, MIN(node->type.bits, 64U) - is_signed))
        return;
    struct legalized held = legalize_type(model, node->type);
    bool splits = held.action == LEGALIZE_SPLIT;
    struct value_type type = splits ? held.part : node->type;
    ircost_cost each =
        is_signed ? signed_fix(lowering, type, divisor) : unsigned_fix(lowering, type, divisor);
    if (!each.insns)
        return;
    ircost_cost more = cost_times(&each, splits ? held.parts : 1);
    more.latency = each.latency;
    charge_cost(lowering, insn, &more, model_row(model, OP_ADD, type, NO_TYPE),
                (uint32_t)more.insns);
    const struct insn_cost *cost = &lowering->analysis->insns[insn];
    for (uint32_t input = 0; input < cost->input_count; input++) {
        uint32_t *latency = &lowering->analysis->inputs.items[cost->first_input + input].latency;
        *latency = add_latency(*latency, more.latency);
    }
}

/* A routine that gives both hands the remainder back behind the quotient. */
static void move_remainder(struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    if (!node->calls || (node->what != OP_UREM && node->what != OP_SREM) || node->copies ||
        node->type.bits > 64 || !target_tends(lowering->model->target, TENDENCY_SECOND_REMAINDER) ||
        lowering->nodes[flow_users(lowering->flow, insn)[0]].what != OP_RET)
        return;
    const struct row *move =
        model_row(lowering->model, IDIOM_OPERATION(IDIOM_MOVE), lowering->model->word, NO_TYPE);
    if (move)
        charge_row(lowering, insn, move, legalize_type(lowering->model, node->type).parts);
}

enum cost_rule cover_division(struct lowering *lowering, ir_ref insn)
{
    operation what = lowering->nodes[insn].what;
    if (what == OP_UDIV || what == OP_SDIV ? divide_exactly(lowering, insn)
                                           : share_quotient(lowering, insn))
        return RULE_PATTERN;
    /* The back end adds its short cut for small operands before it unrolls, as it does for size. */
    enum size_level level = lowering->size_level;
    if (lowering->copies && !ir_is_constant(lowering->nodes[insn].operands[1]))
        lowering->size_level = MAX(level, SIZE_OPTSIZE);
    enum cost_rule rule = cover_by_rows(lowering, insn);
    lowering->size_level = level;
    add_reciprocal_fix(lowering, insn);
    move_remainder(lowering, insn);
    return rule;
}
