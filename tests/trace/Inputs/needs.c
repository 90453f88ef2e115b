/* Every kind of need, each on values that differ between tests which take one path. */
#include <stddef.h>

void klee_make_symbolic(void *address, size_t size, const char *name);
size_t strlen(const char *string);
int memcmp(const void *first, const void *second, size_t size);
void *memcpy(void *to, const void *from, size_t size);
void *malloc(size_t size);
void free(void *block);

#define APART __attribute__((noinline))

static volatile unsigned table[256];

APART unsigned cheap(unsigned x) { return x + table[1]; }
APART unsigned dear(unsigned x) { return 4000000000u / (x | 1) / (table[x & 255] | 3); }
APART unsigned tail(unsigned x) { return x & 64 ? dear(x) : cheap(x); }

int main(void)
{
    unsigned char text[5];
    klee_make_symbolic(text, 4, "text");
    text[4] = 0;
    unsigned sum = 0;
    if (text[0] == 'l')
        for (unsigned i = 0; i < 40; i++)
            sum = dear(sum + text[3]);
    unsigned char *copy = malloc(600);
    memcpy(copy, (const void *)table, text[1] * 4);
    table[text[1]] = text[2];
    sum += table[text[2]];
    sum += memcmp(text, "lamp", text[3] & 3 | 1) != 0;
    text[text[2] & 3] = 0;
    sum += strlen((const char *)text) + copy[text[1]];
    unsigned (*volatile chosen)(unsigned) = text[3] & 1 ? cheap : dear;
    sum = chosen(sum < text[1] ? sum : text[1]);
    free(copy);
    if (text[1] > 'a' && text[2] < 'x')
        table[0] = sum;
    return tail(text[3]);
}
