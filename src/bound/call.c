/* A callee is run on the ranges of its arguments, and its outcome is remembered for those. */
#include "bound/frame.h"

#include "format/short_name.h"
#include "ir/call_graph.h"
#include "support/cost.h"
#include "support/strings.h"
#include "timing/bound.h"

enum { MOST_ARGUMENTS = 16, NAME_WIDTH = 60 };

/* A made-up base means nothing to the callee, unless another argument has it too. */
static uint64_t hash_arguments(const struct bounder *bounder, uint32_t global,
                               struct abstract *arguments, uint32_t count)
{
    uint64_t hash = hash_pair(global, count);
    for (uint32_t at = 0; at < count; at++) {
        struct abstract *value = &arguments[at];
        uint64_t name = value->base;
        if (value->base > bounder->program->module->globals.count) {
            uint32_t first = 0, sharing = 0;
            for (uint32_t other = count; other-- > 0;)
                if (arguments[other].base == value->base) {
                    first = other;
                    sharing++;
                }
            name = ~(uint64_t)first;
            if (sharing == 1)
                value->offset = range_exact(value->range.bits, 0);
        }
        const uint64_t words[] = {name,
                                  value->range.bits,
                                  value->range.low,
                                  value->range.span,
                                  value->range.stride,
                                  value->offset.low,
                                  value->offset.span,
                                  value->offset.stride};
        hash = hash_mix(hash, hash_bytes(words, sizeof words));
    }
    return hash;
}

static struct outcome run_body(struct frame *frame, const struct abstract *arguments,
                               uint32_t count)
{
    struct bounder *bounder = frame->bounder;
    const struct ir_function *function = frame->function;
    for (ir_ref at = 0; at < function->argument_count; at++) {
        bool fits = at < count && arguments[at].range.bits == followed_bits(function, at) &&
                    !(function->parameters && (function->parameters[at].flags & IR_BYVAL));
        set_abstract(frame, at, fits ? arguments[at] : any_abstract(function, at));
    }
    word_list outer = bounder->used, outer_obstacles = bounder->obstacles;
    uint64_t began = bounder->work;
    bool was_estimated = bounder->is_estimated;
    bounder->is_estimated = frame->is_estimated;
    bounder->used = bounder->obstacles = (word_list){0};
    for (uint32_t loop = 0; loop < frame->flow->loop_count; loop++)
        frame->loops[loop].is_refused = false;
    for (uint32_t at = 0; at < frame->given.count; at++)
        note_given(bounder, frame->given.items[at]);
    if (frame->unknown_routine)
        obstruct(bounder, (struct site){frame->routine, function->argument_count},
                 "llc's code calls %s, whose cycles are unknown; state them with --given "
                 "%s:cycles=N",
                 frame->unknown_routine, frame->unknown_routine);
    bounder->depth++;
    frame->is_running = true;
    follow_body(frame);
    frame->is_running = false;
    bounder->depth--;
    struct outcome outcome = {frame->return_time,    frame->end_time,    frame->result,
                              bounder->work - began, bounder->obstacles, bounder->used,
                              bounder->is_estimated};
    bounder->is_estimated = was_estimated;
    bounder->used = outer;
    bounder->obstacles = outer_obstacles;
    bounder->work = began;
    return outcome;
}

struct outcome follow_function(struct bounder *bounder, uint32_t global,
                               const struct abstract *arguments, uint32_t count)
{
    const struct routine *routine = NULL;
    struct outcome outcome = {.return_time = NO_TIME, .end_time = NO_TIME};
    bounder->status = program_routine(bounder->program, global, &routine, bounder->error);
    if (bounder->status != IRCOST_OK) {
        bounder->is_stopped = true;
        return outcome;
    }
    struct abstract passed[MOST_ARGUMENTS];
    count = MIN(count, MOST_ARGUMENTS);
    for (uint32_t at = 0; at < count; at++)
        passed[at] = arguments[at];
    uint64_t key = hash_arguments(bounder, global, passed, count);
    uint32_t known = map_get(&bounder->outcome_by_call, key);
    if (!bounder->frames[global]) {
        bounder->frames[global] = plan_frame(bounder, routine);
        /* Only llc's code leads to it, as to the program's own memcpy. */
        if (bounder->is_on_machine && is_true_bound(routine))
            time_routines_by_machine(bounder, &routine, 1);
    }
    outcome = known == MAP_ABSENT ? run_body(bounder->frames[global], passed, count)
                                  : bounder->outcomes.items[known];
    if (known == MAP_ABSENT && !bounder->is_stopped) {
        *map_slot(bounder->arena, &bounder->outcome_by_call, key) = bounder->outcomes.count;
        VECTOR_PUSH(bounder->arena, bounder->outcomes, outcome);
    }
    for (uint32_t at = 0; at < outcome.obstacles.count; at++)
        add_once(bounder, &bounder->obstacles, outcome.obstacles.items[at]);
    bounder->is_estimated |= outcome.is_estimated;
    bounder->work += MIN(outcome.work, (uint64_t)UINT32_MAX);
    for (uint32_t at = 0; at < outcome.given.count; at++)
        note_given(bounder, outcome.given.items[at]);
    return outcome;
}

