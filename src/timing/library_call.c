#include "timing/library_call.h"

#include "support/strings.h"
#include "timing/serial/routine.h"

/* A loop over vectors has a load and a store or a test for each, and shares the rest. */
enum { INSNS_PER_VECTOR = 3 };
/* Of a longer extent, only so much goes through the caches; the rest takes as long, byte for byte.
 */
#define LONGEST_FOLLOWED (UINT64_C(1) << 28)
#define LONGEST_EXTENT (UINT64_C(1) << 40)

const struct library_routine unpriced_routine = {
    .name = "", .roles = "", .insns = 100, .cycles = 33};

/* A core that runs in order finds little to pair in a routine's dependent steps. */
static int64_t insn_time(const struct pipeline_facts *facts)
{
    return facts->in_order ? MAX(facts->slot_time, IRCOST_CYCLE) : facts->slot_time;
}

static int64_t fixed_time(const struct pipeline_facts *facts, const struct library_routine *routine)
{
    return MAX((int64_t)routine->cycles * IRCOST_CYCLE, routine->insns * insn_time(facts));
}

static int64_t time_for_bytes(const struct timed_program *timed,
                              const struct library_routine *routine, uint64_t bytes)
{
    int64_t count = (int64_t)MIN(bytes, LONGEST_EXTENT);
    if (routine->byte_insns)
        return count * routine->byte_insns * (fixed_time(&timed->facts, routine) / routine->insns);
    return count / timed->vector_bytes *
           MAX(INSNS_PER_VECTOR * insn_time(&timed->facts), IRCOST_CYCLE);
}

int64_t library_call_time(const struct timed_program *timed, const struct library_routine *routine,
                          uint64_t extent)
{
    const struct routine_time *measured = target_routine(timed->target, routine->name);
    if (measured)
        return routine_usual_time(measured, extent);
    return fixed_time(&timed->facts, routine) + time_for_bytes(timed, routine, extent);
}

/* Calls overlap, but one alone does about two instructions in a cycle. A search also compares a
 * vector, moves the mask to an integer register and finds its first bit. */
int64_t library_call_latency(const struct pipeline_facts *facts,
                             const struct library_routine *routine)
{
    enum { SEARCH_CYCLES = 8 };
    bool searches = routine->extent >= EXTENT_STRING && !routine->byte_insns && !facts->in_order;
    return MIN(routine->insns, facts->window) * IRCOST_CYCLE / 2 +
           (searches ? SEARCH_CYCLES * IRCOST_CYCLE : 0);
}

static uint64_t bytes_through(const struct library_call *call, unsigned operand)
{
    char role = routine_role(call->routine, operand);
    if (!call->operands[operand] || !role || role == 'v')
        return 0;
    return role == 't' || !call->routine->extent ? 1 : MIN(call->extent, LONGEST_FOLLOWED);
}

void warm_library_call(struct caches *caches, const struct library_call *call)
{
    uint64_t line = UINT64_C(1) << caches->line_bits;
    for (unsigned operand = 0; operand < 2; operand++) {
        uint64_t start = call->operands[operand], bytes = bytes_through(call, operand);
        for (uint64_t at = 0; at < bytes; at += line - (start + at) % line)
            warm_line(caches, as_stable(caches, start + at));
    }
}

