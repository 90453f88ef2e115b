/* Modules that the library reads, their details, and changes to them. Expected values are what llc
 * gives for neoverse-n1. */
#include "helpers/unit.h"

#include <ircost/llvm.h>

#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <string.h>

#define OK(call) assert_int_equal(call, IRCOST_OK)

static const char program[] =
    "target triple = \"aarch64-linux-gnu\"\n"
    "declare void @fill([40 x i8]*)\n"
    "define double @chain(double %x, double %by) {\n"
    "entry:\n  %buffer = alloca [40 x i8]\n  call void @fill([40 x i8]* %buffer)\n"
    "  br label %loop\n"
    "loop:\n"
    "  %i = phi i32 [ 0, %entry ], [ %next, %loop ]\n"
    "  %value = phi double [ %x, %entry ], [ %product, %loop ]\n"
    "  %product = fmul double %value, %by\n"
    "  %next = add i32 %i, 1\n"
    "  %done = icmp eq i32 %next, 100\n"
    "  br i1 %done, label %exit, label %loop\n"
    "exit:\n  ret double %product\n}\n"
    "define i32 @huge(i32 %a) {\n  %wide = zext i32 %a to i100000\n  ret i32 %a\n}\n"
    "define i32 @divide(i32 %a, i32 %b) {\n  %q = udiv i32 %a, %b\n  ret i32 %q\n}\n";

struct host {
    ircost_target *target;
    ircost_module *module;
};

static int open_host(void **state)
{
    static struct host host;
    *state = &host;
    return ircost_target_open("neoverse-n1", &host.target, NULL) ||
           ircost_module_read(NULL, program, strlen(program), host.target, &host.module, NULL);
}

static int close_host(void **state)
{
    struct host *host = *state;
    ircost_module_close(host->module);
    ircost_target_free(host->target);
    return 0;
}

static LLVMValueRef function_named(const struct host *host, const char *name)
{
    return LLVMGetNamedFunction(ircost_module_llvm(host->module), name);
}

static ircost_analysis *analyze(const struct host *host, const char *name)
{
    ircost_analysis *analysis = NULL;
    OK(ircost_analyze(host->module, function_named(host, name), &analysis, NULL));
    return analysis;
}

static void details_lead_through_a_function(void **state)
{
    const struct host *host = *state;
    const char *name = NULL;
    assert_ptr_equal(ircost_next_function(host->module, NULL, &name),
                     function_named(host, "chain"));
    assert_string_equal(name, "chain");
    assert_null(ircost_next_function(host->module, function_named(host, "divide"), &name));
    ircost_analysis *analysis = analyze(host, "chain");
    const ircost_function_details *function = NULL;
    OK(ircost_describe_function(analysis, &function, NULL));
    assert_in_range(function->frame, 80 - 16, 80 + 16);
    assert_int_equal(function->block_count, 3);
    assert_int_equal(function->loop_count, 1);

    const ircost_block_details *block = NULL;
    OK(ircost_describe_block(analysis, function->blocks[0], &block, NULL));
    assert_true(block->frequency == 1 && !block->loop);
    assert_true(block->overhead_insns >= 3000); /* the frame and the saves */
    OK(ircost_describe_block(analysis, function->loops[0], &block, NULL));
    assert_string_equal(block->name, "loop");
    assert_true(block->frequency == 100 && block->loop == function->loops[0]);

    const ircost_loop_details *loop = NULL;
    assert_int_equal(ircost_describe_loop(analysis, function->blocks[0], &loop, NULL),
                     IRCOST_BAD_ARGUMENT);
    OK(ircost_describe_loop(analysis, function->loops[0], &loop, NULL));
    assert_int_equal(loop->bound, IRCOST_BOUND_CHAIN);
    assert_int_equal(loop->cycles, 3000); /* by llvm-mca */
    assert_int_equal(loop->most_trips, 100);

    const ircost_instruction_details *link = NULL;
    assert_ptr_equal(loop->chain[loop->chain_length - 1], block->instructions[2]);
    OK(ircost_describe_instruction(analysis, block->instructions[2], &link, NULL));
    assert_string_equal(link->name, "product");
    assert_string_equal(link->operation, "fmul");
    assert_string_equal(link->explanation->rule, "operation");
    assert_int_equal(link->explanation->row_count, 1);
    assert_string_equal(link->explanation->rows[0]->shape, "fmul(a, b)");
    assert_int_equal(link->explanation->rows[0]->cost.latency, 3000);
    ircost_analysis_free(analysis);
}

/* The `udiv`, if its divisor were this. */
static ircost_status divide_by(const struct host *host, const ircost_analysis *analysis,
                               unsigned divisor, ircost_cost *cost)
{
    LLVMValueRef division =
        LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function_named(host, "divide")));
    LLVMValueRef constants[] = {NULL, LLVMConstInt(LLVMTypeOf(division), divisor, 0)};
    return ircost_cost_assuming(analysis, division, constants, 2, cost, NULL);
}

