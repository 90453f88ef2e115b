/* Rehearsals: LLVM's own passes carry hints out on a copy of a function, and the model times the
 * loops that come of it. So a hint is judged by what it really does, against what LLVM would do
 * unasked, and one that LLVM would decline is never given. All of a function's loops are rehearsed
 * at once, each with its own hint. */
#ifndef IRCOST_PLUGIN_LOOPS_REHEARSAL_H
#define IRCOST_PLUGIN_LOOPS_REHEARSAL_H

#include "plugin/session/session.h"

/* A field that is 0 is left to LLVM. */
struct hint {
    uint32_t lanes, copies;
    uint32_t jammed; /* iterations of the outer loop in one of the inner */
};

/* One time round the loop that does most of the work. */
struct outcome {
    uint32_t step;  /* iterations of the original; 0 if the hint failed or the loop is not known */
    uint32_t lanes; /* the fewest of any of its vectors; 1 without */
    int64_t cycles, chain; /* thousandths; the second of its longest dependence */
    int64_t lines;         /* of the cache, that the time before did not touch */
    bool has_branches;
    bool is_chain; /* a dependence sets the cycles, and the processor has room for more */
};

struct rehearsed_loop {
    LLVMValueRef branch, outer_branch; /* back to the headers; the second only to be jammed */
    bool takes_part;
    struct hint hint;
    struct outcome outcome;
};

/* Gives each loop that takes part its outcome. It ends the session's import. */
void rehearse_loops(struct session *session, const struct model *model, LLVMValueRef function,
                    struct rehearsed_loop *loops, uint32_t count);

/* These carry out the hints of the loops that take part, on the function itself. A loop whose
 * step is more than its `unasked` one leaves its last iterations to LLVM's vectorizer. */
void jam_loops(struct session *session, LLVMValueRef function, const struct rehearsed_loop *loops,
               uint32_t count);
void vectorize_loops(struct session *session, LLVMValueRef function,
                     const struct rehearsed_loop *loops, const struct outcome *unasked,
                     uint32_t count);

#endif
