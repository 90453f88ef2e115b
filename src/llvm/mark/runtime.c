#include "llvm/mark/runtime.h"

#include "support/cost.h"
#include "support/strings.h"
#include "llvm/read/attribute.h"
#include "llvm/read/link.h"
#include "llvm/read/read.h"

#include <llvm-c/Core.h>

typedef VECTOR(LLVMValueRef) value_list;

static value_list symbols_of(struct arena *arena, LLVMModuleRef module)
{
    value_list symbols = {0};
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        VECTOR_PUSH(arena, symbols, at);
    for (LLVMValueRef at = LLVMGetFirstGlobal(module); at; at = LLVMGetNextGlobal(at))
        VECTOR_PUSH(arena, symbols, at);
    return symbols;
}

static LLVMValueRef symbol_named(LLVMModuleRef module, const char *name)
{
    LLVMValueRef found[] = {LLVMGetNamedFunction(module, name), LLVMGetNamedGlobal(module, name),
                            LLVMGetNamedGlobalAlias(module, name, strlen(name)),
                            LLVMGetNamedGlobalIFunc(module, name, strlen(name))};
    for (size_t i = 0; i < COUNT_OF(found); i++)
        if (found[i])
            return found[i];
    return NULL;
}

static bool exports(LLVMModuleRef module, const char *name)
{
    LLVMValueRef symbol = symbol_named(module, name);
    return symbol && !LLVMIsDeclaration(symbol) && !is_local(symbol) &&
           LLVMGetLinkage(symbol) != LLVMAvailableExternallyLinkage;
}

/* The runtime is compiled for whatever processor the program is. Its functions are called through
 * pointers, so they need landing pads if the program's have them. */
static void adopt_attributes(LLVMValueRef function, LLVMModuleRef module)
{
    static const char *const dropped[] = {"target-cpu", "tune-cpu", "target-features"};
    for (size_t i = 0; i < COUNT_OF(dropped); i++)
        remove_text_attribute(function, dropped[i]);
    LLVMValueRef example = LLVMGetFirstFunction(module);
    while (example && LLVMIsDeclaration(example))
        example = LLVMGetNextFunction(example);
    copy_text_attribute(function, example, "branch-target-enforcement");
}

/* Sets *exported to the new names of those that must be made local once they are linked. */
static ircost_status prepare(struct arena *arena, LLVMModuleRef runtime, LLVMModuleRef module,
                             word_list *exported, ircost_error *error)
{
    value_list symbols = symbols_of(arena, runtime);
    for (uint32_t i = 0; i < symbols.count; i++) {
        LLVMValueRef symbol = symbols.items[i];
        const char *name = name_of(symbol);
        if (has_prefix(name, "llvm."))
            continue;
        if (!LLVMIsDeclaration(symbol)) {
            name = arena_format(arena, RUNTIME_PREFIX "%s", name);
            LLVMSetValueName2(symbol, name, strlen(name));
            if (LLVMGetLinkage(symbol) == LLVMExternalLinkage)
                VECTOR_PUSH(arena, *exported, name);
            if (LLVMIsAFunction(symbol))
                adopt_attributes(symbol, module);
        } else if (LLVMIsAFunction(symbol) && exports(module, name)) {
            if (LLVMGetLinkage(symbol) != LLVMExternalWeakLinkage)
                return fail_with(error, IRCOST_UNSUPPORTED,
                                 "on %s the runtime needs the C library's %s, and the module "
                                 "defines its own; rename that, or make it static",
                                 LLVMGetTarget(module), name);
            LLVMReplaceAllUsesWith(symbol, LLVMConstNull(LLVMTypeOf(symbol)));
        }
    }
    LLVMSetTarget(runtime, LLVMGetTarget(module));
    LLVMSetDataLayout(runtime, LLVMGetDataLayoutStr(module));
    return IRCOST_OK;
}

/* Its module flags would clash with the program's, or change them. Only text can remove them. */
static ircost_status read_without_flags(const struct text *bitcode, struct loaded_module **runtime,
                                        ircost_error *error)
{
    struct loaded_module *whole = NULL;
    struct text text = {.arena = bitcode->arena};
    TRY(read_module_bytes("the runtime", bitcode->chars, bitcode->length, 0, &whole, error));
    ircost_status status = write_module(loaded_llvm_module(whole), true, &text, error);
    loaded_module_free(whole);
    TRY(status);
    for (char *line = text.chars; (line = strstr(line, "\n!llvm.")) != NULL;)
        *++line = ';';
    return read_module_bytes("the runtime", text.chars, text.length, 0, runtime, error);
}

ircost_status link_runtime(LLVMModuleRef module, const struct text *bitcode, ircost_error *error)
{
    struct loaded_module *runtime = NULL;
    word_list exported = {0};
    TRY(read_without_flags(bitcode, &runtime, error));
    ircost_status status =
        prepare(bitcode->arena, loaded_llvm_module(runtime), module, &exported, error);
    if (status == IRCOST_OK)
        status = link_copy(module, loaded_llvm_module(runtime), error);
    loaded_module_free(runtime);
    for (uint32_t i = 0; status == IRCOST_OK && i < exported.count; i++)
        LLVMSetLinkage(symbol_named(module, exported.items[i]), LLVMInternalLinkage);
    return status;
}
