static unsigned step(unsigned hash, unsigned byte) { return (hash ^ byte) * 16777619U; }

static unsigned twice(unsigned hash, unsigned byte)
{
    return step(step(hash, byte), byte + 1);
}

unsigned hash_rows(const unsigned char *const *rows, unsigned *hashes, long height, long width)
{
    unsigned all = 0;
    _Pragma("clang loop unroll(disable)") for (long y = 0; y < height; y++) {
        unsigned hash = 2166136261U;
#pragma clang loop unroll(disable)
        for (long x = 0; x < width; x++)
            hash = twice(hash, rows[y][x]); /* a line so long that a narrow window has to wrap it */
        hashes[y] = hash;
        all += hash;
    }
    return all;
}

/* The library routine behind this has only an estimate. */
double wrap(double angle, double turn) { return __builtin_elementwise_fmod(angle, turn) + 1; }

__attribute__((noinline)) static int helper(int x) { return x / 7; }
int first(int x) { return helper(x) + 1; }
