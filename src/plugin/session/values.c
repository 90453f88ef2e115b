#include "plugin/session/values.h"

const char *name_of(LLVMValueRef value)
{
    size_t length = 0;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

LLVMValueRef first_insn(LLVMValueRef function)
{
    return LLVMGetFirstInstruction(LLVMGetFirstBasicBlock(function));
}

LLVMValueRef next_insn(LLVMValueRef insn)
{
    LLVMValueRef next = LLVMGetNextInstruction(insn);
    LLVMBasicBlockRef block = next ? NULL : LLVMGetNextBasicBlock(LLVMGetInstructionParent(insn));
    return block ? LLVMGetFirstInstruction(block) : next;
}

ircost_cost idiom_cost(const struct model *model, enum idiom idiom)
{
    struct request request = {.what = IDIOM_OPERATION(idiom),
                              .type = idiom == IDIOM_MOVE ? model->word : NO_TYPE,
                              .size_level = SIZE_MINSIZE};
    return price_operation(model, &request).cost;
}
