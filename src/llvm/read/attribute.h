/* A function's attributes, by name: their numbers differ between versions of LLVM. */
#ifndef IRCOST_LLVM_READ_ATTRIBUTE_H
#define IRCOST_LLVM_READ_ATTRIBUTE_H

#include "llvm/read/value.h"

#include <stdbool.h>

/* Of those that LLVM defines, such as "noinline". 0 for one that this version lacks. */
unsigned attribute_kind(const char *name);
/* NULL unless the function has it. */
LLVMAttributeRef find_attribute(LLVMValueRef function, const char *name);
/* These two take a call too. */
void add_attribute(LLVMValueRef holder, const char *name);
void remove_attribute(LLVMValueRef holder, const char *name);

/* Those of text, such as "target-cpu". */
LLVMAttributeRef find_text_attribute(LLVMValueRef function, const char *name);
/* "" if the function lacks it. It lasts as long as the context. */
const char *attribute_text(LLVMValueRef function, const char *name);
void add_text_attribute(LLVMValueRef function, const char *name, const char *text);
void remove_text_attribute(LLVMValueRef function, const char *name);
/* Leaves the function with it just as `model` has or lacks it. A NULL model has none. */
void copy_text_attribute(LLVMValueRef function, LLVMValueRef model, const char *name);

static inline bool has_attribute(LLVMValueRef function, const char *name)
{
    return find_attribute(function, name) != NULL;
}

static inline bool has_text_attribute(LLVMValueRef function, const char *name)
{
    return find_text_attribute(function, name) != NULL;
}

#endif
