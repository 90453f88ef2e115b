/* The passes that charge what belongs to no instruction, in the order that they run. */
#ifndef IRCOST_MODEL_OVERHEAD_OVERHEADS_H
#define IRCOST_MODEL_OVERHEAD_OVERHEADS_H

#include "model/overhead/allocation/allocation.h"
#include "model/overhead/demand.h"
#include "model/overhead/liveness.h"

/* Charges what calls and returns pass on the stack, and lists what they pass in registers. */
struct transfers charge_arguments(struct lowering *lowering, const struct liveness *liveness);
/* Clearing the upper halves of vector registers. */
void count_wide_vector_exits(struct lowering *lowering);
/* Copies for phis and two-address operations. */
void charge_copies(struct lowering *lowering, const struct liveness *liveness);
/* Marks the values that are spilled, and returns the bytes of the frame that they take. */
uint64_t charge_spills(struct lowering *lowering, struct liveness *liveness);
/* Moves into and out of the registers that calls and returns use. */
void charge_transfers(struct lowering *lowering, const struct liveness *liveness,
                      const struct transfers *transfers, const struct allocation *allocation);
/* The longer forms that some registers need. */
void charge_encodings(struct lowering *lowering, const struct liveness *liveness,
                      const struct transfers *transfers, const struct allocation *allocation);
/* Charges nothing: it finds each block's `traffic_time`. */
void time_register_traffic(struct lowering *lowering, const struct liveness *liveness);
/* For scalarized vectors: moves, long forms and spills, whose bytes of the frame it returns. It
 * adds their registers to the peaks, so it comes after charge_spills(). */
uint64_t charge_lane_registers(struct lowering *lowering, struct liveness *liveness);
/* `demands` has one for each bank. */
void charge_frame(struct lowering *lowering, const struct liveness *liveness,
                  const struct demand *demands, const struct allocation *allocation,
                  uint64_t spill_bytes);
/* The first comes before the cover, and notes what attributes need of the frame. */
void prepare_attributes(struct lowering *lowering);
void charge_attributes(struct lowering *lowering, const struct liveness *liveness,
                       uint64_t spill_bytes);
/* These two charge nothing. The first finds the frame's size, and marks the calls. */
void measure_stack(struct lowering *lowering, const struct demand *demands);
void measure_rodata(struct lowering *lowering);
void charge_common_tails(struct lowering *lowering);
/* Jumps, long branches, duplicated tails and padding. */
void charge_layout(struct lowering *lowering);

#endif
