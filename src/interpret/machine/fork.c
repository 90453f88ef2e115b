#include "interpret/machine/fork.h"

#include "interpret/value/algebra.h"
#include "interpret/value/wide.h"

#include <string.h>

/* Sizes up to this are tried before larger ones. */
enum { SMALL_VALUE = 255 };

struct value example_of(struct machine *machine, struct value value)
{
    return evaluate(&machine->terms, value, &machine->state->example);
}

static const char *here(struct machine *machine)
{
    struct arena *scratch = machine->terms.scratch;
    return place_text(scratch, site_place(scratch, program_site(machine->state)));
}

void note_cut_here(struct machine *machine, const char *what)
{
    count_note(machine->arena, &machine->forking->set->cuts, "%s, at %s", what, here(machine));
}

void note_assumption(struct machine *machine, const char *clause)
{
    if (machine->forking)
        count_note(machine->arena, &machine->forking->set->assumptions, "%s", clause);
}

static void add_fact(struct machine *machine, struct state *state, struct value truth)
{
    struct fact *made = ARENA_NEW(path_arena(machine), struct fact);
    *made = (struct fact){.earlier = state->facts,
                          .term = truth.term,
                          .depth = state->facts ? state->facts->depth + 1 : 1};
    state->facts = made;
}

/* What it finds is the solver's until the next question. */
static enum answer ask(struct machine *machine, struct value truth, struct assignment *found)
{
    const struct state *state = machine->state;
    if (machine->forking->is_out_of_time(machine->forking->context))
        pause_if_asked(machine);
    return solver_find(machine->forking->solver, state->facts, truth, &state->example, found);
}

static void adopt(struct state *state, const struct assignment *found)
{
    if (found->count)
        memcpy(state->example.bytes, found->bytes, found->count);
    state->example.stamp = found->stamp;
}

static void note_unanswered(struct machine *machine)
{
    pause_if_asked(machine);
    note_cut_here(machine, "the solver gave no answer in time (--max-solver-time)");
}

/* The path keeps to its example, and the guide may take an input for the other side. */
static void follow_guide(struct machine *machine, struct value kept, struct value other)
{
    struct guide *guide = machine->forking->guide;
    struct assignment found;
    if (guide->wants(guide->context, other) && ask(machine, other, &found) == ANSWER_YES)
        guide->take(guide->context, &found);
    add_fact(machine, machine->state, kept);
}

/* Returns the new state, or NULL. */
static struct state *split(struct machine *machine, struct value truth, bool wanted, bool *holds)
{
    struct state *state = machine->state;
    pause_if_asked(machine);
    if (is_secret_value(machine, truth))
        machine->forking->watch_fork(machine->forking->context, truth);
    *holds = example_of(machine, truth).bits;
    struct value sides[] = {invert(&machine->terms, truth), truth};
    if (machine->forking->guide) {
        follow_guide(machine, sides[*holds], sides[!*holds]);
        return NULL;
    }
    struct assignment found;
    yield_if_asked(machine);
    machine->forking->may_yield = !machine->callbacks;
    enum answer answer = ask(machine, sides[!*holds], &found);
    machine->forking->may_yield = false;
    struct state *other = NULL;
    if (answer == ANSWER_NO)
        return NULL;
    if (answer == ANSWER_UNKNOWN) {
        yield_if_asked(machine);
        note_unanswered(machine);
    } else {
        other = state_copy(machine, state);
        other->refusals = 0;
        adopt(*holds == wanted ? other : state, &found);
        *holds = wanted;
        add_fact(machine, other, sides[!wanted]);
        VECTOR_PUSH(machine->arena, machine->forking->waiting, other);
    }
    add_fact(machine, state, sides[*holds]);
    return other;
}

bool decide_for(struct machine *machine, struct value truth, bool wanted)
{
    bool holds = truth.bits;
    if (truth.term)
        split(machine, truth, wanted, &holds);
    return holds;
}

bool decide(struct machine *machine, struct value truth)
{
    return decide_for(machine, truth, example_of(machine, truth).bits);
}

