#include "llvm/api/module.h"

#include "llvm/read/read.h"

#include <llvm-c/Core.h>
#include <stdlib.h>

unsigned ircost_llvm_version(void)
{
    return llvm_major_version();
}

struct opening {
    struct arena *arena;
    LLVMModuleRef llvm;
    const ircost_target *target;
    ircost_module *module;
    ircost_error *error;
};

static ircost_status open_module(void *context)
{
    struct opening *opening = context;
    ircost_module *module = opening->module = ARENA_NEW(opening->arena, ircost_module);
    module->arena = opening->arena;
    module->llvm = opening->llvm;
    return host_targets_begin(&module->targets, module->arena, module->llvm, opening->target,
                              &module->pointer_bits, opening->error);
}

ircost_status ircost_module_open(LLVMModuleRef module, const ircost_target *target,
                                 ircost_module **out, ircost_error *error)
{
    BEGIN_WITH_OUT(module);
    struct opening opening = {.llvm = module, .target = target, .error = error};
    TRY(in_new_arena(&opening.arena, open_module, &opening, error));
    *out = opening.module;
    return IRCOST_OK;
}

static ircost_status open_loaded(struct loaded_module *loaded, const ircost_target *target,
                                 ircost_module **out, ircost_error *error)
{
    ircost_status status = ircost_module_open(loaded_llvm_module(loaded), target, out, error);
    if (*out)
        (*out)->loaded = loaded;
    else
        loaded_module_free(loaded);
    return status;
}

ircost_status ircost_module_load(const char *path, const ircost_target *target, ircost_module **out,
                                 ircost_error *error)
{
    BEGIN_WITH_OUT(path);
    struct loaded_module *loaded = NULL;
    /* The host's standard input is not ours to read. */
    TRY(read_module_file(strcmp(path, "-") == 0 ? "./-" : path, READ_WARILY, &loaded, error));
    return open_loaded(loaded, target, out, error);
}

ircost_status ircost_module_read(const char *path, const void *bytes, size_t length,
                                 const ircost_target *target, ircost_module **out,
                                 ircost_error *error)
{
    BEGIN_WITH_OUT(bytes);
    struct loaded_module *loaded = NULL;
    TRY(read_module_bytes(path ? path : "<memory>", bytes, length, READ_WARILY, &loaded, error));
    return open_loaded(loaded, target, out, error);
}

static void release_imports(struct imports *imports)
{
    if (!imports || --imports->users)
        return;
    importer_free(imports->importer);
    free(imports);
}

void ircost_module_close(ircost_module *module)
{
    if (!module)
        return;
    for (ircost_analysis *analysis = module->analyses; analysis; analysis = analysis->next)
        analysis->link = NULL;
    release_imports(module->imports);
    loaded_module_free(module->loaded);
    arena_free(module->arena);
}

LLVMModuleRef ircost_module_llvm(const ircost_module *module)
{
    return module->llvm;
}

LLVMValueRef ircost_next_function(const ircost_module *module, LLVMValueRef previous,
                                  const char **name)
{
    LLVMValueRef at = previous ? LLVMGetNextFunction(previous) : LLVMGetFirstFunction(module->llvm);
    while (at && LLVMIsDeclaration(at))
        at = LLVMGetNextFunction(at);
    size_t length = 0;
    if (name)
        *name = at ? LLVMGetValueName2(at, &length) : NULL;
    return at;
}

void ircost_invalidate(ircost_module *module, LLVMValueRef function)
{
    for (ircost_analysis *analysis = module->analyses; analysis; analysis = analysis->next)
        if (!function || analysis->function == function)
            analysis->function = NULL;
    module->changes++;
    release_imports(module->imports);
    module->imports = NULL;
}

ircost_status module_prepare_imports(ircost_module *module, ircost_error *error)
{
    if (module->imports) {
        importer_recover(module->imports->importer);
        return IRCOST_OK;
    }
    struct importer *importer = NULL;
    TRY(importer_new(module->llvm, IMPORT_BARE, module->pointer_bits, &importer, error));
    module->imports = malloc(sizeof *module->imports);
    if (!module->imports) {
        importer_free(importer);
        return fail_for_memory(error);
    }
    *module->imports = (struct imports){importer, 1, module->changes};
    return IRCOST_OK;
}

void module_adopt(ircost_module *module, ircost_analysis *analysis)
{
    analysis->module = module;
    analysis->imports = module->imports;
    analysis->imports->users++;
    analysis->next = module->analyses;
    if (analysis->next)
        analysis->next->link = &analysis->next;
    analysis->link = &module->analyses;
    module->analyses = analysis;
}

void module_disown(ircost_analysis *analysis)
{
    release_imports(analysis->imports);
    if (!analysis->link)
        return;
    *analysis->link = analysis->next;
    if (analysis->next)
        analysis->next->link = analysis->link;
}

struct importer *analysis_importer(const ircost_analysis *analysis)
{
    struct imports *imports = analysis->imports;
    importer_recover(imports->importer);
    if (imports->changes != analysis->module->changes)
        importer_forget(imports->importer);
    imports->changes = analysis->module->changes;
    return imports->importer;
}

ircost_status fail_for_stale(ircost_error *error)
{
    return fail_with(error, IRCOST_BAD_ARGUMENT,
                     "the function has been invalidated; analyze it again");
}

ircost_status fail_for_stranger(const ircost_analysis *analysis, const char *wanted,
                                ircost_error *error)
{
    if (!analysis->function)
        return fail_for_stale(error);
    return fail_with(error, IRCOST_BAD_ARGUMENT, "the value is not %s of the analysed function",
                     wanted);
}
