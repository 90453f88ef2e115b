#include "paths/klee.h"

#include "paths/ktest.h"

#include "support/strings.h"
#include "target/scanner.h"
#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NOTE_BYTES = 1 << 26 };

typedef VECTOR(const char *) name_list;

/* "" if it cannot be read: these files only add to what the tests say. */
static const char *read_note(struct arena *arena, const char *file)
{
    struct text text = {.arena = arena};
    return text_read_file(&text, file, MAX_NOTE_BYTES, NULL) == IRCOST_OK ? text_string(&text) : "";
}

/* What follows `key`, up to one of the characters that end it; NULL if the key is not there. */
static const char *value_after(struct arena *arena, const char *text, const char *key,
                               const char *ends)
{
    const char *found = strstr(text, key);
    if (!found)
        return NULL;
    found += strlen(key);
    found += strspn(found, "= ");
    return arena_copy_text(arena, found, strcspn(found, ends));
}

static uint64_t count_after(struct arena *arena, const char *info, const char *key)
{
    const char *count = value_after(arena, info, key, "\r\n");
    return count ? strtoull(count, NULL, 10) : 0;
}

static void compare_counts(struct arena *arena, const char *info, struct klee_folder *folder)
{
    uint64_t paths = count_after(arena, info, "done: completed paths") +
                     count_after(arena, info, "done: partially completed paths");
    paths = MAX(paths, count_after(arena, info, "done: generated tests"));
    if (!strstr(info, "done: completed paths"))
        count_note(arena, &folder->cuts, "KLEE's info file has no totals, so KLEE did not finish");
    else if (paths > folder->tests.count)
        count_note(arena, &folder->cuts,
                   "KLEE ended %" PRIu64 " paths, and there are tests for %" PRIu32
                   "; run it with --emit-all-errors and without --only-output-states-covering-new",
                   paths, folder->tests.count);
}

static uint64_t test_number(const struct klee_test *test)
{
    return strtoull(test->name + strcspn(test->name, "0123456789"), NULL, 10);
}

static void read_logs(struct arena *arena, const char *path, struct klee_folder *folder)
{
    static const char *const losses[] = {"HaltTimer invoked", "halting execution", "skipping fork",
                                         "silently concretizing", "over memory cap"};
    const char *info = read_note(arena, arena_format(arena, "%s/info", path));
    const char *messages = read_note(arena, arena_format(arena, "%s/messages.txt", path));
    const char *warnings = read_note(arena, arena_format(arena, "%s/warnings.txt", path));
    const char *cut = read_note(arena, arena_format(arena, "%s/" CUT_FILE, path));
    folder->entry = value_after(arena, info, "-entry-point", " \r\n");
    folder->has_log = *info != 0;
    for (size_t index = 0; index < COUNT_OF(losses); index++)
        if (strstr(messages, losses[index]) || strstr(warnings, losses[index]))
            count_note(arena, &folder->cuts, "KLEE's log says '%s'", losses[index]);
    if (*cut)
        count_note(arena, &folder->cuts, "when the tests were written, %.*s",
                   (int)strcspn(cut, "\r\n"), cut);
    if (strstr(info, "-only-seed") || strstr(info, "-only-replay-seeds") ||
        strstr(info, "-replay-path") || strstr(info, "-replay-ktest"))
        count_note(arena, &folder->cuts, "KLEE only followed seeds or a replay");
    if (folder->has_log)
        compare_counts(arena, info, folder);
    else if (test_number(&folder->tests.items[folder->tests.count - 1]) > folder->tests.count)
        count_note(arena, &folder->cuts, "the numbers of the tests have gaps");
}

/* The files of one test are neighbours in the sorted list. */
static void find_companions(struct arena *arena, const char *path, name_list names, uint32_t at,
                            struct klee_test *test)
{
    size_t length = strlen(test->name) + 1; /* with the dot */
    uint32_t first = at;
    while (first && !strncmp(names.items[first - 1], names.items[at], length))
        first--;
    for (; first < names.count && !strncmp(names.items[first], names.items[at], length); first++) {
        const char *name = names.items[first];
        if (has_suffix(name, ".early") || has_suffix(name, ".solver.err"))
            test->early_file = arena_format(arena, "%s/%s", path, name);
        else if (has_suffix(name, ".err"))
            test->error_file = arena_format(arena, "%s/%s", path, name);
    }
}

ircost_status klee_read_folder(struct arena *arena, const char *path, struct klee_folder *folder,
                               ircost_error *error)
{
    DIR *listing = opendir(path);
    if (!listing)
        return fail_with(error, IRCOST_IO, "%s: cannot open it as KLEE's output folder: %s", path,
                         strerror(errno));
    name_list names = {0};
    for (const struct dirent *entry; (entry = readdir(listing));)
        VECTOR_PUSH(arena, names, arena_copy_string(arena, entry->d_name));
    (void)closedir(listing);
    if (names.count)
        qsort((void *)names.items, names.count, sizeof *names.items, compare_strings);
    *folder = (struct klee_folder){.entry = NULL};
    for (uint32_t index = 0; index < names.count; index++) {
        const char *name = names.items[index];
        if (!has_suffix(name, ".ktest"))
            continue;
        struct klee_test test = {.name =
                                     arena_copy_text(arena, name, strlen(name) - strlen(".ktest")),
                                 .file = arena_format(arena, "%s/%s", path, name)};
        find_companions(arena, path, names, index, &test);
        VECTOR_PUSH(arena, folder->tests, test);
    }
    if (!folder->tests.count)
        return fail_with(
            error, IRCOST_BAD_INPUT,
            "%s: there is no .ktest file here; name KLEE's output folder, such as klee-last", path);
    read_logs(arena, path, folder);
    return IRCOST_OK;
}

