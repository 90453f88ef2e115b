/* Hosts that meet IRCOST_NO_MEMORY by making the call again on the same handles. */
#ifndef IRCOST_TESTS_PERSISTENT_H
#define IRCOST_TESTS_PERSISTENT_H

#include <ircost/ircost.h>

/* Each adds a digest of its answers to *digest, and releases all that it takes. It returns how many
 * calls it made again, and aborts on any other failure. */
typedef unsigned persistent_host(const ircost_target *target, int64_t *digest);

persistent_host ask_of_targets, describe_and_change, time_traces, interpret;

#endif
