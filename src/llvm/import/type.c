/* Types, with their sizes and field offsets. A pointer's target is not imported, so there are no
 * cycles. */
#include "llvm/import/importer.h"

#include "support/cost.h"

struct new_type {
    struct ir_type type;
    struct type_facts facts;
};

static uint32_t intern_part(struct importer *importer, struct new_type *whole, LLVMTypeRef part)
{
    uint32_t index = intern_type(importer, part);
    struct type_facts facts = importer->type_facts.items[index];
    whole->facts.depth = MAX(whole->facts.depth, (uint16_t)(facts.depth + 1));
    whole->facts.fixed_size &= facts.fixed_size;
    return index;
}

static void describe_vector(struct importer *importer, struct new_type *new, bool scalable)
{
    struct ir_type *type = &new->type;
    type->kind = IR_TYPE_VECTOR;
    type->count = LLVMGetVectorSize(type->origin);
    if (type->count > MAX_VECTOR_LANES)
        importer_refuse(importer, IRCOST_LIMIT,
                        "a vector of %u lanes is past the vector length limit of %d",
                        (unsigned)type->count, MAX_VECTOR_LANES);
    type->element = intern_part(importer, new, LLVMGetElementType(type->origin));
    const struct ir_type *lane = ir_type(&importer->module, type->element);
    type->address_space = lane->address_space;
    type->value = with_lanes(lane->value, (uint32_t)type->count);
    type->value.scalable = scalable;
    if (!scalable)
        return;
    new->facts.fixed_size = false;
    type->size = type->store_size = (total_bits(type->value) + 7) / 8;
    type->align = MAX(lane->align, 1);
}

static void describe_array(struct importer *importer, struct new_type *new)
{
    struct ir_type *type = &new->type;
    type->kind = IR_TYPE_ARRAY;
#if LLVM_VERSION_MAJOR >= 17
    type->count = LLVMGetArrayLength2(type->origin);
#else
    type->count = LLVMGetArrayLength(type->origin);
#endif
    type->element = intern_part(importer, new, LLVMGetElementType(type->origin));
}

static void describe_struct(struct importer *importer, struct new_type *new)
{
    LLVMTypeRef origin = new->type.origin;
    unsigned count = LLVMCountStructElementTypes(origin);
    struct ir_field *fields = ARENA_ARRAY(importer->arena, struct ir_field, count);
    new->facts.fixed_size = !LLVMIsOpaqueStruct(origin);
    for (unsigned i = 0; i < count; i++)
        fields[i].type = intern_part(importer, new, LLVMStructGetTypeAtIndex(origin, i));
    for (unsigned i = 0; i < count && new->facts.fixed_size; i++)
        fields[i].offset = LLVMOffsetOfElement(importer->layout, origin, i);
    new->type.kind = IR_TYPE_STRUCT;
    new->type.count = count;
    new->type.fields = fields;
}

static void describe_signature(struct importer *importer, struct new_type *new)
{
    LLVMTypeRef origin = new->type.origin;
    unsigned count = LLVMCountParamTypes(origin);
    LLVMTypeRef *parameters = ARENA_ARRAY(importer->scratch, LLVMTypeRef, count);
    struct ir_field *fields = ARENA_ARRAY(importer->arena, struct ir_field, count);
    LLVMGetParamTypes(origin, parameters);
    for (unsigned i = 0; i < count; i++)
        fields[i].type = intern_part(importer, new, parameters[i]);
    new->type.kind = IR_TYPE_FUNCTION;
    new->type.element = intern_part(importer, new, LLVMGetReturnType(origin));
    new->type.variadic = LLVMIsFunctionVarArg(origin);
    new->type.count = count;
    new->type.fields = fields;
    new->facts.fixed_size = false;
}

