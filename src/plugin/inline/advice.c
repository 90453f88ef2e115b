/* Advice to LLVM's inliner, for size. What it inlines cannot be taken back, so it is allowed only
 * the calls that plainly gain. The rest wait for the search, which can try them. */
#include "plugin/inline/callee.h"

#include "support/strings.h"

#define LEFT_TO_LLVM (MAP_ABSENT - 1) /* in place of a size */

/* Code may count on what inlining makes constant: to choose a branch that alone compiles or links,
 * to check a buffer's size, or for an operand of assembly. */
static bool depends_on_caller(LLVMValueRef insn)
{
    if (!LLVMIsACallInst(insn) && !LLVMIsACallBrInst(insn))
        return false;
    LLVMValueRef callee = LLVMGetCalledValue(insn);
    if (!LLVMIsAFunction(callee))
        return LLVMIsAInlineAsm(callee) != NULL;
    const char *name = name_of(callee);
    return has_prefix(name, "llvm.is.constant") || has_prefix(name, "llvm.objectsize") ||
           is_diagnosed(callee);
}

static uint32_t measure_body(struct session *session, const struct model *model,
                             LLVMValueRef callee)
{
    for (LLVMValueRef at = first_insn(callee); at; at = next_insn(at))
        if (depends_on_caller(at))
            return LEFT_TO_LLVM;
    struct size size = size_of(session, model, callee);
    return size.is_whole ? (uint32_t)MIN(size.bytes / 1000, INT32_MAX) : LEFT_TO_LLVM;
}

/* The inliner has finished with a callee before it comes to the callers. The key is the name, since
 * the address of a deleted function may be used again. */
static uint32_t body_bytes(struct session *session, const struct model *model, LLVMValueRef callee)
{
    uint64_t key = hash_string(name_of(callee));
    uint32_t bytes = *name_of(callee) ? map_get(&session->body_bytes, key) : MAP_ABSENT;
    if (bytes == MAP_ABSENT) {
        bytes = measure_body(session, model, callee);
        *map_slot(session->arena, &session->body_bytes, key) = bytes;
    }
    return bytes;
}

struct question {
    struct session *session;
    LLVMValueRef call;
    bool defers;
};

/* A body that is only available is gone before the search, and may be all the definition there is.
 * Keeping a lone call gains little, and may keep a function that the linker would drop. Calls that
 * take a local are worth more together than any trial of one would show. */
static ircost_status answer(void *context)
{
    struct question *question = context;
    LLVMValueRef call = question->call, callee = defined_callee(call);
    const struct model *model =
        model_to_decide(question->session, function_of(call), GOAL_SIZE, PLUGIN_INLINE);
    if (!model || !callee || LLVMGetLinkage(callee) == LLVMAvailableExternallyLinkage ||
        !LLVMGetNextUse(LLVMGetFirstUse(callee)) || passes_local(call) ||
        is_placed(function_of(call)))
        return IRCOST_OK;
    uint32_t bytes = body_bytes(question->session, model, callee);
    question->defers = bytes != LEFT_TO_LLVM && 1000 * (int64_t)bytes > call_bytes(model, callee);
    if (question->defers)
        remark(question->session, call, PLUGIN_INLINE, true,
               "'%s' is held back from LLVM's inliner: its %u bytes are more than the call's",
               name_of(callee), bytes);
    return IRCOST_OK;
}

bool defer_inlining(struct session *session, LLVMValueRef call)
{
    struct question question = {session, call, false};
    return session_run(session, LLVMGetGlobalParent(function_of(call)), answer, &question) &&
           question.defers;
}
