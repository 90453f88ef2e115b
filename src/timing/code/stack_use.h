/* What a segment does to the stack, beyond its function's frame. Sizes are in bytes. */
#ifndef IRCOST_TIMING_CODE_STACK_USE_H
#define IRCOST_TIMING_CODE_STACK_USE_H

#include "run/program.h"
#include "timing/events/events.h"

enum stack_use_kind { USES_ROUTINE, USES_ALLOCA, USES_SAVE, USES_RESTORE };

struct stack_use {
    const struct stack_use *next;
    enum stack_use_kind kind;
    struct stack_peak depth; /* of a routine */
    int64_t bytes;           /* the size of what an alloca makes a number of */
    uint32_t word;           /* that has the number */
    ir_ref save;             /* the llvm.stacksave; IR_NONE where that is not known */
};

/* In the order that they run; NULL if there are none. */
const struct stack_use *list_stack_uses(struct program *program, const struct analysis *analysis,
                                        const struct event_layout *events,
                                        const struct event_segment *segment);
/* Whether it ends in a call that the back end makes a jump. */
bool jumps_from(const struct analysis *analysis, const struct event_segment *segment);
/* Whether one of them can matter each time that it runs, and not only the first. */
bool moves_stack(const struct stack_use *uses);

#endif
