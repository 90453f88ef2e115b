#include "plugin/session/options.h"

#include "support/text.h"
#include "target/scanner.h"
#include "target/settings.h"

#include <stdlib.h>
#include <string.h>

#define CPU_OPTION "IRCOST_PLUGIN_CPU"
#define TARGET_FILE_OPTION "IRCOST_PLUGIN_TARGET_FILE"
#define ONLY_OPTION "IRCOST_PLUGIN_ONLY"

/* For a target that states none. Inlining follows from its rows alone. */
static const uint32_t default_decisions[] = {[GOAL_SPEED] = 0, [GOAL_SIZE] = 1U << PLUGIN_INLINE};

/* NULL if it is unset or empty. */
static const char *option(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static ircost_status fail_on_decision(struct session *session, struct word name)
{
    struct text names = {.arena = session->scratch};
    for (unsigned i = 0; i < PLUGIN_DECISION_COUNT; i++)
        text_format(&names, "%s, ", plugin_decision_names[i]);
    return fail_with(&session->error, IRCOST_BAD_ARGUMENT,
                     ONLY_OPTION " has '%.*s'; expected any of %sor none", WORD_ARGUMENTS(name),
                     text_string(&names));
}

static ircost_status read_only(struct session *session)
{
    const char *list = option(ONLY_OPTION);
    session->only = (struct plugin_decisions){.stated = list != NULL};
    for (struct word name; list && list_next(&list, &name);) {
        unsigned i = 0;
        while (i < PLUGIN_DECISION_COUNT && !same_word(name, word_of(plugin_decision_names[i])))
            i++;
        if (i < PLUGIN_DECISION_COUNT)
            session->only.set |= 1U << i;
        else if (!same_word(name, word_of("none")))
            return fail_on_decision(session, name);
    }
    return IRCOST_OK;
}

static ircost_status load_named(struct session *session)
{
    const char *cpu = option(CPU_OPTION), *file = option(TARGET_FILE_OPTION);
    const struct target *target = NULL;
    if (cpu && file)
        return fail_with(&session->error, IRCOST_BAD_ARGUMENT,
                         "both " CPU_OPTION " and " TARGET_FILE_OPTION " are set; unset one");
    if (cpu)
        TRY(target_load_named(session->arena, cpu, &target, &session->error));
    if (file)
        TRY(target_load_file(session->arena, file, &target, &session->error));
    session->named.model = target ? model_new(session->arena, target) : NULL;
    return IRCOST_OK;
}

ircost_status begin_module(struct session *session, LLVMModuleRef module)
{
    const char *triple = LLVMGetTarget(module);
    if (session->triple && strcmp(session->triple, triple) == 0)
        return IRCOST_OK;
    session->triple = arena_copy_string(session->arena, triple);
    session->targets = (struct host_targets){.arena = session->arena, .triple = session->triple};
    session->known.count = 0;
    TRY(read_only(session));
    return load_named(session);
}

/* The commands' messages speak of their own options; of one, only the way to make a target applies.
 */
static const char *complaint_of(struct session *session, const char *message)
{
    const char *command = strstr(message, "ircost calibrate");
    return command ? arena_format(session->arena, "no target fits it; make one with: %s", command)
                   : arena_copy_string(session->arena, message);
}

static void find_target(struct session *session, struct known_target *known)
{
    const ircost_target *target = &session->named;
    ircost_error error;
    if (!target->model && host_target_for(&session->targets, known->cpu, known->features, &target,
                                          &error) != IRCOST_OK) {
        known->complaint = complaint_of(session, error.message);
    } else if (target == &session->named &&
               target_check_triple(&target->model->target->identity, session->triple, NULL) !=
                   IRCOST_OK) {
        known->complaint =
            arena_format(session->arena, "it is for %s, which the target '%s' is not",
                         session->triple, target->model->target->name);
    } else {
        known->model = target->model;
        known->complaint = target->warning ? complaint_of(session, target->warning) : NULL;
    }
}

static const struct known_target *target_of(struct session *session, LLVMValueRef function)
{
    const char *cpu = attribute_text(function, "target-cpu");
    const char *features = attribute_text(function, "target-features");
    for (uint32_t i = 0; i < session->known.count; i++) {
        const struct known_target *known = &session->known.items[i];
        if (strcmp(known->cpu, cpu) == 0 && strcmp(known->features, features) == 0)
            return known;
    }
    struct known_target known = {.cpu = arena_copy_string(session->arena, cpu),
                                 .features = arena_copy_string(session->arena, features)};
    find_target(session, &known);
    VECTOR_PUSH(session->arena, session->known, known);
    return &session->known.items[session->known.count - 1];
}

static uint32_t wanted_set(const struct session *session, const struct target *target,
                           enum goal goal)
{
    uint32_t set = target->plugin[goal].stated ? target->plugin[goal].set : default_decisions[goal];
    return session->only.stated ? session->only.set : set;
}

enum goal goal_of(LLVMValueRef function)
{
    return has_attribute(function, "optsize") || has_attribute(function, "minsize") ? GOAL_SIZE
                                                                                    : GOAL_SPEED;
}

const struct model *model_for_any(struct session *session, LLVMValueRef function, enum goal goal,
                                  uint32_t *set)
{
    uint32_t asked = *set;
    *set = 0;
    if (goal_of(function) != goal || LLVMIsDeclaration(function) ||
        has_attribute(function, "optnone") || has_attribute(function, "naked") ||
        has_attribute(function, "presplitcoroutine"))
        return NULL;
    const struct known_target *known = target_of(session, function);
    uint32_t wanted =
        known->model ? asked & wanted_set(session, known->model->target, goal) : asked;
    if (!wanted)
        return NULL;
    /* A few features more or less hardly change what a call is worth, but they change every vector.
     */
    if (known->model && (!known->complaint || goal == GOAL_SIZE)) {
        *set = wanted;
        return known->model;
    }
    session->compiler.complain(
        session->compiler.context, LLVMGetGlobalParent(function), false,
        arena_format(session->scratch, "the code is left as LLVM makes it: %s", known->complaint));
    return NULL;
}

const struct model *model_to_decide(struct session *session, LLVMValueRef function, enum goal goal,
                                    enum plugin_decision decision)
{
    return model_for_any(session, function, goal, &(uint32_t){1U << decision});
}
