/* The public questions about code that differs from what the IR says. */
#include "model/what_if.h"
#include "model/assuming.h"
#include "model/duplication.h"
#include "llvm/api/module.h"

#include <llvm-c/Core.h>

/* *insn becomes IR_NONE for a debug intrinsic, whose cost goes to *cost. */
static ircost_status find_instruction(const ircost_analysis *analysis, LLVMValueRef instruction,
                                      ir_ref *insn, ircost_cost *cost, ircost_error *error)
{
    const ircost_cost *present = ircost_instruction_cost(analysis, instruction);
    if (!present)
        return fail_for_stranger(analysis, "an instruction", error);
    *insn = index_of_instruction(analysis, instruction);
    if (*insn == IR_NONE)
        *cost = *present;
    return IRCOST_OK;
}

struct assuming {
    struct arena *arena;
    const ircost_analysis *analysis;
    ir_ref insn;
    const LLVMValueRef *constants;
    size_t count;
    ircost_cost *cost;
    ircost_error *error;
};

static LLVMValueRef origin_of(const struct ir_function *function, ir_ref value)
{
    return ir_is_constant(value) ? ir_constant(function->module, value)->origin
                                 : function->origins[value];
}

static ircost_status assume_operand(const struct assuming *work, struct importer *importer,
                                    unsigned index, struct assumed_operands *assumed)
{
    const struct ir_function *function = work->analysis->costs->function;
    const struct ir_insn *insn = &function->insns[work->insn];
    LLVMValueRef operand = LLVMGetOperand(function->origins[work->insn], index);
    LLVMValueRef constant = work->constants[index];
    if (!LLVMIsAConstant(constant) || LLVMTypeOf(constant) != LLVMTypeOf(operand))
        return fail_with(work->error, IRCOST_BAD_ARGUMENT,
                         "constants[%u] is not a constant of its operand's type", index);
    ir_ref imported = IR_NONE;
    TRY(import_constant(importer, constant, &imported, work->error));
    if (ir_has_call(insn->op) &&
        index + 1 == (unsigned)LLVMGetNumOperands(function->origins[work->insn])) {
        assumed->callee = imported;
        return IRCOST_OK;
    }
    /* The compact IR leaves some operands out, so an operand is at LLVM's place or before it. */
    for (uint32_t at = MIN(index + 1, insn->operand_count); at-- > 0;) {
        if (origin_of(function, ir_operands(function, work->insn)[at]) == operand) {
            assumed->operands[at] = imported;
            break;
        }
    }
    return IRCOST_OK;
}

static ircost_status analyse_assuming(void *context)
{
    const struct assuming *work = context;
    const struct analysis *costs = work->analysis->costs;
    struct importer *importer = analysis_importer(work->analysis);
    struct assumed_operands assumed = present_operands(work->arena, costs->function, work->insn);
    for (unsigned i = 0; i < work->count; i++)
        if (work->constants[i])
            TRY(assume_operand(work, importer, i, &assumed));
    LLVMContextRef llvm = LLVMGetModuleContext(work->analysis->module->llvm);
    ir_ref truth = IR_NONE;
    TRY(import_constant(importer, LLVMGetUndef(LLVMInt1TypeInContext(llvm)), &truth, work->error));
    *work->cost =
        price_assuming(work->arena, costs, assumed, ir_type_index(costs->function, truth));
    return IRCOST_OK;
}

ircost_status ircost_cost_assuming(const ircost_analysis *analysis, LLVMValueRef instruction,
                                   const LLVMValueRef *constants, size_t count, ircost_cost *cost,
                                   ircost_error *error)
{
    if (!analysis || !cost || (count && !constants))
        return fail_for_null(__func__, error);
    struct assuming work = {NULL, analysis, IR_NONE, constants, count, cost, error};
    TRY(find_instruction(analysis, instruction, &work.insn, cost, error));
    if (count > (size_t)LLVMGetNumOperands(instruction))
        return fail_with(error, IRCOST_BAD_ARGUMENT, "the instruction has only %d operands",
                         LLVMGetNumOperands(instruction));
    if (work.insn != IR_NONE)
        TRY(in_new_arena(&work.arena, analyse_assuming, &work, error));
    arena_free(work.arena);
    return IRCOST_OK;
}

ircost_status ircost_cost_widened(const ircost_analysis *analysis, LLVMValueRef instruction,
                                  uint32_t lanes, ircost_cost *cost, ircost_error *error)
{
    if (!analysis || !cost)
        return fail_for_null(__func__, error);
    if (!lanes || lanes > MAX_VECTOR_LANES)
        return fail_with(error, IRCOST_BAD_ARGUMENT, "lanes is %u; expected 1 to %d", lanes,
                         MAX_VECTOR_LANES);
    ir_ref insn = IR_NONE;
    TRY(find_instruction(analysis, instruction, &insn, cost, error));
    if (insn != IR_NONE)
        *cost = price_widened(analysis->costs, insn, lanes);
    return IRCOST_OK;
}

ircost_status ircost_duplication_cost(const ircost_analysis *analysis, LLVMBasicBlockRef block,
                                      ircost_cost *cost, ircost_error *error)
{
    if (!analysis || !cost)
        return fail_for_null(__func__, error);
    uint32_t index = index_of_block(analysis, block);
    if (index == IR_NONE)
        return fail_for_stranger(analysis, "a block", error);
    *cost = price_duplication(analysis->costs, index);
    return IRCOST_OK;
}
