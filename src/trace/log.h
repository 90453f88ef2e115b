/* The events of paths that fork.
 *
 * A core's state takes over 100 KiB, which is too much for each of an executor's states, and a
 * symbolic value is known only at the path's end. So a path is a log, in pieces that it shares with
 * the paths that it forked from, and one player goes through it when it is read. A piece may keep
 * the player's state at its end, so that no reading need go further back. Unless symbols are yet to
 * be resolved there, all that came before is then let go.
 *
 * These functions guard their own allocations, and a failure leaves every path as it was. */
#ifndef IRCOST_TRACE_LOG_H
#define IRCOST_TRACE_LOG_H

#include "trace/entry.h"

struct piece;

/* Start with the first four. */
struct log {
    struct arena *arena;
    const struct script *script;
    struct map callees; /* for the players */
    void (*forget)(void *symbol);
    struct player *player;      /* or NULL */
    const struct piece *played; /* where that stands, with all guesses taken; or NULL */
    uint32_t played_words;
    struct arena *unborn;         /* of a player that is being made or filled; else NULL */
    VECTOR(struct piece *) route; /* of the reading at hand, backwards */
};

/* A path is its last piece, or NULL while it is empty. */
struct piece *log_share(struct piece *path);
void log_release(struct log *log, struct piece *path);

ircost_status log_add(struct log *log, struct piece **path, const struct entry *entry,
                      ircost_error *error);
/* The same for an event, and as a rule quicker. */
ircost_status log_event(struct log *log, struct piece **path, const struct trace_event *event,
                        const ircost_value *values, ircost_error *error);
ircost_status log_read(struct log *log, struct piece *path, struct resolving resolving,
                       ircost_timing *timing, ircost_error *error);

#endif
