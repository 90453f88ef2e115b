#include "timing/code/call_depth.h"

#include "libcall/libcall.h"
#include "support/cost.h"
#include "support/strings.h"

static int64_t given_stack(const struct program *program, const char *name)
{
    return program->stack.given ? program->stack.given(program->stack.context, name) : -1;
}

void lean_frame(const struct program *program, const struct analysis *analysis,
                int64_t frame[LEANS])
{
    const int64_t *frames = program->stack.exact_frames;
    int64_t exact = frames ? frames[analysis->function->global] : -1;
    int64_t error = exact < 0 ? frame_error(analysis->stack) : 0;
    frame[LEAN_NONE] = exact < 0 ? analysis->stack : exact;
    frame[LEAN_LOW] = MAX(frame[LEAN_NONE] - error, 0);
    frame[LEAN_HIGH] = frame[LEAN_NONE] + error + analysis->stack_slack;
}

/* The functions whose depth is being found, the last first. */
struct open_call {
    const struct open_call *caller;
    uint32_t global;
};

static void add_insn(struct program *program, const struct analysis *analysis, ir_ref insn,
                     const struct open_call *open, struct stack_peak *depth);

static void deepen(struct stack_peak *depth, const struct stack_peak *callee, const int64_t *above)
{
    if (!depth->unknown)
        depth->unknown = callee->unknown;
    for (unsigned lean = 0; lean < LEANS; lean++)
        depth->bytes[lean] =
            MAX(depth->bytes[lean], saturating_add(above[lean], callee->bytes[lean]));
}

struct stack_peak outside_depth(struct program *program, const struct model *model,
                                const char *name)
{
    /* These are no part of the program that will be built. */
    if (has_prefix(name, "klee_") || has_prefix(name, "ircost_"))
        return (struct stack_peak){0};
    int64_t bytes = given_stack(program, name);
    bytes = bytes >= 0 ? bytes : library_size(&program->stack.library, model, name).stack;
    return bytes < 0 ? (struct stack_peak){.unknown = name}
                     : (struct stack_peak){.bytes = {bytes, bytes, bytes}};
}

/* A run does not enter the program's own version of what the back end calls, so it counts with its
 * deepest chain of direct calls. */
static struct stack_peak own_depth(struct program *program, uint32_t global,
                                   const struct open_call *caller)
{
    enum { LONGEST_CHAIN = 32 };
    uint32_t known = map_get(&program->stack.deepest_by_global, global);
    if (known != MAP_ABSENT)
        return program->stack.deepest.items[known];
    const char *name = program->module->globals.items[global].name;
    int64_t given = given_stack(program, name);
    unsigned length = 0;
    for (const struct open_call *open = caller; open; open = open->caller)
        length = open->global == global ? LONGEST_CHAIN : length + 1;
    const struct routine *routine;
    ircost_error error;
    if (length >= LONGEST_CHAIN || program_routine(program, global, &routine, &error) != IRCOST_OK)
        return (struct stack_peak){.unknown = given < 0 ? name : NULL};
    const struct analysis *analysis = routine->analysis;
    struct stack_peak depth = {.unknown = analysis->has_dynamic_stack ? name : NULL};
    int64_t frame[LEANS];
    lean_frame(program, analysis, frame);
    deepen(&depth, &(struct stack_peak){0}, frame);
    for (ir_ref insn = 0; insn < analysis->function->insn_count; insn++) {
        struct stack_peak callee = {0};
        add_insn(program, analysis, insn, &(struct open_call){caller, global}, &callee);
        int64_t above[LEANS] = {0};
        for (unsigned lean = 0; lean < LEANS && analysis->insns[insn].call != NO_CALL; lean++)
            if (analysis->insns[insn].call != TAIL_CALL || lean == LEAN_HIGH)
                above[lean] = frame[lean] + analysis->model->stack.return_address;
        deepen(&depth, &callee, above);
    }
    if (given >= 0) {
        deepen(&depth, &(struct stack_peak){0}, (const int64_t[LEANS]){given, given, given});
        depth.unknown = NULL;
    }
    *map_slot(program->arena, &program->stack.deepest_by_global, global) =
        program->stack.deepest.count;
    VECTOR_PUSH(program->arena, program->stack.deepest, depth);
    return depth;
}

/* The function that the program defines under that name, or under an alias; or IR_NONE. */
static uint32_t own_function(const struct program *program, const char *name)
{
    const struct ir_module *module = program->module;
    uint32_t named = program_global_named(program, name);
    const struct ir_global *global = named == IR_NONE ? NULL : &module->globals.items[named];
    if (global && global->kind == IR_ALIAS && global->initializer != IR_NONE)
        global = ir_global_of(module, global->initializer);
    return global && global->kind == IR_FUNCTION && global->defined && !global->supplied
               ? (uint32_t)(global - module->globals.items)
               : IR_NONE;
}

static void add_libcall(struct program *program, const struct model *model,
                        const struct libcall *call, const struct open_call *open,
                        struct stack_peak *depth)
{
    int64_t wrapper[LEANS] = {0};
    uint32_t own = own_function(program, call->symbol);
    if (own == IR_NONE && call->wraps) {
        own = own_function(program, call->routine);
        wrapper[LEAN_HIGH] = own == IR_NONE ? 0 : WRAPPER_STACK_BYTES;
    }
    struct stack_peak callee = own == IR_NONE ? outside_depth(program, model, call->routine)
                                              : own_depth(program, own, open);
    deepen(depth, &callee, wrapper);
}

/* What the instruction calls that a run does not enter. Beneath an open call, that is all. */
static void add_insn(struct program *program, const struct analysis *analysis, ir_ref insn,
                     const struct open_call *open, struct stack_peak *depth)
{
    const struct ir_function *function = analysis->function;
    bool calls = analysis->insns[insn].call != NO_CALL;
    if (!ir_is_call(ir_op(function, insn))) {
        libcall_list list = {0};
        if (calls)
            list = libcalls_of(program->arena, &program->stack.library, analysis, insn);
        for (uint32_t at = 0; at < list.count; at++)
            add_libcall(program, analysis->model, &list.items[at], open, depth);
        return;
    }
    ir_ref callee = ir_call(function, insn)->callee;
    const struct ir_global *global = ir_global_of(function->module, callee);
    const struct ir_constant *constant =
        ir_is_constant(callee) ? ir_constant(function->module, callee) : NULL;
    if (constant && constant->kind == IR_CONSTANT_ASM) {
        if (assembly_uses_stack(constant->data))
            *depth = outside_depth(program, analysis->model, "assembly");
    } else if (calls && global && !global->defined) {
        *depth = outside_depth(program, analysis->model, global->name);
    } else if (calls && open) {
        uint32_t own = global ? own_function(program, global->name) : IR_NONE;
        *depth = own != IR_NONE
                     ? own_depth(program, own, open)
                     : (struct stack_peak){.unknown = ir_function_global(function)->name};
    }
}

struct stack_peak unentered_depth(struct program *program, const struct analysis *analysis,
                                  ir_ref insn)
{
    struct stack_peak depth = {0};
    add_insn(program, analysis, insn, NULL, &depth);
    return depth;
}
