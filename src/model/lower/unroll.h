/* Vector operations that the back end does one lane at a time: all of them where no register holds
 * the type, and otherwise those that the instruction set lacks. Such a node takes the type of one
 * lane and a number of `copies`, so that the scalar patterns price it. */
#ifndef IRCOST_MODEL_LOWER_UNROLL_H
#define IRCOST_MODEL_LOWER_UNROLL_H

#include "model/lower/lowering.h"

/* Runs when every node is described, and before any is folded. */
void unroll_vectors(struct lowering *lowering);

/* Whether each lane of a vector has scalar registers of its own. */
bool is_scalarized(const struct model *model, struct value_type type);

/* How many integer registers a lane takes, where it is kept in several; else 1. */
uint32_t words_of_lane(const struct model *model, struct value_type lane);

/* A vector of odd length that fits no one register is returned lane by lane; or, if there are too
 * few registers for that, through a pointer that the caller gives. */
bool is_returned_in_lanes(const struct lowering *lowering, struct value_type type);
bool is_returned_in_memory(const struct lowering *lowering, struct value_type type);

/* Whether the value's lanes come out of their maker one by one, in scalar registers. */
bool comes_in_lanes(const struct lowering *lowering, ir_ref value);
/* Whether the instruction reads its vector operands so. */
bool reads_lanes(const struct lowering *lowering, ir_ref insn);

/* The row for one register of an ldexp on vectors; or NULL. */
const struct row *ldexp_row(const struct model *model, struct value_type type);

/* A load or store that only copies: to or from the stack slot of a variable lane; or through a
 * shuffle, from memory to memory. */
bool only_visits_the_stack(const struct lowering *lowering, ir_ref access);
bool only_shuffled(const struct lowering *lowering, ir_ref access);

/* Nothing else can touch the slot of a variable lane, so a back end that is short of registers
 * stores each lane there before it loads the next. Whether `value` is a step on that way. */
bool streams_to_slot(const struct lowering *lowering, ir_ref value);

/* An extractelement or insertelement whose lane is not a constant. */
bool takes_variable_lane(const struct lowering *lowering, ir_ref insn);

#endif
