#include "llvm/read/attribute.h"

unsigned attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

LLVMAttributeRef find_attribute(LLVMValueRef function, const char *name)
{
    unsigned kind = attribute_kind(name);
    return kind ? LLVMGetEnumAttributeAtIndex(function, WHOLE_FUNCTION, kind) : NULL;
}

void add_attribute(LLVMValueRef holder, const char *name)
{
    (LLVMIsAFunction(holder) ? LLVMAddAttributeAtIndex : LLVMAddCallSiteAttribute)(
        holder, WHOLE_FUNCTION,
        LLVMCreateEnumAttribute(context_of(holder), attribute_kind(name), 0));
}

void remove_attribute(LLVMValueRef holder, const char *name)
{
    unsigned kind = attribute_kind(name);
    if (kind)
        (LLVMIsAFunction(holder) ? LLVMRemoveEnumAttributeAtIndex
                                 : LLVMRemoveCallSiteEnumAttribute)(holder, WHOLE_FUNCTION, kind);
}

LLVMAttributeRef find_text_attribute(LLVMValueRef function, const char *name)
{
    return LLVMGetStringAttributeAtIndex(function, WHOLE_FUNCTION, name, (unsigned)strlen(name));
}

const char *attribute_text(LLVMValueRef function, const char *name)
{
    LLVMAttributeRef attribute = find_text_attribute(function, name);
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

void remove_text_attribute(LLVMValueRef function, const char *name)
{
    LLVMRemoveStringAttributeAtIndex(function, WHOLE_FUNCTION, name, (unsigned)strlen(name));
}

void copy_text_attribute(LLVMValueRef function, LLVMValueRef model, const char *name)
{
    LLVMAttributeRef attribute = model ? find_text_attribute(model, name) : NULL;
    remove_text_attribute(function, name);
    if (attribute)
        LLVMAddAttributeAtIndex(function, WHOLE_FUNCTION, attribute);
}
