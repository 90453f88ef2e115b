#include "llvm/read/link.h"

#include "support/strings.h"
#include "llvm/read/value.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <llvm-c/Linker.h>
#include <stdbool.h>
#include <string.h>

struct linking {
    ircost_status status;
    ircost_error *error;
    LLVMDiagnosticSeverity mildest; /* of those that are failures */
    LLVMDiagnosticHandler outer;
    void *outer_context;
};

/* A difference of triples or data layouts is only a warning to LLVM. */
static void keep_complaint(LLVMDiagnosticInfoRef diagnostic, void *context)
{
    struct linking *linking = context;
    LLVMDiagnosticSeverity severity = LLVMGetDiagInfoSeverity(diagnostic);
    if (linking->status != IRCOST_OK || severity > linking->mildest)
        return;
    char *description = LLVMGetDiagInfoDescription(diagnostic);
    linking->status = fail_with(linking->error, IRCOST_BAD_INPUT, "%.*s",
                                (int)strcspn(description, "\n"), description);
    LLVMDisposeMessage(description);
}

/* Compilers spell one triple in several ways: clang's x86_64-pc-linux-gnu is rustc's
 * x86_64-unknown-linux-gnu. */
static bool same_ends(const char *ours, const char *theirs)
{
    const char *ending = strrchr(theirs, '-');
    return ending && has_suffix(ours, ending) &&
           strncmp(ours, theirs, strcspn(theirs, "-") + 1) == 0;
}

/* Bitcode is the only way from one context to another. NULL on failure. */
static LLVMModuleRef copy_into(LLVMContextRef context, LLVMModuleRef module)
{
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(module);
    LLVMModuleRef copy = NULL;
    bool failed = LLVMParseBitcodeInContext2(context, bitcode, &copy);
    LLVMDisposeMemoryBuffer(bitcode);
    return failed ? NULL : copy;
}

/* LLVM brings an old data layout up to date when it reads bitcode, but not when it reads text. */
static void upgrade_layout(LLVMModuleRef module)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMModuleRef empty = LLVMModuleCreateWithNameInContext("", context);
    LLVMSetTarget(empty, LLVMGetTarget(module));
    LLVMSetDataLayout(empty, LLVMGetDataLayoutStr(module));
    LLVMModuleRef upgraded = copy_into(context, empty);
    if (upgraded) {
        LLVMSetDataLayout(module, LLVMGetDataLayoutStr(upgraded));
        LLVMDisposeModule(upgraded);
    }
    LLVMDisposeModule(empty);
}

/* IR written by hand often has no triple or data layout at all. */
static void reconcile_targets(LLVMModuleRef whole, LLVMModuleRef copy, LLVMModuleRef part)
{
    if (!*module_triple(whole))
        LLVMSetTarget(whole, LLVMGetTarget(copy));
    else if (!*module_triple(copy) || same_ends(LLVMGetTarget(whole), LLVMGetTarget(copy)))
        LLVMSetTarget(copy, LLVMGetTarget(whole));
    if (!*LLVMGetDataLayoutStr(part) ||
        strcmp(LLVMGetDataLayoutStr(part), LLVMGetDataLayoutStr(whole)) == 0)
        LLVMSetDataLayout(copy, LLVMGetDataLayoutStr(whole));
    else if (*LLVMGetDataLayoutStr(whole))
        upgrade_layout(whole);
}

static void begin_linking(LLVMContextRef context, struct linking *linking)
{
    linking->outer = LLVMContextGetDiagnosticHandler(context);
    linking->outer_context = LLVMContextGetDiagnosticContext(context);
    LLVMContextSetDiagnosticHandler(context, keep_complaint, linking);
}

/* `part` is NULL if it could not be read. */
static ircost_status end_linking(LLVMModuleRef whole, LLVMModuleRef part, struct linking *linking)
{
    bool failed = !part || LLVMLinkModules2(whole, part);
    LLVMContextSetDiagnosticHandler(LLVMGetModuleContext(whole), linking->outer,
                                    linking->outer_context);
    if (failed && linking->status == IRCOST_OK)
        return fail_with(linking->error, IRCOST_BAD_INPUT, "LLVM's linker gives no reason");
    return linking->status;
}

ircost_status link_copy(LLVMModuleRef whole, LLVMModuleRef part, ircost_error *error)
{
    LLVMContextRef context = LLVMGetModuleContext(whole);
    struct linking linking = {.error = error, .mildest = LLVMDSWarning};
    begin_linking(context, &linking);
    LLVMModuleRef copy = copy_into(context, part);
    if (copy)
        reconcile_targets(whole, copy, part);
    return end_linking(whole, copy, &linking);
}

ircost_status link_lazily(LLVMModuleRef whole, struct word bitcode,
                          void (*prepare)(LLVMModuleRef part, const void *context),
                          const void *context, ircost_error *error)
{
    struct linking linking = {.error = error, .mildest = LLVMDSError};
    LLVMModuleRef part = NULL;
    begin_linking(LLVMGetModuleContext(whole), &linking);
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRangeCopy(bitcode.chars, bitcode.length, "library");
    if (LLVMGetBitcodeModuleInContext2(LLVMGetModuleContext(whole), buffer, &part)) {
        LLVMDisposeMemoryBuffer(buffer);
        return end_linking(whole, NULL, &linking);
    }
    /* LLVM would give the library's to a program that has none. */
    LLVMSetTarget(part, LLVMGetTarget(whole));
    LLVMSetDataLayout(part, LLVMGetDataLayoutStr(whole));
    prepare(part, context);
    return end_linking(whole, part, &linking);
}
