/* Frames, regions and the plan of sampling. segment.c times what is in a record. */
#include "timing/timeline.h"

#include "timing/library_call.h"
#include "timing/segment.h"
#include "timing/serial/run.h"
#include "timing/stack.h"

/* In IR instructions: how many are all timed, and then how many in each window. A gap is longer
 * than a window by a factor that grows with the run, and varies so that it keeps step with no loop.
 */
enum { UNSAMPLED_STEPS = 1 << 23, WINDOW_STEPS = 1 << 16, SHORT_WINDOW_STEPS = 1 << 14 };
enum { LEAST_GAP_FACTOR = 3, MOST_GAP_FACTOR = 48, STEPS_PER_GAP_FACTOR = 1 << 22 };
/* A miss in l2 takes the engine as long as so many instructions, and counts as many in the plan. */
enum { STEPS_PER_MISS = 12 };
/* While a run brings no more than so few lines from beyond the caches, what they hold changes
 * little, and only the end of a gap goes through them: this much, or enough to fill l2 twice. */
enum { FEW_NEW_LINES = 16, WARMING_STEPS = 4 * WINDOW_STEPS };
/* Past so many tail calls in a row, each replaces its caller, so that a loop of them takes no room.
 */
enum { MOST_TAIL_CALLS = 64 };

static void plan_window(struct timeline *timeline, int64_t least)
{
    int64_t unsampled = UNSAMPLED_STEPS - (int64_t)timeline->effort[timeline->counts];
    timeline->skipping = false;
    timeline->steps_left =
        timeline->options.samples ? MAX(MIN(unsampled, WINDOW_STEPS), least) : INT64_MAX;
    timeline->planned = (uint64_t)timeline->steps_left;
}

/* After a window of so many steps. */
static void plan_gap(struct timeline *timeline, uint64_t steps)
{
    struct caches *caches = &timeline->pipeline.caches;
    uint64_t factor = LEAST_GAP_FACTOR + timeline->effort[timeline->counts] / STEPS_PER_GAP_FACTOR;
    uint64_t misses = timeline->last_misses * WINDOW_STEPS / MAX(steps, SHORT_WINDOW_STEPS);
    uint64_t mean = MIN(factor, MOST_GAP_FACTOR) * (WINDOW_STEPS + misses * STEPS_PER_MISS);
    timeline->chance = hash_mix(timeline->chance, 1);
    timeline->skipping = true;
    timeline->planned = mean / 2 + timeline->chance % mean;
    timeline->steps_left = (int64_t)timeline->planned;
    uint32_t lines = caches->outer[0].count * caches->outer[0].ways;
    uint64_t filling =
        UINT64_C(2) * MAX(lines, caches->data.count * caches->data.ways) * WINDOW_STEPS;
    timeline->warming_steps = caches->state.new_lines > FEW_NEW_LINES
                                  ? INT64_MAX
                                  : (int64_t)MIN(filling / (misses + 1), WARMING_STEPS);
    caches->state.new_lines = 0;
}

/* What the front end still owes would go to an account that has been closed. */
static void end_stretch(struct timeline *timeline)
{
    books_settle(&timeline->books, !timeline->skipping, timeline->counts);
    uint64_t steps = timeline->planned - (uint64_t)timeline->steps_left;
    timeline->last_misses = timeline->pipeline.caches.state.far_lines;
    timeline->pipeline.caches.state.far_lines = 0;
    timeline->steps_before += steps;
    timeline->effort[timeline->counts] += steps + timeline->last_misses * STEPS_PER_MISS;
    timeline->pipeline.state.owed = 0;
    if (timeline->frames.count && timeline->options.samples)
        timeline->frames.items[timeline->frames.count - 1].last = NULL;
}

