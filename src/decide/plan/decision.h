/* The decisions. Each is a pure function from IR and a model to plans. A driver goes round import,
 * decide and apply for one decision at a time, in the order of the table. */
#ifndef IRCOST_DECIDE_PLAN_DECISION_H
#define IRCOST_DECIDE_PLAN_DECISION_H

#include "decide/plan/plan.h"

/* What the compact IR cannot tell about inlining. The arguments are origins. */
struct inline_rules {
    void *context;
    /* NULL, or why a direct call cannot be inlined. `is_forced` says that it is alwaysinline. */
    const char *(*obstacle)(void *context, void *call, bool is_forced);
    /* The bytes of locals that the caller accepts from one callee. */
    uint64_t (*stack_limit)(void *caller);
};

/* Every function with a body, for a decision that looks across them. */
struct whole_module {
    struct arena *arena;
    const struct ir_module *module;
    uint32_t count;
    struct plan *plans;
    const uint32_t *use_counts; /* of each plan's function, by anything that keeps it */
    struct inline_rules inline_rules;
};

/* What must be no worse once a function has been priced again with all of a plan's edits. */
enum repricing {
    REPRICE_NOTHING, /* the edits only steer LLVM's passes, so their effect cannot be seen yet */
    /* Bytes, for size. For speed it knows which way a branch goes, where the model would guess. */
    REPRICE_SIZE,
    REPRICE_ALL, /* bytes, or the cycles of a call */
    /* Bytes, or the cycles of innermost loops in the steady state. The edits stand in for the back
     * end's strength reduction, so a loss is accepted if they gain where that is switched off. */
    REPRICE_LOOPS,
};

struct decision {
    const char *name;
    enum threshold threshold;
    uint32_t rounds; /* at most */
    enum repricing repricing;
    bool has_second_choice; /* for a change that repricing finds worse */
    /* One of these two. The first is not called for a function that is optnone or naked. The second
     * gets no names of instructions. */
    void (*decide_function)(struct plan *plan);
    void (*decide_program)(const struct whole_module *program);
    /* For the second kind: sets `again` in the plans whose functions are to be simplified first. */
    void (*prepare)(const struct whole_module *program);
};

extern const struct decision decisions[];
extern const uint32_t decision_count;

/* One that the target has off is 0 where the user asks for its decision. */
static inline int64_t threshold_when_asked(const struct target *target, enum threshold threshold,
                                           enum goal goal)
{
    return target->thresholds[threshold][goal] == THRESHOLD_OFF
               ? 0
               : target->thresholds[threshold][goal];
}

/* A bit for each name in a list with commas between them. */
ircost_status decisions_listed(const char *list, uint32_t *set, ircost_error *error);

void prepare_inline(const struct whole_module *program);
void decide_inline(const struct whole_module *program);
void decide_thread(struct plan *plan);
void decide_speculate(struct plan *plan);
void decide_addresses(struct plan *plan);
void decide_vectorize(struct plan *plan);
void decide_lsr(struct plan *plan);
void decide_constants(struct plan *plan);

#endif
