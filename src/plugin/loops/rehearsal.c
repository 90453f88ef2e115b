/* Passes hand a loop's properties on to the loops that they make of it, so a loop is followed by a
 * property that holds its number. The one that the vectorizer makes gets another. */
#include "plugin/loops/rehearsal.h"

#include "ir/alias.h"
#include "ir/trips.h"
#include "llvm/read/loop_property.h"

#define OWN_PROPERTIES "ircost."
#define LOOP_NUMBER "ircost.loop"
#define VECTOR_LOOP_NUMBER "ircost.vector.loop"
#define JAM_PROPERTIES "llvm.loop.unroll_and_jam."

/* The copies of the inner loop's body share loads, and carry their sums in registers. */
static const char jam_pipeline[] =
    "loop(loop-unroll-and-jam),simplifycfg,early-cse<memssa>," COMBINE_PASS
    ",gvn,loop-mssa(licm)," COMBINE_PASS;
/* What LLVM's pipelines do from the vectorizer on, as far as it changes a loop's speed. */
static const char rehearsal_pipeline[] = "loop-vectorize,loop-load-elim," COMBINE_PASS
                                         ",simplifycfg,slp-vectorizer,vector-combine," COMBINE_PASS;
static const char hinted_pipeline[] =
    "loop-vectorize<interleave-forced-only;vectorize-forced-only>";

static LLVMMetadataRef vector_followup(LLVMContextRef context, uint32_t number, bool is_rehearsal)
{
    const LLVMMetadataRef properties[] = {
        number_property(context, "llvm.loop.isvectorized", 1),
        make_property(context, "llvm.loop.unroll.runtime.disable", NULL, 0),
        number_property(context, VECTOR_LOOP_NUMBER, number)};
    return make_property(context, "llvm.loop.vectorize.followup_vectorized", properties,
                         COUNT_OF(properties) - !is_rehearsal);
}

static void hint_width(struct arena *arena, LLVMValueRef branch, struct hint hint)
{
    LLVMContextRef context = context_of(branch);
    set_loop_property(arena, branch,
                      number_property(context, "llvm.loop.vectorize.width", hint.lanes));
    set_loop_property(arena, branch,
                      number_property(context, "llvm.loop.interleave.count", hint.copies));
    if (hint.lanes * hint.copies > 1)
        set_loop_property(arena, branch, number_property(context, "llvm.loop.vectorize.enable", 1));
}

/* `marks` may be NULL. Otherwise the jammed loop gets those two, and no other loop does. */
static void hint_jam(struct arena *arena, LLVMValueRef outer_branch, struct hint hint,
                     const LLVMMetadataRef *marks)
{
    LLVMContextRef context = context_of(outer_branch);
    LLVMMetadataRef inner[MOST_PROPERTY_VALUES];
    size_t count = 0;
    for (; marks && count < 2; count++)
        inner[count] = marks[count];
    if (hint.lanes) {
        inner[count++] = number_property(context, "llvm.loop.vectorize.width", hint.lanes);
        inner[count++] = number_property(context, "llvm.loop.interleave.count", hint.copies);
    }
    set_loop_property(arena, outer_branch,
                      number_property(context, JAM_PROPERTIES "count", hint.jammed));
    if (count)
        set_loop_property(arena, outer_branch,
                          make_property(context, JAM_PROPERTIES "followup_inner", inner, count));
}

