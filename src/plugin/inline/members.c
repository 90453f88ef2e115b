#include "plugin/inline/members.h"

#include "plugin/inline/callee.h"
#include "llvm/import/importer.h"

/* An attribute, which follows a function through passes that replace it. */
#define CHANGED_MARK "ircost-changed"

enum {
    /* The trials may handle each instruction so many times on average, which takes about as long as
     * the rest of the compilation. Few modules need half of that. */
    WORK_PER_INSN = 8,
    FIXED_WORK = 20, /* of handling any function, as instructions */
};

/* It finds as much as LLVM's whole simplification would, in a fraction of the time. */
static const char trial_pipeline[] = "sroa,early-cse,simplifycfg," COMBINE_PASS ",jump-threading,"
                                     "simplifycfg<hoist-common-insts;sink-common-insts>";
/* A variable whose address was only passed may turn out constant, and an argument constant or dead.
 */
static const char module_pipeline[] = "globaldce,globalopt,ipsccp<no-func-spec>,deadargelim";

static uint32_t count_insns(LLVMValueRef function)
{
    uint32_t count = FIXED_WORK;
    for (LLVMValueRef at = first_insn(function); at; at = next_insn(at))
        count++;
    return count;
}

struct members list_members(struct session *session, LLVMModuleRef module)
{
    struct members members = {.session = session};
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at)) {
        if (LLVMIsDeclaration(at))
            continue;
        struct member member = {at, .insns = count_insns(at), .is_due = true};
        if (LLVMGetLinkage(at) != LLVMAvailableExternallyLinkage)
            member.model = model_to_decide(session, at, GOAL_SIZE, PLUGIN_INLINE);
        members.work_left += member.model ? WORK_PER_INSN * (int64_t)member.insns : 0;
        *map_slot(session->work, &members.places, pointer_key(at)) = members.all.count;
        VECTOR_PUSH(session->work, members.all, member);
    }
    return members;
}

uint32_t place_of(const struct members *members, LLVMValueRef function)
{
    return map_get(&members->places, pointer_key(function));
}

/* `function` is a caller or its copy. The result is its size after the passes of a trial, with its
 * calls to `callee` inlined unless that is NULL; negative if that is unknown. */
static int64_t inline_and_price(struct members *members, LLVMValueRef function,
                                const struct model *model, LLVMValueRef callee)
{
    struct session *session = members->session;
    VECTOR(LLVMValueRef) calls = {0};
    for (LLVMValueRef at = first_insn(function); callee && at; at = next_insn(at))
        if (defined_callee(at) == callee)
            VECTOR_PUSH(session->scratch, calls, at);
    for (uint32_t i = 0; i < calls.count; i++)
        session->compiler.inline_call(session->compiler.context, calls.items[i],
                                      function == session->copy);
    members->work_left -= count_insns(function);
    session_run_passes(session, function, trial_pipeline);
    return size_of(session, model, function).bytes;
}

static int64_t price_copy(struct members *members, const struct member *caller, LLVMValueRef callee)
{
    LLVMValueRef copy = session_copy(members->session, caller->function, &(struct copies){0});
    int64_t bytes = inline_and_price(members, copy, caller->model, callee);
    drop_copy(members->session);
    return bytes;
}

bool try_inlining(struct members *members, struct member *caller, const struct member *callee,
                  int64_t *growth)
{
    if (!caller->bytes)
        caller->bytes = price_copy(members, caller, NULL);
    int64_t bytes = caller->bytes < 0 ? -1 : price_copy(members, caller, callee->function);
    *growth = bytes - caller->bytes;
    return bytes >= 0;
}

void inline_for_good(struct members *members, struct member *caller, const struct member *callee)
{
    caller->bytes = inline_and_price(members, caller->function, caller->model, callee->function);
    caller->insns = count_insns(caller->function);
    caller->is_due = members->has_changed = true;
    add_text_attribute(caller->function, CHANGED_MARK, "");
    for (LLVMValueRef at = first_insn(callee->function); at; at = next_insn(at))
        if (defined_callee(at))
            members->all.items[place_of(members, defined_callee(at))].is_due = true;
}

void finish_members(const struct members *members, LLVMModuleRef module)
{
    struct session *session = members->session;
    if (!members->has_changed)
        return;
    session->compiler.run_module_passes(session->compiler.context, module, module_pipeline);
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at)) {
        if (!has_text_attribute(at, CHANGED_MARK))
            continue;
        remove_text_attribute(at, CHANGED_MARK);
        if (!LLVMIsDeclaration(at))
            session_run_passes(session, at, "function-simplification<Oz>");
    }
}
