/* The most that blocks and edges take, as the timing engine has it. */
#include "bound/frame.h"

#include "support/cost.h"
#include "timing/bound.h"
#include "timing/serial/worst.h"

/* Added to the model's time for a function's own code, where the back end's is not at hand. */
enum { ALLOWANCE_PERCENT = 30 };

bool is_true_bound(const struct routine *routine)
{
    return is_serial(routine->analysis->model->target);
}

#define FOR_EACH_STEP(step, segment) \
    for (const struct serial_step *step = (segment).steps; step < (segment).end; step++)

static struct timed_program *timed_of(const struct frame *frame)
{
    return timed_program_of(frame->bounder->program, frame->routine);
}

static void survey_steps(struct frame *frame)
{
    uint32_t count = frame->function->insn_count;
    frame->usual_time = ARENA_RAW_ARRAY(frame->bounder->arena, int64_t, count);
    frame->routines = ARENA_ARRAY(frame->bounder->arena, const struct routine_use *, count);
    for (ir_ref insn = 0; insn < count; insn++)
        frame->usual_time[insn] = NO_TIME;
    if (!is_true_bound(frame->routine))
        return;
    const struct timed_function *function = timed_function_of(timed_of(frame), frame->routine);
    const struct serial_segment *segments = serial_segments_of(timed_of(frame), function);
    for (uint32_t at = 0; at < function->segment_count; at++) {
        FOR_EACH_STEP(step, segments[at])
        {
            if (step->unbounded)
                frame->usual_time[step->insn] = step->kind == SERIAL_FIXED ? 0 : step->worst;
            if (step->kind == SERIAL_ROUTINE && step->cause == CAUSE_LIBRARY)
                frame->routines[step->insn] = &step->use;
        }
    }
}

static void time_by_model(struct frame *frame, uint32_t block)
{
    const struct routine *routine = frame->routine;
    struct program *program = frame->bounder->program;
    const struct ir_block *at = &frame->function->blocks[block];
    bool serial = is_true_bound(routine);
    if (!frame->usual_time)
        survey_steps(frame);
    int64_t *edges = ARENA_ARRAY(program->arena, int64_t, at->successor_count + 1);
    for (uint32_t edge = 0; serial && edge < at->successor_count; edge++)
        edges[edge] = serial_edge_worst(timed_of(frame), routine, block, at->successors[edge]);
    frame->times[block].edges = edges;
    frame->times[block].holds_divisions = true;
    frame->times[block].own =
        saturating_add(serial ? serial_block_worst(timed_of(frame), routine, block)
                              : block_cycles_bound(timed_of(frame), routine, block),
                       program->blocks.items[routine->first_block + block].cost.of[METRIC_CYCLES]);
}

const struct block_time *time_of_block(struct frame *frame, uint32_t block)
{
    struct block_time *time = &frame->times[block];
    const struct ir_block *at = &frame->function->blocks[block];
    if (!time->edges)
        time_by_model(frame, block);
    uint32_t objections = frame->bounder->objections;
    for (ir_ref insn = at->first; insn < at->end && !time->is_checked; insn++)
        check_insn(frame, insn);
    time->is_checked = frame->bounder->objections == objections && !frame->bounder->is_stopped;
    return time;
}

/* For each block, what its time holds for the functions without a body that the IR calls. */
static int64_t *callee_times(const struct frame *frame)
{
    const struct timed_function *function = timed_function_of(timed_of(frame), frame->routine);
    const struct serial_segment *segments = serial_segments_of(timed_of(frame), function);
    int64_t *times = ARENA_ARRAY(frame->bounder->arena, int64_t, frame->function->block_count);
    for (uint32_t at = 0; at < function->segment_count; at++) {
        int64_t *time = &times[function->segments[at].block];
        FOR_EACH_STEP(step, segments[at])
        if (step->cause == CAUSE_LIBRARY && ir_is_call(ir_op(frame->function, step->insn)))
            *time = saturating_add(*time, step->worst);
    }
    return times;
}

