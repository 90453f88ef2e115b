#include "calibrate/compile/probe_batch.h"

#include "calibrate/compile/backend.h"
#include "support/cost.h"
#include "target/architecture.h"

#include <inttypes.h>
#include <stdlib.h>

enum { PROBES_PER_REPORT = 2048, NEARBY_INSNS = 3 };

struct probe_job {
    struct probe probe;
    uint64_t key;
    const char *output; /* NULL until it is compiled */
    const struct outcome *outcome;
};

struct probe_batch probe_batch_new(const struct toolchain *toolchain,
                                   const struct estimates *estimates,
                                   const struct catalogue *catalogue, uint32_t pointer_bits,
                                   struct cache *cache)
{
    struct arena *arena = cache->arena;
    const char *triple = toolchain->triple;
    return (struct probe_batch){
        .arena = arena,
        .toolchain = toolchain,
        .estimates = estimates,
        .context = {.catalogue = catalogue,
                    .pointer_bits = pointer_bits,
                    .constraint = architecture_fact(arena, triple, "constraint", "r"),
                    .clobbers = architecture_fact(arena, triple, "clobbers", "~{cc}"),
                    .configures = architecture_fact(arena, triple, "configures", ""),
                    .sinks = strcmp(architecture_fact(arena, triple, "sinks", "no"), "yes") == 0},
        .cache = cache,
        .ignored = architecture_fact(arena, triple, "ignore", ""),
        .assumed_bytes =
            (uint16_t)strtoul(architecture_fact(arena, triple, "insn-bytes", "4"), NULL, 10),
    };
}

static struct probe_job *find_job(struct probe_batch *batch, struct probe probe)
{
    probe.mode = probe_mode(&batch->context, &probe);
    if (!(probe.mode & (MODE_PIC | MODE_STATIC)))
        probe.mode |= batch->toolchain->position_independent ? MODE_PIC : MODE_STATIC;
    uint64_t key = probe_key(&probe);
    uint32_t *number = map_slot(batch->arena, &batch->numbers, key);
    if (*number == MAP_ABSENT) {
        *number = batch->jobs.count;
        struct probe_job *job = ARENA_NEW(batch->arena, struct probe_job);
        *job = (struct probe_job){.probe = probe, .key = key};
        VECTOR_PUSH(batch->arena, batch->jobs, job);
    }
    return batch->jobs.items[*number];
}

static bool is_taken(const struct listing *listing, enum take take, enum section section)
{
    if (take == TAKE_ENDS)
        return section != SECTION_WORK;
    if (take == TAKE_BEFORE || take == TAKE_AFTER)
        return section == (take == TAKE_BEFORE ? SECTION_BEFORE : SECTION_AFTER);
    return !listing->marked || section == SECTION_WORK;
}

static void grow(struct code_size *size, int insns, int bytes)
{
    size->insns = (uint16_t)MIN(MAX(size->insns + insns, 0), UINT16_MAX);
    size->bytes = (uint16_t)MIN(MAX(size->bytes + bytes, 0), UINT16_MAX);
}

static void take_insns(struct arena *arena, const struct ir_template *whole,
                       struct outcome *outcome)
{
    const struct listing *listing = &outcome->listing;
    enum take take = whole ? whole->take : TAKE_MARKED;
    for (uint32_t i = 0; i < listing->insns.count; i++) {
        const struct machine_insn *insn = &listing->insns.items[i];
        if (is_taken(listing, take, insn->section)) {
            /* What follows a branch is in its delay slot. */
            bool in_slot =
                outcome->work.count && outcome->work.items[0].branches && !insn->branches;
            if (take == TAKE_LAST && !in_slot)
                outcome->work.count = 0;
            VECTOR_PUSH(arena, outcome->work, *insn);
        } else if (insn->section == SECTION_SETUP) {
            grow(&outcome->setup, 1, insn->bytes);
            outcome->pooled |= insn->pooled;
        } else if (insn->section == SECTION_VALUE && insn->value < SHAPE_MAX_VALUES) {
            outcome->producers[insn->value] = insn->text;
        }
    }
    for (uint32_t i = 0; i < outcome->work.count; i++)
        grow(&outcome->size, 1, outcome->work.items[i].bytes);
    if (take == TAKE_MARKED)
        grow(whole ? &outcome->size : &outcome->setup, 0, (int)listing->data_bytes);
}

