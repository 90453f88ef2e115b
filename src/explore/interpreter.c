#include "explore/interpreter.h"

#include "paths/naming.h"

void end_stage(struct stage *stage)
{
    importer_free(stage->host.importer);
    arena_free(stage->arena);
    *stage = (struct stage){.arena = NULL};
}

struct staging {
    ircost_interpreter *interpreter;
    ircost_error *error;
};

static ircost_status make_stage(void *context)
{
    const struct staging *staging = context;
    ircost_interpreter *interpreter = staging->interpreter;
    ircost_error *error = staging->error;
    struct stage *stage = &interpreter->stage;
    TRY(host_program_open(&stage->host, stage->arena, interpreter->request, error));
    struct program *program = stage->host.program;
    for (uint32_t at = 0; at < interpreter->stubs.count; at++) {
        const struct stub *stub = &interpreter->stubs.items[at];
        const char *fault = apply_stub(stage->arena, program->module, stub);
        if (fault)
            return fail_with(error, IRCOST_BAD_ARGUMENT, "the stub %s: the module %s",
                             stub->price.name, fault);
    }
    uint32_t entry = find_entry(stage->arena, program->module, interpreter->entry);
    if (entry == IR_NONE)
        return fail_with(error, IRCOST_BAD_ARGUMENT,
                         "no function '%s' is defined; name the entry (the module defines %s)",
                         interpreter->entry, list_entries(stage->arena, program->module));
    const struct routine *routine = NULL;
    struct machine *machine = NULL;
    TRY(program_routine(program, entry, &routine, error));
    TRY(machine_new(program, entry, interpreter->limits, &machine, error));
    stage->entry = routine->function;
    stage->replayer = replayer_new(machine);
    return IRCOST_OK;
}

ircost_status on_stage(ircost_interpreter *interpreter, guarded_work *work, void *context,
                       ircost_error *error)
{
    struct stage *stage = &interpreter->stage;
    ircost_status status = IRCOST_OK;
    if (!stage->arena)
        status =
            in_new_arena(&stage->arena, make_stage, &(struct staging){interpreter, error}, error);
    if (status == IRCOST_OK && work)
        status = arena_guard(stage->arena, work, context, error);
    if (status != IRCOST_OK)
        end_stage(stage);
    return status;
}

struct opening {
    struct arena *arena;
    struct program_request request;
    ircost_interpreter_options options;
    ircost_interpreter *interpreter;
    ircost_error *error;
};

static ircost_status copy_options(void *context)
{
    struct opening *opening = context;
    struct arena *arena = opening->arena;
    const ircost_interpreter_options *options = &opening->options;
    ircost_interpreter *interpreter = opening->interpreter = ARENA_NEW(arena, ircost_interpreter);
    *interpreter = (ircost_interpreter){
        .arena = arena,
        .request = opening->request,
        .entry = options->entry ? arena_copy_string(arena, options->entry) : "main",
        .limits = run_limits_of(or_default(options->max_steps, DEFAULT_MAX_STEPS),
                                or_default(options->max_depth, DEFAULT_MAX_DEPTH),
                                or_default(options->max_memory, DEFAULT_MAX_MIB))};
    for (size_t at = 0; at < options->stub_count; at++) {
        const ircost_stub *given = &options->stubs[at];
        if (!given->name || !*given->name || given->cycles > MOST_STUB_CYCLES)
            return fail_with(opening->error, IRCOST_BAD_ARGUMENT,
                             "stubs[%zu] has no name, or more than %d cycles", at,
                             MOST_STUB_CYCLES);
        struct stub stub = {stub_price(arena_copy_string(arena, given->name), given->cycles),
                            given->any_result != 0, given->result, (double)given->result};
        VECTOR_PUSH(arena, interpreter->stubs, stub);
    }
    return on_stage(interpreter, NULL, NULL, opening->error);
}

ircost_status ircost_interpreter_open(LLVMModuleRef module, const ircost_target *target,
                                      const ircost_interpreter_options *options,
                                      ircost_interpreter **out, ircost_error *error)
{
    BEGIN_WITH_OUT(module);
    struct opening opening = {.error = error};
    TRY(read_sized(&opening.options, sizeof opening.options, options, error));
    if (opening.options.stub_count && !opening.options.stubs)
        return fail_for_null(__func__, error);
    opening.request = (struct program_request){module, target, opening.options.from_klee != 0,
                                               IMPORT_LOCATIONS | IMPORT_INITIALIZERS};
    TRY(in_new_arena(&opening.arena, copy_options, &opening, error));
    *out = opening.interpreter;
    return IRCOST_OK;
}

void ircost_interpreter_close(ircost_interpreter *interpreter)
{
    if (!interpreter)
        return;
    end_stage(&interpreter->stage);
    arena_free(interpreter->arena);
}
