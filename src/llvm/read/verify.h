/* LLVM's verifier, with messages that name the function and, in text, the place. */
#ifndef IRCOST_LLVM_READ_VERIFY_H
#define IRCOST_LLVM_READ_VERIFY_H

#include "support/text.h"

#include <llvm-c/Types.h>
#include <string.h>

enum { QUOTED_BYTES = 400 }; /* of one of LLVM's messages */

/* Of the first line, as far as it is quoted. */
static inline int line_length(const char *line)
{
    size_t length = strcspn(line, "\r\n");
    return length < QUOTED_BYTES ? (int)length : QUOTED_BYTES;
}

/* A failure's message begins with `name`, unless that is NULL. `text` is the module's source, or
 * NULL. */
ircost_status verify_module(LLVMModuleRef module, const char *name, const char *text,
                            ircost_error *error);
/* The same, but as in LLVM's tools faulty debug information is dropped and is no error. */
ircost_status verify_input(LLVMModuleRef module, const char *name, const char *text,
                           ircost_error *error);

#endif
