/* Constants. LLVM keeps one copy of each, so its pointer is the key. */
#include "llvm/import/importer.h"

#include <stdlib.h>
#include <string.h>

static LLVMValueRef element_of(LLVMValueRef aggregate, unsigned index)
{
#if LLVM_VERSION_MAJOR >= 15
    return LLVMGetAggregateElement(aggregate, index);
#else
    return LLVMIsAConstantDataSequential(aggregate) ? LLVMGetElementAsConstant(aggregate, index)
                                                    : LLVMGetOperand(aggregate, index);
#endif
}

/* Bits 64 * word and up of an integer or a float. The C API gives only a low word, so the rest
 * comes from folding a shift. */
static uint64_t word_of(struct importer *importer, LLVMValueRef number, uint32_t bits,
                        uint32_t word)
{
    LLVMTypeRef type = LLVMIntTypeInContext(importer->context, bits);
    LLVMValueRef integer = LLVMIsAConstantInt(number) ? number : LLVMConstBitCast(number, type);
    if (!LLVMIsAConstantInt(integer)) {
        /* LLVM will not fold ppc_fp128, whose first word is the nearest double. */
        LLVMBool inexact = 0;
        double nearest = word ? 0 : LLVMConstRealGetDouble(number, &inexact);
        uint64_t image;
        memcpy(&image, &nearest, sizeof image);
        return image;
    }
    if (bits > 64) {
        LLVMValueRef shift = LLVMConstInt(type, 64ULL * word, false);
        integer = LLVMConstTrunc(LLVMBuildLShr(importer->builder, integer, shift, ""),
                                 LLVMInt64TypeInContext(importer->context));
    }
    return LLVMConstIntGetZExtValue(integer);
}

static void describe_number(struct importer *importer, struct ir_constant *constant)
{
    struct value_type type = ir_type(&importer->module, constant->type)->value;
    constant->kind = is_floating(type) ? IR_CONSTANT_FLOAT : IR_CONSTANT_INTEGER;
    constant->bits = word_of(importer, constant->origin, type.bits, 0);
    if (type.bits <= 64)
        return;
    uint32_t count = (type.bits + 63) / 64;
    uint64_t *words = ARENA_ARRAY(importer->arena, uint64_t, count);
    for (uint32_t word = 0; word < count; word++)
        words[word] = word_of(importer, constant->origin, type.bits, word);
    constant->data = words;
}

static void describe_data(struct importer *importer, struct ir_constant *constant)
{
    const struct ir_type *type = ir_type(&importer->module, constant->type);
    const struct ir_type *element = ir_type(&importer->module, type->element);
    uint8_t *bytes = ARENA_ARRAY(importer->arena, uint8_t, type->size);
    constant->kind = IR_CONSTANT_DATA;
    constant->data = bytes;
    if (element->size == 1) {
        size_t length = 0;
        memcpy(bytes, LLVMGetAsString(constant->origin, &length), type->size);
        return;
    }
    for (unsigned i = 0; i < type->count; i++, bytes += element->size) {
        uint64_t bits = word_of(importer, element_of(constant->origin, i), element->value.bits, 0);
        for (uint64_t at = 0; at < element->store_size; at++, bits >>= 8)
            bytes[importer->module.big_endian ? element->store_size - 1 - at : at] = (uint8_t)bits;
    }
}

static void take_operands(struct importer *importer, struct ir_constant *constant, unsigned count,
                          LLVMValueRef (*operand_of)(LLVMValueRef, unsigned))
{
    ir_ref *operands = ARENA_ARRAY(importer->arena, ir_ref, count);
    for (unsigned i = 0; i < count; i++)
        operands[i] = intern_constant(importer, operand_of(constant->origin, i));
    constant->operand_count = count;
    constant->operands = operands;
}

