#include "native/counts.h"

#include "run/profile.h"
#include "support/strings.h"
#include "timing/bound.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_COUNTS_BYTES = 1 << 30 };

#define WORD_OF(field) (offsetof(struct counts_header, field) / 8)

/* Of what decides the cost and the meaning of each counter; not of names or debug information. */
static uint64_t fingerprint(uint64_t hash, const struct ir_function *function)
{
    const char *name = ir_function_global(function)->name;
    hash = hash_mix(hash, hash_string(name));
    for (ir_ref insn = 0; insn < function->insn_count; insn++) {
        const struct ir_insn *own = &function->insns[insn];
        hash = hash_mix(hash, hash_string(opcode_infos[own->op].name));
        hash = hash_mix(hash, total_bits(ir_value_type(function, insn)));
        if (own->variant)
            hash = hash_mix(hash, hash_string(variant_name(own->variant)));
        for (uint32_t index = 0; index < own->operand_count; index++) {
            ir_ref operand = ir_operands(function, insn)[index];
            int64_t bits = ir_is_constant(operand) ? 0 : operand;
            ir_immediate(function->module, operand, &bits);
            hash = hash_mix(hash, (uint64_t)bits);
        }
    }
    for (const struct ir_block *block = function->blocks;
         block < function->blocks + function->block_count; block++)
        for (uint32_t index = 0; index < block->successor_count; index++)
            hash = hash_mix(hash, block->successors[index]);
    return hash;
}

/* A block without calls goes on to a successor each time. So it takes one edge as often as it does
 * not take the others, which is known where each of those is its block's only way in. */
static bool edge_is_known(const struct flow *flow, uint32_t from, uint32_t to)
{
    enum { MOST_SUCCESSORS = 2 };
    const struct ir_function *function = flow->function;
    const struct ir_block *block = &function->blocks[from];
    if (flow->blocks[from].order >= flow->blocks[to].order ||
        block->successor_count > MOST_SUCCESSORS)
        return false;
    for (uint32_t index = 0; index < block->successor_count; index++)
        if (block->successors[index] != to &&
            flow->blocks[block->successors[index]].predecessor_count != 1)
            return false;
    for (ir_ref insn = block->first; insn < block->end; insn++)
        if (function->insns[insn].op == OP_CALL || function->insns[insn].op == OP_INVOKE)
            return false;
    return true;
}

/* The other way out of `from`; IR_NONE if there is none. */
static uint32_t sibling(const struct ir_function *function, uint32_t from, uint32_t to)
{
    const struct ir_block *block = &function->blocks[from];
    uint32_t other = block->successors[block->successors[0] == to ? block->successor_count - 1 : 0];
    return other == to ? IR_NONE : other;
}

/* A count is derived from those before it in reverse postorder, or from counters. Of two blocks
 * that could each give the other, the one that is likelier to run goes without a counter. */
static const bool *choose_derived(struct arena *arena, struct arena *scratch,
                                  const struct ir_function *function)
{
    const struct flow *flow = flow_analyze(scratch, function);
    bool *derived = ARENA_ARRAY(arena, bool, function->block_count);
    bool *settled = ARENA_ARRAY(scratch, bool, function->block_count);
    for (uint32_t place = 1; place < flow->reachable_count; place++) {
        uint32_t block = flow->order[place];
        const struct flow_block *own = &flow->blocks[block];
        bool follows = !settled[block];
        for (uint32_t index = 0; follows && index < own->predecessor_count; index++) {
            uint32_t from = own->predecessors[index];
            uint32_t other = sibling(function, from, block);
            uint32_t chance =
                flow->blocks[from].probabilities[function->blocks[from].successors[0] != block];
            follows =
                edge_is_known(flow, from, block) &&
                (other == IR_NONE ||
                 (!derived[other] && (own->predecessor_count > 1 || chance >= FLOW_CERTAIN / 2)));
        }
        for (uint32_t index = 0; follows && index < own->predecessor_count; index++)
            if (sibling(function, own->predecessors[index], block) != IR_NONE)
                settled[sibling(function, own->predecessors[index], block)] = true;
        derived[block] = follows;
    }
    return derived;
}

