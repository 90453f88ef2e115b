/* The pattern catalogue: which shapes to probe, on which types and constants, and the IR of each
 * operation. docs/reference/catalogue.md describes the files.
 *
 * It is read in two steps, because sets of types depend on the target's registers, and those are
 * found by probes that the catalogue's templates make. */
#ifndef IRCOST_CALIBRATE_CATALOGUE_CATALOGUE_H
#define IRCOST_CALIBRATE_CATALOGUE_CATALOGUE_H

#include "target/source_file.h"
#include "target/target.h"

/* How llc is run for a probe. */
enum probe_mode {
    MODE_PIC = 1 << 0,
    MODE_STATIC = 1 << 1,     /* with neither of the two, as the compiler does by default */
    MODE_STRAIGHT = 1 << 2,   /* nothing is hoisted out of the loop */
    MODE_PLACED = 1 << 3,     /* blocks are laid out and aligned */
    MODE_OBJECT = 1 << 4,     /* assembled, so that branches have their final length */
    MODE_LARGE = 1 << 5,      /* in the large code model */
    MODE_HARDENED = 1 << 6,   /* the module asks for landing pads and KCFI */
    MODE_OUTLINED = 1 << 7,   /* the machine outliner runs as it would by default */
    MODE_BRANCHLESS = 1 << 8, /* no conditional move becomes a branch for being in a loop */
};

/* Which of a whole function's instructions count. */
enum take { TAKE_MARKED, TAKE_BEFORE, TAKE_AFTER, TAKE_ENDS, TAKE_LAST, TAKE_CODE };

struct ir_template {
    const char *name;
    const char *text;
    struct position at; /* of the text */
    bool whole;         /* a function, where the others are instructions */
    uint8_t take;
    uint16_t mode;
    const struct ir_template *baseline; /* a function whose instructions do not count; or NULL */
    const struct ir_template *scalable; /* what serves for scalable vectors instead; or NULL */
};

/* One class of constants to try. */
struct rung {
    struct immediate_guard guard;
    bool pinned; /* `value` stands for it, it is always probed, and its row comes first */
    int64_t value;
};

typedef VECTOR(struct rung) rung_list;

/* What a `probe` line asks, beside its shape and types. */
struct probe_options {
    rung_list rungs;
    int64_t constant;           /* for k */
    uint32_t most_insns;        /* longer code gets no row */
    bool always;                /* a row even if the parts are as cheap */
    bool sizes;                 /* under optsize and minsize too */
    bool keeps;                 /* rungs that differ only in `keep` get a row each */
    bool parallel;              /* no row where the back end works lane by lane */
    bool share;                 /* vectors of one size share a probe */
    const struct shape *versus; /* no row where this shape costs the same; or NULL */
};

/* A shape on one pair of types. */
struct catalogue_entry {
    const struct shape *shape;
    struct value_type type, second;
    int64_t limit; /* the highest imm */
    const struct probe_options *options;
    struct position at;
};

struct catalogue_line {
    struct word key;
    const char *text; /* with continued lines joined */
    struct position at;
};

struct catalogue {
    struct arena *arena;
    VECTOR(struct catalogue_line) lines;
    VECTOR(struct ir_template *) templates;
    struct map template_numbers; /* by the hash of the name */
    VECTOR(struct catalogue_entry) entries;
};

/* `folder` is NULL for the catalogue that is built in. Reads the templates. */
ircost_status catalogue_open(struct arena *arena, const char *folder, struct catalogue *catalogue,
                             ircost_error *error);
/* Fills `entries`, for a target whose registers and legal types are known. */
ircost_status catalogue_list_entries(struct catalogue *catalogue, const struct target *target,
                                     ircost_error *error);

typedef VECTOR(struct value_type) type_list;
struct type_sets;

/* The `types` lines, for other lines that name their sets. */
ircost_status catalogue_open_sets(struct catalogue *catalogue, const struct target *target,
                                  struct type_sets **sets, ircost_error *error);
/* Adds the types of the set at the cursor. */
ircost_status catalogue_read_types(struct type_sets *sets, struct scanner *scanner,
                                   type_list *list);

/* NULL if there is none. */
const struct ir_template *catalogue_template(const struct catalogue *catalogue, const char *name);

/* "{a,b}x" becomes "ax" and "bx"; several groups multiply. */
ircost_status expand_braces(struct arena *arena, const char *text, struct position at,
                            word_list *expansions, ircost_error *error);

/* The files of targets/catalogue and targets/timings. */
extern const struct embedded_file calibration_files[];

#endif