static void describe_aggregate(struct importer *importer, struct ir_constant *constant)
{
    const struct ir_type *type = ir_type(&importer->module, constant->type);
    unsigned count = (unsigned)type->count;
    bool splat = type->kind == IR_TYPE_VECTOR;
    for (unsigned i = 1; splat && i < count; i++)
        splat = element_of(constant->origin, i) == element_of(constant->origin, 0);
    constant->kind = splat ? IR_CONSTANT_SPLAT : IR_CONSTANT_AGGREGATE;
    take_operands(importer, constant, splat ? 1 : count, element_of);
}

/* A scalable splat is spelled shufflevector(insertelement(poison, lane, 0), poison, zero). */
static LLVMValueRef splatted_lane(LLVMValueRef shuffle, unsigned unused)
{
    (void)unused;
    LLVMValueRef insert = LLVMGetOperand(shuffle, 0);
    bool inserts = LLVMIsAConstantExpr(insert) && LLVMGetConstOpcode(insert) == LLVMInsertElement;
    return inserts && LLVMIsNull(LLVMGetOperand(insert, 2)) ? LLVMGetOperand(insert, 1) : NULL;
}

static void describe_expression(struct importer *importer, struct ir_constant *constant)
{
    LLVMValueRef value = constant->origin;
    enum opcode op = opcode_of(LLVMGetConstOpcode(value));
    if (op == OP_SHUFFLE && ir_type(&importer->module, constant->type)->value.scalable &&
        splatted_lane(value, 0)) {
        constant->kind = IR_CONSTANT_SPLAT;
        take_operands(importer, constant, 1, splatted_lane);
        return;
    }
    /* An expression has no room for a mask or for indices. */
    if (op == OP_COUNT || op == OP_SHUFFLE || op == OP_EXTRACTVALUE || op == OP_INSERTVALUE)
        return;
    constant->kind = IR_CONSTANT_EXPRESSION;
    constant->op = (uint8_t)op;
    constant->variant = (uint8_t)variant_of(value, op);
    if (op == OP_GEP)
        constant->bits = intern_type(importer, gep_source_type(value));
    take_operands(importer, constant, (unsigned)LLVMGetNumOperands(value), LLVMGetOperand);
}

static LLVMBasicBlockRef addressed_block(LLVMValueRef address)
{
#if LLVM_VERSION_MAJOR >= 19
    return LLVMGetBlockAddressBasicBlock(address);
#else
    return LLVMValueAsBasicBlock(LLVMGetOperand(address, 1));
#endif
}

static LLVMValueRef addressed_function(LLVMValueRef address, unsigned unused)
{
    (void)unused;
    return LLVMGetBasicBlockParent(addressed_block(address));
}

static void describe_block_address(struct importer *importer, struct ir_constant *constant)
{
    LLVMBasicBlockRef block = addressed_block(constant->origin);
    LLVMValueRef function = LLVMGetBasicBlockParent(block);
    if (!function) /* a lazy reader has not come to its body */
        return;
    if (map_get(&importer->block_numbers, pointer_key(block)) == MAP_ABSENT) {
        uint32_t number = 0;
        for (LLVMBasicBlockRef at = LLVMGetFirstBasicBlock(function); at;
             at = LLVMGetNextBasicBlock(at))
            *map_slot(importer->arena, &importer->block_numbers, pointer_key(at)) = number++;
    }
    constant->kind = IR_CONSTANT_BLOCK;
    constant->bits = map_get(&importer->block_numbers, pointer_key(block));
    take_operands(importer, constant, 1, addressed_function);
}

/* Copies the string that opens at `at`, with a zero after it. Returns the place past that zero. */
static char *unquote(char *text, const char *at)
{
    for (at++; *at && *at != '"'; at++) {
        if (at[0] != '\\' || at[1] == '\\') {
            *text++ = *at;
            at += *at == '\\';
        } else {
            *text++ = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        }
    }
    return text + 1;
}

/* LLVM prints: TYPE asm FLAGS "TEXT", "CONSTRAINTS", with any quote inside as \22. The type may
 * have quotes of its own, so the search is from the end. */
