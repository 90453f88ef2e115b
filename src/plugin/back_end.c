/* Two passes of the back end trade bytes for speed even where a function is minsize. Each is
 * skipped in the functions where that is expected to save bytes. */
#include "plugin/session/session.h"

enum {
    /* Strength reduction is kept only if the model has it save more than this share of a function.
     * The model sees the counters that it adds, but not all the spills that follow. */
    LSR_DOUBT_PERCENT = 2,
    /* Blocks that name one symbol, on average, past which hoisting saves more by merging them. */
    MOST_BLOCKS_PER_SYMBOL = 3,
};

struct loop_contents {
    bool has_call;
    uint32_t symbols, namings; /* the second counts each symbol once in each block */
};

static struct loop_contents survey_loops(struct arena *arena, const struct flow *flow)
{
    const struct ir_function *function = flow->function;
    struct loop_contents contents = {0};
    struct map symbols = {0}, namings = {0};
    for (ir_ref insn = function->argument_count; insn < function->insn_count; insn++) {
        uint32_t block = function->insns[insn].block;
        if (flow->blocks[block].loop == IR_NONE)
            continue;
        contents.has_call |= ir_is_call(ir_op(function, insn));
        for (uint32_t i = 0; i < function->insns[insn].operand_count; i++) {
            ir_ref value = ir_operands(function, insn)[i];
            int64_t offset = 0;
            value =
                ir_is_constant(value) ? ir_strip_offsets(function->module, value, &offset) : value;
            if (!ir_global_of(function->module, value))
                continue;
            contents.symbols += map_add(arena, &symbols, value);
            contents.namings += map_add(arena, &namings, hash_pair(value, block));
        }
    }
    return contents;
}

/* What is hoisted out of a loop with a call must live in a saved register or on the stack, and is
 * then moved to where it could have been built. */
static bool skips_licm(struct session *session, LLVMValueRef function, const struct flow *flow)
{
    struct loop_contents contents = survey_loops(session->scratch, flow);
    bool skips = contents.has_call && contents.namings <= MOST_BLOCKS_PER_SYMBOL * contents.symbols;
    if (skips)
        remark(
            session, function, PLUGIN_LICM, true,
            "constants and addresses stay in the loops, and hold no register across their calls");
    return skips;
}

static bool skips_lsr(struct session *session, LLVMValueRef function, const struct model *model,
                      const struct ir_function *imported)
{
    struct ir_function unreduced = *imported;
    unreduced.attributes |= IR_NO_LSR;
    long long with = analyze_function(session->scratch, model, imported)->total.bytes;
    long long without = analyze_function(session->scratch, model, &unreduced)->total.bytes;
    bool skips = 100 * (without - with) < LSR_DOUBT_PERCENT * with;
    remark(session, function, PLUGIN_LSR, skips,
           "strength reduction is %s: about %lld bytes without it, and %lld with",
           skips ? "skipped" : "kept", without, with);
    return skips;
}

static void steer_function(struct session *session, LLVMValueRef function)
{
    uint32_t set = 1U << PLUGIN_LSR | 1U << PLUGIN_LICM;
    const struct model *model = model_for_any(session, function, GOAL_SIZE, &set);
    if (!model || !has_attribute(function, "minsize"))
        return;
    arena_reset(session->scratch);
    const struct ir_function *imported =
        session_import(session, session->scratch, function, IMPORT_BARE);
    const struct flow *flow = imported ? flow_analyze(session->scratch, imported) : NULL;
    if (!flow || !flow->loop_count)
        return;
    bool lsr = (set >> PLUGIN_LSR & 1) && skips_lsr(session, function, model, imported);
    bool licm = (set >> PLUGIN_LICM & 1) && skips_licm(session, function, flow);
    if (lsr || licm)
        add_text_attribute(function, SKIPPED_PASSES_ATTRIBUTE,
                           lsr && licm ? LSR_PASS "," LICM_PASS
                           : lsr       ? LSR_PASS
                                       : LICM_PASS);
}

struct steering {
    struct session *session;
    LLVMModuleRef module;
};

static ircost_status steer(void *context)
{
    const struct steering *steering = context;
    for (LLVMValueRef at = LLVMGetFirstFunction(steering->module); at; at = LLVMGetNextFunction(at))
        steer_function(steering->session, at);
    return IRCOST_OK;
}

void steer_back_end(struct session *session, LLVMModuleRef module)
{
    session_run(session, module, steer, &(struct steering){session, module});
}
