/* Attributes of functions, calls and parameters. Their kinds are numbered differently in each
 * version of LLVM, so they are looked up by name once and kept in tables. */
#include "llvm/read/attribute.h"
#include "llvm/import/importer.h"

#include <string.h>

struct named_flag {
    const char *name;
    uint32_t flag;
};

static const struct named_flag function_flags[] = {
    {"optsize", IR_OPTSIZE},
    {"minsize", IR_MINSIZE},
    {"optnone", IR_OPTNONE},
    {"noinline", IR_NOINLINE},
    {"alwaysinline", IR_ALWAYSINLINE},
    {"noreturn", IR_NORETURN},
    {"nounwind", IR_NOUNWIND},
    {"returns_twice", IR_RETURNS_TWICE},
    {"convergent", IR_CONVERGENT},
    {"noduplicate", IR_NODUPLICATE},
    {"cold", IR_COLD},
    {"naked", IR_NAKED},
    {"readnone", IR_NO_READS | IR_NO_WRITES},
    {"readonly", IR_NO_WRITES},
    {"writeonly", IR_NO_READS},
    {"nobuiltin", IR_NOBUILTIN},
    {"ssp", IR_STACK_PROTECTOR},
    {"sspstrong", IR_STACK_PROTECTOR},
    {"sspreq", IR_STACK_PROTECTOR_ALWAYS},
};

static const struct named_flag parameter_flags[] = {
    {"signext", IR_SIGNEXT}, {"zeroext", IR_ZEROEXT},   {"byval", IR_BYVAL}, {"sret", IR_SRET},
    {"noalias", IR_NOALIAS}, {"returned", IR_RETURNED}, {"inreg", IR_INREG},
};

static const struct {
    const char *key, *value;
    uint32_t flag;
} string_flags[] = {
    {"frame-pointer", "all", IR_FRAME_POINTER},
    {"frame-pointer", "non-leaf", IR_FRAME_POINTER_NONLEAF},
    {"frame-pointer", "non-leaf-no-reserve", IR_FRAME_POINTER_NONLEAF},
    {"no-jump-tables", "true", IR_NO_JUMP_TABLES},
    {"disable-tail-calls", "true", IR_NO_TAIL_CALLS},
    {"prefer-vector-width", "512", IR_PREFERS_LONG_VECTORS},
};

unsigned attribute_kind_named(const char *name)
{
    unsigned kind = attribute_kind(name);
    return kind < ATTRIBUTE_KINDS ? kind : 0;
}

void learn_attribute_kinds(struct importer *importer)
{
    for (size_t i = 0; i < COUNT_OF(function_flags); i++)
        importer->function_attributes[attribute_kind_named(function_flags[i].name)] =
            function_flags[i].flag;
    for (size_t i = 0; i < COUNT_OF(parameter_flags); i++)
        importer->parameter_flags[attribute_kind_named(parameter_flags[i].name)] =
            (uint8_t)parameter_flags[i].flag;
    importer->function_attributes[0] = importer->parameter_flags[0] = 0;
    importer->memory_kind = attribute_kind_named("memory");
    importer->align_kind = attribute_kind_named("align");
    importer->stack_align_kind = attribute_kind_named("alignstack");
}

void list_attributes(struct importer *importer, LLVMValueRef holder, unsigned index,
                     struct attributes *list)
{
    bool is_function = LLVMIsAFunction(holder) != NULL;
    list->count = is_function ? LLVMGetAttributeCountAtIndex(holder, index)
                              : LLVMGetCallSiteAttributeCount(holder, index);
    list->items = list->count <= FEW_ATTRIBUTES
                      ? list->few
                      : ARENA_ARRAY(importer->scratch, LLVMAttributeRef, list->count);
    if (list->count && is_function)
        LLVMGetAttributesAtIndex(holder, index, list->items);
    else if (list->count)
        LLVMGetCallSiteAttributes(holder, index, list->items);
}

