/* A function finds its thread's counters once, in a new entry block, and each block adds one to a
 * counter with a plain load and store. */
#include "llvm/mark/instrument.h"

#include "support/cost.h"
#include "llvm/mark/runtime.h"
#include "llvm/read/attribute.h"

#include <llvm-c/Core.h>
#include <llvm/Config/llvm-config.h>
#include <string.h>

bool is_instrumented(LLVMModuleRef module)
{
    return LLVMGetNamedGlobal(module, RUNTIME_PREFIX "blank") != NULL;
}

static LLVMValueRef call_runtime(LLVMBuilderRef builder, LLVMModuleRef module, const char *name)
{
    LLVMValueRef callee = LLVMGetNamedFunction(module, name);
    return LLVMBuildCall2(builder, LLVMGlobalGetValueType(callee), callee, NULL, 0, "");
}

/* What a function that counts can no longer promise. Calls repeat their callees' promises. */
static void drop_promises(LLVMValueRef holder)
{
    static const char *const promises[] = {"memory",
                                           "readnone",
                                           "readonly",
                                           "writeonly",
                                           "argmemonly",
                                           "inaccessiblememonly",
                                           "inaccessiblemem_or_argmemonly",
                                           "speculatable",
                                           "nosync"};
    for (size_t index = 0; index < COUNT_OF(promises); index++)
        remove_attribute(holder, promises[index]);
}

static void drop_promises_of_calls(LLVMBasicBlockRef block)
{
    for (LLVMValueRef insn = LLVMGetFirstInstruction(block); insn;
         insn = LLVMGetNextInstruction(insn)) {
        if (!is_call_insn(insn))
            continue;
        LLVMValueRef callee = LLVMGetCalledValue(insn);
        if (!LLVMIsAInlineAsm(callee) && !(LLVMIsAFunction(callee) && LLVMIsDeclaration(callee)))
            drop_promises(insn);
    }
}

/* Allocas are part of the frame only while they are in the entry block. */
static void move_allocas(LLVMBuilderRef builder, LLVMBasicBlockRef from)
{
    for (LLVMValueRef insn = LLVMGetFirstInstruction(from), next; insn; insn = next) {
        next = LLVMGetNextInstruction(insn);
        if (LLVMIsAAllocaInst(insn) && LLVMIsAConstant(LLVMGetOperand(insn, 0))) {
            LLVMInstructionRemoveFromParent(insn);
            LLVMInsertIntoBuilder(builder, insn);
        }
    }
}

static LLVMValueRef find_counters(LLVMBuilderRef builder, LLVMValueRef function)
{
    LLVMModuleRef module = LLVMGetGlobalParent(function);
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMValueRef mine = LLVMGetNamedGlobal(module, RUNTIME_PREFIX "mine");
    LLVMBasicBlockRef body = LLVMGetEntryBasicBlock(function);
    LLVMBasicBlockRef ways[] = {LLVMInsertBasicBlockInContext(context, body, "ircost.entry"),
                                LLVMInsertBasicBlockInContext(context, body, "ircost.attach")};
    LLVMValueRef found[2];
    LLVMPositionBuilderAtEnd(builder, ways[0]);
    move_allocas(builder, body);
    found[0] = LLVMBuildLoad2(builder, LLVMGlobalGetValueType(mine), mine, "");
    LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, found[0], ""), ways[1], body);
    LLVMPositionBuilderAtEnd(builder, ways[1]);
    found[1] = call_runtime(builder, module, RUNTIME_PREFIX "attach");
    LLVMBuildBr(builder, body);
#if LLVM_VERSION_MAJOR >= 19
    LLVMPositionBuilderBeforeInstrAndDbgRecords(builder, LLVMGetFirstInstruction(body));
#else
    LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(body));
#endif
    LLVMValueRef counters = LLVMBuildPhi(builder, LLVMGlobalGetValueType(mine), "ircost.counters");
    LLVMAddIncoming(counters, found, ways, 2);
    return counters;
}

