/* The interpreter. One machine runs one program, one path at a time, on values that are known or
 * symbolic.
 *
 * A replay has known inputs, and is recorded: its blocks are counted and its events are timed.
 * An exploration has symbolic inputs and records nothing, which keeps states small; each path that
 * it finds is then replayed. The program's library is in library/, and reaches the host only
 * for a whole run, which asks for that.
 *
 * The rest of the C and C++ libraries is IR, which is linked in from runtime/library. A stand-in
 * there, with all that it calls short of the program's own functions, runs unseen: it leaves no
 * steps and no events, as a library does in a native run, and has the real routine's price.
 *
 * A path ends by end_path(), which leaves for machine_run() from any depth. Code that runs
 * instructions therefore holds only memory of the machine's or the state's. */
#ifndef IRCOST_INTERPRET_MACHINE_MACHINE_H
#define IRCOST_INTERPRET_MACHINE_MACHINE_H

#include "interpret/machine/code.h"
#include "interpret/machine/memory.h"
#include "interpret/solver/solver.h"
#include "timing/places.h"

#include <setjmp.h>

/* For one path. */
struct run_limits {
    uint64_t steps, depth;
    uint64_t memory; /* bytes of objects and frames */
};

enum ending {
    ENDING_EXIT,
    ENDING_FAULT,       /* the program is wrong, and would stop there */
    ENDING_BAD_ACCESS,  /* it is wrong, and might well run on */
    ENDING_LIMIT,       /* of those above */
    ENDING_UNSUPPORTED, /* something that the interpreter does not model */
    ENDING_MISMATCH,    /* the inputs that were given are not the ones that it asks for */
    ENDING_EXCLUDED,    /* an assumption is false */
    ENDING_SILENT,      /* klee_silent_exit */
    ENDING_PAUSED,      /* by the explorer; the state can go on */
    ENDING_FAILED,      /* our own failure, in `failure` */
};

/* Where the next variable argument lies. */
struct variadic_cursor {
    uint64_t stack, registers; /* addresses; only x86-64 has the second */
    uint32_t offsets[2];       /* there, of the next integer and the next vector register */
};

struct frame {
    const struct code *code;
    const struct step *at; /* being run; in a caller, the call */
    uint32_t first_cell, first_alloca;
    uint32_t segment; /* the next to be recorded, or IR_NONE */
    uint32_t serial;  /* tells it from others at its depth, for longjmp */
    bool unseen;
    struct variadic_cursor variadic; /* at the first argument past the named ones */
};

/* A symbolic object, and through `earlier` those before it. */
struct made_input {
    const struct made_input *earlier;
    const char *name;
    uint32_t first_byte, size;
    uint32_t free_size; /* the leading bytes that are symbolic */
    bool secret;
};

struct file;
struct channel;

struct state {
    struct memory memory;
    VECTOR(struct frame) frames;
    VECTOR(struct cell) cells;
    VECTOR(uint32_t) allocas; /* their slots */
    uint32_t started;         /* how many of the constructors and the entry */
    uint32_t input_count;
    uint32_t frames_made;
    VECTOR(uint32_t) fixed_objects; /* slots of those whose addresses the program chose */
    VECTOR(struct file) files;      /* see library/files.h */
    VECTOR(struct channel) channels;
    VECTOR(struct stretch) parts; /* of blocks that a replay has left or entered in the middle */
    uint64_t library_bytes;
    uint64_t work; /* see count_work() */
    /* These three take in the whole of each block as it is entered. */
    uint64_t steps, route;
    int64_t spent; /* see spending.h */
    /* The rest is for exploring. */
    const struct fact *facts;
    const struct made_input *inputs;
    struct assignment example; /* satisfies the facts; its bytes are the state's own */
    bool timing_varies;        /* other inputs that take the path may take other cycles */
    uint64_t last_refused;     /* under `largest_first`, more than any value that is left */
    uint32_t refusals;         /* values that others took at the instruction being run */
};

/* How one input is made. */
struct argument_plan {
    const char *name;
    uint32_t size;        /* bytes of the value, or behind the pointer; 0 is a null pointer */
    uint32_t free_size;   /* the leading bytes that are symbolic */
    const uint8_t *bytes; /* all of them, which matter past those; NULL for zeros */
    bool has_range;
    uint64_t low, high; /* the range runs up from `low`, and may wrap */
};

/* Those of the entry's arguments, in order. Any others are found by the names in run/path.h. */
typedef VECTOR(struct argument_plan) plan_list;

#define UNNAMED_PROGRAM "program" /* argv[0], where none is given */

