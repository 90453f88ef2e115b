/* Flags come in this order, so that later ones win: ircost's defaults, a database's, the user's
 * after "--", and the target's. */
#include "cli/compile.h"

#include "cli/tools.h"
#include "support/strings.h"
#include "target/architecture.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OLDEST_CLANG = 11 };

static const char newlib_headers[] = "/usr/include/newlib";

static bool names_processor(const char *flag)
{
    return has_prefix(flag, "-march=") || has_prefix(flag, "-mcpu=") || has_prefix(flag, "-mtune=");
}

static void add_target(struct arena *arena, word_list *command, const struct target *target,
                       bool with_cpu)
{
    const struct target_identity *identity = &target->identity;
    add_words(arena, command, arena_format(arena, "--target=%s", identity->triple), NULL);
    const char *family = architecture_fact(arena, identity->triple, "family", "");
    bool is_x86 = strcmp(family, "x86_64") == 0 || strcmp(family, "i686") == 0;
    if (with_cpu && *identity->cpu)
        add_words(arena, command,
                  arena_format(arena, "-m%s=%s", is_x86 ? "arch" : "cpu", identity->cpu), NULL);
    for (const char *feature = identity->features; *feature;) {
        size_t length = strcspn(feature, ",");
        add_words(arena, command, "-Xclang", "-target-feature", "-Xclang",
                  arena_copy_text(arena, feature, length), NULL);
        feature += length + (feature[length] != '\0');
    }
    /* Bare metal has no C library unless the user names one, so offer the usual one last. */
    if (!strstr(identity->triple, "linux") && access(newlib_headers, F_OK) == 0)
        add_words(arena, command, "-idirafter", newlib_headers, NULL);
}

struct compilation {
    struct cli *cli;
    struct arena *arena;
    const struct input_file *input;
    const struct target *target;
    const char *clang;
};

static word_list command_for(const struct compilation *compilation, bool with_cpu)
{
    struct arena *arena = compilation->arena;
    const struct input_file *input = compilation->input;
    word_list command = {0};
    add_words(arena, &command, compilation->clang, "-gline-tables-only", "-fno-discard-value-names",
              NULL);
    /* Of a header, clang would otherwise make a precompiled one. */
    const char *suffix = strrchr(input->path, '.');
    if (suffix && suffix[1] == 'h')
        add_words(arena, &command, suffix[2] ? "-xc++" : "-xc", NULL);
    /* A database's entry without -O is really built without optimization. */
    if (input->directory)
        add_words(arena, &command, "-working-directory", input->directory, NULL);
    else
        add_words(arena, &command, "-O2", NULL);
    for (uint32_t i = 0; i < input->flags.count; i++)
        if (!compilation->target || !names_processor(input->flags.items[i]))
            add_words(arena, &command, input->flags.items[i], NULL);
    for (uint32_t i = 0; i < compilation->cli->compiler_flags.count; i++)
        add_words(arena, &command, compilation->cli->compiler_flags.items[i], NULL);
    if (compilation->target)
        add_target(arena, &command, compilation->target, with_cpu);
    /* A name that begins with one of these would be read as a flag, or as a file of flags. */
    const char *path =
        arena_format(arena, "%s%s", strchr("-@", *input->path) ? "./" : "", input->path);
    add_words(arena, &command, "-fno-lto", "-fno-color-diagnostics", "-emit-llvm", "-c", "-o", "-",
              path, NULL);
    return command;
}

static bool refused_cpu(const struct compilation *compilation, const struct process_result *result)
{
    if (!compilation->target || !result->status || !*compilation->target->identity.cpu)
        return false;
    const char *said = text_string(&result->messages);
    const char *name =
        strstr(said, arena_format(compilation->arena, "%s'", compilation->target->identity.cpu));
    return name && name < said + strcspn(said, "\n");
}

enum exit_status compile_source(struct cli *cli, const struct input_file *input,
                                const struct target *target, struct text *bitcode)
{
    struct compilation compilation = {cli, bitcode->arena, input, target, getenv("IRCOST_CLANG")};
    /* A newer clang than our LLVM would write bitcode that cannot be read. */
    if (!compilation.clang || !*compilation.clang)
        compilation.clang =
            find_llvm_tool(bitcode->arena, "clang", llvm_major_version(), OLDEST_CLANG);
    if (!compilation.clang)
        return cli_fail(cli,
                        "%s: a source needs clang, and PATH has none; install clang-%u, or "
                        "set IRCOST_CLANG to one",
                        input->name, llvm_major_version());
    struct process_result result = {0};
    ircost_error error;
    ircost_status status =
        run_tool(bitcode->arena, command_for(&compilation, true), NULL, &result, &error);
    if (refused_cpu(&compilation, &result)) {
        cli_warn(cli, "clang does not know the processor %s, so it optimizes for its default one",
                 target->identity.cpu);
        status = run_tool(bitcode->arena, command_for(&compilation, false), NULL, &result, &error);
    }
    if (status == IRCOST_OK) {
        *bitcode = result.output;
        return EXIT_DONE;
    }
    if (!result.messages.length)
        return cli_fail(cli, "%s: %s", input->name, error.message);
    return cli_fail(cli, "%s: clang cannot compile it%s%s:\n%.*s", input->name,
                    target ? " for " : "", target ? target->name : "",
                    (int)result.messages.length - 1, result.messages.chars);
}
