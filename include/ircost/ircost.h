/* libircost: targets, and the cost of operations that exist in no IR. It needs no LLVM.
 *
 * These rules hold for every ircost header.
 * - No function prints, exits or keeps state outside a handle.
 * - What can fail returns a status. `error` may be NULL, and is filled in only on failure. A failed
 *   call sets *out to NULL, and leaves the handles that it was given fit for further use.
 * - A look-up, which cannot fail, gives NULL for what is not there. Lists are look-ups by an index:
 *   count up from 0 until NULL.
 * - An operation without a price is no failure: the cost's source says so.
 * - A struct that begins with `size` may grow in later releases: zero it, and set `size` to its
 *   sizeof. One that the library makes may gain members at its end, unless it lies in an array.
 * - A target, a registry and an explanation never change, so any number of threads may read one at
 *   once. Every other handle is for one thread at a time. */
#ifndef IRCOST_IRCOST_H
#define IRCOST_IRCOST_H

#include <ircost/base.h>

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* All three return static strings. */
IRCOST_API const char *ircost_version(void);
/* A hash of the library's sources. libircost-llvm works only with a libircost of its own build. */
IRCOST_API const char *ircost_build_id(void);
IRCOST_API const char *ircost_source_name(ircost_source source);

/* Targets. On success the caller owns *out.
 *
 * A target, or a file that one includes, is looked for in the folders of $IRCOST_TARGET_PATH; then
 * in $XDG_DATA_HOME/ircost/targets, or without that variable in $HOME/.local/share/ircost/targets;
 * and then among those inside the library. Each call that opens or chooses a target reads these
 * variables, so no thread may be changing the environment meanwhile. */

typedef struct ircost_target ircost_target;

/* By a name that `ircost targets` lists, or "native". */
IRCOST_API ircost_status ircost_target_open(const char *name, ircost_target **out,
                                            ircost_error *error);
/* From a target file. */
IRCOST_API ircost_status ircost_target_load(const char *path, ircost_target **out,
                                            ircost_error *error);
/* From the text of such a file, which is copied. `path` is where it is taken to lie: messages and
 * rows name that, and what it includes is first looked for beside it. It may be NULL. */
IRCOST_API ircost_status ircost_target_read(const char *path, const char *text, size_t length,
                                            ircost_target **out, ircost_error *error);
/* For code with this triple, target-cpu and target-features. The last two may be NULL. */
IRCOST_API ircost_status ircost_target_choose(const char *triple, const char *cpu,
                                              const char *features, ircost_target **out,
                                              ircost_error *error);
/* Accepts NULL. Strings borrowed from the target end here too. */
IRCOST_API void ircost_target_free(ircost_target *target);

IRCOST_API const char *ircost_target_name(const ircost_target *target);
/* NULL, or why a chosen target fits the code badly and how to make one that fits. */
IRCOST_API const char *ircost_target_warning(const ircost_target *target);

typedef enum ircost_fact_kind {
    IRCOST_FACT_TEXT = 0,
    IRCOST_FACT_COUNT = 1,
    IRCOST_FACT_CYCLES = 2, /* in thousandths */
    IRCOST_FACT_FLAG = 3,   /* 1 or 0 */
} ircost_fact_kind;

typedef struct ircost_fact {
    uint32_t kind;    /* an ircost_fact_kind */
    uint32_t assumed; /* 1 for a `core` fact that the target does not state, and so is a default */
    int64_t number;
    const char *text; /* borrowed from the target; NULL for the other kinds */
} ircost_fact;

/* The list of the facts that every target has. They are named as in a target file, with dots
 * between the words: "triple", "issue-width", "registers.vector.bits", "core.l1d.size". */
IRCOST_API const char *ircost_fact_name(size_t index);
IRCOST_API ircost_status ircost_target_fact(const ircost_target *target, const char *name,
                                            ircost_fact *fact, ircost_error *error);

/* The targets that ircost_target_open() finds, in the order of the search. None is loaded. */
typedef struct ircost_registry ircost_registry;

typedef struct ircost_registry_entry {
    const char *name, *description;
    const char *triple, *cpu, *features; /* that it was made for; each may be "" */
    const char *accepts;                 /* the architectures whose IR it takes, between spaces */
    const char *file;                    /* NULL for one inside the library */
    uint32_t baseline;                   /* 1 if it serves code that names no processor */
} ircost_registry_entry;

IRCOST_API ircost_status ircost_registry_open(ircost_registry **out, ircost_error *error);
/* Accepts NULL. Entries and warnings end here too. */
IRCOST_API void ircost_registry_free(ircost_registry *registry);
IRCOST_API const ircost_registry_entry *ircost_registry_target(const ircost_registry *registry,
                                                               size_t index);
/* A sentence for each file in those folders that is left out, because it does not read. */
IRCOST_API const char *ircost_registry_warning(const ircost_registry *registry, size_t index);

/* Queries in text */

typedef enum ircost_size_level {
    IRCOST_FOR_SPEED = 0,
    IRCOST_OPTSIZE = 1,
    IRCOST_MINSIZE = 2,
} ircost_size_level;

typedef struct ircost_query_options {
    size_t size;
    uint32_t lanes;      /* widens the query's types this many times; 0 leaves them */
    uint32_t size_level; /* an ircost_size_level */
} ircost_query_options;

/* The cost of "fdiv double", "udiv i32 7", "add(mul(a, b), c) i64" or anything else that
 * `ircost query` takes. `options` may be NULL. */
IRCOST_API ircost_status ircost_query(const ircost_target *target, const char *query,
                                      const ircost_query_options *options, ircost_cost *cost,
                                      ircost_error *error);

/* Queries that parse nothing */