ircost_status klee_read_test(struct arena *arena, const struct klee_test *test, struct feed *feed,
                             ircost_error *error)
{
    struct arena *scratch = arena_new_child(arena);
    struct text text = {.arena = scratch};
    ircost_status status = text_read_file(&text, test->file, KTEST_MAX_BYTES, error);
    const uint8_t *bytes = (const uint8_t *)arena_copy_text(arena, text_string(&text), text.length);
    arena_free(scratch);
    TRY(status);
    *feed = (struct feed){.checks_shifts =
                              test->error_file && has_suffix(test->error_file, ".overshift.err")};
    return ktest_parse(arena, test->file, bytes, text.length, feed, error);
}

static void overrule(struct path *path, enum path_status status, const char *reason)
{
    path->status = status;
    path->reason = reason;
}

/* KLEE has errors that are not ours, such as a call that it cannot make. A replay that stops for
 * any reason on the line where KLEE did has come to the same end. */
static void expect_error(struct replayer *replayer, const struct klee_test *test, struct path *path)
{
    struct arena *arena = replayer->machine->arena;
    const char *note = read_note(arena, test->error_file);
    const char *message = value_after(arena, note, "Error:", "\r\n");
    const char *line = value_after(arena, note, "\nLine:", "\r\n");
    bool same_line = !line || !path->end.file || strtoul(line, NULL, 10) == path->end.line;
    if (!message)
        message = "an error";
    if (path->status == PATH_COMPLETED)
        overrule(path, PATH_DIVERGED,
                 arena_format(arena, "KLEE stopped%s%s with '%s', but this module runs to its end",
                              line ? " on line " : "", line ? line : "", message));
    else if (same_line &&
             (replayer->ending == ENDING_UNSUPPORTED || replayer->ending == ENDING_EXCLUDED))
        overrule(path, PATH_ERROR, arena_format(arena, "%s (KLEE: %s)", path->reason, message));
}

static bool has_posix_objects(const struct feed *feed)
{
    for (uint32_t index = 0; index < feed->input_count; index++)
        if (list_matches("model_version n_args arg00 stdin-stat stdout-stat A-data-stat",
                         word_of(feed->inputs[index].name)))
            return true;
    return false;
}

ircost_status klee_replay(struct replayer *replayer, struct arena *arena,
                          const struct klee_test *test, const struct feed *feed, struct path *path,
                          bool *foreign, ircost_error *error)
{
    *path = (struct path){.name = test->name, .number = test_number(test)};
    TRY(replay_in(replayer, arena, feed, path, error));
    uint32_t used = replayer->inputs_used;
    bool ran_out = replayer->ending == ENDING_MISMATCH && used == feed->input_count;
    *foreign = replayer->ending == ENDING_MISMATCH && !(ran_out && test->early_file);
    if (path->status == PATH_COMPLETED && used < feed->input_count) {
        *foreign = true;
        overrule(path, PATH_DIVERGED,
                 arena_format(arena,
                              "the program never asks for object %" PRIu32 " of the test, '%s'",
                              used + 1, feed->inputs[used].name));
    }
    if ((*foreign || replayer->ending == ENDING_UNSUPPORTED) && has_posix_objects(feed))
        path->reason = arena_format(
            arena, "%s; for tests of KLEE's POSIX runtime, use ircost instrument and klee-replay",
            path->reason);
    if (*foreign)
        return IRCOST_OK;
    if (test->early_file && path->status != PATH_TRUNCATED)
        overrule(path, PATH_TRUNCATED,
                 "KLEE stopped early; the cost is that of running its input on");
    else if (test->error_file)
        expect_error(replayer, test, path);
    return IRCOST_OK;
}

const char *klee_write_ending(struct text *out, const struct path *path)
{
    static const char *const kinds[][2] = {
        {"out-of-bounds", "ptr.err"}, {"division", "div.err"}, {"abort", "abort.err"},
        {"assertion", "assert.err"},  {"free", "free.err"},    {"write to", "read_only.err"}};
    if (path->status != PATH_ERROR) {
        text_format(out, "%s\n", path->reason);
        return "early";
    }
    text_format(out, "Error: %s\n", path->reason);
    if (path->end.file)
        text_format(out, "File: %s\nLine: %" PRIu32 "\n", path->end.file, path->end.line);
    for (size_t index = 0; index < COUNT_OF(kinds); index++)
        if (has_prefix(path->reason, kinds[index][0]))
            return kinds[index][1];
    return "exec.err";
}
