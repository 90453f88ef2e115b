#include "bound/range.h"

#include "ir/fold.h"
#include "ir/recurrence.h"
#include "support/cost.h"

static uint64_t gcd(uint64_t a, uint64_t b)
{
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static uint64_t lowest_bit(uint64_t value)
{
    return value & -value;
}

static uint64_t sign_of(uint32_t bits)
{
    return mask_of(bits) / 2 + 1;
}

/* All that steps of `stride` can reach from `value`, as often as they wrap. */
static struct range congruent(uint32_t bits, uint64_t value, uint64_t stride)
{
    uint64_t step = lowest_bit(stride & mask_of(bits));
    if (!step)
        return range_exact(bits, value);
    return (struct range){value & (step - 1), mask_of(bits) - (step - 1), step, bits};
}

static struct range arc(uint32_t bits, uint64_t low, uint64_t span, uint64_t stride)
{
    if (span > mask_of(bits))
        return congruent(bits, low, stride);
    return (struct range){low & mask_of(bits), span, span ? stride : 0, bits};
}

struct range range_between(uint32_t bits, uint64_t low, uint64_t high)
{
    return arc(bits, low, (high - low) & mask_of(bits), 1);
}

static struct range moved(struct range range, uint64_t by)
{
    range.low = (range.low + by) & mask_of(range.bits);
    return range;
}

/* Cuts it where it passes through zero. The lower part comes first. Returns how many there are. */
static unsigned split(struct range range, struct range parts[2])
{
    uint64_t room = mask_of(range.bits) - range.low;
    parts[0] = range;
    if (range.span <= room)
        return 1;
    uint64_t upper = room - room % range.stride, skipped = upper + range.stride;
    parts[0] = arc(range.bits, range.low + skipped, range.span - skipped, range.stride);
    parts[1] = arc(range.bits, range.low, upper, range.stride);
    return 2;
}

struct range range_unsigned(struct range range)
{
    struct range parts[2];
    if (split(range, parts) == 1)
        return range;
    uint64_t gap = parts[1].low - parts[0].low;
    return arc(range.bits, parts[0].low, gap + parts[1].span, gcd(gap, range.stride));
}

/* A superset that does not pass the sign's boundary. */
static struct range as_signed(struct range range)
{
    uint64_t sign = sign_of(range.bits);
    return moved(range_unsigned(moved(range, sign)), sign);
}

uint64_t range_most(struct range range)
{
    range = range_unsigned(range);
    return range.low + range.span;
}

int64_t range_least_signed(struct range range)
{
    return sign_extend(as_signed(range).low, range.bits);
}

int64_t range_most_signed(struct range range)
{
    range = as_signed(range);
    return sign_extend(range.low + range.span, range.bits);
}

/* The arc that begins with `a` and goes on over `b`. */
static struct range join_from(struct range a, struct range b)
{
    uint64_t gap = (b.low - a.low) & mask_of(a.bits), end = 0;
    uint64_t stride = gcd(gcd(a.stride, b.stride), gap);
    if (__builtin_add_overflow(gap, b.span, &end))
        return congruent(a.bits, a.low, stride);
    return arc(a.bits, a.low, MAX(a.span, end), stride);
}

struct range range_join(struct range a, struct range b)
{
    if (a.low == b.low && a.span == b.span && a.stride == b.stride)
        return a;
    struct range one = join_from(a, b), other = join_from(b, a);
    return one.span <= other.span ? one : other;
}

/* Keeps what lies from `low` up to `low` + `span`. */
static bool clip(struct range *range, uint64_t low, uint64_t span)
{
    struct range parts[2];
    unsigned count = split(moved(*range, -low), parts), kept = 0;
    for (; kept < count && parts[kept].low <= span; kept++) {
        struct range *part = &parts[kept];
        uint64_t room = span - part->low;
        if (part->span > room)
            *part = arc(part->bits, part->low, room - room % part->stride, part->stride);
    }
    if (kept)
        *range = moved(kept == 1 ? parts[0] : range_join(parts[0], parts[1]), low);
    return kept != 0;
}

bool range_narrow(struct range *range, enum variant predicate, struct range other)
{
    uint64_t mask = mask_of(range->bits);
    if (predicate == VARIANT_EQ)
        return clip(range, other.low, other.span);
    if (predicate == VARIANT_NE)
        return other.span || clip(range, other.low + 1, mask - 1);
    uint64_t first = predicate >= VARIANT_SGT ? sign_of(range->bits) : 0;
    other = range_unsigned(moved(other, first));
    bool is_strict = predicate == VARIANT_ULT || predicate == VARIANT_SLT ||
                     predicate == VARIANT_UGT || predicate == VARIANT_SGT;
    bool is_below = predicate == VARIANT_ULT || predicate == VARIANT_SLT ||
                    predicate == VARIANT_ULE || predicate == VARIANT_SLE;
    uint64_t room = is_below ? other.low + other.span : mask - other.low;
    if (is_strict && !room)
        return false;
    return clip(range, first + (is_below ? 0 : other.low + is_strict), room - is_strict);
}

bool range_keep_residue(struct range *range, uint64_t residue, uint64_t modulus)
{
    uint64_t skipped = (residue - range->low) & (modulus - 1);
    if (range->span && modulus % range->stride)
        return true;
    if (skipped > range->span || (skipped && skipped % range->stride))
        return false;
    *range = arc(range->bits, range->low + skipped, (range->span - skipped) & -modulus, modulus);
    return true;
}

struct range range_add(struct range a, struct range b)
{
    uint64_t span = 0, stride = gcd(a.stride, b.stride);
    if (__builtin_add_overflow(a.span, b.span, &span))
        return congruent(a.bits, a.low + b.low, stride);
    return arc(a.bits, a.low + b.low, span, stride);
}

struct range range_negate(struct range range)
{
    return arc(range.bits, -(range.low + range.span), range.span, range.stride);
}

struct range range_scale(struct range range, int64_t by)
{
    uint64_t times = magnitude(by), span = 0;
    range = by < 0 ? range_negate(range) : range;
    if (__builtin_mul_overflow(range.span, times, &span))
        return congruent(range.bits, range.low * times, range.stride * times);
    return arc(range.bits, range.low * times, span, range.stride * times);
}

struct range range_cast(enum opcode op, struct range range, uint32_t bits)
{
    if (bits <= range.bits)
        return arc(bits, range.low, range.span, range.stride);
    range = op == OP_SEXT ? as_signed(range) : range_unsigned(range);
    uint64_t low = op == OP_SEXT ? (uint64_t)sign_extend(range.low, range.bits) : range.low;
    return arc(bits, low, range.span, range.stride);
}

static struct range multiply(struct range a, struct range b)
{
    if (!a.span || !b.span)
        return range_scale(a.span ? a : b, sign_extend(a.span ? b.low : a.low, a.bits));
    uint64_t most = 0;
    if (__builtin_mul_overflow(range_most(a), range_most(b), &most) || most > mask_of(a.bits))
        return range_any(a.bits);
    return range_between(a.bits, range_unsigned(a).low * range_unsigned(b).low, most);
}

static struct range divide(struct range a, uint64_t least, uint64_t most)
{
    a = range_unsigned(a);
    if (least == most && a.stride % least == 0)
        return arc(a.bits, a.low / least, a.span / least, a.stride / least);
    return range_between(a.bits, a.low / most, (a.low + a.span) / least);
}

static struct range shift(enum opcode op, struct range a, struct range by)
{
    if (range_most(by) >= a.bits)
        return range_any(a.bits);
    uint64_t least = range_unsigned(by).low, most = range_most(by);
    if (op == OP_SHL)
        return multiply(a, range_between(a.bits, UINT64_C(1) << least, UINT64_C(1) << most));
    if (op == OP_LSHR)
        return divide(a, UINT64_C(1) << least, UINT64_C(1) << most);
    int64_t low = range_least_signed(a), high = range_most_signed(a);
    return range_between(a.bits, (uint64_t)(low >> (low < 0 ? least : most)),
                         (uint64_t)(high >> (high < 0 ? most : least)));
}

static struct range divide_signed(enum opcode op, struct range a, struct range by)
{
    int64_t low = range_least_signed(a), high = range_most_signed(a);
    int64_t least = MAX(range_least_signed(by), 1), most = range_most_signed(by);
    if (range_least_signed(by) < 0 || !most)
        return range_any(a.bits);
    if (op == OP_SDIV)
        return range_between(a.bits, (uint64_t)(low / (low < 0 ? least : most)),
                             (uint64_t)(high / (high < 0 ? most : least)));
    return range_between(a.bits, (uint64_t)(low < 0 ? MAX(low, 1 - most) : 0),
                         (uint64_t)(high > 0 ? MIN(high, most - 1) : 0));
}

/* The power of two that divides every value; 0 if all are zero. */
static uint64_t alignment(struct range range)
{
    return lowest_bit(range.low | range.stride);
}

static uint64_t ones_over(uint64_t value)
{
    return value ? UINT64_MAX >> __builtin_clzll(value) : 0;
}

static struct range conjoin(struct range a, struct range b)
{
    if (!alignment(a) || !alignment(b))
        return range_exact(a.bits, 0);
    uint64_t step = MAX(alignment(a), alignment(b)), least = 0;
    if (!b.span && (b.low | (lowest_bit(b.low) - 1)) == ones_over(b.low)) { /* one run of ones */
        uint32_t kept = 64 - (uint32_t)__builtin_clzll(b.low);
        a = range_unsigned(range_cast(OP_ZEXT, range_cast(OP_TRUNC, a, kept), a.bits));
        if (alignment(a) >= lowest_bit(b.low))
            return a;
        least = a.low & -step;
    }
    uint64_t most = MIN(range_most(a), range_most(b)) & -step;
    return arc(a.bits, least, most - least, step);
}

static struct range disjoin(enum opcode op, struct range a, struct range b)
{
    if (op == OP_XOR && !b.span && b.low == mask_of(a.bits))
        return moved(range_negate(a), b.low);
    if (range_most(b) < alignment(a) || range_most(a) < alignment(b))
        return range_add(a, b);
    uint64_t least = op == OP_OR ? MAX(range_unsigned(a).low, range_unsigned(b).low) : 0;
    return range_between(a.bits, least, ones_over(range_most(a) | range_most(b)));
}

/* The part of `a` that stands so to `b`, with the part of `b` that stands so to `a`. */
static struct range extreme(enum variant predicate, struct range a, struct range b)
{
    struct range from_a = a, from_b = b;
    if (!range_narrow(&from_a, predicate, b))
        return b;
    return range_narrow(&from_b, predicate, a) ? range_join(from_a, from_b) : from_a;
}

static uint64_t bit_length(uint64_t value)
{
    return value ? 64 - (uint64_t)__builtin_clzll(value) : 0;
}

static struct range operate_by_intrinsic(enum opcode op, struct range a, struct range b)
{
    uint64_t least = range_unsigned(a).low, most = range_most(a);
    switch (op) {
    case OP_UMIN:
    case OP_UMAX:
        return extreme(op == OP_UMIN ? VARIANT_ULE : VARIANT_UGE, a, b);
    case OP_SMIN:
    case OP_SMAX:
        return extreme(op == OP_SMIN ? VARIANT_SLE : VARIANT_SGE, a, b);
    case OP_ABS:
        return extreme(VARIANT_SGE, a, range_negate(a));
    case OP_USUB_SAT:
        return range_between(a.bits, least - MIN(least, range_most(b)),
                             most - MIN(most, range_unsigned(b).low));
    case OP_CTLZ:
        return range_between(a.bits, a.bits - bit_length(most), a.bits - bit_length(least));
    case OP_CTTZ:
        return range_between(a.bits, 0, least ? bit_length(most) - 1 : a.bits);
    case OP_CTPOP:
        return range_between(a.bits, least != 0, bit_length(most));
    default:
        return range_any(a.bits);
    }
}

struct range range_operate(enum opcode op, struct range a, struct range b)
{
    uint64_t folded = 0;
    if (!a.span && !b.span &&
        ir_fold_integers(op, VARIANT_EQ, a.bits, sign_extend(a.low, a.bits),
                         sign_extend(b.low, a.bits), &folded))
        return range_exact(a.bits, folded);
    switch (op) {
    case OP_ADD:
    case OP_SUB:
        return range_add(a, op == OP_ADD ? b : range_negate(b));
    case OP_MUL:
        return multiply(a, b);
    case OP_UDIV:
        return divide(a, MAX(range_unsigned(b).low, 1), MAX(range_most(b), 1));
    case OP_UREM:
        if (range_most(a) < range_unsigned(b).low)
            return a;
        return range_between(a.bits, 0, MIN(range_most(a), range_most(b) - 1));
    case OP_SDIV:
    case OP_SREM:
        return divide_signed(op, a, b);
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR:
        return shift(op, a, b);
    case OP_AND:
        return a.span ? conjoin(a, b) : conjoin(b, a);
    case OP_OR:
    case OP_XOR:
        return disjoin(op, a, b);
    default:
        return operate_by_intrinsic(op, a, b);
    }
}