/* A loop that is to be jammed gets its number only if that succeeds. */
static void mark_copy(struct arena *arena, const struct copies *copies,
                      const struct rehearsed_loop *loop, uint32_t number)
{
    LLVMValueRef branch = copy_of(copies, loop->branch);
    LLVMContextRef context = context_of(branch);
    const LLVMMetadataRef marks[] = {number_property(context, LOOP_NUMBER, number),
                                     vector_followup(context, number, true)};
    if (loop->hint.jammed) {
        hint_jam(arena, copy_of(copies, loop->outer_branch), loop->hint, marks);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        set_loop_property(arena, branch, marks[i]);
    if (loop->hint.lanes)
        hint_width(arena, branch, loop->hint);
}

/* A stream that steps by less than a line is left out: it costs the same however it is walked. */
static int64_t new_lines(struct arena *arena, const struct recurrences *recurrences, ir_ref insn,
                         int64_t line_bytes, struct map *seen)
{
    const struct ir_function *function = recurrences->flow->function;
    enum opcode op = ir_op(function, insn);
    if (op == OP_MASKED_GATHER || op == OP_MASKED_SCATTER)
        return ir_value_type(function, ir_operands(function, insn)[0]).lanes;
    const struct recurrence *address =
        ir_is_access(op) ? recurrence_of(recurrences, accessed_address(function, insn)) : NULL;
    if (!address || (address->form.step.value == IR_NONE &&
                     magnitude(address->form.step.times) < (uint64_t)line_bytes))
        return 0;
    struct affine line = address->form;
    affine_expand(function, &line);
    line.constant /= line_bytes;
    return map_add(arena, seen, affine_hash(&line));
}

static struct outcome measure(struct arena *arena, const struct analysis *analysis,
                              const struct recurrences *recurrences, uint32_t step)
{
    const struct ir_function *function = analysis->function;
    const struct flow_loop *loop = &analysis->flow->loops[recurrences->loop];
    const struct loop_cost *cost = &analysis->loops[recurrences->loop];
    int64_t line_bytes = MAX(core_fact(analysis->model->target, CORE_LINE_SIZE), 1);
    struct outcome outcome = {step,
                              UINT32_MAX,
                              cost->cycles,
                              cost->chain,
                              .has_branches = loop->block_count > 1,
                              .is_chain = cost->bound == BOUND_CHAIN};
    struct map seen = {0};
    for (uint32_t i = 0; i < loop->block_count; i++) {
        const struct ir_block *block = &function->blocks[loop->blocks[i]];
        for (ir_ref insn = block->first; insn < block->end; insn++) {
            if (analysis->insns[insn].cost.source == IRCOST_UNKNOWN)
                outcome.step = 0;
            ir_ref value =
                ir_op(function, insn) == OP_STORE ? ir_operands(function, insn)[0] : insn;
            if (ir_type_of(function, value)->kind == IR_TYPE_VECTOR)
                outcome.lanes = MIN(outcome.lanes, ir_value_type(function, value).lanes);
            outcome.lines += new_lines(arena, recurrences, insn, line_bytes, &seen);
        }
    }
    outcome.lanes = MIN(outcome.lanes, step);
    return outcome;
}

/* The vectorizer counts its loop in iterations of the original. 0 if that is not by a constant. */
static uint32_t vector_step(const struct recurrences *recurrences, uint32_t latch)
{
    const struct recurrence *counter = find_counted_exit(recurrences, latch).counter;
    return counter && counter->form.step.value == IR_NONE
               ? (uint32_t)MIN(magnitude(counter->form.step.times), UINT16_MAX)
               : 0;
}

/* Of several loops with one number, the widest counts; the others take what it leaves over. */
static void read_outcomes(struct arena *arena, const struct analysis *analysis,
                          struct rehearsed_loop *loops)
{
    const struct flow *flow = analysis->flow;
    struct recurrences recurrences = recurrences_new(arena, flow, UINT64_MAX);
    for (uint32_t i = 0; i < flow->loop_count; i++) {
        uint32_t latch = flow->loops[i].latch;
        if (latch == IR_NONE || !flow_is_innermost(flow, i))
            continue;
        LLVMValueRef branch = flow->function->origins[terminator_of(flow->function, latch)];
        LLVMValueRef vector = find_loop_property(branch, VECTOR_LOOP_NUMBER);
        LLVMValueRef number = vector ? vector : find_loop_property(branch, LOOP_NUMBER);
        if (!number || (!vector && find_loop_property(branch, "llvm.loop.isvectorized")))
            continue;
        recurrences_find(&recurrences, i);
        struct rehearsed_loop *loop = &loops[property_number(number)];
        uint32_t step = vector ? vector_step(&recurrences, latch) : 1;
        if (step > loop->outcome.step)
            loop->outcome = measure(arena, analysis, &recurrences, step);
    }
}

void rehearse_loops(struct session *session, const struct model *model, LLVMValueRef function,
                    struct rehearsed_loop *loops, uint32_t count)
{
    bool any = false, jams = false;
    for (uint32_t i = 0; i < count; i++) {
        loops[i].outcome = (struct outcome){0};
        any |= loops[i].takes_part;
        jams |= loops[i].takes_part && loops[i].hint.jammed;
    }
    if (!any)
        return;
    struct arena *arena = session->scratch;
    arena_reset(arena);
    struct copies copies = {0};
    LLVMValueRef copy = session_copy(session, function, &copies);
    /* Vectorizing the loops that take no part would only take time. */
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(copy); block;
         block = LLVMGetNextBasicBlock(block)) {
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
        if (find_loop_property(branch, ""))
            set_loop_property(arena, branch,
                              number_property(context_of(copy), "llvm.loop.isvectorized", 1));
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!loops[i].takes_part)
            continue;
        drop_loop_properties(arena, copy_of(&copies, loops[i].branch), "llvm.loop.isvectorized");
        mark_copy(arena, &copies, &loops[i], i);
    }
    if (jams)
        session_run_passes(session, copy, jam_pipeline);
    session_run_passes(session, copy, rehearsal_pipeline);
    const struct ir_function *made = session_import(session, arena, copy, 0);
    if (made)
        read_outcomes(arena, analyze_function(arena, model, made), loops);
    drop_copy(session);
    for (uint32_t i = 0; i < count; i++) {
        const struct hint *hint = &loops[i].hint;
        if (hint->lanes && loops[i].outcome.step != hint->lanes * hint->copies)
            loops[i].outcome.step = 0;
        loops[i].outcome.step *= MAX(hint->jammed, 1);
    }
}

