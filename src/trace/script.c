#include "trace/script.h"

#include "ir/intrinsic_access.h"
#include "timing/serial/serial.h"

struct scripter {
    struct script *script;
    struct arena *arena;
    const struct routine *routine;
    const struct ir_function *function;
    const struct event_layout *layout;
    VECTOR(ircost_need) needs; /* of the event at hand */
};

static uint8_t add_need(struct scripter *scripter, ir_ref value, ircost_need_kind kind,
                        uint32_t lane)
{
    const struct ir_function *function = scripter->function;
    if (value == IR_NONE)
        return NO_NEED;
    ircost_need need = {.value = ir_is_constant(value)
                                     ? ir_constant(function->module, value)->origin
                                     : function->origins[value],
                        .kind = kind,
                        .lane = lane};
    VECTOR_PUSH(scripter->arena, scripter->needs, need);
    return (uint8_t)(scripter->needs.count - 1);
}

static uint8_t bits_of(const struct ir_function *function, ir_ref value)
{
    return value == IR_NONE ? 64 : (uint8_t)MIN(ir_value_type(function, value).bits, 64U);
}

/* IR_NONE if the call lacks it, or has one of the wrong type. */
static ir_ref routine_operand(const struct scripter *scripter, const struct event_word *word,
                              unsigned operand, enum ir_type_kind kind)
{
    const struct ir_function *function = scripter->function;
    uint32_t at = routine_argument(word->routine, operand);
    if (at >= function->insns[word->insn].operand_count)
        return IR_NONE;
    ir_ref value = ir_operands(function, word->insn)[at];
    return ir_type_of(function, value)->kind == kind ? value : IR_NONE;
}

static bool reads_operand(enum extent extent, unsigned operand)
{
    if (operand == 0)
        return extent >= EXTENT_STRING && extent != EXTENT_SECOND_STRING;
    return extent == EXTENT_SECOND_STRING || extent == EXTENT_EQUAL_STRINGS ||
           extent == EXTENT_EQUAL_BYTES ||
           (extent >= EXTENT_UP_TO_STRING && extent <= EXTENT_OUTSIDE_SET);
}

static void script_extent(struct scripter *scripter, const struct event_word *word,
                          struct scripted_word *made)
{
    enum extent extent = word->routine->extent;
    ir_ref count = routine_operand(scripter, word, 2, IR_TYPE_INTEGER);
    bool is_counted =
        count != IR_NONE && (extent == EXTENT_EQUAL_BYTES || extent == EXTENT_UP_TO_BYTE);
    made->how = (uint8_t)extent;
    made->bits = bits_of(scripter->function, count);
    made->needs[2] = add_need(scripter, count, IRCOST_NEED_BITS, 0);
    for (unsigned operand = 0; operand < 2; operand++) {
        bool reads = reads_operand(extent, operand);
        ir_ref value =
            routine_operand(scripter, word, operand, reads ? IR_TYPE_POINTER : IR_TYPE_INTEGER);
        ircost_need_kind kind = is_counted ? IRCOST_NEED_BYTES : IRCOST_NEED_STRING;
        made->needs[operand] = add_need(scripter, value, reads ? kind : IRCOST_NEED_BITS, 0);
        if (reads && is_counted && value != IR_NONE)
            scripter->needs.items[made->needs[operand]].count_at = made->needs[2];
    }
}

static struct scripted_word script_word(struct scripter *scripter, const struct event_word *word)
{
    const struct ir_function *function = scripter->function;
    const ir_ref *operands = ir_operands(function, word->insn);
    struct scripted_word made = {.kind = word->kind,
                                 .needs = {NO_NEED, NO_NEED, NO_NEED},
                                 .bits = bits_of(function, word->value)};
    if (word->kind == WORD_EXTENT) {
        script_extent(scripter, word, &made);
    } else if (word->kind == WORD_CHOICE) {
        made.how = function->insns[word->insn].op;
        made.bits = bits_of(function, word->insn);
        for (unsigned operand = 0; operand < 2; operand++)
            made.needs[operand] = add_need(scripter, operands[operand], IRCOST_NEED_BITS, 0);
    } else if (word->kind == WORD_INDEXED) {
        struct intrinsic_access access = intrinsic_access_of(function, word->insn);
        made.needs[0] = add_need(scripter, access.pointer, IRCOST_NEED_BITS, 0);
        made.needs[1] = add_need(scripter, access.indices, IRCOST_NEED_BITS, word->lane);
        made.bits = bits_of(function, access.indices);
        made.scale = access.scale;
    } else if (word->kind != WORD_OPERAND || is_serial(scripter->script->timed->target)) {
        made.needs[0] =
            add_need(scripter, word->value,
                     word->kind == WORD_CALLEE ? IRCOST_NEED_CALLEE : IRCOST_NEED_BITS, word->lane);
    }
    return made;
}

