/* libircost-explore: ircost's interpreter, which replays a test as `ircost klee` does and finds a
 * program's paths as `ircost paths` does. The rules are those of llvm.h.
 *
 * The program never reaches the host's files or streams. It has the part of the C library that is
 * built into the interpreter; link the rest into the module, or give stubs. */
#ifndef IRCOST_EXPLORE_H
#define IRCOST_EXPLORE_H

#include <ircost/trace.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ircost_interpreter ircost_interpreter;

/* Stands in for a function that has no body. It changes no memory. */
typedef struct ircost_stub {
    const char *name;
    int64_t result;
    uint32_t any_result; /* 1 makes each result an input of that name instead */
    uint32_t cycles;     /* whole ones */
} ircost_stub;

/* Here and in a search, a limit of 0 is the command's default. A path that meets one is truncated.
 */
typedef struct ircost_interpreter_options {
    size_t size;
    const char *entry;  /* NULL for main */
    uint64_t from_klee; /* as for a timer */
    uint64_t max_steps, max_depth;
    uint64_t max_memory; /* in MiB */
    const ircost_stub *stubs;
    size_t stub_count;
} ircost_interpreter_options;

/* The module must pass LLVM's verifier, and must not change while the interpreter is open. `target`
 * is as for ircost_module_open(). `options` is copied, and may be NULL. On success the caller owns
 * *out. */
IRCOST_API ircost_status ircost_interpreter_open(LLVMModuleRef module, const ircost_target *target,
                                                 const ircost_interpreter_options *options,
                                                 ircost_interpreter **out, ircost_error *error);
/* Accepts NULL. */
IRCOST_API void ircost_interpreter_close(ircost_interpreter *interpreter);

/* One object of a test: an argument of an entry other than main, or what a pointer argument points
 * to; a word of main's command line, from "argv1", with its zero; "global:NAME"; "stdin" or
 * "file:PATH"; or what the program gives to klee_make_symbolic(). */
typedef struct ircost_input {
    const char *name;
    const void *bytes;
    size_t length;
} ircost_input;

typedef enum ircost_ending {
    IRCOST_COMPLETED = 0,
    IRCOST_FAULTED = 1,   /* the program is wrong, or it aborted */
    IRCOST_TRUNCATED = 2, /* by a limit, or by something that is not modelled */
    IRCOST_DIVERGED = 3,  /* the inputs are not those that it asks for, or break an assumption */
} ircost_ending;

typedef struct ircost_run {
    const ircost_timing *timing;
    uint32_t ending;     /* an ircost_ending */
    uint32_t has_result; /* 1 if the entry returned an integer, or exit() was given one */
    int64_t result;
    const char *reason;          /* why it did not complete; else NULL */
    const char *function, *file; /* where it ended; NULL if that is not known */
    uint32_t line;
    const char *output; /* the start of what it printed */
    size_t output_length;
    const ircost_input *inputs; /* in the order in which the program takes them */
    size_t input_count;
} ircost_run;

/* It borrows nothing, and never changes. */
typedef struct ircost_runs {
    size_t count;
    const ircost_run *const *runs; /* the dearest first; in a search for the best, the cheapest */
    /* Of a search: 1 if no path was missed, other than those that were shown not to matter. */
    uint32_t exhaustive;
    /* Of one for the worst or the best: 1 if no input takes more, or fewer, cycles than `bound`. */
    uint32_t proved;
    int64_t bound;
    /* Sentences, each list ended by NULL: why it is not exhaustive or not proved, and what it took
     * for granted. */
    const char *const *doubts, *const *assumptions;
} ircost_runs;

/* For all three, on success the caller owns *out. A program that fails is no failure of the call.
 * A replay gives one run. */
IRCOST_API ircost_status ircost_replay(ircost_interpreter *interpreter, const ircost_input *inputs,
                                       size_t count, ircost_runs **out, ircost_error *error);
IRCOST_API ircost_status ircost_replay_ktest(ircost_interpreter *interpreter, const char *path,
                                             ircost_runs **out, ircost_error *error);

/* How a search makes one of the inputs that the program does not ask for by itself. Without one, an
 * argument is wholly symbolic, and a pointer leads to 64 symbolic bytes. */
typedef struct ircost_input_plan {
    /* Its name may also be "arg0" and so on. Its bytes may be NULL, for zeros. A pointer with no
     * length is null. */
    ircost_input input;
    size_t symbolic;    /* how many of its first bytes may be anything */
    uint64_t has_range; /* 1 if an integer runs up from `low` to `high`, both included */
    int64_t low, high;
} ircost_input_plan;

typedef enum ircost_search_goal {
    IRCOST_ALL_PATHS = 0,
    IRCOST_WORST_PATH = 1,
    IRCOST_BEST_PATH = 2, /* that completes */
} ircost_search_goal;

typedef struct ircost_search {
    size_t size;
    uint32_t goal; /* an ircost_search_goal */
    /* 1 if mutable and volatile globals hold their initial values, and are no inputs. */
    uint32_t initial_globals;
    const ircost_input_plan *plans;
    size_t plan_count;
    uint64_t max_seconds, max_paths;
    uint64_t max_solver_milliseconds; /* for one question */
    uint64_t max_values;              /* of one symbolic size, that get a path each */
    uint64_t patience;                /* seconds without a worse or a better case */
    /* Unless it is NULL, it is asked often, and stops the search by returning 0. */
    int (*go_on)(void *context);
    void *context;
} ircost_search;

/* Whatever stops it, *out has what was found. `search` may be NULL. In a build without Z3 it fails
 * with IRCOST_UNSUPPORTED. */
IRCOST_API ircost_status ircost_explore(ircost_interpreter *interpreter,
                                        const ircost_search *search, ircost_runs **out,
                                        ircost_error *error);
/* Accepts NULL. */
IRCOST_API void ircost_runs_free(ircost_runs *runs);

#ifdef __cplusplus
}
#endif

#endif
