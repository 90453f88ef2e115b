/* What a forecast's marks and assumptions mean. */
#ifndef IRCOST_REPORT_WORDS_FORECAST_H
#define IRCOST_REPORT_WORDS_FORECAST_H

#include "forecast/forecast.h"

/* What the loop does, to follow "it". */
const char *mark_meaning(enum loop_mark mark);
/* What the figure does, to follow "it". */
const char *assumption_meaning(struct arena *arena, enum assumption assumption, uint64_t elements);
/* Each level of loops without counts multiplies the cycles of a call, so past three they are no
 * estimate. They are in thousandths, and `elements` is the count that was assumed. */
bool call_only_ranks(int64_t cycles, uint32_t assumptions, uint64_t elements);

#endif
