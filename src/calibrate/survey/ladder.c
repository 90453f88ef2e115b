#include "calibrate/survey/ladder.h"

#include "calibrate/survey/representative.h"
#include "support/cost.h"
#include "target/row.h"

static int64_t highest_of(uint32_t bits)
{
    return bits >= 64 ? INT64_MAX : (INT64_C(1) << (bits - 1)) - 1;
}

/* The term that has imm; `type` is then what classifies it. */
static const struct probe_term *find_immediate(const struct probe *probe, struct value_type *type,
                                               bool *is_offset)
{
    const struct probe_term *term = probe_find_term(probe, SHAPE_IMMEDIATE);
    for (unsigned i = 0; !term && i < probe_term_count(probe); i++)
        if (shape_node_has_immediate(&probe->terms[i].node))
            term = &probe->terms[i];
    if (term) {
        *is_offset = term->role == 'I' || term->role == 'P';
        *type = *is_offset ? term->priced : lane_type(term->result);
    }
    return term;
}

/* A bound that the type itself sets is left open, so that more types can share a line. */
static bool fit_rung(struct rung *rung, int64_t limit, struct value_type type, uint32_t bits,
                     bool is_offset)
{
    struct immediate_guard *guard = &rung->guard;
    int64_t highest = highest_of(bits);
    guard->high = MIN(guard->high, limit);
    if (guard->low > MIN(guard->high, highest) || guard->high < -highest - 1 ||
        (guard->form == FORM_ALIGNED && total_bits(type) <= 8))
        return false;
    struct immediate_guard fitted = {MAX(guard->low, -highest - 1), MIN(guard->high, highest),
                                     guard->form};
    guard->low = fitted.low == -highest - 1 ? INT64_MIN : fitted.low;
    guard->high = fitted.high == highest ? INT64_MAX : fitted.high;
    if (rung->pinned && rung->value >= fitted.low && rung->value <= fitted.high)
        return true;
    return pick_representative(&fitted, type, is_offset, &rung->value);
}

struct ladder ladder_new(struct arena *arena, const struct catalogue_entry *entry,
                         const struct probe *probe)
{
    const rung_list *rungs = &entry->options->rungs;
    struct ladder ladder = {*probe, 0, ARENA_ARRAY(arena, struct probed_rung, rungs->count + 1)};
    struct value_type type = NO_TYPE;
    bool is_offset = false;
    const struct probe_term *term = find_immediate(probe, &type, &is_offset);
    if (!term)
        ladder.steps[ladder.count++].rung.guard = OPEN_GUARD;
    for (uint32_t i = 0; term && i < rungs->count; i++) {
        struct rung rung = rungs->items[i];
        if (fit_rung(&rung, entry->limit, type, term->result.bits, is_offset))
            ladder.steps[ladder.count++].rung = rung;
    }
    return ladder;
}

static bool same_price(const struct probe_result *a, const struct probe_result *b)
{
    return !a->objection && !b->objection && a->outcome->supported == b->outcome->supported &&
           same_size(a->outcome->size, b->outcome->size) && same_size(a->setup, b->setup) &&
           same_size(a->kept, b->kept) && a->outcome->calls == b->outcome->calls &&
           a->outcome->table_time == b->outcome->table_time;
}

bool results_alike(const struct probe_result *a, const struct probe_result *b)
{
    if (a->objection && b->objection)
        return true;
    return same_price(a, b) && a->outcome->mnemonics == b->outcome->mnemonics;
}

struct climb {
    struct probe_batch *batch;
    const struct catalogue_entry *entry;
    struct ladder *ladder;
};

static bool judge_step(const struct climb *climb, struct probed_rung *step)
{
    if (!step->result.outcome) {
        climb->ladder->probe.imm = step->probed = step->rung.value;
        step->result = judge_probe(climb->batch, climb->entry, &climb->ladder->probe);
    }
    return step->result.outcome != NULL;
}

/* Each call halves the run, so the depth is its logarithm. */
static bool judge_run(const struct climb *climb, struct probed_rung *first,
                      struct probed_rung *last)
{
    bool known = judge_step(climb, first);
    if (!judge_step(climb, last) || !known)
        return false;
    if (last - first < 2)
        return true;
    if (results_alike(&first->result, &last->result)) {
        for (struct probed_rung *step = first + 1; step < last; step++)
            if (!step->result.outcome)
                *step = (struct probed_rung){step->rung, first->result, first->probed};
        return true;
    }
    struct probed_rung *middle = first + (last - first) / 2;
    known = judge_run(climb, first, middle);
    return judge_run(climb, middle, last) && known;
}

static bool continues_run(const struct rung *a, const struct rung *b)
{
    return !a->pinned && !b->pinned && a->guard.form == b->guard.form &&
           (a->value < 0) == (b->value < 0);
}

