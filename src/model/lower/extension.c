/* What is known of unused bits flows forwards with simplify(). The cover then pays for each
 * extension that is missing, once in a block. */
#include "model/lower/extension.h"

#include "model/lower/constants.h"
#include "model/price/legalize.h"

enum { EITHER = EXTEND_ZERO | EXTEND_SIGN };

static unsigned extension_of(const struct lowering *lowering, ir_ref value)
{
    int64_t known;
    if (!known_value(lowering, value, &known))
        return ir_is_constant(value) ? EITHER : lowering->nodes[value].extended;
    if (known >= 0)
        return EITHER;
    return result_type(lowering, value).bits == 1 ? EXTEND_ZERO : EXTEND_SIGN; /* true is 1 */
}

static struct value_type register_type(const struct model *model, struct value_type narrow)
{
    return integer_type(MAX(round_up_to_pow2(narrow.bits), model->narrowest_integer));
}

static unsigned needs_of(const struct node *node)
{
    switch (node->what) {
    case OP_ICMP:
        return node->variant >= VARIANT_SGT ? EXTEND_SIGN : EITHER;
    case OP_LSHR:
    case OP_UDIV:
    case OP_UREM:
    case OP_UMIN:
    case OP_UMAX:
    case OP_CTPOP:
    case OP_CTLZ:
        return EXTEND_ZERO;
    case OP_ASHR:
    case OP_SDIV:
    case OP_SREM:
    case OP_SMIN:
    case OP_SMAX:
    case OP_ABS:
        return EXTEND_SIGN;
    default:
        return 0;
    }
}

static unsigned common_extension(const struct lowering *lowering, const struct node *node,
                                 uint32_t first)
{
    unsigned common = EITHER;
    for (uint32_t i = first; i < node->operand_count; i++) {
        ir_ref value = node->operands[i];
        bool comes_later =
            !ir_is_constant(value) && lowering->flow->blocks[lowering->nodes[value].block].order >=
                                          lowering->flow->blocks[node->block].order;
        if (node->what != OP_PHI || !comes_later)
            common &= extension_of(lowering, value);
        else if (node->type.bits != 32 && ir_op(lowering->function, value) != OP_LOAD)
            return 0;
    }
    return common;
}

/* Arithmetic that cannot wrap keeps its operands' extension. So, in effect, does a subtraction
 * that only serves a range check, since what wraps fails the check at any width. */
static unsigned arithmetic_extension(const struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    uint32_t flags = lowering->function->insns[insn].flags;
    unsigned kept = (flags & IR_NUW ? EXTEND_ZERO : 0U) | (flags & IR_NSW ? EXTEND_SIGN : 0U);
    if (node->what == OP_ADD && ir_is_constant(node->operands[1]) &&
        flow_user_count(lowering->flow, insn) == 1 &&
        ir_op(lowering->function, flow_users(lowering->flow, insn)[0]) == OP_ICMP)
        return extension_of(lowering, node->operands[0]) & EXTEND_ZERO;
    return kept & common_extension(lowering, node, 0);
}

static unsigned result_extension(const struct lowering *lowering, ir_ref insn)
{
    const struct ir_function *function = lowering->function;
    const struct node *node = &lowering->nodes[insn];
    switch (node->what) {
    case OP_ARGUMENT:
        return function->parameters ? promised_extension(function->parameters[insn].flags) : 0;
    case OP_CALL:
    case OP_INVOKE:
        return promised_extension(ir_call(function, insn)->result_flags);
    case OP_LOAD:
    case OP_ZEXT:
        return EITHER;
    case OP_ICMP:
    case OP_FCMP:
        return EXTEND_ZERO;
    case OP_TRUNC: /* as when a bool is loaded */
        return (function->insns[insn].flags & IR_NUW) &&
                       ir_op(function, node->operands[0]) == OP_LOAD
                   ? EXTEND_ZERO
                   : 0;
    case OP_SEXT:
        return EXTEND_SIGN;
    case OP_AND: {
        unsigned a = extension_of(lowering, node->operands[0]);
        unsigned b = extension_of(lowering, node->operands[1]);
        return a == EITHER || b == EITHER ? EITHER : (a & b) | ((a | b) & EXTEND_ZERO);
    }
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_SHL:
        return arithmetic_extension(lowering, insn);
    case OP_OR:
    case OP_XOR:
    case OP_PHI:
    case OP_FREEZE:
        return common_extension(lowering, node, 0);
    case OP_SELECT:
        return common_extension(lowering, node, 1);
    default:
        return node->what == OP_LSHR ? EITHER : needs_of(node);
    }
}

/* Whether the processor writes the whole register when it makes this 32-bit value. */
static bool is_computed(operation what)
{
    return what != OP_ARGUMENT && what != OP_CALL && what != OP_INVOKE && what != OP_PHI &&
           what != OP_TRUNC && what != OP_PTRTOINT && what != OP_FREEZE && what != OP_EXTRACTVALUE;
}

