/* What an instruction is: its opcode, its variant, and its flags. Most of the differences between
 * versions of LLVM's C API are here. */
#include "llvm/import/importer.h"

#include <string.h>

/* LLVM's opcodes keep their numbers from version to version. */
enum { LLVM_PTR_TO_ADDR = 69 };

static const uint8_t opcodes[] = {
    [LLVMRet] = OP_RET,
    [LLVMBr] = OP_BR,
    [LLVMSwitch] = OP_SWITCH,
    [LLVMIndirectBr] = OP_INDIRECTBR,
    [LLVMInvoke] = OP_INVOKE,
    [LLVMUnreachable] = OP_UNREACHABLE,
    [LLVMCallBr] = OP_CALLBR,
    [LLVMFNeg] = OP_FNEG,
    [LLVMAdd] = OP_ADD,
    [LLVMFAdd] = OP_FADD,
    [LLVMSub] = OP_SUB,
    [LLVMFSub] = OP_FSUB,
    [LLVMMul] = OP_MUL,
    [LLVMFMul] = OP_FMUL,
    [LLVMUDiv] = OP_UDIV,
    [LLVMSDiv] = OP_SDIV,
    [LLVMFDiv] = OP_FDIV,
    [LLVMURem] = OP_UREM,
    [LLVMSRem] = OP_SREM,
    [LLVMFRem] = OP_FREM,
    [LLVMShl] = OP_SHL,
    [LLVMLShr] = OP_LSHR,
    [LLVMAShr] = OP_ASHR,
    [LLVMAnd] = OP_AND,
    [LLVMOr] = OP_OR,
    [LLVMXor] = OP_XOR,
    [LLVMAlloca] = OP_ALLOCA,
    [LLVMLoad] = OP_LOAD,
    [LLVMStore] = OP_STORE,
    [LLVMGetElementPtr] = OP_GEP,
    [LLVMTrunc] = OP_TRUNC,
    [LLVMZExt] = OP_ZEXT,
    [LLVMSExt] = OP_SEXT,
    [LLVMFPToUI] = OP_FPTOUI,
    [LLVMFPToSI] = OP_FPTOSI,
    [LLVMUIToFP] = OP_UITOFP,
    [LLVMSIToFP] = OP_SITOFP,
    [LLVMFPTrunc] = OP_FPTRUNC,
    [LLVMFPExt] = OP_FPEXT,
    [LLVMPtrToInt] = OP_PTRTOINT,
    [LLVM_PTR_TO_ADDR] = OP_PTRTOINT,
    [LLVMIntToPtr] = OP_INTTOPTR,
    [LLVMBitCast] = OP_BITCAST,
    [LLVMAddrSpaceCast] = OP_ADDRSPACECAST,
    [LLVMICmp] = OP_ICMP,
    [LLVMFCmp] = OP_FCMP,
    [LLVMPHI] = OP_PHI,
    [LLVMCall] = OP_CALL,
    [LLVMSelect] = OP_SELECT,
    [LLVMVAArg] = OP_VA_ARG,
    [LLVMExtractElement] = OP_EXTRACTELEMENT,
    [LLVMInsertElement] = OP_INSERTELEMENT,
    [LLVMShuffleVector] = OP_SHUFFLE,
    [LLVMExtractValue] = OP_EXTRACTVALUE,
    [LLVMInsertValue] = OP_INSERTVALUE,
    [LLVMFreeze] = OP_FREEZE,
    [LLVMFence] = OP_FENCE,
    [LLVMAtomicCmpXchg] = OP_CMPXCHG,
    [LLVMAtomicRMW] = OP_ATOMICRMW,
    [LLVMResume] = OP_RESUME,
    [LLVMLandingPad] = OP_LANDINGPAD,
    [LLVMCleanupRet] = OP_CLEANUPRET,
    [LLVMCatchRet] = OP_CATCHRET,
    [LLVMCatchPad] = OP_CATCHPAD,
    [LLVMCleanupPad] = OP_CLEANUPPAD,
    [LLVMCatchSwitch] = OP_CATCHSWITCH,
};

