/* The routines that the back end calls by itself, as a linker knows them. A program may define one,
 * and then that runs in place of the library's. */
#ifndef IRCOST_LIBCALL_LIBCALL_H
#define IRCOST_LIBCALL_LIBCALL_H

#include "model/callee.h"

/* The most that newlib's __aeabi_memclr and its kin push before they call memset and its kin. */
enum { WRAPPER_STACK_BYTES = 16 };

struct libcall {
    const char *symbol; /* that the code calls */
    /* What runs unless the program defines that: the symbol again, the function of C that it wraps,
     * or the name by which library_size() knows it. */
    const char *routine;
    bool wraps;
};

typedef VECTOR(struct libcall) libcall_list;

/* For an instruction that calls and is no call in the IR. */
libcall_list libcalls_of(struct arena *arena, struct library_sizes *library,
                         const struct analysis *analysis, ir_ref insn);

/* Whether the function reads __stack_chk_guard, and may call __stack_chk_fail. */
bool checks_its_stack(const struct analysis *analysis);

#endif
