#include "paths/replay.h"

#include "interpret/machine/record.h"
#include "interpret/value/algebra.h"
#include "run/profile.h"

#include "interpret/machine/library/library.h"
#include "support/strings.h"
#include <string.h>

enum { CHECKPOINT_STEPS = 2000 }; /* the fewest that are worth one */

/* What a program does before its first input is the same on every path, and is run only once. */
struct checkpoint {
    uint32_t argument_count; /* of its command line */
    const char *const *arguments;
    const struct state *state;
    struct timeline *timeline;
    struct places places;
    uint32_t block_count;
    struct stretch *blocks;
    struct text output;
};

struct replayer *replayer_new(struct machine *machine)
{
    struct replayer *replayer = ARENA_NEW(machine->arena, struct replayer);
    replayer->machine = machine;
    replayer->recording.output.arena = machine->arena;
    return replayer;
}

/* Leaves the block's count at zero for the next replay. */
static struct stretch take_runs(struct machine *machine, uint32_t block)
{
    struct stretch stretch = {block, 0, machine->runs.items[block]};
    machine->runs.items[block] = 0;
    return stretch;
}

/* A block counts when it is entered, so the run of it that each frame stopped in becomes a shorter
 * one. Deep recursion stops at the same few places, which are merged. */
static void take_stretches(struct replayer *replayer, struct arena *arena,
                           const struct state *state, bool at_block_start, struct path *path)
{
    struct machine *machine = replayer->machine;
    struct recording *recording = &replayer->recording;
    struct arena *scratch = machine->terms.scratch;
    struct map stops = {0};
    VECTOR(struct stretch) stretches = {0};
    for (uint32_t depth = 0; depth < state->frames.count; depth++) {
        struct site site = frame_site(&state->frames.items[depth]);
        uint32_t block = site.routine->first_block + site.routine->function->insns[site.insn].block;
        if (state->frames.items[depth].unseen || !machine->runs.items[block])
            continue; /* or the entry's arguments could not be made */
        machine->runs.items[block]--;
        if (at_block_start && depth + 1 == state->frames.count)
            continue;
        uint32_t *stop = map_slot(scratch, &stops, (uint64_t)block << 32 | site.insn);
        if (*stop == MAP_ABSENT) {
            *stop = stretches.count;
            VECTOR_PUSH(scratch, stretches, (struct stretch){block, site.insn + 1, 0});
        }
        stretches.items[*stop].count++;
    }
    for (uint32_t index = 0; index < recording->blocks.count; index++)
        if (machine->runs.items[recording->blocks.items[index]])
            VECTOR_PUSH(scratch, stretches, take_runs(machine, recording->blocks.items[index]));
    for (uint32_t index = 0; index < state->parts.count; index++)
        VECTOR_PUSH(scratch, stretches, state->parts.items[index]);
    struct stretch *kept = ARENA_ARRAY(arena, struct stretch, stretches.count);
    if (stretches.count)
        memcpy(kept, stretches.items, stretches.count * sizeof *kept);
    path->stretches = kept;
    path->stretch_count = stretches.count;
}

static enum path_status status_of(enum ending ending)
{
    switch (ending) {
    case ENDING_EXIT:
    case ENDING_SILENT:
        return PATH_COMPLETED;
    case ENDING_FAULT:
    case ENDING_BAD_ACCESS:
        return PATH_ERROR;
    case ENDING_MISMATCH:
    case ENDING_EXCLUDED:
        return PATH_DIVERGED;
    default:
        return PATH_TRUNCATED;
    }
}

static void describe_path(struct replayer *replayer, struct arena *arena, const struct state *state,
                          struct path *path)
{
    struct machine *machine = replayer->machine;
    const struct text *output = &replayer->recording.output;
    path->status = status_of(replayer->ending);
    path->reason =
        path->status == PATH_COMPLETED ? NULL : arena_copy_string(arena, machine->reason);
    path->end = site_place(arena, program_site(state));
    path->has_result = machine->result.width != 0;
    if (path->has_result)
        path->result =
            (int64_t)resize(&machine->terms, machine->result, WORD_BITS, machine->result.width > 1)
                .bits;
    path->library_bytes = state->library_bytes;
    path->stack = replayer->recording.timeline->books.stack;
    path->route = state->route;
    path->output = output->length ? arena_copy_text(arena, output->chars, output->length) : NULL;
    path->output_length = output->length;
    bool at_block_start = state->steps > machine->step_limit;
    take_stretches(replayer, arena, state, at_block_start, path);
    path->cost = profile_cost(machine->program, path);
    add_timed(&path->cost, replayer->recording.timeline);
}

bool has_command_line(const struct feed *feed, const char *const *arguments, uint32_t count)
{
    if (feed->argument_count != count)
        return false;
    for (uint32_t index = 0; index < count; index++)
        if (strcmp(feed->arguments[index], arguments[index]) != 0)
            return false;
    return true;
}

static bool can_resume(const struct replayer *replayer, const struct feed *feed)
{
    const struct checkpoint *checkpoint = replayer->checkpoint;
    return checkpoint && !replayer->recording.keeps_sequence && !feed->checks_shifts &&
           !(feed->steps && feed->steps < checkpoint->state->steps) &&
           has_command_line(feed, checkpoint->arguments, checkpoint->argument_count);
}

