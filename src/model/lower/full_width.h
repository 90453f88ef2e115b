/* A processor may prefer vectors of half the width that it has, and its rows are then for those.
 * The back end still uses whole registers unless the function says that it needs none, as clang's
 * usually do. One instruction then does the work of two.
 *
 * So such a function is priced with half as many lanes in its long vectors. That holds only where
 * all lanes are treated alike; in any other function, only the shuffles get whole registers. */
#ifndef IRCOST_MODEL_LOWER_FULL_WIDTH_H
#define IRCOST_MODEL_LOWER_FULL_WIDTH_H

#include "model/lower/lowering.h"

/* Whether the function has registers of twice the width that the rows are for. */
bool uses_full_width(const struct lowering *lowering);

/* Gives the lowering and the analysis such a view of the function, if it needs one. */
void view_at_full_width(struct lowering *lowering);

/* Whether the value has twice the lanes that its type in the view shows. */
static inline bool is_halved(const struct ir_function *function, ir_ref value)
{
    const struct ir_type *type = ir_type_of(function, value);
    return type->value.lanes && type->count == 2U * type->value.lanes;
}

#endif
