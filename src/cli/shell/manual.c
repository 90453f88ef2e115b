/* The manual page, from the same tables as --help, so that the two cannot drift apart. */
#include "cli/shell/options.h"

static void add_roff(struct text *out, const char *text)
{
    for (bool line_start = true; *text; line_start = *text++ == '\n') {
        if (line_start && (*text == '.' || *text == '\''))
            text_add(out, "\\&");
        if (*text == '\n' && line_start)
            text_add(out, ".PP\n");
        else if (*text == '\\' || *text == '-' || *text == '\'')
            text_add(out, *text == '\\' ? "\\e" : *text == '-' ? "\\-" : "\\(aq");
        else
            text_add_bytes(out, text, 1);
    }
}

void manual_begin(struct text *out)
{
    text_format(out, ".TH IRCOST 1 \"\" \"ircost %s\"\n", IRCOST_VERSION_STRING);
    text_add(out,
             ".SH NAME\nircost \\- what LLVM IR costs on a processor, in cycles and bytes\n"
             ".SH SYNOPSIS\n.B ircost\n.I COMMAND\n[\\fIOPTIONS\\fR] ...\n"
             ".SH DESCRIPTION\n"
             "ircost predicts what\n.B llc \\-O2\nmakes of LLVM IR, without running it.\n"
             "The target is the one that\n.B \\-\\-cpu\nor\n.B \\-\\-target\\-file\nnames;\n"
             "else each function's own processor and features;\nelse the baseline of the triple.\n"
             "Results go to standard output and warnings to standard error.\n"
             "The file name\n.B \\-\nis standard input.\n"
             ".PP\nA FILE is LLVM IR or bitcode, C or C++, a folder of .ll and .bc files,\n"
             "or a compile_commands.json.\n"
             ".SH COMMANDS\n");
}

static void add_option(struct text *out, const struct cli_option *option)
{
    text_add(out, ".TP\n\\fB");
    if (option->letter)
        text_format(out, "\\-%c, ", option->letter);
    text_add(out, "\\-\\-");
    add_roff(out, option->name);
    text_add(out, option->value ? " \\fI" : "");
    add_roff(out, option->value ? option->value : "");
    text_add(out, "\\fR\n");
    add_roff(out, option->help);
    text_add(out, "\n");
}

void manual_add_command(struct text *out, const struct command *command,
                        const struct option_set *set)
{
    text_format(out, ".SS ircost %s ", command->name);
    add_roff(out, command->operands);
    add_roff(out, command->shared & TAKES_SOURCE ? " [-- COMPILER FLAGS]" : "");
    text_add(out, "\n");
    add_roff(out, command->summary);
    if (command->description) {
        text_add(out, "\n.PP\n");
        add_roff(out, command->description);
    }
    text_add(out, "\n");
    for (uint32_t i = 0; i < set->options.count; i++)
        if (set->options.items[i].field != &set->help)
            add_option(out, &set->options.items[i].option);
    text_add(out, ".PP\nExample:\n.RS\n.EX\n");
    add_roff(out, command->example);
    text_add(out, "\n.EE\n.RE\n");
}

void manual_end(struct text *out)
{
    text_add(out,
             ".SH ENVIRONMENT\n"
             ".TP\n.B IRCOST_TARGET_PATH\nFolders of target files, with colons between them.\n"
             ".TP\n.B XDG_DATA_HOME\nIts folder ircost/targets holds calibrated targets.\n"
             ".TP\n.BR IRCOST_COUNTS \", \" IRCOST_LABEL\n"
             "Where an instrumented program writes its counts, and under what name.\n"
             ".TP\n.B IRCOST_CLANG\nThe compiler for C and C++ input.\n"
             ".TP\n.B NO_COLOR\nIf set, no colour is used.\n"
             ".TP\n.B COLUMNS\nThe width of text reports; otherwise that of the terminal, or 100.\n"
             ".SH EXIT STATUS\n"
             ".TP\n.B 0\nDone.\n.TP\n.B 1\nBad input, or a failure.\n.TP\n.B 2\nWrong usage.\n"
             ".TP\n.B 3\nA budget or a check that the user set was exceeded.\n"
             ".TP\n.B 4\nSuch a check could not be decided.\n"
             ".SH SEE ALSO\n.BR llc (1),\n.BR llvm\\-mca (1)\n");
}
