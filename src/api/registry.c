/* The public list of targets. */
#include "target/registry.h"
#include "api/handle.h"

struct ircost_registry {
    struct arena *arena;
    const struct registry *found;
    ircost_registry_entry *entries;
};

struct listing {
    struct arena *arena;
    ircost_registry *registry;
};

static ircost_registry_entry public_entry(const struct target_entry *entry)
{
    const struct target_identity *identity = &entry->identity;
    return (ircost_registry_entry){.name = identity->name,
                                   .description = identity->description,
                                   .triple = identity->triple,
                                   .cpu = identity->cpu,
                                   .features = identity->features,
                                   .accepts = identity->accepts,
                                   .file = entry->shipped ? NULL : entry->path,
                                   .baseline = identity->baseline};
}

static ircost_status list_targets(void *context)
{
    struct listing *listing = context;
    struct arena *arena = listing->arena;
    const struct registry *found = registry_open(arena);
    ircost_registry_entry *entries = ARENA_ARRAY(arena, ircost_registry_entry, found->count);
    for (uint32_t i = 0; i < found->count; i++)
        entries[i] = public_entry(&found->entries[i]);
    listing->registry = ARENA_NEW(arena, ircost_registry);
    *listing->registry = (ircost_registry){arena, found, entries};
    return IRCOST_OK;
}

ircost_status ircost_registry_open(ircost_registry **out, ircost_error *error)
{
    BEGIN_WITH_OUT(true);
    struct listing listing = {0};
    TRY(in_new_arena(&listing.arena, list_targets, &listing, error));
    *out = listing.registry;
    return IRCOST_OK;
}

void ircost_registry_free(ircost_registry *registry)
{
    if (registry)
        arena_free(registry->arena);
}

const ircost_registry_entry *ircost_registry_target(const ircost_registry *registry, size_t index)
{
    return index < registry->found->count ? &registry->entries[index] : NULL;
}

const char *ircost_registry_warning(const ircost_registry *registry, size_t index)
{
    return index < registry->found->warning_count ? registry->found->warnings[index] : NULL;
}
