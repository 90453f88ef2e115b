/* From the flags of `ircost paths` to a plan for each input. */
#ifndef IRCOST_CLI_OPTIONS_ENTRY_PLAN_H
#define IRCOST_CLI_OPTIONS_ENTRY_PLAN_H

#include "cli/options/run_options.h"
#include "paths/plan.h"

struct entry_flags {
    word_list buffers, strings, fixed, ranges; /* each is NAME=VALUE */
    word_list symbolic;                        /* names */
    word_list words;                           /* of the command line */
};

enum exit_status plan_entry(struct session *session, const struct entry_flags *flags,
                            struct entry_plans *plans);

#endif
