/* SSE and AVX on floats, which round to nearest. A scalar form keeps its first operand's other
 * lanes. */
#include "interpret/machine/processor/processor.h"

#include "interpret/machine/fork.h"
#include "interpret/value/float.h"

enum { SCALAR = OWN_FLAG };

static bool is_kept(uint32_t lane, unsigned detail)
{
    return lane && (detail & SCALAR);
}

/* Unless the first is strictly the lesser or the greater, it is the second, NaN or not. */
static struct value extreme(struct machine *machine, uint32_t lane, unsigned detail)
{
    struct value a = lane_in(machine, 0, lane), b = lane_in(machine, 1, lane);
    if (is_kept(lane, detail))
        return a;
    return choose(&machine->terms, compare_floats(machine, (enum variant)(detail & LOW_BYTE), a, b),
                  a, b);
}

static struct value compare(struct machine *machine, uint32_t lane, unsigned detail)
{
    /* By the immediate's low bits; the next one only says whether a NaN signals. */
    static const uint8_t predicates[] = {VARIANT_OEQ, VARIANT_OLT, VARIANT_OLE, VARIANT_UNO,
                                         VARIANT_UNE, VARIANT_UGE, VARIANT_UGT, VARIANT_ORD,
                                         VARIANT_UEQ, VARIANT_ULT, VARIANT_ULE, VARIANT_FALSE,
                                         VARIANT_ONE, VARIANT_OGE, VARIANT_OGT, VARIANT_TRUE};
    struct value a = lane_in(machine, 0, lane);
    if (is_kept(lane, detail))
        return a;
    enum variant predicate =
        (enum variant)predicates[operand(machine, 2).bits % COUNT_OF(predicates)];
    return resize(&machine->terms, compare_floats(machine, predicate, a, lane_in(machine, 1, lane)),
                  a.width, true);
}

static struct value compare_first(struct machine *machine, uint32_t lane, unsigned predicate)
{
    return compare_floats(machine, (enum variant)predicate, lane_in(machine, 0, lane),
                          lane_in(machine, 1, lane));
}

/* What does not fit gives the least integer. */
static struct value to_integer(struct machine *machine, uint32_t lane, unsigned rounding)
{
    uint32_t width = result_type(machine).bits;
    struct value whole = on_floats(machine, rounding, lane_in(machine, 0, lane), NO_VALUE);
    struct value limit = float_constant(machine, (double)(UINT64_C(1) << (width - 1)), whole.width);
    return choose(&machine->terms, compare_floats(machine, VARIANT_OLT, whole, limit),
                  converted(machine, OP_FPTOSI_SAT, whole, width),
                  known(UINT64_C(1) << (width - 1), width));
}

static struct value to_single(struct machine *machine, uint32_t lane, unsigned detail)
{
    if (is_kept(lane, detail))
        return lane_in(machine, 0, lane);
    return converted(machine, OP_FPTRUNC, lane_in(machine, (detail & SCALAR) != 0, lane), 32);
}

static struct value round_to_whole(struct machine *machine, uint32_t lane, unsigned detail)
{
    enum { AS_IN_MXCSR = 4 };
    static const uint8_t roundings[] = {OP_ROUNDEVEN, OP_FLOOR, OP_CEIL, OP_FTRUNC};
    uint32_t source = (detail & SCALAR) != 0;
    uint64_t mode = operand(machine, source + 1).bits;
    if (is_kept(lane, detail))
        return lane_in(machine, 0, lane);
    return on_floats(machine, roundings[mode & AS_IN_MXCSR ? 0 : mode % COUNT_OF(roundings)],
                     lane_in(machine, source, lane), NO_VALUE);
}

static struct value alternate(struct machine *machine, uint32_t lane, unsigned detail)
{
    (void)detail;
    return on_floats(machine, lane % 2 ? OP_FADD : OP_FSUB, lane_in(machine, 0, lane),
                     lane_in(machine, 1, lane));
}

/* Each maker has its own table for these. */
static struct value reciprocal(struct machine *machine, uint32_t lane, unsigned detail)
{
    struct value value = lane_in(machine, 0, lane);
    if (is_kept(lane, detail))
        return value;
    note_assumption(machine, "estimates of reciprocals are exact");
    if ((detail & LOW_BYTE) == OP_SQRT)
        value = on_floats(machine, OP_SQRT, value, NO_VALUE);
    return on_floats(machine, OP_FDIV, float_constant(machine, 1, value.width), value);
}

