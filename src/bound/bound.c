#include "bound/frame.h"

#include "format/short_name.h"
#include "support/cost.h"

#include <inttypes.h>

static PRINTF_LIKE(3, 0) void set_obstacle(struct bounder *bounder, struct place place,
                                           const char *format, va_list arguments)
{
    enum { NAME_WIDTH = 40, MOST_OBSTACLES = 30, MOST_OBJECTIONS = 5000 };
    if (bounder->is_stopped)
        return;
    struct text text = {.arena = bounder->arena};
    text_format(&text, "in %s, at ", short_name(bounder->arena, place.function, NAME_WIDTH));
    if (place.file)
        text_format(&text, "%s:%" PRIu32 ", ", place.file, place.line);
    else
        text_format(&text, "%%%s, ", place.block);
    text_format_list(&text, format, arguments);
    add_once(bounder, &bounder->obstacles, text.chars);
    bounder->is_stopped =
        ++bounder->objections == MOST_OBJECTIONS || bounder->obstacles.count >= MOST_OBSTACLES;
}

void obstruct_at(struct bounder *bounder, struct place place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_obstacle(bounder, place, format, arguments);
    va_end(arguments);
}

void obstruct(struct bounder *bounder, struct site site, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_obstacle(bounder, site_place(bounder->arena, site), format, arguments);
    va_end(arguments);
}

void add_once(struct bounder *bounder, word_list *list, const char *text)
{
    for (uint32_t at = 0; at < list->count; at++)
        if (!strcmp(list->items[at], text))
            return;
    VECTOR_PUSH(bounder->arena, *list, text);
}

void note_given(struct bounder *bounder, const char *text)
{
    add_once(bounder, &bounder->used, text);
}

/* 0 if there is an obstacle. */
static int64_t follow_request(struct bounder *bounder, const struct bound_request *request)
{
    const struct routine *routine = NULL;
    bounder->status = program_routine(bounder->program, request->global, &routine, bounder->error);
    if (bounder->status != IRCOST_OK)
        return 0;
    uint32_t count = request->arguments ? routine->function->argument_count : 0;
    struct abstract *values = ARENA_ARRAY(bounder->arena, struct abstract, count);
    for (uint32_t at = 0; at < count; at++)
        values[at] = plain_value(request->arguments[at]);
    bounder->work = bounder->real_work = bounder->vain_work = 0;
    bounder->objections = 0;
    bounder->is_stopped = bounder->is_estimated = false;
    bounder->used = bounder->obstacles = (word_list){0};
    struct outcome outcome = follow_function(bounder, request->global, values, count);
    int64_t time = MAX(outcome.return_time, outcome.end_time);
    struct site entry = {routine, routine->function->argument_count};
    const struct given_time *given =
        bounder->obstacles.count
            ? given_cycles(bounder, ir_function_global(routine->function)->name)
            : NULL;
    if (given) {
        bounder->is_estimated = false;
        bounder->used = bounder->obstacles = (word_list){0};
        note_given(bounder, given->text);
        return given->amount;
    }
    if (time == NO_TIME && !bounder->obstacles.count)
        obstruct(bounder, entry, "no run keeps to what was given");
    if (time > INT64_MAX / 2 && !bounder->obstacles.count)
        obstruct(bounder, entry, "the bound is too large to count");
    return bounder->obstacles.count ? 0 : time;
}

static int64_t whole_cycles(int64_t time)
{
    return (time + IRCOST_CYCLE - 1) / IRCOST_CYCLE * IRCOST_CYCLE;
}

/* Has the frames timed anew, by the back end's code. */
static void turn_to_machine(struct bounder *bounder)
{
    VECTOR(const struct routine *) routines = {0};
    for (uint32_t global = 0; global < bounder->program->module->globals.count; global++)
        if (bounder->frames[global] && is_true_bound(bounder->frames[global]->routine))
            VECTOR_PUSH(bounder->arena, routines, bounder->frames[global]->routine);
    time_routines_by_machine(bounder, routines.items, routines.count);
    bounder->is_on_machine = true;
    bounder->outcome_by_call = (struct map){0};
}

/* A statement that names nothing can do no harm, but may be why there is no bound. */
static void blame_unmatched(const struct bounder *bounder, struct bound_request *requests,
                            uint32_t count)
{
    for (uint32_t at = 0; at < bounder->facts->times.count; at++) {
        if (bounder->is_matched[at])
            continue;
        const char *note = arena_format(bounder->arena, "--given %s names nothing that is reached",
                                        bounder->facts->times.items[at].text);
        for (uint32_t which = 0; which < count; which++)
            if (requests[which].bound.obstacles.count)
                VECTOR_PUSH(bounder->arena, requests[which].bound.obstacles, note);
    }
}

ircost_status bound_functions(struct program *program, const struct image_facts *facts,
                              struct bound_source source, struct bound_request *requests,
                              uint32_t count, ircost_error *error)
{
    uint32_t globals = program->module->globals.count;
    struct bounder bounder = {.arena = program->arena,
                              .scratch = arena_new_child(program->arena),
                              .program = program,
                              .facts = facts,
                              .is_matched = ARENA_ARRAY(program->arena, bool, facts->times.count),
                              .source = source,
                              .shelf = {.arena = program->arena, .keeps_tabs = true},
                              .frames = ARENA_ARRAY(program->arena, struct frame *, globals),
                              .last_base = globals,
                              .error = error};
    for (unsigned op = OP_MEMCPY; op <= OP_MEMSET; op++)
        bounder.own_copies[op - OP_MEMCPY] = program_global_named(program, opcode_infos[op].name);
    for (uint32_t global = 0; facts->calls_by_type && global < globals; global++)
        if (program->module->globals.items[global].kind == IR_FUNCTION &&
            source.is_address_taken(&program->module->globals.items[global]))
            VECTOR_PUSH(program->arena, bounder.taken, global);
    for (struct bound_request *request = requests; request < requests + count; request++) {
        int64_t time = follow_request(&bounder, request);
        TRY(bounder.status);
        request->bound = (struct cycle_bound){
            .cycles = whole_cycles(time),
            .model_cycles = time,
            .obstacles = bounder.obstacles,
            .given = bounder.used,
            .basis = is_true_bound(program->routines[request->global]) ? BOUND_ESTIMATED
                                                                       : BOUND_OF_MODEL};
    }
    for (struct bound_request *request = requests; request < requests + count; request++) {
        struct cycle_bound *bound = &request->bound;
        if (bound->obstacles.count || bound->basis == BOUND_OF_MODEL)
            continue;
        if (!bounder.is_on_machine)
            turn_to_machine(&bounder);
        int64_t time = follow_request(&bounder, request);
        TRY(bounder.status);
        bound->obstacles = bounder.obstacles;
        bound->given = bounder.used;
        bound->cycles = MAX(bound->cycles, whole_cycles(time));
        bound->basis = bounder.is_estimated ? BOUND_ESTIMATED : BOUND_OF_CODE;
    }
    blame_unmatched(&bounder, requests, count);
    return IRCOST_OK;
}
