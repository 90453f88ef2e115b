#include "llvm/mark/numbering.h"

#include "llvm/read/attribute.h"
#include "llvm/read/read.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>

/* An alias or an ifunc must stand for a function that is emitted. */
static bool may_have_alias(LLVMValueRef function)
{
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAGlobalAlias(user) || LLVMIsAGlobalIFunc(user) || LLVMIsAConstantExpr(user))
            return true;
    }
    return false;
}

/* Returns the copy's counterpart of `original`. */
static LLVMValueRef emit_only(LLVMModuleRef copy, LLVMValueRef original)
{
    LLVMValueRef kept = NULL;
    LLVMValueRef source = LLVMGetFirstFunction(LLVMGetGlobalParent(original));
    for (LLVMValueRef function = LLVMGetFirstFunction(copy); function;
         function = LLVMGetNextFunction(function), source = LLVMGetNextFunction(source)) {
        if (source == original) {
            kept = function;
        } else if (!LLVMIsDeclaration(function) && !may_have_alias(function)) {
            LLVMSetComdat(function, NULL);
            LLVMSetLinkage(function, LLVMAvailableExternallyLinkage);
        }
    }
    LLVMSetComdat(kept, NULL);
    LLVMSetLinkage(kept, LLVMExternalLinkage);
    LLVMSetValueName2(kept, NUMBERED_FUNCTION, strlen(NUMBERED_FUNCTION));
    return kept;
}

/* The check of a canary depends on no data of the program's, and would borrow a neighbour's line.
 */
static void drop_stack_protector(LLVMValueRef function)
{
    static const char *const names[] = {"ssp", "sspstrong", "sspreq"};
    for (size_t index = 0; index < COUNT_OF(names); index++)
        remove_attribute(function, names[index]);
}

static void add_subprogram(LLVMModuleRef module, LLVMValueRef function)
{
    static const char version[] = "Debug Info Version";
    LLVMTypeRef word = LLVMInt32TypeInContext(LLVMGetModuleContext(module));
    if (!LLVMGetModuleFlag(module, version, strlen(version)))
        LLVMAddModuleFlag(module, LLVMModuleFlagBehaviorWarning, version, strlen(version),
                          LLVMValueAsMetadata(LLVMConstInt(word, LLVMDebugMetadataVersion(), 0)));
    LLVMDIBuilderRef builder = LLVMCreateDIBuilder(module);
    LLVMMetadataRef file = LLVMDIBuilderCreateFile(builder, "-", 1, "", 0);
    LLVMDIBuilderCreateCompileUnit(builder, LLVMDWARFSourceLanguageC, file, "", 0, true, "", 0, 0,
                                   "", 0, LLVMDWARFEmissionLineTablesOnly, 0, false, false, "", 0,
                                   "", 0);
    LLVMMetadataRef type =
        LLVMDIBuilderCreateSubroutineType(builder, file, NULL, 0, LLVMDIFlagZero);
    LLVMSetSubprogram(function,
                      LLVMDIBuilderCreateFunction(builder, file, "f", 1, "", 0, file, 0, type,
                                                  false, true, 0, LLVMDIFlagZero, true));
    LLVMDIBuilderFinalize(builder);
    LLVMDisposeDIBuilder(builder);
}

/* Returns the last line. */
static uint32_t number_instructions(LLVMModuleRef module, LLVMValueRef function)
{
    uint32_t line = LLVMCountParams(function);
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef insn = LLVMGetFirstInstruction(block); insn;
             insn = LLVMGetNextInstruction(insn))
            LLVMInstructionSetDebugLoc(
                insn, LLVMDIBuilderCreateDebugLocation(LLVMGetModuleContext(module), ++line, 0,
                                                       LLVMGetSubprogram(function), NULL));
    return line;
}

ircost_status write_numbered(const struct ir_function *function, struct text *bitcode,
                             ircost_error *error)
{
    LLVMValueRef original = ir_function_global(function)->origin;
    LLVMModuleRef copy = LLVMCloneModule(LLVMGetGlobalParent(original));
    LLVMValueRef numbered = emit_only(copy, original);
    LLVMStripModuleDebugInfo(copy);
    drop_stack_protector(numbered);
    add_subprogram(copy, numbered);
    ircost_status status =
        number_instructions(copy, numbered) == function->insn_count
            ? write_module(copy, false, bitcode, error)
            : fail_with(error, IRCOST_UNSUPPORTED, "its instructions cannot be numbered");
    LLVMDisposeModule(copy);
    return status;
}
