#include "plugin/loops/decisions.h"

#include "llvm/read/loop_property.h"

/* A rehearsal copies the whole function, so its time is in proportion to that. */
enum { LARGEST_FUNCTION = 20000 };

LLVMValueRef open_latch(const struct flow *flow, uint32_t loop)
{
    static const char *const hints[] = {"llvm.loop.vectorize.",       "llvm.loop.interleave.",
                                        "llvm.loop.isvectorized",     "llvm.loop.unroll",
                                        "llvm.loop.distribute.",      "llvm.loop.pipeline.",
                                        "llvm.loop.disable_nonforced"};
    if (flow->loops[loop].latch == IR_NONE)
        return NULL;
    LLVMValueRef branch =
        flow->function->origins[terminator_of(flow->function, flow->loops[loop].latch)];
    return has_any_loop_property(branch, hints, COUNT_OF(hints)) ? NULL : branch;
}

struct tuning {
    struct session *session;
    LLVMValueRef function;
    bool vectorizes, has_changed;
    const struct flow *flow; /* NULL if the function is too large */
    uint64_t import;         /* that made it; 0 if it must be made again */
};

/* One import serves until a decision changes the function, or rehearses on a copy. */
static const struct flow *current_flow(struct tuning *tuning)
{
    struct session *session = tuning->session;
    if (tuning->import && tuning->import == session->imports)
        return tuning->flow;
    const struct ir_function *imported =
        session_import(session, session->work, tuning->function, IMPORT_BARE);
    tuning->import = session->imports;
    tuning->flow = imported && imported->insn_count <= LARGEST_FUNCTION
                       ? flow_analyze(session->work, imported)
                       : NULL;
    return tuning->flow;
}

static void take(struct tuning *tuning, enum plugin_decision decision,
                 bool (*decide)(struct loop_view *view))
{
    struct session *session = tuning->session;
    const struct model *model = model_to_decide(session, tuning->function, GOAL_SPEED, decision);
    const struct flow *flow = model ? current_flow(tuning) : NULL;
    if (!flow)
        return;
    struct loop_view view = {session, model, tuning->function, flow,
                             recurrences_new(session->work, flow, UINT64_MAX)};
    if (decide(&view)) {
        tuning->has_changed = true;
        tuning->import = 0;
    }
}

static ircost_status tune(void *context)
{
    struct tuning *tuning = context;
    if (has_attribute(tuning->function, "cold"))
        return IRCOST_OK;
    if (tuning->vectorizes)
        take(tuning, PLUGIN_JAM, decide_jam);
    take(tuning, PLUGIN_SELECT, decide_select);
    if (tuning->vectorizes)
        take(tuning, PLUGIN_VECTORIZE, decide_width);
    return IRCOST_OK;
}

bool tune_loops(struct session *session, LLVMValueRef function, bool vectorizes)
{
    struct tuning tuning = {session, function, .vectorizes = vectorizes};
    session_run(session, LLVMGetGlobalParent(function), tune, &tuning);
    return tuning.has_changed;
}
