/* The reading end of runtime/run/channel.h. The program can write anywhere in that memory, so
 * nothing in it is trusted to be in range. */
#define _GNU_SOURCE /* for memfd_create() */

#include "native/run.h"

#include "native/crash.h"
#include "runtime/run/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { SHORTEST_PAUSE = 50000, LONGEST_PAUSE = 10000000 }; /* nanoseconds */
enum { CHUNKS_BETWEEN_QUESTIONS = 64, CANNOT_EXECUTE = 126 };

struct thread {
    struct arena *arena;         /* NULL while its ring is free */
    struct timeline **timelines; /* for each program */
    uint64_t emptied;
};

struct reader {
    struct arena *arena;
    const struct native_request *request;
    struct native_result *result;
    struct channel *channel;
    pid_t child;     /* 0 once it has ended */
    pid_t signalled; /* the child, once a signal has ended it; else -1 */
    struct map callees;
    struct thread threads[MOST_RINGS];
    uint64_t ended_steps; /* of threads that have ended */
    uint32_t open_at_end; /* threads of that process */
    ircost_error *error;
};

static void open_thread(struct reader *reader, struct thread *thread)
{
    const struct native_request *request = reader->request;
    const struct channel *channel = reader->channel;
    for (uint32_t at = reader->callees.count; at < MIN(channel->callee_count, MOST_CALLEES); at++)
        *map_slot(reader->arena, &reader->callees, channel->callees[at].address) =
            (uint32_t)channel->callees[at].global;
    *thread = (struct thread){.arena = arena_new_child(reader->arena)};
    thread->timelines = ARENA_ARRAY(thread->arena, struct timeline *, request->program_count);
    struct timeline_options options = request->options;
    options.callees = &reader->callees;
    for (uint32_t at = 0; at < request->program_count; at++)
        thread->timelines[at] = timeline_new(thread->arena, request->programs[at], options);
}

static ircost_status read_chunk(struct reader *reader, uint32_t ring)
{
    struct thread *thread = &reader->threads[ring];
    const uint64_t *chunk = reader->channel->chunks[ring][thread->emptied % RING_CHUNKS];
    for (uint32_t at = 0; at < reader->request->program_count; at++)
        TRY(timeline_run(thread->timelines[at], chunk + 1, CHUNK_WORDS - 1, reader->error));
    reader->channel->rings[ring].emptied = ++thread->emptied;
    return IRCOST_OK;
}

static uint64_t steps_of(const struct thread *thread)
{
    return thread->timelines[0]->steps_before;
}

static void close_thread(struct reader *reader, uint32_t ring)
{
    struct thread *thread = &reader->threads[ring];
    for (uint32_t at = 0; at < reader->request->program_count; at++) {
        struct native_timing *timing = &reader->result->timings[at];
        timeline_finish(thread->timelines[at]);
        books_add(&timing->books, &thread->timelines[at]->books);
        VECTOR_PUSH(reader->arena, timing->thread_cycles, timeline_clock(thread->timelines[at]));
    }
    reader->result->lost_words += thread->timelines[0]->lost_words;
    reader->ended_steps += steps_of(thread);
    arena_free(thread->arena);
    thread->arena = NULL;
    reader->channel->rings[ring].state = RING_FREE;
}

static bool is_gone(const struct ring *ring)
{
    return ring->process > 0 && kill(ring->process, 0) != 0 && errno == ESRCH;
}

/* Reads what one thread has filled, and all the rest if it has ended. Adds to *chunks. */
static ircost_status read_ring(struct reader *reader, uint32_t number, bool looks, uint32_t *chunks)
{
    const struct ring *ring = &reader->channel->rings[number];
    struct thread *thread = &reader->threads[number];
    uint32_t state = ring->state;
    if (state != RING_OPEN && state != RING_CLOSED)
        return IRCOST_OK;
    if (!thread->arena)
        open_thread(reader, thread);
    bool has_ended = state == RING_CLOSED || (looks && is_gone(ring));
    reader->result->unfinished_processes += !has_ended && !reader->child;
    has_ended |= !reader->child;
    uint64_t waiting = MIN(ring->filled - thread->emptied + has_ended, (uint64_t)RING_CHUNKS);
    for (*chunks += (uint32_t)waiting; waiting; waiting--)
        TRY(read_chunk(reader, number));
    /* Of several threads, any may be the one that failed. */
    if (state == RING_OPEN && ring->process == reader->signalled) {
        const uint64_t *chunk =
            reader->channel->chunks[number][(thread->emptied - 1) % RING_CHUNKS];
        reader->result->crash = reader->open_at_end++ ? (struct site){0}
                                                      : crash_site(reader->request->programs[0],
                                                                   chunk + 1, CHUNK_WORDS - 1);
    }
    if (has_ended)
        close_thread(reader, number);
    return IRCOST_OK;
}