static void derive_counts(const struct flow *flow, const bool *derived, int64_t *counts)
{
    for (uint32_t place = 1; place < flow->reachable_count; place++) {
        uint32_t block = flow->order[place];
        for (uint32_t index = 0; derived[block] && index < flow->blocks[block].predecessor_count;
             index++) {
            uint32_t from = flow->blocks[block].predecessors[index];
            uint32_t other = sibling(flow->function, from, block);
            counts[block] = saturating_add(
                counts[block], MAX(counts[from] - (other == IR_NONE ? 0 : counts[other]), 0));
        }
    }
}

void counts_add_function(struct arena *arena, struct counts_layout *layout,
                         const struct ir_function *function)
{
    if (ir_function_global(function)->linkage == IR_LINK_AVAILABLE ||
        (function->attributes & IR_NAKED))
        return;
    struct arena *scratch = arena_new_child(arena);
    const bool *derived = choose_derived(arena, scratch, function);
    arena_free(scratch);
    VECTOR_PUSH(arena, layout->functions,
                (struct counted_function){function->global,
                                          COUNTS_HEADER_WORDS + layout->counter_count,
                                          function->block_count, derived});
    layout->counter_count += function->block_count;
    layout->fingerprint = hash_mix(fingerprint(layout->fingerprint, function),
                                   hash_bytes(derived, function->block_count));
}

uint32_t counts_record_words(const struct counts_layout *layout)
{
    return (COUNTS_HEADER_WORDS + layout->counter_count + COUNTS_LINE_WORDS - 1) /
           COUNTS_LINE_WORDS * COUNTS_LINE_WORDS;
}

struct record {
    const uint8_t *bytes;
    bool big_endian;
};

static uint64_t record_word(struct record record, uint64_t index)
{
    uint64_t word = 0;
    for (unsigned byte = 0; byte < 8; byte++)
        word = word << 8 | record.bytes[(8 * index) + (record.big_endian ? byte : 7 - byte)];
    return word;
}

bool is_counts_file(const char *path)
{
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    if (!file)
        return false;
    uint8_t magic[8];
    bool whole = fread(magic, sizeof magic, 1, file) == 1;
    (void)fclose(file);
    return whole && (record_word((struct record){magic, false}, WORD_OF(magic)) == COUNTS_MAGIC ||
                     record_word((struct record){magic, true}, WORD_OF(magic)) == COUNTS_MAGIC);
}

struct run {
    const char *label;
    int64_t *counts; /* by word */
};

struct counts_reader {
    struct arena *arena;
    const struct counts_layout *layout;
    const char *file;
    VECTOR(struct run) runs;
    struct map run_places;
};

static ircost_status check_record(const char *file, struct record *record, uint64_t room,
                                  bool first, ircost_error *error)
{
    record->big_endian = room >= 8 && record_word((struct record){record->bytes, true},
                                                  WORD_OF(magic)) == COUNTS_MAGIC;
    if (room < 8 || record_word(*record, WORD_OF(magic)) != COUNTS_MAGIC)
        return fail_with(error, IRCOST_BAD_INPUT,
                         first ? "%s: not a file of counts from an instrumented program"
                               : "%s: the counts are damaged",
                         file);
    uint64_t version = room >= 16 ? record_word(*record, WORD_OF(version)) : COUNTS_VERSION;
    if (!version || version > COUNTS_VERSION)
        return fail_with(error, IRCOST_BAD_INPUT,
                         "%s: the counts have format version %" PRIu64
                         ", and this ircost reads up to version %d; instrument the module again",
                         file, version, COUNTS_VERSION);
    if (room < 8 * COUNTS_HEADER_WORDS || record_word(*record, WORD_OF(words)) > room / 8 ||
        record_word(*record, WORD_OF(words)) < COUNTS_HEADER_WORDS)
        return fail_with(error, IRCOST_BAD_INPUT, "%s: the counts are truncated", file);
    return IRCOST_OK;
}

static uint64_t skipped_words(struct record record)
{
    return record_word(record, WORD_OF(version)) == 1 ? 0 : record_word(record, WORD_OF(skipped));
}

static bool is_of_layout(struct record record, const struct counts_layout *layout)
{
    uint64_t words = record_word(record, WORD_OF(words));
    return record_word(record, WORD_OF(fingerprint)) == layout->fingerprint &&
           words >= counts_record_words(layout) &&
           skipped_words(record) <= words - counts_record_words(layout);
}

