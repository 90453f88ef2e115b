/* The public functions that analyze a function, and look its costs up. */
#include "llvm/api/module.h"
#include "llvm/mark/annotate.h"

#include <llvm-c/Core.h>

struct analysing {
    struct arena *arena;
    ircost_module *module;
    LLVMValueRef function;
    uint32_t global;
    const ircost_target *target;
    ircost_analysis *analysis;
    ircost_error *error;
};

static ircost_status choose_target(void *context)
{
    struct analysing *work = context;
    const struct ir_global *global =
        &importer_module(work->module->imports->importer)->globals.items[work->global];
    return host_target_for(&work->module->targets, global->cpu, global->features, &work->target,
                           work->error);
}

static ircost_status analyse(void *context)
{
    struct analysing *work = context;
    struct arena *arena = work->arena;
    struct importer *importer = work->module->imports->importer;
    struct ir_function *function = NULL;
    TRY(import_global(importer, work->function, &work->global, work->error));
    TRY(arena_guard(work->module->arena, choose_target, work, work->error));
    TRY(import_function(importer, arena, work->global, &function, work->error));
    work->analysis = ARENA_NEW(arena, ircost_analysis);
    *work->analysis =
        (ircost_analysis){.arena = arena,
                          .function = work->function,
                          .target = work->target,
                          .costs = analyze_function(arena, work->target->model, function)};
    return IRCOST_OK;
}

ircost_status ircost_analyze(ircost_module *module, LLVMValueRef function, ircost_analysis **out,
                             ircost_error *error)
{
    BEGIN_WITH_OUT(module && function);
    if (!LLVMIsAFunction(function) || LLVMGetGlobalParent(function) != module->llvm)
        return fail_with(error, IRCOST_BAD_ARGUMENT, "the value is not a function of the module");
    struct analysing work = {.module = module, .function = function, .error = error};
    TRY(module_prepare_imports(module, error));
    TRY(in_new_arena(&work.arena, analyse, &work, error));
    module_adopt(module, work.analysis);
    *out = work.analysis;
    return IRCOST_OK;
}

void ircost_analysis_free(ircost_analysis *analysis)
{
    if (!analysis)
        return;
    module_disown(analysis);
    arena_free(analysis->arena);
}

const ircost_target *ircost_analysis_target(const ircost_analysis *analysis)
{
    return analysis->target;
}

const ircost_cost *ircost_function_cost(const ircost_analysis *analysis)
{
    return &analysis->costs->total;
}

const ircost_cost *ircost_block_cost(const ircost_analysis *analysis, LLVMBasicBlockRef block)
{
    uint32_t index = index_of_block(analysis, block);
    return index == IR_NONE ? NULL : &analysis->costs->blocks[index].cost;
}

/* Debug intrinsics are in the function, but not in the compact IR. Once the function has been
 * invalidated, the instruction may be gone. */
static const ircost_cost *cost_if_debug_intrinsic(const ircost_analysis *analysis,
                                                  LLVMValueRef instruction)
{
    static const ircost_cost nothing = {.source = IRCOST_COMPOSED};
    bool is_ours = analysis->function && instruction && LLVMIsADbgInfoIntrinsic(instruction) &&
                   ircost_block_cost(analysis, LLVMGetInstructionParent(instruction));
    return is_ours ? &nothing : NULL;
}

const ircost_cost *ircost_instruction_cost(const ircost_analysis *analysis,
                                           LLVMValueRef instruction)
{
    ir_ref insn = index_of_instruction(analysis, instruction);
    return insn == IR_NONE ? cost_if_debug_intrinsic(analysis, instruction)
                           : &analysis->costs->insns[insn].cost;
}

LLVMValueRef ircost_folded_into(const ircost_analysis *analysis, LLVMValueRef instruction)
{
    ir_ref insn = index_of_instruction(analysis, instruction);
    ir_ref payer = insn == IR_NONE ? IR_NONE : analysis->costs->insns[insn].folded_into;
    return payer == IR_NONE ? NULL : analysis->costs->function->origins[payer];
}

const ircost_cost *ircost_overhead(const ircost_analysis *analysis, uint32_t index,
                                   const char **name)
{
    if (index >= OVERHEAD_COUNT)
        return NULL;
    if (name)
        *name = overhead_name((enum overhead)index);
    return &analysis->costs->overheads[index];
}

int64_t ircost_loop_cycles(const ircost_analysis *analysis, LLVMBasicBlockRef header)
{
    uint32_t loop = index_of_loop(analysis, header);
    return loop == IR_NONE ? -1 : analysis->costs->loops[loop].cycles;
}

void ircost_annotate(const ircost_analysis *analysis)
{
    if (analysis->function)
        annotate_function(analysis->costs);
}
