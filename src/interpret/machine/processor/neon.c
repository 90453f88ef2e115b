/* NEON, under the names of AArch64 and, where they begin with a v, of 32-bit Arm. */
#include "interpret/machine/processor/processor.h"

#include "interpret/machine/fork.h"
#include "interpret/value/float.h"

#include <math.h>

enum {
    ACCUMULATES = OWN_FLAG,
    RIGHT = OWN_FLAG,
    KEEPS = OWN_FLAG,
    DOUBLES = OWN_FLAG,
    HIGH_HALF = OWN_FLAG << 1
};

/* 32-bit Arm has one name for integers and floats. */
static struct value combine(struct machine *machine, unsigned op, struct value a, struct value b)
{
    static const uint8_t for_floats[OP_COUNT] = {
        [OP_ADD] = OP_FADD, [OP_SMAX] = OP_MAXIMUM, [OP_SMIN] = OP_MINIMUM};
    if (!is_floating(operand_type(machine, 0)))
        return on_integers(machine, op, a, b);
    return on_floats(machine, for_floats[op] ? for_floats[op] : op, a, b);
}

static struct value each_lane(struct machine *machine, uint32_t lane, unsigned op)
{
    return combine(machine, op, lane_in(machine, 0, lane),
                   lane_in(machine, current_insn(machine)->operand_count - 1, lane));
}

static struct value pairwise(struct machine *machine, uint32_t lane, unsigned op)
{
    uint32_t count = lanes_of(machine, 0), operand = 2 * lane / count, first = 2 * lane % count;
    return combine(machine, op, lane_in(machine, operand, first),
                   lane_in(machine, operand, first + 1));
}

/* By halves, which matters to a sum of floats. */
static struct value reduce(struct machine *machine, unsigned op, uint32_t first, uint32_t count)
{
    if (count == 1)
        return lane_in(machine, 0, first);
    struct value low = reduce(machine, op, first, count / 2);
    return combine(machine, op, low, reduce(machine, op, first + (count / 2), count / 2));
}

static struct value across(struct machine *machine, uint32_t lane, unsigned detail)
{
    return resize(&machine->terms, reduce(machine, detail & LOW_BYTE, lane, lanes_of(machine, 0)),
                  result_type(machine).bits, detail & SIGNED);
}

/* Each lane of the result sums its share of the last operand's. */
static struct value long_sum(struct machine *machine, uint32_t lane, unsigned detail)
{
    struct terms *terms = &machine->terms;
    struct value_type type = result_type(machine);
    uint32_t source = (detail & ACCUMULATES) != 0,
             count = lanes_of(machine, source) / MAX(type.lanes, 1U);
    struct value sum = source ? lane_in(machine, 0, lane) : known(0, type.bits);
    for (uint32_t at = lane * count; at < (lane + 1) * count; at++)
        sum = binary(terms, PRIM_ADD, sum,
                     resize(terms, lane_in(machine, source, at), type.bits, detail & SIGNED));
    return sum;
}

static struct value dot_product(struct machine *machine, uint32_t lane, unsigned detail)
{
    struct terms *terms = &machine->terms;
    struct value sum = lane_in(machine, 0, lane);
    for (uint32_t at = 4 * lane; at < 4 * (lane + 1); at++)
        sum = binary(terms, PRIM_ADD, sum,
                     resize(terms,
                            binary(terms, PRIM_MUL, wide_lane_in(machine, 1, at, detail),
                                   wide_lane_in(machine, 2, at, detail)),
                            sum.width, true));
    return sum;
}

static struct value shift_right(struct terms *terms, struct value wide, struct value count,
                                unsigned detail)
{
    if (detail & ROUNDS)
        wide = binary(
            terms, PRIM_ADD, wide,
            binary_with(terms, PRIM_LSHR,
                        binary(terms, PRIM_SHL, number_value(terms, 1, wide.width), count), 1));
    return binary(terms, PRIM_ASHR, wide, count);
}

/* An operation on widened lanes, whose result or its high half is narrowed again. */
static struct value widened(struct machine *machine, uint32_t lane, unsigned detail)
{
    struct terms *terms = &machine->terms;
    struct value wide =
        on_integers(machine, detail & LOW_BYTE, wide_lane_in(machine, 0, lane, detail),
                    wide_lane_in(machine, 1, lane, detail));
    if (detail & DOUBLES)
        wide = binary_with(terms, PRIM_SHL, wide, 1);
    if (detail & HIGH_HALF)
        wide = shift_right(terms, wide, number_value(terms, result_type(machine).bits, wide.width),
                           detail);
    return narrowed(machine, wide, detail);
}

