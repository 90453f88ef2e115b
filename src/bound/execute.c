/* Blocks run in reverse postorder, each once for all the states that have arrived at it. */
#include "bound/count.h"

#include "ir/recurrence.h"
#include "support/cost.h"

enum { MOST_WORK = 20000000, DEEPEST_NESTING = 256 };
enum { MOST_VAIN_WORK = 2000000 }; /* after an obstacle, in search of others */

struct flow_state *flow_state_take(struct bounder *bounder)
{
    struct flow_state *state = bounder->spare_states;
    if (!state)
        return ARENA_RAW_ARRAY(bounder->arena, struct flow_state, 1);
    bounder->spare_states = state->next_spare;
    return state;
}

void flow_state_release(struct bounder *bounder, struct flow_state *state)
{
    if (!state)
        return;
    state->next_spare = bounder->spare_states;
    bounder->spare_states = state;
}

static void note_departure(struct frame *frame, uint32_t to, int64_t time)
{
    if (frame->summaries && !frame->scout)
        VECTOR_PUSH(frame->bounder->arena, frame->departures, (struct departure){to, time});
}

void note_end(struct frame *frame, int64_t time)
{
    note_departure(frame, IR_NONE, time);
    frame->end_time = frame->scout ? frame->end_time : MAX(frame->end_time, time);
}

static void keep_live_outs(struct frame *frame, const struct flow_state *state, uint32_t loop,
                           uint32_t from)
{
    for (uint32_t at = 0; at < frame->loops[loop].live_outs.count; at++) {
        struct live_out *out = &frame->loops[loop].live_outs.items[at];
        if (!flow_dominates(frame->flow, frame->function->insns[out->insn].block, from))
            continue;
        struct abstract value = abstract_of(frame, state, out->insn);
        out->value = out->is_set ? abstract_join(&out->value, &value) : value;
        out->is_set = true;
    }
}

static void pass_phis(struct frame *frame, struct flow_state *state, uint32_t from, uint32_t to)
{
    const struct ir_function *function = frame->function;
    bool enters = flow_is_header(frame->flow, to) &&
                  !flow_in_loop(frame->flow, frame->flow->blocks[to].loop, from);
    for (ir_ref phi = function->blocks[to].first; ir_op(function, phi) == OP_PHI; phi++) {
        uint32_t at = 0;
        while (ir_phi_blocks(function, phi)[at] != from)
            at++;
        ir_ref operand = ir_operands(function, phi)[at];
        struct abstract value = abstract_of(frame, state, operand);
        if (enters && value.range.span && ir_op(function, operand) == OP_PHI)
            (void)range_narrow(&value.range, VARIANT_EQ,
                               sharpened(frame, state, function->blocks[from].end - 1, operand));
        frame->incoming[phi] =
            frame->waiting[to] ? abstract_join(&frame->incoming[phi], &value) : value;
    }
}

/* What is known of a loop's values ends with the iteration. */
static void forget_loop(const struct frame *frame, struct flow_state *state, uint32_t loop)
{
    uint32_t kept = 0;
    for (uint32_t at = 0; at < state->fact_count; at++)
        if (!loop_defines(frame->flow, loop, state->facts[at].of))
            state->facts[kept++] = state->facts[at];
    state->fact_count = kept;
}

/* The state passes to the successor. */
static void arrive(struct frame *frame, struct flow_state *state, uint32_t from, uint32_t edge)
{
    const struct flow *flow = frame->flow;
    uint32_t to = frame->function->blocks[from].successors[edge];
    bool goes_back = flow->blocks[to].order <= flow->blocks[from].order;
    bool is_irreducible = goes_back && !flow_dominates(flow, to, from);
    if (is_irreducible)
        obstruct(frame->bounder, (struct site){frame->routine, frame->function->blocks[to].first},
                 "a cycle has two entries, and so is no loop that can be bounded");
    if (is_irreducible || (frame->scout && !flow_in_loop(flow, frame->scout->loop, to))) {
        flow_state_release(frame->bounder, state);
        return;
    }
    if (!frame->scout)
        state->time = saturating_add(state->time, frame->times[from].edges[edge]);
    uint32_t loop = flow->blocks[from].loop;
    for (; loop != IR_NONE && !flow_in_loop(flow, loop, to); loop = flow->loops[loop].parent) {
        keep_live_outs(frame, state, loop, from);
        frame->loops[loop].was_left |= !frame->scout;
    }
    if (loop != flow->blocks[from].loop)
        note_departure(frame, to, state->time);
    pass_phis(frame, state, from, to);
    if (goes_back)
        forget_loop(frame, state, loop);
    if (frame->waiting[to]) {
        flow_state_join(frame->waiting[to], state);
        flow_state_release(frame->bounder, state);
    } else {
        frame->waiting[to] = state;
    }
}

