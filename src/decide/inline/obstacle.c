#include "decide/inline/obstacle.h"

#include "support/cost.h"
#include "support/strings.h"

/* LLVM's own limit on the locals that may go into a recursive function. */
enum { RECURSIVE_FRAME_BYTES = 1024 };

static bool is_tied_to_frame(const char *intrinsic)
{
    static const char *const prefixes[] = {
        "llvm.localescape",         "llvm.coro.",
        "llvm.icall.branch.funnel", "llvm.addressofreturnaddress",
        "llvm.sponentry",           "llvm.eh.sjlj.",
        "llvm.eh.return",           "llvm.eh.unwind.init",
        "llvm.eh.dwarf.cfa"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (has_prefix(intrinsic, prefixes[i]))
            return true;
    return false;
}

static const char *obstacle_in(const struct ir_function *function, ir_ref insn)
{
    const struct ir_insn *at = &function->insns[insn];
    if (at->op == OP_INDIRECTBR || at->op == OP_CALLBR)
        return "the callee jumps to the addresses of its own blocks";
    if (at->op == OP_ALLOCA && (at->block || !ir_is_constant(ir_operands(function, insn)[0])))
        return "the callee's frame has no fixed size";
    if (at->op == OP_FRAMEADDRESS || at->op == OP_RETURNADDRESS)
        return "the callee looks at its own frame";
    if (!ir_has_call(at->op))
        return NULL;
    const struct ir_call *call = ir_call(function, insn);
    const struct ir_global *called = ir_global_of(function->module, call->callee);
    if (called == ir_function_global(function))
        return "the callee is recursive";
    if (call->attributes & IR_RETURNS_TWICE)
        return "the callee calls a function that returns twice";
    if ((call->attributes & IR_NODUPLICATE) || (at->flags & IR_MUSTTAIL))
        return "the callee makes a call that cannot be copied";
    if (called && at->op == OP_INTRINSIC && is_tied_to_frame(called->name))
        return "the callee uses an intrinsic that is tied to its frame";
    return NULL;
}

static const char *obstacle_of(const struct ir_function *callee)
{
    const struct ir_global *global = ir_function_global(callee);
    if (callee->attributes & (IR_NOINLINE | IR_OPTNONE))
        return "the callee is noinline";
    if (callee->attributes & (IR_NAKED | IR_KERNEL))
        return "the callee is naked, or a kernel";
    if (callee->attributes & IR_RETURNS_TWICE)
        return "the callee returns twice";
    if (global->linkage == IR_LINK_INTERPOSABLE)
        return "the callee is interposable: the linker may choose another definition";
    if (ir_type(callee->module, global->value_type)->variadic)
        return "the callee takes variable arguments";
    const char *obstacle = NULL;
    for (ir_ref insn = callee->argument_count; insn < callee->insn_count && !obstacle; insn++)
        obstacle = obstacle_in(callee, insn);
    return obstacle;
}

static const char *obstacle_at(const struct inline_rules *rules, const struct ir_function *caller,
                               ir_ref insn, const struct ir_global *callee)
{
    const struct ir_call *call = ir_call(caller, insn);
    if (call->attributes & IR_NOINLINE)
        return "the call is noinline";
    if (call->function_type != callee->value_type ||
        ir_constant(caller->module, call->callee)->kind != IR_CONSTANT_GLOBAL)
        return "the call's type is not the callee's";
    if (caller->insns[insn].flags & IR_MUSTTAIL)
        return "the call is musttail";
    bool is_forced = call->attributes & IR_ALWAYSINLINE;
    if (!is_forced && (caller->attributes & IR_ALWAYSINLINE))
        return "the caller is alwaysinline, and would carry the code past these checks";
    return rules->obstacle(rules->context, caller->origins[insn], is_forced);
}

const char **find_obstacles(const struct whole_module *program, const struct call_graph *graph)
{
    const char **obstacles = ARENA_ARRAY(program->arena, const char *, graph->sites.count);
    for (uint32_t callee = 0; callee < program->count; callee++) {
        const struct ir_function *function = program->plans[callee].function;
        const struct call_node *node = &graph->nodes[callee];
        const char *everywhere = node->callers.count ? obstacle_of(function) : NULL;
        for (uint32_t i = 0; i < node->callers.count; i++) {
            const struct call_site *site = &graph->sites.items[node->callers.items[i]];
            obstacles[node->callers.items[i]] =
                program->plans[site->caller].is_off ? "the target has this decision off"
                : everywhere
                    ? everywhere
                    : obstacle_at(&program->inline_rules, program->plans[site->caller].function,
                                  site->call, ir_function_global(function));
        }
    }
    return obstacles;
}

int64_t local_bytes(const struct ir_function *function)
{
    int64_t bytes = 0;
    for (ir_ref insn = 0; insn < function->blocks->end; insn++) {
        uint32_t type = function->insns[insn].detail;
        int64_t count = 1;
        if (insn < function->argument_count && (function->parameters[insn].flags & IR_BYVAL))
            type = function->parameters[insn].pointee;
        else if (ir_op(function, insn) == OP_ALLOCA)
            ir_immediate(function->module, ir_operands(function, insn)[0], &count);
        else
            continue;
        int64_t size = (int64_t)MIN(ir_type(function->module, type)->size, INT64_MAX);
        bytes = saturating_add(bytes, saturating_multiply(size, count < 0 ? INT64_MAX : count));
    }
    return bytes;
}

static bool calls_through_pointer(const struct ir_function *function)
{
    for (ir_ref insn = function->argument_count; insn < function->insn_count; insn++)
        if (ir_is_call(ir_op(function, insn)) && !ir_is_constant(ir_call(function, insn)->callee))
            return true;
    return false;
}

bool may_recurse(const struct whole_module *program, const struct call_graph *graph,
                 uint32_t function)
{
    const struct call_node *node = &graph->nodes[function];
    for (uint32_t i = 0; i < node->call_count; i++)
        if (graph->nodes[graph->sites.items[node->first_call + i].callee].cycle == node->cycle)
            return true;
    return program->use_counts[function] > node->callers.count &&
           calls_through_pointer(program->plans[function].function);
}

const char *stack_obstacle(const struct whole_module *program, uint32_t caller, bool is_recursive,
                           int64_t bytes)
{
    void *origin = ir_function_global(program->plans[caller].function)->origin;
    if (is_recursive && bytes > RECURSIVE_FRAME_BYTES)
        return "the caller is recursive, and each level would hold the callee's large frame";
    if (bytes && (uint64_t)bytes > program->inline_rules.stack_limit(origin))
        return "the callee's frame is over the caller's inline-max-stacksize";
    return NULL;
}
