/* Integers of two words are split before instructions are chosen, and the back end then drops each
 * word that is known to be zero or that nothing reads. Code that widens only to shift or to pack
 * thus costs far less than its type suggests. Whole products and carries are in wide.c. */
#include "model/cover/cover.h"
#include "model/lower/constants.h"
#include "model/lower/extension.h"

enum { LOW = 1, HIGH = 2, BOTH = LOW | HIGH };
enum { DEEPEST_SEARCH = 4, MOST_USERS = 4 };

static bool is_double_word(const struct lowering *lowering, struct value_type type)
{
    return is_scalar_integer(type) && type.bits == 2 * lowering->model->widest_integer;
}

static bool constant_shift(const struct lowering *lowering, const struct node *node,
                           int64_t *amount)
{
    return node->what >= OP_SHL && node->what <= OP_ASHR &&
           known_value(lowering, node->operands[1], amount) && (uint64_t)*amount < node->type.bits;
}

static int64_t word_of_constant(const struct lowering *lowering, int64_t bits, unsigned word)
{
    uint32_t width = lowering->model->widest_integer;
    return sign_extend((uint64_t)(word == LOW ? bits : bits >> MIN(width, 63U)), width);
}

/* The words of a value that may be other than zero. */
static unsigned filled_words(const struct lowering *lowering, ir_ref value, unsigned depth)
{
    int64_t width = lowering->model->widest_integer, bits;
    value = resolve(lowering, value, NULL);
    if (known_value(lowering, value, &bits))
        return (word_of_constant(lowering, bits, LOW) ? LOW : 0U) |
               (word_of_constant(lowering, bits, HIGH) ? HIGH : 0U);
    if (ir_is_constant(value) || depth > DEEPEST_SEARCH)
        return BOTH;
    const struct node *node = &lowering->nodes[value];
    if (node->what == OP_ZEXT)
        return result_type(lowering, node->operands[0]).bits <= width ? LOW : BOTH;
    if (constant_shift(lowering, node, &bits) && node->what != OP_ASHR) {
        unsigned from = filled_words(lowering, node->operands[0], depth + 1);
        if (node->what == OP_SHL)
            return bits >= width || !(from & LOW) ? HIGH : BOTH;
        return bits >= width || !(from & HIGH) ? LOW : BOTH;
    }
    if (node->what != OP_AND && node->what != OP_OR && node->what != OP_XOR)
        return BOTH;
    unsigned a = filled_words(lowering, node->operands[0], depth + 1);
    unsigned b = filled_words(lowering, node->operands[1], depth + 1);
    return node->what == OP_AND ? a & b : a | b;
}

static unsigned read_words(const struct lowering *lowering, ir_ref value, unsigned depth);

/* The words of its operands that `user` reads. */
static unsigned words_read_by(const struct lowering *lowering, ir_ref user, ir_ref value,
                              unsigned depth)
{
    const struct node *node = &lowering->nodes[user];
    int64_t width = lowering->model->widest_integer, amount;
    if (node->what == OP_TRUNC)
        return result_type(lowering, user).bits <= width ? LOW : BOTH;
    if (node->what < OP_ADD || node->what > OP_ASHR)
        return BOTH;
    if (node->what >= OP_SHL && node->operands[0] != value)
        return LOW; /* an amount */
    unsigned own = read_words(lowering, user, depth + 1);
    if (constant_shift(lowering, node, &amount)) {
        if (node->what == OP_SHL)
            return amount >= width || own == LOW ? LOW : BOTH;
        return amount >= width || own == HIGH ? HIGH : BOTH;
    }
    if (node->what == OP_AND || node->what == OP_OR || node->what == OP_XOR)
        return own & filled_words(lowering, user, depth + 1);
    return own == LOW && (node->what == OP_ADD || node->what == OP_SUB || node->what == OP_MUL)
               ? LOW
               : BOTH;
}

static unsigned read_words(const struct lowering *lowering, ir_ref value, unsigned depth)
{
    uint32_t count = flow_user_count(lowering->flow, value);
    unsigned words = depth > DEEPEST_SEARCH || count > MOST_USERS ? BOTH : 0;
    for (uint32_t i = 0; i < count && words != BOTH; i++)
        words |= words_read_by(lowering, flow_users(lowering->flow, value)[i], value, depth);
    return words;
}

