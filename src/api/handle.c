/* Opening targets, and what every public entry point shares. */
#include "api/handle.h"

#include "support/cost.h"
#include "target/reader.h"
#include "target/registry.h"

#include <string.h>

enum { LARGEST_SIZED_STRUCT = 4096 };

const char *ircost_version(void)
{
    return IRCOST_VERSION_STRING;
}

const char *ircost_source_name(ircost_source source)
{
    return source_name((unsigned)source <= IRCOST_NO_LOWERING ? source : IRCOST_UNKNOWN);
}

ircost_status in_new_arena(struct arena **arena, guarded_work *work, void *context,
                           ircost_error *error)
{
    *arena = arena_new();
    if (!*arena)
        return fail_for_memory(error);
    ircost_status status = arena_guard(*arena, work, context, error);
    if (status != IRCOST_OK) {
        arena_free(*arena);
        *arena = NULL;
    }
    return status;
}

ircost_status read_sized(void *ours, size_t size, const void *theirs, ircost_error *error)
{
    if (!theirs)
        return IRCOST_OK;
    size_t their_size = *(const size_t *)theirs;
    if (their_size < sizeof their_size || their_size > LARGEST_SIZED_STRUCT)
        return fail_with(error, IRCOST_BAD_ARGUMENT,
                         "a struct's size is %zu; set it to the struct's sizeof", their_size);
    for (size_t i = size; i < their_size; i++)
        if (((const char *)theirs)[i])
            return fail_with(error, IRCOST_UNSUPPORTED,
                             "a struct sets a member that ircost %s does not have",
                             ircost_version());
    memcpy(ours, theirs, MIN(size, their_size));
    return IRCOST_OK;
}

/* One of `name`, `path` and `triple` is set. A path may come with the file's text. */
struct opening {
    const char *name, *path, *triple, *cpu, *features;
    struct word text;
    struct arena *arena;
    ircost_target *handle;
    ircost_error *error;
};

static ircost_status load_target(struct opening *opening, const struct target **target)
{
    struct arena *arena = opening->arena;
    if (opening->name)
        return target_load_named(arena, opening->name, target, opening->error);
    if (opening->text.chars) {
        struct source_file file;
        TRY(source_file_copy(arena, opening->path, opening->text, &file, opening->error));
        return target_read(arena, &file, target, opening->error);
    }
    if (opening->path)
        return target_load_file(arena, opening->path, target, opening->error);
    struct target_choice choice;
    TRY(registry_choose(arena, registry_open(arena), opening->triple, opening->cpu,
                        opening->features, &choice, opening->error));
    opening->handle->warning = choice.warning;
    return target_load(arena, choice.entry, target, opening->error);
}

static ircost_status make_handle(void *context)
{
    struct opening *opening = context;
    opening->handle = ARENA_NEW(opening->arena, ircost_target);
    opening->handle->arena = opening->arena;
    const struct target *target = NULL;
    TRY(load_target(opening, &target));
    opening->handle->model = model_new(opening->arena, target);
    return target_status(target, opening->error);
}

static ircost_status open_target(const char *function, struct opening opening, ircost_target **out,
                                 ircost_error *error)
{
    if (out)
        *out = NULL;
    if (!out || !(opening.name || opening.path || opening.triple))
        return fail_for_null(function, error);
    opening.error = error;
    TRY(in_new_arena(&opening.arena, make_handle, &opening, error));
    *out = opening.handle;
    return IRCOST_OK;
}

ircost_status ircost_target_open(const char *name, ircost_target **out, ircost_error *error)
{
    return open_target(__func__, (struct opening){.name = name}, out, error);
}

ircost_status ircost_target_load(const char *path, ircost_target **out, ircost_error *error)
{
    return open_target(__func__, (struct opening){.path = path}, out, error);
}

ircost_status ircost_target_read(const char *path, const char *text, size_t length,
                                 ircost_target **out, ircost_error *error)
{
    struct opening opening = {.text = {text, length}};
    if (text)
        opening.path = path ? path : "<memory>";
    return open_target(__func__, opening, out, error);
}

ircost_status ircost_target_choose(const char *triple, const char *cpu, const char *features,
                                   ircost_target **out, ircost_error *error)
{
    return open_target(
        __func__, (struct opening){.triple = triple, .cpu = cpu, .features = features}, out, error);
}

void ircost_target_free(ircost_target *target)
{
    if (target)
        arena_free(target->arena);
}

const char *ircost_target_name(const ircost_target *target)
{
    return target->model->target->name;
}

const char *ircost_target_warning(const ircost_target *target)
{
    return target->warning;
}
