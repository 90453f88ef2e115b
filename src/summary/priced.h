/* What the writers of `cost` are given, and the words that they share for its parts. */
#ifndef IRCOST_SUMMARY_PRICED_H
#define IRCOST_SUMMARY_PRICED_H

#include "forecast/callees.h"
#include "image/unit.h"
#include "summary/origin.h"

enum cost_detail {
    DETAIL_FUNCTIONS, /* and their loops */
    DETAIL_LOOPS,     /* with each loop's bounds, ports and chain */
    DETAIL_LISTING,   /* blocks, instructions and overheads too */
    DETAIL_EXPLAINED, /* and the rule and rows behind each instruction */
};

struct priced_function {
    struct arena *arena; /* scratch, which ends with the function */
    const char *name;
    const char *reason; /* for its target */
    const struct analysis *analysis;
    const char *const *text;         /* of each instruction; NULL at DETAIL_FUNCTIONS */
    bool misfit;                     /* its target does not fit it */
    const struct forecast *forecast; /* NULL unless it was asked for */
};

struct unpriced {
    const char *operation;
    uint32_t count;
};

struct priced_module {
    const char *file;
    const char *target, *reason; /* of its first function; NULL if there is none to choose */
    const struct target *first_target;
    const char *target_file; /* NULL for one that ships */
    ircost_cost total;
    uint32_t function_count;
    uint32_t unknown;
    uint64_t assembly;     /* a hash of that outside its functions; or 0 */
    ircost_cost assembled; /* what that adds to the total */
    ircost_cost outlined;  /* and what the routines of the outliner do */
    bool awaits_lto;
    VECTOR(struct unpriced) unpriced; /* what `unknown` counts, in the order first met */
    VECTOR(const char *) warnings;
    uint64_t assumed_elements;
    const struct call_total *calls; /* of each function, if forecasts were asked for */
};

/* What the back end made of a module. A size is -1 where it cannot be told. */
struct exact_sizes {
    const char *obstacle;     /* why there are none, or NULL */
    const int64_t *functions; /* in the order that they were priced */
    int64_t rest;             /* bytes of code outside them */
    const int64_t *frames;    /* of those functions, on the stack */
    const int64_t *sections;  /* as a unit's */
    uint64_t digest;          /* of all that decides these; or 0 */
};

struct source_place {
    const char *file; /* NULL where there is no debug information */
    uint32_t line;
};

static inline const struct target *priced_target(const struct priced_function *function)
{
    return function->analysis->model->target;
}

/* Whether the linker keeps only one of its copies, as with templates and inline functions. */
static inline bool is_mergeable(const struct ir_function *function)
{
    unsigned linkage = ir_function_global(function)->linkage;
    return linkage == IR_LINK_MERGEABLE || linkage == IR_LINK_INTERPOSABLE;
}

static inline bool is_divergent(const struct analysis *analysis, ir_ref insn)
{
    return analysis->divergent && analysis->divergent[insn];
}

static inline bool cost_is_zero(const ircost_cost *cost)
{
    return !cost->insns && !cost->bytes && !cost->latency && !cost->throughput;
}

ircost_cost overheads_of(const struct analysis *analysis);

/* Less the %; NULL for an instruction without a result. */
const char *value_name(struct arena *arena, struct ir_name name);
const char *block_name(struct arena *arena, const struct ir_function *function, uint32_t block);
/* That of its header. */
const char *loop_name(struct arena *arena, const struct flow *flow, uint32_t loop);
/* Such as "udiv i512" or "llvm.x86.rdtsc". */
const char *operation_name(struct arena *arena, const struct ir_function *function, ir_ref insn);
/* The row's shape and types, such as "add(zext(a:U), b) i32 i8". */
const char *row_name(struct arena *arena, const struct target *target, const struct row *row);
/* Such as "2 x add(a, b) i64 [znver3.target:12, scheduled]". */
void describe_charge(struct text *out, const struct target *target, const struct charge *charge);
const char *bound_name(enum loop_bound bound);
/* The names of a set of ports, joined by "+". */
const char *ports_name(struct arena *arena, const struct target *target, uint64_t ports);

/* A file of the debug information, with its directory if it is relative. */
const char *source_path(struct arena *arena, const char *directory, const char *file);
struct source_place place_of(struct arena *arena, const struct ir_module *module,
                             uint32_t location);
/* The location of the branch that repeats the loop, or failing that of something in its header. */
uint32_t loop_location(const struct flow *flow, uint32_t loop);
/* In how many of an outer loop's iterations it is entered, in thousandths of a percent. */
int64_t entered_percent(const struct flow *flow, uint32_t loop, uint32_t outer);

/* An explanation also shows an overhead whose habits round to nothing. */
bool lists_overhead(const struct analysis *analysis, enum overhead overhead,
                    enum cost_detail detail);

#endif
