/* What lies behind the handles of a module and of its analyses.
 *
 * An importer knows LLVM's objects by their addresses, and never lets go of what it has made. So
 * each change to the module begins a new one, and an old one lasts only as long as its analyses. */
#ifndef IRCOST_LLVM_API_MODULE_H
#define IRCOST_LLVM_API_MODULE_H

#include <ircost/llvm.h>

#include "model/analysis.h"
#include "llvm/api/target.h"
#include "llvm/import/import.h"

struct imports {
    struct importer *importer;
    uint64_t users;
    uint64_t changes; /* of the module, as of when it last forgot addresses */
};

struct ircost_module {
    struct arena *arena;
    LLVMModuleRef llvm;
    struct loaded_module *loaded; /* NULL if the module is the host's */
    struct host_targets targets;
    uint32_t pointer_bits;
    struct imports *imports; /* for new analyses; NULL until one is wanted */
    uint64_t changes;
    ircost_analysis *analyses;
};

struct ircost_analysis {
    struct arena *arena;
    ircost_module *module;
    struct imports *imports;
    /* Among the module's. `link` is the pointer that leads here, or NULL once that is closed. */
    ircost_analysis *next, **link;
    LLVMValueRef function; /* NULL once it has been invalidated */
    const ircost_target *target;
    const struct analysis *costs;
    struct details *details; /* NULL until they are asked for */
};

/* Makes module->imports fit for use. */
ircost_status module_prepare_imports(ircost_module *module, ircost_error *error);
/* For an analysis that was made with those. */
void module_adopt(ircost_module *module, ircost_analysis *analysis);
void module_disown(ircost_analysis *analysis);
/* The one that it was made with, fit to import constants. */
struct importer *analysis_importer(const ircost_analysis *analysis);

ircost_status fail_for_stale(ircost_error *error);
/* `wanted` is what the value is not, such as "a block". */
ircost_status fail_for_stranger(const ircost_analysis *analysis, const char *wanted,
                                ircost_error *error);

/* These give IR_NONE for what is not in the compact IR. */
static inline ir_ref index_of_instruction(const ircost_analysis *analysis, LLVMValueRef instruction)
{
    ir_ref insn = ir_insn_of(analysis->costs->function, instruction);
    return !analysis->function || insn < analysis->costs->function->argument_count ? IR_NONE : insn;
}

static inline uint32_t index_of_block(const ircost_analysis *analysis, LLVMBasicBlockRef block)
{
    return analysis->function ? ir_block_of(analysis->costs->function, block) : IR_NONE;
}

static inline uint32_t index_of_loop(const ircost_analysis *analysis, LLVMBasicBlockRef header)
{
    const struct flow *flow = analysis->costs->flow;
    uint32_t block = index_of_block(analysis, header);
    return block != IR_NONE && flow_is_header(flow, block) ? flow->blocks[block].loop : IR_NONE;
}

#endif
