/* What lies behind the public handles, for all the libraries. */
#ifndef IRCOST_API_HANDLE_H
#define IRCOST_API_HANDLE_H

#include "model/price/price.h"

#include <ircost/ircost.h>

struct ircost_target {
    struct arena *arena; /* holds the handle too; NULL if that is borrowed */
    const struct model *model;
    const char *warning;
};

/* Runs `work` under a guard, in a new arena that it finds in *arena. The arena is released if the
 * work fails. */
ircost_status in_new_arena(struct arena **arena, guarded_work *work, void *context,
                           ircost_error *error);

/* Copies as much of a struct that begins with its size as the caller knew of. `ours` keeps its
 * values past that. A larger struct is refused if it uses what this release lacks. */
ircost_status read_sized(void *ours, size_t size, const void *theirs, ircost_error *error);

/* From a public type, which must exist. */
ircost_status require_type(const ircost_target *target, const ircost_type *type,
                           struct value_type *out, ircost_error *error);

static inline ircost_type public_type(struct value_type type)
{
    return (ircost_type){type.kind, type.bits, type.lanes, type.scalable};
}

/* It takes the arena over, so that ircost_explanation_free() releases that. */
ircost_explanation *explanation_new(struct arena *arena, const struct target *target,
                                    ircost_cost cost, const char *rule,
                                    const struct quote_part *parts, uint32_t count);

static inline ircost_status fail_for_null(const char *function, ircost_error *error)
{
    return fail_with(error, IRCOST_BAD_ARGUMENT, "%s: a required argument is NULL", function);
}

/* Begins a public function that has the parameters `out` and `error`. `given` is whether the other
 * pointers that it needs are there. */
#define BEGIN_WITH_OUT(given)                      \
    do {                                           \
        if (out)                                   \
            *out = NULL;                           \
        if (!out || !(given))                      \
            return fail_for_null(__func__, error); \
    } while (0)

static inline ircost_status fail_for_memory(ircost_error *error)
{
    (void)fail_with(error, IRCOST_NO_MEMORY, "out of memory");
    return IRCOST_NO_MEMORY;
}

#endif
