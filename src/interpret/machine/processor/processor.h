/* The meaning of processors' own intrinsics, on known and symbolic values alike. Each is a function
 * that gives one lane of the current call's result, or else does the whole call. */
#ifndef IRCOST_INTERPRET_MACHINE_PROCESSOR_PROCESSOR_H
#define IRCOST_INTERPRET_MACHINE_PROCESSOR_PROCESSOR_H

#include "interpret/machine/execute.h"

struct meaning {
    const char *names; /* patterns, for what follows the family's prefix; NULL ends a table */
    /* The result is cut or zero-extended to the lane. */
    struct value (*lane)(struct machine *machine, uint32_t lane, unsigned detail);
    void (*whole)(struct machine *machine, unsigned detail);
    unsigned detail;
};

extern const struct meaning x86_meanings[], x86_float_meanings[], neon_meanings[];

/* False if the current instruction calls none of them. */
bool execute_processor_intrinsic(struct machine *machine);
/* The same, for those that wait, order memory, or reach the core's own registers. */
bool execute_system_intrinsic(struct machine *machine, const char *name);
/* The current instruction's inline assembly; it ends the path unless that is of the same kind. */
void execute_system_assembly(struct machine *machine);

/* Flags in a detail. Its low byte is an opcode or a number. */
enum {
    LOW_BYTE = 0xff,
    SIGNED = 1 << 8,    /* operands */
    SATURATES = 1 << 9, /* as the operands are signed or not, unless the next is set too */
    TO_UNSIGNED = 1 << 10,
    ROUNDS = 1 << 11,
    OWN_FLAG = 1 << 12, /* from here on, each table has its own */
};

static inline uint32_t lanes_of(const struct machine *machine, uint32_t operand)
{
    return MAX(operand_type(machine, operand).lanes, 1U);
}

/* A scalar serves every lane, and a vector is zero past its end. */
struct value lane_in(struct machine *machine, uint32_t operand, uint32_t lane);
/* The same, extended so far that sums and products of two do not wrap. */
struct value wide_lane_in(struct machine *machine, uint32_t operand, uint32_t lane,
                          unsigned detail);
/* All its bits. */
struct value whole_operand(struct machine *machine, uint32_t operand);
/* Of the vectors from an operand on, end to end; `otherwise` if the index is past `count`. */
struct value lane_at(struct machine *machine, uint32_t operand, uint32_t first, uint32_t count,
                     struct value index, struct value otherwise);
struct value sign_of(struct machine *machine, struct value value);
/* A signed number as a lane of the result, saturated if the detail says so. */
struct value narrowed(struct machine *machine, struct value wide, unsigned detail);
struct value float_constant(struct machine *machine, double number, uint32_t width);
/* An operation of the IR on integers, or on floats, of the first operand's width. */
struct value on_integers(struct machine *machine, unsigned op, struct value a, struct value b);
struct value on_floats(struct machine *machine, unsigned op, struct value a, struct value b);
struct value compare_floats(struct machine *machine, enum variant predicate, struct value a,
                            struct value b);
/* A cast between a float and an integer, or two floats. */
struct value converted(struct machine *machine, unsigned op, struct value value, uint32_t width);
/* Of two polynomials over GF(2); twice as wide as they. */
struct value carryless_product(struct machine *machine, struct value a, struct value b);

/* Meanings that processors share. */
struct value absolute_difference(struct machine *machine, uint32_t lane, unsigned detail);
struct value halved(struct machine *machine, uint32_t lane, unsigned detail);
/* The detail is the reflected polynomial. */
struct value checksum(struct machine *machine, uint32_t lane, unsigned polynomial);

#define CRC_32 0xedb88320U
#define CRC_32C 0x82f63b78U

#endif