static struct value dot_product(struct machine *machine, uint32_t lane, unsigned count)
{
    uint64_t mask = operand(machine, 2).bits;
    uint32_t first = lane / count * count;
    struct value zero = known(0, result_type(machine).bits), sums[4];
    for (uint32_t at = 0; at < count; at++)
        sums[at] = mask >> (4 + at) & 1
                       ? on_floats(machine, OP_FMUL, lane_in(machine, 0, first + at),
                                   lane_in(machine, 1, first + at))
                       : zero;
    for (uint32_t apart = 1; apart < count; apart *= 2)
        for (uint32_t at = 0; at < count; at += 2 * apart)
            sums[at] = on_floats(machine, OP_FADD, sums[at], sums[at + apart]);
    return mask >> lane % count & 1 ? sums[0] : zero;
}

static struct value insert(struct machine *machine, uint32_t lane, unsigned detail)
{
    (void)detail;
    uint32_t control = (uint32_t)operand(machine, 2).bits;
    if (control >> lane & 1)
        return known(0, 1);
    return lane == (control >> 4 & 3) ? lane_in(machine, 1, control >> 6)
                                      : lane_in(machine, 0, lane);
}

/* Only a program that keeps to the usual mode is run. */
static void use_control_register(struct machine *machine, unsigned loads)
{
    enum { USUAL_MODE = 0x1f80, ROUNDING_AND_FLUSHING = 0xe040 };
    if (!loads)
        store(machine, operand_pointer(machine, 0), known(USUAL_MODE, 32));
    else if (pin(machine, load(machine, operand_pointer(machine, 0), 32), "MXCSR") &
             ROUNDING_AND_FLUSHING)
        end_path(machine, ENDING_UNSUPPORTED, "it changes how floats are rounded");
}

#define COMPARISON(name, predicate) \
    {"comi" name ".s* ucomi" name ".s*", compare_first, NULL, predicate}

const struct meaning x86_float_meanings[] = {
    {"min.ps min.pd", extreme, NULL, VARIANT_OLT},
    {"max.ps max.pd", extreme, NULL, VARIANT_OGT},
    {"min.ss min.sd", extreme, NULL, VARIANT_OLT | SCALAR},
    {"max.ss max.sd", extreme, NULL, VARIANT_OGT | SCALAR},
    {"cmp.ps cmp.pd", compare, NULL, 0},
    {"cmp.ss cmp.sd", compare, NULL, SCALAR},
    COMPARISON("eq", VARIANT_OEQ),
    COMPARISON("neq", VARIANT_UNE),
    COMPARISON("lt", VARIANT_OLT),
    COMPARISON("le", VARIANT_OLE),
    COMPARISON("gt", VARIANT_OGT),
    COMPARISON("ge", VARIANT_OGE),
    {"cvttp*2dq cvtt.p*2dq cvtts*2si cvtts*2si64", to_integer, NULL, OP_FTRUNC},
    {"cvtp*2dq cvt.p*2dq cvts*2si cvts*2si64", to_integer, NULL, OP_ROUNDEVEN},
    {"cvtpd2ps cvt.pd2.ps", to_single, NULL, 0},
    {"cvtsd2ss", to_single, NULL, SCALAR},
    {"round.ps round.pd", round_to_whole, NULL, 0},
    {"round.ss round.sd", round_to_whole, NULL, SCALAR},
    {"addsub.*", alternate, NULL, 0},
    {"rcp.ps", reciprocal, NULL, 0},
    {"rcp.ss", reciprocal, NULL, SCALAR},
    {"rsqrt.ps", reciprocal, NULL, OP_SQRT},
    {"rsqrt.ss", reciprocal, NULL, OP_SQRT | SCALAR},
    {"dpps dp.ps", dot_product, NULL, 4},
    {"dppd", dot_product, NULL, 2},
    {"insertps", insert, NULL, 0},
    {"stmxcsr", NULL, use_control_register, false},
    {"ldmxcsr", NULL, use_control_register, true},
    {NULL, NULL, NULL, 0},
};
