/* A thunk takes all the arguments, and its callers pass poison for those that it sets, so that the
 * others are in their registers already. Every argument is in a register, so its call is always a
 * jump: no backtrace shows it, and the callee returns straight to the caller. */
#include "plugin/outline/site.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>

/* Of a parameter or a result. The first kind says how to fill a register, and is kept. */
static const char *const extensions[] = {"signext", "zeroext"};
static const char *const special_passings[] = {"byval",        "byref",     "sret", "inalloca",
                                               "preallocated", "inreg",     "nest", "swiftself",
                                               "swiftasync",   "swifterror"};
static const char *const special_calls[] = {"returns_twice", "nomerge", "convergent", "noduplicate",
                                            "strictfp"};
/* Of the caller, by which the back end makes the thunk's code. */
static const char *const target_attributes[] = {"target-cpu", "target-features", "tune-cpu",
                                                "use-soft-float", "branch-target-enforcement"};

static LLVMAttributeRef attribute_at(LLVMValueRef call, LLVMAttributeIndex index, const char *name)
{
    unsigned kind = attribute_kind(name);
    LLVMAttributeRef own = LLVMGetCallSiteEnumAttribute(call, index, kind);
    return own ? own : LLVMGetEnumAttributeAtIndex(LLVMGetCalledValue(call), index, kind);
}

static bool has_any(LLVMValueRef call, LLVMAttributeIndex index, const char *const *names,
                    size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (attribute_at(call, index, names[i]))
            return true;
    return false;
}

static LLVMAttributeRef extension_at(LLVMValueRef call, LLVMAttributeIndex index)
{
    LLVMAttributeRef sign = attribute_at(call, index, extensions[0]);
    return sign ? sign : attribute_at(call, index, extensions[1]);
}

bool never_unwinds(LLVMValueRef call)
{
    return LLVMIsACallInst(call) && attribute_at(call, WHOLE_FUNCTION, "nounwind");
}

/* The linker may drop a comdat, and then nothing outside it may name what is local to it. */
static bool can_be_named(LLVMValueRef global)
{
    if (LLVMIsAGlobalVariable(global) && LLVMIsThreadLocal(global))
        return false;
    return LLVMGetLinkage(global) != LLVMExternalWeakLinkage &&
           !(is_local(global) && (!LLVMIsAGlobalObject(global) || LLVMGetComdat(global)));
}

static bool is_symbol(LLVMValueRef value)
{
    if (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMGetElementPtr)
        value = LLVMGetOperand(value, 0);
    return LLVMIsAGlobalValue(value) && can_be_named(value);
}

static bool fits_register(const struct model *model, LLVMTypeRef type)
{
    return (LLVMGetTypeKind(type) == LLVMPointerTypeKind && !LLVMGetPointerAddressSpace(type)) ||
           (LLVMGetTypeKind(type) == LLVMIntegerTypeKind &&
            LLVMGetIntTypeWidth(type) <= model->word.bits);
}

static bool is_plain_load(LLVMValueRef value)
{
    return LLVMIsALoadInst(value) && !LLVMGetVolatile(value) &&
           LLVMGetOrdering(value) == LLVMAtomicOrderingNotAtomic;
}

/* Only for the call, and with nothing between the two that could write memory. */
static bool can_load_later(LLVMValueRef load, LLVMValueRef call)
{
    if (!is_plain_load(load) || LLVMGetNextUse(LLVMGetFirstUse(load)) ||
        !is_symbol(LLVMGetOperand(load, 0)))
        return false;
    LLVMValueRef at = LLVMGetNextInstruction(load);
    for (int reach = 2 * MOST_ARGUMENTS; reach && at != call;
         reach--, at = LLVMGetNextInstruction(at))
        if (!is_plain_load(at) && !LLVMIsAGetElementPtrInst(at) && !LLVMIsACastInst(at) &&
            !LLVMIsABinaryOperator(at))
            return false;
    return at == call;
}

static struct argument survey_argument(const struct model *model, bool is_position_independent,
                                       LLVMValueRef call, LLVMValueRef value)
{
    int64_t symbol =
        idiom_bytes(model, is_position_independent ? IDIOM_SYMBOL : IDIOM_SYMBOL_ABSOLUTE);
    if (is_symbol(value))
        return (struct argument){value, false, symbol};
    if (can_load_later(value, call))
        return (struct argument){LLVMGetOperand(value, 0), true,
                                 symbol + 1000 * model->target->shortest_insn};
    if (!LLVMIsAConstantInt(value) && !LLVMIsAConstantPointerNull(value))
        return (struct argument){0};
    int64_t number = LLVMIsAConstantInt(value) ? LLVMConstIntGetSExtValue(value) : 0;
    struct value_type type =
        number == (int32_t)number ? integer_type(MIN(32, model->word.bits)) : model->word;
    return (struct argument){value, false,
                             1000 * price_constant(model, type, number, SIZE_MINSIZE).cost.bytes};
}