static void turn(struct timeline *timeline)
{
    bool ran_out = timeline->steps_left <= 0;
    uint64_t steps = timeline->planned - (uint64_t)timeline->steps_left;
    end_stretch(timeline);
    if (timeline->skipping || timeline->effort[timeline->counts] < UNSAMPLED_STEPS)
        plan_window(timeline, ran_out ? WINDOW_STEPS : SHORT_WINDOW_STEPS);
    else
        plan_gap(timeline, steps);
}

/* A region that is entered often goes on with the window or the gap that it was in. */
static void update_region(struct timeline *timeline)
{
    bool counts = timeline->region_depth || timeline->marked;
    if (counts == timeline->counts)
        return;
    int64_t clock = timeline_clock(timeline), left = timeline->steps_left;
    end_stretch(timeline);
    timeline->counts = counts;
    timeline->clock_base = clock - (counts ? timeline->pipeline.state.retired : 0);
    timeline->planned = (uint64_t)left;
    if (counts && timeline->effort[true] < UNSAMPLED_STEPS)
        plan_window(timeline, WINDOW_STEPS);
}

struct timeline *timeline_new(struct arena *arena, struct timed_program *timed,
                              struct timeline_options options)
{
    struct timeline *timeline = ARENA_NEW(arena, struct timeline);
    timeline->arena = arena;
    timeline->timed = timed;
    timeline->options = options;
    timeline->is_serial = is_serial(timed->target);
    timeline->serial = serial_core_of(timed->target);
    timeline->options.samples &=
        !timeline->is_serial; /* which takes no longer to time than to count */
    timeline->counts = !options.region_roles;
    books_init(&timeline->books, arena, timed);
    pipeline_init(&timeline->pipeline, arena, timed->target, timed->facts);
    plan_window(timeline, WINDOW_STEPS);
    return timeline;
}

void timeline_copy(struct timeline *to, const struct timeline *from)
{
    if (to->slots.count)
        memset(to->slots.items, 0, to->slots.count * sizeof *to->slots.items);
    to->frames.count = to->slots.count = to->saves.count = 0;
    to->books.stack = from ? from->books.stack : (struct stack_peak){0};
    for (uint32_t at = 0; from && at < from->saves.count; at++)
        VECTOR_PUSH(to->arena, to->saves, from->saves.items[at]);
    for (uint32_t at = 0; from && at < from->frames.count; at++) {
        VECTOR_PUSH(to->arena, to->frames, from->frames.items[at]);
        to->frames.items[at].call_number = IR_NONE;
    }
    for (uint32_t at = 0; from && at < from->slots.count; at++)
        VECTOR_PUSH(to->arena, to->slots, from->slots.items[at]);
    to->resolved = from ? from->resolved : 0;
    to->switch_value = from ? from->switch_value : 0;
    to->repriced = from ? from->repriced : 0;
    to->decided = from && from->decided;
    pipeline_copy(&to->pipeline, from ? &from->pipeline : NULL);
}

static struct timed_frame *top_of(const struct timeline *timeline)
{
    return timeline->frames.count ? &timeline->frames.items[timeline->frames.count - 1] : NULL;
}

static enum region_role role_of(const struct timeline *timeline, uint32_t global)
{
    const uint8_t *roles = timeline->options.region_roles;
    return roles ? (enum region_role)roles[global] : REGION_NONE;
}

/* Before the top frame changes. */
static void charge_context(struct timeline *timeline)
{
    int64_t clock = timeline_clock(timeline);
    if (top_of(timeline))
        timeline->books.contexts.list.items[top_of(timeline)->context].time +=
            clock - timeline->context_clock;
    timeline->context_clock = clock;
}

/* For a frame that is about to be pushed. */
static void enter_context(struct timeline *timeline, struct timed_frame *frame)
{
    struct contexts *contexts = &timeline->books.contexts;
    uint32_t below = timeline->frames.count - (frame->tail_calls > MOST_TAIL_CALLS);
    charge_context(timeline);
    frame->context = context_of(timeline->arena, contexts,
                                below ? timeline->frames.items[below - 1].context : IR_NONE,
                                frame->function->global);
    contexts->list.items[frame->context].calls += timeline->counts;
}

