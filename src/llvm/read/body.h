/* The bodies of functions in a module that was read with READ_LAZILY. Reading one can crash on
 * corrupt bitcode, as reading a module can. Messages do not name the file. */
#ifndef IRCOST_LLVM_READ_BODY_H
#define IRCOST_LLVM_READ_BODY_H

#include "support/text.h"

#include <llvm-c/Types.h>
#include <stdbool.h>

bool is_unread(LLVMValueRef function);
unsigned count_blocks(LLVMValueRef function);

/* Both verify what they read. */
ircost_status read_body_of(LLVMValueRef function, ircost_error *error);
ircost_status read_all_bodies(LLVMModuleRef module, ircost_error *error);

/* Frees the instructions, so that the next body is read into memory that is still in the cache. The
 * function stays a valid definition. */
void drop_body(LLVMValueRef function);

#endif
