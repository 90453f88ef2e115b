/* The public functions that replay a test. */
#include "explore/interpreter.h"
#include "paths/klee.h"

struct replaying {
    ircost_interpreter *interpreter;
    const char *ktest; /* or NULL */
    const ircost_input *inputs;
    size_t count;
    ircost_runs **out;
    ircost_error *error;
};

static ircost_status feed_inputs(const struct replaying *work, struct arena *arena,
                                 struct feed *feed)
{
    struct path_input *inputs = ARENA_ARRAY(arena, struct path_input, work->count);
    for (size_t at = 0; at < work->count; at++) {
        const ircost_input *given = &work->inputs[at];
        if (!given->name || (given->length && !given->bytes) || given->length > UINT32_MAX)
            return fail_with(work->error, IRCOST_BAD_ARGUMENT,
                             "inputs[%zu] has no name, no bytes, or 4 GiB of them", at);
        inputs[at] = (struct path_input){given->name, given->bytes, (uint32_t)given->length};
    }
    *feed = (struct feed){.input_count = (uint32_t)work->count, .inputs = inputs};
    return IRCOST_OK;
}

/* The replayer goes on looking at the last command line, which is as a rule the same. */
static void keep_arguments(const struct replayer *replayer, struct feed *feed)
{
    const struct feed *last = &replayer->last_feed;
    if (has_command_line(feed, last->arguments, last->argument_count)) {
        feed->arguments = last->arguments;
        return;
    }
    struct arena *arena = replayer->machine->arena;
    const char **kept = ARENA_ARRAY(arena, const char *, feed->argument_count);
    for (uint32_t at = 0; at < feed->argument_count; at++)
        kept[at] = arena_copy_string(arena, feed->arguments[at]);
    feed->arguments = kept;
}

static ircost_status replay_test(void *context)
{
    const struct replaying *work = context;
    const struct stage *stage = &work->interpreter->stage;
    struct arena *scratch = arena_new_child(stage->arena);
    struct klee_test test = {.name = "", .file = work->ktest};
    struct feed feed;
    TRY(work->ktest ? klee_read_test(scratch, &test, &feed, work->error)
                    : feed_inputs(work, scratch, &feed));
    keep_arguments(stage->replayer, &feed);
    feed.has_environment = !work->interpreter->request.from_klee;
    struct path path;
    bool is_foreign = false;
    TRY(klee_replay(stage->replayer, scratch, &test, &feed, &path, &is_foreign, work->error));
    TRY(publish_runs(&(struct path_set){.paths = {&path, 1, 1}}, work->out, work->error));
    arena_free(scratch);
    return IRCOST_OK;
}

ircost_status ircost_replay(ircost_interpreter *interpreter, const ircost_input *inputs,
                            size_t count, ircost_runs **out, ircost_error *error)
{
    BEGIN_WITH_OUT(interpreter && (inputs || !count));
    return on_stage(interpreter, replay_test,
                    &(struct replaying){interpreter, NULL, inputs, count, out, error}, error);
}

ircost_status ircost_replay_ktest(ircost_interpreter *interpreter, const char *path,
                                  ircost_runs **out, ircost_error *error)
{
    BEGIN_WITH_OUT(interpreter && path);
    return on_stage(interpreter, replay_test,
                    &(struct replaying){interpreter, path, NULL, 0, out, error}, error);
}
