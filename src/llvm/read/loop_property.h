/* A loop's properties: the metadata on the branch that goes back to its header, by which passes are
 * steered. A property is a node of a name and then any values. */
#ifndef IRCOST_LLVM_READ_LOOP_PROPERTY_H
#define IRCOST_LLVM_READ_LOOP_PROPERTY_H

#include "support/arena.h"

#include <llvm-c/Types.h>
#include <stdbool.h>

enum { MOST_PROPERTY_VALUES = 4 };

LLVMMetadataRef make_property(LLVMContextRef context, const char *name,
                              const LLVMMetadataRef *values, size_t count);
LLVMMetadataRef number_property(LLVMContextRef context, const char *name, uint32_t number);

/* In place of any of the same name. */
void set_loop_property(struct arena *arena, LLVMValueRef branch, LLVMMetadataRef property);
/* These three take all properties whose names begin so. */
void drop_loop_properties(struct arena *arena, LLVMValueRef branch, const char *prefix);
/* The first, or NULL. */
LLVMValueRef find_loop_property(LLVMValueRef branch, const char *prefix);
bool has_any_loop_property(LLVMValueRef branch, const char *const *prefixes, size_t count);
/* Of one that number_property() made. */
uint32_t property_number(LLVMValueRef property);

/* Hides all of a loop's properties, of which it has some, from the passes that run until they are
 * brought back. They move with the latch. The second accepts any terminator. */
void park_loop_properties(struct arena *arena, LLVMValueRef branch);
void unpark_loop_properties(LLVMValueRef branch);

#endif