enum opcode opcode_of(LLVMOpcode opcode)
{
    bool known = (size_t)opcode < COUNT_OF(opcodes) && opcodes[opcode] != OP_ARGUMENT;
    return known ? (enum opcode)opcodes[opcode] : OP_COUNT;
}

LLVMOpcode llvm_opcode_of(enum opcode op)
{
    size_t opcode = 0;
    while (opcode < COUNT_OF(opcodes) && opcodes[opcode] != op)
        opcode++;
    return (LLVMOpcode)opcode;
}

/* In the order of LLVM's enumerations. */
static const uint8_t integer_predicates[] = {VARIANT_EQ,  VARIANT_NE,  VARIANT_UGT, VARIANT_UGE,
                                             VARIANT_ULT, VARIANT_ULE, VARIANT_SGT, VARIANT_SGE,
                                             VARIANT_SLT, VARIANT_SLE};
static const uint8_t float_predicates[] = {VARIANT_FALSE, VARIANT_OEQ, VARIANT_OGT, VARIANT_OGE,
                                           VARIANT_OLT,   VARIANT_OLE, VARIANT_ONE, VARIANT_ORD,
                                           VARIANT_UNO,   VARIANT_UEQ, VARIANT_UGT, VARIANT_UGE,
                                           VARIANT_ULT,   VARIANT_ULE, VARIANT_UNE, VARIANT_TRUE};
static const uint8_t atomic_operations[] = {VARIANT_XCHG, VARIANT_ADD,  VARIANT_SUB,  VARIANT_AND,
                                            VARIANT_NAND, VARIANT_OR,   VARIANT_XOR,  VARIANT_MAX,
                                            VARIANT_MIN,  VARIANT_UMAX, VARIANT_UMIN, VARIANT_FADD,
                                            VARIANT_FSUB, VARIANT_FMAX, VARIANT_FMIN};

enum variant variant_of(LLVMValueRef value, enum opcode op)
{
    if (op == OP_ICMP)
        return (enum variant)integer_predicates[LLVMGetICmpPredicate(value) - LLVMIntEQ];
    if (op == OP_FCMP)
        return (enum variant)float_predicates[LLVMGetFCmpPredicate(value)];
    if (op != OP_ATOMICRMW)
        return VARIANT_NONE;
    size_t operation = LLVMGetAtomicRMWBinOp(value);
    return operation < COUNT_OF(atomic_operations) ? (enum variant)atomic_operations[operation]
                                                   : VARIANT_OTHER;
}

LLVMIntPredicate llvm_predicate_of(enum variant predicate)
{
    unsigned index = 0;
    while (index + 1 < COUNT_OF(integer_predicates) && integer_predicates[index] != predicate)
        index++;
    return (LLVMIntPredicate)(LLVMIntEQ + index);
}

LLVMTypeRef gep_source_type(LLVMValueRef gep)
{
#if LLVM_VERSION_MAJOR >= 14
    return LLVMGetGEPSourceElementType(gep);
#else
    LLVMTypeRef pointer = LLVMTypeOf(LLVMGetOperand(gep, 0));
    if (LLVMGetTypeKind(pointer) != LLVMPointerTypeKind)
        pointer = LLVMGetElementType(pointer);
    return LLVMGetElementType(pointer);
#endif
}

LLVMValueRef switch_case_value(LLVMValueRef insn, unsigned successor)
{
#if LLVM_VERSION_MAJOR >= 22
    return LLVMGetSwitchCaseValue(insn, successor);
#else
    return LLVMGetOperand(insn, 2 * successor);
#endif
}

bool is_debug_intrinsic(LLVMValueRef insn)
{
    return LLVMIsADbgInfoIntrinsic(insn) != NULL;
}

