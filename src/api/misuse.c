/* Which types an operation takes. IR is checked by LLVM's verifier; a query has only this. */
#include "api/query.h"

const char *operation_signature(operation what)
{
    if (what < OP_COUNT)
        return opcode_infos[what].signature;
    return shape_node_signature(&(struct shape_node){.kind = SHAPE_IDIOM, .code = what - OP_COUNT});
}

enum number { ANY_NUMBER, INTEGERS, FLOATS };

static bool is_within(operation what, enum opcode first, enum opcode last)
{
    return what >= first && what <= last;
}

/* Of T. The ranges are groups in opcode.def. */
static enum number numbers_of(operation what)
{
    if (what == OP_FADD || what == OP_FMUL || what == OP_FCMP ||
        is_within(what, OP_FSUB, OP_FNEG) || is_within(what, OP_FPTRUNC, OP_FPEXT) ||
        is_within(what, OP_UITOFP, OP_SITOFP) || is_within(what, OP_FABS, OP_IS_FPCLASS) ||
        is_within(what, OP_REDUCE_FMIN, OP_REDUCE_FMUL))
        return FLOATS;
    if (is_within(what, OP_ADD, OP_ASHR) || what == OP_ICMP ||
        is_within(what, OP_TRUNC, OP_INTTOPTR) || is_within(what, OP_ABS, OP_REDUCE_UMAX))
        return INTEGERS;
    return ANY_NUMBER;
}

static const char *conversion_misuse(operation what, struct value_type to, struct value_type from)
{
    if (what == OP_BITCAST)
        return total_bits(to) == total_bits(from) ? NULL : "needs two types of one size";
    if (what >= OP_COUNT || what == OP_PARTIAL_REDUCE_ADD || what == OP_ACTIVE_LANE_MASK)
        return NULL;
    if (to.lanes != from.lanes || to.scalable != from.scalable)
        return "needs two types with as many lanes";
    bool from_float =
        is_within(what, OP_FPTRUNC, OP_FPTOSI) || is_within(what, OP_FPTOSI_SAT, OP_LLRINT);
    if (is_floating(from) != from_float)
        return from_float ? "converts from a floating-point type" : "converts from an integer type";
    if ((what == OP_TRUNC || what == OP_FPTRUNC) && to.bits >= from.bits)
        return "converts to a narrower type";
    if ((what == OP_ZEXT || what == OP_SEXT || what == OP_FPEXT) && to.bits <= from.bits)
        return "converts to a wider type";
    return NULL;
}

const char *operation_misuse(operation what, struct value_type type, struct value_type second)
{
    const char *signature = operation_signature(what);
    bool has_type = false;
    bool has_second = false;
    bool has_lane = false;
    for (; *signature; signature++) {
        has_type |= *signature == 'T';
        has_second |= *signature == 'U';
        has_lane |= *signature == 'E';
    }
    if (has_type && !type.kind)
        return "needs a type";
    enum number numbers = numbers_of(what);
    if (numbers != ANY_NUMBER && is_floating(type) != (numbers == FLOATS))
        return numbers == FLOATS ? "needs a floating-point type" : "needs an integer type";
    if (has_lane && !type.lanes)
        return "needs a vector type";
    if (!has_second)
        return NULL;
    return second.kind ? conversion_misuse(what, type, second)
                       : "needs two types, as in 'zext i8 to i32'";
}

ircost_status query_check_use(const struct query *query, operation what, struct value_type type,
                              struct value_type second)
{
    const char *misuse = operation_misuse(what, type, second);
    if (!misuse)
        return IRCOST_OK;
    return fail_with(query->error, IRCOST_BAD_INPUT, "query: %s %s",
                     what < OP_COUNT ? opcode_infos[what].name
                                     : idiom_name((enum idiom)(what - OP_COUNT)),
                     misuse);
}
