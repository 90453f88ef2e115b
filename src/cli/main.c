#include "cli/shell/cli.h"

#include <stdlib.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

/* Each step frees its arenas and the next asks for as much again. Left alone, glibc hands large
 * blocks back to the kernel, and their pages fault in anew. */
static void keep_freed_memory(void)
{
#ifdef __GLIBC__
    enum { MEBIBYTE = 1 << 20 };
    (void)mallopt(M_MMAP_THRESHOLD, 32 * MEBIBYTE);
    (void)mallopt(M_TRIM_THRESHOLD, 256 * MEBIBYTE);
    (void)mallopt(M_MXFAST, 0); /* or each large request first sweeps up a body's small blocks */
#endif
}

int main(int count, char **arguments)
{
    keep_freed_memory();
    return (int)cli_main(count, arguments);
}
