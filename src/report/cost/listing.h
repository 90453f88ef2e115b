/* One function for a terminal: its blocks, instructions, overheads and loops. */
#ifndef IRCOST_REPORT_COST_LISTING_H
#define IRCOST_REPORT_COST_LISTING_H

#include "summary/priced.h"

void cost_listing_write(struct text *out, const char *file, const struct priced_function *function,
                        enum cost_detail detail, uint32_t width);
/* The last lines of that, for a function of a module that has been priced whole. */
void cost_listing_end(struct text *out, const struct priced_module *module, uint32_t index,
                      uint32_t width);

#endif
