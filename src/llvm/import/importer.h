/* The state that the files of the importer share. Nothing here returns a status: a refusal is kept
 * in the importer, the function returns a harmless index, and the entry point reports it. */
#ifndef IRCOST_LLVM_IMPORT_IMPORTER_H
#define IRCOST_LLVM_IMPORT_IMPORTER_H

#include "support/map.h"
#include "llvm/import/import.h"
#include "llvm/read/read.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <llvm/Config/llvm-config.h>
#include <string.h>

enum { VOID_TYPE = 0, ATTRIBUTE_KINDS = 256 };

/* What the importer knows of a type beyond its ir_type. */
struct type_facts {
    uint16_t depth;
    bool fixed_size; /* LLVM's layout queries abort on any other */
};

/* What the first pass over a body learns of an instruction. */
struct sighting {
    LLVMValueRef value;
    uint32_t operand_count; /* LLVM's */
    uint8_t op;
};

struct importer {
    struct arena *arena;
    struct arena *scratch; /* reset for each function */
    unsigned options;
    ircost_error refusal; /* the first; its status is IRCOST_OK until then */

    LLVMModuleRef llvm;
    LLVMContextRef context;
    LLVMTargetDataRef layout;
    LLVMBuilderRef builder;
    char *printed; /* LLVM's memory, held here so that a failed allocation cannot lose it */

    struct ir_module module;
    bool executable;   /* position-independent, but its definitions cannot be interposed */
    bool landing_pads; /* in every function */
    struct map types, constants, globals, locations, scopes, alias_classes, alias_numbers;
    struct map global_numbers, block_numbers, string_numbers;
    VECTOR(const char *) strings; /* values of attributes */
    VECTOR(struct type_facts) type_facts;
    VECTOR(struct sighting) sightings; /* of the body at hand */
    VECTOR(uint8_t) callee_ops;        /* for each global, the opcode of a call to it */
    uint32_t initialized;              /* globals before this one have their initializers */
    uint32_t depth;                    /* of the type or constant being imported */

    /* By LLVM's attribute kind, which differs between versions. */
    uint32_t function_attributes[ATTRIBUTE_KINDS];
    uint8_t parameter_flags[ATTRIBUTE_KINDS];
    uint8_t code_options[ATTRIBUTE_KINDS]; /* places in a table of code_options.c, from 1 */
    unsigned memory_kind, align_kind, stack_align_kind, tbaa_kind, profile_kind, loop_kind;

    char *module_text; /* LLVM's memory */
    struct map text_offsets;
    uint32_t functions_printed;
};

static inline uint64_t pointer_key(const void *pointer)
{
    return (uint64_t)(uintptr_t)pointer;
}

/* Runs `work` with the importer's arena guarded, and `arena` too unless it is NULL. */
ircost_status importer_run(struct importer *importer, struct arena *arena, void (*work)(void *),
                           void *context, ircost_error *error);
PRINTF_LIKE(3, 4)
void importer_refuse(struct importer *importer, ircost_status status, const char *format, ...);
/* Counts a level of nesting, or refuses `what` and returns false. The caller lowers `depth`. */
bool importer_descend(struct importer *importer, const char *what);
/* The value as LLVM prints it, valid until the next call. */
const char *importer_print(struct importer *importer, LLVMValueRef value);

/* For a type or a constant that has not been imported before. */
uint32_t import_new_type(struct importer *importer, LLVMTypeRef type);
ir_ref import_new_constant(struct importer *importer, LLVMValueRef value);

static inline uint32_t intern_type(struct importer *importer, LLVMTypeRef type)
{
    uint32_t index = map_get(&importer->types, pointer_key(type));
    return index != MAP_ABSENT ? index : import_new_type(importer, type);
}

static inline ir_ref intern_constant(struct importer *importer, LLVMValueRef value)
{
    ir_ref known = map_get(&importer->constants, pointer_key(value));
    return known != MAP_ABSENT ? known : import_new_constant(importer, value);
}

uint32_t intern_global(struct importer *importer, LLVMValueRef value);
/* Of the globals that have none yet. */
void import_initializers(struct importer *importer);
/* Both give 0 for NULL. */
uint32_t intern_location(struct importer *importer, LLVMMetadataRef innermost);
uint32_t intern_loop_start(struct importer *importer, LLVMValueRef branch);
uint32_t intern_scope(struct importer *importer, LLVMMetadataRef scope);
/* The number of the TBAA access type of a load or store. */
uint32_t alias_class_of(struct importer *importer, LLVMValueRef access);
bool has_vectorizer_hint(LLVMValueRef branch);
/* NULL unless the terminator has a weight for each successor. */
const uint32_t *branch_weights_of(const struct importer *importer, struct arena *arena,
                                  LLVMValueRef terminator, uint32_t successor_count);

uint64_t module_flag(LLVMModuleRef module, const char *key, uint64_t otherwise);

static inline bool module_flag_is_set(LLVMModuleRef module, const char *key)
{
    return module_flag(module, key, 0) != 0;
}

enum { FEW_ATTRIBUTES = 32 };

struct attributes {
    unsigned count;
    LLVMAttributeRef *items;
    LLVMAttributeRef few[FEW_ATTRIBUTES];
};

/* 0, which no attribute has, if this LLVM lacks the name. */
unsigned attribute_kind_named(const char *name);
void list_attributes(struct importer *importer, LLVMValueRef holder, unsigned index,
                     struct attributes *list);
void learn_attribute_kinds(struct importer *importer);
/* `holder` is a function or a call. Parameters count from 1, and 0 is the result. */
uint32_t function_attributes_of(struct importer *importer, LLVMValueRef holder);
struct ir_parameter parameter_of(struct importer *importer, LLVMValueRef holder, unsigned index);
void read_vscale_range(struct ir_global *function);
const char *string_attribute_of(struct importer *importer, LLVMValueRef function, const char *key);

void learn_code_options(struct importer *importer);
/* Both need the global's linkage and locality. */
struct ir_code_options code_options_of(struct importer *importer, const struct ir_global *global);
enum ir_thread_model thread_model_of(const struct importer *importer,
                                     const struct ir_global *global);

/* OP_COUNT for an opcode that is newer than this code. */
enum opcode opcode_of(LLVMOpcode opcode);
LLVMOpcode llvm_opcode_of(enum opcode op);
enum variant variant_of(LLVMValueRef value, enum opcode op);
LLVMIntPredicate llvm_predicate_of(enum variant predicate);
/* Sets the flags, the alignment and the ordering. */
void read_qualifiers(struct importer *importer, LLVMValueRef value, struct ir_insn *insn);
LLVMTypeRef gep_source_type(LLVMValueRef gep);
/* The value that leads to a successor, which counts from 1. */
LLVMValueRef switch_case_value(LLVMValueRef insn, unsigned successor);
bool is_debug_intrinsic(LLVMValueRef insn);

/* LLVM's strings have a length, and no terminating zero. */
static inline bool spells(const char *text, unsigned length, const char *word)
{
    return strlen(word) == length && memcmp(text, word, length) == 0;
}

static inline uint8_t log2_of_alignment(uint64_t bytes)
{
    return bytes ? (uint8_t)__builtin_ctzll(bytes) : 0;
}

#endif
