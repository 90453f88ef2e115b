/* Calls whose fixed arguments could be set up in one place, a thunk that then jumps to the callee.
 */
#ifndef IRCOST_PLUGIN_OUTLINE_SITE_H
#define IRCOST_PLUGIN_OUTLINE_SITE_H

#include "plugin/session/session.h"

enum { MOST_ARGUMENTS = 8 };

struct argument {
    LLVMValueRef constant; /* NULL if it is not fixed */
    bool is_loaded;        /* it is what lies at that address when the call is made */
    int64_t bytes;         /* thousandths, that the caller spends on it */
};

struct site {
    LLVMValueRef call;
    const struct model *model;
    uint64_t kind; /* a hash, equal for calls that one thunk can stand for */
    unsigned count;
    struct argument arguments[MOST_ARGUMENTS];
};

/* False if no thunk may stand for the instruction, or if it has no fixed argument. */
bool survey_site(const struct model *model, bool is_position_independent, LLVMValueRef insn,
                 struct site *site);
bool are_one_kind(const struct site *a, const struct site *b);
/* Without it a thunk needs an entry in the unwinding tables. */
bool never_unwinds(LLVMValueRef call);

/* `fixed` has a bit for each argument that the thunk sets as the site does. */
LLVMValueRef make_thunk(struct session *session, const struct site *site, unsigned fixed);
/* The site's call ends here. */
void call_thunk(struct session *session, const struct site *site, unsigned fixed,
                LLVMValueRef thunk);

#endif
