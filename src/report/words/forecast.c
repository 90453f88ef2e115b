#include "report/words/forecast.h"

#include "support/cost.h"

#include <inttypes.h>

const char *mark_meaning(enum loop_mark mark)
{
    static const char *const meanings[MARK_COUNT] = {
        [MARK_UNKNOWN] = "holds code without a price, which is left out",
        [MARK_STRIDE] = "strides through memory, and may miss the caches; 'ircost run' times that",
        [MARK_BRANCH] =
            "branches on loaded data, so its time depends on that; 'ircost run' times it"};
    return meanings[mark];
}

const char *assumption_meaning(struct arena *arena, enum assumption assumption, uint64_t elements)
{
    static const char *const meanings[ASSUMPTION_COUNT] = {
        [ASSUMES_BRANCHES] = "guesses the odds of branches that have no weights",
        [ASSUMES_NO_RECURSION] = "counts one level of recursion",
        [ASSUMES_FREE_CALLEES] = "leaves out callees that are behind pointers or in other modules",
        [ASSUMES_FREE_UNKNOWNS] = "leaves out code without a price"};
    if (assumption == ASSUMES_TRIPS)
        return arena_format(arena, "assumes %" PRIu64 " elements for a loop without a count",
                            elements);
    if (assumption == ASSUMES_SIZES)
        return arena_format(arena, "assumes %" PRIu64 " bytes for a library call without a size",
                            elements);
    return meanings[assumption];
}

bool call_only_ranks(int64_t cycles, uint32_t assumptions, uint64_t elements)
{
    double trips = (double)elements, long_body = 100.0 * IRCOST_CYCLE;
    return (assumptions >> ASSUMES_TRIPS & 1) &&
           (double)cycles > MAX(trips * trips * trips, 1e6) * long_body;
}
