#include <stddef.h>
#include <string.h>

void klee_assume(unsigned long);
int klee_range(int, int, const char *);
double sin(double);
int puts(const char *);

void sort(int *values, int count)
{
    for (int at = 1; at < count; at++) {
        int key = values[at], hole = at;
        for (; hole > 0 && values[hole - 1] > key; hole--)
            values[hole] = values[hole - 1];
        values[hole] = key;
    }
}

/* 2^24 paths. The worst has the even bits set, and the best the odd ones. */
#define PAIR(bit) \
    if (bits >> (bit) & 1) sum /= 3; \
    if (!(bits >> ((bit) + 1) & 1)) sum *= sum;
#define SIX(bit) PAIR(bit) PAIR((bit) + 2) PAIR((bit) + 4)
int diamonds(unsigned bits, int sum)
{
    SIX(0) SIX(6) SIX(12) SIX(18)
    return sum;
}

/* The branch that looks costlier shuts out one that is. */
int decoy(unsigned char choice, double value)
{
    if (choice < 9)
        value *= 3;
    if (choice == 77)
        value = 1 / (1 + 1 / (1 + 1 / value));
    return 0;
}

int floats(float value)
{
    if (value != value)
        return 1;
    if (value + 1 == value && value < 1e8F && value > 0)
        return 2;
    if ((int)(value * 2) == 7)
        return 3;
    return 0;
}

int count_down(unsigned number) { int turns = 0; while (number--) turns++; return turns; }
int concretized(double angle) { return sin(angle) > 0; }
int copy(const char *from, size_t size) { char to[4]; memcpy(to, from, size); return 0; }
int length(const char *text) { return (int)strlen(text); }
int either(int *a, int *b, unsigned char which) { int *both[] = {a, b, NULL}; return *both[which % 3]; }

int harness(void)
{
    int number = klee_range(-2, 3, "number");
    if (number < 0) {
        klee_assume(number > 0);
        return 9;
    }
    return count_down((unsigned)number);
}

int prepared(void)
{
    puts("ready");
    int turns = count_down(1000);
    return turns + count_down((unsigned)klee_range(0, 3, "number"));
}

struct large { int numbers[25]; };
struct large large_result(int last) { return (struct large){.numbers[24] = last}; }