typedef enum ircost_type_kind {
    IRCOST_NO_TYPE = 0,
    IRCOST_INTEGER = 1,
    IRCOST_FLOAT = 2, /* half, float, double, x86_fp80 or fp128, by `bits` */
    IRCOST_BFLOAT = 3,
    IRCOST_DOUBLE_DOUBLE = 4, /* ppc_fp128 */
    IRCOST_POINTER = 5,       /* `bits` is ignored */
} ircost_type_kind;

/* i32 is {IRCOST_INTEGER, 32}, and <4 x float> is {IRCOST_FLOAT, 32, 4}. */
typedef struct ircost_type {
    uint32_t kind;     /* an ircost_type_kind */
    uint32_t bits;     /* of one lane */
    uint32_t lanes;    /* 0 for a scalar */
    uint32_t scalable; /* 1 if the lanes are multiplied by vscale */
} ircost_type;

/* The same for every target, but not for every release, so it is not for storing. */
typedef uint32_t ircost_operation;

/* As the IR spells it: "fdiv", "icmp slt", "atomicrmw add", "llvm.ctpop". */
IRCOST_API ircost_status ircost_operation_named(const char *name, ircost_operation *operation,
                                                ircost_error *error);

/* With operands in registers. `type` is that of the result, except that it is the operand's for a
 * comparison, a store, an extractelement and a reduction. `from` is what a conversion converts,
 * and otherwise NULL. */
IRCOST_API ircost_status ircost_operation_cost(const ircost_target *target,
                                               ircost_operation operation, const ircost_type *type,
                                               const ircost_type *from, ircost_cost *cost,
                                               ircost_error *error);

/* Building a constant in a register. `value` is sign-extended to a wider type, repeated in each
 * lane of a vector, and holds the bits of a float. */
IRCOST_API ircost_status ircost_immediate_cost(const ircost_target *target, const ircost_type *type,
                                               int64_t value, ircost_cost *cost,
                                               ircost_error *error);
/* What the constant adds as an operand, counted from 0: nothing if it folds into the operation. */
IRCOST_API ircost_status ircost_operand_cost(const ircost_target *target,
                                             ircost_operation operation, const ircost_type *type,
                                             uint32_t operand, int64_t value, ircost_cost *cost,
                                             ircost_error *error);

typedef enum ircost_address_flag {
    IRCOST_ADDRESS_STORE = 1 << 0,          /* else a load */
    IRCOST_ADDRESS_GLOBAL = 1 << 1,         /* the base is a global, and not a register */
    IRCOST_ADDRESS_PIC = 1 << 2,            /* the code is position-independent */
    IRCOST_ADDRESS_INDEX_SEXT = 1 << 3,     /* the index is an i32 that must be extended */
    IRCOST_ADDRESS_INDEX_ZEXT = 1 << 4,     /* likewise */
    IRCOST_ADDRESS_PRE_INCREMENT = 1 << 5,  /* the base moves by `offset`, then is used */
    IRCOST_ADDRESS_POST_INCREMENT = 1 << 6, /* the base is used, then moves */
} ircost_address_flag;

/* An access to base + index * scale + offset. */
typedef struct ircost_address {
    size_t size;
    ircost_type type; /* that is loaded or stored */
    int64_t offset;
    uint32_t scale; /* 0 if there is no index */
    uint32_t flags; /* of ircost_address_flag */
} ircost_address;

/* *legal becomes 1 if one access can form the address, and otherwise 0. Either way *cost is what
 * the address adds to an access through a plain register. */
IRCOST_API ircost_status ircost_address_cost(const ircost_target *target,
                                             const ircost_address *address, int *legal,
                                             ircost_cost *cost, ircost_error *error);

typedef enum ircost_action {
    IRCOST_LEGAL = 0,
    IRCOST_PROMOTE = 1,   /* in one register of a wider type */
    IRCOST_EXPAND = 2,    /* an integer, in several registers */
    IRCOST_WIDEN = 3,     /* a vector, in one register with more lanes */
    IRCOST_SPLIT = 4,     /* a vector, in several vector registers */
    IRCOST_SCALARIZE = 5, /* a vector, lane by lane */
    IRCOST_SOFTEN = 6,    /* a float, in integer registers, with library calls for arithmetic */
    IRCOST_IMPOSSIBLE = 7,
} ircost_action;

typedef struct ircost_legalization {
    uint32_t action;  /* an ircost_action */
    uint32_t parts;   /* how many registers hold the value... */
    ircost_type part; /* ...each of this type */
} ircost_legalization;

IRCOST_API ircost_status ircost_legalize(const ircost_target *target, const ircost_type *type,
                                         ircost_legalization *legalization, ircost_error *error);

/* The record behind a cost */

/* One use of a line of a target file. */
typedef struct ircost_row {
    const char *shape;        /* as the file spells it, or an intrinsic's name */
    ircost_type type, second; /* the shape's T and U */
    const char *file;
    uint32_t line;
    uint32_t times;   /* that it is charged */
    ircost_cost cost; /* of one time */
} ircost_row;

typedef struct ircost_explanation {
    ircost_cost cost;
    const char *rule; /* of an instruction, such as "pattern" or "folded"; "query" for a query */
    size_t row_count;
    const ircost_row *const *rows;
} ircost_explanation;

/* As ircost_query(), whose text can also put each question that parses nothing. On success the
 * caller owns *out, which borrows from the target. */
IRCOST_API ircost_status ircost_explain_query(const ircost_target *target, const char *query,
                                              const ircost_query_options *options,
                                              ircost_explanation **out, ircost_error *error);
/* Accepts NULL. */
IRCOST_API void ircost_explanation_free(ircost_explanation *explanation);

#ifdef __cplusplus
}
#endif

#endif
