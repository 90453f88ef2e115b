#include "llvm/read/supply.h"

#include "llvm/read/attribute.h"
#include "llvm/read/link.h"
#include "llvm/read/read.h"

#include <llvm-c/Core.h>

/* The marks are sections, which variables can have too, and an alias shares. */
static const char *const sections[] = {[FROM_LIBRARY] = "ircost,library",
                                       [STAND_IN] = "ircost,stand-in"};

enum provenance provenance_of(LLVMValueRef global)
{
    const char *section = LLVMGetSection(global);
    if (!section || !has_prefix(section, "ircost,"))
        return FROM_PROGRAM;
    return strcmp(section, sections[STAND_IN]) == 0 ? STAND_IN : FROM_LIBRARY;
}

static void list_if_undefined(struct arena *arena, word_list *names, LLVMValueRef global)
{
    if (LLVMIsDeclaration(global) && LLVMGetFirstUse(global) &&
        !has_prefix(name_of(global), "llvm."))
        VECTOR_PUSH(arena, *names, arena_copy_string(arena, name_of(global)));
}

word_list undefined_names(struct arena *arena, LLVMModuleRef module)
{
    word_list names = {0};
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        list_if_undefined(arena, &names, at);
    for (LLVMValueRef at = LLVMGetFirstGlobal(module); at; at = LLVMGetNextGlobal(at))
        list_if_undefined(arena, &names, at);
    return names;
}

/* The linker takes a linkonce definition only if something refers to it. */
static void make_optional(LLVMValueRef global)
{
    if (!is_local(global))
        LLVMSetLinkage(global, LLVMLinkOnceODRLinkage);
}

/* NULL if the module defines none. */
static LLVMValueRef typical_function(LLVMModuleRef module)
{
    LLVMValueRef at = LLVMGetNamedFunction(module, "main");
    if (at && !LLVMIsDeclaration(at))
        return at;
    at = LLVMGetFirstFunction(module);
    while (at && (LLVMIsDeclaration(at) || provenance_of(at) != FROM_PROGRAM))
        at = LLVMGetNextFunction(at);
    return at;
}

static void adopt_processor(LLVMValueRef function, LLVMValueRef typical)
{
    static const char *const keys[] = {"target-cpu", "tune-cpu", "target-features",
                                       "use-soft-float"};
    for (size_t at = 0; at < COUNT_OF(keys); at++)
        copy_text_attribute(function, typical, keys[at]);
}

struct supplying {
    LLVMValueRef typical;
    bool (*stands_in)(const char *name);
};

static void prepare_library(LLVMModuleRef library, const void *context)
{
    const struct supplying *supplying = context;
    for (LLVMValueRef at = LLVMGetFirstFunction(library); at; at = LLVMGetNextFunction(at)) {
        if (LLVMIsDeclaration(at))
            continue;
        bool stands_in = supplying->stands_in && supplying->stands_in(name_of(at));
        LLVMSetSection(at, sections[stands_in ? STAND_IN : FROM_LIBRARY]);
        adopt_processor(at, supplying->typical);
        make_optional(at);
    }
    for (LLVMValueRef at = LLVMGetFirstGlobal(library); at; at = LLVMGetNextGlobal(at)) {
        if (LLVMIsDeclaration(at) || LLVMGetLinkage(at) == LLVMAppendingLinkage)
            continue;
        LLVMSetSection(at, sections[FROM_LIBRARY]);
        make_optional(at);
    }
    for (LLVMValueRef at = LLVMGetFirstGlobalAlias(library); at; at = LLVMGetNextGlobalAlias(at))
        make_optional(at);
}

ircost_status supply_definitions(LLVMModuleRef module, struct word bitcode,
                                 bool (*stands_in)(const char *name), ircost_error *error)
{
    struct supplying supplying = {typical_function(module), stands_in};
    return link_lazily(module, bitcode, prepare_library, &supplying, error);
}

ircost_status assemble_library(const struct text *source, struct text *bitcode, ircost_error *error)
{
    struct text bare = {.arena = bitcode->arena};
    const char *start = text_string(source), *flags = strstr(start, "\n!llvm.module.flags");
    text_add_bytes(&bare, start, flags ? (size_t)(flags - start) : source->length);
    if (flags)
        text_add(&bare, flags + 1 + strcspn(flags + 1, "\n"));
    struct loaded_module *loaded = NULL;
    TRY(read_module_bytes("the runtime library", bare.chars, bare.length, 0, &loaded, error));
    ircost_status status = write_module(loaded_llvm_module(loaded), false, bitcode, error);
    loaded_module_free(loaded);
    return status;
}
