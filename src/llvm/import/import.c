/* The importer's life, its guard against failure, and what it reads of a module at the start. */
#include "llvm/import/importer.h"
#include "llvm/read/value.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void importer_refuse(struct importer *importer, ircost_status status, const char *format, ...)
{
    if (importer->refusal.status != IRCOST_OK)
        return;
    importer->refusal.status = status;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(importer->refusal.message, sizeof importer->refusal.message, format, arguments);
    va_end(arguments);
}

bool importer_descend(struct importer *importer, const char *what)
{
    if (importer->depth >= READ_MAX_NESTING)
        importer_refuse(importer, IRCOST_LIMIT, "%s is past the nesting limit of %d levels", what,
                        READ_MAX_NESTING);
    if (importer->refusal.status != IRCOST_OK)
        return false;
    importer->depth++;
    return true;
}

const char *importer_print(struct importer *importer, LLVMValueRef value)
{
    LLVMDisposeMessage(importer->printed);
    importer->printed = LLVMPrintValueToString(value);
    return importer->printed;
}

struct errand {
    struct importer *importer;
    void (*work)(void *);
    void *context;
};

static ircost_status run_errand(void *context)
{
    const struct errand *errand = context;
    errand->work(errand->context);
    if (errand->importer->options & IMPORT_INITIALIZERS)
        import_initializers(errand->importer);
    return IRCOST_OK;
}

static ircost_status guard_errand(void *context)
{
    const struct errand *errand = context;
    return arena_guard(errand->importer->arena, run_errand, context, NULL);
}

ircost_status importer_run(struct importer *importer, struct arena *arena, void (*work)(void *),
                           void *context, ircost_error *error)
{
    /* A jump to the outer guard leaves the inner one stale, so the inner one is the importer's,
     * which allocates only under a guard of its own. */
    struct errand errand = {importer, work, context};
    if (importer->refusal.status == IRCOST_OK &&
        (arena ? arena_guard(arena, guard_errand, &errand, NULL) : guard_errand(&errand)))
        importer_refuse(importer, IRCOST_NO_MEMORY, "out of memory");
    if (importer->refusal.status != IRCOST_OK && error)
        *error = importer->refusal;
    return importer->refusal.status;
}

uint64_t module_flag(LLVMModuleRef module, const char *key, uint64_t otherwise)
{
    LLVMMetadataRef flag = LLVMGetModuleFlag(module, key, strlen(key));
    if (!flag)
        return otherwise;
    LLVMValueRef value = LLVMGetOperand(LLVMMetadataAsValue(LLVMGetModuleContext(module), flag), 0);
    return value && LLVMIsAConstantInt(value) && LLVMGetIntTypeWidth(LLVMTypeOf(value)) <= 64
               ? LLVMConstIntGetZExtValue(value)
               : otherwise;
}

static unsigned metadata_kind(const struct importer *importer, const char *name)
{
    return LLVMGetMDKindIDInContext(importer->context, name, (unsigned)strlen(name));
}

static const char *producer_of(const struct importer *importer)
{
    unsigned count = LLVMGetNamedMetadataNumOperands(importer->llvm, "llvm.ident");
    if (!count)
        return "";
    LLVMValueRef *nodes = ARENA_ARRAY(importer->arena, LLVMValueRef, count);
    LLVMGetNamedMetadataOperands(importer->llvm, "llvm.ident", nodes);
    LLVMValueRef first = LLVMGetMDNodeNumOperands(nodes[0]) ? LLVMGetOperand(nodes[0], 0) : NULL;
    unsigned length = 0;
    const char *text = first ? LLVMGetMDString(first, &length) : NULL;
    return text ? arena_copy_text(importer->arena, text, length) : "";
}

static void describe_module(void *context)
{
    struct importer *importer = context;
    struct ir_module *module = &importer->module;
    size_t length = 0;
    const char *source_file = LLVMGetSourceFileName(importer->llvm, &length);
    module->source_file = arena_copy_text(importer->arena, source_file, length);
    module->triple = arena_copy_string(importer->arena, module_triple(importer->llvm));
    module->data_layout = arena_copy_string(importer->arena, LLVMGetDataLayoutStr(importer->llvm));
    module->pointer_bits = 8 * LLVMPointerSize(importer->layout);
    module->big_endian = LLVMByteOrder(importer->layout) == LLVMBigEndian;
    importer->executable = module_flag_is_set(importer->llvm, "PIE Level");
    module->position_independent =
        importer->executable || module_flag_is_set(importer->llvm, "PIC Level");
    static const char lto_flag[] = "EnableSplitLTOUnit"; /* set, to 0 or 1, for either kind */
    module->awaits_lto = LLVMGetModuleFlag(importer->llvm, lto_flag, strlen(lto_flag)) != NULL;
    module->producer = producer_of(importer);
    const char *assembly = LLVMGetModuleInlineAsm(importer->llvm, &length);
    module->assembly = arena_copy_text(importer->arena, assembly, length);
    importer->scratch = arena_new_child(importer->arena);
    importer->tbaa_kind = metadata_kind(importer, "tbaa");
    importer->profile_kind = metadata_kind(importer, "prof");
    importer->loop_kind = metadata_kind(importer, "llvm.loop");
    learn_attribute_kinds(importer);
    learn_code_options(importer);
    intern_type(importer, LLVMVoidTypeInContext(importer->context));
    VECTOR_PUSH(importer->arena, module->locations,
                (struct ir_location){.directory = "", .file = "", .function = ""});
}

