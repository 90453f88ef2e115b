/* The most that code takes on a serial core, for a static analysis: no run that the engine times
 * takes longer. They bound the real core as far as the model has foreseen its code. Times are in
 * thousandths of a cycle. */
#ifndef IRCOST_TIMING_SERIAL_WORST_H
#define IRCOST_TIMING_SERIAL_WORST_H

#include "timing/serial/serial.h"

/* One run of a block, with its switch's longest way and its library routines on no bytes; without
 * its edge and its callees that have bodies. The program's target is_serial(). */
int64_t serial_block_worst(struct timed_program *timed, const struct routine *routine,
                           uint32_t block);
/* What it adds to leave that block for this successor. */
int64_t serial_edge_worst(struct timed_program *timed, const struct routine *routine,
                          uint32_t block, uint32_t successor);
/* What a library routine adds for so many bytes; -1 if the target does not describe it. */
int64_t serial_extent_worst(const struct timed_program *timed,
                            const struct library_routine *routine, uint64_t bytes);

#endif
