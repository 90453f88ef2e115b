#include "target/immediate.h"

#include "support/cost.h"

#include <inttypes.h>

static const char *const form_names[FORM_COUNT] = {"any",    "pow2",    "mask",       "near-pow2",
                                                   "run",    "byte",    "half",       "upper",
                                                   "repeat", "aligned", "short-float"};

const char *immediate_form_name(enum immediate_form form)
{
    return form_names[form];
}

static uint64_t low_bits(uint32_t count)
{
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

static bool is_pow2(uint64_t bits)
{
    return bits && !(bits & (bits - 1));
}

static bool is_plain_run(uint64_t bits)
{
    return bits && !((bits + (bits & (0 - bits))) & bits);
}

static bool is_run(uint64_t bits, uint32_t width)
{
    uint64_t inverse = ~bits & low_bits(width);
    return bits && inverse && (is_plain_run(bits) || is_plain_run(inverse));
}

/* `step` is the spacing of the places where the window may start. */
static bool fits_window(uint64_t bits, uint32_t window, uint32_t step)
{
    if (!bits)
        return true;
    uint32_t start = (uint32_t)__builtin_ctzll(bits) / step * step;
    return bits >> start <= low_bits(window);
}

static bool is_repeat(uint64_t bits, uint32_t width)
{
    for (uint32_t part = 2; part < MIN(width, 64); part *= 2)
        if (bits >> part == (bits & low_bits(width - part)) && is_run(bits & low_bits(part), part))
            return true;
    return false;
}

static bool is_short_float(uint64_t bits, struct value_type type)
{
    if (type.kind != SCALAR_FLOAT || type.bits > 64)
        return false;
    uint32_t exponent_bits = 11;
    if (type.bits < 64)
        exponent_bits = type.bits == 32 ? 8 : 5;
    uint32_t fraction_bits = type.bits - 1 - exponent_bits;
    int64_t exponent = (int64_t)(bits >> fraction_bits & low_bits(exponent_bits)) -
                       (int64_t)low_bits(exponent_bits - 1);
    return !(bits & low_bits(fraction_bits - 4)) && exponent >= -3 && exponent <= 4;
}

bool immediate_has_form(int64_t value, struct value_type type, enum immediate_form form)
{
    uint32_t width = type.bits ? MIN(type.bits, 64) : 64;
    uint64_t bits = (uint64_t)value & low_bits(width);
    uint64_t inverse = ~bits & low_bits(width);
    switch (form) {
    case FORM_POW2:
        return is_pow2(bits);
    case FORM_MASK:
        return bits && !(bits & (bits + 1));
    case FORM_NEAR_POW2:
        return bits > 2 && is_pow2(bits - 1);
    case FORM_RUN:
        return is_run(bits, width);
    case FORM_BYTE:
        return fits_window(bits, 8, 1) || fits_window(inverse, 8, 1);
    case FORM_HALF:
        return fits_window(bits, 16, 16) || fits_window(inverse, 16, 16);
    case FORM_UPPER:
        return !(bits & low_bits(12));
    case FORM_REPEAT:
        return is_repeat(bits, width);
    case FORM_ALIGNED:
        return value % (int64_t)MAX((total_bits(type) + 7) / 8, 1) == 0;
    case FORM_SHORT_FLOAT:
        return is_short_float(bits, type);
    default:
        return form == FORM_ANY;
    }
}

struct immediate immediate_classify(int64_t value, struct value_type type)
{
    struct immediate immediate = {.value = value};
    for (unsigned form = 0; form < FORM_COUNT; form++)
        immediate.forms |= (uint32_t)immediate_has_form(value, type, form) << form;
    return immediate;
}

void guard_write(struct text *text, const struct immediate_guard *guard)
{
    bool bounded = guard->low != INT64_MIN || guard->high != INT64_MAX;
    if (guard->form != FORM_ANY || !bounded)
        text_format(text, "%s%s", form_names[guard->form], bounded ? ":" : "");
    if (!bounded)
        return;
    if (guard->low != INT64_MIN || guard->high == INT64_MIN)
        text_format(text, "%" PRId64, guard->low);
    if (guard->low == guard->high)
        return;
    text_add(text, "..");
    if (guard->high != INT64_MAX)
        text_format(text, "%" PRId64, guard->high);
}