static bool is_plain_arithmetic(operation what)
{
    return (what >= OP_ADD && what <= OP_ASHR) || what == OP_SELECT;
}

/* Whether it is an unsigned division that is widened with the comparison that it feeds, before its
 * divisor is looked at. */
static bool is_promoted(const struct lowering *lowering, ir_ref insn)
{
    operation what = lowering->nodes[insn].what;
    return target_tends(lowering->model->target, TENDENCY_PROMOTES_COMPARED) &&
           (what == OP_UDIV || what == OP_UREM) && flow_user_count(lowering->flow, insn) == 1 &&
           ir_op(lowering->function, flow_users(lowering->flow, insn)[0]) == OP_ICMP;
}

/* With fewer bits there are fewer rounds of counting, and a reciprocal fits beside them. */
static bool has_narrow_short_cut(const struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    int64_t divisor;
    if (node->what == OP_CTPOP)
        return model_row(lowering->model, OP_CTPOP, node->type, NO_TYPE) != NULL;
    return node->what >= OP_UDIV && node->what <= OP_SREM && !is_promoted(lowering, insn) &&
           known_value(lowering, node->operands[1], &divisor) &&
           model_immediate_row(lowering->model, node->what, node->type, divisor,
                               lowering->size_level);
}

static bool ignores_top(const struct lowering *lowering, ir_ref value, unsigned depth)
{
    enum { DEEPEST_SEARCH = 2, MOST_USERS = 4 };
    uint32_t count = flow_user_count(lowering->flow, value);
    for (uint32_t i = 0; i < count; i++) {
        ir_ref user = flow_users(lowering->flow, value)[i];
        operation what = lowering->nodes[user].what;
        bool passes = what == OP_AND || what == OP_OR || what == OP_XOR;
        if (count > MOST_USERS ||
            (passes ? depth == DEEPEST_SEARCH || !ignores_top(lowering, user, depth + 1)
                    : what != OP_ADD && what != OP_SUB && what != OP_MUL && what != OP_STORE &&
                          what != OP_TRUNC && !(what >= OP_SHL && what <= OP_ASHR)))
            return false;
    }
    return true;
}

/* Shifts of half words have no short forms, so the word's is taken where that gives the same. */
static bool serves_as_word(const struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    if (node->operand_count != 2 || !ir_is_constant(node->operands[1]))
        return false;
    if (node->what == OP_ASHR)
        return extension_of(lowering, node->operands[0]) & EXTEND_SIGN &&
               ir_op(lowering->function, node->operands[0]) != OP_SHL;
    return node->what == OP_SHL && ignores_top(lowering, insn, 0);
}

void infer_extension(struct lowering *lowering, ir_ref insn)
{
    const struct model *model = lowering->model;
    struct node *node = &lowering->nodes[insn];
    uint32_t bits = node->type.bits;
    /* Where bytes have registers of their own, a condition is only a byte. */
    if (is_comparison(node->what) && model->narrowest_integer > 8)
        node->extended = EXTEND_ZERO;
    if (node->what == OP_BITCAST &&
        ir_value_type(lowering->function, node->operands[0]).bits == 1) {
        node->extended = EXTEND_ZERO; /* the bits of a mask */
        return;
    }
    if (node->what == OP_EXTRACTELEMENT && node->type.kind == SCALAR_INTEGER)
        node->extended = EXTEND_ZERO;
    if (!is_scalar_integer(node->type) || bits >= model->widest_integer)
        return;
    bool half_word = bits == 32, legal = bits >= model->narrowest_integer && is_power_of_two(bits);
    if (!legal || (node->what == OP_ARGUMENT && bits < 32))
        node->extended = (uint8_t)result_extension(lowering, insn);
    if (half_word && is_computed(node->what) && node->what != OP_ICMP)
        node->extended |= model->half_word_extension;

    if (half_word && model->half_word_extension == EXTEND_SIGN && serves_as_word(lowering, insn)) {
        node->type = model->word;
        return;
    }

    /* Where there are instructions for half words, only their comparisons need the whole. */
    unsigned needs = needs_of(node);
    bool compares = node->what == OP_ICMP || (node->what >= OP_SMIN && node->what <= OP_UMAX);
    if (legal || has_narrow_short_cut(lowering, insn) || (half_word && !compares) ||
        !(needs || is_plain_arithmetic(node->what)))
        return;
    node->reads_extended = (uint8_t)(half_word && model->half_word_extension ? EITHER : needs);
    node->type = register_type(model, node->type);
}

