/* Small questions about LLVM's values and the model's rows, which several decisions ask. */
#ifndef IRCOST_PLUGIN_SESSION_VALUES_H
#define IRCOST_PLUGIN_SESSION_VALUES_H

#include "model/price/price.h"
#include "llvm/read/attribute.h"

/* At minsize. A move is of a word. */
ircost_cost idiom_cost(const struct model *model, enum idiom idiom);

/* In thousandths. */
static inline int64_t idiom_bytes(const struct model *model, enum idiom idiom)
{
    return 1000 * idiom_cost(model, idiom).bytes;
}

/* For a map that serves as a set: whether the key is new. */
static inline bool map_add(struct arena *arena, struct map *map, uint64_t key)
{
    uint32_t *mark = map_slot(arena, map, key);
    bool is_new = *mark == MAP_ABSENT;
    *mark = 0;
    return is_new;
}

static inline LLVMValueRef function_of(LLVMValueRef insn)
{
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(insn));
}

/* The back end reports each call of it that is left, with its place in the source. */
static inline bool is_diagnosed(LLVMValueRef callee)
{
    return has_text_attribute(callee, "dontcall-warn") ||
           has_text_attribute(callee, "dontcall-error");
}

#endif
