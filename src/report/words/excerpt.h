/* The source that a page shows of one function. */
#ifndef IRCOST_REPORT_WORDS_EXCERPT_H
#define IRCOST_REPORT_WORDS_EXCERPT_H

#include "format/json.h"
#include "format/source_text.h"
#include "summary/lines.h"

/* Adds the lines around those of the table, and writes all in its order, as the members
 * "files": [path] and "lines": [[place in "files", number, text]]. */
void json_put_excerpt(struct json *json, struct line_table *table, struct source_shelf *shelf);

#endif
