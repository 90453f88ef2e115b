/* A loaded target: what one processor's operations cost, and the facts about it that the model
 * needs. Threads may share it: its answers never change once it is loaded. Times are in thousandths
 * of a cycle. */
#ifndef IRCOST_TARGET_TARGET_H
#define IRCOST_TARGET_TARGET_H

#include "support/map.h"
#include "target/core.h"
#include "target/immediate.h"
#include "target/routine/routine_time.h"
#include "target/shape.h"

#include <stdatomic.h>

enum { TARGET_MAX_PORTS = 64, TARGET_MAX_SPACES = 16 };
#define NO_SHAPE UINT32_MAX
#define NO_WORST UINT32_MAX

/* How much a function cares for size. A row for one level serves the higher ones too. */
enum size_level { SIZE_NORMAL, SIZE_OPTSIZE, SIZE_MINSIZE };

struct port_use {
    uint64_t ports; /* any one of these, as bits, is busy... */
    uint32_t time;  /* ...for this long */
};

struct code_size {
    uint16_t insns, bytes;
};

/* What a row of an intrinsic does beside: the work of the result's one user. */
enum call_user {
    USER_ANY,
    USER_ADD,
    USER_SUB,      /* that subtracts the result */
    USER_ZEXT,     /* to twice the width */
    USER_ADD_ZEXT, /* the sum of that and another value */
    USER_CONCAT,   /* the result is the upper half of a vector */
    USER_BRANCH,   /* the test for zero, without the branch */
    CALL_USERS
};

enum { CALL_MAX_ARGUMENTS = 16 };

/* Of a row that a callee's name selects. The sets have a bit for each argument. */
struct call_form {
    uint16_t holds; /* constants inside the instruction, which are not among the row's values */
    uint16_t loads; /* one of these is a load, which the row includes */
    uint16_t highs; /* together they may be the upper halves of vectors, at no cost */
    uint16_t lanes; /* each may repeat one lane of a vector, likewise */
    uint8_t user;
    uint8_t value_count; /* that have a latency of their own */
};

struct row {
    /* What a search reads comes first, and so shares a line of the cache. */
    const struct row *next;       /* with the same shape and types, tried after this one */
    struct immediate_guard guard; /* admits everything where the shape has no imm */
    uint8_t size_level;
    uint8_t source; /* ircost_source; IRCOST_NO_LOWERING rows have no numbers */
    uint8_t calls;  /* library calls among the instructions; the times then include their bodies */
    uint8_t port_use_count;
    uint16_t multiplies; /* instructions that a slow multiplier holds up, those of its calls too */
    struct value_type type, second; /* T, and U where the shape has one */
    uint32_t shape;                 /* NO_SHAPE for a callee's */
    struct call_form form;
    const char *callee; /* see callee.h; or NULL */
    /* Where the operands die. With calls, it has the calls and not the moves around them. */
    struct code_size size;
    struct code_size setup; /* more, which a loop hoists: constants built or loaded, inline pools */
    struct code_size keep;  /* more, when every operand lives on: a copy, or a longer encoding */
    uint16_t uops;
    uint32_t latency, throughput;
    uint32_t value_latency[SHAPE_MAX_VALUES]; /* from each value of the shape, as a chain runs */
    uint32_t writeback;  /* in order: from the last instruction's issue; 0 if it is `latency` */
    uint32_t worst;      /* the most that it holds a serial core: 0 if unstated, or NO_WORST */
    uint32_t setup_time; /* 0 if that is an issue slot for each instruction */
    const struct port_use *port_uses;
    const char *file;
    uint32_t line;
};

enum register_class { REGISTER_INTEGER, REGISTER_FLOAT, REGISTER_VECTOR, REGISTER_CLASSES };

struct register_file {
    uint32_t count;     /* that the allocator may use; 0 if the class does not exist */
    uint32_t bits;      /* of the widest that the back end prefers */
    uint32_t saved;     /* how many keep their value across a call */
    uint32_t arguments; /* how many pass arguments */
};

/* Which rating of a loop's induction variables is compared first. */
enum induction_order { ORDER_REGISTERS, ORDER_INSTRUCTIONS, ORDER_CYCLES };

