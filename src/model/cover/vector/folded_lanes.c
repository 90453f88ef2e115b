/* A loop that only adds its lanes up need not keep them apart. Where one instruction multiplies
 * narrow lanes and adds neighbours, or sums the differences of bytes, the back end uses it on the
 * narrow values and never widens them. So it does where the source itself adds such neighbours. */
#include "model/cover/cover.h"
#include "model/lower/vector_mask.h"
#include "model/price/legalize.h"

/* Whether it goes, by additions alone, round a phi of its own block or into a sum of its lanes. */
static bool is_accumulated(const struct lowering *lowering, ir_ref insn)
{
    enum { LONGEST_SUM = 8 };
    const struct flow *flow = lowering->flow;
    for (unsigned step = 0; step < LONGEST_SUM && flow_user_count(flow, insn); step++) {
        if (step && flow_user_count(flow, insn) > 1)
            return lowering->nodes[flow_users(flow, insn)[0]].what == OP_PHI;
        insn = flow_users(flow, insn)[0];
        if (lowering->nodes[insn].what != OP_ADD)
            return step && lowering->nodes[insn].what == OP_REDUCE_ADD;
    }
    return false;
}

/* The value behind an extension from at most `bits`; else IR_NONE. */
static ir_ref narrow_source(const struct lowering *lowering, ir_ref value, enum opcode extension,
                            uint32_t bits)
{
    return ir_op(lowering->function, value) == extension &&
                   result_type(lowering, lowering->nodes[value].operands[0]).bits <= bits
               ? lowering->nodes[value].operands[0]
               : IR_NONE;
}

/* The row for as many narrow lanes as there is one for; *times such instructions take all. */
static const struct row *folding_row(const struct model *model, enum idiom idiom,
                                     struct value_type narrow, uint32_t *times)
{
    for (*times = 1; narrow.lanes >= 4; narrow.lanes /= 2, *times *= 2) {
        struct value_type sums = with_lanes(integer_type(32), narrow.lanes / 2U);
        const struct row *row = model_row(model, IDIOM_OPERATION(idiom), sums, narrow);
        if (row)
            return source_has_price((ircost_source)row->source) ? row : NULL;
    }
    return NULL;
}

/* `pair` is the product or the difference, and `lane_bits` the width that the instruction reads. */
static bool charge_folding(struct lowering *lowering, ir_ref insn, ir_ref pair, enum idiom idiom,
                           uint32_t lane_bits)
{
    const ir_ref *operands = lowering->nodes[pair].operands;
    struct value_type narrow = with_lane_bits(lowering->nodes[insn].type, lane_bits);
    ir_ref sources[2];
    for (unsigned i = 0; i < 2; i++) {
        sources[i] = narrow_source(lowering, operands[i], OP_ZEXT, 8);
        if (sources[i] == IR_NONE && idiom == IDIOM_PAIRS_DOT)
            sources[i] = narrow_source(lowering, operands[i], OP_SEXT, lane_bits);
    }
    if (idiom == IDIOM_DISTANCE && narrow.lanes == 4) /* it takes zeros for the other four */
        narrow.lanes = 8;
    uint32_t times;
    const struct row *row = folding_row(lowering->model, idiom, narrow, &times);
    if (!row || sources[0] == IR_NONE || sources[1] == IR_NONE)
        return false;
    if (idiom == IDIOM_DISTANCE) /* its row is for eight bytes, but it takes a whole register */
        times = legalize_type(lowering->model, narrow).parts;
    charge_row(lowering, insn, row, times);
    if (pair != insn)
        absorb(lowering, insn, pair);
    for (unsigned i = 0; i < 2; i++) {
        absorb(lowering, insn, operands[i]);
        if (result_type(lowering, sources[i]).bits < lane_bits)
            sources[i] = new_term(lowering, insn, lowering->nodes[operands[i]].what, narrow,
                                  sources[i], IR_NONE);
        use_operand(lowering, insn, sources[i], row->latency);
    }
    return true;
}

/* For a product of sign-extended fields of pairs: sets their two vectors, and returns the field as
 * a bit. Else 0. */