/* `event` has all but its words. */
static const struct trace_event *add_event(struct scripter *scripter, struct trace_event event)
{
    const struct event_layout *layout = scripter->layout;
    struct scripted_word *words =
        ARENA_ARRAY(scripter->arena, struct scripted_word, event.word_count);
    scripter->needs.count = 0;
    for (uint32_t at = 0; at < event.word_count; at++)
        words[at] =
            script_word(scripter, &layout->words.items[layout->first_word[event.insn] + at]);
    ircost_need *needs = ARENA_ARRAY(scripter->arena, ircost_need, scripter->needs.count);
    for (uint32_t at = 0; at < scripter->needs.count; at++) {
        needs[at] = scripter->needs.items[at];
        event.needs_memory |= is_memory(&needs[at]);
    }
    struct trace_event *made = ARENA_NEW(scripter->arena, struct trace_event);
    *made = event;
    made->shown = (ircost_event){scripter->needs.count, needs};
    made->number = scripter->script->events.count;
    made->words = words;
    VECTOR_PUSH(scripter->arena, scripter->script->events, made);
    return made;
}

static void script_block(struct scripter *scripter, uint32_t block,
                         const struct trace_event **events)
{
    const struct event_layout *layout = scripter->layout;
    const struct ir_function *function = scripter->function;
    const bool *uncounted = scripter->routine->uncounted;
    uint32_t number = layout->first_segment[block];
    struct path_cost cost = {.unknown = 0};
    for (ir_ref insn = function->blocks[block].first; insn < function->blocks[block].end; insn++) {
        const struct event_segment *segment = &layout->segments.items[number];
        if (insn > segment->last && segment->ending != ENDS_IN_TAIL_CALL) {
            segment++;
            number++;
        }
        struct path_cost own = site_cost((struct site){scripter->routine, insn});
        path_cost_add(&cost, &own, 1);
        bool is_needless = insn > segment->last;
        struct trace_event event = {
            .insn = insn,
            .segment = is_needless ? 0 : segment_id(layout, function->global, number),
            .first_word =
                (uint16_t)(1 + layout->first_word[insn] - layout->first_word[segment->first]),
            .word_count = (uint16_t)(layout->first_word[insn + 1] - layout->first_word[insn]),
            .ends_segment = insn == segment->last,
            .leaves = is_needless && ir_op(function, insn) == OP_JUMP,
            .settles = insn == segment->last || insn + 1 == function->blocks[block].end,
            .cost = cost};
        /* A path may end in one of KLEE's checks. */
        bool is_check = uncounted && uncounted[insn] && ir_op(function, insn) == OP_HINT;
        if (event.word_count || event.settles || is_check)
            events[insn] = add_event(scripter, event);
        if (event.settles)
            cost = (struct path_cost){.unknown = 0};
    }
}

struct scripting {
    struct script *script;
    uint32_t global;
    ircost_error *error;
};

static ircost_status script_function(void *context)
{
    const struct scripting *work = context;
    struct script *script = work->script;
    struct program *program = script->program;
    struct scripter scripter = {.script = script, .arena = program->arena};
    if (!script->by_global)
        script->by_global = ARENA_ARRAY(program->arena, const struct trace_event **,
                                        program->module->globals.count);
    TRY(program_routine(program, work->global, &scripter.routine, work->error));
    script->timed = timed_program_of(program, scripter.routine);
    scripter.function = scripter.routine->analysis->function;
    scripter.layout = timed_function_of(script->timed, scripter.routine)->events;
    const struct trace_event **events =
        ARENA_ARRAY(program->arena, const struct trace_event *, scripter.function->insn_count);
    for (uint32_t block = 0; block < scripter.function->block_count; block++)
        script_block(&scripter, block, events);
    script->by_global[work->global] = events;
    return IRCOST_OK;
}

/* A function that was only partly translated must leave no segments for the books to count. */
static ircost_status try_scripting(struct script *script, uint32_t global, ircost_error *error)
{
    uint32_t segments = script->timed ? script->timed->segments.count : 0;
    ircost_status status = arena_guard(script->program->arena, script_function,
                                       &(struct scripting){script, global, error}, error);
    if (status != IRCOST_OK && script->timed && !script->timed->functions[global])
        script->timed->segments.count = segments;
    return status;
}

ircost_status script_event(struct script *script, uint32_t global, const void *origin,
                           const struct trace_event **event, ircost_error *error)
{
    *event = NULL;
    if (!script->program->module->globals.items[global].defined)
        return IRCOST_OK;
    if (!script->by_global || !script->by_global[global])
        TRY(try_scripting(script, global, error));
    ir_ref insn = ir_insn_of(script->program->routines[global]->function, origin);
    *event = insn == IR_NONE ? NULL : script->by_global[global][insn];
    return IRCOST_OK;
}