static void add_record(struct counts_reader *reader, struct record record)
{
    uint32_t words = counts_record_words(reader->layout);
    uint32_t *place =
        map_slot(reader->arena, &reader->run_places, record_word(record, WORD_OF(run)));
    if (*place == MAP_ABSENT) {
        *place = reader->runs.count;
        VECTOR_PUSH(reader->arena, reader->runs,
                    (struct run){arena_copy_text(reader->arena,
                                                 (const char *)record.bytes + (8 * WORD_OF(label)),
                                                 COUNTS_LABEL_BYTES),
                                 ARENA_ARRAY(reader->arena, int64_t, words)});
    }
    int64_t *counts = reader->runs.items[*place].counts;
    uint64_t skipped = skipped_words(record);
    for (uint32_t word = COUNTS_HEADER_WORDS; word < words; word++)
        counts[word] = saturating_add(counts[word],
                                      (int64_t)MIN(record_word(record, skipped + word), INT64_MAX));
}

/* A label that is a test's file gives the test's name. */
static const char *run_name(struct arena *arena, const char *label)
{
    const char *name = base_name(label);
    const char *end = strstr(name, ".ktest");
    if (end)
        return arena_copy_text(arena, name, (size_t)(end - name));
    return *label ? arena_copy_string(arena, label) : NULL;
}

static ircost_status add_path(const struct counts_reader *reader, const struct run *run,
                              struct path_set *set, ircost_error *error)
{
    struct program *program = set->program;
    VECTOR(struct stretch) stretches = {0};
    int64_t cycles = 0;
    for (uint32_t index = 0; index < reader->layout->functions.count; index++) {
        const struct counted_function *function = &reader->layout->functions.items[index];
        int64_t *counts = run->counts + function->first_word;
        const struct routine *routine = NULL;
        if (!counts[0])
            continue;
        TRY(program_routine(program, function->global, &routine, error));
        derive_counts(routine->analysis->flow, function->derived, counts);
        for (uint32_t block = 0; block < function->block_count; block++)
            if (counts[block])
                VECTOR_PUSH(program->arena, stretches,
                            (struct stretch){routine->first_block + block, 0, counts[block]});
        cycles = saturating_add(
            cycles, estimate_cycles(timed_program_of(program, routine), routine, counts));
    }
    struct path path = {.name = run_name(program->arena, run->label),
                        .number = set->paths.count + 1,
                        .stretches = stretches.items,
                        .stretch_count = stretches.count};
    path.cost = profile_cost(program, &path);
    path.cost.of[METRIC_CYCLES] = saturating_add(path.cost.of[METRIC_CYCLES], cycles);
    VECTOR_PUSH(program->arena, set->paths, path);
    return IRCOST_OK;
}

static ircost_status read_runs(struct counts_reader *reader, struct path_set *set, uint64_t *others,
                               ircost_error *error)
{
    struct text text = {.arena = reader->arena};
    TRY(text_read_file(&text, reader->file, MAX_COUNTS_BYTES, error));
    uint64_t at = 0;
    do {
        struct record record = {.bytes = (const uint8_t *)text_string(&text) + at};
        TRY(check_record(reader->file, &record, text.length - at, !at, error));
        if (is_of_layout(record, reader->layout))
            add_record(reader, record);
        else
            ++*others;
        at += 8 * record_word(record, WORD_OF(words));
    } while (at < text.length);
    if (!reader->runs.count)
        return fail_with(error, IRCOST_BAD_INPUT,
                         "%s: the counts do not match %s; give the files that were instrumented, "
                         "as they were, in the same order and with the same flags",
                         reader->file, set->file);
    for (uint32_t index = 0; index < reader->runs.count; index++)
        TRY(add_path(reader, &reader->runs.items[index], set, error));
    return IRCOST_OK;
}

ircost_status counts_read(const struct counts_layout *layout, const char *file,
                          struct path_set *set, uint64_t *others, ircost_error *error)
{
    struct counts_reader reader = {
        .arena = arena_new_child(set->program->arena), .layout = layout, .file = file};
    *others = 0;
    ircost_status status = read_runs(&reader, set, others, error);
    arena_free(reader.arena);
    return status;
}
