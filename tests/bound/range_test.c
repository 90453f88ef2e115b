/* Whatever an operation makes of members of two ranges is a member of what it makes of the ranges.
 */
#include "helpers/unit.h"

#include "bound/range.h"
#include "ir/fold.h"
#include "support/cost.h"

enum { ROUNDS = 12000, MEMBERS = 4 };

static uint64_t next(uint64_t *seed)
{
    return *seed = hash_mix(*seed, 1);
}

/* Mostly near zero, the sign's boundary or a power of two, where the mistakes are. */
static uint64_t any_number(uint64_t *seed, uint32_t bits)
{
    uint64_t near = next(seed) % 3 ? UINT64_C(1) << next(seed) % bits : 0;
    return (next(seed) % 4 ? near + next(seed) % 9 - 4 : next(seed)) & mask_of(bits);
}

static struct range any_range(uint64_t *seed, uint32_t bits)
{
    uint64_t stride = next(seed) % 2 ? 1 : any_number(seed, bits);
    stride += !stride;
    uint64_t span = next(seed) % 3 ? any_number(seed, bits) / stride * stride : 0;
    return (struct range){any_number(seed, bits), span, span ? stride : 0, bits};
}

static int64_t any_member(uint64_t *seed, struct range range)
{
    uint64_t last = range.span ? range.span / range.stride : 0, choice = next(seed) % 3;
    uint64_t step = choice == 2 && last ? next(seed) % last : choice * last;
    return sign_extend(range.low + step * range.stride, range.bits);
}

static void assert_member(struct range range, uint64_t value)
{
    assert_true(range.low <= mask_of(range.bits) && range.span <= mask_of(range.bits));
    assert_true(range.span ? range.stride && range.span % range.stride == 0 : !range.stride);
    uint64_t along = (value - range.low) & mask_of(range.bits);
    assert_true(!along || (along <= range.span && along % MAX(range.stride, 1) == 0));
}

static bool compute(enum opcode op, uint32_t bits, int64_t a, int64_t b, uint64_t *result)
{
    uint64_t x = zero_extend(a, bits), y = zero_extend(b, bits);
    if (op == OP_ABS)
        *result = a < 0 ? -x : x;
    else if (op == OP_USUB_SAT)
        *result = x > y ? x - y : 0;
    else if (op == OP_CTLZ || op == OP_CTTZ)
        *result = !x              ? bits
                  : op == OP_CTLZ ? (uint32_t)__builtin_clzll(x) - (64 - bits)
                                  : (uint32_t)__builtin_ctzll(x);
    else if (op == OP_CTPOP)
        *result = (uint32_t)__builtin_popcountll(x);
    else
        return ir_fold_integers(op, VARIANT_EQ, bits, a, b, result);
    return true;
}

static void check_members(uint64_t *seed, struct range a, struct range b)
{
    static const enum opcode ops[] = {OP_ADD,  OP_SUB,  OP_MUL,   OP_UDIV,    OP_SDIV, OP_UREM,
                                      OP_SREM, OP_SHL,  OP_LSHR,  OP_ASHR,    OP_AND,  OP_OR,
                                      OP_XOR,  OP_SMIN, OP_SMAX,  OP_UMIN,    OP_UMAX, OP_ABS,
                                      OP_CTLZ, OP_CTTZ, OP_CTPOP, OP_USUB_SAT};
    int64_t x = any_member(seed, a), y = any_member(seed, b);
    uint64_t result = 0;
    for (size_t at = 0; at < COUNT_OF(ops); at++)
        if (compute(ops[at], a.bits, x, y, &result))
            assert_member(range_operate(ops[at], a, b), result);
    for (unsigned predicate = VARIANT_EQ; predicate <= VARIANT_SLE; predicate++) {
        struct range narrowed = a;
        ir_fold_integers(OP_ICMP, predicate, a.bits, x, y, &result);
        bool possible = range_narrow(&narrowed, predicate, b);
        if (!a.span && !b.span)
            assert_int_equal(possible, result);
        if (result) {
            assert_true(possible);
            assert_member(narrowed, (uint64_t)x);
        }
    }
    assert_member(range_join(a, b), (uint64_t)x);
    assert_member(range_join(a, b), (uint64_t)y);
    uint64_t modulus = UINT64_C(1) << next(seed) % a.bits;
    struct range kept = a;
    assert_true(range_keep_residue(&kept, (uint64_t)x & (modulus - 1), modulus));
    assert_member(kept, (uint64_t)x);
    uint32_t bits = 1 + (uint32_t)(next(seed) % 64);
    assert_member(range_cast(OP_SEXT, a, bits), (uint64_t)x);
    assert_member(range_cast(OP_ZEXT, a, bits), zero_extend(x, a.bits));
    assert_true(range_least_signed(a) <= x && x <= range_most_signed(a));
}

static void results_are_members(void **state)
{
    static const uint32_t widths[] = {1, 3, 4, 8, 32, 64};
    uint64_t seed = 1;
    (void)state;
    for (unsigned round = 0; round < ROUNDS; round++) {
        uint32_t bits = widths[round % COUNT_OF(widths)];
        struct range a = any_range(&seed, bits), b = any_range(&seed, bits);
        for (unsigned member = 0; member < MEMBERS; member++)
            check_members(&seed, a, b);
    }
}

/* What a loop over words needs, to see that it nears its end. */
static void inequality_trims_a_whole_stride(void **state)
{
    (void)state;
    struct range ends = range_scale(range_between(32, 1, 8), 4);
    assert_true(range_narrow(&ends, VARIANT_NE, range_exact(32, 4)));
    assert_true(ends.low == 8 && ends.span == 24 && ends.stride == 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(results_are_members),
                                       cmocka_unit_test(inequality_trims_a_whole_stride)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
