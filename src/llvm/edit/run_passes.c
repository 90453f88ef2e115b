/* Steering LLVM's own passes. A mark is a string attribute, so it follows its function through
 * passes that delete others. Passes skip a function that is optnone, so making the unmarked ones
 * optnone for a moment confines a pipeline on every version of LLVM. */
#include "llvm/edit/editor.h"

#include "llvm/import/importer.h"
#include "llvm/read/attribute.h"
#include "llvm/read/pipeline.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/Error.h>
#include <llvm-c/Transforms/PassBuilder.h>

#define HIDDEN_MARK "ircost-hidden"

static const char *const marks[PASSES_COUNT] = {"ircost-inline", "ircost-simplify", "ircost-tidy",
                                                "ircost-optimize"};

/* -finstrument-functions counts the calls of the source, so its hooks go in before any is lost. */
#define ENTRY_HOOKS "ee-instrument"

static const char inline_pipeline[] = "function(" ENTRY_HOOKS "),always-inline";
/* Nothing here copies code, as jump threading and redundancy elimination would. */
static const char simplify_pipeline[] =
    "function(" ENTRY_HOOKS ",lower-expect,sroa,early-cse,simplifycfg," COMBINE_PASS
    ",correlated-propagation,"
    "tailcallelim,sccp,adce,simplifycfg<hoist-common-insts;sink-common-insts>," COMBINE_PASS ")";
/* Nothing here changes a reachable branch, which might be one that was refused. */
static const char tidy_pipeline[] = "function(instsimplify,dce)";
/* What LLVM's own pipelines do around their inliner, less the work on loops. */
static const char whole_module_pipeline[] = "ipsccp,globalopt,deadargelim,cgscc(function-attrs)";
static const char optimize_pipeline[] =
    "function(sroa,early-cse,jump-threading,correlated-propagation,simplifycfg," COMBINE_PASS ","
    "aggressive-instcombine,tailcallelim,reassociate,gvn,sccp,bdce," COMBINE_PASS ",jump-threading,"
    "adce,memcpyopt,dse,simplifycfg<hoist-common-insts;sink-common-insts>," COMBINE_PASS ")";

static bool take_mark(LLVMValueRef function, const char *mark)
{
    bool marked = has_text_attribute(function, mark);
    if (marked)
        remove_text_attribute(function, mark);
    return marked;
}

static bool any_has_mark(LLVMModuleRef module, const char *mark)
{
    LLVMValueRef at = LLVMGetFirstFunction(module);
    while (at && !has_text_attribute(at, mark))
        at = LLVMGetNextFunction(at);
    return at != NULL;
}

void request_passes(LLVMValueRef function, enum pass_request request)
{
    add_text_attribute(function, marks[request], "");
}

bool is_call_to(LLVMValueRef insn, LLVMValueRef callee)
{
    return is_call_insn(insn) && LLVMGetCalledValue(insn) == callee;
}

void mark_for_inlining(LLVMValueRef call)
{
    add_attribute(call, "alwaysinline");
    request_passes(LLVMGetCalledValue(call), PASSES_INLINE);
}

void forbid_inlining(LLVMValueRef call)
{
    add_attribute(call, "noinline");
}

#if LLVM_VERSION_MAJOR >= 20

/* Setting up a pipeline takes as long as it takes to skip so many functions. */
enum { SKIPS_PER_SETUP = 16 };

static bool few_have_mark(LLVMModuleRef module, const char *mark)
{
    size_t all = 0, marked = 0;
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at)) {
        all += !LLVMIsDeclaration(at);
        marked += has_text_attribute(at, mark);
    }
    return marked * SKIPS_PER_SETUP < all;
}

static ircost_status run_one_by_one(LLVMModuleRef module, const char *mark, const char *pipeline,
                                    ircost_error *error)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef failure = NULL;
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at && !failure;
         at = LLVMGetNextFunction(at))
        if (take_mark(at, mark) && !LLVMIsDeclaration(at))
            failure = LLVMRunPassesOnFunction(at, pipeline, NULL, options);
    LLVMDisposePassBuilderOptions(options);
    return status_of_passes(failure, error);
}

#endif

static ircost_status run_on_marked(LLVMModuleRef module, enum pass_request request,
                                   const char *pipeline, ircost_error *error)
{
    if (!any_has_mark(module, marks[request]))
        return IRCOST_OK;
#if LLVM_VERSION_MAJOR >= 20
    if (few_have_mark(module, marks[request]))
        return run_one_by_one(module, marks[request], pipeline, error);
#endif
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at)) {
        if (take_mark(at, marks[request]) || LLVMIsDeclaration(at) || has_attribute(at, "optnone"))
            continue;
        add_attribute(at, "optnone");
        add_text_attribute(at, HIDDEN_MARK, "");
    }
    ircost_status status = run_passes(module, pipeline, error);
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        if (take_mark(at, HIDDEN_MARK))
            remove_attribute(at, "optnone");
    return status;
}

