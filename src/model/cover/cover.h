/* The cover: the parts that price one kind of instruction each, and what they share.
 * Every cover_ function charges the instruction, records its inputs and returns its rule. */
#ifndef IRCOST_MODEL_COVER_COVER_H
#define IRCOST_MODEL_COVER_COVER_H

#include "model/cover/match.h"

/* An input's latency has 32 bits. */
static inline uint32_t add_latency(uint32_t a, int64_t b)
{
    return (uint32_t)MIN(saturating_add(a, b), INT32_MAX);
}

/* Prices an operation, or a term, by a pattern or else alone, and charges it to `owner`. `after` is
 * the latency from its result to the owner's. Returns whether it took in other instructions. */
bool cover_operation(struct lowering *lowering, ir_ref owner, ir_ref node, uint32_t after);
/* The same with no pattern. */
void cover_alone(struct lowering *lowering, ir_ref owner, ir_ref value, uint32_t after);
void apply_match(struct lowering *lowering, ir_ref owner, ir_ref root, const struct match *match,
                 uint32_t after);
/* Reads an operand: a term is covered, and anything else is an input. */
void use_operand(struct lowering *lowering, ir_ref owner, ir_ref value, uint32_t latency);

/* Notes that `owner` does the work of `insn`. Accepts constants, terms and IR_NONE. */
static inline void absorb(struct lowering *lowering, ir_ref owner, ir_ref insn)
{
    if (!ir_is_constant(insn) && !is_term(lowering, insn) && !lowering->nodes[insn].settled)
        lowering->analysis->insns[insn].folded_into = owner;
}

/* Whether `value` is such an operation, still to be priced, that only `user` reads beside it. */
static inline bool is_sole_operand(const struct lowering *lowering, ir_ref user, ir_ref value,
                                   operation what)
{
    return !ir_is_constant(value) && lowering->nodes[value].what == what &&
           !lowering->nodes[value].settled && lowering->nodes[value].same_as == IR_NONE &&
           lowering->nodes[value].block == lowering->nodes[user].block &&
           flow_user_count(lowering->flow, value) == 1;
}

ircost_cost cost_beyond(const struct row *whole, ircost_cost part);
/* Charges `whole` less `part`, which another instruction pays for. */
void charge_difference(struct lowering *lowering, ir_ref insn, const struct row *whole,
                       ircost_cost part, uint32_t times);

/* For an instruction that needs nothing but cover_operation(). */
enum cost_rule cover_by_rows(struct lowering *lowering, ir_ref insn);
/* For an instruction that is free and hands on its first `count` operands. */
enum cost_rule pass_through(struct lowering *lowering, ir_ref insn, uint32_t count);
enum cost_rule cover_extension(struct lowering *lowering, ir_ref insn);
enum cost_rule cover_truncation(struct lowering *lowering, ir_ref insn);
enum cost_rule cover_select(struct lowering *lowering, ir_ref insn);
enum cost_rule cover_overflow(struct lowering *lowering, ir_ref insn);
enum cost_rule cover_gep(struct lowering *lowering, ir_ref gep);
enum cost_rule cover_division(struct lowering *lowering, ir_ref insn);
/* Whether a long bswap only changes the order in which a store takes single bytes. */
bool swaps_for_nothing(const struct lowering *lowering, ir_ref swap);
enum cost_rule cover_access(struct lowering *lowering, ir_ref access);
enum cost_rule cover_prefetch(struct lowering *lowering, ir_ref insn);
enum cost_rule cover_memory_intrinsic(struct lowering *lowering, ir_ref insn);
enum cost_rule cover_branch(struct lowering *lowering, ir_ref branch);
enum cost_rule cover_switch(struct lowering *lowering, ir_ref insn);
enum cost_rule cover_call(struct lowering *lowering, ir_ref call);
enum cost_rule cover_return(struct lowering *lowering, ir_ref insn);
/* These return false if the instruction is still to be priced. */
bool cover_byte_loads(struct lowering *lowering, ir_ref root);
bool cover_byte_stores(struct lowering *lowering, ir_ref last);
bool cover_wide_arithmetic(struct lowering *lowering, ir_ref insn);
bool cover_constant_sum(struct lowering *lowering, ir_ref add);
bool cover_folded_lanes(struct lowering *lowering, ir_ref insn);
bool cover_double_word(struct lowering *lowering, ir_ref insn);
bool cover_select_on_flags(struct lowering *lowering, ir_ref select, ir_ref condition);
bool cover_half_product(struct lowering *lowering, ir_ref insn);
bool cover_library_call(struct lowering *lowering, ir_ref call);
/* Reads the operands of an instruction that has turned out to be a call. */
void use_arguments(struct lowering *lowering, ir_ref call, uint32_t count, uint32_t latency);

/* The row for a memcpy, memmove or memset that needs no call; or NULL. */
const struct row *inline_copy_row(const struct lowering *lowering, ir_ref insn);
/* The request that prices a node alone. */
struct request plain_request(const struct lowering *lowering, ir_ref node);

/* Whether nothing between two loads, or two stores, keeps them from becoming one instruction. */
bool can_pair(const struct lowering *lowering, ir_ref one, ir_ref other);
/* Charges the plain loads and stores, which cover_access() has put off until it knows the pairs. */
void charge_accesses(struct lowering *lowering);

/* The passes, in the order that they run. */
void find_tail_calls(struct lowering *lowering);
void cover_function(struct lowering *lowering);

#endif
