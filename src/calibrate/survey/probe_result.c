#include "calibrate/survey/probe_result.h"

#include "support/cost.h"

/* Scalarized vectors are long, slow to time, and no better than what the model composes. */
enum { LONGEST_VECTOR_ROW = 96 };

struct trial {
    struct probe_batch *batch;
    const struct probe *probe;
    bool incomplete; /* some answer was missing, so the result is void */
    struct outcome missing;
    struct probe_result result;
};

/* Goes on past a missing answer, so that all of a trial's questions share one batch. */
static const struct outcome *ask(struct trial *trial, struct probe probe)
{
    probe.size_level = trial->probe->size_level;
    const struct outcome *outcome = probe_batch_ask(trial->batch, &probe);
    trial->incomplete |= !outcome;
    return outcome ? outcome : &trial->missing;
}

static unsigned own_insns(const struct trial *trial)
{
    return (unsigned)trial->result.outcome->size.insns + trial->result.setup.insns;
}

static unsigned own_bytes(const struct trial *trial)
{
    return (unsigned)trial->result.outcome->size.bytes + trial->result.setup.bytes;
}

static struct probe idiom_probe(const struct trial *trial, enum idiom idiom, struct value_type type)
{
    return probe_of_operation((struct shape_node){.kind = SHAPE_IDIOM, .code = (int32_t)idiom},
                              type, trial->batch->context.pointer_bits);
}

/* A loop hoists a load from a pool that straight code folds into the operation. */
static void settle_setup(struct trial *trial)
{
    const struct outcome *own = trial->result.outcome;
    trial->result.setup = own->setup;
    if (!own->pooled)
        return;
    struct probe probe = *trial->probe;
    probe.mode |= MODE_STRAIGHT;
    const struct outcome *straight = ask(trial, probe);
    if (straight->supported && total_insns(straight) < total_insns(own))
        trial->result.setup =
            (struct code_size){(uint16_t)MAX((int)total_insns(straight) - own->size.insns, 0),
                               (uint16_t)MAX((int)total_bytes(straight) - own->size.bytes, 0)};
}

static const char *judge_address(struct trial *trial, const struct probe_term *address)
{
    struct address_mode mode = address_mode_of_key((uint32_t)address->node.code);
    struct probe plain = probe_with_value_for(trial->probe, SHAPE_ADDRESS);
    const struct outcome *access = ask(trial, plain);
    unsigned allowed = total_insns(access);
    allowed += trial->probe->terms[0].priced.scalable; /* for a predicate of all lanes */
    if (mode.base == BASE_SYMBOL || mode.base == BASE_ABSOLUTE) {
        enum idiom idiom = mode.base == BASE_SYMBOL ? IDIOM_SYMBOL : IDIOM_SYMBOL_ABSOLUTE;
        allowed += total_insns(ask(trial, idiom_probe(trial, idiom, NO_TYPE))) - 1;
    }
    bool legal =
        own_insns(trial) <= allowed && trial->result.outcome->size.insns <= access->size.insns;
    return legal ? NULL : "the address takes instructions of its own";
}

static const char *judge_constant(struct trial *trial, const struct probe_term *constant)
{
    enum shape_node_kind kind = constant->node.kind;
    struct probe building = idiom_probe(trial, IDIOM_CONSTANT, constant->result);
    building.terms[1].node.kind = (uint8_t)kind;
    building.imm = trial->probe->imm;
    const struct outcome *built = ask(trial, building);
    const struct outcome *plain = ask(trial, probe_with_value_for(trial->probe, kind));
    const struct outcome *own = trial->result.outcome;
    /* Short code may merely have its operands exchanged; long code of equal length is chance. */
    bool same_code = own->size.insns == plain->size.insns &&
                     (own->size.insns <= 2 || own->mnemonics == plain->mnemonics);
    bool same = plain->supported && own->calls == plain->calls &&
                own_insns(trial) == total_insns(plain) + total_insns(built) &&
                (own->calls || same_code);
    return same ? "the constant is built in a register" : NULL;
}

struct sum {
    unsigned insns, bytes, calls;
};

static void add_piece(struct trial *trial, struct sum *sum, struct probe probe)
{
    const struct outcome *piece = ask(trial, probe);
    sum->insns += piece->supported ? total_insns(piece) : UINT16_MAX;
    sum->bytes += total_bytes(piece);
    sum->calls += piece->calls;
}

static bool beats(const struct trial *trial, const struct sum *sum)
{
    return trial->result.outcome->calls < sum->calls || own_insns(trial) < sum->insns ||
           (own_insns(trial) == sum->insns && own_bytes(trial) < sum->bytes);
}

