/* What `klee`, `paths` and `counts` share: a module as a program, and the report of its paths. */
#ifndef IRCOST_CLI_OPTIONS_RUN_OPTIONS_H
#define IRCOST_CLI_OPTIONS_RUN_OPTIONS_H

#include "cli/options/externals.h"
#include "native/counts.h"
#include "paths/replay.h"

/* A command's settings begin with these. */
struct run_settings {
    unsigned metric; /* enum metric; METRICS until it is given */
    uint64_t top;
    const char *closely;
    word_list compared;
    const char *entry;
    word_list stubs;
    uint64_t max_steps, max_depth, max_memory;
};

#define RUN_DEFAULTS                 \
    {.metric = METRICS,              \
     .top = 100,                     \
     .max_steps = DEFAULT_MAX_STEPS, \
     .max_depth = DEFAULT_MAX_DEPTH, \
     .max_memory = DEFAULT_MAX_MIB}

#define RUN_OPTION(name, kind, field, value, help) \
    {name, kind, offsetof(struct run_settings, field), value, help, 0}

#define PATH_REPORT_OPTIONS                                                          \
    RUN_OPTION("by", OPTION_CHOICE, metric, "cycles|latency|throughput|insns|steps", \
               "the cost to rank by (default: cycles)"),                             \
        RUN_OPTION("top", OPTION_NUMBER, top, "N",                                   \
                   "list the first N, with their hottest lines (default: 100)"),     \
        RUN_OPTION("path", OPTION_TEXT, closely, "ID",                               \
                   "show one of them, by function and by line"),                     \
        RUN_OPTION("compare", OPTION_PAIR, compared, "A B",                          \
                   "show where two part, and the lines that differ")

#define INTERPRETER_OPTIONS                                                                       \
    RUN_OPTION("entry", OPTION_TEXT, entry, "NAME", "the function to start in (default: main)"),  \
        RUN_OPTION("stub", OPTION_LIST, stubs, STUB_SYNTAX, STUB_HELP),                           \
        RUN_OPTION("max-steps", OPTION_NUMBER, max_steps, "N",                                    \
                   "IR instructions on one path (default: 100000000)"),                           \
        RUN_OPTION("max-depth", OPTION_NUMBER, max_depth, "N", "nested calls (default: 100000)"), \
        RUN_OPTION("max-memory", OPTION_NUMBER, max_memory, "MIB", "memory (default: 1024)")

#define PATH_FORMATS (FORMAT_BIT(JSON) | FORMAT_BIT(CSV) | FORMAT_BIT(HTML) | FORMAT_BIT(CALLGRIND))

struct session {
    struct cli *cli;
    const struct run_settings *settings;
    struct open_module module;
    struct path_set set;
    struct replayer *replayer; /* once it is started */
    const struct ir_function *entry;
    bool reported; /* a failure to load a function has had its message */
};

/* The files are linked. On success, end it with cli_close_module(&session->module). */
enum exit_status open_session(struct session *session, word_list files, bool from_klee);
/* Makes the interpreter. `entry` serves unless --entry is given, and may be NULL. */
enum exit_status start_session(struct session *session, const char *entry);
/* As cli_check(), for what runs or prices the program. */
enum exit_status check_session(struct session *session, ircost_status status,
                               const ircost_error *error);
/* Ranks the set and writes it. */
enum exit_status report_session(struct session *session);

/* The counters of a module that is not instrumented. */
enum exit_status lay_out_counts(const struct open_module *module, struct counts_layout *layout);

#endif