static bool configures(const struct probe_batch *batch, const struct machine_insn *insn)
{
    return list_matches(batch->context.configures, word_of(insn->text));
}

/* Whether the first vector instruction needs the unit configured depends on what came before it, so
 * that is left to the model. Changes within the operation are its own. */
static void set_configuration_aside(const struct probe_batch *batch, struct outcome *outcome)
{
    insn_list *work = &outcome->work;
    for (uint32_t i = 0; i < outcome->listing.insns.count; i++) {
        const struct machine_insn *insn = &outcome->listing.insns.items[i];
        if (insn->section == SECTION_SETUP && configures(batch, insn))
            grow(&outcome->setup, -1, -insn->bytes);
    }
    for (uint32_t i = 0; i + 1 < work->count; i++)
        if (configures(batch, &work->items[i])) {
            outcome->configuration = work->items[i].text;
            grow(&outcome->size, -1, -work->items[i].bytes);
            memmove(work->items + i, work->items + i + 1,
                    (--work->count - i) * sizeof *work->items);
            return;
        }
}

/* Takes out of `list` the instruction that is most like `insn`. Returns its bytes, or 0. */
static uint16_t remove_alike(insn_list *list, const struct machine_insn *insn)
{
    uint32_t found = list->count;
    for (uint32_t i = list->count; i-- > 0;)
        if (same_word(insn_mnemonic(&list->items[i]), insn_mnemonic(insn)))
            found = i;
    for (uint32_t i = list->count; i-- > 0;)
        if (strcmp(list->items[i].text, insn->text) == 0)
            found = i;
    if (found == list->count)
        return 0;
    uint16_t bytes = list->items[found].bytes;
    list->count--;
    memmove(list->items + found, list->items + found + 1, (list->count - found) * sizeof *insn);
    return bytes;
}

/* A function's baseline counts wholly. That of a mask counts as far as it is found, since the
 * baseline must also store the mask. */
static void subtract(struct outcome *outcome, const struct outcome *baseline, bool wholly)
{
    for (uint32_t i = 0; i < baseline->work.count; i++) {
        uint16_t bytes = remove_alike(&outcome->work, &baseline->work.items[i]);
        if (bytes && !wholly)
            grow(&outcome->size, -1, -bytes);
    }
    if (wholly)
        grow(&outcome->size, -baseline->size.insns, -baseline->size.bytes);
    grow(&outcome->setup, -baseline->setup.insns, -baseline->setup.bytes);
    outcome->work.count = MIN(outcome->work.count, outcome->size.insns);
}

static void add_call(struct outcome *outcome, const struct estimate *body)
{
    outcome->calls = (uint8_t)MIN(outcome->calls + 1, UINT8_MAX);
    outcome->call_time += body->latency;
    const struct routine_time *routine = body->routine;
    bool bounded = routine && routine->worst && !routine->worst_byte;
    outcome->call_worst += bounded ? (uint64_t)routine->worst : NO_WORST;
    outcome->call_multiplies += routine ? (uint64_t)routine->multiplies : 0;
}

/* A call through a register names its function elsewhere: in the setup, or in a pool. */
static void find_indirect_calls(const struct probe_batch *batch, struct outcome *outcome)
{
    const struct listing *listing = &outcome->listing;
    struct map named = {0};
    for (uint32_t i = 0; i < listing->insns.count + listing->pool.count; i++) {
        bool is_insn = i < listing->insns.count;
        if (is_insn && listing->insns.items[i].section != SECTION_SETUP)
            continue;
        struct word callee;
        const struct estimate *body = estimate_call(
            batch->estimates,
            is_insn ? listing->insns.items[i].text : listing->pool.items[i - listing->insns.count],
            &callee);
        if (!body)
            continue;
        uint32_t *seen = map_slot(batch->arena, &named, hash_bytes(callee.chars, callee.length));
        if (*seen == MAP_ABSENT)
            add_call(outcome, body);
        *seen = 0;
    }
}

