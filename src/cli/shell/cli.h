/* The command-line framework. A command is one file, cli/command/NAME.c, that defines
 * `const struct command command_NAME`; the build lists them. The framework parses the options,
 * answers --help, and runs the command under a guard on cli->arena.
 *
 * Results are built in a `struct text` and leave through cli_print() or cli_write_output(), which
 * check the write. Messages leave through cli_fail() and its kin, which keep users' text inert. */
#ifndef IRCOST_CLI_SHELL_CLI_H
#define IRCOST_CLI_SHELL_CLI_H

#include "format/terminal.h"
#include "support/text.h"

#include <stdbool.h>

enum exit_status {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_EXCEEDED = 3,  /* a budget or a check that the user set is proven to fail */
    EXIT_UNDECIDED = 4, /* such a check could not be decided; the report says what would */
};

/* Returns from the enclosing function unless the call gives EXIT_DONE. */
#define CLI_TRY(call)                     \
    do {                                  \
        enum exit_status tried_ = (call); \
        if (tried_ != EXIT_DONE)          \
            return tried_;                \
    } while (0)

/* Of two outcomes, the one to exit with. A failure outranks an exceeded budget, which outranks
 * an undecided one. */
enum exit_status worse_status(enum exit_status a, enum exit_status b);

enum format {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_CSV,
    FORMAT_HTML,
    FORMAT_MARKDOWN,
    FORMAT_CALLGRIND,
    FORMAT_FOLDED,
    FORMAT_REMARKS,
    FORMAT_COUNT
};
#define FORMAT_BIT(name) (1U << FORMAT_##name)

/* The comment gives the type of the field that receives the value. */
enum option_kind {
    OPTION_FLAG,      /* bool */
    OPTION_TEXT,      /* const char * */
    OPTION_NUMBER,    /* uint64_t */
    OPTION_CHOICE,    /* unsigned: the word's place in `value`, which reads "speed|size" */
    OPTION_LIST,      /* word_list: one word each time the option is given */
    OPTION_ARGUMENTS, /* word_list: likewise, and a word may be empty */
    OPTION_WORDS,     /* word_list: as a list, but split at commas */
    OPTION_PAIR,      /* word_list: two words, as two arguments or as "A,B" */
};

struct cli_option {
    const char *name; /* without the dashes; NULL ends a table */
    enum option_kind kind;
    size_t offset;     /* of its field in the command's settings */
    const char *value; /* how help names the value, such as "FILE"; NULL for a flag */
    const char *help;
    char letter; /* the short form, or 0 */
};

/* Options that several commands share. Their values are in struct cli. */
enum shared_option {
    TAKES_TARGET = 1 << 0,  /* --cpu or --target-file, once */
    TAKES_TARGETS = 1 << 1, /* any number of them */
    TAKES_OUTPUT = 1 << 2,  /* -o */
    TAKES_JOBS = 1 << 3,    /* -j */
    TAKES_SOURCE = 1 << 4,  /* reads modules, so also C and C++, with compiler flags after -- */
};

/* What goes to -o, which decides what it may replace; see overwrite.h. */
enum writes { WRITES_REPORT, WRITES_MODULE, WRITES_TARGET };

#define ANY_NUMBER UINT32_MAX

struct cli;

struct command {
    const char *name;
    const char *summary;     /* one line, in lower case, without a full stop */
    const char *operands;    /* as the usage line shows them: "FILE... -o OUT" */
    const char *description; /* paragraphs, which help wraps; may be NULL */
    const char *example;     /* whole command lines */
    uint32_t least_operands, most_operands;
    unsigned shared;  /* enum shared_option */
    unsigned formats; /* FORMAT_BIT()s besides text; 0 if there is no --format */
    enum writes writes;
    const struct cli_option *options;
    size_t settings_size;
    const void *defaults; /* the settings before any option; NULL for zeros */
    enum exit_status (*run)(struct cli *cli, const void *settings);
};

struct chooser;
struct watched_output;

struct cli {
    struct arena *arena;
    const struct command *command;
    word_list operands;
    word_list cpus, target_files;
    word_list compiler_flags;
    word_list build_targets;        /* whose entries of a compilation database count; all if none */
    bool compiles_without_target;   /* a named target then only prices a source */
    const char *output;             /* NULL or "-" for standard output */
    struct watched_output *watched; /* see overwrite.h */
    enum format format;
    uint64_t jobs;                 /* at least 1 */
    struct chooser *chooser;       /* see choice.h */
    struct cli_assembly *assembly; /* see input/assembler.h */
    bool llvm_prepared;
};

/* Runs one command line and returns its exit status. */
enum exit_status cli_main(int count, char **arguments);

/* Each writes one message to standard error. The first two return EXIT_FAILED and EXIT_USAGE. */
PRINTF_LIKE(2, 3) enum exit_status cli_fail(struct cli *cli, const char *format, ...);
PRINTF_LIKE(2, 3) enum exit_status cli_usage(struct cli *cli, const char *format, ...);
/* EXIT_DONE for IRCOST_OK; otherwise it reports the error. */
enum exit_status cli_check(struct cli *cli, ircost_status status, const ircost_error *error);
PRINTF_LIKE(2, 3) void cli_warn(struct cli *cli, const char *format, ...);
PRINTF_LIKE(2, 3) void cli_note(struct cli *cli, const char *format, ...);
/* Appends a message that is to be shown later. `kind` is "error: ", "warning: " or "". */
PRINTF_LIKE(3, 4) void format_message(struct text *out, const char *kind, const char *format, ...);

/* To standard output. */
enum exit_status cli_print(struct cli *cli, const struct text *text);
/* To `path`, whole or not at all; to standard output if that is NULL or "-". */
enum exit_status cli_write_output(struct cli *cli, const char *path, const void *bytes,
                                  size_t length);
/* Where the report goes. */
struct terminal cli_terminal(const struct cli *cli);
/* With its parents. One that exists is no failure. */
enum exit_status cli_make_folder(struct cli *cli, const char *folder);

#endif
