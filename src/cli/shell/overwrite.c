#include "cli/shell/overwrite.h"

#include "cli/shell/output.h"
#include "support/map.h"
#include "support/strings.h"
#include "target/scanner.h"
#include "target/source_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define SEAL_OPENING "# 'ircost calibrate' replaces this file only while its checksum is "

enum { OPENING_BYTES = 4096 };

/* The file that -o names. It lies in memory that workers share. */
struct watched_output {
    dev_t device;
    ino_t inode;
    volatile bool is_read;
};

/* Names and extensions are lists of words. */
static const struct kept_kind {
    const char *what;
    enum writes replaced_by;
    const char *names, *extensions;
    const char *openings[12];
} kept_kinds[] = {
    {.what = "a target", .extensions = "family habits corrections timings catalogue"},
    {.what = "a target",
     .replaced_by = WRITES_TARGET,
     .extensions = "target",
     .openings = {"ircost-target", "# Made by 'ircost calibrate'"}},
    {.what = "LLVM IR",
     .replaced_by = WRITES_MODULE,
     .extensions = "ll bc",
     .openings = {"BC\xc0\xde", "\xde\xc0\x17\x0b", "; ModuleID"}},
    {.what = "a compilation database", .names = "compile_commands.json"},
    {.what = "the record of a run", .openings = {"IRCOUNTS", "STNUOCRI", "KTEST", "BOUT\n"}},
    {.what = "source",
     .names = "Makefile GNUmakefile CMakeLists.txt meson.build Kconfig",
     .extensions = "c h cc cp cpp cxx c++ hh hp hpp hxx h++ i ii inc inl ipp tpp tcc def cppm ccm "
                   "cxxm ixx m mm cu cuh cl hip ino s sx asm ld lds rsp rs zig swift go d f for "
                   "f90 f95 f03 jl adb ads mlir td l y py sh cmake mk toml",
     .openings = {"#!", "#include", "#if", "#define", "#pragma", "/*", "//"}},
};

static bool is_listed(const char *list, const char *name)
{
    for (struct word word; list && list_next(&list, &word);)
        if (word.length == strlen(name) && strncasecmp(word.chars, name, word.length) == 0)
            return true;
    return false;
}

bool has_extension(const char *path, const char *extensions)
{
    const char *dot = strrchr(base_name(path), '.');
    return dot && is_listed(extensions, dot + 1);
}

static bool is_named_as(const struct kept_kind *kind, const char *path)
{
    return is_listed(kind->names, base_name(path)) || has_extension(path, kind->extensions);
}

static bool opens_as(const struct kept_kind *kind, const char *text)
{
    text += byte_order_mark_length(text);
    text += strspn(text, " \t\r\n");
    for (const char *const *opening = kind->openings; *opening; opening++)
        if (has_prefix(text, *opening))
            return true;
    return false;
}

static const char *seal_of(struct arena *arena, const char *text, size_t length)
{
    return arena_format(arena, SEAL_OPENING "%016" PRIx64 ".\n", hash_bytes(text, length));
}

void seal_target(struct text *target)
{
    text_add(target, seal_of(target->arena, target->chars, target->length));
}

static bool is_sealed(struct arena *arena, const char *path)
{
    struct text text = {.arena = arena};
    if (text_read_file(&text, path, TARGET_FILE_LIMIT, NULL) != IRCOST_OK)
        return false;
    const char *seal = strstr(text.chars, SEAL_OPENING);
    return seal && strcmp(seal, seal_of(arena, text.chars, (size_t)(seal - text.chars))) == 0;
}

