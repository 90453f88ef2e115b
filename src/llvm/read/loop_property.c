#include "llvm/read/loop_property.h"

#include "llvm/read/value.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

#define PARKED "ircost.parked"

LLVMMetadataRef make_property(LLVMContextRef context, const char *name,
                              const LLVMMetadataRef *values, size_t count)
{
    LLVMMetadataRef parts[1 + MOST_PROPERTY_VALUES] = {
        LLVMMDStringInContext2(context, name, strlen(name))};
    for (size_t i = 0; i < count; i++)
        parts[1 + i] = values[i];
    return LLVMMDNodeInContext2(context, parts, 1 + count);
}

LLVMMetadataRef number_property(LLVMContextRef context, const char *name, uint32_t number)
{
    LLVMMetadataRef value =
        LLVMValueAsMetadata(LLVMConstInt(LLVMInt32TypeInContext(context), number, false));
    return make_property(context, name, &value, 1);
}

uint32_t property_number(LLVMValueRef property)
{
    return (uint32_t)LLVMConstIntGetZExtValue(LLVMGetOperand(property, 1));
}

static unsigned loop_kind(LLVMValueRef branch)
{
    return LLVMGetMDKindIDInContext(context_of(branch), "llvm.loop", sizeof "llvm.loop" - 1);
}

/* NULL for what has none, such as the loop's place in the source. */
static const char *property_name(LLVMValueRef node, unsigned *length)
{
    LLVMValueRef key = node && LLVMIsAMDNode(node) && LLVMGetMDNodeNumOperands(node)
                           ? LLVMGetOperand(node, 0)
                           : NULL;
    return key ? LLVMGetMDString(key, length) : NULL;
}

static bool is_named(LLVMValueRef node, const char *name, size_t length, bool is_prefix)
{
    unsigned own_length = 0;
    const char *own = property_name(node, &own_length);
    return own && (is_prefix ? own_length >= length : own_length == length) &&
           memcmp(own, name, length) == 0;
}

/* Drops those of the name, or with nothing to add, all that begin so. A loop's node begins with
 * itself, which keeps it distinct from any other loop's. */
static void replace(struct arena *arena, LLVMValueRef branch, const char *name, size_t length,
                    LLVMMetadataRef added)
{
    LLVMContextRef context = context_of(branch);
    LLVMValueRef old = LLVMGetMetadata(branch, loop_kind(branch));
    unsigned old_count = old ? LLVMGetMDNodeNumOperands(old) : 0;
    LLVMMetadataRef *parts = ARENA_ARRAY(arena, LLVMMetadataRef, old_count + 2);
    size_t count = 1;
    for (unsigned i = 1; i < old_count; i++)
        if (LLVMGetOperand(old, i) && !is_named(LLVMGetOperand(old, i), name, length, !added))
            parts[count++] = LLVMValueAsMetadata(LLVMGetOperand(old, i));
    if (added)
        parts[count++] = added;
    parts[0] = LLVMTemporaryMDNode(context, NULL, 0);
    LLVMMetadataRef node = LLVMMDNodeInContext2(context, parts, count);
    LLVMMetadataReplaceAllUsesWith(parts[0], node);
    LLVMSetMetadata(branch, loop_kind(branch), LLVMMetadataAsValue(context, node));
}

void set_loop_property(struct arena *arena, LLVMValueRef branch, LLVMMetadataRef property)
{
    unsigned length = 0;
    const char *name = property_name(LLVMMetadataAsValue(context_of(branch), property), &length);
    replace(arena, branch, name, length, property);
}

void drop_loop_properties(struct arena *arena, LLVMValueRef branch, const char *prefix)
{
    if (find_loop_property(branch, prefix))
        replace(arena, branch, prefix, strlen(prefix), NULL);
}

static LLVMValueRef find_any(LLVMValueRef branch, const char *const *prefixes, size_t count)
{
    LLVMValueRef loop = LLVMGetMetadata(branch, loop_kind(branch));
    for (unsigned i = 1; loop && i < LLVMGetMDNodeNumOperands(loop); i++)
        for (size_t k = 0; k < count; k++)
            if (is_named(LLVMGetOperand(loop, i), prefixes[k], strlen(prefixes[k]), true))
                return LLVMGetOperand(loop, i);
    return NULL;
}

LLVMValueRef find_loop_property(LLVMValueRef branch, const char *prefix)
{
    return find_any(branch, &prefix, 1);
}

bool has_any_loop_property(LLVMValueRef branch, const char *const *prefixes, size_t count)
{
    return find_any(branch, prefixes, count) != NULL;
}

void park_loop_properties(struct arena *arena, LLVMValueRef branch)
{
    LLVMMetadataRef all = LLVMValueAsMetadata(LLVMGetMetadata(branch, loop_kind(branch)));
    LLVMSetMetadata(branch, loop_kind(branch), NULL);
    set_loop_property(arena, branch, make_property(context_of(branch), PARKED, &all, 1));
}

void unpark_loop_properties(LLVMValueRef branch)
{
    LLVMValueRef parked = find_loop_property(branch, PARKED);
    if (parked)
        LLVMSetMetadata(branch, loop_kind(branch), LLVMGetOperand(parked, 1));
}