static void describe_assembly(struct importer *importer, struct ir_constant *constant)
{
    static const char dialect[] = "inteldialect";
    const char *printed = importer_print(importer, constant->origin);
    const char *at = printed + strlen(printed);
    for (int quotes = 0; at > printed && quotes < 4;)
        quotes += *--at == '"';
    char *text = ARENA_ARRAY(importer->arena, char, strlen(at));
    char *constraints = unquote(text, at);
    (void)unquote(constraints, strchr(strchr(at + 1, '"') + 1, '"'));
    const char *flag = strstr(printed, dialect);
    constant->kind = IR_CONSTANT_ASM;
    constant->data = text;
    constant->bits = (uint64_t)(constraints - text);
    constant->variant = flag && flag < at;
}

/* dso_local_equivalent, no_cfi and ptrauth each stand for the address that they wrap. */
static void describe_wrapper(struct importer *importer, struct ir_constant *constant)
{
    if (!LLVMIsAConstant(constant->origin) || LLVMGetNumOperands(constant->origin) < 1)
        return;
    constant->kind = IR_CONSTANT_EXPRESSION;
    constant->op = OP_BITCAST;
    take_operands(importer, constant, 1, LLVMGetOperand);
}

static void describe_constant(struct importer *importer, struct ir_constant *constant)
{
    switch (LLVMGetValueKind(constant->origin)) {
    case LLVMConstantIntValueKind:
    case LLVMConstantFPValueKind:
        if (ir_type(&importer->module, constant->type)->kind != IR_TYPE_VECTOR) {
            describe_number(importer, constant);
        } else if (LLVMIsNull(constant->origin)) {
            constant->kind = IR_CONSTANT_ZERO;
        } else {
            constant->kind = IR_CONSTANT_SPLAT;
            take_operands(importer, constant, 1, element_of);
        }
        break;
    case LLVMConstantPointerNullValueKind:
    case LLVMConstantAggregateZeroValueKind:
        constant->kind = IR_CONSTANT_ZERO;
        break;
    case LLVMUndefValueValueKind:
        constant->kind = IR_CONSTANT_UNDEF;
        break;
    case LLVMPoisonValueValueKind:
        constant->kind = IR_CONSTANT_POISON;
        break;
    case LLVMFunctionValueKind:
    case LLVMGlobalVariableValueKind:
    case LLVMGlobalAliasValueKind:
    case LLVMGlobalIFuncValueKind:
        constant->kind = IR_CONSTANT_GLOBAL;
        constant->bits = intern_global(importer, constant->origin);
        break;
    case LLVMConstantDataArrayValueKind:
        describe_data(importer, constant);
        break;
    case LLVMConstantDataVectorValueKind:
    case LLVMConstantVectorValueKind:
    case LLVMConstantArrayValueKind:
    case LLVMConstantStructValueKind:
        describe_aggregate(importer, constant);
        break;
    case LLVMConstantExprValueKind:
        describe_expression(importer, constant);
        break;
    case LLVMBlockAddressValueKind:
        describe_block_address(importer, constant);
        break;
    case LLVMInlineAsmValueKind:
        describe_assembly(importer, constant);
        break;
    default:
        describe_wrapper(importer, constant);
    }
}

ir_ref import_new_constant(struct importer *importer, LLVMValueRef value)
{
    struct ir_constant constant = {.kind = IR_CONSTANT_OTHER,
                                   .type = intern_type(importer, LLVMTypeOf(value)),
                                   .origin = value};
    if (importer_descend(importer, "a constant")) {
        describe_constant(importer, &constant);
        importer->depth--;
    }
    ir_ref ref = importer->module.constants.count | IR_CONSTANT;
    VECTOR_PUSH(importer->arena, importer->module.constants, constant);
    if (importer->refusal.status == IRCOST_OK)
        *map_slot(importer->arena, &importer->constants, pointer_key(value)) = ref;
    return ref;
}