static enum exit_status check_kinds(struct cli *cli, const char *path, const char *opening)
{
    const char *resolved = resolved_path(cli->arena, path);
    for (const struct kept_kind *kind = kept_kinds; kind < kept_kinds + COUNT_OF(kept_kinds);
         kind++) {
        if (!is_named_as(kind, path) && !is_named_as(kind, resolved) && !opens_as(kind, opening))
            continue;
        if (kind->replaced_by == WRITES_REPORT || kind->replaced_by != cli->command->writes)
            return cli_usage(cli, "%s looks like %s, so it is not replaced; name another file",
                             path, kind->what);
        /* What LLVM prints begins with a comment. */
        if (kind->replaced_by == WRITES_MODULE && !opens_as(kind, opening) &&
            strstr(opening, "define "))
            return cli_usage(
                cli, "%s looks like IR written by hand, so it is not replaced; name another file",
                path);
        if (kind->replaced_by == WRITES_TARGET && !is_sealed(cli->arena, path))
            return cli_usage(cli,
                             "%s is not as this version of 'ircost calibrate' wrote it, and edits "
                             "would be lost; move it away, or choose another name",
                             path);
    }
    return EXIT_DONE;
}

static bool holds_something(const char *path, struct stat *file)
{
    return stat(path, file) == 0 && S_ISREG(file->st_mode) && file->st_size > 0;
}

static bool is_watched(const struct cli *cli, const struct stat *file)
{
    return cli->watched && cli->watched->device == file->st_dev &&
           cli->watched->inode == file->st_ino;
}

enum exit_status cli_check_overwrite(struct cli *cli, const char *path)
{
    struct stat file;
    if (!holds_something(path, &file))
        return EXIT_DONE;
    if (is_watched(cli, &file) && cli->watched->is_read)
        return EXIT_USAGE;
    char opening[OPENING_BYTES] = "";
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    /* Renaming would get round the protection of a file that its owner has made read-only. */
    bool usable = descriptor >= 0 && read(descriptor, opening, sizeof opening - 1) >= 0 &&
                  access(path, W_OK) == 0;
    int cause = errno;
    if (descriptor >= 0)
        close(descriptor);
    return usable ? check_kinds(cli, path, opening)
                  : cli_fail(cli, "cannot write %s: %s", path, strerror(cause));
}

static enum exit_status watch(struct cli *cli, const struct stat *file)
{
    int zeros = open("/dev/zero", O_RDWR | O_CLOEXEC);
    void *shared = mmap(NULL, sizeof *cli->watched, PROT_READ | PROT_WRITE, MAP_SHARED, zeros, 0);
    if (zeros >= 0)
        close(zeros);
    if (shared == MAP_FAILED)
        return cli_fail(cli, "cannot write %s: %s", cli->output, strerror(errno));
    cli->watched = shared;
    *cli->watched = (struct watched_output){.device = file->st_dev, .inode = file->st_ino};
    return EXIT_DONE;
}

enum exit_status cli_watch_output(struct cli *cli)
{
    struct stat file;
    if (!cli->output || strcmp(cli->output, "-") == 0 || !holds_something(cli->output, &file))
        return EXIT_DONE;
    CLI_TRY(watch(cli, &file));
    for (uint32_t i = 0; i < cli->operands.count; i++)
        CLI_TRY(cli_protect_input(cli, cli->operands.items[i]));
    for (uint32_t i = 0; i < cli->target_files.count; i++)
        CLI_TRY(cli_protect_input(cli, cli->target_files.items[i]));
    /* As in @flags.txt and -fprofile-use=profile. */
    for (uint32_t i = 0; i < cli->compiler_flags.count; i++) {
        const char *mark = strpbrk(cli->compiler_flags.items[i], "@=");
        CLI_TRY(cli_protect_input(cli, mark ? mark + 1 : NULL));
    }
    return is_standard_output(cli->output) ? EXIT_DONE : cli_check_overwrite(cli, cli->output);
}

bool cli_replaces_output(const struct cli *cli)
{
    return cli->watched != NULL;
}

enum exit_status cli_protect_input(struct cli *cli, const char *input)
{
    struct stat file;
    if (!cli->watched || !input ||
        (strcmp(input, "-") == 0 ? fstat(STDIN_FILENO, &file) : stat(input, &file)) != 0 ||
        !is_watched(cli, &file))
        return EXIT_DONE;
    if (cli->watched->is_read)
        return EXIT_USAGE;
    cli->watched->is_read = true;
    return cli_usage(cli, "-o %s would overwrite the input; name another file", cli->output);
}