/* With OP_ABS or OP_SUB it takes the magnitude or negates first. */
static struct value saturate(struct machine *machine, uint32_t lane, unsigned detail)
{
    struct value wide = wide_lane_in(machine, 0, lane, detail);
    if ((detail & LOW_BYTE) == OP_ABS)
        wide = on_integers(machine, OP_ABS, wide, NO_VALUE);
    else if ((detail & LOW_BYTE) == OP_SUB)
        wide = on_integers(machine, OP_SUB, number_value(&machine->terms, 0, wide.width), wide);
    return narrowed(machine, wide, detail | SATURATES);
}

static struct value magnitude(struct machine *machine, uint32_t lane, unsigned detail)
{
    (void)detail;
    return on_integers(machine, OP_ABS, lane_in(machine, 0, lane), NO_VALUE);
}

/* The count is a signed byte, and shifts left unless the detail says otherwise. */
static struct value shift(struct machine *machine, uint32_t lane, unsigned detail)
{
    struct terms *terms = &machine->terms;
    struct value wide = wide_lane_in(machine, 0, lane, detail);
    struct value count =
        resize(terms, resize(terms, lane_in(machine, 1, lane), 8, false), wide.width, true);
    struct value distance =
        on_integers(machine, OP_UMIN, on_integers(machine, OP_ABS, count, NO_VALUE),
                    number_value(terms, operand_type(machine, 0).bits + 1, wide.width));
    return narrowed(machine,
                    choose(terms, detail & RIGHT ? known(1, 1) : sign_of(machine, count),
                           shift_right(terms, wide, distance, detail),
                           binary(terms, PRIM_SHL, wide, distance)),
                    detail);
}

/* A count below zero is 32-bit Arm's way to shift right. */
static struct value shift_and_insert(struct machine *machine, uint32_t lane, unsigned primitive)
{
    struct terms *terms = &machine->terms;
    struct value old = lane_in(machine, 0, lane), given = lane_in(machine, 2, lane);
    struct value count =
        resize(terms, on_integers(machine, OP_ABS, given, NO_VALUE), old.width, false);
    primitive = sign_of(machine, given).bits ? PRIM_LSHR : primitive;
    struct value mask =
        binary(terms, (enum primitive)primitive, number_value(terms, -1, old.width), count);
    return binary(terms, PRIM_OR, binary(terms, PRIM_AND, old, invert(terms, mask)),
                  binary(terms, (enum primitive)primitive, lane_in(machine, 1, lane), count));
}

static struct value select_bits(struct machine *machine, uint32_t lane, unsigned detail)
{
    (void)detail;
    struct terms *terms = &machine->terms;
    struct value mask = lane_in(machine, 0, lane);
    return binary(terms, PRIM_OR, binary(terms, PRIM_AND, mask, lane_in(machine, 1, lane)),
                  binary(terms, PRIM_AND, invert(terms, mask), lane_in(machine, 2, lane)));
}

static struct value leading_signs(struct machine *machine, uint32_t lane, unsigned detail)
{
    (void)detail;
    struct terms *terms = &machine->terms;
    struct value value = lane_in(machine, 0, lane);
    value = binary(terms, PRIM_XOR, value, binary_with(terms, PRIM_ASHR, value, value.width - 1));
    return binary_with(terms, PRIM_SUB, on_integers(machine, OP_CTLZ, value, NO_VALUE), 1);
}

static struct value polynomial_product(struct machine *machine, uint32_t lane, unsigned is_scalar)
{
    uint32_t source = is_scalar ? 0 : lane;
    struct value product =
        carryless_product(machine, lane_in(machine, 0, source), lane_in(machine, 1, source));
    return is_scalar ? extract(&machine->terms, product, 8 * lane, 8) : product;
}

static struct value look_up(struct machine *machine, uint32_t lane, unsigned detail)
{
    uint32_t first = (detail & KEEPS) != 0, last = current_insn(machine)->operand_count - 1;
    return lane_at(machine, first, 0, (last - first) * lanes_of(machine, first),
                   lane_in(machine, last, lane), first ? lane_in(machine, 0, lane) : known(0, 8));
}

