/* A sketch of the back end's register allocator. It tells which values miss the registers that the
 * calling convention wants them in, and which get registers without short encodings. */
#ifndef IRCOST_MODEL_OVERHEAD_ALLOCATION_ALLOCATION_H
#define IRCOST_MODEL_OVERHEAD_ALLOCATION_ALLOCATION_H

#include "model/overhead/liveness.h"

/* Registers of one bank, as bits, in the order that the allocator tries them: those that calls
 * overwrite and then the saved ones, each with the short ones first. */
typedef uint32_t register_set;
enum { MOST_REGISTERS = 32 };

static inline register_set register_run(uint32_t first, uint32_t count)
{
    return first >= MOST_REGISTERS
               ? 0
               : (register_set)(((UINT64_C(1) << MIN(count, 32U)) - 1) << first);
}

static inline register_set lowest(register_set set)
{
    return set & (0U - set);
}

/* Those that calls overwrite. */
static inline uint32_t scratch_count(const struct register_file *file)
{
    return file->count - MIN(file->saved, file->count);
}

/* A place where the calling convention fixes a value's registers: a parameter, an argument or a
 * result. */
struct transfer {
    ir_ref value;
    ir_ref at;           /* the call or the return; the value itself if it arrives */
    register_set wanted; /* none, if the place only bars some */
    register_set barred; /* those that are filled before it, or emptied after it */
};

/* A parameter or an argument on the stack, which passes through any register. */
struct stacked_value {
    ir_ref value, at;    /* as in a transfer; the value may be one that is_rebuilt() */
    register_set barred; /* those that the call's other arguments fill */
    bool paired;         /* one instruction takes it together with a neighbour */
};

struct transfers {
    VECTOR(struct transfer) list;
    VECTOR(struct stacked_value) stacked;
};

struct allocation {
    register_set *held;        /* by each value; none if it is spilled or was not followed */
    register_set *borrowed;    /* by each instruction, for the constants that it reads */
    register_set *added;       /* of each that strength reduction adds */
    register_set *constants;   /* of each shared use */
    register_set *carriers;    /* of each stacked value */
    register_set used, shorts; /* of the integer bank */
};

/* Whether the sketch looks for registers for this value. */
static inline bool is_allocated(const struct live_value *live)
{
    return live->segment_count && live->registers && !live->spilled && !live->is_record;
}

struct allocation allocate_registers(struct lowering *lowering, const struct liveness *liveness,
                                     const struct transfers *transfers);

#endif
