/* The rows behind a cost, as the public sees them. */
#include "api/handle.h"

struct owned_explanation {
    ircost_explanation shown;
    struct arena *arena;
};

static const ircost_row *public_row(struct arena *arena, const struct target *target,
                                    struct quote_part part)
{
    const struct row *row = part.row;
    ircost_row *shown = ARENA_NEW(arena, ircost_row);
    *shown = (ircost_row){.shape = row_subject(target, row),
                          .type = public_type(row->type),
                          .second = public_type(row->second),
                          .file = row->file,
                          .line = row->line,
                          .times = part.times,
                          .cost = row_cost(row)};
    return shown;
}

ircost_explanation *explanation_new(struct arena *arena, const struct target *target,
                                    ircost_cost cost, const char *rule,
                                    const struct quote_part *parts, uint32_t count)
{
    const ircost_row **rows = ARENA_ARRAY(arena, const ircost_row *, count);
    for (uint32_t i = 0; i < count; i++)
        rows[i] = public_row(arena, target, parts[i]);
    struct owned_explanation *made = ARENA_NEW(arena, struct owned_explanation);
    *made = (struct owned_explanation){{cost, rule, count, rows}, arena};
    return &made->shown;
}

void ircost_explanation_free(ircost_explanation *explanation)
{
    if (explanation)
        arena_free(((struct owned_explanation *)explanation)->arena);
}