void prefer(struct machine *machine, struct value truth)
{
    struct assignment found;
    if (truth.term && !machine->forking->guide && !example_of(machine, truth).bits &&
        ask(machine, truth, &found) == ANSWER_YES)
        adopt(machine->state, &found);
}

bool may_hold(struct machine *machine, struct value truth)
{
    struct assignment found;
    return example_of(machine, truth).bits ||
           (truth.term && (machine->forking->guide || ask(machine, truth, &found) != ANSWER_NO));
}

void assume(struct machine *machine, struct value truth, const char *otherwise)
{
    if (!example_of(machine, truth).bits) {
        struct assignment found;
        enum answer answer = truth.term ? ask(machine, truth, &found) : ANSWER_NO;
        if (answer == ANSWER_UNKNOWN)
            note_unanswered(machine);
        if (answer != ANSWER_YES)
            end_path(machine, ENDING_EXCLUDED, "%s", otherwise);
        adopt(machine->state, &found);
    }
    if (truth.term)
        add_fact(machine, machine->state, truth);
}

void confine(struct machine *machine, struct value truth, const char *what)
{
    if (!may_hold(machine, invert(&machine->terms, truth)))
        return;
    note_cut_here(machine, arena_format(machine->terms.scratch, "%s was concretized", what));
    add_fact(machine, machine->state, truth);
}

struct value concretize(struct machine *machine, struct value value, const char *what)
{
    if (!value.term)
        return value;
    struct value sample = example_of(machine, value);
    confine(machine, binary(&machine->terms, PRIM_EQ, value, sample), what);
    return sample;
}

/* Changes the example so that the value is as large as it can be. False if that is not sure. */
static bool maximize(struct machine *machine, struct value value)
{
    struct terms *terms = &machine->terms;
    uint64_t high = value_high(terms, value);
    uint64_t low = example_of(machine, value).bits;
    while (low < high) {
        uint64_t middle = high - ((high - low) / 2);
        prefer(machine, within(terms, value, middle, high));
        low = example_of(machine, value).bits;
        if (low < middle)
            high = middle - 1;
    }
    return !solver_has_given_up(machine->forking->solver);
}

static struct value pin_symbolic(struct machine *machine, struct value value, const char *what)
{
    struct state *state = machine->state;
    bool is_largest = false;
    if (machine->forking->largest_first && value.width <= WORD_BITS)
        is_largest = maximize(machine, value);
    else if (value.width > 8)
        prefer(machine, binary_with(&machine->terms, PRIM_ULT, value, SMALL_VALUE + 1));
    if (state->refusals + 1 >= machine->forking->most_values) {
        state->refusals = 0;
        return concretize(
            machine, value,
            arena_format(machine->terms.scratch, "%s with many values (--max-values)", what));
    }
    struct value sample = example_of(machine, value);
    struct value same = binary(&machine->terms, PRIM_EQ, value, sample);
    bool holds = true;
    struct state *other = same.term ? split(machine, same, true, &holds) : NULL;
    if (other) {
        other->refusals = state->refusals + 1;
        other->last_refused = is_largest ? sample.bits : UINT64_MAX;
        state->refusals = 0;
    }
    return sample;
}

uint64_t pin(struct machine *machine, struct value value, const char *what)
{
    if (value.term)
        value = pin_symbolic(machine, value, what);
    return wide_length(value) > WORD_BITS ? UINT64_MAX : value_words(&value)[0];
}

uint32_t favourite_successor(struct machine *machine)
{
    const struct forking *forking = machine->forking;
    return forking && !forking->guide
               ? forking->favourite(forking->context, state_site(machine->state))
               : 0;
}

void watch_secret(struct machine *machine, enum leak_kind kind, struct value value)
{
    if (is_secret_value(machine, value))
        machine->forking->watch(machine->forking->context, kind, value);
}

void pause_if_asked(struct machine *machine)
{
    machine->forking->requests_at_pause = machine->terms.requests;
    if (machine->forking->should_pause(machine->forking->context))
        end_path(machine, ENDING_PAUSED, "paused");
}

void yield_if_asked(struct machine *machine)
{
    const struct forking *forking = machine->forking;
    if (forking->should_yield && !machine->callbacks && forking->should_yield(forking->context))
        end_path(machine, ENDING_PAUSED, "paused");
}