/* Charges one operation on a word, with a constant if `immediate` is given. */
static void on_word(struct lowering *lowering, ir_ref insn, operation what,
                    const int64_t *immediate)
{
    struct quote quote = price_operation(
        lowering->model, &(struct request){.what = what,
                                           .size_level = (uint8_t)lowering->size_level,
                                           .type = lowering->model->word,
                                           .has_immediate = immediate != NULL,
                                           .immediate = immediate ? *immediate : 0});
    if (immediate) { /* each word of a constant is built for itself */
        need_shared(lowering,
                    (struct shared_use){.key = key_of(KEY_INTEGER, (uint64_t)*immediate),
                                        .user = insn,
                                        .operand = IR_NONE,
                                        .block = lowering->nodes[insn].block},
                    &(struct quote){.setup = quote.setup});
        quote.setup = (struct code_size){0};
    }
    charge_quote(lowering, insn, &quote);
}

/* Whether only a truncation to at most `bits` reads the value. */
static bool is_cut_within(const struct lowering *lowering, ir_ref value, int64_t bits)
{
    if (flow_user_count(lowering->flow, value) != 1)
        return false;
    ir_ref user = flow_users(lowering->flow, value)[0];
    return lowering->nodes[user].what == OP_TRUNC && result_type(lowering, user).bits <= bits;
}

static void shift_words(struct lowering *lowering, ir_ref insn, int64_t amount, unsigned words)
{
    const struct node *node = &lowering->nodes[insn];
    int64_t width = lowering->model->widest_integer, within = amount % width, sign = width - 1;
    unsigned from = filled_words(lowering, node->operands[0], 0);
    /* Bits leave `first` and enter `second`. */
    unsigned first = node->what == OP_SHL ? LOW : HIGH, second = BOTH - first;
    if (node->what != OP_SHL && amount < width && is_cut_within(lowering, insn, width - amount))
        from = LOW;
    if (amount >= width && (words & first))
        on_word(lowering, insn, OP_ASHR, &sign);
    if (!within)
        return;
    if (amount < width && (words & first))
        on_word(lowering, insn, node->what, &within);
    if (words & second)
        on_word(lowering, insn, amount < width && from == BOTH ? OP_FSHL : node->what, &within);
}

/* Whether a mask keeps the amount of a shift below the bits of a word. */
static bool is_short_amount(const struct lowering *lowering, ir_ref amount)
{
    int64_t mask;
    if (ir_op(lowering->function, amount) == OP_ZEXT)
        amount = lowering->nodes[amount].operands[0];
    return ir_op(lowering->function, amount) == OP_AND &&
           known_value(lowering, lowering->nodes[amount].operands[1], &mask) &&
           (uint64_t)mask < lowering->model->widest_integer;
}

/* The bits that cross to the other word go by two steps, since the amount may be zero. */
static bool shift_words_by_variable(struct lowering *lowering, ir_ref insn, unsigned words)
{
    const struct node *node = &lowering->nodes[insn];
    const struct row *funnel = model_row(lowering->model, OP_FSHL, lowering->model->word, NO_TYPE);
    if (node->what < OP_SHL || !is_short_amount(lowering, node->operands[1]))
        return false;
    unsigned first = node->what == OP_SHL ? LOW : HIGH, second = BOTH - first;
    if (words & first)
        on_word(lowering, insn, node->what, NULL);
    if (!(words & second))
        return true;
    if (funnel && funnel->size.insns <= 2) {
        on_word(lowering, insn, OP_FSHL, NULL);
        return true;
    }
    on_word(lowering, insn, OP_LSHR, &(int64_t){1});
    on_word(lowering, insn, OP_XOR, &(int64_t){lowering->model->widest_integer - 1});
    on_word(lowering, insn, OP_LSHR, NULL);
    if (filled_words(lowering, node->operands[0], 0) & second) {
        on_word(lowering, insn, node->what, NULL);
        on_word(lowering, insn, OP_OR, NULL);
    }
    return true;
}