static struct state *resume(struct replayer *replayer)
{
    const struct checkpoint *checkpoint = replayer->checkpoint;
    struct machine *machine = replayer->machine;
    struct recording *recording = &replayer->recording;
    timeline_copy(recording->timeline, checkpoint->timeline);
    recording->places = checkpoint->places;
    text_add_bytes(&recording->output, text_string(&checkpoint->output), checkpoint->output.length);
    for (uint32_t index = 0; index < checkpoint->block_count; index++) {
        VECTOR_PUSH(machine->arena, recording->blocks, checkpoint->blocks[index].block);
        machine->runs.items[checkpoint->blocks[index].block] += checkpoint->blocks[index].count;
    }
    return state_copy(machine, checkpoint->state);
}

/* Returns the state where it stopped. */
static struct state *record(struct replayer *replayer, const struct feed *feed)
{
    struct machine *machine = replayer->machine;
    struct recording *recording = &replayer->recording;
    struct forking *forking = machine->forking;
    timeline_copy(recording->timeline, NULL);
    recording->places = (struct places){.heap_bytes = 0};
    recording->blocks.count = recording->sequence.count = recording->output.length = 0;
    recording->steps_at_input = 0;
    recording->missed_input = false;
    struct state *state =
        can_resume(replayer, feed) ? resume(replayer) : state_copy(machine, &machine->initial);
    machine->forking = NULL;
    machine->feed = feed;
    machine->recording = recording;
    replayer->ending = machine_run(machine, state);
    if (state->steps && state->frames.count && state->steps <= machine->step_limit)
        write_records(machine, top_frame(state)->at, true);
    machine->forking = forking;
    machine->feed = NULL;
    machine->recording = NULL;
    return state;
}

/* A limit just short of the last replay's first input stops at the start of that block. */
static void take_checkpoint(struct replayer *replayer, const struct feed *last_feed)
{
    struct machine *machine = replayer->machine;
    const struct recording *recording = &replayer->recording;
    struct checkpoint *checkpoint = ARENA_NEW(machine->arena, struct checkpoint);
    struct feed shortened = *last_feed;
    shortened.steps = recording->steps_at_input - 1;
    checkpoint->argument_count = last_feed->argument_count;
    checkpoint->arguments = last_feed->arguments;
    checkpoint->state = record(replayer, &shortened);
    checkpoint->timeline =
        timeline_new(machine->arena, recording->timeline->timed, (struct timeline_options){0});
    timeline_copy(checkpoint->timeline, recording->timeline);
    checkpoint->places = recording->places;
    checkpoint->output.arena = machine->arena;
    text_add_bytes(&checkpoint->output, text_string(&recording->output), recording->output.length);
    checkpoint->block_count = recording->blocks.count;
    checkpoint->blocks = ARENA_ARRAY(machine->arena, struct stretch, recording->blocks.count);
    for (uint32_t index = 0; index < recording->blocks.count; index++)
        checkpoint->blocks[index] = take_runs(machine, recording->blocks.items[index]);
    replayer->checkpoint = checkpoint;
}

ircost_status replay(struct replayer *replayer, const struct feed *feed, struct path *path,
                     ircost_error *error)
{
    return replay_in(replayer, replayer->machine->arena, feed, path, error);
}

ircost_status replay_in(struct replayer *replayer, struct arena *arena, const struct feed *feed,
                        struct path *path, ircost_error *error)
{
    struct machine *machine = replayer->machine;
    const struct routine *entry = NULL;
    TRY(program_routine(machine->program, machine->startup.items[machine->startup.count - 1],
                        &entry, error));
    if (!replayer->recording.timeline)
        replayer->recording.timeline =
            timeline_new(machine->arena, timed_program_of(machine->program, entry),
                         (struct timeline_options){0});
    if (!replayer->checkpoint && !replayer->recording.keeps_sequence &&
        replayer->recording.steps_at_input >= CHECKPOINT_STEPS)
        take_checkpoint(replayer, &replayer->last_feed);
    struct state *state = record(replayer, feed);
    replayer->last_feed = (struct feed){.argument_count = feed->argument_count,
                                        .arguments = feed->arguments,
                                        .checks_shifts = feed->checks_shifts,
                                        .has_environment = feed->has_environment};
    replayer->inputs_used = state->input_count;
    path->feed = feed;
    path->inputs = feed->inputs;
    path->input_count = feed->input_count;
    describe_path(replayer, arena, state, path);
    state_free(machine, state);
    if (replayer->ending == ENDING_FAILED)
        return fail_with(error, machine->failure.status, "%s", machine->failure.message);
    return IRCOST_OK;
}

void list_libraries(const struct machine *machine, struct path_set *set)
{
    for (uint32_t global = 0; global < machine->module->globals.count; global++) {
        const char *name = machine->module->globals.items[global].name;
        if (machine->called[global] && !has_prefix(name, KLEE_PREFIX))
            VECTOR_PUSH(machine->arena, set->libraries, name);
    }
}
