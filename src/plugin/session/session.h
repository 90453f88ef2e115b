/* What the plugin's decisions share: the user's options, each function's target and goal, and the
 * means to copy, import and report. */
#ifndef IRCOST_PLUGIN_SESSION_SESSION_H
#define IRCOST_PLUGIN_SESSION_SESSION_H

#include "decide/plan/plan.h"
#include "plugin/session/plugin.h"
#include "plugin/session/values.h"
#include "llvm/api/target.h"
#include "llvm/edit/copy.h"
#include "llvm/import/import.h"
#include "llvm/read/pipeline.h"

/* A function's target, by the attributes that choose it. */
struct known_target {
    const char *cpu, *features;
    const struct model *model; /* NULL if there is none */
    const char *complaint;     /* why not, or why it fits only roughly; or NULL */
};

struct session {
    struct compiler compiler;
    struct arena *arena;
    struct arena *work;    /* for one call from the shell */
    struct arena *scratch; /* for one step of that */
    ircost_error error;

    const char *triple; /* of the module that the next five are for; NULL at first */
    ircost_target named;
    struct host_targets targets;
    VECTOR(struct known_target) known;
    struct plugin_decisions only; /* the user's, in place of the target's */
    struct map body_bytes;        /* by a hash of a function's name; see inline/advice.c */

    /* LLVM's things, held here so that a failed allocation cannot lose them. */
    LLVMBuilderRef builder;
    struct importer *importer;
    LLVMValueRef copy;

    uint64_t imports; /* so far; each ends the one before */
};

/* Runs one call from the shell, with `work` and `scratch` fresh. False if it did not finish. */
bool session_run(struct session *session, LLVMModuleRef module, guarded_work *work, void *context);

enum goal goal_of(LLVMValueRef function);
/* The model by which a function is to be decided. NULL if it has another goal, or if the decision
 * is not to be taken in it. */
const struct model *model_to_decide(struct session *session, LLVMValueRef function, enum goal goal,
                                    enum plugin_decision decision);
/* The same for a set of decisions, one bit each. Those that are not to be taken leave the set. */
const struct model *model_for_any(struct session *session, LLVMValueRef function, enum goal goal,
                                  uint32_t *set);

/* It lasts until the next import, and lives in `arena`. NULL if it is past the importer's limits.
 */
struct ir_function *session_import(struct session *session, struct arena *arena,
                                   LLVMValueRef function, unsigned options);

struct size {
    int64_t bytes; /* thousandths; negative if the function is past the importer's limits */
    int64_t frame; /* bytes */
    bool is_whole; /* every instruction has a price */
};

/* Without strength reduction, whose changes are noise to a comparison. It resets the scratch. */
struct size size_of(struct session *session, const struct model *model, LLVMValueRef function);

/* There is one copy at a time, which lasts until the next or the end of the call from the shell. */
LLVMValueRef session_copy(struct session *session, LLVMValueRef function, struct copies *copies);
void drop_copy(struct session *session);
void session_run_passes(struct session *session, LLVMValueRef function, const char *pipeline);

PRINTF_LIKE(5, 6)
void remark(struct session *session, LLVMValueRef at, enum plugin_decision decision, bool is_change,
            const char *format, ...);

#endif
