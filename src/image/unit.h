/* One module as a linker sees it: its symbols, their sizes and frames, and what each refers to. A
 * report of `cost` holds this for each module, so that a saved one can be linked too. Sizes are in
 * bytes, and -1 where they are not known. */
#ifndef IRCOST_IMAGE_UNIT_H
#define IRCOST_IMAGE_UNIT_H

#include "support/arena.h"

#include <stdbool.h>

/* The first four are sections too. Only a back end tells the size of the tables for unwinding. */
enum symbol_kind {
    SYMBOL_CODE,
    SYMBOL_RODATA,
    SYMBOL_DATA,
    SYMBOL_BSS,
    SYMBOL_ALIAS,
    SYMBOL_EXTERNAL,
    SYMBOL_INDIRECT, /* whatever a pointer of its type may call */
    SYMBOL_KINDS
};
enum { SECTION_UNWIND = SYMBOL_BSS + 1, SECTIONS };

/* Each has its key in JSON. */
#define SYMBOL_FLAGS(X)                                                                         \
    X(LOCAL, "local")                 /* no other module can name it */                         \
    X(WEAK, "weak")                   /* another definition may take its place */               \
    X(RETAINED, "retained")           /* the linker keeps it, though nothing refers to it */    \
    X(MERGEABLE, "mergeable")         /* the linker may merge it with an equal constant */      \
    X(VECTORS, "vectors")             /* a table of interrupt vectors */                        \
    X(CONSTRUCTORS, "constructors")   /* or destructors: a table of what start-up code calls */ \
    X(INTERRUPT, "interrupt")         /* a handler by its attribute */                          \
    X(HANDLER_NAME, "handler_name")   /* perhaps one, by its name */                            \
    X(FLOATS, "floats")               /* it uses float registers */                             \
    X(DYNAMIC_STACK, "dynamic_stack") /* its frame grows as it runs */                          \
    X(ASSEMBLY, "assembly")           /* it has some that may use the stack */

enum symbol_flag_number {
#define SYMBOL_FLAG_NUMBER(id, key) SYMBOL_FLAG_##id,
    SYMBOL_FLAGS(SYMBOL_FLAG_NUMBER)
#undef SYMBOL_FLAG_NUMBER
        SYMBOL_FLAG_COUNT
};

enum symbol_flag {
#define SYMBOL_FLAG_BIT(id, key) SYMBOL_##id = 1 << SYMBOL_FLAG_##id,
    SYMBOL_FLAGS(SYMBOL_FLAG_BIT)
#undef SYMBOL_FLAG_BIT
};

/* What is only kept, as by assembly that names it, cannot be called through a pointer for that. */
enum reference_kind { REFERS_BY_CALL, REFERS_BY_TAIL_CALL, REFERS_BY_ADDRESS, REFERS_TO_KEEP };
enum { REFERENCE_KINDS = REFERS_TO_KEEP + 1 };

struct reference {
    uint32_t to;
    enum reference_kind kind;
};

/* An external has sizes if it is a routine of the usual libraries. They include its callees'. */
struct symbol {
    const char *name;
    const char *type; /* of a function, such as "i32(ptr,...)"; else NULL */
    /* Of an external: the symbol by which the back end calls it, if that is another; else NULL. A
     * definition of that takes its place. */
    const char *called_as;
    int64_t bytes, exact_bytes;
    int64_t stack, exact_stack;
    uint32_t library_ram;
    struct reference *references; /* to the unit's symbols */
    uint32_t reference_count;
    /* That it may use beyond the frame that a back end reports; or that `called_as` may, before it
     * calls a definition of `name`. */
    uint32_t stack_slack;
    uint16_t flags;
    uint8_t kind, align_log2;
};

struct unit {
    const char *file, *target;
    uint32_t column; /* the place of its target among those that were asked for */
    uint32_t symbol_count;
    struct symbol *symbols; /* the functions of its report come first, in their order */
    /* With padding, and what the back end adds. Either all of the exact ones are known, or none. */
    int64_t sections[SECTIONS], exact_sections[SECTIONS];
    uint32_t return_address, interrupt_entry,
        plain_interrupt_entry;   /* as in target/stack_rules.h */
    bool joins_code, joins_data; /* in one section, which the linker keeps or drops whole */
    bool partial;                /* --function has left some out */
    bool has_unpriced;           /* code, which the model's bytes leave out */
    const char *obstacle;        /* to exact sizes, where they were asked for; or NULL */
    const char *doubt;           /* why even those are not the program's; or NULL */
};

typedef VECTOR(struct unit) unit_list;

static inline bool is_exact(const struct unit *unit)
{
    return unit->exact_sections[SYMBOL_CODE] >= 0;
}

static inline const char *symbol_kind_name(unsigned kind)
{
    static const char *const names[] = {"code",  "rodata",   "data",    "bss",
                                        "alias", "external", "indirect"};
    return names[kind];
}

#endif
