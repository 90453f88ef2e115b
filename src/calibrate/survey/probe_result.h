/* Whether a probe deserves a row: only what the model could not work out from other rows does. */
#ifndef IRCOST_CALIBRATE_SURVEY_PROBE_RESULT_H
#define IRCOST_CALIBRATE_SURVEY_PROBE_RESULT_H

#include "calibrate/compile/probe_batch.h"

struct probe_result {
    const struct outcome *outcome; /* NULL while the batch lacks an answer */
    struct code_size setup;        /* less than the outcome's where straight code folds it */
    struct code_size kept;         /* with operands that live on, under the option `keeps` */
    const char *objection;         /* why there is no row; NULL if there is one */
};

struct probe_result judge_probe(struct probe_batch *batch, const struct catalogue_entry *entry,
                                const struct probe *probe);

#endif
