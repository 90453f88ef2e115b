#include "llvm/read/body.h"

#include "llvm/read/verify.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>

bool is_unread(LLVMValueRef function)
{
    return !LLVMIsDeclaration(function) && !LLVMGetFirstBasicBlock(function);
}

unsigned count_blocks(LLVMValueRef function)
{
    return LLVMCountBasicBlocks(function);
}

/* The C API loads a body only on the way to running passes on it. */
static void materialize(LLVMValueRef function)
{
    LLVMPassManagerRef no_passes =
        LLVMCreateFunctionPassManagerForModule(LLVMGetGlobalParent(function));
    LLVMRunFunctionPassManager(no_passes, function);
    LLVMDisposePassManager(no_passes);
}

ircost_status read_all_bodies(LLVMModuleRef module, ircost_error *error)
{
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        if (is_unread(at))
            materialize(at);
    return verify_input(module, NULL, NULL, error);
}

ircost_status read_body_of(LLVMValueRef function, ircost_error *error)
{
    materialize(function);
    if (!LLVMGetFirstBasicBlock(function))
        return fail_with(error, IRCOST_BAD_INPUT, "the bitcode is damaged: a function has no body");
    /* Only the verifier of a whole module says what is wrong. */
    return LLVMVerifyFunction(function, LLVMReturnStatusAction)
               ? read_all_bodies(LLVMGetGlobalParent(function), error)
               : IRCOST_OK;
}

static bool has_addressed_block(LLVMValueRef function)
{
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
        for (LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(block)); use;
             use = LLVMGetNextUse(use))
            if (!LLVMIsAInstruction(LLVMGetUser(use)))
                return true;
    return false;
}

void drop_body(LLVMValueRef function)
{
    if (has_addressed_block(function))
        return;
    /* Backwards, so that few values still have users when they go. */
    for (LLVMBasicBlockRef block = LLVMGetLastBasicBlock(function); block;
         block = LLVMGetPreviousBasicBlock(block))
        for (LLVMValueRef insn; (insn = LLVMGetLastInstruction(block));) {
            if (LLVMGetFirstUse(insn))
                LLVMReplaceAllUsesWith(insn, LLVMGetUndef(LLVMTypeOf(insn)));
            LLVMInstructionEraseFromParent(insn);
        }
    LLVMContextRef context = LLVMGetModuleContext(LLVMGetGlobalParent(function));
    LLVMBasicBlockRef stub = LLVMAppendBasicBlockInContext(context, function, "");
    for (LLVMBasicBlockRef block; (block = LLVMGetFirstBasicBlock(function)) != stub;)
        LLVMDeleteBasicBlock(block);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
    LLVMPositionBuilderAtEnd(builder, stub);
    LLVMBuildUnreachable(builder);
    LLVMDisposeBuilder(builder);
}