bool extends_freely(struct lowering *lowering, ir_ref value, unsigned extensions, uint32_t bits)
{
    value = resolve(lowering, value, NULL);
    if (ir_is_constant(value) || is_term(lowering, value) || lowering->nodes[value].known)
        return true;
    struct node *node = &lowering->nodes[value];
    if (node->what != OP_LOAD)
        return (node->extended & extensions) != 0;
    if (extensions == EITHER && node->extended == EITHER)
        return true;
    if (!node->loaded_extended)
        node->loaded_extended = extensions & EXTEND_ZERO ? EXTEND_ZERO : EXTEND_SIGN;
    if (!(node->loaded_extended & extensions) || bits > lowering->model->widest_integer)
        return false;
    node->loaded_bits = (uint8_t)MAX(node->loaded_bits, MIN(bits, 128U));
    return true;
}

struct quote price_extension(const struct model *model, operation what, struct value_type to,
                             struct value_type from)
{
    struct quote quote =
        price_operation(model, &(struct request){.what = what, .type = to, .second = from});
    if (quote.cost.insns || !source_has_price(quote.cost.source))
        return quote;
    /* The row is for a value that has just been computed. Any other takes a copy. */
    return price_operation(model,
                           &(struct request){.what = IDIOM_OPERATION(IDIOM_MOVE), .type = from});
}

uint32_t extend_operand(struct lowering *lowering, ir_ref owner, ir_ref value, unsigned extensions)
{
    const struct model *model = lowering->model;
    struct value_type narrow = result_type(lowering, value);
    if (!is_scalar_integer(narrow) || narrow.bits >= model->widest_integer)
        return 0;
    struct value_type held = register_type(model, narrow);
    if (held.bits == narrow.bits || extends_freely(lowering, value, extensions, held.bits))
        return 0;
    bool sign = extensions == EXTEND_SIGN || (extensions == EITHER && narrow.bits == 32 &&
                                              model->half_word_extension == EXTEND_SIGN);
    struct quote quote = price_extension(model, sign ? OP_SEXT : OP_ZEXT, held, narrow);
    uint32_t block = lowering->nodes[owner].block;
    uint32_t *last =
        map_slot(lowering->arena, &lowering->seen, hash_mix(key_of(KEY_EXTENSION, value), sign));
    if (*last != block)
        charge_quote(lowering, owner, &quote);
    *last = block;
    return (uint32_t)MIN(quote.cost.latency, UINT16_MAX);
}

static unsigned own_extension(const struct node *node)
{
    switch (node->what) {
    case OP_SADD_SAT:
    case OP_SSUB_SAT:
    case OP_SADD_OVERFLOW:
    case OP_SSUB_OVERFLOW:
    case OP_SMUL_OVERFLOW:
        return EXTEND_SIGN;
    case OP_UADD_SAT:
    case OP_USUB_SAT:
    case OP_UADD_OVERFLOW:
    case OP_USUB_OVERFLOW:
    case OP_UMUL_OVERFLOW:
        return EXTEND_ZERO;
    default:
        return node->what == OP_CTPOP || (node->what >= OP_UDIV && node->what <= OP_SREM)
                   ? needs_of(node)
                   : 0;
    }
}

void spare_extensions(struct lowering *lowering, ir_ref insn)
{
    const struct model *model = lowering->model;
    const struct node *node = &lowering->nodes[insn];
    if (node->type.bits >= MIN(model->narrowest_integer, 32U) || !is_scalar_integer(node->type) ||
        !own_extension(node))
        return;
    struct value_type held = register_type(model, node->type);
    unsigned extension = own_extension(node);
    ircost_cost each =
        price_extension(model, extension == EXTEND_SIGN ? OP_SEXT : OP_ZEXT, held, node->type).cost;
    for (uint32_t i = 0; i < MIN(node->operand_count, 2U); i++) {
        int64_t own = lowering->analysis->insns[insn].cost.insns / MAX(lowering->copies, 1U);
        if (!is_rebuilt(lowering, node->operands[i]) &&
            extends_freely(lowering, node->operands[i], extension, held.bits) &&
            own > each.insns + 1)
            charge_cost(lowering, insn, &(ircost_cost){.insns = -each.insns, .bytes = -each.bytes},
                        NULL, 0);
    }
}

bool is_widened_by_load(const struct lowering *lowering, ir_ref value, uint32_t bits)
{
    if (ir_op(lowering->function, value) != OP_LOAD)
        return false;
    const struct model *model = lowering->model;
    struct value_type type = lowering->nodes[value].type;
    const struct row *plain = model_row(model, OP_LOAD, type, NO_TYPE);
    const struct row *wide = model_shape_row(model, model->named_shapes[NAMED_ZEXT_LOAD],
                                             with_lane_bits(type, bits), type, NULL, SIZE_NORMAL);
    return plain && wide && plain->size.insns > 1 && wide->size.insns == plain->size.insns;
}
