/* What an executor must report of a function, and how the engine's records follow from that.
 *
 * An instruction has an event if it has words in a record, or if a segment or a block ends with it.
 * The words are worked out from plain values of the IR, so an executor knows nothing of records. */
#ifndef IRCOST_TRACE_SCRIPT_H
#define IRCOST_TRACE_SCRIPT_H

#include "timing/code/code.h"

#include <ircost/trace.h>

enum { MOST_NEEDS = 2 * MOST_GATHERED_LANES, NO_NEED = UINT8_MAX };

/* One word of a record. */
struct scripted_word {
    uint8_t kind;     /* enum word_kind */
    uint8_t needs[3]; /* that it is made from, or NO_NEED; an extent's are A, B and N */
    uint8_t bits;     /* of the last of them */
    uint8_t how;      /* the opcode of a choice, or the enum extent */
    int64_t scale;    /* of an index */
};

struct trace_event {
    ircost_event shown;
    uint32_t number; /* among the script's */
    ir_ref insn;
    uint64_t segment;                /* its id; 0 for what a tail call has made needless */
    uint16_t first_word, word_count; /* in that one's record */
    const struct scripted_word *words;
    bool needs_memory, ends_segment;
    bool leaves;           /* it jumps to a return that is needless too */
    bool settles;          /* a segment or a block ends with it */
    struct path_cost cost; /* from after the last event that settled, up to and with itself */
};

static inline bool is_memory(const ircost_need *need)
{
    return need->kind == IRCOST_NEED_STRING || need->kind == IRCOST_NEED_BYTES;
}

/* Start with {.program = program}. */
struct script {
    struct program *program;
    struct timed_program *timed; /* NULL until a function has been scripted */
    VECTOR(const struct trace_event *) events;
    const struct trace_event ***by_global; /* and by instruction; NULL until needed */
};

/* NULL for an instruction that has none. It guards its own allocations, and a failure leaves the
 * program as it was. */
ircost_status script_event(struct script *script, uint32_t global, const void *origin,
                           const struct trace_event **event, ircost_error *error);

#endif
