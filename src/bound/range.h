/* Sets of integers as strided arcs: low, low + stride and so on up to low + span, modulo 2^bits. An
 * arc may pass through zero or the sign's boundary, so one form serves both readings. Every
 * operation gives a superset of its true results. */
#ifndef IRCOST_BOUND_RANGE_H
#define IRCOST_BOUND_RANGE_H

#include "ir/ir.h"

struct range {
    uint64_t low, span;
    uint64_t stride; /* divides the span, and is 0 if that is */
    uint32_t bits;   /* from 1 to 64 */
};

static inline uint64_t mask_of(uint32_t bits)
{
    return zero_extend(-1, bits);
}

static inline struct range range_exact(uint32_t bits, uint64_t value)
{
    return (struct range){value & mask_of(bits), 0, 0, bits};
}

static inline struct range range_any(uint32_t bits)
{
    return (struct range){0, mask_of(bits), 1, bits};
}

/* Up from `low` to `high`, round through zero if need be. */
struct range range_between(uint32_t bits, uint64_t low, uint64_t high);
/* A superset that does not pass through zero, so that `low` is its least. */
struct range range_unsigned(struct range range);
uint64_t range_most(struct range range);
int64_t range_least_signed(struct range range);
int64_t range_most_signed(struct range range);

struct range range_join(struct range a, struct range b);
/* Keeps the values that stand so to some value of `other`. False if none does. */
bool range_narrow(struct range *range, enum variant predicate, struct range other);
/* Keeps those that leave this residue, if it can show that. The modulus is a power of two that is
 * less than 2^bits. False if none does. */
bool range_keep_residue(struct range *range, uint64_t residue, uint64_t modulus);

struct range range_add(struct range a, struct range b);
struct range range_negate(struct range range);
struct range range_scale(struct range range, int64_t by);
/* By OP_TRUNC, OP_ZEXT or OP_SEXT; any of them truncates to fewer bits. */
struct range range_cast(enum opcode op, struct range range, uint32_t bits);
/* Any value, for an operation that it does not know. One of one operand ignores `b`. A division by
 * zero is taken not to happen. */
struct range range_operate(enum opcode op, struct range a, struct range b);

#endif