static void pop_frame(struct timeline *timeline)
{
    if (timeline->options.keeps_contexts)
        charge_context(timeline);
    const struct timed_frame *frame = &timeline->frames.items[--timeline->frames.count];
    struct function_tally *tally = &timeline->books.functions[frame->function->global];
    timeline->saves.count = MIN(timeline->saves.count, frame->first_save);
    int64_t inclusive = timeline_clock(timeline) - frame->entered;
    if (frame->call_number != IR_NONE)
        timeline->books.calls.items[frame->call_number].inclusive += inclusive;
    if (!--tally->depth)
        tally->inclusive += inclusive;
    enum region_role role = role_of(timeline, frame->function->global);
    if (role == REGION_WHOLE || role == REGION_BEGINS) {
        timeline->region_depth -= role == REGION_WHOLE;
        timeline->marked |= role == REGION_BEGINS;
        update_region(timeline);
    }
}

static uint32_t count_call(struct timeline *timeline, const struct timed_frame *caller,
                           uint32_t callee)
{
    struct books *books = &timeline->books;
    books->functions[callee].calls += timeline->counts;
    if (!caller || !caller->call)
        return IR_NONE;
    struct tally *tally = &books->tallies.items[caller->call->within->number];
    if (tally->callee != callee + 1) {
        tally->callee = callee + 1;
        tally->call = books_call(books, caller->call->account, callee);
    }
    books->calls.items[tally->call].count += timeline->counts;
    return tally->call;
}

static struct timed_frame *push_frame(struct timeline *timeline,
                                      const struct timed_function *function)
{
    enum region_role role = role_of(timeline, function->global);
    if (role == REGION_WHOLE || role == REGION_ENDS) {
        timeline->region_depth += role == REGION_WHOLE;
        timeline->marked &= role != REGION_ENDS;
        update_region(timeline);
    }
    const struct timed_frame *caller = top_of(timeline);
    struct timed_frame frame = {
        .function = function,
        .first_slot = caller ? caller->first_slot + caller->function->slot_count : 0,
        .call_number = count_call(timeline, caller, function->global),
        .entered = timeline_clock(timeline),
        .tail_calls = caller && caller->leaves ? caller->tail_calls + 1 : 0};
    if (timeline->options.keeps_contexts)
        enter_context(timeline, &frame);
    stack_enter(timeline, caller, &frame);
    size_t end = (size_t)frame.first_slot + function->slot_count;
    VECTOR_RESERVE(timeline->arena, timeline->slots, end);
    timeline->slots.count = MAX(timeline->slots.count, (uint32_t)end);
    timeline->slots.items[frame.first_slot + SLOT_AT_HAND] = 0;
    timeline->books.functions[function->global].depth++;
    VECTOR_PUSH(timeline->arena, timeline->frames, frame);
    return top_of(timeline);
}

/* Takes the caller of the top frame from under it. */
static struct timed_frame *drop_caller(struct timeline *timeline)
{
    struct timed_frame frame = timeline->frames.items[--timeline->frames.count];
    uint32_t first_slot = top_of(timeline)->first_slot;
    pop_frame(timeline);
    memmove(timeline->slots.items + first_slot, timeline->slots.items + frame.first_slot,
            (FIRST_SLOT + frame.function->argument_count) * sizeof *timeline->slots.items);
    frame.first_slot = first_slot;
    timeline->frames.items[timeline->frames.count++] = frame;
    return top_of(timeline);
}

