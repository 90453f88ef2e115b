/* Decisions and their grounds, as text, as JSON and as LLVM's optimization remarks. */
#ifndef IRCOST_REPORT_ADVICE_FINDINGS_H
#define IRCOST_REPORT_ADVICE_FINDINGS_H

#include "decide/plan/plan.h"

void findings_write_text(struct text *out, const finding_list *findings, uint32_t width);
/* One line that counts the changes that each decision made. */
void findings_write_summary(struct text *out, const finding_list *findings);
void findings_write_json(struct text *out, const char *file, const finding_list *findings);
void findings_write_remarks(struct text *out, const finding_list *findings);

#endif
