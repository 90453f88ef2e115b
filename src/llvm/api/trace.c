/* The public functions of the timing engine. */
#include "trace/log.h"
#include "llvm/api/program.h"

#include <llvm-c/Core.h>
#include <stdlib.h>

struct ircost_timer {
    struct arena *arena;
    struct host_program host;
    struct script script;
    struct log log;
};

struct ircost_trace {
    ircost_timer *timer;
    struct piece *path;
    ircost_timing timing;
};

struct opening {
    struct arena *arena;
    struct program_request request;
    void (*forget)(void *symbol);
    ircost_timer *timer;
    ircost_error *error;
};

static ircost_status open_timer(void *context)
{
    struct opening *opening = context;
    struct arena *arena = opening->arena;
    ircost_timer *timer = opening->timer = ARENA_NEW(arena, ircost_timer);
    TRY(host_program_open(&timer->host, arena, opening->request, opening->error));
    timer->script.program = timer->host.program;
    timer->log = (struct log){.arena = arena, .script = &timer->script, .forget = opening->forget};
    const struct ir_module *module = timer->host.program->module;
    for (uint32_t global = 0; global < module->globals.count; global++)
        if (module->globals.items[global].kind == IR_FUNCTION)
            *map_slot(arena, &timer->log.callees, (uintptr_t)module->globals.items[global].origin) =
                global;
    return IRCOST_OK;
}

ircost_status ircost_timer_open(LLVMModuleRef module, const ircost_target *target,
                                const ircost_timer_options *options, ircost_timer **out,
                                ircost_error *error)
{
    BEGIN_WITH_OUT(module);
    ircost_timer_options given = {0};
    TRY(read_sized(&given, sizeof given, options, error));
    struct opening opening = {.arena = arena_new(),
                              .request = {module, target, given.from_klee != 0, IMPORT_BARE},
                              .forget = given.forget,
                              .error = error};
    if (!opening.arena)
        return fail_for_memory(error);
    ircost_status status = arena_guard(opening.arena, open_timer, &opening, error);
    if (status != IRCOST_OK) {
        importer_free(opening.timer ? opening.timer->host.importer : NULL);
        arena_free(opening.arena);
        return status;
    }
    opening.timer->arena = opening.arena;
    *out = opening.timer;
    return IRCOST_OK;
}

void ircost_timer_close(ircost_timer *timer)
{
    if (!timer)
        return;
    importer_free(timer->host.importer);
    arena_free(timer->arena);
}

ircost_status ircost_timer_event(ircost_timer *timer, LLVMValueRef instruction,
                                 const ircost_event **out, ircost_error *error)
{
    BEGIN_WITH_OUT(timer && instruction);
    LLVMBasicBlockRef block =
        LLVMIsAInstruction(instruction) ? LLVMGetInstructionParent(instruction) : NULL;
    uint32_t global = block
                          ? map_get(&timer->log.callees, (uintptr_t)LLVMGetBasicBlockParent(block))
                          : MAP_ABSENT;
    if (global == MAP_ABSENT)
        return fail_with(error, IRCOST_BAD_ARGUMENT,
                         "the value is not an instruction of the timer's module");
    const struct trace_event *event = NULL;
    importer_recover(timer->host.importer);
    TRY(script_event(&timer->script, global, instruction, &event, error));
    *out = event ? &event->shown : NULL;
    return IRCOST_OK;
}

static ircost_status make_trace(ircost_timer *timer, struct piece *path, ircost_trace **out,
                                ircost_error *error)
{
    *out = malloc(sizeof **out);
    if (!*out)
        return fail_for_memory(error);
    **out = (ircost_trace){.timer = timer, .path = log_share(path)};
    return IRCOST_OK;
}

ircost_status ircost_trace_new(ircost_timer *timer, ircost_trace **out, ircost_error *error)
{
    BEGIN_WITH_OUT(timer);
    return make_trace(timer, NULL, out, error);
}

ircost_status ircost_trace_fork(const ircost_trace *trace, ircost_trace **out, ircost_error *error)
{
    BEGIN_WITH_OUT(trace);
    return make_trace(trace->timer, trace->path, out, error);
}

void ircost_trace_free(ircost_trace *trace)
{
    if (trace)
        log_release(&trace->timer->log, trace->path);
    free(trace);
}

ircost_status ircost_trace_add(ircost_trace *trace, const ircost_event *event,
                               const ircost_value *values, ircost_error *error)
{
    if (!trace || !event || (event->need_count && !values))
        return fail_for_null(__func__, error);
    const struct script *script = &trace->timer->script;
    const struct trace_event *whole = (const struct trace_event *)event;
    if (whole->number >= script->events.count || script->events.items[whole->number] != whole)
        return fail_with(error, IRCOST_BAD_ARGUMENT, "the event is another timer's");
    return log_event(&trace->timer->log, &trace->path, whole, values, error);
}

ircost_status ircost_trace_allocate(ircost_trace *trace, uint32_t storage, uint64_t address,
                                    uint64_t bytes, uint64_t align, ircost_error *error)
{
    if (!trace)
        return fail_for_null(__func__, error);
    if (storage > IRCOST_HEAP)
        return fail_with(error, IRCOST_BAD_ARGUMENT, "storage is not an ircost_storage");
    struct entry entry = {
        .storage = (ircost_storage)storage, .address = address, .size = bytes, .align = align};
    return log_add(&trace->timer->log, &trace->path, &entry, error);
}

ircost_status ircost_trace_release(ircost_trace *trace, uint64_t address, ircost_error *error)
{
    if (!trace)
        return fail_for_null(__func__, error);
    struct entry entry = {.releases = true, .address = address};
    return log_add(&trace->timer->log, &trace->path, &entry, error);
}

ircost_status ircost_trace_read(ircost_trace *trace, ircost_resolver *resolver, void *context,
                                const ircost_timing **out, ircost_error *error)
{
    BEGIN_WITH_OUT(trace);
    TRY(log_read(&trace->timer->log, trace->path, (struct resolving){resolver, context},
                 &trace->timing, error));
    *out = &trace->timing;
    return IRCOST_OK;
}
