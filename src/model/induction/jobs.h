/* Charges a stepping instruction for the steps and sums that were given to it. */
#ifndef IRCOST_MODEL_INDUCTION_JOBS_H
#define IRCOST_MODEL_INDUCTION_JOBS_H

#include "model/induction/rewriter.h"

void settle_recurrence(struct rewriter *rewriter, uint32_t place);

#endif
