/* A core, with all else that a path's events change: its objects, its sums, and the record that is
 * being filled. It allocates under the caller's guard. */
#ifndef IRCOST_TRACE_PLAYER_H
#define IRCOST_TRACE_PLAYER_H

#include "timing/timeline.h"
#include "trace/objects.h"
#include "trace/script.h"

struct progress {
    struct path_cost cost;          /* up to the last event that settled */
    const struct trace_event *open; /* the last event, if it did not; else NULL */
    bool has_left;                  /* the block at hand is a return that leaves no record */
    uint64_t guessed;
    uint64_t record[RECORD_MAX_WORDS];
};

struct player {
    struct arena *arena; /* its own, which holds it too */
    struct timeline *timeline;
    struct objects objects;
    struct progress progress;
};

/* The arena becomes its own. `callees` leads from the origin of each function to its global. */
struct player *player_new(struct arena *arena, struct timed_program *timed,
                          const struct map *callees);
/* Makes `to` go on from where `from` is, or start afresh if that is NULL. */
void player_copy(struct player *to, const struct player *from);
void play_event(struct player *player, const struct trace_event *event, const ircost_value *values);
/* Times what has run of an open segment too, after which the player cannot go on. */
ircost_timing player_timing(struct player *player);

/* `cost` has the cycles. */
ircost_timing public_timing(const struct path_cost *cost, const struct stack_peak *stack);

#endif
