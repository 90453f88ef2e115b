/* The decisions on a function's loops, in the order in which they are taken. Each returns whether
 * it has changed the function. */
#ifndef IRCOST_PLUGIN_LOOPS_DECISIONS_H
#define IRCOST_PLUGIN_LOOPS_DECISIONS_H

#include "ir/trips.h"
#include "plugin/session/session.h"

/* A function as it is now. It lives in the session's `work`, but only until the next import. */
struct loop_view {
    struct session *session;
    const struct model *model;
    LLVMValueRef function;
    const struct flow *flow;
    struct recurrences recurrences;
};

/* The branch back to a loop's header. NULL if there are several, or if a pragma, a flag or an
 * earlier pass has had its say on the loop. */
LLVMValueRef open_latch(const struct flow *flow, uint32_t loop);

enum { MOST_JAMMED = 8 };

/* Whether so many iterations of a loop may be jammed into the only loop inside it, which `inner`
 * last looked at. The nest touches memory only by plain loads and stores. */
bool may_interleave(struct arena *arena, const struct recurrences *inner, uint32_t outer);

bool decide_jam(struct loop_view *view);
bool decide_select(struct loop_view *view);
bool decide_width(struct loop_view *view);

#endif
