/* The calls that the back end adds, for arithmetic and for copies. They are timed where its code
 * has them, since the model may foresee one too few. A copy's bytes are timed where the IR has it.
 */
#include "bound/frame.h"

#include "ir/call_graph.h"
#include "support/cost.h"
#include "support/strings.h"
#include "target/scanner.h"
#include "timing/serial/serial.h"

#include <ctype.h>

static const struct target *target_of(const struct frame *frame)
{
    return frame->routine->analysis->model->target;
}

static bool has_symbol(const struct routine_time *routine, const char *symbol)
{
    for (const char *at = routine->symbol; *at; at += *at == ',') {
        struct word pattern = {at, strcspn(at, ",")};
        if (pattern_matches(pattern, word_of(symbol)))
            return true;
        at += pattern.length;
    }
    return *routine->symbol && !strcmp(routine->name, symbol);
}

/* The slowest of those that were measured through this symbol; NULL if none has a worst case. */
static const struct routine_time *routine_called(const struct target *target, const char *symbol)
{
    const struct routine_time *found = NULL;
    for (uint32_t at = 0; at < target->routines.count; at++) {
        const struct routine_time *next = &target->routines.items[at];
        if (next->worst && has_symbol(next, symbol) && (!found || next->worst > found->worst))
            found = next;
    }
    return found;
}

/* Linking may have added ".N" to a name, and the back end adds ".L" to a private one. */
static bool is_spelled(const char *name, const char *symbol)
{
    name += *name == '\1';
    symbol += has_prefix(symbol, ".L") && !has_prefix(name, ".L") ? strlen(".L") : 0;
    if (!has_prefix(name, symbol))
        return false;
    name += strlen(symbol);
    return !*name || (*name == '.' && isdigit((unsigned char)name[1]));
}

/* Whether the IR makes every call of the symbol, and so has timed it. */
static bool is_called_by_source(const struct frame *frame, const char *symbol)
{
    const struct ir_function *function = frame->function;
    bool is_called = false;
    for (ir_ref insn = function->argument_count; insn < function->insn_count; insn++) {
        enum opcode op = ir_op(function, insn);
        const struct ir_global *callee =
            ir_is_call(op) ? ir_global_of(function->module, ir_call(function, insn)->callee) : NULL;
        if (callee && is_spelled(callee->name, symbol)) {
            /* The model may price it as an operation, as it does sqrtf, and the call be there
             * still. */
            if (callee->kind == IR_FUNCTION && !callee->defined &&
                !stays_a_call(frame->routine->analysis, insn))
                return false;
            is_called = true;
        }
        if (ir_is_call(op) || !opcode_has(op, TRAIT_INTRINSIC))
            continue;
        const struct routine_time *own = routine_use_of(target_of(frame), function, insn).routine;
        if (own && has_symbol(own, symbol))
            return false;
    }
    return is_called;
}

struct added_call {
    int64_t time;
    bool copies, divides;
};

static struct added_call time_added_call(struct frame *frame, const struct machine_function *code,
                                         const char *symbol)
{
    struct bounder *bounder = frame->bounder;
    const struct target *target = target_of(frame);
    if (is_called_by_source(frame, symbol))
        return (struct added_call){0};
    bool clears = has_prefix(symbol, "__aeabi_memclr");
    const struct routine_time *routine = routine_called(target, clears ? "__aeabi_memset" : symbol);
    uint32_t own = program_global_named(bounder->program, symbol);
    bool is_replaced = own != IR_NONE && frame->function->module->globals.items[own].defined;
    bool is_followed = false; /* where the IR has the copy */
    for (size_t at = 0; at < COUNT_OF(bounder->own_copies); at++)
        is_followed |= own == bounder->own_copies[at];
    if (!routine || (is_replaced && !is_followed)) {
        const struct given_time *given = given_cycles(bounder, symbol);
        if (given)
            VECTOR_PUSH(bounder->arena, frame->given, given->text);
        else
            frame->unknown_routine = symbol;
        return (struct added_call){.time = given ? given->amount : 0};
    }
    struct serial_core core = serial_core_of(target);
    return (struct added_call){with_waits(&core, routine, routine->worst) +
                                   (clears ? code->wrapper_time : 0),
                               routine->worst_byte != 0,
                               list_matches("udiv.* sdiv.* urem.* srem.*", word_of(routine->name))};
}

static uint32_t count_foreseen_copies(const struct frame *frame, uint32_t block)
{
    const struct ir_block *at = &frame->function->blocks[block];
    uint32_t count = 0;
    for (ir_ref insn = at->first; insn < at->end; insn++)
        count += ir_is_memory_intrinsic(ir_op(frame->function, insn)) &&
                 stays_a_call(frame->routine->analysis, insn);
    return count;
}

static uint32_t count_divisions(const struct frame *frame, uint32_t block)
{
    const struct ir_block *at = &frame->function->blocks[block];
    uint32_t count = 0;
    for (ir_ref insn = at->first; insn < at->end; insn++)
        count += is_division(ir_op(frame->function, insn)) && frame->routines[insn];
    return count;
}

void add_library_times(struct frame *frame, struct machine_function *code)
{
    struct arena *arena = frame->bounder->arena;
    const uint32_t *checkpoints = find_checkpoints(arena, frame->function, code);
    uint32_t *copies = ARENA_ARRAY(arena, uint32_t, frame->function->block_count);
    struct map added_by_symbol = {0};
    VECTOR(struct added_call) added = {0};
    for (uint32_t number = 0; number < code->blocks.count; number++) {
        struct machine_block *block = &code->blocks.items[number];
        uint32_t divisions = 0, source = block->source;
        for (uint32_t at = 0; at < block->calls.count; at++) {
            uint32_t *slot = map_slot(arena, &added_by_symbol, hash_string(block->calls.items[at]));
            if (*slot == MAP_ABSENT) {
                *slot = added.count;
                VECTOR_PUSH(arena, added, time_added_call(frame, code, block->calls.items[at]));
            }
            struct added_call call = added.items[*slot];
            for (uint32_t edge = 0; edge < block->edges.count; edge++)
                if (at < block->edges.items[edge].calls)
                    block->edges.items[edge].time =
                        saturating_add(block->edges.items[edge].time, call.time);
            divisions += call.divides;
            frame->calls_for_copies |=
                call.copies &&
                (source == IR_NONE || ++copies[source] > count_foreseen_copies(frame, source));
        }
        if (source != IR_NONE && checkpoints[source] == number)
            frame->times[source].holds_divisions = divisions == count_divisions(frame, source);
    }
}
