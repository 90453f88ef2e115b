/* A probe: one shape with every type and constant settled, from which one function of IR is made.
 * Probes are small values, which the survey copies and alters to ask about a pattern's parts. */
#ifndef IRCOST_CALIBRATE_CATALOGUE_PROBE_H
#define IRCOST_CALIBRATE_CATALOGUE_PROBE_H

#include "calibrate/catalogue/catalogue.h"

struct probe_term {
    struct shape_node node;
    char role;                /* in its parent's signature; 'T' at the root */
    struct value_type priced; /* T of its own signature */
    struct value_type result; /* the integer of its width for a pointer */
};

struct probe {
    const struct ir_template *function; /* if set, the whole probe; the root then gives only T */
    struct probe_term terms[SHAPE_MAX_NODES]; /* in preorder */
    struct value_type second;
    int64_t imm, constant;
    uint8_t size_level;
    uint16_t mode;
    bool operands_live; /* they are used again afterwards */
};

struct probe probe_of_shape(const struct shape *shape, struct value_type type,
                            struct value_type second, uint32_t pointer_bits);
struct probe probe_of_function(const struct ir_template *function, struct value_type type,
                               int64_t imm);
/* An operation or idiom on values alone. */
struct probe probe_of_operation(struct shape_node root, struct value_type type,
                                uint32_t pointer_bits);
/* The term's own operation, with a value in place of each operation below it. */
struct probe probe_of_part(const struct probe *whole, unsigned term);
/* The two probes that a cut above the term leaves: what it heads, and the rest with a value there.
 */
struct probe probe_below_cut(const struct probe *whole, unsigned term);
struct probe probe_above_cut(const struct probe *whole, unsigned term);
/* With one more value in place of every leaf of this kind. */
struct probe probe_with_value_for(const struct probe *probe, enum shape_node_kind kind);

static inline unsigned probe_term_count(const struct probe *probe)
{
    return probe->terms[0].node.size;
}

/* Whether it is one operation, on leaves alone. */
static inline bool probe_is_lone(const struct probe *probe)
{
    return probe_term_count(probe) == probe->terms[0].node.child_count + 1U;
}

/* The first term of this kind, or NULL. */
const struct probe_term *probe_find_term(const struct probe *probe, enum shape_node_kind kind);
/* Equal for probes that make the same IR in the same mode. */
uint64_t probe_key(const struct probe *probe);

static inline struct value_type mask_type(struct value_type type)
{
    return (struct value_type){1, type.lanes, SCALAR_INTEGER, type.scalable};
}

static inline bool is_vector_mask(struct value_type type)
{
    return type.lanes && type.bits == 1;
}

/* The vector of integers in which the probe holds masks of this type. */
struct value_type probe_mask_carrier(const struct probe *probe, struct value_type mask);

#endif
