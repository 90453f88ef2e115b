/* What the advice and the search both ask about a call. */
#ifndef IRCOST_PLUGIN_INLINE_CALLEE_H
#define IRCOST_PLUGIN_INLINE_CALLEE_H

#include "plugin/session/session.h"

/* The function with a body that an instruction calls directly; else NULL. */
LLVMValueRef defined_callee(LLVMValueRef insn);
/* Thousandths of a byte for a call of the function, with a move for each argument. */
int64_t call_bytes(const struct model *model, LLVMValueRef callee);
/* Whether the source gives it a section. Such code may run where the rest cannot, as from RAM while
 * flash is written, and its author has checked only what LLVM inlines. */
bool is_placed(LLVMValueRef function);
/* Whether an argument points to a local or a static variable. Once no call does, LLVM can see all
 * its uses, and may keep it in registers or find it constant. */
bool passes_local(LLVMValueRef call);
bool passes_constant(LLVMValueRef call);

#endif
