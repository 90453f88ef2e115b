/* Addresses, judged by the access that uses them. An access takes in as much of the GEPs behind
 * its pointer as one legal mode holds; a GEP is then free only if no user needs it whole. */
#ifndef IRCOST_MODEL_COVER_MEMORY_ADDRESS_H
#define IRCOST_MODEL_COVER_MEMORY_ADDRESS_H

#include "model/lower/lowering.h"

struct chosen_address {
    struct address address; /* its index may be a term */
    const struct row *row;  /* of a plain access in this mode; NULL if the type has no rows */
    const struct row *bare; /* of one through a register alone */
    int64_t far_offset;     /* what must be added to the base first, since no mode reaches so far */
    bool base_lacks_offset; /* the base is a GEP, less its constant part */
};

/* Of a load or a store. */
static inline enum access access_kind(const struct node *node)
{
    return node->what == OP_STORE ? ACCESS_STORE : ACCESS_LOAD;
}

/* For an access to `type`, or to its first part if that spans registers. Marks what is folded. */
struct chosen_address choose_address(struct lowering *lowering, ir_ref owner, enum access access,
                                     struct value_type type, ir_ref pointer, bool may_index);
/* The same for a load or store, whose address induction may have chosen already. */
struct chosen_address address_of_access(struct lowering *lowering, ir_ref owner, ir_ref access);
/* Records the registers that the address reads, and what must be built to reach a global. */
void use_address(struct lowering *lowering, ir_ref owner, const struct chosen_address *chosen,
                 uint32_t latency);
/* Charges what the mode adds to `row`, which was priced with a bare pointer, and uses it. */
void add_address(struct lowering *lowering, ir_ref owner, const struct chosen_address *chosen,
                 const struct row *row, uint32_t latency);
/* Both steps, for an access inside a pattern. */
void fold_address(struct lowering *lowering, ir_ref owner, ir_ref access, const struct row *row,
                  uint32_t latency);

/* The zero register is none of the short ones, but a store to the frame has a short form for all.
 */
static inline bool stores_any_register(const struct model *model,
                                       const struct chosen_address *chosen)
{
    return model->has_zero_register && chosen->row && chosen->address.mode.base == BASE_FRAME;
}

/* The pointer behind any GEPs of constant offset, which are added to *offset. */
ir_ref split_offset(const struct lowering *lowering, ir_ref pointer, int64_t *offset);

/* A term for index * scale, as wide as `type`. */
ir_ref scaled_index(struct lowering *lowering, ir_ref owner, struct value_type type, ir_ref index,
                    int64_t scale);

#endif
