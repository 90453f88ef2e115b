#include "llvm/mark/startup.h"

#include "support/cost.h"
#include "llvm/read/value.h"

#include <llvm-c/Core.h>
#include <string.h>

struct search {
    struct arena *arena;
    struct early_functions early;
    VECTOR(LLVMValueRef) waiting;
};

/* Returns whether the value is a function, under any casts and aliases. */
static bool add_function(struct search *search, LLVMValueRef value)
{
    while (LLVMIsAGlobalAlias(value) ||
           (LLVMIsAConstantExpr(value) && LLVMGetNumOperands(value) == 1))
        value = LLVMGetOperand(value, 0);
    if (!LLVMIsAFunction(value))
        return false;
    uint32_t *seen = map_slot(search->arena, &search->early.found, (uintptr_t)value);
    if (*seen == MAP_ABSENT)
        VECTOR_PUSH(search->arena, search->waiting, value);
    *seen = 0;
    return true;
}

/* A function that is passed to a call may be called too. */
static void add_callees(struct search *search, LLVMBasicBlockRef block)
{
    for (LLVMValueRef insn = LLVMGetFirstInstruction(block); insn;
         insn = LLVMGetNextInstruction(insn)) {
        if (!is_call_insn(insn))
            continue;
        LLVMValueRef callee = LLVMGetCalledValue(insn);
        search->early.are_all |= !LLVMIsAInlineAsm(callee) && !add_function(search, callee);
        for (unsigned i = 0; i < LLVMGetNumArgOperands(insn); i++)
            add_function(search, LLVMGetOperand(insn, i));
    }
}

struct early_functions find_early_functions(struct arena *arena, LLVMModuleRef module)
{
    static const char *const replaced[] = {"memcpy", "mempcpy", "memmove", "memset", "memcmp",
                                           "memchr", "strlen",  "strnlen", "strcmp", "strncmp",
                                           "strchr", "strrchr", "brk",     "sbrk"};
    struct search search = {.arena = arena};
    for (LLVMValueRef at = LLVMGetFirstGlobalIFunc(module); at; at = LLVMGetNextGlobalIFunc(at))
        add_function(&search, LLVMGetGlobalIFuncResolver(at));
    for (size_t i = 0; i < COUNT_OF(replaced); i++) {
        LLVMValueRef own = LLVMGetNamedFunction(module, replaced[i]);
        own = own ? own : LLVMGetNamedGlobalAlias(module, replaced[i], strlen(replaced[i]));
        if (own)
            add_function(&search, own);
    }
    while (search.waiting.count)
        for (LLVMBasicBlockRef block =
                 LLVMGetFirstBasicBlock(search.waiting.items[--search.waiting.count]);
             block; block = LLVMGetNextBasicBlock(block))
            add_callees(&search, block);
    return search.early;
}

bool can_run_early(const struct early_functions *early, LLVMValueRef function)
{
    return early->are_all || map_get(&early->found, (uintptr_t)function) != MAP_ABSENT;
}
