#include "plugin/session/values.h"

ircost_cost idiom_cost(const struct model *model, enum idiom idiom)
{
    struct request request = {.what = IDIOM_OPERATION(idiom),
                              .type = idiom == IDIOM_MOVE ? model->word : NO_TYPE,
                              .size_level = SIZE_MINSIZE};
    return price_operation(model, &request).cost;
}
