/* The compiler plugin, as its shell sees it. The shell hooks into LLVM's pipelines and does what
 * LLVM's C API cannot; every choice is made on this side.
 *
 * A session serves one pipeline, on one thread. Whatever goes wrong inside one, the IR stays valid:
 * a function that cannot be priced is left to LLVM. */
#ifndef IRCOST_PLUGIN_SESSION_PLUGIN_H
#define IRCOST_PLUGIN_SESSION_PLUGIN_H

#include <llvm-c/Types.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A function's attribute: the passes that the back end is to skip in it, with commas between. */
#define SKIPPED_PASSES_ATTRIBUTE "ircost-skips"
/* As the passes name themselves to the gate. */
#define LSR_PASS "Loop Strength Reduction"
#define LICM_PASS "early-machinelicm"

/* What the shell does for a session. Work on a copy of a function leaves no remark and
 * changes no profile. */
struct compiler {
    void *context;
    /* Whether LLVM's inliner would take a direct call, if the price were right. */
    bool (*may_inline)(void *context, LLVMValueRef call);
    void (*inline_call)(void *context, LLVMValueRef call, bool in_copy);
    void (*run_passes)(void *context, LLVMValueRef function, const char *pipeline, bool is_copy);
    void (*run_module_passes)(void *context, LLVMModuleRef module, const char *pipeline);
    /* `at` is an instruction or a function. */
    void (*remark)(void *context, LLVMValueRef at, const char *decision, bool is_change,
                   const char *message);
    void (*complain)(void *context, LLVMModuleRef module, bool is_error, const char *message);
};

/* Who else may hold or call a copy of an inline function or a template's instance. */
enum link_stage {
    LINK_OF_OBJECTS, /* unknown objects, which nothing will optimize again */
    LINK_IS_TO_COME, /* the linker's optimizer, which will know better */
};

struct session;

/* NULL without memory, which the other functions accept. */
struct session *session_new(const struct compiler *compiler);
void session_free(struct session *session);

/* For a call that LLVM's inliner is about to take: whether it is to wait for the search. */
bool defer_inlining(struct session *session, LLVMValueRef call);
/* After LLVM's inliner. It returns whether it has changed the module, as do those below. */
bool search_inlining(struct session *session, LLVMModuleRef module, enum link_stage stage);
/* Just before LLVM's vectorizer, in a pipeline that may or may not run that on every loop. */
bool tune_loops(struct session *session, LLVMValueRef function, bool vectorizes);
/* These three come last before the back end. The third only sets attributes. */
bool outline_calls(struct session *session, LLVMModuleRef module);
bool rewrite_functions(struct session *session, LLVMModuleRef module);
void steer_back_end(struct session *session, LLVMModuleRef module);

#ifdef __cplusplus
}
#endif

#endif