enum habit {
#define HABIT(id, ...) HABIT_##id,
#include "target/habit.def"
#undef HABIT
    HABIT_COUNT
};

enum tendency {
#define TENDENCY(id, name) TENDENCY_##id,
#include "target/tendency.def"
#undef TENDENCY
    TENDENCY_COUNT
};

enum threshold {
#define THRESHOLD(id, ...) THRESHOLD_##id,
#include "target/threshold.def"
#undef THRESHOLD
    THRESHOLD_COUNT
};

#define THRESHOLD_OFF UINT32_MAX /* the decision is taken only when it is asked for */

enum plugin_decision {
#define PLUGIN_DECISION(id, name) PLUGIN_##id,
#include "target/plugin_decision.def"
#undef PLUGIN_DECISION
    PLUGIN_DECISION_COUNT
};

struct plugin_decisions {
    bool stated;
    uint32_t set; /* a bit for each enum plugin_decision */
};

struct habit_rate {
    bool stated;
    int32_t insns, bytes; /* thousandths, for each occasion */
};

struct address_space {
    const char *name; /* NULL if the target does not describe it */
    bool per_lane;    /* one address may hold a different value for each lane */
    uint32_t latency; /* of a load; 0 if the rows give it */
};

/* Which code a target is for. No field is NULL. */
struct target_identity {
    const char *name, *description;
    const char *triple, *cpu;
    const char *features; /* that were asked for beyond the processor's own: "+avx2,-bmi" */
    const char *enabled;  /* every feature that is on, with spaces between: "avx avx2" */
    const char *accepts;  /* architectures of the triples whose IR it takes, with spaces between */
    const char *aliases;  /* other values of target-cpu that it stands for, likewise */
    bool baseline;        /* for functions that name no processor */
};

enum { COMMON_INTEGERS = 4 }; /* i8, i16, i32 and i64 */

/* Its place among those, or COMMON_INTEGERS for any other type. */
static inline unsigned common_integer_place(struct value_type type)
{
    unsigned place = (unsigned)__builtin_ctz(type.bits >> 3 | 1U << COMMON_INTEGERS);
    return same_type(type, integer_type(8U << place)) ? place : COMMON_INTEGERS;
}

struct shape_rows {
    const struct row *on_integers[COMMON_INTEGERS]; /* with no U; a short cut past `first_rows` */
    uint32_t count;
    const struct row *rows;
    struct map first_rows; /* by row_key() */
};

struct draft;

struct target {
    struct target_identity identity;
    const char *name;          /* identity.name */
    const char *inherited_cpu; /* of the nearest target above it that names one; or NULL */
    uint32_t pointer_bits;

    uint32_t issue_width; /* micro-ops a cycle */
    bool in_order;
    uint32_t window;                 /* micro-ops in flight, when out of order */
    uint32_t store_forward;          /* from a store's data to the result of a load that reads it */
    uint32_t variable_multiply_bits; /* the time of a product this wide depends on its operands */
    uint32_t loop_branch;            /* what its branch back adds to each iteration of a loop */
    uint32_t port_count;
    const char *port_names[TARGET_MAX_PORTS];
    struct core_value core[CORE_FACTS]; /* read them with core_fact() */
    VECTOR(struct routine_time) routines;

    struct register_file registers[REGISTER_CLASSES]; /* vectors overlay floats where both exist */
    /* Integer registers of each kind that short encodings reach; 0 if all are alike. */
    uint32_t short_scratch_registers, short_saved_registers;
    bool result_in_first_argument; /* an integer result comes back in that register */
    /* Bits of a scalable register on this processor, and for each unit of vscale; else both 0. */
    uint32_t vector_length, vscale_bits;
    uint32_t legal_type_count;
    const struct value_type *legal_types; /* those that one register holds as they are */

