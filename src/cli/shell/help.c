/* The text of --help, from the commands' own tables. */
#include "cli/shell/options.h"
#include "format/paragraph.h"

#include <string.h>

enum { PAGE_WIDTH = 80, HELP_COLUMN = 26, SUMMARY_COLUMN = 14 };

/* From a line that is filled up to `column`. Line breaks are kept. */
static void add_lines(struct text *out, const char *lines, uint32_t column)
{
    for (const char *line = lines; *line;) {
        size_t length = strcspn(line, "\n");
        text_format(out, "%*s", line > lines ? (int)column : 0, "");
        add_wrapped(out, arena_copy_text(out->arena, line, length), column, column, PAGE_WIDTH);
        text_add(out, "\n");
        line += length + (line[length] != '\0');
    }
}

static void add_option(struct text *out, const struct cli_option *option)
{
    uint32_t start = out->length;
    if (option->letter)
        text_format(out, "  -%c, --%s", option->letter, option->name);
    else
        text_format(out, "  --%s", option->name);
    if (option->value)
        text_format(out, " %s", option->value);
    int gap = HELP_COLUMN - (int)(out->length - start);
    text_format(out, "%s%*s", gap < 2 ? "\n" : "", gap < 2 ? HELP_COLUMN : gap, "");
    add_lines(out, option->help, HELP_COLUMN);
}

void help_write_command(struct text *out, const struct command *command,
                        const struct option_set *set)
{
    text_format(out, "ircost %s: %s\n\n", command->name, command->summary);
    paragraph(out, PAGE_WIDTH, "Usage: ircost %s [OPTIONS] %s%s", command->name, command->operands,
              command->shared & TAKES_SOURCE ? " [-- COMPILER FLAGS]" : "");
    text_add(out, "\n");
    if (command->description) {
        add_lines(out, command->description, 0);
        text_add(out, "\n");
    }
    text_add(out, "Options:\n");
    for (uint32_t i = 0; i < set->options.count; i++)
        add_option(out, &set->options.items[i].option);
    text_add(out, "\nExample:\n");
    for (const char *line = command->example; *line;) {
        size_t length = strcspn(line, "\n");
        text_format(out, "  %.*s\n", (int)length, line);
        line += length + (line[length] != '\0');
    }
}

/* Each job's chief command comes first. */
static const struct {
    const char *title, *commands[3];
} jobs[] = {
    {"What does this code cost?", {"cost", "query", "annotate"}},
    {"How long does it run?", {"run", "instrument", "counts"}},
    {"Is a change within budget?", {"diff"}},
    {"What is the worst input?", {"paths", "klee"}},
    {"What would be cheaper?", {"advise", "optimize"}},
    {"Which processors are known, and how well?", {"targets", "calibrate", "audit"}},
};

static void add_summary(struct text *out, const struct command *const *commands, const char *name)
{
    while (strcmp((*commands)->name, name) != 0)
        commands++;
    text_format(out, "  %-*s", SUMMARY_COLUMN - 2, name);
    add_lines(out, (*commands)->summary, SUMMARY_COLUMN);
}

void help_write_overview(struct text *out, const struct command *const *commands)
{
    text_add(out, "ircost: what LLVM IR costs on a processor, in cycles and bytes\n\n"
                  "Usage: ircost COMMAND [OPTIONS] ...\n");
    for (size_t job = 0; job < COUNT_OF(jobs); job++) {
        text_format(out, "\n%s\n", jobs[job].title);
        for (size_t i = 0; i < COUNT_OF(jobs->commands) && jobs[job].commands[i]; i++)
            add_summary(out, commands, jobs[job].commands[i]);
    }
    text_add(out, "\n'ircost COMMAND --help' describes one; 'ircost --version' shows the version.\n"
                  "Exit status: 0 done; 1 bad input or failure; 2 wrong usage; 3 a check failed;\n"
                  "4 a check could not be decided.\n"
                  "\nExample:\n  ircost cost program.c --cpu znver3,neoverse-n1\n");
}
