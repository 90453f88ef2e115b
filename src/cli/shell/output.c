#include "cli/shell/output.h"

#include "cli/shell/overwrite.h"
#include "format/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK_BYTES = 64 << 10 };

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

static enum exit_status report_outcome(const struct output *output)
{
    if (!output->error)
        return EXIT_DONE;
    return cli_fail(output->cli, "cannot write %s: %s", output->name, strerror(output->error));
}

/* Keeps errno, unless an earlier failure is kept. */
static void expect(struct output *output, bool succeeded)
{
    if (!succeeded && !output->error)
        output->error = errno;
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

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool means_standard_output(const char *path)
{
    return !path || strcmp(path, "-") == 0;
}

/* Such as /dev/stdout, which may be a log that is being appended to. */
bool is_standard_output(const char *path)
{
    struct stat file;
    struct stat standard;
    return means_standard_output(path) ||
           (stat(path, &file) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
            same_file(&file, &standard));
}

/* Sets output->path for a file that is to be replaced, and opens anything else. */
static void find_destination(struct cli *cli, const char *path, struct output *output)
{
    *output = (struct output){.cli = cli, .name = "standard output", .descriptor = STDOUT_FILENO};
    if (!means_standard_output(path))
        output->name = path;
    if (is_standard_output(path))
        return;
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        output->descriptor = open(path, O_WRONLY | O_CLOEXEC);
        expect(output, output->descriptor >= 0);
        return;
    }
    /* Renaming over a symbolic link would replace the link, not the file that it names. */
    output->path = resolved_path(cli->arena, path);
    output->mode = exists ? old.st_mode & 0777 : new_file_mode();
}

struct temporary {
    char *path; /* NULL if it could not be made */
    sigset_t blocked_before;
};

static struct temporary begin_temporary(struct output *output)
{
    const char *slash = strrchr(output->path, '/');
    int folder_length = slash ? (int)(slash + 1 - output->path) : 0;
    struct temporary temporary = {.path = arena_format(output->cli->arena, "%.*s.ircost-XXXXXX",
                                                       folder_length, output->path)};
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &temporary.blocked_before);
    output->descriptor = mkstemp(temporary.path);
    expect(output, output->descriptor >= 0);
    if (output->descriptor < 0)
        temporary.path = NULL;
    return temporary;
}

static void drop_name(const struct temporary *temporary)
{
    if (temporary->path)
        unlink(temporary->path);
    sigprocmask(SIG_SETMASK, &temporary->blocked_before, NULL);
}

static void put_in_place(struct output *output, struct temporary *temporary)
{
    if (temporary->path) {
        /* Some file systems have no modes, which is no reason to lose the output. */
        (void)fchmod(output->descriptor, output->mode);
        expect(output, close(output->descriptor) == 0);
        if (!output->error)
            expect(output, rename(temporary->path, output->path) == 0);
        if (!output->error)
            temporary->path = NULL;
    }
    drop_name(temporary);
}

enum exit_status output_open(struct cli *cli, const char *path, struct output *output)
{
    find_destination(cli, path, output);
    if (output->path) {
        struct temporary gathering = begin_temporary(output);
        drop_name(&gathering);
    }
    return report_outcome(output);
}

void output_write(struct output *output, const void *bytes, size_t length)
{
    if (!output->error)
        expect(output, write_all(output->descriptor, bytes, length));
}

void output_abandon(struct output *output)
{
    if (output->descriptor >= 0 && output->descriptor != STDOUT_FILENO)
        expect(output, close(output->descriptor) == 0);
}

static void publish_gathered(struct output *output)
{
    int gathered = output->descriptor;
    struct temporary temporary = begin_temporary(output);
    char buffer[CHUNK_BYTES];
    for (ssize_t got = 1, done = 0; got > 0 && !output->error; done += got) {
        got = pread(gathered, buffer, sizeof buffer, done);
        expect(output, got >= 0);
        output_write(output, buffer, (size_t)got);
    }
    put_in_place(output, &temporary);
    output->descriptor = gathered;
}

enum exit_status output_close(struct output *output)
{
    enum exit_status allowed =
        output->path ? cli_check_overwrite(output->cli, output->name) : EXIT_DONE;
    if (output->path && !output->error && allowed == EXIT_DONE)
        publish_gathered(output);
    output_abandon(output);
    return worse_status(allowed, report_outcome(output));
}

enum exit_status cli_write_output(struct cli *cli, const char *path, const void *bytes,
                                  size_t length)
{
    struct output output;
    find_destination(cli, path, &output);
    if (!output.path) {
        output_write(&output, bytes, length);
        return output_close(&output);
    }
    CLI_TRY(cli_check_overwrite(cli, path));
    struct temporary temporary = begin_temporary(&output);
    output_write(&output, bytes, length);
    put_in_place(&output, &temporary);
    return report_outcome(&output);
}

enum exit_status cli_print(struct cli *cli, const struct text *text)
{
    return cli_write_output(cli, NULL, text->chars, text->length);
}

struct terminal cli_terminal(const struct cli *cli)
{
    return terminal_of(is_standard_output(cli->output) ? STDOUT_FILENO : -1);
}

enum exit_status cli_make_folder(struct cli *cli, const char *folder)
{
    char *path = arena_format(cli->arena, "%s/", folder);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST)
            return cli_fail(cli, "cannot make the folder %s: %s", path, strerror(errno));
        *slash = '/';
    }
    return EXIT_DONE;
}
