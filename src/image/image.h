/* Several units, linked: which definition each name stands for, what the entries reach, and who
 * may call whom.
 *
 * The files are taken to be the whole program, as far as pointers go: an indirect call reaches the
 * functions of its type whose address some kept symbol holds. A table of interrupt vectors does not
 * count for that, or every callback would seem to call main. */
#ifndef IRCOST_IMAGE_IMAGE_H
#define IRCOST_IMAGE_IMAGE_H

#include "image/unit.h"
#include "support/text.h"

#define NO_NODE UINT32_MAX

typedef VECTOR(uint32_t) node_numbers;

enum given_measure { GIVEN_STACK, GIVEN_FLASH, GIVEN_RAM, GIVEN_MEASURES };

/* What the user says of the program. Each name is a symbol or a demangled name, and "*" in it
 * stands for any text. */
struct image_facts {
    /* For worst-case bounds: how often a loop may go back to its start each time that it is
     * entered, or the cycles of a function. A loop is named by its line, or by its function. */
    VECTOR(struct given_time {
        const char *text;   /* as it was typed */
        const char *name;   /* of a function, or the end of a file's path */
        const char *header; /* of one of the function's loops; or NULL */
        uint32_t line;      /* in that file; or 0 */
        bool is_loop;
        int64_t amount; /* thousandths */
    })
    times;
    bool calls_by_type; /* for bounds too, which do not take that for granted */
    word_list entries;
    VECTOR(struct named_handler {
        const char *name;
        int64_t priority; /* -1 if it is not given */
    })
    handlers;
    VECTOR(struct named_callees {
        const char *caller;
        word_list callees; /* of its indirect calls */
    })
    calls;
    VECTOR(struct given_size {
        const char *name;
        enum given_measure measure;
        int64_t bytes;
    })
    sizes;
};

/* There is one for each symbol of each unit, in their order. */
struct node {
    const struct symbol *symbol;
    const struct unit *unit;
    uint32_t first;    /* the node of that unit's first symbol */
    uint32_t resolved; /* that references to it reach: itself, or another of its name */
    uint32_t rival;    /* the next definition of its name that is as strong; or NO_NODE */
    bool kept;         /* without entries, all are that no other definition replaces */
    bool is_entry, is_handler;
    bool is_called; /* directly, or by the user's word */
    bool is_taken;  /* by a pointer */
    bool names_callees;
    uint32_t wrapper_stack; /* that a library's routine may take before it calls this one */
    int32_t priority;       /* of a handler; -1 if it is not known */
    const int64_t *given;   /* by measure, each -1 unless it is given; or NULL */
    /* Those that the user names for a function, or that an indirect call may reach. */
    VECTOR(uint32_t) callees;
};

struct image {
    struct arena *arena;
    const char *target;
    VECTOR(const struct unit *) units;
    uint32_t node_count;
    struct node *nodes;
    bool has_entries; /* the user has named some, so what they do not reach is dropped */
    uint32_t interrupt_entry, plain_interrupt_entry; /* the largest of the units' */
    bool uses_floats;                                /* or may, in code that is not here */
    bool partial;                                    /* some unit is */
    const char *contested; /* with entries, a name that two files define; or NULL */
    const char *unmatched; /* the first name among the facts that nothing has; or NULL */
};

/* Of the units in that column. They must not move while it lives. */
struct image *link_image(struct arena *arena, const unit_list *units, uint32_t column,
                         const struct image_facts *facts);

/* If `contested`: that the totals may be those of several programs, and what to do. */
const char *contest_advice(const struct image *image);

/* The function or variable behind any aliases. */
uint32_t behind_aliases(const struct image *image, uint32_t at);

bool name_matches(struct arena *scratch, const char *pattern, const char *symbol);

static inline uint32_t referent(const struct image *image, const struct node *from, uint32_t which)
{
    return image->nodes[from->first + from->symbol->references[which].to].resolved;
}

/* -1 unless the user has given it. */
static inline int64_t given(const struct node *node, enum given_measure measure)
{
    return node->given ? node->given[measure] : -1;
}

#endif