/* Of two ways round a branch, the one that ends in a jump is a short cut, and is not timed. The
 * loop's own last instruction shows what a jump is. */
static void trace_timed_path(const struct probe_batch *batch, bool loops, struct outcome *outcome)
{
    const insn_list *all = &outcome->listing.insns;
    struct word jump =
        loops && all->count ? insn_mnemonic(&all->items[all->count - 1]) : word_of("");
    struct word last_callee = {"", 0};
    uint32_t last_call = 0;
    uint32_t after_branch = 0;
    for (uint32_t i = 0; i < outcome->work.count; i++) {
        const struct machine_insn *insn = &outcome->work.items[i];
        struct word callee;
        const struct estimate *body =
            loops ? estimate_call(batch->estimates, insn->text, &callee) : NULL;
        if (body) {
            /* An address may be built in halves. */
            if (!same_word(callee, last_callee) || i - last_call > NEARBY_INSNS ||
                strcmp(insn->text, outcome->work.items[last_call].text) == 0) {
                add_call(outcome, body);
            }
            last_callee = callee;
            last_call = i;
        } else if (insn->branches && after_branch && same_word(insn_mnemonic(insn), jump)) {
            outcome->timed.count = after_branch;
        } else {
            VECTOR_PUSH(batch->arena, outcome->timed, *insn);
            after_branch = insn->branches ? outcome->timed.count : after_branch;
        }
        struct word mnemonic = insn_mnemonic(insn);
        outcome->mnemonics += hash_bytes(mnemonic.chars, strcspn(mnemonic.chars, " 0123456789"));
    }
}

/* The outcomes to subtract: a function's baseline, or a comparison for each mask among the values.
 * Returns false if one is not known yet. */
static bool ask_baselines(struct probe_batch *batch, const struct probe *probe,
                          const struct outcome **baselines, unsigned *count)
{
    const struct ir_template *whole = probe_whole_function(&batch->context, probe);
    *count = 0;
    if (whole && whole->baseline) {
        struct probe baseline = *probe;
        baseline.function = whole->baseline;
        baselines[(*count)++] = probe_batch_ask(batch, &baseline);
    }
    for (unsigned i = 0, next_value = 0; !whole && i < probe_term_count(probe); i++) {
        const struct probe_term *term = &probe->terms[i];
        if (term->node.kind != SHAPE_VALUE || term->node.code < (int)next_value)
            continue;
        next_value = (unsigned)term->node.code + 1;
        if (!is_vector_mask(term->result) || is_predicate(&batch->context, term->result))
            continue;
        struct probe comparison = probe_of_operation(
            (struct shape_node){.kind = SHAPE_OPERATION, .code = OP_ICMP, .variant = VARIANT_SGT},
            probe_mask_carrier(probe, term->result), batch->context.pointer_bits);
        baselines[(*count)++] = probe_batch_ask(batch, &comparison);
    }
    for (unsigned i = 0; i < *count; i++)
        if (!baselines[i])
            return false;
    return true;
}

