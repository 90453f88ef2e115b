/* Reductions that differ from their rows: those whose start value changes nothing, and those that
 * are done lane by lane. */
#include "model/cover/cover.h"
#include "model/cover/vector/parts.h"
#include "model/lower/extension.h"
#include "model/lower/full_width.h"
#include "model/lower/unroll.h"
#include "model/price/legalize.h"

static bool starts_from_nothing(const struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    uint32_t flags = lowering->function->insns[insn].flags, bits = node->type.bits;
    uint32_t fraction = node->type.kind == SCALAR_BFLOAT ? 7
                        : bits == 16                     ? 10
                        : bits == 32                     ? 23
                                                         : 52;
    int64_t start;
    if (!(flags & IR_REASSOC) || bits > 64 || !known_value(lowering, node->operands[0], &start))
        return false;
    uint64_t sign = UINT64_C(1) << (bits - 1), one = (sign / 2 - 1) >> fraction << fraction;
    if (node->what == OP_REDUCE_FMUL)
        return zero_extend(start, bits) == one;
    return zero_extend(start, bits) == sign || (!start && (flags & IR_NO_SIGNED_ZEROS));
}

static unsigned step_extension(operation step)
{
    if (step == OP_SMIN || step == OP_SMAX)
        return EXTEND_SIGN;
    return step == OP_UMIN || step == OP_UMAX ? EXTEND_ZERO : 0;
}

static void reduce_lanes(struct lowering *lowering, ir_ref insn, bool has_start)
{
    const struct model *model = lowering->model;
    const struct node *node = &lowering->nodes[insn];
    ir_ref vector = node->operands[node->operand_count - 1];
    struct value_type lane = lane_type(node->type);
    struct legalized held = legalize_type(model, lane);
    struct request step = {
        .what = reduction_step(node->what), .variant = node->variant, .type = lane};
    uint32_t count = node->type.lanes + has_start;
    if (!comes_in_lanes(lowering, vector))
        charge_extracts(lowering, insn, node->type);
    if (is_floating(lane) && lane.bits < 32 && held.action != LEGALIZE_LEGAL &&
        (lowering->function->insns[insn].flags & IR_CONTRACT)) { /* only the total is rounded */
        step.type = float_type(32);
        charge_times(lowering, insn,
                     (struct request){.what = OP_FPEXT, .type = step.type, .second = lane}, count);
        charge_times(lowering, insn,
                     (struct request){.what = OP_FPTRUNC, .type = lane, .second = step.type}, 1);
    } else if (is_scalar_integer(lane) && lane.bits < model->narrowest_integer) {
        step.type =
            integer_type(step_extension(step.what) ? model->narrowest_integer : held.part.bits);
        lowering->copies = count;
        if (step_extension(step.what))
            extend_operand(lowering, insn, vector, step_extension(step.what));
        lowering->copies = 0;
    }
    int64_t each = charge_times(lowering, insn, step, count - 1);
    if (held.action == LEGALIZE_SOFTEN && count > 2 &&
        model->target->registers[REGISTER_FLOAT].arguments) {
        /* The row moves operands and result between kinds of register. A partial sum stays. */
        const struct row *move =
            model_row(model, IDIOM_OPERATION(IDIOM_MOVE), float_type(32), NO_TYPE);
        const struct row *own = model_row(model, step.what, step.type, NO_TYPE);
        if (move && own && own->calls && own->size.insns > 3)
            charge_cost(lowering, insn,
                        &(ircost_cost){.insns = -(int64_t)(count - 2) * move->size.insns,
                                       .bytes = -(int64_t)(count - 2) * move->size.bytes},
                        NULL, 0);
    }
    bool ordered = has_start && !(lowering->function->insns[insn].flags & IR_REASSOC);
    int64_t *latency = &lowering->analysis->insns[insn].cost.latency;
    *latency +=
        each * MAX((ordered ? (int64_t)count - 1 : __builtin_ctz(round_up_to_pow2(count))) - 1, 0);
    for (uint32_t i = has_start ? 0 : node->operand_count - 1; i < node->operand_count; i++)
        add_input(lowering, insn, node->operands[i], add_latency(0, *latency));
    settle(lowering, insn, RULE_OPERATION, IR_NONE);
}

/* The lanes that pad a vector of odd length are given a value that changes nothing. Where
 * operands come from memory, the shuffles of a short reduction pass them by. */
static void neutralize_padding(struct lowering *lowering, ir_ref insn)
{
    struct value_type type = lowering->nodes[insn].type;
    struct value_type held = whole_register(lowering->model, type);
    uint32_t width = MIN(held.lanes, round_up_to_pow2(type.lanes));
    if (!held.lanes || type.lanes % width == 0 ||
        (has_memory_operands(lowering->model) && type.bits < 64))
        return;
    charge_times(lowering, insn,
                 (struct request){.what = OP_INSERTELEMENT,
                                  .type = with_lanes(held, width),
                                  .has_immediate = true,
                                  .immediate = 1},
                 width - type.lanes % width);
    charge_times(
        lowering, insn,
        (struct request){.what = IDIOM_OPERATION(IDIOM_MOVE), .type = lowering->model->word}, 1);
}

/* A register of twice the preferred width takes one more round. */
static void fold_full_width(struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    struct value_type held = whole_register(lowering->model, node->type);
    if (!is_halved(lowering->function, node->operands[node->operand_count - 1]) ||
        node->type.lanes < held.lanes)
        return;
    charge_kind(lowering, insn, IDIOM_SHUFFLE_HIGH, held);
    charge_times(lowering, insn,
                 (struct request){
                     .what = reduction_step(node->what), .variant = node->variant, .type = held},
                 1);
}

bool cover_reduction(struct lowering *lowering, ir_ref insn)
{
    struct node *node = &lowering->nodes[insn];
    bool has_start = node->operand_count == 2;
    if (node->type.scalable || node->type.bits == 1)
        return false;
    if (node->what == OP_REDUCE_ADD && cover_folded_lanes(lowering, insn)) {
        settle(lowering, insn, RULE_PATTERN, IR_NONE);
        return true;
    }
    bool neutral = has_start && starts_from_nothing(lowering, insn);
    if (reads_lanes(lowering, insn)) {
        reduce_lanes(lowering, insn, has_start && !neutral);
        return true;
    }
    if (!has_start || (lowering->function->insns[insn].flags & IR_REASSOC)) {
        neutralize_padding(lowering, insn);
        fold_full_width(lowering, insn);
    }
    operation bare =
        IDIOM_OPERATION(node->what == OP_REDUCE_FADD ? IDIOM_REDUCE_SUM : IDIOM_REDUCE_PRODUCT);
    if (!neutral || lowering->model->plain_shapes[bare] == NO_SHAPE)
        return false;
    node->what = bare;
    node->operands++;
    node->operand_count = 1;
    settle(lowering, insn, cover_by_rows(lowering, insn), IR_NONE);
    return true;
}
