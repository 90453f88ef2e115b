#include "llvm/mark/klee_runtime.h"

#include "target/scanner.h"
#include "timing/events/routines.h"

#include <llvm-c/Core.h>

/* Empty without debug information. */
static struct word file_of(LLVMValueRef function)
{
    unsigned length = 0;
    const char *file = function ? LLVMGetDebugLocFilename(function, &length) : NULL;
    return (struct word){file, length};
}

/* A release build of KLEE's runtime has no debug information, which tells it from a program that
 * has some. */
static bool is_klees_own(const struct ir_global *function)
{
    struct word file = file_of(function->origin);
    if (file.length)
        return list_matches("*runtime/Freestanding/* *runtime/klee-libc/* *runtime/Fortify/* "
                            "*runtime/Intrinsic/*",
                            file);
    return list_matches("*mem* bcmp klee_*_check klee_int klee_range klee_choose",
                        word_of(function->name)) ||
           file_of(LLVMGetNamedFunction(LLVMGetGlobalParent(function->origin), "main")).length;
}

void set_klee_runtime_aside(const struct ir_module *module)
{
    for (uint32_t at = 0; at < module->globals.count; at++) {
        struct ir_global *function = &module->globals.items[at];
        if (function->kind != IR_FUNCTION || !function->defined || function->supplied ||
            !library_routine_named(function->name) || !is_klees_own(function))
            continue;
        function->supplied = true;
        function->defined = false;
    }
}
