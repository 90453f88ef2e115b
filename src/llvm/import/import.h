/* LLVM's IR to the compact IR of ir/ir.h. An importer serves one valid module, which must not
 * change without importer_forget(). Types, constants and globals arrive as they are needed.
 *
 * Beyond what ir.h says: an intrinsic's `operand_count` leaves out the flags that opcode.def leaves
 * out, but they are stored after the counted operands; memcpy, memmove and memset have IR_VOLATILE
 * and the smaller alignment of their pointers.
 *
 * These functions guard their own allocations, so none leaves by longjmp. After a failure
 * every call fails, until importer_recover(). Messages do not name the file. */
#ifndef IRCOST_LLVM_IMPORT_IMPORT_H
#define IRCOST_LLVM_IMPORT_IMPORT_H

#include "ir/storage.h"

#include <llvm-c/Types.h>

enum import_option {
    IMPORT_NAMES = 1 << 0, /* of instructions; blocks have theirs without it */
    IMPORT_LOCATIONS = 1 << 1,
    /* Of every global that is imported, and so of every global that those name. */
    IMPORT_INITIALIZERS = 1 << 2,
    /* Before LLVM 18, wrap and fast-math flags cost microseconds each, and are read only if asked
     * for, or if a price turns on them. IR_LOOP_HINTED must be asked for on any version. */
    IMPORT_EXACT_FLAGS = 1 << 3,
    IMPORT_NAMELESS = 1 << 4, /* blocks get neither names nor numbers */
    /* Accesses have TBAA types only in blocks where a store meets another access, since the model
     * compares no others. */
    IMPORT_FEW_TYPES = 1 << 5,
    IMPORT_BARE = IMPORT_NAMELESS | IMPORT_FEW_TYPES, /* for the model alone */
};

struct importer;

/* `pointer_bits` serves only a module without a data layout; 0 means 64. */
ircost_status importer_new(LLVMModuleRef module, unsigned options, uint32_t pointer_bits,
                           struct importer **out, ircost_error *error);
/* Ends the ir_module too. Accepts NULL. */
void importer_free(struct importer *importer);
/* What was imported before a failure stays good. Not for an importer of initializers. */
void importer_recover(struct importer *importer);
/* For a module that has changed: what has been imported stays as it was, but is no longer taken for
 * the object at its address, which may be another by now. */
void importer_forget(struct importer *importer);
/* The same pointer for the importer's whole life. */
const struct ir_module *importer_module(const struct importer *importer);

/* Indices into the module's globals. */
struct definitions {
    uint32_t count;
    const uint32_t *globals;
};

/* The functions that have bodies, available_externally ones too, in the module's order. */
ircost_status import_definitions(struct importer *importer, struct definitions *out,
                                 ircost_error *error);
/* Every variable, function, alias and ifunc. */
ircost_status import_all_globals(struct importer *importer, ircost_error *error);
/* Of every variable, alias and ifunc that is defined. The list lives as long as the importer. */
ircost_status import_storage(struct importer *importer, storage_list *out, ircost_error *error);
ircost_status import_global(struct importer *importer, LLVMValueRef global, uint32_t *index,
                            ircost_error *error);
ircost_status import_constant(struct importer *importer, LLVMValueRef constant, ir_ref *out,
                              ircost_error *error);
/* Where the loop that a branch goes back to begins in the source: one of the module's locations. */
ircost_status import_loop_start(struct importer *importer, LLVMValueRef branch, uint32_t *location,
                                ircost_error *error);

/* The body of a defined function. It lives in `arena`, and needs the importer to live too. */
ircost_status import_function(struct importer *importer, struct arena *arena, uint32_t global,
                              struct ir_function **out, ircost_error *error);

/* Each instruction as LLVM prints it, on one line and without its metadata; "" for an argument.
 * The array is indexed like the function's instructions and lives in `arena`. */
ircost_status import_function_text(struct importer *importer, struct arena *arena,
                                   const struct ir_function *function, const char *const **lines,
                                   ircost_error *error);

#endif
