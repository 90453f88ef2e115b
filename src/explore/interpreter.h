/* What lies behind an interpreter's handle.
 *
 * A machine that has failed is left in any state, and one that has searched keeps all that it made.
 * So a machine and its program are one stage, which is thrown away then and made again if needed.
 */
#ifndef IRCOST_EXPLORE_INTERPRETER_H
#define IRCOST_EXPLORE_INTERPRETER_H

#include <ircost/explore.h>

#include "interpret/machine/library/stub.h"
#include "paths/replay.h"
#include "llvm/api/program.h"

struct stage {
    struct arena *arena; /* NULL while there is none */
    struct host_program host;
    const struct ir_function *entry;
    struct replayer *replayer;
};

struct ircost_interpreter {
    struct arena *arena;
    struct program_request request;
    const char *entry;
    struct run_limits limits;
    VECTOR(struct stub) stubs;
    struct stage stage;
};

/* Runs `work` under the guard of the stage, which is made if there is none, and is ended if the
 * work fails. */
ircost_status on_stage(ircost_interpreter *interpreter, guarded_work *work, void *context,
                       ircost_error *error);
void end_stage(struct stage *stage);

/* A copy that borrows nothing. */
ircost_status publish_runs(const struct path_set *set, ircost_runs **out, ircost_error *error);

static inline uint64_t or_default(uint64_t limit, uint64_t usual)
{
    return limit ? limit : usual;
}

#endif
