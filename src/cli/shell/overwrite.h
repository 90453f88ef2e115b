/* Which files may be replaced. Every file is written through output.h, which asks here first, so a
 * command need only say what it writes (`struct command`) and what it reads besides its operands.
 *
 * Never replaced: a file that the command reads; one that looks like source, a compilation database
 * or the record of a run; IR, unless a tool wrote it and IR replaces it; a target, except by
 * `calibrate` while it is unedited. */
#ifndef IRCOST_CLI_SHELL_OVERWRITE_H
#define IRCOST_CLI_SHELL_OVERWRITE_H

#include "cli/shell/cli.h"

/* Once the command line is read, and before any worker starts. */
enum exit_status cli_watch_output(struct cli *cli);
/* Wrong usage if -o names this file, which is to be read; "-" is standard input, and NULL none. The
 * output is then not written, even if it was a worker that found out. */
enum exit_status cli_protect_input(struct cli *cli, const char *input);
/* Whether -o names a file that holds something, so that it is worth finding out what is read. */
bool cli_replaces_output(const struct cli *cli);

/* Wrong usage if `path` exists and may not be replaced. */
enum exit_status cli_check_overwrite(struct cli *cli, const char *path);

/* Ends a target's text with a checksum, by which it is later known to be unedited. */
void seal_target(struct text *target);

/* Whether the name ends in a dot and one of the words in `extensions`, in either case. */
bool has_extension(const char *path, const char *extensions);

#endif