const struct outcome *probe_batch_ask(struct probe_batch *batch, const struct probe *probe)
{
    struct probe_job *job = find_job(batch, *probe);
    if (job->outcome)
        return job->outcome;
    const struct outcome *baselines[SHAPE_MAX_NODES];
    unsigned baseline_count;
    if (!ask_baselines(batch, probe, baselines, &baseline_count) || !job->output)
        return NULL;
    struct outcome *outcome = ARENA_NEW(batch->arena, struct outcome);
    job->outcome = outcome;
    outcome->supported = *job->output;
    if (probe->mode & MODE_OBJECT) {
        grow(&outcome->size, 0, (int)MIN(strtoul(job->output, NULL, 10), UINT16_MAX));
        return outcome;
    }
    const struct ir_template *whole = probe_whole_function(&batch->context, probe);
    outcome->listing =
        listing_parse(batch->arena, job->output, whole ? "" : batch->ignored, batch->assumed_bytes);
    take_insns(batch->arena, whole, outcome);
    for (unsigned i = 0; i < baseline_count; i++)
        subtract(outcome, baselines[i], whole != NULL);
    set_configuration_aside(batch, outcome);
    trace_timed_path(batch, !whole, outcome);
    for (uint32_t i = 0; batch->estimates->table.lines.count && i < outcome->work.count; i++)
        outcome->table_time += table_time(&batch->estimates->table, &outcome->work.items[i]).usual;
    if (!whole && !outcome->calls)
        find_indirect_calls(batch, outcome);
    if (outcome->listing.misreading)
        batch->misreading = outcome->listing.misreading;
    else if (!whole && outcome->supported && !outcome->listing.marked)
        batch->misreading = "a probe has lost the comments that mark its parts";
    return outcome;
}

struct round {
    struct probe_batch *batch;
    struct arena *scratch;
    uint64_t fingerprint;
    VECTOR(struct compilation) compilations;
    VECTOR(struct probe_job *) waiting; /* one for each compilation */
};

static uint64_t cache_key(const struct round *round, const char *ir)
{
    return hash_mix(round->fingerprint, hash_string(ir));
}

static ircost_status prepare(struct round *round, struct probe_job *job, ircost_error *error)
{
    struct text ir = {.arena = round->scratch};
    const char *name = arena_format(round->scratch, PROBE_PREFIX "%016" PRIx64, job->key);
    TRY(probe_write_ir(&ir, &round->batch->context, &job->probe, name, error));
    job->output = cache_get(round->batch->cache, cache_key(round, ir.chars)).chars;
    if (!job->output) {
        VECTOR_PUSH(round->scratch, round->compilations,
                    (struct compilation){name, ir.chars, NULL});
        VECTOR_PUSH(round->scratch, round->waiting, job);
    }
    return IRCOST_OK;
}

static ircost_status compile_mode(struct round *round, uint16_t mode, uint32_t end,
                                  ircost_error *error)
{
    struct probe_batch *batch = round->batch;
    round->fingerprint = backend_fingerprint(round->scratch, batch->toolchain, mode);
    for (uint32_t i = batch->compiled; i < end; i++)
        if (batch->jobs.items[i]->probe.mode == mode)
            TRY(prepare(round, batch->jobs.items[i], error));
    TRY(backend_compile(round->scratch, batch->toolchain, mode, round->compilations.items,
                        round->compilations.count, error));
    for (uint32_t i = 0; i < round->waiting.count; i++) {
        const struct compilation *done = &round->compilations.items[i];
        round->waiting.items[i]->output =
            cache_put(batch->cache, cache_key(round, done->ir), word_of(done->output)).chars;
    }
    return IRCOST_OK;
}

static ircost_status compile_some(struct probe_batch *batch, ircost_error *error)
{
    uint32_t end = MIN(batch->compiled + PROBES_PER_REPORT, batch->jobs.count);
    for (uint32_t i = batch->compiled; i < end; i++) {
        const struct probe_job *first = batch->jobs.items[i];
        if (first->output)
            continue;
        struct round round = {.batch = batch, .scratch = arena_new_child(batch->arena)};
        ircost_status status = compile_mode(&round, first->probe.mode, end, error);
        arena_free(round.scratch);
        TRY(status);
    }
    batch->compiled = end;
    note_progress(batch, "probes compiled", end);
    return IRCOST_OK;
}

ircost_status probe_batch_settle(struct probe_batch *batch, repeated_work *work, void *context,
                                 ircost_error *error)
{
    for (;;) {
        ircost_status status = work(context, error);
        if (batch->misreading)
            return fail_on_misreading(batch->toolchain, batch->misreading, error);
        TRY(status);
        if (batch->compiled == batch->jobs.count)
            return IRCOST_OK;
        while (batch->compiled < batch->jobs.count)
            TRY(compile_some(batch, error));
    }
}
