/* Why one path costs more than another: the branch where they part, and where the cycles go. */
#ifndef IRCOST_PATHS_PARTING_H
#define IRCOST_PATHS_PARTING_H

#include "paths/replay.h"
#include "timing/trace.h"

/* Replays both of its paths, and fills in the rest but for `lines`. */
ircost_status find_parting(struct replayer *replayer, struct comparison *comparison,
                           ircost_error *error);

/* The same for the costliest path that ended and the cheapest that completed, of a ranked set. It
 * leaves *contrast alone if they cost the same. */
ircost_status find_contrast(struct replayer *replayer, const struct path_set *set,
                            const struct comparison **contrast, ircost_error *error);

/* Replays the first few of the paths, and as many more as take a second or so. */
ircost_status trace_paths(struct replayer *replayer, path_list paths, trace_list *traces,
                          ircost_error *error);

#endif