/* The instruction's text with no operand named. Printed in place, it would number the whole
 * module first. */
static const char *print_bare(struct importer *importer, LLVMValueRef value)
{
    LLVMValueRef copy = LLVMInstructionClone(value);
    for (int i = 0; i < LLVMGetNumOperands(copy); i++)
        LLVMSetOperand(copy, (unsigned)i,
                       LLVMGetUndef(LLVMTypeOf(LLVMGetOperand(copy, (unsigned)i))));
    const char *text = importer_print(importer, copy);
#if LLVM_VERSION_MAJOR >= 15
    LLVMDeleteInstruction(copy);
#else
    LLVMPositionBuilderBefore(importer->builder, value);
    LLVMInsertIntoBuilder(importer->builder, copy);
    LLVMClearInsertionPosition(importer->builder);
    LLVMInstructionEraseFromParent(copy);
#endif
    return text;
}

static bool may_wrap(enum opcode op)
{
    return op == OP_ADD || op == OP_SUB || op == OP_MUL || op == OP_SHL;
}

static bool may_be_exact(enum opcode op)
{
    return op == OP_UDIV || op == OP_SDIV || op == OP_LSHR || op == OP_ASHR;
}

static bool may_be_fast(const struct importer *importer, const struct ir_insn *insn)
{
    enum opcode op = (enum opcode)insn->op;
    if (op == OP_LOAD || op == OP_PHI || op == OP_INVOKE || op == OP_CALLBR)
        return false;
    return op == OP_FCMP || is_floating(ir_type(&importer->module, insn->type)->value);
}

#if LLVM_VERSION_MAJOR >= 18

static uint32_t promise_flags(struct importer *importer, LLVMValueRef value,
                              const struct ir_insn *insn)
{
    enum opcode op = (enum opcode)insn->op;
    if (may_wrap(op))
        return (LLVMGetNSW(value) ? IR_NSW : 0U) | (LLVMGetNUW(value) ? IR_NUW : 0U);
    if (op == OP_TRUNC && LLVM_VERSION_MAJOR >= 19)
        return LLVMGetNUW(value) ? IR_NUW : 0U;
    if (may_be_exact(op))
        return LLVMGetExact(value) ? IR_EXACT : 0U;
    if (op == OP_OR)
        return LLVMGetIsDisjoint(value) ? IR_DISJOINT : 0U;
    if (op == OP_ZEXT || (op == OP_UITOFP && LLVM_VERSION_MAJOR >= 19))
        return LLVMGetNNeg(value) ? IR_NNEG : 0U;
    uint32_t flags = 0;
    if (op == OP_CALL && LLVMGetTailCallKind(value) == LLVMTailCallKindMustTail)
        flags |= IR_MUSTTAIL;
    if (!may_be_fast(importer, insn) || !LLVMCanValueUseFastMathFlags(value))
        return flags;
    LLVMFastMathFlags fast = LLVMGetFastMathFlags(value);
    return flags | (fast & LLVMFastMathAllowReassoc ? IR_REASSOC : 0U) |
           (fast & LLVMFastMathAllowContract ? IR_CONTRACT : 0U) |
           (fast & LLVMFastMathNoNaNs ? IR_NO_NANS : 0U) |
           (fast & LLVMFastMathNoSignedZeros ? IR_NO_SIGNED_ZEROS : 0U) |
           (fast & LLVMFastMathApproxFunc ? IR_APPROXIMATE : 0U);
}

#else

