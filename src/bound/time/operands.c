/* Shifts and divisions, whose time goes by their operands' ranges. */
#include "bound/frame.h"

#include "ir/recurrence.h"
#include "support/cost.h"
#include "timing/events/operands.h"
#include "timing/serial/routine.h"

/* By a count that is no constant. A funnel shift is made of two. */
static uint32_t count_shifts(const struct ir_function *function, ir_ref insn)
{
    enum opcode op = ir_op(function, insn);
    uint32_t count =
        op == OP_FSHL || op == OP_FSHR ? 2 : op == OP_SHL || op == OP_LSHR || op == OP_ASHR;
    return count && followed_bits(function, insn) &&
                   !ir_is_constant(ir_operands(function, insn)[count])
               ? count
               : 0;
}

bool explains_shift_loops(const struct ir_function *function, const struct machine_function *code)
{
    uint32_t count = 0;
    for (ir_ref insn = function->argument_count; insn < function->insn_count; insn++)
        count += count_shifts(function, insn);
    return count >= code->shift_loops;
}

/* A shift by too much is not undefined where its result goes unused, so the width is no limit. */
int64_t shifting_time(const struct frame *frame, const struct flow_state *state, ir_ref insn)
{
    enum { MOST_ROUNDS = 255 }; /* the count is a byte */
    uint32_t count = count_shifts(frame->function, insn);
    if (count != 1)
        return frame->shift_time * count * followed_bits(frame->function, insn);
    uint64_t most =
        range_most(abstract_of(frame, state, ir_operands(frame->function, insn)[1]).range);
    return frame->shift_time * (int64_t)MIN(most, MOST_ROUNDS);
}

static uint64_t most_magnitude(struct range range, bool is_signed)
{
    return is_signed
               ? MAX(magnitude(range_least_signed(range)), magnitude(range_most_signed(range)))
               : range_most(range);
}

static uint64_t least_magnitude(struct range range, bool is_signed)
{
    int64_t least = is_signed ? range_least_signed(range) : 0;
    return is_signed ? (uint64_t)MAX(least, 1) : MAX(range_unsigned(range).low, 1);
}

/* Long division takes a step for each bit of the quotient, and its worst has all of them. */
int64_t division_saving(const struct frame *frame, const struct flow_state *state, ir_ref insn)
{
    enum { SPARE_BITS = 2 }; /* since the time for a bit is a fit */
    const struct routine_use *use = frame->routines[insn];
    const ir_ref *operands = ir_operands(frame->function, insn);
    if (!use || !followed_bits(frame->function, insn) ||
        !frame->times[frame->function->insns[insn].block].holds_divisions)
        return 0;
    bool is_signed = use->kind == OPERANDS_SDIV;
    uint64_t quotient = most_magnitude(abstract_of(frame, state, operands[0]).range, is_signed) /
                        least_magnitude(abstract_of(frame, state, operands[1]).range, is_signed);
    int64_t bits = MIN(bit_length(quotient) + SPARE_BITS, use->routine_width);
    int64_t full = 0, saved = 0;
    for (unsigned factor = 0; factor < FACTOR_COUNT; factor++) {
        int64_t each = use->routine->factors[factor];
        int64_t per = factor == FACTOR_NIBBLE ? 4 : factor == FACTOR_BIT || factor == FACTOR_ONE;
        if (per && each < 0)
            return 0;
        full += MAX(each, 0) * (per ? use->routine_width / per : 1);
        saved += per ? each * ((use->routine_width - bits) / per) : 0;
    }
    return MAX(saved - MAX(full - use->routine->worst, 0), 0);
}
