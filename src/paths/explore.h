/* Finding a program's paths: all of them, the costliest, the cheapest, or two that betray a
 * secret. */
#ifndef IRCOST_PATHS_EXPLORE_H
#define IRCOST_PATHS_EXPLORE_H

#include "paths/fuzz/fuzzer.h"
#include "paths/secret.h"

enum { DEFAULT_MAX_SECONDS = 60, DEFAULT_SOLVER_MILLISECONDS = 10000, DEFAULT_PATIENCE = 5 };
enum { DEFAULT_MAX_PATHS = 100000, DEFAULT_MAX_VALUES = 256 };

static inline uint64_t as_milliseconds(uint64_t seconds)
{
    return MIN(seconds, UINT32_MAX) * 1000;
}

struct search_progress {
    uint64_t milliseconds, paths, waiting;
    int64_t record; /* the worst or best case so far; -1 if there is none */
};

struct search {
    plan_list plans;
    uint32_t seed_count; /* for the worst case */
    struct seed *seeds;
    uint32_t secret_count;
    const char *const *secrets;
    bool *secrets_seen;       /* set for each that some input was named */
    struct back_end back_end; /* if there are secrets */
    bool initial_globals;     /* see struct forking */
    bool leaves_signals;      /* see struct solver_limits */
    uint64_t milliseconds, solver_milliseconds;
    uint64_t paths;
    uint64_t patience; /* milliseconds that may pass without a better worst or best case */
    uint64_t values;   /* see struct forking */
    void *context;
    /* Called now and then. It returns false to stop the search, as for Ctrl-C. */
    bool (*report)(void *context, const struct search_progress *progress);
};

/* Adds to the set, whose goal and metric say what to look for. Whatever stops it, the set has what
 * was found so far, and its cuts say what was left out. */
ircost_status explore(struct replayer *replayer, const struct search *search, struct path_set *set,
                      ircost_error *error);

#endif