static struct outcome taking(int64_t time)
{
    return (struct outcome){.return_time = time, .end_time = NO_TIME};
}

const struct given_time *given_cycles(struct bounder *bounder, const char *symbol)
{
    for (uint32_t at = bounder->facts->times.count; at-- > 0;) {
        const struct given_time *given = &bounder->facts->times.items[at];
        arena_reset(bounder->scratch);
        if (!given->is_loop && name_matches(bounder->scratch, given->name, symbol)) {
            bounder->is_matched[at] = true;
            return given;
        }
    }
    return NULL;
}

static const struct given_time *given_for(struct bounder *bounder, const char *symbol)
{
    const struct given_time *given = given_cycles(bounder, symbol);
    if (given)
        note_given(bounder, given->text);
    return given;
}

static bool passes_function(const struct caller *caller)
{
    const struct ir_function *function = caller->frame->function;
    const struct ir_module *module = function->module;
    for (uint32_t at = 0; at < function->insns[caller->site.insn].operand_count; at++) {
        ir_ref argument = ir_operands(function, caller->site.insn)[at];
        uint64_t base = abstract_of(caller->frame, caller->state, argument).base;
        if (base - 1 < module->globals.count && module->globals.items[base - 1].kind == IR_FUNCTION)
            return true;
    }
    return false;
}

/* What a routine takes for its bytes; the block's time has the rest. NULL, or what is not known. */
static const char *time_routine(const struct caller *caller, int64_t *time)
{
    enum { LARGEST_OPEN_SIZE = 1 << 23 };
    struct frame *frame = caller->frame;
    const struct ir_function *function = frame->function;
    ir_ref call = caller->site.insn;
    const struct library_routine *routine = library_routine_of(function, call);
    if (frame->usual_time[call] != NO_TIME || (!routine && !is_true_bound(frame->routine)) ||
        passes_function(caller) ||
        (routine && (routine->traits & (ROUTINE_SORTS | ROUTINE_SYSTEM))))
        return "has no body, and its worst cycles are unknown";
    if (!routine || !routine->extent)
        return NULL;
    uint32_t index = routine_argument(routine, 2);
    struct range size = {.bits = 0};
    if (routine->extent != EXTENT_PRODUCT && routine->extent < EXTENT_FORMAT &&
        index < function->insns[call].operand_count)
        size = abstract_of(frame, caller->state, ir_operands(function, call)[index]).range;
    if (!size.bits || range_unsigned(size).span >= LARGEST_OPEN_SIZE)
        return "may take any number of bytes, and so of cycles";
    *time = extent_cycles_bound(timed_program_of(frame->bounder->program, frame->routine), routine,
                                range_most(size));
    return NULL;
}

static struct outcome call_outside(const struct caller *caller, const char *name, bool is_direct)
{
    struct bounder *bounder = caller->frame->bounder;
    uint32_t attributes = ir_call(caller->frame->function, caller->site.insn)->attributes;
    if ((attributes & IR_NORETURN) && (attributes & IR_NOUNWIND))
        return (struct outcome){.return_time = NO_TIME, .end_time = 0};
    int64_t time = 0;
    const char *fault =
        is_direct ? time_routine(caller, &time) : "has no body, and its cycles are unknown";
    if (attributes & (IR_RETURNS_TWICE | IR_NORETURN)) {
        obstruct(bounder, caller->site, "%s may %s", name,
                 attributes & IR_NORETURN ? "throw, which takes an unknown time" : "return again");
        return taking(0);
    }
    const struct given_time *given = fault ? given_for(bounder, name) : NULL;
    if (fault && !given)
        obstruct(bounder, caller->site, "%s %s; state them with --given %s:cycles=N",
                 short_name(bounder->arena, name, NAME_WIDTH), fault, name);
    int64_t counted = MAX(caller->frame->usual_time[caller->site.insn], 0);
    return taking(given ? MAX(given->amount - counted, 0) : time);
}

static struct outcome call_global(const struct caller *caller, uint32_t global, bool is_direct)
{
    struct frame *frame = caller->frame;
    struct bounder *bounder = frame->bounder;
    const struct ir_global *callee = &frame->function->module->globals.items[global];
    if (!callee->defined || callee->kind != IR_FUNCTION)
        return call_outside(caller, callee->name, is_direct && !callee->defined);
    const struct given_time *given = given_for(bounder, callee->name);
    if (given)
        return taking(given->amount);
    if (bounder->frames[global] && bounder->frames[global]->is_running) {
        obstruct(bounder, caller->site, "the call of %s is recursive%s",
                 short_name(bounder->arena, callee->name, NAME_WIDTH),
                 bounder->taken.count ? ", unless --calls rules out a pointer on the way" : "");
        bounder->is_stopped = true;
        return taking(0);
    }
    struct abstract arguments[MOST_ARGUMENTS];
    uint32_t count = MIN(frame->function->insns[caller->site.insn].operand_count, MOST_ARGUMENTS);
    for (uint32_t at = 0; at < count; at++)
        arguments[at] =
            abstract_of(frame, caller->state, ir_operands(frame->function, caller->site.insn)[at]);
    return follow_function(bounder, global, arguments, count);
}

