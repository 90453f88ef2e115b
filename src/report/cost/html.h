/* The page of `cost`. Each module has a block, with its entry of the JSON report. A block for each
 * of its functions follows, which the page parses only when it shows that function. The types of
 * all are in page/report.js. */
#ifndef IRCOST_REPORT_COST_HTML_H
#define IRCOST_REPORT_COST_HTML_H

#include "report/cost/json.h"

/* The blocks of a module's functions. Start with {.text.arena = arena}. */
struct function_blocks {
    struct text text;
    word_list symbols;
};

void cost_html_function(struct function_blocks *blocks, const struct priced_function *function,
                        struct source_shelf *shelf);
/* `column` is the place of its target among those that were asked for. */
void cost_html_module(struct text *out, const struct priced_module *module, uint32_t column,
                      const struct function_entries *entries, const struct function_blocks *blocks);
/* `failures` is the JSON report's array of errors. */
void cost_html_end(struct text *out, const char *failures, uint64_t assumed_elements);

#endif
