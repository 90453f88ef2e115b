#include "target/source_file.h"

#include "support/strings.h"
#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef VECTOR(const char *) path_list;

struct source_file source_file_shipped(struct arena *arena, const char *name)
{
    for (const struct embedded_file *file = shipped_files; file->name; file++)
        if (strcmp(file->name, name) == 0)
            return (struct source_file){arena_format(arena, SHIPPED_FOLDER "%s", name), file->bytes,
                                        true};
    return (struct source_file){0};
}

const char *user_target_folder(struct arena *arena)
{
    const char *data = getenv("XDG_DATA_HOME");
    if (data && *data)
        return arena_format(arena, "%s/ircost/targets", data);
    const char *home = getenv("HOME");
    return home && *home ? arena_format(arena, "%s/.local/share/ircost/targets", home) : NULL;
}

const char *const *target_folders(struct arena *arena)
{
    path_list folders = {0};
    const char *path = getenv("IRCOST_TARGET_PATH");
    while (path && *path) {
        size_t length = strcspn(path, ":");
        if (length)
            VECTOR_PUSH(arena, folders, arena_copy_text(arena, path, length));
        path += length + (path[length] == ':');
    }
    VECTOR_PUSH(arena, folders, user_target_folder(arena));
    VECTOR_PUSH(arena, folders, NULL);
    return folders.items;
}

/* Copies as many names as fit, each with its zero, and returns the bytes that all of them take. It
 * allocates nothing, since running out of memory would leave the folder open. */
static size_t copy_names(const char *folder, const char *suffix, char *names, size_t room)
{
    size_t used = 0;
    DIR *stream = opendir(folder);
    if (!stream)
        return 0;
    for (const struct dirent *entry; (entry = readdir(stream));) {
        size_t size = strlen(entry->d_name) + 1;
        if (entry->d_name[0] == '.' || !has_suffix(entry->d_name, suffix))
            continue;
        if (names && used + size <= room)
            memcpy(names + used, entry->d_name, size);
        used += size;
    }
    closedir(stream);
    return used;
}

const char *const *files_in_folder(struct arena *arena, const char *folder, const char *suffix)
{
    size_t room = copy_names(folder, suffix, NULL, 0);
    char *names = ARENA_ARRAY(arena, char, room + 1);
    if (room)
        (void)copy_names(folder, suffix, names, room);
    path_list paths = {0};
    for (const char *name = names; *name; name += strlen(name) + 1)
        VECTOR_PUSH(arena, paths, arena_format(arena, "%s/%s", folder, name));
    VECTOR_PUSH(arena, paths, NULL);
    qsort((void *)paths.items, paths.count - 1, sizeof(const char *), compare_strings);
    return paths.items;
}

static ircost_status accept_text(struct text text, const char *path, struct source_file *file,
                                 ircost_error *error)
{
    if (strlen(text.chars) != text.length)
        return fail_with(error, IRCOST_BAD_TARGET,
                         "%s: the file holds a zero byte; expected text in UTF-8 or ASCII", path);
    const char *carriage_return = strchr(text.chars, '\r');
    if (carriage_return && carriage_return[1] && !strchr(text.chars, '\n'))
        return fail_with(error, IRCOST_BAD_TARGET,
                         "%s: its lines end in CR alone; expected LF or CRLF", path);
    *file = (struct source_file){arena_copy_string(text.arena, path), text.chars, false};
    return IRCOST_OK;
}

ircost_status source_file_read(struct arena *arena, const char *path, struct source_file *file,
                               ircost_error *error)
{
    struct text text = {.arena = arena};
    TRY(text_read_file(&text, path, TARGET_FILE_LIMIT, error));
    return accept_text(text, path, file, error);
}

ircost_status source_file_copy(struct arena *arena, const char *path, struct word bytes,
                               struct source_file *file, ircost_error *error)
{
    if (bytes.length > TARGET_FILE_LIMIT)
        return fail_with(error, IRCOST_LIMIT, "%s: the text is past the size limit of %d bytes",
                         path, TARGET_FILE_LIMIT);
    struct text text = {.arena = arena};
    text_add_bytes(&text, bytes.chars, bytes.length);
    return accept_text(text, path, file, error);
}

static bool same_path(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool same_source_file(const struct source_file *a, const struct source_file *b)
{
    if (a->shipped || b->shipped)
        return a->text == b->text;
    return same_path(a->path, b->path);
}

static bool is_other_file(const char *path, const struct source_file *from)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && !same_path(path, from->path);
}

ircost_status source_file_find(struct arena *arena, const struct source_file *from,
                               const char *name, struct source_file *file, ircost_error *error)
{
    const char *slash = strrchr(from->path, '/');
    int folder_length = slash && *name != '/' ? (int)(slash + 1 - from->path) : 0;
    const char *beside = arena_format(arena, "%.*s%s", folder_length, from->path, name);
    *file = source_file_shipped(arena, name);
    if (from->shipped) {
        if (!file->text && folder_length)
            *file = source_file_shipped(arena, beside + strlen(SHIPPED_FOLDER));
        return IRCOST_OK;
    }
    if (is_other_file(beside, from))
        return source_file_read(arena, beside, file, error);
    for (const char *const *folder = target_folders(arena); *folder; folder++) {
        const char *path = arena_format(arena, "%s/%s", *folder, name);
        if (is_other_file(path, from))
            return source_file_read(arena, path, file, error);
    }
    if (!file->text && same_path(beside, from->path))
        *file = *from;
    return IRCOST_OK;
}