/* Goes through both operands line by line. Returns how far behind its own work that leaves it. */
static struct delay follow_operands(struct pipeline *pipeline, const struct library_call *call,
                                    int64_t start, int64_t work)
{
    struct caches *caches = &pipeline->caches;
    uint64_t bytes[2] = {bytes_through(call, 0), bytes_through(call, 1)};
    uint64_t line = UINT64_C(1) << caches->line_bits, most = MAX(bytes[0], bytes[1]);
    int64_t lines = (int64_t)(most / line) + 1, done = start + work, now = start;
    int64_t reach =
        pipeline->facts.in_order ? 0 : pipeline->facts.window * pipeline->facts.slot_time;
    enum cause cause = CAUSE_DEPENDENCY;
    for (uint64_t at = 0; caches->data.count && at < most + line - 1; at += line) {
        for (unsigned operand = 0; operand < 2; operand++) {
            uint64_t first = call->operands[operand], address = (first + at) / line * line;
            if (!bytes[operand] || address >= first + bytes[operand])
                continue;
            struct delay delay = access_line(caches, as_stable(caches, MAX(address, first)),
                                             call->address + operand, now, now);
            /* A short write is left to the store queue. */
            if (now + delay.time > done &&
                (lines > 1 || routine_role(call->routine, operand) != 'w')) {
                done = now + delay.time;
                cause = delay.cause;
            }
            now = MAX(now, now + delay.time - reach);
        }
        now += work / lines;
    }
    int64_t behind = MAX(MAX(done, now - work / lines) - start - work, 0);
    if (call->extent > LONGEST_FOLLOWED)
        behind *= (int64_t)(MIN(call->extent, LONGEST_EXTENT) / LONGEST_FOLLOWED);
    return (struct delay){behind, cause == CAUSE_DEPENDENCY && behind ? CAUSE_L2 : cause};
}

/* When the first loads can start. A search reads a whole vector, however short its string is, and
 * a store in flight forwards only to a load that lies within it. */
static int64_t await_stores(struct pipeline *pipeline, const struct timed_program *timed,
                            const struct library_call *call, int64_t start)
{
    const struct pipeline_facts *facts = &pipeline->facts;
    bool searches = call->routine->extent >= EXTENT_STRING && !call->routine->byte_insns;
    int64_t ready = start;
    for (unsigned operand = 0; operand < 2 && !facts->in_order; operand++) {
        if (routine_role(call->routine, operand) != 'r' || !bytes_through(call, operand))
            continue;
        uint64_t first = as_stable(&pipeline->caches, call->operands[operand]);
        uint64_t end = first + (call->routine->byte_insns ? 1
                                : searches                ? timed->vector_bytes
                                                          : MIN(call->extent, timed->vector_bytes));
        for (uint64_t at = first; at < end; at += 1 << GRANULE_BITS) {
            const struct recent_store *store = store_at(&pipeline->state, at);
            if (store->committed <= start || store->address >= end ||
                store->address + store->size <= first)
                continue;
            bool forwards = store->address <= first && end <= store->address + store->size;
            int64_t loaded = store->data + (forwards ? facts->forward : facts->blocked);
            ready = MAX(ready, MAX(loaded - facts->hit_latency, forwards ? 0 : store->committed));
        }
    }
    return ready;
}

/* What a short call writes is in flight like any store. */
static void note_written(struct pipeline *pipeline, const struct timed_program *timed,
                         const struct library_call *call, int64_t data)
{
    if (routine_role(call->routine, 0) != 'w' || !bytes_through(call, 0) ||
        call->extent > UINT64_C(2) * timed->vector_bytes)
        return;
    note_store(
        &pipeline->state,
        (struct recent_store){.address = as_stable(&pipeline->caches, call->operands[0]),
                              .data = data,
                              .committed = pipeline->state.retired + pipeline->facts.hit_latency,
                              .size = (uint32_t)call->extent});
}

/* Routines have a way for each size: a copy for each power of two, and all for the first vectors
 * and for each count of their loop. */
static uint32_t size_class(const struct timed_program *timed, const struct library_call *call)
{
    enum { UNROLLED_VECTORS = 4, MOST_TURNS = 64 };
    uint64_t vectors = (call->extent - (call->extent != 0)) / timed->vector_bytes;
    if (call->routine->byte_insns)
        return (uint32_t)MIN(call->extent / (call->routine->byte_insns < 8 ? 8 : 1), MOST_TURNS);
    if (vectors >= UNROLLED_VECTORS)
        return 32 + (uint32_t)MIN(vectors / UNROLLED_VECTORS, MOST_TURNS);
    if (vectors || !has_prefix(call->routine->roles, "wr"))
        return 16 + (uint32_t)vectors;
    return (uint32_t)(64 - __builtin_clzll(call->extent | 1));
}

static uint32_t address_of(const struct library_routine *routine)
{
    return (uint32_t)(routine->insns << 16 | routine->cycles << 6) + (uint8_t)*routine->name;
}