static unsigned multiplied_field(const struct lowering *lowering, ir_ref sum, ir_ref mul,
                                 ir_ref *sources)
{
    if (!is_sole_operand(lowering, sum, mul, OP_MUL))
        return 0;
    unsigned field = 3;
    for (unsigned i = 0; i < 2; i++) {
        ir_ref shuffle = narrow_source(lowering, lowering->nodes[mul].operands[i], OP_SEXT, 16);
        int64_t start;
        if (shuffle == IR_NONE || ir_op(lowering->function, shuffle) != OP_SHUFFLE ||
            lowering->nodes[shuffle].type.bits != 16)
            return 0;
        struct mask mask = mask_of(lowering->function, shuffle);
        if (mask.source_lanes != 2 * mask.count || !mask_strides(mask, 2, &start) || start > 1)
            return 0;
        sources[i] = ir_operands(lowering->function, shuffle)[0];
        field &= 1U << start;
    }
    return field;
}

/* The products of even lanes plus those of odd lanes are that instruction as it stands. */
static bool cover_pair_products(struct lowering *lowering, ir_ref sum)
{
    const struct node *node = &lowering->nodes[sum];
    ir_ref first[2], second[2];
    unsigned one = multiplied_field(lowering, sum, node->operands[0], first);
    unsigned other = one ? multiplied_field(lowering, sum, node->operands[1], second) : 0;
    if (!other || one == other || MIN(first[0], first[1]) != MIN(second[0], second[1]) ||
        MAX(first[0], first[1]) != MAX(second[0], second[1]))
        return false;
    uint32_t times;
    const struct row *row =
        folding_row(lowering->model, IDIOM_PAIRS_DOT, result_type(lowering, first[0]), &times);
    if (!row)
        return false;
    charge_row(lowering, sum, row, times);
    for (unsigned i = 0; i < 2; i++) {
        absorb(lowering, sum, node->operands[i]);
        add_input(lowering, sum, first[i], row->latency);
    }
    return true;
}

/* Where `value` is the absolute value of a difference, or an extension of that. */
static bool cover_distance(struct lowering *lowering, ir_ref insn, ir_ref value)
{
    ir_ref size =
        lowering->nodes[value].what == OP_ZEXT ? lowering->nodes[value].operands[0] : value;
    if ((size != value && !is_sole_operand(lowering, value, size, OP_ABS)) ||
        lowering->nodes[size].what != OP_ABS ||
        ir_op(lowering->function, lowering->nodes[size].operands[0]) != OP_SUB ||
        !charge_folding(lowering, insn, lowering->nodes[size].operands[0], IDIOM_DISTANCE, 8))
        return false;
    absorb(lowering, insn, value == insn ? IR_NONE : value);
    absorb(lowering, insn, size == insn ? IR_NONE : size);
    return true;
}

/* The instruction leaves one sum for each eight bytes, and those are still to be added. */
static bool cover_summed_distance(struct lowering *lowering, ir_ref reduction)
{
    const struct node *node = &lowering->nodes[reduction];
    ir_ref lanes = node->operands[0];
    if (node->type.lanes < 8 ||
        !(is_sole_operand(lowering, reduction, lanes, OP_ABS) ||
          is_sole_operand(lowering, reduction, lanes, OP_ZEXT)) ||
        !cover_distance(lowering, reduction, lanes))
        return false;
    struct request rest = {.what = OP_REDUCE_ADD,
                           .type = with_lanes(integer_type(64), node->type.lanes / 8U)};
    if (rest.type.lanes == 1)
        rest = (struct request){.what = OP_EXTRACTELEMENT,
                                .type = with_lanes(integer_type(32), 4),
                                .has_immediate = true};
    struct quote quote = price_operation(lowering->model, &rest);
    charge_quote(lowering, reduction, &quote);
    return true;
}

bool cover_folded_lanes(struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    if (!node->type.lanes || node->type.bits != 32 ||
        !target_tends(lowering->model->target, TENDENCY_FOLDS_LANES))
        return false;
    if (node->what == OP_REDUCE_ADD)
        return cover_summed_distance(lowering, insn);
    if (node->what == OP_ADD)
        return cover_pair_products(lowering, insn);
    if ((node->what != OP_MUL && node->what != OP_ABS && node->what != OP_ZEXT) ||
        flow_user_count(lowering->flow, insn) != 1 || !is_accumulated(lowering, insn))
        return false;
    if (node->what == OP_MUL)
        return charge_folding(lowering, insn, insn, IDIOM_PAIRS_DOT, 16);
    return cover_distance(lowering, insn, insn);
}
