/* Loops of the kinds that vectorizers meet, one to a function. time_kernels.c includes the list
 * with macros of its own. */
#include <stdint.h>

#ifndef MAP
#define EACH for (long i = 0; i < n; i++)
#define MAP(name, out, in, expression)                                                   \
    void name(out *restrict c, const in *restrict a, const in *restrict b, in k, long n) \
    {                                                                                    \
        EACH c[i] = (out)(expression);                                                   \
    }
#define FOLD(name, out, in, statement)                                 \
    out name(const in *restrict a, const in *restrict b, in k, long n) \
    {                                                                  \
        _Pragma("clang fp reassociate(on)") out s = 0;                 \
        EACH statement;                                                \
        return s;                                                      \
    }
#define LOOP(name, type, statements)                                                            \
    void name(type *restrict c, const type *restrict a, const type *restrict b, type k, long n) \
    {                                                                                           \
        EACH                                                                                    \
        {                                                                                       \
            statements;                                                                         \
        }                                                                                       \
    }
#endif

MAP(add_bytes, uint8_t, uint8_t, a[i] + b[i])
MAP(add_words, int32_t, int32_t, a[i] + b[i])
MAP(add_doubles, double, double, a[i] + b[i])
MAP(axpy, float, float, c[i] + k * a[i])
MAP(average, uint8_t, uint8_t, (a[i] + b[i] + 1) >> 1)
MAP(blend, uint8_t, uint8_t, (a[i] * k + b[i] * (255 - k)) >> 8)
MAP(saturate, uint8_t, uint8_t, a[i] + b[i] > 255 ? 255 : a[i] + b[i])
MAP(clamp, int16_t, int32_t, a[i] > 32767 ? 32767 : a[i] < -32768 ? -32768 : a[i])
MAP(widen, int32_t, int8_t, a[i] * b[i])
MAP(widen_far, int64_t, uint8_t, a[i] + b[i])
MAP(narrow, uint8_t, uint32_t, a[i] >> 8)
MAP(multiply_longs, int64_t, int64_t, a[i] * b[i])
MAP(multiply_high, int16_t, int16_t, (a[i] * b[i]) >> 16)
MAP(divide_floats, float, float, a[i] / b[i])
MAP(divide_words, int32_t, int32_t, a[i] / b[i])
MAP(divide_by_ten, uint32_t, uint32_t, a[i] / 10)
MAP(shift_bytes, uint8_t, uint8_t, a[i] << (b[i] & 7))
MAP(to_float, float, int16_t, a[i] * 0.5f)
MAP(to_integer, int32_t, double, a[i] * k)
MAP(polynomial, float, float, ((a[i] * 0.5f + 1.5f) * a[i] + 2.5f) * a[i] + k)
MAP(stencil, float, float, (a[i] + a[i + 1] + a[i + 2]) * k)
MAP(threshold, int32_t, int32_t, a[i] > k ? a[i] : 0)
MAP(count_bits, uint32_t, uint32_t, __builtin_popcount(a[i]))
MAP(swap_bytes, uint32_t, uint32_t, __builtin_bswap32(a[i]))
MAP(mix, uint32_t, uint32_t, (a[i] ^ a[i] >> 15) * 0x2c1b3c6dU + b[i])
MAP(ramp, int32_t, int32_t, a[i] + (int32_t)i * k)
MAP(reverse, int32_t, int32_t, a[n - i])
MAP(pairs, int16_t, int16_t, a[2 * i] + a[2 * i + 1])
MAP(grey, uint8_t, uint8_t, (77 * a[3 * i] + 150 * a[3 * i + 1] + 29 * a[3 * i + 2]) >> 8)
MAP(every_fourth, float, float, a[4 * i] * k)
MAP(look_up, int32_t, int32_t, a[b[i]])
MAP(look_up_bytes, uint8_t, uint8_t, a[b[i]])
FOLD(sum_words, int32_t, int32_t, s += a[i])
FOLD(sum_bytes, uint32_t, uint8_t, s += a[i])
FOLD(sum_long, int64_t, int32_t, s += a[i])
FOLD(dot_floats, float, float, s += a[i] * b[i])
FOLD(dot_shorts, int32_t, int16_t, s += a[i] * b[i])
FOLD(differences, int32_t, uint8_t, s += __builtin_abs(a[i] - b[i]))
FOLD(largest, int32_t, int32_t, s = a[i] > s ? a[i] : s)
FOLD(matches, int32_t, uint8_t, s += a[i] == k)
LOOP(interleave, int16_t, c[2 * i] = a[i]; c[2 * i + 1] = b[i])
LOOP(complex_product, float, c[2 * i] = a[2 * i] * b[2 * i] - a[2 * i + 1] * b[2 * i + 1];
     c[2 * i + 1] = a[2 * i] * b[2 * i + 1] + a[2 * i + 1] * b[2 * i])
