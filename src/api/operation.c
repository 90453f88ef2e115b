/* The queries that parse nothing. They are answered without allocating. */
#include "api/handle.h"
#include "api/query.h"
#include "ir/intrinsic.h"
#include "model/price/legalize.h"
#include "model/what_if.h"

#include <string.h>

/* An ircost_operation is an operation with its variant above it. */
enum { VARIANT_SHIFT = 16 };

_Static_assert((int)IRCOST_DOUBLE_DOUBLE == (int)SCALAR_DOUBLE_DOUBLE &&
                   (int)IRCOST_IMPOSSIBLE == (int)LEGALIZE_IMPOSSIBLE &&
                   (int)IRCOST_MINSIZE == (int)SIZE_MINSIZE,
               "the public enumerations are the private ones");

static bool width_exists(const ircost_type *type)
{
    uint32_t bits = type->bits;
    switch (type->kind) {
    case IRCOST_INTEGER:
        return bits >= 1 && bits <= MAX_INTEGER_BITS;
    case IRCOST_FLOAT:
        return bits == 64 || bits == 32 || bits == 16 || bits == 80 || bits == 128;
    case IRCOST_BFLOAT:
        return bits == 16;
    case IRCOST_DOUBLE_DOUBLE:
        return bits == 128;
    default:
        return type->kind == IRCOST_POINTER;
    }
}

/* NULL is no type. */
static inline ircost_status convert_type(const ircost_target *target, const ircost_type *type,
                                         struct value_type *out, ircost_error *error)
{
    *out = NO_TYPE;
    if (!type || type->kind == IRCOST_NO_TYPE)
        return IRCOST_OK;
    if (!width_exists(type) || type->lanes > MAX_VECTOR_LANES || (type->scalable && !type->lanes))
        return fail_with(error, IRCOST_BAD_ARGUMENT,
                         "no type is of kind %u with %u bits and %u lanes; the limits are %d bits "
                         "and %d lanes",
                         type->kind, type->bits, type->lanes, MAX_INTEGER_BITS, MAX_VECTOR_LANES);
    bool pointer = type->kind == IRCOST_POINTER;
    *out = (struct value_type){.bits = pointer ? target->model->target->pointer_bits : type->bits,
                               .lanes = (uint16_t)type->lanes,
                               .kind = (uint8_t)(pointer ? SCALAR_INTEGER : type->kind),
                               .scalable = type->scalable != 0};
    return IRCOST_OK;
}

ircost_status require_type(const ircost_target *target, const ircost_type *type,
                           struct value_type *out, ircost_error *error)
{
    TRY(convert_type(target, type, out, error));
    return out->kind ? IRCOST_OK : fail_with(error, IRCOST_BAD_ARGUMENT, "a type is needed");
}

ircost_status ircost_operation_named(const char *name, ircost_operation *found, ircost_error *error)
{
    if (!name || !found)
        return fail_for_null(__func__, error);
    struct query query = {.text = name, .cursor = name, .error = error};
    TRY(query_read_operation(&query));
    if (!query_at_end(&query))
        return query_expected(&query, "the end of the name");
    const struct shape_node *root = query.shape.nodes;
    *found = shape_operation(root) | (uint32_t)root->variant << VARIANT_SHIFT;
    return IRCOST_OK;
}

static inline ircost_status make_request(const ircost_target *target, ircost_operation what,
                                         const ircost_type *type, const ircost_type *from,
                                         struct request *request, ircost_error *error)
{
    request->what = (operation)what;
    request->variant = (uint8_t)(what >> VARIANT_SHIFT);
    if (request->what >= OPERATION_COUNT || what >> VARIANT_SHIFT >= VARIANT_COUNT ||
        !*operation_signature(request->what))
        return fail_with(error, IRCOST_BAD_ARGUMENT,
                         "the operation did not come from ircost_operation_named");
    TRY(convert_type(target, type, &request->type, error));
    TRY(convert_type(target, from, &request->second, error));
    const char *misuse = operation_misuse(request->what, request->type, request->second);
    return misuse ? fail_with(error, IRCOST_BAD_ARGUMENT, "the operation %s", misuse) : IRCOST_OK;
}

ircost_status ircost_operation_cost(const ircost_target *target, ircost_operation what,
                                    const ircost_type *type, const ircost_type *from,
                                    ircost_cost *cost, ircost_error *error)
{
    if (!target || !cost)
        return fail_for_null(__func__, error);
    struct request request = {0};
    TRY(make_request(target, what, type, from, &request, error));
    struct quote quote = price_operation(target->model, &request);
    *cost = cost_with_setup(&quote);
    return IRCOST_OK;
}

ircost_status ircost_immediate_cost(const ircost_target *target, const ircost_type *type,
                                    int64_t value, ircost_cost *cost, ircost_error *error)
{
    if (!target || !cost)
        return fail_for_null(__func__, error);
    struct value_type converted;
    TRY(require_type(target, type, &converted, error));
    value = sign_extend((uint64_t)value, converted.bits);
    *cost = price_constant(target->model, converted, value, SIZE_NORMAL).cost;
    return IRCOST_OK;
}

ircost_status ircost_operand_cost(const ircost_target *target, ircost_operation what,
                                  const ircost_type *type, uint32_t operand, int64_t value,
                                  ircost_cost *cost, ircost_error *error)
{
    if (!target || !cost)
        return fail_for_null(__func__, error);
    struct request request = {0};
    TRY(make_request(target, what, type, NULL, &request, error));
    if (request.what >= OP_COUNT || !request.type.kind ||
        operand >= signature_arity((enum opcode)request.what))
        return fail_with(error, IRCOST_BAD_ARGUMENT, "the operation has no operand %u", operand);
    request.immediate = sign_extend((uint64_t)value, request.type.bits);
    *cost = price_operand(target->model, &request, operand).cost;
    return IRCOST_OK;
}

ircost_status ircost_legalize(const ircost_target *target, const ircost_type *type,
                              ircost_legalization *legalization, ircost_error *error)
{
    if (!target || !legalization)
        return fail_for_null(__func__, error);
    struct value_type converted;
    TRY(require_type(target, type, &converted, error));
    struct legalized found = legalize_type(target->model, converted);
    *legalization = (ircost_legalization){found.action, found.parts, public_type(found.part)};
    return IRCOST_OK;
}