static void combine_words(struct lowering *lowering, ir_ref insn, unsigned words)
{
    const struct node *node = &lowering->nodes[insn];
    int64_t bits;
    bool known = known_value(lowering, node->operands[1], &bits);
    unsigned wanted = words;
    words &=
        filled_words(lowering, node->operands[0], 0) & filled_words(lowering, node->operands[1], 0);
    for (unsigned word = LOW; word <= HIGH; word++) {
        int64_t part = known ? word_of_constant(lowering, bits, word) : 0;
        if ((words & word) && !(known && node->what == OP_AND && part == -1))
            on_word(lowering, insn, node->what, known ? &part : NULL);
        else if ((wanted & word) && part && node->what != OP_AND)
            on_word(lowering, insn, IDIOM_OPERATION(IDIOM_CONSTANT), &part);
    }
}

/* Adding a value that has only a low word passes on a carry, and adding one that has only a high
 * word makes none. */
static bool add_words(struct lowering *lowering, ir_ref insn, unsigned words)
{
    const struct node *node = &lowering->nodes[insn];
    if (words != LOW && filled_words(lowering, node->operands[1], 0) != HIGH &&
        (node->what == OP_SUB || filled_words(lowering, node->operands[0], 0) != HIGH))
        return false;
    on_word(lowering, insn, node->what, NULL);
    return true;
}

static bool charge_words(struct lowering *lowering, ir_ref insn, unsigned words)
{
    const struct node *node = &lowering->nodes[insn];
    int64_t amount;
    switch (node->what) {
    case OP_AND:
    case OP_OR:
    case OP_XOR:
        combine_words(lowering, insn, words);
        return true;
    case OP_ADD:
    case OP_SUB:
        return add_words(lowering, insn, words);
    case OP_MUL:
        return words == LOW && add_words(lowering, insn, words);
    case OP_ZEXT:
    case OP_SEXT:
        if (words != LOW || result_type(lowering, node->operands[0]).bits == 1) /* maybe a carry */
            return false;
        extend_operand(lowering, insn, node->operands[0],
                       node->what == OP_ZEXT ? EXTEND_ZERO : EXTEND_SIGN);
        return true;
    default:
        if (!constant_shift(lowering, node, &amount))
            return shift_words_by_variable(lowering, insn, words);
        shift_words(lowering, insn, amount, words);
        return true;
    }
}

/* Whether some user takes the value whole, and so needs its zero word in a register. */
static bool is_used_whole(const struct lowering *lowering, ir_ref insn)
{
    for (uint32_t i = 0; i < MIN(flow_user_count(lowering->flow, insn), MOST_USERS); i++) {
        operation what = lowering->nodes[flow_users(lowering->flow, insn)[i]].what;
        if ((what < OP_ADD || what > OP_ASHR) && what != OP_TRUNC && what != OP_ICMP)
            return true;
    }
    return false;
}

bool cover_double_word(struct lowering *lowering, ir_ref insn)
{
    struct node *node = &lowering->nodes[insn];
    if (!is_double_word(lowering, node->type) ||
        (!(node->what >= OP_ADD && node->what <= OP_ASHR) && node->what != OP_ZEXT &&
         node->what != OP_SEXT))
        return false;
    if (node->what == OP_OR && cover_byte_loads(lowering, insn))
        return true;
    unsigned read = read_words(lowering, insn, 0), words = read & filled_words(lowering, insn, 0);
    struct match match;
    if ((words == BOTH && match_pattern(lowering, insn, &match) && match.inner_count) ||
        !charge_words(lowering, insn, words))
        return false;
    if (words != read && is_used_whole(lowering, insn))
        on_word(lowering, insn, IDIOM_OPERATION(IDIOM_CONSTANT), &(int64_t){0});
    else
        node->one_word = words != BOTH;
    uint32_t latency = add_latency(0, lowering->analysis->insns[insn].cost.latency);
    for (uint32_t i = 0; i < node->operand_count; i++) {
        int64_t bits;
        if (!known_value(lowering, node->operands[i], &bits))
            add_input(lowering, insn, node->operands[i], latency);
        else if (node->what == OP_MUL)
            add_input(lowering, insn, new_constant_term(lowering, lowering->model->word, bits), 0);
    }
    return true;
}