#if LLVM_VERSION_MAJOR >= 14

static ircost_status inline_marked_calls(LLVMModuleRef module, ircost_error *error)
{
    return run_passes(module, inline_pipeline, error);
}

#else

#define STAND_IN_MARK "ircost-stand-in"

static bool is_marked_call(LLVMValueRef user, LLVMValueRef callee)
{
    return is_call_to(user, callee) &&
           LLVMGetCallSiteEnumAttribute(user, WHOLE_FUNCTION, attribute_kind("alwaysinline"));
}

/* The stand-in names the callee as its personality, which also keeps the callee alive. */
static void hide_other_uses(LLVMModuleRef module, LLVMValueRef callee)
{
    LLVMValueRef stand_in = LLVMAddFunction(module, "", LLVMGlobalGetValueType(callee));
    LLVMSetFunctionCallConv(stand_in, LLVMGetFunctionCallConv(callee));
    add_text_attribute(stand_in, STAND_IN_MARK, "");
    LLVMReplaceAllUsesWith(callee, stand_in);
    for (LLVMUseRef use = LLVMGetFirstUse(stand_in), next; use; use = next) {
        LLVMValueRef user = LLVMGetUser(use);
        next = LLVMGetNextUse(use);
        unsigned last = (unsigned)LLVMGetNumOperands(user) - 1;
        if (is_marked_call(user, stand_in) && LLVMGetOperandUse(user, last) == use)
            LLVMSetOperand(user, last, callee);
    }
    LLVMSetPersonalityFn(stand_in, callee);
    add_attribute(callee, "alwaysinline");
}

/* LLVM 13 inlines every call to a function or none, so the other uses wait on a stand-in. */
static ircost_status inline_marked_calls(LLVMModuleRef module, ircost_error *error)
{
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        if (has_text_attribute(at, marks[PASSES_INLINE]) && !has_attribute(at, "alwaysinline"))
            hide_other_uses(module, at);
    ircost_status status = run_passes(module, inline_pipeline, error);
    for (LLVMValueRef at = LLVMGetFirstFunction(module), next; at; at = next) {
        next = LLVMGetNextFunction(at);
        if (!has_text_attribute(at, STAND_IN_MARK))
            continue;
        LLVMValueRef callee = LLVMGetPersonalityFn(at);
        remove_attribute(callee, "alwaysinline");
        LLVMReplaceAllUsesWith(at, callee);
        LLVMDeleteFunction(at);
    }
    return status;
}

#endif

static void count_member(struct arena *arena, struct map *members, LLVMValueRef global)
{
    if (!LLVMGetComdat(global))
        return;
    uint32_t *count = map_slot(arena, members, pointer_key(LLVMGetComdat(global)));
    *count = *count == MAP_ABSENT ? 1 : *count + 1;
}

/* From each comdat to the number of its members, which must stay or go together. */
static struct map count_members(struct arena *arena, LLVMModuleRef module)
{
    struct map members = {0};
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        count_member(arena, &members, at);
    for (LLVMValueRef at = LLVMGetFirstGlobal(module); at; at = LLVMGetNextGlobal(at))
        count_member(arena, &members, at);
    return members;
}

/* Deleting one callee can free another that only it still called. */
static void delete_unused_callees(struct arena *arena, LLVMModuleRef module)
{
    struct map members = count_members(arena, module);
    for (bool deleted = true; deleted;) {
        deleted = false;
        for (LLVMValueRef at = LLVMGetFirstFunction(module), next; at; at = next) {
            next = LLVMGetNextFunction(at);
            if (LLVMGetFirstUse(at) || !has_text_attribute(at, marks[PASSES_INLINE]) ||
                !(is_local(at) || is_shared(at)) ||
                (LLVMGetComdat(at) && map_get(&members, pointer_key(LLVMGetComdat(at))) > 1))
                continue;
            LLVMDeleteFunction(at);
            deleted = true;
        }
    }
}

ircost_status run_requested_passes(struct arena *arena, LLVMModuleRef module, ircost_error *error)
{
    ircost_status status = IRCOST_OK;
    if (any_has_mark(module, marks[PASSES_INLINE])) {
        status = inline_marked_calls(module, error);
        delete_unused_callees(arena, module);
    }
    if (status == IRCOST_OK)
        status = run_on_marked(module, PASSES_TIDY, tidy_pipeline, error);
    if (status == IRCOST_OK)
        status = run_on_marked(module, PASSES_SIMPLIFY, simplify_pipeline, error);
    if (status == IRCOST_OK && any_has_mark(module, marks[PASSES_OPTIMIZE]))
        status = run_passes(module, whole_module_pipeline, error);
    if (status == IRCOST_OK)
        status = run_on_marked(module, PASSES_OPTIMIZE, optimize_pipeline, error);
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        for (unsigned request = 0; request < PASSES_COUNT; request++)
            take_mark(at, marks[request]);
    return status;
}
