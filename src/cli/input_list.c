/* What an operand stands for. */
#include "cli/compile.h"
#include "cli/stored_json.h"
#include "support/strings.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STREAM_CHUNK_BYTES = 64 << 10, STREAM_MAX_BYTES = 255 << 20 };

bool is_source_path(const char *path)
{
    static const char *const suffixes[] = {".c", ".cc", ".cpp", ".cxx", ".c++",
                                           ".C", ".i",  ".ii",  ".h",   ".hpp"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (has_suffix(path, suffixes[i]))
            return true;
    return false;
}

static enum exit_status read_folder(struct cli *cli, const char *path, word_list *children)
{
    DIR *folder = opendir(path);
    if (!folder)
        return cli_fail(cli, "%s: %s", path, strerror(errno));
    const char *slash = has_suffix(path, "/") ? "" : "/";
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;)
        if (entry->d_name[0] != '.')
            VECTOR_PUSH(cli->arena, *children,
                        arena_format(cli->arena, "%s%s%s", path, slash, entry->d_name));
    closedir(folder);
    if (children->count)
        qsort((void *)children->items, children->count, sizeof *children->items, compare_strings);
    return EXIT_DONE;
}

/* Links to folders are not followed, so the walk ends. */
static enum exit_status add_modules_under(struct cli *cli, const char *path, input_list *inputs)
{
    word_list children = {0};
    enum exit_status status = read_folder(cli, path, &children);
    for (uint32_t i = 0; i < children.count; i++) {
        const char *child = children.items[i];
        struct stat file;
        if (lstat(child, &file) == 0 && S_ISDIR(file.st_mode))
            status = worse_status(status, add_modules_under(cli, child, inputs));
        else if ((has_suffix(child, ".ll") || has_suffix(child, ".bc")) &&
                 (stat(child, &file) != 0 || S_ISREG(file.st_mode)))
            VECTOR_PUSH(cli->arena, *inputs, (struct input_file){.path = child, .name = child});
    }
    return status;
}

static enum exit_status add_folder(struct cli *cli, const char *path, input_list *inputs)
{
    uint32_t before = inputs->count;
    CLI_TRY(add_modules_under(cli, path, inputs));
    if (inputs->count > before)
        return EXIT_DONE;
    return cli_fail(cli,
                    "%s: the folder holds no .ll or .bc file; for C and C++, name the sources "
                    "or a compile_commands.json",
                    path);
}

static enum exit_status read_stream(struct cli *cli, struct input_file *input, int descriptor)
{
    char buffer[STREAM_CHUNK_BYTES];
    for (ssize_t got = -1; got;) {
        got = read(descriptor, buffer, sizeof buffer);
        if (got < 0 && errno != EINTR)
            return cli_fail(cli, "%s: %s", input->name, strerror(errno));
        text_add_bytes(&input->held, buffer, got < 0 ? 0 : (size_t)got);
        if (input->held.length > STREAM_MAX_BYTES)
            return cli_fail(cli, "%s: the input is past the size limit for a pipe, %d bytes",
                            input->name, STREAM_MAX_BYTES);
    }
    return EXIT_DONE;
}

/* Not by way of /dev/stdin, which cannot be opened where standard input is a socket. */
static enum exit_status hold_bytes(struct cli *cli, struct input_file *input)
{
    if (strcmp(input->path, "-") == 0)
        return read_stream(cli, input, STDIN_FILENO);
    int descriptor = open(input->path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return cli_fail(cli, "%s: %s", input->name, strerror(errno));
    enum exit_status status = read_stream(cli, input, descriptor);
    close(descriptor);
    return status;
}

enum exit_status cli_list_inputs(struct cli *cli, const char *operand, input_list *inputs)
{
    bool is_input = strcmp(operand, "-") == 0;
    struct stat file = {0};
    if (!is_input && stat(operand, &file) != 0) {
        /* Reading it will say what is wrong, and so list it among a report's errors. */
        VECTOR_PUSH(cli->arena, *inputs, (struct input_file){.path = operand, .name = operand});
        return EXIT_DONE;
    }
    if (S_ISDIR(file.st_mode))
        return add_folder(cli, operand, inputs);
    if (is_json_path(operand))
        return read_compile_commands(cli, operand, inputs);
    struct input_file input = {.path = operand,
                               .name = is_input ? "<stdin>" : operand,
                               .is_source = is_source_path(operand),
                               .held.arena = cli->arena};
    if (!S_ISREG(file.st_mode) && !input.is_source)
        CLI_TRY(hold_bytes(cli, &input));
    VECTOR_PUSH(cli->arena, *inputs, input);
    return EXIT_DONE;
}
