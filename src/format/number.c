#include "format/number.h"

#include <math.h>

int64_t round_to_integer(double value)
{
    if (fabs(value) >= (double)INT64_MAX)
        return value > 0 ? INT64_MAX : INT64_MIN;
    return llround(value);
}

int64_t percent_of(int64_t part, int64_t whole)
{
    return whole ? round_to_integer(100.0 * 1000 * (double)part / (double)whole) : 0;
}

const char *rounded_text(struct arena *arena, int64_t thousandths, int decimals)
{
    struct text text = {.arena = arena};
    text_add_rounded(&text, thousandths, decimals);
    return text.chars;
}
