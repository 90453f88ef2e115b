/* Runs a program that build.h made, and times its events as they come. The program shares this
 * process's standard streams, environment and working folder. */
#ifndef IRCOST_NATIVE_RUN_H
#define IRCOST_NATIVE_RUN_H

#include "support/text.h"
#include "timing/timeline.h"

struct native_request {
    int executable;
    word_list arguments; /* from argv[0] on */
    int output;          /* the descriptor that is the program's standard output */
    /* One for each processor, all of the one module. */
    struct timed_program *const *programs;
    uint32_t program_count;
    struct timeline_options options; /* without `callees` */
    /* Asked several times a second, with the IR instructions so far. A reason ends the run. */
    const char *(*must_stop)(void *context, uint64_t steps);
    void *context;
};

struct native_timing {
    struct books books;            /* of all threads and processes */
    VECTOR(int64_t) thread_cycles; /* the longest first */
};

struct native_result {
    struct native_timing *timings; /* for each program */
    int status, signal;            /* it exited with the first, or else was ended by the second */
    struct site crash;     /* near where that signal came; without a routine if it is not known */
    const char *stopped;   /* what must_stop() said; else NULL */
    uint32_t lost_threads; /* past the limit, and so not timed */
    uint32_t unfinished_processes; /* children that outlived it, and were timed only so far */
    uint64_t lost_words;           /* of events that the program overwrote */
};

ircost_status native_run(struct arena *arena, const struct native_request *request,
                         struct native_result *result, ircost_error *error);

#endif
