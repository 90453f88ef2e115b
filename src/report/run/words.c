/* What the writers of a run share. */
#include "report/run/run.h"

#include "format/demangle.h"
#include "format/number.h"
#include "support/strings.h"
#include "timing/library_call.h"

#include <inttypes.h>

enum { NAMED_ROUTINES = 8 };

const char *ending_text(struct arena *arena, const struct run_ending *ending)
{
    if (ending->status == PATH_COMPLETED)
        return ending->has_result
                   ? arena_format(arena, "exited with status %" PRId64, ending->result)
                   : "ran to its end";
    const char *where = "";
    if (ending->place.function)
        where = arena_format(arena, " at %s", place_text(arena, ending->place));
    else if (ending->near.function)
        where = arena_format(arena, " near %s", place_text(arena, ending->near));
    return arena_format(arena, "%s%s: %s", ending->status == PATH_ERROR ? "failed" : "was stopped",
                        where, ending->reason);
}

const char *stack_name(struct arena *arena, const struct stack_share *stack)
{
    return stack->function ? demangle(arena, stack->function) : "[callers not kept]";
}

int64_t timed_percent(const struct breakdown *breakdown)
{
    return breakdown->skipped_steps
               ? percent_of((int64_t)breakdown->timed_steps,
                            (int64_t)(breakdown->timed_steps + breakdown->skipped_steps))
               : percent_of(1, 1);
}

/* Of those with the trait, or with 0 of those that have no price. NULL if there are none. */
static const char *routine_names(struct arena *arena, const struct shares *routines, unsigned trait)
{
    struct text names = {.arena = arena};
    uint32_t count = 0;
    for (uint32_t at = 0; at < routines->list.count; at++) {
        const struct share *share = &routines->list.items[at];
        if ((trait ? routine_has(share, (enum routine_trait)trait) : !share->routine) &&
            count++ < NAMED_ROUTINES)
            text_format(&names, "%s%s", count > 1 ? ", " : "",
                        demangle(arena, share->place.function));
    }
    if (count > NAMED_ROUTINES)
        text_format(&names, " and %" PRIu32 " more", count - NAMED_ROUTINES);
    return names.chars;
}

word_list run_caveats(struct arena *arena, const struct run_report *report)
{
    word_list caveats = {0};
    for (uint32_t at = 0; at < report->gaps.count; at++)
        VECTOR_PUSH(arena, caveats, report->gaps.items[at]);
    for (uint32_t at = 0; at < report->assumptions.count; at++)
        VECTOR_PUSH(arena, caveats,
                    arena_format(arena, "This assumes that %s.", report->assumptions.items[at]));
    const struct shares *routines = &report->timings->breakdown.of[SHARE_ROUTINE];
    const char *names = routine_names(arena, routines, ROUTINE_SYSTEM);
    VECTOR_PUSH(arena, caveats,
                arena_format(arena, "Time in the operating system is left out%s%s.",
                             names ? ", such as under " : "", names ? names : ""));
    names = routine_names(arena, routines, 0);
    if (names)
        VECTOR_PUSH(arena, caveats,
                    arena_format(arena,
                                 "These have no IR and no price, so each call counts as %u "
                                 "instructions, whatever it does: %s. To time one, add its source.",
                                 (unsigned)unpriced_routine.insns, names));
    names = routine_names(arena, routines, ROUTINE_VARIES);
    if (names)
        VECTOR_PUSH(arena, caveats,
                    arena_format(arena,
                                 "The program calls %s. What that gives differs between runs, and "
                                 "so may the cycles.",
                                 names));
    if (report->timings->thread_count > 1)
        VECTOR_PUSH(arena, caveats,
                    "Each thread is timed on a core of its own, and the cycles are their sum. "
                    "Waiting, and the sharing of caches and memory, are left out. Where threads "
                    "race, runs may differ.");
    for (uint32_t which = 0; which < report->timing_count; which++) {
        const struct run_timing *timing = &report->timings[which];
        int64_t unknown = timing->breakdown.cost.unknown;
        if (unknown)
            VECTOR_PUSH(arena, caveats,
                        arena_format(arena,
                                     "%" PRId64 " step%s ran for which %s has no price; 'ircost "
                                     "cost' names the operations.",
                                     unknown, plural((uint64_t)unknown), timing->target));
    }
    return caveats;
}