static bool is_plain_call(const struct model *model, LLVMValueRef insn)
{
    if (!is_call_insn(insn))
        return false;
    LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(insn));
    LLVMTypeRef result = LLVMTypeOf(insn);
    unsigned convention = LLVMGetInstructionCallConv(insn);
    return callee && !LLVMGetIntrinsicID(callee) && can_be_named(callee) && !is_diagnosed(callee) &&
           LLVMGetCalledFunctionType(insn) == LLVMGlobalGetValueType(callee) &&
           (convention == LLVMCCallConv || convention == LLVMFastCallConv) &&
           !LLVMGetNumOperandBundles(insn) &&
           (LLVMIsAInvokeInst(insn) || LLVMGetTailCallKind(insn) <= LLVMTailCallKindTail) &&
           LLVMGetNumArgOperands(insn) <=
               MIN(MOST_ARGUMENTS, model->target->registers[REGISTER_INTEGER].arguments) &&
           (LLVMGetTypeKind(result) == LLVMVoidTypeKind || fits_register(model, result)) &&
           !has_any(insn, WHOLE_FUNCTION, special_calls, COUNT_OF(special_calls));
}

enum { MOST_TRAITS = 4 + COUNT_OF(target_attributes) + 2 * MOST_ARGUMENTS };

/* All that a thunk takes from a site, but for its fixed arguments. LLVM has one of each type and
 * attribute, so addresses tell them apart. */
static void list_traits(const struct site *site, uintptr_t traits[MOST_TRAITS])
{
    LLVMValueRef call = site->call;
    memset(traits, 0, MOST_TRAITS * sizeof *traits);
    *traits++ = (uintptr_t)LLVMGetCalledValue(call);
    *traits++ = LLVMGetInstructionCallConv(call);
    *traits++ = never_unwinds(call);
    *traits++ = (uintptr_t)extension_at(call, LLVMAttributeReturnIndex);
    for (size_t i = 0; i < COUNT_OF(target_attributes); i++)
        *traits++ = (uintptr_t)find_text_attribute(function_of(call), target_attributes[i]);
    for (unsigned i = 0; i < site->count; i++) {
        *traits++ = (uintptr_t)LLVMTypeOf(LLVMGetOperand(call, i));
        *traits++ = (uintptr_t)extension_at(call, i + 1);
    }
}

bool are_one_kind(const struct site *a, const struct site *b)
{
    uintptr_t ours[MOST_TRAITS], theirs[MOST_TRAITS];
    list_traits(a, ours);
    list_traits(b, theirs);
    return memcmp(ours, theirs, sizeof ours) == 0;
}

bool survey_site(const struct model *model, bool is_position_independent, LLVMValueRef insn,
                 struct site *site)
{
    if (!is_plain_call(model, insn))
        return false;
    *site = (struct site){insn, model, .count = LLVMGetNumArgOperands(insn)};
    bool has_fixed = false;
    for (unsigned i = 0; i < site->count; i++) {
        LLVMValueRef value = LLVMGetOperand(insn, i);
        if (!fits_register(model, LLVMTypeOf(value)) ||
            has_any(insn, i + 1, special_passings, COUNT_OF(special_passings)))
            return false;
        site->arguments[i] = survey_argument(model, is_position_independent, insn, value);
        has_fixed |= site->arguments[i].constant != NULL;
    }
    uintptr_t traits[MOST_TRAITS];
    list_traits(site, traits);
    site->kind = hash_bytes(traits, sizeof traits);
    return has_fixed;
}

/* `to` is a call or a function. */
static void pass_like(const struct site *site, LLVMValueRef to)
{
    bool is_function = LLVMIsAFunction(to);
    (is_function ? LLVMSetFunctionCallConv
                 : LLVMSetInstructionCallConv)(to, LLVMGetInstructionCallConv(site->call));
    for (unsigned index = LLVMAttributeReturnIndex; index <= site->count; index++)
        if (extension_at(site->call, index))
            (is_function ? LLVMAddAttributeAtIndex
                         : LLVMAddCallSiteAttribute)(to, index, extension_at(site->call, index));
}