void jam_loops(struct session *session, LLVMValueRef function, const struct rehearsed_loop *loops,
               uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (loops[i].takes_part)
            hint_jam(session->scratch, loops[i].outer_branch, loops[i].hint, NULL);
    session_run_passes(session, function, jam_pipeline);
    /* LLVM would warn of a hint that is left, as if the user had given it. */
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
        if (find_loop_property(LLVMGetBasicBlockTerminator(block), JAM_PROPERTIES "count"))
            drop_loop_properties(session->scratch, LLVMGetBasicBlockTerminator(block),
                                 JAM_PROPERTIES);
}

/* The scalar loop that is left. Given a width, LLVM makes no narrower loop for what that leaves
 * over, so a wider loop than its own would slow down every short run. Without its hints, the scalar
 * loop becomes just what LLVM would have made, and takes those runs. */
static void release(struct arena *arena, LLVMValueRef branch, bool may_be_vectorized)
{
    drop_loop_properties(arena, branch, OWN_PROPERTIES);
    drop_loop_properties(arena, branch, "llvm.loop.vectorize.");
    drop_loop_properties(arena, branch, "llvm.loop.interleave.");
    if (may_be_vectorized)
        drop_loop_properties(arena, branch, "llvm.loop.isvectorized");
}

void vectorize_loops(struct session *session, LLVMValueRef function,
                     const struct rehearsed_loop *loops, const struct outcome *unasked,
                     uint32_t count)
{
    struct arena *arena = session->scratch;
    LLVMContextRef context = context_of(function);
    /* A loop with a pragma waits for LLVM's own run, which also interleaves and knows -fveclib. */
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
        if (find_loop_property(LLVMGetBasicBlockTerminator(block), "llvm.loop.vectorize."))
            park_loop_properties(arena, LLVMGetBasicBlockTerminator(block));
    for (uint32_t i = 0; i < count; i++) {
        if (!loops[i].takes_part)
            continue;
        hint_width(arena, loops[i].branch, loops[i].hint);
        if (loops[i].outcome.step == 1)
            continue;
        set_loop_property(arena, loops[i].branch, number_property(context, LOOP_NUMBER, i));
        set_loop_property(arena, loops[i].branch, vector_followup(context, i, false));
    }
    session_run_passes(session, function, hinted_pipeline);
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block)) {
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
        unpark_loop_properties(branch);
        LLVMValueRef number = find_loop_property(branch, LOOP_NUMBER);
        if (number) {
            uint32_t i = property_number(number);
            release(arena, branch, unasked[i].step > 1 && unasked[i].step < loops[i].outcome.step);
        }
    }
}
