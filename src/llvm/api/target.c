#include "llvm/api/target.h"

#include "build_id.h"
#include "llvm/read/value.h"

#include <llvm-c/Core.h>
#include <string.h>

ircost_status host_targets_begin(struct host_targets *targets, struct arena *arena,
                                 LLVMModuleRef module, const ircost_target *named,
                                 uint32_t *pointer_bits, ircost_error *error)
{
    /* Each library looks into the targets that the other makes. */
    if (strcmp(ircost_build_id(), BUILD_ID) != 0)
        return fail_with(error, IRCOST_UNSUPPORTED,
                         "libircost-llvm is of build %s and libircost of build %s; install both "
                         "from one",
                         BUILD_ID, ircost_build_id());
    const char *triple = module_triple(module);
    *targets = (struct host_targets){
        .arena = arena, .named = named, .triple = arena_copy_string(arena, triple)};
    if (named)
        TRY(target_check_triple(&named->model->target->identity, triple, error));
    *pointer_bits = 0;
    if (*LLVMGetDataLayoutStr(module))
        return IRCOST_OK;
    /* With no baseline for the triple, a function's own attributes may yet find a target. */
    const ircost_target *baseline = NULL;
    if (host_target_for(targets, "", "", &baseline, NULL) == IRCOST_OK)
        *pointer_bits = baseline->model->target->pointer_bits;
    return IRCOST_OK;
}

static ircost_status model_of_entry(const struct host_targets *targets,
                                    const struct target_entry *entry, const struct model **model,
                                    ircost_error *error)
{
    for (uint32_t i = 0; i < targets->chosen.count; i++) {
        if (targets->chosen.items[i].entry == entry) {
            *model = targets->chosen.items[i].target->model;
            return IRCOST_OK;
        }
    }
    const struct target *target = NULL;
    TRY(target_load(targets->arena, entry, &target, error));
    *model = model_new(targets->arena, target);
    return IRCOST_OK;
}

ircost_status host_target_for(struct host_targets *targets, const char *cpu, const char *features,
                              const ircost_target **target, ircost_error *error)
{
    *target = targets->named;
    for (uint32_t i = 0; i < targets->chosen.count && !*target; i++) {
        const struct chosen_target *chosen = &targets->chosen.items[i];
        if (strcmp(chosen->cpu, cpu) == 0 && strcmp(chosen->features, features) == 0)
            *target = chosen->target;
    }
    if (*target)
        return IRCOST_OK;
    struct arena *arena = targets->arena;
    if (!targets->registry)
        targets->registry = registry_open(arena);
    struct target_choice choice;
    TRY(registry_choose(arena, targets->registry, targets->triple, cpu, features, &choice, error));
    ircost_target *made = ARENA_NEW(arena, ircost_target);
    made->warning = choice.warning;
    TRY(model_of_entry(targets, choice.entry, &made->model, error));
    struct chosen_target chosen = {arena_copy_string(arena, cpu),
                                   arena_copy_string(arena, features), choice.entry, made};
    VECTOR_PUSH(arena, targets->chosen, chosen);
    *target = made;
    return IRCOST_OK;
}
