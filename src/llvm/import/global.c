/* Variables, functions, aliases and ifuncs: what is known of each without its body. */
#include "llvm/import/importer.h"

#include "ir/intrinsic.h"
#include "llvm/read/supply.h"

static enum ir_linkage linkage_of(LLVMValueRef global)
{
    switch (LLVMGetLinkage(global)) {
    case LLVMInternalLinkage:
    case LLVMPrivateLinkage:
        return IR_LINK_INTERNAL;
    case LLVMLinkOnceODRLinkage:
    case LLVMWeakODRLinkage:
        return IR_LINK_MERGEABLE;
    case LLVMLinkOnceAnyLinkage:
    case LLVMWeakAnyLinkage:
    case LLVMCommonLinkage:
    case LLVMExternalWeakLinkage:
        return IR_LINK_INTERPOSABLE;
    case LLVMAvailableExternallyLinkage:
        return IR_LINK_AVAILABLE;
    default:
        return IR_LINK_EXTERNAL;
    }
}

/* The C API cannot read dso_local, so this follows the rule by which front ends set it. */
static bool is_local(const struct importer *importer, const struct ir_global *global)
{
    if (global->linkage == IR_LINK_INTERNAL)
        return true;
    if (!global->defined && global->linkage == IR_LINK_INTERPOSABLE)
        return false;
    if (LLVMGetVisibility(global->origin) != LLVMDefaultVisibility)
        return true;
    if (!importer->module.position_independent)
        return true;
    return importer->executable && global->defined && global->linkage != IR_LINK_AVAILABLE;
}

/* Visits globals in the order in which LLVM numbers those that have no name. */
static void visit_globals(struct importer *importer,
                          uint32_t (*visit)(struct importer *, LLVMValueRef))
{
    LLVMModuleRef module = importer->llvm;
    for (LLVMValueRef at = LLVMGetFirstGlobal(module); at; at = LLVMGetNextGlobal(at))
        visit(importer, at);
    for (LLVMValueRef at = LLVMGetFirstGlobalAlias(module); at; at = LLVMGetNextGlobalAlias(at))
        visit(importer, at);
    for (LLVMValueRef at = LLVMGetFirstGlobalIFunc(module); at; at = LLVMGetNextGlobalIFunc(at))
        visit(importer, at);
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        visit(importer, at);
}

static uint32_t number_if_unnamed(struct importer *importer, LLVMValueRef global)
{
    size_t length = 0;
    LLVMGetValueName2(global, &length);
    uint32_t number = importer->global_numbers.count;
    if (!length)
        *map_slot(importer->arena, &importer->global_numbers, pointer_key(global)) = number;
    return number;
}

static const char *name_of(struct importer *importer, LLVMValueRef global)
{
    size_t length = 0;
    const char *name = LLVMGetValueName2(global, &length);
    if (length)
        return arena_copy_text(importer->arena, name, length);
    if (!importer->global_numbers.count)
        visit_globals(importer, number_if_unnamed);
    return arena_format(importer->arena, "%u",
                        map_get(&importer->global_numbers, pointer_key(global)));
}

static void describe_function(struct importer *importer, struct ir_global *global)
{
    global->kind = IR_FUNCTION;
    global->attributes = function_attributes_of(importer, global->origin);
    global->code = code_options_of(importer, global);
    unsigned convention = global->code.convention;
    if (convention == LLVMAMDGPUKERNELCallConv || convention == LLVMPTXKernelCallConv ||
        convention == LLVMSPIRKERNELCallConv)
        global->attributes |= IR_KERNEL;
    if (!global->defined)
        return;
    read_vscale_range(global);
    global->cpu = string_attribute_of(importer, global->origin, "target-cpu");
    global->features = string_attribute_of(importer, global->origin, "target-features");
}

