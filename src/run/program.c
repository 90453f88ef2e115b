#include "run/program.h"

#include <inttypes.h>
#include <string.h>

struct program *program_new(struct arena *arena, struct program_source source)
{
    struct program *program = ARENA_NEW(arena, struct program);
    *program = (struct program){
        .arena = arena, .source = source, .module = source.module, .stack.library.arena = arena};
    program->routines = ARENA_ARRAY(arena, const struct routine *, source.module->globals.count);
    map_reserve(arena, &program->global_by_name, source.module->globals.count);
    for (uint32_t global = source.module->globals.count; global-- > 0;)
        *map_slot(arena, &program->global_by_name,
                  hash_string(source.module->globals.items[global].name)) = global;
    return program;
}

uint32_t program_global_named(const struct program *program, const char *name)
{
    return map_get(&program->global_by_name, hash_string(name));
}

/* What a call was before KLEE rewrote the module; OP_CALL if it is the user's own. */
static enum opcode opcode_before_klee(const struct ir_function *function, ir_ref insn)
{
    static const struct {
        const char *name;
        enum opcode op;
    } rewritten[] = {{"klee_div_zero_check", OP_HINT},
                     {"klee_overshift_check", OP_HINT},
                     {"memcpy", OP_MEMCPY},
                     {"memmove", OP_MEMMOVE},
                     {"memset", OP_MEMSET}};
    const struct ir_global *callee =
        ir_global_of(function->module, ir_call(function, insn)->callee);
    for (size_t index = 0; callee && index < COUNT_OF(rewritten); index++)
        if (!strcmp(callee->name, rewritten[index].name))
            return rewritten[index].op;
    return OP_CALL;
}

/* Takes KLEE's checks out of a copy of the function, with the casts that feed them, and turns the
 * calls that it made of intrinsics back. */
static const struct ir_function *undo_klee(struct arena *arena, struct routine *routine)
{
    const struct ir_function *function = routine->function;
    const struct flow *flow = flow_analyze(arena, function);
    struct ir_function *copy = ARENA_NEW(arena, struct ir_function);
    bool *uncounted = ARENA_ARRAY(arena, bool, function->insn_count);
    *copy = *function;
    copy->insns = ARENA_ARRAY(arena, struct ir_insn, function->insn_count);
    memcpy(copy->insns, function->insns, function->insn_count * sizeof *copy->insns);
    for (ir_ref insn = 0; insn < function->insn_count; insn++) {
        const struct ir_insn *call = &function->insns[insn];
        enum opcode op = call->op == OP_CALL ? opcode_before_klee(function, insn) : OP_CALL;
        if (op == OP_HINT && call->operand_count && !flow_user_count(flow, insn)) {
            ir_ref checked = ir_operands(function, insn)[call->operand_count - 1];
            uncounted[insn] = true;
            copy->insns[insn].op = OP_HINT;
            copy->insns[insn].operand_count = 0;
            if (checked == insn - 1 && flow_user_count(flow, checked) == 1)
                uncounted[checked] = true; /* dead in the copy */
        } else if (op != OP_CALL && op != OP_HINT && call->operand_count == 3 &&
                   !flow_user_count(flow, insn)) {
            copy->insns[insn].op = (uint8_t)op;
        }
    }
    routine->uncounted = uncounted;
    return copy;
}

ircost_status program_routine(struct program *program, uint32_t global,
                              const struct routine **routine, ircost_error *error)
{
    *routine = program->routines[global];
    if (*routine)
        return IRCOST_OK;
    struct arena *arena = program->arena;
    struct routine *made = ARENA_NEW(arena, struct routine);
    const struct model *model = NULL;
    TRY(program->source.load(program->source.context, global, &made->function, &model, error));
    if (global >= MOST_RUN_GLOBALS || made->function->insn_count > MOST_RUN_INSNS)
        return fail_with(
            error, IRCOST_LIMIT,
            "'%s' is past the limit for a run: %d instructions in a function, and %d globals",
            program->module->globals.items[global].name, MOST_RUN_INSNS, MOST_RUN_GLOBALS);
    made->analysis = analyze_function(
        arena, model, program->source.from_klee ? undo_klee(arena, made) : made->function);
    made->first_block = program->blocks.count;
    for (uint32_t block = 0; block < made->function->block_count; block++) {
        struct program_block priced = {.routine = made, .block = block};
        const struct ir_block *span = &made->function->blocks[block];
        for (ir_ref insn = span->first; insn < span->end; insn++) {
            struct path_cost cost = site_cost((struct site){made, insn});
            path_cost_add(&priced.cost, &cost, 1);
        }
        VECTOR_PUSH(arena, program->blocks, priced);
    }
    *routine = program->routines[global] = made;
    return IRCOST_OK;
}

struct path_cost site_cost(struct site site)
{
    const struct routine *routine = site.routine;
    const struct ir_insn *insn = &routine->function->insns[site.insn];
    if (insn->op == OP_ARGUMENT || (routine->uncounted && routine->uncounted[site.insn]))
        return (struct path_cost){.unknown = 0};
    const ircost_cost *own = &routine->analysis->insns[site.insn].cost;
    int64_t unscheduled = MAX(MAX(own->latency, own->throughput) - LONGEST_SCHEDULED, 0);
    struct path_cost cost = {.of = {[METRIC_CYCLES] = unscheduled,
                                    [METRIC_LATENCY] = own->latency,
                                    [METRIC_THROUGHPUT] = own->throughput,
                                    [METRIC_INSNS] = saturating_multiply(own->insns, 1000),
                                    [METRIC_STEPS] = 1000},
                             .unknown = !source_has_price(own->source),
                             .source = own->source};
    if (opcode_has(insn->op, TRAIT_ENDS_BLOCK))
        cost.of[METRIC_INSNS] = saturating_add(cost.of[METRIC_INSNS],
                                               routine->analysis->blocks[insn->block].extra_insns);
    return cost;
}

static const struct ir_location *line_of(const struct ir_function *function, uint32_t location)
{
    const struct ir_module *module = function->module;
    return location && module->locations.items[location].line ? &module->locations.items[location]
                                                              : NULL;
}

struct place site_place(struct arena *arena, struct site site)
{
    enum { NEIGHBOURS = 16 };
    if (!site.routine)
        return (struct place){.function = NULL};
    const struct ir_function *function = site.routine->function;
    const struct ir_block *block = &function->blocks[function->insns[site.insn].block];
    const struct ir_location *location = NULL;
    for (uint32_t away = 0; away < NEIGHBOURS && !location; away++) {
        if (site.insn + away < block->end)
            location = line_of(function, function->insns[site.insn + away].location);
        if (!location && site.insn >= block->first + away)
            location = line_of(function, function->insns[site.insn - away].location);
    }
    if (!location)
        location = line_of(function, function->location);
    struct place place = {.function = ir_function_global(function)->name,
                          .block = block->name.text};
    if (!place.block)
        place.block = arena_format(arena, "%" PRIu32, block->name.number);
    if (location) {
        place.directory = location->directory;
        place.file = location->file;
        place.line = location->line;
    }
    return place;
}