    uint32_t shortest_insn, longest_insn; /* bytes */
    uint32_t branch_reach, jump_reach;    /* bytes that the shortest forms span */
    uint32_t loop_align;                  /* bytes; 0 if loops are not aligned */
    uint32_t loop_align_limit;            /* the most padding that is spent on it */
    uint32_t jump_table_cases;            /* the fewest that get a table; 0 if none ever do */
    uint32_t jump_table_entry;            /* bytes inside the function; 0 if tables lie elsewhere */
    enum induction_order induction_order;
    uint64_t tendencies; /* a bit for each enum tendency */

    uint32_t thresholds[THRESHOLD_COUNT][2]; /* thousandths; for speed, and for size */
    struct plugin_decisions plugin[2];       /* likewise */
    uint32_t free_immediate_bits; /* a signed constant this wide is never worth sharing */

    uint32_t wave_lanes; /* threads that run in step on a GPU; 0 on other processors */
    struct address_space spaces[TARGET_MAX_SPACES];
    /* Patterns for intrinsics whose results differ between lanes, or agree, whatever their
     * operands. */
    const char *divergent_intrinsics, *uniform_intrinsics;

    struct habit_rate habits[HABIT_COUNT];

    uint32_t shape_count;
    const struct shape *shapes;
    /* For each shape. A shipped target reads a shape's rows when they are first asked for, since a
     * run needs few of them; use target_shape_rows(). */
    _Atomic(const struct shape_rows *) *shape_rows;
    struct draft *draft;
};

static inline bool target_has_legal_type(const struct target *target, struct value_type type)
{
    for (uint32_t i = 0; i < target->legal_type_count; i++)
        if (same_type(target->legal_types[i], type))
            return true;
    return false;
}

static inline uint32_t target_vscale(const struct target *target)
{
    return target->vscale_bits && target->vector_length > target->vscale_bits
               ? target->vector_length / target->vscale_bits
               : 1;
}

static inline uint64_t row_key(struct value_type type, struct value_type second)
{
    return hash_mix(hash_mix(1, type_key(type)), type_key(second));
}

static inline const char *row_subject(const struct target *target, const struct row *row)
{
    return row->callee ? row->callee : target->shapes[row->shape].text;
}

/* Equal for one row, and the same in every run. */
static inline uint64_t row_identity(const struct row *row)
{
    return hash_mix(row_key(row->type, row->second), (uint64_t)row->shape << 32 | row->line);
}

/* Its memory was set aside at loading. Should the rows not read even so, the answer has none. */
const struct shape_rows *target_read_shape_rows(const struct target *target, uint32_t shape);

static inline const struct shape_rows *target_shape_rows(const struct target *target,
                                                         uint32_t shape)
{
    const struct shape_rows *rows =
        atomic_load_explicit(&target->shape_rows[shape], memory_order_acquire);
    return rows ? rows : target_read_shape_rows(target, shape);
}

/* IRCOST_NO_MEMORY if some rows have failed to read. */
ircost_status target_status(const struct target *target, ircost_error *error);
uint32_t target_row_count(const struct target *target);

/* Stands for rows that could not be read. Its source is IRCOST_UNKNOWN. */
extern const struct row unread_row;

/* The rows for exactly this shape and these types, linked by `next`, of which the first that fits
 * applies; or NULL. `second` is no type where the shape has no U. */
static inline const struct row *target_rows(const struct target *target, uint32_t shape,
                                            struct value_type type, struct value_type second)
{
    if (shape == NO_SHAPE)
        return NULL;
    const struct shape_rows *rows = target_shape_rows(target, shape);
    unsigned place = common_integer_place(type);
    if (place < COMMON_INTEGERS && !second.kind && rows->on_integers[place])
        return rows->on_integers[place];
    uint32_t first = map_get(&rows->first_rows, row_key(type, second));
    if (first != MAP_ABSENT)
        return &rows->rows[first];
    return rows->rows ? NULL : &unread_row;
}

static inline bool target_tends(const struct target *target, enum tendency tendency)
{
    return target->tendencies >> tendency & 1;
}

/* `immediate` is NULL where the shape has no imm. */
static inline const struct row *first_fitting_row(const struct row *row, const int64_t *immediate,
                                                  enum size_level level)
{
    while (row && (row->size_level > level ||
                   (immediate && !guard_admits(&row->guard, *immediate, row->type))))
        row = row->next;
    return row;
}

#endif
