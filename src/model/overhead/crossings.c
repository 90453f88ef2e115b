#include "model/overhead/crossings.h"

#include "model/lower/constants.h"
#include "model/price/legalize.h"

bool is_soft_double(const struct lowering *lowering, struct value_type type)
{
    return type.bits == 64 && is_floating(type) && !type.lanes &&
           bank_file(lowering, BANK_FLOAT)->arguments &&
           legalize_type(lowering->model, type).registers == REGISTER_INTEGER;
}

bool follows_convention(const struct lowering *lowering, ir_ref insn)
{
    enum opcode op = ir_op(lowering->function, insn);
    return op == OP_ARGUMENT || op == OP_CALL || op == OP_INVOKE || op == OP_FREM ||
           (opcode_has(op, TRAIT_INTRINSIC) && op != OP_FMULADD && op != OP_SMUL_OVERFLOW &&
            op != OP_UMUL_OVERFLOW);
}

/* Whether it works on a soft double in integer registers, without a call. */
static bool works_on_words(operation what)
{
    return what == OP_SELECT || what == OP_FABS || what == OP_COPYSIGN || what == OP_BITCAST;
}

bool waits_as_float(const struct lowering *lowering, ir_ref value)
{
    const struct node *node = &lowering->nodes[value];
    if (!works_on_words(node->what) && (!node->calls || follows_convention(lowering, value)))
        return true;
    for (uint32_t i = 0; i < flow_user_count(lowering->flow, value); i++) {
        const struct node *user = &lowering->nodes[flow_users(lowering->flow, value)[i]];
        if (user->block != node->block || user->what == OP_PHI || user->what == OP_STORE)
            return true;
    }
    return false;
}

bool crosses_banks(const struct lowering *lowering, const struct liveness *liveness, ir_ref value)
{
    struct value_type type = result_type(lowering, value);
    if (!is_floating(type) || type.lanes || !bank_file(lowering, BANK_FLOAT)->arguments)
        return false;
    if (type.bits == 16) /* without vectors to hold it, it is carried as an integer */
        return legalize_type(lowering->model, type).action != LEGALIZE_LEGAL &&
               !lowering->model->target->registers[REGISTER_VECTOR].count &&
               lowering->model->target->wave_lanes <= 1;
    return !is_rebuilt(lowering, value) && is_soft_double(lowering, type) &&
           liveness->values[liveness->values[value].holder].bank == BANK_INTEGER;
}

void charge_crossings(struct lowering *lowering, uint32_t block, int64_t times)
{
    const struct row *row =
        model_row(lowering->model, IDIOM_OPERATION(IDIOM_MOVE), float_type(32), NO_TYPE);
    if (row && times)
        charge_overhead(lowering, OVERHEAD_ARGUMENTS, block,
                        &(ircost_cost){.insns = times * row->size.insns,
                                       .bytes = times * row->size.bytes,
                                       .throughput = times * row->throughput,
                                       .source = (ircost_source)row->source});
}

/* A single float that comes from memory or goes there need not cross, since that access can use an
 * integer register. */
static void refund_single_crossings(struct lowering *lowering, ir_ref call)
{
    const struct node *node = &lowering->nodes[call];
    const struct ir_function *function = lowering->function;
    if (node->what < OP_FPTRUNC || node->what > OP_SITOFP ||
        !bank_file(lowering, BANK_FLOAT)->arguments ||
        legalize_type(lowering->model, float_type(64)).registers != REGISTER_INTEGER)
        return;
    struct value_type single = float_type(32);
    bool loaded = same_type(lane_type(ir_value_type(function, node->operands[0])), single) &&
                  ir_op(function, node->operands[0]) == OP_LOAD;
    bool stored = same_type(lane_type(node->type), single) &&
                  flow_user_count(lowering->flow, call) == 1 &&
                  lowering->nodes[flow_users(lowering->flow, call)[0]].what == OP_STORE;
    int64_t lanes = MAX(node->copies, 1);
    if ((loaded || stored) && lowering->analysis->insns[call].cost.insns > lanes)
        charge_crossings(lowering, node->block, -lanes);
}

/* A row was probed with its doubles in float registers, and so holds a crossing for each. */
void refund_crossings(struct lowering *lowering, const struct liveness *liveness, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    if (node->calls)
        refund_single_crossings(lowering, insn);
    if (node->copies || node->type.lanes ||
        !(node->calls ? !follows_convention(lowering, insn) : works_on_words(node->what)))
        return;
    if (node->type.bits == 16 ||
        (node->operand_count && result_type(lowering, node->operands[0]).bits == 16 &&
         node->type.bits != 64))
        return; /* the rows of short floats were probed on integers */
    int64_t count = crosses_banks(lowering, liveness, insn);
    for (uint32_t i = 0; i < node->operand_count; i++)
        count += crosses_banks(lowering, liveness, resolve(lowering, node->operands[i], NULL));
    count = MIN(count, lowering->analysis->insns[insn].cost.insns - (node->what != OP_BITCAST));
    charge_crossings(lowering, node->block, -MAX(count, 0));
}
