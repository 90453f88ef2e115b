/* Select or branch, for a running maximum or minimum of floats. As a select it is a chain through
 * every iteration. As a branch it is seldom taken: of n values in no order, about ln(n) set a new
 * record, and of values in order all do or none, which is predicted as well. LLVM makes a branch of
 * a select whose weights are lopsided enough.
 *
 * In a short loop the records are a large share, so the length must be known. */
#include "plugin/loops/decisions.h"

enum {
    LEAST_GAIN_PERCENT = 20,
    LOPSIDED = 1000, /* to 1; LLVM asks for more than 99 */
    LN_2_PERCENT = 69,
};

/* The select by which a header's phi keeps itself or the value that it is compared with. */
static ir_ref record_keeper(const struct flow *flow, uint32_t loop, ir_ref phi)
{
    const struct ir_function *function = flow->function;
    ir_ref select = loop_phi_input(flow, loop, phi, true);
    if (select == IR_NONE || ir_op(function, select) != OP_SELECT ||
        ir_type_of(function, select)->kind == IR_TYPE_VECTOR ||
        ir_op(function, ir_operands(function, select)[0]) != OP_FCMP)
        return IR_NONE;
    ir_ref compare = ir_operands(function, select)[0];
    const ir_ref *sides = ir_operands(function, compare), *arms = ir_operands(function, select) + 1;
    bool compares_arms = (sides[0] == arms[0] && sides[1] == arms[1]) ||
                         (sides[0] == arms[1] && sides[1] == arms[0]);
    /* With no other user, the challenger does not depend on the record. Without NaNs, LLVM makes
     * vectors of the loop. */
    return compares_arms && (arms[0] == phi || arms[1] == phi) && flow_user_count(flow, phi) == 2 &&
                   !(function->insns[compare].flags & IR_NO_NANS)
               ? select
               : IR_NONE;
}

/* Thousandths of a cycle for an iteration. The selects go, and each record is a mispredict. */
static int64_t time_as_branch(const struct analysis *analysis, uint32_t loop, ir_ref compare,
                              int64_t trips)
{
    const struct target *target = analysis->model->target;
    const struct loop_cost *cost = &analysis->loops[loop];
    int64_t moves = -1; /* the branch is new */
    for (uint32_t i = 0; i < flow_user_count(analysis->flow, compare); i++)
        moves += analysis->insns[flow_users(analysis->flow, compare)[i]].cost.insns;
    int64_t issue = cost->issue - 1000 * moves / MAX(target->issue_width, 1);
    int64_t doublings = 0;
    while (trips >> doublings)
        doublings++;
    return MAX(cost->pressure * issue / MAX(cost->issue, 1), MAX(issue, 1000)) +
           core_fact(target, CORE_MISPREDICT) * doublings * LN_2_PERCENT / 100 / MAX(trips, 1);
}

/* Whether nothing else holds the loop back as long. */
static bool is_longest_chain(const struct analysis *analysis, uint32_t loop, ir_ref select)
{
    const struct loop_cost *cost = &analysis->loops[loop];
    for (uint32_t i = 0; i < cost->chain_length; i++)
        if (cost->chain_insns[i] == select)
            return true;
    return cost->bound != BOUND_CHAIN;
}

/* All selects on the comparison, such as that of the record's index, take the one branch. */
static void weigh(const struct flow *flow, ir_ref select, ir_ref phi)
{
    const struct ir_function *function = flow->function;
    ir_ref compare = ir_operands(function, select)[0];
    bool keeps_if_true = ir_operands(function, select)[1] == phi;
    LLVMContextRef context = context_of(function->origins[select]);
    LLVMTypeRef word = LLVMInt32TypeInContext(context);
    LLVMMetadataRef parts[] = {
        LLVMMDStringInContext2(context, "branch_weights", sizeof "branch_weights" - 1),
        LLVMValueAsMetadata(LLVMConstInt(word, keeps_if_true ? LOPSIDED : 1, false)),
        LLVMValueAsMetadata(LLVMConstInt(word, keeps_if_true ? 1 : LOPSIDED, false))};
    LLVMValueRef weights =
        LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, parts, COUNT_OF(parts)));
    for (uint32_t i = 0; i < flow_user_count(flow, compare); i++)
        if (ir_op(function, flow_users(flow, compare)[i]) == OP_SELECT)
            LLVMSetMetadata(function->origins[flow_users(flow, compare)[i]],
                            LLVMGetMDKindIDInContext(context, "prof", sizeof "prof" - 1), weights);
}

/* A profile, __builtin_expect or __builtin_unpredictable knows better. */
static bool is_weighed(LLVMValueRef select)
{
    LLVMContextRef context = context_of(select);
    return LLVMGetMetadata(select, LLVMGetMDKindIDInContext(context, "prof", sizeof "prof" - 1)) ||
           LLVMGetMetadata(select, LLVMGetMDKindIDInContext(context, "unpredictable",
                                                            sizeof "unpredictable" - 1));
}

bool decide_select(struct loop_view *view)
{
    const struct flow *flow = view->flow;
    const struct ir_function *function = flow->function;
    const struct analysis *analysis = NULL;
    bool has_changed = false;
    for (uint32_t loop = 0; loop < flow->loop_count; loop++) {
        for (ir_ref phi = function->blocks[flow->loops[loop].header].first;
             flow_is_innermost(flow, loop) && ir_op(function, phi) == OP_PHI; phi++) {
            ir_ref select = record_keeper(flow, loop, phi);
            if (select == IR_NONE || is_weighed(function->origins[select]))
                continue;
            recurrences_find(&view->recurrences, loop);
            struct trips trips = loop_trips(&view->recurrences);
            if (trips.source == TRIPS_GUESSED)
                continue;
            analysis =
                analysis ? analysis : analyze_function(view->session->work, view->model, function);
            const struct loop_cost *cost = &analysis->loops[loop];
            int64_t time =
                time_as_branch(analysis, loop, ir_operands(function, select)[0], trips.count);
            bool gains = is_longest_chain(analysis, loop, select) &&
                         time < cost->cycles * (100 - LEAST_GAIN_PERCENT) / 100;
            remark(view->session, function->origins[select], PLUGIN_SELECT, gains,
                   "a running extreme of %lld values %s: %.2f cycles an iteration as a branch, and "
                   "%.2f as a select",
                   (long long)trips.count, gains ? "becomes a branch" : "stays a select",
                   (double)time / 1000, (double)cost->cycles / 1000);
            if (gains)
                weigh(flow, select, phi);
            has_changed |= gains;
        }
    }
    return has_changed;
}