static struct timed_frame *enter_function(struct timeline *timeline,
                                          const struct timed_function *function)
{
    struct timed_frame *frame = push_frame(timeline, function);
    const struct timed_frame *caller = timeline->frames.count > 1 ? frame - 1 : NULL;
    const struct timed_call *call = caller ? caller->call : NULL;
    if (!timeline->skipping) {
        int64_t *slots = timeline->slots.items + frame->first_slot + FIRST_SLOT;
        uint32_t given = call && !call->is_library ? call->argument_count : 0;
        for (uint32_t at = 0; at < function->argument_count; at++)
            slots[at] =
                at < given ? timeline->slots.items[caller->first_slot + call->arguments[at]] : 0;
        if (!caller || !caller->leaves)
            note_call(&timeline->pipeline.predictor);
    }
    return frame->tail_calls > MOST_TAIL_CALLS ? drop_caller(timeline) : frame;
}

static void leave_function(struct timeline *timeline, const struct timed_segment *segment,
                           const uint64_t *record)
{
    struct pipeline *pipeline = &timeline->pipeline;
    struct spent *spent = &timeline->books.fresh.items[segment->account];
    int64_t result = timeline->slots.items[top_of(timeline)->first_slot + segment->result];
    uint32_t depth = timeline->frames.count - 1;
    while (depth && timeline->frames.items[depth - 1].leaves)
        depth--;
    const struct timed_frame *caller = depth ? &timeline->frames.items[depth - 1] : NULL;
    const struct timed_call *call = caller ? caller->call : NULL;
    if (!timeline->skipping) {
        bool missed = predict_return(&pipeline->predictor);
        run_jump(pipeline, segment->branch, call ? call->address : 0, pipeline->facts.call, spent);
        if (missed)
            recover(pipeline, timeline->resolved + pipeline->facts.hit_latency, spent);
        if (call && call->routine && (call->routine->traits & ROUTINE_SORTS))
            run_sort_step(pipeline, call->routine,
                          segment->result_word ? (int64_t)record[segment->result_word] : 0, result,
                          spent);
        else if (call)
            timeline->slots.items[caller->first_slot + call->result] = result;
    }
    while (timeline->frames.count > depth)
        pop_frame(timeline);
}

/* The callee of an indirect call, if that is outside the module; and its branch. */
static void call_indirectly(struct timeline *timeline, struct timed_frame *frame, uint64_t word)
{
    const struct ir_module *module = timeline->timed->program->module;
    const struct timed_call *call = frame->call;
    uint32_t callee = timeline->options.callees ? map_get(timeline->options.callees, word)
                                                : (uint32_t)MIN(word, IR_NONE);
    callee = callee < module->globals.count ? callee : IR_NONE;
    if (!timeline->skipping)
        run_indirect_branch(&timeline->pipeline, call->address, callee, timeline->resolved,
                            &timeline->books.fresh.items[call->account]);
    if (callee != IR_NONE && module->globals.items[callee].defined)
        return;
    stack_call_outside(timeline, frame, callee);
    if (callee != IR_NONE)
        count_call(timeline, frame, callee);
    if (!timeline->skipping)
        time_indirect_library_call(timeline, call, callee,
                                   timeline->slots.items + frame->first_slot);
    /* Its return is that of every frame that has left by a tail call. */
    while (top_of(timeline) && top_of(timeline)->leaves)
        pop_frame(timeline);
}

static void begin_call(struct timeline *timeline, struct timed_frame *frame,
                       const struct timed_segment *segment, const uint64_t *record)
{
    const struct timed_call *call = frame->call = segment->call;
    frame->leaves = segment->ending == ENDS_IN_TAIL_CALL;
    if (call->is_indirect)
        call_indirectly(timeline, frame, record[call->word]);
    else if (!call->is_library && !timeline->skipping)
        run_jump(&timeline->pipeline, call->address, call->callee, timeline->pipeline.facts.call,
                 &timeline->books.fresh.items[call->account]);
}

static bool may_resume(const struct timed_frame *frame, const struct timed_segment *segment)
{
    if (frame->function != segment->function)
        return false;
    const struct timed_segment *waits = frame->call ? frame->call->within : NULL;
    for (uint32_t at = 0; segment->is_landing_pad && waits && at < waits->edge_count; at++)
        if (waits->edges[at].block == segment->block)
            return true;
    return !segment->is_landing_pad;
}

