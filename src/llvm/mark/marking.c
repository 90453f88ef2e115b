#include "llvm/mark/marking.h"

#include "llvm/read/attribute.h"
#include "llvm/read/read.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>

static bool is_plain(const char *name)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_.$0123456789";
    return *name && !strchr(".$0123456789", *name) && !name[strspn(name, plain)];
}

static void set_name(LLVMValueRef value, const char *name)
{
    LLVMSetValueName2(value, name, strlen(name));
}

static bool has_plain_name(LLVMValueRef function)
{
    size_t length = 0;
    const char *name = LLVMGetValueName2(function, &length);
    /* COFF finds a comdat by its function's name, and Microsoft's C++ names begin with "?". */
    bool leads = length && *name == '?' && LLVMGetComdat(function);
    return leads || (length && strlen(name) == length && is_plain(name));
}

bool has_plain_symbol(const struct ir_function *function)
{
    LLVMValueRef origin = ir_function_global(function)->origin;
    return LLVMGetLinkage(origin) != LLVMPrivateLinkage && has_plain_name(origin);
}

const char *mark_function(struct arena *arena, const struct ir_function *function)
{
    const struct ir_global *global = ir_function_global(function);
    if (LLVMGetLinkage(global->origin) == LLVMPrivateLinkage)
        LLVMSetLinkage(global->origin, LLVMInternalLinkage);
    if (!has_plain_name(global->origin))
        set_name(global->origin, arena_format(arena, "ircost_function_%u", function->global));
    size_t length = 0;
    const char *name = LLVMGetValueName2(global->origin, &length);
    return arena_copy_text(arena, name, length);
}

void mark_block(struct arena *arena, const struct ir_function *function, uint32_t block)
{
    const char *name = function->blocks[block].name.text;
    set_name(LLVMBasicBlockAsValue(function->blocks[block].origin),
             arena_format(arena, "%.80s_%u_", name && is_plain(name) ? name : "block", block));
}

static void set_or_remove(LLVMValueRef function, const char *name, const char *text)
{
    remove_text_attribute(function, name);
    if (*text)
        add_text_attribute(function, name, text);
}

void mark_processor(const struct ir_function *function, const char *cpu, const char *features)
{
    mark_function_processor(ir_function_global(function)->origin, cpu, features);
}

void mark_function_processor(LLVMValueRef origin, const char *cpu, const char *features)
{
    set_or_remove(origin, "target-cpu", cpu);
    set_or_remove(origin, "target-features", features);
    remove_text_attribute(origin, "tune-cpu");
}

void mark_placeless(LLVMModuleRef module)
{
    LLVMStripModuleDebugInfo(module);
    LLVMSetSourceFileName(module, "", 0);
    static const char place[] = "srcloc"; /* of inline assembly */
    unsigned kind = LLVMGetMDKindIDInContext(LLVMGetModuleContext(module), place, sizeof place - 1);
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function))
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
             block = LLVMGetNextBasicBlock(block))
            for (LLVMValueRef at = LLVMGetFirstInstruction(block); at;
                 at = LLVMGetNextInstruction(at))
                LLVMSetMetadata(at, kind, NULL);
}

/* The C API adds a function only at a module's end, so the marks go in as text. */
static ircost_status copy_with_marks(LLVMModuleRef module, struct arena *arena,
                                     struct loaded_module **copy, ircost_error *error)
{
    static const char closing[] = "\n}\n";
    struct text plain = {.arena = arena};
    struct text marked = {.arena = arena};
    TRY(write_module(module, true, &plain, error));
    const char *rest = plain.chars;
    for (const char *end; (end = strstr(rest, closing)) != NULL; rest = end + strlen(closing)) {
        text_add_bytes(&marked, rest, (size_t)(end - rest));
        text_format(&marked,
                    "%sdefine internal void @" END_MARK "%td() optsize nounwind {\n"
                    "ret void }\n",
                    closing, end - plain.chars);
    }
    text_add(&marked, rest);
    return read_module_bytes("the marked module", marked.chars, marked.length, 0, copy, error);
}

ircost_status write_with_end_marks(LLVMModuleRef module, struct text *bitcode, ircost_error *error)
{
    struct arena *scratch = arena_new_child(bitcode->arena);
    struct loaded_module *copy;
    TRY(copy_with_marks(module, scratch, &copy, error));
    for (LLVMValueRef function = LLVMGetFirstFunction(loaded_llvm_module(copy)); function;
         function = LLVMGetNextFunction(function)) {
        if (LLVMIsDeclaration(function))
            continue;
        size_t length;
        const char *name = LLVMGetValueName2(function, &length);
        const char *section = LLVMGetSection(function);
        function = LLVMGetNextFunction(function);
        set_name(function, arena_format(scratch, END_MARK "%.*s", (int)length, name));
        LLVMSetSection(function, section ? section : "");
    }
    ircost_status status = write_module(loaded_llvm_module(copy), false, bitcode, error);
    loaded_module_free(copy);
    arena_free(scratch);
    return status;
}
