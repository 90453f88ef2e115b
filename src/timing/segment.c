#include "timing/segment.h"

#include "timing/library_call.h"

/* The tests on the value's way through the tree. Returns whether a branch took it to the edge. */
static bool time_switch(struct timeline *timeline, const struct timed_switch *tree,
                        const struct timed_edge *edge, const int64_t *slots, struct spent *spent)
{
    struct pipeline *pipeline = &timeline->pipeline;
    int64_t value = timeline->switch_value;
    for (uint32_t at = 0; at != IR_NONE;) {
        const struct switch_node *node = &tree->nodes[at];
        bool within = value >= node->low && value <= node->high;
        bool is_case = within && edge->block != tree->otherwise;
        bool taken = node->is_pivot || node->kind == LEAF_COMPARISON ? within : !within;
        if (node->is_pivot || node->tests)
            run_branch(pipeline, node->address, taken, node->address + 1,
                       run_plain(pipeline, &tree->test, slots, spent), spent);
        at = node->next[node->is_pivot && within];
        if (node->is_pivot || !within)
            continue;
        if (node->kind == LEAF_TABLE) {
            run_indirect_branch(pipeline, node->address + 2, edge->target,
                                run_plain(pipeline, &tree->table, slots, spent), spent);
            return true;
        }
        /* Which of several bit tests hits is not kept, so each target is given one. */
        for (uint32_t test = 1; node->kind == LEAF_BIT_TESTS && test < node->tests; test++) {
            taken = is_case && test == 1 + edge->block % (node->tests - 1U);
            run_branch(pipeline, node->address + 2 * test, taken, edge->target,
                       run_plain(pipeline, &tree->test, slots, spent), spent);
            if (taken)
                break;
        }
        return is_case;
    }
    return false;
}

void time_edge(struct timeline *timeline, const struct timed_segment *from,
               const struct timed_segment *to, int64_t *slots)
{
    struct pipeline *pipeline = &timeline->pipeline;
    const struct timed_edge *edge = edge_to(from, to->block);
    struct spent *spent = &timeline->books.fresh.items[from->account];
    if (!edge)
        return;
    bool arrived = timeline->decided;
    if (from->control == CONTROL_BRANCH && !arrived) {
        run_branch(pipeline, from->branch, edge->taken, edge->target, timeline->resolved, spent);
    } else if (from->control == CONTROL_SWITCH) {
        arrived = time_switch(timeline, from->tree, edge, slots, spent);
    } else if (from->control == CONTROL_INDIRECT) {
        run_indirect_branch(pipeline, from->branch, edge->target, timeline->resolved, spent);
        arrived = true;
    }
    if (edge->jumps && !arrived)
        run_jump(pipeline, from->branch + 1, edge->target, pipeline->facts.taken_branch, spent);
    if (!pipeline->state.fetch_bytes)
        pipeline->state.fetch_align = edge->align;
    for (uint32_t at = 0; at < edge->move_count; at++)
        slots[edge->moves[at].to] = slots[edge->moves[at].from];
}

static struct library_call describe(const struct timed_call *call,
                                    const struct library_routine *routine, const uint64_t *record,
                                    const int64_t *slots)
{
    struct library_call made = {.routine = routine ? routine : &unpriced_routine,
                                .measured = call->measured,
                                .address = call->address,
                                .least_time = call->least_time};
    for (uint32_t at = 0; slots && at < call->argument_count; at++)
        made.ready = MAX(made.ready, slots[call->arguments[at]]);
    if (record && *made.routine->roles) {
        made.operands[0] = record[call->word];
        made.operands[1] = record[call->word + 1];
        made.extent = record[call->word + 2];
    }
    return made;
}

static int64_t time_library_call(struct timeline *timeline, const struct timed_call *call,
                                 const struct library_call *described)
{
    struct pipeline *pipeline = &timeline->pipeline;
    struct books *books = &timeline->books;
    if (described->extent < LONG_CALL_BYTES)
        return run_library_call(pipeline, timeline->timed, described,
                                &books->fresh.items[call->account]);
    struct spent spent = {0};
    int64_t *debtor = pipeline->debtor;
    pipeline->state.owed = 0;
    int64_t done = run_library_call(pipeline, timeline->timed, described, &spent);
    pipeline->debtor = debtor;
    pipeline->state.owed = 0;
    spent_add(&books->totals.items[call->account], &spent, timeline->counts);
    return done;
}

