/* Bytes to a verified LLVM module, and back. Text and bitcode are told apart by content.
 *
 * What can be seen before LLVM's reader runs (a file of another kind, text past a limit) is
 * refused here by name. The reader itself can still crash on corrupt bitcode, so a program calls
 * this in a process that it can afford to lose. Every message begins with the file's name. */
#ifndef IRCOST_LLVM_READ_READ_H
#define IRCOST_LLVM_READ_READ_H

#include "support/text.h"

#include <llvm-c/Types.h>
#include <stdbool.h>

enum { READ_MAX_FILE_BYTES = 1 << 30 };
enum { READ_MAX_NESTING = 1000 }; /* of types, and of constants */

enum read_option {
    /* Bitcode only: a body is read and verified when import_function() first asks for it. */
    READ_LAZILY = 1 << 0,
    READ_KEEP_BYTES = 1 << 1, /* for loaded_bytes() */
    /* Without read_prepare_process(), LLVM aborts on invalid IR that has debug information. With
     * this it is read twice, first in a way that only fails. */
    READ_WARILY = 1 << 2,
    /* In text without a data layout, an i64 that states no alignment has 8, as llc takes it, and
     * not
     * 4. Not for a module that is written again, which would then promise that. */
    READ_AS_LLC = 1 << 3,
};

/* A module in a context of its own. Bitcode that is only an index is a module with no functions. */
struct loaded_module;

/* For a program that owns its process, once, before any reading: it sets LLVM's global options so
 * that invalid IR with debug information is an error and not an abort, and is verified only once.
 */
void read_prepare_process(void);

/* The path "-" is standard input. On failure *out is NULL. */
ircost_status read_module_file(const char *path, unsigned options, struct loaded_module **out,
                               ircost_error *error);
/* The bytes are copied. */
ircost_status read_module_bytes(const char *name, const void *bytes, size_t length,
                                unsigned options, struct loaded_module **out, ircost_error *error);
LLVMModuleRef loaded_llvm_module(const struct loaded_module *loaded);
/* Appends what was read, less a byte-order mark, if it was to be kept. */
void loaded_bytes(const struct loaded_module *loaded, struct text *out);
/* Whether its bodies were left for body.h to read. */
bool loaded_lazily(const struct loaded_module *loaded);
/* "" if the module has none. */
const char *loaded_triple(const struct loaded_module *loaded);
/* Accepts NULL. */
void loaded_module_free(struct loaded_module *loaded);

/* Verifies the module and appends it to `out`, as text or as bitcode. */
ircost_status write_module(LLVMModuleRef module, bool as_text, struct text *out,
                           ircost_error *error);

/* The major version of the LLVM that this was built with. */
unsigned llvm_major_version(void);

#endif
