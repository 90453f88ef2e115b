#include "ir/alias.h"

/* Bounds on the work for one access: GEPs and casts in a row, and phis and their inputs. */
enum { LONGEST_DERIVATION = 16, MOST_SOURCES = 24 };

static bool is_derived(const struct ir_function *function, ir_ref pointer)
{
    return ir_op(function, pointer) == OP_GEP || ir_op(function, pointer) == OP_BITCAST;
}

/* Splits the address into a base, variable indices and a constant. Returns the base. */
static ir_ref decompose(const struct ir_function *function, ir_ref pointer,
                        struct memory_location *location)
{
    uint64_t indices = 0; /* a sum, since their order does not matter */
    location->pointer = pointer;
    for (uint32_t depth = 0; depth < LONGEST_DERIVATION && is_derived(function, pointer); depth++) {
        if (ir_op(function, pointer) == OP_GEP) {
            struct ir_gep_walk walk = ir_gep_begin(function, pointer);
            while (ir_gep_next(&walk))
                indices += hash_pair(walk.index, (uint64_t)walk.scale);
            location->offset = wrapping_add(location->offset, walk.offset);
        }
        pointer = ir_operands(function, pointer)[0];
        if (!indices)
            location->pointer = pointer;
    }
    if (ir_is_constant(pointer))
        pointer = ir_strip_offsets(function->module, pointer, &location->offset);
    location->origin = indices + pointer;
    return pointer;
}

/* The one pointer that all of `base`'s values derive from, through phis and selects; or IR_NONE. */
static ir_ref underlying_object(const struct ir_function *function, ir_ref base)
{
    ir_ref sources[MOST_SOURCES] = {base}, object = IR_NONE;
    for (uint32_t at = 0, count = 1; at < count; at++) {
        ir_ref source = sources[at];
        enum opcode op = ir_op(function, source);
        if (op != OP_PHI && op != OP_SELECT) {
            if (object != IR_NONE || is_derived(function, source))
                return IR_NONE;
            object = source;
            continue;
        }
        if (function->insns[source].operand_count > MOST_SOURCES)
            return IR_NONE;
        for (uint32_t i = op == OP_SELECT; i < function->insns[source].operand_count; i++) {
            struct memory_location unused = {0};
            ir_ref input = decompose(function, ir_operands(function, source)[i], &unused);
            uint32_t seen = 0;
            while (seen < count && sources[seen] != input)
                seen++;
            if (seen == MOST_SOURCES)
                return IR_NONE;
            sources[seen] = input;
            count += seen == count;
        }
    }
    return object;
}

static enum object_kind kind_of(const struct ir_function *function, ir_ref object)
{
    if (object == IR_NONE)
        return OBJECT_UNKNOWN;
    const struct ir_global *global = ir_global_of(function->module, object);
    if (global && global->kind == IR_ALIAS)
        return OBJECT_POINTEE;
    if (global)
        return global->read_only ? OBJECT_CONSTANT : OBJECT_GLOBAL;
    enum opcode op = ir_op(function, object);
    uint32_t flags = 0;
    if (ir_is_call(op))
        flags = ir_call(function, object)->result_flags;
    else if (op == OP_ARGUMENT && function->parameters)
        flags = function->parameters[object].flags;
    return op == OP_ALLOCA || (flags & IR_NOALIAS) ? OBJECT_LOCAL : OBJECT_POINTEE;
}

struct memory_location location_accessed(const struct ir_function *function, ir_ref insn)
{
    struct memory_location location = {.pointer = IR_NONE, .object = IR_NONE};
    enum opcode op = ir_op(function, insn);
    if (!ir_is_access(op))
        return location;
    ir_ref value = op == OP_STORE ? ir_operands(function, insn)[0] : insn;
    location.size = (int64_t)ir_type_of(function, value)->store_size;
    location.access_type = (uint16_t)function->insns[insn].detail;
    location.field = (uint16_t)(function->insns[insn].detail >> IR_FIELD_SHIFT);
    location.object = underlying_object(
        function, decompose(function, accessed_address(function, insn), &location));
    location.object_kind = (uint8_t)kind_of(function, location.object);
    return location;
}

bool locations_overlap(const struct memory_location *a, const struct memory_location *b)
{
    uint64_t gap = (uint64_t)b->offset - (uint64_t)a->offset;
    return gap < (uint64_t)a->size || -gap < (uint64_t)b->size;
}

bool may_share_object(const struct memory_location *a, const struct memory_location *b)
{
    if ((a->access_type && b->access_type && a->access_type != b->access_type) ||
        (a->field && b->field && a->field != b->field) || a->object_kind == OBJECT_CONSTANT ||
        b->object_kind == OBJECT_CONSTANT)
        return false;
    if (a->object == b->object || a->object_kind == OBJECT_UNKNOWN ||
        b->object_kind == OBJECT_UNKNOWN)
        return true;
    return a->object_kind != OBJECT_LOCAL && b->object_kind != OBJECT_LOCAL &&
           (a->object_kind == OBJECT_POINTEE || b->object_kind == OBJECT_POINTEE);
}

bool may_alias(const struct memory_location *a, const struct memory_location *b)
{
    if (!a->size || !b->size)
        return true;
    return a->origin == b->origin ? locations_overlap(a, b) : may_share_object(a, b);
}

static bool may_have_escaped(const struct ir_function *function,
                             const struct memory_location *local, struct memory_location other)
{
    if (local->object_kind != OBJECT_LOCAL || other.object_kind != OBJECT_POINTEE ||
        ir_op(function, other.object) == OP_ARGUMENT)
        return false;
    other.object_kind = OBJECT_UNKNOWN;
    return may_alias(local, &other);
}

bool may_alias_late(const struct ir_function *function, const struct memory_location *a,
                    const struct memory_location *b)
{
    return may_alias(a, b) || may_have_escaped(function, a, *b) ||
           may_have_escaped(function, b, *a);
}