/* What a replay is given. */
struct feed {
    uint32_t input_count, argument_count;
    const struct path_input *inputs;
    const char *const *arguments; /* argv */
    bool checks_shifts;           /* a shift by the width or more is a fault, as in KLEE */
    bool has_environment;         /* some inputs may be globals, volatile reads or devices */
    bool is_prefix;               /* inputs past the last are zeros */
    uint64_t steps;               /* a lower limit than the machine's, or 0 */
};

/* What a replay leaves behind. */
struct recording {
    struct timeline *timeline;
    VECTOR(struct timeline *) others; /* of other processors, for a machine's only replay */
    struct places places;
    VECTOR(uint32_t) blocks; /* those that ran, once each */
    bool keeps_sequence;
    VECTOR(uint32_t) sequence; /* all of them in order, up to MAX_SEQUENCE */
    struct text output;
    uint64_t steps_at_input; /* the state's, when it first asked for one; else 0 */
    bool missed_input;       /* a global or a file could have been one, but the feed had no such */
};

enum { MAX_SEQUENCE = 1 << 24 };

struct builtin;
struct forking;
struct host;
struct meaning;

typedef VECTOR(uint32_t) global_list;

struct machine {
    struct arena *arena;
    struct program *program;
    const struct ir_module *module;
    struct run_limits limits;
    enum metric metric;
    struct pool pool;
    struct terms terms;
    struct cell_layouts layouts;
    const struct address_map *map;
    uint32_t pointer_bits;
    uint32_t index_bits; /* the low bits of a pointer that a GEP changes */

    /* By global. */
    uint64_t *addresses;
    const struct code **codes;
    const struct builtin **builtins; /* NULL where the module's own body runs, or there is none */
    const struct meaning **meanings; /* of processors' intrinsics, once they have been called */
    bool *called;                    /* of builtins */

    global_list startup; /* the constructors, then the entry */
    plan_list plans;     /* when exploring */
    struct state initial;
    struct library_data {
        uint64_t errno_address, character_tables[3];
        uint64_t streams[3]; /* the addresses of the standard FILEs */
    } library;
    struct host *host; /* see library/host.h; NULL unless it is attached */

    /* Of the path being run. Either `forking` is set, or `feed` and `recording` are. */
    struct state *state;
    struct forking *forking;
    const struct feed *feed;
    struct recording *recording;
    VECTOR(int64_t) runs;    /* by block, while recording */
    uint32_t callbacks;      /* that are under way; see call_back() */
    const struct edge *jump; /* where the current builtin goes, if it does not return */
    struct edge resumption;  /* the last longjmp's */
    uint64_t step_limit, next_pause;
    /* If set, a replay asks it now and then, and ends for the reason that it gives. */
    const char *(*stop_replay)(void *context);
    void *stop_context;
    uint64_t global_bytes; /* that have places */
    VECTOR(struct cell) spare_cells;
    jmp_buf *escape;
    enum ending ending;
    char reason[1024];
    struct value result; /* no width if there is none */
    ircost_error failure;
};

/* Lays out the globals. `entry` is a defined function. */
ircost_status machine_new(struct program *program, uint32_t entry, struct run_limits limits,
                          struct machine **machine, ircost_error *error);
struct state *state_copy(struct machine *machine, const struct state *state);
void state_free(struct machine *machine, struct state *state);

/* Runs the state until its path ends or is paused. */
enum ending machine_run(struct machine *machine, struct state *state);
PRINTF_LIKE(3, 4)
_Noreturn void end_path(struct machine *machine, enum ending ending, const char *format, ...);

/* A new object, every byte of it `fill`. */
struct object *allocate(struct machine *machine, enum object_kind kind, uint64_t size,
                        uint64_t align, uint8_t fill);
/* Ends the path if it may not take so many bytes more. */
void claim_memory(struct machine *machine, uint64_t bytes);

/* Counts the interpreter's work that steps do not show, in bytes that it goes through. The limit on
 * steps bounds it too, and the search looks at its clock the sooner for it. */
void count_work(struct machine *machine, uint64_t bytes);

/* The function's routine. It ends the path if that cannot be loaded. */
const struct routine *routine_for(struct machine *machine, uint32_t global);

/* Otherwise the entry's arguments are inputs. */
bool takes_command_line(const struct ir_function *entry);

/* What KLEE leaves in memory that the program has not written. */
enum { UNWRITTEN_BYTE = 0xab };

static inline struct frame *top_frame(const struct state *state)
{
    return &state->frames.items[state->frames.count - 1];
}

static inline struct site frame_site(const struct frame *frame)
{
    return (struct site){frame->code->routine, (ir_ref)(frame->at - frame->code->steps)};
}

static inline struct site state_site(const struct state *state)
{
    return state->frames.count ? frame_site(top_frame(state)) : (struct site){.routine = NULL};
}

/* The same for a report: within a runtime library, the program's call of it. */
struct site program_site(const struct state *state);

#endif