static struct outcome call_through_pointer(const struct caller *caller)
{
    uint32_t callees[LARGEST_TABLE];
    uint32_t count = list_callees(caller, callees);
    struct outcome all = {.return_time = count ? NO_TIME : 0, .end_time = NO_TIME};
    for (uint32_t at = 0; at < count && !caller->frame->bounder->is_stopped; at++) {
        struct outcome one = call_global(caller, callees[at], false);
        all.return_time = MAX(all.return_time, one.return_time);
        all.end_time = MAX(all.end_time, one.end_time);
    }
    return all;
}

/* The program may have a memcpy or a memset of its own. */
static struct outcome call_for_copy(const struct caller *caller)
{
    const struct frame *frame = caller->frame;
    enum opcode op = ir_op(frame->function, caller->site.insn);
    if (!frame->calls_for_copies && !stays_a_call(frame->routine->analysis, caller->site.insn))
        return taking(0);
    uint32_t own = frame->bounder->own_copies[op - OP_MEMCPY];
    return own != IR_NONE && frame->function->module->globals.items[own].defined
               ? call_global(caller, own, true)
               : call_outside(caller, opcode_infos[op].name, true);
}

/* What the back end's calls of memcpy take for the bytes of arguments that go by value. A loop of
 * its own for them makes the frame an estimate, and takes no longer. */
static int64_t time_by_value(const struct frame *frame, ir_ref call)
{
    const struct ir_function *function = frame->function;
    const struct ir_parameter *parameters = ir_call(function, call)->parameters;
    int64_t time = 0;
    for (uint32_t at = 0; parameters && at < function->insns[call].operand_count; at++)
        if ((frame->calls_for_copies || frame->is_estimated) && (parameters[at].flags & IR_BYVAL))
            time = saturating_add(
                time, extent_cycles_bound(timed_program_of(frame->bounder->program, frame->routine),
                                          library_routine_named("memcpy"),
                                          ir_type(function->module, parameters[at].pointee)->size));
    return time;
}

/* The condition of __builtin_assume or klee_assume; else IR_NONE. */
static ir_ref assumed_condition(const struct ir_function *function, ir_ref call)
{
    const struct ir_global *callee =
        ir_global_of(function->module, ir_call(function, call)->callee);
    bool assumes = callee && (!strcmp(callee->name, "llvm.assume") ||
                              (!callee->defined && !strcmp(callee->name, "klee_assume")));
    return assumes && function->insns[call].operand_count &&
                   followed_bits(function, ir_operands(function, call)[0])
               ? ir_operands(function, call)[0]
               : IR_NONE;
}

bool follow_call(struct frame *frame, struct flow_state *state, ir_ref call)
{
    const struct ir_function *function = frame->function;
    enum opcode op = ir_op(function, call);
    struct abstract result = any_abstract(function, call);
    ir_ref assumed = assumed_condition(function, call);
    set_abstract(frame, call, result);
    if (assumed != IR_NONE)
        return suppose(frame, state, call, assumed, VARIANT_NE,
                       range_exact(followed_bits(function, assumed), 0));
    if (frame->scout || op == OP_HINT)
        return true;
    struct caller caller = {frame, state, {frame->routine, call}};
    uint32_t global = called_global(function, call);
    ir_ref callee = ir_call(function, call)->callee;
    bool has_body = global != IR_NONE && function->module->globals.items[global].defined;
    struct outcome outcome = taking(0);
    state->time = saturating_add(state->time, time_by_value(frame, call));
    if (ir_is_memory_intrinsic(op))
        outcome = call_for_copy(&caller);
    else if (global == IR_NONE && !is_asm_callee(function, callee))
        outcome = call_through_pointer(&caller);
    else if (has_body)
        outcome = call_global(&caller, global, true);
    else if (global != IR_NONE && (stays_a_call(frame->routine->analysis, call) ||
                                   (frame->calls_for_copies && library_routine_of(function, call))))
        outcome = call_outside(&caller, function->module->globals.items[global].name, true);
    if (outcome.end_time != NO_TIME)
        note_end(frame, saturating_add(saturating_add(state->time, outcome.end_time),
                                       frame->times[function->insns[call].block].spread));
    if (outcome.return_time == NO_TIME)
        return false;
    state->time = saturating_add(state->time, outcome.return_time);
    if (result.range.bits && outcome.result.bits == result.range.bits)
        set_abstract(frame, call, plain_value(outcome.result));
    return true;
}
