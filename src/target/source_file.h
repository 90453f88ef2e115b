/* Where the text of a target file comes from: the library itself, or the user's folders. */
#ifndef IRCOST_TARGET_SOURCE_FILE_H
#define IRCOST_TARGET_SOURCE_FILE_H

#include "support/embedded.h"
#include "support/strings.h"
#include "target/scanner.h"

#define TARGET_SUFFIX ".target"

#define SHIPPED_FOLDER "targets/" /* how the paths of shipped files begin */

extern const struct embedded_file shipped_files[];

enum { TARGET_FILE_LIMIT = 16 << 20 };

struct source_file {
    const char *path;
    const char *text; /* NULL if there is no such file */
    bool shipped;
};

/* $XDG_DATA_HOME/ircost/targets, or the same under ~/.local/share; NULL if neither is set. */
const char *user_target_folder(struct arena *arena);
/* Those of IRCOST_TARGET_PATH, then the user's. Ends in NULL. */
const char *const *target_folders(struct arena *arena);
/* The paths of the folder's files that end in `suffix`, sorted. Ends in NULL. */
const char *const *files_in_folder(struct arena *arena, const char *folder, const char *suffix);

ircost_status source_file_read(struct arena *arena, const char *path, struct source_file *file,
                               ircost_error *error);
/* As if the file held these bytes. */
ircost_status source_file_copy(struct arena *arena, const char *path, struct word bytes,
                               struct source_file *file, ircost_error *error);
/* `name` is relative to targets/. */
struct source_file source_file_shipped(struct arena *arena, const char *name);
/* The file that `from` means by `name`: beside it, else in the user's folders, else shipped. A
 * shipped file sees only shipped ones. A file never finds itself while there is another, so that
 * a user's skylake.target can inherit from the shipped one. */
ircost_status source_file_find(struct arena *arena, const struct source_file *from,
                               const char *name, struct source_file *file, ircost_error *error);
bool same_source_file(const struct source_file *a, const struct source_file *b);

#endif
