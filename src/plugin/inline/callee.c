#include "plugin/inline/callee.h"

#include <string.h>

LLVMValueRef defined_callee(LLVMValueRef insn)
{
    if (!is_call_insn(insn))
        return NULL;
    LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(insn));
    bool fits = callee && LLVMGetCalledFunctionType(insn) == LLVMGlobalGetValueType(callee);
    return fits && !LLVMIsDeclaration(callee) ? callee : NULL;
}

int64_t call_bytes(const struct model *model, LLVMValueRef callee)
{
    return idiom_bytes(model, IDIOM_CALL_DIRECT) +
           LLVMCountParams(callee) * idiom_bytes(model, IDIOM_MOVE);
}

bool is_placed(LLVMValueRef function)
{
    const char *section = LLVMGetSection(function);
    return section && *section && strcmp(section, ".text.startup") != 0; /* clang's own, for C++ */
}

bool passes_local(LLVMValueRef call)
{
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef argument = LLVMGetOperand(call, i);
        while (LLVMIsAGetElementPtrInst(argument))
            argument = LLVMGetOperand(argument, 0);
        if (LLVMIsAAllocaInst(argument) || (LLVMIsAGlobalVariable(argument) && is_local(argument) &&
                                            !LLVMIsGlobalConstant(argument)))
            return true;
    }
    return false;
}

bool passes_constant(LLVMValueRef call)
{
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        if (LLVMIsConstant(LLVMGetOperand(call, i)))
            return true;
    return false;
}
