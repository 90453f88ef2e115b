/* The causes of cycles, in words and on pages. */
#ifndef IRCOST_REPORT_WORDS_CAUSE_H
#define IRCOST_REPORT_WORDS_CAUSE_H

#include "format/json.h"
#include "timing/breakdown.h"

/* Such as "mispredicted branches". */
const char *cause_text(enum cause cause);

/* The member "causes": [{"name", "text"}]. */
void html_put_causes(struct json *json);
/* The member "spent": [cycles], in that order. */
void html_put_spent(struct json *json, const struct spent *spent);

#endif
