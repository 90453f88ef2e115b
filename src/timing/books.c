#include "timing/books.h"

/* A mean is of the last window alone if that had so many runs, and else of earlier ones too. */
enum { ENOUGH_RUNS = 256 };
/* A gap ends where a segment has run so many times more often than it has been timed. */
enum { TRUST_FACTOR = 256, TRUST_UNSEEN = 32 };

void books_init(struct books *books, struct arena *arena, const struct timed_program *timed)
{
    *books = (struct books){.arena = arena, .timed = timed};
    books->functions =
        ARENA_ARRAY(arena, struct function_tally, timed->program->module->globals.count);
    books_grow(books);
}

#define EXTEND(arena, vector, wanted) \
    (VECTOR_RESERVE(arena, vector, wanted), (vector).count = (wanted))

/* Until a segment has been timed, it is taken to run at full speed. */
static void guess_means(struct books *books, const struct timed_segment *segment)
{
    struct tally *tally = &books->tallies.items[segment->number];
    tally->trusted = TRUST_UNSEEN;
    for (const struct timed_op *op = segment->ops; op < segment->end; op++) {
        books->means.items[op->account].on[CAUSE_ISSUE] += op->issue;
        tally->estimate += op->issue;
    }
}

void books_grow(struct books *books)
{
    const struct timed_program *timed = books->timed;
    uint32_t known = books->tallies.count;
    EXTEND(books->arena, books->tallies, timed->segments.count);
    EXTEND(books->arena, books->fresh, timed->accounts.count);
    EXTEND(books->arena, books->means, timed->accounts.count);
    EXTEND(books->arena, books->totals, timed->accounts.count);
    VECTOR_RESERVE(books->arena, books->unsettled, timed->segments.count);
    for (; known < timed->segments.count; known++)
        guess_means(books, timed->segments.items[known]);
}

/* Returns by how much the runs took longer than the old means foretold. */
static int64_t settle_timed(struct books *books, const struct timed_segment *segment, bool counts)
{
    struct tally *tally = &books->tallies.items[segment->number];
    int64_t runs = (int64_t)tally->unsettled;
    int64_t older = MIN((int64_t)tally->sampled, MAX(ENOUGH_RUNS - runs, 0));
    int64_t surprise = tally->sampled ? -tally->estimate * runs : 0;
    tally->estimate = 0;
    for (uint32_t at = 0; at < segment->account_count; at++) {
        struct spent *fresh = &books->fresh.items[segment->first_account + at];
        struct spent *mean = &books->means.items[segment->first_account + at];
        spent_add(&books->totals.items[segment->first_account + at], fresh, counts);
        surprise += tally->sampled ? spent_total(fresh) : 0;
        for (unsigned cause = 0; cause < CAUSES; cause++)
            mean->on[cause] =
                (mean->on[cause] * older + fresh->on[cause] + (older + runs) / 2) / (older + runs);
        tally->estimate += spent_total(mean);
        *fresh = (struct spent){0};
    }
    tally->sampled += tally->unsettled;
    tally->trusted = TRUST_UNSEEN + TRUST_FACTOR * tally->sampled;
    return surprise;
}

void books_settle(struct books *books, bool was_timed, bool counts)
{
    int64_t surprise = 0, foretold = 0;
    for (uint32_t index = 0; index < books->unsettled.count; index++) {
        const struct timed_segment *segment =
            books->timed->segments.items[books->unsettled.items[index]];
        struct tally *tally = &books->tallies.items[segment->number];
        if (was_timed)
            surprise += settle_timed(books, segment, counts);
        for (uint32_t at = 0; !was_timed && counts && at < segment->account_count; at++)
            spent_add(&books->totals.items[segment->first_account + at],
                      &books->means.items[segment->first_account + at], (int64_t)tally->unsettled);
        foretold += tally->estimate * (int64_t)tally->unsettled;
        if (counts) {
            tally->runs += tally->unsettled;
            *(was_timed ? &books->timed_steps : &books->skipped_steps) +=
                tally->unsettled * segment->steps;
        }
        tally->unsettled = 0;
    }
    books->unsettled.count = 0;
    /* A gap is taken to be as far from the means as the window after it was. */
    if (was_timed && foretold) {
        double miss = (double)surprise / (double)foretold * (double)books->last_gap;
        books->variance += miss * miss;
    }
    books->last_gap = !was_timed && counts ? foretold : 0;
}

uint32_t books_call(struct books *books, uint32_t account, uint32_t callee)
{
    uint32_t *number =
        map_slot(books->arena, &books->call_numbers, (uint64_t)account << 32 | callee);
    if (*number == MAP_ABSENT) {
        *number = books->calls.count;
        VECTOR_PUSH(books->arena, books->calls,
                    (struct call_tally){.account = account, .callee = callee});
    }
    return *number;
}

void books_add(struct books *sum, const struct books *part)
{
    books_grow(sum);
    for (uint32_t at = 0; at < part->tallies.count; at++)
        sum->tallies.items[at].runs += part->tallies.items[at].runs;
    for (uint32_t at = 0; at < part->totals.count; at++)
        spent_add(&sum->totals.items[at], &part->totals.items[at], 1);
    for (uint32_t at = 0; at < part->calls.count; at++) {
        const struct call_tally *call = &part->calls.items[at];
        uint32_t number = books_call(sum, call->account, call->callee);
        sum->calls.items[number].count += call->count;
        sum->calls.items[number].inclusive += call->inclusive;
    }
    for (uint32_t global = 0; global < sum->timed->program->module->globals.count; global++) {
        sum->functions[global].calls += part->functions[global].calls;
        sum->functions[global].inclusive += part->functions[global].inclusive;
        sum->functions[global].repriced += part->functions[global].repriced;
    }
    contexts_add(sum->arena, &sum->contexts, &part->contexts);
    stack_peak_join(&sum->stack, &part->stack);
    sum->timed_steps += part->timed_steps;
    sum->skipped_steps += part->skipped_steps;
    sum->variance += part->variance;
}
