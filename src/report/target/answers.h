/* The answers to `ircost query`. */
#ifndef IRCOST_REPORT_TARGET_ANSWERS_H
#define IRCOST_REPORT_TARGET_ANSWERS_H

#include "api/query.h"
#include "model/price/legalize.h"

struct answered {
    const char *query;
    const struct model *model;
    struct answer answer;
};

/* With `explain`, each answer's rows follow the table. */
void answers_write_text(struct text *out, const struct answered *answers, uint32_t count,
                        bool explain, uint32_t width);
/* One answer's members stand in the top object; several go in its "answers". */
void answers_write_json(struct text *out, const struct answered *answers, uint32_t count);

#endif
