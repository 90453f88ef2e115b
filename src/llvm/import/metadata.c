/* The metadata that the model reads: source locations, alias classes and branch weights. */
#include "llvm/import/importer.h"
#include "llvm/read/loop_property.h"

#include <llvm-c/DebugInfo.h>

/* Places among the operands of LLVM's nodes, for which the C API has no getters. */
enum { SCOPE_PARENT = 1, SUBPROGRAM_NAME = 2, TAG_ACCESS_TYPE = 1, TYPE_NAME = 0, TYPE_PARENT = 1 };

static LLVMValueRef node_operand(LLVMValueRef node, unsigned index)
{
    if (!node || !LLVMIsAMDNode(node) || index >= LLVMGetMDNodeNumOperands(node))
        return NULL;
    return LLVMGetOperand(node, index);
}

static bool is_string(LLVMValueRef value, const char *word)
{
    unsigned length = 0;
    const char *text = value ? LLVMGetMDString(value, &length) : NULL;
    return text && spells(text, length, word);
}

static const char *subprogram_name(struct importer *importer, LLVMMetadataRef scope)
{
    LLVMValueRef node = LLVMMetadataAsValue(importer->context, scope);
    for (uint32_t depth = 0; node && depth < READ_MAX_NESTING; depth++) {
        if (LLVMGetMetadataKind(LLVMValueAsMetadata(node)) == LLVMDISubprogramMetadataKind) {
            LLVMValueRef name = node_operand(node, SUBPROGRAM_NAME);
            unsigned length = 0;
            const char *text = name ? LLVMGetMDString(name, &length) : NULL;
            return arena_copy_text(importer->arena, text, length);
        }
        node = node_operand(node, SCOPE_PARENT);
    }
    return "";
}

static uint32_t add_location(struct importer *importer, struct map *map, LLVMMetadataRef key,
                             struct ir_location location)
{
    uint32_t index = importer->module.locations.count;
    VECTOR_PUSH(importer->arena, importer->module.locations, location);
    *map_slot(importer->arena, map, pointer_key(key)) = index;
    return index;
}

uint32_t intern_scope(struct importer *importer, LLVMMetadataRef scope)
{
    if (!scope)
        return 0;
    uint32_t index = map_get(&importer->scopes, pointer_key(scope));
    if (index != MAP_ABSENT)
        return index;
    struct ir_location location = {
        .directory = "", .file = "", .function = subprogram_name(importer, scope)};
    LLVMMetadataRef file = LLVMDIScopeGetFile(scope);
    if (file) {
        unsigned length = 0;
        const char *text = LLVMDIFileGetDirectory(file, &length);
        location.directory = arena_copy_text(importer->arena, text, length);
        text = LLVMDIFileGetFilename(file, &length);
        location.file = arena_copy_text(importer->arena, text, length);
    }
    if (LLVMGetMetadataKind(scope) == LLVMDISubprogramMetadataKind)
        location.line = LLVMDISubprogramGetLine(scope);
    return add_location(importer, &importer->scopes, scope, location);
}

uint32_t intern_location(struct importer *importer, LLVMMetadataRef innermost)
{
    uint32_t first = 0;
    uint32_t callee = 0;
    for (LLVMMetadataRef at = innermost; at; at = LLVMDILocationGetInlinedAt(at)) {
        uint32_t index = map_get(&importer->locations, pointer_key(at));
        bool known = index != MAP_ABSENT;
        if (known && first && index >= first)
            break; /* a cycle, which readers of the chain must never meet */
        if (!known) {
            uint32_t scope = intern_scope(importer, LLVMDILocationGetScope(at));
            struct ir_location location = importer->module.locations.items[scope];
            location.line = LLVMDILocationGetLine(at);
            location.column = LLVMDILocationGetColumn(at);
            index = add_location(importer, &importer->locations, at, location);
        }
        if (callee)
            importer->module.locations.items[callee].inlined_at = index;
        else
            first = index;
        if (known)
            break;
        callee = index;
    }
    return first;
}

uint32_t intern_loop_start(struct importer *importer, LLVMValueRef branch)
{
    LLVMValueRef start = node_operand(LLVMGetMetadata(branch, importer->loop_kind), 1);
    return start && LLVMIsAMDNode(start) &&
                   LLVMGetMetadataKind(LLVMValueAsMetadata(start)) == LLVMDILocationMetadataKind
               ? intern_location(importer, LLVMValueAsMetadata(start))
               : 0;
}

