#include "compare/check.h"

#include "format/demangle.h"
#include "image/footprint.h"
#include "support/strings.h"

struct check {
    struct arena *arena;
    const struct budget *budget;
    const struct change_total *total;
    struct verdicts *verdicts;
    bool found;    /* something that the budget names is on the new side */
    bool compared; /* and could be held against it */
};

static const char *why_estimated(const struct check *check, const struct change *change)
{
    for (unsigned side = SIDES; side-- > 0;)
        if (change->on[side] && change->on[side]->exact_bytes < 0)
            return obstacle_in(change->in[side]);
    return check->total->obstacle;
}

static const char *unpriced_doubt(const struct check *check, const struct change *change)
{
    const char *name = change->outside ? change->file : demangle(check->arena, change->name);
    if (check->budget->measure == MEASURE_BYTES)
        return arena_format(check->arena, "%s has code with no price, and no exact size: %s", name,
                            why_estimated(check, change));
    return arena_format(check->arena,
                        "%s has code with no price, which 'ircost cost' names; use a target that "
                        "prices it, or budget other functions",
                        name);
}

static bool reads_side(const struct check *check, const struct change *change, enum side side)
{
    return change->on[side] && (side == SIDE_NEW || check->budget->on_growth);
}

static void doubt_optimization(const struct check *check, const struct change *change,
                               struct reading *reading)
{
    for (unsigned side = 0; side < SIDES; side++)
        if (reads_side(check, change, side) && change->in[side]->awaits_lto)
            reading_blur(reading, UNBOUNDED,
                         "bitcode from -flto is not fully optimized; compile without it");
}

/* What has no price is left out of a figure: that hides growth if it is new, and feigns it if old.
 */
static void doubt_model(const struct check *check, const struct change *change,
                        const bool unpriced[SIDES], struct reading *reading)
{
    bool bytes = check->budget->measure == MEASURE_BYTES;
    for (unsigned side = 0; side < SIDES; side++) {
        if (!reads_side(check, change, side))
            continue;
        if (unpriced[side])
            spread_widen(side == SIDE_NEW ? &reading->above : &reading->below, UNBOUNDED,
                         unpriced_doubt(check, change));
        if (change->on[side]->misfit && change->in[side]->warning)
            reading_blur(reading, UNBOUNDED, change->in[side]->warning);
    }
    bool two_models = check->budget->on_growth && has_two_models(change);
    /* Two models hardly agree by chance, and older reports have no fingerprint to ask. */
    bool agree = two_models && reading->on[SIDE_OLD] == reading->on[SIDE_NEW];
    if (bytes ? agree && !change->on[SIDE_OLD]->fingerprint : agree || !two_models)
        return;
    int64_t largest = MAX(reading->on[SIDE_OLD], reading->on[SIDE_NEW]);
    int64_t error = MAX(largest, 0) / 100 * ERROR_PERCENT + (bytes ? ERROR_BYTES * 1000 : 0);
    reading_blur(reading, error,
                 bytes
                     ? arena_format(check->arena,
                                    "that is within the model's error, and bytes are estimates: %s",
                                    why_estimated(check, change))
                     : "that is within the model's error, and another version of ircost priced "
                       "the old side; save it again");
}

static struct reading read_function(const struct check *check, const struct change *change)
{
    const struct budget *budget = check->budget;
    const struct summary_function *new = change->on[SIDE_NEW];
    bool exact = budget->measure == MEASURE_BYTES &&
                 (budget->on_growth ? change->exact : new->exact_bytes >= 0);
    struct reading reading = {0};
    bool unpriced[SIDES] = {0};
    bool assembled = change->outside; /* so that the bytes are exact without llc */
    for (unsigned side = 0; side < SIDES; side++) {
        if (!reads_side(check, change, side))
            continue;
        reading.on[side] = exact ? saturating_multiply(change->on[side]->exact_bytes, 1000)
                                 : function_measure(change->on[side], budget->measure);
        unpriced[side] = change->on[side]->unknown;
        assembled &= !unpriced[side] && change->on[side]->cost.source != IRCOST_ESTIMATED;
    }
    if (budget->on_growth && has_same_code(change)) {
        /* Neighbours can change exact bytes, but a difference in an estimate is the model's. */
        reading.on[SIDE_OLD] = reading.on[exact ? SIDE_OLD : SIDE_NEW];
        return reading;
    }
    doubt_optimization(check, change, &reading);
    if (!exact && !assembled)
        doubt_model(check, change, unpriced, &reading);
    return reading;
}

/* `former` is NULL for a limit, and for a function's first loop, which grew from nothing. */
static struct reading read_loop(const struct check *check, const struct change *change,
                                const struct summary_loop *former, const struct summary_loop *loop)
{
    struct reading reading = {.on = {former ? former->cycles : 0, loop->cycles}};
    doubt_optimization(check, change, &reading);
    doubt_model(check, change, (bool[]){former && former->unknown, loop->unknown}, &reading);
    static const char advice[] = "whose time is not counted; a cycles budget on runs would decide";
    bool had_calls = former && former->has_calls;
    if (loop->has_calls != had_calls)
        spread_widen(had_calls ? &reading.below : &reading.above, UNBOUNDED,
                     arena_format(check->arena, "the loop %s calls, %s",
                                  had_calls ? "made" : "makes", advice));
    return reading;
}

