/* The decisions of `ircost optimize` that work on optimized IR, which they see here just as the
 * back end would. Each is held to the model, as there. */
#include "plugin/session/session.h"

#include "target/settings.h"
#include "llvm/edit/editor.h"
#include "llvm/edit/reprice.h"

#include <string.h>

/* In the order of the table of decisions. */
static const enum plugin_decision rewrites[] = {PLUGIN_SPECULATE, PLUGIN_ADDRESSES, PLUGIN_LSR,
                                                PLUGIN_CONSTANTS};

struct rewriting {
    struct session *session;
    LLVMModuleRef module;
    bool has_changed;
};

static const struct decision *decision_for(enum plugin_decision rewrite)
{
    const struct decision *decision = decisions;
    while (strcmp(decision->name, plugin_decision_names[rewrite]) != 0)
        decision++;
    return decision;
}

static ircost_status take(struct rewriting *rewriting, LLVMValueRef function,
                          const struct model *model, enum plugin_decision rewrite)
{
    struct session *session = rewriting->session;
    enum goal goal = goal_of(function);
    struct arena *arena = session->scratch;
    arena_reset(arena);
    struct ir_function *imported =
        session_import(session, arena, function, IMPORT_NAMES | IMPORT_EXACT_FLAGS);
    if (!imported)
        return IRCOST_OK;
    const struct decision *decision = decision_for(rewrite);
    struct plan plan = {.arena = arena,
                        .finding_arena = arena,
                        .store = ir_store_over(arena, imported->module),
                        .function = imported,
                        .model = model,
                        .decision = decision->name,
                        .goal = goal,
                        .threshold = threshold_when_asked(model->target, decision->threshold, goal),
                        .last_round = true};
    imported->module = &plan.store->module;
    TRY(decide_within_model(decision, &plan, session->builder, &session->error));
    for (uint32_t i = 0; i < plan.findings.count; i++) {
        const struct finding *finding = plan.findings.items[i];
        remark(session,
               finding->at < imported->argument_count ? function : imported->origins[finding->at],
               rewrite, finding->accepted, "%s: %s", finding->subject, finding->reason);
    }
    if (!plan.edits.count)
        return IRCOST_OK;
    apply_plan(&plan, session->builder, &(struct copies){0});
    if (rewrite == PLUGIN_LSR)
        add_text_attribute(function, SKIPPED_PASSES_ATTRIBUTE, LSR_PASS);
    rewriting->has_changed = true;
    return IRCOST_OK;
}

static ircost_status rewrite_function(struct rewriting *rewriting, LLVMValueRef function)
{
    enum goal goal = goal_of(function);
    uint32_t set = 0;
    for (size_t i = 0; i < COUNT_OF(rewrites); i++)
        set |= 1U << rewrites[i];
    /* For size, doing without strength reduction beats ours; see back_end.c. */
    if (goal == GOAL_SIZE)
        set &= ~(1U << PLUGIN_LSR);
    const struct model *model = model_for_any(rewriting->session, function, goal, &set);
    for (size_t i = 0; i < COUNT_OF(rewrites); i++)
        if (set >> rewrites[i] & 1)
            TRY(take(rewriting, function, model, rewrites[i]));
    return IRCOST_OK;
}

static ircost_status rewrite_all(void *context)
{
    struct rewriting *rewriting = context;
    for (LLVMValueRef at = LLVMGetFirstFunction(rewriting->module); at;
         at = LLVMGetNextFunction(at))
        TRY(rewrite_function(rewriting, at));
    return IRCOST_OK;
}

bool rewrite_functions(struct session *session, LLVMModuleRef module)
{
    struct rewriting rewriting = {session, module, false};
    session_run(session, module, rewrite_all, &rewriting);
    return rewriting.has_changed;
}
