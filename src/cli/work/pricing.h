/* Prices a module's functions one at a time, so that memory holds one analysis, and of a module
 * that is read lazily one body. */
#ifndef IRCOST_CLI_WORK_PRICING_H
#define IRCOST_CLI_WORK_PRICING_H

#include "cli/input/input.h"
#include "cli/shell/filter.h"
#include "image/collect.h"
#include "summary/priced.h"

struct pricing {
    uint32_t target; /* among those that the command line names; else 0 */
    const struct function_filter *filter;
    bool with_text;
    void (*visit)(void *context, const struct priced_function *function);
    void *context;
    uint64_t assumed_elements;        /* for forecasts; 0 to make none */
    struct symbol_collector *symbols; /* gets each function, and callees that are filtered out */
};

/* Leaves out functions for which no code is emitted. It warns of a target that fits badly and of
 * instructions without a price. *priced lives in `arena`. */
enum exit_status price_module(struct arena *arena, const struct open_module *module,
                              const struct pricing *pricing, struct priced_module *priced);

#endif
