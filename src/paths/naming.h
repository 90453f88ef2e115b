/* Functions as a user names them: the entry, and those that get stubs. */
#ifndef IRCOST_PATHS_NAMING_H
#define IRCOST_PATHS_NAMING_H

#include "interpret/machine/library/stub.h"

enum { MOST_STUB_CYCLES = 1000 * 1000 * 1000 };

/* By its symbol, or by its name in the source, with or without its parameters. */
bool is_named(struct arena *arena, const char *symbol, const char *name);

/* A defined function: by its symbol, or by its name in C++ if only one has that. Else IR_NONE. */
uint32_t find_entry(struct arena *arena, const struct ir_module *module, const char *name);
/* The first few that could be one, for a message. */
const char *list_entries(struct arena *arena, const struct ir_module *module);

static inline struct library_routine stub_price(const char *name, uint32_t cycles)
{
    return (struct library_routine){.name = name, .roles = "", .insns = 1, .cycles = cycles};
}

/* Returns NULL, or what is wrong, as a phrase to follow the module's name. The stub is kept. */
const char *apply_stub(struct arena *arena, const struct ir_module *module,
                       const struct stub *stub);

#endif
