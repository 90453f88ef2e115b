/* Attributes and module flags that make the back end add code of its own. */
#include "llvm/import/importer.h"

#include "support/cost.h"
#include "llvm/read/attribute.h"

#include <stdlib.h>
#include <string.h>

/* An attribute sets `flags` if it has this value, or with NULL any but "false" and "none". One
 * that sets none is not modelled. */
static const struct {
    const char *key, *value;
    uint32_t flags;
} string_options[] = {
    {"branch-target-enforcement", NULL, IR_LANDING_PADS},
    {"sign-return-address", "non-leaf", IR_SIGNS_SAVED_RETURN},
    {"sign-return-address", "all", IR_SIGNS_ANY_RETURN},
    {"ptrauth-returns", NULL, IR_SIGNS_SAVED_RETURN},
    {"probe-stack", NULL, IR_STACK_PROBES},
    {"interrupt", NULL, IR_INTERRUPT},
    {"signal", NULL, IR_INTERRUPT},
    {"fentry-call", NULL, IR_ENTRY_HOOK},
    {"instrument-function-entry-inlined", NULL, IR_PROFILER_CALL},
    {"nooutline", NULL, IR_NO_OUTLINING},
    {"function-instrument", "xray-always", 0},
    {"xray-instruction-threshold", NULL, 0},
    {"instrument-function-exit-inlined", NULL, 0},
    {"split-stack", NULL, 0},
    {"no_caller_saved_registers", NULL, 0},
    {"cmse_nonsecure_entry", NULL, 0},
    {"ptrauth-calls", NULL, 0},
    {"aarch64_pstate_sm_body", NULL, 0},
    {"aarch64_new_za", NULL, 0},
};

static const struct {
    const char *name;
    uint32_t flags;
} enum_options[] = {
    {"sspstrong", IR_PROTECTS_ANY_LOCAL},
    {"shadowcallstack", IR_SHADOW_STACK},
    {"fn_ret_thunk_extern", IR_RETURN_THUNK},
    {"nonlazybind", IR_CALLED_THROUGH_GOT},
    {"safestack", 0},
    {"speculative_load_hardening", 0},
    {"sanitize_memtag", 0},
};

/* Such as "used-gpr-arg". */
static uint32_t clearing_flags(const char *choice)
{
    if (!strstr(choice, "used") && !strstr(choice, "all"))
        return 0;
    return IR_CLEARS_REGISTERS | (strstr(choice, "used") ? IR_CLEARS_ONLY_USED : 0U) |
           (strstr(choice, "gpr") ? IR_CLEARS_ONLY_INTEGERS : 0U) |
           (strstr(choice, "arg") ? IR_CLEARS_ONLY_ARGUMENTS : 0U);
}

static void read_string_option(struct importer *importer, LLVMValueRef function,
                               LLVMAttributeRef attribute, struct ir_code_options *options)
{
    unsigned key_length = 0, length = 0;
    const char *key = LLVMGetStringAttributeKind(attribute, &key_length);
    const char *value = LLVMGetStringAttributeValue(attribute, &length);
    static const char nops[] = "patchable-function-entry", clears[] = "zero-call-used-regs";
    if (spells(key, key_length, nops))
        options->entry_nops = (uint16_t)MIN(
            strtoul(string_attribute_of(importer, function, nops), NULL, 10), UINT16_MAX);
    if (spells(key, key_length, clears))
        options->flags |= clearing_flags(string_attribute_of(importer, function, clears));
    for (size_t i = 0; i < COUNT_OF(string_options); i++) {
        if (!spells(key, key_length, string_options[i].key) ||
            (string_options[i].value
                 ? !spells(value, length, string_options[i].value)
                 : spells(value, length, "false") || spells(value, length, "none")))
            continue;
        options->flags |= string_options[i].flags;
        if (!string_options[i].flags)
            options->unmodelled = string_options[i].key;
    }
}

static bool is_only_called(LLVMValueRef function)
{
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!is_call_insn(user) ||
            use != LLVMGetOperandUse(user, (unsigned)LLVMGetNumOperands(user) - 1))
            return false;
    }
    return true;
}

void learn_code_options(struct importer *importer)
{
    for (size_t i = 0; i < COUNT_OF(enum_options); i++)
        importer->code_options[attribute_kind_named(enum_options[i].name)] = (uint8_t)(i + 1);
    importer->code_options[0] = 0;

    enum { TINY = 0, MEDIUM = 3, LARGE = 4 }; /* as the flag numbers them */
    struct ir_module *module = &importer->module;
    uint64_t model = module_flag(importer->llvm, "Code Model", UINT64_MAX);
    module->code_model = model == LARGE  ? IR_CODE_LARGE
                         : model == TINY ? IR_CODE_TINY
                                         : IR_CODE_SMALL;
    if (model == MEDIUM) /* without the flag this wraps to 0 */
        module->far_data_bytes =
            module_flag(importer->llvm, "Large Data Threshold", UINT64_MAX) + 1;
    module->checks_callees = module_flag_is_set(importer->llvm, "kcfi");
    importer->landing_pads = module_flag_is_set(importer->llvm, "cf-protection-branch");
}

struct ir_code_options code_options_of(struct importer *importer, const struct ir_global *global)
{
    LLVMValueRef function = global->origin;
    struct ir_code_options options = {.flags = importer->landing_pads ? IR_LANDING_PADS : 0,
                                      .convention = (uint16_t)LLVMGetFunctionCallConv(function)};
    options.returns_first =
        LLVMCountParams(function) && (parameter_of(importer, function, 1).flags & IR_RETURNED);
    struct attributes list;
    list_attributes(importer, function, WHOLE_FUNCTION, &list);
    for (unsigned i = 0; i < list.count; i++) {
        if (LLVMIsStringAttribute(list.items[i])) {
            if (global->defined)
                read_string_option(importer, function, list.items[i], &options);
            continue;
        }
        unsigned kind = LLVMGetEnumAttributeKind(list.items[i]);
        unsigned number = kind < ATTRIBUTE_KINDS ? importer->code_options[kind] : 0;
        if (number && enum_options[number - 1].flags)
            options.flags |= enum_options[number - 1].flags;
        else if (number)
            options.unmodelled = enum_options[number - 1].name;
    }
    if (global->defined && (options.flags & IR_LANDING_PADS) &&
        !has_attribute(function, "nocf_check") &&
        (global->linkage != IR_LINK_INTERNAL || !is_only_called(function)))
        options.flags |= IR_ENTRY_PAD;
    return options;
}

/* The back end takes the cheapest model that the kind of image allows, or a cheaper one if asked.
 */
enum ir_thread_model thread_model_of(const struct importer *importer,
                                     const struct ir_global *global)
{
    bool is_shared_library = importer->module.position_independent && !importer->executable;
    bool is_here = global->local &&
                   (global->defined || LLVMGetVisibility(global->origin) != LLVMDefaultVisibility);
    enum ir_thread_model allowed = is_shared_library
                                       ? (is_here ? IR_LOCAL_DYNAMIC : IR_GENERAL_DYNAMIC)
                                       : (is_here ? IR_LOCAL_EXEC : IR_INITIAL_EXEC);
    switch (LLVMGetThreadLocalMode(global->origin)) {
    case LLVMLocalExecTLSModel:
        return IR_LOCAL_EXEC;
    case LLVMInitialExecTLSModel:
        return MIN(allowed, IR_INITIAL_EXEC);
    case LLVMLocalDynamicTLSModel:
        return MIN(allowed, IR_LOCAL_DYNAMIC);
    default:
        return allowed;
    }
}