static struct value to_integer(struct machine *machine, uint32_t lane, unsigned detail)
{
    return converted(machine, detail & SIGNED ? OP_FPTOSI_SAT : OP_FPTOUI_SAT,
                     on_floats(machine, detail & LOW_BYTE, lane_in(machine, 0, lane), NO_VALUE),
                     result_type(machine).bits);
}

static struct value fixed_point(struct machine *machine, uint32_t lane, unsigned op)
{
    struct value value = lane_in(machine, 0, lane);
    struct value scale =
        float_constant(machine, ldexp(1, (int)operand(machine, 1).bits), value.width);
    if (op == OP_SITOFP || op == OP_UITOFP)
        return on_floats(machine, OP_FDIV, converted(machine, op, value, value.width), scale);
    return converted(machine, op, on_floats(machine, OP_FMUL, value, scale),
                     result_type(machine).bits);
}

static struct value compare_magnitudes(struct machine *machine, uint32_t lane, unsigned predicate)
{
    struct value a = on_floats(machine, OP_FABS, lane_in(machine, 0, lane), NO_VALUE);
    struct value b = on_floats(machine, OP_FABS, lane_in(machine, 1, lane), NO_VALUE);
    return resize(&machine->terms, compare_floats(machine, (enum variant)predicate, a, b), a.width,
                  true);
}

/* A step of Newton's method, fused; in it, zero times infinity is zero. */
static struct value refine(struct machine *machine, uint32_t lane, unsigned is_root)
{
    struct value a = lane_in(machine, 0, lane), b = lane_in(machine, 1, lane);
    struct value_type type = float_type(a.width);
    struct value start = float_constant(machine, is_root ? 3 : 2, a.width);
    struct value step =
        operate(&machine->terms, lane_operation(OP_FMA, 0, type, type),
                (struct value[3]){on_floats(machine, OP_FNEG, a, NO_VALUE), b, start});
    struct value is_invalid =
        binary(&machine->terms, PRIM_AND, compare_floats(machine, VARIANT_ORD, a, b),
               compare_floats(machine, VARIANT_UNO, step, step));
    step = choose(&machine->terms, is_invalid, start, step);
    return is_root ? on_floats(machine, OP_FMUL, step, float_constant(machine, 0.5, a.width))
                   : step;
}

/* Eight bits of the result for the middle of the interval that the operand's first bits name. */
static struct value estimate(struct machine *machine, uint32_t lane, unsigned is_root)
{
    if (!is_floating(result_type(machine)))
        end_path(machine, ENDING_UNSUPPORTED,
                 "estimates of integers' reciprocals are not supported");
    struct value value =
        concretize(machine, lane_in(machine, 0, lane), "a math function's argument");
    double number = float_to_double(float_format_of(float_type(value.width)), value);
    if (number == 0 || !isfinite(number) || (is_root && number < 0))
        return float_constant(machine, 1 / (is_root ? sqrt(number) : number), value.width);
    int exponent = 0;
    double fraction = frexp(fabs(number), &exponent), steps = is_root ? 256 : 512;
    double middle = (floor(fraction * steps) + 0.5) / steps;
    if (is_root && exponent % 2)
        middle /= 2, exponent++;
    double result = round(256 / (is_root ? sqrt(middle) : middle)) / 256;
    return float_constant(
        machine, copysign(ldexp(result, is_root ? -exponent / 2 : -exponent), number), value.width);
}

enum layout { INTERLEAVED, IN_ORDER, REPEATED, ONE_LANE };
enum { POINTER_FIRST = OWN_FLAG, STORES = OWN_FLAG << 1 }; /* the first has an alignment last */

