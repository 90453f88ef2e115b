/* What the files behind cover_vector() share. Each cover_ function that returns false has changed
 * nothing. */
#ifndef IRCOST_MODEL_COVER_VECTOR_PARTS_H
#define IRCOST_MODEL_COVER_VECTOR_PARTS_H

#include "model/lower/lowering.h"

enum { MOST_REGISTER_LANES = 256 };

static inline bool is_extension(const struct ir_function *function, ir_ref value)
{
    return ir_op(function, value) == OP_ZEXT || ir_op(function, value) == OP_SEXT;
}

/* A whole register of the type's lanes; no type if they are not held in vector registers. */
struct value_type whole_register(const struct model *model, struct value_type type);

/* Charges a shuffle whose widest register is of `type`, and returns its latency. */
int64_t charge_kind(struct lowering *lowering, ir_ref insn, enum idiom kind,
                    struct value_type type);
void cover_shuffle(struct lowering *lowering, ir_ref insn);

bool cover_record_load(struct lowering *lowering, ir_ref load);
bool cover_record_store(struct lowering *lowering, ir_ref store);
/* A shuffle that takes a field from such a load. */
bool cover_field(struct lowering *lowering, ir_ref shuffle);
bool cover_shuffled_load(struct lowering *lowering, ir_ref load);
bool cover_long_access(struct lowering *lowering, ir_ref access);
/* Loads or stores a vector in registers and then in smaller pieces. Returns the chief row. */
const struct row *charge_pieces(struct lowering *lowering, ir_ref insn, operation op,
                                struct value_type type);

/* Charges an operation `times` over, and returns the latency of one. */
int64_t charge_times(struct lowering *lowering, ir_ref insn, struct request request,
                     uint32_t times);
/* The same for terms, whose leaves are constants and what some_register() gives. */
void charge_terms(struct lowering *lowering, ir_ref insn, ir_ref root, uint32_t times);
ir_ref some_register(struct lowering *lowering, ir_ref insn, struct value_type type);
/* Moves every lane of a vector out of its registers, or into them. Returns the latency. */
int64_t charge_extracts(struct lowering *lowering, ir_ref insn, struct value_type type);
int64_t charge_inserts(struct lowering *lowering, ir_ref insn, struct value_type type);
/* Accesses to so many neighbouring scalars. Returns the chief row, or NULL. */
const struct row *charge_lane_accesses(struct lowering *lowering, ir_ref insn, enum access access,
                                       struct value_type lane, uint32_t count);

/* Gathers a mask into the bits of an integer, and returns the latency. */
int64_t charge_mask_bits(struct lowering *lowering, ir_ref insn, ir_ref mask);
bool cover_mask_cast(struct lowering *lowering, ir_ref cast);
/* Gives a comparison the cheaper of its predicate and the opposite, if its users take either. */
void choose_predicate(struct lowering *lowering, ir_ref compare);
bool cover_vector_select(struct lowering *lowering, ir_ref select);

/* Of a sum, a difference, a product, a truncation or a zero extension. */
bool cover_widening(struct lowering *lowering, ir_ref insn);

bool cover_upper_lane(struct lowering *lowering, ir_ref extract);
/* Of a store that takes a lane straight from its half. */
bool cover_lane_store(struct lowering *lowering, ir_ref store);

bool cover_masked_access(struct lowering *lowering, ir_ref access);
bool cover_conditional_store(struct lowering *lowering, ir_ref store);
bool cover_variable_lane(struct lowering *lowering, ir_ref insn);
bool cover_reduction(struct lowering *lowering, ir_ref insn);

#endif