/* A loop with no counterpart is held against the slowest that the function had. */
static void check_loops(struct check *check, const struct change *change, bool comparable)
{
    const struct budget *budget = check->budget;
    const struct summary_function *old = budget->on_growth ? change->on[SIDE_OLD] : NULL;
    const struct summary_function *new = change->on[SIDE_NEW];
    const struct summary_loop *slowest = old ? slowest_loop(old) : NULL;
    bool steady = old && has_same_code(change);
    for (uint32_t i = 0; i < new->loop_count; i++) {
        const struct summary_loop *loop = &new->loops[i];
        if (budget->header && strcmp(budget->header, loop->header) != 0)
            continue;
        check->found = true;
        check->compared |= comparable;
        if (!comparable || steady)
            continue;
        const struct summary_loop *former = old ? former_loop(change, i) : NULL;
        struct reading reading = read_loop(check, change, former ? former : slowest, loop);
        judge(check->verdicts, budget, (struct subject){change->target, change->name, loop->header},
              &reading);
    }
}

/* NULL if the side has a bound that holds for its core. */
static const char *bound_doubt(const struct check *check, const struct change *change,
                               enum side side)
{
    const struct cycle_bound *bound = change->on[side]->bound;
    const char *which = side == SIDE_OLD ? "old" : "new";
    if (!bound)
        return arena_format(check->arena, "the %s side has no bounds; save it with --worst", which);
    if (bound->basis == BOUND_OF_MODEL)
        return "a core with caches or prediction has no true bound; a cycles budget on runs would "
               "decide";
    if (bound->obstacles.count)
        return arena_format(check->arena, "the %s side has no bound: %s", which,
                            obstacles_text(check->arena, bound));
    return bound->basis == BOUND_ESTIMATED
               ? arena_format(check->arena,
                              "the %s side's bound is an estimate, since llc's code is missing or "
                              "could not be followed",
                              which)
               : NULL;
}

/* The measure is the bound itself. It holds the callees, so it can change where the code has not.
 */
static void check_bound(const struct check *check, const struct change *change)
{
    struct reading reading = {.is_bound = true};
    for (unsigned side = SIDES; side-- > 0;) {
        if (!reads_side(check, change, side))
            continue;
        const char *doubt = bound_doubt(check, change, side);
        if (doubt) {
            leave_undecided(check->verdicts, check->budget, change->target,
                            arena_format(check->arena, "for %s, %s",
                                         demangle(check->arena, change->name), doubt));
            return;
        }
        reading.on[side] = change->on[side]->bound->cycles;
    }
    doubt_optimization(check, change, &reading);
    doubt_model(check, change, (bool[SIDES]){0}, &reading);
    judge(check->verdicts, check->budget, (struct subject){change->target, change->name, NULL},
          &reading);
}

static void check_function(struct check *check, const struct change *change, bool mismatched)
{
    const struct budget *budget = check->budget;
    bool comparable = !mismatched && (change->on[SIDE_OLD] || !budget->percent);
    if (budget->measure == MEASURE_LOOP) {
        check_loops(check, change, comparable);
        return;
    }
    check->found = true;
    check->compared |= comparable;
    if (!comparable)
        return;
    if (budget->measure == MEASURE_CYCLES) {
        check_bound(check, change);
        return;
    }
    struct reading reading = read_function(check, change);
    judge(check->verdicts, budget, (struct subject){change->target, change->name, NULL}, &reading);
}

static const char *filter_doubt(struct arena *arena, const char *side, const char *filter)
{
    return arena_format(arena,
                        "the %s side was saved with --function '%s', and lacks the rest; give diff "
                        "the same option, or save it again",
                        side, filter);
}

/* Returns whether the budget found anything that it names. */
static bool check_column(struct check *check, const struct changes *changes, uint32_t column,
                         struct selector selector)
{
    const struct budget *budget = check->budget;
    const char *target = check->total->target;
    const char *mismatch = budget->on_growth ? check->total->mismatch[budget->measure] : NULL;
    if (budget->on_growth && changes->filters[SIDE_OLD])
        mismatch = filter_doubt(check->arena, "old", changes->filters[SIDE_OLD]);
    bool on_total = !budget->function && budget->measure != MEASURE_LOOP;
    struct reading sum = {0};
    for (uint32_t i = 0; i < changes->functions.count; i++) {
        const struct change *change = &changes->functions.items[i];
        if (change->column != column)
            continue;
        if (on_total && (change->on[SIDE_NEW] || budget->on_growth)) {
            struct reading part = read_function(check, change);
            reading_add(&sum, &part);
        } else if (!on_total && change->on[SIDE_NEW] && !change->outside &&
                   selector.selects(selector.context, change->name)) {
            check_function(check, change, mismatch != NULL);
        }
    }
    if (on_total && !mismatch)
        judge(check->verdicts, budget, (struct subject){.target = target}, &sum);
    if (!mismatch && changes->filters[SIDE_NEW])
        mismatch = filter_doubt(check->arena, "new", changes->filters[SIDE_NEW]);
    if (!mismatch && budget->function && check->found && !check->compared)
        mismatch = ALL_NEW_DOUBT;
    if (mismatch)
        leave_undecided(check->verdicts, budget, target, mismatch);
    return check->found || changes->filters[SIDE_NEW] || !(budget->function || budget->header);
}

bool check_changes(const struct changes *changes, const struct budget *budget,
                   struct selector selector, struct verdicts *verdicts)
{
    bool found = false;
    for (uint32_t column = 0; column < changes->columns; column++) {
        struct check check = {verdicts->arena, budget, &changes->totals[column], verdicts, 0, 0};
        found |= check_column(&check, changes, column, selector);
    }
    return found;
}
