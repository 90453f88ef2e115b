#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool write_all(int descriptor, const void *bytes, size_t length)
{
    for (const char *next = bytes; length;) {
        ssize_t written = write(descriptor, next, length);
        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0)
            return false;
        next += written;
        length -= (size_t)written;
    }
    return true;
}

static enum exit_status fail_to_write(const struct output *output, int error)
{
    return cli_fail(output->cli, "cannot write %s: %s", output->name, strerror(error));
}

const char *resolved_path(struct arena *arena, const char *path)
{
    char *resolved = realpath(path, NULL);
    if (!resolved)
        return path;
    const char *copy = arena_copy_string(arena, resolved);
    free(resolved);
    return copy;
}

static mode_t new_file_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

enum exit_status output_open(struct cli *cli, const char *path, struct output *output)
{
    *output = (struct output){.cli = cli, .name = "standard output", .descriptor = STDOUT_FILENO};
    if (!path || strcmp(path, "-") == 0)
        return EXIT_DONE;
    output->name = path;
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        output->descriptor = open(path, O_WRONLY | O_CLOEXEC);
        return output->descriptor < 0 ? fail_to_write(output, errno) : EXIT_DONE;
    }
    /* Renaming over a symbolic link would replace the link, not the file that it names. */
    output->path = resolved_path(cli->arena, path);
    const char *slash = strrchr(output->path, '/');
    int folder_length = slash ? (int)(slash + 1 - output->path) : 0;
    char *temporary = arena_format(cli->arena, "%.*s.ircost-XXXXXX", folder_length, output->path);
    output->descriptor = mkstemp(temporary);
    if (output->descriptor < 0)
        return fail_to_write(output, errno);
    output->temporary = temporary;
    /* Some file systems have no modes, which is no reason to lose the output. */
    (void)fchmod(output->descriptor, exists ? old.st_mode & 0777 : new_file_mode());
    return EXIT_DONE;
}

void output_write(struct output *output, const void *bytes, size_t length)
{
    if (!output->error && !write_all(output->descriptor, bytes, length))
        output->error = errno;
}

void output_abandon(struct output *output)
{
    if (output->descriptor != STDOUT_FILENO)
        close(output->descriptor);
    if (output->temporary)
        unlink(output->temporary);
}

enum exit_status output_close(struct output *output)
{
    if (output->descriptor != STDOUT_FILENO && close(output->descriptor) != 0 && !output->error)
        output->error = errno;
    if (output->temporary && !output->error && rename(output->temporary, output->path) != 0)
        output->error = errno;
    if (!output->error)
        return EXIT_DONE;
    if (output->temporary)
        unlink(output->temporary);
    return fail_to_write(output, output->error);
}

enum exit_status cli_write_output(struct cli *cli, const char *path, const void *bytes,
                                  size_t length)
{
    struct output output;
    CLI_TRY(output_open(cli, path, &output));
    output_write(&output, bytes, length);
    return output_close(&output);
}

enum exit_status cli_print(struct cli *cli, const struct text *text)
{
    return cli_write_output(cli, NULL, text->chars, text->length);
}