void warm_library_calls(struct timeline *timeline, const struct timed_segment *segment,
                        const uint64_t *record)
{
    for (const struct timed_op *op = segment->first_traffic; op < segment->end; op++) {
        if (op->kind != TIMED_LIBRARY || !op->call->routine || !*op->call->routine->roles)
            continue;
        struct library_call call = describe(op->call, op->call->routine, record, NULL);
        if (call.extent >= LONG_CALL_BYTES)
            time_library_call(timeline, op->call, &call);
        else if (timeline->steps_left < timeline->warming_steps)
            warm_library_call(&timeline->pipeline.caches, &call);
    }
}

void time_indirect_library_call(struct timeline *timeline, const struct timed_call *call,
                                uint32_t callee, int64_t *slots)
{
    const struct ir_module *module = timeline->timed->program->module;
    struct library_call described = describe(
        call, callee == IR_NONE ? NULL : library_routine_for(&module->globals.items[callee]), NULL,
        slots);
    described.measured = target_routine(timeline->timed->target, described.routine->name);
    slots[call->result] = time_library_call(timeline, call, &described);
}

static void fetch_segment(struct timeline *timeline, const struct timed_segment *segment)
{
    struct pipeline *pipeline = &timeline->pipeline;
    int64_t wait = fetch_code(&pipeline->caches, CODE_BASE + segment->address, segment->bytes);
    timeline->books.tallies.items[segment->number].code_epoch = pipeline->caches.code_epoch;
    if (!wait)
        return;
    pipeline->state.fetched =
        MAX(pipeline->state.fetched, pipeline->state.entered - pipeline->facts.lookahead) + wait;
    delay_front_end(pipeline, pipeline->state.fetched, wait,
                    &timeline->books.fresh.items[segment->first_account].on[CAUSE_FETCH]);
}

static __attribute__((noinline)) int64_t time_rare_op(struct timeline *timeline,
                                                      const struct timed_op *op,
                                                      const uint64_t *record, int64_t *slots)
{
    struct pipeline *pipeline = &timeline->pipeline;
    struct spent *spent = &timeline->books.fresh.items[op->account];
    if (op->kind == TIMED_LIBRARY) {
        struct library_call call = describe(op->call, op->call->routine, record, slots);
        return slots[op->call->result] = time_library_call(timeline, op->call, &call);
    }
    struct timed_op plain = *op;
    if (op->kind == TIMED_CHOICE)
        plain.inputs[record[op->word] != 0].slot = SLOT_AT_HAND;
    int64_t done = run_plain(pipeline, &plain, slots, spent);
    if (op->kind == TIMED_PREFETCH)
        (void)access_line(&pipeline->caches, as_stable(&pipeline->caches, record[op->word]),
                          op->address, pipeline->state.entered, done);
    return done;
}

void time_segment(struct timeline *timeline, const struct timed_segment *segment,
                  const uint64_t *record, int64_t *slots)
{
    struct pipeline *pipeline = &timeline->pipeline;
    struct spent *accounts = timeline->books.fresh.items;
    int64_t done = 0;
    if (timeline->books.tallies.items[segment->number].code_epoch != pipeline->caches.code_epoch)
        fetch_segment(timeline, segment);
    timeline->decided = false;
    pipeline->state.fetch_bytes += segment->bytes;
    for (const struct timed_op *op = segment->ops; op < segment->end; op++) {
        struct spent *spent = &accounts[op->account];
        if (op->kind == TIMED_PLAIN || op->kind == TIMED_TEST)
            done = run_plain(pipeline, op, slots, spent);
        else if (op->kind == TIMED_LOAD)
            done = run_load(pipeline, op, slots, record[op->word], spent);
        else if (op->kind == TIMED_STORE)
            done = run_store(pipeline, op, slots, record[op->word], spent);
        else
            done = time_rare_op(timeline, op, record, slots);
        slots[op->result] = done;
        if (op->kind != TIMED_TEST)
            continue;
        bool taken = (record[op->word] != 0) == ((op->flags & TIMED_TAKEN_IF) != 0);
        run_branch(pipeline, op->address, taken, op->address + 1, done, spent);
        timeline->decided = taken && (op->flags & TIMED_DECIDES);
        op += taken ? op->skips : 0;
    }
    timeline->resolved = done;
    if (segment->tree)
        timeline->switch_value = (int64_t)record[segment->tree->word];
}
