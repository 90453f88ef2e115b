/* The functions that KLEE links into a module: its checks, and byte loops for memcpy and the like.
 */
#ifndef IRCOST_LLVM_MARK_KLEE_RUNTIME_H
#define IRCOST_LLVM_MARK_KLEE_RUNTIME_H

#include "ir/ir.h"

/* Makes stand-ins of those that have a price as library routines. Every global has been imported,
 * and nothing has been priced. */
void set_klee_runtime_aside(const struct ir_module *module);

#endif
