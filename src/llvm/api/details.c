/* The details of an analysis, which are kept out of ircost_analyze() so that it stays quick. */
#include "ir/trips.h"
#include "llvm/api/module.h"

#include <llvm-c/Core.h>

_Static_assert((int)BOUND_ISSUE == IRCOST_BOUND_ISSUE && (int)BOUND_PORT == IRCOST_BOUND_PORT &&
                   (int)BOUND_CHAIN == IRCOST_BOUND_CHAIN &&
                   (int)BOUND_SCHEDULE == IRCOST_BOUND_SCHEDULE,
               "a loop's bound is handed on as it is");

struct details {
    ircost_function_details function;
    ircost_block_details *blocks;
    ircost_loop_details *loops;
    const ircost_instruction_details **insns; /* each NULL until it is asked for */
};

static const char *name_of(struct arena *arena, LLVMValueRef value)
{
    size_t length = 0;
    const char *name = LLVMGetValueName2(value, &length);
    return arena_copy_text(arena, name, length);
}

static LLVMBasicBlockRef header_of(const struct flow *flow, uint32_t loop)
{
    return loop == IR_NONE ? NULL : flow->function->blocks[flow->loops[loop].header].origin;
}

static ircost_block_details describe_block(struct arena *arena, const struct analysis *costs,
                                           uint32_t block, int64_t runs)
{
    const struct ir_block *span = &costs->function->blocks[block];
    LLVMValueRef *instructions = ARENA_ARRAY(arena, LLVMValueRef, span->end - span->first);
    for (ir_ref insn = span->first; insn < span->end; insn++)
        instructions[insn - span->first] = costs->function->origins[insn];
    return (ircost_block_details){.name = name_of(arena, LLVMBasicBlockAsValue(span->origin)),
                                  .frequency = (double)runs / FLOW_CERTAIN,
                                  .overhead_insns = costs->blocks[block].extra_insns,
                                  .loop = header_of(costs->flow, costs->flow->blocks[block].loop),
                                  .instruction_count = span->end - span->first,
                                  .instructions = instructions};
}

static ircost_loop_details describe_loop(struct arena *arena, const struct analysis *costs,
                                         uint32_t loop, struct trips trips)
{
    const struct loop_cost *cost = &costs->loops[loop];
    const char *const *ports = costs->model->target->port_names;
    LLVMValueRef *chain = ARENA_ARRAY(arena, LLVMValueRef, cost->chain_length);
    for (uint32_t link = 0; link < cost->chain_length; link++)
        chain[link] = costs->function->origins[cost->chain_insns[link]];
    return (ircost_loop_details){
        .cycles = cost->cycles,
        .bound = cost->bound,
        .has_calls = cost->has_calls,
        .issue_cycles = cost->issue,
        .port_cycles = cost->pressure,
        .chain_cycles = cost->chain,
        .port = cost->busiest_ports ? ports[__builtin_ctzll(cost->busiest_ports)] : NULL,
        .chain_length = cost->chain_length,
        .chain = chain,
        .trips = trips.count,
        .most_trips = trips.most,
        .parent = header_of(costs->flow, costs->flow->loops[loop].parent)};
}

static struct details *describe_function(struct arena *arena, const struct analysis *costs)
{
    const struct ir_function *function = costs->function;
    const struct flow *flow = costs->flow;
    struct arena *scratch = arena_new_child(arena);
    const int64_t *runs = estimate_runs(scratch, flow);
    const struct trips *trips = estimate_trips(scratch, flow);
    LLVMBasicBlockRef *blocks = ARENA_ARRAY(arena, LLVMBasicBlockRef, function->block_count);
    LLVMBasicBlockRef *headers = ARENA_ARRAY(arena, LLVMBasicBlockRef, flow->loop_count);
    struct details *details = ARENA_NEW(arena, struct details);
    *details = (struct details){
        .function = {.frame = costs->stack,
                     .dynamic_frame = costs->has_dynamic_stack,
                     .unknown = costs->unknown,
                     .rodata = costs->rodata,
                     .block_count = function->block_count,
                     .loop_count = flow->loop_count,
                     .blocks = blocks,
                     .loops = headers},
        .blocks = ARENA_ARRAY(arena, ircost_block_details, function->block_count),
        .loops = ARENA_ARRAY(arena, ircost_loop_details, flow->loop_count),
        .insns = ARENA_ARRAY(arena, const ircost_instruction_details *, function->insn_count)};
    for (uint32_t block = 0; block < function->block_count; block++) {
        blocks[block] = function->blocks[block].origin;
        details->blocks[block] = describe_block(arena, costs, block, runs[block]);
    }
    for (uint32_t loop = 0; loop < flow->loop_count; loop++) {
        headers[loop] = header_of(flow, loop);
        details->loops[loop] = describe_loop(arena, costs, loop, trips[loop]);
    }
    arena_free(scratch);
    return details;
}

