/* Unroll and jam: several iterations of an outer loop go through the inner one side by side. That
 * pays where the inner loop waits on a chain, since the copies have chains of their own, and where
 * it walks down a column, since they share its cache lines. No operation is reordered within a
 * chain, so floating-point results stay the same. */
#include "plugin/loops/decisions.h"

#include "plugin/loops/rehearsal.h"

enum {
    LARGEST_NEST = 60,       /* instructions, of which there will be several copies */
    LEAST_GAIN_PERCENT = 25, /* the outer loop's own work, which the model leaves out, grows too */
    LEAST_TRIPS = 16,        /* out of order, a processor overlaps shorter chains by itself */
};

static const uint32_t counts[] = {MOST_JAMMED / 2, MOST_JAMMED};

static bool is_plain(const struct ir_function *function, ir_ref insn)
{
    const struct ir_insn *at = &function->insns[insn];
    return ir_is_access(at->op)
               ? ir_is_ordinary(at)
               : !ir_is_call(at->op) && !opcode_has(at->op, TRAIT_READS | TRAIT_WRITES);
}

static bool is_small_and_plain(const struct flow *flow, uint32_t outer)
{
    uint32_t size = 0;
    for (uint32_t loop = outer; loop <= outer + 1; loop++)
        for (uint32_t i = 0; i < flow->loops[loop].block_count; i++) {
            const struct ir_block *block = &flow->function->blocks[flow->loops[loop].blocks[i]];
            for (ir_ref insn = block->first; insn < block->end; insn++)
                if (++size > LARGEST_NEST || !is_plain(flow->function, insn))
                    return false;
        }
    return true;
}

static bool is_candidate(struct loop_view *view, uint32_t outer)
{
    const struct flow *flow = view->flow;
    if (flow->loops[outer].end != outer + 2 || flow->loops[outer + 1].block_count != 1 ||
        !open_latch(flow, outer) || !open_latch(flow, outer + 1))
        return false;
    recurrences_find(&view->recurrences, outer + 1);
    struct trips trips = loop_trips(&view->recurrences);
    return (trips.source == TRIPS_GUESSED || trips.count >= LEAST_TRIPS) &&
           find_counted_exit(&view->recurrences, flow->loops[outer + 1].latch).counter &&
           is_small_and_plain(flow, outer) &&
           may_interleave(view->session->work, &view->recurrences, outer);
}

/* Thousandths of a cycle for one iteration of the original. Down a column no prefetcher of next
 * lines helps, and few sets are used, so the lines come no faster than from l3. */
static int64_t time_of(const struct model *model, const struct outcome *outcome)
{
    return MAX(outcome->cycles, outcome->lines * core_fact(model->target, CORE_L3_LINE_TIME)) /
           outcome->step;
}

static bool clearly_beats(int64_t time, int64_t other)
{
    return time < other * (100 - LEAST_GAIN_PERCENT) / 100;
}

struct choice {
    int64_t unasked, best;  /* as time_of() */
    int64_t unasked_cycles; /* likewise, with all data at hand */
    uint32_t count;         /* 0 while nothing is better */
};

static void try_count(const struct loop_view *view, struct rehearsed_loop *loops,
                      struct choice *choices, uint32_t loop_count, uint32_t count)
{
    for (uint32_t i = 0; i < loop_count; i++)
        loops[i].hint.jammed = count;
    rehearse_loops(view->session, view->model, view->function, loops, loop_count);
    for (uint32_t i = 0; i < loop_count; i++) {
        const struct outcome *outcome = &loops[i].outcome;
        int64_t time = outcome->step ? time_of(view->model, outcome) : INT64_MAX;
        /* The data may well be in the nearest cache, and then lines saved pay for nothing. */
        loops[i].takes_part =
            clearly_beats(time, choices[i].best) &&
            clearly_beats(outcome->cycles / outcome->step, choices[i].unasked_cycles);
        if (loops[i].takes_part) {
            choices[i].best = time;
            choices[i].count = count;
        }
    }
}

bool decide_jam(struct loop_view *view)
{
    struct session *session = view->session;
    VECTOR(struct rehearsed_loop) loops = {0};
    for (uint32_t outer = 0; outer < view->flow->loop_count; outer++)
        if (is_candidate(view, outer))
            VECTOR_PUSH(session->work, loops,
                        (struct rehearsed_loop){open_latch(view->flow, outer + 1),
                                                open_latch(view->flow, outer), .takes_part = true});
    rehearse_loops(session, view->model, view->function, loops.items, loops.count);
    struct choice *choices = ARENA_ARRAY(session->work, struct choice, loops.count);
    for (uint32_t i = 0; i < loops.count; i++) {
        const struct outcome *outcome = &loops.items[i].outcome;
        loops.items[i].takes_part = outcome->step && (outcome->is_chain || outcome->lines);
        /* Down a column, the neighbours are the jammed copies, which LLVM's SLP pass joins. */
        if (outcome->lines)
            loops.items[i].hint = (struct hint){1, 1, 0};
        choices[i].unasked_cycles = outcome->cycles / MAX(outcome->step, 1);
        choices[i].unasked = choices[i].best = outcome->step ? time_of(view->model, outcome) : 0;
    }
    for (size_t k = 0; k < COUNT_OF(counts); k++)
        try_count(view, loops.items, choices, loops.count, counts[k]);
    bool any = false;
    for (uint32_t i = 0; i < loops.count; i++) {
        struct rehearsed_loop *loop = &loops.items[i];
        loop->hint.jammed = choices[i].count;
        loop->takes_part = choices[i].count;
        any |= loop->takes_part;
        if (loop->takes_part)
            remark(
                session, loop->outer_branch, PLUGIN_JAM, true,
                "%u iterations are jammed into the inner loop: %.2f cycles an element, from %.2f",
                choices[i].count, (double)choices[i].best / 1000,
                (double)choices[i].unasked / 1000);
    }
    if (any)
        jam_loops(session, view->function, loops.items, loops.count);
    return any;
}
