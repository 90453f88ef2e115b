#include "plugin/session/values.h"

#include <string.h>

bool has_attribute(LLVMValueRef function, const char *name)
{
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    return LLVMGetEnumAttributeAtIndex(function, WHOLE_FUNCTION, kind) != NULL;
}

bool has_text_attribute(LLVMValueRef function, const char *name)
{
    return LLVMGetStringAttributeAtIndex(function, WHOLE_FUNCTION, name, (unsigned)strlen(name));
}

const char *attribute_text(LLVMValueRef function, const char *name)
{
    LLVMAttributeRef attribute =
        LLVMGetStringAttributeAtIndex(function, WHOLE_FUNCTION, name, (unsigned)strlen(name));
    unsigned length = 0;
    const char *text = attribute ? LLVMGetStringAttributeValue(attribute, &length) : NULL;
    return length ? text : ""; /* LLVM ends it with a zero */
}

void add_text_attribute(LLVMValueRef function, const char *name, const char *text)
{
    LLVMAddAttributeAtIndex(function, WHOLE_FUNCTION,
                            LLVMCreateStringAttribute(context_of(function), name,
                                                      (unsigned)strlen(name), text,
                                                      (unsigned)strlen(text)));
}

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
