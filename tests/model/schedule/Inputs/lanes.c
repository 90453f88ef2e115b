#include <stdint.h>

#define PRAGMA(text) _Pragma(#text)
#define EACH(i, width)                                                            \
    PRAGMA(clang loop vectorize_width(width) interleave_count(1) unroll(disable)) \
    for (long i = 0; i < 4096; i++)

// ON neoverse-n1
/* The step of an address is one more micro-op in an access to records too. */
void paint(uint8_t *pixels, uint8_t red, uint8_t green, uint8_t blue)
{
    EACH(i, 8)
    {
        pixels[3 * i] = red;
        pixels[3 * i + 1] = green;
        pixels[3 * i + 2] = blue;
    }
}

// ON neoverse-n1
/* The first lane that is loaded waits for the last iteration's register. */
uint32_t column(const uint8_t *cells)
{
    uint32_t sum = 0;
    EACH(i, 4) sum += cells[32 * i];
    return sum;
}

// ON neoverse-n1
/* Four bytes arrive extended, by the modes of any other load. */
void edges(int32_t *restrict out, const uint8_t *above, const uint8_t *below)
{
    EACH(i, 4) out[i] = above[i] + above[i + 2] - (below[i] + below[i + 2]);
}

// ON neoverse-n1
/* A table lookup takes bytes to words. */
uint32_t mix(const uint8_t *bytes, uint32_t key)
{
    uint32_t bits = 0;
    EACH(i, 16) bits ^= (bytes[i] ^ key) >> 3;
    return bits;
}

// ON neoverse-n1
/* Products of bytes and constants join their sums, and the shift rounds as it narrows. */
void blend(uint16_t *restrict out, const uint8_t *a, const uint8_t *b)
{
    EACH(i, 8) out[i] = (uint16_t)((a[i] * 19595U + b[i] * 38470U + 16384) >> 15);
}

// ON neoverse-n1
/* The amount is negated before the loop. */
int32_t scale(const int32_t *values, int amount)
{
    int32_t sum = 0;
    EACH(i, 16) sum += values[i] >> amount;
    return sum;
}

// ON neoverse-v2
/* The last pair of loads steps its pointer, and takes more micro-ops for that than an addition. */
int32_t overlap(const int32_t *a, const int32_t *b, long n)
{
    int32_t bits = 0;
    _Pragma("clang loop vectorize_width(4) interleave_count(4)") for (long i = 0; i < 16 * n; i++)
        bits |= a[i] & b[i];
    return bits;
}

// ON skylake
/* The products of even and of odd lanes are one instruction. */
void power(int32_t *restrict out, const int16_t *pairs)
{
    EACH(i, 8) out[i] = pairs[2 * i] * pairs[2 * i] + pairs[2 * i + 1] * pairs[2 * i + 1];
}

// ON skylake
/* One shuffle takes a field and extends it. */
void brightness(int16_t *restrict out, const uint8_t *pixels)
{
    EACH(i, 4) out[i] = (int16_t)(pixels[4 * i] + pixels[4 * i + 1] + pixels[4 * i + 2]);
}

// ON skylake
/* Each byte is one insertion. */
void gather(uint8_t *restrict out, const uint8_t *cells)
{
    EACH(i, 8) out[i] = cells[32 * i] ^ 1;
}

// ON skylake
/* The upper half is taken out once for all of its stores. */
void spread(int32_t *restrict cells, const int32_t *values)
{
    EACH(i, 8) cells[16 * i] = values[i] + 1;
}