static void describe_integer(struct importer *importer, struct ir_type *type)
{
    type->kind = IR_TYPE_INTEGER;
    type->value = integer_type(LLVMGetIntTypeWidth(type->origin));
    if (type->value.bits > MAX_INTEGER_BITS)
        importer_refuse(importer, IRCOST_LIMIT, "i%u is past the integer width limit of %d bits",
                        type->value.bits, MAX_INTEGER_BITS);
}

static struct value_type floating_type(LLVMTypeKind kind)
{
    switch (kind) {
    case LLVMHalfTypeKind:
        return float_type(16);
    case LLVMFloatTypeKind:
        return float_type(32);
    case LLVMDoubleTypeKind:
        return float_type(64);
    case LLVMX86_FP80TypeKind:
        return float_type(80);
    case LLVMFP128TypeKind:
        return float_type(128);
    case LLVMBFloatTypeKind:
        return (struct value_type){.bits = 16, .kind = SCALAR_BFLOAT};
    case LLVMPPC_FP128TypeKind:
        return (struct value_type){.bits = 128, .kind = SCALAR_DOUBLE_DOUBLE};
    default:
        return NO_TYPE;
    }
}

static void describe_leaf(struct new_type *new, LLVMTypeKind kind)
{
    new->type.value = floating_type(kind);
    new->facts.fixed_size = is_floating(new->type.value);
    if (is_floating(new->type.value))
        new->type.kind = IR_TYPE_FLOAT;
    else if (kind == LLVMVoidTypeKind)
        new->type.kind = IR_TYPE_VOID;
    else
        new->type.kind = kind == LLVMTokenTypeKind ? IR_TYPE_TOKEN : IR_TYPE_OTHER;
}

static void describe_type(struct importer *importer, struct new_type *new)
{
    struct ir_type *type = &new->type;
    LLVMTypeKind kind = LLVMGetTypeKind(type->origin);
    switch (kind) {
    case LLVMIntegerTypeKind:
        describe_integer(importer, type);
        break;
    case LLVMPointerTypeKind:
        type->kind = IR_TYPE_POINTER;
        type->address_space = LLVMGetPointerAddressSpace(type->origin);
        type->value = integer_type(8 * LLVMPointerSizeForAS(importer->layout, type->address_space));
        break;
    case LLVMVectorTypeKind:
    case LLVMScalableVectorTypeKind:
        describe_vector(importer, new, kind == LLVMScalableVectorTypeKind);
        break;
    case LLVMArrayTypeKind:
        describe_array(importer, new);
        break;
    case LLVMStructTypeKind:
        describe_struct(importer, new);
        break;
    case LLVMFunctionTypeKind:
        describe_signature(importer, new);
        break;
    default:
        describe_leaf(new, kind);
    }
}

uint32_t import_new_type(struct importer *importer, LLVMTypeRef type)
{
    if (!importer_descend(importer, "a type"))
        return VOID_TYPE;
    struct new_type new = {.type.origin = type, .facts.fixed_size = true};
    describe_type(importer, &new);
    importer->depth--;
    if (new.facts.depth > READ_MAX_NESTING)
        importer_refuse(importer, IRCOST_LIMIT, "a type is past the nesting limit of %d levels",
                        READ_MAX_NESTING);
    if (importer->refusal.status != IRCOST_OK)
        return VOID_TYPE;
    if (new.facts.fixed_size) {
        new.type.size = LLVMABISizeOfType(importer->layout, type);
        new.type.store_size = LLVMStoreSizeOfType(importer->layout, type);
        new.type.align = LLVMABIAlignmentOfType(importer->layout, type);
    }
    uint32_t index = importer->module.types.count;
    VECTOR_RESERVE(importer->arena, importer->type_facts, index + 1); /* so that they keep step */
    VECTOR_PUSH(importer->arena, importer->module.types, new.type);
    VECTOR_PUSH(importer->arena, importer->type_facts, new.facts);
    *map_slot(importer->arena, &importer->types, pointer_key(type)) = index;
    return index;
}
