/* Reads a command's options from its table, and writes its help from the same table. */
#ifndef IRCOST_CLI_SHELL_OPTIONS_H
#define IRCOST_CLI_SHELL_OPTIONS_H

#include "cli/shell/cli.h"

/* An option, with the address of the field that receives its value. */
struct bound_option {
    struct cli_option option;
    void *field;
};

struct option_set {
    VECTOR(struct bound_option) options; /* the command's own, then the shared ones */
    unsigned format_choice;
    bool help;
};

void options_bind(struct cli *cli, void *settings, struct option_set *set);
/* Fills the settings and `cli`. It stops at --help. */
enum exit_status options_parse(struct cli *cli, struct option_set *set, char **arguments);

void help_write_command(struct text *out, const struct command *command,
                        const struct option_set *set);
void help_write_overview(struct text *out, const struct command *const *commands);

/* The manual page, in roff: its opening, a section for each command, and its end. */
void manual_begin(struct text *out);
void manual_add_command(struct text *out, const struct command *command,
                        const struct option_set *set);
void manual_end(struct text *out);

#endif