static LLVMValueRef declare_thunk(struct arena *arena, const struct site *site)
{
    LLVMValueRef call = site->call, callee = LLVMGetCalledValue(call);
    LLVMTypeRef types[MOST_ARGUMENTS];
    for (unsigned i = 0; i < site->count; i++)
        types[i] = LLVMTypeOf(LLVMGetOperand(call, i));
    LLVMValueRef thunk = LLVMAddFunction(
        LLVMGetGlobalParent(callee), arena_format(arena, "%s.thunk", name_of(callee)),
        LLVMFunctionType(LLVMTypeOf(call), types, site->count, false));
    LLVMSetLinkage(thunk, LLVMInternalLinkage);
    LLVMSetUnnamedAddress(thunk, LLVMGlobalUnnamedAddr);
    pass_like(site, thunk);
    add_attribute(thunk, "minsize");
    add_attribute(thunk, "optsize");
    add_attribute(thunk, "noinline");
    add_attribute(thunk, "nosanitize_coverage");  /* the callbacks of coverage may be its callers */
    add_text_attribute(thunk, "no-builtins", ""); /* or the back end might make more than a jump */
    if (never_unwinds(call))
        add_attribute(thunk, "nounwind");
    for (size_t i = 0; i < COUNT_OF(target_attributes); i++)
        copy_text_attribute(thunk, function_of(call), target_attributes[i]);
    return thunk;
}

LLVMValueRef make_thunk(struct session *session, const struct site *site, unsigned fixed)
{
    LLVMBuilderRef builder = session->builder;
    LLVMValueRef thunk = declare_thunk(session->scratch, site);
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context_of(thunk), thunk, ""));
    LLVMSetCurrentDebugLocation2(builder, NULL);
    LLVMValueRef values[MOST_ARGUMENTS];
    for (unsigned i = 0; i < site->count; i++) {
        LLVMValueRef given = LLVMGetOperand(site->call, i);
        values[i] = fixed >> i & 1 ? site->arguments[i].constant : LLVMGetParam(thunk, i);
        if ((fixed >> i & 1) && site->arguments[i].is_loaded) {
            values[i] = LLVMBuildLoad2(builder, LLVMTypeOf(given), values[i], "");
            LLVMSetAlignment(values[i], LLVMGetAlignment(given));
        }
    }
    LLVMValueRef call = LLVMBuildCall2(builder, LLVMGetCalledFunctionType(site->call),
                                       LLVMGetCalledValue(site->call), values, site->count, "");
    pass_like(site, call);
    LLVMSetTailCall(call, true);
    LLVMBuildRet(builder, LLVMGetTypeKind(LLVMTypeOf(call)) == LLVMVoidTypeKind ? NULL : call);
    return thunk;
}

void call_thunk(struct session *session, const struct site *site, unsigned fixed,
                LLVMValueRef thunk)
{
    LLVMValueRef old = site->call, given[MOST_ARGUMENTS], values[MOST_ARGUMENTS];
    for (unsigned i = 0; i < site->count; i++) {
        given[i] = LLVMGetOperand(old, i);
        values[i] = fixed >> i & 1 ? LLVMGetPoison(LLVMTypeOf(given[i])) : given[i];
    }
    LLVMPositionBuilderBefore(session->builder, old);
    LLVMSetCurrentDebugLocation2(session->builder, LLVMInstructionGetDebugLoc(old));
    LLVMTypeRef type = LLVMGlobalGetValueType(thunk);
    LLVMValueRef call =
        LLVMIsAInvokeInst(old)
            ? LLVMBuildInvoke2(session->builder, type, thunk, values, site->count,
                               LLVMGetNormalDest(old), LLVMGetUnwindDest(old), "")
            : LLVMBuildCall2(session->builder, type, thunk, values, site->count, "");
    pass_like(site, call);
    if (LLVMIsACallInst(old))
        LLVMSetTailCall(call, LLVMIsTailCall(old));
    if (attribute_at(old, WHOLE_FUNCTION, "noreturn"))
        LLVMAddCallSiteAttribute(call, WHOLE_FUNCTION,
                                 attribute_at(old, WHOLE_FUNCTION, "noreturn"));
    LLVMReplaceAllUsesWith(old, call);
    LLVMInstructionEraseFromParent(old);
    for (unsigned i = 0; i < site->count; i++)
        if ((fixed >> i & 1) && site->arguments[i].is_loaded)
            LLVMInstructionEraseFromParent(given[i]);
}
