/* Sorts a table, and then looks one symbolic key up. KLEE spends its time in its interpreter and
 * not in the solver, so whatever is done for each instruction weighs the most. */
#include "../harness.h"

enum { COUNT = 200 };

static int is_less(unsigned a, unsigned b)
{
    return a < b;
}

int main(void)
{
    unsigned table[COUNT], chance = 1;
    for (int at = 0; at < COUNT; at++) {
        chance = chance * 1103515245 + 12345;
        int hole = at;
        for (; hole && is_less(chance, table[hole - 1]); hole--)
            table[hole] = table[hole - 1];
        table[hole] = chance;
    }
    unsigned key;
    SYMBOLIC(key);
    return key < table[COUNT / 2] ? table[0] == key : 2;
}
