/* A folder of KLEE's output: its tests, and how each one ended there. */
#ifndef IRCOST_PATHS_KLEE_H
#define IRCOST_PATHS_KLEE_H

#include "paths/replay.h"

/* Beside the tests of a search of ours that was not exhaustive, with a line that says why. */
#define CUT_FILE "incomplete.txt"

struct klee_test {
    const char *name; /* test000001 */
    const char *file;
    const char *error_file, *early_file; /* or NULL */
};

struct klee_folder {
    VECTOR(struct klee_test) tests; /* in the order of their names */
    const char *entry;              /* from KLEE's command line, where that names one; else NULL */
    bool has_log;                   /* KLEE's, which counts the paths */
    note_list cuts;                 /* why the tests are not all of the program's paths */
};

ircost_status klee_read_folder(struct arena *arena, const char *path, struct klee_folder *folder,
                               ircost_error *error);
ircost_status klee_read_test(struct arena *arena, const struct klee_test *test, struct feed *feed,
                             ircost_error *error);

/* Replays the test, and holds the outcome against KLEE's. *foreign is set if the test's objects are
 * not this program's; the path's reason then says how. */
ircost_status klee_replay(struct replayer *replayer, struct arena *arena,
                          const struct klee_test *test, const struct feed *feed, struct path *path,
                          bool *foreign, ircost_error *error);

/* For a path that did not complete: the end of the name that KLEE would give the file beside its
 * test, with that file's text. */
const char *klee_write_ending(struct text *out, const struct path *path);

#endif