/* Loads or stores one to four vectors. Operands are the vectors, if any, and then any lane. */
static void transfer(struct machine *machine, unsigned detail)
{
    enum layout layout = (enum layout)(detail & LOW_BYTE);
    const struct ir_insn *insn = current_insn(machine);
    const struct ir_type *result = ir_type(machine->module, insn->type);
    uint32_t first = (detail & POINTER_FIRST) != 0,
             vectors = insn->operand_count - 1 - first - (layout == ONE_LANE);
    bool stores = detail & STORES, is_struct = result->kind == IR_TYPE_STRUCT;
    struct value_type type =
        vectors ? operand_type(machine, first)
                : ir_type(machine->module, is_struct ? result->fields->type : insn->type)->value;
    if (!stores)
        vectors = is_struct ? (uint32_t)result->count : 1;
    uint32_t size = type.bits / 8,
             chosen = layout == ONE_LANE ? (uint32_t)operand(machine, first + vectors).bits : 0;
    struct span span = resolve_pointer(
        machine, operand_pointer(machine, first ? 0 : insn->operand_count - 1),
        vectors * size * (layout >= REPEATED ? 1 : type.lanes), stores ? FOR_WRITING : FOR_READING);
    for (uint32_t at = 0; at < vectors * type.lanes; at++) {
        uint32_t vector = at / type.lanes, lane = at % type.lanes;
        uint32_t places[] = {[INTERLEAVED] = (lane * vectors) + vector,
                             [IN_ORDER] = at,
                             [REPEATED] = vector,
                             [ONE_LANE] = vector};
        bool moves = layout != ONE_LANE || lane == chosen;
        if (stores && moves)
            span_store(machine, span, places[layout] * size,
                       lane_in(machine, first + vector, lane));
        else if (!stores)
            write_cells(result_cells(machine) + at,
                        moves ? span_load(machine, span, places[layout] * size, type.bits)
                              : lane_in(machine, first + vector, lane));
    }
}

#define BOTH_SIGNS(stem, arm_stem, function, detail)                 \
    {"s" stem " v" arm_stem "s", function, NULL, SIGNED | (detail)}, \
    {                                                                \
        "u" stem " v" arm_stem "u", function, NULL, detail           \
    }
#define EXTREMES(suffix, arm_prefix, function, sign)                                            \
    {"smax" suffix " fmax" suffix " " arm_prefix "maxs", function, NULL, OP_SMAX | (sign)},     \
        {"smin" suffix " fmin" suffix " " arm_prefix "mins", function, NULL, OP_SMIN | (sign)}, \
        {"umax" suffix " " arm_prefix "maxu", function, NULL, OP_UMAX},                         \
        {"umin" suffix " " arm_prefix "minu", function, NULL, OP_UMIN},                         \
        {"fmaxnm" suffix " " arm_prefix "maxnm", function, NULL, OP_MAXNUM},                    \
    {                                                                                           \
        "fminnm" suffix " " arm_prefix "minnm", function, NULL, OP_MINNUM                       \
    }
#define ROUNDING(letter, op)                                              \
    {"fcvt" letter "s vcvt" letter "s", to_integer, NULL, (op) | SIGNED}, \
        {"fcvt" letter "u vcvt" letter "u", to_integer, NULL, op},        \
    {                                                                     \
        "frint" letter " vrint" letter, each_lane, NULL, op               \
    }
#define TRANSFER(ending, arm_ending, layout)                                           \
    {"ld2" ending " ld3" ending " ld4" ending, NULL, transfer, layout},                \
        {"st2" ending " st3" ending " st4" ending, NULL, transfer, (layout) | STORES}, \
        {"vld2" arm_ending " vld3" arm_ending " vld4" arm_ending, NULL, transfer,      \
         (layout) | POINTER_FIRST},                                                    \
    {                                                                                  \
        "vst2" arm_ending " vst3" arm_ending " vst4" arm_ending, NULL, transfer,       \
            (layout) | POINTER_FIRST | STORES                                          \
    }

