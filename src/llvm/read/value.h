/* Small things that LLVM's C API lacks. */
#ifndef IRCOST_LLVM_READ_VALUE_H
#define IRCOST_LLVM_READ_VALUE_H

#include <llvm-c/Core.h>
#include <stdbool.h>
#include <string.h>

#define WHOLE_FUNCTION ((LLVMAttributeIndex)LLVMAttributeFunctionIndex)

static inline LLVMContextRef context_of(LLVMValueRef value)
{
    return LLVMGetTypeContext(LLVMTypeOf(value));
}

/* It ends in a zero, and is "" for a value without one. */
static inline const char *name_of(LLVMValueRef value)
{
    size_t length = 0;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

/* Through the instructions of a function that has a body; NULL after the last. */
static inline LLVMValueRef first_insn(LLVMValueRef function)
{
    return LLVMGetFirstInstruction(LLVMGetFirstBasicBlock(function));
}

static inline LLVMValueRef next_insn(LLVMValueRef insn)
{
    LLVMValueRef next = LLVMGetNextInstruction(insn);
    LLVMBasicBlockRef block = next ? NULL : LLVMGetNextBasicBlock(LLVMGetInstructionParent(insn));
    return block ? LLVMGetFirstInstruction(block) : next;
}

static inline bool is_call_insn(LLVMValueRef insn)
{
    return LLVMIsACallInst(insn) || LLVMIsAInvokeInst(insn);
}

static inline bool is_local(LLVMValueRef global)
{
    return LLVMGetLinkage(global) == LLVMInternalLinkage ||
           LLVMGetLinkage(global) == LLVMPrivateLinkage;
}

/* Each object that uses it has a copy, and the linker keeps one: it is inline, or from a template.
 */
static inline bool is_shared(LLVMValueRef function)
{
    return LLVMGetLinkage(function) == LLVMLinkOnceODRLinkage;
}

/* "" if it has none, or has the one that llvmlite writes for none. */
static inline const char *module_triple(LLVMModuleRef module)
{
    const char *triple = LLVMGetTarget(module);
    return strcmp(triple, "unknown-unknown-unknown") == 0 ? "" : triple;
}

#endif