static void wait_for_child(struct reader *reader, int options)
{
    int status = 0;
    pid_t ended;
    do
        ended = waitpid(reader->child, &status, options);
    while (ended < 0 && errno == EINTR);
    if (!ended)
        return;
    reader->signalled = WIFSIGNALED(status) ? reader->child : -1;
    reader->child = 0;
    reader->result->status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    reader->result->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

static void end_child(struct reader *reader)
{
    if (reader->child) {
        (void)kill(reader->child, SIGKILL);
        wait_for_child(reader, 0);
    }
}

static void look_around(struct reader *reader)
{
    const struct native_request *request = reader->request;
    uint64_t steps = reader->ended_steps;
    for (uint32_t ring = 0; ring < MOST_RINGS; ring++)
        steps += reader->threads[ring].arena ? steps_of(&reader->threads[ring]) : 0;
    wait_for_child(reader, WNOHANG);
    if (reader->child && request->must_stop)
        reader->result->stopped = request->must_stop(request->context, steps);
    if (reader->result->stopped)
        end_child(reader);
}

static int longest_first(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a < b) - (a > b);
}

static ircost_status read_events(void *context)
{
    struct reader *reader = context;
    struct timespec pause = {.tv_nsec = SHORTEST_PAUSE};
    for (uint32_t chunks = 0, before = 0, idle = 0; reader->child; before = chunks) {
        bool looks = idle || chunks >= CHUNKS_BETWEEN_QUESTIONS;
        if (looks) {
            look_around(reader);
            chunks = before = 0;
        }
        for (uint32_t ring = 0; ring < MIN(reader->channel->ring_count, MOST_RINGS); ring++)
            TRY(read_ring(reader, ring, looks, &chunks));
        idle = chunks == before;
        if (idle && reader->child)
            (void)nanosleep(&pause, NULL);
        pause.tv_nsec = idle ? MIN(pause.tv_nsec * 2, LONGEST_PAUSE) : SHORTEST_PAUSE;
    }
    if (!reader->channel->started && !reader->result->stopped)
        return fail_with(reader->error, IRCOST_IO, "the program did not start");
    reader->result->lost_threads = reader->channel->lost_threads;
    for (uint32_t at = 0; at < reader->request->program_count; at++) {
        struct native_timing *timing = &reader->result->timings[at];
        if (timing->thread_cycles.count)
            qsort(timing->thread_cycles.items, timing->thread_cycles.count, sizeof(int64_t),
                  longest_first);
    }
    return IRCOST_OK;
}

static ircost_status start_child(struct reader *reader, int memory)
{
    const struct native_request *request = reader->request;
    word_list arguments = {0}, variables = {0};
    for (uint32_t at = 0; at < request->arguments.count; at++)
        VECTOR_PUSH(reader->arena, arguments, request->arguments.items[at]);
    VECTOR_PUSH(reader->arena, arguments, NULL);
    for (char **variable = environ; *variable; variable++)
        VECTOR_PUSH(reader->arena, variables, *variable);
    VECTOR_PUSH(reader->arena, variables,
                arena_format(reader->arena, CHANNEL_VARIABLE "%d", memory));
    VECTOR_PUSH(reader->arena, variables, NULL);
    pid_t child = fork();
    if (child < 0)
        return fail_for_system(reader->error, "cannot start the program", errno);
    if (!child) {
        (void)signal(SIGPIPE, SIG_DFL);
        (void)signal(SIGXFSZ, SIG_DFL);
        if (dup2(request->output, STDOUT_FILENO) >= 0 && fcntl(memory, F_SETFD, 0) == 0)
            (void)fexecve(request->executable, (char *const *)arguments.items,
                          (char *const *)variables.items);
        _exit(CANNOT_EXECUTE);
    }
    reader->child = child;
    return IRCOST_OK;
}

ircost_status native_run(struct arena *arena, const struct native_request *request,
                         struct native_result *result, ircost_error *error)
{
    struct reader *reader = ARENA_NEW(arena, struct reader);
    *reader = (struct reader){
        .arena = arena, .request = request, .result = result, .signalled = -1, .error = error};
    *result = (struct native_result){
        .timings = ARENA_ARRAY(arena, struct native_timing, request->program_count)};
    for (uint32_t at = 0; at < request->program_count; at++)
        books_init(&result->timings[at].books, arena, request->programs[at]);
    int memory = memfd_create("ircost", MFD_CLOEXEC);
    if (memory < 0)
        return fail_for_system(error, "cannot share memory with the program", errno);
    void *mapped =
        ftruncate(memory, sizeof(struct channel)) == 0
            ? mmap(NULL, sizeof(struct channel), PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0)
            : MAP_FAILED;
    ircost_status status =
        mapped == MAP_FAILED ? fail_for_system(error, "cannot share memory with the program", errno)
                             : start_child(reader, memory);
    (void)close(memory);
    reader->channel = mapped;
    if (status == IRCOST_OK) {
        status = arena_guard(arena, read_events, reader, error);
        end_child(reader);
        reader->channel->ended = true;
    }
    if (mapped != MAP_FAILED)
        (void)munmap(mapped, sizeof(struct channel));
    return status;
}