/* A record that does not go on from the top frame. A thread of fork(), or a coroutine, may begin
 * in the middle of a function. */
static struct timed_frame *unwind_to(struct timeline *timeline, const struct timed_segment *segment)
{
    uint32_t depth = timeline->frames.count;
    while (depth && !may_resume(&timeline->frames.items[depth - 1], segment))
        depth--;
    if (!depth)
        return push_frame(timeline, segment->function);
    uint32_t left = timeline->frames.count - depth;
    if (segment->is_landing_pad && left > 1 && !timeline->skipping)
        run_unwinding(&timeline->pipeline, left, &timeline->books.fresh.items[segment->account]);
    while (timeline->frames.count > depth)
        pop_frame(timeline);
    return top_of(timeline);
}

/* NULL, with no error, for a word that is no id. */
static const struct timed_segment *load_segment(struct timeline *timeline, uint64_t id,
                                                ircost_status *status, ircost_error *error)
{
    struct timed_program *timed = timeline->timed;
    const struct ir_module *module = timed->program->module;
    uint32_t global = global_of_id(id), number = segment_of_id(id);
    const struct routine *routine = NULL;
    if (id >> 56 != SEGMENT_MARK || global >= module->globals.count ||
        !module->globals.items[global].defined || module->globals.items[global].kind != IR_FUNCTION)
        return NULL;
    *status = program_routine(timed->program, global, &routine, error);
    if (*status != IRCOST_OK)
        return NULL;
    const struct timed_function *function = timed_function_of(timed, routine);
    struct books *books = &timeline->books;
    struct pipeline *pipeline = &timeline->pipeline;
    size_t debt = ((uintptr_t)pipeline->debtor - (uintptr_t)books->fresh.items) / sizeof(int64_t);
    bool is_owed = debt < (size_t)books->fresh.count * CAUSES;
    books_grow(books);
    if (is_owed)
        pipeline->debtor = &books->fresh.items[debt / CAUSES].on[debt % CAUSES];
    return number < function->segment_count ? &function->segments[number] : NULL;
}

static inline const struct timed_segment *known_segment(const struct timeline *timeline,
                                                        uint64_t id, uint32_t globals)
{
    uint32_t global = global_of_id(id), number = segment_of_id(id);
    const struct timed_function *function =
        id >> 56 == SEGMENT_MARK && global < globals ? timeline->timed->functions[global] : NULL;
    if (!function || number >= function->segment_count)
        return NULL;
    const struct timed_segment *segment = &function->segments[number];
    return segment->number < timeline->books.tallies.count ? segment : NULL;
}

static inline void skip_segment(struct timeline *timeline, const struct timed_segment *segment,
                                const struct tally *tally, const uint64_t *record)
{
    struct caches *caches = &timeline->pipeline.caches;
    timeline->clock_base += timeline->counts ? tally->estimate : 0;
    uint32_t count = timeline->steps_left < timeline->warming_steps ? segment->access_count : 0;
    for (uint32_t at = 0; at < count; at++)
        warm_line(caches, as_stable(caches, record[segment->accesses[at]]));
    if (segment->first_traffic)
        warm_library_calls(timeline, segment, record);
}