static uint32_t promise_flags(struct importer *importer, LLVMValueRef value,
                              const struct ir_insn *insn)
{
    static const struct {
        const char *word;
        uint32_t flags;
    } words[] = {{" nsw ", IR_NSW},
                 {" nuw ", IR_NUW},
                 {" exact ", IR_EXACT},
                 {" reassoc ", IR_REASSOC},
                 {" contract ", IR_CONTRACT},
                 {" nnan ", IR_NO_NANS},
                 {" nsz ", IR_NO_SIGNED_ZEROS},
                 {" afn ", IR_APPROXIMATE},
                 {" fast ", IR_FAST},
                 {" musttail ", IR_MUSTTAIL}};
    enum opcode op = (enum opcode)insn->op;
    /* An ordered reduction costs several times what a free one does, and a loop's counter can be
     * widened or replaced only if its step cannot wrap. */
    bool decisive = op == OP_REDUCE_FADD || op == OP_REDUCE_FMUL ||
                    (op == OP_ADD && LLVMIsAPHINode(LLVMGetOperand(value, 0)));
    bool possible = may_wrap(op) || may_be_exact(op) || may_be_fast(importer, insn) ||
                    (op == OP_CALL && LLVMIsTailCall(value));
    if (!decisive && !(possible && (importer->options & IMPORT_EXACT_FLAGS)))
        return 0;
    const char *text = print_bare(importer, value);
    /* Flags come before any quoted name, which could spell one. */
    const char *end = text + strcspn(text, "\"");
    uint32_t flags = 0;
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        const char *found = strstr(text, words[i].word);
        if (found && found < end)
            flags |= words[i].flags;
    }
    return flags;
}

#endif

static enum ir_ordering ordering_of(LLVMAtomicOrdering ordering)
{
    switch (ordering) {
    case LLVMAtomicOrderingNotAtomic:
        return IR_NOT_ATOMIC;
    case LLVMAtomicOrderingAcquire:
        return IR_ACQUIRE;
    case LLVMAtomicOrderingRelease:
        return IR_RELEASE;
    case LLVMAtomicOrderingAcquireRelease:
        return IR_ACQ_REL;
    case LLVMAtomicOrderingSequentiallyConsistent:
        return IR_SEQ_CST;
    default:
        return IR_RELAXED;
    }
}

/* From the text, since LLVMGetOrdering() misreads a fence in older versions. */
static enum ir_ordering fence_ordering(struct importer *importer, LLVMValueRef fence)
{
    const char *text = print_bare(importer, fence);
    if (strstr(text, " acquire"))
        return IR_ACQUIRE;
    if (strstr(text, " release"))
        return IR_RELEASE;
    return strstr(text, " acq_rel") ? IR_ACQ_REL : IR_SEQ_CST;
}

static void read_access(LLVMValueRef value, struct ir_insn *insn)
{
    bool exchanges = insn->op == OP_CMPXCHG;
    insn->align_log2 = log2_of_alignment(LLVMGetAlignment(value));
    insn->ordering = (uint8_t)ordering_of(exchanges ? LLVMGetCmpXchgSuccessOrdering(value)
                                                    : LLVMGetOrdering(value));
    insn->flags |= LLVMGetVolatile(value) ? IR_VOLATILE : 0U;
    insn->flags |= exchanges && LLVMGetWeak(value) ? IR_WEAK : 0U;
}

void read_qualifiers(struct importer *importer, LLVMValueRef value, struct ir_insn *insn)
{
    switch (insn->op) {
    case OP_LOAD:
    case OP_STORE:
    case OP_ATOMICRMW:
    case OP_CMPXCHG:
        read_access(value, insn);
        break;
    case OP_ALLOCA:
        insn->align_log2 = log2_of_alignment(LLVMGetAlignment(value));
        break;
    case OP_FENCE:
        insn->ordering = (uint8_t)fence_ordering(importer, value);
        break;
    case OP_BR:
        if ((importer->options & IMPORT_EXACT_FLAGS) && has_vectorizer_hint(value))
            insn->flags |= IR_LOOP_HINTED;
        break;
    case OP_GEP:
        insn->flags |= LLVMIsInBounds(value) ? IR_INBOUNDS : 0U;
        break;
    default:
        insn->flags |= promise_flags(importer, value, insn);
    }
}