bool ladder_climb(struct probe_batch *batch, const struct catalogue_entry *entry,
                  struct ladder *ladder)
{
    struct climb climb = {batch, entry, ladder};
    bool known = true;
    for (uint32_t first = 0, last = 0; first < ladder->count; first = ++last) {
        while (last + 1 < ladder->count &&
               continues_run(&ladder->steps[last].rung, &ladder->steps[last + 1].rung))
            last++;
        known &= judge_run(&climb, &ladder->steps[first], &ladder->steps[last]);
    }
    return known;
}

static bool is_general(const struct probed_rung *step)
{
    return !step->rung.pinned && step->rung.guard.form == FORM_ANY;
}

/* A special rung makes a row only where it differs from the general one around its value. */
static void drop_redundant(struct ladder *ladder)
{
    struct probed_rung *end = ladder->steps + ladder->count;
    for (struct probed_rung *step = ladder->steps; step < end; step++)
        for (const struct probed_rung *general = ladder->steps; general < end; general++)
            if (!is_general(step) && is_general(general) &&
                general->rung.guard.low <= step->rung.value &&
                step->rung.value <= general->rung.guard.high &&
                results_alike(&step->result, &general->result))
                step->result.objection = "a general row covers it";
}

/* The back end takes the shortest form that fits, but calls only where it has no other. */
static bool comes_before(const struct probed_rung *a, const struct probed_rung *b)
{
    const struct probed_rung *steps[] = {a, b};
    uint64_t keys[2];
    for (unsigned i = 0; i < 2; i++) {
        const struct probe_result *result = &steps[i]->result;
        struct code_size size = result->outcome->size;
        bool single = steps[i]->rung.guard.low == steps[i]->rung.guard.high;
        bool falls_back = steps[i]->rung.guard.form == FORM_ANY && result->outcome->calls;
        keys[i] = (uint64_t)falls_back << 62 | (uint64_t)!steps[i]->rung.pinned << 61 |
                  (uint64_t)!single << 60 | (uint64_t)(size.insns + result->setup.insns) << 40 |
                  (uint64_t)size.insns << 20 | (uint64_t)(size.bytes + result->setup.bytes) << 1 |
                  is_general(steps[i]);
    }
    return keys[0] < keys[1];
}

/* Whether rows that are tried before `step` take every constant of its form from `low` to `high`.
 */
static bool is_covered(const struct ladder *ladder, const struct probed_rung *step, int64_t low,
                       int64_t high)
{
    for (bool advanced = true; advanced && low <= high;) {
        advanced = false;
        for (const struct probed_rung *other = ladder->steps; other < step && low <= high;
             other++) {
            const struct immediate_guard *guard = &other->rung.guard;
            if (guard->low > low || low > guard->high ||
                (guard->form != FORM_ANY && guard->form != step->rung.guard.form))
                continue;
            if (guard->high >= high)
                return true;
            low = guard->high + 1;
            advanced = true;
        }
    }
    return low > high;
}

static bool try_merge(const struct ladder *ladder, struct probed_rung *step,
                      const struct probed_rung *later)
{
    struct immediate_guard *guard = &step->rung.guard;
    const struct immediate_guard *other = &later->rung.guard;
    if (guard->form != other->form || step->rung.pinned != later->rung.pinned ||
        !(step->rung.pinned ? results_alike : same_price)(&step->result, &later->result))
        return false;
    /* The later range moves forward, and must not hide a single number that it passes. */
    for (const struct probed_rung *passed = step + 1; passed < later; passed++) {
        const struct immediate_guard *single = &passed->rung.guard;
        if (single->low == single->high && other->low <= single->low && single->low <= other->high)
            return false;
    }
    int64_t before_gap = MIN(guard->high, other->high);
    int64_t after_gap = MAX(guard->low, other->low);
    if (before_gap < after_gap && !is_covered(ladder, step, before_gap + 1, after_gap - 1))
        return false;
    guard->low = MIN(guard->low, other->low);
    guard->high = MAX(guard->high, other->high);
    return true;
}

static void remove_step(struct ladder *ladder, uint32_t at)
{
    ladder->count--;
    memmove(ladder->steps + at, ladder->steps + at + 1,
            (ladder->count - at) * sizeof(struct probed_rung));
}

void ladder_condense(struct ladder *ladder)
{
    struct probed_rung *steps = ladder->steps;
    drop_redundant(ladder);
    for (uint32_t i = ladder->count; i-- > 0;)
        if (steps[i].result.objection)
            remove_step(ladder, i);
    for (uint32_t i = 1; i < ladder->count; i++)
        for (uint32_t k = i; k > 0 && comes_before(&steps[k], &steps[k - 1]); k--) {
            struct probed_rung moved = steps[k];
            steps[k] = steps[k - 1];
            steps[k - 1] = moved;
        }
    for (uint32_t i = 0; i < ladder->count; i++)
        for (uint32_t k = i + 1; k < ladder->count; k++)
            if (try_merge(ladder, &steps[i], &steps[k])) {
                remove_step(ladder, k);
                k = i;
            }
    for (uint32_t i = ladder->count; i-- > 0;)
        if (is_covered(ladder, &steps[i], steps[i].rung.guard.low, steps[i].rung.guard.high))
            remove_step(ladder, i);
}