/* NULL for a block that can hold nothing more. */
static LLVMValueRef first_ordinary(LLVMBasicBlockRef block)
{
    LLVMValueRef insn = LLVMGetFirstInstruction(block);
    while (LLVMIsAPHINode(insn) || LLVMIsALandingPadInst(insn) || LLVMIsAFuncletPadInst(insn))
        insn = LLVMGetNextInstruction(insn);
    return LLVMIsACatchSwitchInst(insn) ? NULL : insn;
}

static LLVMValueRef find_early_counters(LLVMBuilderRef builder, LLVMValueRef function)
{
    LLVMBasicBlockRef body = LLVMGetEntryBasicBlock(function);
    LLVMPositionBuilderAtEnd(
        builder, LLVMInsertBasicBlockInContext(context_of(function), body, "ircost.entry"));
    move_allocas(builder, body);
    LLVMValueRef counters =
        call_runtime(builder, LLVMGetGlobalParent(function), RUNTIME_PREFIX "early_counters");
    LLVMBuildBr(builder, body);
    return counters;
}

/* Not all of these run the handlers of pthread_atfork(), and not every program has that. */
static bool may_fork(LLVMValueRef insn)
{
    static const char *const names[] = {"fork", "_Fork", "forkpty", "daemon"};
    /* Those of fork, clone and clone3 on Linux's processors. One too many does no harm. */
    static const uint64_t numbers[] = {2, 56, 57, 120, 220, 435};
    if (!is_call_insn(insn) || !LLVMIsAFunction(LLVMGetCalledValue(insn)))
        return false;
    size_t length = 0;
    const char *name = LLVMGetValueName2(LLVMGetCalledValue(insn), &length);
    for (size_t index = 0; index < COUNT_OF(names); index++)
        if (strcmp(name, names[index]) == 0)
            return true;
    LLVMValueRef number = LLVMGetOperand(insn, 0);
    for (size_t index = 0;
         LLVMIsAConstantInt(number) && strcmp(name, "syscall") == 0 && index < COUNT_OF(numbers);
         index++)
        if (LLVMConstIntGetZExtValue(number) == numbers[index])
            return true;
    return false;
}

static void follow_forks(LLVMBuilderRef builder, LLVMValueRef function)
{
    for (LLVMBasicBlockRef block = LLVMGetEntryBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef insn = LLVMGetFirstInstruction(block); insn;
             insn = LLVMGetNextInstruction(insn)) {
            if (!may_fork(insn))
                continue;
            if (LLVMIsACallInst(insn))
                LLVMSetTailCall(insn, false);
            LLVMPositionBuilderBefore(builder, LLVMIsACallInst(insn)
                                                   ? LLVMGetNextInstruction(insn)
                                                   : first_ordinary(LLVMGetNormalDest(insn)));
            call_runtime(builder, LLVMGetGlobalParent(function), RUNTIME_PREFIX "after_fork");
        }
}

void instrument_function(LLVMValueRef function, uint32_t first_word, const bool *skipped,
                         bool early)
{
    LLVMContextRef context = context_of(function);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
    LLVMTypeRef word = LLVMInt64TypeInContext(context);
    LLVMBasicBlockRef block = LLVMGetEntryBasicBlock(function);
    LLVMValueRef counters =
        early ? find_early_counters(builder, function) : find_counters(builder, function);
    drop_promises(function);
    for (; block; block = LLVMGetNextBasicBlock(block)) {
        LLVMValueRef index = LLVMConstInt(word, first_word++, false);
        drop_promises_of_calls(block);
        if (*skipped++ || !first_ordinary(block))
            continue;
        LLVMPositionBuilderBefore(builder, first_ordinary(block));
        LLVMValueRef counter = LLVMBuildInBoundsGEP2(builder, word, counters, &index, 1, "");
        LLVMValueRef count = LLVMBuildLoad2(builder, word, counter, "");
        LLVMBuildStore(builder, LLVMBuildAdd(builder, count, LLVMConstInt(word, 1, false), ""),
                       counter);
    }
    follow_forks(builder, function);
    LLVMDisposeBuilder(builder);
}
