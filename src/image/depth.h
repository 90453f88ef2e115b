/* How deep the stack gets: beneath each function, and in the whole program with its interrupts. A
 * chain is the deepest that the calls allow, whether or not some input takes it. Sizes are bytes.
 */
#ifndef IRCOST_IMAGE_DEPTH_H
#define IRCOST_IMAGE_DEPTH_H

#include "image/image.h"

/* Which figures to go by. The last three take the back end's where there are any, and the last two
 * lean one way in all that is uncertain, so that the truth lies between them. */
enum figures { FIGURES_PREDICTED, FIGURES_BEST, FIGURES_LEAST, FIGURES_MOST };

/* Why a depth is only a lower bound. */
enum shortfall {
    SHORT_OF_NOTHING,
    SHORT_OF_RECURSION,
    SHORT_OF_ALLOCA,
    SHORT_OF_ASSEMBLY,
    SHORT_OF_CALLEE,
    SHORT_OF_POINTER
};

struct depth {
    int64_t bytes;  /* its frame and the deepest chain beneath it, without an interrupt's entry */
    uint32_t next;  /* that chain's next node; or NO_NODE */
    uint32_t cause; /* the node at which it falls short */
    uint8_t shortfall;
    bool by_tail_call; /* to `next`, so that its own frame has gone by then */
};

struct depths {
    const struct image *image;
    enum figures figures;
    struct depth *of; /* each node */
    /* The whole program: its deepest entry, and the handlers that can be under way above it. */
    struct depth whole;
    VECTOR(uint32_t) nested;
    bool guesses_nesting; /* some of those have no priority */
    bool has_estimates;   /* the model's frames, where the back end's were wanted */
};

const struct depths *find_depths(const struct image *image, enum figures figures);

/* A function's own, or a library routine's with its callees; else 0. */
int64_t frame_of(const struct depths *depths, uint32_t node);
/* What the processor pushes before the node runs; 0 unless it is a handler. */
int64_t entry_bytes(const struct depths *depths, uint32_t node);
/* With those. */
int64_t depth_of(const struct depths *depths, uint32_t node);
/* The next function in the node's chain, past aliases and pointers; or NO_NODE. */
uint32_t deepest_callee(const struct depths *depths, uint32_t node, bool *indirect);
/* Such as "walk is recursive"; NULL if the depth is no lower bound. */
const char *shortfall_text(struct arena *arena, const struct depths *depths,
                           const struct depth *depth);
/* The same, and the option that would settle it. */
const char *shortfall_advice(struct arena *arena, const struct depths *depths,
                             const struct depth *depth);

enum link_kind {
    LINK_FRAME,
    LINK_GIVEN,   /* the user gave its depth, with its callees' */
    LINK_UNKNOWN, /* it has no code here */
    LINK_JUMPS,   /* its frame has gone before the next is made */
    LINK_REST     /* it stands for the end of a long chain */
};

struct chain_link {
    uint32_t node;
    enum link_kind kind;
    bool indirect; /* it is called through a pointer */
    int64_t bytes; /* that it adds to the depth */
};

typedef VECTOR(struct chain_link) chain_links;

/* The node's deepest chain, without an interrupt's entry. After `most` links, one is the rest. */
chain_links chain_of(struct arena *arena, const struct depths *depths, uint32_t node,
                     uint32_t most);
const char *link_kind_name(enum link_kind kind);
/* Such as "interrupt 36 > on_tick 8 > crc 16". A long one is cut short. */
const char *chain_text(struct arena *arena, const struct depths *depths, uint32_t node);

#endif
