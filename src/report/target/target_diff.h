/* Writes where two targets differ. */
#ifndef IRCOST_REPORT_TARGET_TARGET_DIFF_H
#define IRCOST_REPORT_TARGET_TARGET_DIFF_H

#include "compare/targets.h"
#include "support/text.h"

void target_diff_write_text(struct text *out, const struct target_diff *diff, uint32_t width);
void target_diff_write_json(struct text *out, const struct target_diff *diff);

#endif
