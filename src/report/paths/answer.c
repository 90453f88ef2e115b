/* The words of a verdict. "No leak" and "of all" appear only when they are proved, and then with
 * what was assumed. */
#include "report/paths/paths.h"

#include "format/demangle.h"
#include "report/words/bound.h"

#include <inttypes.h>
#include <string.h>

const char *amount_text(struct arena *arena, enum metric metric, int64_t thousandths)
{
    struct text text = {.arena = arena};
    if (is_counted(metric))
        text_add_integer(&text, whole_count(thousandths));
    else
        text_add_rounded(&text, thousandths, 2);
    return text_string(&text);
}

const char *quantity_text(struct arena *arena, enum metric metric, int64_t thousandths)
{
    static const char *const units[METRICS] = {"cycles", "cycles of latency",
                                               "cycles of throughput", "instructions", "steps"};
    return arena_format(arena, "%s %s", amount_text(arena, metric, thousandths), units[metric]);
}

const char *assuming_text(struct arena *arena, const struct path_set *set)
{
    struct text text = {.arena = arena};
    for (uint32_t index = 0; index < set->assumptions.count; index++)
        text_format(&text, "%s%s", index ? "; " : ", assuming that ",
                    set->assumptions.items[index].what);
    return text_string(&text);
}

/* Whether no input can be further out than the first path's. */
static bool is_extreme(const struct path_set *set)
{
    return is_proved(set) && set->bound == set->paths.items[0].cost.of[set->ranked_by];
}

static const char *extreme_sentence(struct arena *arena, const struct path_set *set)
{
    const struct path *path = &set->paths.items[0];
    const char *scope = set->from_initial_globals ? "from the initial globals" : "of all";
    const char *inputs = inputs_text(arena, set, path);
    return arena_format(
        arena, "The %s case %s is path %s, with %s%s%s%s",
        set->goal == GOAL_WORST ? "worst" : "best", is_extreme(set) ? scope : "found",
        path_id(arena, path), quantity_text(arena, set->ranked_by, path->cost.of[set->ranked_by]),
        is_extreme(set) ? assuming_text(arena, set) : "", *inputs ? ": " : ".", inputs);
}

static const char *bound_sentence(struct arena *arena, const struct path_set *set)
{
    if (set->goal == GOAL_BEST)
        return "A path is timed on one input. Another may be quicker, by its addresses or "
               "selects.";
    const char *why = set->pruned && set->has_limit
                          ? "Not every input was timed"
                          : "A path is timed on one input. Another may be slower, by its "
                            "addresses or selects";
    return arena_format(arena, "%s, but none exceeds %s%s.", why,
                        quantity_text(arena, set->ranked_by, set->bound),
                        assuming_text(arena, set));
}

static void add_ceiling(struct arena *arena, const struct path_set *set, word_list *sentences)
{
    const struct cycle_bound *bound = set->ceiling;
    if (bound->obstacles.count) {
        uint32_t others = bound->obstacles.count - 1;
        const char *rest =
            others ? arena_format(arena, ". 'ircost cost --worst' lists %u more", others) : "";
        if (!is_proved(set))
            VECTOR_PUSH(arena, *sentences,
                        arena_format(arena, "There is no bound without a search: %s%s.",
                                     bound->obstacles.items[0], rest));
        return;
    }
    const char *given = given_text(arena, bound);
    VECTOR_PUSH(arena, *sentences,
                arena_format(arena, "Without a search, the bound is %" PRId64 " cycles%s%s%s.",
                             bound->cycles / IRCOST_CYCLE, *given ? ", given " : "", given,
                             set->narrows_arguments ? ", for the arguments that were stated" : ""));
    VECTOR_PUSH(arena, *sentences, bound_scope(bound->basis));
    if (*given && set->paths.count)
        VECTOR_PUSH(arena, *sentences,
                    "The search does not keep to what was given, so its paths decide no limit "
                    "against the bound.");
}

