volatile unsigned seed = 1;
volatile unsigned sink;

__attribute__((noinline)) unsigned divide(unsigned count)
{
    unsigned x = seed;
    for (unsigned i = 1; i <= count; i++)
        x = (x + 4000000000U) / (i + seed); /* a line so long that a narrow window has to wrap it */
    return x;
}

__attribute__((noinline)) void guess(void)
{
    for (unsigned i = 0, x = seed; i < 400; i++) {
        x = x * 1103515245U + 12345;
        if (x >> 30 & 1)
            sink = x;
    }
}

__attribute__((noinline)) unsigned much(void) { return divide(ROUNDS) + 1; }
__attribute__((noinline)) unsigned little(void) { return divide(1000) + 1; }

int main(void)
{
    sink = much();
    sink = little();
    guess();
    return 0;
}