static const ircost_instruction_details *describe_insn(struct arena *arena,
                                                       const struct analysis *costs, ir_ref insn)
{
    const struct insn_cost *cost = &costs->insns[insn];
    const struct charge *charges = costs->charges.items;
    VECTOR(struct quote_part) parts = {0};
    for (uint32_t at = cost->first_charge; at != IR_NONE; at = charges[at].next)
        VECTOR_PUSH(arena, parts, (struct quote_part){charges[at].row, charges[at].times});
    LLVMValueRef origin = costs->function->origins[insn];
    unsigned length = 0;
    const char *file = LLVMGetDebugLocFilename(origin, &length);
    ircost_instruction_details *details = ARENA_NEW(arena, ircost_instruction_details);
    *details = (ircost_instruction_details){
        .name = name_of(arena, origin),
        .operation = opcode_infos[costs->function->insns[insn].op].name,
        .file = arena_copy_text(arena, file, length),
        .line = LLVMGetDebugLocLine(origin),
        .column = LLVMGetDebugLocColumn(origin),
        .explanation =
            explanation_new(arena, costs->model->target, cost->cost,
                            rule_name((enum cost_rule)cost->rule), parts.items, parts.count)};
    return details;
}

struct describing {
    ircost_analysis *analysis;
    ir_ref insn; /* or IR_NONE */
};

static ircost_status describe(void *context)
{
    const struct describing *work = context;
    ircost_analysis *analysis = work->analysis;
    if (!analysis->details)
        analysis->details = describe_function(analysis->arena, analysis->costs);
    if (work->insn != IR_NONE && !analysis->details->insns[work->insn])
        analysis->details->insns[work->insn] =
            describe_insn(analysis->arena, analysis->costs, work->insn);
    return IRCOST_OK;
}

static ircost_status make_details(ircost_analysis *analysis, ir_ref insn, ircost_error *error)
{
    return arena_guard(analysis->arena, describe, &(struct describing){analysis, insn}, error);
}

ircost_status ircost_describe_function(ircost_analysis *analysis,
                                       const ircost_function_details **out, ircost_error *error)
{
    BEGIN_WITH_OUT(analysis);
    if (!analysis->function)
        return fail_for_stale(error);
    TRY(make_details(analysis, IR_NONE, error));
    *out = &analysis->details->function;
    return IRCOST_OK;
}

ircost_status ircost_describe_block(ircost_analysis *analysis, LLVMBasicBlockRef block,
                                    const ircost_block_details **out, ircost_error *error)
{
    BEGIN_WITH_OUT(analysis);
    uint32_t index = index_of_block(analysis, block);
    if (index == IR_NONE)
        return fail_for_stranger(analysis, "a block", error);
    TRY(make_details(analysis, IR_NONE, error));
    *out = &analysis->details->blocks[index];
    return IRCOST_OK;
}

ircost_status ircost_describe_loop(ircost_analysis *analysis, LLVMBasicBlockRef header,
                                   const ircost_loop_details **out, ircost_error *error)
{
    BEGIN_WITH_OUT(analysis);
    uint32_t index = index_of_loop(analysis, header);
    if (index == IR_NONE)
        return fail_for_stranger(analysis, "the header of a loop", error);
    TRY(make_details(analysis, IR_NONE, error));
    *out = &analysis->details->loops[index];
    return IRCOST_OK;
}

ircost_status ircost_describe_instruction(ircost_analysis *analysis, LLVMValueRef instruction,
                                          const ircost_instruction_details **out,
                                          ircost_error *error)
{
    BEGIN_WITH_OUT(analysis);
    ir_ref insn = index_of_instruction(analysis, instruction);
    if (insn == IR_NONE)
        return fail_for_stranger(analysis, "a priced instruction", error);
    TRY(make_details(analysis, insn, error));
    *out = analysis->details->insns[insn];
    return IRCOST_OK;
}