/* An access that the back end leaves unaligned takes up to three transfers on the bus. */
static int64_t misalignment_time(const struct frame *frame, uint32_t block)
{
    enum { WORD_BYTES = 4, MORE_TRANSFERS = 2 };
    const struct ir_function *function = frame->function;
    const struct analysis *analysis = frame->routine->analysis;
    int64_t accesses = 0;
    for (ir_ref insn = function->blocks[block].first; insn < function->blocks[block].end; insn++) {
        enum opcode op = ir_op(function, insn);
        int64_t bytes = 0, sides = op == OP_MEMCPY || op == OP_MEMMOVE ? 2 : 1;
        if (ir_is_access(op))
            bytes =
                (int64_t)ir_type_of(function, op == OP_LOAD ? insn : ir_operands(function, insn)[0])
                    ->store_size;
        else if (ir_is_memory_intrinsic(op) && !stays_a_call(analysis, insn))
            (void)ir_immediate(function->module, ir_operands(function, insn)[2], &bytes);
        bool is_bytewise = analysis->insns[insn].cost.insns >= saturating_multiply(bytes, sides);
        if (INT64_C(1) << function->insns[insn].align_log2 < MIN(bytes, WORD_BYTES) && !is_bytewise)
            accesses += sides * ((MIN(bytes, INT32_MAX) + WORD_BYTES - 1) / WORD_BYTES);
    }
    return analysis->model->word.bits == 8 * WORD_BYTES ? accesses * MORE_TRANSFERS * IRCOST_CYCLE
                                                        : 0;
}

static uint32_t edge_count(const struct frame *frame, uint32_t block)
{
    return MAX(frame->function->blocks[block].successor_count, 1U);
}

/* The model's, less the callees, and with the allowance. */
static edge_times allowed_times(const struct frame *frame, const int64_t *callees)
{
    struct arena *arena = frame->bounder->arena;
    int64_t **times = ARENA_ARRAY(arena, int64_t *, frame->function->block_count);
    for (uint32_t block = 0; block < frame->function->block_count; block++) {
        const struct block_time *time = &frame->times[block];
        times[block] = ARENA_ARRAY(arena, int64_t, edge_count(frame, block));
        for (uint32_t edge = 0; edge < edge_count(frame, block); edge++) {
            int64_t own = MIN(time->own - callees[block] + time->edges[edge], LONGEST_SCHEDULED);
            times[block][edge] = own + own * ALLOWANCE_PERCENT / 100;
        }
    }
    return times;
}

static void time_by_machine(struct frame *frame, struct machine_function *code)
{
    uint32_t count = frame->function->block_count;
    for (uint32_t block = 0; block < count; block++) {
        time_by_model(frame, block);
        frame->times[block].is_checked = frame->times[block].holds_divisions = false;
    }
    const int64_t *callees = callee_times(frame);
    edge_times model = allowed_times(frame, callees), times = NULL;
    if (code->blocks.count && explains_shift_loops(frame->function, code)) {
        frame->shift_time = code->shift_time;
        add_library_times(frame, code);
        times = fit_machine_code(frame->bounder->arena, frame->routine->analysis, code, model);
    }
    frame->is_estimated = !times;
    times = times ? times : model;
    for (uint32_t block = 0; block < count; block++) {
        int64_t least = INT64_MAX, most = 0;
        for (uint32_t edge = 0; edge < edge_count(frame, block); edge++) {
            least = MIN(least, times[block][edge]);
            most = MAX(most, times[block][edge]);
        }
        for (uint32_t edge = 0; edge < edge_count(frame, block); edge++)
            times[block][edge] -= least;
        frame->times[block].own =
            saturating_add(callees[block], least + misalignment_time(frame, block));
        frame->times[block].edges = times[block];
        frame->times[block].spread = most - least;
    }
}

void time_routines_by_machine(struct bounder *bounder, const struct routine *const *routines,
                              uint32_t count)
{
    struct machine_function *code = ARENA_ARRAY(bounder->arena, struct machine_function, count);
    bounder->source.compile(bounder->source.context, bounder->arena, routines, count, code);
    for (uint32_t at = 0; at < count; at++)
        time_by_machine(bounder->frames[routines[at]->function->global], &code[at]);
}