static uint32_t string_flag(LLVMAttributeRef attribute)
{
    unsigned key_length = 0;
    unsigned value_length = 0;
    const char *key = LLVMGetStringAttributeKind(attribute, &key_length);
    const char *value = LLVMGetStringAttributeValue(attribute, &value_length);
    if (spells(key, key_length, "min-legal-vector-width"))
        return value_length < 3 || (value_length == 3 && memcmp(value, "256", 3) <= 0)
                   ? IR_SHORT_VECTORS
                   : 0;
    for (size_t i = 0; i < COUNT_OF(string_flags); i++)
        if (spells(key, key_length, string_flags[i].key) &&
            spells(value, value_length, string_flags[i].value))
            return string_flags[i].flag;
    return 0;
}

/* memory(...) has two bits for each kind of location: reads, then writes. */
static uint32_t memory_flags(uint64_t effects)
{
    const uint64_t reads = UINT64_C(0x5555555555555555);
    return (effects & reads ? 0U : IR_NO_READS) | (effects & reads << 1 ? 0U : IR_NO_WRITES);
}

uint32_t function_attributes_of(struct importer *importer, LLVMValueRef holder)
{
    struct attributes list;
    list_attributes(importer, holder, WHOLE_FUNCTION, &list);
    uint32_t flags = 0;
    for (unsigned i = 0; i < list.count; i++) {
        if (LLVMIsStringAttribute(list.items[i])) {
            flags |= string_flag(list.items[i]);
            continue;
        }
        unsigned kind = LLVMGetEnumAttributeKind(list.items[i]);
        if (kind == importer->memory_kind)
            flags |= memory_flags(LLVMGetEnumAttributeValue(list.items[i]));
        else if (kind < ATTRIBUTE_KINDS)
            flags |= importer->function_attributes[kind];
    }
    return flags;
}

struct ir_parameter parameter_of(struct importer *importer, LLVMValueRef holder, unsigned index)
{
    struct attributes list;
    list_attributes(importer, holder, index, &list);
    struct ir_parameter parameter = {0};
    uint32_t align = 0;
    for (unsigned i = 0; i < list.count; i++) {
        if (LLVMIsStringAttribute(list.items[i]))
            continue;
        unsigned kind = LLVMGetEnumAttributeKind(list.items[i]);
        uint32_t flag = kind < ATTRIBUTE_KINDS ? importer->parameter_flags[kind] : 0;
        parameter.flags |= flag;
        if (flag == IR_BYVAL || flag == IR_SRET)
            parameter.pointee = intern_type(importer, LLVMGetTypeAttributeValue(list.items[i]));
        else if (kind == importer->align_kind)
            align = (uint32_t)LLVMGetEnumAttributeValue(list.items[i]);
        else if (kind == importer->stack_align_kind)
            parameter.stack_align = (uint32_t)LLVMGetEnumAttributeValue(list.items[i]);
    }
    if ((parameter.flags & IR_BYVAL) && !parameter.stack_align)
        parameter.stack_align = align;
    return parameter;
}

/* The attribute's value has the lower bound in its high half. */
void read_vscale_range(struct ir_global *function)
{
    LLVMAttributeRef range = find_attribute(function->origin, "vscale_range");
    uint64_t bounds = range ? LLVMGetEnumAttributeValue(range) : 0;
    function->least_vscale = (uint32_t)(bounds >> 32);
    function->most_vscale = (uint32_t)bounds;
}

const char *string_attribute_of(struct importer *importer, LLVMValueRef function, const char *key)
{
    LLVMAttributeRef attribute = find_text_attribute(function, key);
    if (!attribute)
        return "";
    /* Functions mostly share one long list of features, so each is copied once. */
    uint32_t *slot = map_slot(importer->arena, &importer->string_numbers, pointer_key(attribute));
    if (*slot == MAP_ABSENT) {
        unsigned length = 0;
        const char *value = LLVMGetStringAttributeValue(attribute, &length);
        *slot = importer->strings.count;
        VECTOR_PUSH(importer->arena, importer->strings,
                    arena_copy_text(importer->arena, value, length));
    }
    return importer->strings.items[*slot];
}
