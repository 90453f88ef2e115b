/* Changes that let a module's functions and blocks be found in what llc emits. None of them
 * changes the code, other than by naming the processor. */
#ifndef IRCOST_LLVM_MARK_MARKING_H
#define IRCOST_LLVM_MARK_MARKING_H

#include "ir/ir.h"
#include "support/text.h"

#include <llvm-c/Types.h>

/* Whether mark_function() would leave it as it is. */
bool has_plain_symbol(const struct ir_function *function);
/* Returns the function's symbol, having renamed it if assembly would quote or hide its name. */
const char *mark_function(struct arena *arena, const struct ir_function *function);
/* Gives the block a name that ends in "_N_", N being its index. */
void mark_block(struct arena *arena, const struct ir_function *function, uint32_t block);
/* A function's own attributes override llc's -mcpu, so this replaces them. */
void mark_processor(const struct ir_function *function, const char *cpu, const char *features);
void mark_function_processor(LLVMValueRef origin, const char *cpu, const char *features);
/* Drops debug information and the source's name, so that equal code gives equal bitcode. */
void mark_placeless(LLVMModuleRef module);

#define END_MARK "ircost_end_of."

/* Appends the module's bitcode, in which each function NAME is followed without padding by a
 * function END_MARK NAME. That gives sizes in object formats that record none. */
ircost_status write_with_end_marks(LLVMModuleRef module, struct text *bitcode, ircost_error *error);

#endif
