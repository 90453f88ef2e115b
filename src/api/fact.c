/* A target's facts by name: its settings, then its registers, then what it says of its core. */
#include "api/handle.h"
#include "target/nearest.h"
#include "target/settings.h"

#define REGISTER_FACT(name, class, field)                                           \
    {"registers." name "." #field, offsetof(struct target, registers[class].field), \
     SETTING_NUMBER, 0}
#define REGISTER_FACTS(name, class)                                      \
    REGISTER_FACT(name, class, count), REGISTER_FACT(name, class, bits), \
        REGISTER_FACT(name, class, saved), REGISTER_FACT(name, class, arguments)

static const struct setting register_facts[] = {REGISTER_FACTS("integer", REGISTER_INTEGER),
                                                REGISTER_FACTS("float", REGISTER_FLOAT),
                                                REGISTER_FACTS("vector", REGISTER_VECTOR)};

static const char *const core_names[CORE_FACTS] = {
#define CORE(id, part, field, ...) "core." part "." field,
#include "target/core.def"
#undef CORE
};

/* NULL past those; *index then counts on from there. */
static const struct setting *setting_at(size_t *index)
{
    if (*index < setting_count)
        return &settings[*index];
    *index -= setting_count;
    if (*index < COUNT_OF(register_facts))
        return &register_facts[*index];
    *index -= COUNT_OF(register_facts);
    return NULL;
}

const char *ircost_fact_name(size_t index)
{
    const struct setting *setting = setting_at(&index);
    if (setting)
        return setting->key;
    return index < CORE_FACTS ? core_names[index] : NULL;
}

static ircost_fact fact_of_setting(const struct target *target, const struct setting *setting)
{
    const void *field = (const char *)target + setting->offset;
    switch (setting->kind) {
    case SETTING_TEXT:
        return (ircost_fact){.text =
                                 *(const char *const *)field ? *(const char *const *)field : ""};
    case SETTING_ORDER:
        return (ircost_fact){.text = induction_order_names[*(const enum induction_order *)field]};
    case SETTING_FLAG:
        return (ircost_fact){.kind = IRCOST_FACT_FLAG, .number = *(const bool *)field};
    default:
        return (ircost_fact){.kind = setting->kind == SETTING_CYCLES ? IRCOST_FACT_CYCLES
                                                                     : IRCOST_FACT_COUNT,
                             .number = *(const uint32_t *)field};
    }
}

static ircost_fact fact_at(const struct target *target, size_t index)
{
    const struct setting *setting = setting_at(&index);
    if (setting)
        return fact_of_setting(target, setting);
    return (ircost_fact){.kind = core_fact_infos[index].is_time ? IRCOST_FACT_CYCLES
                                                                : IRCOST_FACT_COUNT,
                         .assumed = !target->core[index].stated,
                         .number = core_fact(target, (enum core_fact)index)};
}

static ircost_status refuse_fact(const char *name, ircost_error *error)
{
    struct nearest nearest = nearest_to(word_of(name));
    for (size_t index = 0; ircost_fact_name(index); index++)
        nearest_offer(&nearest, word_of(ircost_fact_name(index)));
    if (nearest.best.length)
        return fail_with(error, IRCOST_BAD_ARGUMENT, "unknown fact '%.200s'; did you mean '%.*s'?",
                         name, WORD_ARGUMENTS(nearest.best));
    return fail_with(error, IRCOST_BAD_ARGUMENT,
                     "unknown fact '%.200s'; ircost_fact_name() lists them", name);
}

ircost_status ircost_target_fact(const ircost_target *target, const char *name, ircost_fact *fact,
                                 ircost_error *error)
{
    if (!target || !name || !fact)
        return fail_for_null(__func__, error);
    for (size_t index = 0; ircost_fact_name(index); index++) {
        if (strcmp(ircost_fact_name(index), name) == 0) {
            *fact = fact_at(target->model->target, index);
            return IRCOST_OK;
        }
    }
    return refuse_fact(name, error);
}
