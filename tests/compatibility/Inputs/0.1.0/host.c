/* A program that holds an LLVM module of its own and asks ircost about it.
 *
 *   cc host.c $(pkg-config --cflags --libs ircost-llvm) -o host && ./host neoverse-n1 */
#include <ircost/llvm.h>

#include <llvm-c/Core.h>
#include <stdio.h>
#include <stdlib.h>

static ircost_error error;

static void check(ircost_status status)
{
    if (status == IRCOST_OK)
        return;
    (void)fprintf(stderr, "host: %s\n", error.message);
    exit(1);
}

static void show(const char *what, const ircost_cost *cost)
{
    printf("%-36s %3lld insns %3lld bytes %6.2f cycles (%s)\n", what, (long long)cost->insns,
           (long long)cost->bytes, (double)cost->latency / IRCOST_CYCLE,
           ircost_source_name(cost->source));
}

/* unsigned scale(unsigned a, unsigned b, unsigned c) { return (a * b + c) / b; } */
static LLVMValueRef build_function(LLVMModuleRef module)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMTypeRef i32 = LLVMInt32TypeInContext(context);
    LLVMValueRef function = LLVMAddFunction(
        module, "scale", LLVMFunctionType(i32, (LLVMTypeRef[]){i32, i32, i32}, 3, 0));
    LLVMValueRef argument[3];
    LLVMGetParams(function, argument);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, function, "entry"));
    LLVMValueRef product = LLVMBuildMul(builder, argument[0], argument[1], "product");
    LLVMValueRef sum = LLVMBuildAdd(builder, product, argument[2], "sum");
    LLVMBuildRet(builder, LLVMBuildUDiv(builder, sum, argument[1], "quotient"));
    LLVMDisposeBuilder(builder);
    return function;
}

/* These need no IR, and so no LLVM. */
static void ask_about_operations(const ircost_target *target)
{
    ircost_cost cost;
    check(ircost_query(target, "fdiv double", NULL, &cost, &error));
    show("fdiv double", &cost);

    const ircost_type i64 = {.kind = IRCOST_INTEGER, .bits = 64};
    ircost_operation add;
    check(ircost_operation_named("add", &add, &error));
    check(ircost_operand_cost(target, add, &i64, 1, 0x12345678, &cost, &error));
    show("0x12345678 as an add's operand", &cost);

    int legal = 0;
    const ircost_address address = {.size = sizeof address, .type = i64, .scale = 8, .offset = 16};
    check(ircost_address_cost(target, &address, &legal, &cost, &error));
    show(legal ? "[base + index*8 + 16], legal" : "[base + index*8 + 16], not legal", &cost);

    ircost_legalization held;
    check(ircost_legalize(target, &(ircost_type){.kind = IRCOST_INTEGER, .bits = 256}, &held,
                          &error));
    printf("i256 takes %u registers of %u bits\n", held.parts, held.part.bits);
}

static void ask_about_function(const ircost_analysis *analysis, LLVMValueRef function)
{
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(function);
    for (LLVMValueRef at = LLVMGetFirstInstruction(entry); at; at = LLVMGetNextInstruction(at)) {
        size_t length = 0;
        const char *name = LLVMGetValueName2(at, &length);
        show(length ? name : "ret", ircost_instruction_cost(analysis, at));
    }
    show("the whole function", ircost_function_cost(analysis));

    LLVMValueRef division = LLVMGetPreviousInstruction(LLVMGetLastInstruction(entry));
    LLVMValueRef assumed[] = {NULL, LLVMConstInt(LLVMTypeOf(division), 8, 0)};
    ircost_cost cost;
    check(ircost_cost_assuming(analysis, division, assumed, 2, &cost, &error));
    show("quotient, if the divisor were 8", &cost);
    check(ircost_cost_widened(analysis, LLVMGetFirstInstruction(entry), 4, &cost, &error));
    show("product, in 4 lanes", &cost);
}

int main(int count, char **arguments)
{
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("example", context);
    LLVMValueRef function = build_function(module);

    ircost_target *target = NULL;
    ircost_module *handle = NULL;
    ircost_analysis *analysis = NULL;
    check(ircost_target_open(count > 1 ? arguments[1] : "neoverse-n1", &target, &error));
    check(ircost_module_open(module, target, &handle, &error));
    check(ircost_analyze(handle, function, &analysis, &error));
    ask_about_operations(target);
    ask_about_function(analysis, function);

    ircost_analysis_free(analysis);
    ircost_module_close(handle);
    ircost_target_free(target);
    LLVMContextDispose(context);
    return 0;
}
