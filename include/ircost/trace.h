/* The timing engine of libircost-llvm, for an executor that runs IR itself: it reports what runs,
 * and reads the cycles that `ircost run` or `ircost klee` would give. The rules are those of
 * llvm.h. A timer and its traces together are for one thread at a time. */
#ifndef IRCOST_TRACE_H
#define IRCOST_TRACE_H

#include <ircost/llvm.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What the paths of one program share. */
typedef struct ircost_timer ircost_timer;

typedef struct ircost_timer_options {
    size_t size;
    /* 1 if KLEE has prepared the module. Its checks are then left out, and the routines that it has
     * linked in are priced as the C library's. */
    uint64_t from_klee;
    /* Called for each symbol that ircost_trace_add() has taken, once no trace needs it. */
    void (*forget)(void *symbol);
} ircost_timer_options;

/* The module must pass LLVM's verifier, and must not change while the timer is open. `target` is as
 * for ircost_module_open(); if it is NULL, the core is that of the first function that is asked
 * about. `options` may be NULL. On success the caller owns *out. */
IRCOST_API ircost_status ircost_timer_open(LLVMModuleRef module, const ircost_target *target,
                                           const ircost_timer_options *options, ircost_timer **out,
                                           ircost_error *error);
/* Accepts NULL. Free its traces first. Events end here too. */
IRCOST_API void ircost_timer_close(ircost_timer *timer);

typedef enum ircost_need_kind {
    IRCOST_NEED_BITS = 0,   /* of an integer, a float or a pointer: the low 64 */
    IRCOST_NEED_CALLEE = 1, /* as `bits`, the LLVMValueRef of the function there, or 0 */
    IRCOST_NEED_STRING = 2, /* the memory there, up to and with its first zero */
    IRCOST_NEED_BYTES = 3,  /* the memory there, as much as the event's value `count_at` says */
} ircost_need_kind;

/* Something that only a run can tell. */
typedef struct ircost_need {
    LLVMValueRef value; /* a constant, an argument, or an instruction that has run in this frame */
    uint32_t kind;      /* an ircost_need_kind */
    uint32_t lane;      /* if the value is a vector */
    size_t count_at;
} ircost_need;

/* An instruction that must be reported each time that it is about to run. */
typedef struct ircost_event {
    size_t need_count;
    const ircost_need *needs;
} ircost_event;

/* *out becomes NULL, with success, for an instruction that need not be reported. The first question
 * about a function prices it; ask once for each instruction, and keep the answer. */
IRCOST_API ircost_status ircost_timer_event(ircost_timer *timer, LLVMValueRef instruction,
                                            const ircost_event **out, ircost_error *error);

/* The answer to a need. */
typedef struct ircost_value {
    uint64_t bits;
    /* Memory is copied, and may stop short where its object ends. */
    const void *memory;
    size_t length;
    /* NULL, or the executor's own name for a value that is not known yet. The other members are
     * then a guess, and may be zeros. */
    void *symbol;
} ircost_value;

/* One path, from a cold core. It keeps events, and times them when it is read. */
typedef struct ircost_trace ircost_trace;

/* For both, on success the caller owns *out. A fork shares all that has run, and so takes constant
 * time and memory. */
IRCOST_API ircost_status ircost_trace_new(ircost_timer *timer, ircost_trace **out,
                                          ircost_error *error);
IRCOST_API ircost_status ircost_trace_fork(const ircost_trace *trace, ircost_trace **out,
                                           ircost_error *error);
/* Accepts NULL. */
IRCOST_API void ircost_trace_free(ircost_trace *trace);

/* There is a value for each need. On success the trace takes their symbols over. */
IRCOST_API ircost_status ircost_trace_add(ircost_trace *trace, const ircost_event *event,
                                          const ircost_value *values, ircost_error *error);

typedef enum ircost_storage {
    IRCOST_STATIC = 0,
    IRCOST_STACK = 1,
    IRCOST_HEAP = 2,
} ircost_storage;

/* For an executor whose addresses are not like a native run's, as when it keeps objects far apart.
 * The caches see a reported object where a linker, a stack or malloc would have put it, and any
 * other address as it is. `storage` is an ircost_storage. Reporting an object again does nothing,
 * and neither does releasing an address that is no object's. */
IRCOST_API ircost_status ircost_trace_allocate(ircost_trace *trace, uint32_t storage,
                                               uint64_t address, uint64_t bytes, uint64_t align,
                                               ircost_error *error);
IRCOST_API ircost_status ircost_trace_release(ircost_trace *trace, uint64_t address,
                                              ircost_error *error);

/* What a path has cost. Times are in thousandths of a cycle. */
typedef struct ircost_timing {
    int64_t cycles;
    uint64_t steps;              /* instructions of the IR, less debug intrinsics */
    int64_t insns;               /* machine instructions, with overheads */
    int64_t latency, throughput; /* sums over the steps */
    int64_t stack;               /* bytes, at its deepest */
    const char *stack_unknown;   /* NULL, or a routine whose own depth `stack` lacks */
    uint64_t unknown;            /* steps without a price, which the figures leave out */
    uint64_t guessed;            /* symbols whose guesses were taken for their values */
    ircost_source source;
} ircost_timing;

/* Gives a symbol its value and returns 1, or returns 0 to leave the guess. Memory must last until
 * the reading is over. It must not use the timer or its traces. */
typedef int ircost_resolver(void *context, void *symbol, ircost_value *value);

/* The cost so far, up to the last event. *out lasts until the trace is read again or freed. With no
 * resolver all guesses stand, and reading as a path goes on takes time only for what is new. With
 * one, the path is timed again from its first symbol. A path keeps at most 128 MiB of events for
 * that, and older guesses are final. */
IRCOST_API ircost_status ircost_trace_read(ircost_trace *trace, ircost_resolver *resolver,
                                           void *context, const ircost_timing **out,
                                           ircost_error *error);

#ifdef __cplusplus
}
#endif

#endif