static bool precedes_latches(const struct flow *flow, uint32_t loop, uint32_t block)
{
    const struct flow_block *header = &flow->blocks[flow->loops[loop].header];
    for (uint32_t at = 0; at < header->predecessor_count; at++)
        if (flow_in_loop(flow, loop, header->predecessors[at]) &&
            !flow_dominates(flow, block, header->predecessors[at]))
            return false;
    return true;
}

static uint64_t hash_range(uint64_t hash, struct range range)
{
    return hash_mix(hash_mix(hash, range.low), range.span);
}

/* Hashes what a condition compares, where that is known well enough to near an end. */
static uint64_t hash_test(const struct frame *frame, const struct flow_state *state, ir_ref test,
                          uint64_t hash, unsigned depth)
{
    enum { DEEPEST = 3, NARROW = 1 << 20 };
    const struct ir_function *function = frame->function;
    enum opcode op = ir_op(function, test);
    if (op != OP_ICMP) {
        bool is_logic = op == OP_AND || op == OP_OR || op == OP_SELECT;
        for (uint32_t at = 0;
             is_logic && depth < DEEPEST && at < function->insns[test].operand_count; at++)
            hash = hash_test(frame, state, ir_operands(function, test)[at], hash, depth + 1);
        return hash;
    }
    struct abstract a = abstract_of(frame, state, ir_operands(function, test)[0]);
    struct abstract b = abstract_of(frame, state, ir_operands(function, test)[1]);
    bool by_offset = a.base && a.base == b.base;
    struct range x = by_offset ? a.offset : a.range, y = by_offset ? b.offset : b.range;
    return MAX(x.span, y.span) < NARROW ? hash_range(hash_range(hash_mix(hash, 1), x), y) : hash;
}

static void note_exit_test(struct frame *frame, const struct flow_state *state, uint32_t block)
{
    const struct ir_block *at = &frame->function->blocks[block];
    uint32_t loop = frame->flow->blocks[block].loop;
    if (loop == IR_NONE)
        return;
    bool stays_if = flow_in_loop(frame->flow, loop, at->successors[0]);
    ir_ref condition = ir_operands(frame->function, at->end - 1)[0];
    if (stays_if == flow_in_loop(frame->flow, loop, at->successors[1]))
        return;
    if (!frame->scout)
        frame->loops[loop].exit_tests =
            hash_test(frame, state, condition, frame->loops[loop].exit_tests, 0);
    else if (frame->scout->loop == loop && !frame->scout->chooses &&
             precedes_latches(frame->flow, loop, block))
        scout_exit(frame, state, condition, stays_if);
}

/* Whether the terminator can take the edge; the state gains what follows if it does. */
static bool may_take(const struct frame *frame, struct flow_state *state, ir_ref last,
                     uint32_t edge)
{
    const struct ir_function *function = frame->function;
    const ir_ref *operands = ir_operands(function, last);
    if (ir_op(function, last) == OP_BR)
        return suppose(frame, state, last, operands[0], VARIANT_EQ, range_exact(1, !edge));
    if (ir_op(function, last) != OP_SWITCH || !followed_bits(function, operands[0]))
        return true;
    if (edge)
        return suppose(frame, state, last, operands[0], VARIANT_EQ,
                       abstract_constant(function->module, operands[edge]).range);
    struct range rest = abstract_of(frame, state, operands[0]).range;
    for (uint32_t at = 1; at < function->insns[last].operand_count; at++)
        if (!range_narrow(&rest, VARIANT_NE,
                          abstract_constant(function->module, operands[at]).range))
            return false;
    return suppose(frame, state, last, operands[0], VARIANT_EQ, rest);
}

