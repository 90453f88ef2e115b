/* The figures that reports derive from costs, in thousandths as costs are. Both saturate. */
#ifndef IRCOST_FORMAT_NUMBER_H
#define IRCOST_FORMAT_NUMBER_H

#include "support/text.h"

/* To the nearest. */
int64_t round_to_integer(double value);
/* 100 * part / whole; 0 if `whole` is. */
int64_t percent_of(int64_t part, int64_t whole);
/* With 1 or 2 decimals. */
const char *rounded_text(struct arena *arena, int64_t thousandths, int decimals);

#endif