/* A type may alias its ancestors, so all that share a top-level ancestor share a number. C's
 * character type, which is above all others, does not count as one. */
static LLVMValueRef topmost_access_type(LLVMValueRef tag)
{
    LLVMValueRef topmost = NULL;
    LLVMValueRef type = node_operand(tag, TAG_ACCESS_TYPE);
    for (uint32_t depth = 0; depth < READ_MAX_NESTING; depth++) {
        LLVMValueRef parent = node_operand(type, TYPE_PARENT);
        if (!parent || is_string(node_operand(type, TYPE_NAME), "omnipotent char"))
            return topmost;
        if (!LLVMIsAMDNode(parent))
            return NULL;
        topmost = type;
        type = parent;
    }
    return NULL;
}

static uint64_t number_at(LLVMValueRef node, unsigned place)
{
    LLVMValueRef number = node_operand(node, place);
    return number && LLVMIsAConstantInt(number) ? LLVMConstIntGetZExtValue(number) : UINT64_MAX;
}

/* A key for the innermost struct that a tag names, with the field's offset in it; else 0. A
 * struct's node has its name, and then a type and an offset for each field. */
static uint64_t field_key(LLVMValueRef tag)
{
    LLVMValueRef access = node_operand(tag, TAG_ACCESS_TYPE), holder = node_operand(tag, 0);
    uint64_t offset = number_at(tag, TAG_ACCESS_TYPE + 1);
    for (uint32_t depth = 0; depth < READ_MAX_NESTING && holder && holder != access; depth++) {
        unsigned field = 0;
        for (unsigned place = 1; number_at(holder, place + 1) <= offset && offset != UINT64_MAX;
             place += 2)
            field = place;
        if (!field)
            break;
        if (node_operand(holder, field) == access)
            return hash_pair(pointer_key(holder), offset);
        offset -= number_at(holder, field + 1);
        holder = node_operand(holder, field);
    }
    return 0;
}

/* 0 for no key, and once the numbers have run out. */
static uint32_t alias_number(struct importer *importer, uint64_t key)
{
    if (!key)
        return 0;
    uint32_t *slot = map_slot(importer->arena, &importer->alias_numbers, key);
    if (*slot == MAP_ABSENT)
        *slot = importer->alias_numbers.count;
    return *slot < UINT16_MAX ? *slot : 0;
}

uint32_t alias_class_of(struct importer *importer, LLVMValueRef access)
{
    LLVMValueRef tag = LLVMGetMetadata(access, importer->tbaa_kind);
    if (!tag)
        return 0;
    uint32_t *class = map_slot(importer->arena, &importer->alias_classes, pointer_key(tag));
    if (*class == MAP_ABSENT) {
        uint32_t type = alias_number(importer, pointer_key(topmost_access_type(tag)));
        *class = type | alias_number(importer, field_key(tag)) << IR_FIELD_SHIFT;
    }
    return *class;
}

bool has_vectorizer_hint(LLVMValueRef branch)
{
    static const char *const hints[] = {
        "llvm.loop.vectorize.width",           "llvm.loop.vectorize.enable",
        "llvm.loop.interleave.count",          "llvm.loop.isvectorized",
        "llvm.loop.disable_nonforced",         "llvm.loop.vectorize.scalable.enable",
        "llvm.loop.vectorize.predicate.enable"};
    return has_any_loop_property(branch, hints, COUNT_OF(hints));
}

const uint32_t *branch_weights_of(const struct importer *importer, struct arena *arena,
                                  LLVMValueRef terminator, uint32_t successor_count)
{
    LLVMValueRef node = LLVMGetMetadata(terminator, importer->profile_kind);
    if (!is_string(node_operand(node, 0), "branch_weights"))
        return NULL;
    unsigned first = is_string(node_operand(node, 1), "expected") ? 2 : 1;
    if (LLVMGetMDNodeNumOperands(node) != first + successor_count)
        return NULL;
    uint32_t *weights = ARENA_ARRAY(arena, uint32_t, successor_count);
    for (uint32_t i = 0; i < successor_count; i++) {
        LLVMValueRef weight = LLVMGetOperand(node, first + i);
        if (!weight || !LLVMIsAConstantInt(weight))
            return NULL;
        weights[i] = (uint32_t)LLVMConstIntGetZExtValue(weight);
    }
    return weights;
}
