/* Paths as the public sees them. */
#include "explore/interpreter.h"

#include "trace/player.h"

_Static_assert((int)PATH_COMPLETED == IRCOST_COMPLETED && (int)PATH_ERROR == IRCOST_FAULTED &&
                   (int)PATH_TRUNCATED == IRCOST_TRUNCATED && (int)PATH_DIVERGED == IRCOST_DIVERGED,
               "a path's status is handed on as it is");

struct owned_runs {
    ircost_runs shown;
    struct arena *arena;
};

static const char *copy_unless_null(struct arena *arena, const char *string)
{
    return string ? arena_copy_string(arena, string) : NULL;
}

static const ircost_run *public_run(struct arena *arena, const struct path *path)
{
    ircost_timing *timing = ARENA_NEW(arena, ircost_timing);
    *timing = public_timing(&path->cost, &path->stack);
    timing->stack_unknown = copy_unless_null(arena, timing->stack_unknown);
    ircost_input *inputs = ARENA_ARRAY(arena, ircost_input, path->input_count);
    for (uint32_t at = 0; at < path->input_count; at++) {
        const struct path_input *input = &path->inputs[at];
        inputs[at] = (ircost_input){arena_copy_string(arena, input->name),
                                    arena_copy_text(arena, (const char *)input->bytes, input->size),
                                    input->size};
    }
    ircost_run *run = ARENA_NEW(arena, ircost_run);
    *run = (ircost_run){.timing = timing,
                        .ending = path->status,
                        .has_result = path->has_result,
                        .result = path->result,
                        .reason = copy_unless_null(arena, path->reason),
                        .function = copy_unless_null(arena, path->end.function),
                        .file = copy_unless_null(arena, path->end.file),
                        .line = path->end.line,
                        .output = arena_copy_text(arena, path->output, path->output_length),
                        .output_length = path->output_length,
                        .inputs = inputs,
                        .input_count = path->input_count};
    return run;
}

static const char *const *public_notes(struct arena *arena, note_list first, note_list second)
{
    const char **sentences =
        ARENA_ARRAY(arena, const char *, (size_t)first.count + second.count + 1);
    for (uint32_t at = 0; at < first.count + second.count; at++)
        sentences[at] = arena_copy_string(
            arena, at < first.count ? first.items[at].what : second.items[at - first.count].what);
    return sentences;
}

struct publishing {
    struct arena *arena;
    const struct path_set *set;
    struct owned_runs *made;
};

static ircost_status publish(void *context)
{
    struct publishing *work = context;
    struct arena *arena = work->arena;
    const struct path_set *set = work->set;
    const ircost_run **runs = ARENA_ARRAY(arena, const ircost_run *, set->paths.count);
    for (uint32_t at = 0; at < set->paths.count; at++)
        runs[at] = public_run(arena, &set->paths.items[at]);
    bool is_proof = set->goal != GOAL_ALL && is_proved(set);
    work->made = ARENA_NEW(arena, struct owned_runs);
    work->made->arena = arena;
    work->made->shown =
        (ircost_runs){.count = set->paths.count,
                      .runs = runs,
                      .exhaustive = set->origin == FROM_EXPLORING && is_exhaustive(set),
                      .proved = is_proof,
                      .bound = is_proof ? set->bound : 0,
                      .doubts = public_notes(arena, set->cuts, set->doubts),
                      .assumptions = public_notes(arena, set->assumptions, (note_list){0})};
    return IRCOST_OK;
}

ircost_status publish_runs(const struct path_set *set, ircost_runs **out, ircost_error *error)
{
    struct publishing work = {.set = set};
    TRY(in_new_arena(&work.arena, publish, &work, error));
    *out = &work.made->shown;
    return IRCOST_OK;
}

void ircost_runs_free(ircost_runs *runs)
{
    if (runs)
        arena_free(((struct owned_runs *)runs)->arena);
}