/* Its instructions fill the reorder buffer like any others, and the last is done at `done`. */
static void occupy(struct pipeline *pipeline, int64_t insns, int64_t busy, int64_t done,
                   struct delay delay, struct spent *spent)
{
    struct pipeline_state *state = &pipeline->state;
    uint32_t slots = (uint32_t)MIN(insns, pipeline->facts.window);
    state->entered += busy;
    state->fetch_position += slots;
    wait_for_room(
        state, state->freed[(state->position + slots - 1 - pipeline->facts.window) % QUEUE_RING]);
    state->retired += busy;
    spent->on[CAUSE_LIBRARY] += busy;
    if (done > state->retired) {
        charge_stall(pipeline, done - state->retired, CAUSE_LIBRARY, delay, spent);
        state->retired = done;
    }
    for (uint32_t slot = 0; slot < slots; slot++)
        state->freed[state->position++ % QUEUE_RING] =
            state->retired - (slots - 1 - slot) * pipeline->facts.slot_time;
    if (pipeline->facts.in_order || insns > slots)
        state->entered =
            MAX(state->entered,
                done - (pipeline->facts.in_order ? 0 : slots * pipeline->facts.slot_time));
}

int64_t run_library_call(struct pipeline *pipeline, const struct timed_program *timed,
                         const struct library_call *call, struct spent *spent)
{
    static const struct library_routine idle = {.name = "", .roles = "", .insns = 4, .cycles = 4};
    bool is_idle = (call->routine->traits & ROUTINE_SKIPS_NULL) && !call->operands[0];
    const struct library_routine *routine = is_idle ? &idle : call->routine;
    uint32_t address = address_of(routine);
    int64_t start = await_stores(pipeline, timed, call, MAX(pipeline->state.entered, call->ready));
    int64_t work = time_for_bytes(timed, routine, call->extent);
    int64_t busy = MAX(fixed_time(&pipeline->facts, routine), call->least_time) + work;
    if (call->measured && !is_idle) {
        busy = routine_usual_time(call->measured, call->extent);
        work = 0;
    }
    struct delay delay = *routine->roles ? follow_operands(pipeline, call, start, work) : NO_DELAY;
    int64_t loaded = start + pipeline->facts.hit_latency + delay.time + work;
    int64_t done = loaded + MAX(busy - work, library_call_latency(&pipeline->facts, routine));
    bool missed = false;
    note_taken(&pipeline->predictor, call->address, address);
    if (routine->traits & ROUTINE_UNCERTAIN)
        missed =
            predict_direction(&pipeline->predictor, address, hash_pair(call->operands[0], 0) & 1);
    else if (routine->extent)
        missed = predict_target(&pipeline->predictor, address, size_class(timed, call));
    occupy(pipeline, routine->insns + work / insn_time(&pipeline->facts), busy, done, delay, spent);
    note_written(pipeline, timed, call, loaded);
    note_taken(&pipeline->predictor, address + (routine->extent ? size_class(timed, call) : 0),
               call->address);
    if (missed)
        recover(
            pipeline,
            MAX(routine->extent == EXTENT_COUNT ? start + work : loaded, pipeline->state.entered),
            spent);
    return done;
}

void run_sort_step(struct pipeline *pipeline, const struct library_routine *routine, int64_t answer,
                   int64_t ready, struct spent *spent)
{
    uint32_t address = address_of(routine);
    int64_t busy = fixed_time(&pipeline->facts, routine);
    run_branch(pipeline, address, answer > 0, address + 1,
               MAX(ready, pipeline->state.entered) + IRCOST_CYCLE, spent);
    occupy(pipeline, routine->insns, busy, pipeline->state.entered + busy, NO_DELAY, spent);
}

void run_unwinding(struct pipeline *pipeline, uint32_t frames, struct spent *spent)
{
    const struct library_routine *routine = library_routine_named(UNWOUND_FRAME);
    int64_t further = frames - 1, busy = further * fixed_time(&pipeline->facts, routine);
    occupy(pipeline, further * routine->insns, busy, pipeline->state.entered + busy, NO_DELAY,
           spent);
}
