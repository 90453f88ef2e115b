#include "summary/saved_run.h"

#include "support/cost.h"

#include <string.h>

bool is_run_report(const json_t *report)
{
    const char *command = json_string_value(json_object_get(report, "command"));
    return command && strcmp(command, "run") == 0;
}

static word_list words_at(struct member_reader *reader, const json_t *object, const char *key)
{
    (void)array_at(reader, object, key);
    return optional_words(reader, object, key);
}

/* With quotes wherever two lists could otherwise look alike. */
static const char *joined(struct arena *arena, word_list words)
{
    struct text text = {.arena = arena};
    for (uint32_t i = 0; i < words.count; i++) {
        const char *quote = !*words.items[i] || strpbrk(words.items[i], " \"") ? "\"" : "";
        text_format(&text, "%s%s%s%s", i ? " " : "", quote, words.items[i], quote);
    }
    return text_string(&text);
}

static named_amounts read_causes(struct member_reader *reader, const json_t *object)
{
    named_amounts list = {0};
    json_t *causes = json_object_get(object, "causes");
    for (void *at = json_object_iter(causes); at; at = json_object_iter_next(causes, at)) {
        const char *name = arena_copy_string(reader->arena, json_object_iter_key(at));
        struct named_amount cause = {name, number_at(reader, causes, name, IRCOST_CYCLE)};
        VECTOR_PUSH(reader->arena, list, cause);
    }
    return list;
}

static named_amounts read_unpriced(struct member_reader *reader, const json_t *path)
{
    named_amounts list = {0};
    const json_t *routines = array_at(reader, path, "library_calls");
    for (size_t i = 0; i < json_array_size(routines); i++) {
        const json_t *entry = json_array_get(routines, i);
        struct named_amount calls = {string_at(reader, entry, "name"),
                                     number_at(reader, entry, "calls", 1)};
        if (!json_is_true(json_object_get(entry, "priced")))
            VECTOR_PUSH(reader->arena, list, calls);
    }
    struct named_amount steps = {"some instruction", number_at(reader, path, "unknown", 1)};
    VECTOR_PUSH(reader->arena, list, steps);
    return list;
}

static void read_path(struct member_reader *reader, const json_t *path, struct saved_run *run)
{
    run->target = string_at(reader, path, "target");
    run->status = string_at(reader, path, "status");
    run->reason = optional_string(reader, path, "reason", NULL);
    run->result = optional_number(reader, path, "result", 1, 0);
    run->cycles = number_at(reader, path, "cycles", IRCOST_CYCLE);
    run->error = number_at(reader, path, "error", IRCOST_CYCLE);
    run->stack = optional_number(reader, path, "stack", 1, -1);
    run->least_stack = optional_number(reader, path, "least_stack", 1, run->stack);
    run->most_stack = optional_number(reader, path, "most_stack", 1, run->stack);
    run->stack_reason = optional_string(reader, path, "stack_reason", NULL);
    run->stack_is_exact = json_is_true(json_object_get(path, "stack_is_exact"));
    run->causes = read_causes(reader, path);
    run->unpriced = read_unpriced(reader, path);
    const json_t *functions = array_at(reader, path, "functions");
    for (size_t i = 0; i < json_array_size(functions); i++) {
        const json_t *entry = json_array_get(functions, i);
        struct run_function function = {.name = string_at(reader, entry, "name")};
        function.self = number_at(reader, entry, "self", IRCOST_CYCLE);
        function.inclusive = number_at(reader, entry, "inclusive", IRCOST_CYCLE);
        function.causes = read_causes(reader, entry);
        VECTOR_PUSH(reader->arena, run->functions, function);
    }
}

ircost_status saved_runs_read(struct arena *arena, const json_t *report, saved_runs *runs,
                              ircost_error *error)
{
    struct member_reader reader = {.arena = arena};
    struct saved_run shared = {.route = string_at(&reader, report, "route")};
    shared.arguments = joined(arena, words_at(&reader, report, "arguments"));
    shared.flags = words_at(&reader, report, "flags");
    shared.origin.facts[ORIGIN_IRCOST] = string_at(&reader, report, "version");
    const json_t *region = json_object_get(report, "region");
    word_list bounds = words_at(&reader, region, "functions");
    if (json_is_true(json_object_get(region, "markers")))
        VECTOR_PUSH(arena, bounds, "(markers)");
    shared.origin.facts[ORIGIN_FILTER] = joined(arena, bounds);
    word_list caveats = words_at(&reader, report, "caveats");
    const json_t *paths = array_at(&reader, report, "paths");
    for (size_t i = 0; i < json_array_size(paths); i++) {
        struct saved_run run = shared;
        read_path(&reader, json_array_get(paths, i), &run);
        /* The program ended, but part of it was not timed. The first caveat says which. */
        if (!json_is_true(json_object_get(report, "exhaustive")) &&
            strcmp(run.status, "completed") == 0) {
            run.status = "truncated";
            run.reason = caveats.count ? caveats.items[0] : NULL;
        }
        VECTOR_PUSH(arena, *runs, run);
    }
    require_member(&reader, "paths", runs->count);
    return members_check(&reader, "run", error);
}