static const char *limit_sentence(struct arena *arena, const struct path_set *set)
{
    static const char *const outcomes[] = {
        [PATHS_PASS] = "holds",
        [PATHS_FAIL] = "is exceeded",
        [PATHS_UNDECIDED] = "is undecided: no input that was timed exceeds it, but another may"};
    const char *outcome = outcomes[cost_verdict(set)];
    if (ceiling_keeps_limit(set) && !is_proved(set))
        outcome = "holds, by the bound that needs no search";
    else if (cost_verdict(set) == PATHS_UNDECIDED && has_ceiling(set) &&
             (set->ceiling->given.count || !set->paths.count))
        outcome = "is undecided: the bound is above it";
    else if (cost_verdict(set) == PATHS_UNDECIDED && is_proved(set) && set->bound <= set->limit)
        outcome = "is undecided: the model keeps it, but llc's code may not";
    return arena_format(arena, "The limit of %s %s.",
                        quantity_text(arena, set->ranked_by, set->limit), outcome);
}

const char *unknown_stack_text(struct arena *arena, const struct stack_peak *peak)
{
    const char *name = strchr(peak->unknown, ' ') ? "NAME" : peak->unknown;
    return arena_format(arena,
                        "the depth of %s is not known; give it with --given '%s:stack=BYTES'",
                        demangle(arena, peak->unknown), name);
}

const char *stack_text(struct arena *arena, const struct stack_peak *peak)
{
    return arena_format(arena, "%s%" PRId64 " bytes", peak->unknown ? "at least " : "",
                        peak->bytes[LEAN_NONE]);
}

static const char *stack_doubt(struct arena *arena, const struct path_set *set,
                               const struct stack_peak *peak)
{
    if (!is_proved(set) || !set->paths.count)
        return "not every path was taken; a limit on FUNCTION:stack in 'ircost diff' needs no "
               "search";
    if (peak->unknown)
        return unknown_stack_text(arena, peak);
    return arena_format(arena, "it is from %" PRId64 " to %" PRId64 " bytes, %s",
                        peak->bytes[LEAN_LOW], peak->bytes[LEAN_HIGH],
                        set->program->stack.exact_frames
                            ? "as tail calls keep their frames or not"
                            : "since frames are the model's estimates");
}

static const char *stack_sentence(struct arena *arena, const struct path_set *set)
{
    struct stack_peak peak = {0};
    for (uint32_t index = 0; index < set->paths.count; index++)
        stack_peak_join(&peak, &set->paths.items[index].stack);
    struct text text = {.arena = arena};
    if (set->paths.count)
        text_format(&text, "The deepest stack is that of path %s, with %s. ",
                    path_id(arena, deepest_path(set)), stack_text(arena, &peak));
    text_format(&text, "The limit of %" PRId64 " bytes of stack ", set->stack_limit);
    if (stack_verdict(set) == PATHS_UNDECIDED)
        text_format(&text, "is undecided: %s.", stack_doubt(arena, set, &peak));
    else
        text_add(&text, stack_verdict(set) == PATHS_PASS ? "holds." : "is exceeded.");
    return text.chars;
}

word_list answer_sentences(struct arena *arena, const struct path_set *set)
{
    word_list sentences = {0};
    if (set->has_limit)
        VECTOR_PUSH(arena, sentences, limit_sentence(arena, set));
    if (set->has_stack_limit)
        VECTOR_PUSH(arena, sentences, stack_sentence(arena, set));
    if (set->goal == GOAL_SECRET && path_verdict(set) == PATHS_PASS)
        VECTOR_PUSH(arena, sentences,
                    arena_format(arena,
                                 "No leak on %s: no branch, address, division or library call "
                                 "depends on the secret%s.",
                                 set->target, assuming_text(arena, set)));
    if (set->goal == GOAL_SECRET && path_verdict(set) == PATHS_UNDECIDED)
        VECTOR_PUSH(
            arena, sentences,
            "Undecided: a leak was neither shown nor ruled out, for the reasons that follow.");
    if ((set->goal == GOAL_WORST || set->goal == GOAL_BEST) && set->paths.count &&
        set->paths.items[0].status > PATH_ERROR) {
        VECTOR_PUSH(arena, sentences, "No path came to its end, so there is no answer.");
    } else if ((set->goal == GOAL_WORST || set->goal == GOAL_BEST) && set->paths.count) {
        VECTOR_PUSH(arena, sentences, extreme_sentence(arena, set));
        if (is_proved(set) && !is_extreme(set))
            VECTOR_PUSH(arena, sentences, bound_sentence(arena, set));
    }
    if (set->ceiling)
        add_ceiling(arena, set, &sentences);
    return sentences;
}
