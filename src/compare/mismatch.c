#include "compare/mismatch.h"

#include "support/strings.h"

#include <string.h>

#define ALL_MEASURES ((1U << MEASURE_COUNT) - 1)

struct search {
    struct arena *arena;
    struct change_total *total;
};

const char *mismatch_sentence(struct arena *arena, const char *what, const char *old,
                              const char *new)
{
    return arena_format(arena,
                        "the sides were made with different %s, '%s' and '%s'; make the old one "
                        "again as the new one is made",
                        what, old, new);
}

static void note(const struct search *search, unsigned measures, const char *what, const char *old,
                 const char *new)
{
    const char *doubt = NULL;
    for (unsigned measure = 0; measure < MEASURE_COUNT; measure++) {
        if (!(measures >> measure & 1) || search->total->mismatch[measure])
            continue;
        if (!doubt)
            doubt = mismatch_sentence(search->arena, what, old, new);
        search->total->mismatch[measure] = doubt;
    }
}

/* Returns whether both sides record it. */
static bool compare_fact(const struct search *search, const struct origin *const *of,
                         enum origin_fact fact, unsigned measures, const char *what)
{
    const char *old = of[SIDE_OLD]->facts[fact];
    const char *new = of[SIDE_NEW]->facts[fact];
    if (old && new && strcmp(old, new) != 0)
        note(search, measures, what, old, new);
    return old && new;
}

static void compare_origins(const struct search *search, const struct origin *old,
                            const struct origin *new)
{
    const struct origin *const of[SIDES] = {old, new};
    /* Under the same flags, it is the source that changed what the IR shows. */
    if (!compare_fact(search, of, ORIGIN_FLAGS, ALL_MEASURES, "compiler flags")) {
        compare_fact(search, of, ORIGIN_OPTIMIZATION, ALL_MEASURES, "optimization");
        compare_fact(search, of, ORIGIN_FEATURES, ALL_MEASURES, "processor features");
    }
    compare_fact(search, of, ORIGIN_TRIPLE, ALL_MEASURES, "triples");
    compare_fact(search, of, ORIGIN_COMPILER, ALL_MEASURES, "compilers");
    compare_fact(search, of, ORIGIN_BACK_END, 1U << MEASURE_BYTES, "back ends");
    unsigned modelled = ALL_MEASURES & ~(search->total->estimated ? 0 : 1U << MEASURE_BYTES);
    compare_fact(search, of, ORIGIN_TARGET_DIGEST, modelled, "target files, by their digests");
}

const char *run_origin_mismatch(struct arena *arena, const struct origin *old,
                                const struct origin *new)
{
    struct search search = {arena, &(struct change_total){0}};
    const struct origin *const of[SIDES] = {old, new};
    compare_origins(&search, old, new);
    compare_fact(&search, of, ORIGIN_FILTER, ALL_MEASURES, "regions");
    compare_fact(&search, of, ORIGIN_IRCOST, ALL_MEASURES, "versions of ircost");
    return search.total->mismatch[MEASURE_CYCLES];
}

/* One that has functions, if there is any. */
static const struct summary_module *first_module(const struct summary *summary, uint32_t column)
{
    const struct summary_module *found = NULL;
    for (uint32_t i = 0; i < summary->modules.count && !(found && found->function_count); i++)
        if (summary->modules.items[i].column == column)
            found = &summary->modules.items[i];
    return found;
}

static bool is_pair(const struct change *change, uint32_t column)
{
    return change->column == column && change->on[SIDE_OLD] && change->on[SIDE_NEW] &&
           !change->outside;
}

/* An attribute may move some functions to another target, but hardly all. */
static bool shares_a_target(const struct changes *changes, uint32_t column,
                            const struct summary_module *const *first)
{
    for (uint32_t i = 0; i < changes->functions.count; i++) {
        const struct change *change = &changes->functions.items[i];
        if (is_pair(change, column) && strcmp(change->on[SIDE_OLD]->target, change->target) == 0)
            return true;
    }
    return strcmp(first[SIDE_OLD]->target, first[SIDE_NEW]->target) == 0;
}

void find_mismatch(struct arena *arena, const struct summary *sides, struct changes *changes,
                   uint32_t column)
{
    struct search search = {arena, &changes->totals[column]};
    const struct summary_module *first[SIDES] = {first_module(&sides[SIDE_OLD], column),
                                                 first_module(&sides[SIDE_NEW], column)};
    if (!first[SIDE_OLD] || !first[SIDE_NEW])
        return;
    if (!shares_a_target(changes, column, first))
        note(&search, ALL_MEASURES, "targets", first[SIDE_OLD]->target, first[SIDE_NEW]->target);
    /* A function that moves to another file takes on that file's flags, which is no mismatch. */
    bool compared = false;
    for (uint32_t i = 0; i < changes->functions.count; i++) {
        const struct change *change = &changes->functions.items[i];
        if (is_pair(change, column) &&
            strcmp(base_name(change->in[SIDE_OLD]->file), base_name(change->file)) == 0) {
            compare_origins(&search, &change->in[SIDE_OLD]->origin, &change->in[SIDE_NEW]->origin);
            compared = true;
        }
    }
    if (!compared)
        compare_origins(&search, &first[SIDE_OLD]->origin, &first[SIDE_NEW]->origin);
}
