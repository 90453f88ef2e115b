#include "llvm/edit/copy.h"

#include "llvm/import/importer.h"
#include "llvm/read/value.h"

#include <llvm-c/Core.h>

void record_copy(struct arena *arena, struct copies *copies, LLVMValueRef original,
                 LLVMValueRef copy)
{
    *map_slot(arena, &copies->places, pointer_key(original)) = copies->values.count;
    VECTOR_PUSH(arena, copies->values, copy);
}

LLVMValueRef copy_of(const struct copies *copies, LLVMValueRef value)
{
    uint32_t place = map_get(&copies->places, pointer_key(value));
    return place == MAP_ABSENT ? value : copies->values.items[place];
}

LLVMBasicBlockRef copy_of_block(const struct copies *copies, LLVMBasicBlockRef block)
{
    return LLVMValueAsBasicBlock(copy_of(copies, LLVMBasicBlockAsValue(block)));
}

void use_copies(LLVMValueRef insn, const struct copies *copies)
{
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(insn); i++)
        LLVMSetOperand(insn, i, copy_of(copies, LLVMGetOperand(insn, i)));
}

static void copy_attributes(struct arena *arena, LLVMValueRef from, LLVMValueRef to,
                            LLVMAttributeIndex index)
{
    unsigned count = LLVMGetAttributeCountAtIndex(from, index);
    LLVMAttributeRef *attributes = ARENA_ARRAY(arena, LLVMAttributeRef, count);
    LLVMGetAttributesAtIndex(from, index, attributes);
    for (unsigned i = 0; i < count; i++)
        LLVMAddAttributeAtIndex(to, index, attributes[i]);
}

static LLVMValueRef declare_like(struct arena *arena, LLVMValueRef original)
{
    LLVMValueRef copy =
        LLVMAddFunction(LLVMGetGlobalParent(original), "", LLVMGlobalGetValueType(original));
    LLVMSetFunctionCallConv(copy, LLVMGetFunctionCallConv(original));
    if (LLVMHasPersonalityFn(original))
        LLVMSetPersonalityFn(copy, LLVMGetPersonalityFn(original));
    LLVMSetAlignment(copy, LLVMGetAlignment(original));
    if (LLVMGetGC(original))
        LLVMSetGC(copy, LLVMGetGC(original));
    copy_attributes(arena, original, copy, WHOLE_FUNCTION);
    for (unsigned index = LLVMAttributeReturnIndex; index <= LLVMCountParams(original); index++)
        copy_attributes(arena, original, copy, index);
    return copy;
}

/* The operands are still the original's, and a phi has none. */
static void copy_instructions(struct arena *arena, LLVMBuilderRef builder, struct copies *copies,
                              LLVMBasicBlockRef block)
{
    for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at)) {
        LLVMValueRef copy = LLVMIsAPHINode(at) ? LLVMBuildPhi(builder, LLVMTypeOf(at), "")
                                               : LLVMInstructionClone(at);
        if (!LLVMIsAPHINode(at))
            LLVMInsertIntoBuilder(builder, copy);
        record_copy(arena, copies, at, copy);
    }
}

static void connect_copy(const struct copies *copies, LLVMValueRef original)
{
    LLVMValueRef copy = copy_of(copies, original);
    use_copies(copy, copies);
    /* Or passes would take the copy's destinations for ones that it cannot jump to. */
    for (unsigned i = 0; LLVMIsAIndirectBrInst(copy) && i < LLVMGetNumSuccessors(copy); i++)
        LLVMBlockAddress(LLVMGetBasicBlockParent(LLVMGetInstructionParent(copy)),
                         LLVMGetSuccessor(copy, i));
    for (unsigned i = 0; LLVMIsAPHINode(original) && i < LLVMCountIncoming(original); i++) {
        LLVMValueRef value = copy_of(copies, LLVMGetIncomingValue(original, i));
        LLVMBasicBlockRef from = copy_of_block(copies, LLVMGetIncomingBlock(original, i));
        LLVMAddIncoming(copy, &value, &from, 1);
    }
}

LLVMValueRef copy_function(struct arena *arena, LLVMBuilderRef builder, LLVMValueRef original,
                           struct copies *copies)
{
    LLVMContextRef context = context_of(original);
    LLVMValueRef copy = declare_like(arena, original);
    for (unsigned i = 0; i < LLVMCountParams(original); i++)
        record_copy(arena, copies, LLVMGetParam(original, i), LLVMGetParam(copy, i));
    LLVMSetCurrentDebugLocation2(builder, NULL);
    LLVMBasicBlockRef first = LLVMGetFirstBasicBlock(original);
    for (LLVMBasicBlockRef block = first; block; block = LLVMGetNextBasicBlock(block)) {
        LLVMBasicBlockRef fresh = LLVMAppendBasicBlockInContext(context, copy, "");
        record_copy(arena, copies, LLVMBasicBlockAsValue(block), LLVMBasicBlockAsValue(fresh));
        LLVMPositionBuilderAtEnd(builder, fresh);
        copy_instructions(arena, builder, copies, block);
    }
    for (LLVMBasicBlockRef block = first; block; block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
            connect_copy(copies, at);
    record_copy(arena, copies, original, copy); /* last, so that a recursive call is as it was */
    return copy;
}
