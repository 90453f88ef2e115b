/* Small things that LLVM's C API lacks. */
#ifndef IRCOST_LLVM_READ_VALUE_H
#define IRCOST_LLVM_READ_VALUE_H

#include <llvm-c/Core.h>
#include <string.h>

#define WHOLE_FUNCTION ((LLVMAttributeIndex)LLVMAttributeFunctionIndex)

static inline LLVMContextRef context_of(LLVMValueRef value)
{
    return LLVMGetTypeContext(LLVMTypeOf(value));
}

/* "" if it has none, or has the one that llvmlite writes for none. */
static inline const char *module_triple(LLVMModuleRef module)
{
    const char *triple = LLVMGetTarget(module);
    return strcmp(triple, "unknown-unknown-unknown") == 0 ? "" : triple;
}

#endif
