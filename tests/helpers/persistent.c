#include "helpers/persistent.h"

#include <ircost/explore.h>

#include <llvm-c/Core.h>
#include <stdlib.h>
#include <string.h>

#define PERSIST(call)                                                   \
    for (ircost_status status; (status = (call)) != IRCOST_OK; again++) \
        if (status != IRCOST_NO_MEMORY)                                 \
    abort()

static const char program[] = "target triple = \"x86_64-linux-gnu\"\n"
                              "define i8 @skip(i8* %text) {\n"
                              "entry:\n  br label %loop\n"
                              "loop:\n"
                              "  %at = phi i8* [ %text, %entry ], [ %next, %loop ]\n"
                              "  %byte = load i8, i8* %at\n"
                              "  %next = getelementptr i8, i8* %at, i64 1\n"
                              "  %blank = icmp eq i8 %byte, 32\n"
                              "  br i1 %blank, label %loop, label %exit\n"
                              "exit:\n  ret i8 %byte\n}\n";

static void add_to(int64_t *digest, int64_t answer)
{
    *digest = (*digest * 31 + answer) % 1000000007;
}

unsigned ask_of_targets(const ircost_target *target, int64_t *digest)
{
    static const char text[] = "ircost-target 1\nname mine\ninherit bpf-v3\n";
    unsigned again = 0;
    ircost_registry *registry = NULL;
    ircost_target *mine = NULL;
    ircost_explanation *explanation = NULL;
    PERSIST(ircost_registry_open(&registry, NULL));
    PERSIST(ircost_target_read(NULL, text, strlen(text), &mine, NULL));
    PERSIST(ircost_explain_query(target, "mul i256", NULL, &explanation, NULL));
    add_to(digest,
           (int64_t)strlen(ircost_registry_target(registry, 0)->name) + explanation->rows[0]->line);
    ircost_explanation_free(explanation);
    ircost_target_free(mine);
    ircost_registry_free(registry);
    return again;
}

unsigned describe_and_change(const ircost_target *target, int64_t *digest)
{
    unsigned again = 0;
    ircost_module *module = NULL;
    PERSIST(ircost_module_read(NULL, program, strlen(program), target, &module, NULL));
    for (int round = 0; round < 2; round++) {
        ircost_analysis *analysis = NULL;
        const ircost_function_details *function = NULL;
        const ircost_block_details *loop = NULL;
        const ircost_instruction_details *test = NULL;
        ircost_cost cost;
        PERSIST(ircost_analyze(module, ircost_next_function(module, NULL, NULL), &analysis, NULL));
        PERSIST(ircost_describe_function(analysis, &function, NULL));
        PERSIST(ircost_describe_block(analysis, function->loops[0], &loop, NULL));
        PERSIST(ircost_describe_instruction(analysis, loop->instructions[3], &test, NULL));
        LLVMValueRef zero = LLVMConstNull(LLVMTypeOf(loop->instructions[1]));
        PERSIST(ircost_cost_assuming(analysis, loop->instructions[3], (LLVMValueRef[]){NULL, zero},
                                     2, &cost, NULL));
        add_to(digest,
               ircost_function_cost(analysis)->bytes + test->explanation->cost.bytes + cost.bytes);
        ircost_invalidate(module, NULL);
        ircost_analysis_free(analysis);
    }
    ircost_module_close(module);
    return again;
}

unsigned time_traces(const ircost_target *target, int64_t *digest)
{
    enum { ENTER, LOAD, BRANCH, EVENTS, ROUNDS = 12000, FORK_AT = 1000 };
    unsigned again = 0;
    ircost_module *module = NULL;
    ircost_timer *timer = NULL;
    ircost_trace *traces[2] = {NULL};
    const ircost_event *events[EVENTS];
    const ircost_timing *timing = NULL;
    PERSIST(ircost_module_read(NULL, program, strlen(program), target, &module, NULL));
    PERSIST(ircost_timer_open(ircost_module_llvm(module), target, NULL, &timer, NULL));
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(ircost_next_function(module, NULL, NULL));
    LLVMBasicBlockRef loop = LLVMGetNextBasicBlock(entry);
    const LLVMValueRef reported[EVENTS] = {LLVMGetFirstInstruction(entry),
                                           LLVMGetNextInstruction(LLVMGetFirstInstruction(loop)),
                                           LLVMGetLastInstruction(loop)};
    for (int i = 0; i < EVENTS; i++)
        PERSIST(ircost_timer_event(timer, reported[i], &events[i], NULL));
    PERSIST(ircost_trace_new(timer, &traces[0], NULL));
    PERSIST(ircost_trace_allocate(traces[0], IRCOST_HEAP, 1, 4096, 1, NULL));
    PERSIST(ircost_trace_add(traces[0], events[ENTER], NULL, NULL));
    for (uint64_t round = 0; round < ROUNDS; round++) {
        if (round == FORK_AT)
            PERSIST(ircost_trace_fork(traces[0], &traces[1], NULL));
        PERSIST(
            ircost_trace_add(traces[0], events[LOAD], &(ircost_value){.bits = 4 * round}, NULL));
        PERSIST(ircost_trace_add(traces[0], events[BRANCH], NULL, NULL));
    }
    PERSIST(ircost_trace_release(traces[1], 1, NULL));
    for (int i = 2; i-- > 0;) {
        PERSIST(ircost_trace_read(traces[i], NULL, NULL, &timing, NULL));
        add_to(digest, timing->cycles);
        ircost_trace_free(traces[i]);
    }
    ircost_timer_close(timer);
    ircost_module_close(module);
    return again;
}

unsigned interpret(const ircost_target *target, int64_t *digest)
{
    unsigned again = 0;
    ircost_module *module = NULL;
    ircost_interpreter *interpreter = NULL;
    ircost_runs *runs = NULL;
    const ircost_interpreter_options options = {.size = sizeof options, .entry = "skip"};
    const ircost_input_plan plan = {.input = {"text", "  .", 3}, .symbolic = 2};
    const ircost_search search = {.size = sizeof search, .plans = &plan, .plan_count = 1};
    PERSIST(ircost_module_read(NULL, program, strlen(program), target, &module, NULL));
    PERSIST(
        ircost_interpreter_open(ircost_module_llvm(module), target, &options, &interpreter, NULL));
    for (int round = 0; round <= IRCOST_HAVE_Z3; round++) {
        PERSIST(round ? ircost_explore(interpreter, &search, &runs, NULL)
                      : ircost_replay(interpreter, &plan.input, 1, &runs, NULL));
        add_to(digest, runs->runs[0]->timing->cycles + (int64_t)runs->count);
        ircost_runs_free(runs);
    }
    ircost_interpreter_close(interpreter);
    ircost_module_close(module);
    return again;
}