const struct meaning neon_meanings[] = {
    EXTREMES("", "v", each_lane, 0),
    EXTREMES("p", "vp", pairwise, 0),
    EXTREMES("v", "-", across, SIGNED),
    {"addp faddp vpadd", pairwise, NULL, OP_ADD},
    {"faddv", across, NULL, OP_ADD},
    BOTH_SIGNS("addv", "-", across, OP_ADD),
    BOTH_SIGNS("addlv", "-", long_sum, 0),
    BOTH_SIGNS("addlp", "paddl", long_sum, 0),
    BOTH_SIGNS("adalp", "padal", long_sum, ACCUMULATES),
    BOTH_SIGNS("abd", "abd", absolute_difference, 0),
    {"fabd", absolute_difference, NULL, 0},
    BOTH_SIGNS("hadd", "hadd", halved, OP_ADD),
    BOTH_SIGNS("rhadd", "rhadd", halved, OP_ADD | ROUNDS),
    BOTH_SIGNS("hsub", "hsub", halved, OP_SUB),
    BOTH_SIGNS("qadd", "qadd", widened, OP_ADD | SATURATES),
    BOTH_SIGNS("qsub", "qsub", widened, OP_SUB | SATURATES),
    BOTH_SIGNS("mull", "mull", widened, OP_MUL),
    BOTH_SIGNS("dot", "-", dot_product, 0),
    {"sqdmull vqdmull", widened, NULL, OP_MUL | SIGNED | DOUBLES | SATURATES},
    {"sqdmulh vqdmulh", widened, NULL, OP_MUL | SIGNED | DOUBLES | HIGH_HALF | SATURATES},
    {"sqrdmulh vqrdmulh", widened, NULL,
     OP_MUL | SIGNED | DOUBLES | HIGH_HALF | SATURATES | ROUNDS},
    {"raddhn vraddhn", widened, NULL, OP_ADD | HIGH_HALF | ROUNDS},
    {"rsubhn vrsubhn", widened, NULL, OP_SUB | HIGH_HALF | ROUNDS},
    BOTH_SIGNS("qxtn", "qmovn", saturate, OP_ADD),
    {"sqxtun vqmovnsu", saturate, NULL, OP_ADD | SIGNED | TO_UNSIGNED},
    {"sqabs vqabs", saturate, NULL, OP_ABS | SIGNED},
    {"sqneg vqneg", saturate, NULL, OP_SUB | SIGNED},
    {"abs vabs", magnitude, NULL, 0},
    BOTH_SIGNS("shl", "shift", shift, 0),
    BOTH_SIGNS("rshl", "rshift", shift, ROUNDS),
    BOTH_SIGNS("qshl", "qshift", shift, SATURATES),
    BOTH_SIGNS("qrshl", "qrshift", shift, SATURATES | ROUNDS),
    {"sqshlu vqshiftsu", shift, NULL, SIGNED | SATURATES | TO_UNSIGNED},
    {"rshrn vrshiftn", shift, NULL, RIGHT | ROUNDS},
    BOTH_SIGNS("qshrn", "qshiftn", shift, RIGHT | SATURATES),
    BOTH_SIGNS("qrshrn", "qrshiftn", shift, RIGHT | SATURATES | ROUNDS),
    {"sqshrun vqshiftnsu", shift, NULL, RIGHT | SIGNED | SATURATES | TO_UNSIGNED},
    {"sqrshrun vqrshiftnsu", shift, NULL, RIGHT | SIGNED | SATURATES | TO_UNSIGNED | ROUNDS},
    {"vsli vshiftins", shift_and_insert, NULL, PRIM_SHL},
    {"vsri", shift_and_insert, NULL, PRIM_LSHR},
    {"vbsl", select_bits, NULL, 0},
    {"cls vcls", leading_signs, NULL, 0},
    {"pmul pmull vmulp vmullp", polynomial_product, NULL, false},
    {"pmull64", polynomial_product, NULL, true},
    {"tbl* vtbl*", look_up, NULL, 0},
    {"tbx* vtbx*", look_up, NULL, KEEPS},
    ROUNDING("n", OP_ROUNDEVEN),
    ROUNDING("a", OP_ROUND),
    ROUNDING("m", OP_FLOOR),
    ROUNDING("p", OP_CEIL),
    ROUNDING("z", OP_FTRUNC),
    {"vcvtfp2fxs", fixed_point, NULL, OP_FPTOSI_SAT},
    {"vcvtfp2fxu", fixed_point, NULL, OP_FPTOUI_SAT},
    {"vcvtfxs2fp", fixed_point, NULL, OP_SITOFP},
    {"vcvtfxu2fp", fixed_point, NULL, OP_UITOFP},
    {"facge vacge", compare_magnitudes, NULL, VARIANT_OGE},
    {"facgt vacgt", compare_magnitudes, NULL, VARIANT_OGT},
    {"frecpe vrecpe", estimate, NULL, false},
    {"frsqrte vrsqrte", estimate, NULL, true},
    {"frecps", refine, NULL, false},
    {"frsqrts", refine, NULL, true},
    TRANSFER("", "", INTERLEAVED),
    TRANSFER("r", "dup", REPEATED),
    TRANSFER("lane", "lane", ONE_LANE),
    {"ld1x*", NULL, transfer, IN_ORDER},
    {"st1x*", NULL, transfer, IN_ORDER | STORES},
    {"vld1", NULL, transfer, IN_ORDER | POINTER_FIRST},
    {"vst1", NULL, transfer, IN_ORDER | POINTER_FIRST | STORES},
    {"crc32c*", checksum, NULL, CRC_32C},
    {"crc32*", checksum, NULL, CRC_32},
    {NULL, NULL, NULL, 0},
};
