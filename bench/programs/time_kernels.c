/* Prints the least nanoseconds that each function of kernels.c and nests.c takes, and a checksum of
 * what it makes. The argument is the length of the loops of kernels.c. */
#include <math.h>
#include <stdio.h>

#include "../runs/clock.h"
#include "../runs/work.h"

enum { ELEMENTS = 41000, BATCH = 20000, TRIES = 40, SKEW = 40 };

static long length;
/* Skewed, so that they do not meet in the same sets of the cache. */
static _Alignas(64) union {
    double doubles[ELEMENTS + SKEW];
} first, second, third;

/* Small and positive, so that each can be a divisor or an index. */
#define FILL(type)                                      \
    type *a = (type *)&first, *b = (type *)&second;     \
    uint32_t state = 1;                                 \
    for (int i = 0; i < ELEMENTS; i++) {                \
        a[i] = (type)(1 + draw(&state) % 100);          \
        b[i] = (type)(1 + 100 * draw_fraction(&state)); \
    }                                                   \
    memset(&third, 0, sizeof third)

#define TIME(name, calls, call)                     \
    double least = INFINITY;                        \
    for (int tries = 0; tries < TRIES; tries++) {   \
        double start = nanoseconds();               \
        for (long done = 0; done < (calls); done++) \
            call;                                   \
        least = fmin(least, nanoseconds() - start); \
    }                                               \
    report(#name, least)

static void report(const char *name, double least)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < sizeof third; i++)
        sum = sum * 31 + ((const unsigned char *)&third)[i];
    printf("%s %.0f %u\n", name, least, sum);
}

#define TIMER(name, type, calls, call)                                            \
    __attribute__((constructor)) static void time_##name(int count, char **words) \
    {                                                                             \
        length = count > 1 ? strtol(words[1], NULL, 10) : 1000;                   \
        FILL(type);                                                               \
        TIME(name, calls, call);                                                  \
    }
#define MAP(name, out, in, ...)                         \
    void name(out *, const in *, const in *, in, long); \
    TIMER(name, in, BATCH / length, name((out *)&third, a, b, 3, length))
#define LOOP(name, type, ...) MAP(name, type, type)
/* The sum is left out of the checksum, since its additions may be reordered. */
#define FOLD(name, out, in, ...)                \
    out name(const in *, const in *, in, long); \
    TIMER(name, in, BATCH / length, name(a, b, 3, length))
#define NEST(name, type, ...)                      \
    void name(void *, const void *, const type *); \
    TIMER(name, type, 1, name(&third, a, b))

#include "kernels.c" /* NOLINT(bugprone-suspicious-include) */
#include "nests.c"   /* NOLINT(bugprone-suspicious-include) */

int main(void)
{
    return 0; /* glibc has run the constructors, and given them the arguments */
}