static void leave_block(struct frame *frame, struct flow_state *state, uint32_t block)
{
    const struct ir_function *function = frame->function;
    const struct ir_block *at = &function->blocks[block];
    ir_ref last = at->end - 1;
    if (ir_op(function, last) == OP_BR)
        note_exit_test(frame, state, block);
    if (ir_op(function, last) == OP_RET) {
        struct range result = {.bits = 0};
        if (function->insns[last].operand_count)
            result = abstract_of(frame, state, ir_operands(function, last)[0]).range;
        bool is_first = frame->return_time == NO_TIME || !result.bits;
        frame->result = is_first ? result : range_join(frame->result, result);
        frame->return_time = MAX(frame->return_time, state->time);
    } else if (!at->successor_count) {
        note_end(frame, state->time);
    }
    for (uint32_t edge = 0; edge < at->successor_count; edge++) {
        struct flow_state *way = flow_state_take(frame->bounder);
        flow_state_copy(way, state);
        if (may_take(frame, way, last, edge))
            arrive(frame, way, block, edge);
        else
            flow_state_release(frame->bounder, way);
    }
}

/* False if the program cannot go on past it. */
static bool run_insn(struct frame *frame, struct flow_state *state, ir_ref insn)
{
    const struct ir_function *function = frame->function;
    enum opcode op = ir_op(function, insn);
    if (ir_is_call(op) || op == OP_HINT || ir_is_memory_intrinsic(op))
        return follow_call(frame, state, insn);
    if (op == OP_STORE && accessed_cell(frame, insn) != IR_NONE)
        state->cells[accessed_cell(frame, insn)] =
            abstract_of(frame, state, ir_operands(function, insn)[0]);
    else
        set_abstract(frame, insn,
                     op == OP_PHI ? frame->incoming[insn] : evaluate_ranges(frame, state, insn));
    struct scout *scout = frame->scout;
    if (!scout && is_division(op))
        state->time -= division_saving(frame, state, insn);
    if (!scout && frame->shift_time)
        state->time = saturating_add(state->time, shifting_time(frame, state, insn));
    if (scout && scout->chooses && (op == OP_ICMP || op == OP_FCMP) &&
        frame->values[insn].range.span &&
        frame->flow->blocks[function->insns[insn].block].loop == scout->loop)
        frame->values[insn].range = range_exact(1, scout->choices >> scout->asked++ % 32);
    return true;
}

static void run_block(struct frame *frame, uint32_t block)
{
    struct bounder *bounder = frame->bounder;
    const struct ir_block *at = &frame->function->blocks[block];
    struct flow_state *state = frame->waiting[block];
    frame->waiting[block] = NULL;
    bounder->work += at->end - at->first + at->successor_count;
    bounder->real_work += at->end - at->first + at->successor_count;
    bounder->vain_work += bounder->objections ? at->end - at->first : 0;
    bounder->is_stopped |= bounder->vain_work > MOST_VAIN_WORK;
    if (!bounder->is_stopped &&
        (bounder->real_work > MOST_WORK || bounder->depth > DEEPEST_NESTING)) {
        obstruct(bounder, (struct site){frame->routine, at->first},
                 "the analysis has reached its limit of %s",
                 bounder->real_work > MOST_WORK ? "work" : "nested calls and loops");
        bounder->is_stopped = true;
    }
    if (!frame->scout && !bounder->is_stopped)
        state->time = saturating_add(state->time, time_of_block(frame, block)->own);
    bool goes_on = true;
    for (ir_ref insn = at->first; insn < at->end && goes_on && !bounder->is_stopped; insn++)
        goes_on = run_insn(frame, state, insn);
    if (!goes_on)
        note_end(frame, state->time);
    else if (!bounder->is_stopped)
        leave_block(frame, state, block);
    flow_state_release(bounder, state);
}

static void run_level(struct frame *frame, uint32_t block)
{
    for (; block != IR_NONE; block = frame->next[block]) {
        if (!frame->waiting[block])
            continue;
        if (!flow_is_header(frame->flow, block) || frame->bounder->is_stopped) {
            run_block(frame, block);
            continue;
        }
        frame->bounder->depth++;
        follow_loop(frame, frame->flow->blocks[block].loop);
        frame->bounder->depth--;
    }
}

void follow_iteration(struct frame *frame, uint32_t loop)
{
    run_block(frame, frame->flow->loops[loop].header);
    run_level(frame, frame->loops[loop].first);
}

void follow_body(struct frame *frame)
{
    struct flow_state *state = frame->waiting[0] = flow_state_take(frame->bounder);
    state->time = 0;
    state->fact_count = 0;
    state->cell_count = frame->cell_count;
    for (uint32_t cell = 0; cell < frame->cell_count; cell++)
        state->cells[cell] = plain_value(range_any(frame->cell_bits[cell]));
    frame->return_time = frame->end_time = NO_TIME;
    frame->result = (struct range){.bits = 0};
    run_level(frame, 0);
}