static LLVMTargetDataRef layout_of(LLVMModuleRef module, uint32_t pointer_bits)
{
    const char *stated = LLVMGetDataLayoutStr(module);
    if (*stated)
        return LLVMCreateTargetData(stated);
    /* LLVM's own default aligns i64 to 4 bytes, which few processors do. */
    char assumed[64];
    uint32_t bytes = pointer_bits ? (pointer_bits + 7) / 8 : 8;
    (void)snprintf(assumed, sizeof assumed, "e-p:%u:%u-i64:64-i128:128", 8 * bytes,
                   8U << log2_of_alignment(bytes));
    return LLVMCreateTargetData(assumed);
}

struct birth {
    struct arena *arena;
    struct importer *importer;
};

static ircost_status allocate_importer(void *context)
{
    struct birth *birth = context;
    birth->importer = ARENA_NEW(birth->arena, struct importer);
    return IRCOST_OK;
}

ircost_status importer_new(LLVMModuleRef module, unsigned options, uint32_t pointer_bits,
                           struct importer **out, ircost_error *error)
{
    *out = NULL;
    struct birth birth = {.arena = arena_new()};
    if (!birth.arena || arena_guard(birth.arena, allocate_importer, &birth, NULL) != IRCOST_OK) {
        arena_free(birth.arena);
        return fail_with(error, IRCOST_NO_MEMORY, "out of memory");
    }
    struct importer *importer = birth.importer;
    importer->arena = birth.arena;
    importer->options = options;
    importer->llvm = module;
    importer->context = LLVMGetModuleContext(module);
    importer->layout = layout_of(module, pointer_bits);
    importer->builder = LLVMCreateBuilderInContext(importer->context);
    ircost_status status = importer_run(importer, NULL, describe_module, importer, error);
    if (status == IRCOST_OK)
        *out = importer;
    else
        importer_free(importer);
    return status;
}

void importer_free(struct importer *importer)
{
    if (!importer)
        return;
    LLVMDisposeMessage(importer->printed);
    LLVMDisposeMessage(importer->module_text);
    LLVMDisposeBuilder(importer->builder);
    LLVMDisposeTargetData(importer->layout);
    arena_free(importer->arena);
}

void importer_recover(struct importer *importer)
{
    importer->refusal.status = IRCOST_OK;
    importer->depth = 0;
    importer->global_numbers = (struct map){0}; /* which may have been left half made */
}

void importer_forget(struct importer *importer)
{
    importer->constants = importer->globals = importer->global_numbers = importer->block_numbers =
        (struct map){0};
}

const struct ir_module *importer_module(const struct importer *importer)
{
    return &importer->module;
}

struct lookup {
    struct importer *importer;
    uint32_t (*intern)(struct importer *, LLVMValueRef);
    LLVMValueRef value;
    uint32_t found;
};

static void look_up(void *context)
{
    struct lookup *lookup = context;
    lookup->found = lookup->intern(lookup->importer, lookup->value);
}

static ircost_status import_value(struct lookup lookup, uint32_t *out, ircost_error *error)
{
    TRY(importer_run(lookup.importer, NULL, look_up, &lookup, error));
    *out = lookup.found;
    return IRCOST_OK;
}

ircost_status import_global(struct importer *importer, LLVMValueRef global, uint32_t *index,
                            ircost_error *error)
{
    return import_value((struct lookup){importer, intern_global, global, 0}, index, error);
}

ircost_status import_constant(struct importer *importer, LLVMValueRef constant, ir_ref *out,
                              ircost_error *error)
{
    return import_value((struct lookup){importer, intern_constant, constant, 0}, out, error);
}

ircost_status import_loop_start(struct importer *importer, LLVMValueRef branch, uint32_t *location,
                                ircost_error *error)
{
    return import_value((struct lookup){importer, intern_loop_start, branch, 0}, location, error);
}