static void describe_variable(const struct importer *importer, struct ir_global *global)
{
    global->kind = IR_VARIABLE;
    global->read_only = LLVMIsGlobalConstant(global->origin);
    global->thread_local = LLVMIsThreadLocal(global->origin);
    if (global->thread_local)
        global->thread_model = (uint8_t)thread_model_of(importer, global);
    global->align = LLVMGetAlignment(global->origin);
    if (!global->align)
        global->align = ir_type(&importer->module, global->value_type)->align;
}

uint32_t intern_global(struct importer *importer, LLVMValueRef value)
{
    uint32_t index = map_get(&importer->globals, pointer_key(value));
    if (index != MAP_ABSENT)
        return index;
    struct ir_global global = {.name = name_of(importer, value),
                               .linkage = (uint8_t)linkage_of(value),
                               .defined = !LLVMIsDeclaration(value),
                               .value_type = intern_type(importer, LLVMGlobalGetValueType(value)),
                               .initializer = IR_NONE,
                               .cpu = "",
                               .features = "",
                               .origin = value};
    global.local = is_local(importer, &global);
    if (LLVMIsAFunction(value))
        describe_function(importer, &global);
    else if (LLVMIsAGlobalVariable(value))
        describe_variable(importer, &global);
    else
        global.kind = LLVMIsAGlobalAlias(value) ? IR_ALIAS : IR_IFUNC;
    enum provenance provenance = provenance_of(value);
    global.supplied = provenance != FROM_PROGRAM;
    global.defined &= provenance != STAND_IN;
    if (global.kind == IR_ALIAS && LLVMIsAFunction(LLVMAliasGetAliasee(value)))
        global.initializer = intern_constant(importer, LLVMAliasGetAliasee(value));
    index = importer->module.globals.count;
    VECTOR_RESERVE(importer->arena, importer->callee_ops, index + 1); /* so that they keep step */
    VECTOR_PUSH(importer->arena, importer->module.globals, global);
    VECTOR_PUSH(importer->arena, importer->callee_ops,
                (uint8_t)(global.kind == IR_FUNCTION ? opcode_of_callee(global.name) : OP_CALL));
    if (importer->refusal.status == IRCOST_OK)
        *map_slot(importer->arena, &importer->globals, pointer_key(value)) = index;
    return index;
}

/* A work list and not recursion, since globals can form a chain of any length. */
void import_initializers(struct importer *importer)
{
    for (; importer->initialized < importer->module.globals.count; importer->initialized++) {
        const struct ir_global *global = &importer->module.globals.items[importer->initialized];
        LLVMValueRef value = NULL;
        if (global->kind == IR_VARIABLE)
            value = LLVMGetInitializer(global->origin);
        else if (global->kind == IR_ALIAS)
            value = LLVMAliasGetAliasee(global->origin);
        if (!value)
            continue;
        ir_ref initializer = intern_constant(importer, value);
        importer->module.globals.items[importer->initialized].initializer = initializer;
    }
}

struct listing {
    struct importer *importer;
    struct definitions *out;
};

static void list_definitions(void *context)
{
    const struct listing *listing = context;
    struct importer *importer = listing->importer;
    VECTOR(uint32_t) found = {0};
    for (LLVMValueRef at = LLVMGetFirstFunction(importer->llvm); at; at = LLVMGetNextFunction(at))
        if (!LLVMIsDeclaration(at))
            VECTOR_PUSH(importer->arena, found, intern_global(importer, at));
    *listing->out = (struct definitions){found.count, found.items};
}

ircost_status import_definitions(struct importer *importer, struct definitions *out,
                                 ircost_error *error)
{
    return importer_run(importer, NULL, list_definitions, &(struct listing){importer, out}, error);
}

static void intern_all_globals(void *importer)
{
    visit_globals(importer, intern_global);
}

ircost_status import_all_globals(struct importer *importer, ircost_error *error)
{
    return importer_run(importer, NULL, intern_all_globals, importer, error);
}