static void a_failure_is_one_functions_alone(void **state)
{
    const struct host *host = *state;
    ircost_analysis *before = analyze(host, "divide"), *failed = NULL;
    for (int round = 0; round < 2; round++)
        assert_int_equal(ircost_analyze(host->module, function_named(host, "huge"), &failed, NULL),
                         IRCOST_LIMIT);
    ircost_cost cost;
    OK(divide_by(host, before, 8, &cost));
    assert_int_equal(cost.latency, 1000);
    ircost_analysis *after = analyze(host, "divide");
    assert_int_equal(ircost_function_cost(after)->bytes, 8);
    ircost_analysis_free(before);
    ircost_analysis_free(after);
}

static void a_changed_function_is_analyzed_again(void **state)
{
    const struct host *host = *state;
    ircost_analysis *stale = analyze(host, "divide"), *gone = analyze(host, "chain");
    LLVMValueRef function = function_named(host, "divide"), other = function_named(host, "chain");
    LLVMValueRef division = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function));
    ircost_cost cost;
    LLVMValueRef deleted = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(other));
    LLVMDeleteFunction(other);
    ircost_invalidate(host->module, other);
    assert_null(ircost_instruction_cost(gone, deleted));
    OK(divide_by(host, stale, 7, &cost));
    int64_t for_speed = cost.insns;
    assert_true(for_speed > 4);

    LLVMSetOperand(division, 1, LLVMConstInt(LLVMTypeOf(division), 7, 0));
    LLVMAddAttributeAtIndex(
        function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
        LLVMCreateEnumAttribute(LLVMGetTypeContext(LLVMTypeOf(division)),
                                LLVMGetEnumAttributeKindForName("minsize", strlen("minsize")), 0));
    ircost_invalidate(host->module, function);
    const ircost_function_details *details = NULL;
    assert_null(ircost_instruction_cost(stale, division));
    assert_int_equal(divide_by(host, stale, 8, &cost), IRCOST_BAD_ARGUMENT);
    assert_int_equal(ircost_describe_function(gone, &details, NULL), IRCOST_BAD_ARGUMENT);
    ircost_annotate(gone);
    ircost_analysis *fresh = analyze(host, "divide");
    assert_int_equal(ircost_function_cost(fresh)->bytes, 12); /* mov, udiv, ret */
    ircost_analysis_free(stale);
    ircost_invalidate(host->module, NULL);
    assert_null(ircost_instruction_cost(fresh, division));
    ircost_analysis_free(fresh);
    ircost_analysis_free(gone);
}

#define DEBUG_FLAG "!llvm.module.flags = !{!0}\n!0 = !{i32 2, !\"Debug Info Version\", i32 3}\n"

/* LLVM's own readers abort on these. */
static void invalid_ir_is_an_error(void **state)
{
    (void)state;
    static const char valid[] =
        "define i32 @f(i32 %a) {\n  %b = add i32 %a, 1\n  ret i32 %b\n}\n" DEBUG_FLAG;
    static const char invalid[] =
        "define i32 @f() {\n  %b = add i32 %b, 1\n  ret i32 %b\n}\n" DEBUG_FLAG;
    ircost_module *module = NULL, *again = NULL;
    ircost_error error;
    assert_int_equal(ircost_module_read("f.ll", invalid, strlen(invalid), NULL, &module, &error),
                     IRCOST_BAD_INPUT);
    assert_non_null(strstr(error.message, "f.ll:2:3: the IR fails verification in function f"));

    OK(ircost_module_read(NULL, valid, strlen(valid), NULL, &module, NULL));
    LLVMValueRef sum =
        LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(ircost_next_function(module, NULL, NULL)));
    for (int broken = 0; broken < 2; broken++) {
        LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(ircost_module_llvm(module));
        assert_int_equal(ircost_module_read(NULL, LLVMGetBufferStart(bitcode),
                                            LLVMGetBufferSize(bitcode), NULL, &again, NULL),
                         broken ? IRCOST_BAD_INPUT : IRCOST_OK);
        ircost_module_close(again);
        LLVMDisposeMemoryBuffer(bitcode);
        LLVMSetOperand(sum, 0, sum);
    }
    ircost_module_close(module);
    assert_int_equal(ircost_module_load("-", NULL, &module, NULL), IRCOST_IO);
    assert_null(module);
}

#define HOST_TEST(function) cmocka_unit_test_setup_teardown(function, open_host, close_host)

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOST_TEST(details_lead_through_a_function), HOST_TEST(a_failure_is_one_functions_alone),
        HOST_TEST(a_changed_function_is_analyzed_again), cmocka_unit_test(invalid_ir_is_an_error)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