static const char *judge_fusion(struct trial *trial)
{
    const struct probe *probe = trial->probe;
    struct sum parts = {0};
    for (unsigned i = 0; i < probe_term_count(probe); i++)
        if (!shape_node_is_leaf(&probe->terms[i].node))
            add_piece(trial, &parts, probe_of_part(probe, i));
    if (!beats(trial, &parts))
        return "its parts are as cheap";
    /* Most patterns fail the first test, so the second one's probes wait for it. */
    bool beats_cuts = true;
    for (unsigned i = 1, end = trial->incomplete ? 0 : probe_term_count(probe); i < end; i++) {
        if (shape_node_is_leaf(&probe->terms[i].node))
            continue;
        struct sum halves = {0};
        add_piece(trial, &halves, probe_below_cut(probe, i));
        add_piece(trial, &halves, probe_above_cut(probe, i));
        beats_cuts &= beats(trial, &halves);
    }
    return beats_cuts ? NULL : "two smaller patterns are as cheap";
}

static const char *judge_rival(struct trial *trial, const struct catalogue_entry *entry)
{
    struct probe probe = probe_of_shape(entry->options->versus, entry->type, entry->second,
                                        trial->batch->context.pointer_bits);
    probe.imm = trial->probe->imm;
    probe.constant = trial->probe->constant;
    const struct outcome *rival = ask(trial, probe);
    const struct outcome *own = trial->result.outcome;
    return own->calls == rival->calls && own_insns(trial) == total_insns(rival) &&
                   own->size.insns == rival->size.insns
               ? "the shape that it is set against costs the same"
               : NULL;
}

/* Code for one lane at a time branches on a mask, or else repeats the scalar code and moves each
 * lane besides. */
static const char *judge_parallelism(struct trial *trial, const struct catalogue_entry *entry)
{
    enum { SHORTEST_WITHOUT_MOVES = 4 }; /* code this long may hide the move among its own steps */
    static const char objection[] = "it works lane by lane";
    const struct outcome *own = trial->result.outcome;
    for (uint32_t i = 0; entry->type.lanes && i < own->work.count; i++)
        if (own->work.items[i].branches)
            return objection;
    if (!entry->type.lanes || entry->type.scalable ||
        strpbrk(shape_node_signature(entry->shape->nodes), "PQ"))
        return NULL;
    struct probe lane =
        probe_of_shape(entry->shape, lane_type(entry->type), lane_type(entry->second),
                       trial->batch->context.pointer_bits);
    lane.imm = trial->probe->imm;
    const struct outcome *scalar = ask(trial, lane);
    unsigned each = scalar->size.insns + (scalar->size.insns < SHORTEST_WITHOUT_MOVES ? 1U : 0U);
    return !scalar->calls && own->size.insns >= entry->type.lanes * each ? objection : NULL;
}

static unsigned count_operations(const struct probe *probe)
{
    unsigned count = 0;
    for (unsigned i = 0; i < probe_term_count(probe); i++)
        count += !shape_node_is_leaf(&probe->terms[i].node);
    return count;
}

static void object(struct trial *trial, const char *objection)
{
    if (!trial->result.objection)
        trial->result.objection = objection;
}

static void compare_with_rivals(struct trial *trial, const struct catalogue_entry *entry)
{
    const struct probe *probe = trial->probe;
    const struct probe_term *address = probe_find_term(probe, SHAPE_ADDRESS);
    const struct probe_term *constant = probe_find_term(probe, SHAPE_IMMEDIATE);
    if (!constant)
        constant = probe_find_term(probe, SHAPE_VECTOR_CONSTANT);
    if (address)
        object(trial, judge_address(trial, address));
    if (constant && constant->role != 'I' && !address)
        object(trial, judge_constant(trial, constant));
    if (count_operations(probe) > 1 && !entry->options->always)
        object(trial, judge_fusion(trial));
    if (entry->options->parallel)
        object(trial, judge_parallelism(trial, entry));
    if (entry->options->versus)
        object(trial, judge_rival(trial, entry));
}

static bool is_plain(const struct probe *probe)
{
    for (unsigned i = 1; i < probe_term_count(probe); i++)
        if (probe->terms[i].node.kind != SHAPE_VALUE)
            return false;
    return true;
}

struct probe_result judge_probe(struct probe_batch *batch, const struct catalogue_entry *entry,
                                const struct probe *probe)
{
    struct trial trial = {.batch = batch, .probe = probe};
    const struct outcome *own = ask(&trial, *probe);
    trial.result.outcome = own;
    bool is_vector = entry->type.lanes || entry->second.lanes;
    bool is_whole = probe_whole_function(&batch->context, probe) != NULL;
    if (!own->supported && !trial.incomplete) {
        if (!is_plain(probe) && !entry->options->always && !is_whole)
            object(&trial, "the back end refuses it");
    } else if (own->size.insns > entry->options->most_insns ||
               (is_vector && (own->calls || own->size.insns > LONGEST_VECTOR_ROW))) {
        object(&trial, "it is too long");
    } else {
        settle_setup(&trial);
        if (!is_whole)
            compare_with_rivals(&trial, entry);
        if (entry->options->keeps) {
            struct probe keeping = *probe;
            keeping.operands_live = true;
            trial.result.kept = ask(&trial, keeping)->size;
        }
    }
    if (trial.incomplete)
        trial.result.outcome = NULL;
    return trial.result;
}
