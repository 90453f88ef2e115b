/* Shrink-wrapping: the back end moves the prologue past the paths that need no frame. */
#ifndef IRCOST_MODEL_OVERHEAD_FRAME_SHRINK_WRAP_H
#define IRCOST_MODEL_OVERHEAD_FRAME_SHRINK_WRAP_H

#include "model/overhead/allocation/allocation.h"

/* For each block, whether it can follow the prologue. An exit among the others has no epilogue.
 * `at_entry`: the frame is for more than calls. `saves`: it holds integer registers. */
const bool *find_framed_blocks(const struct lowering *lowering, const struct liveness *liveness,
                               bool at_entry, bool saves);

/* The return that the entry leads to without a frame, and that others reach with one; or IR_NONE.
 */
uint32_t find_shared_exit(const struct lowering *lowering, const struct liveness *liveness,
                          const struct allocation *allocation);

#endif
