/* Running a program on known inputs, to find what that path costs. */
#ifndef IRCOST_PATHS_REPLAY_H
#define IRCOST_PATHS_REPLAY_H

#include "interpret/machine/machine.h"

enum { DEFAULT_MAX_STEPS = 100000000, DEFAULT_MAX_DEPTH = 100000, DEFAULT_MAX_MIB = 1024 };

/* Cells are numbered in 32 bits, which bounds the memory. */
static inline struct run_limits run_limits_of(uint64_t steps, uint64_t depth, uint64_t mebibytes)
{
    return (struct run_limits){MIN(steps, UINT64_C(1) << 52), depth, MIN(mebibytes, 1 << 16) << 20};
}

struct checkpoint;

struct replayer {
    struct machine *machine;
    struct recording recording;
    enum ending ending;                  /* of the last replay */
    uint32_t inputs_used;                /* by it */
    struct feed last_feed;               /* without its inputs */
    const struct checkpoint *checkpoint; /* or NULL */
};

struct replayer *replayer_new(struct machine *machine);

/* Fills in all of the path but its id. It keeps the feed. It fails only if a function
 * cannot be read or has no target. */
ircost_status replay(struct replayer *replayer, const struct feed *feed, struct path *path,
                     ircost_error *error);

/* The same, where nothing outside the arena keeps the feed or a part of the path. */
ircost_status replay_in(struct replayer *replayer, struct arena *arena, const struct feed *feed,
                        struct path *path, ircost_error *error);

bool has_command_line(const struct feed *feed, const char *const *arguments, uint32_t count);

/* Lists the library functions that any run so far has called. */
void list_libraries(const struct machine *machine, struct path_set *set);

#endif
