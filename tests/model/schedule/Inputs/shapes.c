#include <stdint.h>

#define EACH(i, n) \
    _Pragma("clang loop unroll(disable) vectorize(disable)") for (long i = 0; i < (n); i++)

// ON neoverse-n1
/* A multiple of the counter is used afterwards, and so steps in the loop. */
long first_set_word(const long *words)
{
    long i = 0;
    while (!words[i])
        i++;
    return 24 * i;
}

// ON neoverse-n1
/* The constant joins the sum last, so the digit joins the product. */
int parse(const char *text)
{
    int number = 0;
    while (*text)
        number = number * 67 - 113 + *text++;
    return number;
}

// ON neoverse-n1 skylake
/* The factor is widened and splat before the loop. */
uint64_t weigh(const uint32_t *samples, uint32_t factor)
{
    uint64_t bits = 0;
    _Pragma("clang loop vectorize_width(8) interleave_count(1)") for (long i = 0; i < 4096; i++)
        bits ^= (uint64_t)samples[i] * factor;
    return bits;
}

// ON neoverse-n1
/* Each copy of an unrolled loop adds the stride to its pointer. */
void scatter(int16_t *to, const int16_t *from, long stride, long n)
{
    _Pragma("clang loop unroll_count(8) vectorize(disable)") for (long i = 0; i < 8 * n; i++)
    {
        *to = from[i];
        to += stride;
    }
}

// ON neoverse-n1 skylake
/* Bytes that change their order are copied one by one, and three in order as two and one. */
void reorder(uint8_t *to, const uint8_t *from, long n)
{
    EACH(i, n)
    {
        uint8_t a = from[3 * i], b = from[3 * i + 1], c = from[3 * i + 2];
        to[3 * i] = c, to[3 * i + 1] = b, to[3 * i + 2] = a;
    }
    EACH(i, n)
    {
        uint8_t a = from[4 * i], b = from[4 * i + 1], c = from[4 * i + 2];
        to[3 * i] = a, to[3 * i + 1] = b, to[3 * i + 2] = c;
    }
}

// ON skylake
/* Records of unchanging fields are shuffled before the loop. */
void paint(uint8_t *pixels, uint8_t red, uint8_t green, uint8_t blue)
{
    _Pragma("clang loop vectorize_width(8) interleave_count(1)") for (long i = 0; i < 4096; i++)
    {
        pixels[3 * i] = red;
        pixels[3 * i + 1] = green;
        pixels[3 * i + 2] = blue;
    }
}

// ON skylake
/* Neighbouring constants are one store, behind an index too. */
struct cell {
    uint8_t kind, age;
    uint32_t value;
};
void reset(struct cell *cells, long n)
{
    EACH(i, n)
    {
        cells[i].kind = 2;
        cells[i].age = 1;
    }
}

// ON cortex-m4
/* Eight bytes are two words. */
uint64_t parity(const uint8_t *at, const uint8_t *end)
{
    uint64_t bits = 0;
    for (; at != end; at += 8)
        bits ^= (uint64_t)at[0] | (uint64_t)at[1] << 8 | (uint64_t)at[2] << 16 |
                (uint64_t)at[3] << 24 | (uint64_t)at[4] << 32 | (uint64_t)at[5] << 40 |
                (uint64_t)at[6] << 48 | (uint64_t)at[7] << 56;
    return bits;
}

// ON znver3
/* No load passes a store through another pointer, so the bytes stay apart. */
void drop_alpha(uint8_t *restrict to, const uint8_t *from)
{
    EACH(i, 100)
    {
        to[3 * i] = from[4 * i];
        to[3 * i + 1] = from[4 * i + 1];
        to[3 * i + 2] = from[4 * i + 2];
    }
}

// ON cortex-m4
/* No mode for a float has an index, but one counter still serves all three arrays. */
void scale_into(float *to, const float *a, const float *b)
{
    EACH(i, 100) to[i] = a[i] * b[i];
}

// ON sifive-x280
/* What reads the vector length waits for all of vsetvli. */
void fill(int16_t *values, long n, int16_t value)
{
    for (long i = 0; i < n; i++)
        values[i] = value;
}
