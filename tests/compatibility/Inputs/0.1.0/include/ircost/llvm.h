/* libircost-llvm: the cost of IR that the host holds. It uses the host's own LLVM, which must be of
 * the major version that the library was built for. The conventions are those of ircost.h.
 *
 * A handle here is used by one thread at a time: the one that is using its LLVM context. Threads
 * with contexts of their own may share a target. */
#ifndef IRCOST_LLVM_H
#define IRCOST_LLVM_H

#include <ircost/ircost.h>

#include <llvm-c/Types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The major version of LLVM that the library was built for. */
IRCOST_API unsigned ircost_llvm_version(void);

/* What the analyses of one module's functions share. */
typedef struct ircost_module ircost_module;

/* The module must pass LLVM's verifier, and apart from its metadata must not change until the
 * handle is closed. `target` must outlive the handle; if it is NULL, each function gets the target
 * that its attributes and the module's triple ask for. On failure *out is NULL. */
IRCOST_API ircost_status ircost_module_open(LLVMModuleRef module, const ircost_target *target,
                                            ircost_module **out, ircost_error *error);
/* Accepts NULL. Free the module's analyses first. */
IRCOST_API void ircost_module_close(ircost_module *module);

/* One function's costs, all worked out at once. */
typedef struct ircost_analysis ircost_analysis;

/* On success the caller owns *out. After IRCOST_LIMIT or IRCOST_NO_MEMORY, close the module. */
IRCOST_API ircost_status ircost_analyze(ircost_module *module, LLVMValueRef function,
                                        ircost_analysis **out, ircost_error *error);
/* Accepts NULL. Costs borrowed from the analysis end here too. */
IRCOST_API void ircost_analysis_free(ircost_analysis *analysis);

/* Borrowed from the module. Look at its warning if it was chosen for you. */
IRCOST_API const ircost_target *ircost_analysis_target(const ircost_analysis *analysis);

/* Each of these takes constant time, and gives NULL for what is not in the function. A function's
 * cost is that of its blocks and its overheads, exactly; a block's is that of its instructions. */
IRCOST_API const ircost_cost *ircost_function_cost(const ircost_analysis *analysis);
IRCOST_API const ircost_cost *ircost_block_cost(const ircost_analysis *analysis,
                                                LLVMBasicBlockRef block);
IRCOST_API const ircost_cost *ircost_instruction_cost(const ircost_analysis *analysis,
                                                      LLVMValueRef instruction);
/* The instruction that pays for this one, or NULL if it pays for itself. */
IRCOST_API LLVMValueRef ircost_folded_into(const ircost_analysis *analysis,
                                           LLVMValueRef instruction);
/* Code that belongs to no instruction, such as "frame" or "spills". Count up from 0 until NULL.
 * `name`, unless it is NULL, gets a static string. */
IRCOST_API const ircost_cost *ircost_overhead(const ircost_analysis *analysis, uint32_t index,
                                              const char **name);
/* Thousandths of a cycle for one iteration of the loop with this header; -1 if it heads none. */
IRCOST_API int64_t ircost_loop_cycles(const ircost_analysis *analysis, LLVMBasicBlockRef header);

/* The instruction's cost if operand i, as LLVMGetOperand() counts, were constants[i], for each of
 * the `count` that is not NULL. This analyses the function again. */
IRCOST_API ircost_status ircost_cost_assuming(const ircost_analysis *analysis,
                                              LLVMValueRef instruction,
                                              const LLVMValueRef *constants, size_t count,
                                              ircost_cost *cost, ircost_error *error);
/* The cost of `lanes` runs of the instruction done at once. Loads and stores are taken to be
 * consecutive; what has no vector form is repeated for each lane. */
IRCOST_API ircost_status ircost_cost_widened(const ircost_analysis *analysis,
                                             LLVMValueRef instruction, uint32_t lanes,
                                             ircost_cost *cost, ircost_error *error);

/* What a second copy of the block would add: its size, and its time too where both copies would
 * run, under a GPU's divergent branch or where a branch becomes selects. The source is
 * IRCOST_NO_LOWERING if the block may not be copied. */
IRCOST_API ircost_status ircost_duplication_cost(const ircost_analysis *analysis,
                                                 LLVMBasicBlockRef block, ircost_cost *cost,
                                                 ircost_error *error);

/* Attaches !ircost metadata to the function and to each of its instructions. */
IRCOST_API void ircost_annotate(const ircost_analysis *analysis);
/* From a function or an instruction that carries such metadata. */
IRCOST_API ircost_status ircost_read_annotation(LLVMValueRef value, ircost_cost *cost,
                                                ircost_error *error);

/* Decisions, as `ircost advise` and `ircost optimize` make them */

typedef enum ircost_goal {
    IRCOST_GOAL_AS_MARKED = 0, /* size for a function that is optsize or minsize, else speed */
    IRCOST_GOAL_SPEED = 1,
    IRCOST_GOAL_SIZE = 2,
} ircost_goal;

typedef struct ircost_measure {
    const char *name;
    int64_t thousandths;
} ircost_measure;

typedef struct ircost_decide_options {
    size_t size;
    uint32_t goal;  /* an ircost_goal */
    uint32_t apply; /* 1 rewrites the module; 0 only advises, and works on a copy */
    const char
        *only; /* decisions with commas between them, such as "inline,thread"; NULL for all */
    /* In place of the target's, named as in its file, such as {"duplication", 32000}. */
    const ircost_measure *thresholds;
    size_t threshold_count;
} ircost_decide_options;

typedef struct ircost_advice ircost_advice;

/* The library makes these two, and later releases may add members at their ends. */
typedef struct ircost_finding {
    const char *decision, *function;
    const char *file; /* "" without debug information */
    uint32_t line, column;
    const char *subject, *reason;
    uint32_t accepted; /* 1 if the code is changed */
    uint32_t candidate_count;
} ircost_finding;

typedef struct ircost_candidate {
    const char *name;
    uint32_t chosen;
    uint32_t measure_count;
    const ircost_measure *measures;
} ircost_candidate;

/* The module must pass LLVM's verifier and have no open ircost_module. `target` is as for
 * ircost_module_open(), and `options` and `advice` may be NULL. On success the caller owns *advice.
 * A bad argument or a missing target leaves the module as it was; after any other failure with
 * `apply` set, it is fit only to be disposed of. */
IRCOST_API ircost_status ircost_decide(LLVMModuleRef module, const ircost_target *target,
                                       const ircost_decide_options *options, ircost_advice **advice,
                                       ircost_error *error);
/* Accepts NULL. Findings and candidates end here too. */
IRCOST_API void ircost_advice_free(ircost_advice *advice);
/* For both, count up from 0 until NULL. */
IRCOST_API const ircost_finding *ircost_advice_finding(const ircost_advice *advice, size_t index);
IRCOST_API const ircost_candidate *ircost_finding_candidate(const ircost_finding *finding,
                                                            size_t index);

#ifdef __cplusplus
}
#endif

#endif