static inline void run_record(struct timeline *timeline, const struct timed_segment *segment,
                              const uint64_t *record, ir_ref last)
{
    struct tally *tally = &timeline->books.tallies.items[segment->number];
    if (timeline->steps_left <= 0 ||
        (timeline->skipping && timeline->counts && tally->unsettled >= tally->trusted))
        turn(timeline);
    struct timed_frame *frame = top_of(timeline);
    if (segment->begins_function)
        frame = enter_function(timeline, segment->function);
    else if (!frame || frame->function != segment->function || segment->is_landing_pad)
        frame = unwind_to(timeline, segment);
    timeline->steps_left -= segment->steps;
    count_run(&timeline->books, tally, segment->number);
    if (timeline->skipping) {
        skip_segment(timeline, segment, tally, record);
        frame->last = NULL;
    } else if (timeline->is_serial) {
        if (segment->begins_block && frame->last)
            time_serial_edge(timeline, frame->last, segment);
        time_serial_segment(timeline, segment, record, last);
        frame->last = segment;
    } else {
        int64_t *slots = timeline->slots.items + frame->first_slot;
        if (segment->begins_block && frame->last)
            time_edge(timeline, frame->last, segment, slots);
        time_segment(timeline, segment, record, slots);
        frame->last = segment;
    }
    if (segment->stack_uses)
        stack_use(timeline, frame, segment, record);
    frame->call = NULL;
    if (segment->call)
        begin_call(timeline, frame, segment, record);
    else if (segment->ending == ENDS_IN_RETURN)
        leave_function(timeline, segment, record);
}

/* Most of a gap: records that stay within the top frame, and only have to be counted. Returns the
 * first that needs more. */
static const uint64_t *count_records(struct timeline *timeline, const uint64_t *words,
                                     const uint64_t *end)
{
    enum { WORDS_AHEAD = 128 };
    const struct timed_function *function = top_of(timeline)->function;
    const struct timed_segment *segments = function->segments;
    struct tally *tallies = timeline->books.tallies.items + segments->number;
    uint64_t owner = SEGMENT_MARK << 24 | function->global;
    uint32_t segment_count = function->segment_count;
    int64_t left = timeline->steps_left, least = timeline->warming_steps, spent = 0;
    for (; words < end && left > least; words += words_of_id(*words)) {
        uint32_t number = segment_of_id(*words);
        __builtin_prefetch(end - words > WORDS_AHEAD ? words + WORDS_AHEAD : words);
        if (*words >> 32 != owner || number >= segment_count || !segments[number].stays_in_frame ||
            words_of_id(*words) > end - words)
            break;
        struct tally *tally = &tallies[number];
        if (tally->unsettled - 1 >= tally->trusted - 1) /* the first run too, which is listed */
            break;
        tally->unsettled++;
        spent += tally->estimate;
        left -= segments[number].steps;
    }
    timeline->steps_left = left;
    timeline->clock_base += timeline->counts ? spent : 0;
    return words;
}

ircost_status timeline_run(struct timeline *timeline, const uint64_t *words, size_t count,
                           ircost_error *error)
{
    uint32_t globals = timeline->timed->program->module->globals.count;
    ircost_status status = IRCOST_OK;
    for (const uint64_t *end = words + count; words < end && *words && status == IRCOST_OK;) {
        const struct timed_segment *segment = known_segment(timeline, *words, globals);
        segment = segment ? segment : load_segment(timeline, *words, &status, error);
        if (!segment || segment->word_count > end - words) {
            timeline->lost_words++;
            words++;
            continue;
        }
        run_record(timeline, segment, words, IR_NONE);
        words += segment->word_count;
        if (timeline->skipping && timeline->frames.count && !top_of(timeline)->call)
            words = count_records(timeline, words, end);
    }
    return status;
}

void timeline_run_last(struct timeline *timeline, const uint64_t *record, ir_ref insn)
{
    ircost_status status;
    struct timed_segment part = *load_segment(timeline, *record, &status, NULL);
    while (part.end > part.ops && part.insns[part.end - part.ops - 1] > insn)
        part.end--;
    part.call = NULL;
    part.stack_uses = NULL; /* the record may lack their words */
    part.ending = ENDS_FOR_LENGTH;
    run_record(timeline, &part, record, insn);
    top_of(timeline)->last = NULL;
}

void timeline_finish(struct timeline *timeline)
{
    while (timeline->frames.count)
        pop_frame(timeline);
    end_stretch(timeline);
}
