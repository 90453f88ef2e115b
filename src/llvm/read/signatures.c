#include "llvm/read/signatures.h"

#include "support/strings.h"
#include "llvm/read/attribute.h"

#include <llvm-c/Core.h>

static bool add_type(struct text *text, LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMPointerTypeKind) {
        text_format(text, "ptr addrspace(%u)", LLVMGetPointerAddressSpace(type));
        return true;
    }
    if (kind == LLVMStructTypeKind) {
        bool plain = true;
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++) {
            text_add(text, i ? ", " : "");
            plain &= add_type(text, LLVMStructGetTypeAtIndex(type, i));
        }
        return plain;
    }
    char *printed = LLVMPrintTypeToString(type);
    text_add(text, printed);
    LLVMDisposeMessage(printed);
    return kind <= LLVMDoubleTypeKind || kind == LLVMBFloatTypeKind ||
           kind == LLVMIntegerTypeKind || kind == LLVMVectorTypeKind ||
           kind == LLVMScalableVectorTypeKind;
}

static bool add_signature(struct text *text, LLVMValueRef function)
{
    unsigned attribute = attribute_kind("immarg");
    LLVMTypeRef type = LLVMGlobalGetValueType(function);
    bool plain = add_type(text, LLVMGetReturnType(type)) && !LLVMIsFunctionVarArg(type);
    text_add(text, "(");
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        text_add(text, i ? ", " : "");
        plain &= add_type(text, LLVMTypeOf(LLVMGetParam(function, i)));
        text_add(text, LLVMGetEnumAttributeAtIndex(function, i + 1, attribute) ? " imm" : "");
    }
    text_add(text, ")");
    return plain;
}

signature_list list_signatures(struct arena *arena, const char *prefix)
{
    /* The C API has no count. Intrinsics are numbered in the order of their back ends' names. */
    static const char last[] = "llvm.xcore.zext";
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("", context);
    signature_list list = {0};
    for (unsigned id = 1, end = LLVMLookupIntrinsicID(last, strlen(last)); id <= end; id++) {
        size_t length = 0;
        const char *name = LLVMIntrinsicIsOverloaded(id) ? "" : LLVMIntrinsicGetName(id, &length);
        struct text types = {.arena = arena};
        if (has_prefix(name, prefix) &&
            add_signature(&types, LLVMGetIntrinsicDeclaration(module, id, NULL, 0)))
            VECTOR_PUSH(arena, list,
                        (struct signature){arena_copy_text(arena, name, length), types.chars});
    }
    LLVMDisposeModule(module);
    LLVMContextDispose(context);
    return list;
}
